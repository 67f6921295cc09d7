"""A table for programs: CSV and JSON, with every digit and no footer."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Categories, Numbers, Vector
from regtui.render.row_style import joints, line_of
from regtui.render.rows import is_large, slices
from regtui.views.blocks import Cells, Table

# Text needs no quotes unless it could be taken for missing, for a comment, for padded or for several cells.
_BARE = re.compile(r'(?!(NA|\\N)\Z|[\s#])[^",\r\n]+(?<!\s)')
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

    def texts(self, cells: Any) -> list[str]:
        if isinstance(cells, Categories):
            return cells.texts(self.quote, self.missing)
        if _is_numeric(cells):
            return list(map(self.number, cells.tolist()))
        if not isinstance(cells, Numbers):
            return [self.quote(str(cell)) for cell in cells]
        if cells.kind == "number":
            return self.texts(cells.values)
        finite = np.isfinite(cells.values)
        texts = np.empty(len(cells), object)
        texts[~finite] = self.texts(cells.values[~finite])
        if cells.kind == "logical":
            texts[finite] = [self.logicals[int(value)] for value in cells.values[finite].tolist()]
        else:
            texts[finite] = list(map(self.quote, _moments(cells.values[finite])))
        return list(texts)


def csv_chunks(table: Table, to_file: bool = False) -> Iterator[str]:
    """Unless it goes `to_file` it may reach a terminal, so characters that one would obey are replaced."""

    def quote(text: str) -> str:
        if not text.isprintable():
            text = _SURROGATES.sub("�", text if to_file else _TERMINAL_CONTROLS.sub("�", text))
        if _FORMULA.match(text):
            text = "'" + text
        return text if _BARE.fullmatch(text) else '"' + text.replace('"', '""') + '"'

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
        return "".join(line_of(joints, row) for row in zip(*map(notation.texts, columns), strict=True))
    from regtui.render import bulk

    def column(number: int) -> bulk.Texts:
        cells: Any = columns[number]
        if isinstance(cells, Numbers) and cells.kind == "number":
            cells = cells.values
        if _is_numeric(cells):
            return bulk.exact(cells, notation.number)
        return bulk.spelt(cells, notation.texts)

    return bulk.rows(joints, column)


def _is_numeric(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def _moments(days: Vector) -> list[str]:
    """Dates, each with its time and its fraction of a second if it has them."""
    texts = np.empty(len(days), object)
    # Far from 1970 a float cannot hold microseconds, and those digits would be noise.
    near = np.abs(days) < 30_000
    for chosen, unit, per_second in ((near, "us", 10**6), (~near, "ms", 10**3)):
        whole, fraction = np.divmod(days[chosen], 1)
        per_day = 86_400 * per_second
        ticks = whole.astype(np.int64) * per_day + np.rint(fraction * per_day).astype(np.int64)
        texts[chosen] = np.datetime_as_string(ticks.astype(f"datetime64[{unit}]"))
    return [text.rstrip("0").removesuffix(".").removesuffix("T00:00:00").replace("T", " ") for text in texts]
