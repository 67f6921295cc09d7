"""Ways to part the rows into folds. Each goes by what a row holds or where it stands, never by its batch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from regtui.data.batches import Batch
from regtui.data.columns import Column, Indices, Mask, Numbers, Vector, as_key, union
from regtui.data.strings import Levels
from regtui.errors import UserError
from regtui.figures import count
from regtui.formula.derived.columns import timeline_of
from regtui.formula.evaluate import Scope
from regtui.formula.naming import column_named
from regtui.formula.syntax import Node
from regtui.formula.terms import Term, group_label
from regtui.formula.values import as_column, as_numbers
from regtui.model.design.facts import quantiles, tally
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.marginal.nesting import places_among
from regtui.model.inference.validation.copies import written_out

MOST_FOLDS = 1_000
MOST_DEALT = 100_000  # with more rows or clusters than this, chance alone makes the folds even

Keys = NDArray[np.uint64]
Rows = Batch | FittedRows

# Every fold asks for those of the same long list of levels.
_known_digests: WeakKeyDictionary[Levels, Keys] = WeakKeyDictionary()


class Folds(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that `of` reads."""

    def of(self, rows: Rows) -> Indices:
        """Each row's fold, from 0; or -1 if it has none."""


@dataclass(frozen=True, eq=False)
class Plan:
    folds: Folds
    description: str
    forward: bool = False  # each fold is predicted from those before it, and not from all the others
    of_copies: bool = False  # the folds part the rows of `written_out(model)`


@dataclass(frozen=True)
class Training:
    """The rule that keeps the rows from which one fold is predicted."""

    plan: Plan
    fold: int

    @property
    def names(self) -> tuple[str, ...]:
        return self.plan.folds.names

    def __call__(self, rows: Rows) -> Mask:
        folds = self.plan.folds.of(rows)
        return (folds >= 0) & (folds < self.fold if self.plan.forward else folds != self.fold)


def plan_folds(model: Model, asked: int | str) -> Plan:
    """`asked` is a number or a column."""
    if isinstance(asked, str) and (model.source.has(asked) or not asked.strip().lstrip("-").isdecimal()):
        return _by_column(model, column_named(asked, model.source))
    if (
        isinstance(asked, bool)
        or not isinstance(asked, str | int | np.integer)
        or not 2 <= int(asked) <= MOST_FOLDS
    ):
        raise UserError(f"folds must be a whole number from 2 to {MOST_FOLDS:,}, or a column, not {asked!r}.")
    if timeline_of(model.source):
        return _by_time(model, int(asked))
    if model.clustering:
        return _at_random(model, int(asked), model.clustering[0])
    if not model.sample.counting:
        return _at_random(model, int(asked), ())
    if copies := written_out(model):
        return replace(_at_random(copies, int(asked), ()), of_copies=True)
    plan = _at_random(model, int(asked), ())
    return replace(plan, description=f"{plan.description} The copies of a counted row stay together.")


@dataclass(frozen=True, eq=False)
class _Expression:
    """An expression with what it learned, to be evaluated on any rows."""

    node: Node
    memory: Mapping[Node, Any]
    names: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, node: Node) -> "_Expression":
        return cls(node, model.sample.memory, tuple(filter(model.source.has, node.names)))

    def on(self, rows: Rows) -> Column:
        scope = Scope(self.names.__contains__, rows.column, dict(self.memory))
        return as_column(scope.evaluate(self.node))


@dataclass(frozen=True, eq=False)
class _Levels:
    name: str
    levels: Column
    numbers: Indices  # of each level's fold, and last -1 for a row with no level

    @property
    def size(self) -> int:
        return len(self.levels)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    def of(self, rows: Rows) -> Indices:
        return self.numbers[places_among(rows.column(self.name), self.levels)]


def _by_column(model: Model, name: str) -> Plan:
    found = tally(model.sample, name, most=MOST_FOLDS)
    if found is None or len(found[0]) < 2:
        many = f"more than {MOST_FOLDS:,} values" if found is None else "only one value in these rows"
        raise UserError(f"{name} has {many}, so it cannot name the folds.", "Give a number of folds.")
    folds = _Levels(name, found[0], np.append(np.arange(len(found[0])), -1))
    time = _time_of(model)
    if time is None:
        return Plan(folds, f"Each of the {folds.size:,} values of {name} is held out in turn.")
    first, last = model.reduce(partial(_spans, folds, time), _wider, names=(name, *time.names))
    order = np.argsort(first)
    if (last[order][:-1] >= first[order][1:]).any():
        raise UserError(
            f"With --time a fold is predicted from earlier ones, but those of {name} overlap in {time.node}.",
            "Give a number of folds, or a column that follows time.",
        )
    return Plan(
        replace(folds, numbers=np.append(np.argsort(order), -1)),
        f"Each {name} is predicted from those before it.",
        True,
    )


