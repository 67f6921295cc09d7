"""A cache may save work, and may never change an answer."""

import gc
import random
import weakref
from threading import Event

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui import work
from regtui.data.columns import Numbers
from regtui.engine import cache

CHOICES = {
    "formula": [
        "mpg ~ wt", "mpg ~ wt + hp", "hp ~ wt + mpg", "mpg ~ wt - 1", "log(mpg) ~ scale(wt) * factor(cyl)",
        "mpg ~ factor(carb) + wt", "mpg ~ wt + factor(carb) + wt:hp", "mpg ~ factor(carb):wt + gaps",
        "mpg ~ holes + wt", "mpg ~ gaps + wt", "mpg ~ wt:factor(cyl)", "mpg ~ poly(wt, 2) * factor(am)",
    ],
    "where": [None, "qsec > 16", "qsec < 20"],
    "weights": [None, "drat", "carb - 1"],
    "se": [None, "HC1", "cluster:gear"],
    "drop_rows": [None, [3], [4]],
}  # fmt: skip


@pytest.mark.parametrize("budget", [cache.USUAL, 50_000])
def test_a_chain_of_updates_gives_what_fresh_fits_give(budget, monkeypatch):
    monkeypatch.setattr(cache, "USUAL", budget)
    monkeypatch.setattr(cache, "LEAST", budget)
    data = regtui.load("mtcars")
    data = data.assign(gaps=data.disp.mask(data.index == 5), holes=data.disp.mask(data.index == 6))
    chance, fit = random.Random(2), regtui.lm("mpg ~ wt", data)
    settings = {name: options[0] for name, options in CHOICES.items()}
    for _ in range(200):
        name = chance.choice([*CHOICES, "formula", "formula"])
        settings[name] = chance.choice(CHOICES[name])
        fit = fit.update(**settings)
        fresh = regtui.lm(data=data, **settings | {"formula": fit.formula})
        pd.testing.assert_frame_equal(fit.tidy(), fresh.tidy(), rtol=1e-8)


@pytest.mark.parametrize("excluded", [0, 2, 4])
def test_long_data_with_rows_excluded_or_incomplete_gives_the_fit_of_the_rest(excluded):
    x, z, noise = np.random.default_rng(0).normal(size=(3, work.LONG + 50))
    data = pd.DataFrame({"x": x, "z": z, "y": x * z + noise, "g": noise > 1})
    formula, gone = "y ~ x * z + g:x + abs(z):g", [0, 40_000, 40_001, len(data) - 1]
    data.loc[gone[excluded:], "y"] = np.nan
    fit = regtui.lm(formula, data, drop_rows=[row + 1 for row in gone[:excluded]])
    rest = regtui.lm(formula, data.drop(gone))
    rows = fit.augment()
    pd.testing.assert_frame_equal(rows.drop(columns=".row"), rest.augment().drop(columns=".row"))
    np.testing.assert_allclose(*(each.update(". ~ x").augment()[".hat"] for each in (fit, rest)))
    pd.testing.assert_frame_equal(fit.augment(), rows)  # worked out again, after the other model's turn


def test_later_changes_to_a_frame_reach_new_fits_and_not_old_ones():
    data = pd.DataFrame({"x": [0.0, 1, 2, 3], "z": [0.0, 1, 0, 1], "y": [1.0, 4, 5, 8]})  # y = 1 + 2x + z
    fit = regtui.lm("y ~ x", data)
    data.loc[:, "y"] = data.y * 10
    data.iloc[:, 1] = data.z * 2
    np.testing.assert_allclose(fit.update(". ~ . + z").tidy().estimate, [1, 2, 1])
    np.testing.assert_allclose(regtui.lm("y ~ x + z", data).tidy().estimate, [10, 20, 5])


def test_changes_to_the_array_under_a_frame_do_not_reach_a_fit():
    array = np.array([[0.0, 1], [1, 3], [2, 5], [3, 8]])
    fit = regtui.lm("y ~ x", pd.DataFrame(array, columns=["x", "y"], copy=False))
    array[:] = 0
    np.testing.assert_allclose(fit.augment()[".fitted"], [0.8, 3.1, 5.4, 7.7])


def test_changes_to_a_result_do_not_reach_the_fit():
    fit = regtui.lm("y ~ x", {"x": [0.5, 1.5, 2.5, 3.5], "y": [1, 3, 5, 8]})
    first = fit.augment()
    first.loc[:, ["x", ".fitted"]] = 0.0
    np.testing.assert_allclose(
        fit.augment()[["x", ".fitted"]].T, [[0.5, 1.5, 2.5, 3.5], [0.8, 3.1, 5.4, 7.7]]
    )


