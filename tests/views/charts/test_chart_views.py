"""What each chart is made of, before it is drawn. Expected figures are R's."""

import numpy as np
import pytest

import regtui
from regtui.views.pictures import Band, Bars, Curve, Mark, Points, Rule, Segments
from regtui.views.registry import CHARTS


def layers(fit, kind, of, **options):
    return [layer for layer in fit.plot(kind, **options).blocks[0].layers if isinstance(layer, of)]


def slope(curve):
    known = np.isfinite(curve.y)
    return np.polyfit(curve.x[known], curve.y[known], 1)[0]


@pytest.fixture(scope="module")
def cars():
    return regtui.lm("dist ~ speed", "cars")


def test_the_fit_has_both_bands_and_segments_on_request(cars):
    confidence, prediction = layers(cars, "fit", Band)
    assert [confidence.lower[0], confidence.upper[-1]] == pytest.approx([-12.3295, 89.86617], abs=1e-4)
    assert [prediction.lower[0], prediction.upper[-1]] == pytest.approx([-34.4998, 112.9750], abs=1e-4)
    assert not layers(cars, "fit", Segments)
    (segments,) = layers(cars, "fit", Segments, segments=True)
    assert np.sum((segments.y0 - segments.y1) ** 2) == pytest.approx(11353.52, abs=0.01)


def test_lines_are_parallel_or_not_as_the_model_says():
    parallel, separate = (regtui.lm(f"bill_len ~ bill_dep {sign} species", "penguins") for sign in "+*")
    assert list(map(slope, layers(parallel, "fit", Curve))) == pytest.approx([1.394] * 3, abs=1e-3)
    assert list(map(slope, layers(separate, "fit", Curve))) == pytest.approx([0.857, 1.922, 2.021], abs=1e-3)


def test_two_interacting_numbers_are_drawn_at_quartiles_and_the_rest_is_held():
    chart = regtui.lm("mpg ~ wt * hp + qsec", "mtcars").plot("fit").blocks[0]
    assert (chart.grouping, list(chart.groups)) == ("hp", ["96.5", "123", "180"])
    assert "Held: qsec = 17.85" in chart.caption


def test_residual_charts_name_the_rows_that_r_names(cars):
    assert [mark.label for mark in layers(cars, "residuals", Mark)] == ["49", "23", "35"]
    assert [mark.label for mark in layers(cars, "cooks", Mark)] == ["49", "23", "39"]
    assert layers(cars, "residuals", Rule) == [Rule("y", 0)]
    assert [curve.role for curve in layers(cars, "residuals", Curve)] == ["smooth"]


def test_the_qq_line_goes_through_the_quartiles(cars):
    (line,) = layers(cars, "qq", Curve)
    assert line.x == pytest.approx([-2.32635, 2.32635], abs=1e-5)
    assert np.interp([-0.67449, 0.67449], line.x, line.y) == pytest.approx([-0.627833, 0.610374], abs=1e-5)


def test_the_added_variable_slope_is_the_coefficient():
    (points,) = layers(regtui.lm("mpg ~ wt + hp", "mtcars"), "added-variable", Points, x="hp")
    assert slope(points) == pytest.approx(-0.03177295)


def test_boxes_bubbles_histograms_and_correlations():
    sprays, galton = regtui.lm("count ~ spray", "insectsprays"), regtui.lm("child ~ parent", "galton")
    assert [12 * mark.y for mark in layers(sprays, "box", Mark) if mark.role == "mean"] == pytest.approx(
        [174, 184, 25, 59, 42, 200]
    )
    assert list(layers(sprays, "box", Points)[0].y) == [7, 12]
    (bubbles,) = layers(galton, "bubble", Points)
    assert (len(bubbles.x), bubbles.sizes.sum()) == (102, 928)
    assert layers(galton, "histogram", Bars, x="child")[0].heights.sum() == 928
    matrix = regtui.lm("mpg ~ wt + hp", "mtcars").plot("correlation").blocks[0].values
    assert matrix[np.triu_indices(3, 1)] == pytest.approx([-0.867659, -0.776168, 0.658748], abs=1e-6)


@pytest.mark.parametrize("kind", [kind for kind in CHARTS if kind not in ("event", "forest")])
def test_every_kind_fits_its_room_and_is_also_svg(kind):
    fit = regtui.lm("log(body_mass) ~ flipper_len * species + bill_len", "penguins", drop_rows=[5], se="HC3")
    chart = fit.plot(kind, by="sex", width=70, height=20)
    assert 3 < len(chart.split("\n")) <= 20
    assert max(map(len, chart.split("\n"))) <= 70
    assert chart.to("svg").startswith("<svg")


def test_one_outlier_in_a_million_points_is_drawn_and_named():
    x, e = np.random.default_rng(1).normal(size=(2, 1_000_000))
    e[654_320] = 30
    fit = regtui.lm("y ~ x", {"x": x, "y": x + e})
    assert "●" in fit.plot("residuals")
    assert all("654321" in fit.plot(kind) for kind in ("residuals", "qq", "cooks"))
