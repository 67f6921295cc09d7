"""However the rows are cut into files, and whether or not they are kept, every answer is the same."""

import random

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data.origin import Origin
from regtui.engine.executors import Executor
from regtui.model.design.rows import on_hand
from regtui.session.state import State
from regtui.session.workspace import Workspace

ROWS = 240
TERMS = [
    "x", "z", "gaps", "g", "late", "firm", "x * g", "z:late", "I(x > 0)", "factor(year)", "poly(x, 2)",
    "ns(z, 3)", "scale(gaps)", "cut(x, 3)", "stamp", "x + near", "x + z + sum", "C(g, contr.sum)",
    "offset(z)", "i(year, z, ref = 2002)", "level + firm", "stamp + I(stamp^2)",
]  # fmt: skip
SETTINGS = {
    "se": ["classical", "classical", "HC1", "HC3", "HAC:7", "cluster:firm", "cluster:firm + year"],
    "where": [None, None, "z < 1", "x > median(x) - 1", "year > 2000"],
    "weights": [None, None, "w"],
    "counts": [None, None, None, "seen"],
    "drop_rows": [None, [1, 100, ROWS]],
}


def table(seed):
    chance = np.random.default_rng(seed)
    x, z, noise, other = chance.normal(size=(4, ROWS))
    firm, year = chance.integers(0, 14, ROWS), np.sort(chance.integers(2000, 2006, ROWS))
    data = pd.DataFrame({"x": x, "z": z, "year": year, "near": x + 1e-4 * other, "sum": x + 2 * z})
    return data.assign(
        y=x + firm / 5 + noise * (1 + abs(z)),
        gaps=np.where(chance.random(ROWS) < 0.1, np.nan, other),
        g=chance.choice(list("abc"), ROWS),
        late=np.where(np.arange(ROWS) < 200, chance.choice(list("mn"), ROWS), "a"),
        firm=[f"f{code}" for code in firm],
        level=firm**2 / 7,
        person=chance.integers(0, 90, ROWS),
        stamp=1.7e9 + 60.0 * np.arange(ROWS),
        w=chance.uniform(0.2, 3, ROWS) * (chance.random(ROWS) > 0.05),
        seen=chance.integers(0, 4, ROWS),
    )


def in_parts(data, edges, folder):
    for part, (start, stop) in enumerate(zip([0, *edges], [*edges, len(data)], strict=True)):
        data[start:stop].to_parquet(folder / f"{part:02}.parquet", index=False)
    return folder


def answers(formula, data, **settings):
    try:
        fit = regtui.lm(formula, data, **settings)
        quartiles = fit._analysis.model.residual_quartiles()
        return [fit.tidy(), fit.glance(), fit.augment(), fit.anova(2), fit.tests(), pd.DataFrame(quartiles)]
    except regtui.UserError as error:
        return error.message


def assert_same(found, expected):
    if isinstance(expected, str) or isinstance(found, str):
        assert found == expected
        return
    for first, second in zip(found, expected, strict=True):
        numbers = second.select_dtypes("number").columns
        assert first.drop(columns=numbers).astype(str).equals(second.drop(columns=numbers).astype(str))
        for name in numbers:
            floor = 1e-7 * np.nan_to_num(second[name].abs().to_numpy(float), posinf=0).max(initial=1e-5)
            np.testing.assert_allclose(first[name].astype(float), second[name].astype(float), 1e-5, floor)


@pytest.mark.parametrize("seed", range(60))
def test_no_partitioning_changes_an_answer(seed, tmp_path):
    pick, data = random.Random(seed), table(seed % 4)
    formula = "y ~ " + " + ".join(pick.sample(TERMS, pick.choice([1, 2, 3])))
    formula += pick.choice(["", "", "", " - 1", " | firm", " | person + firm", " | person + g^year + firm"])
    settings = {name: pick.choice(options) for name, options in SETTINGS.items()}
    folder = in_parts(data, sorted(pick.sample(range(1, ROWS), pick.choice([1, 3, 9]))), tmp_path)
    assert_same(answers(formula, folder, memory=0, **settings), answers(formula, data, **settings))


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("y ~ log(x)", {}, "infinite or undefined in"),
        ("y ~ x", {"weights": "z"}, "is negative in"),
        ("y ~ x", {"counts": "w"}, "not a whole number"),
        ("y ~ x", {"where": "x > 99"}, "No row passes"),
        ("y ~ x + late", {"where": "late == 'a'"}, "only one level"),
        ("y ~ xx", {}, "no column named 'xx'"),
    ],
)
def test_an_error_tells_of_all_the_rows(formula, settings, words, tmp_path):
    data = table(0)
    expected = answers(formula, data, **settings)
    assert words in expected
    assert answers(formula, in_parts(data, [2, 90], tmp_path), memory=0, **settings) == expected


@pytest.fixture
def passes(monkeypatch):
    """The partitions that each pass reads."""
    read, original = [], Executor._results

    def recorded(self, scan, task):
        read.append(len(scan.source.partitions if scan.partitions is None else scan.partitions))
        return original(self, scan, task)

    monkeypatch.setattr(Executor, "_results", recorded)
    return read


