"""How the cells of one column are written. Numbers share their decimals, and stand flush right."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Categories, Indices, Mask, Numbers, Vector
from regtui.figures import brief, figure, p_figure, scientific, stars
from regtui.render.lines import Viewport, shorten
from regtui.render.short_names import short_names
from regtui.views.blocks import Cells, Table

SAMPLE = 200  # a longer column is measured from this many rows and its extremes
SCAN_LIMIT = 200_000  # beyond this, even finding the extremes would be felt as a pause
ANY_NUMBER = len("-1.23e-10")  # room that a number never seen when measuring can be written in
DATA_DIGITS = 7
LEAST_DIGITS, MOST_DIGITS = 3, 12
SPARE_DIGITS = 4  # how many more than it needs the largest number may get, for the sake of the smallest
MOST_DECIMALS = 7
LARGEST_FIXED = 1e9  # from here on, an exponent is easier to read than the digits are to count
FEW_ROWS = 10
JOURNAL_DECIMALS = 3
FAMILIES = (("estimate", "std.error", "conf.low", "conf.high"), (".fitted", ".lower", ".upper"))

_WHOLE_PART = re.compile(r"[^.e*),]*(,\d{3})*")
_NUMERAL = re.compile(r"[-+−<>]?[\d.,]+(e[-+]?\d+)?%?|NA|")


def point(text: str) -> int:
    """How many characters come before the decimal point, written or implied."""
    return _WHOLE_PART.match(text).end()  # type: ignore[union-attr]


def extent(texts: Iterable[str]) -> tuple[int, int]:
    """The room that these numbers need before the point, and from it on."""
    parts = [(point(text), len(text)) for text in texts]
    return max((at for at, _ in parts), default=0), max((size - at for at, size in parts), default=0)


def on_point(text: str, left: int, right: int) -> str:
    """A number with its point after `left` cells, or as near to there as `left + right` cells allow."""
    return (" " * min(left - point(text), left + right - len(text)) + text).ljust(left + right)


def decimals_for(size: float, digits: int) -> int:
    """How many decimals give a number of this size so many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(size)))


def values_of(cells: Cells) -> Vector:
    return np.asarray(cells.values if isinstance(cells, Numbers) else cells, float)


def as_written(cells: Cells) -> Cells:
    """A column of numbers with stray text is shown as the text that it was."""
    return getattr(cells, "cells", cells)


def cells_at(cells: Cells, rows: Indices | slice) -> Cells:
    column: Any = as_written(cells)
    if isinstance(column, Numbers | Categories):
        return column.take(rows)
    return column[rows] if isinstance(rows, slice) else [column[row] for row in rows.tolist()]


class Words:
    """A column of text, dates or logicals."""

    def __init__(self, cells: Cells, missing: str, viewport: Viewport, thorough: bool):
        self.cells, self.missing, self.viewport = cells, missing, viewport
        rows = np.arange(len(cells)) if thorough else _sample(len(cells))
        text = as_written(cells)
        if isinstance(text, Numbers | Categories) and len(rows) > SAMPLE:
            keys = text.values if isinstance(text, Numbers) else text.codes
            rows = rows[np.unique(keys[rows], return_index=True)[1]]
        self.seen = set(self.texts(cells_at(text, rows)))
        self.width = max(map(cell_len, self.seen), default=0)
        self._short: dict[int, dict[str, str]] = {}  # by width, for each text that was seen
        if isinstance(text, Numbers | Categories):
            self.align = "<" if text is cells else ">"
        else:
            self.align = ">" if any(self.seen) and all(map(_NUMERAL.fullmatch, self.seen)) else "<"

    def cell(self, row: int) -> str:
        return self.texts(cells_at(self.cells, np.array([row])))[0]

    def short_cell(self, row: int, width: int) -> str:
        """At most `width` cells, and told from the column's other texts."""
        text = self.cell(row)
        if cell_len(text) <= width or text not in self.seen:
            return shorten(text, width, middle=True)
        if width not in self._short:
            texts = sorted(self.seen)
            self._short[width] = dict(zip(texts, short_names(texts, width), strict=True))
        return self._short[width][text]

    def texts(self, cells: Cells) -> list[str]:
        """Any cells of this column, or of another batch of it."""
        cells, spell = as_written(cells), self.viewport.spell
        if isinstance(cells, Categories):
            return cells.texts(spell, spell(self.missing))
        if isinstance(cells, Numbers):
            known = np.isfinite(cells.values).tolist()
            return [spell(cells.text(row) if known[row] else self.missing) for row in range(len(cells))]
        return [spell(str(cell)) for cell in cells]  # type: ignore[union-attr]


