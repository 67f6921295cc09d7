"""The coefficients in words, and the fit worked by hand."""

import numpy as np
import pytest

import regtui
from regtui.views.blocks import Array, Table
from regtui.views.tables.words import sentences

LOGGED, CROSSED = "log(mpg) ~ log(wt) + hp + factor(cyl)", "mpg ~ log(wt) * factor(am)"
EVENTS = "mpg ~ i(cyl, am, ref = 4) + am + factor(cyl)"
DAYS = {"day": np.array(["2024-03-01", "2024-03-02", "2024-03-04"], "datetime64[s]"), "y": [1, 3, 7]}
LINE = {"x": [0, 1, 0, 1], "people": [0, 1e6, 2e6, 3e6], "y": [1, 3, 11, 13]}


# The figures are worked from R's coefficients, as each comment shows.
@pytest.mark.parametrize(
    ("data", "formula", "name", "words"),
    [
        ("mtcars", LOGGED, "(Intercept)", "median of mpg is about 45.22, when wt is 1"),  # exp(3.81163)
        ("mtcars", LOGGED, "log(wt)", "mpg is 5.18% lower in rows with 10% more wt"),  # 1.1^-0.55859
        ("mtcars", LOGGED, "hp", "0.115% lower in rows with hp one unit higher"),  # exp(-0.0011514)
        ("mtcars", LOGGED, "factor(cyl)8", "9.95% lower where cyl is 8 than where it is 4"),  # exp(-0.10475)
        ("mtcars", CROSSED, "log(wt)", "1.46 lower in rows with 10% more wt, when am is 0"),  # 15.341 ln 1.1
        ("mtcars", CROSSED, "factor(am)1", "than where it is 0 (the reference level), when wt is 1"),
        ("mtcars", CROSSED, "log(wt):factor(am)1", "slope of mpg in log(wt) is 5.79 lower where am is 1"),
        # 10^-0.031465
        (
            "penguins",
            "log10(body_mass) ~ species * sex",
            "speciesChinstrap:sexmale",
            "Adelie, is 6.99% lower",
        ),
        ("cars", "dist ~ speed", "(Intercept)", "averages -17.58, when speed is 0 (outside the data)"),
        (LINE, "y ~ x", "x", "y averages 2 higher where x is 1 than where it is 0"),
        ("mtcars", "mpg ~ I(am + 1)", "I(am + 1)", "7.24 higher where am + 1 is 2 than where it is 1"),
        (LINE, "y ~ x + people", "people", "0.5 higher in rows with people higher by 100,000"),
        ("mtcars", "mpg ~ hp + I(hp^2)", "hp", "part of a curve in hp"),
        ("mtcars", "mpg ~ wt + hp + I(wt * hp)", "wt", "part of a surface in wt and hp"),
        (
            "penguins",
            "body_mass ~ species:sex",
            "(Intercept)",
            "stands in for the aliased speciesGentoo:sexmale",
        ),
        ("penguins", "body_mass ~ species / sex", "speciesGentoo:sexmale", "when species is Gentoo"),
        ("mtcars", EVENTS, "(Intercept)", "averages 22.9, when am is 0 and cyl is 4."),
        ("mtcars", EVENTS, "am", "higher where am is 1 than where it is 0, when cyl is 4."),
        (
            "mtcars",
            EVENTS,
            "factor(cyl)8",
            "7.85 lower where cyl is 8 than where it is 4 (the reference level), when am is 0.",
        ),
        ("mtcars", EVENTS, "cyl::6:am", "of am is 3.73 lower where cyl is 6 than where it is 4."),
        ("mtcars", "mpg ~ 0 + i(cyl) + wt", "cyl::4", "averages 33.99, when cyl is 4 and wt is 0"),
        ("mtcars", "mpg ~ i(cyl) + wt", "(Intercept)", "averages 33.99, when cyl is 4 and wt is 0"),
        ("mtcars", "mpg ~ i(cyl) * wt", "cyl::6", "than where it is 4, when wt is 0"),
        ("mtcars", "mpg ~ i(cyl) * wt", "cyl::6:wt", "with no meaning alone"),
        (
            "mtcars",
            "log(mpg) ~ log1p(carb)",
            "log1p(carb)",
            "4.14% lower in rows with 10% more (1 + carb)",
        ),  # 1.1^-0.44346
        ("mtcars", "mpg ~ wt * hp * qsec", "wt:hp:qsec", "in wt differs with hp is itself 0.00491 higher"),
        ("mtcars", "I(am == 1) ~ wt", "wt", "the fitted share of rows with am == 1 is 0.353 lower"),
        ("mtcars", "mpg ~ C(factor(cyl), sum) + wt", "(Intercept)", "when the levels of cyl are averaged"),
        ("mtcars", "mpg ~ C(factor(cyl), sum) + wt", "cyl", "coded by contrasts of cyl"),
        ("mtcars", "mpg ~ poly(wt, 2)", "(Intercept)", "when each column of wt (polynomial) is 0"),
        ("gapminder", "lifeExp ~ country", "country", "its other 138 coefficients read likewise"),
        ("mtcars", "log10(mpg) ~ 1", "(Intercept)", "the median of mpg is about 19.25."),  # 10^1.28443
        ("mtcars", "log1p(mpg) ~ 1", "(Intercept)", "the median of mpg is about 19.29."),  # exp(3.01021) - 1
        (
            "mtcars",
            "mpg ~ log10(wt)",
            "log10(wt)",
            "1.63 lower in rows with 10% more wt",
        ),  # 39.342 log10(1.1)
        ("mtcars", "mpg ~ wt * hp", "wt:hp", "0.0278 higher for each unit more of hp."),
        ("mtcars", "mpg ~ i(cyl, wt)", "cyl::4:wt", "for each unit of wt is -2.69 where cyl is 4."),
        (DAYS, "y ~ day", "(Intercept)", "when day is 1970-01-01 (outside the data)"),
        ("mtcars", "mpg ~ 0 + factor(cyl) + wt", "factor(cyl)6", "averages 29.74, when cyl is 6 and wt is 0"),
        (DAYS, "y ~ day", "day", "2 higher in rows with day one day later"),
    ],
)
def test_a_coefficient_in_words(data, formula, name, words):
    assert words in dict(sentences(regtui.lm(formula, data)._analysis.model))[name]


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("mpg ~ wt", {}),
        ("mpg ~ wt + factor(cyl)", {"weights": "qsec"}),
        ("mpg ~ wt + hp + I(wt + hp) + qsec", {}),
        ("mpg ~ wt * factor(am)", {"se": "HC3", "weights": "qsec"}),
        ("mpg ~ wt + factor(carb)", {"se": "cluster:hp"}),
        ("mpg ~ 0 + wt + hp", {"se": "HAC:2"}),
    ],
)
def test_the_matrices_shown_multiply_out_to_the_tidy_table(formula, settings):
    fit = regtui.lm(formula, "mtcars", **settings)
    blocks, tidy = fit.show("maths").blocks, fit.tidy()
    shown = {block.name.replace("W", ""): block.values for block in blocks if isinstance(block, Array)}
    bread, kept = np.linalg.inv(shown["X′X"]), tidy.dropna()
    covariance = bread @ shown["M"] @ bread if "se" in settings else bread * fit.glance().sigma[0] ** 2
    np.testing.assert_allclose(shown["(X′X)⁻¹"], bread, rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(np.hstack([bread @ shown["X′y"], shown["β"]]).T, [kept.estimate] * 2)
    np.testing.assert_allclose(shown["V"], covariance, rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(np.sqrt(covariance.diagonal()), kept["std.error"])
    last = [block for block in blocks if isinstance(block, Table)][-1]
    np.testing.assert_equal(dict(last.columns), tidy.to_dict("list"))


def test_a_prediction_after_a_log_is_also_given_in_the_original_units():
    fit = regtui.lm("log2(y) ~ x", {"x": [1, 2, 3, 4], "y": [2, 4, 8, 16]})
    assert fit.predict({"x": 6})[".median"][0] == pytest.approx(64)
    assert "x is outside the data (1 to 4)" in fit.show("predict", at=(("x", "6"),))
