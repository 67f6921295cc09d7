"""Pictures as terminal lines: what goes around a canvas, and what gives way as the room shrinks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from regtui.render.lines import (
    STYLES,
    Line,
    Span,
    Viewport,
    beside,
    crop,
    fit_line,
    line_width,
    pad,
    shorten,
    wrap,
)
from regtui.render.raster import Raster, nearest_row
from regtui.render.scales import Scale, bare_scale, scales
from regtui.render.short_names import short_names
from regtui.render.terminal.charts import legend
from regtui.render.terminal.charts.heatmap import heatmap_lines
from regtui.render.terminal.charts.layers import shapes_of, side_by_side
from regtui.render.terminal.charts.plotter import plot
from regtui.views.pictures import Chart, Grid, Heatmap, Picture, Points, topmost

LEAST_WIDTH, LEAST_HEIGHT = 12, 3
AXES_WIDTH, AXES_HEIGHT = 18, 5  # in less room than this, a chart goes without ticks
TALL = 24  # from this height up, the name of the x axis gets a line of its own

QUIET, RULE = STYLES["quiet"], STYLES["rule"]


class Panel(NamedTuple):
    """Where one chart's canvas lies in a drawing. Columns and lines count from the drawing's top left."""

    chart: Chart
    left: int
    top: int
    x: Scale
    y: Scale

    @property
    def width(self) -> int:
        return self.x.cells

    @property
    def height(self) -> int:
        return self.y.cells

    @property
    def step(self) -> tuple[float, float]:
        """The width and height of one cell, in the data's units."""
        return self.x.value_at(1) - self.x.low, self.y.value_at(1) - self.y.low

    def point_at(self, column: int, line: int) -> tuple[float, float]:
        """The data coordinates of the middle of a cell."""
        return self.x.value_at(column - self.left + 0.5), self.y.value_at(self.top + self.height - line - 0.5)

    def distance(self, column: int, line: int) -> int:
        across = max(self.left - column, column - self.left - self.width + 1, 0)
        return across + 2 * max(self.top - line, line - self.top - self.height + 1, 0)


@dataclass(frozen=True)
class Drawing:
    lines: list[Line]
    panels: list[Panel] = field(default_factory=list)

    def panel_at(self, column: int, line: int) -> Panel | None:
        """The panel under a cell, or else the nearest."""
        return min(self.panels, key=lambda panel: panel.distance(column, line), default=None)

    def row_at(self, column: int, line: int) -> int | None:
        """The position in the data of the point nearest a cell."""
        panel = self.panel_at(column, line)
        if panel is None:
            return None
        across, up = column - panel.left + 0.5, panel.top + panel.height - line - 0.5
        with np.errstate(all="ignore"):
            return nearest_row(panel.chart.layers_of(Points), Raster(panel.x, panel.y), across, up)

    def moved(self, left: int, top: int) -> list[Panel]:
        return [panel._replace(left=panel.left + left, top=panel.top + top) for panel in self.panels]

    def between(self, above: list[Line], below: list[Line]) -> "Drawing":
        return Drawing([*above, *self.lines, *below], self.moved(0, len(above)))


def draw(picture: Picture, viewport: Viewport) -> Drawing:
    """Exactly `viewport.height` lines, none wider than `viewport.width`."""
    # Infinite and enormous values overflow on their way to being left out.
    with np.errstate(all="ignore"):
        if viewport.width < LEAST_WIDTH or viewport.height < LEAST_HEIGHT:
            drawing = _no_room(viewport)
        elif isinstance(picture, Chart):
            drawing = _chart(picture, viewport)
        elif isinstance(picture, Grid):
            drawing = _grid(picture, viewport)
        else:
            drawing = _heatmap(picture, viewport)
    lines = [viewport.finish(_joined(crop(line, 0, viewport.width))) for line in drawing.lines]
    lines += [[] for _ in range(viewport.height - len(lines))]
    return Drawing(lines[: max(0, viewport.height)], drawing.panels)


def _joined(line: Line) -> Line:
    """Fewer escape codes to send: a blank joins the span before it, if that looks the same."""
    joined: Line = []
    for text, style in line:
        before = joined[-1].style if joined else None
        invisible = before is not None and text.isspace() and not _shows_on_blanks(f"{before} {style}")
        if style == before or invisible:
            joined[-1] = Span(joined[-1].text + text, joined[-1].style)
        else:
            joined.append(Span(text, style))
    return joined


def _shows_on_blanks(style: str) -> bool:
    return "reverse" in style or "on " in style or "underline" in style


def _no_room(viewport: Viewport) -> Drawing:
    message = "Too little room for this chart." if viewport.width * viewport.height > 60 else "No room"
    return Drawing([[Span(row, QUIET)] for row in wrap(message, viewport.width)])


