"""The value of an expression. Expected values are R's, or worked by hand where R has no such spelling."""

import numpy as np
import pytest
from numpy import nan

from regtui.data.columns import Categories, Numbers
from regtui.formula.codings import coding
from regtui.formula.evaluate import Scope
from regtui.formula.parser import parse_expression
from regtui.formula.values import settled

COLUMNS = {
    "x": Numbers(np.array([-7, 0, 2.5, nan, 9])),
    "thirds": Numbers(np.array([1, 2, 4, 5, 8]) / 3),
    "g": Categories(np.array([0, 1, 2, 1, -1]), ["b", "Kiosk", "app"]),
    "day": Numbers(np.array([0, 59, 365, nan, 19_782]), "date"),  # the last is Thursday 2024-02-29
    "h": Numbers(np.array([0.15, 0.25, 0.35, 2.675, -1.005])),
    "digits": Numbers(np.array([20231101, 20231102, 20240229, nan, 19700101])),
    # 1970-12-31 23:30 in UTC, on clocks that are 1, 0, -5, 5.5 and 13 hours ahead
    "zoned": Numbers(np.full(5, 364 + 23.5 / 24), "date", offset=np.array([1, 0, -5, 5.5, 13]) / 24),
    "rating": Categories(np.array([0, 1, 1, -1, 0]), ["10 or less", "more"], True, np.array([1.0, 5.0])),
    "T": Numbers(np.arange(5.0)),
}


