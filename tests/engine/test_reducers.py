"""Each generic reducer against numpy or pandas on the whole, however the rows are cut."""

import pickle
from functools import reduce
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Numbers
from regtui.engine.quantiles import QuantileSearch, finish
from regtui.engine.reducers import Correlations, Moments, SeededSample, Sum, SumsByKey, Together, Top

ROWS = 5000
CUTS = [None, 37, 1024]


def runner(block, **columns):
    columns = {
        k: Numbers(np.asarray(v, float)) if isinstance(v, np.ndarray) else v for k, v in columns.items()
    }
    whole = Batch(columns, range(len(next(iter(columns.values())))))
    size = block or len(whole)
    batches = [whole.take(slice(start, start + size)) for start in range(0, len(whole), size)]

    def run(reducers):
        together = pickle.loads(pickle.dumps(Together(reducers)))
        return reduce(together.merge, map(together.map, batches))

    return run


def itself(batch):
    return batch


def x_of(batch):
    return batch.column("x").values


def w_of(batch):
    return batch.column("w").values


def key_of(batch):
    return batch.column("key")


def summed(batch):
    return [x_of(batch)]


@pytest.mark.parametrize("block", CUTS)
def test_moments_keep_their_digits_far_from_zero(block):
    rng = np.random.default_rng(1)
    x, w = 1e9 + rng.normal(size=ROWS), rng.integers(0, 4, ROWS)
    x[:100] = np.nan
    plain, weighted, rows = runner(block, x=x, w=w)([Moments(x_of), Moments(x_of, w_of), Sum(len)])
    for found, values in ((plain, x[100:]), (weighted, np.repeat(x, w)[w[:100].sum() :])):
        assert (found.count, found.low, found.high) == (len(values), values.min(), values.max())
        assert found.mean == pytest.approx(values.mean(), rel=1e-14)
        assert found.sd == pytest.approx(values.std(ddof=1), rel=1e-6)
    assert rows == ROWS


