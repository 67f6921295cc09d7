"""Rows that are alone in a level of an absorbed effect. The effect fits them exactly, so they say nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector, union
from regtui.model.design.groups import Grouping
from regtui.model.design.rows.used_rows import UsedRows
from regtui.work import checkpoint


def lone_levels(groupings: Sequence[Grouping], reduce: Callable[[Any], Any]) -> dict[Grouping, Mask]:
    """The levels that have no row left once singletons have been dropped, again and again.

    Dropping a row may leave another alone, and yet two passes suffice. Each level keeps the sum of its rows'
    codes in the other effects, and when one row is left, that sum is the row's own code.
    """
    sizes = reduce(partial(group_sizes, groupings))
    if sizes is None or not any((size == 1).any() for size in sizes):
        return {}
    sizes = [size.copy() for size in sizes]
    codes = [sums.copy() for sums in reduce(partial(_code_sums, groupings))]
    suspects = [[np.flatnonzero(size == 1)] for size in sizes]
    while any(suspects):
        checkpoint()
        for effect, size in enumerate(sizes):
            if not suspects[effect]:
                continue
            levels = union(*suspects[effect])
            suspects[effect] = []
            rows = codes[effect][:, levels[size[levels] == 1]]  # a column for each row, with all its codes
            for other, own in enumerate(rows.astype(np.intp)):
                np.subtract.at(sizes[other], own, 1.0)
                np.subtract.at(codes[other].T, own, rows.T)
                if (left_alone := own[sizes[other][own] == 1]).size:
                    suspects[other].append(left_alone)
    return {grouping: size == 0 for grouping, size in zip(groupings, sizes, strict=True)}


def group_sizes(groupings: Sequence[Grouping], rows: UsedRows) -> list[Vector]:
    """The rows in each group, each as often as it is counted."""

    def sizes(codes: Any, counts: Vector | None, groups: int) -> Vector:
        return np.bincount(codes, counts, groups).astype(float, copy=False)

    return rows.keep_all(
        {("sizes", each): partial(sizes, rows.groups(each), rows.counts, each.size) for each in groupings}
    )


def _code_sums(groupings: Sequence[Grouping], rows: UsedRows) -> list[Matrix]:
    codes = [rows.groups(grouping) for grouping in groupings]
    return [
        np.array([np.bincount(own, other, grouping.size) for other in codes])
        for grouping, own in zip(groupings, codes, strict=True)
    ]
