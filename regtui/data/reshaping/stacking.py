"""From wide to long."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, as_key, joined, numbered, same_type
from regtui.data.reading import Reading
from regtui.data.source import Source
from regtui.data.table import (
    ColumnRule,
    Evidence,
    Part,
    StoredTable,
    Typed,
    Wanted,
    blank,
    distinct_names,
    text_head,
)
from regtui.errors import UserError, listing, suggestion
from regtui.work import Mapper

HOLDINGS = {"number": "numbers", "logical": "logicals", "date": "dates", "text": "text", "mixed": "numbers"}


@dataclass(frozen=True)
class _Stacking:
    """The long table has the kept columns, and then `name` and `value`. Each wide row becomes several."""

    kept: Sequence[int]
    stacked: Wanted

    def inputs(self, wanted: Wanted) -> Wanted:
        needed = {self.kept[at]: name for at, name in wanted.items() if at < len(self.kept)}
        if len(self.kept) + 1 in wanted:
            needed |= self.stacked
        return dict(sorted(needed.items()))

    def column(self, position: int, rule: ColumnRule, wide: Mapping[int, Column], rows: int) -> Column:
        times = len(self.stacked)
        if position < len(self.kept):
            return same_type(wide[self.kept[position]], np.arange(rows).repeat(times))
        if position == len(self.kept):
            return Categories(
                np.tile(np.arange(times, dtype=np.int32), rows), list(self.stacked.values()), True
            )
        columns = [blank(rule, rows) if wide[at].missing().all() else wide[at] for at in self.stacked]
        if rule.kind == "text":
            columns = [_as_text(column) for column in columns]
        elif any(isinstance(column, MixedColumn) for column in columns):
            columns = [_as_mixed(column) for column in columns]
        return same_type(joined(columns), np.arange(rows * times).reshape(times, rows).T.ravel())

    def rule(self, position: int, wide: Mapping[int, ColumnRule]) -> ColumnRule:
        if position <= len(self.kept):
            return wide[self.kept[position]] if position < len(self.kept) else ColumnRule("text")
        filled = [at for at in self.stacked if not wide[at].empty] or list(self.stacked)[:1]
        rules = [wide[at] for at in filled]
        examples = {_holding(wide[at]): self.stacked[at] for at in filled}
        if len(examples) > 1:
            holdings = listing(f"{name} holds {holding}" for holding, name in examples.items())
            raise UserError(f"These columns cannot be stacked: {holdings}.", "Stack columns of one type.")
        kind = "mixed" if any(rule.kind == "mixed" for rule in rules) else rules[0].kind
        return ColumnRule(kind, rules[0].spelling, tuple(note for rule in rules for note in rule.notes))


def _holding(rule: ColumnRule) -> str:
    return "lengths of time" if rule.spelling and rule.spelling.duration else HOLDINGS[rule.kind]


def _as_text(column: Column) -> Categories:
    key = as_key(column)
    if isinstance(key, Categories):
        return key
    values, codes = numbered(key)
    return Categories(codes, [values.text(row) for row in range(len(values))])


def _as_mixed(column: Column) -> Column:
    if not isinstance(column, Numbers):
        return column
    rows = np.arange(len(column))
    return MixedColumn(_as_text(column), column, rows < 0, rows, lambda row: UserError(""))


@dataclass(frozen=True)
class _WideRules(ColumnRule):
    wide: Mapping[int, ColumnRule] | None = None  # for the columns that this one is made from


@dataclass(frozen=True)
class _StackedPart(Part):
    part: Part
    rows: int
    stacking: _Stacking

    def examine(self, wanted: Wanted) -> Sequence[Evidence]:
        return self.part.examine(self.stacking.inputs(wanted))

    def batches(self, wanted: Wanted, rules: Sequence[Any]) -> Iterator[list[Column]]:
        inputs = self.stacking.inputs(wanted)
        known = {at: wide for rule in rules for at, wide in rule.wide.items()}
        for columns in self.part.batches(inputs, [known[at] for at in inputs]) if inputs else [[]]:
            wide = dict(zip(inputs, columns, strict=True))
            rows = len(columns[0]) if columns else self.part.rows
            yield [self.stacking.column(at, rule, wide, rows) for at, rule in zip(wanted, rules, strict=True)]


def _in_its_own_case(name: str, names: Sequence[str]) -> str:
    alike = [other for other in names if other.casefold() == name.casefold()]
    if len(alike) != 1:
        raise UserError(f"There is no column named '{name}' to stack.", suggestion(name, names, "Columns"))
    return alike[0]


class Stacked(StoredTable):
    def __init__(self, wide: StoredTable, stack: Sequence[str]):
        names = distinct_names(wide.names)[0]
        positions = {name: position for position, name in enumerate(names)}
        stack = [name if name in positions else _in_its_own_case(name, names) for name in stack]
        stacked = {positions[name]: name for name in stack}
        if len(stacked) < max(2, len(stack)):
            raise UserError("--stack needs two or more different columns.", "Write: --stack before,after")
        kept = [position for position in range(len(names)) if position not in stacked]
        self.wide, self._stacking = wide, _Stacking(kept, stacked)
        # `name` and `value` mean the new columns, so the file's own of those names step aside.
        renamed = {at: f"{names[at]}.data" for at in kept if names[at] in ("name", "value")}
        self.names = [*(renamed.get(at, names[at]) for at in kept), "name", "value"]
        self._notes = tuple(f"The file's column {names[at]} is called {new}." for at, new in renamed.items())
        self.labels = {new: wide.labels[old] for new, old in enumerate(kept) if old in wide.labels}
        self.files, self.damaged = wide.files, wide.damaged

    @property
    def names_in_file(self) -> Sequence[str]:
        return [*(self.wide.names[at] for at in self._stacking.kept), "name", "value"]

    @property
    def reading(self) -> Reading:  # type: ignore[override]
        return self.wide.reading

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*self.wide.notes, *self._notes)

    def count(self) -> int:
        return self.wide.count() * len(self._stacking.stacked)

    def read(self, wanted: Wanted) -> list[Typed]:
        inputs = self._stacking.inputs(wanted)
        read = dict(zip(inputs, self.wide.read(inputs), strict=True)) if inputs else {}
        wide = {at: typed.column for at, typed in read.items()}
        known = {at: typed.rule() for at, typed in read.items()}
        rules = {position: self._stacking.rule(position, known) for position in wanted}
        rows = self.wide.count()
        return [
            Typed(self._stacking.column(at, rule, wide, rows), rule.spelling, rule.notes)
            for at, rule in rules.items()
        ]

    def head(self, position: int) -> Categories | None:
        kept, stacked = self._stacking.kept, self._stacking.stacked
        if position == len(kept):
            return text_head(self._stacking.column(position, ColumnRule("text"), {}, 2))
        head = self.wide.head(kept[position] if position < len(kept) else next(iter(stacked)))
        return None if head is None else head.take(np.arange(len(head)).repeat(len(stacked)))

    def parts(self) -> Sequence[Part]:
        times = len(self._stacking.stacked)
        return [_StackedPart(part, part.rows * times, self._stacking) for part in self.wide.parts()]

    def keys(self) -> Mapping[int, Column]:
        keys = self.wide.keys()
        return {new: keys[old] for new, old in enumerate(self._stacking.kept) if old in keys}

    def rules(self, wanted: Wanted, mapper: Mapper) -> list[ColumnRule]:
        inputs = self._stacking.inputs(wanted)
        wide = dict(zip(inputs, self.wide.rules(inputs, mapper), strict=True)) if inputs else {}
        rules = [self._stacking.rule(position, wide) for position in wanted]
        return [_WideRules(rule.kind, rule.spelling, rule.notes, wide) for rule in rules]


def unstacked(source: Source) -> Source:
    """The data as it was before --stack."""
    table = source.table.wide if isinstance(source.table, Stacked) else source.table
    return Source(table, replace(source.origin, stack=()), source.name, memory=source.budget)
