"""Some of the rows in use, with what the fit makes of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Indices, Vector, row_by_row
from regtui.model.design.matrix import Design
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.solve.equations import Equations
from regtui.model.solve.factorisation import OrthonormalBasis
from regtui.model.solve.system import System
from regtui.work import cached_property


@dataclass(frozen=True, eq=False)
class Fitter:
    """All that a batch needs to know of a fit. It is plain data, so it can go to a worker."""

    system: System
    basis: OrthonormalBasis
    working: Vector
    sigma: float  # NaN if the residuals are only rounding
    rank: int
    leverage_tolerance: float
    effect_leverage: Callable[[Sequence[Indices]], Vector] | None

    def __call__(self, rows: UsedRows) -> "FittedRows":
        return FittedRows(rows, self)


class FittedRows:
    """Each result is worked out when first asked for. With counts, it is that of each copy of the row."""

    def __init__(self, used: UsedRows, fitter: Fitter) -> None:
        self.used, self.fitter, self.size = used, fitter, used.size
        self.has, self.column, self.value, self.carried = used.has, used.column, used.value, used.carried
        self.factor, self.variable = used.factor, used.variable

    @property
    def rows(self) -> Indices:
        """Positions in the data, from 0."""
        return self.used.rows

    @property
    def weights(self) -> Vector | None:
        return self.used.weights

    @property
    def counts(self) -> Vector | None:
        return self.used.counts

    @cached_property
    def y(self) -> Vector:
        return self.used.response(self.fitter.system.layout.formula.response).values

    @cached_property
    def equations(self) -> Equations:
        return self.fitter.system(self.used)

    @cached_property
    def design(self) -> Design:
        """The working columns, with any absorbed effects taken out."""
        return self.equations.columns(len(self.fitter.working))

    @cached_property
    def residuals(self) -> Vector:
        return self.equations.residuals(self.fitter.working)

    @cached_property
    def fitted(self) -> Vector:
        return row_by_row(np.subtract, self.y, self.residuals)

    @cached_property
    def weighted_residuals(self) -> Vector:
        """√w·e, which has the same variance in every row."""
        root = self.used.root_weights
        return self.residuals if root is None else self.residuals * root

    @cached_property
    def score_factors(self) -> Vector:
        """w·e, which times the row of the design is its score."""
        return self.residuals if self.weights is None else self.residuals * self.weights

    @property
    def counted_score_factors(self) -> Vector:
        """Those of all a row's copies together, as a sum over a cluster needs them."""
        return self.score_factors if self.counts is None else self.score_factors * self.counts

    @cached_property
    def leverage(self) -> Vector:
        """h = w x′(X′WX)⁻¹x; NaN if absorbed effects have too many levels for it."""
        fitter, demeaner = self.fitter, self.fitter.system.demeaner
        if demeaner and fitter.effect_leverage is None:
            return np.full(self.size, np.nan)
        h = fitter.basis.of(self.design).quadratic(fitter.basis.inverse)
        if demeaner and fitter.effect_leverage:
            h += fitter.effect_leverage(demeaner.codes(self.used))
        if self.weights is not None:
            h *= self.weights
        # Rounding leaves h just short of 1, which would turn 0/0 into a plausible number.
        h[h > 1 - fitter.leverage_tolerance] = 1
        return h.clip(min=0, out=h)

    @cached_property
    def standardised(self) -> Vector:
        """√w·e / (σ √(1 - h)); NaN where h = 1, and everywhere if the residuals are only rounding."""
        sigma = self.fitter.sigma

        def standardise(e: Vector, h: Vector) -> Vector:
            r = e / (sigma * np.sqrt(1 - h))
            r[h == 1] = np.nan
            return r

        return row_by_row(standardise, self.weighted_residuals, self.leverage)

    @cached_property
    def cooks_distance(self) -> Vector:
        p = self.fitter.rank or np.nan
        return row_by_row(lambda r, h: r**2 * h / (p * (1 - h)), self.standardised, self.leverage)
