"""How the cells of one column are written, all to the same width."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from regtui.data.columns import Categories, Doubtful, Indices, Mask, Numbers, Vector
from regtui.figures import brief, estimate_figure, figure, p_figure, stars
from regtui.render.terminal.lines import Viewport, pad, shorten
from regtui.views.blocks import Table

SAMPLE = 200  # a longer column is measured from this many rows and its extremes
SCAN_LIMIT = 200_000  # beyond this, even finding the extremes would be felt as a pause
ANY_NUMBER = len("-1.23e-10")  # room that a number never seen when measuring can be written in
DATA_DIGITS = 7
LEAST_DIGITS, MOST_DIGITS = 3, 12
INTERVALS = (("estimate", "conf.low", "conf.high"), (".fitted", ".lower", ".upper"))

_WHOLE_PART = re.compile(r"[^.e*)]*")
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


class Words:
    """A column of text. Rows with equal `keys` read the same, so each is spelt once in a batch."""

    def __init__(
        self,
        text: Callable[[int], str],
        rows: Indices,
        keys: NDArray[Any] | None,
        viewport: Viewport,
        align: str,
    ):
        self.text, self.keys, self.viewport, self.align = text, keys, viewport, align
        if keys is not None and len(rows) > SAMPLE:
            rows = rows[np.unique(keys[rows], return_index=True)[1]]
        self.seen = {self.cell(row) for row in rows.tolist()}
        self.width = max(map(cell_len, self.seen), default=0)

    def cell(self, row: int) -> str:
        return self.viewport.spell(self.text(row))

    def batch(self, rows: range, width: int | None = None) -> list[str]:
        """Many cells; given a width, shortened and padded to it."""

        def write(row: int) -> str:
            return self.cell(row) if width is None else pad(shorten(self.cell(row), width), width, self.align)

        if self.keys is None:
            return list(map(write, rows))
        _, firsts, places = np.unique(self.keys[rows.start : rows.stop], True, True)
        distinct = [write(rows.start + first) for first in firsts.tolist()]
        return [distinct[place] for place in places.tolist()]


class Figures:
    """A column of computed numbers, each to the same significant digits, aligned on the point."""

    align = ">"

    def __init__(self, values: Vector | Indices, digits: int, missing: str, thorough: bool):
        self.values, self.digits, self.missing = values, digits, missing
        sample: Vector = values[_sample(len(values))].astype(float)
        scanned = thorough or len(values) <= SCAN_LIMIT
        if len(values) > SAMPLE and scanned:
            sample = np.append(sample, [np.fmin.reduce(values), np.fmax.reduce(values)])
        self.learn(sample[np.isfinite(sample)])
        self.left, self.right = extent(map(self.text, set(sample.tolist())))
        if len(values) > SAMPLE:
            self.left = max(self.left, len(missing), self.reserve(scanned) - self.right)
        self.width = self.left + self.right

    def learn(self, sample: Vector) -> None:
        """Settle what the whole column shares, from some finite values of it."""

    def reserve(self, scanned: bool) -> int:
        """The least width in which rows that were not measured still read well."""
        return ANY_NUMBER

    def write(self, value: float) -> str:
        return figure(value, self.digits)

    def text(self, value: float) -> str:
        return self.missing if value != value else self.write(value)

    def cell(self, row: int) -> str:
        return self.placed(float(self.values[row]))

    def placed(self, value: float) -> str:
        """`width` cells. A number that was not measured gives up digits, and is never clipped."""
        text, digits = self.text(value), DATA_DIGITS
        while len(text) > self.left + self.right and digits:
            text = min(brief(value, digits), f"{value:.{digits - 1}e}".replace("e+", "e"), key=len)
            digits -= 1
        return on_point(text, self.left, self.right)

    def regular(self, values: Vector) -> Mask:
        """Which values are written with the same decimals as others of their order of magnitude."""
        return np.ones(len(values), bool)

    def batch(self, rows: range, width: int | None = None) -> list[str]:
        """Many cells, padded to `width`. One value of each order of magnitude is a pattern for the rest."""
        values = self.values[rows.start : rows.stop].astype(float)
        margin = " " * ((width or 0) - self.width)
        cells = np.empty(len(values), object)
        with np.errstate(all="ignore"):
            size = np.abs(values)
            decades = np.floor(np.log10(size * 0.9999))
            safe = (decades == np.floor(np.log10(size * 1.01))) & self.regular(values)
        odd = np.ones(len(values), bool)
        for decade in np.unique(decades[safe & np.isfinite(decades)]):
            like = safe & (decades == decade)
            if alike := self._alike(values[like], margin):
                cells[like] = alike
                odd &= ~like
        distinct, places = np.unique(values[odd], return_inverse=True)
        cells[odd] = np.array([margin + self.placed(value) for value in distinct.tolist()], object)[places]
        return list(cells.tolist())

    def _alike(self, values: Vector, margin: str) -> list[str]:
        """Cells for values of one order of magnitude; none if they cannot simply follow the first."""
        pattern = self.text(abs(float(values[0])))
        mantissa, e, power = pattern.partition("e")
        whole, after = point(pattern) + (values.min() < 0), len(mantissa) - point(pattern)
        if (
            not mantissa.replace(".", "").isdigit()
            or whole > self.left
            or after + len(e + power) > self.right
        ):
            return []
        ending, decimals = (e + power).ljust(self.right - after), max(0, after - 1)
        if not e:
            template = f"{margin}%{self.left + after}.{decimals}f{ending}"
            return [template % value for value in values.tolist()]
        # C writes a longer exponent than ours, which is cut off again.
        extra = len(f"e{int(power):+03d}")
        template = f"{margin}%{self.left + after + extra}.{decimals}e"
        return [(template % value)[:-extra] + ending for value in values.tolist()]


class Counts(Figures):
    """Whole numbers, with thousands marks."""

    marks = ","

    def reserve(self, scanned: bool) -> int:
        return 0 if scanned else ANY_NUMBER

    def write(self, value: float) -> str:
        return f"{value:{self.marks}.0f}"


class Positions(Counts):
    """Row numbers, as they would be typed."""

    marks = ""


class Estimates(Figures):
    def write(self, value: float) -> str:
        return estimate_figure(value, self.digits)


class Resolved(Figures):
    """Predictions and their limits, with digits enough to tell them apart: 2003.42 ± 0.05 is not 2003."""

    def __init__(self, values: Vector, widths: Vector, plain: Figures):
        with np.errstate(all="ignore"):
            needed = np.floor(np.log10(abs(values))) - np.floor(np.log10(widths)) + 2
        self.plain, short = plain, (needed > plain.digits) & (needed <= MOST_DIGITS)
        self.needs = dict(zip(values[short].tolist(), needed[short].astype(int).tolist(), strict=True))
        super().__init__(values, plain.digits, plain.missing, thorough=True)

    def write(self, value: float) -> str:
        digits = self.needs.get(value, self.digits)
        return max(figure(value, digits), self.plain.write(value), key=len)

    def regular(self, values: Vector) -> Mask:
        return np.zeros(len(values), bool)


class PValues(Figures):
    def write(self, value: float) -> str:
        return p_figure(value, min(self.digits, 3))

    def regular(self, values: Vector) -> Mask:
        return values >= 1e-3


class Starred(PValues):
    """P-values, each followed by room for its stars."""

    TRAIL = len(" ***")

    def __init__(self, values: Vector | Indices, digits: int, missing: str, thorough: bool):
        super().__init__(values, digits, missing, thorough)
        self.width += self.TRAIL

    def placed(self, value: float) -> str:
        return super().placed(value) + f" {stars(value)}".ljust(self.TRAIL)

    def regular(self, values: Vector) -> Mask:
        return np.zeros(len(values), bool)


class Data(Figures):
    """The user's numbers, with as many decimals as they were written with, up to `digits` in all."""

    def learn(self, sample: Vector) -> None:
        sample = sample[np.abs(sample) < 1e15]
        most = max(0, self.digits - len(f"{np.abs(sample).max(initial=0):.0f}"))
        exact = (places for places in range(most + 1) if self._exact(sample, places).all())
        decimals = next(exact, None)
        self.decimals, self.rounded = (most, True) if decimals is None else (decimals, False)

    def reserve(self, scanned: bool) -> int:
        return len("-1e-100") if scanned else ANY_NUMBER

    def regular(self, values: Any) -> Any:
        """True where the common decimals are exact, or are known to be rounded and keep enough digits."""
        enough = self.rounded & (abs(values) >= 10.0 ** (LEAST_DIGITS - 1 - self.decimals))
        return (abs(values) < 1e15) & (enough | self._exact(values, self.decimals))

    def write(self, value: float) -> str:
        if self.regular(value):
            return f"{value + 0.0:.{self.decimals}f}"
        return brief(value, LEAST_DIGITS + 1 if self.rounded else self.digits)

    @staticmethod
    def _exact(values: Any, decimals: int) -> Any:
        """For one value or many. The allowance is for fractions that were stored as float32."""
        scaled = abs(values) * 10.0**decimals
        error = abs((scaled + 0.5) % 1 - 0.5)
        return (error <= scaled * 1e-7) & ((scaled > 0.5) | (scaled == 0))


