"""The passes in which transforms learn from data that comes batch by batch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from regtui.data.columns import Column, Vector
from regtui.engine.executors import Reducer
from regtui.formula.evaluate import Memory, Scope
from regtui.formula.functions.catalogue import function_of
from regtui.formula.syntax import Call, Node
from regtui.formula.values import as_column, as_numbers
from regtui.formula.whole import Inquiry, Unlearned


class HasColumns(Protocol):
    """A Batch, or anything like one."""

    def has(self, name: str) -> bool: ...

    def column(self, name: str) -> Column: ...


Counts: TypeAlias = Callable[[Any], Vector | None]


def counts_in(node: Node, rows: HasColumns) -> Vector:
    """The value of --counts, for learning. A row whose count cannot be used stands for none."""
    values = as_numbers(as_column(Scope(rows.has, rows.column).evaluate(node))).values
    return np.where(np.isfinite(values) & (values > 0), values, 0)


def learners(nodes: Iterable[Node]) -> list[Call]:
    """The calls in these expressions that may learn, the innermost first."""
    calls = [part for node in nodes for part in node.walk() if isinstance(part, Call)]
    return [call for call in dict.fromkeys(reversed(calls)) if function_of(call).learns]


def learn(
    nodes: Iterable[Node],
    probe: HasColumns,
    run: Callable[[Reducer[Any, Any]], Any],
    known: Memory | None = None,
    counts: Counts | None = None,
) -> Memory:
    """All that these expressions learn, for a Scope to evaluate any batch with.

    `run` makes one pass over the rows and gives the reducer's summary. `probe` is any batch, even an empty
    one. Transforms share passes, so there are as many as the most deeply nested one needs, and often none.
    `counts` gives the number of rows that each row of a batch stands for.
    """
    calls, memory = learners(nodes), dict(known or {})
    answers: dict[Node, list[Any]] = {call: [] for call in calls}
    going: dict[Node, Inquiry] = {}
    while True:
        for call in calls:
            if call not in memory:
                try:
                    _scope(probe, memory, answers, counts).evaluate(call)
                except Unlearned as wanted:
                    going.setdefault(wanted.key, wanted.inquiry)
        if not going:
            return memory
        reducers = {node: inquiry.reducer() for node, inquiry in going.items()}
        for node, summary in zip(reducers, run(_Pass(memory, answers, reducers, counts)), strict=True):
            going[node].update(summary)
            if going[node].done:
                answers[node].append(going.pop(node).values)


def _scope(
    rows: HasColumns, memory: Memory, answers: Mapping[Node, Sequence[Any]], counts: Counts | None
) -> Scope:
    return Scope(rows.has, rows.column, memory, answers, counts(rows) if counts else None)


@dataclass(frozen=True)
class _Pass:
    memory: Memory
    answers: Mapping[Node, Sequence[Any]]
    reducers: Mapping[Node, Reducer[Any, Any]]
    counts: Counts | None

    def map(self, rows: HasColumns) -> list[Any]:
        summaries = []
        for call, reducer in self.reducers.items():
            try:
                _scope(rows, dict(self.memory), self.answers, self.counts).evaluate(call)
            except Unlearned as wanted:
                summaries.append(reducer.map(wanted.item))
        return summaries

    def merge(self, earlier: list[Any], later: list[Any]) -> list[Any]:
        return [each.merge(a, b) for each, a, b in zip(self.reducers.values(), earlier, later, strict=True)]
