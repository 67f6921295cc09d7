"""What a chart chooses to show, and what it says about that: groups, bands, excluded rows and captions."""

import numpy as np
import pandas as pd
import pytest
from chart_kit import assert_layer, assert_smooth, layer, least_squares, made_up, plotted, view
from pytest import approx
from scipy import stats

import regtui
from regtui.errors import UserError
from regtui.views.pictures import (
    Band,
    Bars,
    Boxes,
    Chart,
    Curve,
    Mark,
    Points,
    Rule,
    Segments,
    extent,
    share_axes,
)

DATA = made_up(80).assign(h=lambda data: np.where(data.w > 2, "high", "low"))
FIT = regtui.lm("y ~ x + z", DATA)


def marks(chart, role):
    return [mark for mark in chart.layers_of(Mark) if mark.role == role]


# The fit chart


@pytest.mark.parametrize(
    ("formula", "settings", "options", "bands"),
    [
        ("y ~ x", {}, {}, ["confidence", "prediction"]),
        ("y ~ x", {}, {"small": True}, ["confidence"]),
        ("y ~ x", {"weights": "w"}, {}, ["confidence"]),  # a new row's weight is unknown
        ("y ~ x + g", {}, {}, ["confidence"]),
        *(("y ~ x", {}, {name: True}, []) for name in ("segments", "squares", "means")),
        ("y ~ x", {}, {"bands": False}, []),
    ],
)
def test_only_bands_that_can_be_read_are_drawn(formula, settings, options, bands):
    chart = view(regtui.lm(formula, DATA, **settings), "fit", **options)
    assert [band.role for band in chart.layers_of(Band)] == bands


def test_a_factors_bars_are_the_intervals_of_its_means():
    chart, groups = view(regtui.lm("y ~ g", DATA), "fit"), DATA.groupby("g").y
    sigma = np.sqrt(((DATA.y - groups.transform("mean")) ** 2).sum() / 77)
    margins = stats.t.ppf(0.975, 77) * sigma / np.sqrt(groups.size())
    ((bars,), (fits,)) = chart.layers_of(Segments), chart.layers_of(Curve)
    assert np.array([bars.y0, bars.y1]) == approx(
        np.array([groups.mean() - margins, groups.mean() + margins])
    )
    assert np.isnan(fits.x[2::3]).all() and fits.y[::3] == approx(groups.mean().to_numpy())  # never joined
    assert chart.caption == "Bars: 95% confidence."


@pytest.mark.parametrize(
    ("options", "group"),
    [({}, "a"), ({"at": (("g", "c"),)}, "c"), ({"row": int(np.argmax(DATA.g == "b"))}, "b")],
)
def test_the_band_is_that_of_the_largest_given_or_selected_group_and_says_so(options, group):
    chart = view(regtui.lm("y ~ x + g", DATA), "fit", **options)
    (band,) = chart.layers_of(Band)
    line = chart.layers_of(Curve)["abc".index(group)]
    assert (band.lower + band.upper) / 2 == approx(line.y, nan_ok=True) and band.group == line.group
    assert f"Band: 95% confidence, for g = {group}." in chart.caption


def test_given_values_are_held_and_their_prediction_is_marked():
    chart, b = view(FIT, "fit", at=(("x", "20"), ("z", "3"))), least_squares(DATA.y, DATA.x, DATA.z).b
    ((line,), (cursor,)) = chart.layers_of(Curve), marks(chart, "cursor")
    assert line.y == approx(b[0] + b[1] * line.x + 3 * b[2]) and line.x[-1] == 20
    assert (cursor.x, cursor.y) == approx((20, b @ [1, 20, 3])) and "Held: z = 3." in chart.caption


def test_a_given_value_of_a_partner_replaces_its_quartile_lines():
    fit = regtui.lm("y ~ x * z", DATA)
    assert [len(view(fit, "fit", at=at).layers_of(Curve)) for at in ((), (("z", "3"),))] == [3, 1]


