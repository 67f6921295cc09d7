"""Columns that are read a block at a time and never written out, so that they take no memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np

from regtui.data.columns import Column, Indices, Numbers, Vector
from regtui.work import LONG

SHARE = 0.75  # of the rows; a smaller copy is cheaper than gathering on every pass


@dataclass(frozen=True, eq=False)
class Multiplied:
    """The product of several columns."""

    columns: Sequence["Window"]

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: slice | Indices) -> Vector:
        with np.errstate(over="ignore"):
            return reduce(np.multiply, (column[rows] for column in self.columns))


class Most(Numbers):
    """Most rows of a long column with no missing value. Leaving a few out then copies no predictor."""

    _whole: Vector
    _rows: Indices

    def __init__(self, whole: Numbers, rows: Indices) -> None:
        vars(self).update(_whole=whole.values, _rows=rows, kind=whole.kind, coarse=whole.coarse, finite=True)

    @cached_property
    def values(self) -> Vector:
        return self._whole[self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: slice | Indices) -> Vector:
        chosen = self._rows[rows]
        unbroken = isinstance(rows, slice) and len(chosen) and chosen[-1] - chosen[0] == len(chosen) - 1
        return self._whole[chosen[0] : chosen[-1] + 1] if unbroken else self._whole[chosen]

    def take(self, rows: Indices | slice) -> Numbers:
        return Numbers(self[rows], self.kind, self.coarse)


Window: TypeAlias = Vector | Multiplied | Most


def window(column: Numbers) -> Window:
    return column if isinstance(column, Most) else column.values


def taken(whole: Column, rows: Indices) -> Column:
    """A column on these rows, which are in order."""
    if type(whole) is Numbers and len(rows) >= max(LONG, SHARE * len(whole)) and whole.finite:
        return Most(whole, rows)
    return whole.take(rows)
