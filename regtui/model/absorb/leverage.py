"""The part of a row's leverage that comes from the absorbed effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.absorb.schur import EffectSolver
from regtui.work import spread

MOST_LEVELS = 4_000  # in all effects but the widest, for S must be inverted whole
CELLS = 2**21  # worked on at once


@dataclass(frozen=True, eq=False)
class EffectLeverage:
    """d′(Δ′WΔ)⁻d for a row d of the dummies Δ, in the terms of `schur`: 1/D + (r − c)′S⁻(r − c).

    Here r marks the row's levels of the other effects, and c is the mean of r in its level of the widest.
    """

    inverse_widest: Vector
    starts: Sequence[int] = ()  # of each other effect's levels
    means: Any = None  # D⁻¹C
    inverse: Matrix | None = None  # of S

    @staticmethod
    def of(solver: EffectSolver) -> "EffectLeverage":
        if not solver.others:
            return EffectLeverage(solver.inverse_widest)
        from scipy import sparse

        inverse = solver.root @ solver.root.T
        means = sparse.diags_array(solver.inverse_widest) @ solver.links(solver.others)
        starts = [places.start for places in solver.places.values()]
        return EffectLeverage(solver.inverse_widest, starts, means.tocsr(), inverse)

    def __call__(self, codes: Sequence[Indices]) -> Vector:
        widest, inverse = codes[0], self.inverse
        out = self.inverse_widest.take(widest)
        if inverse is None:
            return out
        levels = [own + start for own, start in zip(codes[1:], self.starts, strict=True)]
        for a in levels:
            for b in levels:
                out += inverse[a, b]
        order = np.argsort(widest, kind="stable")
        present, firsts, places = np.unique(widest[order], return_index=True, return_inverse=True)
        firsts, step = np.append(firsts, len(order)), max(1, CELLS // len(inverse))

        def add_means(start: int) -> None:
            some = slice(firsts[start], firsts[min(start + step, len(present))])
            rows, own, means = order[some], places[some] - start, self.means[present[start : start + step]]
            mixed = means @ inverse
            squares = means.multiply(mixed).sum(axis=1)
            out[rows] += squares[own] - 2 * sum(mixed[own, each[rows]] for each in levels)

        spread(add_means, range(0, len(present), step))
        return out
