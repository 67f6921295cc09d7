"""What a table says about itself, and which of its parts are there."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.views import explorer
from regtui.views.dials import dials


def said(output):
    return " ".join(str(output).split())


def cars(formula="mpg ~ wt + hp", **settings):
    return regtui.lm(formula, "mtcars", **settings)


@pytest.mark.parametrize("view", ["summary", "tidy", "glance", "slopes"])
def test_a_table_of_tests_names_its_standard_errors(view):
    assert "Standard errors: robust (HC3)" in said(cars(se="HC3").show(view))


@pytest.mark.parametrize(
    ("formula", "view", "options", "words"),
    [
        ("mpg ~ wt + hp - 1", "vif", {}, "With no intercept these are uncentred."),
        ("mpg ~ wt + hp | cyl", "vif", {}, "left within the absorbed effects"),
        ("mpg ~ wt * hp", "vif", {}, "overlap with their own interactions"),
        ("mpg ~ factor(cyl)", "means", {}, "Differences by cyl"),
        ("am ~ wt", "predict", {"at": (("wt", "3"),)}, ".outside marks a probability"),
        ("log(mpg) ~ wt", "predict", {"at": (("wt", "3"),)}, ".median is in the units of mpg"),
        ("mpg ~ wt", "predict", {"at": (("wt", "9"),)}, "(1.513 to 5.424): an extrapolation"),
        ("mpg ~ wt", "predict", {"at": (("wt", "9"), ("wt", "3"))}, "(1.513 to 5.424) in 1 row: an"),
    ],
)
def test_a_remark_stands_where_it_applies(formula, view, options, words):
    assert words in said(cars(formula).show(view, **options))


def test_a_plain_model_gets_none_of_those_remarks():
    text = said(cars().show("vif")) + said(cars().show("predict", at=(("wt", "3"),)))
    assert not any(word in text for word in ("uncentred", "absorbed", "interactions", ".outside", ".median"))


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
    assert explorer.about_variable(analysis, "x").startswith("Numbers, with some stray text.")
    assert explorer.about_variable(analysis, "g").startswith("Text, with the levels a, b.")


@pytest.mark.parametrize(("name", "step", "start"), [("wt", 0.1, "3.2"), ("hp", 10, "150")])
def test_a_dial_starts_near_the_mean_and_turns_by_a_round_step(name, step, start):
    # wt runs from 1.5 to 5.4 with a mean of 3.22, and hp from 52 to 335 with a mean of 147.
    dial = next(dial for dial in dials(cars()._analysis) if dial.name == name)
    assert (dial.step, dial.value) == (pytest.approx(step), start)
