"""Names and sentences for people. The figures are R's."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.session.table_settings import TableSettings
from regtui.views.naming import chosen_coefficients, coefficient_names, equation, readable_names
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
        ("cut(wt, 3, labels = FALSE)", ["cut(wt, 3, labels = FALSE)"]),
        ("I(cut(wt, 3, F))", ["cut(wt, 3, F)"]),
        ('cut(wt, 2, labels = c("light", "heavy"))', ["wt: heavy vs light"]),
        ("as.numeric(factor(cyl))", ["cyl"]),  # which gives 4, 6 and 8
        ("as.numeric(factor(cyl, labels = 1:3))", ["as.numeric(factor(cyl, labels = 1:3))"]),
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


def test_a_step_from_one_interval_to_the_next_is_not_told_as_a_unit_of_the_column():
    assert "7.55 lower in rows with cut(wt, 3, labels = FALSE) one unit higher" in words_of(
        "mpg ~ cut(wt, 3, labels = FALSE)"
    )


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


@pytest.mark.parametrize(
    ("right", "first"),
    [
        ("i(year, I(pop > 1e7), ref = 1957)", "year: 1952 vs 1957 × pop > 1e+07"),
        ("C(continent, contr.sum)", "continent: Africa vs the mean of all"),
        ("C(continent, contr.poly)", "continent: linear trend"),
        ("lag(pop, 2)", "pop (lag 2)"),
        ("diff(log(pop))", "log(pop) (change)"),
    ],
)
def test_events_contrasts_and_lags(right, first):
    assert (
        readable_names(analysis_of(f"lifeExp ~ {right}", "gapminder", time="year", unit="country"))[1]
        == first
    )


def test_labels_from_a_file_and_the_coding_of_a_response(tmp_path):
    data = pd.DataFrame({"sat": [1, 2, 3, 3, 1, 2], "tax": [0.5, 1, 4, 3, 2, 2.5]})
    labels = {"sat": "Satisfaction", "tax": "Beer tax"}
    values = {"sat": {1: "low", 2: "mid", 3: "high"}}
    data.to_stata(tmp_path / "a.dta", write_index=False, variable_labels=labels, value_labels=values)
    fit = regtui.lm("sat ~ tax", tmp_path / "a.dta")
    assert "Response: Satisfaction" in regtui.compare(fit) and "Beer tax" in regtui.compare(fit, keep=["tax"])
    assert "high" in regtui.compare(fit) and "high" in fit.summary()
    assert "Beer tax" not in fit.summary() + regtui.compare(fit).to("csv")


def test_absorbed_effects_offsets_and_counts():
    summary = regtui.lm("mpg ~ wt | cyl + gear", "mtcars").summary()
    assert (
        "Absorbed effects: cyl (3 levels), gear (3 levels)" in summary
        and "Within R-squared: 0.3981" in summary
    )
    assert "F-statistic (within): 17.19 on 1 and 26 DF" in summary
    assert "same cyl and gear" in words_of("mpg ~ wt | cyl + gear")
    assert equation(analysis_of("mpg ~ wt | cyl + gear")) == "mpg = −3.44·wt + cyl effect + gear effect"
    assert equation(analysis_of("mpg ~ wt + offset(log(hp))")) == "mpg = 33.5 − 5.69·wt + log(hp)"
    assert "32 rows, standing for 90" in regtui.lm("mpg ~ wt", "mtcars", counts="carb").summary()


def test_an_event_is_named_and_told_against_its_reference():
    settings = {"data": "gapminder", "let": {"asia": "continent == 'Asia'"}, "where": "year > 1995"}
    formula = "lifeExp ~ i(year, asia, ref = 1997) | country + year"
    assert readable_names(analysis_of(formula, **settings)) == [
        "year: 2002 vs 1997 × asia",
        "year: 2007 vs 1997 × asia",
    ]
    gaps = regtui.load("gapminder").query("year > 1995").eval("asia = continent == 'Asia'")
    gaps = gaps.groupby(["year", "asia"])["lifeExp"].mean().unstack().diff(axis=1)[True]
    rise = gaps[2002] - gaps[1997]
    assert f"is {rise:.3g} higher where year is 2002 than where it is 1997." in words_of(formula, **settings)


def test_sum_contrasts_of_other_levels_are_other_quantities():
    def shared(right):
        names = [coefficient_names(analysis_of(f"mpg ~ {right}", where=where)) for where in ("", "cyl < 8")]
        return names[0][1].meaning == names[1][1].meaning

    assert shared("factor(cyl)") and not shared("C(factor(cyl), sum)")
