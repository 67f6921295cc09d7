"""Lags, leads and differences, and the steps of time that they count. Expected values are worked by hand."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from regtui.data.columns import Categories, Numbers
from regtui.data.origin import Origin
from regtui.data.source import source_of
from regtui.errors import UserError
from regtui.formula.derived.columns import timeline_of, with_columns
from regtui.formula.naming import respelt


def data(**columns):
    typed = {
        name: each if isinstance(each, Numbers | Categories) else Numbers(np.array(each, float))
        for name, each in columns.items()
    }
    return source_of(typed, Origin("test"), "test")


def dates(*texts):
    return Numbers(np.array(texts, "datetime64[s]").astype(int) / 86_400, "date")


PANEL = data(
    firm=Categories(np.array([1, 0, 0, 1, 0, 1, -1]), ["a", "b"]),
    year=[2002, 2003, 2000, 2001, 2001, nan, 2001],
    x=[20, 4, 1, 10, 2, 7, 9],
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lag(x)", [10, nan, nan, nan, 1, nan, nan]),
        ("lag(x, 2)", [nan, 2, nan, nan, nan, nan, nan]),
        ("lead(x)", [nan, nan, 2, 20, nan, nan, nan]),
        ("lag(x, k = -1)", [nan, nan, 2, 20, nan, nan, nan]),
        ("diff(x)", [10, nan, nan, nan, 1, nan, nan]),
        ("diff(x^2, 3)", [nan, 15, nan, nan, nan, nan, nan]),
        ("lead(diff(x))", [nan, nan, 1, 10, nan, nan, nan]),
    ],
)
def test_a_lag_stays_within_its_unit_and_minds_the_gaps(name, expected):
    np.testing.assert_array_equal(with_columns(PANEL, (), "year", "firm").column(name).values, expected)


def test_text_can_be_lagged():
    lagged = with_columns(PANEL, (), "year", "firm").column("lag(firm)")
    assert [*map(lagged.text, range(5))] == ["b", "NA", "NA", "NA", "a"]


def test_the_order_of_some_rows():
    line = timeline_of(with_columns(PANEL, (), "year", "firm"))
    assert line.order().tolist() == [2, 4, 1, 3, 0, 5, 6]
    assert line.order(np.array([0, 1, 2])).tolist() == [2, 1, 0]
    assert line.earlier(1, np.array([0, 3, 4])).tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("times", "step", "periods"),
    [
        ([1952, 1957, 1967], "5", [0, 1, 3]),
        ([10, 14, 20], "2", [0, 2, 5]),
        ([2000, 2000.25, 2000.75], "0.25", [0, 1, 3]),
        ([2000, 2000.083, 2000.167, 2000.25, 2000.417], "0.0834", [0, 1, 2, 3, 5]),
        ([0.2, 0.4, 0.7], "0.1", [0, 2, 5]),
        ([202301, 202302, 202304], "1", [0, 1, 3]),
        (Categories(np.arange(3), ["2000", "2002", "2006"]), "2", [0, 1, 3]),
        (Categories(np.arange(3), ["2020m11", "2021m1", "2021M02"]), "1 month", [0, 2, 3]),
        (Categories(np.arange(2), ["Q4 2020", "Q1 2021"]), "1 quarter", [0, 1]),
        (
            dates("2024-03-08", "2024-03-15", "2024-03-22", "2024-03-28", "2024-04-12"),
            "1 week",
            [0, 1, 2, 3, 5],
        ),
        (dates("2024-07-01T16", "2024-07-02T16", "2024-07-03T13", "2024-07-05T16"), "1 day", [0, 1, 2, 4]),
        (dates("2023-01-01", "2023-02-01", "2023-04-01"), "1 month", [0, 1, 3]),
        (dates("2023-02-01", "2023-03-01"), "1 month", [0, 1]),
        (dates("2023-12-31", "2024-01-31", "2024-02-29", "2024-04-30"), "1 month", [0, 1, 2, 4]),
        (dates("2023-03-31", "2023-04-28", "2023-05-31", "2023-07-31"), "1 month", [0, 1, 2, 4]),
        (dates("2023-03-31", "2023-06-30", "2023-12-31"), "1 quarter", [0, 1, 3]),
        (dates("2019-07-01", "2020-07-01", "2022-07-01"), "1 year", [0, 1, 3]),
        (dates("2024-01-01", "2024-01-08", "2024-01-22"), "1 week", [0, 1, 3]),
        (dates("2024-01-05", "2024-02-02", "2024-03-01"), "4 weeks", [0, 1, 2]),
        (dates("2024-01-04", "2024-01-05", "2024-01-08", "2024-01-10"), "1 weekday", [0, 1, 2, 4]),
        (dates("2024-01-05", "2024-01-06", "2024-01-08"), "1 day", [0, 1, 3]),
        (dates("2024-01-05T12:00", "2024-01-06T12:00", "2024-01-08T12:00"), "1 day", [0, 1, 3]),
        (dates("2024-01-05T23:45", "2024-01-06T00:00", "2024-01-06T00:30"), "15 minutes", [0, 1, 3]),
        (Categories(np.arange(3), ["2020Q3", "2020Q4", "2021Q2"]), "1 quarter", [0, 1, 3]),
    ],
)
def test_the_step_is_the_greatest_common_one_or_the_calendars(times, step, periods):
    line = timeline_of(with_columns(data(t=times), (), "t"))
    assert (line.step, line.periods.tolist()) == (step, periods)


def test_a_day_is_a_step_when_the_clocks_change():
    noons = dates("2024-03-30T11:00", "2024-03-31T10:00", "2024-04-01T10:00")
    local = Numbers(noons.values, "date", offset=np.array([1, 2, 2]) / 24)
    assert timeline_of(with_columns(data(t=local), (), "t")).periods.tolist() == [0, 1, 2]


def test_the_step_is_told():
    notes = with_columns(PANEL, (), "year", "firm").notes(["lag(x)"])
    assert notes == ["Time follows year, within each firm, in steps of 1."]


@pytest.mark.parametrize("spacing", [1, 10**6], ids=["dense", "sparse"])
def test_lags_agree_with_a_join_in_any_order_of_rows(spacing):
    draw = np.random.default_rng(4)
    frame = pd.DataFrame({"unit": np.repeat(range(30), 12), "t": np.tile(range(12), 30)})
    frame = frame.sample(frac=0.8, random_state=1).assign(x=draw.normal(size=288))
    frame["t"] += frame["unit"] * spacing
    source = with_columns(data(**frame), (), "t", "unit")
    for k in (-2, 1, 3):
        expected = frame[["unit", "t"]].merge(frame.assign(t=frame["t"] + k), how="left")["x"]
        np.testing.assert_array_equal(source.column(f"lag(x, {k})").values, expected)
    doubled = with_columns(data(**pd.concat([frame, frame[5:6]])), (), "t", "unit")
    with pytest.raises(UserError, match="Rows 6 and 289 both have"):
        doubled.column("lag(x)")


@pytest.mark.parametrize(
    ("source", "time", "unit", "name", "words"),
    [
        (PANEL, "", "", "lag(x)", "--time COLUMN"),
        (PANEL, "", "firm", "x", "needs --time"),
        (PANEL, "year", "", "lag(x)", "name the units with --unit"),
        (PANEL, "firm", "", "lag(x)", "not text such as 'a'"),
        (PANEL, "yaer", "", "x", "Did you mean 'year'?"),
        (PANEL, "year", "firm", "lag(z)", "no column named 'z'"),
        (PANEL, "year", "firm", "lag(x, 1:2)", "lag(x, 1) + lag(x, 2)"),
        (PANEL, "year", "firm", "lag(x, 0.5)", "whole number"),
        (PANEL, "year", "firm", "diff(x, differences = 2)", "do not fit diff()"),
        (PANEL, "year", "firm", "diff(firm)", "needs numbers"),
        (data(t=[202311, 202312, 202401]), "t", "", "lag(t)", 'as.Date(t, "%Y%m")'),
        (data(t=[20230130, 20230131, 20230201]), "t", "", "lag(t)", 'as.Date(t, "%Y%m%d")'),
        (data(t=[20233, 20234, 20241]), "t", "", "lag(t)", "t %/% 10 * 4"),
        (data(t=[0, 1, np.pi, 7.5 + np.e]), "t", "", "lag(t)", "no common step"),
        (data(t=[nan, nan]), "t", "", "lag(t)", "no row has a time"),
    ],
)
def test_what_gives_no_order_is_refused(source, time, unit, name, words):
    with pytest.raises(UserError) as raised:
        source = with_columns(source, (), time, unit)
        source.column(respelt(name, source))
    assert words in str(raised.value)


@pytest.mark.parametrize(
    "times",
    [[2020.11, 2020.12, 2021.01], [2020.3, 2020.4, 2021.1], [202151, 202152, 202201], [20203, 20204, 20211]],
)
def test_the_way_out_for_dates_in_digits_counts_over_the_new_year(times):
    source = data(t=times)
    with pytest.raises(UserError, match="look like dates") as raised:
        timeline_of(with_columns(source, (), "t"))
    way_out = raised.value.hint.split("'")[1]
    assert timeline_of(with_columns(source, (), way_out)).periods.tolist() == [0, 1, 2]
