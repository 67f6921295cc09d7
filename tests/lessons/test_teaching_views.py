"""The figures that the maths tab and the lessons' own views put before a class."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from teaching_kit import CARS, MTCARS, analysed, least_squares

from regtui.data.simulations import later_draw
from regtui.errors import UserError
from regtui.views.blocks import Array, Prose
from regtui.views.pictures import Bars, Curve, Mark, Points, Rule, Squares
from regtui.views.registry import VIEWS, Options
from regtui.views.teaching import guessing, lesson_views, maths, moving
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves, Point
from regtui.views.teaching.redrawing import Draws, drawn_figures, redrawn
from regtui.views.teaching.sandbox import scene_of

# The maths tab


def steps_of(data, formula, **settings):
    """The blocks of each step, by its title."""
    steps = maths.steps(analysed(data, formula, **settings))
    return {title.text.split(". ", 1)[1]: blocks for title, *blocks in steps}


def worked(step, line=-1):
    """The numbers in one of a step's equations, after its first equals sign."""
    equation = [block.text for block in step if isinstance(block, Prose) and block.role == "equation"][line]
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", equation.split(" = ", 1)[1])]


def array_in(step):
    (array,) = (block for block in step if isinstance(block, Array))
    return array.values


@pytest.mark.parametrize("weights", ["", "speed"])
def test_one_predictor_is_worked_from_its_correlation_and_spreads(weights):
    steps = steps_of("cars", "dist ~ speed", weights=weights)
    w = CARS.speed.to_numpy() if weights else np.ones(50)
    (a, b), r2 = least_squares(CARS.dist, CARS.speed, weights=w)
    mx, my = (np.average(CARS[name], weights=w) for name in ("speed", "dist"))
    sxx, syy = w @ (CARS.speed - mx) ** 2, w @ (CARS.dist - my) ** 2
    r, sigma = np.sqrt(r2), np.sqrt(syy * (1 - r2) / 48)
    margin, intervals = stats.t.ppf(0.975, 48) * sigma, steps["Two intervals around the line"]
    for found, expected in [
        (worked(steps["The slope"]), [r, np.sqrt(syy / 49), np.sqrt(sxx / 49), b]),
        (worked(steps["The intercept"]), [my, b, mx, a]),
        (worked(steps["R² from the correlation"]), [r, r2]),
        (worked(steps["The slope's standard error"]), [sigma, sxx, sigma / np.sqrt(sxx)]),
        (worked(intervals, 0), [my, margin / np.sqrt(w.sum())]),
        (worked(intervals, 1), [my, margin * np.sqrt(1 / w.mean() + 1 / w.sum())]),
        (worked(steps["The residual variance"], 0), [syy * (1 - r2), 50, 2, sigma**2]),
        (worked(steps["Explained and residual"], 0), [syy, syy * r2, syy * (1 - r2)]),
    ]:
        assert found == approx(expected, rel=1e-4)
    assert ("The weights" in steps) == ("X′WX" in steps) == bool(weights)


@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ wt + hp",
        "mpg ~ wt + hp - 1",
        "mpg ~ wt:hp",
        "mpg ~ I(0 * wt)",
        "mpg ~ wt + offset(hp)",
        "mpg ~ wt | cyl",
    ],
)
def test_the_shortcuts_for_one_predictor_are_not_offered_where_they_do_not_hold(formula):
    assert "The slope" not in steps_of("mtcars", formula)


def test_the_rows_on_show_multiply_out_to_their_fit_and_residuals():
    steps = steps_of("mtcars", "mpg ~ wt + factor(am)")
    y, x, b, fit, e = (
        array_in(steps[title])
        for title in ("The response", "The design matrix", "The coefficients", "Fitted values", "Residuals")
    )
    assert np.hstack([y, x]) == approx(MTCARS.assign(one=1)[["mpg", "one", "wt", "am"]][:6].to_numpy())
    assert fit == approx(x @ b) and e == approx(y - fit)
    assert list(steps)[-6:-1] == [
        "Standard errors", "t values", "The t density", "p-values", "Confidence intervals"
    ]  # fmt: skip


