"""The covariance of a fit in its orthonormal basis, where even an ill-conditioned model keeps its digits.

A *loading* is a row of CJ: an estimate Cβ as a combination of that basis. All of this is plain data.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError
from regtui.figures import count
from regtui.model.design.matrix import Design, Rotated
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.sandwich import Meat, robust_meat
from regtui.model.solve.elimination import restricted, sum_of_squares
from regtui.model.solve.factorisation import OrthonormalBasis
from regtui.work import cached_property

SINGULAR = 1e-10
CANCELLED = 1e-13  # a smaller share of the terms that it is summed from is rounding
UNEVEN = 1e-6  # the ratio of the least variance to the greatest, below which the least has lost digits
MOST_RECOMPUTED, MOST_OPERATIONS = 200, 2e10  # columns, and rows × columns², for which it is worked out again


class Covariance(Protocol):
    def between(self, loadings: Matrix) -> Matrix: ...

    def variances(self, loadings: Matrix) -> Vector:
        """NaN for one that is zero but for rounding."""

    def row_variances(self, design: Design) -> Vector:
        """Of the fitted value in each row of a working design."""

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        """e′V⁻¹e; NaN where V is singular."""


def standard_errors(variances: Vector) -> Vector:
    """Rounding can leave a variance of zero just below it."""
    return np.sqrt(np.maximum(variances, 0.0))


def _squares(rows: Matrix) -> Vector:
    squares: Vector = np.einsum("ij,ij->i", rows, rows)
    return squares


@dataclass(frozen=True, eq=False)
class Classical:
    """σ²I."""

    basis: OrthonormalBasis
    sigma: float

    def between(self, loadings: Matrix) -> Matrix:
        return self.sigma**2 * (loadings @ loadings.T)

    def variances(self, loadings: Matrix) -> Vector:
        return self.sigma**2 * _squares(loadings)

    def row_variances(self, design: Design) -> Vector:
        return self.sigma**2 * self.basis.of(design).quadratic(self.basis.inverse)

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        squares = sum_of_squares(estimates, loadings, len(self.basis.root.at))
        return squares / self.sigma**2 if self.sigma**2 else np.nan


@dataclass(frozen=True, eq=False)
class Sandwich:
    """M, the middle of the sandwich. Rounding alone may give a unit loading the standard error `noise`."""

    basis: OrthonormalBasis
    middle: Matrix
    noise: float
    repaired: bool = False  # then it is good to fewer digits

    def between(self, loadings: Matrix) -> Matrix:
        return loadings @ self.middle @ loadings.T

    def variances(self, loadings: Matrix, times_middle: Matrix | None = None) -> Vector:
        mixed = loadings @ self.middle if times_middle is None else times_middle
        variances: Vector = np.einsum("ij,ij->i", mixed, loadings)
        terms = np.abs(loadings) @ np.sqrt(np.abs(self.middle.diagonal()))
        return np.where(
            variances
            < self.noise**2 * _squares(loadings) + (UNEVEN if self.repaired else CANCELLED) * terms**2,
            np.nan,
            variances,
        )

    @cached_property
    def _in_columns(self) -> Matrix:
        return self.basis.root.times(self.basis.root.times(self.middle).T)

    def row_variances(self, design: Design) -> Vector:
        return self.basis.of(design).quadratic(self._in_columns)

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        z, a = restricted(estimates, loadings, len(self.basis.root.at), self.middle)
        try:
            # With a border of z, the last row of the factor is z whitened: numpy has no triangular solver.
            lower = np.linalg.cholesky(np.block([[a, z[:, None]], [z, np.array(1e300)]]))
        except np.linalg.LinAlgError:
            return np.nan
        typical = float(np.median(self.middle.diagonal()))
        least = max((UNEVEN if self.repaired else SINGULAR) * typical, self.noise**2)
        return float(lower[-1, :-1] @ lower[-1, :-1]) if (lower.diagonal() ** 2 > least).all() else np.nan


@dataclass(frozen=True, eq=False)
class RootedSandwich:
    """M = FF′, for variances so uneven that M itself would round the small ones away."""

    basis: OrthonormalBasis
    root: Matrix
    noise: float

    def between(self, loadings: Matrix) -> Matrix:
        turned = loadings @ self.root
        return turned @ turned.T

    def variances(self, loadings: Matrix) -> Vector:
        variances = _squares(loadings @ self.root)
        return np.where(variances < self.noise**2 * _squares(loadings), np.nan, variances)

    def row_variances(self, design: Design) -> Vector:
        columns = self.basis.of(design)
        variances = Rotated(columns, self.basis.root.times(self.root)).quadratic(np.eye(len(self.root)))
        return np.where(variances < self.noise**2 * columns.quadratic(self.basis.inverse), np.nan, variances)

    def wald(self, estimates: Vector, loadings: Matrix) -> float:
        q, r = np.linalg.qr(loadings.T)
        left, strengths, _ = np.linalg.svd(q.T @ self.root, full_matrices=False)
        if not strengths.min() > self.noise:
            return np.nan
        return float(np.sum((left.T @ np.linalg.solve(r.T, estimates) / strengths) ** 2))


class Robust(NamedTuple):
    covariance: Sandwich | RootedSandwich
    middle: Matrix
    meat: Meat
    repaired: int = 0  # how many negative eigenvalues were raised to zero


def robust_covariance(model: Model) -> Robust:
    if model.kind.lags >= model.n:
        raise UserError(
            f"Newey–West needs fewer lags than rows, and there are {count(model.kind.lags, 'lag')} for "
            f"{model.n:,} rows.",
            f"Try HAC:{usual_lags(model.n)}.",
        )
    basis, noise = model.fitter.basis, model.solution.noise
    meat = robust_meat(model, _orthonormal)
    middle = basis.root.around(meat.matrix)
    size, ways = len(middle), len(meat.clusters)
    affordable = 0 < size <= MOST_RECOMPUTED and model.sample.size * size**2 <= MOST_OPERATIONS
    if size and (affordable or ways > 1):
        variances, axes = np.linalg.eigh(middle)
        negative = int(np.count_nonzero(variances < -max(SINGULAR * variances[-1], noise**2)))
        if ways > 1 and negative:
            middle = _repaired(model, middle)
            return Robust(Sandwich(basis, middle, noise, repaired=True), middle, meat, negative)
        if affordable and variances[0] < max(UNEVEN * variances[-1], noise**2):
            # Along its own axes, the small variances are summed from small scores and keep their digits.
            turned = robust_meat(model, partial(_turned, basis.root.times(axes))).matrix
            return Robust(RootedSandwich(basis, axes @ _root(turned), noise), middle, meat)
    return Robust(Sandwich(basis, middle, noise), middle, meat)


def _orthonormal(rows: FittedRows) -> Design:
    return rows.fitter.basis.of(rows.design)


def _turned(axes: Matrix, rows: FittedRows) -> Design:
    return Rotated(_orthonormal(rows), axes)


def _root(matrix: Matrix) -> Matrix:
    """F with FF′ = M, as exact in the small rows and columns as in the large."""
    scale = np.sqrt(matrix.diagonal().clip(min=0))
    divisor = np.where(scale > 0, scale, np.inf)
    variances, axes = np.linalg.eigh(matrix / divisor / divisor[:, None])
    root: Matrix = scale[:, None] * axes * np.sqrt(variances.clip(min=0))
    return root


def _repaired(model: Model, middle: Matrix) -> Matrix:
    """As fixest does, raise to zero the negative eigenvalues of the coefficients' own covariance."""
    loadings = model.solution.loadings[model.solution.kept]
    variances, axes = np.linalg.eigh(loadings @ middle @ loadings.T)
    lift = np.linalg.solve(loadings, axes[:, variances < 0] * np.sqrt(-variances[variances < 0]))
    return np.asarray(middle + lift @ lift.T)


def usual_lags(n: int) -> int:
    """Newey and West's rule of thumb."""
    return min(n - 1, int(4 * (n / 100) ** (2 / 9)))


def advised_errors(model: Model) -> str:
    """The kind to suggest for unequal variance. HC3 does not exist where a row has leverage 1."""
    return "HC3" if model.leverage.max() < 1 else "HC1"
