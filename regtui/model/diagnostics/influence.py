"""What would change if one row were left out. A place counts among the rows on hand."""

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.engine.reducers import largest
from regtui.model.design.matrix import EVERY
from regtui.model.fits.fit import Model
from regtui.model.fits.survey import EXTREMES


def studentised(model: Model, places: Indices | slice = EVERY) -> Vector:
    """Each residual over the σ of the fit without it: r √((df - 1) / (df - r²))."""
    r, df = model.standardised[places], model.df
    with np.errstate(all="ignore"):
        return r * np.sqrt((df - 1 if df > 1 else np.nan) / np.maximum(df - r**2, 0))


def dfbetas(model: Model, place: int) -> Vector:
    """How far this row moves each coefficient, in the standard errors of the fit without it.

    The change is (X′WX)⁻¹ x w e / (1 - h), and (X′WX)⁻¹ = JJ′.
    """
    solution, places = model.solution, np.array([place])
    weight = 1.0 if model.sample.weights is None else model.sample.weights[place]
    direction = solution.loadings @ solution.root.transposed(model.some_rows(places)[0])
    with np.errstate(all="ignore"):
        pull = np.sqrt(weight / (1 - model.leverage[place])) * studentised(model, places)[0]
        return np.where(solution.kept, direction * pull / np.linalg.norm(solution.loadings, axis=1), np.nan)


def influence(model: Model) -> Vector:
    """What rows are ranked by: Cook's distance, or where there is no leverage, the size of the residual."""
    return model.cooks_distance if model.has_leverage else np.abs(model.weighted_residuals)


def next_influential(model: Model, place: int | None, step: int) -> int | None:
    """The row after `place` in order of influence, or with a step of -1 before it; from None, the first."""
    scores = influence(model)
    if not model.sample.whole:  # beyond the extremes, the next row in order may not be on hand
        scores = np.where(scores >= scores[largest(scores, EXTREMES)].min(initial=np.inf), scores, np.nan)
    if place is None or np.isnan(scores[place]):
        return next(iter(largest(scores, 1).tolist()), None)
    later = np.arange(len(scores)) > place  # among equals, the earlier row comes first
    after = (scores < scores[place]) | ((scores == scores[place]) & later)
    if step > 0:
        return next(iter(largest(np.where(after, scores, np.nan), 1).tolist()), place)
    before = np.flatnonzero(~after & ~np.isnan(scores))
    before = before[before != place][::-1]
    return int(before[scores[before].argmin()]) if before.size else place
