"""Summaries of plotted values: histograms, boxes, bubbles, means and straight lines."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Codes, Indices, Mask, Matrix, Vector
from regtui.engine.reducers import Comoments, Correlations, finite_values
from regtui.errors import UserError
from regtui.figures import brief
from regtui.formula.syntax import Node
from regtui.model.design.rows.sample import Sample
from regtui.work import checkpoint

MOST_BINS = 1_000
ROUND_WIDTHS = (1, 2, 5)
BUBBLE_CELLS = 200


def frequencies(sample: Sample) -> Vector | None:
    """How often each row on hand counts in a summary; None for once each. An added extreme does not count."""
    if sample.whole:
        return sample.counts
    return np.where(sample.drawn, 1.0 if sample.counts is None else sample.counts, 0.0)


def representative(sample: Sample, most: int) -> Indices | slice:
    """Places among the rows on hand that are a fair sample of the rows in use, with `most` at most."""
    times, size = frequencies(sample), len(sample.rows)
    if times is None and size <= most:
        return slice(None)
    ends = None if times is None else np.cumsum(times)
    total = size if ends is None else int(ends[-1])
    # Random, though always the same, since a stride can fall in step with a panel.
    ranks = np.arange(total) if total <= most else np.sort(np.random.default_rng(0).integers(0, total, most))
    return ranks if ends is None else np.searchsorted(ends, ranks, "right")


def _known(x: Vector, times: Vector | None) -> tuple[Vector, Vector | None]:
    x, times = finite_values(x, times)
    if not len(x):
        raise UserError("There are no values to chart.")
    return x, times


def mean(x: Vector, times: Vector | None = None) -> float:
    x, times = _known(x, times)
    return float(np.average(x, weights=times))


def histogram(
    x: Vector, times: Vector | None = None, finer: int = 0, width: float | None = None
) -> tuple[Vector, Vector]:
    """Edges and counts. A bin holds its left edge. Its width is round, and `finer` steps from the usual."""
    x, times = _known(x, times)
    low, high = float(x.min()), float(x.max())
    size = len(x) if times is None else float(times.sum())
    if width is not None and not (0 < width < np.inf and (high - low) / width <= MOST_BINS):
        least = brief((high - low) / MOST_BINS * 1.1 or 1, 2)
        raise UserError(
            f"Bins cannot be {brief(width)} wide here.",
            f"Give a width of {least} or more: at most {MOST_BINS:,} fit.",
        )
    step = _grid_step(x, size) if width is None else None
    if width is None:
        usual = (high - low) / min(40, max(5, round(2 * size ** (1 / 3)))) or max(1, abs(low) * 1e-6)
        # Values on a grid get a whole number of its steps, so that no bin is starved.
        unit, least_width = step or 1.0, step or (high - low) / MOST_BINS
        width = unit * _round_width(max(usual, least_width) / unit, finer, least_width / unit)
    start = low - step / 2 if step else np.floor(low / width + 1e-9) * width
    counts = np.bincount(((x - start) / width + 1e-9).astype(np.intp).clip(0, MOST_BINS + 1), times)
    return start + width * np.arange(len(counts) + 1), counts.astype(float)


def _grid_step(x: Vector, size: float) -> float | None:
    """The distance between the values, if there are only a few."""
    values = np.unique(x[:: len(x) // 2_000 + 1])
    if not 1 < len(values) < min(40, size / 4):
        return None
    step = float(np.median(np.diff(values)))
    return step if np.ptp(x) / step <= MOST_BINS else None


def _round_width(usual: float, finer: int, least: float) -> float:
    """From the ladder 1, 2, 5, 10, 20: the rung nearest `usual`, less `finer` rungs."""
    power = np.floor(np.log10(usual))
    ladder = np.outer(10.0 ** np.arange(power - 3, power + 4), ROUND_WIDTHS).ravel()
    ladder = ladder[ladder >= least]
    nearest = int(np.abs(np.log(ladder / usual)).argmin())
    return float(ladder[min(max(0, nearest - finer), len(ladder) - 1)])


class Box(NamedTuple):
    """Tukey's: the whiskers reach the last values within 1.5 box lengths of the box."""

    lowest: float
    lower: float
    median: float
    upper: float
    highest: float
    mean: float


