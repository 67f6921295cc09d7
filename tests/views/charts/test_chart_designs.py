"""Charts of panels, counts, offsets and groups, and of data too large to keep."""

import numpy as np
import pandas as pd
import pytest
from chart_kit import assert_layer, layer, least_squares, made_up, plotted
from pytest import approx
from scipy import stats

import regtui
from regtui.errors import UserError
from regtui.figures import p_figure

YEARS = [2001, 2002, 2003, 2004, 2006, 2007]


@pytest.fixture(scope="module")
def panel():
    random = np.random.default_rng(2)
    firm, year = np.repeat(np.arange(10), 6), np.tile(YEARS, 10)
    x, treated = random.normal(size=60) + firm / 2, 1.0 * (firm % 2)
    y = 2 * x - 3 * firm + 4 * treated * (year > 2003) + random.normal(size=60)
    frame = pd.DataFrame({"y": y, "x": x, "firm": [f"f{n}" for n in firm], "year": year, "treated": treated})
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def dummies(column):
    return pd.get_dummies(column, drop_first=True).to_numpy(float).T


def test_absorbed_effects_are_taken_out_of_the_points(panel):
    fit, true = regtui.lm("y ~ x | firm", panel), least_squares(panel.y, panel.x, *dummies(panel.firm))
    table = plotted(fit, "fit")
    assert set(table.panel) == {"y against x, adjusted for firm"}
    assert_layer(table, "points", panel.x, panel.y.mean() + true.b[1] * (panel.x - panel.x.mean()) + true.e)
    assert np.polyfit(*layer(table, "fit"), 1) == approx(np.polyfit(*layer(table, "points"), 1), rel=1e-6)
    within = panel[["x", "y"]] - panel.groupby("firm")[["x", "y"]].transform("mean")
    assert_layer(plotted(fit, "added-variable"), "points", within.x, within.y)
    assert_layer(plotted(fit, "leverage"), "points", true.h, true.r)
    assert layer(plotted(fit, "coefficients"), "points")[0] == approx(true.b[1] * panel.x.std())


def test_an_excluded_row_of_a_panel_loses_its_effect_too(panel):
    rest, row = panel[1:], panel.iloc[0]
    slope = least_squares(rest.y, rest.x, *dummies(rest.firm)).b[1]
    effects = rest.y - slope * rest.x
    expected = row.y - effects[rest.firm == row.firm].mean() + effects.mean()
    assert_layer(
        plotted(regtui.lm("y ~ x | firm", panel, drop_rows=[1]), "fit"), "excluded", [row.x], [expected]
    )


def test_the_event_chart_keeps_the_gap_and_tests_the_periods_before(panel):
    fit = regtui.lm("y ~ i(year, treated, ref = 2003) | firm + year", panel)
    years = [year for year in YEARS if year != 2003]
    events = [(panel.year == year) * panel.treated for year in years]
    true = least_squares(panel.y, *events, *dummies(panel.firm), *dummies(panel.year))
    table = plotted(fit, "event")
    assert_layer(table, "points", years, true.b[1:6])
    assert_layer(table, "confidence low", years, true.b[1:6] - true.t * np.sqrt(true.cov.diagonal()[1:6]))
    assert_layer(table, "mean", [2003], [0])
    f = true.b[1:3] @ np.linalg.solve(true.cov[1:3, 1:3], true.b[1:3]) / 2
    text = fit.plot("event", width=120)
    assert "2 periods before 2003" in text and f"p = {p_figure(stats.f.sf(f, 2, true.df))}" in text


def test_the_order_chart_follows_time_and_stays_within_a_unit(panel):
    e = least_squares(panel.y, panel.x).e
    table = plotted(regtui.lm("y ~ x", panel, time="year", unit="firm"), "order")
    assert_layer(table, "points", panel.year, e)
    ordered = panel.assign(e=e).sort_values(["firm", "year"])
    assert_layer(table, "ghost", ordered.year, ordered.e)


