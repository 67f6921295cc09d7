"""One model against another, and only like with like."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regtui.errors import UserError
from regtui.formula.terms import Formula, Term
from regtui.model.design.matrix import Design
from regtui.model.inference.anova import restriction
from regtui.model.inference.covariance import Covariance
from regtui.model.solve.fit import Model
from regtui.model.solve.products import products

MOST_COLUMNS_TRIED = 4_000


class Nested(NamedTuple):
    statistic: float
    df: int
    p_value: float


def mismatch(a: Model, b: Model) -> str:
    """What keeps the two likelihoods from being compared; empty if nothing does."""
    if a.formula.response != b.formula.response:
        return "responses"
    if a.source is not b.source and not (a.n == b.n and np.array_equal(a.y, b.y)):
        return "data"
    if a.sample.key == b.sample.key and a.source is b.source:
        return ""
    if a.n != b.n or not np.array_equal(a.sample.rows, b.sample.rows):
        return "rows"
    if not np.array_equal(a.y, b.y):
        return "responses"
    first, second = (1.0 if model.sample.weights is None else model.sample.weights for model in (a, b))
    return "" if np.all(first == second) else "weights"


def aic_change(model: Model, formula: Formula) -> float:
    """How AIC would move under another formula; NaN if that changes the rows, fails or fits perfectly."""
    try:
        other = Model(model.sample.selection, formula, model.sample.weighting, model.kind)
        if other.sample.key != model.sample.key or other.layout.width > max(
            MOST_COLUMNS_TRIED, model.layout.width
        ):
            return np.nan
        if any(len(levels) == other.n for levels in other.layout.levels.values()):
            return np.nan
        if other.solution.perfect or model.solution.perfect:
            return np.nan
        return other.information() - model.information()
    except UserError:
        return np.nan


def nested_test(small: Model, cov: Covariance) -> Nested | None:
    """The F test of `small` against the covariance's model, on the same rows; None unless it is nested.

    Nesting is judged from the columns, not the terms, so `x` is found within `poly(x, 2)` and `factor(x)`.
    """
    inner, outer = small.solution, cov.model.solution
    if inner.rank >= outer.rank:
        return None
    if (extra := _extra_terms(small, cov.model)) is not None:
        estimates, loadings = restriction(cov.model, extra)
        statistic, p = cov.f_test(estimates, loadings)
        return Nested(statistic, len(estimates), p)
    width = outer.design.width
    moved = [replace(part, key=("inner", part.key), at=part.at + width) for part in inner.design.parts]
    gram = products(Design([*outer.design.parts, *moved], small.n), outer.root_weights)
    within = outer.root.transposed(inner.root.transposed(gram[width:, :width]).T)
    slack = 1e-10 + 1e-14 * inner.factored.condition * outer.factored.condition
    if (np.abs(1 - np.sum(within**2, axis=0)) > slack).any():
        return None
    beyond = np.linalg.qr(within, mode="complete").Q[:, inner.rank :].T
    effects = outer.factored.effects
    if small.layout.unit is None:  # then the constant taken off the response is part of what is tested
        ones = outer.weighted(outer.weighted(np.ones(small.n)))
        effects = effects + outer.shift * outer.root.transposed(outer.design.cross(ones))
    statistic, p = cov.f_test(beyond @ effects, beyond)
    return Nested(statistic, len(beyond), p)


def _extra_terms(small: Model, large: Model) -> list[Term] | None:
    """What `large` adds, if it has the very columns of `small`. That spares a pass over the rows."""
    inner, outer = small.layout.choices, large.layout.choices
    alike = small.source is large.source and small.sample.key == large.sample.key
    if alike and small.formula.intercept == large.formula.intercept and inner.items() <= outer.items():
        return [term for term in outer if term not in inner]
    return None
