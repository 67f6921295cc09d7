"""Pictures as terminal lines: what goes around a canvas, and what gives way as the room shrinks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from regtui.render.raster import Raster, nearest_row, occupied, runs
from regtui.render.scales import bare_scale, scales
from regtui.render.terminal.charts import palette
from regtui.render.terminal.charts.canvas import ACROSS, UP
from regtui.render.terminal.charts.heatmap import heatmap_lines
from regtui.render.terminal.charts.painter import Painter, layers_of
from regtui.render.terminal.lines import (
    STYLES,
    Line,
    Look,
    Span,
    beside,
    crop,
    fit_line,
    line_width,
    pad,
    shorten,
    wrap,
)
from regtui.views.pictures import Chart, Curve, Grid, Heatmap, Picture, Points, Rug

LEAST_WIDTH, LEAST_HEIGHT = 12, 3
AXES_WIDTH, AXES_HEIGHT = 20, 5  # in less room than this, a chart goes without ticks
LABELS_HEIGHT = 18  # from here up, the names of the axes get lines of their own
MOST_CURVES, MOST_VERTICES = 12, 250  # plotext takes 15 µs a vertex, so the rest are traced in numpy

QUIET, RULE = STYLES["quiet"], STYLES["rule"]


class Panel(NamedTuple):
    """Where one canvas lies in a drawing, and the points on it."""

    left: int
    top: int
    raster: Raster
    points: list[Points]

    def remoteness(self, column: int, line: int) -> int:
        across = max(self.left - column, column - self.left - self.raster.x.cells + 1, 0)
        return across + 2 * max(self.top - line, line - self.top - self.raster.y.cells + 1, 0)


@dataclass(frozen=True)
class Drawing:
    lines: list[Line]
    panels: list[Panel] = field(default_factory=list)

    def row_at(self, column: int, line: int) -> int | None:
        """The data row nearest a cell, counted from the drawing's top left corner."""
        if not self.panels:
            return None
        left, top, raster, points = min(self.panels, key=lambda panel: panel.remoteness(column, line))
        with np.errstate(all="ignore"):
            return nearest_row(points, raster, column - left + 0.5, top + raster.y.cells - line - 0.5)

    def moved(self, left: int, top: int) -> list[Panel]:
        return [panel._replace(left=panel.left + left, top=panel.top + top) for panel in self.panels]

    def between(self, above: list[Line], below: list[Line]) -> "Drawing":
        return Drawing([*above, *self.lines, *below], self.moved(0, len(above)))


def draw(picture: Picture, look: Look) -> Drawing:
    """Exactly `look.height` lines, none wider than `look.width`."""
    # Infinite and enormous values overflow on their way to being left out.
    with np.errstate(all="ignore"):
        if look.width < LEAST_WIDTH or look.height < LEAST_HEIGHT:
            drawing = _no_room(look)
        elif isinstance(picture, Chart):
            drawing = _chart(picture, look)
        elif isinstance(picture, Grid):
            drawing = _grid(picture, look)
        else:
            drawing = _heatmap(picture, look)
    lines = [look.finish(crop(line, 0, look.width)) for line in drawing.lines]
    lines += [[] for _ in range(look.height - len(lines))]
    return Drawing(lines[: max(0, look.height)], drawing.panels)


def _no_room(look: Look) -> Drawing:
    message = "Too little room for this chart." if look.width * look.height > 60 else "No room"
    return Drawing([[Span(row, QUIET)] for row in wrap(message, look.width)])