class FigureFormat:
    """A column of computed numbers. One too small or too large for the column's decimals has an exponent."""

    align = ">"

    def __init__(self, cells: Cells, digits: int, missing: str, thorough: bool, least_decimals: int = 0):
        self.cells, self.digits, self.missing = cells, digits, missing
        self.decimals, self.smallest = least_decimals, 0.0
        values = cells.values if isinstance(cells, Numbers) else np.asarray(cells)
        sample = values[_sample(len(values))].astype(float)
        scanned = thorough or len(values) <= SCAN_LIMIT
        if len(values) > SAMPLE and scanned:
            sample = np.append(sample, [np.fmin.reduce(values), np.fmax.reduce(values)])
        self.learn(np.abs(sample[np.isfinite(sample) & (sample != 0)]))
        self.width = max((len(self.text(value)) for value in set(sample.tolist())), default=0)
        if len(values) > SAMPLE:
            self.width = max(self.width, len(missing), self.reserve(scanned))

    def learn(self, sizes: Vector) -> None:
        """Settle the decimals, and the `smallest` size that they serve, from some sizes in the column.

        The largest number gets all its digits. Decimals are added until the small ones have enough.
        """
        enough = max(LEAST_DIGITS, self.digits - 1)
        sizes = sizes[(sizes >= 1e-4) & (sizes < LARGEST_FIXED)]
        if len(sizes):
            most = min(MOST_DECIMALS, decimals_for(sizes.max(), self.digits + SPARE_DIGITS))
            needs = [decimals_for(size, enough) for size in sizes.tolist()]
            within_reach = [need for need in needs if need <= most]
            self.decimals = max(self.decimals, decimals_for(sizes.max(), self.digits), *within_reach)
        self.smallest = 10.0 ** (enough - 1 - self.decimals)

    def reserve(self, scanned: bool) -> int:
        """The least width in which rows that were not measured still read well."""
        return ANY_NUMBER + 1 if self.smallest or not scanned else 0

    def is_fixed(self, values: Any) -> Any:
        """Whether one value, or each of many, is simply written with the column's decimals."""
        sizes = abs(values)
        return (sizes == 0) | ((sizes >= self.smallest) & (sizes < LARGEST_FIXED))

    def has_exponent(self, values: Vector) -> Mask:
        """Which are simply written with an exponent."""
        return np.asarray(np.isfinite(values) & ~self.is_fixed(values) & ~_is_ordinary(values))

    def write(self, value: float) -> str:
        if self.is_fixed(value):
            return f"{value:z.{self.decimals}f}"
        if _is_ordinary(value):
            return figure(value, self.digits)
        return scientific(value, self.digits)

    def text(self, value: float) -> str:
        if math.isfinite(value):
            return self.write(value)
        return self.missing if math.isnan(value) else brief(value)

    def texts(self, cells: Cells) -> list[str]:
        """Any cells of this column, or of another batch of it."""
        return list(map(self.text, values_of(cells).tolist()))

    def cell(self, row: int) -> str:
        """At most `width` characters. A number not measured gives up digits, and is never clipped."""
        value = _value(self.cells, row)
        text, digits = self.text(value), DATA_DIGITS
        while len(text) > self.width and digits:
            text = min(brief(value, digits), scientific(value, digits), key=len)
            digits -= 1
        return text


def _is_ordinary(values: Any) -> Any:
    """Such a number keeps decimals of its own beside a huge one, since nobody writes 1.21e0."""
    return (abs(values) >= 0.01) & (abs(values) < LARGEST_FIXED)


class PerRowFormat(FigureFormat):
    """A result for each row of data, such as a residual. One that is tiny beside the rest rounds to zero."""

    def learn(self, sizes: Vector) -> None:
        typical = float(np.median(sizes)) if len(sizes) else 1.0
        if typical < 1e-4:
            self.smallest = math.inf
        else:
            self.decimals = max(self.decimals, decimals_for(typical, self.digits))


class Statistics(FigureFormat):
    """Values of t or F, whose scale is known: more decimals would tell nothing."""

    def learn(self, sizes: Vector) -> None:
        for_largest = decimals_for(sizes.max(initial=1), self.digits + 2)
        for_smallest = decimals_for(sizes.min(initial=LARGEST_FIXED), LEAST_DIGITS)
        self.decimals = min(self.digits - 1, max(for_largest, for_smallest))


class Irregular(FigureFormat):
    """Numbers that only `write` knows how to write."""

    def learn(self, sizes: Vector) -> None:
        pass

    def is_fixed(self, values: Any) -> Any:
        return np.zeros(np.shape(values), bool)

    def has_exponent(self, values: Vector) -> Mask:
        return np.zeros(len(values), bool)


class Counts(Irregular):
    def write(self, value: float) -> str:
        return f"{value:,.0f}"


class PValues(Irregular):
    def write(self, value: float) -> str:
        return f"{value:.4f}" if value >= 0.000_995 else p_figure(value)


class Starred(PValues):
    """P-values, each followed by room for its stars."""

    TRAIL = len(" ***")

    def text(self, value: float) -> str:
        return super().text(value) + f" {stars(value)}".ljust(self.TRAIL)


