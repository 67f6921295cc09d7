"""Where values fall along an axis, and which round ones are labelled. Terminal and SVG charts share this."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, pairwise
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Vector
from regtui.figures import brief
from regtui.render.lines import Look, shorten
from regtui.views.blocks import Band, Bars, Chart, Curve, Layer, Mark, Points, Rug, Rule, Segments

Direction: TypeAlias = Literal["x", "y"]
Ticks: TypeAlias = list[tuple[float, str]]
Values = TypeVar("Values", float, Vector)

HUGE = 1e300  # limits stay inside this, so that their difference is finite
EPOCH = datetime(1970, 1, 1)
FIRST_DAY, LAST_DAY = -719_000, 2_932_000  # the years 1 to 9999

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

    def cell(self, value: float) -> int | None:
        return min(int(self.place(value)), self.cells - 1) if self.low <= value <= self.high else None


def scales(chart: Chart, width: int, height: int, look: Look) -> tuple[Scale, Scale, int]:
    """The x and y scales, and the margin that y's labels and axis take out of the width."""
    y = scale(chart, "y", height, look, longest=max(4, width * 2 // 5))
    margin = max(cell_len(label) for _, label in y.ticks) + 1
    return scale(chart, "x", max(1, width - margin), look), y, margin


def bare_scale(chart: Chart, direction: Direction, cells: int) -> Scale:
    """A scale with no ticks, just wide enough for everything."""
    axis = chart.x if direction == "x" else chart.y
    if axis.limits and np.isfinite(axis.limits).all():
        low, high = sorted(axis.limits)
    elif axis.categories:
        low, high = -0.5, len(axis.categories) - 0.5
    else:
        found = [_extent(values) for layer in chart.layers for values in _coordinates(layer, direction)]
        low, high = min([HUGE, *(low for low, _ in found)]), max([-HUGE, *(high for _, high in found)])
        low, high = (low, high) if low <= high else (0, 1)
    low, high = (min(max(float(limit), -HUGE), HUGE) for limit in (low, high))
    if high - low <= max(1e-13 * abs(low), 1 / HUGE):
        room = 1 if axis.dates or abs(low) < 1 / HUGE else abs(low) / 10
        low, high = low - room, high + room
    # Rounding must not push a value that lies on a limit out of the chart.
    slack = (high - low) * 1e-9
    return Scale(low - slack, high + slack, cells, [])


def scale(chart: Chart, direction: Direction, cells: int, look: Look, longest: int = 0) -> Scale:
    """A scale with as many round ticks as read comfortably; at least one."""
    axis = chart.x if direction == "x" else chart.y
    bare = bare_scale(chart, direction, cells)
    if axis.categories:
        ticks = _names(bare, [look.spell(name) for name in axis.categories], longest)
    elif axis.dates and FIRST_DAY < bare.low < bare.high < LAST_DAY:
        ticks = next((ticks for ticks in _dates(bare) if _roomy(bare, ticks, direction)), [])
    else:
        grounded = direction == "y" and any(isinstance(layer, Bars) for layer in chart.layers)
        return _numeric(bare, direction, fixed=grounded or axis.limits is not None)
    return Scale(bare.low, bare.high, cells, ticks or [(bare.low, "")])


def _coordinates(layer: Layer, direction: Direction) -> Sequence[Vector | float]:
    across = direction == "x"
    match layer:
        case Points() | Curve() | Mark():
            return [layer.x if across else layer.y]
        case Band():
            return [layer.x] if across else [layer.lower, layer.upper]
        case Segments():
            return [layer.x0, layer.x1] if across else [layer.y0, layer.y1]
        case Bars():
            return [layer.edges] if across else [layer.heights, 0.0]
        case Rule():
            return [layer.at] * (layer.axis == direction)
        case Rug():
            return [layer.x] * across


def _extent(values: Vector | float) -> tuple[float, float]:
    """The least and greatest finite value, or a pair in the wrong order if there is none."""
    array = np.asarray(values, float).ravel()
    low, high = np.fmin.reduce(array, initial=math.inf), np.fmax.reduce(array, initial=-math.inf)
    if low == -math.inf or high == math.inf:
        return _extent(array[np.isfinite(array)])
    return float(low), float(high)


def _numeric(bare: Scale, direction: Direction, fixed: bool) -> Scale:
    """The finest round step that is not crowded. Unless `fixed`, widen a little to space the ticks evenly."""
    least = (bare.high - bare.low) / bare.cells
    steps = (digit * 10.0**power for power in count(math.floor(math.log10(least))) for digit in (1, 2, 5))
    finer: Ticks = []
    while True:
        step = next(steps)
        if step < least * _spacing(bare, direction):
            finer = _multiples(bare, step) if step >= least and direction == "y" else []
            continue
        even = bare if fixed else _evened(bare, step)
        ticks = _multiples(even, step)
        if len(ticks) < 2 and len(finer) >= 2:
            return Scale(bare.low, bare.high, bare.cells, finer)
        if _roomy(even, ticks, direction):
            middle = (bare.low + bare.high) / 2
            return Scale(even.low, even.high, bare.cells, ticks or [(middle, brief(middle, 3))])


def _evened(bare: Scale, step: float) -> Scale:
    """The scale that puts multiples of `step` at the centres of equally spaced cells, if it wastes little."""
    natural = (bare.high - bare.low) / bare.cells
    for per_step in range(int(step / natural), math.ceil(0.82 * step / natural) - 1, -1):
        unit = step / per_step
        first, last = (math.floor(limit / unit + 0.5) for limit in (bare.low, bare.high))
        if (spare := bare.cells - (last - first + 1)) >= 0:
            low = (first - spare // 2 - 0.5) * unit
            return Scale(min(low, bare.low), max(low + bare.cells * unit, bare.high), bare.cells, [])
    return bare


def _multiples(bare: Scale, step: float) -> Ticks:
    values = [number * step for number in range(math.ceil(bare.low / step), math.floor(bare.high / step) + 1)]
    largest = max(abs(bare.low), abs(bare.high), step)
    digits = min(15, math.floor(math.log10(largest)) - math.floor(math.log10(step) + 1e-9) + 1)
    units = [(1e9, "B"), (1e6, "M"), (1e3, "k")] if 2e4 <= largest < 1e12 and digits <= 3 else []
    unit, suffix = next((pair for pair in units if largest >= pair[0]), (1.0, ""))
    if unit == 1 and (largest < 1e-3 or largest >= 1e12):
        texts = [f"{value:.{digits - 1}e}".split("e") for value in values]
        labels = [f"{brief(float(mantissa), digits)}e{int(power)}" for mantissa, power in texts]
    else:
        decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
        labels = [f"{value / unit:.{decimals}f}{suffix}" for value in values]
    inside = zip(values, labels, strict=True)
    return [(value, label if value else "0") for value, label in inside if bare.cell(value) is not None]


def _spacing(bare: Scale, direction: Direction) -> float:
    """The fewest cells from one tick to the next."""
    return max(1.5, bare.cells / 9) if direction == "y" else max(5, bare.cells / 11)


def _roomy(bare: Scale, ticks: Ticks, direction: Direction) -> bool:
    for (left, before), (right, after) in pairwise(ticks):
        needed = max(len(before), len(after)) * 1.25 + 2 if direction == "x" else 1
        if bare.place(right) - bare.place(left) < max(needed, _spacing(bare, direction)) - 1e-6:
            return False
    return True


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
    """Names down the side, at most `longest` wide, or else along the bottom; thinned where they cannot fit."""
    each = bare.cells / (bare.high - bare.low) * (1 + 1e-6)
    needed = 1 if longest else min(max(map(cell_len, names)) + 1, 5 if each >= 5 else 9)
    every = math.ceil(min(needed / each, len(names)))
    room = longest or max(1, min(bare.cells, int(each * every) - 1))
    return [
        (number, shorten(names[number], room, middle=bool(longest)))
        for number in range(0, len(names), every)
        if bare.cell(number) is not None
    ]
