"""Functions of dates and times. Each reads the clock of the place where the time was taken."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Numbers, Vector
from regtui.data.text.dates import parse_date, parse_dates
from regtui.errors import UserError
from regtui.formula.date_digits import check_days_since_1970
from regtui.formula.functions.declaring import Use, function
from regtui.formula.values import Value, as_column, as_float, as_numbers, as_text, scalar

ISO = "%Y-%m-%d"
# Days in floating point can fall short of a whole second by a microsecond or so.
SLACK = 1e-4 / 86_400


def _as_date_spelt(use: Use) -> str:
    x, result = use.value("x"), as_numbers(use.value())
    if (
        isinstance(x, Numbers)
        and np.array_equal(x.values, result.values, equal_nan=True)
        and x.offset is None
    ):
        return use.fill("{x:atom}")
    if isinstance(x, Numbers) and np.array_equal(_whole_days(x), result.values, equal_nan=True):
        return use.fill("{x:day}")
    if isinstance(x, Numbers) and "format" not in use.given:
        return use.fill("({x:day} + {start})", start=_day_of(use.value("origin")))
    return use.dates("x", as_text(use.value("format")) if "format" in use.given else ISO)


@function(
    "as.Date",
    r=_as_date_spelt,
    python=_as_date_spelt,
    if_empty='No cell follows the format. For 31/12/2024, it is "%d/%m/%Y".',
)
def as_date(x: Value, format: Value | None = None, origin: Value | None = None) -> Numbers:
    if isinstance(x, Numbers) and format is None:
        return Numbers(_whole_days(x) if x.kind == "date" else _counted_from(origin, x), "date")
    if isinstance(x, str) and format is None:
        return replace(scalar(parse_date(x)), kind="date")
    spelling = ISO if format is None else as_text(format)
    if isinstance(x, str):
        (day,) = parse_dates(Categories(np.zeros(1, int), [x]), spelling).values
        if np.isnan(day):
            raise UserError(f"'{x}' does not follow the format '{spelling}'.")
        return replace(scalar(day), kind="date")
    return parse_dates(as_column(x), spelling)


def _whole_days(x: Numbers) -> Vector:
    return np.asarray(np.floor(x.local() + SLACK))


def _day_of(origin: Value) -> float:
    return float(np.floor(parse_date(origin) if isinstance(origin, str) else as_float(origin)))


def _counted_from(origin: Value | None, x: Numbers) -> Vector:
    days = _whole_days(x)
    if origin is not None:
        return days + _day_of(origin)
    check_days_since_1970(days)
    return days


def _months(moments: Any) -> Any:
    return moments.astype("datetime64[M]").astype(int)


# For each part: its value from moments in whole hours, and the part's name in a script.
PARTS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "year": (lambda moments: _months(moments) // 12 + 1970, "%Y"),
    "month": (lambda moments: _months(moments) % 12 + 1, "%m"),
    "weekday": (lambda moments: (moments.astype(int) // 24 + 3) % 7 + 1, "%u"),  # Monday is 1
    "hour": (lambda moments: moments.astype(int) % 24, "%H"),
}


def _part(name: str, x: Value) -> Numbers:
    dates = as_numbers(x)
    if dates.kind != "date":
        raise UserError(
            "This needs a date.",
            'as.Date(x, "%d/%m/%Y") reads text or digits as dates, and as.Date(x, origin = "1899-12-30") '
            "a spreadsheet's serial numbers.",
        )
    hours = np.floor((np.nan_to_num(dates.local()) + SLACK) * 24).astype(int).astype("datetime64[h]")
    return Numbers(np.where(dates.missing(), np.nan, PARTS[name][0](hours)))


for _name, (_, _code) in PARTS.items():
    _spelling = f'calendar({{x:local}}, "{_code}")'
    function(_name, r=_spelling, python=_spelling)(partial(_part, _name))


@function("quarter", same_as="(month(x) + 2) %/% 3")
def quarter(x: Value) -> Value:
    return Numbers(np.asarray((_part("month", x).values + 2) // 3))
