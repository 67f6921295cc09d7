"""A table for programs: CSV and JSON, with every digit and no footer."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Categories, Numbers
from regtui.render.row_style import joints, line_of
from regtui.render.rows import is_large, slices
from regtui.views.blocks import Cells, Table

MICROSECONDS_A_DAY = 86_400_000_000

_NEEDS_QUOTES = re.compile(r'[",\r\n]|^[\s#]|\s$|^(NA|\\N)?$')
# A spreadsheet would run this as a formula. An apostrophe makes it text, and our reader takes it off again.
_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*[-=+@\t\r]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_TERMINAL_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]")


class Notation(NamedTuple):
    quote: Callable[[str], str]
    missing: str
    infinities: tuple[str, str]  # negative and positive
    logicals: tuple[str, str]  # false and true

    def number(self, value: float) -> str:
        if math.isfinite(value):
            return repr(value).removesuffix(".0")
        if math.isnan(value):
            return self.missing
        return self.infinities[1] if value > 0 else self.infinities[0]

    def cell(self, cells: Any, row: int) -> str:
        if isinstance(cells, Categories):
            return self.missing if cells.codes[row] < 0 else self.quote(cells.text(row))
        if not isinstance(cells, Numbers):
            return self.number(cells[row].item()) if _is_numeric(cells) else self.quote(str(cells[row]))
        value = cells.number(row)
        if cells.kind == "number" or not math.isfinite(value):
            return self.number(value)
        return self.logicals[int(value)] if cells.kind == "logical" else self.quote(_moment(value))


def csv_chunks(table: Table, to_file: bool = False) -> Iterator[str]:
    """Unless it goes `to_file` it may reach a terminal, so characters that one would obey are replaced."""

    def quote(text: str) -> str:
        if not text.isprintable():
            text = _SURROGATES.sub("�", text if to_file else _TERMINAL_CONTROLS.sub("�", text))
        if _FORMULA.match(text):
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    yield ",".join(map(quote, table.columns)) + "\n"
    notation = Notation(quote, "NA", ("-Inf", "Inf"), ("FALSE", "TRUE"))
    for columns in slices(table, list(table.columns)):
        yield _rows(columns, joints("", ",", "\n", len(columns)), notation)


def json_chunks(table: Table, ascii: bool = False) -> Iterator[str]:
    """A list of records, one a line."""

    def quote(text: str) -> str:
        return json.dumps(text, ensure_ascii=ascii or not text.isprintable())

    notation = Notation(quote, "null", ("null", "null"), ("false", "true"))
    keys = [f"{quote(name)}: " for name in table.columns]
    yield "["
    for number, columns in enumerate(slices(table, list(table.columns))):
        records = _rows(columns, [",\n  {" + keys[0], *(", " + key for key in keys[1:]), "}"], notation)
        yield records if number else records.removeprefix(",")
    yield "\n]\n"


def _rows(columns: Sequence[Cells], joints: Sequence[str], notation: Notation) -> str:
    if not is_large(columns):
        return "".join(
            line_of(joints, [notation.cell(cells, row) for cells in columns])
            for row in range(len(columns[0]))
        )
    from regtui.render import bulk

    def column(number: int) -> bulk.Texts:
        cells: Any = columns[number]
        if isinstance(cells, Numbers) and cells.kind == "number":
            cells = cells.values
        if _is_numeric(cells):
            return bulk.exact(cells, notation.number)
        return bulk.spelt(cells, lambda row: notation.cell(cells, row))

    return bulk.rows(joints, column)


def _is_numeric(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def _moment(days: float) -> str:
    """A date, with its time and its fraction of a second if it has them."""
    whole = math.floor(days)
    # Far from 1970 a float cannot hold microseconds, and those digits would be noise.
    grain = 1 if abs(days) < 30_000 else 1000
    ticks = round((days - whole) * MICROSECONDS_A_DAY / grain) * grain
    text = str(np.datetime64(whole * MICROSECONDS_A_DAY + ticks, "us"))
    return text.rstrip("0").removesuffix(".").removesuffix("T00:00:00").replace("T", " ")
