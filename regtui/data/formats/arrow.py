"""Tables whose formats store their types, and whose parts give Arrow arrays."""

import unicodedata
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa

from regtui.data.columns import Categories, Column, Numbers, joined
from regtui.data.content import Content, parsing
from regtui.data.formats.arrays import EXACT, as_written, categories_of, cells_of, labelled, numbers_of
from regtui.data.origin import Origin
from regtui.data.reading import Reading, Spelling
from regtui.data.strings import Arrow
from regtui.data.suspects import in_formula, without_codes
from regtui.data.table import (
    HEAD_ROWS,
    ColumnRule,
    Evidence,
    Kind,
    Part,
    StoredTable,
    Wanted,
    blank,
    text_head,
)
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.inference import TextEvidence, TextRule
from regtui.errors import UserError
from regtui.work import cached_property

# As messages name them. Categories are text whose levels have an order of their own.
Holding: TypeAlias = Literal[
    "nothing",
    "numbers",
    "logicals",
    "dates",
    "times with a zone",
    "lengths of time",
    "times of day",
    "text",
    "categories",
]
KINDS: dict[Holding, Kind] = {
    "logicals": "logical",
    "dates": "date",
    "times with a zone": "date",
    "categories": "text",
}


@dataclass(frozen=True)
class StoredField:
    """What a file says of one column."""

    name: str
    type: Arrow
    description: str = ""
    labels: Mapping[float, str] = field(default_factory=dict)  # for its values
    unit: str = ""
    loose: bool = False  # text in it may be numbers that nobody chose to make text

    @property
    def holding(self) -> Holding:
        types, kind = pa.types, self.type
        if types.is_null(kind):
            return "nothing"
        if types.is_dictionary(kind):
            return "categories"
        if types.is_boolean(kind):
            return "logicals"
        if types.is_timestamp(kind) and kind.tz:
            return "times with a zone"
        if types.is_timestamp(kind) or types.is_date(kind):
            return "dates"
        if types.is_duration(kind) or types.is_interval(kind):
            return "lengths of time"
        if types.is_time(kind):
            return "times of day"
        if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
            return "numbers"
        return "text"


@dataclass(frozen=True)
class StoredRule(ColumnRule):
    text: TextRule | None = None  # if text is read as something else
    labels: Mapping[float, str] = field(default_factory=dict)  # if every value has one


@dataclass(frozen=True)
class StoredEvidence(Evidence):
    field: StoredField
    file: str
    text: TextEvidence | None = None
    inexact: bool = False  # a whole number has more digits than a float holds
    unlabelled: bool = False  # some value has no label
    filled: bool = True

    def merge(self, later: "StoredEvidence") -> "StoredEvidence":
        # Writers give a column of missing values any type they like.
        if not (self.filled and later.filled):
            return self if self.filled or later.field.holding == "nothing" else later
        mine, theirs = self.field.holding, later.field.holding
        if {mine, theirs} == {"text", "categories"}:
            return self if mine == "categories" else later
        if mine != theirs or self.field.unit != later.field.unit:
            raise UserError(
                f"Column '{self.field.name}' holds {mine} in {self.file}, but {theirs} in {later.file}.",
                "Write the files with one type for it, or use a glob that leaves some out.",
            )
        return replace(
            self,
            text=self.text.merge(later.text) if self.text and later.text else None,
            inexact=self.inexact or later.inexact,
            unlabelled=self.unlabelled or later.unlabelled,
        )

    def rule(self, name: str) -> StoredRule:
        holding = self.field.holding
        if self.text:
            decided = self.text.rule(name)
            plain = decided.kind == "number" and decided.spelling == Spelling()
            if plain and not self.field.loose:
                return StoredRule("text", None, (stored_as_text(name),))
            return StoredRule(decided.kind, decided.spelling, decided.notes, decided, empty=not self.filled)
        if self.inexact:
            note = f"{name} has more digits than a number can hold, so it is read as codes."
            return StoredRule("text", None, (note,))
        if self.field.labels and self.filled and not self.unlabelled:
            return StoredRule("text", labels=self.field.labels)
        if holding in ("lengths of time", "times of day"):
            unit = "days" if holding == "lengths of time" else "seconds"
            note = f"{name} is a length of time, and is read in {unit}."
            return StoredRule("number", Spelling(duration=True), (note,))
        notes = (f"{name} is counted in {self.field.unit}.",) if self.field.unit else ()
        return StoredRule(KINDS.get(holding, "number"), None, notes, empty=not self.filled)


