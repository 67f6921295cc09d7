"""What a table says about itself, and which of its parts are there."""

import numpy as np
import pandas as pd
import pytest
from table_kit import cars, said

import regtui
from regtui.views.dials import dials
from regtui.views.explorer.rows import row_table
from regtui.views.explorer.variables import about_variable
from regtui.views.registry import VIEWS, Options

AT = (("wt", "3"),)


@pytest.mark.parametrize("view", ["summary", "tidy", "glance", "slopes"])
def test_a_table_of_tests_names_its_standard_errors(view):
    assert "Standard errors: robust (HC3)" in said(cars("mpg ~ wt + hp", se="HC3").show(view))


@pytest.mark.parametrize(
    ("formula", "view", "options", "words"),
    [
        ("mpg ~ wt + hp - 1", "vif", {}, "With no intercept these are uncentred."),
        ("mpg ~ wt + hp | cyl", "vif", {}, "left within the absorbed effects"),
        ("mpg ~ wt * hp", "vif", {}, "overlap with their own interactions"),
        ("mpg ~ factor(cyl)", "means", {}, "Differences by cyl"),
        ("mpg ~ factor(cyl) * wt", "anova", {"type": 3}, "Factors are coded to sum to zero."),
        ("mpg ~ wt + hp + drat", "step", {}, "held out"),
        ("mpg ~ wt", "predict", {"at": AT, "interval": "prediction"}, "prediction interval, for one new row"),
        ("mpg ~ wt", "predict", {"at": AT}, "confidence interval, for the mean"),
        ("mpg ~ wt | cyl", "predict", {"at": AT}, "The absorbed effects stand at their mean."),
        ("am ~ wt", "predict", {"at": AT}, ".outside marks a probability"),
        ("log(mpg) ~ wt", "predict", {"at": AT}, ".median is in the units of mpg"),
        ("mpg ~ wt | cyl", "validate", {"folds": "cyl"}, "Each fold has absorbed effects of its own"),
        ("mpg ~ wt | cyl", "maths", {}, "whatever cyl can explain is taken out"),
        ("mpg ~ wt | cyl", "maths", {}, "fit = Xβ + what was taken out of y"),
        ("mpg ~ wt + offset(hp)", "maths", {}, "The offset has been subtracted from it."),
        ("log(mpg) ~ wt", "words", {}, "Percentages compare geometric means."),
        ("mpg ~ wt", "predict", {"at": (("wt", "9"),)}, "(1.513 to 5.424): an extrapolation"),
        ("mpg ~ wt", "predict", {"at": (("wt", "9"), ("wt", "3"))}, "(1.513 to 5.424) in 1 row: an"),
    ],
)
def test_a_remark_stands_where_it_applies(formula, view, options, words):
    assert words in said(cars(formula).show(view, **options))


def test_a_plain_model_gets_none_of_those_remarks():
    text = (
        said(cars("mpg ~ wt + hp").show("vif"))
        + said(cars("mpg ~ wt + hp").show("predict", at=AT))
        + said(cars("mpg ~ wt + hp").show("anova"))
    )
    for word in "uncentred", "absorbed", "interactions", ".outside", ".median", "sum to zero":
        assert word not in text


def test_the_algebra_says_when_its_sums_are_weighted():
    assert "Every mean and sum here is weighted." in said(cars("mpg ~ wt", weights="cyl").show("maths"))
    assert "Every mean and sum here is weighted." not in said(cars("mpg ~ wt").show("maths"))


def test_models_are_not_ranked_by_an_aic_that_is_infinite():
    data = pd.DataFrame({"y": [1.0, 2, 4], "x": [1.0, 2, 3]})
    line, curve = regtui.lm("y ~ x", data), regtui.lm("y ~ x + I(x^2)", data)
    assert "Lowest AIC" not in said(regtui.compare(line, curve))
    assert "Lowest AIC: (2); then (1)" in said(regtui.compare(regtui.lm("y ~ 1", data), line))


def test_describe_has_a_table_for_numbers_and_one_for_the_rest():
    text = said(regtui.lm("body_mass ~ species", "penguins").show("describe"))
    numbers, _, rest = text.partition("Text, dates and logicals")
    assert "body_mass" in numbers and "4202" in numbers  # R: mean(penguins$body_mass, na.rm = TRUE)
    assert "species" in rest and "species" not in numbers


def test_help_on_a_column_says_what_it_holds():
    data = pd.DataFrame({"y": np.arange(40.0), "x": ["pending", *map(str, range(39))], "g": list("ab") * 20})
    analysis = regtui.lm("y ~ g", data)._analysis
    assert about_variable(analysis, "x").startswith("Numbers, with some stray text.")
    assert about_variable(analysis, "g").startswith("Text, with the levels a, b.")