def test_a_fit_that_is_let_go_frees_its_data_without_the_cycle_collector():
    gc.disable()
    try:
        fit = regtui.lm("mpg ~ wt", "mtcars", se="HC3").update(". ~ . + hp")
        fit.summary()
        column = weakref.ref(fit._analysis.source.column("wt"))
        del fit
        assert column() is None
    finally:
        gc.enable()


def test_an_update_of_a_setting_keeps_the_coefficients_in_their_order():
    fit = regtui.lm("mpg ~ (wt + poly(hp, 2)):factor(cyl)", "mtcars")
    assert list(fit.update(se="HC1").tidy().term) == list(fit.tidy().term)


def test_cancelled_work_stops_and_leaves_the_caches_sound():
    fit, stop = regtui.lm("y ~ 1", {"x": [0, 1, 2, 3], "y": [1, 3, 5, 8]}), Event()
    stop.set()
    with work.cancellable(stop), pytest.raises(work.Cancelled):
        fit.update("y ~ x")
    np.testing.assert_allclose(fit.update("y ~ x").tidy().estimate, [0.8, 2.3])


def test_spread_keeps_order_nests_and_passes_on_a_fault():
    assert work.spread(lambda n: sum(work.spread(abs, range(n))), range(6)) == [0, 0, 1, 3, 6, 10]
    with pytest.raises(ZeroDivisionError):
        work.spread(lambda n: 1 / n, [2, 1, 0, 3])


def test_excluding_rows_one_by_one_from_long_data_gives_what_fresh_fits_give():
    x, noise = np.random.default_rng(0).normal(size=(2, work.LONG + 5000))
    data = pd.DataFrame({"x": x, "y": x + noise, "g": pd.Categorical(np.arange(len(x)) % 7)})
    fit, gone = regtui.lm("y ~ x + scale(x^2):I(x > 0) + g", data, where="x < 3"), []
    for row in (70_000, 1, 70_001, len(data)):
        gone.append(row)
        fresh = regtui.lm(fit.formula, data.drop(np.array(gone) - 1), where="x < 3")
        pd.testing.assert_frame_equal(fit.update(drop_rows=gone).tidy(), fresh.tidy(), rtol=1e-9)


def test_excluding_the_lowest_row_of_long_data_uncovers_a_code_for_missing():
    x = np.random.default_rng(0).normal(size=work.LONG + 50)
    x[:3] = -5000.5, -999, -999
    fit = regtui.lm("y ~ x", {"x": x, "y": np.arange(len(x))})
    with pytest.raises(regtui.UserError, match="-999"):
        fit.update(drop_rows=[1])


def test_long_data_keeps_products_apart_by_weights_and_by_group():
    x, noise, w = np.random.default_rng(0).uniform(size=(3, 2 * work.LONG + 50))
    data = pd.DataFrame({"x": np.rint(2 * x), "y": np.rint(x + noise), "w": w, "g": np.arange(len(x)) % 2})
    fit = regtui.lm("y ~ x - 1", data)
    pd.testing.assert_frame_equal(
        fit.update(weights="w").tidy(), regtui.lm(fit.formula, data, weights="w").tidy()
    )
    slopes = [own.x @ own.y / (own.x @ own.x) for _, own in data.groupby("g")]
    np.testing.assert_allclose(fit.each(column="g").tidy().estimate, slopes)


@pytest.mark.parametrize("weights", [None, "drat"])
@pytest.mark.parametrize("added", ["qsec", "I(qsec > 18)", "wt:qsec"])
def test_one_more_column_gives_what_a_fresh_fit_gives(added, weights):
    formula = "mpg ~ wt * factor(cyl) + factor(carb):hp + factor(carb)"
    fresh = regtui.lm(f"{formula} + {added}", "mtcars", weights=weights)
    updated = regtui.lm(formula, "mtcars", weights=weights).update(f"{formula} + {added}")
    pd.testing.assert_frame_equal(updated.tidy(), fresh.tidy(), rtol=1e-8)


@pytest.mark.parametrize("row", [0, 65_535, 65_536, 69_999])
def test_a_copied_column_knows_of_an_odd_value_wherever_it_stands(row):
    source = np.zeros(70_000, np.float32)
    source[row] = -3
    assert Numbers.copied(source, "number", False).ends == (-3, 0)
    for odd in (np.nan, np.inf, -np.inf):
        source[row] = odd
        assert not Numbers.copied(source, "number", False).finite
