"""Ill-conditioned and aliased models. Expected values are exact, from arithmetic on fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import regtui

CHANCE = np.random.default_rng(3)
NOISE = CHANCE.normal(size=(4, 60))
STAMP = 1.7e9 + 2.0 * np.arange(60)
GROUP = np.arange(60) % 6


def exact(columns, y):
    """Coefficients and standard errors, by Gauss–Jordan elimination on the normal equations."""
    x = np.array(
        [[Fraction(value) for value in np.array(column, float).tolist()] for column in [*columns, y]]
    )
    k, gram = len(columns), x @ x.T
    work = np.hstack([gram[:k], np.eye(k, dtype=int).astype(object)])
    for j in range(k):
        pivot = work[j] / work[j, j]
        work = work - np.outer(work[:, j], pivot)
        work[j] = pivot
    variance = (gram[k, k] - work[:, k] @ gram[k, :k]) / (len(y) - k)
    return work[:, k].astype(float), np.sqrt((work[:, k + 1 :].diagonal() * variance).astype(float))


@pytest.mark.parametrize(
    ("x", "degree", "digits"),
    [
        (STAMP, 1, 12),
        (np.arange(1960.0, 2020), 3, 8),
        (np.arange(60.0), 5, 10),
        (np.linspace(-9, -3, 60), 10, 5),  # the shape of NIST's Filip
        (1e15 * (2 + NOISE[1]), 1, 13),
    ],
)
def test_a_raw_polynomial_keeps_its_digits(x, degree, digits):
    data = pd.DataFrame({f"p{power}": x**power for power in range(1, degree + 1)})
    y = np.sin(np.arange(60) / 9) + NOISE[0] / 100
    tidy = regtui.lm("y ~ .", data.assign(y=y)).tidy()
    expected = exact([np.ones(60), *data.to_numpy().T], y)
    np.testing.assert_allclose([tidy.estimate, tidy["std.error"]], expected, rtol=10.0**-digits)


def test_nearly_equal_columns_keep_their_digits():
    x, near = NOISE[1], NOISE[1] + NOISE[2] / 700
    y = x + near + NOISE[0] / 10
    tidy = regtui.lm("y ~ x + near", {"x": x, "near": near, "y": y}).tidy()
    np.testing.assert_allclose(tidy.estimate[1:], exact([np.ones(60), x, near], y)[0][1:], rtol=2e-12)


def test_an_exact_quintic_is_recovered():
    """NIST's Wampler1, whose certified coefficients are all 1."""
    x = np.arange(21.0)
    fit = regtui.lm("y ~ poly(x, 5, raw = TRUE)", {"x": x, "y": sum(x**power for power in range(6))})
    np.testing.assert_allclose(fit.tidy().estimate, 1, rtol=1e-9)


def test_slopes_in_unix_time_by_group_keep_their_digits():
    data = pd.DataFrame({"t": STAMP, "g": GROUP, "y": NOISE[0]})
    fit = regtui.lm("y ~ t * factor(g)", data)
    dummies = [level == GROUP for level in range(1, 6)]
    expected = exact([np.ones(60), STAMP, *dummies, *(STAMP * dummy for dummy in dummies)], NOISE[0])
    np.testing.assert_allclose(fit.tidy()[["estimate", "std.error"]].T, expected, rtol=1e-10)
    # Each group has ten evenly spaced times, so its first has leverage 1/10 + 4.5²/82.5.
    assert fit.augment()[".hat"][0] == pytest.approx(0.1 + 4.5**2 / 82.5, rel=1e-11)


def test_a_small_residual_sum_is_not_lost_beside_a_large_total():
    y = 1e7 * NOISE[1] + NOISE[0] / 100
    tidy = regtui.lm("y ~ x", {"x": NOISE[1], "y": y}).tidy()
    np.testing.assert_allclose(tidy["std.error"], exact([np.ones(60), NOISE[1]], y)[1], rtol=1e-6)


def test_an_excluded_giant_leaves_no_trace():
    x = np.append(NOISE[1], 999_999_999)
    fit = regtui.lm("y ~ x", {"x": x, "y": np.append(NOISE[0], 0)}).update(drop_rows=[61])
    np.testing.assert_allclose(fit.tidy().estimate, exact([np.ones(60), NOISE[1]], NOISE[0])[0], rtol=1e-12)


SHARES = CHANCE.dirichlet([1, 1, 1], 60).T


@pytest.mark.parametrize(
    ("columns", "aliased"),
    [
        ({"start": STAMP + NOISE[1], "length": NOISE[2], "end": STAMP + NOISE[1] + NOISE[2]}, ["end"]),
        (dict(zip("abc", SHARES.astype(np.float32), strict=True)), ["c"]),
        ({"total": SHARES.sum(axis=0), "x": NOISE[1]}, ["total"]),
        ({"x": NOISE[1], "nearly": NOISE[1] + 1e-9 * NOISE[2]}, []),
        ({"wide": GROUP**2, "g": pd.Categorical(GROUP)}, ["wide"]),
        ({"g": pd.Categorical(GROUP), "wide": GROUP**2}, ["wide"]),
    ],
)
def test_a_column_is_aliased_just_when_only_rounding_sets_it_apart(columns, aliased):
    tidy = regtui.lm("y ~ .", {**columns, "y": NOISE[0]}).tidy()
    assert list(tidy.term[tidy.estimate.isna()]) == aliased
