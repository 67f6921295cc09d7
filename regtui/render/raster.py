"""Any number of points and lines, reduced in numpy to a grid indexed [row from the bottom, column]."""

from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Indices, Mask, Vector
from regtui.render.scales import Scale
from regtui.views.pictures import Points, Segments, Squares
from regtui.work import in_order, runs

BLOCK = 1 << 16  # rows worked on at once, so that the temporaries stay in the cache
MOST_LINES, MOST_SQUARES = 500, 150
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


def tally(points: Points, raster: Raster, kinds: int = 0) -> Vector:
    """How many points fall in each slot, as [row, column, kind].

    Kind 0 is for points of no group. Group g is kind 1 + g % `kinds`; with no `kinds`, groups are ignored.
    """
    height, width = (size + 2 for size in raster.shape)
    groups = points.groups if kinds else None
    kind_of = np.append(
        np.arange(0 if groups is None else int(groups.max(initial=0)) + 1) % max(1, kinds) + 1, 0
    )

    def count(block: slice) -> Any:
        slots = raster.rows(points.y[block])
        slots *= width
        slots += raster.columns(points.x[block])
        if kinds:
            slots *= kinds + 1
        if groups is not None:
            slots += kind_of.take(groups[block])
        sizes = None if points.sizes is None else points.sizes[block]
        return np.bincount(slots, sizes, height * width * (kinds + 1))

    blocks = list(runs(slice(0, len(points.x)), BLOCK))
    counts = sum(in_order(count, blocks), np.zeros(height * width * (kinds + 1)))
    inside: Vector = counts.reshape(height, width, -1)[1:-1, 1:-1].astype(float)
    return inside


def shades(counts: Vector, levels: int) -> Indices:
    """From 0 for a lone point to `levels` - 1 for the fullest slots, on about a square-root scale."""
    fullest = max(counts.max(initial=0), 2 * levels)
    share = ((counts - 1).clip(min=0) / (fullest - 1)) ** 0.45
    return np.asarray(np.minimum(share * levels, levels - 1), np.intp)


def leaders(counts: Vector) -> Indices:
    """The kind that shows in each slot, chosen so that no kind is hidden.

    A shared slot is drawn by lot, each kind's chance being the share of its own points that lie there.
    A small group thus shows through a large one, and a region that is mixed looks mixed.
    """
    shares = counts / counts.sum(axis=(0, 1)).clip(min=1e-300)
    chosen: Indices = (shares / np.random.default_rng(0).exponential(size=counts.shape)).argmax(axis=2)
    present = np.flatnonzero(shares.any(axis=(0, 1)))
    occupied = counts.any(axis=2)
    for kind in present:
        slots = np.bincount(chosen[occupied], minlength=counts.shape[2])
        spare = shares[:, :, kind] * (slots[chosen] > 1)
        if not slots[kind] and spare.any():
            chosen.flat[spare.argmax()] = kind
    return chosen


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


def curve_paths(x: Vector, y: Vector, raster: Raster) -> list[Vector]:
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


def strokes(lines: Segments, raster: Raster) -> Vector:
    """The ends of the lines inside the grid, as [x0 y0 x1 y1, line]. A crowd is merged or thinned first."""
    if len(lines.x0) > MOST_LINES:
        if np.array_equal(lines.x0, lines.x1, equal_nan=True):
            return _merged_stems(lines.x0, lines.y0, lines.y1, raster)
        if np.array_equal(lines.y0, lines.y1, equal_nan=True):
            turned = Raster(raster.y, raster.x, raster.up, raster.across)
            return _merged_stems(lines.y0, lines.x0, lines.x1, turned)[[1, 0, 3, 2]]
    chosen = slice(None, None, len(lines.x0) // MOST_LINES + 1)
    starts = raster.place(lines.x0[chosen], lines.y0[chosen])
    stops = raster.place(lines.x1[chosen], lines.y1[chosen])
    ends, inside = clip(*starts, *stops, raster.shape)
    return ends[:, inside]


def _merged_stems(x: Vector, start: Vector, end: Vector, raster: Raster) -> Vector:
    """Upright lines in any number: count where they begin and end, then add up each column."""
    height, width = (size + 2 for size in raster.shape)
    change = np.zeros((height + 1) * width, np.intp)
    for block in runs(slice(0, len(x)), BLOCK):
        # NaN at either end spreads to both, which puts the whole line outside.
        low, high = np.minimum(start[block], end[block]), np.maximum(start[block], end[block])
        columns = raster.columns(x[block])
        change += np.bincount(raster.rows(low) * width + columns, minlength=len(change))
        change[width:] -= np.bincount(raster.rows(high) * width + columns, minlength=len(change) - width)
    columns, lows, highs = upright_runs(change.reshape(-1, width).cumsum(axis=0)[1:-2, 1:-1] > 0)
    return np.array([columns, lows, columns, highs - 1]) + 0.5


def upright_runs(covered: Mask) -> tuple[Indices, Indices, Indices]:
    """Each unbroken stack of covered slots: its column, its first row, and the row after its last."""
    columns, rows = np.nonzero(np.diff(covered.T, axis=1, prepend=False, append=False))
    return columns[::2], rows[::2], rows[1::2]


def outlines(squares: Squares, raster: Raster) -> list[Vector]:
    """The sides of the squares, in slots that are taken to be square. Each leans away from the line."""
    chosen = slice(None, None, len(squares.x) // MOST_SQUARES + 1)
    x, y = raster.place(squares.x[chosen], squares.y[chosen])
    _, fitted = raster.place(squares.x[chosen], squares.fitted[chosen])
    known = ~np.isnan(x + y + fitted)
    x, y, fitted = x[known], y[known], fitted[known]
    rising = len(x) > 1 and fitted[x.argmax()] > fitted[x.argmin()]
    far = x + (fitted - y if rising else y - fitted)
    paths = []
    for across, up in np.array([[x, x, far, far, x], [fitted, y, y, fitted, fitted]]).transpose(2, 0, 1):
        ends, inside = clip(across[:-1], up[:-1], across[1:], up[1:], raster.shape)
        paths += [side.reshape(2, 2).T for side in ends.T[inside]]
    return paths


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
