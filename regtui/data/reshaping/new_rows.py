"""Rows to predict for, read as the fit's own data was.

A few rows cannot show that `1.10` is a level, that `2,125` has a decimal comma, or that 01/02/2024 is in
February. The fit's rows did, so such columns are taken as text and typed again with what they showed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from regtui.data.columns import Categories, Column
from regtui.data.origin import Origin
from regtui.data.source import Source
from regtui.data.table import ColumnRule, Evidence, Part, StoredTable, Typed, Wanted
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.inference import TextEvidence, TextRule
from regtui.work import Mapper

AS_WRITTEN = ColumnRule("text")


def origin_like(fitted: Source, location: str) -> Origin:
    """With the fit's options for spelling, but not those that choose rows, a sheet or a table."""
    origin = fitted.origin
    return Origin(location, sep=origin.sep, decimal=origin.decimal, encoding=origin.encoding, na=origin.na)


def typed_like(fitted: Source, new: Source) -> Source:
    return Source(_Retyped(new, fitted), new.origin, new.name, memory=new.budget)


@dataclass(frozen=True)
class _TwoSteps(ColumnRule):
    first: ColumnRule = AS_WRITTEN
    then: TextRule | None = None

    def finish(self, column: Column, above: int) -> Column:
        if self.then is None:
            return column
        return self.then.convert(_cells(column), lambda row: f"in new row {above + row + 1}")


def _cells(column: Column) -> Cells:
    assert isinstance(column, Categories)
    return Cells.of(column.levels, column.codes)


@dataclass(frozen=True)
class _RetypedPart(Part):
    part: Part
    rows: int
    above: int

    def examine(self, wanted: Wanted) -> Sequence[Evidence]:
        return self.part.examine(wanted)

    def batches(self, wanted: Wanted, rules: Sequence[Any]) -> Iterator[list[Column]]:
        above = self.above
        for columns in self.part.batches(wanted, [rule.first for rule in rules]):
            yield [rule.finish(column, above) for column, rule in zip(columns, rules, strict=True)]
            above += len(columns[0])


class _Retyped(StoredTable):
    def __init__(self, new: Source, fitted: Source):
        self._new, self._fitted = new, fitted
        self.names, self.reading, self.files = new.table.names, new.reading, new.table.files

    def count(self) -> int:
        return self._new.rows

    def head(self, position: int) -> Categories | None:
        return self._new.table.head(position)

    def parts(self) -> Sequence[Part]:
        return [_RetypedPart(each.part, each.part.rows, each.first) for each in self._new.partitions]

    def rules(self, wanted: Wanted, mapper: Mapper) -> list[ColumnRule]:
        own = self._new.table.rules(wanted, mapper)
        return [self._steps(at, name, rule) for (at, name), rule in zip(wanted.items(), own, strict=True)]

    def read(self, wanted: Wanted) -> list[Typed]:
        if self._new.partitions:
            return super().read(wanted)
        found = []
        for (position, name), own in zip(wanted.items(), self._new.table.read(wanted), strict=True):
            steps = self._steps(position, name, own.rule())
            column = next(self._written(position, name)) if steps.first is AS_WRITTEN else own.column
            found.append(Typed(steps.finish(column, 0), steps.spelling, steps.notes))
        return found

    def _steps(self, position: int, name: str, own: ColumnRule) -> _TwoSteps:
        """`own` is how the new rows would be read by themselves."""
        # Only what was read from text has a spelling. Stored numbers and dates mean what they say.
        if own.kind != "text" and own.spelling:
            fit = self._fitted.rule(name) if name in self._fitted.names else own
            if fit.kind == "text":
                return _TwoSteps("text")
            if (
                fit.spelling
                and not own.spelling.duration
                and ("mixed" in (fit.kind, own.kind) or _marks(fit) != _marks(own))
            ):
                return self._typed_again(position, name, fit, own)
        return _TwoSteps(own.kind, own.spelling, own.notes, own)

    def _typed_again(self, position: int, name: str, fit: ColumnRule, own: ColumnRule) -> _TwoSteps:
        decimal, format = _marks(fit)
        if self.reading.separator not in ("", self._fitted.reading.separator):
            decimal = _marks(own)[0]  # another program wrote this file
        order = "dmy" if re.search("%d.*%m", format) else "mdy" if re.match("%m.*%d", format) else ""
        origin = self._new.origin
        habits = Habits(origin.decimal or decimal, forced=bool(origin.decimal), order=order, na=origin.na)
        found = (TextEvidence.of(_cells(column), habits) for column in self._written(position, name))
        rule = reduce(TextEvidence.merge, found).rule(name)
        if fit.kind == "mixed" and rule.kind != "text":
            rule = replace(rule, kind="mixed")  # so that factor() sees the cells as they are written
        return _TwoSteps(rule.kind, rule.spelling, rule.notes, AS_WRITTEN, rule)

    def _written(self, position: int, name: str) -> Iterator[Column]:
        table: Any = self._new.table
        if not self._new.partitions:  # a DataFrame
            yield table.read({position: name}, as_text={position})[0].column
        for partition in self._new.partitions:
            yield from (column for (column,) in partition.part.batches({position: name}, [AS_WRITTEN]))


def _marks(rule: ColumnRule) -> tuple[str, str]:
    return (rule.spelling.decimal, rule.spelling.date_format) if rule.spelling else (".", "")
