"""Named columns, and names as the data spells them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose

import regtui
from regtui.data.batches import Batch
from regtui.data.columns import Numbers
from regtui.data.opening import open_source
from regtui.data.origin import Origin
from regtui.data.source import source_of
from regtui.errors import UserError
from regtui.formula.derived import columns as derived
from regtui.formula.derived.columns import with_columns
from regtui.formula.naming import as_typed, respelt
from regtui.formula.terms import label, read_formula


def data(**columns):
    numbers = {name: Numbers(np.array(values, float)) for name, values in columns.items()}
    return source_of(numbers, Origin("test"), "test")


DATA = data(x=[1, 2, 3, 10], g=[1, 1, 2, 2])
LET = (("x", "X * 2"), ("z", "x - mean(x)"), ("big", "z > 0"), ("one", "1"))


def test_each_may_use_those_before_and_replace_a_column():
    source = with_columns(DATA, LET)
    assert source.names == ("x", "g", "z", "big", "one")
    found = [source.column(name).values.tolist() for name in ("x", "z", "big", "one")]
    assert found == [[2, 4, 6, 20], [-6, -4, -2, 12], [0, 0, 0, 1], [1, 1, 1, 1]]
    assert source.notes(["big"]) == ["x is not the data's own column: it was replaced by x * 2."]
    assert DATA.column("x").values.tolist() == [1, 2, 3, 10]


def test_new_rows_get_what_the_fit_learned_or_give_the_column_themselves():
    fitted = with_columns(DATA, LET)
    assert derived.like(fitted, data(x=[0, 5])).column("z").values.tolist() == [-8, 2]
    assert derived.like(fitted, data(z=[-1, 5])).column("big").values.tolist() == [0, 1]
    assert derived.inputs(fitted, "big") == ["x"]
    assert [derived.learns(fitted, name) for name in ("x", "z", "big")] == [False, True, True]


def test_a_fold_learns_only_from_its_training_rows():
    source = with_columns(DATA, (("m", "ave(x, g)"),))
    assert derived.relearned(source, np.array([1, 1, 1, 0], bool)).column("m").values.tolist() == [
        1.5,
        1.5,
        3,
        3,
    ]
    assert source.column("m").values.tolist() == [1.5, 1.5, 6.5, 6.5]


def test_a_named_column_may_be_the_time_and_may_hold_a_lag():
    source = with_columns(DATA, (("t", "rank(x)"), ("growth", "x / lag(x)")), "t")
    assert_allclose(source.column("lead(growth)").values, [2, 1.5, 10 / 3, nan])


def test_lags_follow_new_rows_and_folds():
    fitted = with_columns(DATA, (("z", "center(x)"),), "x")
    new = derived.like(fitted, data(x=[8, 6]))
    assert_allclose(new.column("lag(z)").values, [2, nan])
    fold = derived.relearned(fitted, np.array([1, 1, 1, 0], bool))
    assert_allclose(fold.column("lag(z)").values, [nan, -1, 0, nan])


def test_with_counts_a_named_column_learns_from_the_rows_repeated():
    source = with_columns(DATA, (("n", "g * 2 - 1"), ("z", "center(x)")), counts="n")
    assert_allclose(source.column("z").values, np.array([1, 2, 3, 10]) - 42 / 8)


def test_an_undefined_value_is_an_error_only_in_a_row_that_is_used():
    let = {"z": "log(speed - 5)", "double": "2 * z"}
    with pytest.raises(UserError, match="double is infinite or undefined in 2 rows"):
        regtui.lm("dist ~ double", "cars", let=let, where="dist < 100")
    assert regtui.lm("dist ~ double", "cars", let=let, where="speed > 5").glance()["nobs"][0] == 48


def test_lags_on_data_too_large_to_sort_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("regtui.data.source.SMALL", 0)
    pd.DataFrame({"y": range(9), "t": range(9)}).to_parquet(path := tmp_path / "data.parquet")
    with pytest.raises(UserError, match="all 9 rows must be sorted"):
        regtui.lm("y ~ lag(y)", path, time="t", memory=0)


def test_a_preview_learns_from_all_rows():
    assert derived.preview(data(x=range(1001)), "z", "center(x)").values[:2].tolist() == [-500, -499]


def test_streamed_batches_have_the_same_columns(tmp_path):
    x = np.random.default_rng(2).normal(size=900)
    for part in range(3):
        rows = np.arange(300) + 300 * part
        pd.DataFrame({"x": x[rows], "t": rows[::-1]}).to_parquet(tmp_path / f"{part}.parquet")
    let = (("x", "x - median(x)"), ("sign", "ifelse(x > 0, 'up', 'down')"), ("z", "scale(lag(x))"))
    source = with_columns(open_source(Origin(str(tmp_path)), memory=0), let, "t")
    assert source.streamed
    reader = pickle.loads(pickle.dumps(source.reader(["z", "x", "sign"])))
    found = Batch.joined([batch for partition in source.partitions for batch in reader.batches(partition)])
    assert [rule.kind for rule in reader.rules] == ["number", "number", "text"]
    assert_allclose(found.column("x").values, x - np.median(x))
    lagged = pd.Series(x, source.column("t").values).sort_index().shift().loc[source.column("t").values]
    assert_allclose(found.column("z").values, (lagged - lagged.mean()) / lagged.std())


@pytest.mark.parametrize(
    ("let", "words"),
    [
        ((("a", "gg + 1"),), "Did you mean 'g'?"),
        ((("ratio", "x"), ("b", "ration")), "Did you mean 'ratio'?"),
        ((("a", "b"), ("b", "x")), "no column named 'b'"),
        ((("a", "lgo(x)"),), "no function named 'lgo'"),
        ((("a", "poly(x, 2)"),), "is not one column"),
        ((("a", "lag(x)"),), "--time"),
    ],
)
def test_a_definition_that_makes_no_column_is_refused(let, words):
    with pytest.raises(UserError) as raised:
        with_columns(DATA, let).column("a")
    assert words in str(raised.value)


NAMES = (
    "Dose",
    "Body Mass",
    "t",
    "ab",
    "AB",
    "a",
    "b",
    "a-b",
    "a:b",
    "b-1",
    "p/e",
    "Weight (kg)",
    "log(a)",
    "1",
)
ODD = data(**dict.fromkeys(NAMES, (1,)))


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("DOSE ~ log(dose) + `body mass` | A", "Dose ~ log(Dose) + `Body Mass` | a"),
        ("dose.mean() > Q('BODY MASS') & T", "Dose.mean() > `Body Mass` & T"),
        ("body mass", "Body Mass"),
        ("t ~ `a-b` + I(a-b) + log(a) + a : b - 1", "t ~ `a-b` + I(a-b) + log(a) + a : b - 1"),
        ("t ~ ab + AB + 'dose' + unknown", "t ~ ab + AB + 'dose' + unknown"),
    ],
)
def test_a_name_finds_its_column_in_any_letter_case(typed, spelt):
    assert respelt(typed, ODD) == spelt


@pytest.mark.parametrize(
    ("typed", "pointed", "words"),
    [
        ("t ~ Ab", "Ab", "Say which: ab, AB."),
        ("t ~ Dose + a-b", "a-b", "write `a-b`"),
        ("t ~ Dose*(t + a:b)", "a:b", "write `a:b`"),
        ("t ~ b-1", "b-1", "write `b-1`"),
        ("p/e ~ t", "p/e", "`p/e`"),
        ("t ~ log(p/e)", "p/e", "backticks: `p/e`"),
        ("t ~ Body Mass + a", "Body Mass", "backticks: `Body Mass`"),
        ("Weight (kg) ~ a", "Weight (kg)", "backticks: `Weight (kg)`"),
    ],
)
def test_a_name_that_could_be_misread_is_refused(typed, pointed, words):
    with pytest.raises(UserError) as raised:
        respelt(typed, ODD)
    assert typed[slice(*raised.value.span)] == pointed
    assert words in str(raised.value)


def test_terms_keep_the_letter_case_that_was_typed():
    text = "t ~ log(DOSE):A + b"
    formula = as_typed(read_formula(respelt(text, ODD)), text, ODD)
    assert [*map(label, formula.terms)] == ["b", "log(DOSE):A"]
    assert formula.predictors == ("b", "Dose", "a")