def value_of(text):
    return Scope(COLUMNS.__contains__, COLUMNS.__getitem__).evaluate(parse_expression(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", [-49, 0, -6.25, nan, -81]),
        ("2^-1*x", [-3.5, 0, 1.25, nan, 4.5]),
        ("x %% 3", [2, 0, 2.5, nan, 0]),
        ("x %/% 2", [-4, 0, 1, nan, 4]),
        ("round(x)", [-7, 0, 2, nan, 9]),
        ("x > 0 & x < NA", [0, 0, nan, nan, nan]),
        ("x > 0 | NA", [nan, nan, 1, nan, 1]),
        ("!x > 0", [1, 1, 0, nan, 0]),
        ("0 < x", [0, 0, 1, nan, 1]),
        ("x %in% c(0, 9)", [0, 1, 0, 0, 1]),
        ("x %in% -7:0", [1, 1, 0, 0, 0]),
        ("pmax(x, 1, 2)", [2, 2, 2.5, nan, 9]),
        ("ifelse(x > 0, x, -1)", [-1, -1, 2.5, nan, 9]),
        ("as.integer(x)", [-7, 0, 2, nan, 9]),
        ("scale(x)", [-1.22867711, -0.170124524, 0.207929973, nan, 1.19087166]),
        ("scale(x, center = FALSE)", [-1.03870067, 0, 0.370964525, nan, 1.33547229]),
        ("x - median(x)", [-8.25, -1.25, 1.25, nan, 7.75]),
        ("x/sd(x, na.rm = TRUE)", [-1.05855259, 0, 0.378054497, nan, 1.36099619]),
        ("x - quantile(x, .3)", [-6.3, 0.7, 3.2, nan, 9.7]),
        ("log(abs(x) + 1, 3)", [1.89278926, 0, 1.140314, nan, 2.09590327]),
        ("plogis(x)", [0.000911051194, 0.5, 0.92414182, nan, 0.999876605]),
        ("is.na(g)", [0, 0, 0, 0, 1]),
        ("g != 'Kiosk'", [1, 0, 1, 0, nan]),
        ("g < 'c'", [1, 0, 1, 0, nan]),
        ("T + TRUE", [1, 2, 3, 4, 5]),
        ("year(day)", [1970, 1970, 1971, nan, 2024]),
        ("month(day)", [1, 3, 1, nan, 2]),
        ("weekday(day)", [4, 7, 5, nan, 4]),
        ("day >= '1970-03-01'", [0, 1, 1, nan, 1]),
        ("day - as.Date('02/01/1970', '%d/%m/%Y')", [-1, 58, 364, nan, 19_781]),
        ("x - x.mean()", [-8.125, -1.125, 1.375, nan, 7.875]),
        ("np.minimum(x, 1) ** 2", [49, 0, 1, nan, 1]),
        ("g not in ['b', 'app'] and x.notna()", [0, 1, 0, 0, 1]),
        ("x.between(0, 2.5)", [0, 1, 1, nan, 0]),
        ("round(h, 1)", [0.1, 0.2, 0.3, 2.7, -1]),
        ("round(h, 2)", [0.15, 0.25, 0.35, 2.67, -1]),
        ("round(T * 125 + 25, -1)", [20, 150, 280, 400, 520]),
        ("cut(x, c(-7, 0, 9), labels = FALSE)", [nan, 1, 2, nan, 2]),
        ("cut(T, quantile(T, seq(0, 1, by = 0.5)), FALSE, TRUE)", [1, 1, 1, 2, 2]),
        ("coalesce(x, T * 2)", [-7, 0, 2.5, 6, 9]),
        ("case_when(x < 0 ~ 1, x < 5 ~ T, .default = 9)", [1, 1, 2, 9, 9]),
        ("case_when(x < 0 ~ 1, x < 5 ~ T)", [1, 1, 2, nan, nan]),
        ("rank(T %/% 2)", [1.5, 1.5, 3.5, 3.5, 5]),
        ("rank(-x)", [4, 3, 2, nan, 1]),
        ("ave(x, T %% 2)", [1.5, 0, 1.5, 0, 1.5]),
        ("ave(T, g)", [0, 2, 2, 2, nan]),
        ("ave(T, g, T > 1)", [0, 1, 2, 3, nan]),
        ("grepl('^[a-k]', g)", [1, 0, 1, 0, 0]),
        ("grepl('^k', g, ignore.case = TRUE)", [0, 1, 0, 1, 0]),
        ("grepl('.', x, fixed = TRUE)", [0, 0, 1, 0, 0]),
        (r"grepl('^\d\\d', rating)", [1, 0, 0, 0, 1]),
        ("as.numeric(rating)", [1, 5, 5, nan, 1]),
        ("quarter(day + 40)", [1, 2, 1, nan, 2]),
        ("as.Date(digits, '%Y%m%d')", [19_662, 19_663, 19_782, nan, 0]),
        ("year(zoned)", [1971, 1970, 1970, 1971, 1971]),
        ("month(zoned + 31)", [2, 1, 1, 2, 2]),
        ("weekday(zoned)", [5, 4, 4, 5, 5]),
        ("hour(zoned)", [0, 23, 18, 5, 12]),
        ("hour(coalesce(zoned, day))", [0, 23, 18, 5, 12]),
        ("hour(ifelse(T < 3, zoned, day))", [0, 23, 18, nan, 0]),
        ("hour(pmin(zoned, day))", [0, 0, 18, nan, 12]),
        ("year(pmax(day, as.Date('1971-06-01')))", [1971, 1971, 1971, nan, 2024]),
        ("pmax(day, day + 9000) > as.Date('2040-01-01')", [0, 0, 0, nan, 1]),
        ("as.Date(zoned)", [365, 364, 364, 365, 365]),
        ("zoned >= '1971-01-01'", [1, 0, 0, 1, 1]),
        ("zoned >= '1971-01-01T00:00:00Z'", [0, 0, 0, 0, 0]),
        ("g == tolower(g)", [1, 0, 1, 0, nan]),
        ("rating >= 'more'", [0, 1, 1, nan, 0]),
        ("(x + 1).abs()", [6, 1, 3.5, nan, 10]),
        ("standardize(T)", np.arange(-2, 3) / 2**0.5),
    ],
)
def test_numbers(text, expected):
    np.testing.assert_allclose(value_of(text).values, expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("text", "cells", "levels"),
    [
        ("g", "b Kiosk app Kiosk NA", "app b Kiosk"),
        ("relevel(g, 'b')", "b Kiosk app Kiosk NA", "b app Kiosk"),
        ("relevel(g, 2)", "b Kiosk app Kiosk NA", "b app Kiosk"),
        ("C(g, Treatment(2))", "b Kiosk app Kiosk NA", "Kiosk app b"),
        ("C(g, Treatment(reference='Kiosk'))", "b Kiosk app Kiosk NA", "Kiosk app b"),
        ("factor(g, levels = c('b', 'app'), labels = c('B', 'A'))", "B NA A NA NA", "B A"),
        ("factor(T %% 2, labels = c('z', 'a'))", "z a z a z", "z a"),
        ("interaction(T %% 2, g)", "0.b 1.Kiosk 0.app 1.Kiosk NA", "0.app 0.b 1.Kiosk"),
        ("fct_lump_n(g, 1)", "Other Kiosk Other Kiosk NA", "Kiosk Other"),
        ("fct_lump_n(factor(T %/% 2), 1)", "0 0 1 1 Other", "0 1 Other"),
        ("substr(g, 1, 2)", "b Ki ap Ki NA", "ap b Ki"),
        ("coalesce(g, 'none')", "b Kiosk app Kiosk none", "app b Kiosk none"),
        (
            "case_when(x < 0 ~ 'low', x < 5 ~ g, x > 100 ~ NA, TRUE ~ 'z')",
            "low Kiosk app z z",
            "app Kiosk low z",
        ),
        ("toupper(g)", "B KIOSK APP KIOSK NA", "APP B KIOSK"),
        ("factor(x + 9)", "2 9 11.5 NA 18", "2 9 11.5 18"),
        ("ifelse(x > 0, 'up', g)", "b Kiosk up NA up", "b Kiosk up"),
        ("cut(x, 2)", "(-7.02,1] (-7.02,1] (1,9.02] NA (1,9.02]", "(-7.02,1] (1,9.02]"),
        ("cut(x, c(-7, 0, 9))", "NA (-7,0] (0,9] NA (0,9]", "(-7,0] (0,9]"),
        ("cut(x, c(-7, 0, 9), include.lowest = TRUE)", "[-7,0] [-7,0] (0,9] NA (0,9]", "[-7,0] (0,9]"),
        ("cut(x, c(-Inf, 0, Inf), right = FALSE)", "[-Inf,0) [0,Inf) [0,Inf) NA [0,Inf)", "[-Inf,0) [0,Inf)"),
        ("cut(thirds, quantile(thirds, c(0, .5, 1)), c('lo', 'hi'), TRUE)", "lo lo lo hi hi", "lo hi"),
    ],
)
def test_factors(text, cells, levels):
    factor = settled(value_of(text))
    assert [factor.text(row) for row in range(5)] == cells.split()
    assert list(factor.levels) == levels.split()


