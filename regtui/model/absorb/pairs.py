"""The weight of the rows in each level of the effects, and in each pair of levels. Both merge by adding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.model.design.groups import Grouping
from regtui.model.design.passes import add
from regtui.model.design.rows.singletons import group_sizes
from regtui.model.design.rows.used_rows import UsedRows
from regtui.work import on_all_cores

# Levels of one effect × levels of another: a numpy array if most pairs occur, else one of scipy.sparse's.
PairTable: TypeAlias = Any

CELLS_PER_ROW = 2  # up to which a table is dense
FIRST_EDGES = 2**15


@dataclass(frozen=True, eq=False)
class Pairs:
    weights: list[Vector]
    tables: dict[tuple[int, int], PairTable]  # for each effect with each later one

    @staticmethod
    def of(groupings: Sequence[Grouping], rows: UsedRows) -> "Pairs":
        codes, masses = [rows.groups(grouping) for grouping in groupings], rows.masses
        if rows.weights is None:
            weights = group_sizes(groupings, rows)
        else:
            weights = [
                np.bincount(own, masses, each.size).astype(float)
                for own, each in zip(codes, groupings, strict=True)
            ]
        makers = {
            (a, b): partial(_table, codes[a], codes[b], (groupings[a].size, groupings[b].size), masses)
            for a, b in combinations(range(len(groupings)), 2)
        }
        return Pairs(weights, dict(zip(makers, on_all_cores(list(makers.values()), rows.size), strict=True)))

    def merged(self, later: "Pairs") -> "Pairs":
        tables = {pair: _sum(table, later.tables[pair]) for pair, table in self.tables.items()}
        return Pairs(add(self.weights, later.weights), tables)

    def used(self, effect: int) -> int:
        """How many of its levels have rows."""
        return int(np.count_nonzero(self.weights[effect]))

    def components(self, a: int, b: int) -> int:
        """The groups of levels that no row links with each other. Each makes one level redundant.

        Mostly a few of the rows already link every level of the narrower effect, `b`.
        """
        table, edges = self.tables[a, b], FIRST_EDGES
        labels = np.arange(table.shape[1])
        while True:
            rows, columns, complete = _edges(table, edges)
            # Levels that are known to be linked count as one, which leaves few links to follow.
            labels = _linked(rows, labels[columns], table.shape)[1][labels]
            found = np.count_nonzero(np.bincount(labels[self.weights[b] > 0]))
            if complete or found == 1:
                return int(found)
            edges *= 4

    def labels(self, a: int, b: int) -> tuple[Indices, Indices]:
        """The component of each level of both effects."""
        if a > b:
            return self.labels(b, a)[::-1]
        rows, columns, _ = _edges(self.tables[a, b], 2**62)
        return _linked(rows, columns, self.tables[a, b].shape)


def is_dense(table: PairTable) -> bool:
    return isinstance(table, np.ndarray)


def _table(first: Indices, second: Indices, shape: tuple[int, int], masses: Vector | None) -> PairTable:
    """A pair may be listed more than once in a sparse table, since sorting costs more than it saves."""
    if shape[0] * shape[1] <= CELLS_PER_ROW * len(first):
        cells = first * shape[1]
        cells += second
        table = np.zeros(shape[0] * shape[1])
        np.add.at(table, cells, 1.0 if masses is None else masses)
        return table.reshape(shape)
    from scipy import sparse

    # Copies, since scipy may later reorder them in place.
    index: Any = np.int32 if max(*shape, len(first)) < 2**31 else np.int64
    values, columns = np.ones(len(first)) if masses is None else masses.copy(), second.astype(index)
    if (first[1:] >= first[:-1]).all():
        starts = np.append(0, np.bincount(first, minlength=shape[0]).cumsum()).astype(index)
        return sparse.csr_array((values, columns, starts), shape)
    return sparse.coo_array((values, (first.astype(index), columns)), shape)


def _sum(earlier: PairTable, later: PairTable) -> PairTable:
    if is_dense(earlier) or is_dense(later):
        return np.asarray(earlier + later)
    total = earlier.tocsr() + later.tocsr()
    return total.toarray() if total.shape[0] * total.shape[1] <= CELLS_PER_ROW * total.nnz else total


def _edges(table: PairTable, most: int) -> tuple[Indices, Indices, bool]:
    """About so many of the pairs that occur, and whether those are all."""
    if not is_dense(table) and table.format == "coo":
        return table.row[:most], table.col[:most], most >= table.nnz
    entries = table.size if is_dense(table) else table.nnz
    height = max(1, table.shape[0] * most // max(1, entries))
    complete = height >= table.shape[0]
    return *(table if complete else table[:height]).nonzero(), complete


def _linked(rows: Indices, columns: Indices, shape: tuple[int, int]) -> tuple[Indices, Indices]:
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    # Each row of the table is stood in for by one of its columns, which leaves a far smaller graph.
    delegate = np.zeros(shape[0], np.intp)
    delegate[rows] = columns
    others = delegate[rows]
    apart = np.flatnonzero(others != columns)
    graph = sparse.coo_array((np.ones(len(apart)), (others[apart], columns[apart])), (shape[1], shape[1]))
    labels = connected_components(graph, directed=False)[1].astype(np.intp)
    return labels[delegate], labels
