"""A chart's layers as shapes for plotext, in the order that keeps each readable."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regtui.data.columns import Vector
from regtui.render.lines import Viewport
from regtui.render.raster import Raster, curve_paths, outlines, strokes
from regtui.render.scales import Scale
from regtui.render.terminal.charts.labels import marked
from regtui.render.terminal.charts.palette import (
    DASHED,
    band_filling,
    edge_style,
    is_plain,
    is_tinted,
    ruled,
    style_of,
    symbols,
)
from regtui.render.terminal.charts.plotter import (
    ACROSS,
    BRAILLE,
    UP,
    Dots,
    Fill,
    Paths,
    Shape,
    Text,
)
from regtui.render.terminal.charts.points import scatter
from regtui.views.pictures import (
    Band,
    Bars,
    Boxes,
    Chart,
    Curve,
    Layer,
    Mark,
    Points,
    Role,
    Rule,
    Segments,
    Squares,
)

DOTS_TO_CELLS = np.array([[1 / ACROSS], [1 / UP]])
DASH, GAP = 4, 3  # in dots
SHORT_INTERVAL = 3 * UP  # in dots
# On a smaller canvas, the edges or stipple of a band would be taken for the data.
FEWEST_ROWS, FEWEST_COLUMNS = 8, 30
BOX_WIDTH = 0.6  # of the distance between boxes


def shapes_of(chart: Chart, x: Scale, y: Scale, viewport: Viewport) -> list[Shape]:
    """From back to front: areas, guides, most points, lines, the other points, the truth, and marks."""
    cells, dots = Raster(x, y), Raster(x, y, ACROSS, UP)
    scatters = [scatter(points, x, y, viewport) for points in chart.layers_of(Points)]
    overlaid = any(curve.role in ("ghost", "smooth") for curve in chart.layers_of(Curve))

    def lines(*roles: Role) -> Iterator[Shape]:
        for layer in chart.layers:
            if isinstance(layer, Curve | Segments | Rule) and layer.role in roles:
                if overlaid and isinstance(layer, Curve) and layer.role in ("fit", "truth"):
                    yield _cleared(layer, dots)
                yield from _line(layer, dots, chart.has_groups, viewport)

    shapes: list[Shape] = []
    for band in sorted(chart.layers_of(Band), key=lambda band: band.role != "prediction"):
        shapes += _band(band, dots, viewport)
    shapes += lines("guide", "ghost", "level")
    for bars in chart.layers_of(Bars):
        shapes += _bars(bars, cells, viewport)
    for boxes in chart.layers_of(Boxes):
        shapes += _boxes(boxes, dots, viewport)
    for squares in chart.layers_of(Squares):
        shapes.append(_braille(outlines(squares, dots), "residual", style_of("residual")))
    shapes += lines("data", "prediction")
    # Among few points a residual may cover the line where they meet. Among many, the line must show.
    crowded = any(found.behind for found in scatters)
    if crowded:
        shapes += lines("residual")
    shapes += [behind for found in scatters for behind in found.behind]
    shapes += lines("alert", "pooled", "smooth")
    shapes += lines("fit")
    shapes += lines("confidence")
    if not crowded:
        shapes += lines("residual")
    shapes += [in_front for found in scatters for in_front in found.in_front]
    shapes += lines("truth")
    filled = np.zeros(cells.shape, bool)
    for found in scatters:
        filled |= found.filled
    return [*shapes, *marked(chart.layers_of(Mark), x, y, filled, viewport)]


def side_by_side(chart: Chart, x: Scale) -> Chart:
    """Residuals that would cover one another move a cell or two sideways, with their points, if they can."""
    residuals = [lines for lines in chart.layers_of(Segments) if lines.role == "residual"]
    if not residuals or len(residuals[0].x0) > x.cells:
        return chart
    lines = residuals[0]
    moved, taken = lines.x0.copy(), set()
    for row in np.argsort(-np.abs(lines.y0 - lines.y1)):
        if (column := x.cell(lines.x0[row])) is not None:
            above = lines.y0[row] > lines.y1[row]
            near = [place for place in column + np.array([0, 1, -1, 2, -2]) if 0 <= place < x.cells]
            free = next((place for place in near if (place, above) not in taken), column)
            taken.add((free, above))
            moved[row] = lines.x0[row] if free == column else x.value_at(free + 0.5)

    def follow(layer: Layer) -> Layer:
        if layer is lines:
            return replace(lines, x0=moved, x1=moved)
        if isinstance(layer, Points) and layer.x is lines.x0:
            return replace(layer, x=moved)
        if isinstance(layer, Mark) and (same := (lines.x0 == layer.x) & (lines.y0 == layer.y)).any():
            return replace(layer, x=moved[same.argmax()])
        return layer

    return replace(chart, layers=[follow(layer) for layer in chart.layers])


def _line(
    layer: Curve | Segments | Rule, dots: Raster, among_groups: bool, viewport: Viewport
) -> Iterator[Shape]:
    if isinstance(layer, Rule):
        yield from _rule(layer, dots.x, dots.y, viewport)
        return
    style = style_of(layer.role, layer.group, among_groups)
    if isinstance(layer, Curve):
        yield _braille(curve_paths(layer.x, layer.y, dots), layer.role, style)
        return
    ends = strokes(layer, dots)
    paths = [path * DOTS_TO_CELLS for path in ends.T.reshape(-1, 2, 2).transpose(0, 2, 1)]
    # A ruled line is bolder than dots, but takes whole cells, so that many would run together.
    upright = (ends[0] == ends[2]).all() and (len(paths) <= dots.x.cells or layer.role == "guide")
    level = (ends[1] == ends[3]).all() and len(paths) <= dots.y.cells
    short = bool(paths) and np.median(np.abs(ends[3] - ends[1])) < SHORT_INTERVAL
    if upright and short and layer.role == "confidence":
        # In whole cells it would look longer than it is, and lopsided. Two columns of dots are finer.
        sides = [np.array([np.floor(x) + side, y]) for x, y in paths for side in (0.25, 0.75)]
        yield Paths(sides, BRAILLE, style)
    elif upright or level:
        symbol = ruled(layer.role, viewport)[0 if upright else 1]
        yield Paths([np.floor(path) + 0.5 for path in paths], symbol, style)
    else:
        yield Paths(paths, BRAILLE, style)


def _braille(paths: list[Vector], role: Role, style: str) -> Dots | Paths:
    if role in DASHED:
        x, y = _dots_along(paths, GAP)
        return Dots(x, y, BRAILLE, style)
    return Paths([path * DOTS_TO_CELLS for path in paths], BRAILLE, style)


def _cleared(curve: Curve, dots: Raster) -> Dots:
    """Blanks under a curve. Dots that share a cell share its colour, so others there would thicken it."""
    x, y = _dots_along(curve_paths(curve.x, curve.y, dots), 0)
    return Dots(x, y, " ", style_of(curve.role))


def _dots_along(paths: list[Vector], gap: int) -> Vector:
    """The place of each dot in cells, as [x or y, dot], leaving out `gap` dots after each dash."""
    found = [np.empty((2, 0))]
    for path in paths:
        along = np.append(0, np.cumsum(np.abs(np.diff(path)).max(axis=0)))
        steps = np.arange(0, along[-1] + 1)
        steps = steps[steps % (DASH + gap) < DASH]
        found.append(np.array([np.interp(steps, along, path[0]), np.interp(steps, along, path[1])]))
    return np.asarray(np.hstack(found) * DOTS_TO_CELLS)


def _rule(rule: Rule, x: Scale, y: Scale, viewport: Viewport) -> Iterator[Shape]:
    cell = (x if rule.axis == "x" else y).cell(rule.at)
    upright, level = list(ruled(rule.role, viewport))
    if cell is not None and rule.axis == "x":
        yield Paths(
            [np.array([[cell, cell], [0, y.cells - 1]]) + 0.5], upright, style_of(rule.role, rule.group)
        )
    elif cell is not None:
        yield Paths(
            [np.array([[0, x.cells - 1], [cell, cell]]) + 0.5], level, style_of(rule.role, rule.group)
        )


def _band(band: Band, dots: Raster, viewport: Viewport) -> Iterator[Shape]:
    """A cell is shaded if its middle is inside the band, or if the middle of the band is inside it."""
    tinted = is_tinted(viewport)
    if not len(band.x) or (not tinted and (dots.y.cells < FEWEST_ROWS or dots.x.cells < FEWEST_COLUMNS)):
        return
    filling = band_filling(band.role, viewport)
    if filling is None:
        for edge in (band.lower, band.upper):
            shape = _braille(curve_paths(band.x, edge, dots), band.role, edge_style(band))
            yield shape._replace(symbol=symbols("edges", viewport)[0]) if is_plain(viewport) else shape
        return
    cells = Raster(dots.x, dots.y)
    (x, lower), (_, upper) = cells.place(band.x, band.lower), cells.place(band.x, band.upper)
    middles = np.arange(cells.x.cells) + 0.5
    lower, upper = np.interp(middles, x, lower), np.interp(middles, x, upper)
    centre = np.floor((lower + upper) / 2)
    low, high = np.minimum(np.ceil(lower - 0.5), centre), np.maximum(np.floor(upper - 0.5), centre)
    if band.role == "envelope":  # a point inside it must never seem to be outside
        low, high = np.floor(lower), np.floor(upper)
    low, high = low.clip(min=0), high.clip(max=cells.y.cells - 1)
    shown = (low <= high) & (middles >= np.fmin.reduce(x) - 0.5) & (middles <= np.fmax.reduce(x) + 0.5)
    yield Fill(middles[shown], low[shown] + 0.5, high[shown] + 0.5, *filling)


def _bars(bars: Bars, cells: Raster, viewport: Viewport) -> Iterator[Shape]:
    """Each column takes the bar at its middle, or the tallest of several that share it."""
    if not len(bars.heights):
        return
    x, y, style = cells.x, cells.y, style_of(bars.role)
    edges, tops = x.place(bars.edges), np.nan_to_num(bars.heights, posinf=0, neginf=0)
    middles = np.arange(x.cells, dtype=float) + 0.5
    under = np.searchsorted(edges, middles, "right")
    heights = np.concatenate([[0], tops, [0]])[under]
    narrow = (np.diff(edges) < 1) & (edges[:-1] >= 0) & (edges[:-1] < x.cells)
    np.maximum.at(heights, edges[:-1][narrow].astype(np.intp), tops[narrow])

    ground = round(min(max(y.place(0.0), 0), y.cells - 1))
    eighths = np.round((y.place(heights) - ground) * 8).clip(
        1, 8 * (y.cells - ground)
    )  # the least still shows
    whole, rest = np.divmod(np.where(heights > 0, eighths, 0), 8)
    glyphs = symbols("bars", viewport)
    parted = np.diff(under, append=under[-1]) > 0
    if np.diff(edges).min() < 3 or is_plain(viewport):
        parted[:] = False
    for chosen, glyph in ((whole > 0) & ~parted, glyphs[8]), ((whole > 0) & parted, "▉"):
        yield Fill(
            middles[chosen], np.full(chosen.sum(), ground + 0.5), ground + whole[chosen] - 0.5, glyph, style
        )
    for level in range(1, 8):
        yield Dots(middles[rest == level], ground + whole[rest == level] + 0.5, glyphs[level], style)


def _boxes(boxes: Boxes, dots: Raster, viewport: Viewport) -> Iterator[Shape]:
    x, y, style = dots.x, dots.y, style_of("data")
    yield from _line(Segments(boxes.x, boxes.lowest, boxes.x, boxes.highest, "data"), dots, False, viewport)
    widest = min(6, int(x.place(x.low + BOX_WIDTH) / 2))
    for place, *quartiles in np.array([boxes.x, boxes.lower, boxes.median, boxes.upper]).T.tolist():
        middle, (lower, median, upper) = x.cell(place), map(y.cell, quartiles)
        if middle is None or lower is None or median is None or upper is None:
            continue
        half = min(widest, middle, x.cells - 1 - middle)
        for row in range(lower, upper + 1):
            left, between, centre, right = list(_box_row(row, lower, median, upper))
            arm = between * (half - 1)
            yield Text(middle - half, row, left + arm + centre + arm + right if half else "█", style)


def _box_row(row: int, lower: int, median: int, upper: int) -> str:
    """The left end, the stretch between, the centre and the right end. The median is the double line."""
    if row == lower == upper:
        return "════"
    if row == lower:
        return "╘═╤╛" if row == median else "└─┬┘"
    if row == upper:
        return "╒═╧╕" if row == median else "┌─┴┐"
    return "╞══╡" if row == median else "│  │"
