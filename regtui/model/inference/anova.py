"""Tests of whole terms, and how much their overlap inflates their variance."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.errors import UserError
from regtui.formula.codings import event_of
from regtui.formula.syntax import Node
from regtui.formula.terms import Term, label
from regtui.model.design.layout import Layout
from regtui.model.fits.fit import Model
from regtui.model.inference.distributions import f_tail
from regtui.model.inference.estimate import Estimate
from regtui.model.solve.elimination import Remainder, set_aside, sum_of_squares, whitened
from regtui.model.solve.factorisation import triangle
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
    terms = fit.model.formula.terms
    interactions = [term for term in terms if len(term) > 1]

    def lost(term: Term) -> Vector:
        if not interactions and not fit.kept[fit.model.layout.columns[term]].any():
            return np.zeros(3)  # wholly aliased, as most terms are if there are more columns than rows
        containing = [
            other for other in interactions if all(node in other for node in term) and other != term
        ]
        together = _lost(fit, *fit.restriction([*containing, term]))
        return together - _lost(fit, *fit.restriction(containing)) if containing else together

    return _tests(fit, map(lost, terms))


def partial(fit: Estimate) -> TermTests:
    """Type III: each term after all others, as if every factor were coded to sum to zero.

    That tests the term's contrasts with other factors averaged equally, and other numbers at zero.
    """
    layout = fit.model.layout
    alike: dict[frozenset[Node], list[Term]] = {}  # terms by their numbers
    for term, columns in layout.columns.items():
        alike.setdefault(frozenset(term) - set(_codings(layout, term)), []).append(term)
        if len(term) > 1 and not fit.kept[columns].all():
            raise UserError(
                f"Type III tests are not defined here: {label(term)} has aliased columns, "
                "as when a combination of levels never occurs.",
                "Use type 2.",
            )
    entangled = np.count_nonzero(fit.aliasing.combinations, axis=1)

    def lost(term: Term) -> Vector:
        own = _codings(layout, term)
        contrasted = {node for node, coding in own.items() if coding.shape[1] < len(coding)}
        sharing = [other for other in alike[frozenset(term) - set(own)] if contrasted.issubset(other)]
        if sharing == [term]:
            return _lost(fit, *fit.restriction([term]))
        columns = np.concatenate([layout.columns[other] for other in sharing])
        if entangled[columns].any():
            return np.zeros(3)
        weights = np.hstack([_share_of(layout, term, other) for other in sharing])
        return _lost(fit, weights @ fit.coefficients[columns], weights @ fit.loadings[columns])

    return _tests(fit, map(lost, layout.columns))


def _codings(layout: Layout, term: Term) -> dict[Node, Matrix]:
    """For each factor of a term, its levels × its columns. An i() is taken as it stands, like a number."""
    found = {}
    for node, coding in zip(term, layout.codings[term], strict=True):
        if coding and not event_of(node):
            levels = np.arange(len(layout.levels[node]))
            found[node] = np.equal.outer(levels, coding.kept) if coding.matrix is None else coding.matrix
    return found


def _share_of(layout: Layout, tested: Term, other: Term) -> Matrix:
    """The weights that the type III hypothesis of one term gives to the coefficients of another."""
    own, theirs = _codings(layout, tested), _codings(layout, other)
    widths = dict(zip(other, map(len, layout.choices[other]), strict=True))
    parts = {}  # for each variable: the tested term's columns × the other's
    for node in dict.fromkeys([*other, *tested]):
        if node in own:
            by_level = theirs.get(node, np.ones((len(own[node]), 1))).astype(float)
            has_every_level = own[node].shape[1] == len(by_level)
            parts[node] = by_level if has_every_level else by_level[1:] - by_level[0]
        else:
            parts[node] = theirs[node].mean(axis=0)[None] if node in theirs else np.eye(widths[node])
    # In a term's columns the first variable changes fastest. The rows are put in the tested term's order.
    weights = reduce(np.kron, reversed(parts.values()))
    rows = np.arange(len(weights)).reshape([len(part) for part in parts.values()], order="F")
    order = [list(parts).index(node) for node in dict.fromkeys([*tested, *other])]
    return np.asarray(weights[rows.transpose(order).ravel()], dtype=float)


def _lost(fit: Estimate, estimates: Vector, loadings: Matrix) -> Vector:
    """The df, the sum of squares and Wald's statistic for holding these estimates at zero."""
    checkpoint()
    model = fit.model
    if not len(estimates):
        return np.zeros(3)
    squares = sum_of_squares(estimates, loadings, len(model.solution.root.at))
    if model.kind.robust:
        return np.array([len(estimates), squares, fit.wald(estimates, loadings)])
    return np.array([len(estimates), squares, squares / model.sigma**2 if model.sigma else np.nan])


def _tests(fit: Estimate, losses: Iterable[Vector]) -> TermTests:
    lost = np.array(list(losses)).reshape(-1, 3)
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
