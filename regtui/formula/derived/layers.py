"""Sources that add columns to the Source below them: one named column, or any lag."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regtui.data.batches import Batch, Partition, Reader
from regtui.data.columns import Categories, Column, Mask, Numbers, Vector, same_type
from regtui.data.reading import Spelling
from regtui.data.source import Source
from regtui.data.table import ColumnRule, rule_kind, text_head
from regtui.engine.executors import Executor, Scan
from regtui.errors import UserError
from regtui.formula.derived.shifts import shift_named, shift_parts, shifted
from regtui.formula.derived.timeline import Timeline, timeline, too_large_to_sort
from regtui.formula.evaluate import CONSTANTS, Memory, Scope
from regtui.formula.learning import counts_in, learn, learners
from regtui.formula.naming import expression_in
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Name, Node
from regtui.formula.values import PartlyUndefined, as_column, is_constant
from regtui.work import Mapper, cached_property, in_order

COARSER = (
    "If that step is too fine, give a coarser time, such as --time 'year({0})' or --time 'as.Date({0})'."
)


def column_of(node: Node, batch: Batch, memory: Memory, remarks: list[str] | None = None) -> Column:
    scope = Scope(batch.has, batch.column, memory, remarks=[] if remarks is None else remarks)
    value = scope.evaluate(node)
    if isinstance(value, str):
        return Categories(np.zeros(len(batch), np.int8), [value])
    if isinstance(value, Numbers) and is_constant(value):
        return Numbers(np.full(len(batch), value.values), value.kind)
    try:
        column = as_column(value)
    except UserError:
        raise node.error(f"{node} is not one column.", "Write it in the formula instead.") from None
    if isinstance(column, Numbers) and scope.faults:
        undefined = np.any(np.broadcast_arrays(*(fault.rows for fault in scope.faults)), axis=0)
        return PartlyUndefined(
            column.values, column.kind, column.coarse, undefined=undefined & column.missing()
        )
    return column


def check_names(node: Node, source: Source) -> None:
    for part in node.walk_lags():
        if isinstance(part, Name) and not source.has(part.name) and part.name not in CONSTANTS:
            Scope(source.has, source.column).evaluate(part)


@dataclass(frozen=True, eq=False)
class Teachers:
    """The rows that a named column learns from, and how many each stands for."""

    rows: Mask | None = None
    counts: Node | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.counts.names if self.counts else ()

    def among(self, batch: Batch) -> Batch:
        return batch if self.rows is None else batch.take(self.rows[batch.positions])

    def counts_of(self, batch: Batch) -> Vector | None:
        return counts_in(self.counts, batch) if self.counts else None


EVERY_ROW = Teachers()


class Layer(Source):
    """Makes some columns, and passes every question about the others to the Source below."""

    def __init__(self, below: Source) -> None:
        super().__init__(below.table, below.origin, below.name, memory=below.budget)
        self.below, self.names = below, below.names
        self._made: dict[str, Column] = {}

    def makes(self, name: str) -> bool:
        raise NotImplementedError

    def inputs(self, name: str) -> list[str]:
        """The columns below that one of this layer's is made from."""
        raise NotImplementedError

    def _make(self, name: str) -> Column:
        raise NotImplementedError

    def _remarks(self, name: str) -> list[str]:
        raise NotImplementedError

    def _maker(self, name: str, mapper: Mapper) -> tuple[list[str], Callable[[Batch], Column]]:
        """The columns to read below, and something picklable that makes this column from a batch of them."""
        raise NotImplementedError

    def _needed(self, names: Iterable[str]) -> list[str]:
        every = (each for name in names for each in (self.inputs(name) if self.makes(name) else [name]))
        return list(dict.fromkeys(every))

    @property
    def rows(self) -> int:
        return self.below.rows

    @cached_property
    def streamed(self) -> bool:
        return self.below.streamed

    @cached_property
    def partitions(self) -> tuple[Partition, ...]:
        return self.below.partitions

    def has(self, name: str) -> bool:
        return self.makes(name) or self.below.has(name)

    def fits(self, names: Iterable[str]) -> bool:
        return self.below.fits(self._needed(names))

    def load(self, names: Iterable[str]) -> None:
        self.below.load(self._needed(names))

    def column(self, name: str) -> Column:
        if not self.has(name):
            raise self.no_column(name)
        if not self.makes(name):
            return self.below.column(name)
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def reader(self, names: Iterable[str], mapper: Mapper = in_order) -> Reader:
        wanted = list(dict.fromkeys(names))
        makers = {name: self._maker(name, mapper) for name in wanted if self.makes(name)}
        if not makers:
            return self.below.reader(wanted, mapper)
        passed = [name for name in wanted if name not in makers]
        below = self.below.reader([*passed, *(each for read, _ in makers.values() for each in read)], mapper)
        rules = dict(zip(below.wanted.values(), below.rules, strict=True))
        probe = next(below.batches(self.partitions[0])).take(slice(0))
        rules |= {name: ColumnRule(rule_kind(make(probe))) for name, (_, make) in makers.items()}
        made = {name: make for name, (_, make) in makers.items()}
        return _LayerReader(dict(enumerate(wanted)), tuple(rules[name] for name in wanted), below, made)

    def folder_keys(self) -> Batch:
        keys = self.below.folder_keys()
        return Batch({name: key for name, key in keys.columns.items() if not self.makes(name)}, keys.rows)

    def variable_label(self, name: str) -> str:
        return "" if self.makes(name) else self.below.variable_label(name)

    def is_renamed(self, name: str) -> bool:
        return not self.makes(name) and self.below.is_renamed(name)

    def spelling(self, name: str) -> Spelling | None:
        return None if self.makes(name) else self.below.spelling(name)

    def notes(self, names: Iterable[str]) -> list[str]:
        names = list(names)
        own = [remark for name in names if self.makes(name) for remark in self._remarks(name)]
        return list(dict.fromkeys([*self.below.notes(self._needed(names)), *own]))

    def _head(self, name: str) -> Categories | None:
        if not self.makes(name):
            return self.below._head(name)
        return text_head(self.glimpse([name]).column(name) if self.streamed else self.column(name))


