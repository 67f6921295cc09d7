"""The layers of a chart as SVG shapes. What is too numerous to draw one by one is reduced to a fine grid."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Mask, Vector
from regtui.render.documents.markup import markup
from regtui.render.lines import shorten
from regtui.render.raster import (
    Raster,
    curve_paths,
    leaders,
    outlines,
    shades,
    strokes,
    tally,
    upright_runs,
)
from regtui.render.scales import Scale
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

CHAR, LINE = 7, 18  # the pixels in one cell of a Scale
INK, QUIET = "#1d2430", "#5d6878"
MOST_SHAPES = 2_500
LEVELS = 6

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
# Their vermilion is left out, because red is kept for outliers.
_GROUPS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#222222", "#7a5cc9", "#8c8c8c")
RED = "#d21f1f"
_ROLES: dict[Role, str] = {
    "data": "#0072b2",
    "fit": "#a03c96",
    "smooth": "#d98a00",
    "pooled": INK,
    "level": QUIET,
    "ghost": "#b4bcc8",
    "truth": "#009e73",
    "residual": "#f0483e",
    "guide": "#8a94a3",
    "confidence": "#a03c96",
    "prediction": QUIET,
    "envelope": QUIET,
    "alert": RED,
}
_DASHED = ("pooled", "level", "alert")
# Circle, triangle, square, diamond, inverted triangle and cross, each drawn from its centre.
_MARKERS = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m0-4 3.7 6.5h-7.4z",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-4 4 4-4 4-4-4z",
    "m0 4 3.7-6.5h-7.4z",
    "m-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z",
)
_SPECK = "m-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0"
_RING = "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"
_MARKS = {
    "outlier": (_RING, RED),
    "extreme": (_RING, INK),
    "outside": (_RING, RED),
    "cursor": ("m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0m-4 0h8m6 0h8m-11-11v8m0 6v8", INK),
    "excluded": ("m-4-4 8 8m0-8-8 8", RED),
    "mean": ("m0-6 6 6-6 6-6-6z", INK),
}
_HALO = 'stroke="#fff" stroke-width="3" paint-order="stroke"'  # keeps a label legible over points
_BACK_TO_FRONT = (Band, Bars, Boxes, Rule, Squares, Segments, Points, Curve, Mark)


def colour_of(role: Role, group: int | None = None) -> str:
    return _ROLES[role] if group is None or group < 0 else _GROUPS[group % len(_GROUPS)]


def stroke(role: Role, group: int | None = None, among_groups: bool = False) -> str:
    colour = colour_of(role, group)
    if among_groups and group is None and role in ("fit", "smooth"):
        colour = INK  # its own colour would claim it for one of the groups
    width = 1 if role in ("guide", "ghost", "residual") else 1.8
    dashes = ' stroke-dasharray="5 4"' if role in _DASHED else ""
    return f'fill="none" stroke="{colour}" stroke-width="{width}"{dashes}'


def band_paint(band: Band) -> str:
    opacity = 0.1 if band.role == "prediction" else 0.18
    return f'fill="{colour_of(band.role, band.group)}" fill-opacity="{opacity}"'


def _depth(layer: Layer) -> float:
    role = getattr(layer, "role", "")
    if role == "truth":
        return _BACK_TO_FRONT.index(Mark) - 0.5
    if role in ("ghost", "guide"):
        return _BACK_TO_FRONT.index(Rule)
    return _BACK_TO_FRONT.index(type(layer))


def marker(x: float, y: float, group: int) -> str:
    return f'<path d="M{x} {y}{_MARKERS[group % len(_MARKERS)]}" fill="{colour_of("data", group)}"/>'


def text(x: float, y: float, content: str, anchor: str = "start", fill: str = INK, extra: str = "") -> str:
    """Text whose middle is at height `y`."""
    attributes = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{fill}" {extra}'.strip()
    return f"<text {attributes}>{markup(content)}</text>\n" if content else ""


def _path(steps: str, paint: str) -> str:
    return f'<path d="{steps}" {paint}/>\n' if steps else ""


class SvgLayers:
    def __init__(self, chart: Chart, x: Scale, y: Scale):
        self.chart, self.x, self.y, self.pixels = chart, x, y, Raster(x, y, CHAR, LINE)
        self.height, self.width = self.pixels.shape
        marks = [layer for layer in chart.layers if isinstance(layer, Mark)]
        places = [(x.place(mark.x, CHAR), self.height - y.place(mark.y, LINE)) for mark in marks]
        # The left, right and middle of everything that a label must keep clear of.
        self.taken = [
            (across - 6, across + 6, down) for across, down in places if math.isfinite(across + down)
        ]

    def draw(self) -> Iterator[str]:
        for layer in sorted(self.chart.layers, key=_depth):
            match layer:
                case Points():
                    yield from self._density(layer) if self._dense(layer) else self._points(layer)
                case Curve():
                    paint = stroke(layer.role, layer.group, among_groups=self.chart.has_groups)
                    yield self._paths(curve_paths(layer.x, layer.y, self.pixels), paint)
                case Segments():
                    yield self._segments(layer)
                case Squares():
                    yield self._paths(outlines(layer, self.pixels), stroke("residual"))
                case Boxes():
                    yield from self._boxes(layer)
                case Band():
                    yield self._band(layer)
                case Bars():
                    yield self._bars(layer)
                case Rule():
                    yield self._rule(layer)
                case Mark():
                    yield self._mark(layer)

    def _paths(self, paths: Iterable[Vector], paint: str) -> str:
        return _path("".join(self._through(*path) for path in paths), paint)

    def _through(self, x: Vector, y: Vector) -> str:
        pairs = zip(x.tolist(), y.tolist(), strict=True)
        return "M" + " ".join(f"{across:.1f} {self.height - up:.1f}" for across, up in pairs)

    def _inside(self, x: Vector, y: Vector) -> tuple[Vector, Vector]:
        """Positions in pixels, pulled in to the edges."""
        across, up = self.pixels.place(x, y)
        return across.clip(0, self.width), up.clip(0, self.height)

    def _filled(self, covered: Mask, raster: Raster, paint: str) -> str:
        """The covered slots, as one rectangle for each upright run of them."""
        across, up = CHAR / raster.across, LINE / raster.up
        spans = np.transpose(upright_runs(covered)).tolist()
        steps = (
            f"M{column * across:g} {self.height - low * up:g}h{across:g}v{(low - high) * up:g}h-{across:g}z"
            for column, low, high in spans
        )
        return _path("".join(steps), paint + ' shape-rendering="crispEdges"')

    def _dense(self, points: Points) -> bool:
        if not points.shaded:
            return False  # such a layer has been thinned already
        return len(points.x) > min(MOST_SHAPES, max(600, self.width * self.height // 40))

    def _points(self, points: Points) -> Iterator[str]:
        x, y = self.pixels.place(points.x, points.y)
        visible = (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)
        groups = np.full(len(x), -1) if points.groups is None else points.groups
        present, numbers = np.unique(groups[visible], return_counts=True)
        # The largest group goes underneath, so that it hides none of the others.
        for group in present[np.argsort(-numbers, kind="stable")].tolist():
            chosen, opacity = visible & (groups == group), 0.65 if points.role == "data" else 1
            paint = f'fill="{colour_of(points.role, group)}" fill-opacity="{opacity}"'
            places = zip(x[chosen].tolist(), (self.height - y[chosen]).tolist(), strict=True)
            if points.sizes is None:
                cramped = self.width < 400 and len(x) > 100
                shape = _SPECK if cramped else _MARKERS[max(0, group) % len(_MARKERS)]
                shapes = [f'<path d="M{across:.1f} {down:.1f}{shape}"/>' for across, down in places]
            else:
                sizes = np.nan_to_num(points.sizes, posinf=0).clip(min=0)
                radii = np.nan_to_num(13 * np.sqrt(sizes[chosen] / sizes.max())).clip(min=1.5).tolist()
                shapes = [
                    f'<circle cx="{across:.1f}" cy="{down:.1f}" r="{radius:.1f}"/>'
                    for (across, down), radius in zip(places, radii, strict=True)
                ]
            yield f"<g {paint}>{''.join(shapes)}</g>\n"

    def _density(self, points: Points) -> Iterator[str]:
        """Shading by count, in which a lone point is still dark enough to see."""
        raster = Raster(self.x, self.y, 2, 5)
        kinds = 0 if points.groups is None else len(_GROUPS)
        counts = tally(points, raster, kinds)
        totals, kind_of = counts.sum(axis=2), leaders(counts)
        levels = np.where(totals > 0, shades(totals, LEVELS), -1)
        for kind in range(kinds + 1):
            colour = colour_of("data", kind - 1) if kind or not kinds else QUIET
            for level in range(LEVELS):
                paint = f'fill="{colour}" opacity="{0.35 + 0.65 * level / (LEVELS - 1):.2f}"'
                yield self._filled((levels == level) & (kind_of == kind), raster, paint)

    def _segments(self, lines: Segments) -> str:
        paths = (ends.reshape(2, 2).T for ends in strokes(lines, self.pixels).T)
        return self._paths(paths, stroke(lines.role, lines.group))

    def _boxes(self, boxes: Boxes) -> Iterator[str]:
        half = min(0.3, 40 * (self.x.high - self.x.low) / self.width)
        left, right = boxes.x - half, boxes.x + half
        for box in range(len(boxes.x)):
            sides = np.array([left[box], right[box]])
            yield self._band(Band(sides, np.full(2, boxes.lower[box]), np.full(2, boxes.upper[box]), "data"))
        yield self._segments(Segments(left, boxes.median, right, boxes.median, "data"))
        yield self._segments(Segments(boxes.x, boxes.lowest, boxes.x, boxes.lower, "data"))
        yield self._segments(Segments(boxes.x, boxes.upper, boxes.x, boxes.highest, "data"))

    def _band(self, band: Band) -> str:
        every = slice(None, None, len(band.x) // MOST_SHAPES + 1)
        (x, lower), (_, upper) = (
            self._inside(band.x[every], edge[every]) for edge in (band.lower, band.upper)
        )
        known = ~np.isnan(x + lower + upper)
        bounds = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2).tolist()
        parts = (
            self._through(np.append(x[part], x[part][::-1]), np.append(lower[part], upper[part][::-1])) + "z"
            for part in (slice(*bound) for bound in bounds)
        )
        return _path("".join(parts), band_paint(band))

    def _bars(self, bars: Bars) -> str:
        edges, tops = self._inside(bars.edges, bars.heights)
        zero = self.height - min(max(self.y.place(0.0, LINE), 0), self.height)
        steps = (
            f"M{left:.1f} {zero:.1f}V{self.height - top:.1f}H{right:.1f}V{zero:.1f}z"
            for left, right, top in zip(edges.tolist(), edges[1:].tolist(), tops.tolist(), strict=False)
            if math.isfinite(left + right + top)
        )
        parted = ' stroke="#fff"' if len(tops) and np.diff(edges).min() > 7 else ""
        return _path("".join(steps), f'fill="{colour_of(bars.role)}" opacity=".75"{parted}')

    def _rule(self, rule: Rule) -> str:
        if (self.x if rule.axis == "x" else self.y).cell(rule.at) is None:
            return ""
        if rule.axis == "x":
            return _path(f"M{self.x.place(rule.at, CHAR):.1f} 0v{self.height}", stroke(rule.role, rule.group))
        return _path(
            f"M0 {self.height - self.y.place(rule.at, LINE):.1f}h{self.width}", stroke(rule.role, rule.group)
        )

    def _mark(self, mark: Mark) -> str:
        if self.x.cell(mark.x) is None or self.y.cell(mark.y) is None:
            return ""
        x, y = self.x.place(mark.x, CHAR), self.height - self.y.place(mark.y, LINE)
        shape, colour = _MARKS[mark.role]
        fill = "none" if mark.group is None else colour_of("data", mark.group)
        ring = _path(f"M{x:.1f} {y:.1f}{shape}", f'fill="{fill}" stroke="{colour}" stroke-width="1.6"')
        label = shorten(mark.label, max(4, min(28, self.x.cells // 2 - 2)))
        width = cell_len(label) * CHAR
        for shift in (0, -13, 13) if label else ():
            for left, anchor in (x + 12, "start"), (x - 12 - width, "end"):
                right, middle = left + width, y + shift
                clear = all(right < a or left > b or abs(middle - c) >= 12 for a, b, c in self.taken)
                if clear and left >= 0 and right <= self.width and middle <= self.height:
                    self.taken.append((left, right, middle))
                    return ring + text(
                        left if anchor == "start" else right, middle, label, anchor, colour, _HALO
                    )
        return ring
