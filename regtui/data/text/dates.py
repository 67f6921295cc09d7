"""Dates as people write them, read as days since 1970-01-01. A time with a zone is taken to UTC."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from regtui.data.columns import Categories, Column, Indices, Mask, Numbers, Vector
from regtui.data.reading import Spelling
from regtui.data.text.cells import PADDING, Cells, CellShapes
from regtui.errors import UserError

DAY = 86_400
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ABBREVIATIONS = [month[:3] for month in MONTHS]

_NAME = "(?P<name>" + "|".join(f"{month}|{month[:3]}" for month in MONTHS) + r"|sept)\.?"
_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),? )?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>(?:19|20|99)\d\d)"  # in a shape, every year is 9999
_TIME = (
    r"(?:(?:T|,? +|:(?=\d\d:\d\d:\d\d))"  # SAS and web servers put a colon before the time
    r"(?P<H>\d\d?)(?::|(?<=\d{8}T\d\d))(?P<M>\d\d)"  # 20240131T093000 has no colons
    r"(?:(?::|(?<=T\d{4}))(?P<S>\d\d)(?:[.,](?P<f>\d{1,9}))?)?"
    r"(?:[ \u202f]?(?P<p>[ap]m))?"
    r" ?(?P<z>Z|(?P<zone>UTC|GMT)? ?(?:(?P<sign>[-+])(?P<zh>\d\d?):?(?P<zm>\d\d)?)?)"
    r"(?: \([a-z ]+\))?)?"
)
# The groups a, b and c are the day, month and year in an order that the whole column has to settle.
_FORMS = (
    r"(?P<y>\d{4})(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)",
    r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<c>\d{4})",
    r"(?P<a>\d\d?)(?P<mark>/)(?P<b>\d\d?)/(?P<c>\d\d)",
    r"(?P<a>\d\d)(?P<mark>[-.])(?P<b>\d\d)(?P=mark)(?P<c>\d\d)",
    rf"{_DAY}[- /]?{_NAME},?[- /]?(?P<y>\d{{4}}|\d\d)",
    rf"{_NAME}[- ]{_DAY},?[- ](?P<y>\d{{4}})",
    rf"(?P<y>\d{{4}})[- ]{_NAME}[- ]{_DAY}",
    rf"{_NAME}[- ](?P<y>\d{{4}})",
    rf"{_YEAR}[- ]{_NAME}",
    rf"{_YEAR}[-/](?P<m>\d\d)",
    rf"(?P<m>\d\d)[-/]{_YEAR}",
    rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)(?=T\d| \d\d?:)",
    r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월](?: ?(?P<d>\d\d?)[日일])?",
)
# As C's ctime and the date command write it: Wed Jan 31 09:30:00 2024.
_YEAR_LAST = rf"{_NAME} +{_DAY}(?= \d\d:){_TIME} (?P<y>\d{{4}})"
# Of a month in digits alone. 1234-05 is a code.
LIKELY_YEARS = range(1600, 2300)


@cache
def _patterns() -> list[re.Pattern[str]]:
    forms = [*(form + _TIME for form in _FORMS), _YEAR_LAST]
    return [re.compile(f"[{PADDING}]*+{_WEEKDAY}{form}[{PADDING}]*", re.I | re.A) for form in forms]


def date_match(text: str) -> re.Match[str] | None:
    """The parts of a text that is laid out like a date, be it a real day or not."""
    # Most texts stop here, and a file without dates never compiles the patterns.
    if len(text) > 80 or not re.search(r"\d[-/.]\d+[-/.]\d|\d{4}|\d.?[A-Za-z]{3}.*\d\d", text):
        return None
    return next(filter(None, (pattern.fullmatch(text) for pattern in _patterns())), None)


def short_months(texts: Sequence[str]) -> list[int]:
    """Months since the year 0, if all are like a spreadsheet's Oct-14. That could also be a day."""
    months = []
    for text in texts:
        name, _, year = text.lower().partition("-")
        if name not in _ABBREVIATIONS or not re.fullmatch("[0-9][0-9]", year):
            return []
        months.append(12 * int(_in_full(np.array(int(year)))) + _ABBREVIATIONS.index(name))
    return months


def _in_full(years: Indices) -> Indices:
    """From two digits, as POSIX and R have it."""
    return years + np.where(years < 69, 2000, 1900)


def parse_date(text: str) -> float:
    cells = Cells.of([text])
    style = date_style({cells.shapes.texts[0]: 1}, count_days(cells), "")
    values, unsure = style.read(cells)
    if np.isnan(values[0]):
        fault = style.dilemma if unsure[0] else "is not a date"
        raise UserError(f"'{text}' {fault}.", "Write it with the year first, like 2024-01-31.")
    return float(values[0])


