"""Dates as people write them, read as days since 1970-01-01. A time with a zone is taken to UTC."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from regtui.data.columns import Categories, Indices, Numbers, Vector
from regtui.data.reading import Spelling
from regtui.data.text.cells import PADDING, Cells, Habits, Parsed, Shapes
from regtui.errors import UserError

DAY = 86_400
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_NAME = "(?P<name>" + "|".join(f"{month}|{month[:3]}" for month in MONTHS) + r"|sept)\.?"
_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),? )?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:T|,? +)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,](?P<f>\d{1,9}))?)?(?: ?(?P<p>[ap]m))?"
    r" ?(?P<z>Z|UTC|GMT|(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?)?"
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
    r"(?P<y>(?:19|20|99)\d\d)-(?P<m>\d\d)",
)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(f"[{PADDING}]*+{_WEEKDAY}{form}{_TIME}[{PADDING}]*", re.I | re.A) for form in _FORMS]


def date_match(text: str) -> re.Match[str] | None:
    """The parts of a text that is laid out like a date, be it a real day or not."""
    # Most texts stop here, and a file without dates never compiles the patterns.
    if len(text) > 80 or not re.search(r"\d[-/.]\d+[-/.]\d|\d{4}|\d.?[A-Za-z]{3}.*\d\d", text):
        return None
    return next(filter(None, (pattern.fullmatch(text) for pattern in _patterns())), None)


def parse_date(text: str) -> float:
    parsed = read_dates(Cells.of([text]), Habits())
    if np.isnan(parsed.values[0]):
        fault = parsed.dilemma if parsed.unsure[0] else "is not a date"
        raise UserError(f"'{text}' {fault}.", "Write it with the year first, like 2024-01-31.")
    return float(parsed.values[0])


def parse_dates(cells: Categories, format: str) -> Numbers:
    """By a strptime format. Cells that do not follow it become missing, unless none does."""
    import pandas as pd

    example = 'A format looks like "%d/%m/%Y".'
    try:
        moments = pd.to_datetime(list(cells.levels), format=format, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise UserError(f"'{format}' is not a date format.", example) from None
    if len(moments) and moments.isna().all():
        raise UserError(f"Dates such as '{cells.levels[0]}' do not follow the format '{format}'.", example)
    return Numbers(np.append(days_of(moments.tz_localize(None).to_numpy()), np.nan)[cells.codes], "date")


def days_of(moments: np.typing.NDArray[np.datetime64]) -> Vector:
    return np.asarray((moments - np.datetime64(0, "s")) / np.timedelta64(DAY, "s"), float)


def read_dates(cells: Cells, habits: Habits) -> Parsed:
    shapes = cells.shapes
    matches = {shape: match for shape, text in enumerate(shapes.texts) if (match := date_match(text))}
    readings = _likeliest(cells, matches)
    helped = len(readings) > 1 and habits.order in readings
    if helped:
        readings = {habits.order: readings[habits.order]}
    elif "dmy" in readings and all(match.groupdict().get("mark") == "." for match in matches.values()):
        readings = {"dmy": readings["dmy"]}  # nobody who writes dates with points puts the month first
    (order, values), *rivals = readings.items()
    unsure = np.zeros(len(values), bool)
    for _, rival in rivals:
        unsure |= (rival != values) & ~(np.isnan(rival) & np.isnan(values))
    formats = {shape: _format(match, order) for shape, match in matches.items()}
    distinct = set(formats.values())
    iso = all(format.startswith("%Y-%m") for format in distinct)
    spelling = Spelling(date_format=distinct.pop() if len(distinct) == 1 else "ISO8601" if iso else "mixed")
    plain = {
        shape for shape, format in formats.items() if format[:8] == "%Y-%m-%d" and not matches[shape]["sign"]
    }
    odd = shapes.where([shape not in plain for shape in range(len(shapes.texts))])
    parsed = Parsed(np.where(unsure, np.nan, values), unsure, spelling, odd, helped=helped)
    if not unsure.any():
        return parsed
    example = matches[int(shapes.of_text[unsure.argmax()])]
    ways = " or ".join(f'as.Date({{name}}, "{_format(example, order)}")' for order in readings)
    dilemma = "could be " + " or ".join(ORDERS[order] for order in readings)
    return replace(parsed, dilemma=dilemma, hint=f"Say which with {ways}.")


def proven_order(cells: Cells) -> str:
    """The one order of day, month and year in which most of these texts are dates, or ""."""
    shapes = enumerate(cells.shapes.texts)
    orders = list(_likeliest(cells, {shape: match for shape, text in shapes if (match := date_match(text))}))
    return orders[0] if len(orders) == 1 else ""


def _likeliest(cells: Cells, matches: dict[int, re.Match[str]]) -> dict[str, Vector]:
    """The values under each of the orders that make real days of the most rows."""
    unsettled = any("a" in match.re.groupindex for match in matches.values())
    readings = {order: np.full(len(cells.texts), np.nan) for order in (ORDERS if unsettled else ["ymd"])}
    for order, values in readings.items():
        for shape, match in matches.items():
            values[cells.shapes.members(shape)] = _days(cells.shapes, shape, match, order)
    rows = {order: cells.counts[values == values].sum() for order, values in readings.items()}
    best = {order: values for order, values in readings.items() if rows[order] == max(rows.values())}
    return best if unsettled else {"": best["ymd"]}


def _spans(match: re.Match[str], order: str) -> dict[str, tuple[int, int]]:
    roles = dict(zip("abc", order, strict=False))
    return {roles.get(part, part): match.span(part) for part, text in match.groupdict().items() if text}


def _days(shapes: Shapes, shape: int, match: re.Match[str], order: str) -> Vector:
    """NaN where the parts make no real day or time."""
    spans, parts = _spans(match, order), match.groupdict()
    if "a" in parts and order == "ymd" and (parts["mark"] != "-" or len(parts["c"]) == 4):
        return np.array([np.nan])

    def width(part: str) -> int:
        return len(range(*spans.get(part, (0, 0))))

    def number(part: str, absent: int = 0) -> Indices:
        if part not in spans:
            return np.array([absent])
        digits = shapes.pick(shape, range(*spans[part])) - ord("0")
        return digits.astype(np.intp) @ 10 ** np.arange(width(part))[::-1]

    named = [month[:3] for month in MONTHS].index(parts["name"][:3].lower()) + 1 if "name" in parts else 0
    year, month, day, hour = number("y"), number("m", named), number("d", 1), number("H")
    if width("y") == 2:
        year = year + np.where(year < 69, 2000, 1900)  # as POSIX and R have it
    if parts["p"]:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (parts["p"].lower() == "pm"))
    first, following = (
        ((year - 1970) * 12 + month - back).astype("datetime64[M]").astype("datetime64[D]").astype(np.intp)
        for back in (1, 0)
    )
    minute, second = number("M"), number("S")
    zone = (number("zh") * 60 + number("zm")) * (-1 if parts["sign"] == "-" else 1)
    seconds = (first + day - 1) * DAY + (hour * 60 + minute - zone) * 60 + second
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    real = real & (hour <= 24) & (minute < 60) & (second <= 60)
    return np.where(real, (seconds + number("f") / 10 ** width("f")) / DAY, np.nan)


def _format(match: re.Match[str], order: str) -> str:
    """For strptime."""
    text = match.string
    for part, (start, end) in sorted(_spans(match, order).items(), key=lambda item: item[1], reverse=True):
        short = end - start < 4
        letters = {"y": "Yy"[short], "name": "Bb"[short], "weekday": "Aa"[short], "H": "HI"[bool(match["p"])]}
        letter = letters.get(part, part)
        if len(letter) == 1 and (part != "z" or match["sign"]):
            text = f"{text[:start]}%{letter}{text[end:]}"
    return text.strip(PADDING)
