"""What a column of text holds: numbers, dates, logicals, categories, or something the user must settle."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from regtui.data.columns import Doubtful, Mask, Numbers
from regtui.data.reading import Spelling
from regtui.data.table import Typed
from regtui.data.text.cells import PADDING, Cells, Habits, Parsed
from regtui.data.text.dates import date_match, proven_order, read_dates
from regtui.data.text.numbers import (
    MANY_VALUES,
    figure_of,
    is_missing,
    proven_decimals,
    read_numbers,
    why_codes,
)
from regtui.errors import UserError, listing
from regtui.figures import count

NEARLY_ALL = 0.8
SAMPLE = 200
LOGICALS = {"true": 1.0, "false": 0.0}
_NINES = str.maketrans("12345678", "9" * 8)

Kind = Literal["missing", "number", "measure", "date", "logical", "word"]
Place = Callable[[int], str]  # where a row is, for a message: "on line 17"


def kind_of(text: str) -> Kind:
    """What one cell looks like by itself. A measure is a number and a word: 3 kg."""
    if is_missing(text):
        return "missing"
    if text.strip(PADDING).lower() in LOGICALS:
        return "logical"
    # Texts of one shape share a cache entry.
    if figure := figure_of(text.translate(_NINES)):
        return "measure" if figure.worded else "number"
    return "date" if date_match(text) else "word"


def habits_of(columns: Sequence[Sequence[str]], separator: str, decimal: str) -> Habits:
    """What the first rows prove about the decimal mark and the order of dates."""
    marks, orders = set(), set()
    for column in columns:
        shapes = {text.translate(_NINES) for text in column}
        kinds = {kind_of(shape) for shape in shapes}
        if "number" in kinds and 2 * sum(kind_of(text) == "number" for text in column) > sum(
            map(bool, column)
        ):
            marks |= proven_decimals(shapes)
        if "date" in kinds:
            orders.add(proven_order(Cells.of(column)))
    orders.discard("")
    order = orders.pop() if len(orders) == 1 else ""
    if decimal:
        return Habits(decimal, forced=True, order=order)
    if not marks:
        # Semicolons are the separator where the comma is the decimal mark, and commas where it is not.
        return Habits("." if separator == "," else "", wary=separator == ";", order=order)
    if len(marks) > 1:
        return Habits(wary=separator != ",", order=order)
    # Between commas, "1,2" may be a list: too little to turn 1.234 into a thousand.
    return Habits(min(marks), wary=marks == {","} == {separator}, order=order)


def infer(cells: Cells, name: str, place: Place, habits: Habits) -> Typed:
    kinds = _sampled_kinds(cells)
    if kinds.count("word") <= 0.7 * len(kinds):
        shapes = cells.shapes
        marks = shapes.where([is_missing(text) for text in shapes.texts])
        for attempt in (_as_logicals, _as_numbers, _as_dates):
            if typed := attempt(cells, marks, name, place, habits):
                return _noting_marks(typed, cells, marks, name)
    column = cells.categories()
    if not column.levels:
        return Typed(Numbers(np.full(len(column), np.nan)))
    return Typed(column, Spelling(padded=True) if cells.padded else None)


def _sampled_kinds(cells: Cells) -> list[Kind]:
    """Spares a column of names or identifiers the search for shapes."""
    present = cells.codes[cells.codes >= 0] if len(cells.codes) and cells.codes.min() < 0 else cells.codes
    # Steps of the golden ratio keep clear of any cycle in the rows.
    rows = (np.arange(min(SAMPLE, len(present))) * 0.6180339887 % 1 * len(present)).astype(int)
    sample = (present if len(present) <= SAMPLE else present[rows]).tolist()
    kinds = {code: kind_of(cells.text(code)) for code in set(sample)}
    return [kinds[code] for code in sample]


def _as_logicals(cells: Cells, marks: Mask, name: str, place: Place, habits: Habits) -> Typed | None:
    shapes = cells.shapes
    values = np.array([LOGICALS.get(text.strip(PADDING).lower(), np.nan) for text in shapes.texts])[
        shapes.of_text
    ]
    if marks.all() or (np.isnan(values) & ~marks).any():
        return None
    return Typed(Numbers(cells.by_row(values, np.nan), "logical"))


def _as_numbers(cells: Cells, marks: Mask, name: str, place: Place, habits: Habits) -> Typed | None:
    parsed = read_numbers(cells, habits)
    if not _prevails(cells, marks, parsed):
        return None
    if reason := why_codes(cells, parsed.values):
        note = f"{name} has {reason}, so it is read as codes; as.numeric({in_formula(name)}) gives numbers."
        return Typed(cells.categories(), notes=(note,))
    return _settled(cells, marks, parsed, "number", name, place)


def _as_dates(cells: Cells, marks: Mask, name: str, place: Place, habits: Habits) -> Typed | None:
    parsed = read_dates(cells, habits)
    # 2011-12 is a season, not a month, if 2012-13 is there too.
    seasons = parsed.spelling.date_format == "%Y-%m" and (np.isnan(parsed.values) & ~marks).any()
    if seasons or not _prevails(cells, marks, parsed):
        return None
    return _settled(cells, marks, parsed, "date", name, place)


def _prevails(cells: Cells, marks: Mask, parsed: Parsed) -> bool:
    """Whether the cells that were not read are strays among values, rather than levels among levels."""
    read = ~np.isnan(parsed.values) | parsed.unsure
    values, strays = cells.counts[read].sum(), cells.counts[~read & ~marks].sum()
    if values <= strays:
        return False
    return (
        strays <= 1 or values >= NEARLY_ALL * (values + strays) or len(np.unique(parsed.values)) > MANY_VALUES
    )


def _settled(
    cells: Cells, marks: Mask, parsed: Parsed, kind: Literal["number", "date"], name: str, place: Place
) -> Typed:
    numbers, unread = Numbers(cells.by_row(parsed.values, np.nan), kind), np.isnan(parsed.values)
    notes = []
    if (remarkable := parsed.remarkable & ~unread).any():
        first = int(remarkable.argmax())
        value = Numbers(parsed.values, kind).text(first)
        notes.append(f"In {name}, '{cells.text(first)}' is read as {value}, and the rest likewise.")
    if not (unread & ~marks).any():
        return Typed(numbers, parsed.spelling, tuple(notes))
    written, doubts = cells.categories(), cells.by_row(unread & ~marks, False)
    unsure, spelt = cells.by_row(parsed.unsure, False), in_formula(name)
    dilemma, hint, strays = (
        parsed.dilemma,
        parsed.hint.replace("{name}", spelt),
        int((doubts & ~unsure).sum()),
    )

    def complain(row: int) -> UserError:
        cell = written.text(row)
        shown = cell if len(cell) <= 60 else f"{cell[:57]}..."
        if unsure[row]:
            return UserError(f"Column '{name}' has '{shown}' {place(row)}, which {dilemma}.", hint)
        others = f" (and {count(strays - 1, 'more cell')} like it)" if strays > 1 else ""
        converted = (
            f"as.numeric({spelt})"
            if kind == "number"
            else f'as.Date({spelt}, "{parsed.spelling.date_format}")'
        )
        return UserError(
            f"Column '{name}' holds {kind}s, but has '{shown}' {place(row)}{others}.",
            f"Use {converted} to treat such cells as missing, factor({spelt}) for categories, "
            f'or the filter {spelt} != "{shown}".',
        )

    column = Doubtful(written, numbers, doubts, np.arange(len(doubts)), complain)
    return Typed(column, parsed.spelling, tuple(notes), parsed.helped and not unsure.any())


def _noting_marks(typed: Typed, cells: Cells, marks: Mask, name: str) -> Typed:
    seen = tuple(sorted(set(cells.shapes.among(marks)) - {"", "NA"}))
    if not seen or (typed.spelling is None and not isinstance(typed.column, Numbers)):
        return typed
    note = f"In {name}, {listing(map(repr, seen), 6)} {'is' if len(seen) == 1 else 'are'} read as missing."
    return replace(
        typed, spelling=replace(typed.spelling or Spelling(), missing=seen), notes=(*typed.notes, note)
    )


def in_formula(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"
