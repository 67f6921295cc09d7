"""What a column of text holds: numbers, dates, logicals, categories, or something the user must settle.

`decide` turns the Census of all the rows into a ColumnRule, which then converts any part of them alike.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regtui.data.columns import Column, Mask, MixedColumn, Numbers
from regtui.data.reading import Spelling
from regtui.data.suspects import MANY_VALUES, in_formula, missing_marks, without_codes
from regtui.data.table import ColumnRule, Evidence, Typed
from regtui.data.text.cells import NULL_MARKS, PADDING, Cells, Habits
from regtui.data.text.census import FEW_WORDS, LOGICALS, Census, is_qualified, is_wrapped, kind_of
from regtui.data.text.dates import DateStyle, date_style, zone_offsets
from regtui.data.text.durations import duration_of, read_durations
from regtui.data.text.numbers import NumberStyle, is_missing, number_style
from regtui.data.text.strays import Complaint, Place
from regtui.errors import listing

NEARLY_ALL = 0.8


@dataclass(frozen=True)
class TextRule(ColumnRule):
    """How to convert the cells of one column."""

    name: str = ""
    holds: Literal["text", "number", "date", "logical", "duration"] = "text"
    style: NumberStyle | DateStyle | None = None
    na: tuple[str, ...] = ()
    strays: int = 0  # rows that hold no value
    patterned: bool = False  # many strays hold digits, so they are data in another form

    def reads_plainly(self, decimal: str) -> bool:
        """Whether cells that Arrow can read with this decimal mark mean what Arrow takes them for."""
        return self.kind == "number" and isinstance(self.style, NumberStyle) and self.style.decimal == decimal

    def convert(self, cells: Cells, place: Place, rows_above: int | None = None) -> Column:
        """`rows_above` these cells, as --max-rows counts them, lets an error suggest a value for it."""
        cells = prepared(cells, self.na)
        if self.kind == "text":
            return cells.categories()
        numbers, unread, unsure = self.read(cells)
        unread &= ~cells.shapes.where(set(filter(is_missing, cells.shapes.texts))) & (cells.counts > 0)
        # A rule that was made for other rows, such as those of a fit, may meet strays that it never saw.
        if self.kind != "mixed" and not unread.any():
            return numbers
        written, doubts = cells.categories(), cells.by_row(unread, False)
        complaint = Complaint(
            self.name,
            self.holds,
            self.style,
            self.strays,
            self.patterned,
            written,
            doubts,
            cells.by_row(unsure, False),
            place,
            rows_above,
        )
        return MixedColumn(written, numbers, doubts, np.arange(len(doubts)), complaint)

    def read(self, cells: Cells) -> tuple[Numbers, Mask, Mask]:
        """The column; which texts were not read; and which of those could mean two things."""
        unsure = np.zeros(len(cells.texts), bool)
        if isinstance(self.style, DateStyle):
            values, unsure = self.style.read(cells)
            offset = cells.by_row(zone_offsets(cells), 0) if self.style.zoned else None
            dates = Numbers(cells.by_row(values, np.nan), "date", offset=offset, format=self.style.format)
            return dates, np.isnan(values), unsure
        if self.style:
            values, unsure = self.style.read(cells)
        elif self.holds == "duration":
            values = read_durations(cells)
        else:
            by_shape = [LOGICALS.get(text.strip(PADDING).lower(), np.nan) for text in cells.shapes.texts]
            values = np.array(by_shape)[cells.shapes.of_text]
        kind: Literal["logical", "number"] = "logical" if self.holds == "logical" else "number"
        unit = "seconds" if self.holds == "duration" else ""
        numbers = without_codes(Numbers(cells.by_row(values, np.nan), kind, unit=unit), self.na)
        assert isinstance(numbers, Numbers)
        return numbers, np.isnan(values), unsure


@dataclass(frozen=True)
class ShortRows:
    rows: int = 0
    first: str = ""  # its place

    def merge(self, later: "ShortRows") -> "ShortRows":
        return ShortRows(self.rows + later.rows, self.first or later.first)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.rows == 1:
            return (f"1 short row was filled with missing values {self.first}.",)
        if self.rows:
            return (f"{self.rows:,} short rows were filled with missing values, the first {self.first}.",)
        return ()


@dataclass(frozen=True)
class TextEvidence(Evidence):
    census: Census
    habits: Habits
    measured_in: str = ""  # a file in which the column is plainly numbers
    worded_in: str = ""  # and one in which it is all words
    short_rows: ShortRows = ShortRows()

    @classmethod
    def of(cls, cells: Cells, habits: Habits, file: str = "") -> "TextEvidence":
        return cls.in_file(Census.of(prepared(cells, habits.na)), habits, file)

    @classmethod
    def in_file(cls, census: Census, habits: Habits, file: str) -> "TextEvidence":
        numbers = sum(rows for shape, rows in census.rows.items() if kind_of(shape) == "number")
        fractions = any("." in value for value in census.values)
        measured = numbers == census.filled and len(census.values) > (1 if fractions else MANY_VALUES)
        worded = census.words == census.filled > 0
        return cls(census, habits, file if measured else "", file if worded else "")

    def merge(self, later: "TextEvidence") -> "TextEvidence":
        return TextEvidence(
            self.census.merge(later.census),
            self.habits,
            self.measured_in or later.measured_in,
            self.worded_in or later.worded_in,
            self.short_rows.merge(later.short_rows),
        )

    def rule(self, name: str) -> TextRule:
        clash = bool(self.measured_in and self.worded_in) and self.measured_in != self.worded_in
        rule = decide(self.census, name, self.habits, numeric=clash)
        return replace(rule, notes=(*self.short_rows.notes, *rule.notes))


def prepared(cells: Cells, na: tuple[str, ...]) -> Cells:
    return cells.narrowed().without(missing_marks(na))


def infer(cells: Cells, name: str, place: Place, habits: Habits, rows_above: int | None = 0) -> Typed:
    """For a column that is all at hand."""
    cells = prepared(cells, habits.na)
    rule = decide(Census.of(cells), name, habits)
    respell = rule.style is not None and rule.style.helped and rule.strays > 0
    return Typed(rule.convert(cells, place, rows_above), rule.spelling, rule.notes, respell)


def decide(census: Census, name: str, habits: Habits, numeric: bool = False) -> TextRule:
    """If `numeric`, words are strays however many they are."""
    marks = tuple(sorted({shape.strip(PADDING) for shape in census.marks} - {"", "NA"}))
    if not census.filled and all(mark in NULL_MARKS for mark in marks):
        style = number_style({}, 0, habits)
        return TextRule("number", name=name, holds="number", style=style, na=habits.na, empty=True)
    rule = (
        _as_logicals(census)
        or _as_durations(census, name, habits)
        or _as_numbers(census, name, habits, numeric)
        or _as_dates(census, name, habits)
        or TextRule("text")
    )
    rule = replace(rule, name=name, na=habits.na)
    repair = census.repair
    if rule.kind == "text":
        marks = tuple(mark for mark in marks if mark in NULL_MARKS)
        rule = replace(rule, spelling=Spelling(padded=True) if census.padded else None)
        if census.untidy:
            repair = "text that had to be tidied"
    if rule.strays:
        patterned = census.coded_words > 1 and 20 * census.coded_words > census.filled
        rule = replace(rule, kind="mixed", patterned=rule.patterned or patterned)
    if repair:
        rule = replace(rule, spelling=replace(rule.spelling or Spelling(), repair=repair))
    if not marks:
        return rule
    note = f"In {name}, {listing(map(repr, marks), 6)} {'is' if len(marks) == 1 else 'are'} read as missing."
    spelling = replace(rule.spelling or Spelling(), missing=marks)
    return replace(rule, spelling=spelling, notes=(*rule.notes, note))


def _as_logicals(census: Census) -> TextRule | None:
    logicals = sum(rows for shape, rows in census.rows.items() if kind_of(shape) == "logical")
    return TextRule("logical", holds="logical") if 0 < logicals == census.filled else None


def _as_durations(census: Census, name: str, habits: Habits) -> TextRule | None:
    if not census.timed:
        return None
    durations = {shape: duration for shape in census.rows if (duration := duration_of(shape))}
    units = {duration.units for duration in durations.values()}
    if len(units) == 1 and number_style(census.rows, len(census.values), habits).sure >= durations.keys():
        return None  # numbers in their one unit, as 12.5 kg would be
    example = census.examples[next(iter(durations))]
    seconds = Numbers(read_durations(Cells.of([example]))).text(0)
    note = f"{name} is a length of time, and is read in seconds: '{example}' is {seconds}"
    if all(duration.short_clock for duration in durations.values()):
        note += " (minutes, if these are hours and minutes)"
    spelling = Spelling(duration=True, repair="lengths of time")
    return TextRule(
        "number", spelling, (note + ".",), holds="duration", strays=census.filled - census.durations
    )


def _as_numbers(census: Census, name: str, habits: Habits, numeric: bool) -> TextRule | None:
    style = number_style(census.rows, len(census.values), habits)
    values = sum(census.rows[shape] for shape in style.sure | style.unsure)
    if not (numeric or _prevail(values, census) or _are_measurements(values, style, census)):
        return None
    digits = [shape.strip(PADDING) for shape in style.sure]
    if all(text.lstrip("-").isdigit() for text in digits):
        zeros = any(text.startswith("09") for text in digits)
        if zeros or census.inexact:
            reason = "leading zeros" if zeros else "more digits than a number can hold"
            note = (
                f"{name} has {reason}, so it is read as codes; as.numeric({in_formula(name)}) gives numbers."
            )
            return TextRule("text", notes=(note,))
    rule = TextRule("mixed" if style.unsure else "number", name=name, holds="number", style=style)
    return _with_style(rule, values, census)


def _as_dates(census: Census, name: str, habits: Habits) -> TextRule | None:
    if not census.days:
        return None
    style = date_style(census.rows, census.days, habits.order)
    # 2011-12 is a season, not a month, if 2012-13 is there too. Beside 17/2024, 03/2024 is a case's number.
    digits_alone = re.fullmatch("%[Ym][-/]%[Ym]", style.spelling.date_format)
    if (digits_alone and style.rows < census.filled) or not _prevail(style.rows, census):
        return None
    rule = TextRule("mixed" if len(style.orders) > 1 else "date", name=name, holds="date", style=style)
    rule = _with_style(rule, style.rows, census)
    return replace(rule, patterned=rule.strays > 1 and 20 * (rule.strays - census.words) > census.filled)


def _prevail(values: int, census: Census) -> bool:
    """Whether the cells that were not read are strays among values, rather than levels among levels."""
    strays = census.filled - values
    if values <= strays:
        return False
    return strays <= 1 or values >= NEARLY_ALL * census.filled or len(census.values) > MANY_VALUES


def _are_measurements(values: int, style: NumberStyle, census: Census) -> bool:
    """Numbers too varied to be levels, however many cells beside them say <0.5, ND, 125 b or 12%."""
    others = census.rows.keys() - style.sure - style.unsure - census.marks
    if not values:
        wrapped = sum(census.rows[shape] for shape in others if is_wrapped(shape))
        return wrapped >= NEARLY_ALL * census.filled and len(census.values) > MANY_VALUES
    if len(census.other_texts) > FEW_WORDS or census.coded_words > values:
        return False
    distinct = len(census.values)
    if distinct > MANY_VALUES:
        return all(is_qualified(shape) or kind_of(shape) == "number" for shape in others)
    if not all(map(is_qualified, others)):
        return False
    fractions = any("." in shape or "," in shape for shape in style.sure)
    unrepeated = values < 2 * (distinct - len(others))
    return unrepeated and distinct > (2 if others or fractions else 4)


def _with_style(rule: TextRule, values: int, census: Census) -> TextRule:
    """With the style's spelling, a count of the strays, and a note on the first oddly written value."""
    assert rule.style
    odd = [text for shape, text in census.examples.items() if shape in rule.style.odd]
    read = rule.read(Cells.of(odd))[0]
    notes = [
        f"In {rule.name}, '{odd[at]}' is read as {read.text(at)}, and the rest likewise."
        for at in np.flatnonzero(~read.missing())[:1].tolist()
    ]
    return replace(rule, spelling=rule.style.spelling, notes=tuple(notes), strays=census.filled - values)
