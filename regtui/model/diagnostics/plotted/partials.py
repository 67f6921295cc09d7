"""What one predictor, or one row, has to do with the fit once the rest is allowed for."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Column, Vector, empty_vector
from regtui.errors import UserError
from regtui.model.diagnostics.plotted.distributions import frequencies, mean
from regtui.model.fits.fit import Model
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.prediction.predict import NewRows, predict
from regtui.work import runs

BLOCK = 2**16  # rows, so that the held predictors take little memory


def adjusted_fit(estimate: Estimate, own: Mapping[str, Column], held: Mapping[str, Column]) -> Vector:
    """The fit for each row on hand, with its `own` values of some predictors and the others `held`."""
    size = len(estimate.model.sample.rows)
    same = np.zeros(min(size, BLOCK), np.intp)
    repeated = {name: value.take(same) for name, value in held.items()}
    fitted = empty_vector(size)
    for rows in runs(slice(0, size), BLOCK):
        length = rows.stop - rows.start
        columns = {name: value.take(slice(length)) for name, value in repeated.items()}
        columns |= {name: value.take(rows) for name, value in own.items()}
        fitted[rows] = predict(estimate, NewRows(estimate.model, columns, length, strict=False)).fitted
    return fitted


class AddedVariable(NamedTuple):
    """A column and the response, each with all other columns taken out."""

    column: int
    x: Vector
    y: Vector
    slope: float


def added_variable(estimate: Estimate, name: str) -> AddedVariable:
    """Of the first column that this predictor makes."""
    model = estimate.model
    terms = [at for term, at in model.layout.columns.items() if any(name in node.names for node in term)]
    column = next((int(j) for at in terms for j in at if estimate.kept[j]), None)
    if column is None:
        raise UserError(
            f"{name} has no coefficient: it is an offset, or the other terms leave nothing of it."
        )
    x, slope = model.added_variable(column), float(estimate.coefficients[column])
    return AddedVariable(column, x, model.weighted_residuals + slope * x, slope)


def component(estimate: Estimate, name: str) -> Vector:
    """The sum of the terms in this predictor alone, about its mean."""
    model = estimate.model
    coefficients = np.zeros(model.layout.width)
    for term, at in model.layout.columns.items():
        if {found for node in term for found in node.names if model.source.has(found)} == {name}:
            coefficients[at] = np.nan_to_num(estimate.coefficients[at])
    part = model.component(coefficients)
    return part - mean(part, frequencies(model.sample))


def standardised(model: Model) -> Vector:
    """Where leverages cannot be had, every row is given the mean leverage."""
    if model.has_leverage:
        return model.standardised
    return model.weighted_residuals / (model.sigma * float(np.sqrt(model.df / model.n)))


def root_residuals(model: Model) -> Vector:
    """√|standardised residual|, whose level shows the spread."""
    return np.sqrt(np.abs(standardised(model)))


def cooks_contours(model: Model, distance: float) -> list[tuple[Vector, Vector]]:
    """Where D = r² h / (p (1 - h)) equals `distance`: above and below zero, as far as the residuals reach."""
    h = np.linspace(0, np.where(model.leverage < 1, model.leverage, 0).max(), 60)[1:]
    with np.errstate(all="ignore"):
        r = np.sqrt(distance * model.rank * (1 - h) / h)
    contours = []
    for side, farthest in (r, np.nanmax(model.standardised)), (-r, np.nanmin(model.standardised)):
        inside = np.abs(side) <= 1.1 * abs(farthest)
        if inside.sum() > 1:
            contours.append((h[inside], side[inside]))
    return contours