@pytest.mark.parametrize(("name", "step", "start"), [("wt", 0.1, "3.2"), ("hp", 10, "150")])
def test_a_dial_starts_near_the_mean_and_turns_by_a_round_step(name, step, start):
    # wt runs from 1.5 to 5.4 with a mean of 3.22, and hp from 52 to 335 with a mean of 147.
    dial = next(dial for dial in dials(cars("mpg ~ wt + hp")._analysis) if dial.name == name)
    assert (dial.step, dial.value) == (pytest.approx(step), start)
    assert float(dial.turned(3)) == pytest.approx(float(start) + 3 * step)


def test_a_dial_of_dates_turns_by_days():
    data = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=21), "y": np.sin(np.arange(21))})
    (dial,) = dials(regtui.lm("y ~ day", data)._analysis)
    assert (dial.value, dial.turned(-1)) == ("2024-03-11", "2024-03-10")


def test_a_prediction_that_is_missing_says_why():
    aliased = cars("mpg ~ factor(cyl) * factor(gear)").show("predict", at=(("cyl", "8"), ("gear", "4")))
    assert "it depends on an aliased coefficient" in said(aliased)
    robust = cars("mpg ~ wt | cyl", se="HC1").show("predict", at=(*AT, ("cyl", "4")))
    assert "An absorbed level has a standard error only with classical errors" in said(robust)


@pytest.mark.parametrize(
    ("formula", "let", "given", "lacking"),
    [("mpg ~ ratio", {"ratio": "hp / wt"}, "wt", "hp"), ("mpg ~ wt | cyl + am", {}, "cyl", "am")],
)
def test_a_value_that_cannot_be_used_alone_is_refused(formula, let, given, lacking):
    with pytest.raises(regtui.UserError, match=lacking):
        cars(formula, let=let).show("predict", at=((given, "4"),))


def test_a_reader_gets_means_without_tests_and_a_program_gets_the_first_factor():
    fit = cars("mpg ~ factor(cyl) + factor(am)")
    assert "p.value" not in said(fit.show("means")).partition("Differences")[0]
    (table,) = VIEWS["means"](fit._analysis, Options(records=True))
    assert next(iter(table.columns)) == "cyl"


def test_groups_side_by_side_are_tested_with_and_without_their_intercepts():
    text = said(cars("mpg ~ wt").each("am").show("compare"))
    assert "share all coefficients: χ²(2)" in text and "That they share the slopes: χ²(1)" in text


def test_a_report_of_one_model_has_no_comparison():
    assert "The models side by side" not in cars("mpg ~ wt + hp").report()


def test_an_excluded_row_keeps_its_place_and_shows_how_far_the_fit_misses_it():
    data = regtui.load("cars")
    slope, intercept = np.polyfit(data["speed"].drop(48), data["dist"].drop(48), 1)
    (table,) = row_table(regtui.lm("dist ~ speed", data, drop_rows=[49])._analysis, Options())
    assert table.columns[".row"][48] == 49
    assert table.columns[".resid"][48] == pytest.approx(120 - intercept - 24 * slope)


def test_dates_are_left_out_of_the_correlations_of_the_data():
    x = np.arange(9.0)
    data = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=9), "x": x, "y": np.sin(x)})
    table = VIEWS["describe"](regtui.lm("y ~ x", data)._analysis)[-1]
    assert list(table.columns) == ["", "x", "y"]


def test_two_quantities_that_read_alike_get_two_names():
    text = said(regtui.compare(cars("mpg ~ wt"), cars("mpg ~ I(wt)")))
    assert "wt [1]" in text and "wt [2]" in text


def test_the_algebra_brackets_negative_numbers_and_keeps_the_line_for_numbers():
    assert "− (-5.3445) · 3.2172" in said(cars("mpg ~ wt").show("maths")).replace("3.2173", "3.2172")
    assert "The slope" not in said(cars("mpg ~ factor(am)").show("maths"))


@pytest.mark.parametrize("view", ["tidy", "glance", "summary"])
def test_a_table_of_groups_says_how_its_rows_were_chosen(view):
    fits = cars("mpg ~ wt", where="hp > 60", weights="cyl", counts="carb", drop_rows=[3]).each("am")
    assert "Filter: hp > 60. Weights: cyl. Counts: carb. Excluded rows: 3." in said(fits.show(view))


def test_a_joint_test_with_too_few_clusters_says_why_it_is_missing():
    text = said(cars("mpg ~ wt + hp", se="cluster:am").show("contrast", hypotheses=("wt = 0", "hp = 0")))
    assert "F = NA" in text and "as it is with too few clusters" in text


def test_a_control_picks_the_factor_that_has_it():
    # R: lm(mpg ~ factor(am) + relevel(factor(cyl), "6"))
    found = cars("mpg ~ factor(am) + factor(cyl)").means(versus=6)
    assert list(found["estimate"]) == pytest.approx([6.156118, -3.911442])


def test_a_hint_names_each_choice_once():
    with pytest.raises(regtui.UserError, match=r"hp is not a predictor of this model\. Predictors: wt\.$"):
        cars("mpg ~ wt").show("predict", at=(("hp", "1"),))