def _heading(picture: Chart | Grid, viewport: Viewport, y_name: str = "") -> list[Line]:
    """The title, the name of the y axis and the legend, on as few lines as hold them."""
    lines = legend.title(picture, viewport)
    name = [Span(shorten(viewport.spell(f"↑ {y_name}"), viewport.width), QUIET)] if y_name else []
    listed = legend.legend(legend.entries(picture, viewport), viewport, 1 + viewport.height // 16)
    if name and viewport.height >= 14 and viewport.width >= 36:
        lines.append(name)
    elif name and not listed:
        lines = _appended(lines or [[]], name, viewport.width) or lines
    if len(listed) == 1 and (shared := _appended(lines, listed[0], viewport.width)):
        return shared
    return lines + listed if viewport.height >= 8 else lines


def _appended(lines: list[Line], extra: Line, width: int) -> list[Line] | None:
    """With `extra` at the right of the last line that has room for it, if any has."""
    for number in reversed(range(len(lines))):
        if line_width(lines[number] + extra) + 2 <= width:
            line = [*fit_line(lines[number], width - line_width(extra)), *extra]
            return [*lines[:number], line, *lines[number + 1 :]]
    return None


def _chart(chart: Chart, viewport: Viewport) -> Drawing:
    above = _heading(chart, viewport, chart.y.title)
    x_name, name_line = viewport.spell(chart.x.title), []
    if x_name and viewport.height >= TALL:
        name_line, x_name = [[Span(pad(shorten(x_name, viewport.width), viewport.width, "^"), QUIET)]], ""
    most = min(3, (viewport.height - 1) // 7)
    caption = legend.caption(chart.caption, viewport, most)
    lines = viewport.height - len(above) - len(name_line) - 2  # for the canvas and the caption
    if len(chart.y.categories) > lines - len(caption):
        most = max(1, most)
        chart = topmost(chart, lines - most)
        caption = legend.wrapped(chart.caption, viewport, most, QUIET)
    below = name_line + caption
    room = viewport._replace(height=viewport.height - len(above) - len(below))
    return (_framed(chart, room, x_name) or _bare(chart, room)).between(above, below)


def _framed(chart: Chart, viewport: Viewport, x_name: str) -> Drawing | None:
    """The canvas with its axes; None if they would leave it too little room."""
    if viewport.width < AXES_WIDTH or viewport.height < AXES_HEIGHT:
        return None
    x, y, margin = scales(chart, viewport.width, viewport.height - 2, viewport)
    if x.cells < LEAST_WIDTH // 2:
        return None
    chart = side_by_side(chart, x)
    lines = plot(shapes_of(chart, x, y, viewport), x, y, margin, viewport)
    if x_name:
        # Written into the right end of the axis, where it costs no line.
        if cell_len(x_name) > x.cells // 2:
            x_name = x_name.replace("(log scale)", "(log)")
        name = f" {shorten(x_name, x.cells - 3)} →"
        lines[-2] = [*crop(lines[-2], 0, viewport.width - cell_len(name)), Span(name, QUIET)]
    return Drawing(lines, [Panel(chart, margin, 0, x, y)])


def _bare(chart: Chart, viewport: Viewport) -> Drawing:
    x, y = bare_scale(chart, "x", viewport.width), bare_scale(chart, "y", max(1, viewport.height))
    return Drawing(plot(shapes_of(chart, x, y, viewport), x, y, 0, viewport), [Panel(chart, 0, 0, x, y)])


def _grid(grid: Grid, viewport: Viewport) -> Drawing:
    columns = max(1, min(grid.columns, len(grid.cells)))
    rows = max(1, -(-len(grid.cells) // columns))
    least_row = 3 if grid.bare else 8
    above = _heading(grid, viewport)
    if not grid.bare and viewport.height < least_row * rows and not grid.groups:
        above = []
    below = legend.caption(grid.caption, viewport, min(2, viewport.height - len(above) - rows * least_row))
    room = viewport.height - len(above) - len(below)
    # Lines between the rows are the first thing to go.
    costless = (room + 1) // rows > room // rows
    parting = 1 if costless or (room + 1) // rows > (3 if grid.bare else 12) else 0
    gap = Span("│", RULE) if grid.bare else Span("  ")
    width = (viewport.width + len(gap.text)) // columns - len(gap.text)
    height, spare = divmod(room - parting * (rows - 1), rows)
    if width < (4 if grid.bare else LEAST_WIDTH) or height < (1 if grid.bare else LEAST_HEIGHT):
        return _no_room(viewport)

    cells = list(grid.cells)
    if grid.bare:
        titles = short_names((viewport.spell(cell.title) for cell in cells), width, middle=False)
        cells = [replace(cell, title=title) for cell, title in zip(cells, titles, strict=True)]
    lines: list[Line] = []
    panels: list[Panel] = []
    for row in range(rows):
        if row and parting:
            lines.append([Span("┼".join(["─" * width] * columns), RULE)] if grid.bare else [])
        each = viewport._replace(width=width, height=height + 1 if grid.bare and row < spare else height)
        drawings = [_cell(cell, grid, each) for cell in cells[row * columns : (row + 1) * columns]]
        for number, drawing in enumerate(drawings):
            panels += drawing.moved(number * (width + len(gap.text)), len(lines))
        lines += beside([drawing.lines for drawing in drawings], [width] * len(drawings), gap)
        if grid.bare and not parting and row < rows - 1 and not viewport.ascii:
            lines[-1] = _underlined(lines[-1])
    return Drawing(lines, panels).between(above, below)


def _underlined(line: Sequence[Span]) -> Line:
    """A dividing line that takes no row of its own."""
    return [Span(text, f"underline {style if text.strip() else RULE}".strip()) for text, style in line]


def _cell(cell: Chart, grid: Grid, viewport: Viewport) -> Drawing:
    if not grid.bare:
        return _chart(replace(cell, groups=()) if grid.groups else cell, viewport)
    above = legend.title(cell, viewport)[:1]
    if cell.caption:
        above = _appended(above, [Span(viewport.spell(cell.caption), QUIET)], viewport.width) or above
    if len(above) == viewport.height:
        return Drawing(above)
    return _bare(cell, viewport._replace(height=viewport.height - len(above))).between(above, [])


def _heatmap(heatmap: Heatmap, viewport: Viewport) -> Drawing:
    above = legend.title(Chart(heatmap.title, ()), viewport) if viewport.height > LEAST_HEIGHT else []
    below = legend.caption(heatmap.caption, viewport, min(1, viewport.height - len(heatmap.names) - 2))
    room = viewport._replace(height=viewport.height - len(above) - len(below))
    return Drawing(heatmap_lines(heatmap, room)).between(above, below)
