"""Any number of points and lines, reduced in numpy to a grid indexed [row from the bottom, column]."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Mask, Vector
from regtui.render.scales import Scale
from regtui.views.pictures import Points, Segments

BLOCK = 1 << 15  # rows worked on at once, so that the temporaries stay in the cache
MOST_DIAGONALS = 2_000  # of more, an even selection and the farthest-reaching are drawn
FAR = 1e12  # in slots: beyond this, only the direction of a point matters


class Raster(NamedTuple):
    """The cells of two scales, each split into `across` by `up` slots."""

    x: Scale
    y: Scale
    across: int = 1
    up: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.y.cells * self.up, self.x.cells * self.across

    def place(self, x: Vector, y: Vector) -> tuple[Vector, Vector]:
        """Positions in slots, NaN where there is none."""
        across = np.clip(self.x.place(np.where(np.isfinite(x), x, np.nan), self.across), -FAR, FAR)
        return across, np.clip(self.y.place(np.where(np.isfinite(y), y, np.nan), self.up), -FAR, FAR)

    def columns(self, x: Vector) -> Indices:
        return _slots(self.x, x, self.across)

    def rows(self, y: Vector) -> Indices:
        return _slots(self.y, y, self.up)


def _slots(scale: Scale, values: Vector, per_cell: int) -> Indices:
    """Slots counted from 1, with a spare one at each end for what is outside. NaN goes in the first."""
    places = scale.place(values, per_cell)
    places += 1
    np.fmax(places, 0, out=places)
    return np.fmin(places, scale.cells * per_cell + 1, out=places).astype(np.intp)


def _blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, length, BLOCK))


def tally(points: Points, raster: Raster, kinds: int = 0) -> Vector:
    """How many points fall in each slot, as [row, column, kind].

    Kind 0 is for points of no group. Group g is kind 1 + g % `kinds`; with no `kinds`, groups are ignored.
    """
    height, width = (size + 2 for size in raster.shape)
    index = np.empty(len(points.x), np.intp)
    groups = points.groups if kinds else None
    kind_of = np.append(
        np.arange(0 if groups is None else int(groups.max(initial=0)) + 1) % max(1, kinds) + 1, 0
    )
    for block in _blocks(len(index)):
        slots = raster.rows(points.y[block])
        slots *= width
        slots += raster.columns(points.x[block])
        if kinds:
            slots *= kinds + 1
        if groups is not None:
            slots += kind_of.take(groups[block])
        index[block] = slots
    counts = np.bincount(index, points.sizes, height * width * (kinds + 1))
    inside: Vector = counts.reshape(height, width, -1)[1:-1, 1:-1].astype(float)
    return inside


def occupied(x: Vector, raster: Raster) -> Mask:
    """The columns that hold a value."""
    found = np.zeros(raster.shape[1] + 2, bool)
    for block in _blocks(len(x)):
        found[raster.columns(x[block])] = True
    return found[1:-1]


def shades(counts: Vector, sparse: float, levels: int) -> Indices:
    """0 for counts up to `sparse`; above that 1 to `levels`, between a linear and a logarithmic scale."""
    share = (counts / max(counts.max(initial=0), 4 * sparse)) ** 0.45
    return np.where(counts > sparse, np.clip(np.ceil(share * levels), 1, levels), 0).astype(np.intp)


def leaders(counts: Vector) -> Indices:
    """The kind that holds most of each slot's points, or 0 where none does."""
    return np.where(counts.max(axis=2) > 0.6 * counts.sum(axis=2), counts.argmax(axis=2), 0)


def clip(x0: Vector, y0: Vector, x1: Vector, y1: Vector, shape: tuple[int, int]) -> tuple[Vector, Mask]:
    """Liang–Barsky clipping: each line's ends inside the grid, as [4, line], and which lines have any."""
    starts, moves = np.array([x0, y0]), np.array([x1 - x0, y1 - y0])
    sizes = np.array([[shape[1]], [shape[0]]]) - 1e-3
    safe = np.where(moves == 0, 1e-30, moves)
    near, far = -starts / safe, (sizes + 1e-3 - starts) / safe
    enter = np.minimum(near, far).max(axis=0).clip(min=0)
    leave = np.maximum(near, far).min(axis=0).clip(max=1)
    ends = [np.clip(starts + share * moves, 0, sizes) for share in (enter, leave)]
    return np.concatenate(ends), enter <= leave


