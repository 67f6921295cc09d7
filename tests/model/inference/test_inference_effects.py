"""Slopes at jumps and corners, hypotheses, and the tables of means. Values follow from the coefficients."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regtui
from regtui.model.inference.anova import before_event
from regtui.model.inference.distributions import StudentisedRange

T = np.arange(-10.0, 11)
AROUND_ZERO = pd.DataFrame({"t": T, "y": T / 2 + 3 * (T >= 0) + np.abs(T) + np.sin(5 * T)})


def coefficients(fit):
    return fit.tidy().set_index("term").estimate


def flat(output):
    return " ".join(output.split())


@pytest.mark.parametrize(
    "jump",
    [
        "I(t >= 0)",
        "I(t > mean(t))",
        "I(t > 0.004)",
        "I(t > -1e-5)",
        "I(t > 1e-9)",
        "floor(t / 4)",
        "sign(t)",
        "cut(t, c(-99, 0, 5, 99))",
        "ifelse(t > 0, 1, 0)",
        "I(t %/% 3)",
        "round(t / 4 + 0.5)",
    ],
)
def test_a_jump_at_or_near_the_mean_is_no_part_of_the_slope(jump):
    fit = regtui.lm(f"y ~ t + {jump}", AROUND_ZERO)
    found = fit.slopes("t")
    assert list(found.estimate) == pytest.approx([coefficients(fit)["t"]], rel=1e-7)
    assert found["std.error"][0] == pytest.approx(fit.tidy()["std.error"][1], rel=1e-7)


@pytest.mark.parametrize(
    ("formula", "below", "above"),
    [
        ("y ~ t + abs(t)", [0, 1, -1], [0, 1, 1]),
        ("y ~ t + pmax(t, 0)", [0, 1, 0], [0, 1, 1]),
        ("y ~ t * I(t >= 0)", [0, 1, 0, 0], [0, 1, 0, 1]),
    ],
)
def test_a_corner_at_the_mean_has_a_slope_on_each_side(formula, below, above):
    fit = regtui.lm(formula, AROUND_ZERO)
    found = fit.slopes("t")
    assert list(found[".side"]) == ["below", "above"]
    np.testing.assert_allclose(found.estimate, np.array([below, above]) @ coefficients(fit), rtol=1e-7)


@pytest.mark.parametrize(("corner", "bent"), [(0.003, 0), (-0.003, 1), (-1e-4, 1)])
def test_a_corner_near_the_mean_leaves_the_slope_of_the_side_that_the_mean_is_on(corner, bent):
    fit = regtui.lm(f"y ~ t + pmax(t, {corner})", AROUND_ZERO)
    assert list(fit.slopes("t").estimate) == pytest.approx([coefficients(fit) @ [0, 1, bent]], rel=1e-7)


def test_the_slope_in_a_variable_of_steps_is_its_coefficient():
    fit = regtui.lm("y ~ floor(t / 4)", AROUND_ZERO)
    assert list(fit.slopes().estimate) == pytest.approx([coefficients(fit).iloc[1]])


def test_a_smooth_curve_far_from_zero_has_one_slope():
    data = AROUND_ZERO.assign(t=T * 100 + 1.7e9)
    centred = coefficients(regtui.lm("y ~ I(t - 1.7e9) + I((t - 1.7e9)^2)", data))
    assert list(regtui.lm("y ~ poly(t, 2)", data).slopes("t").estimate) == pytest.approx([centred.iloc[1]])


def test_the_slope_in_a_logarithm_follows_the_chain_rule():
    fit = regtui.lm("mpg ~ log(wt) + wt", "mtcars")
    mean = regtui.load("mtcars").wt.mean()
    assert fit.slopes("log(wt)").estimate[0] == pytest.approx(coefficients(fit) @ [0, 1, mean])


def test_an_offset_is_part_of_the_slope():
    fit = regtui.lm("mpg ~ wt + offset(log(wt))", "mtcars")
    expected = coefficients(fit)["wt"] + 1 / regtui.load("mtcars").wt.mean()
    assert fit.slopes("wt").estimate[0] == pytest.approx(expected)


ARMS = {"arm": list("AABBCC") * 2, "armB": range(12), "armC2": [1, 0, 4] * 4, "y": np.sin(np.arange(12))}


def test_a_name_that_two_coefficients_share_is_refused_and_the_others_still_work():
    fit = regtui.lm("y ~ arm + armB", ARMS)
    with pytest.raises(regtui.UserError, match="2 coefficients are named armB"):
        fit.contrast("armB = 0")
    assert fit.contrast("armC = armA").estimate[0] == pytest.approx(fit.tidy().estimate[2])
    assert "Several coefficients are named armB." in fit.notes()


def test_levels_that_differ_in_their_spaces_are_told_apart():
    fit = regtui.lm("y ~ factor(g)", {"g": ["0", "a b", "ab"] * 2, "y": [0, 1, 5, 0, 3, 9]})
    assert list(fit.contrast("factor(g)a b", "factor(g)ab").estimate[:2]) == pytest.approx([2, 7])


def test_a_sum_coded_factor_has_no_level_whose_coefficient_is_zero():
    with pytest.raises(regtui.UserError, match="coefficient"):
        regtui.lm("y ~ C(arm, contr.sum)", ARMS).contrast("`C(arm, contr.sum)A` = `C(arm, contr.sum)1`")


def test_a_coefficient_may_have_the_name_of_a_function():
    fit = regtui.lm("y ~ exp", {"exp": [0, 1, 2, 3], "y": [0, 2.1, 3.9, 6]})
    assert fit.contrast("exp(exp)").estimate[0] == pytest.approx(np.exp(1.98))


def test_a_ratio_is_doubted_only_if_its_divisor_may_be_zero():
    fit = regtui.lm("mpg ~ wt + drat", "mtcars")
    assert "cannot be told from zero" in flat(fit.show("contrast", hypotheses=("wt / drat",)))
    assert "cannot be told from zero" not in flat(fit.show("contrast", hypotheses=("drat / wt",)))


@pytest.mark.parametrize(("means", "df"), [(2, 5), (3, 1), (6, 54), (40, 4), (200, 3000)])
def test_the_studentised_range_is_that_of_scipy(means, df):
    ranges, q = StudentisedRange(means, df), np.array([0.5, 3, 5, 7])
    np.testing.assert_allclose(ranges.tail(q), stats.studentized_range.sf(q, means, df), atol=1e-9)
    assert stats.studentized_range.cdf(ranges.quantile(0.9), means, df) == pytest.approx(0.9)


def test_a_factor_that_interacts_is_shown_with_its_simple_effects():
    crossed, added = (regtui.lm(f"body_mass ~ sex {sign} species", "penguins") for sign in "*+")
    assert "Differences by sex, within each species" in crossed.show("means", x="sex")
    assert "within each" not in added.show("means", x="sex")
    assert list(crossed.means("sex").columns[:2]) == ["sex", "estimate"]


def test_means_with_absorbed_effects_are_those_with_dummies_in_their_proportions():
    absorbed = regtui.lm("body_mass ~ sex + bill_len | island", "penguins")
    written = regtui.lm("body_mass ~ sex + bill_len + island", "penguins")
    for pairs in (False, True):
        pd.testing.assert_frame_equal(
            absorbed.means("sex", pairs), written.means("sex", pairs, average="proportional")
        )


@pytest.mark.parametrize(
    ("formula", "given", "words"),
    [
        ("body_mass ~ species * sex", {"by": "sexx"}, "Did you mean 'sex'"),
        ("body_mass ~ species * sex", {"by": "species"}, "not another predictor"),
        ("body_mass ~ species", {"versus": "Adele"}, "Did you mean 'Adelie'"),
        ("body_mass ~ species", {"pairs": True, "adjust": "sheffe"}, "holm, tukey"),
        ("body_mass ~ species", {"adjust": "sheffe"}, "holm, tukey"),
        ("body_mass ~ species", {"average": "cells"}, "equal, proportional"),
        ("body_mass ~ sex | species", {}, "species is absorbed"),
    ],
)
def test_means_that_cannot_be_had_are_refused(formula, given, words):
    with pytest.raises(regtui.UserError, match=words):
        regtui.lm(formula, "penguins").means("species", **given)


def test_type_3_is_refused_where_a_cell_is_empty():
    with pytest.raises(regtui.UserError, match="species:island has aliased columns"):
        regtui.lm("body_mass ~ species * island", "penguins").anova(type=3)


def test_the_periods_before_an_event_are_tested_together():
    fit = regtui.lm(
        "lifeExp ~ i(year, asia, ref = 1967) | country + year",
        "gapminder",
        let={"asia": "as.numeric(continent == 'Asia')"},
        se="cluster:country",
    )
    joint = fit.contrast(*(f"`year::{year}:asia`" for year in (1952, 1957, 1962))).iloc[-1]
    analysis = fit._analysis
    found = before_event(analysis.estimate, analysis.formula.terms[0])
    assert found == pytest.approx((joint.statistic, 3, joint["p.value"]))


def test_an_offset_that_differs_by_level_is_part_of_the_difference():
    fit = regtui.lm("mpg ~ factor(cyl) + offset(cyl)", "mtcars")
    raw = regtui.load("mtcars").groupby("cyl").mpg.mean()
    assert list(fit.means("cyl", versus=4).estimate) == pytest.approx([raw[6] - raw[4], raw[8] - raw[4]])


def test_a_hypothesis_that_follows_from_the_others_adds_no_degree_of_freedom():
    fit = regtui.lm("count ~ spray", "insectsprays")
    assert "on 2 and 66 df" in flat(
        fit.show("contrast", hypotheses=("sprayA = sprayB; sprayB = sprayF; sprayA = sprayF",))
    )


def test_type_3_has_no_test_for_a_term_that_another_repeats():
    found = regtui.lm("mpg ~ factor(cyl) * factor(am) + cyl", "mtcars").anova(type=3).set_index("term")
    assert list(found.statistic.isna()) == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("named", "let", "written"),
    [
        ("wt + square", {"square": "wt^2"}, "wt + I(wt^2)"),
        ("wt + hp + both", {"both": "wt * hp"}, "wt * hp"),
        ("wt + am + vs + both", {"both": "am * vs"}, "wt + am * vs"),
        ("wt + square", {"z": "wt - mean(wt)", "square": "z^2"}, "wt + I(wt^2)"),
        ("wt + offset(twice)", {"twice": "2 * wt"}, "wt"),
        ("wt + heavy", {"heavy": "wt > 3"}, "wt + I(wt > 3)"),
    ],
)
def test_a_named_column_moves_with_the_predictors_that_it_is_made_from(named, let, written):
    first = regtui.lm(f"mpg ~ factor(cyl) + {named}", "mtcars", let=let)
    second = regtui.lm(f"mpg ~ factor(cyl) + {written}", "mtcars")
    pd.testing.assert_frame_equal(first.slopes(), second.slopes(), rtol=1e-6)
    pd.testing.assert_frame_equal(first.means("cyl"), second.means("cyl"))
    found, expected = (fit.show("predict", at=(("wt", "2"),)).frame() for fit in (first, second))
    assert list(found[".fitted"]) == pytest.approx(list(expected[".fitted"]))


def test_a_named_column_that_follows_another_predictor_has_no_slope_of_its_own():
    with pytest.raises(regtui.UserError, match="square is made from wt"):
        regtui.lm("mpg ~ wt + square", "mtcars", let={"square": "wt^2"}).slopes("square")


@pytest.mark.parametrize("let", [{"other": "hp / wt"}, {"other": "wt^2", "wt": "wt + qsec"}])
def test_a_named_column_with_an_input_outside_the_model_is_free(let):
    fit = regtui.lm("mpg ~ wt + other", "mtcars", let=let)
    assert list(fit.slopes().estimate) == pytest.approx(list(coefficients(fit)[1:]))


def test_a_factor_is_nested_in_a_named_column_that_groups_its_levels():
    formula, cars = "mpg ~ wt + factor(carb) + many", regtui.load("mtcars")
    named = regtui.lm(formula, cars, let={"many": "carb > 2"})
    stored = regtui.lm(formula, cars.assign(many=cars.carb > 2))
    for factor in ("many", "carb"):
        pd.testing.assert_frame_equal(named.means(factor), stored.means(factor))


@pytest.mark.parametrize("made", ["cut(wt, 3)", "I(wt > 3)"])
@pytest.mark.parametrize("asked", [(), ("wt",)])
def test_means_of_groups_made_in_the_formula_say_how_to_name_them_and_that_works(made, asked):
    with pytest.raises(regtui.UserError, match="made in the formula") as refusal:
        regtui.lm(f"mpg ~ {made}", "mtcars").means(*asked)
    assert f"--let 'group = {made}'" in refusal.value.hint
    named = regtui.lm("mpg ~ group", "mtcars", let={"group": made})
    rows = named.augment()
    assert list(named.means().estimate) == pytest.approx(
        list(rows.groupby("group", observed=True).mpg.mean())
    )