def test_without_an_intercept_the_squares_are_said_to_be_about_zero():
    step = steps_of("cars", "dist ~ speed - 1")["Explained and residual"]
    assert "about zero" in step[0].text and worked(step, 0)[0] == approx(CARS.dist @ CARS.dist, rel=1e-4)


@pytest.mark.parametrize("t", [-0.4, 1.7])
def test_the_shaded_area_is_the_p_value(t):
    p = 2 * stats.t.sf(abs(t), 60)
    chart = maths.tails_chart("x", t, p, 60)
    (inner,) = chart.layers_of(Curve)
    assert sum(bars.heights @ np.diff(bars.edges) for bars in chart.layers_of(Bars)) == approx(p, abs=1e-3)
    assert np.trapezoid(inner.y, inner.x) == approx(1 - p, abs=1e-3) and chart.layers_of(Mark)[0].x == t


def test_a_t_beyond_the_chart_is_said_to_be_so():
    chart = maths.tails_chart("x", 40, 0, 60)
    assert not chart.layers_of(Bars) and chart.layers_of(Mark)[0].label == "t = 40, off the chart"


# Views made for lessons


def test_the_parts_of_each_row_add_up_and_so_do_their_squares():
    (chart,) = lesson_views.variation(analysed("cars", "dist ~ speed"), Options())
    total, explained, residual = chart.layers_of(Points)
    assert total.x == approx(CARS.dist - CARS.dist.mean()) and total.x == approx(explained.x + residual.x)
    labels = [chart.y.categories[int(points.y[0])] for points in (total, explained, residual)]
    assert labels == ["total: 32539", "explained: 21185", "residual: 11354"]  # R's anova


def test_the_design_shows_one_row_of_each_level_with_its_dummies():
    (table,) = lesson_views.design(analysed("penguins", "body_mass ~ bill_len + species"), Options())
    species, *_, chinstrap, gentoo = table.columns.values()
    assert [species.text(row) for row in range(3)] == ["Adelie", "Chinstrap", "Gentoo"]
    assert (list(chinstrap.values), list(gentoo.values)) == ([0, 1, 0], [0, 0, 1])


def test_a_model_with_no_intercept_shows_none_beside_the_others():
    others = (analysed("cars", "dist ~ speed - 1"),)
    (table,) = lesson_views.glances(
        analysed("cars", "dist ~ speed"), Options(others=others, labels=("a", "b"))
    )
    assert table.columns["intercept"] == approx([-17.579095, np.nan], nan_ok=True)
    assert table.columns["slope"] == approx([3.932409, 2.909132]) and table.columns["model"] == ("a", "b")


def test_the_distribution_function_is_marked_at_the_critical_value():
    (mark,) = lesson_views.t_distribution_of(10, 0.9).layers_of(Mark)
    assert (mark.x, mark.y) == approx((1.812461, 0.95))


def test_an_overfitted_models_held_out_error_is_cut_off_and_the_chart_says_so():
    line, wild = analysed("mtcars", "mpg ~ wt"), analysed("mtcars", "mpg ~ poly(wt, 14)")
    (alone,), (both,) = (lesson_views.errors(line, Options(others=others)) for others in ((), (wild,)))
    fitted, held_out = both.layers_of(Points)
    assert 2 ** fitted.y[0] == approx(np.sqrt(278.3219 / 32))  # R's deviance
    low, high = both.y.limits
    assert low < fitted.y[1] < fitted.y[0] < held_out.y[0] < high < held_out.y[1]
    assert "off the top" in both.caption and not alone.caption


def test_the_true_line_needs_a_truth():
    for analysis in (analysed("cars", "dist ~ speed"), analysed("sim:line", "y ~ x", let=(("y", "-y"),))):
        with pytest.raises(UserError, match="needs a simulation"):
            lesson_views.true_line(analysis, Options())


# Guessing


