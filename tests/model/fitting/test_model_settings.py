"""Counts, offsets, codings, and variances that are zero or very uneven."""

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data.origin import Origin
from regtui.session.analysis import common_rows
from regtui.session.state import State
from regtui.session.workspace import Workspace

CARS = regtui.load("mtcars").assign(seen=lambda cars: cars.carb - 1)


@pytest.mark.parametrize("se", ["classical", "HC1", "HC2", "HC3", "cluster:gear", "HAC:4"])
@pytest.mark.parametrize("right", ["wt * factor(am)", "poly(hp, 2) + scale(wt)", "ns(wt, 2) | carb"])
def test_counts_give_what_the_rows_repeated_give(right, se):
    settings = {"se": se, "weights": "drat", "where": "qsec > median(qsec) - 2.5"}
    counted = regtui.lm(f"mpg ~ {right}", CARS, counts="seen", **settings)
    repeated = regtui.lm(f"mpg ~ {right}", CARS.loc[CARS.index.repeat(CARS.seen)], **settings)
    for table in ("tidy", "glance", "anova", "tests"):
        pd.testing.assert_frame_equal(getattr(counted, table)(), getattr(repeated, table)(), rtol=1e-7)
    rows, figures = counted.augment(), [".fitted", ".se.fit", ".hat", ".sigma", ".cooksd", ".std.resid"]
    copies = rows.loc[rows.index.repeat(rows.seen), figures]
    np.testing.assert_allclose(copies, repeated.augment()[figures], atol=1e-12)
    np.testing.assert_allclose(*(fit._analysis.model.residual_quartiles() for fit in (counted, repeated)))


def test_counts_in_the_billions_cost_nothing():
    fit = regtui.lm("y ~ x", {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [3e9, 1e9, 1e9, 1e9]}, counts="n")
    assert fit.glance().nobs[0] == 6e9
    np.testing.assert_allclose(fit.tidy().estimate, [0.25, 0.25])


def test_an_offset_is_taken_from_the_response_and_added_to_the_fit():
    fit, moved = regtui.lm("mpg ~ wt + offset(hp / 50)", CARS), regtui.lm("I(mpg - hp / 50) ~ wt", CARS)
    pd.testing.assert_frame_equal(fit.tidy(), moved.tidy())
    np.testing.assert_allclose(fit.augment()[".fitted"], moved.augment()[".fitted"] + CARS.hp / 50)


