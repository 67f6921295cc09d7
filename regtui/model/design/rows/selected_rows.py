"""The rows of one batch that pass the filter and are not excluded, and any expression's value on them.

Data in memory is one batch, and what is worked out from it stays in the cache for later models.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Column, Indices, Key, Mask, Numbers, Vector, same_type
from regtui.engine.cache import CachedSource
from regtui.formula.evaluate import Memory, Scope
from regtui.formula.learning import counts_in, learners
from regtui.formula.syntax import Name, Node
from regtui.formula.values import Basis
from regtui.model.design.expressions import Evaluated, evaluate
from regtui.model.design.groups import Grouping
from regtui.model.design.windows import taken
from regtui.work import LONG, cached_property, on_all_cores, spread

Kept = TypeVar("Kept")


class RowRule(Protocol):
    """A choice of rows that no filter spells, such as a fold. It must hash and pickle."""

    @property
    def names(self) -> Sequence[str]: ...

    def __call__(self, batch: Batch, /) -> Mask: ...


class Passing(NamedTuple):
    places: Indices | None  # None for all
    remarks: tuple[str, ...] = ()
    memory: Mapping[Node, Any] = {}


def _evaluate(node: Node, rows: "Batch | SelectedRows", memory: Memory, counting: Node | None) -> Evaluated:
    """Whatever `memory` lacks is learned from these rows, as if they were all."""
    learning = learners([node])
    known: Memory = {call: memory[call] for call in learning if call in memory}
    counts = counts_in(counting, rows) if counting and len(known) < len(learning) else None
    return evaluate(node, Scope(rows.has, rows.column, known, counts=counts))


@dataclass(frozen=True, eq=False)
class RowFilter:
    """Which rows of any batch are selected."""

    where: Node | None
    memory: Memory  # what the filter has learned
    excluded: Indices  # positions in the data, rising
    rule: RowRule | None
    counting: Node | None

    def passing(self, batch: Batch) -> Passing:
        if self.where is None:
            return Passing(None)
        found = _evaluate(self.where, batch, self.memory, self.counting)
        truth = found.value
        if not isinstance(truth, Numbers) or not (
            truth.kind == "logical" or np.isin(np.nan_to_num(truth.values), (0, 1)).all()
        ):
            raise self.where.error(
                "A filter must be true or false for each row.", "Write a comparison, such as x > 3."
            )
        return Passing(np.flatnonzero(truth.values == 1), found.remarks, found.memory)

    def narrowed(self, batch: Batch, places: Indices | None) -> Indices | None:
        """Those of the passing places that the rule keeps and that are not excluded."""
        if self.rule is not None:
            wanted = self.rule(batch)
            places = np.flatnonzero(wanted) if places is None else places[wanted[places]]
        out = places_of(self.excluded, batch.rows)
        if not len(out):
            return places
        if places is None:
            kept = np.ones(len(batch), dtype=bool)
            kept[out] = False
            return np.flatnonzero(kept)
        return np.delete(places, places_of(out, places))


def places_of(wanted: Indices, among: Indices | range) -> Indices:
    """Where those of `wanted` that occur in `among` stand. Both rise."""
    if isinstance(among, range):
        return wanted[(among.start <= wanted) & (wanted < among.stop)] - among.start
    places = np.searchsorted(among, wanted)
    inside = places < len(among)
    found: Indices = places[inside][among[places[inside]] == wanted[inside]]
    return found


class BatchRows:
    """Some rows of a batch, and what has been worked out on them."""

    key: Hashable
    size: int

    def __init__(self, store: CachedSource | None) -> None:
        self.store = store  # None unless the batch is all the data
        self._own: dict[Hashable, Any] = {}

    def keep(self, what: Hashable, make: Callable[[], Kept], size: int | None = None) -> Kept:
        if self.store is not None:
            return self.store.keep((what, self.key), make, size)
        if what not in self._own:
            self._own[what] = make()
        kept: Kept = self._own[what]
        return kept

    def find(self, what: Hashable) -> Any:
        return self._own.get(what) if self.store is None else self.store.find((what, self.key))

    def put(self, what: Hashable, value: object, size: int | None = None) -> None:
        if self.store is None:
            self._own[what] = value
        else:
            self.store.put((what, self.key), value, size)

    def keep_all(self, makers: Mapping[Hashable, Callable[[], Kept]]) -> list[Kept]:
        """Like `keep` of each, on all cores. The makers must not use the cache."""
        found = {what: self.find(what) for what in makers}
        fresh = [what for what, value in found.items() if value is None]
        found.update(zip(fresh, on_all_cores([makers[what] for what in fresh], self.size), strict=True))
        for what in fresh:
            self.put(what, found[what])
        return list(found.values())


class SelectedRows(BatchRows):
    """The rows that pass the filter and are not excluded."""

    def __init__(
        self,
        batch: Batch,
        passing: Passing,
        places: Indices | None,
        memory: Memory,
        counting: Node | None,
        store: CachedSource | None = None,
        key: Hashable = None,
        filter_key: Hashable = None,
    ) -> None:
        super().__init__(store)
        self.batch, self.passing, self.places, self.key = batch, passing, places, key
        self.memory, self.counting, self.filter_key = memory, counting, filter_key
        self.size = len(batch) if places is None else len(places)

    @cached_property
    def rows(self) -> Indices:
        """Positions in the data, from 0."""
        if self.places is None:
            return self.keep("positions", lambda: self.batch.positions)
        return self.positions_at(slice(None))

    def positions_at(self, places: Indices | slice) -> Indices:
        """`rows[places]`, without writing out all the rows."""
        within = places if self.places is None else self.places[places]
        if isinstance(self.batch.rows, range) and isinstance(within, np.ndarray):
            return within + self.batch.rows.start if self.batch.rows.start else within
        return self.batch.positions[within]

    def has(self, name: str) -> bool:
        return self.batch.has(name)

    def column(self, name: str) -> Column:
        whole = self.batch.column(name)
        return whole if self.places is None else self.keep(("column", name), partial(self._selected, whole))

    def _selected(self, whole: Column) -> Column:
        assert self.places is not None
        # Only with all the data in view can a mixed column be known to have lost its stray cells.
        return (
            same_type(whole, self.places)
            if self.store is None
            else taken(whole, self.places, lambda: self._left_out)
        )

    @cached_property
    def _left_out(self) -> Indices:
        others = np.ones(len(self.batch), dtype=bool)
        others[self.places] = False
        return np.flatnonzero(others)

    def prepare(self, names: Iterable[str]) -> None:
        """Select the rows of long columns and find their ranges, on all cores."""

        def select(whole: Column) -> Column:
            return whole if self.places is None else self._selected(whole)

        if self.size >= LONG and self.store is not None:
            wholes = {name: self.batch.column(name) for name in names}
            if self.places is None:
                columns = list(wholes.values())
            else:
                columns = self.keep_all({("column", name): partial(select, wholes[name]) for name in wholes})
            unmeasured = [each for each in columns if isinstance(each, Numbers) and not each.knows_ends]
            spread(lambda column: column.ends, unmeasured)

    def evaluate(self, node: Node) -> Evaluated:
        find = partial(_evaluate, node, self, self.memory, self.counting)
        # A plain column is weighed where it is kept.
        return self.keep(("value", node), find, 0 if isinstance(node, Name) else None)

    @property
    def counts(self) -> Vector | None:
        return None if self.counting is None else self.numbers(self.counting, "counts")

    def numbers(self, node: Node, what: str) -> Vector:
        value = self.evaluate(node).value
        if not isinstance(value, Numbers):
            raise node.error(f"The {what} must be numbers, and {node} is not.")
        return value.values

    def group_key(self, node: Node) -> Key:
        value = self.evaluate(node).value
        if isinstance(value, Basis):
            raise node.error(f"Groups must be one column, and {node} makes several.")
        return value

    def groups(self, grouping: Grouping) -> Indices:
        return self.keep(("groups", grouping), lambda: grouping.codes([*map(self.group_key, grouping.term)]))

    def carried(self, names: Iterable[str], within: Indices | None = None) -> Batch:
        """These columns in these rows, or in some of them, as plain data."""
        batch = Batch({name: self.batch.column(name) for name in names}, self.batch.rows)
        places = self.places
        if within is not None:
            places = within if places is None else places[within]
        return batch if places is None else batch.take(places)