def _heading(title: str, entries: Sequence[tuple[Span, str]], look: Look) -> list[Line]:
    """The title, with the legend beside it if that fits whole, else beneath it if height allows."""
    line = [Span(shorten(look.spell(title), look.width), STYLES["heading"])] if title else []
    legend = palette.legend(entries, look, 1 + look.height // 18)
    if len(legend) == 1 and line_width(line + legend[0]) + 3 <= look.width:
        return [_spread(line, legend[0], look.width)]
    return ([line] if line else []) + (legend if look.height >= 8 else [])


def _spread(left: Line, right: Line, width: int) -> Line:
    return [*fit_line(left, width - line_width(right)), *right]


def _caption(text: str, look: Look, most: int) -> list[Line]:
    rows = wrap(look.spell(text), look.width) if text and most > 0 else []
    if len(rows) > most > 0:
        rows[most - 1 :] = [shorten(" ".join(rows[most - 1 :]), look.width)]
    return [[Span(row, QUIET)] for row in rows]


def _chart(chart: Chart, look: Look) -> Drawing:
    above = _heading(chart.title, palette.legend_entries(chart.groups, chart.layers, look), look)
    below = _caption(chart.caption, look, min(3, (look.height - 4) // 6))
    x_name, y_name = look.spell(chart.x.label), look.spell(chart.y.label)
    if look.height >= LABELS_HEIGHT:
        if y_name:
            above.append([Span(shorten(y_name, look.width), QUIET)])
        if x_name:
            below.insert(0, [Span(pad(shorten(x_name, look.width), look.width, "^"), QUIET)])
    elif x_name or y_name:
        names = [
            Span("  ".join(name + arrow for name, arrow in [(y_name, " ↑"), (x_name, " →")] if name), QUIET)
        ]
        above = above or [[]]
        if line_width(above[0] + names) + 2 <= look.width:
            above[0] = _spread(above[0], names, look.width)
    room = look._replace(height=look.height - len(above) - len(below))
    return (_framed(chart, room) or _bare(chart, room)).between(above, below)


def _framed(chart: Chart, look: Look) -> Drawing | None:
    """The canvas with its axes; None if they would leave it too little room."""
    from regtui.render.terminal.charts.plotter import plot

    if look.width < AXES_WIDTH or look.height < AXES_HEIGHT:
        return None
    x, y, margin = scales(chart, look.width, look.height - 2, look)
    if x.cells < LEAST_WIDTH // 2:
        return None
    short = [curve for curve in layers_of(chart, Curve) if len(curve.x) <= 20 * MOST_VERTICES][:MOST_CURVES]
    curves = {curve: runs(curve.x, curve.y, Raster(x, y, ACROSS, UP)) for curve in short}
    curves = {
        curve: parts for curve, parts in curves.items() if sum(run.shape[1] for run in parts) <= MOST_VERTICES
    }
    frame = plot(x, y, margin, list(curves.values()))
    canvas = Painter(chart, x, y, look).paint(dict(zip(curves, frame.curves, strict=True)))

    axis = list(frame.axis)
    for rug in layers_of(chart, Rug):
        for column in np.flatnonzero(occupied(rug.x, Raster(x, y))) + margin:
            axis[column] = "┼" if axis[column] in "┬┼" else "^" if look.ascii else "┴"
    lines = [
        [*fit_line([Span(side[:-1])], margin - 1), Span(side[-1], RULE), *line]
        for side, line in zip(frame.sides, canvas.lines(), strict=True)
    ]
    lines += [[Span("".join(axis), RULE)], [Span(frame.labels)]]
    return Drawing(lines, [Panel(margin, 0, Raster(x, y), layers_of(chart, Points))])


def _bare(chart: Chart, look: Look) -> Drawing:
    x, y = bare_scale(chart, "x", look.width), bare_scale(chart, "y", max(1, look.height))
    canvas = Painter(chart, x, y, look, markers=look.ascii or look.height >= 6).paint({})
    return Drawing(canvas.lines(), [Panel(0, 0, Raster(x, y), layers_of(chart, Points))])


def _grid(grid: Grid, look: Look) -> Drawing:
    columns = max(1, min(grid.columns, len(grid.cells)))
    rows = max(1, -(-len(grid.cells) // columns))
    above = _heading(grid.title, palette.legend_entries(grid.groups, (), look), look)
    if not grid.bare and look.height < 8 * rows and not grid.groups:
        above = []
    spare = look.height - len(above) - rows * (3 if grid.bare else 8)
    below = _caption(grid.caption, look, min(2, spare))
    room = look.height - len(above) - len(below)
    # Lines between the rows are the first thing to go.
    parted = (room + 1) // rows > (3 if grid.bare else 12)
    gap = Span("│", RULE) if grid.bare else Span("  ")
    width, height = (look.width + len(gap.text)) // columns - len(gap.text), (room + parted) // rows - parted
    if width < (4 if grid.bare else LEAST_WIDTH) or height < (1 if grid.bare else LEAST_HEIGHT):
        return _no_room(look)

    lines: list[Line] = []
    panels: list[Panel] = []
    for start in range(0, len(grid.cells), columns):
        if start and parted:
            lines.append([Span("┼".join(["─" * width] * columns), RULE)] if grid.bare else [])
        cells = grid.cells[start : start + columns]
        drawings = [_cell(cell, grid, Look(width, height, look.ascii)) for cell in cells]
        for number, drawing in enumerate(drawings):
            panels += drawing.moved(number * (width + len(gap.text)), len(lines))
        lines += beside([drawing.lines for drawing in drawings], [width] * len(cells), gap)
        if grid.bare and not parted and start + columns < len(grid.cells):
            lines[-1] = _underlined(lines[-1], look)
    return Drawing(lines, panels).between(above, below)


def _underlined(line: Line, look: Look) -> Line:
    """A dividing line that takes no row of its own."""
    parts = ((part, style) for text, style in line for part in re.findall(" +|[^ ]+", text))
    if look.ascii:
        return [Span(part, style) if part.strip() else Span("_" * len(part), RULE) for part, style in parts]
    return [Span(part, f"underline {style if part.strip() else RULE}".strip()) for part, style in parts]


def _cell(cell: Chart | str, grid: Grid, look: Look) -> Drawing:
    if isinstance(cell, Chart):
        return (
            _bare(cell, look)
            if grid.bare
            else _chart(replace(cell, groups=()) if grid.groups else cell, look)
        )
    name = look.spell(cell)
    rows = (
        wrap(name, look.width)
        if cell_len(name) <= look.width * (look.height - 1)
        else [shorten(name, look.width)]
    )
    rows = ([""] * ((look.height - len(rows)) // 2) + rows + [""] * look.height)[: look.height]
    return Drawing([[Span(pad(row, look.width, "^"), STYLES["heading"])] for row in rows])


def _heatmap(heatmap: Heatmap, look: Look) -> Drawing:
    above = _heading(heatmap.title, (), look) if look.height > LEAST_HEIGHT else []
    lines = heatmap_lines(heatmap, look._replace(height=look.height - len(above)))
    return Drawing(lines).between(
        above, _caption(heatmap.caption, look, look.height - len(above) - len(lines))
    )
