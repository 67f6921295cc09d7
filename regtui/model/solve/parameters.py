"""R's coefficients from the working ones: which columns are aliased, and what that leaves to the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.formula.codings import multiplier
from regtui.formula.terms import Term
from regtui.model.design.layout import Layout
from regtui.model.solve.factorisation import Root
from regtui.work import cached_property

DUST = 1e-9  # a smaller share of a combination of columns is the solver's own rounding
MANY_LEVELS = 12


class Aliasing(NamedTuple):
    """The aliased columns, and for each a zero combination of R's columns in which it has weight 1."""

    columns: Indices
    combinations: Matrix

    def with_all_from(self, first: int) -> "Aliasing":
        """These columns are aliased too, for want of rows. Their combinations are left at zero."""
        columns = np.append(self.columns, np.arange(first, len(self.combinations)))
        combinations = np.zeros((len(self.combinations), len(columns)), order="F")
        combinations[:first, : len(self.columns)] = self.combinations[:first]
        return Aliasing(columns, combinations)


@dataclass(frozen=True, eq=False)
class Parameters:
    layout: Layout
    aliasing: Aliasing
    root: Root
    working: Vector
    shift: float

    @cached_property
    def kept(self) -> Mask:
        kept = np.ones(self.layout.width, dtype=bool)
        kept[self.aliasing.columns] = False
        return kept

    def reported(self, working: Matrix, shift: float = 0.0) -> Matrix:
        """From working coefficients to R's, with zero for an aliased column, along the first axis."""
        out = self.layout.uncentre(working)
        if shift:
            out[self.layout.unit] += shift
        aliased, null = self.aliasing
        if aliased.size and out.size:
            moving = out[aliased].reshape(len(aliased), -1).any(axis=1)
            out -= null[:, moving] @ out[aliased[moving]]
        return out

    @cached_property
    def coefficients(self) -> Vector:
        return np.where(self.kept, self.reported(self.working, self.shift), np.nan)

    @cached_property
    def loadings(self) -> Matrix:
        """J, with cov(β) = σ²JJ′. Tests work from J itself, since JJ′ has its condition number squared."""
        return self.reported(self.root.matrix())


def in_written_order(layout: Layout, working: Matrix, norms: Vector, tolerances: Vector) -> Aliasing:
    """As in R, the later column loses. `working` has the solver's zero combinations, in its own order."""
    if not working.size:
        return Aliasing(np.empty(0, np.intp), working)
    null = layout.uncentre(working)
    sizes = np.where(norms > 0, norms, np.inf)[:, None]
    noise = np.maximum(tolerances, DUST * (np.abs(working) * norms[:, None]).max(axis=0))
    # The column that the solver found aliased has weight 1, and stays however little of it is left.
    null[(np.abs(null) <= noise / sizes) & (null != 1)] = 0
    return _reduced(null, np.arange(layout.width)[::-1], noise)


def sparing_factors(layout: Layout, written: Aliasing, norms: Vector) -> Aliasing | None:
    """What a factor's levels explain loses to the factor, even if it was written first.

    Otherwise one level's dummy would go, and leave a coefficient that only compares that level with the rest.
    None if the written order already does that.
    """
    explained = sorted({column for found in _explained(layout, written, norms) for column in found.tolist()})
    if not explained:
        return None
    others = np.setdiff1d(np.arange(layout.width), explained)
    null = written.combinations.copy()
    return _reduced(null, np.append(others, explained)[::-1], np.linalg.norm(null * norms[:, None], axis=0))


def _explained(layout: Layout, written: Aliasing, norms: Vector) -> Iterator[Indices]:
    """Columns that are constant within the levels of a factor that has lost a column of its own."""

    def levels_of(term: Term) -> int:
        """0 unless the term is made of factors only."""
        plain = all(node in layout.levels and not multiplier(node) for node in term)
        return int(np.prod([len(layout.levels[node]) for node in term])) if plain else 0

    if not written.columns.size:
        return
    for factor, own in layout.columns.items():
        levels = levels_of(factor) if len(factor) == 1 else 0
        if not levels or not (losing := np.isin(written.columns, own)).any():
            continue
        # Outside the factor and the constant, a column is explained if some zero combination has it alone.
        outside = written.combinations[:, losing] * norms[:, None]
        outside[own] = 0
        if layout.unit is not None:
            outside[layout.unit] = 0
        alone = _spanned_axes(outside)
        for term, at in layout.columns.items() if alone.any() else ():
            if not levels_of(term) or (
                levels > max(MANY_LEVELS, levels_of(term))
                and (alone[at] | np.isin(at, written.columns)).all()
            ):
                yield at[alone[at]]


def _spanned_axes(vectors: Matrix) -> Mask:
    """For each row, whether the columns span the vector that is 1 there and 0 elsewhere."""
    rows, spanned = np.flatnonzero(vectors.any(axis=1)), np.zeros(len(vectors), dtype=bool)
    if len(rows):
        block = vectors[np.ix_(rows, np.flatnonzero(vectors.any(axis=0)))]
        basis, strengths, _ = np.linalg.svd(block / np.linalg.norm(block, axis=0), full_matrices=False)
        spanned[rows] = np.sum(basis[:, strengths > DUST] ** 2, axis=1) > 1 - DUST
    return spanned


def _reduced(null: Matrix, losers_first: Indices, noise: Vector) -> Aliasing:
    """Gauss–Jordan elimination of the zero combinations, in place, with pivots in this order."""
    lost = np.full(null.shape[1], -1)
    for column in losers_first[np.count_nonzero(null, axis=1)[losers_first] > 0].tolist():
        holders = np.flatnonzero(null[column])
        candidates = holders[lost[holders] < 0]
        if not candidates.size:
            continue
        pivot = candidates[np.argmax(np.abs(null[column, candidates]) / (noise[candidates] + 1e-300))]
        lost[pivot] = column
        if null[column, pivot] != 1:
            null[:, pivot] /= null[column, pivot]
        if (others := holders[holders != pivot]).size:
            change = np.outer(null[:, pivot], null[column, others])
            left = null[:, others] - change
            null[:, others] = np.where(np.abs(left) <= DUST * np.abs(change), 0, left)
    order = np.argsort(lost)
    return Aliasing(lost[order], null[:, order])