def _time_of(model: Model) -> _Expression | None:
    timeline = timeline_of(model.source)
    return _Expression.of(model, timeline.time) if timeline else None


def _times(time: _Expression, rows: Rows) -> Vector:
    return as_numbers(time.on(rows)).values


def _spans(folds: Folds, time: _Expression, rows: Rows) -> tuple[Vector, Vector]:
    """The first and last time in each fold. Rows with no fold go to a spare entry at the end."""
    first, last = np.full(folds.size + 1, np.inf), np.full(folds.size + 1, -np.inf)
    np.fmin.at(first, folds.of(rows), _times(time, rows))
    np.fmax.at(last, folds.of(rows), _times(time, rows))
    return first[:-1], last[:-1]


def _wider(earlier: tuple[Vector, Vector], later: tuple[Vector, Vector]) -> tuple[Vector, Vector]:
    return np.minimum(earlier[0], later[0]), np.maximum(earlier[1], later[1])


@dataclass(frozen=True, eq=False)
class _Ranges:
    """A fold for each range of some key: up to the first of `ends`, from there to the second, and so on."""

    key: Callable[[Rows], NDArray[Any]]
    ends: NDArray[Any]
    names: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(self.ends) + 1

    def of(self, rows: Rows) -> Indices:
        keys = self.key(rows)
        return np.where(np.isnan(keys), -1, np.searchsorted(self.ends, keys))


def _by_time(model: Model, size: int) -> Plan:
    """Periods with about equally many rows. Rows of one time stay together."""
    time = _time_of(model)
    assert time is not None
    if few := tally(model.sample, time.node, most=size):
        ends = as_numbers(few[0]).values
    else:
        ends = np.unique(quantiles(model.sample, time.node, np.linspace(0, 1, size + 1)[1:].tolist()))
    if len(ends) < 2:
        raise UserError(
            f"{time.node} has only one value in these rows, so there is no later fold to predict."
        )
    folds = _Ranges(partial(_times, time), ends[:-1], time.names)
    return Plan(
        folds, f"Each of {folds.size} periods of {time.node} is predicted from those before it.", True
    )


def _at_random(model: Model, size: int, cluster: Term) -> Plan:
    """Rows, or whole clusters, are shuffled by their keys and dealt out evenly."""
    names = tuple(name for node in cluster for name in node.names if model.source.has(name))
    key = partial(_keys, [_Expression.of(model, node) for node in cluster])
    keys = distinct_keys(model, cluster) if cluster or model.sample.size <= MOST_DEALT else None
    if keys is None:
        ends = np.arange(1, size, dtype=np.uint64) * np.uint64(2**64 // size)
    else:
        size = min(size, len(keys))
        ends = keys[np.arange(1, size) * len(keys) // size - 1]
    held_out = f"whole clusters of {group_label(cluster)}" if cluster else "rows"
    return Plan(
        _Ranges(key, ends, names), f"{count(size, 'fold')} of {held_out}, dealt at random with a fixed seed."
    )


def distinct_keys(model: Model, cluster: Term) -> Keys | None:
    """One key for each cluster, or else each row, in order. None if there are too many."""
    found: Keys | None = model.reduce(
        partial(_distinct, [_Expression.of(model, node) for node in cluster]), _union
    )
    return found


def _distinct(cluster: list[_Expression], rows: Rows) -> Keys | None:
    keys = union(_keys(cluster, rows))
    return keys if len(keys) <= MOST_DEALT else None


def _union(earlier: Keys | None, later: Keys | None) -> Keys | None:
    if earlier is None or later is None:
        return None
    keys = union(earlier, later)
    return keys if len(keys) <= MOST_DEALT else None


def _keys(cluster: list[_Expression], rows: Rows) -> Keys:
    """A number that looks random, made from a row's cluster, or with no clusters from its position."""
    if not cluster:
        positions = rows.positions if isinstance(rows, Batch) else rows.rows
        return _scrambled(positions.astype(np.uint64))
    keys = np.zeros(len(rows.rows), np.uint64)
    for expression in cluster:
        keys = _scrambled(keys ^ _bits(expression.on(rows)))
    return keys


def _bits(column: Column) -> Keys:
    key = as_key(column)
    if isinstance(key, Numbers):
        return (key.values + 0.0).view(np.uint64)  # adding zero makes -0 into 0
    if not isinstance(key.levels, Levels):
        return _digests(key.levels)[key.codes]
    if key.levels not in _known_digests:
        _known_digests[key.levels] = _digests(key.levels)
    return _known_digests[key.levels][key.codes]


def _digests(levels: Sequence[str]) -> Keys:
    """One for each level, and last one for a missing value."""
    digests = [blake2b(level.encode(errors="replace"), digest_size=8).digest() for level in [*levels, ""]]
    return np.frombuffer(b"".join(digests), "<u8")


def _scrambled(x: Keys) -> Keys:
    """The output function of the SplitMix64 generator. No two inputs give the same output."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
