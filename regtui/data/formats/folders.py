"""Many files as one table, in the order of their names."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from regtui.data.columns import Categories, Column, same_type
from regtui.data.content import Content, Files, unreadable
from regtui.data.origin import Origin
from regtui.data.table import (
    ColumnRule,
    Evidence,
    Part,
    StoredTable,
    Wanted,
    blank,
    distinct_names,
    text_head,
)
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.inference import infer
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.work import checkpoint

# What tools and people leave beside their tables.
COMPANIONS = (
    r"(?i)(readme|licen[cs]e)\b.*|.*\.(md|json|ya?ml|toml|xml|html|pdf|png|log|py|r|sql|sh|crc|md5|sha\d*)"
)
COPY_MARK = r"(?i)( ?\(\d+\)|( -)? copy( \d+)?)(?=(\.\w+)*$)"  # as browsers and file managers add it
NO_KEY = ("__HIVE_DEFAULT_PARTITION__", "NULL")  # a missing key, from Hive or Spark, and from DuckDB
COLUMNAR = ("parquet", "feather")
MOST_FILES = 100_000


def files_in(location: str, pattern: bool) -> tuple[list[Content], list[str]]:
    """The files of a folder or a glob, named from where their paths part; and notes on those passed over."""
    path = Path(os.path.expanduser(location))
    root = path
    while pattern and re.search(r"[*?[]", str(root)):
        root = root.parent
    found: dict[tuple[str, ...], Content] = {}
    passed = []
    try:
        for top in map(Path, glob.glob(str(path), recursive=True)) if pattern else [path]:
            for file in _walk(top) if top.is_dir() else [top]:
                checkpoint()
                steps = Path(os.path.relpath(file, root)).parts
                if any(map(_is_marker, steps)) or not file.is_file():
                    continue
                if file != top and re.fullmatch(COMPANIONS, file.name):
                    passed.append("/".join(steps))
                elif not _is_blank(content := Content.at(file, "/".join(steps))):
                    found[steps] = content
                if len(found) > MOST_FILES:
                    raise UserError(f"{location} has more than {MOST_FILES:,} files.", "Name fewer.")
    except OSError as error:
        raise unreadable(error.filename or location, error) from None
    if not found:
        problem = f"No file matches {location}." if pattern else f"The folder {location} holds no table."
        raise UserError(problem, "regtui reads folders of Parquet, Feather or delimited files.")
    named = {found[steps].name: found[steps] for steps in sorted(found)}
    copies = [name for name in named if _is_copy(name, named)]
    unread = {"not tables": sorted(set(passed)), "copies of other files": copies}
    notes = [
        f"Not read, since they are {why}: {listing(names, 4)}." for why, names in unread.items() if names
    ]
    return [content for name, content in named.items() if name not in copies], notes


def _is_copy(name: str, files: Mapping[str, Content]) -> bool:
    """Whether a file is named as a copy of another, and has the same bytes."""
    original = re.sub(COPY_MARK, "", name)
    if original == name or original not in files or files[original].size != files[name].size:
        return False
    return Files((files[original],)).stamp == Files((files[name],)).stamp


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link that leads back up
            folders.clear()
            continue
        seen.add(real)
        if "_delta_log" in folders or (
            "metadata" in folders and glob.glob(f"{glob.escape(parent)}/metadata/*.avro")
        ):
            raise UserError(
                f"{parent} is a Delta or Iceberg table, whose files may hold rows that were deleted.",
                "Export it as plain Parquet, or in Python pass the Arrow table that its library reads.",
            )
        folders[:] = sorted(name for name in folders if not _is_marker(name))
        yield from (Path(parent, name) for name in names)


def _is_blank(content: Content) -> bool:
    """pandas writes an empty frame as a line break, and others as a byte-order mark."""
    return content.size <= 8 and not content.read().strip(b' \t\r\n"\xef\xbb\xbf')


def _is_marker(name: str) -> bool:
    return name.startswith(("_", ".")) and "=" not in name and name != ".."


def _keys(file: str) -> dict[str, str]:
    pairs = (step.split("=", 1) for step in file.split("/")[:-1] if "=" in step[1:])
    return {unquote(key): "" if value in NO_KEY else unquote(value) for key, value in pairs}


def check_formats(file: str, format: str, columnar: str) -> None:
    """`columnar` is a Parquet or Feather file of the same folder, if there is one."""
    if format in COLUMNAR or (format == "text" and not columnar):
        return
    problem = f"but {columnar} is not" if format == "text" else "which is read only by itself"
    raise UserError(
        f"{file} is in the format {format}, {problem}.",
        "Files read together must all be Parquet, or all be delimited text. A quoted glob such as "
        "'data/*.csv' chooses among them.",
    )


@contextmanager
def deferring(file: str, faults: dict[str, UserError]) -> Iterator[None]:
    """Keep for later the fault of a file that a filter on its keys may yet rule out."""
    try:
        yield
    except UserError as fault:
        if not _keys(file):
            raise
        faults[file] = fault


@dataclass(frozen=True)
class _Settled(Evidence):
    """Of a column that comes from the folders' names, whose type is known without reading a row."""

    decided: ColumnRule

    def merge(self, later: "_Settled") -> "_Settled":
        return self

    def rule(self, name: str) -> ColumnRule:
        return self.decided


