"""Rows to predict for, read as the fit's own data was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from regtui.data.columns import Categories, Column, MixedColumn
from regtui.data.origin import Origin
from regtui.data.source import Source
from regtui.data.table import Evidence, Part, Rule, Table, Typed, Wanted
from regtui.data.text.dates import parse_dates
from regtui.errors import UserError
from regtui.work import Mapper


def origin_like(fitted: Source, location: str) -> Origin:
    """With the fit's options for spelling, but not those that choose rows, a sheet or a table."""
    origin = fitted.origin
    return Origin(location, sep=origin.sep, decimal=origin.decimal, encoding=origin.encoding, na=origin.na)


def typed_like(fitted: Source, new: Source) -> Source:
    """A few rows cannot show that `1.10` is a level, or that 01/02/2024 is in February; the fit's did."""
    return Source(_Retyped(new, fitted), new.origin, new.name, memory=new.budget)


def _dated(column: Column, format: str) -> Column:
    """A column in doubt becomes dates if every cell follows the fit's format."""
    if not (format and isinstance(column, MixedColumn)):
        return column
    try:
        dates = parse_dates(column.cells, format)
    except UserError:
        return column
    return replace(column, numbers=dates, doubts=dates.missing() & column.doubts)


@dataclass(frozen=True)
class _DatedRule(Rule):
    own: Rule | None = None
    format: str = ""


@dataclass(frozen=True)
class _RetypedPart(Part):
    part: Part
    rows: int

    def examine(self, wanted: Wanted) -> Sequence[Evidence]:
        return self.part.examine(wanted)

    def batches(self, wanted: Wanted, rules: Sequence[Any]) -> Iterator[list[Column]]:
        for columns in self.part.batches(wanted, [rule.own for rule in rules]):
            yield [_dated(column, rule.format) for column, rule in zip(columns, rules, strict=True)]


class _Retyped(Table):
    def __init__(self, new: Source, fitted: Source):
        self._table, self._fitted = new.table, fitted
        self.names, self.reading, self.files = new.table.names, new.reading, new.table.files

    def count(self) -> int:
        return self._table.count()

    def head(self, position: int) -> Categories | None:
        return self._table.head(position)

    def parts(self) -> Sequence[Part]:
        return [_RetypedPart(part, part.rows) for part in self._table.parts()]

    def rules(self, wanted: Wanted, mapper: Mapper) -> list[Rule]:
        texts, formats = self._known(wanted)
        rules: list[Rule] = []
        for position, own in zip(wanted, self._table.rules(wanted, mapper), strict=True):
            if position in texts and own.kind != "text":
                own = Rule("text")
            rules.append(_DatedRule(own.kind, own.spelling, own.notes, own, formats.get(position, "")))
        return rules

    def read(self, wanted: Wanted) -> list[Typed]:
        texts, formats = self._known(wanted)
        if self._table.parts():
            found = super().read(wanted)
        else:
            from regtui.data.formats.frames import Frame

            table = self._table
            found = table.read(wanted, texts) if isinstance(table, Frame) else table.read(wanted)
        columns = [_dated(typed.column, formats.get(at, "")) for at, typed in zip(wanted, found, strict=True)]
        # Taking every row turns a column with no doubts left into plain dates.
        return [
            replace(typed, column=each.take(slice(None))) for typed, each in zip(found, columns, strict=True)
        ]

    def _known(self, wanted: Wanted) -> tuple[set[int], Mapping[int, str]]:
        """By position, the columns that were text in the fit, and the formats of those that were dates."""
        fitted = self._fitted
        shared = {at: name for at, name in wanted.items() if name in fitted.names}
        stories = {at: fitted.rule(name) for at, name in shared.items()}
        texts = {at for at, rule in stories.items() if rule.kind == "text"}
        spellings = {at: rule.spelling for at, rule in stories.items() if rule.spelling}
        return texts, {at: each.date_format for at, each in spellings.items() if "%" in each.date_format}
