"""The blocks that are drawn: charts, and the layers that they are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from regtui.data.columns import Codes, Indices, Matrix, Vector

# What a mark means, from which each renderer chooses its look.
Role: TypeAlias = Literal[
    "data",
    "fit",
    "smooth",
    "pooled",  # the line that ignores the groups
    "level",  # a mean, carried across the chart
    "ghost",  # an earlier fit: faint, and behind the rest
    "truth",  # on top of the rest
    "residual",
    "guide",
    "confidence",
    "prediction",
    "envelope",
    "alert",
]
# Why a point stands out. An outlier is a row that a note names; an extreme is merely among the farthest,
# unless it is also outside the Q-Q envelope.
Emphasis: TypeAlias = Literal["outlier", "extreme", "outside", "cursor", "excluded", "mean"]
Direction: TypeAlias = Literal["x", "y"]
Kind = TypeVar("Kind")


@dataclass(frozen=True, eq=False)
class Points:
    """A scatter of any size. NaN is left out."""

    x: Vector
    y: Vector
    groups: Codes | None = None  # into `Chart.groups`; -1 for none
    rows: Indices | None = None  # positions in the data, from 0, so that a click can select one
    sizes: Vector | None = None  # how many rows each stands for
    role: Role = "data"  # any other is an estimate, which is drawn large however many there are
    shaded: bool = True  # whether a crowd shows its density; not in a Q-Q chart, which is one thin line


@dataclass(frozen=True, eq=False)
class Curve:
    """Points joined in order; NaN leaves a gap. One with a `name` is listed in the legend."""

    x: Vector
    y: Vector
    role: Role = "fit"
    group: int | None = None
    name: str = ""


@dataclass(frozen=True, eq=False)
class Band:
    x: Vector
    lower: Vector
    upper: Vector
    role: Role = "confidence"
    group: int | None = None
    name: str = ""


@dataclass(frozen=True, eq=False)
class Segments:
    """Separate straight lines, of any number: residuals, whiskers, intervals, stems."""

    x0: Vector
    y0: Vector
    x1: Vector
    y1: Vector
    role: Role = "guide"
    group: int | None = None


@dataclass(frozen=True, eq=False)
class Squares:
    """A square on each residual. How wide that makes it depends on the room, so the renderer decides."""

    x: Vector
    y: Vector
    fitted: Vector


@dataclass(frozen=True, eq=False)
class Boxes:
    """A box plot, with a box at each `x`. The whiskers end at `lowest` and `highest`."""

    x: Vector
    lowest: Vector
    lower: Vector
    median: Vector
    upper: Vector
    highest: Vector


@dataclass(frozen=True, eq=False)
class Bars:
    """Filled from zero: a histogram, or an area under a density. There is one more edge than heights."""

    edges: Vector
    heights: Vector
    role: Role = "data"


@dataclass(frozen=True)
class Rule:
    """A line across the whole chart, where `axis` equals `at`."""

    axis: Direction
    at: float
    role: Role = "guide"
    group: int | None = None


@dataclass(frozen=True)
class Mark:
    """One point that stands out, labelled where there is room. Earlier marks get the room first."""

    x: float
    y: float
    label: str = ""
    role: Emphasis = "extreme"
    group: int | None = None


Layer: TypeAlias = Points | Curve | Band | Segments | Squares | Boxes | Bars | Rule | Mark


@dataclass(frozen=True)
class Axis:
    label: str = ""
    categories: Sequence[str] = ()  # names for the positions 0, 1, 2, …
    dates: bool = False  # the values are days since 1970-01-01
    whole: bool = False  # the values are whole numbers, such as years, so no tick falls between two
    limits: tuple[float, float] | None = None  # fixed ends; by default, wide enough for every layer
    reach: tuple[float, float] | None = None  # values to make room for, though no layer has them
    base: float | None = None  # the values are logarithms to this base, and are labelled in original units

    @property
    def title(self) -> str:
        return f"{self.label} (log scale)" if self.base and self.label else self.label


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    groups: Sequence[str] = ()  # the legend
    caption: str = ""
    grouping: str = ""  # the variable that makes the groups
    verdict: str = ""  # stands beside the title
    warning: bool = False  # whether the verdict is one
    name: str = ""  # for programs, in place of the title

    @property
    def has_groups(self) -> bool:
        return any(points.groups is not None for points in self.layers_of(Points))

    def layers_of(self, kind: type[Kind]) -> list[Kind]:
        return [layer for layer in self.layers if isinstance(layer, kind)]

    def axis(self, direction: Direction) -> Axis:
        return self.x if direction == "x" else self.y


@dataclass(frozen=True, eq=False)
class Grid:
    """Charts that share one chart's room, row by row."""

    cells: Sequence[Chart]
    columns: int
    title: str = ""
    groups: Sequence[str] = ()  # one legend for all
    caption: str = ""
    bare: bool = False  # no axes in the cells, so that many fit
    grouping: str = ""