Format = Words | Figures


def length_of(table: Table) -> int:
    return len(next(iter(table.columns.values()), ()))


def format_of(table: Table, name: str, viewport: Viewport, fewer: int = 0, thorough: bool = False) -> Format:
    """How to write one column, `fewer` digits short. Only if `thorough` may that take time on a long one."""
    cells, missing = table.columns[name], viewport.spell(table.missing)
    digits = max(table.digits - fewer, min(table.digits, LEAST_DIGITS))
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iu":
        return (Positions if name == ".row" else Counts)(cells, digits, missing, thorough)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        special = {"estimate": Estimates, "p.value": Starred if table.stars else PValues}
        form = special.get(name, Figures)(cells, digits, missing, thorough)
        widths = _interval_widths(table, name)
        return form if widths is None else Resolved(cells.astype(float), widths, form)
    if isinstance(cells, Numbers) and cells.kind == "number":
        return Data(cells.values, DATA_DIGITS - fewer, missing, thorough)
    rows = np.arange(len(cells)) if thorough else _sample(len(cells))
    if isinstance(cells, Numbers):
        return Words(partial(_cell, cells, missing), rows, cells.values, viewport, "<")
    if isinstance(cells, Categories | Doubtful):
        levels, align = (cells, "<") if isinstance(cells, Categories) else (cells.cells, ">")
        return Words(partial(_cell, levels, missing), rows, levels.codes, viewport, align)
    texts: Sequence[Any] | NDArray[Any] = cells
    words = Words(lambda row: str(texts[row]), rows, None, viewport, "<")
    if any(words.seen) and all(map(_NUMERAL.fullmatch, words.seen)):
        words.align = ">"
    return words


