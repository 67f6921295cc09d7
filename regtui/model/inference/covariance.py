"""The covariance of a fit in its orthonormal basis, where even an ill-conditioned model keeps its digits."""

from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Categories, Indices, Matrix, Numbers, Vector
from regtui.errors import UserError
from regtui.figures import count
from regtui.formula.values import distinct, renumbered
from regtui.model.design.matrix import Design
from regtui.model.inference import sandwich
from regtui.model.inference.distributions import f_tail, t_critical, t_tails
from regtui.model.solve.elimination import restricted, sum_of_squares
from regtui.model.solve.fit import Model

SINGULAR = 1e-10


@dataclass(frozen=True, eq=False)
class Covariance:
    """`middle` is None for classical errors, where it would be σ²I. A `loading` is a row of some CJ."""

    model: Model
    middle: Matrix | None
    df: int
    description: str

    def between(self, loadings: Matrix) -> Matrix:
        if self.middle is None:
            return self.model.sigma**2 * (loadings @ loadings.T)
        return loadings @ self.middle @ loadings.T

    def errors(self, loadings: Matrix) -> Vector:
        return self.errors_of(loadings)

    def errors_of(self, loadings: Matrix, times_middle: Matrix | None = None) -> Vector:
        if self.middle is None:
            return self.model.sigma * _root(np.einsum("ij,ij->i", loadings, loadings))
        mixed = loadings @ self.middle if times_middle is None else times_middle
        return _root(np.einsum("ij,ij->i", mixed, loadings))

    def coefficient_errors(self) -> Vector:
        solution = self.model.solution
        mixed = None if self.middle is None else solution.reported(solution.root.times(self.middle))
        return np.where(solution.kept, self.errors_of(solution.loadings, mixed), np.nan)

    def row_errors(self, design: Design) -> Vector:
        """The standard error of the fitted value in each row of a working design."""
        basis, root = self.model.solution.factored.orthonormal(design)
        if self.middle is None:
            return self.model.sigma * _root(basis.quadratic(root.inverse()))
        return _root(basis.quadratic(root.times(root.times(self.middle).T)))

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        """e′V⁻¹e; NaN where V is singular, as it is with fewer clusters than restrictions."""
        anchored = len(self.model.solution.root.at)
        if self.middle is None:
            squares = sum_of_squares(estimates, loadings, anchored)
            return squares / self.model.sigma**2 if self.model.sigma**2 else np.nan
        if self.model.kind.cluster and len(estimates) > self.df:
            return np.nan
        z, a = restricted(estimates, loadings, anchored, self.middle)
        try:
            # With a border of z, the last row of the factor is z whitened: numpy has no triangular solver.
            lower = np.linalg.cholesky(np.block([[a, z[:, None]], [z, np.array(1e300)]]))
        except np.linalg.LinAlgError:
            return np.nan
        if not (lower.diagonal() ** 2 > SINGULAR * np.median(self.middle.diagonal())).all():
            return np.nan
        return float(lower[-1, :-1] @ lower[-1, :-1])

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


def _root(variances: Vector) -> Vector:
    """Rounding can leave a variance of zero just below it."""
    return np.sqrt(np.maximum(variances, 0.0))


def covariance(model: Model) -> Covariance:
    if not model.kind.robust:
        return Covariance(model, None, model.df, "classical")
    if not model.df:
        raise UserError("Robust errors need more rows than coefficients.", "Simplify the model.")
    basis, root = model.solution.factored.orthonormal(model.solution.design)
    meat, df, description = robust_meat(model, basis)
    return Covariance(model, root.transposed(root.transposed(meat).T), df, description)


def robust_meat(model: Model, design: Design) -> tuple[Matrix, int, str]:
    """The middle of the sandwich in the columns of `design`, its degrees of freedom, and its name."""
    kind, n, df = model.kind, model.n, model.df
    s = model.solution.weighted(model.weighted_residuals)
    if kind.cluster:
        groups, number = _clusters(model)
        meat = sandwich.clustered(design, s, groups, number) * (number / (number - 1) * (n - 1) / df)
        return meat, number - 1, f"clustered by {kind.cluster} ({count(number, 'cluster')})"
    if kind.name != "HAC":
        return sandwich.independent(design, s * _inflation(model)), df, f"robust ({kind.name})"
    if kind.lags >= n:
        raise UserError(
            f"Newey–West needs fewer lags than rows, and there are {count(kind.lags, 'lag')} for {n:,} rows.",
            f"Try HAC:{usual_lags(n)}.",
        )
    return sandwich.serial(design, s, kind.lags) * (n / df), df, f"Newey–West ({count(kind.lags, 'lag')})"


def advised_errors(model: Model) -> str:
    """The kind to suggest for unequal variance. HC3 does not exist where a row has leverage 1."""
    return "HC3" if model.leverage.max() < 1 else "HC1"


def usual_lags(n: int) -> int:
    """Newey and West's rule of thumb."""
    return min(n - 1, int(4 * (n / 100) ** (2 / 9)))


def _inflation(model: Model) -> Vector | float:
    name = model.kind.name
    if name in ("HC0", "HC1"):
        return float(np.sqrt(model.n / model.df)) if name == "HC1" else 1.0
    slack = 1 - model.leverage
    if not slack.all():
        row = model.row_name(int(model.sample.rows[slack.argmin()]))
        raise UserError(
            f"{name} divides by 1 - leverage, and {row} has leverage 1: the model fits it exactly.",
            "Use HC1, or exclude that row.",
        )
    return 1 / (np.sqrt(slack) if name == "HC2" else slack)


def _clusters(model: Model) -> tuple[Indices, int]:
    assert model.clustering is not None
    column = model.sample.value(model.clustering)
    if not isinstance(column, Numbers | Categories):
        raise UserError("Clusters must be one column.")
    levels, groups = distinct(column.values) if isinstance(column, Numbers) else renumbered(column.codes)
    if len(levels) < 2:
        raise UserError(
            f"{model.kind.cluster} puts all these rows in one cluster, and clustered errors need two.",
            "Cluster by another column, or use HC1.",
        )
    return groups.astype(np.intp, copy=False), len(levels)