@pytest.mark.parametrize(
    ("formula", "across", "label"),
    [
        ("y ~ log(x) + z", np.log(DATA.x), "x (log scale)"),
        ("y ~ log1p(x)", np.log1p(DATA.x), "1 + x (log scale)"),
        ("y ~ log(x) + x", DATA.x, "x"),
        ("y ~ log(x + 1 / x)", DATA.x, "x"),
        ("y ~ exp(x)", DATA.x, "x"),
    ],
)
def test_the_axis_is_rescaled_only_if_the_predictor_enters_in_that_one_form(formula, across, label):
    chart = view(regtui.lm(formula, DATA), "fit")
    (line,) = chart.layers_of(Curve)
    assert chart.x.title == label and chart.layers_of(Points)[0].x == approx(across.to_numpy())
    assert line.x == approx(np.linspace(across.min(), across.max(), len(line.x)), rel=0.01)


def test_the_title_says_what_was_adjusted_for_in_whatever_room():
    fit = regtui.lm("y ~ x + z + w + u", DATA.assign(u=np.sin(DATA.index)))
    assert view(fit, "fit").title == "y against x, adjusted for z and 2 others"
    assert view(fit, "fit", small=True).title == "y, adjusted for 3 others"
    assert view(regtui.lm("y ~ x", DATA), "fit", small=True, raw=True).title == "y against x"


def test_the_first_number_is_on_the_axis_unless_another_predictor_is_named_in_any_case():
    fit = regtui.lm("y ~ g + x + z", DATA)
    assert [view(fit, "fit", x=name).x.label for name in ("", "Z")] == ["x", "z"]
    with pytest.raises(UserError, match="w is not a predictor"):
        view(fit, "fit", x="w")


def test_without_groups_the_mean_is_one_point_and_with_them_each_has_its_rule():
    (centre,) = marks(view(regtui.lm("y ~ x", DATA), "fit", means=True), "mean")
    assert (centre.x, centre.y) == approx((DATA.x.mean(), DATA.y.mean()))
    rules = view(regtui.lm("y ~ x + g", DATA), "fit", means=True).layers_of(Rule)
    assert [rule.at for rule in rules] == approx(list(DATA.groupby("g").y.mean()))


# Excluded rows


def test_an_excluded_row_stands_where_the_fit_without_it_puts_it():
    place = int(DATA.w.argmax())
    fit, rest = regtui.lm("y ~ x + z", DATA, weights="w", drop_rows=[place + 1]), DATA.drop(place)
    row = DATA.loc[place]
    fitted = least_squares(rest.y, rest.x, rest.z, weights=rest.w).b @ [1, row.x, row.z]
    residual = np.sqrt(row.w) * (row.y - fitted)
    assert view(fit, "residuals").y.label == "√w·residual"
    for kind, x in {"residuals": fitted, "residual-vs": row.x, "order": place + 1}.items():
        assert_layer(plotted(fit, kind, x="x"), "excluded", [x], [residual])
    assert_layer(plotted(fit, "fit", raw=True), "excluded", [row.x], [row.y])


def test_an_excluded_row_is_placed_on_a_logged_axis_too():
    fit = regtui.lm("y ~ log(x)", DATA, drop_rows=[1])
    assert_layer(plotted(fit, "fit"), "excluded", np.log(DATA.x[:1]), DATA.y[:1])


# Colour


def coloured(data, by, formula="y ~ x"):
    table = plotted(regtui.lm(formula, data), "residuals", by=by)
    return table[table.layer == "points"].group.reset_index(drop=True)


def test_a_number_colours_by_its_quartiles():
    groups = coloured(DATA, "z")
    assert list(groups.value_counts()) == [20] * 4
    assert list(groups.str.startswith(">")) == list(DATA.z > DATA.z.quantile(0.75))


def test_the_rarest_of_many_levels_are_lumped():
    many = pd.Series([f"L{size}" for size in range(1, 13) for _ in range(size)] + ["L12"] * 2)
    assert list(coloured(DATA.assign(many=many), "many")) == list(
        many.where(many.str[1:].astype(int) > 5, "others")
    )


