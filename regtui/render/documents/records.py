"""A table for programs: CSV and JSON, with every digit and no footer."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Doubtful, Indices, Numbers, Vector
from regtui.render.cells import length_of
from regtui.render.terminal.lines import printable
from regtui.render.terminal.tables import batches
from regtui.views.blocks import Cells, Table

ARROW_FROM = 300_000  # cells; with fewer, importing pyarrow's kernels costs more than it saves

_NOT_WHITESPACE = re.compile("[^\t\n\r]+")
_NEEDS_QUOTES = re.compile(r'[",\r\n]|^\s|\s$|^(NA)?$')


class Dialect(NamedTuple):
    quote: Callable[[str], str]
    missing: str
    infinities: tuple[str, str]
    logicals: tuple[str, str]


def csv_chunks(table: Table) -> Iterator[str]:
    yield ",".join(map(_csv_text, table.columns)) + "\n"
    for rows in _rows(table, Dialect(_csv_text, "NA", ("-Inf", "Inf"), ("FALSE", "TRUE"))):
        yield "\n".join(map(",".join, rows)) + "\n"


def json_chunks(table: Table, ascii: bool = False) -> Iterator[str]:
    """A list of records, one a line."""

    def quote(text: str) -> str:
        return json.dumps(text, ensure_ascii=ascii or not text.isprintable())

    record = "\n  {" + ", ".join(quote(name).replace("%", "%%") + ": %s" for name in table.columns) + "}"
    yield "["
    for number, rows in enumerate(_rows(table, Dialect(quote, "null", ("null", "null"), ("false", "true")))):
        yield "," * (number > 0) + ",".join([record % row for row in rows])
    yield "\n]\n"


def _csv_text(text: str) -> str:
    """Quoted where it must be, and where it would otherwise be read back as missing."""
    if not text.isprintable():
        text = _NOT_WHITESPACE.sub(lambda run: printable(run[0]), text)
    # A spreadsheet would run this as a formula; the apostrophe makes it text.
    if text.startswith(("=", "+", "-", "@", "\t", "\r")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _rows(table: Table, dialect: Dialect) -> Iterator[Iterator[tuple[str, ...]]]:
    length = length_of(table)
    large = length * len(table.columns) >= ARROW_FROM
    for rows in batches(length):
        part = slice(rows.start, rows.stop)
        yield zip(*(_written(cells, part, dialect, large) for cells in table.columns.values()), strict=True)


def _written(cells: Cells, part: slice, dialect: Dialect, large: bool) -> list[str]:
    if isinstance(cells, Doubtful):
        cells = cells.cells
    if isinstance(cells, Numbers) and cells.kind == "number":
        cells = cells.values
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
        return _numbers(cells[part], dialect, large)
    if not isinstance(cells, Numbers | Categories):
        return [dialect.quote(str(text)) for text in cells[part]]
    column = cells.take(part)
    keys = column.codes if isinstance(column, Categories) else column.values
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    logical = isinstance(column, Numbers) and column.kind == "logical"
    distinct = [
        dialect.missing
        if absent
        else dialect.logicals[bool(keys[row])]
        if logical
        else dialect.quote(column.text(row))
        for row, absent in zip(firsts.tolist(), column.missing()[firsts].tolist(), strict=True)
    ]
    return [distinct[place] for place in places.tolist()]


def _numbers(values: Vector | Indices, dialect: Dialect, large: bool) -> list[str]:
    """The shortest text that reads back as the same number."""
    texts: list[str]
    if large:
        import pyarrow

        texts = pyarrow.array(values).cast(pyarrow.string()).to_numpy(zero_copy_only=False).tolist()
    else:
        texts = [repr(value).removesuffix(".0") for value in values.tolist()]
    for row in np.flatnonzero(~np.isfinite(values)).tolist():
        value = float(values[row])
        texts[row] = dialect.missing if value != value else dialect.infinities[value > 0]
    return texts
