"""Every chart's numbers, read back from its CSV and compared with a calculation that shares no code."""

import json
from itertools import product
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from chart_kit import assert_layer, assert_smooth, layer, least_squares, made_up, plotted, view
from pytest import approx
from scipy import stats

import regtui
from regtui.errors import UserError
from regtui.model.diagnostics.plotted.normal_scores import envelope, normal_scores
from regtui.views.pictures import Mark, Points
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.words import sentences

DATA = made_up(80)
TRUE = least_squares(DATA.y, DATA.x, DATA.z)


@pytest.fixture(scope="module")
def fit():
    return regtui.lm("y ~ x + z", DATA)


def test_the_fit_chart_has_the_line_plus_each_residual(fit):
    table = plotted(fit, "fit")
    assert set(table.panel) == {"y against x, adjusted for z"}
    assert_layer(table, "points", DATA.x, DATA.y - TRUE.b[2] * (DATA.z - DATA.z.mean()))
    x, line = layer(table, "fit")
    rows = np.column_stack([np.ones(len(x)), x, np.full(len(x), DATA.z.mean())])
    variance = np.einsum("ij,jk,ik->i", rows, TRUE.cov, rows)
    assert line == approx(rows @ TRUE.b) and [x[0], x[-1]] == approx([DATA.x.min(), DATA.x.max()])
    assert_layer(table, "confidence low", x, line - TRUE.t * np.sqrt(variance))
    assert_layer(table, "prediction high", x, line + TRUE.t * np.sqrt(variance + TRUE.sigma**2))


def test_raw_points_come_without_bands(fit):
    table = plotted(fit, "fit", raw=True)
    assert_layer(table, "points", DATA.x, DATA.y)
    assert not table.layer.str.contains("confidence|prediction").any()


def test_the_swiss_cloud_falls_with_its_line_and_keeps_to_its_band():
    table = plotted(regtui.lm("Fertility ~ .", "swiss"), "fit")
    x, y = layer(table, "points")
    assert np.polyfit(x, y, 1)[0] == approx(-0.1721140, abs=1e-6)  # R's coefficient of Agriculture
    low, high = (np.interp(x, *layer(table, f"prediction {end}")) for end in ("low", "high"))
    assert np.sum((y < low) | (y > high)) <= 2


def test_points_are_adjusted_to_the_curve_of_their_own_group():
    table = plotted(regtui.lm("y ~ x + I(x^2) + g * z", DATA), "fit", x="x", segments=True)
    b, c = DATA.g == "b", DATA.g == "c"
    true = least_squares(DATA.y, DATA.x, DATA.x**2, b, c, DATA.z, b * DATA.z, c * DATA.z)
    slopes = true.b[5] + b * true.b[6] + c * true.b[7]
    assert_layer(table, "points", DATA.x, DATA.y - slopes * (DATA.z - DATA.z.mean()))
    assert list(table[table.layer == "points"].group) == list(DATA.g)
    assert layer(table, "residual start")[1] - layer(table, "residual end")[1] == approx(true.e)


def test_a_row_goes_with_the_nearest_quartile_line_of_a_number():
    table = plotted(regtui.lm("y ~ x * z", DATA), "fit")
    true, quartiles = (
        least_squares(DATA.y, DATA.x, DATA.z, DATA.x * DATA.z),
        np.quantile(DATA.z, [0.25, 0.5, 0.75]),
    )
    z = quartiles[np.abs(DATA.z.to_numpy()[:, None] - quartiles).argmin(axis=1)]
    assert_layer(table, "points", DATA.x, true.b @ [np.ones(80), DATA.x, z, DATA.x * z] + true.e)


def test_an_excluded_row_is_adjusted_like_the_rest():
    table = plotted(regtui.lm("y ~ x + z", DATA, drop_rows=[1]), "fit")
    rest = DATA[1:]
    slope = least_squares(rest.y, rest.x, rest.z).b[2]
    assert_layer(table, "excluded", DATA.x[:1], DATA.y[:1] - slope * (DATA.z[0] - rest.z.mean()))


def test_points_that_cannot_be_adjusted_are_shown_raw():
    fit = regtui.lm("y ~ x + twice", DATA.assign(twice=2 * DATA.x))
    assert_layer(plotted(fit, "fit"), "points", DATA.x, DATA.y)
    assert "raw points" in fit.plot() and "nothing is adjusted" in fit.plot()


def test_group_means_and_the_pooled_line():
    table = plotted(regtui.lm("y ~ x + g", DATA), "fit", means=True)
    means = DATA.groupby("g")[["x", "y"]].mean()
    assert_layer(table, "mean", means.x, means.y)
    assert np.polyfit(*layer(table, "pooled"), 1) == approx(np.polyfit(DATA.x, DATA.y, 1))


