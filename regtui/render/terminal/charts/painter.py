"""The layers of a chart, painted so that each stays readable: areas, lines, points, curves, then marks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Indices, Mask, Vector
from regtui.render.raster import Raster, coverage, joined, leaders, shades, tally
from regtui.render.scales import Scale
from regtui.render.terminal.charts import palette
from regtui.render.terminal.charts.canvas import ACROSS, UP, Canvas, choices, pack
from regtui.render.terminal.charts.palette import DASHED, KINDS, MARKS, NEUTRAL, glyphs, style_of
from regtui.render.terminal.lines import Look, shorten
from regtui.views.pictures import Band, Bars, Chart, Curve, Mark, Points, Role, Rule, Segments

Kind = TypeVar("Kind")

DENSE_FROM = 4  # points a cell, on average, at which dots would merge into one blot
LONE = 3  # in a dense chart, a cell with no more points than this still shows each
FEW = 1 / 9  # points a cell, up to which each is drawn large
SPARSE = 1 / 5  # and up to which lines give way to them, so that none is mistaken for part of a line
CROWD = 3  # the most dots in a cell that a curve can share it with
MOST_BOXED = 2_000
LONGEST_LABEL = 24

MIDDLE_DOTS = 0x36
LEFT, RIGHT, DOWN, UPWARD = 1, 2, 4, 8
_JOINTS = choices(" ╴╶─╷┐┌┬╵┘└┴│┤├┼")  # by the sum of the directions in which lines leave a cell


def layers_of(chart: Chart, kind: type[Kind]) -> list[Kind]:
    return [layer for layer in chart.layers if isinstance(layer, kind)]


class Painter:
    def __init__(self, chart: Chart, x: Scale, y: Scale, look: Look, markers: bool = True):
        """Without `markers`, as in a tiny chart, groups are coloured dots."""
        self.chart, self.x, self.y, self.look, self.markers = chart, x, y, look, markers
        self.cells, self.dots = Raster(x, y), Raster(x, y, ACROSS, UP)
        self.canvas = Canvas(x.cells, y.cells, look.ascii)
        self.filled = np.zeros(self.cells.shape, bool)  # by points
        self.solid = np.zeros(self.cells.shape, bool)  # with the darker shades of density
        self.sparse = False
        self.grouped = any(points.groups is not None for points in layers_of(chart, Points))

    def paint(self, traced: Mapping[Curve, Indices]) -> Canvas:
        """`traced` holds the braille patterns of the curves that have been drawn already."""
        chart = self.chart
        for band in layers_of(chart, Band):
            # Only the edges: a band is often thinner than a cell, and shading would come out in patches.
            for edge in (band.lower, band.upper):
                self._stroke(self._trace(band.x, edge), band.role, band.group)
        for bars in layers_of(chart, Bars):
            self._bars(bars)
        for rule in layers_of(chart, Rule):
            self._rule(rule)
        self._segments(layers_of(chart, Segments))
        curves = [
            (curve, traced[curve] if curve in traced else self._trace(curve.x, curve.y))
            for curve in layers_of(chart, Curve)
        ]
        for curve, patterns in curves:
            if curve.role == "guide":
                self._stroke(patterns, curve.role, curve.group)
        for points in layers_of(chart, Points):
            self._points(points)
        for curve, patterns in curves:
            if curve.role != "guide":
                self._over_points(patterns, curve)
        self._marks(layers_of(chart, Mark))
        return self.canvas

    def _glyphs(self, name: str) -> str:
        return glyphs(name, self.look.ascii)

    def _trace(self, x: Vector, y: Vector) -> Indices:
        return pack(coverage(joined(x, y), self.dots))

    def _stroke(self, patterns: Indices, role: Role, group: int | None) -> None:
        if role in DASHED:
            steep, gap = np.bitwise_count(patterns) > 3, np.arange(self.x.cells) % 3 == 2
            patterns = np.where(steep, patterns & MIDDLE_DOTS, np.where(gap, 0, patterns))
        style = style_of(role, group)
        if group is None and role in ("fit", "smooth") and self.grouped:
            # Its own colour would claim it for one of the groups.
            style = ""
        self.canvas.dot(patterns, style, "dotted" if role in DASHED or role == "confidence" else "line")

    def _over_points(self, patterns: Indices, curve: Curve) -> None:
        """A curve cuts a channel through a crowd, and gives way to a marker that stands alone."""
        if self.sparse:
            self._stroke(np.where(self.filled, 0, patterns), curve.role, curve.group)
            return
        canvas, around = self.canvas, np.pad(self.filled, 1)
        whole = self.filled & ((canvas.patterns == 0) | self.look.ascii)
        hemmed = (around[:-2, 1:-1] & around[2:, 1:-1]) | (around[1:-1, :-2] & around[1:-1, 2:])
        crowded = (whole & hemmed) | (np.bitwise_count(canvas.patterns) > CROWD) | self.solid
        canvas.put(crowded & (patterns > 0), " ", "")
        self._stroke(np.where(whole & ~crowded, 0, patterns), curve.role, curve.group)
        if not self.look.ascii:
            # Cut out of the ink, so that the densest cells do not look empty.
            canvas.styles[self.solid & (patterns > 0)] = "reverse" if self.grouped else f"reverse {NEUTRAL}"

    def _rule(self, rule: Rule) -> None:
        cell = (self.x if rule.axis == "x" else self.y).cell(rule.at)
        if cell is not None:
            where = (slice(None), cell) if rule.axis == "x" else (cell, slice(None))
            along, across = ("┆│" if rule.axis == "x" else "┄─")[rule.role not in DASHED], "─┄│┆"
            crossed = [char in across and char != along for char in self.canvas.chars[where]]
            self.canvas.put(where, np.where(crossed, "┼", along), style_of(rule.role, None))

    def _bars(self, bars: Bars) -> None:
        """Each column takes the bar at its centre, or the tallest of several that share it."""
        if not len(bars.heights):
            return
        edges, tops = self.x.place(bars.edges), np.nan_to_num(bars.heights, posinf=0, neginf=0)
        under = np.searchsorted(edges, np.arange(self.x.cells) + 0.5, "right")
        heights = np.concatenate([[0], tops, [0]])[under]
        narrow = (np.diff(edges) < 1) & (edges[:-1] >= 0) & (edges[:-1] < self.x.cells)
        np.maximum.at(heights, edges[:-1][narrow].astype(np.intp), tops[narrow])
        rows, zero = np.arange(self.y.cells)[:, None], round(min(max(self.y.place(0.0), 0), self.y.cells))
        eighths = np.clip(np.round((self.y.place(heights) - rows) * 8), 0, 8).astype(np.intp)
        # The least of bars still shows, and one below zero hangs in whole cells.
        eighths = np.where(rows >= zero, np.maximum(eighths, rows == zero) * (heights > 0), 8 * (eighths < 4))
        chars = choices(self._glyphs("bars"))[eighths]
        if np.diff(edges).min() >= 3 and not self.look.ascii:
            chars[(eighths == 8) & (np.diff(under, append=under[-1]) > 0)] = "▉"
        self.canvas.put(eighths > 0, chars[eighths > 0], style_of(bars.role, None))

    def _segments(self, layers: Sequence[Segments]) -> None:
        """Boxes and intervals beside named categories are ruled, with corners. Other lines are dots."""
        named = bool(self.chart.x.categories or self.chart.y.categories)
        joints = np.zeros((self.y.cells + 2, self.x.cells + 2), np.intp)
        for lines in layers:
            if (
                named
                and len(lines.x0) <= MOST_BOXED
                and ((lines.x0 == lines.x1) | (lines.y0 == lines.y1)).any()
            ):
                ruled = self._ruled(lines)
                joints |= ruled
                where = ruled[1:-1, 1:-1] > 0
                self.canvas.put(where, _JOINTS[joints[1:-1, 1:-1][where]], style_of(lines.role, lines.group))
                slanted = (lines.x0 != lines.x1) & (lines.y0 != lines.y1)
                if not slanted.any():
                    continue
                ends = (end[slanted] for end in (lines.x0, lines.y0, lines.x1, lines.y1))
                lines = Segments(next(ends), next(ends), next(ends), next(ends), lines.role, lines.group)
            self._stroke(pack(coverage(lines, self.dots)), lines.role, lines.group)

    def _ruled(self, lines: Segments) -> Indices:
        joints = np.zeros((self.y.cells + 2, self.x.cells + 2), np.intp)
        keep = ((lines.x0 == lines.x1) | (lines.y0 == lines.y1)) & ~np.isnan(
            lines.x0 + lines.y0 + lines.x1 + lines.y1
        )
        columns = np.sort([self.cells.columns(lines.x0[keep]), self.cells.columns(lines.x1[keep])], axis=0)
        rows = np.sort([self.cells.rows(lines.y0[keep]), self.cells.rows(lines.y1[keep])], axis=0)
        for left, right, low, high in np.vstack([columns, rows]).T.tolist():
            joints[low, left:right] |= RIGHT
            joints[low, left + 1 : right + 1] |= LEFT
            joints[low:high, left] |= UPWARD
            joints[low + 1 : high + 1, left] |= DOWN
        return joints

    def _points(self, points: Points) -> None:
        grouped = points.groups is not None and len(points.x) > 0
        kinds = min(KINDS, int(points.groups.max()) + 1) if points.groups is not None and grouped else 0
        samples = [palette.marker(group, self.look.ascii) for group in range(kinds)]
        colours = choices([NEUTRAL, *(sample.style for sample in samples)])
        dotted = points.sizes is None and not (kinds and self.markers)
        counts = tally(points, self.dots if dotted else self.cells, kinds)
        if dotted:
            dots = counts.sum(axis=2) > 0
            if len(points.x) <= FEW * self.filled.size and not kinds and not self.look.ascii:
                dots[-2] |= dots[-1]  # at the far edges there is no room to grow outwards
                dots[:, -2] |= dots[:, -1]
                dots[1:] |= dots[:-1].copy()
                dots[:, 1:] |= dots[:, :-1].copy()
            patterns = pack(dots)
            counts = counts.reshape(self.y.cells, UP, self.x.cells, ACROSS, -1).sum(axis=1).sum(axis=2)
        totals, commonest = counts.sum(axis=2), counts.argmax(axis=2)
        where = totals > 0
        self.filled |= where
        if points.sizes is not None:
            size = np.searchsorted(palette.bubble_steps(points)[1:], totals[where], "right")
            self.canvas.put(where, choices(self._glyphs("bubbles"))[size], colours[commonest[where]])
            return
        dense = len(points.x) > max(1000, DENSE_FROM * totals.size)
        if dotted:
            self.sparse = len(points.x) <= SPARSE * totals.size and not kinds
            self.canvas.put(where & self.sparse, " ", "")
            self.canvas.dot(patterns, colours[commonest] if kinds else "", "speck" if dense else "point")
        else:
            markers = choices(["·", *(sample.text for sample in samples)])
            self.canvas.put(where, markers[commonest[where]], colours[commonest[where]])
        if dense:
            levels = shades(totals, LONE, len(self._glyphs("shades")) - 1)
            where = levels > 0
            self.solid |= levels > 2
            styles = colours[leaders(counts)[where]]
            if kinds:
                styles[leaders(counts)[where] == 0] = ""
            self.canvas.put(where, choices(self._glyphs("shades"))[levels[where]], styles)

    def _marks(self, marks: Sequence[Mark]) -> None:
        taken = np.zeros(self.cells.shape, bool)
        placed = []
        for mark in sorted(marks, key=lambda mark: mark.role != "cursor"):
            column, row = self.x.cell(mark.x), self.y.cell(mark.y)
            if column is not None and row is not None:
                placed.append((mark, column, row))
                taken[row, column] = True
        for mark, column, row in reversed(placed):
            self.canvas.put((row, column), self._glyphs(mark.role), MARKS[mark.role])
        labelled = set()
        for mark, column, row in placed:
            if mark.label.strip() and (mark.label, column, row) not in labelled:
                labelled.add((mark.label, column, row))
                self._label(mark, column, row, taken)

    def _label(self, mark: Mark, column: int, row: int, taken: Mask) -> None:
        """Beside the mark, where it hides the fewest points; shortened only if it fits nowhere whole."""
        for longest in (LONGEST_LABEL, 14, 8, 5):
            text = shorten(self.look.spell(mark.label), min(longest, self.x.cells))
            width = cell_len(text)
            free = [
                (penalty + int(self.filled[line, start : start + width].sum()), start, line)
                for penalty, start, line in self._places(column, row, width)
                if not taken[line, start : start + width].any()
            ]
            if free and width:
                _, start, line = min(free, key=lambda place: place[0])
                for side in {start - 1, start + width} & set(range(self.x.cells)):
                    if not taken[line, side] and not self.filled[line, side]:
                        self.canvas.put((line, side), " ", "")
                self.canvas.write(start, line, text, MARKS[mark.role] if mark.role == "cursor" else "")
                taken[line, max(0, start - 1) : start + width + 1] = True
                return

    def _places(self, column: int, row: int, width: int) -> Iterator[tuple[float, int, int]]:
        """Where a label could start, each with a penalty in hidden points."""
        centred = min(max(0, column - width // 2), self.x.cells - width)
        sides = [
            (0.0, column + 2, row),
            (0.1, column - 1 - width, row),
            (1.5, column + 1, row),
            (1.6, column - width, row),
        ]
        for penalty, start, line in [*sides, (2.2, centred, row + 1), (2.3, centred, row - 1)]:
            if 0 <= start <= self.x.cells - width and 0 <= line < self.y.cells:
                yield penalty, start, line
