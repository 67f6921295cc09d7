"""What users of R type, and what must not be refused. Expected values are R's, or worked by hand."""

import sys
from importlib.util import cache_from_source
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import regtui
from regtui.data.batches import Batch
from regtui.data.columns import Categories, Numbers
from regtui.formula import parser
from regtui.formula.evaluate import Scope
from regtui.formula.operators import common_remarks
from regtui.formula.parser import parse_expression

ROWS = Batch(
    {
        "x": Numbers(np.array([3, 1, 3, nan, 8])),
        "k": Numbers(np.array([1.0, 1, 1, 2, 2])),
        "g": Categories(np.array([0, 1, 0, 2, -1]), ["pear tree", "Éclair", "apple_2"]),
        "when": Categories(np.array([0, 0, 1, 1, 1]), ["unknown", "02/01/1970"]),
    },
    range(5),
)
DRAW = np.random.default_rng(2)
DATA = pd.DataFrame(
    {
        "y": DRAW.normal(size=30),
        "x": DRAW.normal(size=30),
        "t": np.arange(30) % 3,
        "x:t": 1.0,
        "treatment": list("ab") * 15,
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rank(x, ties.method = 'min', na.last = 'keep')", [2, 1, 2, nan, 4]),
        ("rank(x, ties.method = 'max')", [3, 1, 3, nan, 4]),
        ("rank(g)", [3.5, 2, 3.5, 1, nan]),
        ("rank(factor(k, levels = 2:1))", [4, 4, 4, 1.5, 1.5]),
        ("ave(x, g, FUN = mean)", [3, 1, 3, nan, nan]),
        ("ave(x, k, when)", [2, 2, 3, 8, 8]),
        ("ave(k, x, g)", [1, 1, 1, nan, nan]),
        ("cut(x, c(2, 5), labels = FALSE)", [1, nan, 1, nan, nan]),
        ("cut(x, quantile(x, 0:2/2), FALSE, TRUE)", [1, 1, 1, nan, 2]),
        ("cut(x, seq(0, 9, length.out = 4), FALSE)", [1, 1, 1, nan, 3]),
        ("case_when(x > 2 ~ NA_integer_, TRUE ~ 1L,)", [nan, 1, nan, 1, nan]),
        ("fct_lump_n(g, -1) == 'Other'", [1, 0, 1, 0, nan]),
        ("grepl('^[[:upper:]]', g, perl = TRUE)", [0, 1, 0, 0, 0]),
        (r"grepl('^\\w+$', g)", [0, 1, 0, 1, 0]),
        (r"grepl('^[]\\w]+$', g)", [0, 1, 0, 1, 0]),
        (r"grepl('\\<tree', g)", [1, 0, 1, 0, 0]),
        ("substr(g, -1, 1) == 'p'", [1, 0, 1, 0, nan]),
    ],
)
def test_values(text, expected):
    scope = Scope(ROWS.has, ROWS.column)
    np.testing.assert_array_equal(scope.evaluate(parse_expression(text)).values, expected)
    assert not scope.faults


def test_a_batch_with_no_date_in_it_is_only_missing():
    node = parse_expression("as.Date(when, '%d/%m/%Y')")
    undated = Batch({"when": Categories(np.array([0, 0]), ["unknown"])}, range(2))
    first, second = (Scope(rows.has, rows.column) for rows in (undated, ROWS))
    assert first.evaluate(node).missing().all()
    np.testing.assert_array_equal(second.evaluate(node).values, [nan, nan, 1, 1, 1])
    assert first.remarks and not common_remarks(first.remarks, second.remarks)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("y ~ treatment/(1 + x) - 1", ["treatmenta", "treatmentb", "treatmenta:x", "treatmentb:x"]),
        ("y ~ 0 + (t == 0 | x > 0)", ["I(t == 0 | x > 0)FALSE", "I(t == 0 | x > 0)TRUE"]),
        ("y ~ (t %in% c(0, 2))", ["(Intercept)", "I(t %in% c(0, 2))TRUE"]),
        ("y ~ C(treatment, sum)", ["(Intercept)", "C(treatment, sum)1"]),
        ("y ~ Treatment + T", ["(Intercept)", "Treatmentb", "T"]),
        ("y ~ C(Treatment, Treatment('b'))", ["(Intercept)", 'C(Treatment, Treatment("b"))a']),
        ("y ~ poly(T, 1, raw = T)", ["(Intercept)", "poly(T, 1, raw = T)"]),
    ],
)
def test_formulas(formula, terms):
    assert regtui.lm(formula, DATA).tidy()["term"].tolist() == terms


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x + t - t:x", "Leave out '- t:x'"),
        ("y ~ (t == 1 | 2)", r"t %in% c\(1, 2\)"),
        ("y ~ X:T", "put in spaces: x : t"),
        ("y ~ ave(x, t, FUN = median)", "not its median"),
        ("y ~ rank(x, ties.method = 'first')", "equal ranks"),
        ("y ~ factor(t, ordered = TRUE)", "contr.poly"),
    ],
)
def test_what_differs_from_r_says_so(formula, words):
    with pytest.raises(regtui.UserError, match=words):
        regtui.lm(formula, DATA)


def test_the_parsers_tables_may_be_damaged_or_unwritable(tmp_path, monkeypatch, capsys):
    def parses():
        return parser._parser.__wrapped__().parse("a + b").data == "sum"

    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    bytecode = Path(cache_from_source(parser.__file__)).parent
    assert parses()  # with no folder to write in
    bytecode.mkdir(parents=True)
    assert parses()
    (tables,) = bytecode.glob("*.tables")
    tables.write_bytes(tables.read_bytes()[:500])
    assert parses() and tables.stat().st_size > 500
    assert not capsys.readouterr().err


@pytest.mark.parametrize("memory", [None, 0])
def test_substr_never_cuts_a_date_in_another_layout_than_the_files(tmp_path, memory):
    (path := tmp_path / "d.csv").write_text(
        "y,iso,dmy\n1,2023-01-13,13/01/2023\n2,2024-01-14,14/01/2024\n4,2024-02-15,15/02/2024\n"
    )
    assert regtui.lm("y ~ substr(iso, 1, 4)", path, memory=memory).tidy()["estimate"][1] == pytest.approx(2)
    with pytest.raises(regtui.UserError, match="read as dates"):
        regtui.lm("y ~ substr(dmy, 7, 10)", path, memory=memory)


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("y ~ as.Date(treatment, '%Y')", {}, "No cell follows the format"),
        ("y ~ day", {"let": {"day": "as.Date(treatment, '%Y')"}}, "No cell follows the format"),
        ("y ~ as.numeric(cut(x, 3))", {}, "labels = FALSE"),
        ("y ~ lag(x, 99)", {"time": "as.Date(rank(x))"}, "steps of 1 day. If that step is too fine"),
    ],
)
def test_a_column_that_comes_out_empty_says_why(formula, settings, words):
    with pytest.raises(regtui.UserError, match=words):
        regtui.lm(formula, DATA, **settings)


def test_a_misspelt_level_in_a_named_column_gets_a_note():
    fit = regtui.lm("y ~ z", DATA, let={"z": "ifelse(treatment == 'A', 0, x)"})
    assert "Did you mean 'a'?" in str(fit.summary())
