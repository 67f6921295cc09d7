"""A fitted model. Whatever has a value for each row is worked out when first asked for."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from regtui.data.columns import Vector
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Name, Node
from regtui.formula.terms import Formula
from regtui.model.design.layout import Layout
from regtui.model.design.sample import Sample
from regtui.model.design.selection import Selection
from regtui.model.inference.error_kind import ErrorKind
from regtui.model.solve.fitted import FittedRows
from regtui.model.solve.solution import Solution
from regtui.work import LONG

Kept = TypeVar("Kept")

LEVERAGE_TOLERANCE = 1e-10
PER_ROW = ("residuals", "fitted", "weighted_residuals", "leverage", "standardised", "cooks_distance")


def expression(text: str, selection: Selection) -> Node | None:
    """Weights, clusters or colours. A column's exact name needs no backticks there."""
    if not text.strip():
        return None
    return Name(text) if selection.store.source.has(text) else parse_expression(text)


class Model:
    def __init__(
        self,
        selection: Selection,
        formula: Formula,
        weights: Node | None,
        kind: ErrorKind,
        complete: Any = (),
    ) -> None:
        self.formula, self.kind, self.source = formula, kind, selection.store.source
        self.clustering = expression(self.kind.cluster, selection)
        for variable in formula.removed:  # a misspelt `- name` must not pass for done
            if isinstance(variable, Name) and not self.source.has(variable.name):
                selection.evaluate(variable)
        nodes = [formula.response, *formula.variables, *filter(None, [self.clustering]), *complete]
        self.sample = Sample(selection, nodes, weights)
        self.y = self.sample.response(formula.response).values
        self.n = self.sample.size
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, work_out: Callable[["Model"], Kept]) -> Kept:
        """Keep a result that other modules derive from this model for as long as the model is kept."""
        if key not in self._remembered:
            self._remembered[key] = work_out(self)
        return self._remembered[key]  # type: ignore[no-any-return]

    def forget(self) -> None:
        self._remembered = {}
        self._forget_rows()

    def _forget_rows(self) -> None:
        for name in PER_ROW:
            vars(self).pop(name, None)

    def _take_over_rows(self) -> None:
        """On long data one model at a time keeps its results for each row.

        They are quick to work out again, and memory just freed is far quicker to fill than memory never used.
        """
        store = self.sample.store
        if self.n >= LONG and (holder := store.find("holder")) is not self:
            if holder:
                holder._forget_rows()
            store.put("holder", self, 0)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.formula, self.sample)

    @cached_property
    def solution(self) -> Solution:
        return Solution(self.layout, self.y, self.sample.root_weights, self.formula.response)

    @property
    def predictors(self) -> list[str]:
        """The columns of the data on the right side."""
        return [name for name in self.formula.predictors if self.source.has(name)]

    @property
    def df(self) -> int:
        return self.n - self.solution.rank

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.solution.rss / self.df)) if self.df else np.nan

    @property
    def tss(self) -> float:
        """About the mean if there is an intercept, else about zero."""
        solution = self.solution
        if self.formula.intercept and solution.rank == 1:
            return solution.rss
        uncentred = 0 if self.formula.intercept else solution.mean**2 * solution.total_weight
        return max(solution.rss, float(solution.centred_squares[-1] + uncentred))

    @property
    def r_squared(self) -> float:
        return 1 - self.solution.rss / self.tss if self.tss else np.nan

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.n - self.formula.intercept) / self.df if self.df else np.nan

    @cached_property
    def log_likelihood(self) -> float:
        weights = self.sample.weights
        precision = 0.0
        if weights is not None:
            precision = self.sample.store.keep(
                ("log weights", self.sample.key), lambda: float(np.log(weights).sum())
            )
        with np.errstate(divide="ignore"):
            return float(precision - self.n * (np.log(2 * np.pi * self.solution.rss / self.n) + 1)) / 2

    def information(self, penalty: float = 2) -> float:
        """AIC, or with a penalty of log n, BIC. σ counts as a parameter, as in R."""
        return -2 * self.log_likelihood + penalty * (self.solution.rank + 1)

    @cached_property
    def residuals(self) -> Vector:
        self._take_over_rows()
        return self.solution.residuals(self.solution.working)

    @cached_property
    def fitted(self) -> Vector:
        return self.y - self.residuals

    @cached_property
    def weighted_residuals(self) -> Vector:
        """√w·e, which has the same variance in every row."""
        return self.solution.weighted(self.residuals)

    @cached_property
    def leverage(self) -> Vector:
        self._take_over_rows()
        basis, root = self.solution.factored.orthonormal(self.solution.design)
        h = basis.quadratic(root.inverse())
        if self.sample.weights is not None:
            h *= self.sample.weights
        # Rounding leaves h just short of 1, which would turn 0/0 into a plausible number.
        h[h > 1 - max(LEVERAGE_TOLERANCE, 1e-14 * min(self.solution.factored.condition, 1e3) ** 2)] = 1
        return h.clip(min=0, out=h)

    @cached_property
    def standardised(self) -> Vector:
        """√w·e / (σ √(1 - h)); NaN where h = 1, and everywhere if the residuals are only rounding."""
        scale = 1 - self.leverage
        np.sqrt(scale, out=scale)
        scale[scale == 0] = np.nan
        scale *= np.nan if self.solution.perfect else self.sigma
        return np.divide(self.weighted_residuals, scale, out=scale)

    @cached_property
    def cooks_distance(self) -> Vector:
        """D = r² h / (p (1 - h))."""
        distance = 1 - self.leverage
        distance *= self.solution.rank or np.nan
        np.divide(self.standardised, distance, out=distance)
        distance *= self.standardised
        distance *= self.leverage
        return distance

    absorbed, within_r_squared = None, np.nan

    def __getattr__(self, name: str) -> Any:
        if name in ("rank", "rss", "perfect", "mean", "total_weight", "centred_squares", "gram"):
            return getattr(self.solution, name)
        raise AttributeError(name)

    @property
    def on_hand(self) -> FittedRows:
        return FittedRows(self)

    def reduce(self, task: Any, merge: Any = None, names: Any = ()) -> Any:
        return task(self.on_hand)

    def stream(self, task: Any, names: Any = ()) -> Any:
        yield task(self.on_hand)

    def residual_quartiles(self) -> Vector:
        return np.quantile(self.weighted_residuals, [0, 0.25, 0.5, 0.75, 1])

    def durbin_watson(self) -> float:
        e = self.weighted_residuals
        return float(np.sum(np.diff(e) ** 2) / (e @ e))

    def component(self, b: Vector) -> Vector:
        return self.layout.design(centred=False).times(np.nan_to_num(b))

    def added_variable(self, column: int) -> Vector:
        solution = self.solution
        row = solution.loadings[column]
        return solution.weighted(solution.design.times(solution.root.times(row / (row @ row))))

    def regress(self, task: Any) -> Any:
        spans = self.layout.unit is not None
        layout = self.layout if spans else Layout(replace(self.formula, intercept=True), self.sample)
        found = Solution(layout, task(self.on_hand), None)
        return SimpleNamespace(rss=found.rss, tss=found.centred_squares[-1], rank=found.rank)

    def refit(
        self, formula: Formula | None = None, kind: ErrorKind | None = None, complete: Any = ()
    ) -> "Model":
        sample = self.sample
        return Model(sample.selection, formula or self.formula, sample.weighting, kind or self.kind, complete)

    def same_rows(self, other: "Model") -> bool:
        return np.array_equal(self.sample.rows, other.sample.rows)

    def row_label(self, position: int) -> str:
        """The label of a row of the data, or else its number."""
        label = self.sample.label
        return self.source.column(label).text(position) if label else str(position + 1)

    def row_name(self, position: int) -> str:
        """'Afghanistan (row 11)', or 'row 11'."""
        return (
            f"{self.row_label(position)} (row {position + 1})" if self.sample.label else f"row {position + 1}"
        )
