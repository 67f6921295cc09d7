"""R's `step` in both directions, from the whole formula and within it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.errors import UserError, suggestion
from regtui.formula.terms import Term
from regtui.model.fits.fit import Model
from regtui.work import checkpoint

CRITERIA = ("AIC", "BIC")
LEAST_GAIN = 1e-7  # in the criterion, as in R
ALIASED = 1e-9  # a column with less than this share of its variation left adds nothing


class Change(NamedTuple):
    """One change, and the model after it. The first step is the whole model, and has no term."""

    term: Term
    added: bool
    rank: int
    rss: float
    criterion: float


@dataclass(frozen=True, eq=False)
class Selected:
    model: Model
    path: list[Change]


class _Scores(Protocol):
    def after_each(self, terms: Indices) -> Matrix:
        """A row of rank and RSS for each term, were it alone dropped or added."""

    def toggle(self, term: int) -> None:
        """Drop the term, or add it."""


def select(whole: Model, criterion: str) -> Selected:
    """Every model is judged on the rows of the whole one."""
    if criterion not in CRITERIA:
        raise UserError(f"There is no criterion '{criterion}'.", suggestion(criterion, CRITERIA, "Criteria"))
    if whole.perfect or not whole.df:
        raise UserError(
            f"The whole model fits perfectly, so {criterion} cannot rank its parts.",
            "Start from fewer terms than there are rows.",
        )
    penalty = 2.0 if criterion == "AIC" else float(np.log(whole.n))
    if _columns_stay_the_same(whole):
        found = _search(whole, penalty, _Sweeps(whole))
        # Sweeping squares the condition number. The real fit at the end shows whether that did harm.
        if np.isclose(found.model.information(penalty), found.path[-1].criterion, rtol=1e-9, atol=1e-4):
            return found
    return _search(whole, penalty, _Refits(whole))


def _search(whole: Model, penalty: float, scores: _Scores) -> Selected:
    terms = whole.formula.terms
    contains = _containment(terms)
    inside = np.ones(len(terms), dtype=bool)
    path = [Change((), False, whole.rank, whole.rss, whole.information(penalty))]
    while True:
        checkpoint()
        # No term goes while one that contains it stays, and none comes before those that it contains.
        droppable = inside & ~contains[inside].any(axis=0)
        addable = ~inside & ~contains[:, ~inside].any(axis=1)
        choices = np.concatenate([np.flatnonzero(droppable), np.flatnonzero(addable)])
        if not choices.size:
            break
        rank, rss = scores.after_each(choices).T
        criteria = path[0].criterion + whole.n * np.log(rss / whole.rss) + penalty * (rank - whole.rank)
        idle = rank == path[-1].rank
        if (aliased := np.flatnonzero(idle & inside[choices])).size:
            best = aliased[-1]  # as in R, a term that adds no column goes first
        else:
            criteria[idle] = np.inf
            best = np.argmin(criteria)
            if not criteria[best] < path[-1].criterion - LEAST_GAIN:
                break
        term = int(choices[best])
        scores.toggle(term)
        inside[term] = not inside[term]
        path.append(Change(terms[term], bool(inside[term]), int(rank[best]), rss[best], criteria[best]))
    return Selected(_submodel(whole, inside), path)


def _submodel(whole: Model, inside: Mask) -> Model:
    formula = replace(
        whole.formula, terms=tuple(compress(whole.formula.terms, inside)), removed=(), remarks=()
    )
    return whole.refit(formula, complete=(*whole.complete, *whole.sample.gaps))


def _containment(terms: Sequence[Term]) -> Mask:
    """True at [i, j] if term i has every variable of term j, and more."""
    contains = np.zeros((len(terms), len(terms)), dtype=bool)
    sets = [frozenset(term) for term in terms]
    for i, outer in enumerate(sets):
        if len(outer) > 1:
            contains[i] = [inner < outer for inner in sets]
    return contains


def _columns_stay_the_same(whole: Model) -> bool:
    """Whether each term has the same columns in every model on the way.

    A factor in a term loses a level if the rest of that term lies within another. If that other can leave,
    or there is no intercept, the factor may get its level back.
    """
    formula, factors = whole.formula, whole.layout.levels
    if factors and not whole.has_constant:
        return False
    terms = {frozenset(term) for term in formula.terms}
    for term in terms:
        for rest in (term - {node} for node in term if node in factors):
            if rest and rest not in terms and any(rest < other and other != term for other in terms):
                return False
    return True


class _Refits:
    """Fits each model, from the cross-products that the whole one left in the cache."""

    def __init__(self, whole: Model) -> None:
        self.whole = whole
        self.inside = np.ones(len(whole.formula.terms), dtype=bool)

    def after_each(self, terms: Indices) -> Matrix:
        found = np.full((len(terms), 2), np.inf)
        for row, term in zip(found, terms, strict=True):
            inside = self.inside.copy()
            inside[term] = not inside[term]
            if inside.any() or self.whole.has_constant:
                model = _submodel(self.whole, inside)
                row[:] = model.rank, model.rss
        return found

    def toggle(self, term: int) -> None:
        self.inside[term] = not self.inside[term]


class _Sweeps:
    """Goodnight's (1979) sweep operator on the cross-products of the columns and the response.

    With the model's columns swept, the matrix holds -(X′X)⁻¹ among them, their coefficients beside every
    other column, and the cross-products of the residuals among the rest. The response is last.
    """

    def __init__(self, whole: Model) -> None:
        solution = whole.solution
        aliased, null = solution.aliasing
        self.columns = list(whole.layout.columns.values())
        self.first = np.array([columns[0] for columns in self.columns], dtype=np.intp)
        self.single = np.array([len(columns) == 1 for columns in self.columns], dtype=bool)
        self.inside = np.ones(whole.layout.width, dtype=bool)
        self.swept = solution.kept.copy()  # inside, and not aliased
        self.other_rank = whole.rank - int(self.swept.sum())  # of the absorbed effects

        # The whole fit is that matrix with every column swept, so nothing needs inverting.
        self.matrix = np.zeros((whole.layout.width + 1, whole.layout.width + 1))
        loadings = np.where(self.swept[:, None], solution.loadings, 0)
        self.matrix[:-1, :-1] = -loadings @ loadings.T
        self.matrix[:-1, aliased] = -null * self.swept[:, None]
        self.matrix[aliased, :-1] = self.matrix[:-1, aliased].T
        self.matrix[-1] = self.matrix[:, -1] = np.append(np.nan_to_num(solution.coefficients), whole.rss)

        # What each column has that no other has. An aliased one is measured by those that it repeats.
        variation = np.zeros(whole.layout.width)
        variation[self.swept] = -1 / self.matrix.diagonal()[:-1][self.swept]
        variation[: int(whole.layout.intercept)] = 0
        variation[aliased] = (null**2 * variation[:, None]).max(axis=0, initial=0)
        self.floor = np.where(variation > 0, ALIASED * variation, np.inf)

    def after_each(self, terms: Indices) -> Matrix:
        rank, matrix = self.other_rank + int(self.swept.sum()), self.matrix
        # An aliased column may step into the place of one that leaves.
        waiting = np.flatnonzero(self.inside & ~self.swept & np.isfinite(self.floor))

        # For one column, either way, RSS falls by m[j, y]² / m[j, j], and m[j, j] is negative if it is in.
        at = self.first[terms]
        pivots = matrix[at, at]
        moves = self.swept[at] | (~self.inside[at] & (pivots > self.floor[at]))
        fall = matrix[at, -1] ** 2 / np.where(moves, pivots, np.inf)
        found = np.column_stack([rank + np.where(moves, np.sign(pivots), 0), matrix[-1, -1] - fall])

        for row in np.flatnonzero(~self.single[terms] | (waiting.size > 0)):
            own = self.columns[terms[row]]
            at = np.concatenate([own, np.setdiff1d(waiting, own)])
            block, swept = matrix[np.ix_([*at, -1], [*at, -1])], self.swept[at]
            _toggle(block, np.arange(len(own)), self.inside[at], swept, self.floor[at])
            found[row] = rank + int(swept.sum()) - int(self.swept[at].sum()), block[-1, -1]
        return found

    def toggle(self, term: int) -> None:
        _toggle(self.matrix, self.columns[term], self.inside, self.swept, self.floor)


def _toggle(matrix: Matrix, columns: Indices, inside: Mask, swept: Mask, floor: Vector) -> None:
    """Move these columns out of the model or into it, changing `matrix`, `inside` and `swept` in place."""
    inside[columns] = ~inside[columns]
    for column in np.flatnonzero(swept & ~inside).tolist():
        _sweep(matrix, column, -1)
        swept[column] = False
    for column in np.flatnonzero(inside & ~swept).tolist():
        if matrix[column, column] > floor[column]:
            _sweep(matrix, column, 1)
            swept[column] = True


def _sweep(matrix: Matrix, column: int, direction: int) -> None:
    """Sweep the column in if `direction` is 1, and out if it is -1."""
    pivot = matrix[column, column]
    ratios = matrix[column] / pivot
    matrix -= np.outer(ratios, matrix[column])
    matrix[column] = matrix[:, column] = direction * ratios
    matrix[column, column] = -1 / pivot