def test_the_error_is_traced_over_what_was_tried_and_then_around_the_best():
    analysis = analysed("cars", "dist ~ speed")
    guess = Guess().with_part("slope", 5).with_part("slope", 2)
    lines, errors = guessing.guessed(analysis, Options(), guess)[-1].cells
    ((line,), (trace,), (squares,)) = (
        lines.layers_of(Curve),
        errors.layers_of(Curve),
        lines.layers_of(Squares),
    )
    slope, height = np.polyfit(line.x - CARS.speed.mean(), line.y, 1)
    missed = CARS.dist.to_numpy() - height - np.outer(trace.x, CARS.speed - CARS.speed.mean())
    assert [trace.x[0], trace.x[-1]] == approx([0, 2.5 * slope]) and trace.y == approx(
        (missed**2).sum(axis=1)
    )
    assert squares.fitted == approx(np.interp(squares.x, line.x, line.y))
    assert len(squares.x) == 17 and lines.caption == "One point in 3 has its square."

    lines, errors = guessing.guessed(analysis, Options(), Guess(slope=2, revealed=True))[-1].cells
    ((trace,), (least, _), (squares,)) = (
        errors.layers_of(Curve),
        errors.layers_of(Mark),
        lines.layers_of(Squares),
    )
    assert (least.x, least.y) == approx((3.932409, 11353.52)) == (trace.x[20], trace.y.min())
    assert squares.fitted == approx(-17.579095 + 3.932409 * squares.x, abs=1e-4)


def test_with_no_predictor_it_is_the_mean_that_is_guessed():
    analysis = analysed("cars", "dist ~ 1")
    guess = guessing.pulled_to(analysis, Options(), Guess(revealed=True), 60, 3)
    histogram, errors = guessing.guessed(analysis, Options(), guess)[-1].cells
    assert [rule.at for rule in histogram.layers_of(Rule)] == approx([60, 42.98])
    assert errors.layers_of(Mark)[1].y == approx(((CARS.dist - 60) ** 2).sum()) and errors.x.label == "guess"


def test_no_line_is_guessed_along_a_factor():
    with pytest.raises(UserError, match="only along a number"):
        guessing.guessed(analysed("insectsprays", "count ~ spray"), Options(), Guess())


# Moving points


def test_a_point_is_held_inside_the_axes_and_within_its_category():
    for formula, stays in (("mpg ~ wt", False), ("mpg ~ factor(am)", True)):
        analysis = analysed("mtcars", formula)
        start = moving.first_moves(analysis, Options(row=4))
        moves = moving.taken_to(analysis, Options(), start, 1e9, -1e9)
        ((point,), chart) = moves.placed, moving.moved(analysis, Options(), moves)[1]
        low, high = chart.y.limits
        assert point.number == 4 and low < point.y < low + (high - low) / 100
        assert round(point.x) == 0 if stays else MTCARS.wt.max() < point.x < chart.x.limits[1]


def test_a_removed_point_is_neither_drawn_nor_fitted_nor_visited_even_if_it_was_moved_or_added():
    analysis = analysed("mtcars", "mpg ~ wt")
    moves = Moves((Point(0, 0, 9, 99), Point(32, 1, 9, 99)), frozenset({0, 32}), cursor=1)
    heading, chart = moving.moved(analysis, Options(), moves)
    b = least_squares(MTCARS.mpg[1:], MTCARS.wt[1:])[0]
    assert heading.text.startswith(f"1 point changed: slope -5.34 → {b[1]:.2f},")
    assert list(np.flatnonzero(np.isnan(chart.layers_of(Points)[0].x))) == [0, 32]
    visited = []
    for _ in range(31):
        moves = moving.with_cursor_moved(analysis, Options(), moves, 1)
        visited.append(moves.cursor)
    assert sorted(visited) == list(range(1, 32)) and np.sum(np.diff(MTCARS.wt[visited]) < 0) == 1


