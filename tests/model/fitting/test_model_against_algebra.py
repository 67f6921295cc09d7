"""Random models on awkward data against the textbook's dense algebra, written out here.

Blocks and thresholds are made tiny, so that a few hundred rows and a dozen levels take the paths of a million
rows and of thousands of levels.
"""

import random

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.model.design import matrix as design
from regtui.model.inference import clusters
from regtui.model.solve import elimination

TERMS = [
    "x", "z", "gaps", "year", "near", "sum", "one", "firmwide", "f", "g", "firm", "site", "sector",
    "x * z", "x * f", "f * g", "g / x", "firm * z", "x:site", "x:z:f", "f:g", "site * f", "sector + firm",
    "x + near", "x + z + sum", "year + square", "site / (x:z)",
]  # fmt: skip
FACTORS = {"f": 3, "g": 4, "firm": 12, "site": 6, "group": 40}


@pytest.fixture(autouse=True)
def tiny_thresholds(monkeypatch):
    monkeypatch.setattr(design, "BLOCK_ROWS", (50, 70))
    monkeypatch.setattr(elimination, "FEWEST", 4)
    monkeypatch.setattr(clusters, "MOST_SUMS", 1000)


def awkward(rows, chance):
    data = pd.DataFrame({name: chance.integers(0, levels, rows) for name, levels in FACTORS.items()})
    data.loc[(data.f == 1) & (data.g == 2), "g"] = 0  # an empty cell
    x, z, noise = chance.normal(size=(3, rows))
    year = chance.integers(1990, 2020, rows)
    data = data.assign(x=x, z=z, near=x + 1e-4 * chance.normal(size=rows), sum=x + 2 * z, one=2.5, year=year)
    data = data.assign(square=year**2, firmwide=data.firm**2 / 7, sector=data.firm % 3)
    data["gaps"] = np.where(chance.random(rows) < 0.1, np.nan, chance.normal(size=rows))
    data["w"] = chance.uniform(0.2, 3, rows) * (chance.random(rows) > 0.05)
    data["y"] = 50 + x + z * data.f + data.firmwide + noise * (1 + abs(x))
    return data.assign(**{name: [f"_{code:02d}" for code in data[name]] for name in [*FACTORS, "sector"]})


def column(name, data):
    """From a coefficient's name, such as `x:f_01`."""
    values = np.ones(len(data))
    for part in name.split(":") if name != "(Intercept)" else ():
        variable, mark, level = part.partition("_")
        values = values * (data[variable] == mark + level if mark else data[variable]).to_numpy(float)
    return values


def yielding(names, data):
    """The numbers that are constant within the levels of a factor that is a term of the model."""
    factors = {name.partition("_")[0] for name in names if "_" in name and ":" not in name}
    numbers = [j for j, name in enumerate(names) if {"_" in part for part in name.split(":")} != {True}]
    spreads = {j: pd.Series(column(names[j], data), data.index) for j in numbers if names[j] != "(Intercept)"}
    return [j for j in spreads if any(spreads[j].groupby(data[f]).nunique().max() == 1 for f in factors)]


def independent(x, last=()):
    """R's rule, a column is kept unless those kept before it span it; but the `last` ones come last."""
    kept, basis = [], np.empty((len(x), 0))
    for j in [*(j for j in range(x.shape[1]) if j not in last), *last]:
        values = x[:, j]
        left = values - basis @ (basis.T @ values)
        left -= basis @ (basis.T @ left)
        if np.linalg.norm(left) > 1e-9 * np.linalg.norm(values):
            kept.append(j)
            basis = np.column_stack([basis, left / np.linalg.norm(left)])
    return sorted(kept), basis


def dependence(se, e, h, rank, data):
    """The estimate of the errors' n × n covariance that each kind of standard error stands for."""
    n, pairs = len(e), np.outer(e, e)
    if se == "classical":
        return np.eye(n) * (e @ e) / (n - rank)
    if se == "HC3":
        return np.diag((e / (1 - h)) ** 2)
    if se == "HAC:3":
        apart = np.abs(np.subtract.outer(range(n), range(n)))
        return pairs * (1 - apart / 4).clip(min=0) * n / (n - rank)
    groups, names = pd.factorize(data[se.removeprefix("cluster:")])
    return pairs * np.equal.outer(groups, groups) * len(names) / (len(names) - 1) * (n - 1) / (n - rank)


def assert_close(got, expected):
    np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-8 * np.abs(expected).max())


