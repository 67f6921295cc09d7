"""The changes that keys make to a formula."""

import pytest

from regtui import UserError
from regtui.formula import edits
from regtui.formula.terms import read_formula


@pytest.mark.parametrize(
    ("before", "edit", "arguments", "after"),
    [
        ("y ~ a", edits.toggled, ["b c"], "y ~ a + `b c`"),
        ("y ~ log(a) * b + c", edits.toggled, ["a"], "y ~ b + c"),
        ("y ~ a - 1", edits.toggled, ["a"], "y ~ 0"),
        ("y ~ a * b", edits.with_response, ["a"], "a ~ b"),
        ("y ~ log(a)", edits.interacted, ["a", "b"], "y ~ log(a) * b"),
        ("y ~ a * b", edits.transformed, ["a", "l"], "y ~ log(a) * b"),
        ("y ~ b", edits.transformed, ["a", "q"], "y ~ b + a + I(a^2)"),
        ("y ~ a + I(a^2)", edits.transformed, ["a", "o"], "y ~ a"),
        ("log(y) ~ a", edits.transformed, ["y", "r"], "sqrt(y) ~ a"),
        ("y ~ a + offset(z) | g^h", edits.toggled, ["b"], "y ~ a + b + offset(z) | g^h"),
        ("y ~ a + offset(z) | g", edits.with_response, ["b"], "b ~ a + offset(z) | g"),
        ("y ~ a | g + h", edits.with_response, ["g"], "g ~ a | h"),
        ("y ~ a * factor(g)", edits.absorbed, ["g"], "y ~ a + a:factor(g) | g"),
        ("y ~ g | h", edits.absorbed, ["g"], "y ~ 1 | h + g"),
        ("y ~ a | g + h^k", edits.absorbed, ["h"], "y ~ a | g"),
        ("y ~ a | g", edits.toggled, ["g"], "y ~ a + g"),
        ("y ~ a * b | g", edits.transformed, ["a", "b"], "y ~ lag(a) * b | g"),
        ("y ~ lag(a, 2)", edits.transformed, ["a", "d"], "y ~ diff(a)"),
        ("y ~ a", edits.transformed, ["y", "d"], "diff(y) ~ a"),
        ("diff(y) ~ a", edits.transformed, ["y", "o"], "y ~ a"),
        ("log(y) ~ a", edits.transformed, ["y", "b"], "log(y) ~ a + lag(log(y))"),
        ("y ~ a + lag(a) + b", edits.toggled, ["a"], "y ~ b"),
    ],
)
def test_an_edit_reaches_every_term_of_its_column(before, edit, arguments, after):
    assert str(edit(read_formula(before), *arguments)) == after


def test_a_second_reference_level_replaces_the_first():
    formula = read_formula("y ~ k * x")
    for level in ("6", "8"):
        formula = edits.with_reference(formula, "k", edits.as_factor(formula, "k", is_text=False), level)
    assert str(formula) == 'y ~ relevel(factor(k), "8") * x'


def test_marks_name_each_columns_transform():
    formula = read_formula("log(y) ~ a + I(a^2) + b + poly(c, 2) + I(1/d)")
    assert [edits.mark(formula, name) for name in "yabcde"] == ["log", "quad", "", "poly", "expr", ""]


def test_a_long_name_is_never_cut_down_to_a_mark():
    formula = read_formula("log10(y) ~ ifelse(a > 0, 1, 0) + factor(b, levels = 1:2) + sin(c)")
    assert [edits.mark(formula, name) for name in "yabc"] == ["log", "expr", "cat", "sin"]


def test_marks_show_lags_effects_and_offsets():
    formula = read_formula("diff(y) ~ lag(a) + lead(b, 2) + offset(c) | d^e")
    assert [edits.mark(formula, name) for name in "yabcde"] == ["diff", "lag", "lead", "off", "abs", "abs"]


def test_the_response_cannot_be_added_or_made_a_spline():
    with pytest.raises(UserError, match="y is the response"):
        edits.toggled(read_formula("y ~ a"), "y")
    with pytest.raises(UserError, match="predictors only"):
        edits.transformed(read_formula("y ~ a"), "y", "n")