def test_each_groups_line_keeps_its_colour_and_is_refitted_in_its_own_group():
    moves = Moves((Point(0, 0, 6.0, 30.0),))
    heading, chart = moving.moved(analysed("mtcars", "mpg ~ wt * factor(am)"), Options(), moves)
    changed = MTCARS.copy()
    changed.loc[0, ["wt", "mpg"]] = 6.0, 30.0
    fits = [curve for curve in chart.layers_of(Curve) if curve.role == "fit"]
    for (group, rows), curve in zip(changed.groupby("am"), fits, strict=True):
        b = least_squares(rows.mpg, rows.wt)[0]
        assert curve.group == group and curve.x[-1] == 6 and curve.y == approx(b[0] + b[1] * curve.x)
    assert "its line's slope -9.08 →" in heading.text  # R's, among the manual cars
    assert list(chart.layers_of(Points)[0].groups) == list(MTCARS.am)


# Drawing again


def test_the_coefficient_that_is_followed_is_that_of_the_predictor_on_show():
    def followed(formula, x):
        return scene_of(analysed("mtcars", formula), Options(x=x)).coefficient_name

    assert followed("mpg ~ wt", "") == "slope"
    assert followed("mpg ~ wt * hp", "hp") == "hp"
    assert followed("mpg ~ factor(am)", "") == "factor(am)1"


@pytest.mark.parametrize("formula", ["mpg ~ poly(wt, 2)", "mpg ~ wt + I(wt^2)"])
def test_a_curve_has_ghosts_but_no_histogram_of_a_slope(formula):
    assert redrawn(analysed("mtcars", formula), Options(), Draws(3))[1].title.startswith("The real fit")


def test_the_histogram_holds_the_draws_their_interval_and_the_real_value():
    analysis = analysed("mtcars", "mpg ~ wt + hp")
    fits, histogram = redrawn(analysis, Options(), Draws(200))[1].cells
    ((bars,), (low, high, real)) = histogram.layers_of(Bars), histogram.layers_of(Rule)
    figures = drawn_figures(analysis, Options(), Draws(200))
    assert [low.at, high.at, real.at] == approx([figures["draws.low"], figures["draws.high"], -3.87783])
    assert bars.heights.sum() == 200 and bars.heights.max() < histogram.y.limits[1] and not histogram.caption
    assert histogram.title == "Each draw's wt; real -3.88" and fits.y.label == "mpg, adjusted"


def test_a_real_slope_far_from_every_shuffle_is_still_on_the_axis():
    histogram = redrawn(analysed("galton", "child ~ parent"), Options(), Draws(5, True))[1].cells[1]
    low, high = histogram.x.limits
    assert histogram.x.label == "slope" and low < 0 < 0.6463 < high


def test_draws_that_had_no_fit_are_counted_apart():
    heading = redrawn(analysed("anscombe", "y4 ~ x4"), Options(), Draws(30))[0].text
    # Only one row has another x, so a draw without it has no slope.
    failed = sum(7 not in np.random.default_rng(number).integers(0, 11, 11) for number in range(30))
    assert heading.startswith(f"{30 - failed} bootstraps") and heading.endswith(f" {failed} more had no fit.")


@pytest.mark.parametrize(
    "settings", [{"weights": "x > mean(x)"}, {"let": (("x", "x - mean(x) + (x > mean(x))"),)}]
)
def test_what_is_learned_from_the_rows_is_learned_from_each_new_sample_alone(settings):
    figures = drawn_figures(analysed("sim:line,seed=4", "y ~ x", **settings), Options(), Draws(2))
    origin = analysed("sim:line,seed=4", "").state.origin
    alone = [analysed(later_draw(origin, number).location, "y ~ x", **settings) for number in (1, 2)]
    assert figures["draws.mean"] == approx(np.mean([each.estimate.coefficients[1] for each in alone]))


def test_a_predictor_that_never_varies_has_no_slope_to_follow():
    analysis = analysed("mtcars", "mpg ~ am * factor(cyl)", where="am == 1")
    heading, _ = moving.moved(analysis, Options(x="am"), Moves())
    assert "its group's fit" in heading.text


@pytest.mark.parametrize(
    ("view", "formula", "said"),
    [("t", "mpg ~ model", "more rows than coefficients"), ("contrast", "mpg ~ 1 | cyl", "no coefficient")],
)
def test_a_view_that_has_nothing_to_show_says_why(view, formula, said):
    with pytest.raises(UserError, match=said):
        VIEWS[view](analysed("mtcars", formula), Options())
