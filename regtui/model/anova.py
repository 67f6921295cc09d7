"""Tests of whole terms, and how much their overlap inflates their variance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.formula.terms import Term
from regtui.model.covariance import Covariance, whitened
from regtui.model.distributions import f_tail
from regtui.model.factor import triangle
from regtui.model.fit import Model
from regtui.work import checkpoint


class TermTests(NamedTuple):
    df: Indices
    sumsq: Vector
    statistic: Vector
    p_value: Vector


def overall_test(cov: Covariance) -> tuple[float, int, float]:
    """F, its numerator df and p, for all coefficients but the intercept."""
    model, solution = cov.model, cov.model.solution
    df = solution.rank - model.formula.intercept
    if not df or not model.df:
        return np.nan, df, np.nan
    if cov.middle is None:
        with np.errstate(all="ignore"):
            f = float(np.float64(model.tss - solution.rss) / df / model.sigma**2)
        return f, df, float(f_tail(f, df, model.df))
    f, p = cov.f_test(*restriction(model, model.formula.terms))
    return f, df, p


def restriction(model: Model, terms: Iterable[Term]) -> tuple[Vector, Matrix]:
    """The estimates and loadings that are zero if these terms can be left out of the model.

    With aliasing that is fewer than their columns, for another term may stand in for part of them.
    """
    solution = model.solution
    at = np.concatenate([np.empty(0, np.intp), *(model.layout.columns[term] for term in terms)])
    aliased, null = solution.aliasing
    null = null[:, ~np.isin(aliased, at)]
    at = at[solution.kept[at]]
    estimates, loadings = solution.coefficients[at], solution.loadings[at]
    sizes = np.where(solution.norms[at] > 0, solution.norms[at], 1)  # centring leaves nothing of a constant
    null = null[at][:, null[at].any(axis=0)] * sizes[:, None]
    if null.size:
        left, strengths, _ = np.linalg.svd(null / np.linalg.norm(null, axis=0))
        testable = left[:, np.count_nonzero(strengths > 1e-9) :].T * sizes
        return testable @ estimates, testable @ loadings
    return estimates, loadings


def sequential(model: Model) -> TermTests:
    """Type I: each term after those before it. Always classical."""
    solution = model.solution
    backwards = np.flatnonzero(solution.kept)[::-1]
    squares = np.zeros(model.layout.width)
    squares[backwards] = whitened(solution.coefficients[backwards], solution.loadings[backwards]) ** 2
    columns = model.layout.columns.values()
    df = np.array([solution.kept[at].sum() for at in columns], dtype=np.intp)
    sumsq = np.array([squares[at].sum() for at in columns])
    with np.errstate(all="ignore"):
        f = sumsq / df / model.sigma**2
    return TermTests(df, sumsq, f, f_tail(f, df, model.df))


def marginal(cov: Covariance) -> TermTests:
    """Type II: each term after all others that do not contain it. Robust errors make these Wald tests."""
    model = cov.model
    sets = {term: set(term) for term in model.formula.terms}
    df, sumsq, wald = np.zeros(len(sets), np.intp), np.zeros(len(sets)), np.zeros(len(sets))
    for i, term in enumerate(sets):
        checkpoint()
        relatives = [other for other in sets if sets[other] > sets[term]]
        for sign, terms in ((1, [*relatives, term]), (-1, relatives)):
            estimates, loadings = restriction(model, terms)
            if len(estimates):
                df[i] += sign * len(estimates)
                sumsq[i] += sign * np.sum(whitened(estimates, loadings) ** 2)
                wald[i] += 0 if cov.middle is None else sign * cov.wald(estimates, loadings)
    sumsq = np.where(df > 0, sumsq.clip(min=0), np.nan)
    with np.errstate(all="ignore"):
        f = np.where(
            df > 0, (sumsq / model.sigma**2 if cov.middle is None else wald.clip(min=0)) / df, np.nan
        )
    return TermTests(df, sumsq, f, f_tail(f, df, cov.df))


def variance_inflation(model: Model) -> tuple[Vector, Indices]:
    """Fox and Monette's GVIF and its df: det(V₁₁)·det((V⁻¹)₁₁), with V the slopes' covariance."""
    solution = model.solution
    slopes = solution.kept.copy()
    slopes[0] &= not model.formula.intercept
    loadings = solution.loadings[slopes]
    r = triangle((loadings / np.linalg.norm(loadings, axis=1, keepdims=True)).T)
    inverse, places = np.asarray(np.linalg.inv(r), float), np.cumsum(slopes) - 1
    groups = [places[at[solution.kept[at]]] for at in model.layout.columns.values()]

    def log_volume(columns: Matrix) -> float:
        return float(np.log(np.abs(triangle(columns).diagonal())).sum())

    def inflation(at: Indices) -> float:
        # A term and all the others together share one GVIF, so take the smaller side.
        side = at if 2 * len(at) <= len(r) else np.setdiff1d(np.arange(len(r)), at)
        return float(np.exp(2 * (log_volume(r[:, side]) + log_volume(inverse[side].T)))) if side.size else 1.0

    gvif = np.array([inflation(at) if at.size else np.inf for at in groups])
    return gvif, np.array([len(at) for at in groups], dtype=np.intp)