def analysis(folder, formula, **settings):
    return Workspace(memory=0).analyse(State(Origin(str(folder)), formula, **settings))


def test_a_fit_takes_one_pass_and_its_residuals_one_more(tmp_path, passes):
    folder = in_parts(table(0), [150, 200], tmp_path)
    model = analysis(folder, "y ~ x * g + gaps").model
    assert passes == [3]
    model.residual_quartiles(), model.cooks_distance
    assert passes == [3, 3]


def test_a_filter_on_a_folders_key_skips_the_other_folders(tmp_path, passes):
    data = table(0)
    data.to_parquet(tmp_path, partition_cols=["year"], index=False)
    model = analysis(tmp_path, "y ~ x", where="x < 1 & year >= 2004").model
    assert (model.n, passes) == (len(data.query("x < 1 and year >= 2004")), [2])


def test_all_the_groups_share_each_pass(tmp_path, passes):
    data = table(1)
    folder = in_parts(data, [100, 200], tmp_path)
    groups = analysis(folder, "y ~ scale(x) + z | person", se="HC1", each="g").groups
    shared = len(passes)
    analysis(folder, "y ~ scale(x) + z | person", se="HC1").estimate  # noqa: B018
    assert shared <= len(passes) - shared + 2  # two to find the groups
    for level, group in groups:
        alone = regtui.lm("y ~ scale(x) + z | person", data[data.g == level], se="HC1").tidy()
        np.testing.assert_allclose(group.estimate.errors, alone["std.error"])
        assert sum(group.model.stream(lambda rows: rows.size)) == group.model.n


def test_the_rows_on_hand_are_a_sample_and_the_true_extremes(tmp_path, monkeypatch):
    monkeypatch.setattr(on_hand, "ROWS_ON_HAND", 300)
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    data = pd.DataFrame({"x": x, "y": x + noise, "other": np.arange(5000.0)})
    model = analysis(in_parts(data, [7, 3000], tmp_path), "y ~ x").model
    e = data.y - np.polyval(np.polyfit(x, data.y, 1), x)
    assert (model.n, model.sample.whole, model.sample.drawn.sum()) == (5000, False, 300)
    assert {*np.argsort(-abs(e))[:20], *np.argsort(-abs(x))[:20]} <= set(model.sample.rows)
    np.testing.assert_allclose(model.residuals, e[model.sample.rows], atol=1e-10)
    np.testing.assert_array_equal(model.sample.column("other").values, model.sample.rows)
    np.testing.assert_allclose(model.residual_quartiles(), np.quantile(e, [0, 0.25, 0.5, 0.75, 1]))
    np.testing.assert_allclose(regtui.lm("y ~ x", tmp_path, memory=0).augment()[".resid"], e, atol=1e-10)


def test_a_level_in_two_clusters_is_noticed_although_each_file_has_it_in_one(tmp_path):
    data = table(0).assign(half=np.arange(ROWS) // 60)
    settings = {"formula": "y ~ x | firm", "se": "cluster:half"}
    folder = in_parts(data, [60, 120, 180], tmp_path)
    assert_same(answers(data=folder, memory=0, **settings), answers(data=data, **settings))


@pytest.mark.parametrize("rows", [[0, 1], [ROWS - 2, ROWS - 1]])
def test_a_code_for_missing_is_found_in_any_file(rows, tmp_path):
    data = table(0)
    data.loc[rows, "x"] = -999
    assert "code for missing" in answers("y ~ x", in_parts(data, [100, 200], tmp_path), memory=0)


def test_a_filter_that_learns_skips_no_folder_by_what_the_keys_alone_would_teach(tmp_path):
    data = table(0)
    data = data[(data.year > 2003) | (data.index % 20 == 0)]
    data.to_parquet(tmp_path, partition_cols=["year"], index=False)
    model = analysis(tmp_path, "y ~ x", where="year < mean(year)").model
    assert model.n == np.count_nonzero(data.year < data.year.mean())


def test_a_glimpse_gives_a_model_that_is_marked_and_keeps_the_settings(tmp_path):
    data = table(0)
    settings = {"let": (("twice", "2 * x"),), "where": "z < 1", "excluded": frozenset([2, 3]), "se": "HC1"}
    exact = analysis(in_parts(data, [100], tmp_path), "y ~ twice + g", **settings)
    quick = exact.sampled()
    assert (quick.approximate, exact.approximate) == (True, False)
    np.testing.assert_allclose(quick.estimate.errors, exact.estimate.errors)  # so few rows are all glimpsed


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_newey_west_checks_the_order_of_dates_across_files(tmp_path, order):
    draw = np.random.default_rng(4)
    rows = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=90), "y": draw.normal(size=90)})
    for number, part in enumerate(order):
        rows[30 * part : 30 * part + 30].to_parquet(tmp_path / f"{number}.parquet")
    if order == (0, 1, 2):
        assert regtui.lm("y ~ 1", tmp_path, se="HAC:2", memory=0).glance()["nobs"][0] == 90
    else:
        with pytest.raises(regtui.UserError, match="day is out of order"):
            regtui.lm("y ~ 1", tmp_path, se="HAC:2", memory=0)
