"""Sorting, finding and asking for help, in each pane that has a cursor."""

import re

import numpy as np
import pandas as pd
import pytest
from app_kit import shows

PEOPLE = """name,day,ok,m,y
bob,2024-03-02,TRUE,3,1
Al,2024-01-02,FALSE,x,2
,2024-02-02,TRUE,1,4
cy,,FALSE,2,3
ab,2024-05-01,TRUE,10,7
"""


@pytest.fixture
def rows(app, tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE)
    bench = app("people.csv", "y ~ 1")
    bench.press("6\t\t")
    return bench


def row_numbers(text):
    return [int(number) for number in re.findall(r"^[> ] +(\d)  ", text, re.M)]


def said(text):
    return " ".join(re.sub("[│▁-█]", "", text).split())


@pytest.mark.parametrize(
    ("keys", "order"), [("ls", [5, 2, 1, 4, 3]), ("lss", [4, 1, 2, 5, 3]), ("llllss", [5, 1, 4, 3, 2])]
)
def test_text_sorts_whatever_its_case_and_missing_or_stray_cells_go_last(rows, keys, order):
    assert row_numbers(rows.press(keys)) == order


def test_a_click_on_a_heading_sorts_by_it(rows):
    assert row_numbers(rows.click("day")) == [2, 3, 1, 5, 4]


@pytest.mark.parametrize(("text", "row"), [("CY", 4), ("2024-02", 3), ("false", 2), ("10", 5)])
def test_text_dates_and_logicals_are_found(rows, text, row):
    assert re.search(rf"^> +{row} ", rows.press(f"/{text}\r"), re.M)


def test_a_click_on_the_heading_of_the_variables_sorts_them_by_their_use(app):
    text = app("mtcars", "mpg ~ wt").click("ΔAIC")
    assert re.findall(r"\[.\] (\w+)", text)[:4] == ["mpg", "wt", "cyl", "hp"]  # as R's add1 ranks them


@pytest.mark.parametrize(
    ("data", "formula", "keys", "words"),
    [
        ("gapminder", "lifeExp ~ country + year", "\t/year\r", "year = 0.3259, p < 2e-16"),
        ("gapminder", "lifeExp ~ country + year", "\t/country\r", "all of its coefficients are zero"),
        ("mtcars", "mpg ~ wt + hp", "7/hp\r", "with their standard errors in brackets"),
        ("mtcars", "mpg ~ wt + hp", "8/hp\r", "In the data: 52 to 335."),
        ("mtcars", "mpg ~ wt", "5", "The inner band is for the mean"),
        ("mtcars", "mpg ~ wt", "4llll", ".resid"),
    ],
)
def test_help_is_about_what_is_under_the_cursor(app, data, formula, keys, words):
    assert words in said(app(data, formula).press(f"{keys}?")).partition("Build the model")[0]


def test_a_prediction_of_a_log_is_also_given_in_the_units_of_the_data(app):
    text = app("mtcars", "log(mpg) ~ wt").press("8")  # R: exp(predict(...)) at wt = 3.2
    assert shows(text, "median", 19.34053) and shows(text, "one new row", 14.58137, 25.653)


def test_the_dials_keep_their_values_through_a_change_of_model_and_are_exported(app):
    bench = app("penguins", "body_mass ~ species + bill_len")
    bench.press("8+j\r50\r")
    text = bench.press("f + sex\r")
    assert re.search(r"species +Chinstrap", text) and re.search(r"bill_len +50 ", text)
    bench.press("ecsv\rclip\r")
    assert "Chinstrap,50," in bench.app.clipboard


@pytest.mark.parametrize("streamed", [False, True])
def test_an_excluded_row_still_shows_its_values(app, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr("regtui.data.source.MOST_ROWS_KEPT", 10)
    x = range(1, 61)
    pd.DataFrame({"g": list("abc") * 20, "x": x, "y": [99, *(i % 7 for i in x[1:])]}).to_parquet("d.parquet")
    text = app("d.parquet", "y ~ g + log(x)", size=(120, 24)).press("nx4")
    assert "row 1: y 99, g a, x 1" in text
    assert re.search(r"^>x +1 +99 .* a +1 ", text, re.M)


def test_the_row_cursor_moves_through_excluded_rows_too(app):
    bench = app("cars", "dist ~ speed", excluded=frozenset({2}))
    for keys, row in (("5G", 49), ("k", 48), ("g", 0), ("j", 1), ("j", 2)):
        bench.press(keys)
        assert bench.ui.row == row


def test_a_page_is_nearly_a_screen(app):
    bench = app("penguins", "body_mass ~ bill_len")
    bench.press("4", "pagedown")
    assert 10 < bench.ui.row < 20
    bench.press("", "pageup")
    assert bench.ui.row < 3


def test_streamed_data_says_that_its_tables_are_samples(app, monkeypatch):
    monkeypatch.setattr("regtui.data.source.MOST_ROWS_KEPT", 10)
    x = np.arange(150_000)
    pd.DataFrame({"g": np.array(["a", "b"])[x % 2], "x": x, "y": x % 7}).to_parquet("d.parquet")
    bench = app("d.parquet", "y ~ x")
    assert re.search(r"\[ \] g +text", bench.text)
    assert "An export has them all" in bench.press("4")
    assert "of the 150,000 rows" in bench.press("6\t\t")
