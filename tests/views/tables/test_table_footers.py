"""A remark that changes how a table is read stands where it applies, and not in the nearest case."""

import numpy as np
import pandas as pd
import pytest
from table_kit import cars, said

import regtui
from regtui.views.registry import VIEWS, Options


def shown(view, formula, **given):
    settings = {
        name: given.pop(name) for name in ("se", "weights", "where", "time", "counts") if name in given
    }
    return said(cars(formula, **settings).show(view, **given))


CYL, TIME = "mpg ~ factor(cyl)", {"time": "rank(qsec + wt / 1000)"}
# The view; its words; a formula and keywords that call for them; and the change that takes them away.
REMARKS = [
    (
        "summary",
        "1 not defined because of singularities",
        "mpg ~ wt + I(2 * wt)",
        {},
        {"formula": "mpg ~ wt"},
    ),
    ("summary", "Wald F-statistic", "mpg ~ wt", {"se": "HC1"}, {"se": "classical"}),
    ("summary", "F-statistic", "mpg ~ wt", {}, {"formula": "mpg ~ 1"}),
    ("summary", "13 of 32 rows", "mpg ~ wt", {"where": "am == 1"}, {"where": ""}),
    ("summary", "standing for 90", "mpg ~ wt", {"counts": "carb"}, {"counts": ""}),
    ("anova", "absorbed effects come before every term", "mpg ~ wt | cyl", {}, {"formula": "mpg ~ wt"}),
    ("anova", "Type I is always classical", "mpg ~ wt", {"se": "HC1"}, {"se": "classical"}),
    ("anova", "Wald tests on 30 denominator df", "mpg ~ wt", {"se": "HC1", "type": 2}, {"se": "classical"}),
    ("anova", "where that number is 0: wt.", f"{CYL} * wt + hp", {"type": 3}, {"formula": f"{CYL} + wt"}),
    ("anova", "covariance of that term is singular", CYL, {"se": "cluster:am", "type": 2}, {"se": "HC1"}),
    ("tests", "Durbin–Watson follows", "mpg ~ wt", TIME, {"time": ""}),
    ("tests", "neighbouring rows have alike residuals", "mpg ~ wt", {}, {"formula": "mpg ~ wt + qsec + am"}),
    ("means", "Averaged equally over am.", f"{CYL} + factor(am) + wt", {"x": "cyl"}, {"formula": CYL}),
    ("means", "At the mean: wt = 3.217.", f"{CYL} + factor(am) + wt", {"x": "cyl"}, {"formula": CYL}),
    ("means", "absorbed effects stand at their mean", f"{CYL} | gear", {}, {"formula": CYL}),
    ("means", "the differences change with wt", f"{CYL} * wt", {}, {"formula": f"{CYL} + wt"}),
    ("means", "wt: at the quartiles", f"{CYL} * wt", {}, {"formula": f"{CYL} * factor(am)"}),
    ("means", "NA: the data do not determine it", f"{CYL} * factor(gear)", {}, {"formula": CYL}),
    ("slopes", "At the mean, wt = 3.217", "mpg ~ wt + I(wt^2)", {}, {"formula": "mpg ~ wt"}),
    ("slopes", "Slope of mpg in each number", "mpg ~ wt + hp", {}, {"formula": "mpg ~ wt"}),
    (
        "contrast",
        "by the delta method",
        "mpg ~ wt + hp",
        {"hypotheses": ("wt / hp",)},
        {"hypotheses": ("wt",)},
    ),
    (
        "contrast",
        "left side less the right",
        "mpg ~ wt",
        {"hypotheses": ("wt = 1",)},
        {"hypotheses": ("wt",)},
    ),
    (
        "predict",
        "Held at typical values: hp = 146.7.",
        "mpg ~ wt + hp",
        {"at": (("wt", "3"),)},
        {"formula": "mpg ~ wt"},
    ),
    ("predict", "stand at their mean", "mpg ~ wt | cyl", {"at": (("wt", "3"),)}, {"at": (("cyl", "4"),)}),
    ("validate", "averaged with the rows' weights", "mpg ~ wt", {"weights": "cyl"}, {"weights": ""}),
    ("validate", "leave-one-out: no prediction in 2 rows", "mpg ~ factor(carb)", {}, {"formula": CYL}),
    ("effects", "am is measured from 0.", "mpg ~ wt | cyl + am", {}, {"formula": "mpg ~ wt | cyl"}),
    (
        "effects",
        "in each of 2 groups that no row links",
        "mpg ~ wt | cyl^am + gear^am",
        {},
        {"formula": "mpg ~ wt | cyl + am"},
    ),
    ("words", "holds the other predictors equal", "mpg ~ wt + hp", {}, {"formula": "mpg ~ wt"}),
    ("words", "aliased: these data cannot tell it", "mpg ~ am + I(am == 1)", {}, {"formula": "mpg ~ am"}),
    (
        "describe",
        "Figures are for 13 rows. Filter: am == 1.",
        "mpg ~ wt",
        {"where": "am == 1"},
        {"where": ""},
    ),
]


@pytest.mark.parametrize(("view", "words", "formula", "given", "change"), REMARKS)
def test_a_remark_stands_only_where_it_applies(view, words, formula, given, change):
    assert words in shown(view, formula, **given)
    assert words not in shown(view, **({"formula": formula} | given | change))


