"""The table in JSON or JSON Lines: records, or one of the other layouts that programs write."""

from collections.abc import Iterable, Iterator, Sequence, ValuesView
from dataclasses import replace
from itertools import chain, islice, repeat, zip_longest
from typing import Any

from regtui.data.budget import ensure_room
from regtui.data.content import Content, parsing
from regtui.data.formats.columnar import read_feather
from regtui.data.formats.json_values import GROWTH, WAY_OUT, JsonValues
from regtui.data.formats.untyped import Heading, Run, as_feather
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.table import StoredTable
from regtui.errors import UserError, listing
from regtui.figures import count

Record = dict[str, Any]


def read_json(content: Content, reading: Reading, origin: Origin) -> StoredTable:
    name = content.name
    nested: set[Heading] = set()

    def runs_of_records() -> Iterator[Run]:
        rows = 0
        for records in text.runs():
            run = _of_records(records, name)
            nested.update(heading for heading in run.columns if heading.identity != (heading.name,))
            yield run
            rows += run.rows
            if origin.max_rows and rows >= origin.max_rows:
                return

    with parsing(name, "JSON"):
        text = JsonValues(content, origin.encoding)
        values = chain.from_iterable(text.runs())
        first = list(islice(values, 2))
        in_lines = len(first) > 1 and not text.listed
        are_records = text.listed or (in_lines and isinstance(first[0], dict))
        if are_records:
            rows = as_feather(name, runs_of_records, origin)
        else:
            ensure_room(GROWTH * content.size, name, WAY_OUT)
            whole = _of_layout([*first, *values] if in_lines else first[0], name)
            rows = as_feather(name, lambda: [whole], origin)
    untidy = bool(nested) or not are_records
    reading = replace(reading, format="jsonl" if in_lines else "json", encoding=text.encoding, untidy=untidy)
    return read_feather(rows, reading, origin)


def _of_records(records: list[Any], name: str) -> Run:
    if not _all_are(dict, records):
        raise _no_table(name)
    return Run(len(records), dict(_flattened(records)))


def _flattened(records: list[Record], above: tuple[str, ...] = ()) -> Iterator[tuple[Heading, list[Any]]]:
    """The columns. The keys of a record within a record become `outer.inner`."""
    for key in dict.fromkeys(chain.from_iterable(records)):
        path, cells = (*above, key), list(map(dict.get, records, repeat(key)))
        if dict in set(map(type, cells)):
            yield from _flattened([cell if isinstance(cell, dict) else {} for cell in cells], path)
            if all(isinstance(record.get(key, {}), dict) for record in records):
                continue
            cells = [None if isinstance(cell, dict) else cell for cell in cells]
        yield Heading(".".join(path), path), cells


def _of_layout(value: Any, name: str) -> Run:
    """From anything but plain records."""
    if _all_are(list, value):
        if _all_are(str, value[0]):
            return _of_columns(value[0], zip_longest(*value[1:]), name)
        return _of_columns([""] * max(map(len, value)), zip_longest(*value), name)
    if not isinstance(value, dict):
        raise _no_table(name)
    if isinstance(value.get("columns"), list) and _all_are(list, value.get("data")):  # pandas' "split"
        index = value["index"] if _all_are(str, value.get("index")) else None
        return _of_columns(value["columns"], zip_longest(*value["data"]), name, index)
    tables = [key for key, item in value.items() if _all_are(dict, item)]
    if len(tables) > 1:
        raise UserError(f"{name} holds several tables: {listing(tables)}.", "Save the one to read by itself.")
    if tables:
        return _of_records(value[tables[0]], name)
    if _all_are(list, value.values()):
        return _of_columns(list(value), value.values(), name)
    if _all_are(dict, value.values()):
        return _of_objects(value, name)
    raise _no_table(name)


def _of_objects(objects: dict[str, Record], name: str) -> Run:
    """From objects in an object. The rows are the side with numbers for keys, or else the longer side."""
    outer, inner = list(objects), list(dict.fromkeys(chain.from_iterable(objects.values())))
    outer_numbered, inner_numbered = (all(map(str.isdigit, keys)) for keys in (outer, inner))
    numbered = outer_numbered or inner_numbered
    if (outer_numbered, len(outer)) > (inner_numbered, len(inner)):
        columns = ([row.get(key) for row in objects.values()] for key in inner)
        return _of_columns(inner, columns, name, None if numbered else outer)
    columns = ([column.get(key) for key in inner] for column in objects.values())
    return _of_columns(outer, columns, name, None if numbered else inner)


def _of_columns(
    names: list[Any], columns: Iterable[Sequence[Any]], name: str, row_names: list[str] | None = None
) -> Run:
    cells = list(columns) or [[] for _ in names]
    if row_names:
        names, cells = ["", *names], [row_names, *cells]
    if len(names) != len(cells):
        named, found = count(len(names), "name"), count(len(cells), "cell")
        raise UserError(f"{name} has {named} for its columns, but rows of {found}.", "Name each column once.")
    if len(set(map(len, cells))) > 1:
        raise UserError(f"The columns of {name} differ in length.", "Write null where a value is missing.")
    headings = [Heading(str(each), place) for place, each in enumerate(names)]
    return Run(max(map(len, cells), default=0), dict(zip(headings, cells, strict=True)))


def _all_are(kind: type, items: Any) -> bool:
    if not isinstance(items, list | ValuesView):
        return False
    return bool(items) and all(isinstance(item, kind) for item in items)


def _no_table(name: str) -> UserError:
    return UserError(
        f"{name} holds no table.", 'A table in JSON is a list of records: [{"x": 1, "y": 2}, ...].'
    )
