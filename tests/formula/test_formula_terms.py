"""What a formula expands to. The expected terms are those of R's `terms`, and the names `model.matrix`'s."""

import csv
import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.formula.parser import parse_expression
from regtui.formula.terms import group_label, label, read_formula, read_groups, updated


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("a*b*c", "a b c a:b a:c b:c a:b:c"),
        ("(a+b+c)^2", "a b c a:b a:c b:c"),
        ("(a+b+c)**2", "a b c a:b a:c b:c"),
        ("a*b*c-a:b:c", "a b c a:b a:c b:c"),
        ("b:a+a+b", "a b b:a"),
        ("a/b/c", "a a:b a:b:c"),
        ("(a+b)/c", "a b a:b:c"),
        ("a/(b+c)", "a a:b a:c"),
        ("a+b%in%a", "a a:b"),
        ("(a+b)%in%(c+d)", "a:c:d b:c:d"),
        ("(a+b):(c+d)", "a:c a:d b:c b:d"),
        ("a+b-a+a", "b a"),
        ("a*(b+c)-b", "a c a:b a:c"),
        ("a:a+(b+a)^3", "a b a:b"),
        ("c:(a+b)^2", "c:a c:b c:a:b"),
        ("a:b*c", "c a:b a:b:c"),
    ],
)
def test_terms_stand_in_the_order_of_r(right, terms):
    assert [*map(label, read_formula(f"y ~ {right}").terms)] == terms.split()


@pytest.mark.parametrize(
    ("right", "intercept"),
    [("a-1+1", True), ("0+a", False), ("a+0", False), ("-1+a", False), ("a-0", True), ("a+b-(b+1)", False)],
)
def test_the_last_word_on_the_intercept_holds(right, intercept):
    assert read_formula(f"y ~ {right}").intercept is intercept


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("f:g", "(Intercept)|fa:gp|fb:gp|fa:gq|fb:gq|fa:gr|fb:gr"),
        ("0+f+g", "fa|fb|gq|gr"),
        ("0+x:f+g", "gp|gq|gr|x:fa|x:fb"),
        ("x+f:x", "(Intercept)|x|x:fb"),
        ("f/g", "(Intercept)|fb|fa:gq|fb:gq|fa:gr|fb:gr"),
        ("g+f:g:x", "(Intercept)|gq|gr|gp:fa:x|gq:fa:x|gr:fa:x|gp:fb:x|gq:fb:x|gr:fb:x"),
        ("poly(x,2):f", "(Intercept)|poly(x, 2)1:fa|poly(x, 2)2:fa|poly(x, 2)1:fb|poly(x, 2)2:fb"),
        ("0+l", "lFALSE|lTRUE"),
        ("f*l", "(Intercept)|fb|lTRUE|fb:lTRUE"),
    ],
)
def test_a_factor_loses_its_first_level_only_where_r_drops_it(right, names):
    data = pd.DataFrame(product("ab", "pqr", [1, 2, 3]), columns=["f", "g", "x"])
    fit = regtui.lm(f"y ~ {right}", data.assign(l=data.x > 1, y=data.index**2))
    assert list(fit.tidy().term) == names.split("|")


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("I(x ** 2 / 3)", "I(x^2/3)"),
        ("I(x*100000+10000)", "I(x * 1e+05 + 10000)"),
        ("I(x%2==0 and not l)", "I(x%%2 == 0 & !l)"),
        ("cut(x,c(0,1.50),right=FALSE)", "cut(x, c(0, 1.5), right = FALSE)"),
        ("relevel(g,ref='q')", 'relevel(g, ref = "q")'),
        ("I(-x^-2)", "I(-x^-2)"),
        ("I(.0001*x)", "I(1e-04 * x)"),
        ("Q('a b')", "`a b`"),
    ],
)
def test_a_variable_is_named_as_r_deparses_it(typed, printed):
    assert str(parse_expression(typed)) == printed