def test_the_forest_has_each_groups_own_estimate():
    data = made_up(90)
    data.loc[0, "g"] = "lone"
    groups = regtui.lm("y ~ x + z", data).each("g")
    table = plotted(groups, "forest", x="z")
    fits = [least_squares(rows.y, rows.x, rows.z) for rows in [*(data[data.g == g] for g in "abc"), data]]
    assert list(table[table.layer == "points"].group) == ["a", "b", "c", "all rows"]
    assert layer(table, "points")[0] == approx([fit.b[2] for fit in fits])
    assert layer(table, "confidence high")[0] == approx([f.b[2] + f.t * np.sqrt(f.cov[2, 2]) for f in fits])
    assert "lone (NA)" in groups.plot(x="z")
    weights, slopes = (
        np.array(each[:3]) for each in zip(*((1 / f.cov[2, 2], f.b[2]) for f in fits), strict=True)
    )
    p = stats.chi2.sf(weights @ (slopes - np.average(slopes, weights=weights)) ** 2, 2)
    assert f"groups: p = {p_figure(p)}" in regtui.lm("y ~ x + z", data[1:]).each("g").plot(x="z")


@pytest.mark.parametrize("kind", ["event", "forest", "interaction"])
def test_a_chart_that_does_not_suit_the_model_says_what_it_needs(kind):
    with pytest.raises(UserError, match="This chart needs"):
        regtui.lm("dist ~ speed", "cars").plot(kind)


def test_an_offset_is_held_like_any_other_predictor():
    data = made_up(50)
    fit = regtui.lm("y ~ x + offset(2 * z)", data)
    table = plotted(fit, "fit")
    assert_layer(table, "points", data.x, data.y - 2 * (data.z - data.z.mean()))
    assert np.polyfit(*layer(table, "fit"), 1) == approx(np.polyfit(*layer(table, "points"), 1))


@pytest.mark.parametrize(
    "kind",
    [
        "fit",
        "residuals",
        "qq",
        "scale-location",
        "component",
        "coefficients",
        "histogram",
        "box",
        "bubble",
        "correlation",
    ],
)
def test_counts_give_the_chart_of_the_rows_repeated(kind):
    data = made_up(40)
    counted = plotted(regtui.lm("y ~ x + z", data, counts="w"), kind)
    repeated = plotted(regtui.lm("y ~ x + z", data.loc[data.index.repeat(data.w)]), kind)
    for name in set(repeated.layer) - {"extreme", "outlier"}:
        found, expected = (
            np.unique(np.nan_to_num(layer(t, name)).round(7), axis=1) for t in (counted, repeated)
        )
        assert found == approx(expected), name


def test_charts_of_a_sample_say_so_and_keep_the_extremes(tmp_path):
    data = made_up(260_000)
    data.loc[123_456, "y"] += 80
    data.to_parquet(tmp_path / "long.parquet", row_group_size=50_000)
    fit, true = (
        regtui.lm("y ~ x + z", tmp_path / "long.parquet", memory=0),
        least_squares(data.y, data.x, data.z),
    )
    for kind in ("fit", "residuals", "qq", "cooks", "leverage", "check"):
        text = fit.plot(kind, width=120, height=30)
        assert "Sample: " in text and "of the 260,000 rows" in text and "123457" in text
    scores, residuals = layer(plotted(fit, "qq"), "points")
    assert [scores[-1], residuals[-1]] == approx([stats.norm.isf(0.5 / 260_000), true.r.max()])
    drawn = int(fit.plot("histogram").split("A sample of ")[1].split()[0].replace(",", ""))
    assert layer(plotted(fit, "histogram"), "bars")[1].sum() == drawn < 260_000
    assert plotted(fit, "correlation").y.to_numpy() == approx(data[["y", "x", "z"]].corr().to_numpy().ravel())


def test_a_panel_too_wide_for_leverages_still_has_its_residual_charts():
    random = np.random.default_rng(4)
    worker, firm = random.integers(6_000, size=(2, 40_000))
    x, noise = random.normal(size=(2, 40_000))
    fit = regtui.lm("y ~ x | worker + firm", {"y": x + noise, "x": x, "worker": worker, "firm": firm})
    with pytest.raises(UserError, match="needs leverages"):
        fit.plot("cooks")
    assert np.polyfit(*layer(plotted(fit, "qq"), "guide"), 1) == approx([1, 0], abs=0.03)
    assert plotted(fit, "check").panel.nunique() == 4


def test_a_forest_of_a_model_with_no_coefficient_is_refused():
    with pytest.raises(UserError, match="needs a coefficient"):
        regtui.lm("mpg ~ 1 | gear", "mtcars").each("am").plot("forest")
