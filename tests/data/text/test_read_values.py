"""Spellings of values that tools and instruments write."""

import numpy as np
import pytest
from reader_kit import beside_a_counter, plain, read, refusal, table

from regtui.data.columns import Numbers
from regtui.data.text.dates import parse_dates
from regtui.errors import UserError

LEVELS = ["08:00", "12:00", "18:00"] * 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1:02:03", "26:04", "0:00:01.5", "-0:30", "n/a"], [3723, 1564, 1.5, -30, None]),
        (["850ms", "1.2s", "3µs"], [0.85, 1.2, 3e-6]),
        (["850ms", "920ms", "700 ms"], [0.85, 0.92, 0.7]),
        (["0m1.7s", "12m0,5s", "1h 30m", "2 min"], [1.7, 720.5, 5400, 120]),
        (["2 days 04:00:00", "1 day, 0:00:01", "3-00:00:00"], [187_200, 86_401, 259_200]),
        (["12:30 AM", "1:05:09 pm", "12:00 PM"], [1800, 47_109, 43_200]),
        (["1.5s", "2.5s"], [1.5, 2.5]),
        (LEVELS, LEVELS),
        (["100m", "200m", "400m"], ["100m", "200m", "400m"]),
        (["1980s", "1990s"], ["1980s", "1990s"]),
        (["21:75", "18:99", "30:64"], ["21:75", "18:99", "30:64"]),
        (["1974:01", "1974:02"], ["1974:01", "1974:02"]),
        (["1:10", "1:100", "1:1000"], ["1:10", "1:100", "1:1000"]),
        (["１２．５", "－３", "4"], [12.5, -3, 4]),
        (["２０２４/０１/３１"], ["2024-01-31"]),
        (['="0.12"', '"=""3"""', '=""'], [0.12, 3, None]),
        (['="007"', '="012"'], ["007", "012"]),
        (["'=a", "''-b", "'c", "it's", "'+"], ["=a", "'-b", "'c", "it's", "+"]),
        (["a", "\\N", "#N/A", "N/A", '"NA"'], ["a", None, None, "N/A", "NA"]),
        (["\\N", "\\N"], [None, None]),
        (
            ["2024-01-31 23:30 GMT+1", "2024/01/31 1:30:00 PM UTC-05:30"],
            ["2024-01-31 22:30:00", "2024-01-31 19:00:00"],
        ),
        (["Wed Jan 31 2024 10:00:00 GMT+0100 (Central European Time)"], ["2024-01-31 09:00:00"]),
        (["0.5", "1.0", "control"] * 4, ["0.5", "1.0", "control"] * 4),
        (["1", "2", "3", ">3"] * 3, ["1", "2", "3", ">3"] * 3),
        (["12.345", "7.125", "3"], [12.345, 7.125, 3]),
        (["115", "240", "1.015", "2.5"], [115, 240, 1.015, 2.5]),
    ],
)
def test_spellings(cells, expected):
    assert plain(beside_a_counter(cells).column("x")) == expected


def test_the_unit_of_time_is_shown():
    source = beside_a_counter(["26:04", "31:50"])
    assert "in seconds: '26:04' is 1564" in source.notes(["x"])[0]
    assert source.column("x").unit == "seconds" and source.spelling("x").repair


def test_a_time_keeps_its_own_clock():
    column = beside_a_counter(["2024-01-01T00:30+01:00", "2024-01-01 00:30 GMT-5"]).column("x")
    assert (column.offset * 24).round(9).tolist() == [1, -5]


