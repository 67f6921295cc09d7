"""The sandbox's numbers, against fits made here with numpy alone, and against theory."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from teaching_kit import CARS, MTCARS, analysed, least_squares

from regtui.data.origin import Origin
from regtui.data.simulations import SIMULATIONS, later_draw, simulate, true_mean
from regtui.errors import UserError
from regtui.formula.evaluate import Scope
from regtui.formula.parser import parse_expression
from regtui.model.teaching.guesses import Bowl, Line
from regtui.views.pictures import Bars, Curve, Points, Rule
from regtui.views.registry import Options
from regtui.views.teaching import guessing, moving
from regtui.views.teaching.moving import Moves, Point
from regtui.views.teaching.redrawing import (
    Draws,
    covering,
    drawn_figures,
    drawn_from,
    intervals,
    redrawn,
)
from regtui.views.teaching.sandbox import scene_of


def new_figures(analysis, moves, x=""):
    heading = moving.moved(analysis, Options(x=x), moves)[0].text
    return [float(figure) for figure in re.findall(r"→ (-?[\d.]+)", heading)]


def slopes(analysis, count, shuffled=False):
    scene = scene_of(analysis, Options())
    return scene.refit.coefficient(scene.column, drawn_from(analysis, shuffled).shifts(count))


def test_moving_adding_and_removing_is_a_fit_to_the_changed_rows():
    moves = Moves((Point(48, 48, 26, 10), Point(50, 3, 1, 60)), frozenset({0, 1}))
    changed = CARS.astype(float)
    changed.loc[48, ["speed", "dist"]], changed.loc[50, ["speed", "dist"]] = (26, 10), (1, 60)
    b, r2 = least_squares(changed.dist[2:], changed.speed[2:])
    analysis = analysed("cars", "dist ~ speed")
    assert new_figures(analysis, moves) == pytest.approx([b[1], r2], abs=0.006)
    ghost, line = moving.moved(analysis, Options(), moves)[1].layers_of(Curve)
    assert line.y == pytest.approx(b[0] + b[1] * line.x)
    assert (ghost.role, ghost.y) == ("ghost", pytest.approx(-17.579095 + 3.932409 * ghost.x, abs=1e-4))


def test_a_point_moves_on_logged_axes_and_keeps_its_weight():
    x, y = np.log(CARS.speed.to_numpy()), np.log(CARS.dist.to_numpy())
    x[40], y[40] = 1.5, 4.5
    b, r2 = least_squares(y, x, weights=CARS.speed)
    analysis = analysed("cars", "log(dist) ~ log(speed)", weights="speed")
    assert new_figures(analysis, Moves((Point(40, 40, 1.5, 4.5),))) == pytest.approx([b[1], r2], abs=0.006)


def test_an_adjusted_point_moves_its_row_by_as_much():
    analysis = analysed("mtcars", "mpg ~ wt + hp + offset(qsec)")
    point = moving.point_under_cursor(analysis, Options(x="wt"), Moves(cursor=30))
    y, wt = (MTCARS.mpg - MTCARS.qsec).to_numpy().copy(), MTCARS.wt.to_numpy().copy()
    y[30], wt[30] = y[30] + 15, wt[30] + 2
    b, r2 = least_squares(y, wt, MTCARS.hp)
    moves = Moves((point._replace(x=point.x + 2, y=point.y + 15),))
    assert new_figures(analysis, moves, "wt") == pytest.approx([b[1], r2], abs=0.006)


def test_among_groups_the_figure_is_that_of_the_points_own():
    manual = MTCARS[MTCARS.am == 1].iloc[1:]
    moves = Moves(removed=frozenset({0}), cursor=1)
    slope = least_squares(manual.mpg, manual.wt)[0][1]
    assert new_figures(analysed("mtcars", "mpg ~ wt * am"), moves)[0] == pytest.approx(slope, abs=0.006)
    assert new_figures(analysed("mtcars", "mpg ~ factor(am)"), moves)[0] == round(manual.mpg.mean(), 1)


def test_points_that_could_not_fix_a_line_are_refused():
    with pytest.raises(UserError, match="could not fix the line"):
        new_figures(analysed("anscombe", "y4 ~ x4"), Moves(removed=frozenset({7})))


@pytest.mark.parametrize("seed", range(5))
def test_the_bowl_is_the_sum_of_squares_written_out(seed):
    rng = np.random.default_rng(seed)
    x, y, w = rng.uniform(1, 9, (3, 12))
    bowl, line = Bowl(x, y, w), Line(*rng.normal(size=2))
    assert bowl.error(line) == pytest.approx(w @ (y - bowl.heights(line, x)) ** 2)
    assert bowl.best.slope == pytest.approx(least_squares(y, x, weights=w)[0][1])
    assert bowl.line(*bowl.steps(line)) == pytest.approx(line)


def test_the_best_guess_is_held_back_until_it_is_revealed():
    def words(revealed):
        blocks = guessing.guessed(
            analysed("cars", "dist ~ speed"), Options(), guessing.Guess(revealed=revealed)
        )
        return " ".join(block.text for block in blocks[:-1]), blocks[-1].cells[0].layers_of(Curve)

    assert "3.93" not in words(False)[0] and len(words(False)[1]) == 1
    assert "slope 3.93; squared error 11354" in words(True)[0]  # R's deviance


def test_each_bootstrap_is_a_fit_to_rows_taken_with_replacement():
    analysis = analysed("mtcars", "mpg ~ wt + hp", weights="carb")
    for number, slope in enumerate(slopes(analysis, 3)):
        taken = MTCARS.iloc[np.random.default_rng(number).integers(0, 32, 32)]
        assert slope == pytest.approx(least_squares(taken.mpg, taken.wt, taken.hp, weights=taken.carb)[0][1])


@pytest.mark.parametrize(
    ("data", "formula", "settings", "error"),
    [
        ("galton", "child ~ parent", {}, 0.0411),
        ("tally:galton", "child ~ parent", {"counts": "count"}, 0.0411),
        ("gapminder", "lifeExp ~ log(gdpPercap)", {"se": "cluster:country"}, 0.357),
        ("gapminder", "lifeExp ~ log(gdpPercap) | country", {"se": "cluster:country"}, 0.70),
    ],
)
def test_the_bootstrap_spreads_as_the_standard_error_says(data, formula, settings, error):
    """The errors are those of R's lm and of fixest."""
    figures = drawn_figures(analysed(data, formula, **settings), Options(), Draws(600))
    assert figures["draws.sd"] == pytest.approx(error, rel=0.12)
    assert figures["draws.high"] - figures["draws.low"] == pytest.approx(2 * 1.96 * error, rel=0.13)


