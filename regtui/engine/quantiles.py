"""Exact quantiles of any number of rows, in bounded memory.

Each pass brackets a quantile between two values, counts the rows below, and collects those inside. If they
are too many it collects a sample, which sets a narrower bracket for the next pass. A good guess, such as a
sample of the rows, usually makes one pass enough.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Vector
from regtui.engine.executors import Run
from regtui.engine.reducers import finite_values

MOST_COLLECTED = 2**20
MARGIN = 2.0  # over √n: four standard deviations of the median's rank in a sample of n

Bracket = tuple[float, float]
EVERYTHING: Bracket = (-np.inf, np.inf)


class BracketCount(NamedTuple):
    """The rows against one bracket. A row with a weight counts that many times."""

    tallies: Vector  # rows below the low end, up to it, below the high end, up to it, and in all
    values: Vector  # strictly inside
    weights: Vector | None
    step: int  # only every so many of the values were collected

    @property
    def inside(self) -> float:
        """At most this many rows are."""
        return min(float(self.tallies[2] - self.tallies[1]), len(self.values) * self.step)

    def thinned(self, step: int) -> "BracketCount":
        if step <= self.step:
            return self
        every = slice(None, None, step // self.step)
        weights = None if self.weights is None else self.weights[every].copy()
        return BracketCount(self.tallies, self.values[every].copy(), weights, step)


@dataclass(frozen=True)
class BracketCounter:
    """The reducer for one pass of a QuantileSearch."""

    of: Callable[[Any], Vector]
    weights: Callable[[Any], Vector | None] | None
    brackets: tuple[Bracket, ...]
    most: int
    step: int  # as in a BracketCount; more than 1 if too many values are expected

    def map(self, item: Any) -> list[BracketCount]:
        x, w = finite_values(self.of(item), self.weights(item) if self.weights else None)

        def tally(mask: Any, weights: Vector | None) -> float:
            return float(np.count_nonzero(mask) if weights is None else weights[mask].sum())

        total = len(x) if w is None else w.sum()
        if self.brackets == (EVERYTHING,):
            return [BracketCount(np.array([0, 0, total, total, total], float), x, w, 1).thinned(self.step)]
        found = []
        for low, high in self.brackets:
            under = x < low
            near = np.flatnonzero((x <= high) & ~under)
            values, weights = x[near], None if w is None else w[near]
            ends = (values <= low, values < high, values <= high)
            below = tally(under, w)
            tallies = np.array([below, *(below + tally(end, weights) for end in ends), total])
            inside = ends[1] & ~ends[0]
            census = BracketCount(tallies, values[inside], None if weights is None else weights[inside], 1)
            found.append(census.thinned(self.step))
        return found

    def merge(self, earlier: list[BracketCount], later: list[BracketCount]) -> list[BracketCount]:
        return [self._merged(a, b) for a, b in zip(earlier, later, strict=True)]

    def _merged(self, a: BracketCount, b: BracketCount) -> BracketCount:
        step = max(a.step, b.step)
        while (len(a.values) * a.step + len(b.values) * b.step) > self.most * step:
            step *= 2
        a, b = a.thinned(step), b.thinned(step)
        weights = None if a.weights is None or b.weights is None else np.concatenate([a.weights, b.weights])
        return BracketCount(a.tallies + b.tallies, np.concatenate([a.values, b.values]), weights, step)


class QuantileSearch:
    """R's default quantiles (type 7) of the finite values. `weights` are counts of repeated rows.

    Run `reducer()` in any pass and give its summary to `update`, until `done`; or call `finish`.
    If `rows` says about how many will come, values that could not be kept are not even sent back by workers.
    """

    def __init__(
        self,
        of: Callable[[Any], Vector],
        probabilities: Sequence[float] | Vector,
        guess: Vector | None = None,
        weights: Callable[[Any], Vector | None] | None = None,
        most: int = MOST_COLLECTED,
        rows: int = 0,
    ):
        self._of, self._weights, self._most = of, weights, most
        self._probabilities = np.asarray(probabilities, dtype=float)
        self._places: Vector | None = None  # of the quantiles among the sorted rows, from 0
        self._found: dict[int, float] = {}  # by rank
        self._bounds: dict[int, Bracket] = {}  # what is certain of each rank still sought
        self._brackets: tuple[Bracket, ...] = (EVERYTHING,)
        self._expected: float = rows  # in the fullest bracket
        if guess is not None and len(sample := np.sort(guess[np.isfinite(guess)])):
            brackets = [_around(sample, share, EVERYTHING) for share in self._probabilities]
            self._brackets = tuple(dict.fromkeys(brackets))
            self._expected = rows * _share_bracketed(sample)

    @property
    def done(self) -> bool:
        return self._places is not None and not self._bounds

    @property
    def values(self) -> Vector:
        assert self._places is not None
        low, high = (
            np.array([self._found.get(int(rank), np.nan) for rank in rounded(self._places)])
            for rounded in (np.floor, np.ceil)
        )
        with np.errstate(all="ignore"):
            return np.where(low == high, low, low + (high - low) * (self._places % 1))

    def reducer(self) -> BracketCounter:
        step = 1
        while self._expected > self._most * step:
            step *= 2
        return BracketCounter(self._of, self._weights, self._brackets, self._most, step)

    def update(self, censuses: list[BracketCount]) -> None:
        if self._places is None:
            total = censuses[0].tallies[-1]
            self._places = self._probabilities * max(total - 1, 0)
            ranks = [*np.floor(self._places), *np.ceil(self._places)] if total else []
            self._bounds = dict.fromkeys(map(int, ranks), EVERYTHING)
        narrower: dict[int, Bracket] = {}
        self._expected = max(each.inside * _share_bracketed(each.values) for each in censuses)
        for bracket, census in zip(self._brackets, censuses, strict=True):
            narrower |= self._locate(bracket, census)
        self._brackets = tuple({narrower.get(rank, bounds): None for rank, bounds in self._bounds.items()})

    def _locate(self, bracket: Bracket, census: BracketCount) -> dict[int, Bracket]:
        """Note what a census proves of each rank, and give a likely bracket for those inside it."""
        (low, high), (below, to_low, below_high, to_high, _) = bracket, census.tallies.tolist()
        reached: Any  # the rows up to each value
        if census.weights is None:
            values, reached = np.sort(census.values), range(1, len(census.values) + 1)
        else:
            order = np.argsort(census.values)
            values, reached = census.values[order], census.weights[order].cumsum()
        narrower: dict[int, Bracket] = {}
        for rank, (least, most) in list(self._bounds.items()):
            if rank < below:
                self._bounds[rank] = least, min(most, low)
            elif rank >= to_high:
                self._bounds[rank] = max(least, high), most
            elif rank < to_low or rank >= below_high:
                self._settle(rank, low if rank < to_low else high)
            elif census.step == 1:
                place = bisect_right(reached, rank - to_low)
                self._settle(rank, values[min(place, len(values) - 1)])
            else:
                self._bounds[rank] = max(least, low), min(most, high)
                passed = (rank - to_low) / (below_high - to_low) * reached[-1]
                share = bisect_left(reached, passed) / len(values)
                # The two ranks on either side of a quantile share a bracket.
                narrower[rank] = narrower.get(rank - 1) or _around(values, float(share), bracket)
        return narrower

    def _settle(self, rank: int, value: float) -> None:
        self._found[rank] = float(value)
        del self._bounds[rank]


def _share_bracketed(sample: Vector) -> float:
    return min(1.0, 2 * MARGIN / math.sqrt(len(sample) + 1))


def _around(sample: Vector, share: float, bounds: Bracket) -> Bracket:
    """A bracket that very likely holds this quantile of the rows that a sorted sample came from."""
    margin = MARGIN * np.sqrt(len(sample))
    first, last = int(np.floor(share * len(sample) - margin)), int(share * len(sample) + margin)
    return float(sample[first]) if first >= 0 else bounds[0], (
        float(sample[last]) if last < len(sample) else bounds[1]
    )


def finish(run: Run, searches: Sequence[QuantileSearch]) -> list[Vector]:
    """The quantiles of each search, from as many shared passes as they still need."""
    while going := [search for search in searches if not search.done]:
        for search, censuses in zip(going, run([search.reducer() for search in going]), strict=True):
            search.update(censuses)
    return [search.values for search in searches]
