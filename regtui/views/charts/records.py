"""What a picture plots, as one flat table for programs to read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Codes, Column, Vector, joined
from regtui.views.blocks import Table
from regtui.views.pictures import (
    Band,
    Bars,
    Boxes,
    Chart,
    Curve,
    Grid,
    Heatmap,
    Layer,
    Mark,
    Picture,
    Points,
    Rule,
    Segments,
    Squares,
)

NONE = np.array([np.nan])


class Series(NamedTuple):
    """Some rows of the table. `groups` are codes into the chart's groups; -1 for none."""

    layer: str
    x: Vector
    y: Vector
    groups: Codes | int | None = None
    label: str = ""


def picture_table(picture: Picture) -> Table:
    """The columns are `panel`, `layer`, `group`, `x` and `y`. The data's own layer is `points`."""
    panels, layers, groups, x, y = [], [], [], [np.empty(0)], [np.empty(0)]
    for chart in _charts(picture):
        names = chart.groups or (picture.groups if isinstance(picture, Grid) else ())
        for series in (series for layer in chart.layers for series in _series(layer)):
            # A rule has only one coordinate. Elsewhere, NaN stands for something that is not drawn.
            shown = np.full(1, True) if series.layer == "rule" else ~np.isnan(series.x + series.y)
            same = np.zeros(np.count_nonzero(shown), np.intp)
            panels.append(Categories(same, [chart.name or chart.title]))
            layers.append(Categories(same, [series.layer]))
            groups.append(_groups(chart, names, series).take(np.flatnonzero(shown)))
            x.append(series.x[shown])
            y.append(series.y[shown])
    texts = {"panel": _stacked(panels), "layer": _stacked(layers), "group": _stacked(groups)}
    return Table({**texts, "x": np.concatenate(x), "y": np.concatenate(y)}, title=picture.title)


def _charts(picture: Picture) -> Sequence[Chart]:
    if isinstance(picture, Heatmap):
        # A panel for each row of the matrix, in which y is the correlation with the group.
        places = np.arange(len(picture.names))
        rows = zip(picture.names, picture.values, strict=True)
        return [
            Chart(name, [Points(places.astype(float), row, places)], groups=picture.names)
            for name, row in rows
        ]
    return picture.cells if isinstance(picture, Grid) else [picture]


def _series(layer: Layer) -> Iterator[Series]:
    match layer:
        case Points():
            yield Series("alert" if layer.role == "alert" else "points", layer.x, layer.y, layer.groups)
            if layer.sizes is not None:
                yield Series("count", layer.x, layer.sizes, layer.groups)
        case Curve():
            yield Series(
                layer.role,
                layer.x,
                layer.y,
                layer.group,
                layer.name if layer.role in ("alert", "guide") else "",
            )
        case Band():
            yield Series(f"{layer.role} low", layer.x, layer.lower, layer.group)
            yield Series(f"{layer.role} high", layer.x, layer.upper, layer.group)
        case Segments():
            first, last = ("low", "high") if layer.role == "confidence" else ("start", "end")
            yield Series(f"{layer.role} {first}", layer.x0, layer.y0, layer.group)
            yield Series(f"{layer.role} {last}", layer.x1, layer.y1, layer.group)
        case Boxes():
            for name in ("lowest", "lower", "median", "upper", "highest"):
                yield Series(f"box {name}", layer.x, getattr(layer, name))
        case Bars():
            yield Series("bars", (layer.edges[:-1] + layer.edges[1:]) / 2, layer.heights)
        case Rule():
            at = np.array([float(layer.at)])
            x, y = (at, NONE) if layer.axis == "x" else (NONE, at)
            yield Series("rule", x, y, layer.group)
        case Mark():
            yield Series(
                layer.role, np.array([float(layer.x)]), np.array([float(layer.y)]), layer.group, layer.label
            )
        case Squares():
            pass  # it only redraws what other layers hold


def _groups(chart: Chart, names: Sequence[str], series: Series) -> Categories:
    """A mark's label; else the legend's group; else the name that an axis gives to that position."""
    size = len(series.x)
    if series.label:
        return Categories(np.zeros(size, np.intp), [series.label])
    if series.groups is not None and names:
        return Categories(np.broadcast_to(series.groups, size).astype(np.intp), names)
    for axis, places in (chart.x, series.x), (chart.y, series.y):
        if axis.categories:
            codes = np.rint(np.nan_to_num(places, nan=-1)).astype(np.intp)
            return Categories(codes.clip(-1, len(axis.categories) - 1), axis.categories)
    return Categories(np.full(size, -1), [])


def _stacked(parts: Sequence[Categories]) -> Column:
    return joined(parts) if parts else Categories(np.empty(0, np.intp), [])
