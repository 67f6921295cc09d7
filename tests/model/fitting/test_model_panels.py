"""Absorbed effects against the dummies written out, and clusters and Newey–West against their definitions."""

import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data import budget
from regtui.errors import UserError
from regtui.model.absorb import absorbed, pairs, schur
from regtui.model.inference import clusters, serial


def panel(shape, seed=0, workers=90, years=6):
    chance = np.random.default_rng(seed)
    worker, year = np.divmod(np.arange(workers * years), years)
    moves = (chance.random(len(year)) < 0.15).reshape(workers, years).cumsum(axis=1).ravel()
    firm = {
        "random": chance.integers(0, 25, len(year)),
        "chain": (worker + (year > 2)) // 2,
        "movers": (worker // 3 + moves) % 30,
        "islands": worker // 30 * 10 + chance.integers(0, 10, len(year)),
    }[shape]
    x, z, noise = chance.normal(size=(3, len(year)))
    data = pd.DataFrame({"worker": worker, "firm": firm, "year": year, "x": x + firm / 9, "z": z + year})
    data = data.assign(y=data.x - z + np.sin(worker) + np.cos(firm) + noise, region=worker // 20)
    data = data.assign(w=chance.uniform(0.2, 5, len(year)), g=chance.choice(list("abcdefg"), len(year)))
    return data[chance.random(len(year)) < 0.7].reset_index(drop=True)


def groups_of(data, term):
    return data.groupby(term.split("^")).ngroup().to_numpy()


def without_singletons(data, effects):
    while True:
        codes = [groups_of(data, effect) for effect in effects]
        alone = np.any([np.bincount(own)[own] == 1 for own in codes], axis=0)
        if not alone.any():
            return data
        data = data[~alone]


def dummies(data, effects):
    return np.hstack([pd.get_dummies(groups_of(data, effect)).to_numpy(float) for effect in effects])


@pytest.mark.parametrize("seed", range(40))
def test_absorbing_gives_the_model_with_the_dummies_written_out(seed, monkeypatch):
    monkeypatch.setattr(pairs, "FIRST_EDGES", 16)
    pick = random.Random(seed)
    whole = panel(pick.choice(["random", "chain", "movers", "islands"]), seed)
    whole = whole.sample(frac=1, random_state=seed, ignore_index=True) if seed % 2 else whole
    effects = pick.sample(["worker", "firm", "year", "region^year", "g"], pick.choice([1, 2, 2, 3, 4]))
    weights = pick.choice([None, "w"])
    fit = regtui.lm(f"y ~ x * z | {' + '.join(effects)}", whole, weights=weights)

    data = without_singletons(whole, effects)
    root = np.sqrt(data.w.to_numpy()) if weights else np.ones(len(data))
    d, y = root[:, None] * dummies(data, effects), root * data.y.to_numpy()
    x = np.column_stack([root[:, None] * np.column_stack([data.x, data.z, data.x * data.z]), d])
    inverse, df = np.linalg.pinv(x, 1e-10), len(data) - np.linalg.matrix_rank(x)
    e = y - x @ inverse @ y
    within = y - d @ np.linalg.pinv(d, 1e-10) @ y
    total = np.sum((y - root * np.average(data.y, weights=root**2)) ** 2)
    tidy, glance, rows = fit.tidy(), fit.glance().iloc[0], fit.augment()
    assert (glance.nobs, glance["df.residual"], list(rows[".row"])) == (len(data), df, list(data.index + 1))
    np.testing.assert_allclose(tidy.estimate, (inverse @ y)[:3], 1e-9)
    np.testing.assert_allclose(tidy["std.error"], np.sqrt(e @ e / df) * np.linalg.norm(inverse[:3], axis=1))
    np.testing.assert_allclose(glance["r.squared"], 1 - e @ e / total)
    np.testing.assert_allclose(glance["within.r.squared"], 1 - e @ e / (within @ within))
    np.testing.assert_allclose(rows[".resid"], e / root, atol=1e-8)
    np.testing.assert_allclose(rows[".hat"], np.sum(x * inverse.T, axis=1), atol=1e-8)
    predicted = fit.predict(data)
    np.testing.assert_allclose(predicted[".fitted"], rows[".fitted"], atol=1e-8)
    np.testing.assert_allclose(predicted[".se.fit"], rows[".se.fit"], 1e-6)

    listed = fit.effects().set_index(["effect", "level"]).estimate
    levels = {effect: data[effect.split("^")].astype(str).agg("_".join, axis=1) for effect in effects}
    summed = sum(listed[effect][levels[effect]].to_numpy() for effect in effects)
    slopes = np.column_stack([data.x, data.z, data.x * data.z]) @ tidy.estimate
    np.testing.assert_allclose(summed + slopes, rows[".fitted"], atol=1e-7)


@pytest.mark.parametrize("limits", [{}, {"MOST_PRODUCTS": 0}, {"MOST_OPERATIONS": -1}])
def test_every_way_of_solving_a_long_chain_reaches_the_same_slope(limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(schur, name, value)
    data = without_singletons(panel("chain", workers=400), ["worker", "firm"])
    x = np.column_stack([data.x, dummies(data, ["worker", "firm"])])
    slope = regtui.lm("y ~ x | worker + firm", data).tidy().estimate[0]
    assert slope == pytest.approx(np.linalg.lstsq(x, data.y, 1e-10)[0][0], 1e-10)


def test_failing_to_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(schur, "MOST_STEPS", 3)
    with pytest.raises(regtui.UserError, match="did not converge"):
        regtui.lm("y ~ x | worker + firm", panel("chain"))


def test_with_many_levels_leverage_is_missing_and_the_rank_counts_components(monkeypatch):
    monkeypatch.setattr(absorbed, "MOST_LEVELS", 10)
    monkeypatch.setattr(absorbed, "MOST_RANKED", 10)
    effects = ["worker", "firm", "year"]
    data = without_singletons(panel("islands"), effects)
    fit = regtui.lm("y ~ x | worker + firm + year", data)
    assert fit.glance()["df.residual"][0] == len(data) - 1 - np.linalg.matrix_rank(dummies(data, effects))
    assert fit.augment()[[".hat", ".cooksd", ".sigma"]].isna().all(axis=None)
    with pytest.raises(regtui.UserError, match="leverage"):
        fit.update(se="HC3")


def test_what_the_effects_explain_is_missing_and_changes_nothing_else():
    data = panel("movers").assign(born=lambda d: 1950 + d.worker % 17 / 3)
    tidy = regtui.lm("y ~ born + x + I(year - born) | worker + year + firm", data).tidy()
    plain = regtui.lm("y ~ x | worker + year + firm", data).tidy()
    assert list(tidy.estimate.isna()) == [True, False, True]
    np.testing.assert_allclose(tidy.iloc[1, 1:].astype(float), plain.iloc[0, 1:].astype(float))


def test_effects_alone_are_a_model():
    data = without_singletons(panel("random"), ["worker"])
    fit = regtui.lm("y ~ 1 | worker", data, se="cluster:firm")
    assert fit.tidy().empty
    np.testing.assert_allclose(fit.augment()[".fitted"], data.groupby("worker").y.transform("mean"))
    assert "Absorbed" in str(fit.summary())


def test_levels_that_no_row_links_get_no_prediction():
    fit = regtui.lm("y ~ x | worker + firm", panel("islands"))
    fitted = fit.predict({"x": [0, 0], "worker": [3, 3], "firm": [5, 25]})[".fitted"]
    assert list(fitted.isna()) == [False, True]


def clustered(scores, data, ways):
    together = np.any([np.equal.outer(*[groups_of(data, way)] * 2) for way in ways], axis=0)
    fewest = min(groups_of(data, way).max() + 1 for way in ways)
    return scores.T @ together @ scores * fewest / (fewest - 1) * (len(data) - 1), fewest - 1


@pytest.mark.parametrize(
    ("effects", "ways", "counted"),
    [
        ([], ["worker", "firm"], 3),
        ([], ["firm^year"], 3),
        ([], ["worker", "firm", "g"], 3),
        (["worker"], ["region"], 2 + 1),
        (["worker", "year"], ["worker", "firm"], 2 + 6),
        (["worker", "region^year"], ["worker"], 2 + 30),
        (["year"], ["firm"], 2 + 6),
    ],
)
def test_clusters_follow_fixest(effects, ways, counted):
    data = without_singletons(panel("random", 3), effects or ["year"])
    bar = f" | {' + '.join(effects)}" if effects else ""
    fit = regtui.lm(f"y ~ x + z{bar}", data, se="cluster:" + "+".join(ways))
    x = np.column_stack([data.x, data.z, dummies(data, effects) if effects else np.ones(len(data))])
    inverse = np.linalg.pinv(x, 1e-10)
    meat, df = clustered((inverse[:2] * (data.y - x @ inverse @ data.y).to_numpy()).T, data, ways)
    assert fit._analysis.estimate.df == df
    np.testing.assert_allclose(fit.tidy()["std.error"][-2:], np.sqrt(meat.diagonal() / (len(data) - counted)))


def test_a_covariance_that_is_not_positive_definite_is_repaired_and_says_so():
    data = panel("random")
    fit = regtui.lm("y ~ x + g", data, se="cluster:year + region")
    x = np.column_stack([np.ones(len(data)), data.x, dummies(data, ["g"])[:, 1:]])
    inverse = np.linalg.pinv(x)
    meat, _ = clustered((inverse * (data.y - x @ inverse @ data.y).to_numpy()).T, data, ["year", "region"])
    values, vectors = np.linalg.eigh(meat / (len(data) - 8))
    assert values[0] < 0
    np.testing.assert_allclose(fit.tidy()["std.error"], np.sqrt(vectors**2 @ values.clip(min=0)))
    assert "not positive definite" in str(fit.summary())


@pytest.mark.parametrize("lags", [0, 2, 9])
def test_newey_west_follows_time_and_stays_within_a_unit(lags):
    data = panel("random").sample(frac=1, random_state=0)
    fit = regtui.lm("y ~ x + g", data, se=f"HAC:{lags}", time="year", unit="worker")
    x = np.column_stack([np.ones(len(data)), data.x, dummies(data, ["g"])[:, 1:]])
    inverse, year, worker = np.linalg.pinv(x), data.year.to_numpy(), data.worker.to_numpy()
    e = data.y.to_numpy() - x @ inverse @ data.y
    apart = np.where(np.equal.outer(worker, worker), np.abs(np.subtract.outer(year, year)), np.inf)
    variance = (inverse * e) @ (1 - apart / (lags + 1)).clip(min=0) @ (inverse * e).T
    np.testing.assert_allclose(fit.tidy()["std.error"], np.sqrt(variance.diagonal() * len(e) / (len(e) - 8)))
    steps = np.sum(np.subtract.outer(e, e)[apart == 1] ** 2) / 2
    assert fit.tests().set_index("test").statistic["durbin-watson"] == pytest.approx(steps / (e @ e))


def test_newey_west_refuses_rows_whose_dates_are_out_of_order():
    data = panel("random")[:50].assign(day=pd.date_range("2020-01-01", periods=50))
    expected = regtui.lm("y ~ x", data, se="HAC:3").tidy()
    pd.testing.assert_frame_equal(regtui.lm("y ~ x", data[::-1], se="HAC:3").tidy(), expected)
    shuffled = data.sample(frac=1, random_state=0)
    with pytest.raises(regtui.UserError, match="--time day"):
        regtui.lm("y ~ x", shuffled, se="HAC:3")
    pd.testing.assert_frame_equal(regtui.lm("y ~ x", shuffled, se="HAC:3", time="day").tidy(), expected)


def test_newey_west_refuses_times_too_irregular_to_have_neighbours():
    data = panel("random")[:50].assign(second=np.arange(50) ** 3)
    with pytest.raises(regtui.UserError, match=r"rank\(second\)"):
        regtui.lm("y ~ x", data, se="HAC:3", time="second")


@pytest.mark.parametrize(
    ("right", "lost"),
    [
        ("educ + x + factor(worker)", ["educ"]),
        ("factor(worker) + educ", ["educ"]),
        ("I(region > 1) + x + factor(worker)", ["I(region > 1)TRUE"]),
        ("educ:I(region > 1) + factor(worker)", ["educ:I(region > 1)FALSE", "educ:I(region > 1)TRUE"]),
        ("educ + factor(worker) | year", ["educ"]),
        ("I(region > 1) + factor(region)", ["factor(region)4"]),  # few levels, so the later one, as in R
    ],
)
def test_what_a_factor_explains_is_the_one_that_is_aliased(right, lost):
    tidy = regtui.lm(f"y ~ {right}", panel("random").assign(educ=lambda d: d.worker % 7 + 0.5)).tidy()
    assert list(tidy.term[tidy.estimate.isna()]) == lost


@pytest.mark.parametrize("lags", [3, 47, 48, 300])
def test_newey_west_with_wide_factors_is_the_same_at_any_lags(lags, monkeypatch):
    monkeypatch.setattr(serial, "MOST_CHUNKS", 5)
    data = panel("random")
    tidy = regtui.lm("y ~ g + factor(firm) + g:x", data, se=f"HAC:{lags}").tidy()
    g, firm = dummies(data, ["g"]), dummies(data, ["firm"])
    x = np.column_stack([np.ones(len(data)), g[:, 1:], firm[:, 1:], g * data.x.to_numpy()[:, None]])
    inverse, apart = np.linalg.pinv(x), np.abs(np.subtract.outer(range(len(x)), range(len(x))))
    scores = inverse * (data.y.to_numpy() - x @ inverse @ data.y)
    variance = scores @ (1 - apart / (lags + 1)).clip(min=0) @ scores.T
    np.testing.assert_allclose(tidy["std.error"] ** 2, variance.diagonal() * len(x) / (len(x) - len(tidy)))


def test_a_later_effect_is_zero_at_the_first_level_of_each_connected_group():
    effects = regtui.lm("y ~ x | worker + firm", panel("islands")).effects()
    firms = effects[effects.effect == "firm"]
    assert list(firms.level[firms.estimate == 0]) == ["0", "10", "20"]


def test_nesting_is_judged_on_all_the_rows(monkeypatch):
    data = panel("random").sort_values("worker")
    data.loc[data.index[-1], "region"] = 0  # one worker changes region, in the last row
    expected = regtui.lm("y ~ x | worker", data, se="cluster:region")._analysis
    assert expected.estimate.parameters == expected.model.rank
    monkeypatch.setattr(clusters, "GLANCE", 20)
    assert (
        regtui.lm("y ~ x | worker", data, se="cluster:region")._analysis.estimate.parameters
        == expected.model.rank
    )


@pytest.mark.parametrize(
    ("formula", "se", "words"),
    [
        ("y ~ x + g | worker", "classical", "7 columns and 1,000 absorbed .* g alone makes 6: absorb it"),
        ("y ~ x * z * w", "cluster:worker", "8 columns and 1,000 clusters .* or larger clusters"),
    ],
)
def test_sums_for_more_levels_than_memory_holds_are_refused_with_a_way_out(formula, se, words, monkeypatch):
    data = panel("random", workers=1000, years=20)
    monkeypatch.setattr(budget, "ALWAYS_FITS", 0)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100_000))
    assert len(regtui.lm("y ~ x | worker", data, se=se).tidy()) == 1
    with pytest.raises(UserError, match=words):
        regtui.lm(formula, data, se=se).tidy()
