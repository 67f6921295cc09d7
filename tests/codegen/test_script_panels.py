"""Scripts for panels and series, which fixest, pyfixest, sandwich and statsmodels then judge."""

import numpy as np
import pandas as pd
import pytest
from script_kit import limits_of

import regtui

PANEL = {"time": "year", "unit": "firm"}


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    """Shuffled, with gaps, and with a firm that has only one row."""
    draw = np.random.default_rng(8)
    firm, period = np.divmod(draw.permutation(240)[:215], 8)
    firm[0] = 99
    frame = pd.DataFrame({"firm": firm, "year": 2000 + 2 * period, "home town": [f"t{f % 7}" for f in firm]})
    frame["region"], frame["size"], frame["treated"] = firm % 3, np.sqrt(firm), firm % 2 == 1
    frame["month"] = pd.to_datetime([f"2023-{p + 1}-01" for p in period]) + pd.offsets.MonthEnd()
    frame["day"] = pd.bdate_range("2024-01-01", periods=230)[draw.permutation(230)[:215]]
    frame["x"], frame["w"] = draw.normal(size=215) + frame["size"], draw.integers(1, 4, 215)
    frame["g"] = draw.choice(["b", "A", "c"], 215)
    frame["y"] = frame["x"] + frame["size"] + np.sin(period) * (1 + firm % 2) + draw.normal(size=215)
    frame.loc[[5, 9], "x"] = np.nan
    frame.round({"x": 4, "y": 4}).to_csv(path := tmp_path_factory.mktemp("panel") / "panel.csv", index=False)
    return path


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("y ~ x | firm", {}),
        ("y ~ I(x * 1e12) + I(w / 1e8) | firm", {}),
        ("y ~ I(x * 1e12) + I(w / 1e8) | firm + year", {}),
        ("y ~ x * g + I(x^2) + size | firm + year", {"se": "HC1", "weights": "w", "level": 0.9}),
        ("y ~ poly(x, 2) + offset(w) | `home town` + factor(year)", {"se": "HC0"}),
        ("y ~ x | firm + year", {"se": "cluster:firm"}),
        ("y ~ x | firm + year", {"se": "cluster:firm+year", "where": "year > 2000"}),
        ("y ~ x | firm + region^year", {}),
        ("y ~ x + g | firm + region^year", {"se": "HC1", "level": 0.8}),
        ("y ~ x | firm + region^year", {"se": "HC0"}),
        ("y ~ x | firm + region^year", {"se": "cluster:g+year"}),
        ("y ~ x | firm + region^year", {"se": "cluster:firm"}),
        ("y ~ x | firm + region^year", {"se": "cluster:`home town`"}),
        ("y ~ x | firm + year + g", {"se": "cluster:region^year", "counts": "w"}),
        ("y ~ x + g", {"se": "cluster:`home town` + year"}),
        ("y ~ i(year, treated, ref = 2004) | firm + year", {"se": "cluster:firm"}),
        ("y ~ size + x + factor(firm)", {"weights": "w"}),
        ("y ~ treated + offset(x) + factor(firm) + g", {"se": "HC1"}),
        ("diff(y) ~ lag(x) + lead(log(w), 2) + lag(g) + lag(x > 3)", PANEL | {"where": "year > 2002"}),
        ("y ~ lag(diff(x)) + growth | firm", PANEL | {"let": {"x": "x^2", "growth": "w / lag(w)"}}),
        ("y ~ lag(x)", {"time": "month", "unit": "firm", "drop_rows": [4, 8]}),
        ("y ~ lag(x) + diff(w, 5)", {"time": "day"}),
        ("y ~ x + g", {"time": "day", "se": "HAC:3", "weights": "w"}),
        ("y ~ x", PANEL | {"se": "HAC:2"}),
        ("y ~ diff(x > 3) + I(!lag(w > 1))", PANEL | {"where": "!lag(x > 5)"}),
        ("y ~ lag(x)", {"time": "year / 2 + 0.25", "unit": "firm"}),
        ("y ~ x | sometimes", {"let": {"sometimes": "ifelse(w > 1, region, NA)"}}),
        ("y ~ 0 + size + x + factor(firm)", {}),
        ("y ~ lag(x)", {"time": "as.Date(rank(day) * 7 - (rank(day) %% 9 == 0))"}),
    ],
)
def test_the_script_repeats_the_model(panel, assert_repeats, formula, settings):
    assert_repeats(regtui.lm(formula, panel, **settings), settings.get("level", 0.95))


@pytest.mark.parametrize("se", ["HC2", "HC3", "HAC:2", "cluster:firm+year+g"])
def test_what_pyfixest_lacks_is_left_to_r(panel, assert_repeats, lang, se):
    fit = regtui.lm("y ~ x | firm + year", panel, se=se, **PANEL)
    if lang == "r":
        assert_repeats(fit)
    else:
        with pytest.raises(regtui.UserError, match="Ask for the R script"):
            fit.code(lang)


@pytest.mark.parametrize(
    ("formula", "settings", "said"),
    [
        ("y ~ x | firm + region^year", {"se": "HC3"}, "effects overlap"),
        ("y ~ factor(region)", {"se": "cluster:region"}, "rounding noise"),
        ("y ~ size | firm", {}, "no coefficient"),
        ("y ~ x", {"counts": "w", "where": "x > mean(x)"}, "learns from counted rows"),
    ],
)
def test_a_model_whose_numbers_would_differ_is_refused(panel, lang, formula, settings, said):
    with pytest.raises(regtui.UserError, match=said):
        regtui.lm(formula, panel, **settings).code(lang)


def test_fixest_is_never_handed_text_that_it_would_run(panel, assert_repeats):
    let = {"odd": "ifelse(x > 3, '.[stop()]', 'b')"}
    assert_repeats(regtui.lm("y ~ I(odd == '.[stop()]') + ns(x^w, 2) + ave(x, g) | firm", panel, let=let))
    with pytest.raises(regtui.UserError, match="as code"):
        regtui.lm("y ~ i(odd)", panel, let=let).code("r")


def test_a_time_that_is_text_is_refused(lang):
    frame = pd.DataFrame({"t": [f"2020Q{q}" for q in "1234"], "y": [1, 3, 2, 7]})
    with pytest.raises(regtui.UserError, match="cannot count the periods"):
        regtui.lm("y ~ lag(y)", frame, time="t").code(lang)


def test_r_takes_the_rows_in_their_order_for_newey_west_errors_with_effects(r_session):
    fit = regtui.lm("mpg ~ wt | cyl", "mtcars", se="HAC:2")
    np.testing.assert_allclose(r_session.limits(fit.code("r")), limits_of(fit), rtol=1e-6)
