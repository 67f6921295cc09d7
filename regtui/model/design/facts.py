"""Exact facts of a column or an expression on the rows in use, each row as often as it is counted."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, Vector
from regtui.engine.quantiles import QuantileSearch, finish
from regtui.engine.reducers import Moments, Spread, SumsByKey
from regtui.errors import UserError
from regtui.formula.syntax import Node
from regtui.formula.values import Basis, as_numbers, in_order
from regtui.model.design.passes import one_of
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.used_rows import UsedRows

COUNTS = attrgetter("counts")
MOST_GUESSED = 20_000  # rows from which quantiles are guessed, before they are found


def moments(sample: Sample, of: str | Node) -> Spread:
    """The count, mean, sd and range of the finite values."""
    if sample.store.find(("moments", sample.key, of)) is None:
        wanted = [of]
        if sample.streamed:  # whoever asks for one mostly goes on to the others, and each would cost a pass
            first = sample.selection.first_batch(sample.nodes).columns
            wanted = [*(name for name, column in first.items() if isinstance(column, Numbers)), of]
        found = sample.run([Moments(partial(_numbers, each), COUNTS) for each in wanted], [of])
        for each, own in zip(wanted, found, strict=True):
            sample.store.put(("moments", sample.key, each), own, dear=True)
    spread: Spread = sample.store.find(("moments", sample.key, of))
    return spread


def quantiles(sample: Sample, of: str | Node, shares: Sequence[float]) -> Vector:
    def find() -> Vector:
        guess = _numbers(of, sample.on_hand)
        search = QuantileSearch(partial(_numbers, of), shares, thinned(guess), COUNTS)
        finish(lambda reducers: sample.run(reducers, [of]), [search])
        return search.values

    return sample.store.keep(("quantiles", sample.key, of, tuple(shares)), find, dear=True)


def thinned(values: Vector) -> Vector:
    return values[:: len(values) // MOST_GUESSED + 1 | 1]


def tally(sample: Sample, of: str | Node, most: int = 10_000) -> tuple[Column, Vector] | None:
    """A row for each different value, in order, and how often each occurs; None if there are over `most`."""

    def find() -> tuple[Column, Vector] | None:
        totals = one_of(sample.run([SumsByKey(partial(_column, of), _counts, most)], [of]))
        if totals is None:
            return None
        keys, counts = totals.keys, totals.sums[:, 0] if sample.counting else totals.counts
        if isinstance(keys, Numbers):
            return keys, counts
        places = {keys.text(place): place for place in range(len(keys))}
        levels = in_order(list(places), keys.ordered)
        order = [places[level] for level in levels]
        numbers = None if keys.numbers is None else keys.numbers[keys.codes[order]]
        return Categories(np.arange(len(levels)), levels, True, numbers), counts[order]

    return sample.store.keep(("tally", sample.key, of, most), find, dear=True)


def _column(of: str | Node, rows: UsedRows) -> Column:
    column = rows.column(of) if isinstance(of, str) else rows.value(of)
    if isinstance(column, Basis):
        raise UserError(f"{of} makes several columns, and this needs one.")
    return column


def _numbers(of: str | Node, rows: UsedRows) -> Vector:
    column = _column(of, rows)
    if isinstance(column, Categories) and (labelled := column.labelled_numbers()) is not None:
        return labelled.values
    return (column.numbers if isinstance(column, MixedColumn) else as_numbers(column)).values


def _counts(rows: UsedRows) -> list[Vector]:
    return [] if rows.counts is None else [rows.counts]
