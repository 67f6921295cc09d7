"""Each distinct row once, with its count."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regtui.data.batches import Batch
from regtui.data.budget import ensure_room
from regtui.data.columns import Numbers, Vector, as_key, numbered
from regtui.data.origin import TALLY, Origin
from regtui.data.row_numbers import row_number_columns
from regtui.data.source import Source, source_of
from regtui.errors import UserError
from regtui.work import in_order, runs

PIECE_ROWS = 2**17  # of data in memory, so that sorting stays in the cache
MOST_SORTED = 1_000_000  # rows of a tally; more stay in the order in which they first occur


def tally(source: Source, origin: Origin) -> Source:
    """`tally:galton` is galton with each distinct row once, and a `count` of how often it occurs."""
    if source.has("count"):
        raise UserError(f"{source.name} already has a column named count.")
    # Old row numbers would make every row distinct.
    numbers = row_number_columns(source, lambda name: source.glimpse([name]).column(name))
    names = [name for name in source.names if name not in numbers]
    found: list[tuple[Batch, Vector]] = []
    for more in _tallied_in_pieces(source, names):
        found += more
        # Waiting until the new rows outnumber the old keeps the work linear.
        if sum(len(batch) for batch, _ in found) > 2 * len(found[0][0]):
            found = [_merged(found)]
            ensure_room(16 * len(found[0][0]) * len(names), TALLY + source.name)
    distinct, counts = _merged(found)
    if len(distinct) <= MOST_SORTED:
        order = np.argsort(_sort_key(distinct))
        distinct, counts = distinct.take(order), counts[order]
    columns = {name: distinct.column(name) for name in names} | {"count": Numbers(counts)}
    return source_of(columns, origin, TALLY + source.name)


def _tallied_in_pieces(source: Source, names: Sequence[str]) -> Iterator[list[tuple[Batch, Vector]]]:
    """The distinct rows of each piece of the data, on all cores."""
    if source.streamed:
        reader = source.reader(names)
        return in_order(lambda part: list(map(_distinct_rows, reader.batches(part))), source.partitions)
    whole = source.whole(names)
    pieces = list(runs(slice(0, len(whole)), PIECE_ROWS))
    return in_order(lambda rows: [_distinct_rows(whole.take(rows))], pieces)


def _merged(found: Sequence[tuple[Batch, Vector]]) -> tuple[Batch, Vector]:
    batches, counts = zip(*found, strict=True)
    return _distinct_rows(Batch.joined(batches), np.concatenate(counts))


def _distinct_rows(batch: Batch, counts: Vector | None = None) -> tuple[Batch, Vector]:
    """The first row of each kind, with its count."""
    counts = np.ones(len(batch)) if counts is None else counts
    measured = (each for each in batch.columns.values() if isinstance(each, Numbers) and each.finite)
    if any(_all_distinct(column.values) for column in measured):
        return batch, counts
    key = _sort_key(batch)
    order, ranked = np.argsort(key), np.sort(key)
    starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    totals = np.zeros(len(batch))
    totals[np.minimum.reduceat(order, starts)] = np.add.reduceat(counts[order], starts)
    return batch.take(totals > 0), totals[totals > 0]


def _sort_key(batch: Batch) -> NDArray[np.int64]:
    """A number for each row, which is the same only for rows that are the same."""
    # Each row's codes are read as the digits of one number.
    key, size = np.zeros(len(batch), np.int64), 1
    for column in batch.columns.values():
        values, codes = numbered(as_key(column))
        base = len(values) + 1
        if size * base >= 2**63:
            used, key = np.unique(key, return_inverse=True)
            size = len(used)
        key, size = key * base + codes + 1, size * base
    return key


def _all_distinct(values: NDArray[Any]) -> bool:
    ranked = np.sort(values)
    return bool((ranked[1:] != ranked[:-1]).all())
