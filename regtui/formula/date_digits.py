"""Dates written as plain numbers. From 202312 to 202401 is one month, and not 89 steps."""

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError

YEARS = range(1800, 2200)
# What the year is multiplied by, the most that is added, and the time that is meant.
IN_DIGITS = (
    (10, 4, "COLUMN %/% 10 * 4 + COLUMN %% 10"),
    (100, 12, 'as.Date(COLUMN, "%Y%m")'),
    (100, 53, 'as.Date(COLUMN * 10 + 1, "%G%V%u")'),
    (10_000, 1231, 'as.Date(COLUMN, "%Y%m%d")'),
)
# R counts days from 1970, and spreadsheets from 1899. Every serial number from 1970 on is past this day.
START_OF_2040 = 25_567


def check_days_since_1970(numbers: Vector) -> None:
    """Refuse plain numbers that are about to be taken for dates, if they most likely count something else."""
    late = numbers[numbers >= START_OF_2040]
    if len(late):
        raise UserError(
            f"Counted in days from 1970, {late[0]:.15g} is a date after 2039.",
            'Write as.Date(x, origin = "1899-12-30") for a spreadsheet\'s serial numbers, '
            'as.Date(x, "%Y%m%d") for digits such as 20240131, or as.Date(x / 86400) for Unix seconds. '
            'If that date is meant, the origin is "1970-01-01".',
        )


def time_meant(levels: Vector) -> str:
    """If these distinct values, in order, look like dates: the time itself, as an expression of COLUMN."""
    return _in_digits(levels) if (levels == np.floor(levels)).all() else _in_decimals(levels)


def _in_digits(levels: Vector) -> str:
    for scale, most, time in IN_DIGITS:
        years, rest = np.divmod(levels, scale)
        dated = int(years[0]) in YEARS and int(years[-1]) in YEARS and ((rest >= 1) & (rest <= most)).all()
        if scale == 10_000:
            dated = dated and ((rest > 100) & (rest % 100 >= 1) & (rest % 100 <= 31)).all()
        # With one value a year, or within one run of digits, counting the numbers is right.
        runs = levels // min(scale, 100)
        if dated and runs[0] != runs[-1] and len(set(rest.tolist())) > 1:
            return time
    return ""


def _in_decimals(levels: Vector) -> str:
    """2023.4 may be a quarter, and 2023.12 a month."""
    years = np.floor(levels)
    if int(years[0]) not in YEARS or int(years[-1]) not in YEARS or years[0] == years[-1]:
        return ""
    for scale, per_year in ((10, 4), (100, 12)):
        parts = np.unique(np.round((levels - years) * scale, 6))
        if len(parts) > 1 and np.isin(parts, range(1, per_year + 1)).all():
            return f"floor(COLUMN) * {per_year} + round(COLUMN %% 1 * {scale})"
    return ""
