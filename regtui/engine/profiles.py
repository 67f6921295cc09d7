"""What each column holds: its spread, quartiles and shape, or its commonest levels. Usually two passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np

from regtui.data.columns import Categories, Column, Matrix, MixedColumn, Numbers, Vector
from regtui.data.table import Kind
from regtui.engine.executors import Run
from regtui.engine.quantiles import MOST_COLLECTED, QuantileSearch, finish
from regtui.engine.reducers import Correlations, Moments, Spread, Sum, SumsByKey, Totals, finite_values
from regtui.errors import UserError
from regtui.work import on_all_cores

BINS = 8
QUARTILES = (0.25, 0.5, 0.75)
MOST_CORRELATED = 12
MOST_VALUES_HELD = 2**25  # in the searches for all columns' quartiles


class ColumnHolder(Protocol):
    @property
    def counts(self) -> Vector | None:
        """How many identical rows each stands for."""

    def column(self, name: str) -> Column: ...


@dataclass
class Profile:
    kind: Kind
    missing: int = 0
    spread: Spread = field(default_factory=Spread)  # of numbers and dates
    quartiles: Vector = field(default_factory=lambda: np.full(3, np.nan))
    bars: Vector = field(
        default_factory=lambda: np.zeros(0)
    )  # rows in equal bins, or in the commonest levels
    levels: int | None = None  # how many there are, unless they are too many to count
    commonest: Sequence[str] = ()
    stray: UserError | None = None  # for the first cell that keeps a mixed column from being used


@dataclass(frozen=True)
class Description:
    profiles: Mapping[str, Profile]
    correlated: Sequence[str]  # the first columns of plain numbers
    correlations: Matrix


def description_of(run: Run, kinds: Mapping[str, Kind], rows: int, most_levels: int | None) -> Description:
    """`run` shows its reducers ColumnHolders, of which there are no more than `rows`."""
    profiles = {name: Profile(kind) for name, kind in kinds.items()}
    counted = [name for name, kind in kinds.items() if kind in ("text", "logical")]
    measured = [name for name, kind in kinds.items() if kind not in ("text", "logical")]
    room = min(MOST_COLLECTED, max(2**12, MOST_VALUES_HELD // (3 * len(measured) + 1)))
    searches = {
        name: QuantileSearch(partial(_values, name), QUARTILES, None, _counts, room, rows)
        for name in measured
    }
    first = _run_named(
        run,
        {("missing", name): Sum(partial(_missing, name)) for name in kinds}
        | {("levels", name): SumsByKey(partial(_column, name), _summed, most_levels) for name in counted}
        | {("spread", name): Moments(partial(_values, name), _counts) for name in measured}
        | {("census", name): search.reducer() for name, search in searches.items()}
        | {("stray", name): _FirstStray(name) for name in measured if kinds[name] == "mixed"},
    )
    for name, profile in profiles.items():
        profile.missing, profile.stray = round(first["missing", name]), first.get(("stray", name))
        if name in searches:
            profile.spread = first["spread", name]
        elif first["levels", name] is not None:
            _rank_levels(profile, first["levels", name])

    on_all_cores([partial(searches[name].update, first.pop(("census", name))) for name in searches], rows)
    filled = {name: profiles[name].spread for name in measured if profiles[name].spread.count}
    correlated = [name for name in filled if kinds[name] != "date" and not profiles[name].stray][
        :MOST_CORRELATED
    ]
    going = {name: search for name, search in searches.items() if not search.done}
    second = _run_named(
        run,
        {("bars", name): Sum(partial(_histogram, name, spread)) for name, spread in filled.items()}
        | {("census", name): search.reducer() for name, search in going.items()}
        | ({("r", ""): Correlations(partial(_each_values, correlated), _counts)} if correlated else {}),
    )
    for name, search in going.items():
        search.update(second["census", name])
    for name, quartiles in zip(searches, finish(run, list(searches.values())), strict=True):
        if name in filled:
            profiles[name].quartiles, profiles[name].bars = quartiles, second["bars", name]
    return Description(profiles, correlated, second["r", ""].matrix() if correlated else np.zeros((0, 0)))


def _run_named(run: Run, reducers: Mapping[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
    return dict(zip(reducers, run(list(reducers.values())), strict=True)) if reducers else {}


def _rank_levels(profile: Profile, totals: Totals) -> None:
    counts = totals.sums[:, 0] if totals.sums.shape[1] else totals.counts
    top = np.argsort(-counts, kind="stable")[: min(BINS, np.count_nonzero(counts))]
    profile.levels, profile.bars = int(np.count_nonzero(counts)), counts[top]
    profile.commonest = [totals.keys.text(row) for row in top.tolist()]


@dataclass(frozen=True)
class _FirstStray:
    name: str

    def map(self, rows: ColumnHolder) -> UserError | None:
        column = rows.column(self.name)
        return column.error() if isinstance(column, MixedColumn) and column.doubts.any() else None

    def merge(self, earlier: UserError | None, later: UserError | None) -> UserError | None:
        return earlier or later


def _column(name: str, rows: ColumnHolder) -> Column:
    return rows.column(name)


def _counts(rows: ColumnHolder) -> Vector | None:
    return rows.counts


def _summed(rows: ColumnHolder) -> list[Vector]:
    return [] if rows.counts is None else [rows.counts]


def _values(name: str, rows: ColumnHolder) -> Vector:
    column = rows.column(name)
    assert not isinstance(column, Categories)
    return column.local() if isinstance(column, Numbers) else column.numbers.local()


def _each_values(names: Sequence[str], rows: ColumnHolder) -> list[Vector]:
    return [_values(name, rows) for name in names]


def _missing(name: str, rows: ColumnHolder) -> float:
    missing = rows.column(name).missing()
    return float(np.count_nonzero(missing) if rows.counts is None else np.nansum(rows.counts[missing]))


def _histogram(name: str, spread: Spread, rows: ColumnHolder) -> Vector:
    x, counts = finite_values(_values(name, rows), rows.counts)
    shares = np.arange(BINS) / BINS
    edges = spread.low * (1 - shares) + spread.high * shares  # written so that no step overflows
    edges[0] = -np.inf
    reached = [np.count_nonzero(x >= edge) if counts is None else counts[x >= edge].sum() for edge in edges]
    return -np.diff(np.array([*reached, 0], float))
