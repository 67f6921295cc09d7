"""What kinds of cell a column holds, counted in a form that merges over partitions and files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from regtui.data.columns import Mask, Vector
from regtui.data.origin import Origin
from regtui.data.suspects import MANY_VALUES
from regtui.data.text.cells import PADDING, Cells, Habits, narrowed, unescaped
from regtui.data.text.dates import count_days, date_match, likeliest_orders
from regtui.data.text.durations import are_durations, duration_of, read_durations
from regtui.data.text.numbers import figure_of, is_missing, proven_decimals

SAMPLE = 200
FEW_WORDS = 3  # distinct ones, which may stand among measurements for "none" and the like
LOGICALS = {"true": 1.0, "false": 0.0}
_NINES = str.maketrans("12345678", "9" * 8)
_LATER_ZERO = re.compile("0(?<=[0-9]0)")  # only one that starts a run of digits means anything
# A number with its spread, as Python prints one, or after the apostrophe that keeps it text in a spreadsheet.
_WRAPPED = re.compile(
    r"-?[0-9.,]*[0-9] ?(?:±|\+/-) ?[0-9.,]+|-?[0-9]*[.,][0-9]+ ?\([0-9.,]+\)"
    r"|(?:np\.\w+|tensor|array|Decimal)\([\['-]*[0-9].*\)|\[+ ?-?[0-9]+\.[0-9e+-]* *\]+|'[0-9]*[.,][0-9]+"
)
# Measurements that are more than a number: those, and any below a limit, not detected or flagged.
_QUALIFIED = re.compile(
    r"[<>≤≥~]=? ?-?[0-9.,]*[0-9]|[<>] ?[a-z]{2,4}|n\.?d\.?|bdl|bql|blq|lod|loq|trace|tr"
    r"|-?[0-9.,]*[0-9](?: [a-z]{1,2}| ?(?:[*†‡]+|[(\[][a-z][)\]]))|-?[0-9]*[.,][0-9]+[a-z]"
    rf"|{_WRAPPED.pattern}",
    re.I,
)
# When a few such values repeat they are levels: shifts at 08:00 and 12:00, or delays of 30min and 2h.
_SETTING = re.compile(r"([01]?[0-9]|2[0-4]):[0-9]{2}(:00)?(.?[ap]m)?|[0-9]+ ?[^\W\d]+", re.I)

Kind = Literal["missing", "number", "measure", "date", "logical", "word"]


def shape_of(text: str) -> str:
    """Texts of one shape are of one kind, and so share the entries of caches."""
    return _LATER_ZERO.sub("9", text.translate(_NINES))


def shapes_of(cells: Iterable[str]) -> Counter[str]:
    """How many have each shape. To work on them as one text is far quicker than one by one."""
    return Counter(shape_of("\n".join(cells)).split("\n"))


@lru_cache(maxsize=2**14)
def kind_of(text: str) -> Kind:
    """What one cell looks like by itself. A measure is a number with more to it: 3 kg, 1:30, <0.5."""
    return _kind_of_shape(shape_of(text if text.isascii() else narrowed(text)))


@lru_cache(maxsize=2**14)
def _kind_of_shape(shape: str) -> Kind:
    text = unescaped(shape).strip(PADDING)
    if is_missing(text):
        return "missing"
    if text.lower() in LOGICALS:
        return "logical"
    if figure := figure_of(text):
        return "measure" if figure.worded else "number"
    if date_match(text):
        return "date"
    return "measure" if duration_of(text) or (is_qualified(text) and has_digit(text)) else "word"


def is_qualified(text: str) -> bool:
    return bool(_QUALIFIED.fullmatch(text.strip(PADDING)))


def is_wrapped(text: str) -> bool:
    return bool(_WRAPPED.fullmatch(text.strip(PADDING)))


def has_digit(text: str) -> bool:
    return bool(re.search("[0-9]", text))


def habits_of(columns: Sequence[Sequence[str]], separator: str, origin: Origin) -> Habits:
    """What the first rows prove about the decimal mark and the order of dates."""
    decimal, na = origin.decimal, origin.na
    marks, orders = set(), set()
    for column in columns:
        shapes, kinds = shapes_of(column), Counter[Kind]()
        del shapes[""]
        for shape, cells in shapes.items():
            kinds[kind_of(shape)] += cells
        if 2 * kinds["number"] > kinds.total():
            marks |= proven_decimals(set(shapes))
        if kinds["date"] and len(likeliest := likeliest_orders(count_days(Cells.of(column)))) == 1:
            orders.add(likeliest[0])
    order = orders.pop() if len(orders) == 1 else ""
    if decimal:
        return Habits(decimal, forced=True, order=order, na=na)
    if not marks:
        # Semicolons are the separator where the comma is the decimal mark, and commas where it is not.
        return Habits("." if separator == "," else "", wary=separator == ";", order=order, na=na)
    if len(marks) > 1:
        return Habits(wary=separator != ",", order=order, na=na)
    # Between commas, "1,2" may be a list: too little to turn 1.234 into a thousand.
    return Habits(min(marks), wary=marks == {","} == {separator}, order=order, na=na)


@dataclass(frozen=True)
class Census:
    """Of texts that are plainly words, only a count is kept, so its size does not grow with the rows."""

    rows: Counter[str] = field(default_factory=Counter)  # of each shape that is no plain word
    examples: dict[str, str] = field(default_factory=dict)  # the first text of each of those shapes
    words: int = 0  # the other rows, if not empty
    coded_words: int = 0  # those of them that hold a digit, such as 2001 Q1
    values: frozenset[str] = frozenset()  # distinct values: just enough to tell many from few
    other_texts: frozenset[str] = frozenset()  # and likewise distinct words
    days: Counter[str] = field(default_factory=Counter)  # see count_days
    durations: int = 0  # rows that are lengths of time
    inexact: bool = False  # a whole number has more digits than a float holds
    padded: bool = False
    untidy: bool = False  # see Cells.untidy
    repair: str = ""

    @classmethod
    def of(cls, cells: Cells) -> "Census":
        if _are_names(cells):
            census = cls(words=int(cells.counts.sum()), other_texts=_few(cells, cells.counts > 0))
        else:
            census = cls._by_shape(cells)
        return replace(census, padded=cells.padded, untidy=cells.untidy, repair=cells.repair)

    @classmethod
    def _by_shape(cls, cells: Cells) -> "Census":
        shapes = cells.shapes
        rows, examples, coded_words = Counter[str](), {}, 0
        for shape, text in enumerate(shapes.texts):
            if not shapes.rows[shape]:
                continue
            if kind_of(text) != "word" or is_qualified(text):
                members = shapes.members(shape)
                rows[text] = int(shapes.rows[shape])
                examples[text] = cells.text(members[(cells.counts[members] > 0).argmax()])
            elif has_digit(text):
                coded_words += int(shapes.rows[shape])
        valued = {text for text in rows if kind_of(text) in ("number", "measure", "date")}
        timed = any(map(duration_of, valued))
        return cls(
            rows,
            examples,
            int(cells.counts.sum()) - rows.total(),
            coded_words,
            _few(cells, shapes.where(valued)),
            _few(cells, ~shapes.where(rows)),
            count_days(cells),
            int(cells.counts[~np.isnan(read_durations(cells))].sum()) if timed else 0,
            _loses_digits(cells),
        )

    @classmethod
    def of_numbers(cls, values: Vector, decimal: str) -> "Census":
        """For cells that Arrow has read as plain numbers. One shape stands for them all."""
        values = values[~np.isnan(values)]
        if not len(values):
            return cls()
        distinct = np.unique(values[:SAMPLE])
        if len(distinct) <= MANY_VALUES:
            distinct = np.unique(values)[: MANY_VALUES + 1]
        if (np.trunc(values) == values).all():
            shape = "9" * len(f"{min(abs(values).max(), 1e9):.0f}")
        else:
            shape = f"9{decimal}9"
        texts = [f"{value:.15g}".replace(".", decimal) for value in distinct[: MANY_VALUES + 1].tolist()]
        return cls(Counter({shape: len(values)}), {shape: texts[0]}, values=frozenset(texts))

    def merge(self, other: "Census") -> "Census":
        later = {shape: text for shape, text in other.examples.items() if shape not in self.examples}
        return Census(
            self.rows + other.rows,
            self.examples | later,
            self.words + other.words,
            self.coded_words + other.coded_words,
            frozenset(sorted(self.values | other.values)[: MANY_VALUES + 1]),
            frozenset(sorted(self.other_texts | other.other_texts)[: MANY_VALUES + 1]),
            self.days + other.days,
            self.durations + other.durations,
            self.inexact or other.inexact,
            self.padded or other.padded,
            self.untidy or other.untidy,
            max(self.repair, other.repair),
        )

    @property
    def marks(self) -> frozenset[str]:
        """The shapes that stand for a missing value, if the column is not text."""
        return frozenset(filter(is_missing, self.rows))

    @property
    def filled(self) -> int:
        return self.words + sum(rows for shape, rows in self.rows.items() if not is_missing(shape))

    @property
    def timed(self) -> bool:
        """Whether these are lengths of time, perhaps among a few words such as DNF."""
        if not (self.durations and are_durations(self.rows)):
            return False
        varied = len(self.values) > MANY_VALUES or 2 * len(self.values) > self.durations
        if self.durations >= 0.8 * self.filled:
            return varied or not all(map(_SETTING.fullmatch, self.values))
        timed_or_words = self.durations + self.words == self.filled
        return varied and timed_or_words and len(self.values) > 2 and len(self.other_texts) <= FEW_WORDS


def _are_names(cells: Cells) -> bool:
    """Spares a long column of names or identifiers the search for shapes, of which it could have millions."""
    if len(cells.texts) <= 5 * SAMPLE:
        return False
    # Steps of the golden ratio keep clear of any cycle in the rows.
    picks = (np.arange(SAMPLE) * 0.6180339887 % 1 * len(cells.texts)).astype(int)
    texts = set(map(cells.text, picks.tolist()))
    return len(texts) > SAMPLE / 4 and sum(kind_of(text) == "word" for text in texts) > 0.8 * len(texts)


def _few(cells: Cells, chosen: Mask) -> frozenset[str]:
    """The distinct texts among those chosen, or MANY_VALUES + 1 of them."""
    places = np.flatnonzero(chosen & (cells.counts > 0))
    found = set(map(cells.text, places[:SAMPLE].tolist()))
    if len(found) <= MANY_VALUES and len(places) > SAMPLE:
        found = set(Cells(cells.texts, places).categories().levels[: MANY_VALUES + 1])
    return frozenset(sorted(found)[: MANY_VALUES + 1])


def _loses_digits(cells: Cells) -> bool:
    shapes = cells.shapes
    long = {text for text in shapes.texts if re.fullmatch(r"-?[0-9]{16,300}", text.strip(PADDING))}
    texts = map(cells.text, np.flatnonzero(shapes.where(long)).tolist())
    return any(float(text) != int(text) for text in texts)
