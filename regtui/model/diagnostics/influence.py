"""What would change if one row were left out."""

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.model.design.matrix import EVERY
from regtui.model.solve.fit import Model


def deleted_sigma(model: Model, places: Indices | slice = EVERY) -> Vector:
    """σ without each row: σ² (df - r²) / (df - 1). A row of leverage 1 takes no residual away."""
    if model.df < 2:
        return np.full(model.n, np.nan)[places]
    left: Vector = model.df - np.fmax(np.square(model.standardised[places]), 0)
    return np.sqrt(np.maximum(left, 0.0) * (model.sigma**2 / (model.df - 1)))


def studentised(model: Model, places: Indices | slice = EVERY) -> Vector:
    with np.errstate(all="ignore"):
        return model.standardised[places] * model.sigma / deleted_sigma(model, places)


def dfbetas(model: Model, place: int) -> Vector:
    """How far this row moves each coefficient, in the standard errors of the fit without it."""
    solution = model.solution
    rows = np.array([place])
    x = model.layout.some_rows(rows)[0]
    weight = 1.0 if model.sample.weights is None else model.sample.weights[place]
    with np.errstate(all="ignore"):
        pull = np.sqrt(weight / (1 - model.leverage[place])) * studentised(model, rows)[0]
        moved = (
            solution.loadings @ solution.root.transposed(x) * pull / np.linalg.norm(solution.loadings, axis=1)
        )
    return np.where(solution.kept, moved, np.nan)


def largest(values: Vector, number: int) -> Indices:
    """The places of the largest values, largest first, ties in row order, never NaN."""
    floor = -np.inf
    if len(values) > 100 * number:  # the largest of a sample bound the largest of all from below
        sample = values[::10]
        known = sample[~np.isnan(sample)]
        floor = np.partition(known, -number)[-number] if len(known) >= number else floor
    places = np.flatnonzero(values >= floor)
    return places[np.argsort(-values[places], kind="stable")[:number]]


def next_influential(model: Model, place: int | None, step: int) -> int | None:
    """The row after or before `place` in order of Cook's distance; from None, the most influential."""
    d = model.cooks_distance
    if place is not None and not np.isnan(d[place]):
        order = np.arange(len(d))
        beyond = ((d - d[place]) * step < 0) | ((d == d[place]) & ((order - place) * step > 0))
        if step < 0:
            earlier = np.flatnonzero(beyond)[::-1]
            return int(earlier[d[earlier].argmin()]) if earlier.size else place
        return next(iter(largest(np.where(beyond, d, np.nan), 1).tolist()), place)
    return next(iter(largest(d, 1).tolist()), None)
