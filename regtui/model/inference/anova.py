"""Tests of whole terms, and how much their overlap inflates their variance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.errors import UserError
from regtui.formula.codings import event_of
from regtui.formula.syntax import Call, Name, Node
from regtui.formula.terms import Term, label
from regtui.model.inference.distributions import f_tail
from regtui.model.inference.estimate import Estimate, estimate
from regtui.model.solve.elimination import Remainder, set_aside, sum_of_squares, whitened
from regtui.model.solve.factorisation import triangle
from regtui.model.solve.fit import Model
from regtui.work import checkpoint


class TermTests(NamedTuple):
    """One entry for each term."""

    df: Indices
    sumsq: Vector
    statistic: Vector
    p_value: Vector


def sequential(model: Model) -> TermTests:
    """Type I: each term after those before it. Always classical."""
    written = model.solution.as_written
    kept, coefficients, loadings = written.kept, written.coefficients, written.loadings
    # From the last coefficient back, each whitened estimate squares to its sequential sum of squares.
    backwards = np.flatnonzero(kept)[::-1]
    squares = np.zeros(len(kept))
    rest = _without_anchor(model, coefficients, loadings, backwards)
    squares[backwards[~rest.aside]] = whitened(rest.estimates, rest.loadings) ** 2
    if rest.aside.any():
        # Setting the anchor aside put it after the later terms. In either order they explain as much.
        last = backwards[rest.aside][0]
        later = backwards[backwards > last]
        together = rest.squares + squares[later].sum()
        squares[later] = whitened(coefficients[later], loadings[later]) ** 2
        squares[last] = max(0.0, together - squares[later].sum())
    columns = model.layout.columns.values()
    df = np.array([kept[at].sum() for at in columns], dtype=np.intp)
    sumsq = np.array([squares[at].sum() for at in columns])
    with np.errstate(all="ignore"):
        f = sumsq / df / model.sigma**2
    return TermTests(df, sumsq, f, f_tail(f, df, model.df))


def marginal(fit: Estimate) -> TermTests:
    """Type II: each term after all others that do not contain it."""
    holding: dict[Node, set[Term]] = {}
    for term in fit.model.formula.terms:
        for node in term:
            holding.setdefault(node, set()).add(term)
    relatives = []
    for term in fit.model.formula.terms:
        containing = set.intersection(*(holding[node] for node in term)) - {term}
        relatives.append(sorted(containing, key=fit.model.formula.terms.index))
    return _each_term(fit, relatives)


def partial(fit: Estimate) -> TermTests:
    """Type III: each term after all others, with factors coded to sum to zero whatever the formula says."""
    model, terms = fit.model, fit.model.formula.terms
    # The coding matters only to a factor in an interaction.
    crossed = {node for term in terms if len(term) > 1 for node in term}
    recoded: dict[Node, Node] = {
        node: Call("C", (node, Name("contr.sum")))
        for node in model.layout.levels
        if node in crossed and not event_of(node)
    }
    if recoded:
        coded = tuple(tuple(recoded.get(node, node) for node in term) for term in terms)
        fit = estimate(model.refit(replace(model.formula, terms=coded)))
    for term, columns in zip(terms, fit.model.layout.columns.values(), strict=True):
        if len(term) > 1 and not fit.kept[columns].all():
            raise UserError(
                f"Type III tests are not defined here: {label(term)} has aliased columns, "
                "as when a combination of levels never occurs.",
                "Use type 2.",
            )
    return _each_term(fit, [[] for _ in terms])


def _each_term(fit: Estimate, left_out: Sequence[Sequence[Term]]) -> TermTests:
    """Test each term in the model that lacks its `left_out` terms. Robust errors make these Wald tests."""
    model = fit.model

    def lost_without(terms: Sequence[Term]) -> Vector:
        """The df, the sum of squares and Wald's statistic for leaving these terms out."""
        estimates, loadings = fit.restriction(terms) if terms else (np.empty(0), np.empty((0, 0)))
        if not len(estimates):
            return np.zeros(3)
        squares = sum_of_squares(estimates, loadings, len(model.solution.root.at))
        wald = fit.wald(estimates, loadings) if model.kind.robust else squares / np.float64(model.sigma**2)
        return np.array([len(estimates), squares, wald])

    lost = np.zeros((len(left_out), 3))
    with np.errstate(all="ignore"):
        for i, (term, others) in enumerate(zip(model.formula.terms, left_out, strict=True)):
            checkpoint()
            lost[i] = lost_without([*others, term]) - lost_without(others)
    df = lost[:, 0].astype(np.intp)
    lost[df == 0] = np.nan
    _, sumsq, wald = lost.clip(min=0).T
    return TermTests(df, sumsq, wald / df, f_tail(wald / df, df, fit.df))


def before_event(fit: Estimate, term: Term) -> tuple[float, int, float] | None:
    """F, its df and p, for the periods of an `i()` term before its last reference; None if it has none."""
    layout = fit.model.layout
    if len(term) > 1 or not event_of(term[0]):
        return None
    (periods,) = layout.choices[term]
    references = set(range(len(layout.levels[term[0]]))).difference(periods)
    earlier = layout.columns[term][np.array(periods) < max(references, default=0)]
    earlier = earlier[fit.kept[earlier]]
    if not earlier.size:
        return None
    f, p = fit.f_test(fit.coefficients[earlier], fit.loadings[earlier])
    return f, len(earlier), p


def variance_inflation(model: Model) -> tuple[Vector, Indices]:
    """Fox and Monette's GVIF of each term, and its df.

    With V the slopes' covariance and 1 a term's own rows and columns, GVIF = det(V₁₁) · det((V⁻¹)₁₁).
    V = JJ′, so each determinant is the squared volume of some rows: of J, and of a root of V⁻¹.
    """
    solution = model.solution
    owners = np.full(model.layout.width, -1)
    for index, columns in enumerate(model.layout.columns.values()):
        owners[columns] = index
    slopes = np.flatnonzero(solution.kept & (owners >= 0))
    df = np.bincount(owners[slopes], minlength=len(model.formula.terms))
    gvif = np.full(len(df), np.inf)
    if not slopes.size:
        return gvif, df
    rest = _without_anchor(model, solution.coefficients, solution.loadings, slopes)
    remaining = slopes[~rest.aside]
    lengths = np.linalg.norm(solution.loadings[remaining], axis=1, keepdims=True)
    root = solution.loadings[remaining] / lengths
    inverse_root = np.asarray(np.linalg.inv(triangle((rest.loadings / lengths).T)), dtype=float)

    set_aside_terms = set(owners[slopes[rest.aside]].tolist())
    for index in np.flatnonzero(df).tolist():
        rows = owners[remaining] == index
        # All the other terms together have the same GVIF as this one. Use them if they are whole, or fewer.
        is_most = not set_aside_terms and 2 * df[index] > len(slopes)
        if index in set_aside_terms or is_most:
            rows = ~rows
        gvif[index] = np.exp(2 * (_log_volume(root[rows]) + _log_volume(inverse_root[rows])))
    return gvif, df


def _log_volume(rows: Matrix) -> float:
    return float(np.log(np.abs(triangle(rows.T).diagonal())).sum())


def _without_anchor(model: Model, coefficients: Vector, loadings: Matrix, columns: Indices) -> Remainder:
    """These coefficients, with those of the widest factor set aside if they are many."""
    anchor = model.solution.root.at
    return set_aside(coefficients[columns], loadings[columns], len(anchor), np.isin(columns, anchor))