@dataclass(frozen=True)
class _FileEvidence(Evidence):
    """A file that lacks the column has no evidence."""

    found: Evidence | None

    def merge(self, later: "_FileEvidence") -> "_FileEvidence":
        if self.found is None or later.found is None:
            return later if self.found is None else self
        return _FileEvidence(self.found.merge(later.found))

    def rule(self, name: str) -> ColumnRule:
        return self.found.rule(name) if self.found else ColumnRule("number")


@dataclass(frozen=True)
class _FilePart(Part):
    part: Part | UserError  # for a file that could not be opened, the error that reading it raises
    rows: int
    places: Mapping[int, int]  # where the folder's columns stand in this file
    keys: Mapping[int, tuple[Column, ColumnRule]]  # the value of each key, as a column of one row

    def examine(self, wanted: Wanted) -> list[Evidence]:
        own = self._own(wanted)
        found = {}
        if own and isinstance(self.part, Part):
            found = dict(zip(own, self.part.examine(own), strict=True))
        return [
            _Settled(self.keys[at][1])
            if at in self.keys
            else _FileEvidence(found.get(self.places.get(at, -1)))
            for at in wanted
        ]

    def batches(self, wanted: Wanted, rules: Sequence[Any]) -> Iterator[list[Column]]:
        if isinstance(self.part, UserError):
            raise self.part
        own, by_position = self._own(wanted), dict(zip(wanted, rules, strict=True))
        folder_position = {place: at for at, place in self.places.items()}
        positions = [folder_position[place] for place in own]
        for columns in self.part.batches(own, [by_position[at] for at in positions]) if own else [[]]:
            rows = len(columns[0]) if columns else self.rows
            read = dict(zip(positions, columns, strict=True))
            for at in wanted.keys() - read.keys():
                if at in self.keys:
                    read[at] = same_type(self.keys[at][0], np.zeros(rows, np.intp))
                else:
                    read[at] = blank(by_position[at], rows)
            yield [read[at] for at in wanted]

    def _own(self, wanted: Wanted) -> Wanted:
        return dict(sorted((self.places[at], name) for at, name in wanted.items() if at in self.places))


