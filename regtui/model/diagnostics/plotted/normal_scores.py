"""The normal Q-Q chart: sorted residuals against normal scores, and the envelope that they should keep to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from regtui.data.columns import Indices, Mask, Vector
from regtui.model.diagnostics.plotted.distributions import holding, sorted_quantiles
from regtui.model.diagnostics.plotted.partials import standardised
from regtui.model.fits.fit import Model
from regtui.model.inference.distributions import normal_quantile

TAIL, MIDDLE = 500, 1_500  # how many points of a long chart are taken from each end, and from between
MOST_TRACED = 100_000  # beyond this, finding the row behind each point would cost more than the fit
FEWEST_FOR_ENVELOPE = 5

# For each sample size, how far out the envelope stands, as a normal deviate. These were found by
# simulation, so that 95% of standardised normal samples lie wholly inside; the tests repeat it.
SIZES = (5, 10, 20, 50, 100, 300, 1_000, 10_000)
DEVIATES = (2.08, 2.53, 2.83, 3.09, 3.24, 3.35, 3.47, 3.56)


class QuantilePlot(NamedTuple):
    scores: Vector
    values: Vector
    places: Indices | None  # among the rows on hand
    size: int  # how many residuals were ranked
    quartiles: Vector


def normal_scores(ranks: Indices | Vector, size: int) -> Vector:
    """R's qnorm(ppoints(size)), at ranks counted from 0."""
    shift = 3 / 8 if size <= 10 else 1 / 2
    return np.asarray(normal_quantile((ranks + 1 - shift) / (size + 1 - 2 * shift)))


def chosen_ranks(size: int, tail: int = TAIL, middle: int = MIDDLE) -> Indices:
    """Every rank; or for a long sample both tails whole, and ranks evenly spaced in score between them."""
    if size <= 2 * tail + middle:
        return np.arange(size)
    reach = normal_quantile(tail / size)
    inner = (special.ndtr(np.linspace(reach, -reach, middle)) * size).astype(np.intp)
    return np.unique(np.concatenate([np.arange(tail), inner, np.arange(size - tail, size)]))


def quantile_plot(model: Model) -> QuantilePlot:
    """Of the standardised residuals. A row with a count is ranked as that many rows."""
    residuals, sample = standardised(model), model.sample
    order: Indices | None = None
    ends: Vector | None = None  # of each row's run of ranks, if rows are counted
    if sample.whole and sample.counts is None and len(residuals) > MOST_TRACED:
        ordered = np.sort(residuals)
    else:
        known = np.flatnonzero(sample.drawn & ~np.isnan(residuals))
        order = known[np.argsort(residuals[known], kind="stable")]
        ordered = residuals[order]
        ends = None if sample.counts is None else np.cumsum(sample.counts[order])
    size = int(np.searchsorted(ordered, np.nan) if ends is None else ends[-1])
    quartiles = sorted_quantiles(ordered[:size] if ends is None else ordered, ends, np.array([0.25, 0.75]))
    ranks = chosen_ranks(size)
    chosen = holding(ranks, ends)
    places = None if order is None else order[chosen]
    plot = QuantilePlot(normal_scores(ranks, size), ordered[chosen], places, size, quartiles)
    return plot if sample.whole else _with_extremes(plot, model)


def _with_extremes(plot: QuantilePlot, model: Model) -> QuantilePlot:
    """Extremes beyond the ends of the sample are the ends of all the rows, and take their ranks there."""
    residuals = standardised(model)
    low, high = np.flatnonzero(residuals < plot.values[0]), np.flatnonzero(residuals > plot.values[-1])
    low, high = low[np.argsort(residuals[low])], high[np.argsort(residuals[high])]
    low_scores = normal_scores(np.arange(len(low)), model.n)
    high_scores = normal_scores(np.arange(model.n - len(high), model.n), model.n)
    assert plot.places is not None
    places = np.concatenate([low, plot.places, high])
    scores = np.concatenate([low_scores, plot.scores, high_scores])
    return plot._replace(scores=scores, values=residuals[places], places=places)


def scores_of(plot: QuantilePlot, residuals: Vector) -> Vector:
    """Where on the chart any rows lie, whether or not they are among its points."""
    return np.interp(residuals, plot.values, plot.scores)


def quartile_line(plot: QuantilePlot) -> tuple[Vector, Vector]:
    """The ends of the line through the quartiles, as R's qqline draws it."""
    low, high = plot.quartiles
    ends = plot.scores[[0, -1]]
    return ends, (low + high) / 2 + ends * (high - low) / (2 * normal_quantile(0.75))


@lru_cache(8)
def envelope(size: int) -> tuple[Vector, Vector, Vector]:
    """Scores, with the lower and upper limits that 95% of normal samples keep to at every point at once."""
    ranks = chosen_ranks(size, tail=10, middle=40) if size >= FEWEST_FOR_ENVELOPE else np.arange(0)
    deviate = float(np.interp(np.log(size), np.log(SIZES), DEVIATES))
    return normal_scores(ranks, size), *limits(ranks, size, deviate)


def outside(plot: QuantilePlot) -> Mask:
    """The points that leave the envelope."""
    scores, lower, upper = envelope(plot.size)
    low, high = (np.interp(plot.scores, scores, edge, np.nan, np.nan) for edge in (lower, upper))
    return np.asarray((plot.values < low) | (plot.values > high))


def limits(ranks: Indices, size: int, deviate: float) -> tuple[Vector, Vector]:
    """Equal local levels (Aldor-Noiman and others, 2013), narrowed for standardised values.

    The k-th of n uniform values is Beta(k, n + 1 - k). Standardising takes 1 + z²/2 out of the variance
    p (1 - p) / φ(z)² of the quantile at score z (Durbin, 1973), and the limits close in by as much.
    """
    tail = special.ndtr(-deviate)
    lower, median, upper = (
        normal_quantile(special.betaincinv(ranks + 1, size - ranks, share)) for share in (tail, 0.5, 1 - tail)
    )
    p = special.ndtr(median)
    density_squared = np.exp(-(median**2)) / (2 * np.pi)
    narrowing = np.sqrt(1 - density_squared * (1 + median**2 / 2) / (p * (1 - p)))
    return median + narrowing * (lower - median), median + narrowing * (upper - median)
