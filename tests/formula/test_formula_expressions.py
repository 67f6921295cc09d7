"""The value of an expression. Expected values are R's, or worked by hand where R has no such spelling."""

import numpy as np
import pytest
from numpy import nan

from regtui.data.columns import Categories, Numbers
from regtui.formula.evaluate import Scope
from regtui.formula.parser import parse_expression
from regtui.formula.values import settled

COLUMNS = {
    "x": Numbers(np.array([-7, 0, 2.5, nan, 9])),
    "thirds": Numbers(np.array([1, 2, 4, 5, 8]) / 3),
    "g": Categories(np.array([0, 1, 2, 1, -1]), ["b", "Kiosk", "app"]),
    "day": Numbers(np.array([0, 59, 365, nan, 19_782]), "date"),  # the last is Thursday 2024-02-29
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
