"""All that a view may know of a fit: coefficients, their covariance, tests and predictions."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.errors import listing
from regtui.formula.terms import Term
from regtui.model.design.layout import EXACT
from regtui.model.design.matrix import Design
from regtui.model.fits.fit import Model
from regtui.model.inference.covariance import (
    Classical,
    Covariance,
    Sandwich,
    robust_covariance,
    standard_errors,
)
from regtui.model.inference.distributions import f_tail, t_critical, t_tails
from regtui.model.solve.parameters import Aliasing, Parameters
from regtui.work import LONG, cached_property, one_blas_thread

NARROW = 200  # columns, up to which a covariance is too small to gain from BLAS's threads


class Estimate:
    """A *loading* is an estimate as a combination of the fit's orthonormal basis: see `covariance`."""

    def __init__(self, model: Model) -> None:
        self.model, self._solution = model, model.solution
        self.spread: Covariance = Classical(self._solution.factored.basis, model.sigma)
        self.middle: Matrix | None = None  # of the sandwich, unless the errors are classical
        self.df, self.description, self.repaired = model.df, "classical", False
        self.clusters: tuple[int, ...] = ()  # how many there are, for each way
        self.parameters = model.rank  # the K of the small-sample factor
        self._most_tested = np.inf  # restrictions at once, beyond which the covariance is singular
        if model.kind.robust:
            long_and_narrow = model.sample.size >= LONG and model.layout.width <= NARROW
            with one_blas_thread() if long_and_narrow else nullcontext():
                self.spread, self.middle, meat, zeroed = robust_covariance(model)
            self.repaired = zeroed > 0
            if meat.clusters:
                self._most_tested = min(meat.df, self.rank - zeroed)
            self.df, self.description, self.clusters = meat.df, meat.description, meat.clusters
            self.parameters = meat.parameters or model.rank

    @property
    def names(self) -> list[str]:
        return self.model.layout.names

    @property
    def rank(self) -> int:
        """How many coefficients are not aliased."""
        return self._solution.rank

    @property
    def coefficients(self) -> Vector:
        return self._solution.coefficients

    @property
    def kept(self) -> Mask:
        return self._solution.kept

    @property
    def aliasing(self) -> Aliasing:
        return self._solution.aliasing

    @property
    def loadings(self) -> Matrix:
        return self._solution.loadings

    @property
    def as_written(self) -> Parameters:
        return self._solution.as_written

    @property
    def column_sizes(self) -> tuple[Vector, Vector]:
        """For each estimated column, at least its length, and one over its distance from the others."""
        kept = self.kept
        return self._solution.rounding[kept] / EXACT, np.linalg.norm(self.loadings[kept], axis=1)

    @cached_property
    def errors(self) -> Vector:
        """NaN where a coefficient is aliased, or its variance is zero but for rounding."""
        solution, spread = self._solution, self.spread
        if isinstance(spread, Sandwich):  # the root multiplies far quicker than the loadings written out
            variances = spread.variances(
                self.loadings, solution.parameters.reported(solution.root.times(spread.middle))
            )
        else:
            variances = spread.variances(self.loadings)
        return np.where(self.kept, np.sqrt(variances), np.nan)

    @cached_property
    def remarks(self) -> tuple[str, ...]:
        """What a reader of the standard errors must be told."""
        remarks = []
        if self.repaired:
            remarks.append(
                "The multi-way covariance was not positive definite, and its negative eigenvalues were set "
                "to zero, as in fixest. That mostly means too few clusters."
            )
        if self.model.kind.robust and (void := np.flatnonzero(self.kept & np.isnan(self.errors))).size:
            cause = "the model fits the rows behind it exactly"
            if self.repaired:
                cause = "it was negative before the repair"
            elif self.clusters and not self.model.perfect:
                cause = "the model fits each cluster's own mean, so the residuals cancel within every cluster"
            names = listing((self.names[column] for column in void.tolist()), 3)
            remarks.append(
                f"No standard error for {names}: the variance is zero but for rounding, as {cause}."
            )
        return tuple(remarks)

    def table(self, level: float) -> dict[str, Vector]:
        return self.inference(self.coefficients, self.errors, level)

    def covariance(self, at: Indices | None = None) -> Matrix:
        """Of all the coefficients, or of these."""
        return self.between(self.loadings if at is None else self.loadings[at])

    # Any estimates, given by their loadings

    def between(self, loadings: Matrix) -> Matrix:
        slopes, constant = loadings[:, : self.rank], loadings[:, self.rank :] * self.model.sigma
        return self.spread.between(slopes) + constant @ constant.T

    def errors_of(self, loadings: Matrix) -> Vector:
        slopes, constant = loadings[:, : self.rank], loadings[:, self.rank :] * self.model.sigma
        return standard_errors(self.spread.variances(slopes) + np.sum(constant**2, axis=1))

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        """e′V⁻¹e; NaN where V is singular, as it is with fewer clusters than restrictions."""
        if len(estimates) > self._most_tested:
            return np.nan
        return self.spread.wald(estimates, loadings[:, : self.rank])

    def f_test(self, estimates: Vector, loadings: Matrix) -> tuple[float, float]:
        f = self.wald(estimates, loadings) / len(estimates) if len(estimates) else np.nan
        return f, float(f_tail(f, len(estimates), self.df))

    def inference(self, estimates: Vector, errors: Vector, level: float) -> dict[str, Vector]:
        """broom's columns from `estimate` on."""
        with np.errstate(all="ignore"):
            t = estimates / errors
        margin = t_critical(level, self.df) * errors
        return {
            "estimate": estimates,
            "std.error": errors,
            "statistic": t,
            "p.value": t_tails(t, self.df),
            "conf.low": estimates - margin,
            "conf.high": estimates + margin,
        }

    # Tests of terms

    def restriction(self, terms: Iterable[Term]) -> tuple[Vector, Matrix]:
        """The estimates and loadings that are zero if these terms can be left out of the model.

        With aliasing that is fewer than their columns, for another term may stand in for part of them.
        """
        at = np.concatenate([np.empty(0, np.intp), *(self.model.layout.columns[term] for term in terms)])
        aliased, null = self.aliasing
        outside = ~np.isin(aliased, at)
        at = at[self.kept[at]]
        estimates, loadings, norms = self.coefficients[at], self.loadings[at], self._solution.norms[at]
        sizes = np.where(norms > 0, norms, 1)  # centring leaves nothing of a constant
        null = null[at][:, outside & null[at].any(axis=0)] * sizes[:, None]
        if null.size:
            is_tall = len(null) > null.shape[1]  # only then does the thin SVD lack some of `left`
            left, strengths, _ = np.linalg.svd(null / np.linalg.norm(null, axis=0), full_matrices=is_tall)
            testable = left[:, np.count_nonzero(strengths > 1e-9) :].T * sizes
            return testable @ estimates, testable @ loadings
        return estimates, loadings

    def test(self, terms: Iterable[Term]) -> tuple[float, int, float]:
        """F, its numerator df and p, for leaving these terms out."""
        estimates, loadings = self.restriction(terms)
        f, p = self.f_test(estimates, loadings)
        return f, len(estimates), p

    @cached_property
    def overall(self) -> tuple[float, int, float]:
        """The test of all the terms, which leaves the intercept and any absorbed effects."""
        model = self.model
        df = self.rank - model.layout.intercept
        if not df or not model.df:
            return np.nan, df, np.nan
        if model.kind.robust:
            f, _, p = self.test(model.formula.terms)
            return f, df, p
        with np.errstate(all="ignore"):
            f = float(np.float64(model.within_tss - model.rss) / df / model.sigma**2)
        return f, df, float(f_tail(f, df, model.df))

    # Predictions. They leave out offsets, and absorbed effects that are not given stand at their mean.

    def combine(self, rows: Matrix, level: bool = True) -> tuple[Vector, Matrix]:
        """Estimates and loadings for working rows; NaN where the data do not determine them.

        Rows that are not a `level` of the response, but a difference or a slope, take no constant.
        """
        solution, absorbed = self._solution, self.model.absorbed
        constant = solution.shift if level else 0.0
        if level and absorbed:
            rows, constant = rows - absorbed.means[:-1], solution.mean
        blank = np.where(solution.determined(rows @ solution.factored.null), 0, np.nan)
        loadings = solution.root.transposed(rows.T).T
        if absorbed:  # a last loading is for the mean of the effects, whose variance is σ²/Σw
            loadings = np.pad(
                loadings, [(0, 0), (0, 1)], constant_values=level / np.sqrt(solution.total_weight)
            )
        return rows @ solution.working + constant + blank, loadings + blank[:, None]

    def row_errors(self, design: Design, effects: Sequence[Indices] | None = None) -> Vector:
        """The standard error of the fitted value in each new row.

        `effects` are the rows' levels, from `Absorbed.locate`. A level's own effect has none under robust
        errors, or if there are too many levels for leverage.
        """
        model, absorbed = self.model, self.model.absorbed
        if absorbed is None:
            return standard_errors(self.spread.row_variances(design))
        if effects is None:
            codes, own = None, np.full(design.rows, 1 / model.total_weight)
        else:
            codes, leverage = (
                absorbed.widest_first([each.clip(min=0) for each in effects]),
                absorbed.leverage(),
            )
            if leverage is None or model.kind.robust:
                return np.full(design.rows, np.nan)
            own = leverage(codes)
        slopes = self.spread.row_variances(absorbed.demeaner.at(design, codes))
        return standard_errors(slopes + model.sigma**2 * own)


def estimate(model: Model) -> Estimate:
    return model.remember("estimate", Estimate)
