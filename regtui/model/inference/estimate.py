"""All that a view may know of a fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.formula.terms import Term
from regtui.model.design.matrix import Design
from regtui.model.inference.covariance import Covariance, covariance
from regtui.model.solve.fit import Model


@dataclass(frozen=True, eq=False)
class Estimate(Covariance):
    remarks: tuple[str, ...] = ()
    clusters: tuple[int, ...] = ()

    @property
    def names(self) -> list[str]:
        return self.model.layout.names

    @property
    def coefficients(self) -> Vector:
        return self.model.solution.coefficients

    @property
    def kept(self) -> Mask:
        return self.model.solution.kept

    @property
    def aliasing(self) -> tuple[Indices, Matrix]:
        return self.model.solution.aliasing

    @property
    def loadings(self) -> Matrix:
        return self.model.solution.loadings

    @cached_property
    def errors(self) -> Vector:  # type: ignore[override]
        return self.coefficient_errors()

    def table(self, level: float) -> dict[str, Vector]:
        return self.inference(self.coefficients, self.errors, level)

    def covariance(self, at: Indices | None = None) -> Matrix:
        return self.between(self.loadings if at is None else self.loadings[at])

    def restriction(self, terms: Iterable[Term]) -> tuple[Vector, Matrix]:
        """The estimates and loadings that are zero if these terms can be left out of the model."""
        model, solution = self.model, self.model.solution
        at = np.concatenate([np.empty(0, np.intp), *(model.layout.columns[term] for term in terms)])
        aliased, null = solution.aliasing
        null = null[:, ~np.isin(aliased, at)]
        at = at[solution.kept[at]]
        estimates, loadings = solution.coefficients[at], solution.loadings[at]
        sizes = np.where(solution.norms[at] > 0, solution.norms[at], 1)
        null = null[at][:, null[at].any(axis=0)] * sizes[:, None]
        if null.size:
            left, strengths, _ = np.linalg.svd(null / np.linalg.norm(null, axis=0))
            testable = left[:, np.count_nonzero(strengths > 1e-9) :].T * sizes
            return testable @ estimates, testable @ loadings
        return estimates, loadings

    def test(self, terms: Iterable[Term]) -> tuple[float, int, float]:
        estimates, loadings = self.restriction(terms)
        f, p = self.f_test(estimates, loadings)
        return f, len(estimates), p

    @cached_property
    def overall(self) -> tuple[float, int, float]:
        return self.test(self.model.formula.terms)

    def combine(self, rows: Matrix, level: bool = True) -> tuple[Vector, Matrix]:
        solution = self.model.solution
        blank = np.where(solution.determined(rows @ solution.factored.null), 0, np.nan)
        shift = solution.shift if level else 0.0
        return rows @ solution.working + shift + blank, solution.root.transposed(rows.T).T + blank[:, None]

    def predict(self, design: Design, errors: bool = True) -> tuple[Vector, Vector, Mask]:
        solution = self.model.solution
        undetermined = np.zeros(design.rows, dtype=bool)
        if solution.factored.null.size:
            undetermined = ~solution.determined(design.times(solution.factored.null).T)
        blank = np.where(undetermined, np.nan, 0)
        fitted = design.times(solution.working) + solution.shift + blank
        return fitted, blank + (self.row_errors(design) if errors else np.nan), undetermined


def estimate(model: Model) -> Estimate:
    found = model.remember("covariance", covariance)
    clusters = (found.df + 1,) if model.kind.cluster else ()
    return Estimate(model, found.middle, found.df, found.description, clusters=clusters)
