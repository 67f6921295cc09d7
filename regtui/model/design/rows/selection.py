"""The rows that pass the filter and are not excluded, in memory, on disk or on a cluster."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from regtui.data.batches import Batch, Partition
from regtui.data.columns import Column, Indices, Numbers, Vector, union
from regtui.data.source import Source
from regtui.engine.cache import CachedSource
from regtui.engine.executors import Recipe, Reducers, Scan
from regtui.engine.reducers import Moments
from regtui.errors import UserError
from regtui.formula.derived.layers import check_names
from regtui.formula.evaluate import Memory
from regtui.formula.learning import counts_in, learn, learners
from regtui.formula.operators import common_remarks
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Chain, Name, Node, unbracketed
from regtui.model.design.passes import Reduction, Then, one_of
from regtui.model.design.rows.on_hand import SourceColumns, drawing, fetchable, label_of
from regtui.model.design.rows.selected_rows import Passing, RowFilter, RowRule, SelectedRows
from regtui.model.design.rows.used_rows import RowRecipe
from regtui.work import cached_property

MOST_DRAWN = 50  # columns that come with the rows on hand; any more are fetched when they are asked for


@dataclass(frozen=True, eq=False)
class Selection:
    store: CachedSource
    where: str = ""
    excluded: frozenset[int] = frozenset()  # row numbers, from 1
    rule: RowRule | None = None
    counting: Node | None = None  # how many identical rows each stands for
    derived: Source | None = None  # the store's Source with named columns and lags, if there are any
    shared: CachedSource | None = None  # for what holds of all the data, if `store` is for these rows only

    def in_store(self, store: CachedSource) -> "Selection":
        return replace(self, store=store, shared=self.shared or self.store)

    @property
    def source(self) -> Source:
        return self.store.source if self.derived is None else self.derived

    @property
    def filter_key(self) -> Hashable:
        return self.derived, self.where, self.counting

    @cached_property
    def key(self) -> tuple[object, ...]:
        return self.filter_key, self.excluded, self.rule

    @cached_property
    def _condition(self) -> Node | None:
        return parse_expression(self.where) if self.where else None

    @cached_property
    def everything(self) -> "Selection":
        return Selection(self.shared or self.store, counting=self.counting, derived=self.derived)

    def names_in(self, wanted: Iterable[str | Node]) -> list[str]:
        """The columns that a pass must read to select the rows, and to give these columns and expressions."""
        names = list(self.rule.names) if self.rule else []
        for each in filter(None, [*wanted, self._condition, self.counting]):
            names += [each] if isinstance(each, str) else filter(self.source.has, each.names)
        return list(dict.fromkeys(names))

    def check_names(self, nodes: Iterable[Node]) -> None:
        """Raise the error for a name that is no column."""
        for node in nodes:
            check_names(node, self.source)

    def streams(self, wanted: Iterable[str | Node] = ()) -> bool:
        """Whether a pass for these reads the files, batch by batch."""
        return self.store.executor.streams(Scan(self.source, self.names_in(wanted)))

    # Passes

    def scan(self, wanted: Iterable[str | Node]) -> Scan:
        return Scan(self.source, self.names_in(wanted), self._partitions)

    def pass_with(self, recipe: Recipe, wanted: Iterable[str | Node], reducers: Reducers) -> list[Any]:
        return self.store.executor.run(self.scan(wanted), recipe, reducers)

    def run(self, wanted: Sequence[str | Node], reducers: Reducers) -> list[Any]:
        """One pass, in which the reducers see SelectedRows. With no row selected, each summary is None."""
        if not self.streams(wanted):
            selected = self.in_memory(wanted)
            return [each.map(selected) if selected.size else None for each in reducers]
        return self.pass_with(self.recipe(wanted).select, wanted, reducers)

    def stream(self, task: Callable[[SelectedRows], Any], wanted: Sequence[str | Node]) -> Iterator[Any]:
        if not self.streams(wanted):
            return iter([task(self.in_memory(wanted))])
        return self.store.executor.stream(self.scan(wanted), Then(self.recipe(wanted).select, task))

    def recipe(self, wanted: Iterable[str | Node]) -> RowRecipe:
        """For passes over the files. Transforms learn now, in passes of their own."""
        nodes = [each for each in wanted if isinstance(each, Node)]
        self.check_names(filter(None, [*nodes, self._condition, self.counting]))
        if self._condition is None or not learners([self._condition]):
            chooser = self.filter
        else:
            chooser = replace(self.filter, memory=self.memory)
        known = self.store.find(("learned", self.key)) or {}
        if unlearned := [call for call in learners(nodes) if call not in known]:
            known = self._learn(unlearned, RowRecipe(chooser, {}), known)
            self.store.put(("learned", self.key), known, dear=True)
        return RowRecipe(chooser, {call: known[call] for call in learners(nodes) if call in known})

    def _learn(self, nodes: Sequence[Node], recipe: RowRecipe, known: Memory) -> Memory:
        def run(reducer: Any) -> Any:
            (summary,) = self.pass_with(recipe.select, nodes, [reducer])
            if summary is None:
                raise self.emptiness()
            return summary

        counts = partial(counts_in, self.counting) if self.counting else None
        return learn(nodes, self.first_batch(nodes).take(slice(0)), run, known, counts)

    @property
    def memory(self) -> Memory:
        """What the filter has learned, which is from all the rows."""
        if self._condition is None:
            return {}
        if self.streams():
            return self.everything.recipe([self._condition]).memory
        return dict(self.in_memory([]).passing.memory)

    def first_batch(self, wanted: Iterable[str | Node]) -> Batch:
        scan = self.scan(wanted)
        partition = (scan.partitions or self.source.partitions)[0]

        def read() -> Batch:
            return next(
                self.source.reader(scan.names, self.store.executor.mapper(self.source)).batches(partition)
            )

        key = ("first batch", self.derived, partition.first, frozenset(scan.names))
        return (self.shared or self.store).keep(key, read)

    @cached_property
    def filter(self) -> RowFilter:
        for row in (min(self.excluded), max(self.excluded)) if self.excluded else ():
            if not 1 <= row <= self.source.rows:
                raise UserError(
                    f"There is no row {row:,} to exclude.",
                    f"Rows are numbered from 1 to {self.source.rows:,}.",
                )
        excluded = np.array(sorted(self.excluded), np.intp) - 1
        return RowFilter(self._condition, {}, excluded, self.rule, self.counting)

    @cached_property
    def _partitions(self) -> list[Partition] | None:
        """Those that the filter does not rule out by their `key=value` folders; None for all."""
        if self._condition is None:
            return None
        keys, wanted = self.source.folder_keys(), None
        for part in _conjuncts(self._condition):
            names = [name for name in part.names if self.source.has(name)]
            if names and all(map(keys.has, names)) and not learners([part]):
                passing = replace(self.filter, where=part, counting=None).passing(keys).places
                assert passing is not None
                wanted = passing if wanted is None else np.intersect1d(wanted, passing)
        return None if wanted is None else [self.source.partitions[place] for place in wanted.tolist()]

    # Data in memory

    def in_memory(self, wanted: Iterable[str | Node]) -> SelectedRows:
        """All the selected rows as one batch, with these columns read in one go."""
        self.source.load(self.names_in(wanted))
        return self._in_memory

    @cached_property
    def _in_memory(self) -> SelectedRows:
        batch = Batch(SourceColumns(self.source), range(self.source.rows))
        passing = self.store.keep(("passing", self.filter_key), lambda: self.filter.passing(batch))
        if passing.places is not None and not passing.places.size:
            raise self._nothing_passes(passing.remarks)
        places = passing.places
        if self.excluded or self.rule:
            places = self.store.keep(("places", self.key), lambda: self.filter.narrowed(batch, places))
        return SelectedRows(batch, passing, places, {}, self.counting, self.store, self.key, self.filter_key)

    # Facts

    def __len__(self) -> int:
        if not self.where and self.rule is None:
            return self.source.rows - len(self.filter.excluded)
        counting = partial(self.run, [], [Reduction(attrgetter("size"))])
        size: int | None = one_of(self.store.keep(("size", self.key), counting, dear=True))
        if size is None and not self.excluded and self.rule is None:
            raise self.emptiness()
        return size or 0

    def emptiness(self) -> UserError:
        """The error for a pass that found no row selected."""
        if self._condition is None or self.excluded or self.rule:
            return UserError("No rows are left to fit.", "Exclude fewer.")
        evaluated = methodcaller("evaluate", self._condition)
        remarks = Reduction(Then(evaluated, attrgetter("remarks")), common_remarks)
        return self._nothing_passes(one_of(self.everything.run([self._condition], [remarks])))

    def _nothing_passes(self, remarks: Sequence[str]) -> UserError:
        return UserError(f"No row passes the filter {self.where}.", remarks[0] if remarks else self._range())

    def _range(self) -> str:
        assert self._condition is not None
        for name in filter(self.source.has, self._condition.names):
            column = self.everything.first_column(name)
            if isinstance(column, Numbers):
                found = one_of(self.everything.run([name], [Moments(partial(_values, name))]))
                if found.count:
                    ends = Numbers(np.array([found.low, found.high]), column.kind)
                    return f"{name} runs from {ends.text(0)} to {ends.text(1)}."
        return "Loosen it."

    def first_column(self, name: str) -> Column:
        """Enough of a column to show its type."""
        return self.first_batch([name]).column(name) if self.streams([name]) else self.source.column(name)

    # The rows on hand: all of them if the data is in memory, and otherwise a seeded sample

    @cached_property
    def on_hand(self) -> SelectedRows:
        if not self.streams():
            return self.in_memory([])
        return self.store.keep(("on hand", self.key), self._draw)

    def _draw(self) -> SelectedRows:
        names = self.names_in(self.source.names[:MOST_DRAWN])
        drawn = one_of(self.run(names, [drawing(names, len(self))]))
        if drawn is None:
            raise self.emptiness()
        return self.holding(drawn, {})

    def holding(self, batch: Batch, memory: Memory) -> SelectedRows:
        """Some of the selected rows, taken from the files. Other columns are fetched on demand."""
        return SelectedRows(
            fetchable(batch, self.source, self.store), Passing(None), None, memory, self.counting
        )

    @property
    def whole(self) -> bool:
        """Whether the rows on hand are all the selected rows."""
        return self.on_hand.size == len(self)

    @property
    def positions(self) -> Indices:
        return self.on_hand.rows

    @property
    def filtered(self) -> Indices | None:
        """The positions on hand that pass the filter, excluded or not; None for all the data."""
        if not self.streams():
            return self.on_hand.passing.places
        return union(self.positions, self.excluded_rows([]).positions)

    def column(self, name: str) -> Column:
        return self.on_hand.column(name)

    def label(self) -> str | None:
        """The first text column whose values tell the selected rows apart."""
        return label_of(self.source, self.column, every_row=not self.where and not self.excluded)

    def excluded_rows(self, names: Sequence[str]) -> Batch:
        """The rows that pass the filter but were excluded by hand."""
        needed = self.names_in(names)
        rows = fetchable(Batch({}, self.filter.excluded), self.source, self.store, needed)
        places = replace(self.filter, memory=self.memory).passing(rows).places
        chosen = Batch({name: rows.column(name) for name in names}, rows.rows)
        return chosen if places is None else chosen.take(places)


def _conjuncts(node: Node) -> list[Node]:
    """The conditions that `&` joins."""
    node = unbracketed(node)
    if isinstance(node, Chain) and set(node.operators) == {"&"}:
        return [part for operand in node.operands for part in _conjuncts(operand)]
    return [node]


def _values(name: str, selected: SelectedRows) -> Vector:
    return selected.numbers(Name(name), "values")
