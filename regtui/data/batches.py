"""Some rows of some columns, and how to get them from a partition of the data."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Column, Indices, Mask, MixedColumn, Numbers
from regtui.data.table import Part, Rule, Wanted
from regtui.errors import UserError
from regtui.work import checkpoint


@dataclass(frozen=True, eq=False)
class Batch:
    """Each batch's Categories may have levels of their own: match them by their text."""

    columns: Mapping[str, Column]
    rows: range | Indices  # positions in the whole data, from 0

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def positions(self) -> Indices:
        """`rows` as an array."""
        return np.arange(self.rows.start, self.rows.stop) if isinstance(self.rows, range) else self.rows

    def has(self, name: str) -> bool:
        return name in self.columns

    def column(self, name: str) -> Column:
        return self.columns[name]

    def take(self, chosen: Indices | Mask | slice) -> "Batch":
        """A slice copies nothing. Mixed columns stay mixed, so that all batches agree on their type."""
        if isinstance(chosen, slice):
            rows = self.rows[chosen]
        else:
            chosen = np.flatnonzero(chosen) if chosen.dtype == bool else np.asarray(chosen, np.intp)
            rows = chosen + self.rows.start if isinstance(self.rows, range) else self.rows[chosen]
        return Batch({name: same_type(column, chosen) for name, column in self.columns.items()}, rows)

    @staticmethod
    def joined(batches: Sequence["Batch"]) -> "Batch":
        columns = {name: joined([batch.columns[name] for batch in batches]) for name in batches[0].columns}
        return Batch(columns, np.concatenate([batch.positions for batch in batches]))


@dataclass(frozen=True)
class Partition:
    """A Part of a table, and where it stands in the whole."""

    first: int
    part: Part

    @property
    def rows(self) -> range:
        return range(self.first, self.first + self.part.rows)


@dataclass(frozen=True)
class Reader:
    """Reads the same columns, with the same types, from any partition. It can be sent to a worker."""

    wanted: Wanted
    rules: tuple[Rule, ...]

    def batches(self, partition: Partition) -> Iterator[Batch]:
        if not self.wanted:
            yield Batch({}, partition.rows)
            return
        first = partition.first
        for columns in partition.part.batches(self.wanted, self.rules):
            checkpoint()
            rows = range(first, first + len(columns[0]))
            yield Batch(dict(zip(self.wanted.values(), columns, strict=True)), rows)
            first = rows.stop


def same_type(column: Column, rows: Indices | slice) -> Column:
    """Like `take`, but a mixed column stays mixed even if none of these rows is in doubt."""
    if not isinstance(column, MixedColumn):
        return column.take(rows)
    cells, numbers = column.cells.take(rows), column.numbers.take(rows)
    return MixedColumn(cells, numbers, column.doubts[rows], column.rows[rows], column.complain)


def joined(columns: Sequence[Any]) -> Column:
    """Columns of one type, end to end."""
    if len(columns) == 1:
        only: Column = columns[0]
        return only
    if isinstance(columns[0], Numbers):
        return _joined_numbers(columns)
    if isinstance(columns[0], Categories):
        return _joined_categories(columns)
    return _joined_mixed(columns)


def _joined_numbers(columns: Sequence[Numbers]) -> Numbers:
    offsets = None
    if any(column.offset is not None for column in columns):
        offsets = np.concatenate(
            [np.zeros(len(each)) if each.offset is None else each.offset for each in columns]
        )
    values = np.concatenate([column.values for column in columns])
    unit = next((column.unit for column in columns if column.unit), "")
    return Numbers(
        values, columns[0].kind, any(column.coarse for column in columns), unit, offsets, columns[0].format
    )


def _joined_categories(columns: Sequence[Categories]) -> Categories:
    if all(column.levels is columns[0].levels for column in columns):
        return replace(columns[0], codes=np.concatenate([column.codes for column in columns]))
    places: dict[str, int] = {}
    renumberings = [[places.setdefault(level, len(places)) for level in each.levels] for each in columns]
    compact = np.min_scalar_type(-len(places) - 1)
    # Missing stays missing: -1 reads the entry added at the end.
    codes = [np.array([*new, -1], compact)[old.codes] for old, new in zip(columns, renumberings, strict=True)]
    values = None
    if any(column.numbers is not None for column in columns):
        values = np.full(len(places), np.nan)
        for column, new in zip(columns, renumberings, strict=True):
            if column.numbers is not None:
                values[new] = column.numbers
    return Categories(np.concatenate(codes), list(places), any(each.ordered for each in columns), values)


def _joined_mixed(columns: Sequence[MixedColumn]) -> MixedColumn:
    starts = np.cumsum([0, *map(len, columns)]).tolist()
    origins = [(column.rows, column.complain) for column in columns]

    def complain(row: int) -> UserError:
        index = bisect_right(starts, row) - 1
        rows, original = origins[index]
        return original(int(rows[row - starts[index]]))

    return MixedColumn(
        _joined_categories([column.cells for column in columns]),
        _joined_numbers([column.numbers for column in columns]),
        np.concatenate([column.doubts for column in columns]),
        np.arange(starts[-1]),
        complain,
    )
