"""The rows that a model is fitted to: exact facts and passes over all of them, and the rows on hand."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Column, Indices, Mask, Numbers, Vector
from regtui.engine.executors import Reducer, Reducers
from regtui.formula.evaluate import Memory
from regtui.formula.syntax import Node
from regtui.formula.terms import Term
from regtui.model.design.expressions import Variable
from regtui.model.design.passes import Reduction, Then, add, one_of
from regtui.model.design.rows.census import RowCensus, measured_columns
from regtui.model.design.rows.finding_groups import groupings_of
from regtui.model.design.rows.on_hand import FetchedColumns, drawing, label_of
from regtui.model.design.rows.selection import Selection
from regtui.model.design.rows.singletons import lone_levels
from regtui.model.design.rows.used_rows import RowRecipe, UsedRows
from regtui.work import cached_property

Wanted = Sequence[str | Node]


class Companion(Protocol):
    """Work that shares the census's pass over the files, on a guess from the first batch."""

    def reducer(self, first: RowCensus) -> Reducer[Any, Any] | None: ...

    def update(self, summary: Any, /) -> None: ...


class Sample:
    """The selected rows that have a value for each of `nodes`, a weight above zero, and company in `effects`.

    `variables` are the nodes that a design is made of, with the response first.
    """

    def __init__(
        self,
        selection: Selection,
        nodes: Sequence[Node],
        weighting: Node | None = None,
        variables: Sequence[Node] = (),
        effects: Sequence[Term] = (),
        companion: Companion | None = None,
    ) -> None:
        self.selection, self.store, self.source = selection, selection.store, selection.source
        self.weighting, self.counting = weighting, selection.counting
        self.nodes = tuple(dict.fromkeys(filter(None, [*nodes, weighting, self.counting])))
        self.streamed = selection.streams(self.nodes)
        recipe = selection.recipe(self.nodes) if self.streamed else RowRecipe(selection.filter, {})
        self._adopt(replace(recipe, weighting=weighting, nodes=self.nodes))
        self.groupings = groupings_of(selection, effects)
        if effects:
            key = ("alone", selection.key, self.nodes, weighting, tuple(self.groupings))
            if alone := self.store.keep(key, partial(lone_levels, self.groupings, self.reduce), dear=True):
                self._adopt(replace(self.recipe, alone=alone))
        self.census = self._count(variables, companion)
        names = (name for node in self.nodes for name in node.names if self.source.has(name))
        self.census.check(weighting, () if self.census.size else self.source.notes(names))
        if self.streamed:
            self._adopt(replace(self.recipe, levels=self.census.levels))
        self.size, self.gaps = self.census.size, dict(self.census.gaps)
        # Models with equal keys have the same rows and weights.
        self.key: Hashable = (selection.key, self.census.fingerprint, weighting)
        # Whoever knows more of the rows may put other means in its place: see Model.
        self.find_rows: Callable[[], tuple[Batch, Mask]] | None = None

    def _adopt(self, recipe: RowRecipe) -> None:
        self.recipe = recipe
        self.in_memory: UsedRows | None = None
        if not self.streamed:
            selected = self.selection.in_memory(self.nodes)
            if not selected.size:
                raise self.selection.emptiness()
            selected.prepare(self.selection.names_in(self.nodes))
            self.in_memory = UsedRows(selected, recipe)

    def _count(self, variables: Sequence[Node], companion: Companion | None) -> RowCensus:
        measured = measured_columns([*variables, *filter(None, [self.weighting])]) if variables else []
        census_of = partial(RowCensus.of, variables, [name for name in measured if self.source.has(name)])
        if self.in_memory is not None:
            return census_of(self.in_memory)

        def count() -> RowCensus:
            first = self.first_rows() if companion else None
            guess = companion.reducer(census_of(first)) if companion and first else None
            reducers = [Reduction(census_of, RowCensus.merged), *filter(None, [guess])]
            census, *guessed = self.selection.pass_with(self.recipe, self.nodes, reducers)
            if census is None:
                raise self.selection.emptiness()
            if companion and guessed:
                companion.update(guessed[0])
            found: RowCensus = census
            return found

        key = ("census", self.selection.key, self.nodes, self.weighting, tuple(variables), *self.groupings)
        return self.store.keep(key, count, dear=True)

    def first_rows(self) -> UsedRows | None:
        """The rows in use in the first batch of the files, if it has any."""
        return _unless_empty(self.recipe(self.selection.first_batch(self.nodes)))

    @property
    def incomplete(self) -> int:
        return self.census.losses["incomplete"]

    @property
    def weightless(self) -> int:
        return self.census.losses["weightless"]

    @property
    def singletons(self) -> int:
        return self.census.losses["singletons"]

    @cached_property
    def memory(self) -> Memory:
        """All that the transforms have learned."""
        if self.in_memory is None:
            return self.recipe.memory
        found = self.in_memory.evaluated.values()
        return {call: learned for each in found for call, learned in each.memory.items()}

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(remark for own in self.census.remarks.values() for remark in own))

    @property
    def filter_remarks(self) -> tuple[str, ...]:
        return self.census.filter_remarks

    # Passes. `names` are the columns and expressions that are needed besides the sample's own.

    def run(
        self, reducers: Reducers, names: Wanted = (), then: Callable[[UsedRows], Any] | None = None
    ) -> list[Any]:
        """One pass. The reducers see UsedRows, never empty, or what `then` makes of them."""
        if self.in_memory is None:
            return self.selection.pass_with(self._steps(names, then), [*self.nodes, *names], reducers)
        if not self.in_memory.size:
            return [None] * len(reducers)
        self.selection.in_memory(names)
        item = then(self.in_memory) if then else self.in_memory
        return [reducer.map(item) for reducer in reducers]

    def reduce(
        self, task: Callable[[UsedRows], Any], merge: Callable[[Any, Any], Any] = add, names: Wanted = ()
    ) -> Any:
        """`task` of each batch, merged in the order of the rows."""
        return one_of(self.run([Reduction(task, merge)], names))

    def stream(self, task: Callable[[UsedRows], Any], names: Wanted = ()) -> Iterator[Any]:
        """`task` of each batch, in the order of the rows."""
        if self.in_memory is not None:
            return iter([self.reduce(task, names=names)])
        return self.store.executor.stream(
            self.selection.scan([*self.nodes, *names]), self._steps(names, task)
        )

    def _steps(self, names: Wanted, then: Callable[[UsedRows], Any] | None) -> Then:
        memory = self.selection.recipe(names).memory | self.recipe.memory
        steps = Then(replace(self.recipe, memory=memory), _unless_empty)
        return Then(steps, then) if then else steps

    # The rows on hand: all of them if the data is in memory, and otherwise a seeded sample

    def names_on_hand(self) -> list[str]:
        labels = filter(self.source.may_label, self.source.names)
        return self.selection.names_in([*self.nodes, *labels])

    @cached_property
    def _found(self) -> tuple[Batch, Mask]:
        """Rows from the files, and which of them were drawn at random."""
        if self.find_rows is not None:
            return self.find_rows()
        names = self.names_on_hand()
        batch = self.store.keep(
            ("drawn", self.key, frozenset(names)),
            lambda: one_of(self.run([drawing(names, self.size)], names)),
        )
        return batch, np.ones(len(batch), dtype=bool)

    @cached_property
    def on_hand(self) -> UsedRows:
        if self.in_memory is not None:
            return self.in_memory
        return UsedRows(self.selection.holding(self._found[0], self.recipe.memory), self.recipe)

    @property
    def whole(self) -> bool:
        """Whether the rows on hand are all the rows in use."""
        return not self.streamed or self.on_hand.size == self.size

    @property
    def drawn(self) -> Mask:
        """False for the rows that are on hand only because they are extreme."""
        return self._found[1] if self.streamed else np.ones(self.size, dtype=bool)

    def load(self, names: Sequence[str]) -> None:
        """Bring several columns on hand in one pass, rather than in a pass each."""
        columns = self.on_hand.selected.batch.columns
        if isinstance(columns, FetchedColumns):
            columns.fetch(names)
        else:
            self.source.load(names)

    @property
    def rows(self) -> Indices:
        """Positions in the data, from 0."""
        return self.on_hand.rows

    @cached_property
    def label(self) -> str | None:
        """The column that names rows."""
        every_row = self.size == self.source.rows
        return self.on_hand.keep("label", lambda: label_of(self.source, self.column, every_row))

    def place(self, position: int) -> int | None:
        """Where this row of the data stands among the rows on hand, if it does."""
        place = int(np.searchsorted(self.rows, position))
        return place if place < len(self.rows) and self.rows[place] == position else None

    def column(self, name: str) -> Column:
        return self.on_hand.column(name)

    def value(self, node: Node) -> Variable:
        return self.on_hand.value(node)

    def variable(self, node: Node) -> Variable:
        return self.on_hand.variable(node)

    def factor(self, node: Node) -> Categories:
        return self.on_hand.factor(node)

    def response(self, node: Node) -> Numbers:
        return self.on_hand.response(node)

    @property
    def weights(self) -> Vector | None:
        return self.on_hand.weights if self.weighting else None

    @property
    def root_weights(self) -> Vector | None:
        return self.on_hand.root_weights if self.weighting else None

    @property
    def counts(self) -> Vector | None:
        return self.on_hand.counts if self.counting else None


def _unless_empty(rows: UsedRows | None) -> UsedRows | None:
    return rows if rows is not None and rows.size else None