def test_a_logged_axis_holds_logarithms_and_is_labelled_in_original_units():
    fit = regtui.lm("lifeExp ~ log10(gdpPercap)", "gapminder")
    assert layer(plotted(fit, "fit"), "points")[0][0] == approx(np.log10(779.4453))
    *_, axis, labels = fit.plot("fit", width=80).split("\n")
    assert "gdpPercap (log scale)" in axis and " ".join(labels.split()) == "500 1k 2k 5k 10k 20k 50k 100k"


def test_residuals_against_the_fit_a_predictor_and_the_row(fit):
    for kind, x in ("residuals", TRUE.fitted), ("residual-vs", DATA.z), ("order", np.arange(1, 81)):
        table = plotted(fit, kind, x="z")
        assert_layer(table, "points", x, TRUE.e)
        assert_smooth(table, x, TRUE.e)


def test_residuals_against_a_column_that_is_left_out(fit):
    assert_layer(plotted(fit, "residual-vs", x="w"), "points", DATA.w, TRUE.e)


def test_the_forest_has_a_rule_at_the_pooled_estimate(fit):
    table = plotted(fit.each("g"), "forest", x="z")
    rules = table[table.y.isna()].x
    assert approx(TRUE.b[2]) in rules.tolist()


def test_groups_stand_side_by_side_within_their_category():
    fit = regtui.lm("y ~ g * factor(w)", DATA)
    (chart,) = VIEWS["fit"](fit._analysis, Options(x="g"))
    (points,) = chart.layers_of(Points)
    assert np.array_equal(np.rint(points.x), DATA.g.map("abc".index))


def test_weighted_residuals_are_on_one_scale():
    true = least_squares(DATA.y, DATA.x, weights=DATA.w)
    table = plotted(regtui.lm("y ~ x", DATA, weights="w"), "residuals")
    assert_layer(table, "points", true.fitted, np.sqrt(DATA.w) * true.e)


def test_scale_location_is_the_root_of_the_standardised_residual(fit):
    table = plotted(fit, "scale-location")
    assert_layer(table, "points", TRUE.fitted, np.sqrt(np.abs(TRUE.r)))
    assert_smooth(table, TRUE.fitted, np.sqrt(np.abs(TRUE.r)))


@pytest.mark.parametrize("size", [9, 80, 2_500, 2_501, 20_000, 120_000])
def test_each_qq_point_is_the_residual_of_that_rank(size):
    data = made_up(size)
    ordered = np.sort(least_squares(data.y, data.x).r)
    table = plotted(regtui.lm("y ~ x", data), "qq")
    x, y = layer(table, "points")
    shift = 3 / 8 if size <= 10 else 1 / 2
    ranks = np.array([NormalDist().cdf(score) for score in x]) * (size + 1 - 2 * shift) + shift - 1
    assert ranks == approx(np.rint(ranks), abs=1e-5) and np.rint(ranks[[0, -1]]).tolist() == [0, size - 1]
    assert y == approx(ordered[np.rint(ranks).astype(int)]) and len(x) >= min(size, 2_000)
    quartiles = np.interp(stats.norm.ppf([0.25, 0.75]), *layer(table, "guide"))
    assert quartiles == approx(np.quantile(ordered, [0.25, 0.75]))
    assert np.interp(y[-1], y, x) == approx(table[table.y == y[-1]].x.to_numpy())  # the label is on its point


@pytest.mark.parametrize(("size", "columns"), [(8, 1), (30, 2), (50, 6), (200, 4), (1_500, 3)])
def test_95_percent_of_normal_samples_stay_inside_the_envelope(size, columns):
    random = np.random.default_rng(size)
    basis, _ = np.linalg.qr(np.column_stack([np.ones(size), random.normal(size=(size, columns - 1))]))
    e = random.normal(size=(2_000, size))
    e -= e @ basis @ basis.T
    sigma = np.sqrt((e**2).sum(axis=1, keepdims=True) / (size - columns))
    r = np.sort(e / sigma / np.sqrt(1 - (basis**2).sum(axis=1)))
    scores, *edges = envelope(size)
    low, high = (np.interp(normal_scores(np.arange(size), size), scores, edge) for edge in edges)
    assert ((r >= low) & (r <= high)).all(axis=1).mean() == approx(0.95, abs=0.017)


