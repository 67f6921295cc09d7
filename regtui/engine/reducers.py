"""Reducers that know nothing of regression. Each is told how to pick its input from a recipe's item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regtui.data.batches import Batch
from regtui.data.columns import (
    Categories,
    Column,
    Indices,
    Matrix,
    MixedColumn,
    Numbers,
    Vector,
    as_key,
    joined,
    numbered,
    union,
)
from regtui.data.strings import picked
from regtui.work import spread

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio


@dataclass(frozen=True)
class Sum:
    """`of` gives a number or an array, or a tuple of them, already summed over the item's rows."""

    of: Callable[[Any], Any]

    def map(self, item: Any) -> Any:
        return self.of(item)

    def merge(self, earlier: Any, later: Any) -> Any:
        if isinstance(earlier, tuple):
            return tuple(a + b for a, b in zip(earlier, later, strict=True))
        return earlier + later


@dataclass(frozen=True)
class Together:
    """Several reducers as one. On one long batch, they can share the cores."""

    reducers: Sequence[Any]
    threaded: bool = False

    def map(self, item: Any) -> list[Any]:
        if self.threaded:
            return spread(lambda reducer: reducer.map(item), self.reducers)
        return [reducer.map(item) for reducer in self.reducers]

    def merge(self, earlier: list[Any], later: list[Any]) -> list[Any]:
        return [each.merge(a, b) for each, a, b in zip(self.reducers, earlier, later, strict=True)]


@dataclass(frozen=True)
class Spread:
    count: float = 0  # of the rows, or their total weight
    mean: float = np.nan
    squares: float = 0.0  # about the mean
    low: float = np.inf
    high: float = -np.inf

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.squares / (self.count - 1))) if self.count > 1 else np.nan


@dataclass(frozen=True)
class Moments:
    """The Spread of the finite values."""

    of: Callable[[Any], Vector]
    weights: Callable[[Any], Vector | None] | None = None

    def map(self, item: Any) -> Spread:
        x, w = finite_values(self.of(item), self.weights(item) if self.weights else None)
        if not len(x):
            return Spread()
        with np.errstate(all="ignore"):
            mean = float(x.sum() / len(x) if w is None else np.dot(x, w) / w.sum())
            deviations = x - mean
            squares = float(np.dot(deviations, deviations if w is None else w * deviations))
        return Spread(len(x) if w is None else float(w.sum()), mean, squares, float(x.min()), float(x.max()))

    def merge(self, earlier: Spread, later: Spread) -> Spread:
        """By the pairwise update of Chan, Golub and LeVeque (1979), which subtracts no large sums."""
        if not earlier.count or not later.count:
            return earlier if earlier.count else later
        count, gap = earlier.count + later.count, later.mean - earlier.mean
        between = gap * gap * earlier.count * later.count / count
        return Spread(
            count,
            earlier.mean + gap * later.count / count,
            earlier.squares + later.squares + between,
            min(earlier.low, later.low),
            max(earlier.high, later.high),
        )


def finite_values(values: Vector, weights: Vector | None) -> tuple[Vector, Vector | None]:
    """Without the rows whose value is missing or infinite, or whose weight is nothing."""
    kept = np.isfinite(values) if weights is None else np.isfinite(values) & (weights > 0)
    if kept.all():
        return values, weights
    return values[kept], None if weights is None else weights[kept]


class Comoments(NamedTuple):
    """Entry (i, j) describes column i in the rows that have both i and j."""

    counts: Matrix
    means: Matrix
    squares: Matrix  # about those means
    products: Matrix

    def matrix(self) -> Matrix:
        """Pearson's r for each pair."""
        with np.errstate(all="ignore"):
            return np.asarray(np.clip(self.products / np.sqrt(self.squares * self.squares.T), -1, 1))


@dataclass(frozen=True)
class Correlations:
    """Each pair of columns uses the rows in which both are finite."""

    of: Callable[[Any], Sequence[Vector]]
    weights: Callable[[Any], Vector | None] | None = None

    def map(self, item: Any) -> Comoments:
        columns, weights = self.of(item), self.weights(item) if self.weights else None
        blocks = [slice(start, start + 2**14) for start in range(0, max(1, len(columns[0])), 2**14)]
        found = (
            _comoments(
                np.array([column[rows] for column in columns]), None if weights is None else weights[rows]
            )
            for rows in blocks
        )
        return reduce(self.merge, found)

    def merge(self, earlier: Comoments, later: Comoments) -> Comoments:
        counts, gaps = earlier.counts + later.counts, later.means - earlier.means
        share = later.counts / np.where(counts > 0, counts, 1)
        with np.errstate(all="ignore"):
            return Comoments(
                counts,
                earlier.means + gaps * share,
                earlier.squares + later.squares + gaps * gaps * earlier.counts * share,
                earlier.products + later.products + gaps * gaps.T * earlier.counts * share,
            )


def _comoments(x: Matrix, weights: Vector | None) -> Comoments:
    """`x` has a row for each column of the data."""
    known = np.isfinite(x)
    present = known.astype(float) if weights is None else known * weights
    with np.errstate(all="ignore"):
        # Centred on a value of its own, a column keeps its digits, and a constant one is exactly zero.
        centres = x[np.arange(len(x)), known.argmax(axis=1)][:, None] if x.size else np.zeros((len(x), 1))
        x = np.where(known, x - centres, 0)
        counts, sums = known @ present.T, x @ present.T
        means = sums / np.where(counts > 0, counts, 1)
        squares = (x * x) @ present.T - sums * means
        products = x @ (x if weights is None else x * weights).T - sums * means.T
    return Comoments(counts, np.where(counts > 0, means + centres, 0), squares, products)