MEASURED = [f"{value / 7:.2f}" for value in range(4, 18)]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (MEASURED + ["<0.5"] * 60, "bias"),
        (MEASURED[:3] + ["< 0.5"] * 9, "bias"),
        (MEASURED + ["ND"] * 2000, "bias"),
        (MEASURED[:6] + ["not detected"] * 12, "'not detected'"),
        (MEASURED + ["n.n."] * 40, "'n.n.'"),
        ([f"{value} b" for value in range(100, 130)] + ["131", "140"], "flag"),
        ([f"{value}.5 b" for value in range(100, 130)] + ["131.5", "140.5"], "flag"),
        ([f"{value} {'bep'[value % 3]}" for value in range(100, 130)] + ["131", "140"], "flag"),
        ([f"{value}.5k" for value in range(100, 130)] + ["131", "140"], "write the numbers in full"),
        ([f"{value}*" for value in range(100, 130)] + ["131", "140"], "flag"),
        (MEASURED + [f"{value}%" for value in range(14)], "another unit"),
        (["115", "240", "1.015"], "--decimal"),
        (["115", "240"] * 200 + ["1.015"], "--decimal"),
    ],
)
def test_measurements_with_more_to_them_are_refused(cells, said):
    assert said in str(beside_a_counter(cells).column("x").error())


def test_points_are_decimal_between_commas():
    assert plain(beside_a_counter(["115", "1.015"], ",").column("x")) == [115, 1.015]


def test_the_user_names_what_is_missing():
    text = "x;g;day;plain\n-999,0;?;never;-999\nND;a;2024-01-31;1\n2,5; ? ;2024-02-01;2\n"
    assert table(read(text, na=("-999", "ND", "?", "never", "none"))) == {
        "x": [None, None, 2.5],
        "g": [None, "a", None],
        "day": [None, "2024-01-31", "2024-02-01"],
        "plain": [None, 1, 2],
    }


def test_a_given_format_overrules_the_guess():
    guessed = read("a,b\n03/13/2024,01/02/2023\n03/14/2024,\n").column("b")
    assert plain(guessed) == ["2023-01-02", None]
    assert plain(parse_dates(guessed, "%d/%m/%Y")) == ["2023-02-01", None]
    assert plain(parse_dates(guessed, "%Y-%m-%d")) == ["2023-01-02", None]
    assert plain(parse_dates(Numbers(np.array([20231101, np.nan])), "%Y%m%d")) == ["2023-11-01", None]
    assert plain(parse_dates(Numbers(np.array([1112023.0])), "%d%m%Y")) == ["2023-11-01"]
    timed = beside_a_counter(["01/02/2024 10:00", "03/04/2024"]).column("x")
    assert plain(parse_dates(timed, "%d/%m/%Y")) == ["2024-02-01", "2024-04-03"]


def test_a_guessed_encoding_is_owned_up_to():
    data = "возраст,доход\n46,83.1\n58,56.1\n".encode("cp1251")
    with pytest.raises(Exception, match="--encoding"):
        read(data).column("доход")
    assert table(read(data, encoding="cp1251"))["доход"] == [83.1, 56.1]
    assert "--encoding" in refusal("g,y\né,1\n".encode() + b"a,2\n" * 20_000 + b"\xe9,3\n")


@pytest.mark.parametrize(
    ("cells", "repair"),
    [
        (["１２", "３", "4"], "full-width digits"),
        (['="0.12"', '="3"', "4"], "cells escaped for a spreadsheet"),
        (["e\u0301", "a", "a"], "text that had to be tidied"),
        (["a\0", *"bc" * 50], "text that had to be tidied"),
        (["é", "（a）", "a"], ""),
    ],
)
def test_scripts_are_told_of_rewritten_cells(cells, repair):
    spelling = beside_a_counter(cells).spelling("x")
    assert (spelling.repair if spelling else "") == repair


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12s", "34s", "51s"], [12, 34, 51]),
        (["26:04", "27:10"] * 4, [1564, 1630] * 4),
        (["24h", "48h"] * 4, ["24h", "48h"] * 4),
    ],
)
def test_few_times_are_levels_only_if_they_look_like_settings(cells, values):
    assert plain(beside_a_counter(cells).column("x")) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["26:04", "DNF", "27:11", "DNF", "28:02", "DNF", "31:00"],
        ["1.3", "not detected", "3.4", "not detected", "0.8", "not detected", "not detected"],
        ["12", "none seen", "40", "none seen", "33", "none seen", "27", "none seen", "55", "none seen"],
    ],
)
def test_measurements_among_many_words_do_not_become_levels(cells):
    with pytest.raises(UserError, match=f"has '{cells[1]}' on line 3"):
        plain(beside_a_counter(cells).column("x"))
