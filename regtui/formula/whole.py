"""What a function may ask of all the rows, though it is shown only one batch of them.

A function that learns calls `learn(study)`. `study` asks a Whole for statistics, and returns plain data that
is kept, so that every later batch, and every prediction, gets the same answer. If the batch is all the data,
a Whole answers at once. If not, it raises Unlearned, and `learning.py` comes back after a pass.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from regtui.data.columns import Categories, Column, Key, Numbers, Vector
from regtui.data.strings import picked
from regtui.engine.executors import Reducer
from regtui.engine.quantiles import QuantileSearch, finish
from regtui.engine.reducers import Moments, Spread, Sum, SumsByKey, Totals, finite_values
from regtui.errors import UserError
from regtui.formula.dictionary import Dictionary
from regtui.formula.values import Value, as_numbers, check_levels, in_order

Learned = TypeVar("Learned")

# Different values that are gathered from data too large to hold
MOST_GROUPS, MOST_RANKED = 5_000_000, 1_000_000
VALUES, COUNTS = itemgetter(0), itemgetter(1)  # of what `Whole.counted` gives


class Learn(Protocol):
    def __call__(self, study: Callable[["Whole"], Learned]) -> Learned: ...


class Inquiry(Protocol):
    """A statistic in passes: run `reducer()`, and `update` with its summary, until `done`."""

    @property
    def done(self) -> bool: ...

    @property
    def values(self) -> Any: ...

    def reducer(self) -> Reducer[Any, Any]: ...

    def update(self, summary: Any, /) -> None: ...


class OnePass:
    def __init__(self, reducer: Reducer[Any, Any]) -> None:
        self._reducer, self.done, self.values = reducer, False, None

    def reducer(self) -> Reducer[Any, Any]:
        return self._reducer

    def update(self, summary: Any) -> None:
        self.done, self.values = True, summary


@dataclass
class Unlearned(Exception):
    """`item` is what this batch has to give to the inquiry's reducer."""

    key: Any
    inquiry: Inquiry
    item: Any


@dataclass(frozen=True)
class _SumsByKeys:
    """Totals for each of several pairs of a key and vectors. Past `most` keys, the pass stops at once."""

    most: int | None

    def map(self, items: Sequence[Any]) -> list[Totals]:
        return [self._checked(self._sums.map(item)) for item in items]

    def merge(self, earlier: list[Totals], later: list[Totals]) -> list[Totals]:
        return [self._checked(self._sums.merge(a, b)) for a, b in zip(earlier, later, strict=True)]

    @property
    def _sums(self) -> SumsByKey:
        return SumsByKey(itemgetter(0), itemgetter(1), self.most)

    def _checked(self, totals: Totals | None) -> Totals:
        if totals is None:
            raise UserError(
                f"This needs every different value at once, and there are more than {self.most:,}.",
                "Round the values first, or filter the rows.",
            )
        return totals


class GroupMeans(NamedTuple):
    """With several grouping columns, a group is a number, whose digits are places among their `margins`."""

    margins: list[Dictionary]
    keys: Dictionary
    means: Vector  # and NaN at the end, for a group that the data lacks

    def of(self, groups: Sequence[Key]) -> Vector:
        return self.means.take(self.keys.find(_group_key(groups, self.margins)))


