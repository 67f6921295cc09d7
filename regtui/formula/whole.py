"""What a function may ask of all the rows, though it is shown only one batch of them.

A function that learns calls `learn(study)`. `study` asks a Whole for statistics, and returns plain data that
is kept, so that every later batch, and every prediction, gets the same answer. If the batch is all the data,
a Whole answers at once. If not, it raises Unlearned, and `learning.py` comes back after a pass.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, Vector
from regtui.engine.executors import Reducer
from regtui.engine.quantiles import QuantileSearch
from regtui.engine.reducers import Moments, Spread, Sum, SumsByKey, Totals
from regtui.errors import UserError
from regtui.formula.values import Value, as_categories, check_levels, crossed, in_order, present

Learned = TypeVar("Learned")

MOST_KEYS = 5_000_000  # different values that are gathered from data too large to hold


class Learn(Protocol):
    def __call__(self, study: Callable[["Whole"], Learned]) -> Learned: ...


class Question(Protocol):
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
    """`item` is what this batch has to give to the question's reducer."""

    key: Any
    question: Question
    item: Any


@dataclass(frozen=True)
class _Each:
    """One reducer for each of several items."""

    reducer: Reducer[Any, Any]

    def map(self, items: Sequence[Any]) -> list[Any]:
        return [self.reducer.map(item) for item in items]

    def merge(self, earlier: list[Any], later: list[Any]) -> list[Any]:
        return [self.reducer.merge(a, b) for a, b in zip(earlier, later, strict=True)]


class GroupMeans(NamedTuple):
    keys: Vector | dict[str, int]  # rising numbers, or each text's place
    means: Vector  # and NaN at the end, for a group that the data lacks

    def of(self, groups: Sequence[Column]) -> Vector:
        key = _group_key(groups)
        if isinstance(self.keys, dict):
            key = as_categories(key, limited=False)
            places = np.array([*(self.keys.get(level, -1) for level in key.levels), -1])[key.codes]
        else:
            assert isinstance(key, Numbers)
            places = np.searchsorted(self.keys, key.values)
            places[np.append(self.keys, np.nan)[places] != key.values] = -1
        return self.means.take(places)


class Whole:
    def __init__(self, key: Any = None, answers: Sequence[Any] | None = None) -> None:
        """`answers` are those to the questions asked so far, in order. None says that the batch is all."""
        self._key, self._answers, self._asked = key, answers, 0

    def reduce(self, reducer: Reducer[Any, Learned], item: Any) -> Learned:
        if self._answers is None:
            return reducer.map(item)
        answer: Learned = self._ask(OnePass(reducer), item)
        return answer

    def _ask(self, question: Question, item: Any) -> Any:
        assert self._answers is not None
        if self._asked == len(self._answers):
            raise Unlearned(self._key, question, item)
        self._asked += 1
        return self._answers[self._asked - 1]

    def moments(self, x: Value) -> Spread:
        found = self.reduce(Moments(np.asarray), present(x))
        if not found.count:
            raise _no_values()
        return found

    def sum(self, x: Value) -> float:
        return float(self.reduce(Sum(np.sum), present(x)))

    def quantiles(self, x: Value, shares: Vector) -> Vector:
        values = present(x)
        if self._answers is not None:
            found: Vector = self._ask(QuantileSearch(np.asarray, shares), values)
        else:
            found = np.quantile(values, shares) if values.size else np.full(len(shares), np.nan)
        if np.isnan(found).any():
            raise _no_values()
        return found

    def tally(self, x: Numbers) -> tuple[Vector, Vector]:
        """The different values, rising, and how many rows have each."""
        (totals,) = self._totals([(x, ())])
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

    def group_means(self, x: Numbers, groups: Sequence[Column]) -> GroupMeans:
        known = np.isfinite(x.values)
        (totals,) = self._totals([(_group_key(groups), (np.where(known, x.values, 0), known.astype(float)))])
        means = np.append(totals.sums[:, 0] / totals.sums[:, 1], np.nan)
        if isinstance(totals.keys, Numbers):
            return GroupMeans(totals.keys.values, means)
        return GroupMeans({text: place for place, text in enumerate(_texts(totals.keys))}, means)

    def _totals(self, items: Sequence[tuple[Column, Sequence[Vector]]]) -> list[Totals]:
        most = None if self._answers is None else MOST_KEYS
        found = self.reduce(_Each(SumsByKey(itemgetter(0), itemgetter(1), most)), items)
        if any(totals is None for totals in found):
            raise UserError(
                f"This needs every different value at once, and there are more than {MOST_KEYS:,}.",
                "Round the values first, or filter the rows.",
            )
        return found


def _texts(column: Categories) -> list[str]:
    return [column.levels[code] for code in column.codes.tolist()]


def _group_key(groups: Sequence[Column]) -> Numbers | Categories:
    if len(groups) > 1:
        return crossed([as_categories(group, limited=False) for group in groups])
    return groups[0].cells if isinstance(groups[0], MixedColumn) else groups[0]


def _no_values() -> UserError:
    return UserError("There are no values here to work from.", "Every one is missing or infinite.")