@pytest.mark.parametrize("seed", range(120))
def test_a_random_model_agrees_with_dense_algebra(seed):
    pick, whole = random.Random(seed), awkward(400, np.random.default_rng(seed % 5))
    formula = (
        "y ~ " + " + ".join(pick.sample(TERMS, pick.choice([1, 2, 3, 4]))) + pick.choice(["", "", " - 1"])
    )
    weights, se = pick.choice([None, "w"]), pick.choice(["classical", "HC3", "HAC:3", "cluster:group"])
    fit = regtui.lm(formula, whole, weights=weights, se=se, where="z < 2", drop_rows=[3])
    tidy, rows = fit.tidy(), fit.augment()

    data = whole.drop(2).query(
        "z < 2" + " and w > 0" * bool(weights) + " and gaps == gaps" * ("gaps" in formula)
    )
    root = np.sqrt(data.w.to_numpy()) if weights else np.ones(len(data))
    x, y = np.column_stack([root * column(name, data) for name in tidy.term]), root * data.y.to_numpy()
    kept, q = independent(x, yielding(list(tidy.term), data))
    e, h, solver = y - q @ (q.T @ y), (q * q).sum(axis=1), np.linalg.solve(q.T @ x[:, kept], q.T)
    omega = dependence(se, e, h, len(kept), data)

    assert list(rows[".row"]) == list(data.index + 1)
    assert list(np.flatnonzero(tidy.estimate.notna())) == kept
    assert_close(tidy.estimate[kept], solver @ y)
    assert_close(tidy["std.error"][kept], np.sqrt(np.diag(solver @ omega @ solver.T)))
    slopes = [i for i, j in enumerate(kept) if tidy.term[j] != "(Intercept)"]
    if 0 < len(slopes) < 30 and "- 1" not in formula:
        tested = np.linalg.qr(solver[slopes].T).Q.T  # the same hypothesis, in rows that are orthonormal
        wald = tested @ y @ np.linalg.solve(tested @ omega @ tested.T, tested @ y)
        assert_close(fit.glance().statistic, wald / len(slopes))
    assert_close(rows[".resid"], e / root)
    assert_close(rows[".hat"], h)
    assert_close(rows[".se.fit"], np.sqrt(np.diag(q @ (q.T @ omega @ q) @ q.T)) / root)
    assert_close(fit.glance().deviance, e @ e)
    assert_close(fit.predict(data)[".fitted"], data.y - e / root)


@pytest.mark.parametrize(
    "right",
    [
        "firm",
        "z + one + f - 1",
        "x + z + sum + f - 1",
        "f * g + x + z + sum",
        "x + firm + site + z",
        "sector + firm * x",
        "year * firm + firmwide",
        "0 + firm + x:f",
    ],
)
def test_sums_of_squares_are_differences_between_refits_despite_aliasing(right):
    data = awkward(300, np.random.default_rng(0))
    fit = regtui.lm(f"y ~ {right}", data)
    terms = {name: {part.split("_")[0] for part in name.split(":")} for name in fit.tidy().term}

    def explained(wanted):
        columns = [column(name, data) for name, term in terms.items() if wanted(term)]
        kept, q = independent(np.reshape(columns, (-1, len(data))).T)
        return np.array([len(kept), np.sum((q.T @ data.y) ** 2)])

    for row in fit.anova(type=2)[:-1].fillna(0).itertuples():
        own = set(row.term.split(":"))
        gained = explained(lambda term, own=own: not own < term) - explained(
            lambda term, own=own: not own <= term
        )
        np.testing.assert_allclose([row.df, row.sumsq], gained, rtol=1e-6, atol=1e-6)
    earlier = [{"(Intercept)"}]
    for row in fit.anova()[:-1].itertuples():
        before = explained(earlier.__contains__)
        earlier.append(set(row.term.split(":")))
        np.testing.assert_allclose([row.df, row.sumsq], explained(earlier.__contains__) - before, rtol=1e-6)


@pytest.mark.parametrize("right", ["firm", "x + firm + site + f", "sector + firm * x"])
def test_variance_inflation_is_a_ratio_of_determinants_of_correlations(right):
    data = awkward(300, np.random.default_rng(0))
    fit = regtui.lm(f"y ~ {right}", data)
    names = fit.tidy().dropna().term[1:]
    r = np.corrcoef([column(name, data) for name in names])
    for row in fit.vif().itertuples():
        own = (names.str.replace(r"_\d+", "", regex=True) == row.term).to_numpy()
        expected = np.linalg.det(r[own][:, own]) * np.linalg.det(r[~own][:, ~own]) / np.linalg.det(r)
        assert (row.gvif, row.df) == (pytest.approx(expected), own.sum())
