"""Where values fall along an axis, and which round ones are labelled. Terminal and SVG charts share this."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Vector
from regtui.figures import brief
from regtui.render.lines import Viewport
from regtui.render.short_names import short_names
from regtui.views.pictures import Bars, Chart, Direction, extent

Ticks: TypeAlias = list[tuple[float, str]]
Values = TypeVar("Values", float, Vector)

HUGE = 1e300  # limits stay inside this, so that their difference is finite
EPOCH = datetime(1970, 1, 1)
FIRST_DAY, LAST_DAY = -719_000, 2_932_000  # the years 1 to 9999

_SUFFIXES = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
_MINUTES = (1, 2, 5, 15, 30, 60, 180, 360, 720)
_DAYS = (1, 2, 7, 14)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000, 60_000)


@dataclass(frozen=True)
class Scale:
    """`low` to `high` laid over so many character cells."""

    low: float
    high: float
    cells: int
    ticks: Ticks

    def place(self, values: Values, per_cell: float = 1) -> Values:
        """The distance from the low edge, in cells or parts of one."""
        return (values - self.low) * (self.cells * per_cell / (self.high - self.low))

    def value_at(self, place: float) -> float:
        return self.low + place * (self.high - self.low) / self.cells

    def cell(self, value: float) -> int | None:
        return min(int(self.place(value)), self.cells - 1) if self.low <= value <= self.high else None


def scales(
    chart: Chart, width: int, height: int, viewport: Viewport, air: float = 0
) -> tuple[Scale, Scale, int]:
    """The x and y scales, and the margin that y's labels and axis take out of the width.

    `air` is the share of each range left empty at both ends, for a drawing that is not bound to whole cells.
    """
    y = _ticked(chart, "y", height, viewport, air, longest=max(4, width * 2 // 5))
    margin = max(1, *(cell_len(label) for _, label in y.ticks)) + 1
    return _ticked(chart, "x", max(1, width - margin), viewport, air), y, margin


def bare_scale(chart: Chart, direction: Direction, cells: int, air: float = 0) -> Scale:
    """A scale with no ticks, just wide enough for everything."""
    axis = chart.axis(direction)
    if axis.limits and np.isfinite(axis.limits).all():
        low, high = sorted(axis.limits)
    elif axis.categories:
        edge = 0.5 if direction == "x" else 0.3
        low, high = -edge, len(axis.categories) - 1 + edge
    else:
        low, high = extent(chart, direction) or (0, 1)
    low, high = (min(max(float(limit), -HUGE), HUGE) for limit in (low, high))
    if high - low <= max(1e-13 * abs(low), 1 / HUGE):
        room = 1 if (axis.dates and FIRST_DAY < low < LAST_DAY) or abs(low) < 1 / HUGE else abs(low) / 10
        low, high = low - room, high + room
    # Rounding must not push a value that lies on a limit out of the chart.
    slack = (high - low) * 1e-9
    above = 0 if axis.limits or axis.categories else air * (high - low)
    below = 0 if low >= 0 and _grounded(chart, direction) else above
    return Scale(low - slack - below, high + slack + above, cells, [])


def _grounded(chart: Chart, direction: Direction) -> bool:
    return direction == "y" and bool(chart.layers_of(Bars))


def _ticked(
    chart: Chart, direction: Direction, cells: int, viewport: Viewport, air: float, longest: int = 0
) -> Scale:
    """A scale with as many round ticks as read comfortably; at least one."""
    axis = chart.axis(direction)
    bare, fixed = bare_scale(chart, direction, cells, air), bool(axis.limits or air)
    if axis.categories:
        bare = bare if fixed else _evened(bare, 1, 0.5 if direction == "y" else 0.8) or bare
        ticks = _names(bare, [viewport.spell(name) for name in axis.categories], longest)
    elif axis.dates and FIRST_DAY < bare.low < bare.high < LAST_DAY:
        ticks = next((ticks for ticks in _dates(bare) if _roomy(bare, ticks, direction)), [])
    elif axis.base and abs(math.log10(axis.base)) * max(-bare.low, bare.high) < 100:
        ticks = _original_units(bare, axis.base, direction)
    else:
        return _numeric(bare, direction, fixed, _grounded(chart, direction), axis.whole)
    return Scale(bare.low, bare.high, cells, ticks or [(bare.low, "")])


def _numeric(bare: Scale, direction: Direction, fixed: bool, grounded: bool, whole: bool = False) -> Scale:
    """Round ticks that are not crowded. Unless `fixed`, the scale widens a little to space them evenly."""
    unit = (bare.high - bare.low) / bare.cells
    least, decade = unit * _spacing(bare, direction), 10.0 ** math.floor(math.log10(unit))
    plain, spare = (
        [digit * decade * power for power in (1, 10, 100, 1000) for digit in digits]
        for digits in ((1, 2, 5), (2.5, 3, 4))
    )
    if whole:
        plain, spare = ([step for step in each if math.isclose(step, round(step))] for each in (plain, spare))
    trials = [
        _evened(bare, step, 0.8, grounded) if least <= step <= 3 * least else None for step in plain + spare
    ]
    # Rows are so few that uneven gaps would show, which makes a less round step the lesser evil.
    steps = plain + spare if direction == "y" else plain
    evens = zip([] if fixed else trials, steps, strict=False)
    candidates = [(even, step) for even, step in evens if even]
    candidates += [(bare, step) for step in plain if step >= least]
    candidates += [(bare, step) for step in sorted(spare) if step >= least and direction == "y"]
    candidates += [(bare, step) for step in reversed(plain) if unit <= step < least]
    for wanted in (3, 2, 1):
        for even, step in candidates:
            ticks = _multiples(even, step)
            if len(ticks) >= wanted and _roomy(even, ticks, direction):
                return replace(even, ticks=ticks)
    middle = (bare.low + bare.high) / 2
    return replace(bare, ticks=[(middle, brief(middle, 3))])


def _evened(bare: Scale, step: float, least_use: float, grounded: bool = False) -> Scale | None:
    """The scale with multiples of `step` a whole number of cells apart, if the values use enough of it.

    Those multiples lie at the centres of cells or, for bars that stand `grounded`, at their lower edges.
    """
    natural = step * bare.cells / (bare.high - bare.low)
    offset = 1e-6 if grounded else 0.5
    for per_step in range(int(natural), max(0, math.ceil(least_use * natural) - 1), -1)[:20]:
        unit = step / per_step
        first, last = (math.floor(limit / unit + offset) for limit in (bare.low, bare.high))
        if (spare := bare.cells - (last - first + 1)) >= 0:
            low = (first - (0 if grounded else spare // 2) - offset) * unit
            return Scale(min(low, bare.low), max(low + bare.cells * unit, bare.high), bare.cells, [])
    return None


def _multiples(bare: Scale, step: float) -> Ticks:
    values = [number * step for number in range(math.ceil(bare.low / step), math.floor(bare.high / step) + 1)]
    largest = max(abs(bare.low), abs(bare.high), step)
    mantissa, power = f"{step:.1e}".split("e")
    last_place = int(power) if mantissa.endswith("0") else int(power) - 1
    digits = min(15, max(1, math.floor(math.log10(largest)) - last_place + 1))
    units = _SUFFIXES if 2e4 <= largest < 1e12 and digits <= 3 else ()
    unit, suffix = next((pair for pair in units if largest >= pair[0]), (1.0, ""))
    if unit == 1 and (largest < 1e-3 or largest >= 1e12):
        texts = [f"{value:.{digits - 1}e}".split("e") for value in values]
        labels = [f"{brief(float(mantissa), digits)}e{int(power)}" for mantissa, power in texts]
    else:
        decimals = max(0, round(math.log10(unit)) - last_place)
        labels = [f"{value / unit:.{decimals}f}{suffix}" for value in values]
    inside = zip(values, labels, strict=True)
    return [(value, label if value else "0") for value, label in inside if bare.cell(value) is not None]


def _original_units(bare: Scale, base: float, direction: Direction) -> Ticks:
    """Ticks for logarithms, at round values of what was logged: 100, 200, 500, 1k."""
    low, high = base**bare.low, base**bare.high
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    choices = []
    if high < 6 * low:  # so narrow that evenly spaced values read best
        for ticks in (10, 6, 4, 3):
            plain = _numeric(Scale(low, high, 2 * ticks, []), "y", fixed=True, grounded=False)
            choices.append(plain.ticks)
    for digits, stride in [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in (1, 2, 3, 5, 10, 50))]:
        values = [digit * 10.0**power for power in range(first, last + 1, stride) for digit in digits]
        choices.append([(value, _short(value)) for value in values if low <= value <= high])
    for choice in choices:
        logged = [(math.log(value, base), label) for value, label in choice]
        logged = [tick for tick in logged if bare.cell(tick[0]) is not None]
        if logged and _roomy(bare, logged, direction):
            return logged
    middle = (bare.low + bare.high) / 2
    return [(middle, brief(base**middle, 2))]


def _short(value: float) -> str:
    for unit, suffix in _SUFFIXES:
        if unit <= value < 1e12:
            return brief(value / unit) + suffix
    return brief(value)


def _spacing(bare: Scale, direction: Direction) -> float:
    """The fewest cells from one tick to the next."""
    return max(2, bare.cells / 10) if direction == "y" else max(5, bare.cells / 11)


def _roomy(bare: Scale, ticks: Ticks, direction: Direction) -> bool:
    gaps = {(bare.cell(right) or 0) - (bare.cell(left) or 0) for (left, _), (right, _) in pairwise(ticks)}
    if direction == "y":
        least = 1 if gaps == {1} or bare.cells <= 6 else int(_spacing(bare, "y"))
        return all(gap >= least for gap in gaps)
    longest = max((len(label) for _, label in ticks), default=0)
    if len(ticks) == 2:  # one alone would give no scale
        return all(gap > longest for gap in gaps)
    return all(gap >= int(max(_spacing(bare, "x"), 1.25 * longest + 2)) for gap in gaps)


def _dates(bare: Scale) -> Iterator[Ticks]:
    """Ticks at round times, from minutes apart to millennia."""
    span = bare.high - bare.low
    for step in [minutes / 1440 for minutes in _MINUTES] + list(_DAYS):
        if span / step <= bare.cells:
            days = [number * step for number in range(math.ceil(bare.low / step), int(bare.high // step) + 1)]
            times = [(day, EPOCH + timedelta(minutes=round(day * 1440))) for day in days]
            yield [
                (day, f"{time:%H:%M}" if time.hour or time.minute else f"{time:%Y-%m-%d}")
                for day, time in times
            ]
    first, last = (EPOCH + timedelta(day) for day in (bare.low, bare.high))
    for months in _MONTHS:
        if span / (30 * months) <= bare.cells:
            numbers = range(first.year * 12 // months * months, last.year * 12 + 12, months)
            starts = [datetime(number // 12, number % 12 + 1, 1) for number in numbers if number >= 12]
            form = "%Y-%m" if months < 12 else "%Y"
            yield [((start - EPOCH).days, f"{start:{form}}") for start in starts if first <= start <= last]


def _names(bare: Scale, names: Sequence[str], longest: int) -> Ticks:
    """Names down the side, at most `longest` wide, or else along the bottom; thinned to fit."""
    each = bare.cells / (bare.high - bare.low) * (1 + 1e-6)
    needed = 1 if longest else min(max(map(cell_len, names)) + 1, 5 if each >= 5 else 9)
    every = math.ceil(min(needed / each, len(names)))
    room = longest or max(1, min(bare.cells, int(each * every) - 1))
    shown = [number for number in range(0, len(names), every) if bare.cell(number) is not None]
    labels = short_names((names[number] for number in shown), room, middle=bool(longest))
    return list(zip(shown, labels, strict=True))
