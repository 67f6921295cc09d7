"""Influence, residual tests, loess and comparisons. Expected values are R's, except where noted."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.formula.terms import read_formula
from regtui.model.diagnostics import influence
from regtui.model.diagnostics.smooth import loess
from regtui.model.fits.survey import EXTREMES
from regtui.model.inference import comparison
from regtui.model.inference.comparison import aic_change, aic_gain, mismatch, nested_test


def analysis(formula, data="mtcars", **settings):
    return regtui.lm(formula, data, **settings)._analysis


def test_what_leaving_a_row_out_would_change():
    model = analysis("mpg ~ wt + hp", weights="qsec").model
    np.testing.assert_allclose(
        influence.dfbetas(model, 16), [-0.899680014447, 0.869828310295, -0.107137105396]
    )
    assert influence.studentised(model)[16] == pytest.approx(2.52417184134)


def test_rows_are_visited_in_order_of_cooks_distance_both_ways():
    model, place, visited = analysis("mpg ~ wt + hp", weights="qsec").model, None, []
    for step in (1, 1, 1, 1, -1, -1, -1, -1):
        place = influence.next_influential(model, place, step)
        visited.append(place + 1)
    assert visited == [17, 20, 31, 18, 31, 20, 17, 17]


def test_the_largest_of_many_are_found_among_ties_and_gaps():
    values = np.random.default_rng(0).integers(0, 2000, 5000).astype(float)
    values[::7] = np.nan
    assert list(influence.largest(values, 5)) == list(np.argsort(-values, kind="stable")[:5])


def test_a_row_of_leverage_one_has_no_cooks_distance():
    rows = regtui.lm("y4 ~ x4", "anscombe").augment()
    assert rows[".hat"][7] == 1
    assert [list(rows.index[rows[name].isna()]) for name in (".cooksd", ".std.resid")] == [[7], [7]]


def test_residual_tests_of_a_weighted_fit():
    # From statsmodels, on the weighted residuals.
    tests = regtui.lm("mpg ~ wt + hp", "mtcars", weights="qsec").tests()
    expected = [1.39233715167, 1.16401125538, 4.40446385586, 5.77465098461, 0.882149822536, 3.43657147673]
    np.testing.assert_allclose(tests.statistic, [*expected, 566.937394128])
    np.testing.assert_allclose(tests["p.value"][1:4], [0.558776544253, 0.110556129476, 0.0557250505652])


def test_loess():
    cars = regtui.load("cars")
    at, curve = loess(cars.speed.to_numpy(float), cars.dist.to_numpy(float), points=3)
    np.testing.assert_allclose([at, curve], [[4, 14.5, 25], [5.88705675199, 39.40252418995, 95.30052251287]])


@pytest.mark.parametrize(
    ("small", "large", "se", "f"),
    [
        ("mpg ~ wt", "mpg ~ poly(wt, 2) + hp", None, 13.00413),
        ("mpg ~ 0 + wt", "mpg ~ wt + hp", None, 278.15106),
        ("mpg ~ wt", "mpg ~ wt + hp + qsec", "HC3", 8.49045),
        ("mpg ~ wt", "mpg ~ wt | cyl", None, 7.285567),
        ("mpg ~ wt | cyl", "mpg ~ poly(wt, 2) + hp | cyl", None, 4.480573),
    ],
)
def test_nested_models_get_an_f_test(small, large, se, f):
    test = nested_test(analysis(small).model, analysis(large, se=se).estimate)
    assert (test.statistic, test.df) == (pytest.approx(f, rel=1e-6), 2)


@pytest.mark.parametrize(
    ("large", "se"),
    [
        ("mpg ~ log(wt) + hp", None),
        ("mpg ~ wt + qsec + offset(hp)", None),
        ("mpg ~ hp | cyl", None),
        ("mpg ~ wt | cyl", "HC1"),
    ],
)
def test_models_that_are_not_nested_get_none(large, se):
    assert nested_test(analysis("mpg ~ wt").model, analysis(large, se=se).estimate) is None


def test_data_too_long_to_have_on_hand_gets_the_figures_that_it_would_in_memory(tmp_path):
    chance, rows = np.random.default_rng(0), 150_000
    data = pd.DataFrame({"x": chance.lognormal(size=rows), "z": chance.normal(size=rows)})
    data["g"], data["firm"] = chance.choice(list("abc"), rows), np.arange(rows) // 5
    data["y"] = data.x + chance.standard_t(5, rows) + chance.normal(size=rows)[data.firm]
    for number, part in enumerate([data[:9], data[9:70_001], data[70_001:]]):
        part.to_parquet(tmp_path / f"{number}.parquet")
    kept, streamed = (
        regtui.lm("y ~ g * x + poly(z, 2) * x", given, memory=room)
        for given, room in ((data, None), (tmp_path, 0))
    )
    assert not streamed._analysis.model.sample.whole
    for table in (
        regtui.Fit.tests,
        regtui.Fit.slopes,
        lambda fit: fit.means("g", by="x"),
        lambda fit: fit.validate(2),
    ):
        pd.testing.assert_frame_equal(table(streamed), table(kept), rtol=1e-7)
    visited = []
    for model in (kept._analysis.model, streamed._analysis.model):
        places = [None]
        for _ in range(EXTREMES + 5):
            places.append(influence.next_influential(model, places[-1], 1))
        visited.append(list(dict.fromkeys(model.sample.rows[places[1:]])))
    assert visited[1] == visited[0][:EXTREMES]
    assert streamed.notes() == kept.notes()
    assert "Rows of one firm" in kept.notes()[0]


@pytest.mark.parametrize(
    ("formula", "settings", "reason"),
    [
        ("mpg ~ hp", {}, ""),
        ("log(mpg) ~ wt", {}, "responses"),
        ("mpg ~ wt", {"weights": "hp"}, "weights"),
        ("mpg ~ wt", {"drop_rows": [1]}, "rows"),
        ("mpg ~ hp", {"where": "wt > 0", "let": {"z": "hp"}}, ""),
        ("mpg ~ wt", {"let": {"mpg": "2 * mpg"}}, "responses"),
    ],
)
def test_only_like_is_compared_with_like(formula, settings, reason):
    fit = regtui.lm("mpg ~ wt", "mtcars")
    other = fit.update(formula, **settings)
    assert mismatch(fit._analysis.model, other._analysis.model) == reason
    assert ("Lowest AIC" in regtui.compare(fit, other)) == (not reason)


def test_a_change_in_aic_is_given_only_on_the_same_rows():
    assert aic_change(analysis("mpg ~ wt").model, read_formula("mpg ~ wt + hp")) == pytest.approx(
        -9.37709016623
    )
    assert np.isnan(aic_change(analysis("mpg ~ wt").model, read_formula("mpg ~ wt + model")))
    assert np.isnan(aic_change(analysis("body_mass ~ 1", "penguins").model, read_formula("body_mass ~ sex")))


@pytest.mark.parametrize("effects", [["year"], ["year", "continent"]])
def test_a_wide_factor_is_tried_beside_absorbed_effects_without_its_dummies(effects, monkeypatch):
    data = regtui.load("gapminder")

    def aic(*factors):
        x = np.column_stack([data.gdpPercap / 1000, *(pd.get_dummies(data[name]) for name in factors)])
        b, _, rank, _ = np.linalg.lstsq(x, data.lifeExp, rcond=1e-9)
        return len(x) * np.log(np.sum((data.lifeExp - x @ b) ** 2)) + 2 * rank

    model = analysis(f"lifeExp ~ gdpPercap | {' + '.join(effects)}", "gapminder").model
    tried, refit = [], model.refit
    monkeypatch.setattr(model, "refit", lambda formula: tried.append(formula) or refit(formula))
    monkeypatch.setattr(comparison, "MOST_PRODUCTS_TRIED", 1000)
    assert aic_gain("country", model) == pytest.approx(aic(*effects, "country") - aic(*effects))
    assert [len(formula.terms) for formula in tried] == [1]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"se": "HC3"}, "row 8 has leverage 1"),
        ({"se": "HAC:11"}, "fewer lags than rows"),
        ({"se": "cluster:x1 > 0"}, "one cluster"),
        ({"se": "HC9"}, "not a kind of standard error"),
    ],
)
def test_robust_errors_that_do_not_exist_are_refused(settings, words):
    with pytest.raises(regtui.UserError, match=words):
        regtui.lm("y4 ~ x4", "anscombe", **settings)


def test_a_cluster_with_no_rows_is_not_counted():
    fit = analysis("lifeExp ~ year", "gapminder", where="continent != 'Asia'", se="cluster:continent")
    assert fit.estimate.df == 3


def test_too_few_clusters_give_no_overall_f():
    assert regtui.lm("mpg ~ wt + hp + qsec", "mtcars", se="cluster:cyl").glance().statistic.isna().all()


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda fit: fit.predict({"wt": 3, "cyl": 5}), "It knows 4, 6, 8"),
        (lambda fit: fit.predict({"cyl": 4}), "no value for wt"),
        (lambda fit: fit.predict({"wt": 0, "cyl": 4}), "infinite or undefined"),
        (lambda fit: fit.predict({"wt": 3, "cyl": 4}, "prediction"), "needs the new row's weight"),
        (lambda fit: fit.contrast("sqrt(log(wt)) = 0"), "root of a negative"),
        (lambda fit: fit.contrast("log(wt) = 0", "2 * log(wt) = 1"), "contradicts"),
        (lambda fit: fit.contrast("log(wt) > 0"), "is an equation"),
        (lambda fit: fit.means("wt"), "not a factor"),
        (lambda fit: fit.slopes("cyl"), "not a number"),
        (lambda fit: fit.anova(type=4), "no ANOVA of type 4"),
    ],
)
def test_a_question_with_no_answer_is_refused(ask, words):
    with pytest.raises(regtui.UserError, match=words):
        ask(regtui.lm("mpg ~ log(wt) + factor(cyl)", "mtcars", weights="qsec"))
