"""The inverse root of X′WX, by Cholesky where that keeps the digits and by QR where it does not.

The widest factor, the anchor, is swept out first: its columns never overlap, so its block is diagonal, and
the cost of a fit hardly grows with its levels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.design.matrix import Blocks, Coded, Design, Rotated
from regtui.work import checkpoint

SUSPECT = 1e-9  # a scaled pivot below this cannot be told from zero in cross-products
QR_ABOVE = 1e3  # Cholesky's errors grow as the square of the condition number


@dataclass(frozen=True, eq=False)
class Root:
    """L, which makes the columns of √w·XL orthonormal: `scale` on the anchor's columns `at`, then `thin`."""

    at: Indices
    scale: Vector
    thin: Matrix

    @property
    def rank(self) -> int:
        return len(self.at) + len(self.thin.T)

    def times(self, z: Matrix) -> Matrix:
        """Lz."""
        out = self.thin @ z[len(self.at) :]
        out[self.at] += (z[: len(self.at)].T * self.scale).T
        return out

    def transposed(self, v: Matrix) -> Matrix:
        """L′v."""
        return np.concatenate([(v[self.at].T * self.scale).T, self.thin.T @ v])

    def matrix(self) -> Matrix:
        out = np.zeros((len(self.thin), self.rank))
        out[self.at, np.arange(len(self.at))] = self.scale
        out[:, len(self.at) :] = self.thin
        return out

    def inverse(self) -> Matrix:
        """LL′, an inverse of X′WX."""
        out = self.thin @ self.thin.T
        out[self.at, self.at] += self.scale**2
        return out


@dataclass(frozen=True, eq=False)
class Factored:
    root: Root
    null: Matrix  # a column for each combination of the design's columns that is zero
    effects: Vector  # the response in the orthonormal basis
    condition: float
    anchor: Coded | None
    by_qr: bool = False

    def orthonormal(self, design: Design) -> tuple[Design, Root]:
        """The design and root to compute statistics from: rotated if its own products would lose digits."""
        if not self.by_qr:
            return design, self.root
        places, rest = np.arange(len(self.root.at)), self.root.thin.shape[1]
        anchor = None
        if self.anchor:
            part = next(part for part in design.coded if part.key == self.anchor.key)
            anchor = replace(part, at=places, cells=part.cells[np.isin(part.at, self.root.at)])
        identity = np.eye(len(places) + rest, rest, -len(places))
        return Rotated(design, self.root.thin, anchor), Root(places, self.root.scale, identity)


@dataclass(frozen=True, eq=False)
class Problem:
    """`design` has the model's `width` columns, then the response; `gram` holds its products."""

    design: Design
    width: int
    root_weights: Vector | None
    gram: Matrix
    tolerance: Callable[[Matrix], Vector]  # how far from zero rounding can leave each combination of columns

    @cached_property
    def norms(self) -> Vector:
        return np.sqrt(self.gram.diagonal()[: self.width])

    @cached_property
    def anchor(self) -> Coded | None:
        factors = [part for part in self.design.coded if part.values is None]
        return max(factors, key=lambda part: len(part.at), default=None)

    @cached_property
    def anchored(self) -> Indices:
        return np.empty(0, np.intp) if self.anchor is None else self.anchor.at[self.norms[self.anchor.at] > 0]

    @cached_property
    def rest(self) -> Indices:
        """The other columns that are not empty, then the response."""
        others = self.norms > 0
        others[self.anchored] = False
        return np.append(np.flatnonzero(others), self.width)

    def weighted(self, v: Matrix) -> Matrix:
        return v if self.root_weights is None else v * self.root_weights

    def swept(self) -> Matrix:
        """The combinations that make each of `rest`, less its mean within each of the anchor's levels."""
        out = np.zeros((self.design.width, len(self.rest)))
        out[self.rest, np.arange(len(self.rest))] = 1
        out[self.anchored] = (
            -self.gram[np.ix_(self.anchored, self.rest)] / self.norms[self.anchored, None] ** 2
        )
        return out

    def factored(self, thin: Matrix, null: Matrix, effects: Vector, by_qr: bool = False) -> Factored:
        at, empty = self.anchored, np.flatnonzero(self.norms == 0)
        nothing = np.zeros((self.width, len(empty)))
        nothing[empty, np.arange(len(empty))] = 1
        root = Root(at, 1 / self.norms[at], thin[: self.width])
        # The root of the largest variance inflation is within a small factor of the scaled condition number.
        condition = float(np.max(np.linalg.norm(root.thin, axis=1) * self.norms, initial=1))
        effects = np.append(self.gram[at, self.width] * root.scale, effects)
        return Factored(
            root, np.hstack([null[: self.width], nothing]), effects, condition, self.anchor, by_qr
        )


def factorise(problem: Problem) -> Factored:
    return _by_cholesky(problem) or _by_qr(problem)


