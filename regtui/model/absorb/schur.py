"""The effects that best explain a column, from its sums by level.

With D the weights of the widest effect's levels, C their pairs with the other effects' levels, and B the
pairs among those, the normal equations are  D a + C b = s  and  C′a + B b = t.  Eliminating a leaves

    S b = t − C′D⁻¹s,   where  S = B − C′D⁻¹C  (the Schur complement).

Conjugate gradients solve that. No one way of running them suits every panel, so they start in the cheapest
and move to a dearer one when progress is slow.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regtui.data.columns import Matrix, Vector, empty_vector
from regtui.errors import UserError
from regtui.model.absorb.pairs import Pairs, is_dense
from regtui.model.cholesky import inverse_root
from regtui.work import LONG, cached_property, checkpoint, spread

ENOUGH, AIM = 1e-11, 1e-13  # the residual, as a share of the column's length
BRISK = 0.15  # while each step shrinks the residual this much, S is not worth forming
MOST_STEPS = 20_000
MOST_PRODUCTS = 400_000_000  # to form S
MOST_OPERATIONS = 2e11  # to factorise it
RIDGE = 1e-10  # S is singular, and this lets it be factorised all the same

Operator = Callable[[Vector], Vector]


@dataclass(frozen=True)
class Method:
    times: Operator  # by S
    precondition: Operator
    steps: int
    aim: float = AIM
    impatient: bool = False


@dataclass(eq=False)
class Attempt:
    """One column on its way to a solution."""

    length: float
    b: Vector
    residual: Vector
    solved: bool = False


def reciprocal(weights: Vector) -> Vector:
    """Zero for a level with no rows."""
    return np.divide(1.0, weights, out=np.zeros(len(weights)), where=weights > 0)


class EffectSolver:
    """The effects stand in order of width, the widest first."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self.inverse_widest = pairs, reciprocal(pairs.weights[0])
        self.others = range(1, len(pairs.weights))
        ends = np.cumsum([0, *(len(weights) for weights in pairs.weights[1:])]).tolist()
        self.places = {effect: slice(ends[effect - 1], ends[effect]) for effect in self.others}
        self.weights = np.concatenate([np.empty(0), *pairs.weights[1:]])
        self._sparse = [effect for effect in self.others if not is_dense(pairs.tables[0, effect])]
        self._level = 0  # of the first method that is still worth trying

    @property
    def nbytes(self) -> int:
        tables = self.pairs.tables.values()
        return sum(12 * table.size for table in tables) + 16 * sum(map(len, self.pairs.weights))

    def solve(self, sums: Sequence[Sequence[Vector]], lengths: Sequence[float]) -> list[list[Vector]]:
        """For each column, the value of every level of each effect."""
        if not self.others:
            inverse = self.inverse_widest
            return [[np.multiply(own[0], inverse, out=empty_vector(len(inverse)))] for own in sums]
        attempts = self._each(lambda i: self._start(sums[i], lengths[i]), range(len(sums)))
        for method in self._methods():
            going = [attempt for attempt in attempts if not attempt.solved]
            self._each(partial(self._iterate, method), going)
            if all(attempt.solved for attempt in going):
                return self._each(lambda i: self._finish(sums[i][0], attempts[i].b), range(len(sums)))
        raise UserError(
            "The absorbed effects did not converge: too few rows link their levels with each other.",
            "Absorb fewer effects or coarser ones, or use weights that differ less.",
        )

    def _each(self, task: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        return spread(task, items) if self.nbytes > 12 * LONG else [task(item) for item in items]

    def _start(self, sums: Sequence[Vector], length: float) -> Attempt:
        means = sums[0] * self.inverse_widest
        residual = np.concatenate([sums[k] - self.pairs.tables[0, k].T @ means for k in self.others])
        return Attempt(length, np.zeros(len(residual)), residual)

    def _finish(self, widest_sums: Vector, b: Vector) -> list[Vector]:
        rest = [b[self.places[effect]] for effect in self.others]
        explained = sum(self.pairs.tables[0, effect] @ own for effect, own in enumerate(rest, 1))
        return [(widest_sums - explained) * self.inverse_widest, *rest]

    def _iterate(self, method: Method, attempt: Attempt) -> None:
        """Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), from where the attempt stands."""
        b, r, scale = attempt.b, attempt.residual, reciprocal(self.weights)
        first = size = float(np.sqrt(r @ (r * scale)))
        direction, earlier = np.zeros(len(b)), np.inf
        for step in range(1, method.steps + 1):
            if size <= method.aim * attempt.length:
                break
            checkpoint()
            z = method.precondition(r)
            rz = float(r @ z)
            direction = z + rz / earlier * direction
            moved = method.times(direction)
            if not (curvature := float(direction @ moved)) > 0:
                break
            after = r - rz / curvature * moved
            new_size = float(np.sqrt(after @ (after * scale)))
            if new_size >= size and size <= ENOUGH * attempt.length:
                break  # only rounding is left, and chasing it would undo the rest
            b, r, size, earlier = b + rz / curvature * direction, after, new_size, rz
            if method.impatient and step >= 2 and size > first * BRISK ** (step - 1):
                break
        attempt.b, attempt.residual, attempt.solved = b, r, size <= ENOUGH * attempt.length

    def _methods(self) -> Iterator[Method]:
        by_weight = partial(np.multiply, reciprocal(self.weights))
        if self._sparse and self._level == 0:
            yield Method(self._unformed(), by_weight, MOST_STEPS, ENOUGH, impatient=True)
            self._level = 1
        if self._products_to_form() > MOST_PRODUCTS:
            yield Method(self._unformed(), by_weight, MOST_STEPS)
            return
        complement = self.complement
        diagonal = complement.diagonal()
        by_diagonal = partial(np.multiply, reciprocal(np.where(diagonal > 1e-12 * self.weights, diagonal, 0)))
        operations = self._ordering[1]
        if operations > MOST_OPERATIONS:
            yield Method(complement.dot, by_diagonal, MOST_STEPS)
            return
        if self._level < 2:
            # Factorising always works, at a known price. Spend about as much on plain steps before paying it.
            steps = 20 + int(operations / (8 * complement.nnz + 100_000))
            yield Method(complement.dot, by_diagonal, min(MOST_STEPS, steps))
            self._level = 2
        yield Method(complement.dot, self._factorised, MOST_STEPS // 100)

    @cached_property
    def _dense_part(self) -> Any:
        """S, but for the products of two sparse tables."""
        from scipy import sparse

        tables, blocks = self.pairs.tables, {}
        for k in reversed(self.others):
            scaled = None if k in self._sparse else tables[0, k] * self.inverse_widest[:, None]
            for j in self.others:
                if (j, k) not in blocks or (j in self._sparse and scaled is not None):
                    block = self._between(j, k)
                    if scaled is not None:
                        block = block - sparse.csr_array(tables[0, j].T @ scaled)
                    blocks[k, j], blocks[j, k] = block.T, block
        return sparse.block_array([[blocks[j, k] for k in self.others] for j in self.others], format="csr")

    def _between(self, j: int, k: int) -> Any:
        """A block of B."""
        from scipy import sparse

        if j == k:
            return sparse.diags_array(self.pairs.weights[j], format="csr")
        return sparse.csr_array(self.pairs.tables[j, k] if j < k else self.pairs.tables[k, j].T)

    def _unformed(self) -> Operator:
        rest = self._dense_part
        tables = [(self.pairs.tables[0, k], self.pairs.tables[0, k].T, self.places[k]) for k in self._sparse]

        def times(b: Vector) -> Vector:
            out: Vector = rest @ b
            means = sum(table @ b[places] for table, _, places in tables) * self.inverse_widest
            for _, transposed, places in tables:
                out[places] -= transposed @ means
            return out

        return times

    def _products_to_form(self) -> float:
        """It also lists each pair once, which makes every later product with the tables quicker."""
        degrees = np.zeros(len(self.inverse_widest))
        for effect in self._sparse:
            table = self.pairs.tables[0, effect] = self.pairs.tables[0, effect].tocsr()
            table.sum_duplicates()
            degrees += np.diff(table.indptr)
        return float(degrees @ degrees)

    @cached_property
    def complement(self) -> Any:
        if not self._sparse:
            return self._dense_part
        self._products_to_form()
        links = self.links(self._sparse)
        links.data = links.data * np.repeat(np.sqrt(self.inverse_widest), np.diff(links.indptr))
        return (self._dense_part - links.T.tocsr() @ links).tocsr()

    def links(self, effects: Sequence[int]) -> Any:
        """C, with zeros for the levels of any other effect."""
        from scipy import sparse

        tables = {effect: self.pairs.tables[0, effect] for effect in self.others}
        blocks = [sparse.csr_array(table if k in effects else table.shape) for k, table in tables.items()]
        return sparse.hstack(blocks, format="csr")

    @cached_property
    def _ordering(self) -> tuple[Any, float]:
        """An order of the levels that keeps S near its diagonal, and the work to factorise it so."""
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        # Levels that meet nearly all others, such as years, would tie everything together. They go last.
        links = np.diff(self.complement.indptr)
        crowded = links > max(100, 10 * np.sqrt(len(links)))
        quiet = np.flatnonzero(~crowded)
        if len(quiet):
            quiet = quiet[reverse_cuthill_mckee(self.complement[quiet][:, quiet], symmetric_mode=True)]
        order = np.append(quiet, np.flatnonzero(crowded))
        place = np.argsort(order)
        # A row of the factor fills in from its first entry on, and no further.
        linked = np.flatnonzero(links)
        firsts = np.minimum.reduceat(place[self.complement.indices], self.complement.indptr[linked])
        opened = np.bincount(np.minimum(firsts, place[linked]), minlength=len(links))
        heights = np.cumsum(opened - np.bincount(place[linked], minlength=len(links))).astype(float)
        return order, float(heights @ heights)

    @cached_property
    def _factorised(self) -> Operator:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        order = self._ordering[0]
        ridged = self.complement + sparse.diags_array(np.where(self.weights > 0, RIDGE * self.weights, 1))
        factors = splu(ridged[order][:, order].tocsc(), "NATURAL", 0, options={"SymmetricMode": True})
        back = np.argsort(order)
        return lambda r: factors.solve(r[order])[back]

    @cached_property
    def root(self) -> Matrix:
        """L, with LL′ an inverse of S and a column for each unit of its rank. For a few thousand levels."""
        scale = np.sqrt(reciprocal(self.weights))
        return inverse_root(self.complement.toarray() * scale * scale[:, None]) * scale[:, None]