def test_the_qq_chart_says_whether_the_sample_left_the_envelope():
    skewed = {"y": stats.expon.ppf((np.arange(60) + 0.5) / 60)}
    assert "This one does not (red points)." in regtui.lm("y ~ 1", skewed).plot("qq", width=120)
    normal = {"y": stats.norm.ppf((np.arange(60) + 0.5) / 60)}
    assert "This one does." in regtui.lm("y ~ 1", normal).plot("qq", width=120)


def test_cooks_distance_is_the_shift_in_the_fit_without_that_row(fit):
    x = np.column_stack([np.ones(80), DATA.x, DATA.z])
    refits = (least_squares(rest.y, rest.x, rest.z) for rest in (DATA.drop(row) for row in range(80)))
    shifts = [np.sum((x @ refit.b - TRUE.fitted) ** 2) / (3 * TRUE.sigma**2) for refit in refits]
    assert_layer(plotted(fit, "cooks"), "points", np.arange(1, 81), shifts)


def test_cooks_contours_lie_where_the_distance_has_that_value():
    data = made_up(12).assign(x=[*range(11), 25], y=[*np.sin(range(11)), 9])
    true, table = least_squares(data.y, data.x), plotted(regtui.lm("y ~ x", data), "leverage")
    assert_layer(table, "points", true.h, true.r)
    for distance in (0.5, 1):
        contour = table[table.group == f"Cook's D = {distance}"]
        assert (contour.y**2 * contour.x / (2 * (1 - contour.x))).to_numpy() == approx(distance)
        assert contour.y.min() < 0 < contour.y.max()


def test_the_added_variable_chart_takes_the_others_out_of_both(fit):
    table = plotted(fit, "added-variable", x="z")
    assert_layer(table, "points", least_squares(DATA.z, DATA.x).e, least_squares(DATA.y, DATA.x).e)
    x, line = layer(table, "fit")
    assert line == approx(TRUE.b[2] * x)


def test_partial_residuals_add_the_component(fit):
    table = plotted(fit, "component", x="z")
    assert_layer(table, "points", DATA.z, TRUE.e + TRUE.b[2] * (DATA.z - DATA.z.mean()))
    assert_layer(table, "fit", np.sort(DATA.z), TRUE.b[2] * (np.sort(DATA.z) - DATA.z.mean()))


def test_grids_hold_the_same_points_as_their_charts(fit):
    for grid, kinds in {
        "predictor": ["fit", "residual-vs", "added-variable", "component"],
        "check": ["residuals", "scale-location", "qq", "leverage"],
    }.items():
        table = plotted(fit, grid)
        for panel, kind in zip(table.panel.unique(), kinds, strict=True):
            assert_layer(table, "points", *layer(plotted(fit, kind), "points"), panel=panel)


def test_coefficients_are_per_standard_deviation_and_dummies_from_0_to_1():
    data = DATA.assign(d=(DATA.w > 2) * 1.0, share=(DATA.w - 1) / 3)
    b, c = data.g == "b", data.g == "c"
    columns = [data.x, data.z, b, c, data.d, data.share, data.x * data.z, b * data.x, c * data.x]
    true, (x, z, share) = least_squares(data.y, *columns), data[["x", "z", "share"]].std()
    scales = np.array([x, z, 1, 1, 1, share, x * z, x, x])
    table = plotted(regtui.lm("y ~ x * z + g + d + share + x:g", data), "coefficients")
    assert layer(table, "points")[0] == approx(true.b[1:] * scales)
    assert layer(table, "confidence low")[0] == approx(
        (true.b - true.t * np.sqrt(true.cov.diagonal()))[1:] * scales
    )
    assert list(table[table.layer == "points"].group[:3]) == ["x", "z", "g: b vs a"]


def test_keep_orders_and_drop_removes_coefficients():
    fit = regtui.lm("y ~ x + z + g", DATA)

    def terms(**options):
        return list(plotted(fit, "coefficients", **options).query("layer == 'points'").group)

    assert terms(keep=["z", "x"]) == ["z", "x"] and terms(drop="g") == ["x", "z"]
    with pytest.raises(UserError, match="No coefficients are left"):
        terms(drop="*")


def test_the_interaction_chart_has_the_cell_means():
    data = DATA.assign(h=np.where(DATA.w > 2, "high", "low"))
    table = plotted(regtui.lm("y ~ g * h", data), "interaction")
    cells = data.groupby(["h", "g"]).y
    sigma = np.sqrt(((data.y - cells.transform("mean")) ** 2).sum() / 74)
    x, y = layer(table, "points")
    assert list(np.rint(x)) == [0, 1, 2] * 2 and y == approx(cells.mean().to_numpy())
    assert list(table[table.layer == "points"].group) == ["high"] * 3 + ["low"] * 3
    margins = stats.t.ppf(0.975, 74) * sigma / np.sqrt(cells.size().to_numpy())
    assert layer(table, "confidence high")[1] == approx(y + margins)