def _by_cholesky(problem: Problem) -> Factored | None:
    swept, rest, at = problem.swept(), problem.rest, problem.anchored
    gram = problem.gram[np.ix_(rest, rest)] + problem.gram[np.ix_(rest, at)] @ swept[at]
    norms = problem.norms[rest[:-1]]
    inverse = inverse_root(gram[:-1, :-1] / np.outer(norms, norms)) / norms[:, None]
    suspects = np.flatnonzero(~inverse.any(axis=1))
    combinations = -inverse @ (inverse.T @ gram[:-1, suspects])
    combinations[suspects, np.arange(len(suspects))] = 1
    thin, null = swept[:, :-1] @ inverse, swept[:, :-1] @ combinations
    found = problem.factored(thin, null, inverse.T @ gram[:-1, -1])
    # A column of `thin` has length 1, so where rounding could make up that much, it may be nothing else.
    if found.condition > QR_ABOVE or (problem.tolerance(found.root.thin) >= 1).any():
        return None
    return found if not suspects.size or _vanish(problem, null, found.root) else None


def triangle(columns: Matrix) -> Matrix:
    """R of the Householder QR."""
    return np.asarray(np.linalg.qr(columns, mode="r"))


def inverse_root(gram: Matrix) -> Matrix:
    """Upper triangular L with L′GL = I, for G with a unit diagonal. A suspect has a zero row and no column.

    By halves, so that the work is in matrix products, and no native call runs for long.
    """
    size = len(gram)
    if size <= 64:
        try:
            lower = np.linalg.cholesky(gram)
            if (lower.diagonal() ** 2 > SUSPECT).all():
                return np.triu(np.linalg.inv(lower.T))
        except np.linalg.LinAlgError:
            pass
        if size == 1:
            return np.empty((1, 0))
    checkpoint()
    half = size // 2
    first = inverse_root(gram[:half, :half])
    overlap = first.T @ gram[:half, half:]
    second = inverse_root(gram[half:, half:] - overlap.T @ overlap)
    return np.block([[first, -first @ (overlap @ second)], [np.zeros((size - half, first.shape[1])), second]])


def _vanish(problem: Problem, null: Matrix, root: Root) -> bool:
    """Whether the suspects are all aliased. Two passes over one random mixture of them settle that."""
    shares = np.random.default_rng(0).uniform(1, 2, null.shape[1])
    mixture = null @ (shares / problem.tolerance(null[: problem.width]))
    pull = problem.design.cross(problem.weighted(problem.weighted(problem.design.times(mixture))))
    mixture[: problem.width] -= root.times(root.transposed(pull[: problem.width]))
    return bool(np.linalg.norm(problem.weighted(problem.design.times(mixture))) < 1)


def _by_qr(problem: Problem) -> Factored:
    swept = problem.swept()
    if problem.anchor:  # long sums leave the means a little off, and that must not pass for a residual
        drift = _anchor_sums(problem, problem.anchor, swept)
        swept[problem.anchored] -= drift / problem.norms[problem.anchored, None] ** 2
    r = _blocked_triangle(problem, swept)
    columns = swept.shape[1] - 1
    inverse, null = np.zeros((columns, columns)), []
    kept = 0
    for j in range(columns):
        checkpoint()
        combination = -inverse[:, :kept] @ r[:kept, j]
        combination[j] = 1
        below = r[kept:, j].copy()
        length = np.linalg.norm(below)
        if length <= problem.tolerance(swept[: problem.width, : j + 1] @ combination[: j + 1, None])[0]:
            null.append(combination)
            continue
        if below[1:].any():  # an aliased column was passed over, so reflect this one back onto the diagonal
            below[0] += np.copysign(length, below[0])
            r[kept:, j:] -= np.outer(below, below @ r[kept:, j:] * (2 / (below @ below)))
        inverse[:, kept] = combination / r[kept, j]
        kept += 1
    nulls = swept[:, :-1] @ np.reshape(null, (len(null), columns)).T
    return problem.factored(swept[:, :-1] @ inverse[:, :kept], nulls, r[:kept, -1], by_qr=True)


def _anchor_sums(problem: Problem, anchor: Coded, combinations: Matrix) -> Matrix:
    weights = problem.weighted(problem.weighted(np.ones(problem.design.rows)))
    sums = Rotated(problem.design, combinations, None).dense_sums(weights, anchor.codes, anchor.size)
    return sums.T[anchor.cells[problem.norms[anchor.at] > 0]]


def _blocked_triangle(problem: Problem, combinations: Matrix) -> Matrix:
    """R for √w·XB: each slab of rows is reduced while it is in cache, and then their triangles are."""
    columns = combinations.shape[1]
    slab = max(1024, 8 * columns)

    def reduce(blocks: Blocks) -> Matrix:
        r = np.empty((0, columns))
        for rows, block in blocks:
            if problem.root_weights is not None:
                block *= problem.root_weights[rows]
            whole = block.shape[1] // slab * slab
            slabs = triangle(block.T[:whole].reshape(-1, slab, columns)).reshape(-1, columns)
            r = triangle(np.vstack([r, slabs, block.T[whole:]]))
        return r

    return triangle(np.vstack(Rotated(problem.design, combinations, None).sweep(reduce)))
