"""A design matrix that is never built, and the four operations that every statistic is made from.

Work goes by blocks of rows that fit the cache. Parts of one column are loaded into the block, where BLAS is
quickest; wider ones stay as factor codes, and are summed by code and read by gathering.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeVar

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector, empty_vector
from regtui.model.design.parts import Coded, DenseColumn, add_by, product
from regtui.model.design.tiles import multiplied
from regtui.work import runs, shares, spread

Result = TypeVar("Result")
Blocks = Iterator[tuple[slice, Matrix]]

EVERY = slice(None)
BLOCK_CELLS = 2**20
BLOCK_ROWS = 2048, 65_536  # the fewest and the most


class Design:
    def __init__(self, parts: Sequence[DenseColumn | Coded], rows: int, width: int | None = None) -> None:
        """With a `width`, any column that no part fills is zero."""
        self.parts, self.rows = parts, rows
        self.width = sum(len(part.at) for part in parts) if width is None else width
        self.dense = [part for part in parts if isinstance(part, DenseColumn)]
        self.coded = [part for part in parts if isinstance(part, Coded)]
        self.dense_at: Indices = np.array([part.at[0] for part in self.dense], dtype=np.intp)

    def load(self, rows: slice, out: Matrix) -> None:
        for part, line in zip(self.dense, out, strict=True):
            part.load(rows, line)

    def lines(self, rows: slice) -> Iterable[Vector]:
        """The dense columns one by one, for work that needs no block. They must not be changed."""
        return (part[rows] for part in self.dense)

    def with_factors_coded(self) -> "Design":
        """The columns of each narrow factor as one Coded part, which is quicker beside a single vector."""
        factors: dict[Hashable, list[DenseColumn]] = {}
        for part in self.dense:
            if part.codes is not None:
                factors.setdefault((id(part.codes), id(part.values), part.shift), []).append(part)
        if all(len(columns) == 1 for columns in factors.values()):
            return self
        others = [part for part in self.dense if part.codes is None]
        return Design([*others, *self.coded, *map(Coded.of, factors.values())], self.rows, self.width)

    def blocks(self, rows: slice, height: int = 0) -> Blocks:
        """(rows, dense columns × rows), which may be overwritten. `height` is the result's."""
        buffer = empty_vector(len(self.dense_at) * min(self._step(height), rows.stop - rows.start))
        for some in runs(rows, self._step(height)):
            shape = len(self.dense_at), some.stop - some.start
            block = buffer[: shape[0] * shape[1]].reshape(shape)
            self.load(some, block)
            yield some, block

    def _step(self, height: int = 0) -> int:
        return min(max(BLOCK_CELLS // max(1, height, len(self.dense_at)), BLOCK_ROWS[0]), BLOCK_ROWS[1])

    def shares(self, height: int = 0) -> list[slice]:
        return shares(self.rows, self._step(height))

    def sweep(self, task: Callable[[Blocks], Result], height: int = 0) -> list[Result]:
        """`task` of each core's share of the blocks."""

        def run(rows: slice) -> Result:
            with np.errstate(all="ignore"):
                return task(self.blocks(rows, height))

        return spread(run, self.shares(height))

    def take(self, places: Indices) -> "Design":
        """These rows, in this order."""

        def chosen(part: DenseColumn | Coded) -> DenseColumn | Coded:
            values = None if part.values is None else part.values[places]
            if part.codes is None:
                return replace(part, values=values)
            return replace(part, values=values, codes=part.codes[places])

        return Design([chosen(part) for part in self.parts], len(places), self.width)

    def dense_only(self) -> "Design":
        """The dense columns, side by side."""
        return Design([replace(part, at=np.array([at])) for at, part in enumerate(self.dense)], self.rows)

    def written_out(self) -> Matrix:
        """Rows × columns. For a few rows only."""
        out = np.zeros((self.rows, self.width))
        for rows, block in self.blocks(slice(0, self.rows)):
            out[rows, self.dense_at] = block.T
        for part in self.coded:
            values = part.scaled(EVERY, np.ones(self.rows))
            out[:, part.at] = np.where(part.codes[:, None] == part.cells, values[:, None], 0)
        return out

    def multiplier(self, b: Matrix) -> Callable[[slice, Matrix], Matrix]:
        """The function that gives (XB)′ for one block."""
        dense = np.ascontiguousarray(b[self.dense_at].T)
        tables = [part.spread_out(b.T) for part in self.coded]

        def multiply(rows: slice, block: Matrix) -> Matrix:
            out = multiplied(dense, block)
            for part, table in zip(self.coded, tables, strict=True):
                gathered, values = table.take(part.codes_in(rows), axis=1), part.scaled(rows, None)
                out += gathered if values is None else gathered * values
            return out

        return multiply

    def times(self, b: Matrix) -> Matrix:
        """Xb for a vector; for a matrix, (XB)′."""
        if b.ndim == 1:
            return self.with_factors_coded()._times(b[:, None]).ravel()
        return self._times(b)

    def _times(self, b: Matrix) -> Matrix:
        out = empty_vector(b.shape[1] * self.rows).reshape(b.shape[1], self.rows)
        multiply = self.multiplier(b)

        def fill(blocks: Blocks) -> None:
            for rows, block in blocks:
                out[:, rows] = multiply(rows, block)

        self.sweep(fill, len(out))
        return out

    def cross(self, v: Matrix) -> Matrix:
        """X′v for a vector; for vectors in rows, VX."""
        vectors = np.atleast_2d(v)

        def total(blocks: Blocks) -> Matrix:
            out = np.zeros((len(vectors), self.width))
            for rows, block in blocks:
                out[:, self.dense_at] += np.dot(vectors[:, rows], block.T)
                for part in self.coded:
                    sums = np.zeros((len(vectors), part.size))
                    add_by(sums, part.codes_in(rows), vectors[:, rows], part.scaled(rows, None))
                    out[:, part.at] += sums[:, part.cells]
            return out

        out: Matrix = np.sum(self.sweep(total), axis=0)
        return out[0] if v.ndim == 1 else out

    def group_sums(self, v: Vector, groups: Indices, number: int) -> Matrix:
        """X′v within each group: columns × groups."""
        design = self.with_factors_coded()

        def total(share: slice) -> Matrix:
            out = np.zeros((self.width, number))
            tables = [np.zeros(part.size * number) for part in design.coded]
            for rows in runs(share, design._step()):
                add_by([out[at] for at in design.dense_at], groups[rows], design.lines(rows), v[rows])
                for part, table in zip(design.coded, tables, strict=True):
                    add_by([table], part.codes_in(rows) * number + groups[rows], [part.scaled(rows, v[rows])])
            for part, table in zip(design.coded, tables, strict=True):
                out[part.at] = table.reshape(-1, number)[part.cells]
            return out

        return reduce(np.add, spread(total, self.shares()))

    def quadratic(self, m: Matrix) -> Vector:
        """x′Mx for each row x, with M symmetric."""
        out = empty_vector(self.rows)
        dense = m[np.ix_(self.dense_at, self.dense_at)]
        beside = [2 * part.spread_out(m[self.dense_at]) for part in self.coded]
        own = [part.spread_out(m.diagonal()) for part in self.coded]
        pairs = [
            (a, b, 2 * a.spread_out(b.spread_out(m).T).T.ravel())
            for i, a in enumerate(self.coded)
            for b in self.coded[:i]
        ]

        def fill(blocks: Blocks) -> None:
            for rows, block in blocks:
                mixed, total = multiplied(dense, block), np.zeros(block.shape[1])
                for part, table, diagonal in zip(self.coded, beside, own, strict=True):
                    codes, values = part.codes_in(rows), part.scaled(rows, None)
                    mixed += product(values, table.take(codes, axis=1))
                    total += product(product(values, values), diagonal.take(codes))
                for a, b, table in pairs:
                    entries = table.take(a.codes_in(rows) * b.size + b.codes[rows])
                    total += a.scaled(rows, b.scaled(rows, entries))
                out[rows] = total + np.einsum("ij,ij->j", mixed, block)

        self.sweep(fill, 3 * len(dense))
        return out


class Rotated(Design):
    """The columns XB after those of `anchor`, worked out block by block. Orthonormal for the right B."""

    def __init__(self, design: Design, b: Matrix, anchor: Coded | None = None, anchored: int = 0) -> None:
        super().__init__([anchor] if anchor else [], design.rows, anchored)
        self.dense_at = self.width + np.arange(b.shape[1])
        self.width += b.shape[1]
        self._design, self._b, self._multiply = design, b, design.multiplier(b)

    def load(self, rows: slice, out: Matrix) -> None:
        out[:] = self.lines(rows)

    def lines(self, rows: slice) -> Matrix:
        block = np.empty((len(self._design.dense_at), rows.stop - rows.start))
        self._design.load(rows, block)
        return self._multiply(rows, block)

    def dense_only(self) -> Design:
        return Rotated(self._design, self._b)

    def take(self, places: Indices) -> Design:
        anchor = Design(self.coded, self.rows).take(places).coded
        return Rotated(
            self._design.take(places), self._b, anchor[0] if anchor else None, self.width - self._b.shape[1]
        )