def test_a_table_of_models_says_what_differs_between_them():
    other = regtui.lm("dist ~ speed", "cars")
    text = said(regtui.compare(cars("mpg ~ wt"), other))
    assert "(1): Data: mtcars." in text and "(2): Data: cars." in text
    assert "so no AIC ranking or F test compares them" in text
    text = said(regtui.compare(cars("mpg ~ wt"), cars("log(mpg) ~ wt"), cars("log(mpg) ~ hp")))
    assert "(2), (3) have different" in text and "Data:" not in text
    assert "F tests the terms that are not absorbed" in said(
        regtui.compare(cars("mpg ~ wt"), cars("mpg ~ wt | cyl"))
    )
    assert "Wald F(1, 29)" in said(
        regtui.compare(cars("mpg ~ wt", se="HC1"), cars("mpg ~ wt + hp", se="HC1"))
    )
    shared = regtui.compare(cars("mpg ~ wt"), cars("mpg ~ wt", where="hp > 60"), common_rows=True)
    assert "Fitted on the rows that all the models share." in said(shared)


def test_a_table_of_models_gives_a_program_the_estimates():
    found = regtui.compare(cars("mpg ~ wt"), cars("mpg ~ wt + hp")).frame()
    assert list(found["estimate"][found["term"] == "wt"]) == pytest.approx([-5.344472, -3.87783])  # R's


def test_a_report_has_the_notes_the_intervals_and_both_kinds_of_anova():
    text = cars("mpg ~ wt + hp").report()
    for words in "Notes</h2>", "conf.low", "ANOVA, type I:", "ANOVA, type II:", "Variance inflation":
        assert words in text
    assert "type II" not in cars("mpg ~ wt").report() and "type II" in cars("mpg ~ wt", se="HC1").report()


def test_a_selection_is_repeated_in_each_fold_until_the_formula_is_changed():
    chosen = cars("mpg ~ wt + hp + qsec + drat + am").step()
    assert "is repeated inside each fold" in said(chosen.show("validate"))
    assert "is repeated" not in said(chosen.update(". ~ . + vs").show("validate"))
    assert said(chosen.show("step")).count(" drop ") == 2  # R drops drat and hp
    with pytest.raises(regtui.UserError, match="not on one for each group"):
        cars("mpg ~ wt").each("am").show("step")


def test_a_column_is_never_overwritten_by_one_of_the_tables_own():
    x = np.arange(12.0)
    data = pd.DataFrame({"y": np.sin(x), ".fitted": x, "estimate": list("ab") * 6, "term": list("ccd") * 4})
    assert list(regtui.lm("y ~ `.fitted`", data).augment()[".fitted.data"]) == list(x)
    assert list(regtui.lm("y ~ estimate", data).means()["estimate.level"]) == ["a", "b"]
    assert list(regtui.lm("y ~ 1", data).each("term").tidy()["term.group"]) == ["c", "d"]


def test_augment_has_the_rows_names_and_each_transformed_variable():
    found = cars("mpg ~ log(wt) + I(hp > 100)").augment()
    assert (found["model"][0], found["I(hp > 100)"][0]) == ("Mazda RX4", True)
    assert found["log(wt)"][0] == pytest.approx(np.log(2.62))


def test_groups_say_what_was_not_compared_and_pass_on_their_warnings():
    assert "their meaning varies by group" in said(cars("mpg ~ wt + factor(gear)").each("am").summary())
    assert "am 0, 1: vs has only 2 clusters" in said(
        cars("mpg ~ wt", se="cluster:vs").each("am").show("tidy")
    )


def test_a_program_gets_one_flat_table_of_slopes_and_of_groups():
    found = cars("mpg ~ wt * factor(am) + hp").slopes()
    assert list(zip(found["term"], found["at"], strict=True)) == [
        ("wt", "am = 0"),
        ("wt", "am = 1"),
        ("hp", ""),
    ]
    assert "Does the fit differ" in said(cars("mpg ~ wt").each("am").summary())
    assert list(cars("mpg ~ wt").each("am").show("summary", records=True).frame())[:2] == ["am", "term"]


def test_a_corner_at_the_mean_is_said_to_have_two_slopes():
    x = np.arange(-5.0, 6)
    fit = regtui.lm("y ~ x + pmax(x, 0)", {"x": x, "y": abs(x) + np.sin(x) / 9})
    assert "one slope just below and another just above" in said(fit.show("slopes", x="x"))


def test_groups_are_compared_for_one_model_only():
    groups = cars("mpg ~ wt").each("am")._analysis
    with pytest.raises(regtui.UserError, match="groups of one model"):
        VIEWS["compare"](groups, Options(others=(cars("mpg ~ hp")._analysis,)))


@pytest.mark.parametrize("pattern", ["factor(cyl)8", "cyl: 8 vs 4", "cyl: 8*"])
def test_a_coefficient_is_kept_by_either_of_its_names(pattern):
    assert list(cars("mpg ~ wt + factor(cyl)").tidy(keep=pattern)["term"]) == ["factor(cyl)8"]


def test_an_event_is_named_with_its_reference_only_if_it_has_just_one():
    assert "cyl: 8 vs 4 " in said(regtui.compare(cars("mpg ~ i(cyl, ref = 4)")))
    assert " vs " not in said(regtui.compare(cars("mpg ~ i(cyl, ref = c(4, 6))")))
    assert "×" not in said(regtui.compare(cars("mpg ~ i(cyl, ref = 4)")))


def test_a_table_of_models_may_have_no_figures():
    assert "R²" not in said(regtui.compare(cars("mpg ~ wt"), stats="none"))