@pytest.mark.parametrize("options", [{}, {"bin_width": 0.25}, {"bins": 1}, {"bins": -1}])
def test_a_histogram_counts_each_row_once(fit, options):
    table = plotted(fit, "histogram", **options)
    middles, counts = layer(table, "bars")
    width = middles[1] - middles[0]
    assert width == approx(
        {"{}": 1, "{'bin_width': 0.25}": 0.25, "{'bins': 1}": 0.5, "{'bins': -1}": 2}[str(options)]
    )
    assert list(counts) == list(np.histogram(TRUE.e, np.append(middles - width / 2, np.inf))[0])
    assert counts.sum() == 80 and layer(table, "rule")[0] == approx(0, abs=1e-9)


@pytest.mark.parametrize("width", [0.0, -1, 1e-9, np.nan])
def test_an_impossible_bin_width_is_refused(fit, width):
    with pytest.raises(UserError, match="Bins cannot be"):
        fit.plot("histogram", bin_width=width)


def test_a_histogram_of_a_factor_has_a_bar_for_each_level(fit):
    assert_layer(plotted(fit, "histogram", x="g"), "bars", [0, 1, 2], DATA.g.value_counts().sort_index())


def test_boxes_are_tukeys(fit):
    data = DATA.assign(y=np.where(DATA.index == 3, 60, DATA.y))
    table = plotted(regtui.lm("y ~ g", data), "box")
    for level, y in data.groupby("g").y:
        lower, median, upper = y.quantile([0.25, 0.5, 0.75])
        inside = y[y.between(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))]
        own = table[table.group == level]
        assert list(own[own.layer.str.startswith("box")].y) == approx(
            [inside.min(), lower, median, upper, inside.max()]
        )
        assert list(own[own.layer == "points"].y) == approx(list(y.drop(inside.index)))
        assert layer(own, "mean")[1] == approx(y.mean())


def test_bubbles_count_the_rows_at_each_spot():
    data = DATA.assign(x=DATA.x.round(), y=DATA.w)
    spots, table = data.groupby(["x", "y"]).size().reset_index(), plotted(regtui.lm("y ~ x", data), "bubble")
    assert_layer(table, "points", spots.x, spots.y)
    assert_layer(table, "count", spots.x, spots[0])


def test_pairs_have_every_scatter_and_each_distribution(fit):
    table = plotted(fit, "pairs")
    for up, across in product("yxz", repeat=2):
        if up == across:
            assert layer(table, "bars", panel=up)[1].sum() == 80
        else:
            assert_layer(table, "points", DATA[across], DATA[up], panel=f"{up} ~ {across}")
            line = np.polyfit(*layer(table, "fit", panel=f"{up} ~ {across}"), 1)
            assert line == approx(np.polyfit(DATA[across], DATA[up], 1))


def test_correlations_use_every_row():
    data = made_up(150_000).sort_values("x")
    table = plotted(regtui.lm("y ~ x + z", data), "correlation")
    assert table.y.to_numpy() == approx(data[["y", "x", "z"]].corr().to_numpy().ravel())
    assert list(table.panel + table.group)[:4] == ["yy", "yx", "yz", "xy"]


def test_json_has_the_same_records(fit):
    records = pd.DataFrame(json.loads(fit.plot("residuals").to("json")))
    assert_layer(records, "points", TRUE.fitted, TRUE.e)


def test_the_row_that_a_note_names_is_labelled_as_an_outlier():
    fit = regtui.lm("y ~ x + z", DATA.assign(y=DATA.y + 30 * (DATA.index == 41)))
    for kind in ("fit", "residuals", "qq", "leverage", "check"):
        assert set(plotted(fit, kind).query("layer == 'outlier'").group) == {"42"}


def test_check_gives_four_verdicts_and_never_says_passed():
    x = np.linspace(1, 9, 200)
    noise = np.random.default_rng(3).normal(size=200)
    sound = regtui.lm("y ~ x", {"x": x, "y": x + noise}).plot("check", width=78, height=18)
    assert sound.count("no sign of") == 4 == sound.count("Good: ") and "passed" not in sound
    assert "! curves along x" in regtui.lm("y ~ x", {"x": x, "y": x * x + noise}).plot("check")