SHAPES = {
    "normal": lambda rng: rng.normal(size=ROWS),
    "ties": lambda rng: rng.integers(0, 3, ROWS),
    "constant": lambda rng: np.full(ROWS, 7),
    "sorted": lambda rng: np.sort(rng.standard_cauchy(ROWS)),
    "cyclic": lambda rng: np.arange(ROWS) % 16 + rng.random(ROWS),
    "one": lambda rng: np.array([3.0]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("guess", [None, "good", "bad"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [0, ROWS, 10**9])
def test_quantiles_are_exact_whatever_the_guess(shape, guess, weighted, rows):
    rng = np.random.default_rng(2)
    x = SHAPES[shape](rng).astype(float)
    w = rng.integers(1, 5, len(x))
    shares = [0, 0.01, 0.25, 0.5, 0.777, 1]
    sample = {None: None, "good": x[::7], "bad": 100 + rng.random(500)}[guess]
    search = QuantileSearch(x_of, shares, sample, w_of if weighted else None, 256, rows)
    [found] = finish(runner(300, x=x, w=w), [search])
    np.testing.assert_allclose(found, np.quantile(np.repeat(x, w) if weighted else x, shares), rtol=1e-13)


def test_a_good_guess_finds_quantiles_in_one_pass():
    x = np.random.default_rng(3).normal(size=50_000)
    search = QuantileSearch(x_of, [0.25, 0.5], x[:10_000], most=4000)
    search.update(*runner(1000, x=x)([search.reducer()]))
    assert search.done


def test_quantiles_of_nothing_are_missing():
    [found] = finish(runner(2, x=np.full(5, np.nan)), [QuantileSearch(x_of, [0.5])])
    assert np.isnan(found).all()


@pytest.mark.parametrize("block", CUTS)
def test_top_rows_break_ties_by_position_and_skip_nan(block):
    x = np.random.default_rng(4).integers(0, 900, ROWS).astype(float)
    x[::5] = np.nan
    [found] = runner(block, x=x)([Top(20, x_of, itself)])
    expected = pd.Series(x).nlargest(20, keep="first")
    assert found.batch.positions.tolist() == expected.index.tolist()
    assert x_of(found.batch).tolist() == found.scores.tolist() == expected.tolist()


@pytest.mark.parametrize("among", [0, ROWS])
def test_the_sample_depends_on_the_seed_and_not_on_the_cuts(among):
    names = Categories(np.arange(ROWS), [f"row {row}" for row in range(ROWS)])
    drawn = [
        runner(block, key=names)([SeededSample(200, itself, among, seed)])[0]
        for block, seed in [(None, 0), (37, 0), (1024, 0), (37, 1)]
    ]
    *same, other = (rows.tolist() for rows in map(attrgetter("positions"), drawn))
    assert same[0] == same[1] == same[2] == sorted(set(same[0])) != other
    assert [key_of(drawn[1]).text(row) for row in range(200)] == [f"row {row}" for row in same[1]]
    assert np.bincount(np.array(same[0]) % 4).min() > 35


@pytest.mark.parametrize("block", CUTS)
@pytest.mark.parametrize("kind", ["text", "whole", "fractions"])
def test_sums_by_key(block, kind):
    rng = np.random.default_rng(5)
    codes, x = rng.integers(-1, 30, ROWS), rng.normal(size=ROWS)
    key = {
        "text": Categories(codes, [f"level {code}" for code in range(31)]),
        "whole": Numbers(2.0 * codes),
        "fractions": Numbers(np.where(codes < 0, np.nan, codes / 7)),
    }[kind]
    found, refused = runner(block, key=key, x=x)([SumsByKey(key_of, summed), SumsByKey(key_of, most=29)])
    expected = pd.Series(x).groupby([key.text(row) for row in range(ROWS)]).agg(["size", "sum"])
    expected = expected.drop("NA", errors="ignore")
    names = [found.keys.text(row) for row in range(len(found.keys))]
    assert sorted(names) == expected.index.tolist()
    np.testing.assert_allclose(np.column_stack([found.counts, found.sums]), expected.loc[names])
    assert refused is None


@pytest.mark.parametrize("block", CUTS)
def test_correlations_count_each_row_as_often_as_its_weight(block):
    rng = np.random.default_rng(6)
    x, w = rng.normal(size=ROWS), rng.integers(0, 4, ROWS)
    key = np.where(rng.random(ROWS) < 0.3, np.nan, x + rng.normal(size=ROWS))
    [found] = runner(block, x=x, key=key, w=w)([Correlations(both, w_of)])
    np.testing.assert_allclose(found.matrix(), pd.DataFrame({"x": x.repeat(w), "key": key.repeat(w)}).corr())


def both(batch):
    return [x_of(batch), key_of(batch).values]


def test_a_search_for_quantiles_holds_few_values():
    search = QuantileSearch(x_of, [0.5], most=256)
    [[counted]] = runner(100, x=np.arange(ROWS))([search.reducer()])
    assert 100 < len(counted.values) < 300


def test_sums_of_several_things_add_up_each_apart():
    assert runner(37, x=np.ones(ROWS))([Sum(rows_and_total)]) == [(ROWS, 2 * ROWS)]


def rows_and_total(batch):
    return len(batch), 2 * x_of(batch).sum()


def test_correlations_keep_their_digits_far_from_zero():
    x, noise = np.random.default_rng(7).normal(size=(2, ROWS))
    [found] = runner(None, x=1e9 + x, key=1e9 + x + noise)([Correlations(both)])
    assert found.matrix()[0, 1] == pytest.approx(np.corrcoef(x, x + noise)[0, 1], rel=1e-6)


def test_one_value_has_no_standard_deviation():
    assert np.isnan(runner(None, x=np.ones(1))([Moments(x_of)])[0].sd)


def test_a_few_rows_keep_all_the_levels_of_an_ordered_factor():
    grades = Categories(np.arange(ROWS) % 9, list("ihgfedcba"), ordered=True)
    [found] = runner(None, key=grades, x=-np.arange(ROWS))([Top(2, x_of, itself)])
    assert key_of(found.batch).ordered and list(key_of(found.batch).levels) == list("ihgfedcba")


@pytest.mark.parametrize("weighted", [False, True])
def test_quantiles_take_few_passes_even_without_a_guess(weighted):
    rng, passes = np.random.default_rng(8), []
    x, w = rng.exponential(size=200_000), rng.integers(1, 4, 200_000)
    run = runner(10_000, x=x, w=w)
    search = QuantileSearch(x_of, [0.25, 0.5, 0.75], weights=w_of if weighted else None, most=4096)
    [found] = finish(lambda reducers: passes.append(1) or run(reducers), [search])
    np.testing.assert_allclose(found, np.quantile(x.repeat(w) if weighted else x, [0.25, 0.5, 0.75]))
    assert len(passes) <= 3
