"""Columns that are read a block at a time and never written out, so that they take no memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

import numpy as np

from regtui.data.columns import Column, Indices, Numbers, Vector
from regtui.work import LONG, cached_property

SHARE = 0.75  # of the rows; a smaller copy is cheaper than gathering on every pass


class Window(Protocol):
    """A vector is one."""

    def __getitem__(self, rows: slice | Indices, /) -> Vector: ...


@dataclass(frozen=True, eq=False)
class Multiplied:
    """The product of several columns."""

    columns: Sequence[Window]

    def __getitem__(self, rows: slice | Indices) -> Vector:
        with np.errstate(over="ignore"):
            return reduce(np.multiply, (column[rows] for column in self.columns))


@dataclass(frozen=True, eq=False)
class ByLevel:
    """The value in `table` of each row's level."""

    table: Vector
    codes: Indices

    def __getitem__(self, rows: slice | Indices) -> Vector:
        return self.table.take(self.codes[rows])


class RowSubset(Numbers):
    """Most rows of a long column with no missing value. Leaving a few out then copies no predictor."""

    def __init__(self, whole: Numbers, rows: Indices, left_out: Indices) -> None:
        # Numbers is frozen, but that binds a subclass only in the fields that they share.
        self._whole, self._rows, self._left_out = whole, rows, left_out

    finite = True

    @property
    def kind(self) -> Any:
        return self._whole.kind

    @property
    def coarse(self) -> bool:
        return self._whole.coarse

    @property
    def nbytes(self) -> int:
        """What it will take if anything asks for it whole."""
        return 8 * len(self)

    @cached_property
    def values(self) -> Vector:
        return self._whole.values[self._rows]

    @cached_property
    def ends(self) -> tuple[float, float]:
        (low, high), others = self._whole.ends, self._whole.values[self._left_out]
        if ((low < others) & (others < high)).all():
            return low, high
        return self.take(slice(None)).ends

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: slice | Indices) -> Vector:
        chosen, values = self._rows[rows], self._whole.values
        unbroken = isinstance(rows, slice) and len(chosen) and chosen[-1] - chosen[0] == len(chosen) - 1
        return values[chosen[0] : chosen[-1] + 1] if unbroken else values.take(chosen)

    def number(self, row: int) -> float:
        return self._whole.number(int(self._rows[row]))

    def take(self, rows: Indices | slice) -> Numbers:
        return Numbers(self[rows], self.kind, self.coarse)


def window(column: Numbers) -> Window:
    return column if isinstance(column, RowSubset) else column.values


def taken(whole: Column, rows: Indices, left_out: Callable[[], Indices]) -> Column:
    """A column on these rows, which are in order. `left_out` gives the others."""
    most = len(rows) >= max(LONG, SHARE * len(whole))
    if most and type(whole) is Numbers and whole.kind != "date" and not whole.unit and whole.finite:
        return RowSubset(whole, rows, left_out())
    return whole.take(rows)