def test_a_pattern_that_would_backtrack_for_ever_is_quick():
    column = Categories(np.zeros(1, int), ["a" * 5000 + "!"])
    found = Scope(lambda _: True, lambda _: column).evaluate(parse_expression("grepl('^(a+)+$', g)"))
    assert found.values.tolist() == [0]


@pytest.mark.parametrize(
    ("text", "full", "names", "kept"),
    [
        ("i(t, d, ref = 2)", False, "t::1:d t::3:d", [0, 2]),
        ("i(t, d)", False, "t::1:d t::2:d t::3:d", [0, 1, 2]),
        ("i(t, ref = 1:2)", False, "t::3", [2]),
        ("i(t)", False, "t::2 t::3", [1, 2]),
        ("i(t)", True, "t::1 t::2 t::3", [0, 1, 2]),
        ("C(t,Sum)", True, "C(t,Sum)1 C(t,Sum)2 C(t,Sum)3", [0, 1, 2]),
    ],
)
def test_indicators_have_fixests_names(text, full, names, kept):
    found = coding(parse_expression(text), ["1", "2", "3"], full)
    assert ([name.replace(" ", "") for name in found.names], found.kept) == (names.split(), kept)


@pytest.mark.parametrize(
    ("contrast", "endings", "columns"),
    [
        ("contr.sum", "1 2 3", [[1, 0, 0, -1], [0, 1, 0, -1], [0, 0, 1, -1]]),
        ("Helmert()", "1 2 3", [[-1, 1, 0, 0], [-1, -1, 2, 0], [-1, -1, -1, 3]]),
        (
            "Poly",
            ".L .Q .C",
            np.array([[-3, -1, 1, 3], [1, -1, -1, 1], [-1, 3, -3, 1]]) / np.sqrt([[20], [4], [20]]),
        ),
    ],
)
def test_contrasts_are_those_of_r(contrast, endings, columns):
    found = coding(parse_expression(f"C(g, {contrast})"), list("abcd"), full=False)
    assert found.names == [f"C(g, {contrast}){ending}" for ending in endings.split()]
    np.testing.assert_allclose(found.matrix.T, columns)