@dataclass(frozen=True)
class ArrowPart(Part):
    content: Content
    format: str
    fields: Sequence[StoredField]
    origin: Origin
    first: int  # its first row in the file
    rows: int

    @abstractmethod
    def arrays(self, positions: Sequence[int], size: int) -> Iterator[list[Arrow]]:
        """These columns, about `size` rows at a time. It may run on past `rows`."""

    def outline(self, position: int) -> Arrow | None:
        """A few values that show all that the column would, if the file's statistics give them."""
        return None

    @property
    def habits(self) -> Habits:
        return Habits(self.origin.decimal, forced=bool(self.origin.decimal), na=self.origin.na)

    def examine(self, wanted: Wanted) -> list[StoredEvidence]:
        found, unknown = {}, []
        for position in wanted:
            column = self.fields[position]
            outline = self.outline(position)
            if outline is not None:
                found[position] = self._evidence(column, outline)
            elif column.holding == "text" or column.labels or _is_wide_integer(column.type):
                unknown.append(position)
            else:
                filled = column.holding != "nothing"
                found[position] = StoredEvidence(column, self.content.name, filled=filled)
        for arrays in self.runs_of(unknown) if unknown else ():
            for position, array in zip(unknown, arrays, strict=True):
                more = self._evidence(self.fields[position], array)
                found[position] = found[position].merge(more) if position in found else more
        return [found[position] for position in wanted]

    def batches(self, wanted: Wanted, rules: Sequence[ColumnRule]) -> Iterator[list[Column]]:
        first = self.first
        for arrays in self.runs_of(list(wanted)):
            columns = zip(wanted, arrays, rules, strict=True)
            yield [self._column(self.fields[at], array, rule, first) for at, array, rule in columns]
            first += len(arrays[0])

    def runs_of(self, positions: Sequence[int]) -> Iterator[list[Arrow]]:
        left = self.rows
        with parsing(self.content.name, self.format):
            for arrays in self.arrays(positions, batch_rows(len(positions))):
                if len(arrays[0]):
                    yield [array.slice(0, left) for array in arrays]
                left -= len(arrays[0])
                if left <= 0:
                    return

    def _evidence(self, column: StoredField, array: Arrow) -> StoredEvidence:
        found = StoredEvidence(column, self.content.name, filled=array.null_count < len(array))
        if column.holding == "text":
            return replace(found, text=TextEvidence.of(self._cells(array), self.habits))
        if column.holding != "numbers":
            return found
        values = self._numbers(array).values
        if column.labels:
            return replace(
                found, unlabelled=not np.isin(values[~np.isnan(values)], list(column.labels)).all()
            )
        return replace(found, inexact=_is_wide_integer(column.type) and bool((abs(values) >= EXACT).any()))

    def _column(self, column: StoredField, array: Arrow, rule: ColumnRule, first: int) -> Column:
        if array.null_count == len(array):
            return blank(rule, len(array))
        if column.holding == "categories":
            return without_codes(categories_of(array, self.content.name), self.origin.na)
        stored = rule if isinstance(rule, StoredRule) else StoredRule(rule.kind)
        if column.holding == "text" or (rule.kind == "text" and not stored.labels):
            if stored.text is None or stored.text.kind == "text":
                return as_written(self._cells(array), self.origin.na)
            name = self.content.name
            return stored.text.convert(self._cells(array), lambda row: f"in row {first + row + 1} of {name}")
        numbers = replace(self._numbers(array), unit=column.unit) if column.unit else self._numbers(array)
        return (
            without_codes(labelled(numbers.values, stored.labels), self.origin.na)
            if stored.labels
            else numbers
        )

    def _numbers(self, array: Arrow) -> Numbers:
        numbers = without_codes(numbers_of(array), self.origin.na)
        assert isinstance(numbers, Numbers)
        return numbers

    def _cells(self, array: Arrow) -> Cells:
        return cells_of(array, self.content.name, self.origin)


class ArrowTable(StoredTable):
    def __init__(self, fields: Sequence[StoredField], parts: Sequence[ArrowPart], reading: Reading):
        self.fields, self.reading = fields, reading
        self.names = [unicodedata.normalize("NFC", column.name.strip()) for column in fields]
        self.labels = {at: column.description for at, column in enumerate(fields) if column.description}
        self._parts = []
        for part in parts:
            most = part.origin.max_rows
            rows = part.rows if most is None else min(part.rows, most - part.first)
            if rows > 0:
                self._parts.append(replace(part, rows=rows))

    def count(self) -> int:
        return sum(part.rows for part in self._parts)

    def parts(self) -> Sequence[ArrowPart]:
        return self._parts

    def head(self, position: int) -> Categories | None:
        return self._heads.get(position)

    @cached_property
    def _heads(self) -> dict[int, Categories | None]:
        wanted = {
            at: column.name
            for at, column in enumerate(self.fields)
            if column.holding in ("text", "categories") or column.labels or _is_wide_integer(column.type)
        }
        if not wanted or not self._parts:
            return {}
        top = replace(self._parts[0], rows=min(HEAD_ROWS, self._parts[0].rows))
        rules = [found.rule("") for found in top.examine(wanted)]
        columns = zip(*top.batches(wanted, rules), strict=True)
        return {at: text_head(joined(runs)) for at, runs in zip(wanted, columns, strict=True)}


def stored_as_text(name: str) -> str:
    return f"{name} is stored as text, so it is a factor; as.numeric({in_formula(name)}) gives numbers."


def batch_rows(columns: int) -> int:
    """Long enough to make Python's share of the work small, and no more than about 32 MB."""
    return min(2**18, max(2**10, 2**22 // columns))


def _is_wide_integer(kind: Arrow) -> bool:
    return bool(pa.types.is_integer(kind) and kind.bit_width == 64)