@pytest.mark.parametrize("x", ["x", "factor(g)"])
def test_shuffling_finds_the_exact_permutation_p_value(tmp_path, x):
    rows = pd.DataFrame({"y": [1, 3, 2, 6, 4, 9], "x": [6, 4, 3, 5, 2, 1], "g": [1, 1, 2, 2, 3, 3]})
    rows.to_csv(tmp_path / "few.csv", index=False)
    columns = [rows.x] if x == "x" else [rows.g == 2, rows.g == 3]
    fits = np.array([least_squares(order, *columns)[1] for order in itertools.permutations(rows.y)])
    figures = drawn_figures(analysed(tmp_path / "few.csv", f"y ~ {x}"), Options(), Draws(4000, True))
    assert figures["draws.p"] == pytest.approx(np.mean(fits >= fits[0] - 1e-12), abs=0.02)


def test_a_p_value_from_shuffling_is_never_zero():
    assert drawn_figures(analysed("cars", "dist ~ speed"), Options(), Draws(99, True))["draws.p"] == 0.01


@pytest.mark.parametrize("where", ["", "x > mean(x)"])
def test_each_simulated_draw_is_a_fit_to_a_new_sample(where):
    analysis = analysed("sim:line,seed=4", "y ~ x", where=where)
    for number, slope in enumerate(slopes(analysis, 3), 1):
        source = simulate(later_draw(analysis.state.origin, number))
        x, y = source.column("x").values, source.column("y").values
        used = x > (x.mean() if where else -1)
        assert slope == pytest.approx(least_squares(y[used], x[used])[0][1])


def test_the_axes_stay_and_the_truth_is_drawn_as_draws_are_added():
    analysis = analysed("sim:line,slope=-3", "y ~ x")
    (fits, few), (_, many) = (redrawn(analysis, Options(), Draws(count))[1].cells for count in (3, 1000))
    assert few.x.limits == many.x.limits
    assert few.layers_of(Bars)[0].heights.sum() == 3
    assert many.layers_of(Rule) == [Rule("x", -3, "truth")]
    assert [curve.role for curve in fits.layers_of(Curve)] == ["truth", "ghost", "ghost", "ghost", "fit"]
    truth = fits.layers_of(Curve)[0]
    assert truth.y == pytest.approx(1 - 3 * truth.x)