class Data(Irregular):
    """The user's numbers, with as many decimals as they were written with, up to `digits` in all."""

    def learn(self, sizes: Vector) -> None:
        sizes = sizes[sizes < 1e15]
        most = max(0, self.digits - len(f"{sizes.max(initial=0):.0f}"))
        exact = (places for places in range(most + 1) if _is_exact(sizes, places).all())
        decimals = next(exact, None)
        self.decimals, self.rounded = (most, True) if decimals is None else (decimals, False)

    def reserve(self, scanned: bool) -> int:
        return len("-1e-100") if scanned else ANY_NUMBER

    def is_fixed(self, values: Any) -> Any:
        """True where the common decimals are exact, or are known to be rounded and keep enough digits."""
        enough = self.rounded & (abs(values) >= 10.0 ** (LEAST_DIGITS - 1 - self.decimals))
        return (abs(values) * 10.0**self.decimals < 1e15) & (enough | _is_exact(values, self.decimals))

    def write(self, value: float) -> str:
        if self.is_fixed(value):
            return f"{value:z.{self.decimals}f}"
        return brief(value, LEAST_DIGITS + 1 if self.rounded else self.digits)


class Positions(Data):
    """Row numbers, as they would be typed."""

    def reserve(self, scanned: bool) -> int:
        return 0 if scanned else ANY_NUMBER


Format = Words | FigureFormat


def length_of(table: Table) -> int:
    return len(next(iter(table.columns.values()), ()))


def format_of(table: Table, name: str, viewport: Viewport, fewer: int = 0, thorough: bool = False) -> Format:
    """How to write one column, `fewer` digits short. Only if `thorough` may that take time on a long one."""
    cells, missing = table.columns[name], viewport.spell(table.missing)
    digits = max(table.digits - fewer, min(table.digits, LEAST_DIGITS))
    if isinstance(cells, Numbers) and cells.kind == "number":
        return Data(cells, DATA_DIGITS - fewer, missing, thorough)
    if not isinstance(cells, np.ndarray) or cells.dtype.kind not in "iuf":
        return Words(cells, missing, viewport, thorough)
    kind = FigureFormat
    if cells.dtype.kind != "f":
        kind = Positions if name == ".row" else Counts
    elif name == "p.value":
        kind = Starred if table.stars else PValues
    elif name == "statistic":
        kind = Statistics
    elif name.startswith(".") and len(cells) > FEW_ROWS:
        kind = PerRowFormat
    return kind(cells, digits, missing, thorough, _least_decimals(table, name, digits))


def heading(table: Table, name: str, form: Format, viewport: Viewport) -> str:
    """A column's header, which stands over its numbers rather than over their stars."""
    text = viewport.spell(table.headers.get(name, name))
    return text + " " * Starred.TRAIL if isinstance(form, Starred) else text


def _least_decimals(table: Table, name: str, digits: int) -> int:
    """An estimate, its error and its limits share their decimals, as far as their sizes allow."""
    family = next((names for names in FAMILIES if name in names), None)
    if family is None or length_of(table) > (SAMPLE if family[0] == "estimate" else FEW_ROWS):
        return 0
    members = {each: values_of(table.columns[each]) for each in family if each in table.columns}
    sizes = np.abs(np.concatenate(list(members.values())))
    largest = sizes[np.isfinite(sizes)].max(initial=0) or 1
    needs = [FigureFormat(values, digits, "", False).decimals for values in members.values()]
    needs = [need for need in needs if need <= decimals_for(largest, digits + SPARE_DIGITS)]
    if digits < table.digits:  # short of room
        usual = name == "estimate" and 0.1 <= largest < 100
    else:
        usual = family[0] == "estimate" and 0.1 <= largest < 10_000
    if usual:
        needs.append(JOURNAL_DECIMALS)
    # With no test beside them, the limits must be told from the estimate: 2003.42 ± 0.05 is not 2003.
    *_, low, high = family
    if low in members and high in members and "statistic" not in table.columns:
        with np.errstate(invalid="ignore"):
            widths = members[high] - members[low]
        resolving = [decimals_for(width, 2) for width in widths[np.isfinite(widths) & (widths > 0)]]
        needs += [need for need in resolving if need <= decimals_for(largest, MOST_DIGITS)]
    return max(needs, default=0)


def _value(cells: Cells, row: int) -> float:
    return cells.number(row) if isinstance(cells, Numbers) else float(cells[row])  # type: ignore[index]


def _is_exact(values: Any, decimals: int) -> Any:
    """For one value or many. The allowance is for fractions that were stored as float32."""
    scaled = abs(values) * 10.0**decimals
    error = abs((scaled + 0.5) % 1 - 0.5)
    return (error <= scaled * 1e-7) & ((scaled > 0.5) | (scaled == 0))


def _sample(length: int) -> Indices:
    """The first rows, the last, and others spread by the golden ratio so that no period in the data hides."""
    if length <= SAMPLE:
        return np.arange(length)
    spread = (np.arange(SAMPLE // 2) * 0.6180339887 % 1 * length).astype(np.intp)
    return np.concatenate([np.arange(SAMPLE // 4), spread, [length - 1]])
