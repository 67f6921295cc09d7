"""Scoring a file, the error on rows held out, and stepwise selection."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.api.inputs import new_rows_for
from regtui.data.strings import FEW
from regtui.model.inference.validation import stepwise
from regtui.model.inference.validation.folds import plan_folds
from regtui.views.tables.validation import held_out_error


def flat(output):
    return " ".join(output.split())


def noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{i}" for i in range(columns))])


NEW = {"species": ["Adelie", "Emperor", "King", "King", None], "sex": ["male", "male", "?!", "male", "male"]}


def test_the_error_for_unseen_levels_lists_them_all_and_names_the_way_out():
    with pytest.raises(regtui.UserError) as caught:
        regtui.lm("body_mass ~ species + sex", "penguins").predict(NEW)
    assert "'?!' (1 row) of sex; 'Emperor' (1 row), 'King' (2 rows) of species" in caught.value.message
    assert "--unseen missing" in caught.value.hint


@pytest.mark.parametrize("formula", ["body_mass ~ species + sex", "body_mass ~ sex | species"])
def test_unseen_levels_can_be_given_no_prediction(formula):
    fit = regtui.lm(formula, "penguins")
    intercept, *_, male = regtui.lm("body_mass ~ species + sex", "penguins").tidy().estimate
    np.testing.assert_allclose(
        fit.predict(NEW, unseen="missing")[".fitted"], [intercept + male, *[np.nan] * 4]
    )
    with pytest.raises(regtui.UserError, match="'Emperor'"):
        fit.predict(NEW)


def test_a_file_is_scored_with_the_types_and_spelling_of_the_fit(tmp_path):
    (tmp_path / "fit.csv").write_text("v;x;y\n1.10;1,5;3\n1.10;2,5;5\n1.1;1,5;13\n1.1;2,5;15\nbeta;1,5;0\n")
    (tmp_path / "new.csv").write_text("v;x\n1.10;2,125\n")
    fit = regtui.lm("y ~ factor(v) + x", tmp_path / "fit.csv")
    assert list(fit.predict(tmp_path / "new.csv")[".fitted"]) == pytest.approx([4.25])


def test_a_file_in_parts_is_scored_part_by_part_in_order(tmp_path):
    cars = regtui.load("mtcars")
    for number, rows in enumerate([cars[:1], cars[1:20], cars[20:]]):
        rows.to_csv(tmp_path / f"{number}.csv", index=False)
    fit = regtui.lm("mpg ~ poly(wt, 2) + factor(cyl) + offset(hp / 100)", "mtcars", memory=0)
    scored = fit.predict(tmp_path)
    assert list(scored.model) == list(cars.model)
    np.testing.assert_allclose(scored[".fitted"], fit.augment()[".fitted"])


def test_a_named_column_may_be_given_through_those_that_it_is_made_from():
    fit = regtui.lm("mpg ~ power", "mtcars", let={"power": "hp / wt"})
    direct, made = (
        fit.show("predict", at=at).blocks[0].columns[".fitted"]
        for at in [(("power", "50"),), (("hp", "100"), ("wt", "2"))]
    )
    assert made == pytest.approx(direct)


def test_a_probability_outside_0_to_1_is_flagged():
    fit = regtui.lm("am ~ wt", "mtcars")
    assert list(fit.predict({"wt": [1.52, 3, 5.4]})[".outside"]) == [True, False, True]
    assert "cannot be a probability" in flat(fit.show("predict", at=(("wt", "5.4"),)))
    assert ".outside" not in regtui.lm("gear ~ wt", "mtcars").predict({"wt": 3})


def test_leave_one_out_is_the_error_of_refitting_without_each_row():
    found = regtui.lm("mpg ~ wt + factor(carb)", "mtcars", weights="qsec").validate(folds=32)
    assert list(found.method) == ["fitted", "leave-one-out", "folds"]
    assert list(found.nobs) == [32, 30, 30]  # two levels of carb have one row each
    np.testing.assert_allclose(found.iloc[1, 1:].astype(float), found.iloc[2, 1:].astype(float))


def test_new_rows_are_judged_where_they_have_a_response_and_a_prediction():
    fit = regtui.lm("log2(y) ~ x + g", {"x": [1, 2, 3, 4], "g": list("aabb"), "y": [2, 4, 8, 16]})
    new = {"x": [5, 6, 7, 8], "g": list("abbc"), "y": [64, 8, None, 1]}  # off by 1 and -3
    found = fit.validate(folds=2, new=new).iloc[-1]
    assert list(found) == ["new", 2, *map(pytest.approx, [5**0.5, 2, 1 - 10 / 4.5])]
    with pytest.raises(regtui.UserError, match="have no y"):
        fit.validate(new={"x": [1], "g": ["a"]})


@pytest.mark.parametrize("settings", [{"se": "cluster:country"}, {"time": "year", "unit": "country"}])
def test_one_row_is_not_left_out_where_rows_are_not_independent(settings):
    fit = regtui.lm("lifeExp ~ log(gdpPercap)", "gapminder", **settings)
    found = fit.validate()
    assert list(found.method) == ["fitted", "folds"]
    assert held_out_error(fit._analysis) == found.rmse[1]


def test_random_folds_are_even_and_keep_clusters_whole():
    model = regtui.lm("lifeExp ~ year", "gapminder", se="cluster:country")._analysis.model
    folds = plan_folds(model, 10).folds.of(model.on_hand).reshape(142, 12)
    assert (folds == folds[:, :1]).all()
    assert sorted(np.bincount(folds[:, 0])) == [14] * 8 + [15] * 2


def test_very_many_named_clusters_get_the_same_folds_whole_and_in_parts(tmp_path):
    firms = FEW + 1000  # more than stay Python strings, while each part has fewer
    data = noise(2 * firms, 1).assign(firm=[f"firm {row // 2}" for row in range(2 * firms)])
    (tmp_path / "parts").mkdir()
    for number, rows in enumerate([data[:firms], data[firms:]]):
        rows.to_csv(tmp_path / "parts" / f"{number}.csv", index=False)
    data.to_csv(tmp_path / "whole.csv", index=False)
    whole = regtui.lm("y ~ x0", tmp_path / "whole.csv", se="cluster:firm")
    in_parts = regtui.lm("y ~ x0", tmp_path / "parts", se="cluster:firm", memory=0)
    pd.testing.assert_frame_equal(whole.validate(), in_parts.validate())


def test_random_folds_do_not_depend_on_the_partitions(tmp_path):
    data = noise(500, 2)
    for number, rows in enumerate([data[:7], data[7:300], data[300:]]):
        rows.to_parquet(tmp_path / f"{number}.parquet")
    pd.testing.assert_frame_equal(
        regtui.lm("y ~ .", tmp_path, memory=0).validate(), regtui.lm("y ~ .", data).validate()
    )


def test_a_fold_that_cannot_be_fitted_is_counted_and_explained():
    said = flat(regtui.lm("mpg ~ factor(am)", "mtcars").show("validate", folds="am"))
    assert "could not be fitted" in said
    assert "no prediction in 32 rows" in said


@pytest.mark.parametrize(
    ("folds", "settings", "words"),
    [
        (1, {}, "from 2 to"),
        (2.5, {}, "whole number"),
        ("yeer", {}, "Did you mean 'year'"),
        ("pop", {}, "more than 1,000 values"),
        ("continent", {"time": "year"}, "overlap in year"),
    ],
)
def test_folds_that_make_no_sense_are_refused(folds, settings, words):
    with pytest.raises(regtui.UserError, match=words):
        regtui.lm("lifeExp ~ gdpPercap", "gapminder", **settings).validate(folds)


def test_on_pure_noise_only_a_selection_repeated_in_each_fold_shows_that_nothing_was_found():
    data = noise(100, 40)
    chosen = regtui.lm("y ~ .", data).step()
    honest, flattering = (fit.validate().iloc[-1] for fit in (chosen, regtui.lm(chosen.formula, data)))
    assert flattering.rmse < data.y.std() < honest.rmse
    assert "leave-one-out" not in list(chosen.validate().method)
    assert any("p-values are too small" in note for note in chosen.notes())
    assert not any("p-values" in note for note in chosen.update(". ~ x1").notes())


def test_selection_keeps_to_the_rows_that_are_complete_for_the_whole_formula():
    data = noise(60, 3).assign(y=lambda d: d.y + 3 * d.x0, x1=lambda d: d.x1.mask(d.index < 9))
    chosen = regtui.lm("y ~ x0 + poly(x1, 2) + x2", data).step("BIC")
    assert chosen.formula == "y ~ x0"
    pd.testing.assert_frame_equal(chosen.tidy(), regtui.lm("y ~ x0", data.dropna()).tidy())


@pytest.mark.parametrize("seed", range(12))
def test_sweeping_takes_the_path_that_refitting_takes(seed):
    chance = np.random.default_rng(seed)
    data = noise(60, 4, seed).assign(g=chance.choice(list("abcd"), 60), h=chance.choice(list("uv"), 60))
    data = data.assign(y=data.y + data.x0 * (data.g == "a"), total=data.x0 + data.x1, unit=data.index % 7)
    mains = ["x0", "x1", "x2", "x3", "g", "h", *(["total"] if seed % 2 else [])]
    crossed = [":".join(pair) for pair in combinations(mains[:6], 2) if chance.random() < 0.3]
    model = regtui.lm(
        f"y ~ {' + '.join(mains + crossed)}{'' if seed % 3 else ' | unit'}", data
    )._analysis.model
    swept, refitted = (stepwise._search(model, 2, way(model)) for way in (stepwise._Sweeps, stepwise._Refits))
    assert [step.rank for step in swept.path] == [step.rank for step in refitted.path]
    assert [step.rss for step in swept.path] == pytest.approx([step.rss for step in refitted.path])


def test_with_no_intercept_a_factor_gets_its_first_level_back_when_the_one_before_it_leaves():
    chosen = regtui.lm("mpg ~ 0 + factor(gear) + factor(cyl) + wt + drat + disp", "mtcars").step()
    assert chosen.formula == "mpg ~ factor(cyl) + wt - 1"
    assert chosen.glance().deviance[0] == pytest.approx(183.0586477)  # R's lm


def test_a_perfect_fit_cannot_be_stepped():
    with pytest.raises(regtui.UserError, match="fits perfectly"):
        regtui.lm("y ~ .", noise(5, 6)).step()


def test_trouble_in_every_part_of_a_file_is_counted(tmp_path):
    for number, rows in enumerate(["5,3\n4,1", "4,6\n7,3"]):
        (tmp_path / f"{number}.csv").write_text(f"cyl,wt\n{rows}\n")
    fit = regtui.lm("mpg ~ factor(cyl) + wt", "mtcars", memory=0)
    new = new_rows_for(fit._analysis.source, tmp_path)
    said = flat(fit.show("predict", new=new, unseen="missing"))
    assert "'5' (1 row), '7' (1 row) of factor(cyl)" in said
    assert "wt is outside the data (1.513 to 5.424) in 2 rows" in said


def test_new_rows_are_weighted_as_the_fit_is():
    found = regtui.lm("mpg ~ wt", "mtcars", weights="hp", counts="carb").validate("am", new="mtcars")
    np.testing.assert_allclose(found.iloc[-1, 1:].astype(float), found.iloc[0, 1:].astype(float))


def test_folds_follow_time_whatever_their_names():
    fit = regtui.lm(
        "lifeExp ~ gdpPercap", "gapminder", time="year", unit="country", let={"ago": "2020 - year"}
    )
    pd.testing.assert_frame_equal(fit.validate("ago"), fit.validate("year"))
    said = flat(fit.show("validate", folds="ago"))
    assert "The first, of 142 rows, is only learned from" in said
    assert "no prediction" not in said


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("settings", [{}, {"where": "hp < 250", "weights": "drat"}])
def test_counted_rows_are_dealt_into_the_folds_of_the_rows_repeated(memory, settings):
    cars = regtui.load("mtcars")
    formula, let = "mpg ~ ns(wt, 2) + typical + qsec + vs", {"typical": "ave(mpg, gear)"}
    counted = regtui.lm(formula, "mtcars", counts="carb - 1", let=let, memory=memory, **settings)
    repeated = regtui.lm(formula, cars.loc[cars.index.repeat(cars.carb - 1)], let=let, **settings)
    pd.testing.assert_frame_equal(counted.validate(), repeated.validate())
    pd.testing.assert_frame_equal(counted.step().validate(), repeated.step().validate())


def test_copies_too_many_to_write_out_stay_together():
    fit = regtui.lm("lifeExp ~ year", "gapminder", counts="pop")
    assert fit.validate().nobs.nunique() == 1
    assert "copies of a counted row stay together" in flat(fit.show("validate"))


def test_a_model_that_cannot_predict_many_rows_has_no_error_to_be_compared_by():
    assert np.isnan(held_out_error(regtui.lm("mpg ~ factor(hp)", "mtcars")._analysis))