def test_the_first_factor_with_few_levels_colours_by_default():
    data = DATA.assign(many=[f"L{row % 9}" for row in range(80)])
    assert list(coloured(data, "", "y ~ x + many + g")) == list(DATA.g)


def test_each_qq_point_keeps_the_group_of_its_row():
    table = plotted(FIT, "qq", by="g")
    order = np.argsort(least_squares(DATA.y, DATA.x, DATA.z).r)
    assert list(table[table.layer == "points"].group) == list(DATA.g[order])


# Diagnostics


def test_a_perfect_fit_shows_no_pattern_in_its_rounding():
    fit = regtui.lm("I(x / 3 + z / 7) ~ x + z", DATA)
    assert not layer(plotted(fit, "residuals"), "points")[1].any()
    for kind in ("qq", "scale-location", "cooks", "leverage"):
        with pytest.raises(UserError, match="perfect"):
            fit.plot(kind)


@pytest.mark.parametrize("kind", ["cooks", "leverage"])
def test_rows_of_leverage_one_are_said_to_be_missing(kind):
    assert "leverage 1" in view(regtui.lm("y4 ~ x4", "anscombe"), kind).caption
    assert not view(FIT, kind).caption


def test_the_component_chart_has_a_smooth_and_owns_up_to_interactions():
    table = plotted(FIT, "component", x="z")
    assert_smooth(table, *layer(table, "points"))
    assert not view(FIT, "component").caption
    assert "interactions of x are not in the line" in view(regtui.lm("y ~ x * z", DATA), "component").caption


def test_check_shows_the_predictor_along_which_the_residuals_curve():
    fit = regtui.lm("y ~ x + u", DATA.assign(u=(u := np.sin(DATA.index)), y=9 * DATA.x + 5 * u**2))
    assert view(fit, "check").cells[0].x.label == "u"


@pytest.mark.parametrize("units", [20, 20_000])
def test_among_many_units_only_the_selected_rows_residuals_are_joined(units):
    unit, time = np.divmod(np.arange(3 * units), 3)
    data = made_up(3 * units).assign(unit=unit, time=2 - time)
    fit, e = regtui.lm("y ~ x", data, time="time", unit="unit"), least_squares(data.y, data.x).e
    assert [curve.role for curve in view(fit, "order").layers_of(Curve)] in ([], ["smooth"])
    (history,) = view(fit, "order", row=22).layers_of(Curve)
    assert history.name == "unit 7" and history.y == approx(e[[23, 22, 21]])


# The data


def test_a_histogram_marks_the_selected_row_and_says_if_its_bins_are_logarithms():
    (cursor,) = marks(view(FIT, "histogram", x="z", row=17), "cursor")
    assert (cursor.x, cursor.label) == (DATA.z[17], "18")
    assert view(FIT, "histogram", x="log(z)").caption.endswith("wide, in the logarithm.")
    assert view(FIT, "histogram", x="z").caption.endswith("wide.")


def test_boxes_go_by_the_column_that_is_named():
    chart = view(regtui.lm("y ~ g", DATA), "box", x="w")
    assert (chart.title, list(chart.x.categories)) == ("y by w", ["1", "2", "3", "4"])
    assert chart.layers_of(Boxes)[0].median == approx(DATA.groupby("w").y.median().to_numpy())
    assert view(FIT, "box").title == "y"


def test_the_line_through_bubbles_counts_every_row():
    data = DATA.assign(x=DATA.x.round(), y=DATA.w)
    line = layer(plotted(regtui.lm("y ~ x", data), "bubble"), "fit")
    assert np.polyfit(*line, 1) == approx(np.polyfit(data.x, data.y, 1))


def test_correlations_are_of_the_models_numbers_and_curves_alone():
    assert view(regtui.lm("y ~ g + poly(x, 2) + log(z)", DATA), "correlation").names == ["y", "x", "log(z)"]
    assert view(regtui.lm("y ~ 1", DATA.assign(empty=np.nan)), "correlation").names == ["y", "x", "z", "w"]