@pytest.mark.parametrize(
    ("change", "result"),
    [
        (". ~ . + c", "y ~ a + b + c - 1"),
        ("~ . - a", "y ~ b - 1"),
        ("log(.) ~ . + 1", "log(y) ~ a + b"),
        (". ~ .^2", "y ~ a * b - 1"),
        (". ~ c", "y ~ c"),
    ],
)
def test_a_dot_in_an_update_stands_for_what_was_there(change, result):
    assert str(updated(read_formula("y ~ a + b - 1"), change)) == result


@pytest.mark.parametrize(
    ("change", "result"),
    [
        (". ~ . + b - absent", "y ~ a + b + offset(z) | g + h^k"),
        (". ~ b", "y ~ b | g + h^k"),
        (". ~ . - offset(z) | . - g + m", "y ~ a | h^k + m"),
        ("diff(.) ~ . | 0", "diff(y) ~ a + offset(z)"),
    ],
)
def test_an_update_keeps_effects_and_offsets_unless_told(change, result):
    assert str(updated(read_formula("y ~ a + offset(z) | g + h^k"), change)) == result


def test_groupings_are_added_with_plus_and_paired_with_a_caret():
    groups = read_groups("a + b^c^d + interaction(e, year(t)) + (d:b:c) + I(a + b)")
    assert [*map(group_label, groups)] == ["a", "b^c^d", "e^year(t)", "I(a + b)"]


def test_a_dot_leaves_out_the_response_and_the_row_label():
    fit = regtui.lm("log(mpg) ~ . - disp", "mtcars")
    assert " ".join(fit.tidy().term) == "(Intercept) cyl hp drat wt qsec vs am gear carb"
    assert "'.' leaves out model, which labels the rows." in fit.notes()


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize(
    ("save", "column"),
    [
        (lambda cars, path: cars.to_csv(path), "V1"),
        (lambda cars, path: cars.sort_values("wt").to_csv(path, quoting=csv.QUOTE_ALL), "V1"),
        (lambda cars, path: cars.set_axis(range(len(cars))).rename(float).to_csv(path), "V1"),
        (lambda cars, path: cars.to_csv(path, index_label="Unnamed: 0"), "Unnamed: 0"),
        (lambda cars, path: cars.to_csv(path, index_label="...1"), "...1"),
        (lambda cars, path: cars.assign(**{"": cars.index}).to_csv(path, index=False), "V4"),
        (lambda cars, path: cars.rename({3: None}).to_csv(path), "V1"),
        (lambda cars, path: [path.mkdir(), cars[:9].to_csv(path / "a"), cars[9:].to_csv(path / "b")], "V1"),
    ],
)
def test_a_dot_leaves_out_the_numbers_that_the_rows_had_before_a_filter(tmp_path, save, column, memory):
    cars = regtui.load("mtcars")[["mpg", "wt", "hp"]].query("hp > 100")
    save(cars, tmp_path / "data")
    fit = regtui.lm("mpg ~ .", tmp_path / "data", memory=memory)
    expected = np.linalg.lstsq(cars.assign(mpg=1.0), cars.mpg)[0]
    assert list(fit.tidy().estimate) == pytest.approx(expected)
    assert f"'.' leaves out {column}, which holds the rows' old numbers." in fit.notes()
    asked = regtui.lm(f"mpg ~ . + `{column}`", tmp_path / "data", memory=memory)
    assert len(asked.tidy()) == 4 and "leaves out" not in asked.notes()


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("0,2,5\n3,1,4\n7,6,9\n8,3,3\n9,9,1\n", "V1 V2"),  # no header
        ("V1,V2,V3\n0,2,5\n3,1,4\n7,6,9\n8,3,3\n9,9,1\n", "V1 V2"),
        (",V2,V3\n0.5,2,5\n3,1,4\n7,6,9\n8,3,3\n9,9,1\n", "V1 V2"),
        (",V2,V3\n-1,2,5\n3,1,4\n7,6,9\n8,3,3\n9,9,1\n", "V1 V2"),
        ("x,,V3\n0,2,5\n3,1,4\n7,6,9\n8,3,3\n9,9,1\n", "x V2"),
    ],
)
def test_a_dot_keeps_a_column_that_may_be_a_measurement_though_it_has_no_name(tmp_path, text, terms):
    (tmp_path / "data.csv").write_text(text)
    assert " ".join(regtui.lm("V3 ~ .", tmp_path / "data.csv").tidy().term[1:]) == terms


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("text", [",a,b\n4,1,2\n2,3,5\n9,4,4\n", "a,,b\n1,2,2\n3,4,5\n4,9,4\n"])
def test_old_row_numbers_stay_out_of_a_dot_after_stacking(tmp_path, text, memory):
    (tmp_path / "data.csv").write_text(text)
    fit = regtui.lm("value ~ .", tmp_path / "data.csv", stack="a,b", memory=memory)
    assert list(fit.tidy().estimate) == pytest.approx([8 / 3, 11 / 3 - 8 / 3])


