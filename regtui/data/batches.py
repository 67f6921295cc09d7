"""Some rows of some columns, and how to get them from a partition of the data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Column, Indices, Mask, joined, same_type
from regtui.data.table import ColumnRule, Part, Wanted
from regtui.work import cached_property, checkpoint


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
    rules: tuple[ColumnRule, ...]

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
