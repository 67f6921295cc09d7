"""The same model on other rows, quickly enough to do a thousand times.

Let Z be the design in the fit's orthonormal basis, and e each row's distance from the real fit. The new fit
is the real one plus a *shift* d, which solves (Z′WZ) d = Z′We. Transforms keep what they learned.
"""

from dataclasses import replace

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError
from regtui.model.design.rows.sample import Sample
from regtui.model.fits.fit import Model
from regtui.model.inference.prediction.predict import NewRows

MOST_ROWS, MOST_CELLS, MOST_COEFFICIENTS = 200_000, 4_000_000, 200
SINGULAR = 1e-10  # Z′WZ is the identity on the real rows, so this is relative


def masses(sample: Sample) -> Vector:
    """Each row's weight, times how often it was seen."""
    found = sample.on_hand.masses
    return np.ones(len(sample.rows)) if found is None else found


def check_size(model: Model) -> None:
    rank = model.solution.rank
    if rank > MOST_COEFFICIENTS:
        raise UserError(f"The sandbox takes {MOST_COEFFICIENTS} coefficients at most.", "Use fewer terms.")
    most = min(MOST_ROWS, MOST_CELLS // max(1, rank))
    if not model.sample.whole or model.n > most:
        raise UserError(f"The sandbox takes {most:,} rows at most.", "Filter the data to fewer rows.")


class Refitter:
    def __init__(self, model: Model) -> None:
        check_size(model)
        self.model = model
        self._to_working = model.solution.root.times(np.eye(model.solution.rank))
        self.z: Matrix = model.on_hand.design.times(self._to_working).T
        self.masses = masses(model.sample)

    def z_of(self, rows: NewRows) -> Matrix:
        """NaN in the rows that the model cannot take."""
        design, void = rows.design()
        return np.where(void[:, None], np.nan, design.times(self._to_working).T)

    def predicted(self, rows: NewRows, shift: Vector | None = None) -> Vector:
        predictor = self.model.predictor
        if shift is not None:
            predictor = replace(predictor, working=predictor.working + self._to_working @ shift)
        design, void = rows.design()
        return np.where(void, np.nan, predictor(design)[0] + rows.offsets())

    def coefficient(self, column: int, shifts: Matrix) -> Vector:
        """One coefficient after each of the shifts, which stand in rows."""
        solution = self.model.solution
        return np.asarray(solution.coefficients[column] + shifts @ solution.loadings[column])


def refitter(model: Model) -> Refitter:
    return model.remember("refitter", Refitter)


def shift_of(z: Matrix, errors: Vector, weights: Vector) -> Vector:
    """NaN if these rows do not determine every coefficient."""
    weighted = z.T * weights
    sizes, directions = np.linalg.eigh(weighted @ z)
    if not len(sizes) or sizes[0] <= SINGULAR * sizes[-1]:
        return np.full(len(sizes), np.nan)
    return np.asarray(directions @ (directions.T @ (weighted @ errors) / sizes))
