"""A scatter of any size, reduced to at most one symbol a cell or one dot a slot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Mask
from regtui.render.lines import Viewport
from regtui.render.raster import Raster, leaders, shades, tally
from regtui.render.scales import Scale, bare_scale
from regtui.render.terminal.charts.palette import GROUP_COLOURS, KINDS, is_plain, style_of, symbols
from regtui.render.terminal.charts.plotter import ACROSS, BRAILLE, UP, Dots
from regtui.views.pictures import Chart, Points

# In points for each cell of the canvas.
FEW = 1 / 3  # up to here each is drawn large
DENSE = 1.0  # from here dots would merge into one blot, so a symbol's size shows the count
TIED = 2  # points for each dot; it does then too
# In points altogether.
FEW_SPECKS = 100  # so few make no blot, however small the canvas
MOST_IN_FRONT = 80  # more large points than this would bury a line that runs through them

FEWEST_ROWS = 5  # on a lower canvas, whole cells are too coarse to show a shape


class PlacedPoints(NamedTuple):
    behind: list[Dots]  # the lines
    in_front: list[Dots]
    filled: Mask  # the cells that hold points, as [row from the bottom, column]


def scatter(points: Points, x: Scale, y: Scale, viewport: Viewport) -> PlacedPoints:
    counts = tally(points, Raster(x, y), 0 if points.groups is None else KINDS)
    totals = counts.sum(axis=2)
    filled, load = totals > 0, len(points.x) / totals.size
    tall_enough = y.cells >= FEWEST_ROWS or points.groups is not None or is_plain(viewport)
    few = tall_enough and load <= FEW
    if not points.shaded:  # they lie along a line, so it is the width that they fill
        few = few and len(points.x) <= 2 * x.cells
    on_top = (few and len(points.x) <= MOST_IN_FRONT) or points.role == "fit"
    if points.groups is not None:
        levels = shades(totals, 3) if load > DENSE else np.where(totals > 1, 2, 1)
        if (few or on_top) and totals.max(initial=0) <= 3:
            levels[:] = 2
        return _around_lines(list(_grouped(leaders(counts), levels, filled, viewport)), filled, on_top)
    style = style_of(points.role)
    if points.sizes is not None:
        steps, glyphs = bubbles(points, viewport)
        levels = np.searchsorted(steps[1:], totals, "right")
    elif few or on_top:
        glyphs, levels = symbols("point", viewport), np.zeros_like(totals, np.intp)
    elif (specks := _specks(points, x, y, load, viewport)) is not None:
        # Dots that share a cell take the colour of the last drawn.
        in_front = not points.shaded or len(points.x) <= FEW_SPECKS
        return PlacedPoints([], [specks], filled) if in_front else PlacedPoints([specks], [], filled)
    else:
        glyphs = symbols("density", viewport)
        levels = shades(totals, len(glyphs))
    dots = [_in_cells(filled & (levels == level), glyph, style) for level, glyph in enumerate(glyphs)]
    return _around_lines(dots, filled, on_top)


def _specks(points: Points, x: Scale, y: Scale, load: float, viewport: Viewport) -> Dots | None:
    """A braille dot for each point; None if the dots would hide how crowded they are."""
    if is_plain(viewport) or (points.shaded and load > DENSE and len(points.x) > FEW_SPECKS):
        return None
    rows, columns = np.nonzero(tally(points, Raster(x, y, ACROSS, UP))[:, :, 0])
    if points.shaded and len(points.x) > TIED * len(rows):
        return None
    return Dots((columns + 0.5) / ACROSS, (rows + 0.5) / UP, BRAILLE, style_of(points.role))


def _in_cells(cells: Mask, symbol: str, style: str) -> Dots:
    rows, columns = np.array(np.nonzero(cells), float)
    return Dots(columns + 0.5, rows + 0.5, symbol, style)


def _grouped(kinds: Indices, levels: Indices, filled: Mask, viewport: Viewport) -> Iterator[Dots]:
    """Shape and colour tell the group. Its symbol is a speck, hollow or solid as the cell holds more rows."""
    speck = symbols("speck", viewport)
    yield _in_cells(filled & (kinds == 0), speck, "dim")
    for group in range(KINDS):
        hollow, solid = symbols("hollow groups", viewport)[group], symbols("groups", viewport)[group]
        for level, symbol in enumerate([speck if viewport.colour else hollow, hollow, solid]):
            yield _in_cells(filled & (kinds == group + 1) & (levels == level), symbol, GROUP_COLOURS[group])


def _around_lines(layers: list[Dots], filled: Mask, on_top: bool) -> PlacedPoints:
    """A cell shows a point or a line, not both. In a crowd they take turns, so that neither is buried."""
    layers = [dots for dots in layers if len(dots.x)]
    if on_top:
        return PlacedPoints([], layers, filled)
    around = np.pad(filled, 1).astype(int)
    neighbours = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    in_front = (neighbours < 2) | (np.arange(filled.shape[1]) % 3 == 0)
    found = PlacedPoints([], [], filled)
    for dots in layers:
        front = in_front[dots.y.astype(int), dots.x.astype(int)]
        found.in_front.append(dots._replace(x=dots.x[front], y=dots.y[front]))
        found.behind.append(dots._replace(x=dots.x[~front], y=dots.y[~front]))
    return found


def bubbles(points: Points, viewport: Viewport) -> tuple[list[float], str]:
    """The least count for each size of bubble, and its symbol. The largest count gets the largest."""
    chart = Chart("", [points])
    # Rows that differ may still share a cell, so they are counted on a canvas of a usual size.
    totals = tally(points, Raster(bare_scale(chart, "x", 100), bare_scale(chart, "y", 20)))
    sizes = totals[np.isfinite(totals) & (totals > 0)]
    least, most = (float(sizes.min()), float(sizes.max())) if len(sizes) else (1.0, 1.0)
    larger = [float(f"{least + (most - least) * share:.2g}") for share in (0.15, 0.55)]
    steps = sorted({least, *(max(least, float(np.ceil(step))) for step in larger)})
    return steps, symbols("density", viewport)[-len(steps) :]
