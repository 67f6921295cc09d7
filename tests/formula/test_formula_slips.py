"""Filters and predictors that R takes as they are written, though nobody means them so."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.errors import UserError

DAYS = pd.date_range("2023-11-20", periods=60)
DATA = pd.DataFrame(
    {"x": np.arange(60), "g": list("abc") * 20, "day": DAYS, "y": np.arange(60) * 2 + np.arange(60) % 3}
)


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ('g != "a" | g != "b"', 'write g != "a" & g != "b"'),
        ("x == 3 | (x != 1) | (x != 2)", "write x != 1 & x != 2"),
        ("x > 10 | x < 50", "write x > 10 & x < 50"),
        ("x <= 50 or x >= 10", "write x <= 50 & x >= 10"),
        ("x^1/2 > 3", "Write x^(1/2)."),
        ("g == b", 'Text stands in quotes: "b"'),
        ("g %in% c(a, b)", 'Text stands in quotes: "a"'),
        ("x > 2024-01-01", "quotes"),
        ("x > 31/12/2023", "quotes"),
        ("day > as.Date(2024-01-01)", "quotes"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(where, said):
    with pytest.raises(UserError) as caught:
        regtui.lm("y ~ x", DATA, where=where)
    assert said in caught.value.hint


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("x < 10 | x > 50", 19),
        ("x < 10 | x > 10", 59),
        ('g != "a" | x != 3', 59),
        ('g == "a" | g == "b"', 40),
        ("x > 10 | y < 50", 60),
        ("x < 2024-1990-1", 33),
        ("x < 2000/5/40", 10),
        ("x < 60/2/3", 10),
        ("x^2/2 < 8", 4),
    ],
)
def test_its_sound_neighbours_pass(where, rows):
    assert regtui.lm("y ~ x", DATA, where=where).glance().nobs[0] == rows


@pytest.mark.parametrize("first", [45_292, 25_569, 202_401, 20_240_101, 1_704_067_200])
def test_numbers_that_are_hardly_days_since_1970_are_not_made_dates(first):
    with pytest.raises(UserError, match=f"{first} is a date after 2039") as caught:
        regtui.lm("y ~ month(as.Date(when))", DATA.assign(when=first + np.arange(len(DATA))))
    assert 'origin = "1899-12-30"' in caught.value.hint


@pytest.mark.parametrize(
    "where",
    [
        'when > as.Date("2024-02-01")',
        'as.Date("2024-02-01") < when',
        'when %in% c(as.Date("2024-02-01"))',
        'when - as.Date("2024-02-01") > 0',
        "day < when",
    ],
)
def test_serial_numbers_are_not_set_against_a_date(where):
    with pytest.raises(UserError, match="45292 is a date after 2039"):
        regtui.lm("y ~ x", DATA.assign(when=45_292 + np.arange(len(DATA))), where=where)


def test_days_since_1970_are_set_against_a_date():
    data = DATA.assign(when=19_723 + np.arange(len(DATA)))
    assert regtui.lm("y ~ x", data, where='when < as.Date("2024-02-01")').glance().nobs[0] == 31


# 1 January 2024 is day 45292 in a spreadsheet, 23376 in SAS and Stata, and 19723 in R.
@pytest.mark.parametrize(
    ("first", "origin", "date"),
    [
        (45_292.75, ', origin = "1899-12-30"', "2024-01-01"),
        (23_376, ', origin = as.Date("1960-01-01")', "2024-01-01"),
        (19_723, "", "2024-01-01"),
        (45_292, ', origin = "1970-01-01"', "2094-01-02"),
    ],
)
def test_days_are_counted_from_their_origin(first, origin, date):
    days = pd.date_range(date, periods=60, freq="11D")
    data = pd.DataFrame({"when": first + 11 * np.arange(60), "y": np.sin(np.arange(60))})
    parts = " + ".join(f"{part}(as.Date(when{origin}))" for part in ("year", "month", "weekday"))
    design = np.column_stack([np.ones(60), days.year, days.month, days.day_of_week + 1])
    expected = np.linalg.lstsq(design, data.y, rcond=None)[0]
    assert list(regtui.lm(f"y ~ {parts}", data).tidy().estimate) == pytest.approx(expected)


@pytest.mark.parametrize(("format", "period"), [("%Y%m%d", "D"), ("%Y%m", "MS")])
def test_the_digits_of_a_date_are_pointed_out_and_the_advice_gives_the_slope_per_day(format, period):
    days = pd.date_range("2023-11-01", periods=90, freq=period)
    data = pd.DataFrame(
        {"when": days.strftime(format).astype(int), "y": (days - days[0]).days * 3 + np.arange(90) % 2 / 1e3}
    )
    assert f'as.Date(when, "{format}")' in " ".join(regtui.lm("y ~ when", data).summary().split())
    mended = regtui.lm(f'y ~ as.Date(when, "{format}")', data)
    assert mended.tidy().estimate[1] == pytest.approx(3, rel=1e-5) and "digits" not in " ".join(
        mended.notes()
    )


@pytest.mark.parametrize(
    "values",
    [
        np.arange(20240101, 20240131),
        np.arange(201901, 201931),
        np.arange(30) * 103 + 200_001,
        np.arange(30) + 200_001.5,
    ],
)
def test_other_large_numbers_are_not_taken_for_dates(values):
    data = pd.DataFrame({"when": values, "y": np.arange(30) % 7})
    assert "digits" not in " ".join(regtui.lm("y ~ when", data).notes())


@pytest.mark.parametrize(
    ("where", "rows", "said"),
    [
        ('time <= "2024-01-02"', 5, "midnight"),
        ('between(time, "2024-01-01", "2024-01-02")', 5, "midnight"),
        ('as.Date(time) <= "2024-01-02"', 8, ""),
        ('time <= "2024-01-02 12:00"', 7, ""),
        ('time < "2024-01-02"', 4, ""),
        ('size > "medium"', 4, "alphabet"),
        ('factor(size, levels = c("small", "medium", "large")) > "small"', 8, ""),
        ('quarter > "2020Q1"', 8, ""),
    ],
)
def test_a_comparison_that_takes_fewer_rows_than_it_seems_to_says_so(where, rows, said):
    columns = {"size": ["small", "medium", "large"] * 4, "quarter": ["2020Q1", "2020Q2", "2021Q1"] * 4}
    data = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=12, freq="6h"), "y": range(12), **columns}
    )
    fit = regtui.lm("y ~ 1", data, where=where)
    assert fit.glance().nobs[0] == rows
    assert [word for word in ("midnight", "alphabet") if word in " ".join(fit.notes())] == said.split()