@pytest.mark.parametrize(
    ("coding", "matrix"),
    [
        ("sum", [[1, 0], [0, 1], [-1, -1]]),
        ("helmert", [[-1, -1], [1, -1], [0, 2]]),
        ("poly", np.array([[-1, 1], [0, -2], [1, 1]]) / np.sqrt([2, 6])),
    ],
)
def test_a_coding_makes_its_matrixs_columns(coding, matrix):
    coded = np.array(matrix)[(CARS.cyl.to_numpy(int) - 4) // 2]
    x = np.column_stack([np.ones(32), coded, CARS.wt, coded * CARS.wt.to_numpy()[:, None]])
    fit = regtui.lm(f"mpg ~ C(cyl, contr.{coding}) * wt", CARS)
    np.testing.assert_allclose(fit.tidy().estimate, np.linalg.lstsq(x, CARS.mpg)[0])


def test_a_variance_that_is_only_rounding_is_missing_with_its_reason():
    fit = regtui.lm("lifeExp ~ continent", "gapminder", se="cluster:continent")
    assert fit.tidy()[["std.error", "statistic", "p.value"]].isna().all(axis=None)
    assert fit.augment()[".se.fit"].isna().all()
    assert np.isnan(fit.glance().statistic[0])
    assert "zero but for rounding" in " ".join(str(fit.summary()).split())


def test_only_the_variances_that_are_zero_are_missing():
    site = np.repeat([0, 1, 2, 3, 4], 8)
    data = {"y": np.random.default_rng(0).normal(size=40), "site": site, "arm": np.where(site, "b", "a")}
    errors = regtui.lm("y ~ arm", data, se="cluster:site").tidy()["std.error"]
    assert list(errors.isna()) == [True, False]


@pytest.mark.parametrize("levels", [3, 8])
def test_groups_of_very_different_scale_keep_their_own_variances(levels):
    group = np.arange(30 * levels) % levels
    y = np.random.default_rng(0).normal(size=len(group)) * np.where(group == levels - 1, 1e7, 1)
    fit = regtui.lm("y ~ factor(g)", {"y": y, "g": group}, se="HC0")
    means, variances = (np.array([f(y[group == g]) for g in range(levels)]) for f in (np.mean, np.var))
    variances /= 30
    expected = np.sqrt([variances[0], *(variances[0] + variances[1:])])
    np.testing.assert_allclose(fit.tidy()["std.error"], expected, 1e-6)
    wald = np.sum((means - np.average(means, weights=1 / variances)) ** 2 / variances)
    assert fit.glance().statistic[0] == pytest.approx(wald / (levels - 1), 1e-5)
    np.testing.assert_allclose(fit.augment()[".se.fit"][:levels], np.sqrt(variances), 1e-6)


def test_missing_values_that_leave_one_level_are_blamed_on_their_column():
    data = CARS.assign(gaps=CARS.hp.where(CARS.am == 1))
    with pytest.raises(regtui.UserError, match="gaps lacks 19") as refusal:
        regtui.lm("mpg ~ factor(am) + gaps", data)
    assert "filter" not in str(refusal.value)


def test_only_the_rows_in_use_can_hold_a_code_for_missing():
    data = CARS.assign(hp=CARS.hp.mask(CARS.cyl == 6, -999))
    with pytest.raises(regtui.UserError, match="--na -999"):
        regtui.lm("mpg ~ hp", data)
    assert regtui.lm("mpg ~ hp", data, where="cyl != 6").glance().nobs[0] == 25
    assert regtui.lm("mpg ~ ifelse(hp == -999, 0, hp)", data).glance().nobs[0] == 32


def test_levels_spelt_twice_are_kept_apart_only_when_asked():
    data = CARS.assign(side=np.where(CARS.am, "west", np.where(CARS.vs, "West", "east")))
    with pytest.raises(regtui.UserError, match="spelt two ways"):
        regtui.lm("mpg ~ side", data)
    assert len(regtui.lm("mpg ~ side", data, let={"side": "factor(side)"}).tidy()) == 3


def test_a_quotient_clusters_on_its_values_and_a_sum_does_not():
    quotient = regtui.lm("mpg ~ wt", CARS, se="cluster:hp %/% 50")._analysis.estimate
    both = regtui.lm("mpg ~ wt", CARS, se="cluster:gear + carb")._analysis.estimate
    assert (quotient.clusters, both.clusters) == ((6,), (3, 6))


def test_with_far_more_columns_than_rows_the_first_ones_fit_every_row():
    values = np.random.default_rng(0).normal(size=(8, 400))
    data = pd.DataFrame(values[:, 1:]).add_prefix("x").assign(y=values[:, 0])
    estimates = regtui.lm("y ~ .", data).tidy().estimate
    np.testing.assert_allclose(estimates[:8], np.linalg.solve(np.c_[np.ones(8), values[:, 1:8]], data.y))
    assert estimates[8:].isna().all()


def analyses(*states):
    workspace = Workspace()
    return [workspace.analyse(State(Origin("penguins"), **state)) for state in states]


def test_common_rows_are_those_that_every_model_can_use():
    first = {
        "formula": "body_mass ~ ratio",
        "let": (("ratio", "bill_len / bill_dep"),),
        "where": "year > 2007",
    }
    second = {"formula": "body_mass ~ sex", "excluded": frozenset([60])}
    expected = regtui.load("penguins").drop(59).query("year > 2007").dropna(subset=["sex", "bill_len"])
    for each in common_rows(analyses(first, second)):
        assert list(each.model.sample.rows) == list(expected.index)


def test_a_group_that_cannot_be_fitted_does_not_stop_the_others():
    (analysis,) = analyses({"formula": "body_mass ~ island", "each": "species"})
    found = {level: isinstance(group, regtui.UserError) for level, group in analysis.groups}
    assert found == {"Adelie": False, "Chinstrap": True, "Gentoo": True}


def test_common_rows_leave_out_another_models_singletons():
    pooled, absorbed = common_rows(
        analyses({"formula": "body_mass ~ bill_len"}, {"formula": "body_mass ~ bill_len | flipper_len"})
    )
    lengths = regtui.load("penguins").flipper_len.dropna()
    assert pooled.model.n == absorbed.model.n == lengths.duplicated(keep=False).sum()


def test_rows_are_the_same_if_their_numbers_are_whatever_chose_them():
    filters = ["year == 2007", "year < 2008", "year == 2007 | is.na(year)"]
    first, second, third = (
        each.model for each in analyses(*({"formula": "year ~ 1", "where": w} for w in filters))
    )
    assert first.same_rows(second) and first.same_rows(third)
    one, other = (
        each.model
        for each in analyses(
            *({"formula": "year ~ 1", "excluded": frozenset(rows)} for rows in ([1, 4], [2, 3]))
        )
    )
    assert not one.same_rows(other)
