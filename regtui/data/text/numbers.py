"""Numbers as people write them: 1.234,50 €, (2,089), 12.5%, −3e-4."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regtui.data.columns import Categories, Mask, Numbers, Vector
from regtui.data.reading import DECIMALS, Spelling
from regtui.data.strings import values_of
from regtui.data.suspects import MANY_VALUES
from regtui.data.text.cells import PADDING, Cells, CellShapes, Habits

EXACT = 2.0**53  # every whole number below this is a float
LONGEST = 400  # characters; the largest float written in full has 309 digits

# What stands for a missing value among numbers and dates, in lower case. Among text these are levels.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "nil", "missing"}
    | {".", "..", "...", "-", "--", "---", "–", "—", "?", ":", "\\n"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#num!", "#null!", "#ref!", "#name?"}
)

_GAP = " \xa0\u2009\u202f"
_MINUS = "-−–"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[¢-¥₠-₿฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_NUMBER = re.compile(
    rf"""[{PADDING}]*+ (?P<before>(?:[{_MINUS}+({_GAP}]|{_CURRENCY})*+)
    (?: (?P<digits>[.,]?[0-9](?:[0-9.,'’{_GAP}]*[0-9])?\.?) (?P<exponent>(?:[eE][-+]?|D[-+])[0-9]+)?
      | (?i:inf(?:inity)?|∞) )
    (?P<after>[^0-9]*)""",
    re.VERBOSE,
)
_UNIT = re.compile(rf"{_CURRENCY}|[%‰]|(?P<word>(?:[^\W\d_]|[°/℃]){{1,8}})|")
_GROUPED = {
    # India groups by twos above the first thousand.
    decimal: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<mark>[{other}'’{_GAP}])(?:[0-9]{{2,3}}(?P=mark))*[0-9]{{3}})"
        rf"(?:[{decimal}][0-9]*)?"
    )
    for decimal, other in (".,", ",.")
}
_TIME = re.compile(r"[0-9]{1,3} ?(s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?)")  # 1990s is a decade
_IP_ADDRESS = re.compile(r"\..*\.[0-9]{2}\.|\.[0-9]{2}\..*\.")


@dataclass(frozen=True)
class Figure:
    """A text that is a number under at least one decimal mark."""

    match: re.Match[str]
    thousands: dict[str, str]  # for each decimal mark under which it is a number, the mark that groups it
    negative: bool
    unit: str
    worded: bool  # the unit is a word such as kg, not a sign

    @property
    def digits(self) -> str:
        return self.match["digits"] or ""

    @property
    def decimal(self) -> str:
        """The decimal mark that this text proves, if any."""
        return next(iter(self.thousands)) if len(self.thousands) == 1 else ""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.thousands.values())) > 1

    @property
    def bracketed(self) -> bool:
        return self.negative and not any(sign in self.match["before"] for sign in _MINUS)

    @property
    def signed(self) -> bool:
        return bool(self.unit or self.match["before"].strip("+-( "))


@lru_cache(maxsize=4096)
def figure_of(text: str) -> Figure | None:
    match = _NUMBER.fullmatch(text) if len(text) < LONGEST else None
    if not match or _IP_ADDRESS.search(digits := match["digits"] or "0"):
        return None
    before, after = (re.sub(f"[{PADDING}]", "", match[side]) for side in ("before", "after"))
    signs = "".join(re.findall(f"[{_MINUS}+()]", before + after))
    unit = _UNIT.fullmatch(re.sub(f"[{_MINUS}+()]", "", before + after))
    bracketed = signs == "()" and "(" in before
    if not unit or "+" in after or not (bracketed or signs in ("", "+", *_MINUS)):
        return None
    grouped = {decimal: pattern.fullmatch(digits) for decimal, pattern in _GROUPED.items()}
    thousands = {decimal: found["mark"] or "" for decimal, found in grouped.items() if found}
    if match["exponent"]:
        thousands = {decimal: mark for decimal, mark in thousands.items() if not mark}
    if not thousands or (unit[0] and not match["digits"]):
        return None
    return Figure(match, thousands, signs not in ("", "+"), unit[0], bool(unit["word"]))


def is_missing(text: str) -> bool:
    return text.strip(PADDING).lower() in MISSING


def written(value: object, decimal: str = ".") -> str:
    """A cell that came with a type, as text that can be read in one way only."""
    if not isinstance(value, float):
        return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
    text = repr(float(value)).removesuffix(".0")
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        text += "0"  # 1.234 could be a number of thousands, and 1.2340 cannot
    return text.replace(".", decimal)


def proven_decimals(texts: Iterable[str]) -> set[str]:
    return {figure.decimal for figure in map(figure_of, texts) if figure and figure.decimal}


def parse_numbers(column: Categories) -> Numbers:
    """What is not surely a number becomes NaN."""
    return Numbers(read_numbers(Cells.of(column.levels, column.codes).narrowed(), Habits()))


def read_numbers(cells: Cells, habits: Habits) -> Vector:
    """For each row, its number if these cells alone make it sure."""
    rows = dict(zip(cells.shapes.texts, cells.shapes.rows.tolist(), strict=True))
    values, _ = number_style(rows, len(cells.texts), habits).read(cells)
    return cells.by_row(values, np.nan)


@dataclass(frozen=True)
class NumberStyle:
    """How one column writes its numbers."""

    units: frozenset[str]  # what may stand beside the digits
    decimal: str
    forced: bool  # by the user
    settled: str  # the marks, of '.' and ',', with which 1.234 or 1,234 has one meaning here
    sure: frozenset[str] = frozenset()  # the shapes seen that are read
    unsure: frozenset[str] = frozenset()  # those that are not, because they could mean something else
    odd: frozenset[str] = frozenset()  # read in a way that deserves a note
    spelling: Spelling = Spelling()  # noqa: RUF009
    dilemma: str = ""  # why a text is unsure: it completes "'1,234' on line 3, which …"
    hint: str = ""
    helped: bool = False  # the rest of the file settled what the column alone would not

    def is_sure(self, figure: Figure) -> bool:
        if self.forced or not figure.ambiguous:
            return self.decimal in figure.thousands
        return any(mark in figure.digits for mark in self.settled)

    def read(self, cells: Cells) -> tuple[Vector, Mask]:
        """A value for each text, and which are left unread because they could mean two things."""
        shapes = cells.shapes
        values, unsure = np.full(len(cells.texts), np.nan), np.zeros(len(cells.texts), bool)
        for shape, figure in enumerate(map(figure_of, shapes.texts)):
            if not figure or figure.unit not in self.units:
                continue
            if self.is_sure(figure):
                sizes = _values(shapes, shape, figure, self.decimal)
                values[shapes.members(shape)] = -sizes if figure.negative else sizes
            else:
                unsure[shapes.members(shape)] = True
        return values, unsure


def number_style(rows: Mapping[str, int], distinct: int, habits: Habits) -> NumberStyle:
    """From the rows of each shape in a column, and the number of its distinct values."""
    figures = _in_one_unit(rows, distinct)
    votes: Counter[str] = Counter()
    for shape, figure in figures.items():
        votes[figure.decimal] += rows[shape]
    proven = sorted(filter(None, votes), key=lambda mark: (-votes[mark], mark))
    decimal = habits.decimal if habits.forced or not proven else proven[0]
    if proven:
        settled = ".," if len(proven) == 1 else ""
    elif decimal:
        settled = "," if habits.wary else ".,"
    else:
        settled = "" if habits.wary or _points_may_group(figures.values()) else "."
    units = frozenset(figure.unit for figure in figures.values())
    style = NumberStyle(units, mark := decimal or ".", habits.forced, settled)

    def is_odd(figure: Figure) -> bool:
        foreign = figure.decimal == "," and habits.decimal != ","
        return bool(figure.unit or figure.bracketed or figure.thousands[mark] or foreign)

    sure = {shape: figure for shape, figure in figures.items() if style.is_sure(figure)}
    spelling = Spelling(
        mark,
        max((figure.thousands[mark] for figure in sure.values()), default=""),
        any(figure.signed for figure in sure.values()),
        any(figure.bracketed for figure in sure.values()),
    )
    if len(proven) > 1:
        dilemma = "is in doubt: the column has both decimal points and decimal commas"
        hint = "Write them all one way."
    elif habits.forced:
        dilemma = f"is not a number with a decimal {DECIMALS[mark]}"
        hint = "Leave out --decimal, or give the other mark."
    else:
        dilemma = "could be a decimal or a number of thousands"
        hint = "Give the decimal mark: --decimal . or --decimal ,"
    helped = not proven and any(
        figure.ambiguous and (mark == "," or "," in figure.digits) for figure in sure.values()
    )
    return replace(
        style,
        sure=frozenset(sure),
        unsure=frozenset(figures.keys() - sure),
        odd=frozenset(shape for shape, figure in sure.items() if is_odd(figure)),
        spelling=spelling,
        dilemma=dilemma,
        hint=hint,
        helped=helped,
    )


def _points_may_group(figures: Iterable[Figure]) -> bool:
    """115, 240, 1.015: whole numbers give way to points just where the thousands would start."""
    digits = {figure.digits for figure in figures}
    longest = max((len(text) for text in digits if text.isdigit()), default=0)
    before_point = min((text.index(".") for text in digits if "." in text), default=3)
    return before_point < longest <= 3


def _in_one_unit(rows: Mapping[str, int], distinct: int) -> dict[str, Figure]:
    """Those in the column's commonest unit: 12% is not a number among 0.12 and 0.3, nor €5 among dollars."""
    figures = {shape: figure for shape in rows if (figure := figure_of(shape))}
    units: Counter[str] = Counter()
    for shape, figure in figures.items():
        units[figure.unit] += rows[shape]
    ranked = sorted(units, key=lambda unit: (-units[unit], unit))
    # Beside plain numbers, a letter is a flag on the value, as in 125 b, and no unit.
    if "" in units and len(ranked[0]) == 1 and ranked[0].isalpha():
        ranked.insert(0, "")
    # People leave the currency sign off some amounts, and that changes nothing.
    money = {"", next((unit for unit in ranked if re.fullmatch(_CURRENCY, unit)), "")}
    accepted = money if not ranked or ranked[0] in money else {ranked[0]}
    kept = {shape: figure for shape, figure in figures.items() if figure.unit in accepted}
    if any(figure.worded for figure in kept.values()) and not any(figure.decimal for figure in kept.values()):
        # 5mg, 10mg and 20mg are more likely the names of three groups, and 1A and 2A surely are.
        times = all(map(_TIME.fullmatch, kept))
        varied = distinct > MANY_VALUES or (times and 2 * distinct > units.total() > 2)
        return kept if varied and len(units) == 1 else {}
    return kept


def _values(shapes: CellShapes, shape: int, figure: Figure, decimal: str) -> Vector:
    """The sizes of the numbers of one shape, rewritten one to a line for Arrow, which rounds correctly."""
    if not figure.digits:
        return np.array([np.inf])
    text, match = shapes.texts[shape], figure.match
    kept = [at for at in range(*match.span("digits")) if text[at] in f"09{decimal}"]
    lines = shapes.pick(shape, [*kept, *range(*match.span("exponent")), kept[0]])
    lines[:, -1] = ord("\n")
    if match["exponent"]:
        lines[:, len(kept)] = ord("e")  # Fortran writes D
    table = csv.read_csv(
        pa.BufferReader(lines.tobytes()),
        csv.ReadOptions(column_names=["value"], use_threads=False),
        csv.ParseOptions(delimiter=";"),
        csv.ConvertOptions(column_types={"value": pa.float64()}, decimal_point=decimal),
    )
    return np.concatenate([values_of(chunk, np.float64) for chunk in table["value"].chunks])
