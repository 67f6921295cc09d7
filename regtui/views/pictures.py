"""The blocks that are drawn: charts, and the layers that they are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from regtui.data.columns import Codes, Indices, Matrix, Vector

# What a mark means, from which each renderer chooses its look.
Role: TypeAlias = Literal["data", "fit", "smooth", "guide", "truth", "confidence", "prediction", "alert"]


@dataclass(frozen=True, eq=False)
class Points:
    """A scatter of any size. NaN is left out."""

    x: Vector
    y: Vector
    groups: Codes | None = None  # into `Chart.groups`; -1 for none
    rows: Indices | None = None  # positions in the data, from 0, so that a click can select one
    sizes: Vector | None = None  # counts, for bubbles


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
class Bars:
    """Filled from zero: a histogram, or an area under a density. There is one more edge than heights."""

    edges: Vector
    heights: Vector
    role: Role = "data"


@dataclass(frozen=True)
class Rule:
    """A line across the whole chart, where `axis` equals `at`."""

    axis: Literal["x", "y"]
    at: float
    role: Role = "guide"


@dataclass(frozen=True, eq=False)
class Rug:
    """Ticks along the bottom edge."""

    x: Vector


@dataclass(frozen=True)
class Mark:
    """One point that stands out, labelled where there is room. Earlier marks get the room first."""

    x: float
    y: float
    label: str = ""
    role: Literal["extreme", "cursor", "excluded", "mean"] = "extreme"


Layer: TypeAlias = Points | Curve | Band | Segments | Bars | Rule | Rug | Mark


@dataclass(frozen=True)
class Axis:
    label: str = ""
    categories: Sequence[str] = ()  # names for the positions 0, 1, 2, …
    dates: bool = False  # the values are days since 1970-01-01
    limits: tuple[float, float] | None = None  # by default, wide enough for every layer


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    groups: Sequence[str] = ()  # the legend
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Grid:
    """Charts that share one chart's room, row by row. A string fills its cell, as in `pairs`."""

    cells: Sequence[Chart | str]
    columns: int
    title: str = ""
    groups: Sequence[str] = ()  # one legend for all
    caption: str = ""
    bare: bool = False  # no titles or ticks in the cells, so that many fit


@dataclass(frozen=True, eq=False)
class Heatmap:
    """A square matrix of values from -1 to 1, written out and shaded."""

    title: str
    names: Sequence[str]
    values: Matrix
    caption: str = ""


Picture: TypeAlias = Chart | Grid | Heatmap
