"""broom's figures for each row, on any batch."""

from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Vector, row_by_row
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.covariance import Covariance, standard_errors
from regtui.model.inference.estimate import Estimate


@dataclass(frozen=True, eq=False)
class RowFigures:
    sigma: float
    df: int
    robust: Covariance | None

    def __call__(self, rows: FittedRows) -> dict[str, Vector]:
        return {
            ".fitted": rows.fitted,
            ".se.fit": self._errors(rows),
            ".resid": rows.residuals,
            ".hat": rows.leverage,
            ".sigma": self._deleted_sigma(rows),
            ".cooksd": rows.cooks_distance,
            ".std.resid": rows.standardised,
        }

    def _errors(self, rows: FittedRows) -> Vector:
        if self.robust is None:
            shares = rows.leverage if rows.weights is None else rows.leverage / rows.weights
            return row_by_row(lambda share: self.sigma * np.sqrt(share), shares)
        if rows.fitter.system.demeaner:  # an absorbed level's own effect has no robust error
            return np.full(rows.size, np.nan)
        return standard_errors(self.robust.row_variances(rows.design))

    def _deleted_sigma(self, rows: FittedRows) -> Vector:
        """σ without the row: σ² (df - r²) / (df - 1). A row of leverage 1 takes no residual away."""
        if self.df < 2 or np.isnan(rows.leverage[:1]).any():
            return np.full(rows.size, np.nan)

        def without_row(r: Vector) -> Vector:
            left: Vector = np.maximum(self.df - np.fmax(r**2, 0), 0)  # fmax makes NaN zero
            return np.sqrt(left * (self.sigma**2 / (self.df - 1)))

        return row_by_row(without_row, rows.standardised)


def row_figures(estimate: Estimate) -> RowFigures:
    model = estimate.model
    return RowFigures(model.sigma, model.df, estimate.spread if model.kind.robust else None)
