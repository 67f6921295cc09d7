"""Functions of dates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Numbers
from regtui.data.text.dates import parse_date, parse_dates
from regtui.errors import UserError
from regtui.formula.values import (
    Value,
    as_categories,
    as_numbers,
    as_text,
    scalar,
)


def as_date(x: Value, format: Value | None = None) -> Value:
    if isinstance(x, str) and format is None:
        return replace(scalar(parse_date(x)), kind="date")
    if isinstance(x, Numbers):
        return Numbers(np.floor(x.values), "date")
    cells = Categories(np.zeros(1, int), [x]) if isinstance(x, str) else as_categories(x)
    dates = parse_dates(cells, "%Y-%m-%d" if format is None else as_text(format))
    return replace(dates, values=dates.values.reshape(())) if isinstance(x, str) else dates


def year(x: Value) -> Value:
    return _part(x, lambda days: days.astype("datetime64[Y]").astype(int) + 1970)


def month(x: Value) -> Value:
    return _part(x, lambda days: days.astype("datetime64[M]").astype(int) % 12 + 1)


def weekday(x: Value) -> Value:
    """Monday is 1."""
    return _part(x, lambda days: (days.astype(int) + 3) % 7 + 1)


def _part(x: Value, part: Callable[[Any], Any]) -> Numbers:
    dates = as_numbers(x)
    if dates.kind != "date":
        raise UserError("This needs a date.", 'as.Date(x, "%d/%m/%Y") reads text as dates.')
    days = np.floor(np.nan_to_num(dates.values)).astype(int).astype("datetime64[D]")
    return Numbers(np.where(dates.missing(), np.nan, part(days)))