def _interval_widths(table: Table, name: str) -> Vector | None:
    """For a column of a short table of means or predictions. Beside a test, the statistic tells the story."""
    for names in INTERVALS:
        whole = name in names and all(each in table.columns for each in names)
        if whole and "statistic" not in table.columns and length_of(table) <= SAMPLE:
            low, high = (np.asarray(table.columns[limit], float) for limit in names[1:])
            with np.errstate(invalid="ignore"):
                return np.asarray(high - low)
    return None


def heading(table: Table, name: str, form: Format, viewport: Viewport) -> str:
    """A column's header, which stands over its numbers rather than over their stars."""
    return viewport.spell(table.headers.get(name, name)) + " " * (Starred.TRAIL * isinstance(form, Starred))


def _cell(column: Numbers | Categories, missing: str, row: int) -> str:
    absent = column.codes[row] < 0 if isinstance(column, Categories) else not np.isfinite(column.values[row])
    return missing if absent else column.text(row)


def _sample(length: int) -> Indices:
    """The first rows, the last, and others spread by the golden ratio so that no period in the data hides."""
    if length <= SAMPLE:
        return np.arange(length)
    spread = (np.arange(SAMPLE // 2) * 0.6180339887 % 1 * length).astype(np.intp)
    return np.concatenate([np.arange(SAMPLE // 4), spread, [length - 1]])