def test_a_changed_response_has_no_truth():
    fits, histogram = redrawn(analysed("sim:line", "I(2 * y) ~ x"), Options(), Draws(3))[1].cells
    assert not histogram.layers_of(Rule) and "truth" not in [curve.role for curve in fits.layers_of(Curve)]


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_scatters_about_its_true_mean(name):
    origin = Origin(f"sim:{name},n=20000")
    source, (response, mean) = simulate(origin), true_mean(origin)
    expected = Scope(source.has, source.column).evaluate(parse_expression(mean)).values
    assert least_squares(source.column(response).values, expected)[0] == pytest.approx([0, 1], abs=0.15)


def test_about_95_in_100_intervals_cover_the_truth():
    _, true, low, high = intervals(analysed("sim:line", "y ~ x"), 300)
    assert 274 <= np.sum((low <= true) & (true <= high)) <= 296  # three binomial sd either side of 285


@pytest.mark.parametrize(
    ("data", "formula", "settings", "draws", "message"),
    [
        ("mtcars", "mpg ~ wt + hp", {}, Draws(1, True), "one predictor"),
        ("mtcars", "mpg ~ wt", {"se": "cluster:cyl"}, Draws(1, True), "cannot be shuffled"),
        ("mtcars", "mpg ~ wt", {"se": "HAC:2"}, Draws(1), "independent"),
        ("mtcars", "mpg ~ wt", {"se": "cluster:cyl+carb"}, Draws(1), "independent"),
        ("mtcars", "mpg ~ wt | cyl", {}, Draws(1), "whole clusters"),
        ("mtcars", "mpg ~ wt", {"each": "am"}, Draws(1), "one fit"),
        ("sim:line,n=300000", "y ~ x", {}, Draws(1), "200,000 rows at most"),
    ],
)
def test_draws_that_would_mislead_are_refused(data, formula, settings, draws, message):
    with pytest.raises(UserError, match=message):
        redrawn(analysed(data, formula, **settings), Options(), draws)


def test_the_title_counts_the_intervals_that_miss_on_either_side():
    analysis = analysed("sim:line", "y ~ x", level=0.5)
    _, true, low, high = intervals(analysis, 40)
    assert (high < true).any() and (low > true).any()
    missed = np.sum(high < true) + np.sum(low > true)
    assert covering(analysis, 40)[0].title.endswith(f"{40 - missed} of 40")


def test_a_factor_is_shuffled_against_its_f():
    histogram = redrawn(analysed("insectsprays", "count ~ spray"), Options(), Draws(1, True))[1].cells[1]
    assert histogram.layers_of(Rule)[0].at == pytest.approx(34.702, abs=1e-3)  # R's anova


def test_a_cluster_bootstrap_takes_whole_clusters_with_their_weights():
    analysis = analysed("mtcars", "mpg ~ wt", weights="hp", se="cluster:carb")
    carbs = np.unique(MTCARS.carb)[np.random.default_rng(0).integers(0, 6, 6)]
    taken = pd.concat(MTCARS[MTCARS.carb == carb] for carb in carbs)
    assert slopes(analysis, 1)[0] == pytest.approx(least_squares(taken.mpg, taken.wt, weights=taken.hp)[0][1])


def test_a_counted_row_is_removed_with_all_its_copies_and_r_squared_may_be_from_zero():
    rest = MTCARS.loc[MTCARS.index.repeat(MTCARS.carb)].drop(0)
    slope = rest.wt @ rest.mpg / (rest.wt @ rest.wt)
    expected = [slope, slope**2 * (rest.wt @ rest.wt) / (rest.mpg @ rest.mpg)]
    analysis = analysed("mtcars", "mpg ~ wt - 1", counts="carb")
    assert new_figures(analysis, Moves(removed=frozenset({0}), cursor=1)) == pytest.approx(
        expected, abs=0.006
    )


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_points_on_show_are_those_of_the_latest_draw(shuffled):
    analysis = analysed("sim:line", "y ~ x")
    (points,) = redrawn(analysis, Options(), Draws(4, shuffled))[1].cells[0].layers_of(Points)
    assert least_squares(points.y, points.x)[0][1] == pytest.approx(slopes(analysis, 4, shuffled)[-1])


@pytest.mark.parametrize("x", [16, 24])
def test_a_guess_that_is_pulled_passes_through_the_pointer(x):
    analysis = analysed("cars", "dist ~ speed")
    guess = guessing.pulled_to(analysis, Options(), guessing.Guess(slope=2), x, 70)
    (line,) = guessing.guessed(analysis, Options(), guess)[-1].cells[0].layers_of(Curve)
    assert np.interp(x, line.x, line.y) == pytest.approx(70)
    assert (guess.slope == 2) == (x == 16)
