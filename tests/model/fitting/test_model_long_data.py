"""Long data takes other paths than short data: threads, blocks, sums by code. The algebra must still hold."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui import work
from regtui.data.columns import distinct
from regtui.model.absorb import absorbed

ROWS = work.LONG + 20_001


@pytest.fixture(scope="module")
def data():
    chance = np.random.default_rng(0)
    x, z, noise = chance.normal(size=(3, ROWS))
    # The codes of each factor fit in one byte, and those of their pairs do not.
    levels = {"g": 20, "k": 15, "h": 3, "site": 100}
    factors = {
        name: pd.Categorical([f"{code:02}" for code in range(size)])[chance.integers(size, size=ROWS)]
        for name, size in levels.items()
    }
    y = x + z * factors["h"].codes + factors["site"].codes / 50 + noise
    return pd.DataFrame({"y": y, "x": x, "far": z + 40, "w": chance.uniform(0.5, 2, ROWS), **factors})


def dummies(column):
    return pd.get_dummies(column, drop_first=True, dtype=float).to_numpy()


def by_algebra(x, data, weights):
    """The coefficients, their errors clustered by site, and the leverages."""
    root = np.sqrt(data[weights].to_numpy()) if weights else np.ones(ROWS)
    x, y = x * root[:, None], data.y.to_numpy() * root
    q, r = np.linalg.qr(x)
    b, inverse = np.linalg.solve(r, q.T @ y), np.linalg.inv(r)
    sums = pd.DataFrame(q * (y - x @ b)[:, None]).groupby(data.site.cat.codes).sum().to_numpy() @ inverse.T
    factor = 100 / 99 * (ROWS - 1) / (ROWS - x.shape[1])
    return b, np.sqrt(factor * (sums**2).sum(axis=0)), (q**2).sum(axis=1)


@pytest.mark.parametrize("weights", [None, "w"])
def test_a_long_fit_and_its_update_agree_with_the_written_out_design(data, weights):
    h = dummies(data.h)
    slopes = h * data.far.to_numpy()[:, None]
    x = np.column_stack([np.ones(ROWS), dummies(data.g), dummies(data.k), h, data.far, data.x, slopes])
    b, errors, leverage = by_algebra(x, data, weights)
    fresh = regtui.lm("y ~ g + k + h * far + x", data, weights=weights, se="cluster:site")
    updated = regtui.lm("y ~ g + k + h * far", data, weights=weights, se="cluster:site").update(". ~ . + x")
    for fit in fresh, updated:
        np.testing.assert_allclose(fit.tidy().estimate, b, rtol=1e-7, atol=1e-9)
        np.testing.assert_allclose(fit.tidy()["std.error"], errors, rtol=1e-7)
    np.testing.assert_allclose(fresh.augment()[".hat"], leverage, rtol=1e-7)


def test_every_figure_of_a_long_augment_agrees_with_its_definition(data):
    found = regtui.lm("y ~ x + far", data, weights="w", drop_rows=[8]).augment()
    kept = data.drop(index=7)
    w, x = kept.w.to_numpy(), np.column_stack([np.ones(ROWS - 1), kept.x, kept.far])
    q = np.linalg.qr(x * np.sqrt(w)[:, None])[0]
    y = kept.y.to_numpy() * np.sqrt(w)
    e, h, df = y - q @ (q.T @ y), (q**2).sum(axis=1), ROWS - 4
    variance = e @ e / df
    expected = {
        ".fitted": (y - e) / np.sqrt(w),
        ".se.fit": np.sqrt(variance * h / w),
        ".sigma": np.sqrt((e @ e - e**2 / (1 - h)) / (df - 1)),
        ".std.resid": e / np.sqrt(variance * (1 - h)),
        ".cooksd": e**2 * h / (3 * variance * (1 - h) ** 2),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-6, atol=1e-11, err_msg=name)


@pytest.mark.parametrize("most_cells", [0, absorbed.MOST_CELLS])
def test_absorbed_effects_agree_with_dummies_whether_or_not_columns_are_kept(data, most_cells, monkeypatch):
    monkeypatch.setattr(absorbed, "MOST_CELLS", most_cells)
    x = np.column_stack([data.x, data.far, np.ones(ROWS), dummies(data.g), dummies(data.k)])
    b, errors, _ = by_algebra(x, data, None)
    found = regtui.lm("y ~ x + far | g + k", data, se="cluster:site").tidy()
    np.testing.assert_allclose(found.estimate, b[:2], rtol=1e-8)
    np.testing.assert_allclose(found["std.error"], errors[:2], rtol=1e-8)


def test_neither_a_frame_nor_a_result_shares_memory_with_the_fit(data):
    x = data.x.to_numpy(copy=True)
    fit = regtui.lm("y ~ x", pd.DataFrame({"y": data.y, "x": x}, copy=False))
    x[:] = 0
    first = fit.augment()
    expected = first.copy()
    first.loc[:, ["x", ".resid", ".hat"]] = 0.0
    pd.testing.assert_frame_equal(fit.augment(), expected)
    np.testing.assert_array_equal(expected.x, data.x)


@pytest.mark.parametrize("seed", range(40))
def test_distinct_values_are_those_that_sorting_finds(seed):
    chance = np.random.default_rng(seed)
    size = chance.choice([0, 1, 30, 50_000])
    values = chance.integers(-5, chance.choice([5, 40, 10**6]), size) * chance.choice([1, 3, 0.25, 1e17])
    values = values.astype(float)
    values[chance.random(size) < chance.choice([0, 0.01, 1])] = chance.choice([np.nan, np.inf, -np.inf, 0.1])
    levels, codes = distinct(values)
    np.testing.assert_array_equal(levels, np.unique(values[~np.isnan(values)]))
    np.testing.assert_array_equal(np.append(levels, np.nan)[codes], values)