# Estimates


@pytest.mark.parametrize(
    ("options", "settings", "across", "lines"),
    [
        ({}, {}, "g", "h"),
        ({"x": "h"}, {}, "h", "g"),
        ({"by_factor": "g"}, {}, "h", "g"),
        ({}, {"by": "g"}, "h", "g"),
    ],
)
def test_the_interaction_chart_takes_its_factors_as_asked(options, settings, across, lines):
    fit = regtui.lm("y ~ factor(w > 1) + h * g", DATA)
    (chart,) = fit.plot("interaction", **options, **settings).blocks
    assert (chart.x.label, chart.grouping) == (across, lines)
    assert len(chart.layers_of(Curve)) == DATA[lines].nunique() and "parallel" not in chart.caption


def test_lines_that_cannot_cross_are_said_to_be_parallel_by_force():
    assert "bound to be parallel" in view(regtui.lm("y ~ g + h", DATA), "interaction").caption


@pytest.mark.parametrize("kind", ["coefficients", "interaction"])
def test_intervals_name_their_errors_unless_they_are_classical(kind):
    assert "Errors: " in view(regtui.lm("y ~ g + h", DATA, se="HC3"), kind).caption
    assert "Errors: " not in view(regtui.lm("y ~ g + h", DATA), kind).caption


def test_an_event_study_runs_along_dates_or_named_periods():
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.w**2, "D")
    data = DATA.assign(day=day, treated=DATA.index % 2)
    fit = regtui.lm("y ~ i(day, treated, ref = '2020-01-02') + i(g, treated, ref = 'b')", data)
    dated, named = view(fit, "event"), view(fit, "event", x="g")
    assert dated.x.dates and list(dated.layers_of(Points)[0].x - 18_262) == [4, 9, 16]  # days since 1970
    assert list(named.x.categories) == ["a", "b", "c"] and list(named.layers_of(Points)[0].x) == [0, 2]


def test_the_forest_shows_the_first_slope_unless_there_is_none():
    assert view(FIT.each("g"), "forest").title == "x in each g"
    means = layer(plotted(regtui.lm("y ~ 1", DATA).each("g"), "forest"), "points")[0]
    assert means == approx([*DATA.groupby("g").y.mean(), DATA.y.mean()])


# Axes


@pytest.mark.parametrize("kind", ["fit", "order", "event"])
def test_no_tick_falls_between_two_years(kind):
    data = DATA.assign(year=2000 + DATA.index % 5, unit=DATA.index // 5)
    formula = "y ~ i(year, unit > 7, ref = 2001)" if kind == "event" else "y ~ year"
    chart = regtui.lm(formula, data, time="year", unit="unit").plot(kind, width=120)
    assert ["2000", "2001", "2002", "2003", "2004"] in [line.split() for line in chart.split("\n")]


@pytest.mark.parametrize(
    ("shape", "across", "up"),
    [
        (Points(np.array([1, np.inf, 2]), np.array([-np.inf, 3, np.nan])), (1, 2), (3, 3)),
        (Band(np.array([1, 2]), np.array([3, 4]), np.array([5, 6])), (1, 2), (3, 6)),
        (Segments(*np.array([[1], [3], [2], [6]])), (1, 2), (3, 6)),
        (Boxes(*np.array([[1], [3], [4], [4], [5], [6]])), (1, 1), (3, 6)),
        (Bars(np.array([1, 2]), np.array([6])), (1, 2), (0, 6)),
        (Rule("x", 1), (1, 1), None),
    ],
)
def test_the_axes_make_room_for_every_finite_part_of_a_layer(shape, across, up):
    assert [extent(Chart("", [shape]), direction) for direction in "xy"] == [across, up]


def test_shared_axes_reach_as_far_as_any_chart():
    charts = [Chart("", [Mark(1, 5)]), Chart("", [Mark(4, 2)]), Chart("", [])]
    assert [[extent(chart, direction) for direction in "xy"] for chart in share_axes(charts)] == [
        [(1, 4), (2, 5)]
    ] * 3
