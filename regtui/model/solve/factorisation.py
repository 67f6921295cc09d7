"""The inverse root of X′WX, by Cholesky where that keeps the digits and by QR where it does not.

The widest factor, the anchor, is swept out first: its columns never overlap, so its block is diagonal, and
the cost of a fit hardly grows with its levels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.cholesky import inverse_root
from regtui.model.design.matrix import EVERY, Blocks, Design, Rotated
from regtui.model.design.parts import Coded
from regtui.model.solve.equations import Equations, Passes
from regtui.work import cached_property, checkpoint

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

    def around(self, m: Matrix) -> Matrix:
        """L′ML."""
        half = self.transposed(m)
        return np.hstack([half.take(self.at, axis=1) * self.scale, half @ self.thin])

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
class OrthonormalBasis:
    """The columns to compute statistics from, and the root that makes them orthonormal.

    They are the design's own, unless its products would lose digits: then it is rotated first.
    """

    root: Root
    rotation: Root | None = None

    def of(self, design: Design) -> Design:
        if self.rotation is None:
            return design
        at, anchor = self.rotation.at, None
        if len(at) and (part := _part_holding(design, at[0])):
            anchor = replace(part, at=np.arange(len(at)), cells=part.cells[np.isin(part.at, at)])
        return Rotated(design, self.rotation.thin, anchor, len(at))

    @cached_property
    def inverse(self) -> Matrix:
        return self.root.inverse()


def _part_holding(design: Design, column: int) -> Coded | None:
    return next((part for part in design.coded if column in part.at), None)


@dataclass(frozen=True, eq=False)
class Factored:
    root: Root
    null: Matrix  # a column for each combination of the design's columns that is zero
    effects: Vector  # the response in the orthonormal basis
    condition: float
    by_qr: bool = False

    @cached_property
    def basis(self) -> OrthonormalBasis:
        if not self.by_qr:
            return OrthonormalBasis(self.root)
        places, rest = np.arange(len(self.root.at)), self.root.thin.shape[1]
        identity = np.eye(len(places) + rest, rest, -len(places))
        return OrthonormalBasis(Root(places, self.root.scale, identity), self.root)


@dataclass(frozen=True, eq=False)
class Problem:
    """The Equations have the model's `width` columns, then the response; `gram` holds their products."""

    anchor: Indices  # the columns of the widest factor, if any is coded
    width: int
    reach: int  # the columns from here to the response take no part
    gram: Matrix
    tolerance: Callable[[Matrix], Vector]  # how far from zero rounding can leave each combination of columns
    passes: Passes

    @cached_property
    def norms(self) -> Vector:
        return np.sqrt(self.gram.diagonal()[: self.width])

    @cached_property
    def anchored(self) -> Indices:
        return self.anchor[self.norms[self.anchor] > 0]

    @cached_property
    def rest(self) -> Indices:
        """The other columns that are not empty, then the response."""
        others = self.norms > 0
        others[self.anchored] = False
        return np.append(np.flatnonzero(others), self.width)

    def swept(self) -> Matrix:
        """The combinations that make each of `rest`, less its mean within each of the anchor's levels."""
        out = np.zeros((len(self.gram), len(self.rest)))
        out[self.rest, np.arange(len(self.rest))] = 1
        out[self.anchored] = (
            -self.gram[np.ix_(self.anchored, self.rest)] / self.norms[self.anchored, None] ** 2
        )
        return out

    def factored(self, thin: Matrix, null: Matrix, effects: Vector, by_qr: bool = False) -> Factored:
        at, empty = self.anchored, np.flatnonzero(self.norms[: self.reach] == 0)
        nothing = np.zeros((self.width, len(empty)))
        nothing[empty, np.arange(len(empty))] = 1
        root = Root(at, 1 / self.norms[at], thin[: self.width])
        # The root of the largest variance inflation is within a small factor of the scaled condition number.
        condition = float(np.max(np.linalg.norm(root.thin, axis=1) * self.norms, initial=1))
        effects = np.append(self.gram[at, self.width] * root.scale, effects)
        return Factored(root, np.hstack([null[: self.width], nothing]), effects, condition, by_qr)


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


def _vanish(problem: Problem, null: Matrix, root: Root) -> bool:
    """Whether the suspects are all aliased. Two passes over one random mixture of them settle that."""
    shares = np.random.default_rng(0).uniform(1, 2, null.shape[1])
    mixture = null @ (shares / problem.tolerance(null[: problem.width]))
    pull = problem.passes(partial(_products_with, mixture))
    mixture[: problem.width] -= root.times(root.transposed(pull[: problem.width]))
    return bool(problem.passes(partial(_squares_of, mixture)) < 1)


def _products_with(combination: Vector, equations: Equations) -> Vector:
    column = equations.weighted(equations.design.times(combination))
    return equations.design.cross(equations.weighted(column))


def _squares_of(combination: Vector, equations: Equations) -> float:
    column = equations.weighted(equations.design.times(combination))
    return float(column @ column)


def _by_qr(problem: Problem) -> Factored:
    swept = problem.swept()
    if len(problem.anchored):  # long sums leave the means a little off, and that must not pass for a residual
        drift = problem.passes(partial(_anchor_sums, problem.anchored, swept))
        swept[problem.anchored] -= drift / problem.norms[problem.anchored, None] ** 2
    r = problem.passes(partial(_blocked_triangle, swept), _stacked)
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


def _anchor_sums(anchored: Indices, combinations: Matrix, equations: Equations) -> Matrix:
    anchor = _part_holding(equations.design, anchored[0])
    assert anchor is not None
    weights = equations.weighted(equations.weighted(np.ones(equations.design.rows)))
    sums = Rotated(equations.design, combinations).group_sums(weights, anchor.codes_in(EVERY), anchor.size)
    return sums.T[anchor.cells[np.isin(anchor.at, anchored)]]


def _stacked(*triangles: Matrix) -> Matrix:
    return triangle(np.vstack(triangles))


def _blocked_triangle(combinations: Matrix, equations: Equations) -> Matrix:
    """R for √w·XB: each slab of rows is reduced while it is in cache, and then their triangles are."""
    columns = combinations.shape[1]
    slab = max(1024, 8 * columns)

    def reduce(blocks: Blocks) -> Matrix:
        r = np.empty((0, columns))
        for rows, block in blocks:
            if equations.root is not None:
                block *= equations.root[rows]
            whole = block.shape[1] // slab * slab
            slabs = triangle(block.T[:whole].reshape(-1, slab, columns)).reshape(-1, columns)
            r = _stacked(r, slabs, block.T[whole:])
        return r

    return _stacked(*Rotated(equations.design, combinations).sweep(reduce))