class Whole:
    def __init__(self, counts: Vector | None = None, key: Any = None, answers: Sequence[Any] | None = None):
        """`answers` are those to the inquiries asked so far, in order. None says that the batch is all."""
        self._counts, self._key, self._answers, self._asked = counts, key, answers, 0

    def reduce(self, reducer: Reducer[Any, Learned], item: Any) -> Learned:
        if self._answers is None:
            return reducer.map(item)
        answer: Learned = self._ask(OnePass(reducer), item)
        return answer

    def _ask(self, inquiry: Inquiry, item: Any) -> Any:
        assert self._answers is not None
        if self._asked == len(self._answers):
            raise Unlearned(self._key, inquiry, item)
        self._asked += 1
        return self._answers[self._asked - 1]

    def counted(self, x: Value) -> tuple[Vector, Vector | None]:
        """The finite values in this batch, and how many rows each stands for."""
        return finite_values(np.atleast_1d(as_numbers(x).values), self._counts)

    def moments(self, x: Value) -> Spread:
        found = self.reduce(Moments(VALUES, COUNTS), self.counted(x))
        if not found.count:
            raise _no_values()
        return found

    def sum(self, x: Value) -> float:
        values, counts = self.counted(x)
        return float(self.reduce(Sum(np.sum), values if counts is None else values * counts))

    def quantiles(self, x: Value, shares: Vector) -> Vector:
        values, counts = item = self.counted(x)
        search = QuantileSearch(VALUES, shares, weights=COUNTS)
        if self._answers is not None:
            found: Vector = self._ask(search, item)
        elif counts is None and values.size:
            found = np.quantile(values, shares)
        else:
            (found,) = finish(lambda reducers: [each.map(item) for each in reducers], [search])
        if np.isnan(found).any():
            raise _no_values()
        return found

    def tally(self, x: Numbers) -> tuple[Vector, Vector]:
        """The different values, rising, and how many rows have each."""
        (totals,) = self._totals([(x, ())], MOST_RANKED)
        assert isinstance(totals.keys, Numbers)
        return totals.keys.values, totals.counts

    def level_counts(self, *columns: Categories) -> list[dict[str, float]]:
        """For each column, the levels that have rows, in their final order, and how many rows."""
        found = []
        for totals in self._totals([(column, ()) for column in columns]):
            assert isinstance(totals.keys, Categories)
            counts = dict(zip(_texts(totals.keys), totals.counts.tolist(), strict=True))
            found.append({level: counts[level] for level in in_order(list(counts), totals.keys.ordered)})
        return found

    def levels(self, column: Categories) -> list[str]:
        (counts,) = self.level_counts(column)
        check_levels(len(counts))
        return list(counts)

    def group_means(self, x: Numbers, groups: Sequence[Key]) -> GroupMeans:
        margins = []
        if len(groups) > 1:
            margins = [Dictionary(each.keys) for each in self._totals([(group, ()) for group in groups])]
            if math.prod(map(len, margins)) > 2**53:
                raise UserError("These columns have too many combinations.", "Group by fewer of them.")
        known = np.isfinite(x.values)
        sums = (np.where(known, x.values, 0), known.astype(float))
        (totals,) = self._totals([(_group_key(groups, margins), sums)])
        means = np.append(totals.sums[:, 0] / totals.sums[:, 1], np.nan)
        return GroupMeans(margins, Dictionary(totals.keys), means)

    def _totals(
        self, items: Sequence[tuple[Column, Sequence[Vector]]], most: int = MOST_GROUPS
    ) -> list[Totals]:
        if (counts := self._counts) is not None:
            items = [(key, [*(vector * counts for vector in vectors), counts]) for key, vectors in items]
        found = self.reduce(_SumsByKeys(None if self._answers is None else most), items)
        return found if counts is None else [*map(_by_last_sum, found)]


def _by_last_sum(totals: Totals) -> Totals:
    """The last of the sums stands for the count of rows."""
    seen = np.flatnonzero(totals.sums[:, -1])
    return Totals(totals.keys.take(seen), totals.sums[seen, -1], totals.sums[seen, :-1])


def _texts(column: Categories) -> list[str]:
    return picked(column.levels, column.codes)


def _group_key(groups: Sequence[Key], margins: Sequence[Dictionary]) -> Key:
    if len(groups) == 1:
        return groups[0]
    number = np.zeros(len(groups[0]))
    for group, keys in zip(groups, margins, strict=True):
        places = keys.find(group)
        number = np.where(places < 0, np.nan, number * len(keys) + places)
    return Numbers(number)


def _no_values() -> UserError:
    return UserError("There are no values here to work from.", "Every one is missing or infinite.")