@dataclass(frozen=True, eq=False)
class Heatmap:
    """A square matrix of values from -1 to 1, written out and shaded."""

    title: str
    names: Sequence[str]
    values: Matrix
    caption: str = ""


Picture: TypeAlias = Chart | Grid | Heatmap


def extent(chart: Chart, direction: Direction) -> tuple[float, float] | None:
    """The least and greatest finite value that an axis must show, if there is any."""
    parts = [values for layer in chart.layers for values in _coordinates(layer, direction)]
    low, high = np.inf, -np.inf
    for part in [*parts, *(chart.axis(direction).reach or ())]:
        values = np.asarray(part, float)
        ends = np.fmin.reduce(values, None, initial=np.inf), np.fmax.reduce(values, None, initial=-np.inf)
        if ends[0] == -np.inf or ends[1] == np.inf:
            values = values[np.isfinite(values)]
            ends = values.min(initial=np.inf), values.max(initial=-np.inf)
        low, high = min(low, ends[0]), max(high, ends[1])
    return (float(low), float(high)) if low <= high else None


def _coordinates(layer: Layer, direction: Direction) -> Sequence[Vector | float]:
    across = direction == "x"
    match layer:
        case Points() | Curve() | Mark() | Squares():
            return [layer.x if across else layer.y]
        case Band(role="envelope"):
            return []  # its tails are wide, and would squeeze the points
        case Band():
            return [layer.x] if across else [layer.lower, layer.upper]
        case Segments():
            return [layer.x0, layer.x1] if across else [layer.y0, layer.y1]
        case Boxes():
            return [layer.x] if across else [layer.lowest, layer.highest]
        case Bars():
            return [layer.edges] if across else [layer.heights, 0.0]
        case Rule():
            return [layer.at] if layer.axis == direction else []


def topmost(chart: Chart, lines: int) -> Chart:
    """Only the names down the side that get a line each, since one line of several would be misread."""
    names = len(chart.y.categories)
    if not 0 < lines < names or chart.y.limits:
        return chart
    caption = f"The first {lines:,} of {names:,} fit here. {chart.caption}".strip()
    return replace(chart, y=replace(chart.y, limits=(names - lines - 0.5, names - 0.5)), caption=caption)


def share_axes(charts: Sequence[Chart], directions: Sequence[Direction] = ("x", "y")) -> list[Chart]:
    """The same charts on common scales, so that they can be compared by eye."""
    shared = list(charts)
    for direction in directions:
        ends = [end for chart in shared for end in extent(chart, direction) or ()]
        if ends and not any(chart.axis(direction).categories for chart in shared):
            for place, chart in enumerate(shared):
                axis = replace(chart.axis(direction), reach=(min(ends), max(ends)))
                shared[place] = replace(chart, x=axis) if direction == "x" else replace(chart, y=axis)
    return shared
