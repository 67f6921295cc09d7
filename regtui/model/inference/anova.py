"""Tests of whole terms, and how much their overlap inflates their variance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.formula.terms import Term
from regtui.model.inference.covariance import Covariance
from regtui.model.inference.distributions import f_tail
from regtui.model.solve.elimination import Remainder, set_aside, sum_of_squares, whitened
from regtui.model.solve.factorisation import triangle
from regtui.model.solve.fit import Model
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
    rest = _without_anchor(model, backwards)
    squares[backwards[~rest.aside]] = whitened(rest.estimates, rest.loadings) ** 2
    if rest.aside.any():
        # Setting the anchor aside put it after the later terms. In either order they explain as much.
        last = backwards[rest.aside][0]
        later = backwards[backwards > last]
        together = rest.squares + squares[later].sum()
        squares[later] = whitened(solution.coefficients[later], solution.loadings[later]) ** 2
        squares[last] = max(0.0, together - squares[later].sum())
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
                sumsq[i] += sign * sum_of_squares(estimates, loadings, len(model.solution.root.at))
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
    slopes = np.flatnonzero(solution.kept)[int(model.formula.intercept) :]
    rest = _without_anchor(model, slopes)
    loadings = solution.loadings[slopes[~rest.aside]]
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    inverse = np.asarray(np.linalg.inv(triangle((rest.loadings / lengths).T)), dtype=float)

    def log_volume(rows: Matrix) -> float:
        return float(np.log(np.abs(triangle(rows.T).diagonal())).sum())

    def inflation(own: Mask) -> float:
        # A term and all the others together share one GVIF, so take the side that is whole, or smaller.
        other = own[rest.aside].any() or (not rest.aside.any() and 2 * own.sum() > len(own))
        side = own[~rest.aside] != other
        return float(np.exp(2 * (log_volume(loadings[side] / lengths[side]) + log_volume(inverse[side]))))

    groups = [np.isin(slopes, at) for at in model.layout.columns.values()]
    gvif = np.array([inflation(own) if own.any() else np.inf for own in groups])
    return gvif, np.array([own.sum() for own in groups], dtype=np.intp)


def _without_anchor(model: Model, columns: Indices) -> Remainder:
    """These coefficients, with those of the anchor's term set aside if they are many."""
    solution, at = model.solution, model.solution.root.at
    return set_aside(
        solution.coefficients[columns], solution.loadings[columns], len(at), np.isin(columns, at)
    )