def parse_dates(column: Column, format: str) -> Numbers:
    """By a strptime format, which overrules any guess. Cells that do not follow it become missing."""
    import pandas as pd

    if isinstance(column, Numbers) and column.kind == "date":
        local = column.local()
        if not _swaps_parts(column.format, format):
            return Numbers(column.values if "%H" in format or "%I" in format else np.floor(local), "date")
        found, codes = np.unique(local, return_inverse=True)
        moments = pd.to_datetime(np.round(found * DAY), unit="s")
        texts = moments.strftime(column.format.replace("%z", "")).fillna("").tolist()
    elif isinstance(column, Numbers):
        # A number has lost the zero that began 01112023.
        width = sum(4 if part == "%Y" else 3 if part == "%j" else 2 for part in re.findall("%.", format))
        found, codes = np.unique(column.values, return_inverse=True)
        texts = [f"{value:0{width}.15g}" if value == value else "" for value in found.tolist()]
    else:
        cells = column if isinstance(column, Categories) else column.cells
        texts, codes = list(cells.levels), cells.codes
    if not re.search("%[HITXc]", format):
        texts = [re.sub(r"(T|,? +|:)\d\d?:\d\d.*", "", text) for text in texts]  # R ignores the time too
    try:
        moments = pd.to_datetime(texts, format=format, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise UserError(f"'{format}' is not a date format.", 'A format looks like "%d/%m/%Y".') from None
    return Numbers(np.append(days_of(moments.tz_localize(None).to_numpy()), np.nan)[codes], "date")


def _swaps_parts(guessed: str, given: str) -> bool:
    """Whether two formats fit the same texts, but take the day, month and year from other places."""
    first, second = _before_time(guessed), _before_time(given)
    return first != second and re.sub("%[dmy]", "%", first) == re.sub("%[dmy]", "%", second)


def _before_time(format: str) -> str:
    return re.split("[ T:]%[HI]", format)[0]


def days_of(moments: np.typing.NDArray[np.datetime64]) -> Vector:
    return np.asarray((moments - np.datetime64(0, "s")) / np.timedelta64(DAY, "s"), float)


def count_days(cells: Cells) -> Counter[str]:
    """The rows that are real days in each order, and under "dmy mdy" and so on, where two orders disagree."""
    if not any(map(date_match, cells.shapes.texts)):
        return Counter()
    readings = _in_orders(cells, list(ORDERS))
    chosen = {order: ~np.isnan(values) for order, values in readings.items()}
    for first, second in combinations(ORDERS, 2):
        chosen[f"{first} {second}"] = _differ(readings[first], readings[second])
    return Counter({key: int(cells.counts[texts].sum()) for key, texts in chosen.items()})


def likeliest_orders(days: Counter[str]) -> list[str]:
    """Those that make real days of the most rows."""
    most = max(days[order] for order in ORDERS)
    return [order for order in ORDERS if days[order] == most]


@dataclass(frozen=True)
class DateStyle:
    """How one column writes its dates."""

    orders: tuple[str, ...]  # more than one if nothing tells which is meant
    rows: int  # that hold real days
    odd: frozenset[str]  # the shapes that deserve a note
    zoned: bool
    spelling: Spelling
    format: str  # the commonest, if the order of the parts was a guess that a given format may overrule
    dilemma: str
    hint: str
    helped: bool  # the rest of the file settled the order

    def read(self, cells: Cells) -> tuple[Vector, Mask]:
        """A value for each text, and which are left unread because the orders disagree."""
        values, *rivals = _in_orders(cells, self.orders).values()
        unsure = np.zeros(len(values), bool)
        for rival in rivals:
            unsure |= _differ(values, rival)
        return np.where(unsure, np.nan, values), unsure


def date_style(rows: Mapping[str, int], days: Counter[str], usual_order: str) -> DateStyle:
    """From the rows of each shape in a column, its `count_days`, and the order that other columns prove."""
    matches = {shape: match for shape in rows if (match := date_match(shape))}
    orders = likeliest_orders(days)
    helped = False
    if not any(days[" ".join(pair)] for pair in combinations(orders, 2)):
        orders = orders[:1]
    elif usual_order in orders:
        orders, helped = [usual_order], True
    elif "dmy" in orders and all(match.groupdict().get("mark") == "." for match in matches.values()):
        orders = ["dmy"]  # nobody who writes dates with points puts the month first
    formats: Counter[str] = Counter()
    by_shape = {shape: _format(match, orders[0]) for shape, match in matches.items()}
    months_in_full = any("%B" in format for format in by_shape.values())
    for shape, format in by_shape.items():
        if months_in_full and "may" in shape.lower():  # May is as long as its own abbreviation
            format = format.replace("%b", "%B")
        formats[format] += rows[shape]
    commonest = max(sorted(formats), key=formats.__getitem__, default="")
    one_layout = len(set(map(_before_time, formats))) == 1
    iso = all(format.startswith("%Y-%m") for format in formats)
    zoned = [match for match in matches.values() if match["sign"]]
    spelling = Spelling(
        date_format=commonest if len(formats) == 1 else "ISO8601" if iso else "mixed",
        repair="zones written like GMT+1" if any(match["zone"] for match in zoned) else "",
    )
    odd = frozenset(
        shape for shape, match in matches.items() if match["sign"] or by_shape[shape][:8] != "%Y-%m-%d"
    )
    # A format would turn the dates that are laid out otherwise into missing values.
    hint = "The column mixes layouts: write every date with the year first, like 2024-01-31."
    if one_layout:
        example = next(iter(matches.values()))
        ways = (_before_time(_format(example, order)) for order in orders)
        hint = "Say which with " + " or ".join(f'as.Date({{name}}, "{way}")' for way in ways) + "."
    dilemma = "could be " + " or ".join(ORDERS[order] for order in orders)
    format = commonest if one_layout else ""
    return DateStyle(
        tuple(orders), days[orders[0]], odd, bool(zoned), spelling, format, dilemma, hint, helped
    )


def zone_offsets(cells: Cells) -> Vector:
    """For each text, the days by which its own clock is ahead of UTC."""
    offsets = np.zeros(len(cells.texts))
    for shape, text in enumerate(cells.shapes.texts):
        if match := date_match(text):
            offsets[cells.shapes.members(shape)] = _zone_minutes(cells.shapes, shape, match) * 60 / DAY
    return offsets


def _in_orders(cells: Cells, orders: Sequence[str]) -> dict[str, Vector]:
    shapes = cells.shapes
    readings = {order: np.full(len(cells.texts), np.nan) for order in orders}
    for shape, text in enumerate(shapes.texts):
        if match := date_match(text):
            members, days = shapes.members(shape), None
            for order, values in readings.items():
                if days is None or "a" in match.re.groupindex:
                    days = _days(shapes, shape, match, order)
                values[members] = days
    return readings


def _differ(first: Vector, second: Vector) -> Mask:
    differ: Mask = (first != second) & ~(np.isnan(first) & np.isnan(second))
    return differ


def _zone_minutes(shapes: CellShapes, shape: int, match: re.Match[str]) -> Vector:
    if not match["sign"]:
        return np.zeros(1)
    minutes = 60 * shapes.whole_numbers(shape, match.span("zh")) + shapes.whole_numbers(
        shape, match.span("zm")
    )
    return -minutes if match["sign"] == "-" else minutes


def _spans(match: re.Match[str], order: str) -> dict[str, tuple[int, int]]:
    roles = dict(zip("abc", order, strict=False))
    return {roles.get(part, part): match.span(part) for part, text in match.groupdict().items() if text}


def _days(shapes: CellShapes, shape: int, match: re.Match[str], order: str) -> Vector:
    """NaN where the parts make no real day or time."""
    spans, parts = _spans(match, order), match.groupdict()
    if "a" in parts and order == "ymd" and (parts["mark"] != "-" or len(parts["c"]) == 4):
        return np.array([np.nan])

    def width(part: str) -> int:
        return len(range(*spans.get(part, (0, 0))))

    def number(part: str, absent: int = 0) -> Indices:
        if part not in spans:
            return np.array([absent])
        return shapes.whole_numbers(shape, spans[part]).astype(np.intp)

    named = _ABBREVIATIONS.index(parts["name"][:3].lower()) + 1 if "name" in parts else 0
    year, month, day, hour = number("y"), number("m", named), number("d", 1), number("H")
    if width("y") == 2:
        year = _in_full(year)
    if parts["p"]:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (parts["p"].lower() == "pm"))
    first, following = (
        ((year - 1970) * 12 + month - back).astype("datetime64[M]").astype("datetime64[D]").astype(np.intp)
        for back in (1, 0)
    )
    minute, second = number("M"), number("S")
    zone = _zone_minutes(shapes, shape, match)
    seconds = (first + day - 1) * DAY + (hour * 60 + minute - zone) * 60 + second
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    real = real & (hour <= 24) & (minute < 60) & (second <= 60)
    if "d" not in spans and not named:
        real = real & (year >= LIKELY_YEARS.start) & (year < LIKELY_YEARS.stop)
    return np.where(real, (seconds + number("f") / 10 ** width("f")) / DAY, np.nan)


def _format(match: re.Match[str], order: str) -> str:
    """For strptime."""
    text = match.string
    for part, (start, end) in sorted(_spans(match, order).items(), key=lambda item: item[1], reverse=True):
        short = end - start < 4
        letters = {
            "y": "y" if short else "Y",
            "name": "b" if short else "B",
            "weekday": "a" if short else "A",
            "H": "I" if match["p"] else "H",
        }
        letter = letters.get(part, part)
        if len(letter) == 1 and (part != "z" or match["sign"]):
            text = f"{text[:start]}%{letter}{text[end:]}"
    return re.sub(" +", " ", text.strip(PADDING))  # in a format, one space stands for any number
