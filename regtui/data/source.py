"""A table whose names are known at once, and whose columns are read when first asked for."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from regtui.data.batches import Batch, Partition, Reader
from regtui.data.budget import default_budget, expect_reuse, too_large
from regtui.data.columns import Categories, Column
from regtui.data.origin import Origin
from regtui.data.reading import Reading, Spelling
from regtui.data.suspects import KEEP
from regtui.data.table import ColumnRule, Memory, StoredTable, Typed, distinct_names, rule_kind, text_head
from regtui.errors import UserError, listing, suggestion
from regtui.work import Mapper, cached_property, in_order, spread

if TYPE_CHECKING:
    import pandas as pd

# Longer data is streamed even if it fits: a pass over the files then costs little more than one over memory.
MOST_ROWS_KEPT = 12_000_000
BYTES_PER_CELL = 24  # eight for the value, and as much twice over for what is worked out from it
TYPICAL_COLUMNS = 24  # that one analysis reads
GLIMPSE_ROWS, GLIMPSE_PLACES = 100_000, 6
SMALL = 64 * 2**20  # bytes, which can be had for a step that needs whole columns, whatever the budget


class Source:
    """One thread uses it at a time."""

    def __init__(self, table: StoredTable, origin: Origin, name: str, memory: int | None = None):
        self.budget = default_budget() if memory is None else memory  # in bytes
        self.origin, self.name, self.table = origin, name, table
        self.names, self._twins = distinct_names(table.names)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._read: dict[str, Typed] = {}
        self._rules: dict[str, ColumnRule] = {}

    @property
    def rows(self) -> int:
        """Free once any column is loaded; before that, a pass over a text file."""
        return len(next(iter(self._read.values())).column) if self._read else self.table.count()

    @property
    def path(self) -> Path | None:
        """If the data is one file."""
        return self.table.files.path

    @property
    def stamp(self) -> str:
        """The same for the same content, whenever it was written."""
        return self.table.files.stamp

    @property
    def version(self) -> str:
        """Differs from that of the data opened afresh if any file has been written or touched since."""
        return self.table.files.version

    def matches(self, stamp: str) -> bool:
        """Whether this is the data that had that stamp. Sessions of version 1 hold a `version` instead."""
        return stamp == self.version or stamp == self.stamp

    @property
    def reading(self) -> Reading:
        return self.table.reading

    @cached_property
    def streamed(self) -> bool:
        """Whether the rows stay on disk, to be read again in each pass."""
        size = BYTES_PER_CELL * self.rows * min(len(self.names), TYPICAL_COLUMNS)
        too_long = size > self.budget or self.rows > MOST_ROWS_KEPT
        return (too_long or self.table.damaged) and bool(self.table.parts())

    @cached_property
    def partitions(self) -> tuple[Partition, ...]:
        """The rows as they lie on disk, in order. Empty if they can only be read whole."""
        found, first = [], 0
        for part in self.table.parts():
            found.append(Partition(first, part))
            first += part.rows
        return tuple(found)

    def fits(self, names: Iterable[str]) -> bool:
        """Whether these columns can be held whole, beside those that already are."""
        size = BYTES_PER_CELL * self.rows * len({*names, *self._read})
        return size <= max(self.budget, SMALL) or not self.partitions

    def reader(self, names: Iterable[str], mapper: Mapper = in_order) -> Reader:
        """What reads these columns from any partition. To settle a column's type may take a pass, once."""
        expect_reuse()
        wanted = dict(sorted((self._position(name), name) for name in set(names)))
        if fresh := {position: name for position, name in wanted.items() if name not in self._rules}:
            self._rules.update(zip(fresh.values(), self.table.rules(fresh, mapper), strict=True))
        return Reader(wanted, tuple(self._rules[name] for name in wanted.values()))

    def whole(self, names: Iterable[str]) -> Batch:
        """These columns in all rows. They are kept."""
        names = list(names)
        self.load(names)
        return Batch({name: self.column(name) for name in names}, range(self.rows))

    def glimpse(self, names: Iterable[str]) -> Batch:
        """Quickly, some rows from a few places through the data. It is no fair sample."""
        if not self.streamed:
            return self.whole(names).take(slice(None, None, max(1, self.rows // GLIMPSE_ROWS)))
        reader = self.reader(names)
        filled = [partition for partition in self.partitions if partition.rows]
        chosen = filled[:: math.ceil(len(filled) / GLIMPSE_PLACES)]

        def first_rows(partition: Partition) -> Batch:
            batch = next(reader.batches(partition))
            return batch.take(np.arange(0, len(batch), max(1, len(batch) * len(chosen) // GLIMPSE_ROWS)))

        return Batch.joined(spread(first_rows, chosen))

    def folder_keys(self) -> Batch:
        """The columns that come from `key=value` folders, with one row for each partition."""
        keys = self.table.keys()
        return Batch({self.names[at]: column for at, column in keys.items()}, range(len(self.partitions)))

    def variable_label(self, name: str) -> str:
        """The file's own description of a column, if it has one."""
        return self.table.labels.get(self._positions.get(name, -1), "")

    def has(self, name: str) -> bool:
        return name in self._positions or name in self._twins

    def no_column(self, name: str) -> UserError:
        hint = f"{suggestion(name, self.names, 'Columns')} {self._misread(name) or self.reading.name_hint()}"
        return UserError(f"There is no column named '{name}'.", hint.strip())

    def _misread(self, name: str) -> str:
        """If this name is in the file after all: why it names no column, and the way out."""
        first = self.names[0]
        marks = set(re.findall(r"[^\w\s\"'().]", first))
        if len(self.names) == 1 and len(marks) == 1 and name in first.split(mark := marks.pop()):
            if self.reading.sheet:
                return f"Each row stands in one cell, with '{mark}' between. Split them with Text to Columns."
            if self.reading.separator:
                return f"The file was read as one column. Give its separator: --sep '{mark}'"
        labels = self._head(first) if self.may_label(first) else None
        if labels is not None and name in labels.levels:
            return "A row has that name. If each variable is a row, transpose the table."
        return ""

    def is_renamed(self, name: str) -> bool:
        """Whether the file leaves this column without a name, or gives another column the same."""
        return name != self.table.names[self._positions[name]]

    def load(self, names: Iterable[str]) -> None:
        """Read in one pass those of these columns that exist and are not yet read."""
        unread = {name for name in names if name in self._positions and name not in self._read}
        wanted = dict(sorted((self._positions[name], name) for name in unread))
        if wanted:
            if not self.fits(unread):
                raise too_large(self.name, BYTES_PER_CELL * self.rows * len(unread), self.budget)
            self._read.update(zip(wanted.values(), self.table.read(wanted), strict=True))

    def column(self, name: str) -> Column:
        return self._typed(name).column

    def rule(self, name: str) -> ColumnRule:
        """A column's type and the story of it, without keeping its rows if the data is streamed."""
        if self.streamed:
            return self.reader([name]).rules[0]
        column = self.column(name)
        typed = self._read.get(name, Typed(column))
        return ColumnRule(rule_kind(column), typed.spelling, typed.notes)

    def spelling(self, name: str) -> Spelling | None:
        return self.rule(name).spelling

    def may_be_text(self, name: str) -> bool:
        """False if the first rows show that it is not, without reading the rest."""
        return self._head(name) is not None

    def may_label(self, name: str) -> bool:
        """Like `may_be_text`, and the first rows show no repeats."""
        head = self._head(name)
        return head is not None and len(set(head.codes.tolist())) == len(head)

    def notes(self, names: Iterable[str]) -> list[str]:
        """What a careful reader would mention about the rows and about these columns."""
        known = [name for name in dict.fromkeys(names) if name in self._positions]
        if self.streamed or not self.fits(known):
            by_column = [rule.notes for rule in self.reader(known).rules]
        else:
            self.load(known)
            by_column = [self._read[name].notes for name in known]
        return list(dict.fromkeys(chain(self.table.notes, *by_column)))

    def to_frame(self) -> "pd.DataFrame":
        from regtui.data.formats.frames import ABOUT, frame_of

        self.load(self.names)
        respelt = {name for name, typed in self._read.items() if typed.respell}
        frame = frame_of({name: self.column(name) for name in self.names}, respelt)
        about = frame.attrs.get(ABOUT, {})
        for name in filter(self.variable_label, self.names):
            about.setdefault("columns", {}).setdefault(name, {})["label"] = self.variable_label(name)
        if KEEP in self.origin.na:
            about["na"] = [KEEP]
        frame.attrs = {ABOUT: about} if about else {}
        return frame

    def _typed(self, name: str) -> Typed:
        self._position(name)
        self.load([name])
        return self._read[name]

    def _position(self, name: str) -> int:
        if name in self._twins:
            twins = self._twins[name]
            raise UserError(f"{len(twins)} columns are named '{name}'.", f"Say which: {listing(twins)}.")
        if name not in self._positions:
            raise self.no_column(name)
        return self._positions[name]

    def _head(self, name: str) -> Categories | None:
        if name in self._read:
            return text_head(self._read[name].column)
        return self.table.head(self._positions[name]) if name in self._positions else None


def source_of(columns: Mapping[str, Column], origin: Origin, name: str) -> Source:
    return Source(Memory(columns), origin, name)