class Named(Layer):
    """`--let "name = text"`. It is worked out on all rows, before any filter."""

    def __init__(
        self,
        below: Source,
        name: str,
        text: str,
        memory: Memory | None = None,
        teachers: Teachers = EVERY_ROW,
    ) -> None:
        super().__init__(below)
        if not name or name == ".":
            raise UserError(f"'{name}' cannot name a column.", "Write ratio = debt / equity.")
        self.column_name, self.text, self.replaces = name, text, name in below.names
        self.names = below.names if self.replaces else (*below.names, name)
        self.node = expression_in(text, below)
        check_names(self.node, below)
        self._memory = memory if learners([self.node]) else {}
        self.teachers = teachers
        self._noticed: list[str] = []  # on working it out for all rows at once

    def makes(self, name: str) -> bool:
        return name == self.column_name

    def inputs(self, name: str) -> list[str]:
        return [each for each in self.node.names if each not in CONSTANTS or self.below.has(each)]

    def memory(self, mapper: Mapper = in_order) -> Memory:
        """What the expression learns from the data."""
        if self._memory is None:
            self._memory = self._learn(mapper)
        return self._memory

    def _learn(self, mapper: Mapper) -> Memory:
        teachers, below = self.teachers, self.below
        names = [*self.inputs(self.column_name), *filter(below.has, teachers.names)]
        if below.streamed or not below.fits(names):
            probe = next(below.reader(names, mapper).batches(self.partitions[0])).take(slice(0))
            run = partial(_Passes(mapper).run, Scan(below, names), teachers.among)
            return learn([self.node], probe, lambda reducer: run([reducer])[0], counts=teachers.counts_of)
        rows = teachers.among(below.whole(names))
        scope = Scope(rows.has, rows.column, counts=teachers.counts_of(rows))
        for call in learners([self.node]):
            scope.evaluate(call)
        return scope.memory

    def _make(self, name: str) -> Column:
        return column_of(self.node, self.below.whole(self.inputs(name)), self.memory(), self._noticed)

    def _maker(self, name: str, mapper: Mapper) -> tuple[list[str], Callable[[Batch], Column]]:
        return self.inputs(name), partial(column_of, self.node, memory=self.memory(mapper))

    def _remarks(self, name: str) -> list[str]:
        if self.replaces:
            return [f"{name} is not the data's own column: it was replaced by {self.node}.", *self._noticed]
        return self._noticed


class Lagged(Layer):
    """Has a column for any lag, lead or difference, under the name that the parser gives it."""

    def __init__(self, below: Source, time: str, unit: str) -> None:
        super().__init__(below)
        self.time, self.unit = time, unit

    @cached_property
    def timeline(self) -> Timeline:
        return timeline(self.below, self.time, self.unit)

    def makes(self, name: str) -> bool:
        return name not in self.names and shift_named(name) is not None

    def inputs(self, name: str) -> list[str]:
        nodes = [
            parse_expression(name),
            *(expression_in(text, self.below) for text in (self.time, self.unit) if text.strip()),
        ]
        roots = (root for node in nodes for root in node.roots)
        return [root for root in dict.fromkeys(roots) if root not in CONSTANTS or self.below.has(root)]

    def _make(self, name: str) -> Column:
        call = shift_named(name)
        assert call is not None
        if not self.below.fits(self.inputs(name)):
            raise too_large_to_sort(self)
        shift = shift_parts(call)
        check_names(shift.x, self)
        if not any(map(self.has, shift.x.names)):
            raise call.error(f"{call} needs a column.", "The column comes first: lag(x, 2).")
        column = column_of(shift.x, self.whole(filter(self.has, shift.x.names)), {})
        return shifted(column, self.timeline.earlier(shift.periods), shift.difference)

    def _maker(self, name: str, mapper: Mapper) -> tuple[list[str], Callable[[Batch], Column]]:
        return [], partial(_rows_of, self.column(name))

    def _remarks(self, name: str) -> list[str]:
        if name in self._made and self._made[name].missing().all() and self.timeline.dated:
            return [str(self.timeline), COARSER.format(self.timeline.time)]
        return [str(self.timeline)]


def _rows_of(column: Column, batch: Batch) -> Column:
    return same_type(column, batch.positions)


@dataclass(frozen=True, eq=False)
class _LayerReader(Reader):
    below: Reader
    makers: Mapping[str, Callable[[Batch], Column]]

    def batches(self, partition: Partition) -> Iterator[Batch]:
        for batch in self.below.batches(partition):
            made = {name: make(batch) for name, make in self.makers.items()}
            every = {**batch.columns, **made}
            yield Batch({name: every[name] for name in self.wanted.values()}, batch.rows)


class _Passes(Executor):
    """Runs passes wherever the pass that asked for a Reader runs its own."""

    def __init__(self, mapper: Mapper) -> None:
        self._mapper = mapper

    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        return iter(self._mapper(task, items))
