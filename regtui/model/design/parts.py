"""What a design is made of: single columns, and factors that stay as codes and are summed by code."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, overload

import numpy as np

from regtui.data.columns import Codes, Indices, Matrix, Vector
from regtui.model.design.windows import Window

SPARSE_FROM = 16_000  # rows


@dataclass(frozen=True, eq=False)
class DenseColumn:
    """One column: (values - shift) in the rows whose code is `cell`, and 0 elsewhere.

    No values means ones, and no codes means all rows. On the same rows, equal keys mean equal parts.
    """

    key: Hashable
    at: Indices  # where it stands in the design
    values: Window | None = None
    shift: float = 0.0
    codes: Codes | None = None
    cell: int = 0
    size: int = 1  # how many codes there are

    def __getitem__(self, rows: slice | Indices) -> Vector:
        """It may be the data's own memory, so it must not be changed."""
        if self.codes is None and self.values is not None and not self.shift:
            return self.values[rows]
        size = len(range(rows.start, rows.stop)) if isinstance(rows, slice) else len(rows)
        out = np.empty(size)
        self.load(rows, out)
        return out

    def load(self, rows: slice | Indices, out: Vector) -> None:
        if self.codes is not None:
            np.equal(self.codes[rows], self.cell, out=out, casting="unsafe")
            if self.values is not None:
                out *= self.values[rows] - self.shift
        elif self.values is not None:
            np.subtract(self.values[rows], self.shift, out=out)
        else:
            out[:] = 1.0


@dataclass(frozen=True, eq=False)
class Coded:
    """Like a DenseColumn for each of `cells`, so that a row has an entry in at most one."""

    key: Hashable
    at: Indices
    values: Window | None
    shift: float
    codes: Codes
    cells: Indices
    size: int  # how many codes there are

    @staticmethod
    def of(columns: Sequence[DenseColumn]) -> "Coded":
        """From columns that differ only in their cell."""
        first = columns[0]
        assert first.codes is not None
        at, cells = np.array([each.at[0] for each in columns]), np.array([each.cell for each in columns])
        return Coded(first.key, at, first.values, first.shift, first.codes, cells, first.size)

    def codes_in(self, rows: slice) -> Indices:
        """Wide enough for arithmetic. Whole columns of codes are kept narrow, to save memory."""
        return self.codes[rows].astype(np.intp, copy=False)

    @overload
    def scaled(self, rows: slice, by: Vector) -> Vector: ...
    @overload
    def scaled(self, rows: slice, by: None) -> Vector | None: ...
    def scaled(self, rows: slice, by: Vector | None) -> Vector | None:
        """`by` times its one entry in each of these rows; None stands for ones."""
        return product(None if self.values is None else self.values[rows] - self.shift, by)

    def spread_out(self, table: Matrix) -> Matrix:
        """From an entry for each column of the design to one for each code, along the last axis."""
        full = np.zeros((*table.shape[:-1], self.size))
        full[..., self.cells] = table[..., self.at]
        return full


@overload
def product(a: Vector | None, b: Vector) -> Vector: ...
@overload
def product(a: Vector | None, b: Vector | None) -> Vector | None: ...
def product(a: Vector | None, b: Vector | None) -> Vector | None:
    return b if a is None else a if b is None else a * b


def add_by(
    totals: Sequence[Vector] | Matrix, codes: Indices, vectors: Iterable[Vector], scale: Vector | None = None
) -> None:
    """Add each vector, times `scale`, to its total: every row at its own code."""
    pairs = zip(totals, vectors, strict=True)
    if len(totals) == 0 or len(codes) < max(SPARSE_FROM, len(totals[0])):
        for total, vector in pairs:
            np.add.at(total, codes, product(scale, vector))
        return
    # `add.at` and `bincount` keep the other cores waiting, and a sparse product does not.
    from scipy import sparse

    # The arrays are set afterwards, because the constructor would copy them.
    matrix: Any = sparse.csc_array((len(totals[0]), 1 if scale is None else len(codes)))
    matrix.indices = codes
    for total, vector in pairs:
        if scale is None:  # one column, whose repeated entries add up
            matrix.data, matrix.indptr = vector, np.array([0, len(codes)])
            total += matrix @ ones(1)
        else:  # a column for each row
            matrix.data, matrix.indptr = scale, _ramp(len(codes))
            total += matrix @ vector


@lru_cache(8)
def ones(size: int) -> Vector:
    """For a block of rows. It is shared, so it must not be changed."""
    return np.ones(size)


@lru_cache(8)
def _ramp(size: int) -> Indices:
    return np.arange(size + 1)