class Ranked(NamedTuple):
    scores: NDArray[Any]  # from the largest down
    batch: Batch  # the same rows, in the same order


@dataclass(frozen=True)
class Top:
    """The `size` rows with the largest scores; NaN is never among them, and the earlier row wins a tie."""

    size: int
    score: Callable[[Any], Vector]
    batch: Callable[[Any], Batch]  # the item's rows, with whatever columns are to be kept

    def map(self, item: Any) -> Ranked:
        scores = self.score(item)
        best = largest(scores, self.size)
        return Ranked(scores[best], detached(self.batch(item).take(best)))

    def merge(self, earlier: Ranked, later: Ranked) -> Ranked:
        scores = np.concatenate([earlier.scores, later.scores])
        best = largest(scores, self.size)
        return Ranked(scores[best], detached(Batch.joined([earlier.batch, later.batch]).take(best)))


def largest(scores: Vector, size: int) -> Indices:
    """Where the largest scores are, from the largest down."""
    # The best of a thin sample set a bar that few of the rest pass, which spares sorting them.
    sample = scores[::64]
    sample = np.sort(sample[~np.isnan(sample)])
    passing = np.flatnonzero(scores >= (sample[-size] if 0 < size <= len(sample) else -np.inf))
    if 0 < size < len(passing):
        passing = passing[scores[passing] >= np.partition(scores[passing], -size)[-size]]
    return passing[np.argsort(-scores[passing], kind="stable")[:size]]


def detached(batch: Batch) -> Batch:
    """A few rows, without the levels of the many that they were taken from."""

    def trimmed(column: Column) -> Column:
        if not isinstance(column, Categories) or column.ordered or len(column.levels) <= 2 * len(column):
            return column
        used = union(column.codes[column.codes >= 0])
        codes = np.where(column.codes < 0, -1, np.searchsorted(used, column.codes))
        return Categories(codes, picked(column.levels, used))

    return Batch({name: trimmed(column) for name, column in batch.columns.items()}, batch.rows)


@dataclass(frozen=True)
class SeededSample:
    """Up to `size` rows, in order. Each row's position decides, so no partitioning changes the choice.

    If about `among` rows are known to come, most can be turned away at once.
    """

    size: int
    batch: Callable[[Any], Batch]
    among: int = 0
    seed: int = 0

    def map(self, item: Any) -> Batch:
        batch = self.batch(item)
        if self.among > 2 * self.size:
            bar = np.uint64(2**64 * (self.size + self.size // 8) // self.among)
            batch = batch.take(np.flatnonzero(priority(batch.positions, self.seed) < bar))
        return detached(self._drawn(batch))

    def merge(self, earlier: Batch, later: Batch) -> Batch:
        return detached(self._drawn(Batch.joined([earlier, later])))

    def _drawn(self, batch: Batch) -> Batch:
        if len(batch) <= self.size:
            return batch
        return batch.take(
            np.sort(np.argpartition(priority(batch.positions, self.seed), self.size)[: self.size])
        )


def priority(positions: Indices, seed: int = 0) -> NDArray[np.uint64]:
    """The lowest come first. Multiples of the golden ratio spread evenly over any cycle in the rows."""
    start = np.uint64((seed + 1) * 0xD1B54A32D192ED03 % 2**64)
    scattered: NDArray[np.uint64] = positions.view(np.uint64) * GOLDEN + start
    return scattered


class Totals(NamedTuple):
    """A row for each distinct key: numbers rising, and text in the order of its levels."""

    keys: Numbers | Categories
    counts: Vector
    sums: Matrix  # a column for each vector summed


@dataclass(frozen=True)
class SumsByKey:
    """The distinct values of a column, how often each occurs, and the sums of any vectors for each.

    Rows with a missing key are left out. With more than `most` keys the summary is None.
    """

    key: Callable[[Any], Column]
    of: Callable[[Any], Sequence[Vector]] | None = None
    most: int | None = None

    def map(self, item: Any) -> Totals | None:
        key = self.key(item)
        vectors = self.of(item) if self.of else ()
        return self._totals(as_key(key), None, vectors)

    def merge(self, earlier: Totals | None, later: Totals | None) -> Totals | None:
        if earlier is None or later is None:
            return None
        keys = joined([earlier.keys, later.keys])
        assert not isinstance(keys, MixedColumn)
        sums = np.concatenate([earlier.sums, later.sums])
        return self._totals(keys, np.concatenate([earlier.counts, later.counts]), list(sums.T))

    def _totals(
        self, key: Numbers | Categories, counts: Vector | None, vectors: Sequence[Vector]
    ) -> Totals | None:
        distinct, codes = numbered(key)
        # Missing keys, at -1, are summed in a first bin that is then dropped.
        bins, size = codes + 1, len(distinct) + 1
        counts = np.bincount(bins, counts, size)[1:].astype(float)
        used = np.flatnonzero(counts)
        if self.most is not None and len(used) > self.most:
            return None
        sums = np.empty((len(used), len(vectors)))
        for index, vector in enumerate(vectors):
            sums[:, index] = np.bincount(bins, vector, size)[1:][used]
        return Totals(distinct.take(used), counts[used], sums)
