"""The rows that views get when the data stays on disk: a seeded sample, with columns on demand."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import methodcaller

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Column, Indices, MixedColumn
from regtui.data.source import Source
from regtui.engine.cache import CachedSource
from regtui.engine.executors import Scan
from regtui.engine.reducers import SeededSample, detached
from regtui.model.design.rows.selected_rows import places_of

ROWS_ON_HAND = 100_000


def drawing(names: Sequence[str], among: int) -> SeededSample:
    """The reducer that draws them, from `among` rows."""
    return SeededSample(ROWS_ON_HAND, methodcaller("carried", names), among)


def fetchable(batch: Batch, source: Source, store: CachedSource, now: Iterable[str] = ()) -> Batch:
    """The same rows with every column of the Source. Those named `now` are fetched together."""
    columns = FetchedColumns(batch, source, store)
    columns.fetch(now)
    return Batch(columns, batch.positions)


class SourceColumns(Mapping[str, Column]):
    """Every column of a Source, each read when it is first asked for."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __getitem__(self, name: str) -> Column:
        return self._source.column(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._source.has(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._source.names)

    def __len__(self) -> int:
        return len(self._source.names)


class FetchedColumns(SourceColumns):
    """The same, in just the rows of a batch."""

    def __init__(self, batch: Batch, source: Source, store: CachedSource) -> None:
        super().__init__(source)
        self._positions, self._executor = batch.positions, store.executor
        self._known = {name: _settled(column) for name, column in batch.columns.items()}

    def fetch(self, names: Iterable[str]) -> None:
        """In one pass, over only the partitions that hold these rows."""
        wanted = [name for name in names if name not in self._known]
        if not wanted:
            return
        positions = self._positions
        holding = [
            partition
            for partition in self._source.partitions
            if np.ptp(np.searchsorted(positions, [partition.rows.start, partition.rows.stop]))
        ]
        pieces = self._executor.stream(Scan(self._source, wanted, holding), partial(_rows_at, positions))
        for name, column in Batch.joined(list(pieces)).columns.items():
            self._known[name] = _settled(column)

    def __getitem__(self, name: str) -> Column:
        self.fetch([name])
        return self._known[name]


def _rows_at(positions: Indices, batch: Batch) -> Batch:
    return detached(batch.take(places_of(positions, batch.rows)))


def _settled(column: Column) -> Column:
    """A mixed column with no stray cell in these rows is numbers, as it would be in memory."""
    return column.take(slice(None)) if isinstance(column, MixedColumn) else column


def label_of(source: Source, column: Callable[[str], Column], every_row: bool) -> str | None:
    """The first text column that tells some rows apart. `column` gives any column on those rows."""
    for name in source.names:
        if source.may_label(name) if every_row else _may_label_some(source, name):
            found = column(name)
            if isinstance(found, Categories) and len(found.levels) >= len(found):
                codes = found.codes
                if codes.min(initial=0) >= 0 and np.bincount(codes, minlength=1).max() == 1:
                    return name
    return None


def _may_label_some(source: Source, name: str) -> bool:
    """Repeats among the first rows may not be in use, but on disk that is too dear to check."""
    long = source.streamed and source.rows > ROWS_ON_HAND
    return source.may_label(name) if long else source.may_be_text(name)
