"""Any text gives a fit, or an error that names the cause."""

import random
import string

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.formula.functions.catalogue import FUNCTIONS

ROWS = 24
NORMAL = np.random.default_rng(0).normal(size=(4, ROWS))
DATA = pd.DataFrame(
    {
        "y": NORMAL[0],
        "weight": NORMAL[1],
        "k": np.arange(ROWS) % 3,
        "g": list("abcdef") * 4,
        "gaps": np.where(NORMAL[2] > 0.5, np.nan, NORMAL[2]),
        "none": np.nan,
        "one": 1.0,
        "huge": NORMAL[3] * 1e150,
        "tiny": NORMAL[3] * 1e-160,
        "endless": [np.inf, *range(1, ROWS)],
        "day": pd.date_range("2020-01-01", periods=ROWS, freq="17D"),
    }
)
LETTERS = "+".join(string.ascii_lowercase)


def refusal(formula, data=DATA, **settings):
    with pytest.raises(regtui.UserError) as raised:
        regtui.lm(formula, data, **settings)
    return raised.value


@pytest.mark.parametrize(
    ("formula", "pointed", "words"),
    [
        ("y ~ k + wieght", "wieght", "Did you mean 'weight'?"),
        ("y ~ . - wieght", "wieght", "Did you mean 'weight'?"),
        ("y ~ lgo(k)", "lgo(k)", "no function named 'lgo'"),
        ("y ~ k + * g", "*", "was not expected"),
        ("y = k", "=", "A formula has ~"),
        ("y ~ log(k", "", "A ')' is missing."),
        ("y ~ I(g == 'a)", "'", "never closed"),
        ("y ~ 2 * k", "2 * k", "I(2 * k)"),
        ("y ~ k + (1 | g)", "1 | g", "y ~ x | g"),
        ("y ~ k | g | one", "one", "at most one '|'"),
        ("y ~ k | g * one", "g * one", "a^b for their pairs"),
        ("y ~ 1/k", "1/k", "I(1/k)"),
        ("y ~ g + (1)/k", "(1)/k", "I((1)/k)"),
        ("y ~ weight/(1 + k)", "weight/(1 + k)", "I(weight/(1 + k))"),
        ("y ~ k*(1 - weight)", "weight", "I(1 - weight)"),
        ("y ~ k + k^2", "k", "I(k^2)"),
        ("y ~ log(weight)**2", "log(weight)", "I(log(weight)^2)"),
        ("y ~ -k", "-k", "I(-k)"),
        ("y ~ q1-q9", "q9", "q1 + … + q9"),
        ("y ~ g + log(k) - log(weight)", "log(weight)", "I(log(k) - log(weight))"),
        ("y ~ k:offset(weight)", "offset(weight)", "cannot interact"),
        ("y ~ I(k == 1 | 2)", "k == 1 | 2", "k %in% c(1, 2)"),
        ("y ~ factor(k, labels = c('a', 'b'))", "factor(k, labels = c('a', 'b'))", "3 levels, but 2 labels"),
        ("y ~ grepl(g, 'a')", "grepl(g, 'a')", "pattern comes first"),
        ("y ~ grepl('(?=a)', g)", "grepl('(?=a)', g)", "cannot be used"),
        ("y ~ case_when(k > 1, 2)", "case_when(k > 1, 2)", "a test, a ~ and a value"),
        ("y ~ i(k, weight, ref = 7)", "i(k, weight, ref = 7)", "7 is not a value of k"),
        ("y ~ scale(one)", "scale(one)", "constant cannot be scaled"),
        ("y ~ cut(k, seq(3, 1))", "seq(3, 1)", "do not lead"),
        ("y ~ k + log(g)", "log(g)", "needs numbers"),
        ("y ~ max(k, 1)", "max(k, 1)", "use pmax()"),
        ("y ~ I(1 + log(k))", "log(k)", "8 rows (row 1, 4, 7, …)"),
        ("y ~ sqrt(k - 1)", "sqrt(k - 1)", "filter on k - 1 >= 0"),
        ("y ~ endless", "endless", "1 row (row 1)"),
        ("g ~ k", "g", "is text"),
        ("y ~ factor(one)", "factor(one)", "only one level"),
        ("y ~ relevel(g, 'z')", "relevel(g, 'z')", "'z' is not a level"),
        ("y ~ poly(k, 3)", "poly(k, 3)", "more than 3 different values"),
        ("y ~ cut(k, c(NA, 1))", "cut(k, c(NA, 1))", "two different breaks"),
        ("y ~ factor(as.Date(huge))", "as.Date(huge)", "Unix seconds"),
        ("y ~ factor(as.Date(huge, origin = 0))", "as.Date(huge, origin = 0)", "thousands of years"),
        ("y ~ I(k * __import__('os'))", "__import__('os')", "no function"),
    ],
)
def test_an_error_points_at_its_cause(formula, pointed, words):
    error = refusal(formula)
    assert formula[slice(*error.span)] == pointed
    assert words in str(error)


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("y ~ k", {"where": "k > 5"}, "k runs from 0 to 2"),
        ("y ~ k", {"where": "g == 'A'"}, "Did you mean 'a'?"),
        ("y ~ k", {"where": "g != 'a' and 'b'"}, '!(g %in% c("a", "b"))'),
        ("y ~ k", {"where": "k == (0 or 2)"}, "x %in% c(1, 2)"),
        ("y ~ k", {"where": "weight > -1 & 1"}, "weight > -1 & weight < 1"),
        ("y ~ k", {"where": "gaps != NA"}, "is.na(x)"),
        ("y ~ k", {"where": "weight"}, "true or false"),
        ("y ~ k", {"where": "day > 2020"}, "date in quotes"),
        ("y ~ k", {"weights": "k - 1"}, "negative in 8 rows"),
        ("y ~ k", {"weights": "0 * k"}, "weight of zero"),
        ("y ~ k", {"drop_rows": [25]}, "no row 25"),
        ("y ~ none", {}, "none lacks 24"),
        ("y ~ 0", {}, "no terms"),
        ("y ~ huge", {}, "huge are too large"),
        ("y ~ tiny", {}, "tiny are too large or too small"),
        ("y ~ tiny:g", {}, "too small"),
        ("y ~ I(one * 1e308) + k", {}, "too large"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(formula, settings, words):
    assert words in str(refusal(formula, **settings))


@pytest.mark.parametrize(
    ("right", "words"),
    [
        (f"({LETTERS})^26", "more than 5,000 terms"),
        (LETTERS.replace("+", "*"), "more than 5,000 terms"),
        ("(" * 2000 + "k" + ")" * 2000, "nested more than 60 deep"),
        ("I(" + "-" * 2000 + "k)", "nested more than 60 deep"),
        ("k+" * 30_000 + "k", "the limit is 50,000"),
        ("poly(k, 1000)", "from 1 to 25"),
        ("ns(k, 1e9)", "from 1 to 200"),
        ("I(k %in% 1:1e9)", "at most 100,000 numbers"),
        ("I(k %in% c(" + "1:60000, " * 1000 + "1))", "at most 100,000 numbers"),
    ],
    ids=lambda text: text[:12],
)
def test_limits_on_the_text(right, words):
    assert words in str(refusal(f"y ~ {right}"))


def test_limits_on_the_columns():
    data = pd.DataFrame({"y": 0.0, "id": range(20_000)})
    assert "20,000 different values" in str(refusal("y ~ factor(id)", data))
    assert "40,000 columns" in str(refusal("y ~ factor(id %% 200) * factor(id %/% 100)", data))


def test_any_text_gives_a_fit_or_a_user_error():
    chance = random.Random(5)
    constants = ["0", "1", "3", "-1", "1e308", "NA", "Inf", "TRUE", "'a'", "c()", "c(0, 1, 2)", "1:3", "."]
    operators = ["+", "-", "*", "/", "^", ":", "%in%", "%%", "==", "<", "&", "|"]

    def expression(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice([*DATA] if chance.random() < 0.85 else constants)
        if chance.random() < 0.4:
            return expression(depth - 1) + chance.choice(operators) + expression(depth - 1)
        more = chance.sample(constants, chance.choice([0, 0, 0, 1, 2]))
        return f"{chance.choice([*FUNCTIONS])}({', '.join([expression(depth - 1), *more])})"

    fitted = 0
    for _ in range(1500):
        formula = f"y ~ {expression(3)}"
        if chance.random() < 0.1:
            cut = chance.randrange(len(formula))
            formula = formula[:cut] + chance.choice('()`"\\~,=.\n\0é²[$') + formula[cut:]
        try:
            fit = regtui.lm(formula, DATA)
        except regtui.UserError as error:
            assert error.message, formula
        else:
            assert fit.tidy().estimate.notna().sum() + fit.glance()["df.residual"][0] <= ROWS, formula
            fitted += 1
    assert fitted > 200


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"where": 'g in ("a", "b")'}, 'c("a", "b")'),
        ({"where": "k BETWEEN 0 AND 1"}, "between(x, a, b)"),
        ({"se": "cluster:g,k"}, "clusters with +"),
        ({"cluster": "g"}, 'se="cluster:COLUMN"'),
        ({"subset": "k > 0"}, 'where="EXPR"'),
    ],
)
def test_habits_from_other_programs_are_met_with_the_spelling_here(settings, advice):
    with pytest.raises(regtui.UserError) as refusal:
        regtui.lm("y ~ weight", DATA, **settings)
    assert advice in refusal.value.hint