def test_old_row_numbers_do_not_keep_the_rows_of_a_tally_apart(tmp_path):
    (tmp_path / "data.csv").write_text(",x,y\n4,1,2\n2,1,2\n9,3,4\n")
    tallied = regtui.load(f"tally:{tmp_path / 'data.csv'}")
    assert tallied.to_dict("list") == {"x": [1, 3], "y": [2, 4], "count": [2, 1]}


@pytest.mark.parametrize(
    ("name", "values", "formula", "said"),
    [
        ("id", [1, 2, 3, 4, 5], "y ~ .", True),
        ("X", [2, 3, 7, 8, 30], "y ~ .", True),  # as R saves a table that it read and filtered
        ("dose", [2, 3, 7, 8, 30], "y ~ .", False),
        ("year", [2001, 2002, 2003, 2004, 2005], "y ~ .", False),
        ("X", [2, 3, 1, 8, 30], "y ~ .", False),
        ("id", [1, 2, 3, 4, 5], "y ~ . - id", False),
        ("id", [1, 2, 3, 4, 5], "y ~ id + .", False),
        ("id", [1, 2, 3, 4, 5], "id ~ .", False),
    ],
)
def test_a_dot_says_when_a_named_first_column_seems_only_to_number_the_rows(
    tmp_path, name, values, formula, said
):
    rows = zip(values, [3, 1, 4, 1, 5], [2, 7, 1, 8, 2], strict=True)
    (tmp_path / "data.csv").write_text(f"{name},x,y\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    fit = regtui.lm(formula, tmp_path / "data.csv")
    assert (f"Unless you mean a trend, write . - {name}" in " ".join(fit.notes())) == said
    assert not said or name in list(fit.tidy().term)


def test_the_response_is_not_its_own_predictor():
    fit = regtui.lm("dist ~ dist + speed", "cars")
    assert list(fit.tidy().term) == ["(Intercept)", "speed"]
    assert "dist is the response, so it is left off the right side." in fit.notes()


def test_a_written_formula_reads_back_as_the_same_model():
    pick = random.Random(1).choice

    def side(depth):
        if not depth:
            return pick(["a", "b", "c", "log(d)", "`e f`", "I(a^2)"])
        return f"({side(depth - 1)} {pick(['+', '+', '*', ':', '/', '-'])} {side(pick(range(depth)))})"

    for _ in range(300):
        formula = updated(read_formula("y ~ 1"), f"y ~ {side(3)} {pick(['', '- 1', '| g^h', '+ offset(z)'])}")
        again = read_formula(str(formula))
        assert [*map(set, again.terms)] == [*map(set, formula.terms)]
        assert (again.intercept, again.effects, again.offsets) == (
            formula.intercept,
            formula.effects,
            formula.offsets,
        )