def runs(x: Vector, y: Vector, raster: Raster) -> list[Vector]:
    """A curve's unbroken stretches inside the grid, each [2, vertex], less vertices that barely bend it."""
    x, y = raster.place(x, y)
    ends, inside = clip(x[:-1], y[:-1], x[1:], y[1:], raster.shape)
    ends = ends[:, inside]
    breaks = np.flatnonzero(np.abs(ends[:2, 1:] - ends[2:, :-1]).max(axis=0) > 1e-2) + 1
    stretches = []
    for part in np.split(ends, breaks, axis=1) if inside.any() else []:
        heading = np.arctan2(part[3] - part[1], part[2] - part[0])
        bend = np.cumsum(np.abs(np.diff(heading, prepend=heading[0])))
        corners = np.diff(bend // 0.04, prepend=-1) > 0
        stretches.append(np.hstack([part[:2, corners], part[2:, -1:]]))
    return stretches


def coverage(lines: Segments, raster: Raster) -> Mask:
    """The slots that any of these lines passes through."""
    if lines.x0 is lines.x1 or np.array_equal(lines.x0, lines.x1):
        return _stems(lines.x0, lines.y0, lines.y1, raster)
    if lines.y0 is lines.y1 or np.array_equal(lines.y0, lines.y1):
        return _stems(lines.y0, lines.x0, lines.x1, Raster(raster.y, raster.x, raster.up, raster.across)).T
    chosen: slice | Indices = slice(None)
    if len(lines.x0) > MOST_DIAGONALS:
        reach = [
            pick(ends) for ends in (lines.x0, lines.y0, lines.x1, lines.y1) for pick in (np.argmin, np.argmax)
        ]
        chosen = np.append(np.linspace(0, len(lines.x0) - 1, MOST_DIAGONALS).astype(np.intp), reach)
    starts, stops = (
        raster.place(lines.x0[chosen], lines.y0[chosen]),
        raster.place(lines.x1[chosen], lines.y1[chosen]),
    )
    ends, inside = clip(*starts, *stops, raster.shape)
    x0, y0, x1, y1 = ends[:, inside]
    steps = np.maximum(np.abs(x1 - x0), np.abs(y1 - y0)).astype(np.intp) + 2
    line = np.repeat(np.arange(len(steps)), steps)
    share = (np.arange(len(line)) - (np.cumsum(steps) - steps)[line]) / (steps - 1)[line]
    covered = np.zeros(raster.shape, bool)
    rows, columns = y0[line] + share * (y1 - y0)[line], x0[line] + share * (x1 - x0)[line]
    covered[rows.astype(np.intp), columns.astype(np.intp)] = True
    return covered


def joined(x: Vector, y: Vector) -> Segments:
    return Segments(x[:-1], y[:-1], x[1:], y[1:])


def _stems(x: Vector, start: Vector, end: Vector, raster: Raster) -> Mask:
    """Upright lines in any number: count where they begin and end, then add up each column."""
    height, width = (size + 2 for size in raster.shape)
    change = np.zeros((height + 1) * width, np.intp)
    for block in _blocks(len(x)):
        # NaN at either end spreads to both, which puts the whole line outside.
        low, high = np.minimum(start[block], end[block]), np.maximum(start[block], end[block])
        columns = raster.columns(x[block])
        change += np.bincount(raster.rows(low) * width + columns, minlength=len(change))
        change[width:] -= np.bincount(raster.rows(high) * width + columns, minlength=len(change) - width)
    return change.reshape(-1, width).cumsum(axis=0)[1:-2, 1:-1] > 0


def nearest_row(layers: list[Points], raster: Raster, across: float, up: float) -> int | None:
    """The data row of the visible point nearest a place given in cells, which are twice as tall as wide."""
    least, found = np.inf, None
    for layer in layers:
        if layer.rows is not None and len(layer.rows):
            x, y = raster.x.place(layer.x), raster.y.place(layer.y)
            visible = (x >= 0) & (x <= raster.x.cells) & (y >= 0) & (y <= raster.y.cells)
            # A point in the very cell beats any that is merely close to its centre.
            elsewhere = (np.abs(x - across) > 0.5) | (np.abs(y - up) > 0.5)
            distances = np.where(visible, (x - across) ** 2 + 4 * (y - up) ** 2 + 2 * elsewhere, np.inf)
            if distances[best := distances.argmin()] < least:
                least, found = distances[best], int(layer.rows[best])
    return found
