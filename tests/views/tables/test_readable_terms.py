"""Names and sentences for people. The figures are R's."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.session.table_settings import TableSettings
from regtui.views.naming import chosen_coefficients, equation, readable_names
from regtui.views.registry import VIEWS, Options


def analysis_of(formula, data="mtcars", **settings):
    return regtui.lm(formula, data, **settings)._analysis


def words_of(formula, data="mtcars", **settings):
    return " ".join(block.text for block in VIEWS["words"](analysis_of(formula, data, **settings)))


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("factor(cyl)", ["cyl: 6 vs 4", "cyl: 8 vs 4"]),
        ('relevel(factor(am), "1")', ["am: 0 vs 1"]),
        ("cut(wt, c(1, 3, 6), right = FALSE, include.lowest = TRUE)", ["wt: [3,6] vs [1,3)"]),
        ("I(hp^2) + log(wt) + I(wt / hp)", ["hp²", "log(wt)", "wt/hp"]),
        ("poly(wt, 2)", ["wt (linear)", "wt (quadratic)"]),
        ("ns(wt, df = 2)", ["wt (spline 1 of 2)", "wt (spline 2 of 2)"]),
        ("scale(wt) + center(hp)", ["wt (standardised)", "hp (centred)"]),
        ("wt * I(hp > 100)", ["wt", "hp > 100", "wt × (hp > 100)"]),
        ("factor(am) / wt", ["am: 1 vs 0", "am (0) × wt", "am (1) × wt"]),
        ("factor(cyl):factor(am) - 1", [f"cyl ({cyl}) × am ({am})" for am in (0, 1) for cyl in (4, 6, 8)]),
        ("wt + I(wt)", ["wt", "I(wt)"]),
    ],
)
def test_terms_read_well(right, names):
    assert [name for name in readable_names(analysis_of(f"mpg ~ {right}")) if name != "(Intercept)"] == names


def test_names_have_no_backticks():
    data = {
        "Final score": [1, 2, 4, 3, 7],
        "Attended review": ["no", "no", "yes", "yes", "yes"],
        "a b": [1, 5, 2, 9, 4],
    }
    formula = "`Final score` ~ `Attended review` + log(`a b`)"
    assert readable_names(analysis_of(formula, data))[1:] == ["Attended review: yes vs no", "log(a b)"]
    assert "`" not in words_of(formula, data) + regtui.compare(regtui.lm(formula, data))


@pytest.mark.parametrize(
    ("data", "formula", "expected"),
    [
        ("cars", "dist ~ speed", "dist = −17.6 + 3.93·speed"),
        ("mtcars", "mpg ~ factor(am)", "mpg = 17.1 + 7.24·[am: 1]"),
        ("mtcars", "mpg ~ wt + I(2 * wt)", "mpg = 37.3 − 5.34·wt"),
        ("mtcars", "mpg ~ wt * hp", "mpg = 49.8 − 8.22·wt − 0.12·hp + 0.0278·wt·hp"),
        ("mtcars", "mpg ~ .", ""),
    ],
)
def test_the_equation(data, formula, expected):
    assert equation(analysis_of(formula, data)) == expected


def test_brackets_in_a_pattern_are_plain_text():
    analysis = analysis_of("mpg ~ hp + cut(wt, c(1, 2, 3, 6), right = FALSE)")
    assert chosen_coefficients(analysis, TableSettings(keep=("*[3,6)", "hp"))) == [3, 1]


def test_a_centre_is_called_the_mean_only_if_it_is_that_of_the_rows_in_use():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 90], "y": [2, 4, 6.5, 8, np.nan]})
    # The line is 2.05·x, and all five values of x average 20.
    assert "averages 41, when x is 20 (its mean in these rows is 2.5)" in words_of("y ~ center(x)", data)
    assert "averages 5.125, when x is at its mean (2.5)" in words_of("y ~ center(x)", data[:4])
    assert "x higher by 39.15" in words_of("y ~ scale(x)", data)
    assert "x one standard deviation higher" in words_of("y ~ scale(x)", data[:4])


def test_the_summary_says_why_it_has_no_f_and_what_a_folded_line_is():
    assert (
        "NA, as there are too few clusters" in regtui.lm("mpg ~ wt + hp", "mtcars", se="cluster:am").summary()
    )
    assert (
        "F-statistic: 69.21 on 2 and 29 DF" in regtui.lm("mpg ~ wt + hp", "mtcars", se="classical").summary()
    )
    assert "Wald F-statistic: 3" in regtui.lm("mpg ~ wt + hp", "mtcars", se="HC3").summary()  # 35.73
    blocks = VIEWS["summary"](analysis_of("lifeExp ~ country + year", "gapminder"), Options(folded=True))
    assert blocks[3].columns["term"] == ["(Intercept)", "country [141 folded]", "year"]
    assert any("joint test" in block.text for block in blocks[4:])