def holding(ranks: Indices | Vector, ends: Vector | None) -> Indices:
    """The places of the sorted rows that have these ranks. `ends` are those of each counted row's ranks."""
    return ranks.astype(np.intp) if ends is None else np.searchsorted(ends, ranks, "right")


def sorted_quantiles(ordered: Vector, ends: Vector | None, shares: Vector) -> Vector:
    """R's usual kind, of the rows repeated."""
    ranks = shares * ((len(ordered) if ends is None else ends[-1]) - 1)
    below, above = ordered[holding(np.floor(ranks), ends)], ordered[holding(np.ceil(ranks), ends)]
    return np.asarray(below + (above - below) * (ranks % 1))


def box(y: Vector, times: Vector | None = None) -> Box:
    y, times = _known(y, times)
    shares = np.array([0.25, 0.5, 0.75])
    if times is None:
        lower, median, upper = np.quantile(y, shares)
    else:
        order = np.argsort(y)
        lower, median, upper = sorted_quantiles(y[order], np.cumsum(times[order]), shares)
    reach = 1.5 * (upper - lower)
    inside = y[(y >= lower - reach) & (y <= upper + reach)]
    return Box(inside.min(), lower, median, upper, inside.max(), mean(y, times))


def boxes(y: Vector, groups: Vector, number: int, times: Vector | None) -> tuple[dict[int, Box], Mask]:
    """A box for each group that has rows, and the rows that lie beyond its whiskers."""
    found, beyond = {}, np.zeros(len(y), bool)
    for group in range(number):
        checkpoint()
        rows = np.flatnonzero(groups == group)
        own = None if times is None else times[rows]
        if rows.size and (own is None or own.any()):
            found[group] = box(y[rows], own)
            beyond[rows] = (y[rows] < found[group].lowest) | (y[rows] > found[group].highest)
    if not found:
        raise UserError("There are no values to chart.")
    return found, beyond


def bubbles(x: Vector, y: Vector, times: Vector | None) -> tuple[Vector, Vector, Vector]:
    """Points that all but coincide, merged: their centres and their counts."""
    known = np.isfinite(x + y)
    x, y, times = x[known], y[known], np.ones(known.sum()) if times is None else times[known]
    cells = np.zeros(len(x), np.intp)
    for values in (x, y):
        places = (values - values.min()) / (np.ptp(values) or 1) * BUBBLE_CELLS
        cells = cells * (BUBBLE_CELLS + 1) + places.astype(np.intp)
    counts = np.bincount(cells, times).astype(float)
    used = counts > 0
    centre_x, centre_y = (np.bincount(cells, values * times)[used] / counts[used] for values in (x, y))
    return centre_x, centre_y, counts[used]


def group_means(x: Vector, y: Vector, groups: Codes, times: Vector | None) -> dict[int, tuple[float, float]]:
    weights = np.where(np.isfinite(x + y), 1.0 if times is None else times, 0)
    sizes, sum_x, sum_y = (np.bincount(groups + 1, weights * np.nan_to_num(v))[1:] for v in (1.0, x, y))
    return {int(g): (sum_x[g] / sizes[g], sum_y[g] / sizes[g]) for g in np.flatnonzero(sizes)}


def straight_line(x: Vector, y: Vector, weights: Vector | None = None) -> tuple[Vector, Vector]:
    """The ends of the least-squares line of y on x alone; empty if there is none."""
    known = np.isfinite(x) & np.isfinite(y)
    if not known.all():
        x, y, weights = x[known], y[known], None if weights is None else weights[known]
    if len(x) < 2 or not np.ptp(x) or (weights is not None and not weights.any()):
        return np.empty(0), np.empty(0)
    centre_x, centre_y = np.average(x, weights=weights), np.average(y, weights=weights)
    u = x - centre_x
    weighted = u if weights is None else u * weights
    ends = np.array([x.min(), x.max()])
    return ends, centre_y + weighted @ (y - centre_y) / (weighted @ u or np.nan) * (ends - centre_x)


def correlations(sample: Sample, nodes: Sequence[Node]) -> Matrix:
    """Pearson's, exactly: each on all the rows in use that have both values."""
    reducer = Correlations(partial(_values_of, nodes), attrgetter("counts"))
    found: Comoments = sample.reduce(reducer.map, reducer.merge, nodes)
    return found.matrix()


def _values_of(nodes: Sequence[Node], rows: Any) -> list[Vector]:
    return [rows.value(node).values for node in nodes]
