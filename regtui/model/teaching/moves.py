"""A fit after some rows were moved, added or removed by hand."""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.errors import UserError
from regtui.model.fits.fit import Model
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.teaching.refits import refitter, shift_of


class MovedFit(NamedTuple):
    shift: Vector
    r_squared: float


def moved_fit(model: Model, gone: Indices, rows: NewRows, errors: Vector, masses: Vector) -> MovedFit:
    """Without the rows at the places `gone`, and with `rows`, which lie `errors` above the real fit."""
    if model.absorbed:
        raise UserError(
            "Points cannot be moved while effects are absorbed.", "Write the effects as factors: + factor(…)."
        )
    refit = refitter(model)
    z = np.vstack([np.delete(refit.z, gone, axis=0), refit.z_of(rows)])
    e = np.append(np.delete(model.residuals, gone), errors)
    w = np.append(np.delete(refit.masses, gone), masses)
    if not (np.isfinite(z).all() and np.isfinite(e).all()):
        raise UserError("The model has no value at that place.")
    shift = shift_of(z, e, w)
    if np.isnan(shift).any():
        raise UserError("The points that were left could not fix the line.")

    # R² is of the response less any offsets.
    real = model.predictor(model.on_hand.design)[0]
    y = e + np.append(np.delete(real, gone), refit.predicted(rows) - rows.offsets())
    centre = np.average(y, weights=w) if model.formula.intercept else 0.0
    total, left = w @ (y - centre) ** 2, w @ (e - z @ shift) ** 2
    return MovedFit(shift, float(1 - left / total) if total else np.nan)