def test_points_along_a_factor_stay_by_their_level_and_beside_their_own_interval():
    data = DATA.assign(h=np.where(DATA.w > 2, "high", "low"))
    level = data.g.map({"a": 0, "b": 1, "c": 2})
    x, _ = layer(plotted(regtui.lm("y ~ g", data), "fit"), "points")
    assert np.abs(x - level).max() <= 0.25 and len(set(x)) == 80
    table = plotted(regtui.lm("y ~ g * h", data), "fit", x="g")
    for group, rows in data.groupby("h"):
        at, means = layer(table, "fit", group=group)
        assert means == approx(rows.groupby("g").y.mean().to_numpy())
        assert np.abs(layer(table, "points", group=group)[0] - at[level[rows.index]]).max() < 0.07


def test_the_selected_row_is_marked_on_its_own_point(fit):
    for kind in ("fit", "residuals", "qq", "leverage", "component", "pairs"):
        picture = view(fit, kind, row=17)
        chart = picture.cells[1] if kind == "pairs" else picture
        (cursor,) = (mark for mark in chart.layers_of(Mark) if mark.role == "cursor")
        (points,) = chart.layers_of(Points)
        assert [cursor.x, cursor.y] == approx(
            [points.x[points.rows == 17][0], points.y[points.rows == 17][0]]
        )


def test_a_folded_factor_is_left_out_of_the_coefficients_and_named():
    fit = regtui.lm("lifeExp ~ year + country", "gapminder")
    chart = view(fit, "coefficients", folded=True)
    assert chart.y.categories == ["year"] and "Not shown: country" in chart.caption


def test_dates_are_labelled_as_dates_and_a_histogram_states_its_bins():
    fit = regtui.lm("y ~ day", DATA.assign(day=pd.date_range("2020-01-01", periods=80, freq="W")))
    assert "2021-01" in fit.plot("fit") and "2021-01" in fit.plot("histogram", x="day")
    assert "Bins are 0.25 wide" in fit.plot("histogram", bin_width=0.25)


def test_pairs_show_a_curves_input_and_bear_missing_values():
    table = plotted(regtui.lm("y ~ poly(x, 2)", DATA), "pairs")
    assert_layer(table, "points", DATA.x, DATA.y, panel="y ~ x")
    table = plotted(regtui.lm("y ~ 1", DATA.assign(x=DATA.x.where(DATA.index > 9))), "pairs")
    assert np.polyfit(*layer(table, "fit", panel="y ~ x"), 1) == approx(
        np.polyfit(DATA.x[10:], DATA.y[10:], 1)
    )


def test_the_points_outside_the_envelope_are_marked():
    table = plotted(regtui.lm("y ~ 1", {"y": stats.expon.ppf((np.arange(40) + 0.5) / 40)}), "qq")
    points, low, high = (table[table.layer == name] for name in ("points", "envelope low", "envelope high"))
    beyond = (points.y.values < low.y.values) | (points.y.values > high.y.values)
    assert beyond.any() and table[table.layer == "alert"].y.tolist() == points.y[beyond].tolist()


def test_bubbles_merge_near_points_whatever_their_units():
    x = np.array([0, 1e-9, 5e-4, 1e-3])
    table = plotted(regtui.lm("y ~ x", {"x": x, "y": [0, 1e-9, 9e-4, 1e-3]}), "bubble")
    assert sorted(layer(table, "count")[1]) == [1, 1, 2]


def test_each_groups_line_spans_its_own_data_and_the_errors_are_named():
    data = made_up(90)
    fit = regtui.lm("y ~ x + g", data, se="HC3")
    table, step = plotted(fit, "fit"), np.ptp(data.x) / 59
    for name, rows in data.groupby("g"):
        x, _ = layer(table, "fit", group=name)
        assert rows.x.min() - step <= x.min() <= rows.x.min()
        assert rows.x.max() <= x.max() <= rows.x.max() + step
    assert "Errors:" in fit.plot(width=200) and "Errors:" not in regtui.lm("y ~ x", data).plot(width=200)


def test_whole_numbers_get_a_bar_each_in_long_data():
    table = plotted(regtui.lm("y ~ x", made_up(3000)), "histogram", x="w")
    assert layer(table, "bars")[0].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("rest", ["", " + z + g"])
def test_a_named_column_moves_with_the_predictor_that_it_is_made_from(rest):
    data = made_up(60)
    named = regtui.lm(f"y ~ x2 + x{rest}", data, let={"x2": "x^2"})
    written = plotted(regtui.lm(f"y ~ x + I(x^2){rest}", data), "fit")
    for name in ("fit", "points"):
        assert_layer(plotted(named, "fit"), name, *layer(written, name))
    assert dict(sentences(named._analysis.model))["x2"].startswith("part of a curve in x")
