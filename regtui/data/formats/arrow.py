"""Formats that store their types give Arrow arrays, and here those become columns.

pyarrow imports pandas in most of its conversions, so arrays cross to numpy as buffers.
"""

import re
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, Vector, joined
from regtui.data.content import Content, parsing
from regtui.data.origin import Origin
from regtui.data.reading import Reading, Spelling
from regtui.data.suspects import in_formula, without_codes
from regtui.data.table import HEAD_ROWS, Evidence, Part, Rule, Table, Wanted, text_head
from regtui.data.text.cells import FEW, Arrow, Cells, Habits, Levels, nulls_of, values_of
from regtui.data.text.encoding import decode
from regtui.data.text.inference import TextEvidence, TextRule, prepared
from regtui.data.text.numbers import written
from regtui.errors import UserError
from regtui.work import cached_property

DAY = 86_400
EXACT = 2**53  # whole numbers from here up are rounded in a float
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

# As messages name them. Categories are text whose levels have an order of their own.
Holding: TypeAlias = Literal[
    "nothing", "numbers", "logicals", "dates", "lengths of time", "text", "categories"
]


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
        if types.is_timestamp(kind) or types.is_date(kind):
            return "dates"
        if types.is_duration(kind) or types.is_time(kind):
            return "lengths of time"
        return (
            "numbers"
            if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)
            else "text"
        )


@dataclass(frozen=True)
class StoredRule(Rule):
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
            return StoredRule(decided.kind, decided.spelling, decided.notes, decided)
        if self.inexact:
            note = f"{name} has more digits than a number can hold, so it is read as codes."
            return StoredRule("text", None, (note,))
        if self.field.labels and self.filled and not self.unlabelled:
            return StoredRule("text", labels=self.field.labels)
        if holding == "lengths of time":
            unit = "days" if pa.types.is_duration(self.field.type) else "seconds"
            note = f"{name} is a length of time, and is read in {unit}."
            return StoredRule("number", Spelling(duration=True), (note,))
        notes = (f"{name} is counted in {self.field.unit}.",) if self.field.unit else ()
        kinds: dict[str, Any] = {"logicals": "logical", "dates": "date", "categories": "text"}
        return StoredRule(kinds.get(holding, "number"), None, notes)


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
        for arrays in self._runs(unknown) if unknown else ():
            for position, array in zip(unknown, arrays, strict=True):
                more = self._evidence(self.fields[position], array)
                found[position] = found[position].merge(more) if position in found else more
        return [found[position] for position in wanted]

    def batches(self, wanted: Wanted, rules: Sequence[Rule]) -> Iterator[list[Column]]:
        first = self.first
        for arrays in self._runs(list(wanted)):
            columns = zip(wanted, arrays, rules, strict=True)
            yield [self._column(self.fields[at], array, rule, first) for at, array, rule in columns]
            first += len(arrays[0])

    def _runs(self, positions: Sequence[int]) -> Iterator[list[Arrow]]:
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

    def _column(self, column: StoredField, array: Arrow, rule: Rule, first: int) -> Column:
        if array.null_count == len(array):
            return blank(rule, len(array))
        if column.holding == "categories":
            return without_codes(_categories(array, self.content.name), self.origin.na)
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


class ArrowTable(Table):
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


def blank(rule: Rule, rows: int) -> Column:
    """A column of missing values."""
    cells = Categories(np.full(rows, -1, np.int8), [])
    if rule.kind == "text":
        return cells
    if rule.kind != "mixed":
        return Numbers(np.full(rows, np.nan), rule.kind)
    kind: Any = "date" if rule.spelling and rule.spelling.date_format else "number"
    numbers = Numbers(np.full(rows, np.nan), kind)
    return MixedColumn(cells, numbers, np.zeros(rows, bool), np.arange(rows), lambda row: UserError(""))


def numbers_of(array: Arrow) -> Numbers:
    """From numbers, logicals, dates or lengths of time."""
    types, kind = pa.types, array.type
    if types.is_decimal(kind):
        return numbers_of(array.cast(pa.string()).cast(pa.float64()))  # a direct cast can miss the last digit
    if types.is_boolean(kind):
        return Numbers(_floats(array.cast(pa.int8()), np.int8), "logical")
    if types.is_integer(kind) or types.is_floating(kind):
        letter = "f" if types.is_floating(kind) else "u" if types.is_unsigned_integer(kind) else "i"
        values = _floats(array, np.dtype(f"{letter}{kind.byte_width}").type)
        return Numbers(values, coarse=letter == "f" and kind.byte_width < 8 and has_fractions(values))
    ticks = _floats(array, np.int64 if kind.byte_width == 8 else np.int32)
    if types.is_date(kind):
        return Numbers(ticks / (1000 * DAY) if types.is_date64(kind) else ticks, "date")
    if types.is_time(kind):
        return Numbers(ticks / PER_SECOND[kind.unit], unit="seconds")
    per_day = PER_SECOND[kind.unit] * DAY
    if types.is_duration(kind):
        return Numbers(ticks / per_day, unit="days")
    if not kind.tz:
        return Numbers(ticks / per_day, "date")
    from pyarrow.compute import local_timestamp

    ahead = values_of(local_timestamp(array), np.int64) - values_of(array, np.int64)
    return Numbers(
        ticks / per_day, "date", offset=np.where(nulls_of(array), 0, ahead / per_day), zone=kind.tz
    )