class Folder(StoredTable):
    """Columns are matched by name. One that a file lacks is missing in its rows."""

    def __init__(
        self,
        tables: Mapping[str, StoredTable],
        faults: Mapping[str, UserError],
        passed: Sequence[str],
        origin: Origin,
    ):
        """`tables` and `faults` are by the names of their files. `passed` are notes on other files."""
        self._tables = tables
        first = next(iter(tables.values()))
        self.reading = replace(first.reading, repair=first.reading.repair or "several files")
        columns = {file: distinct_names(table.names)[0] for file, table in tables.items()}
        stored = list(dict.fromkeys(name for names in columns.values() for name in names))
        files = [*tables, *faults]
        keys = [_keys(file) for file in files]
        key_names = list(dict.fromkeys(key for each in keys for key in each))
        # A key may be in the files too. Their values are the finer, but only the key can rule a file out.
        for name in [name for name in key_names if name in stored]:
            everywhere = all(name in each for each in keys)
            if everywhere and (faults or any(name not in names for names in columns.values())):
                stored.remove(name)
            else:
                key_names.remove(name)
        self.names = [*stored, *key_names]
        self._notes = _unshared_columns(columns, stored)
        self.damaged = bool(faults)
        if faults:
            self._notes.append(f"Rows are counted without {listing(faults, 3)}, which cannot be read.")
        self._notes += passed
        self._keys = {
            len(stored) + index: _typed_keys([each.get(name, "") for each in keys], name, files, origin)
            for index, name in enumerate(key_names)
        }
        positions = {name: position for position, name in enumerate(self.names)}
        self.labels = {positions[next(iter(columns.values()))[at]]: text for at, text in first.labels.items()}
        # A column that the files leave without a name gets it from the Source, which then knows as much.
        for at, written in enumerate(first.names[: len(stored)]):
            if not written and stored[at] == f"V{at + 1}":
                self.names[at] = ""
        self._parts: list[_FilePart] = []
        self._files: list[int] = []  # that each part comes from
        for index, file in enumerate(files):
            own = {
                at: (same_type(key, slice(index, index + 1)), rule) for at, (key, rule) in self._keys.items()
            }
            names = columns.get(file, ())
            places = {positions[name]: at for at, name in enumerate(names) if name not in key_names}
            parts = tables[file].parts() if file in tables else ()
            self._parts += [_FilePart(part, part.rows, places, own) for part in parts]
            if file in faults:
                self._parts.append(_FilePart(faults[file], 0, places, own))
            self._files += [index] * (len(self._parts) - len(self._files))

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        own = [f"{file}: {note}" for file, table in self._tables.items() for note in table.notes]
        more = [f"The files have {count(len(own) - 10, 'more note')} like these."] if len(own) > 10 else []
        return (*self._notes, *own[:10], *more)

    def count(self) -> int:
        return sum(part.rows for part in self._parts)

    def parts(self) -> Sequence[Part]:
        return self._parts

    def keys(self) -> Mapping[int, Column]:
        return {at: same_type(key, np.array(self._files, np.intp)) for at, (key, _) in self._keys.items()}

    def head(self, position: int) -> Categories | None:
        if position in self._keys:
            return text_head(same_type(self._keys[position][0], np.zeros(2, np.intp)))
        tables = list(self._tables.values())
        for index, part in zip(self._files, self._parts, strict=True):
            if position in part.places:
                return tables[index].head(part.places[position])
        return None


def _typed_keys(values: list[str], name: str, files: list[str], origin: Origin) -> tuple[Column, ColumnRule]:
    """A key's value for each file."""
    if all(re.fullmatch(r"\d{0,2}", value) for value in values):
        values = [value and str(int(value)) for value in values]  # month=01 is a number, padded to sort
    typed = infer(Cells.of(values), name, lambda index: f"in {files[index]}", Habits(".", na=origin.na))
    return typed.column, typed.rule()


def _unshared_columns(columns: Mapping[str, Sequence[str]], every: list[str]) -> list[str]:
    """Notes on the columns that some files lack. Files that look like different tables are refused."""
    (first, expected), lacking = next(iter(columns.items())), dict[str, list[str]]()
    for file, names in columns.items():
        own = set(names)
        if own.issuperset(every):
            continue
        extra, absent = [n for n in names if n not in set(expected)], [n for n in expected if n not in own]
        respelt = {name.casefold() for name in extra} & {name.casefold() for name in absent}
        if respelt or (extra and absent and 2 * len(absent) >= len(expected)):
            raise UserError(
                f"{first} has {listing(absent, 4)}, but {file} has {listing(extra, 4)} instead.",
                "Give the files the same separator and the same names, or choose those of one table with a "
                "quoted glob.",
            )
        for name in every:
            if name not in own:
                lacking.setdefault(name, []).append(file)
    return [f"{name} is missing in the rows of {listing(files, 3)}." for name, files in lacking.items()][:10]