def has_fractions(values: Vector) -> bool:
    return bool((np.trunc(values) < values).any() or (np.trunc(values) > values).any())


def _floats(array: Arrow, dtype: type[np.generic]) -> Vector:
    """Doubles with no null among them are not copied."""
    values = values_of(array, dtype).astype(float, copy=bool(array.null_count))
    if array.null_count:
        values[nulls_of(array)] = np.nan
    return values


def cells_of(array: Arrow, name: str, origin: Origin) -> Cells:
    """Any array as text."""
    if not pa.types.is_dictionary(array.type):
        if _is_bytes(array.type):  # only the distinct values are decoded
            return cells_of(array.cast(pa.large_binary()).dictionary_encode(), name, origin)
        return Cells.from_arrow(_texts(array, name, origin))
    return Cells(_texts(array.dictionary, name, origin), _codes(array))


def as_written(cells: Cells, na: tuple[str, ...]) -> Categories:
    """The texts are tidied without a look at the rows, whose codes then usually stand as they are."""
    texts = prepared(Cells(cells.texts, np.arange(len(cells.texts))), na).categories()
    if np.array_equal(texts.codes, np.arange(len(texts))):
        return Categories(cells.codes, texts.levels)
    return Categories(cells.by_row(texts.codes, -1), texts.levels)


def _codes(array: Arrow) -> Any:
    codes = values_of(array.indices, np.dtype(str(array.type.index_type)).type)
    codes = codes.astype(np.int64) if codes.dtype.kind == "u" else codes
    return np.where(nulls_of(array), -1, codes) if array.null_count else codes


def _is_bytes(kind: Arrow) -> bool:
    return bool(re.match(r"(large_|fixed_size_)?binary", str(kind)))


def _texts(array: Arrow, name: str, origin: Origin) -> Arrow:
    """As large strings."""
    if pa.types.is_large_string(array.type):
        return array
    if pa.types.is_string(array.type) and len(array):  # by hand, since `cast` is slow to import
        valid, ends, data = array.buffers()
        wide = pa.py_buffer(np.frombuffer(ends, np.int32, array.offset + len(array) + 1).astype(np.int64))
        return pa.Array.from_buffers(pa.large_string(), len(array), [valid, wide, data], offset=array.offset)
    if pa.types.is_string_view(array.type) or pa.types.is_integer(array.type):
        return array.cast(pa.large_string())
    values = array.to_pylist()
    if _is_bytes(array.type):
        try:
            encoding = decode(b"\n".join(filter(None, values)), name, origin.encoding)[1]
            values = [value and decode(value, name, encoding)[0] for value in values]
        except UserError:
            if origin.encoding:
                raise
            values = [value and value.hex() for value in values]  # a hash or a UUID, and no text at all
    texts = [None if value in (None, b"") else written(value, origin.decimal or ".") for value in values]
    return pa.array(texts, pa.large_string())


def _categories(array: Arrow, name: str) -> Categories:
    if pa.types.is_floating(array.type.value_type):
        levels: Sequence[str] = [str(value).removesuffix(".0") for value in array.dictionary.to_pylist()]
    else:
        texts = _texts(array.dictionary, name, Origin(name))
        levels = Levels(texts) if len(texts) > FEW else texts.to_pylist()
    if not array.dictionary.null_count:
        return Categories(_codes(array), levels, ordered=True)
    return _categories(array.dictionary_decode().dictionary_encode(), name)


def labelled(values: Vector, labels: Mapping[float, str]) -> Categories:
    """In the order of the numbers. Those that share a label stay apart, as they do in Stata and SPSS."""
    numbers = np.array(sorted(labels), float)
    names = [labels[number].strip() for number in numbers.tolist()]
    shared = {name for name, uses in Counter(names).items() if uses > 1 or not name}
    levels = [
        f"{name} ({number:.15g})".strip() if name in shared else name
        for name, number in zip(names, numbers, strict=True)
    ]
    codes = np.where(np.isnan(values), -1, np.searchsorted(numbers, values))
    return Categories(codes.astype(np.min_scalar_type(-len(levels) - 1)), levels, True, numbers)
