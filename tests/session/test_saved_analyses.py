"""NAME.regtui files: what they hold, and that they stand for the data and the formula everywhere."""

import json
import shutil
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import getitem
from pathlib import Path

import pytest
from cli_kit import columns, run

import regtui
from regtui.data.origin import FRAME, Origin
from regtui.errors import UserError
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.stored import analysis_text, read_saved, with_suffix
from regtui.session.table_settings import TableSettings

WEIGHT = State(Origin("mtcars"), "mpg ~ wt", label="Weight")
BOTH = State(Origin("mtcars"), "mpg ~ wt + hp", label="Both")


def save(snapshot, path="a.regtui"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(analysis_text(snapshot, str(path)))
    return path


def test_every_setting_comes_back(data):
    origin = Origin(str(data), ";", ",", "cp1251", "2", ("-9", "x"), 0, 5, "t", "select 1", ("a", "b"))
    state = State(
        origin, "y ~ `é\"`", "x > 0", "w", "HC1", 0.9, frozenset({4, 2}), "stamp", "g", "x = 1",
        let=(("r", "x / y"),), counts="n", time="t", unit="u", each="g", stepped=("AIC", "y ~ .", "y ~ x"),
        label="\udc80\n",
    )  # fmt: skip
    table = TableSettings("T", ("x",), ("z",), (("x", "X"),), 0, (), ("nobs",), "ci", True, ("h",), ("o",))
    snapshot = Snapshot(state, (WEIGHT, state), table)
    assert read_saved(save(snapshot)).snapshot == snapshot


def test_it_holds_a_relative_path_and_no_rows_and_moves_with_its_data(data, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    shutil.move(data, "old/d.csv")
    text = Path(save(Snapshot(State(Origin("old/d.csv"), "y ~ x", "x < 4")), "old/out/a.regtui")).read_text()
    assert json.loads(text) == {
        "version": 2,
        "state": {"origin": {"location": "../d.csv"}, "formula": "y ~ x", "where": "x < 4"},
    }
    shutil.move("old", "new [1]")
    monkeypatch.chdir("/")
    assert columns("tidy", tmp_path / "new [1]/out/a.regtui")["estimate"][1] == pytest.approx((2.9 - 1) / 2)


def test_a_file_named_like_a_bundled_dataset_stays_that_file(data, monkeypatch, tmp_path):
    data.rename("cars")
    path = tmp_path / save(Snapshot(State(Origin("cars"), "y ~ x")))
    monkeypatch.chdir("/")
    assert columns("glance", path)["nobs"] == [5]


def test_a_dataframe_cannot_be_saved():
    with pytest.raises(UserError, match="Save the DataFrame to a file"):
        analysis_text(Snapshot(State(Origin(FRAME), "y ~ x")), "a.regtui")


def test_the_suffix_is_added_once():
    assert [with_suffix(name) for name in ("a", "a.regtui", "v1.2")] == [
        "a.regtui",
        "a.regtui",
        "v1.2.regtui",
    ]


def test_it_stands_for_data_and_formula():
    path = save(Snapshot(BOTH, (WEIGHT, BOTH), TableSettings(title="Fuel", rename=(("wt", "Tons"),))))
    # R: coef(lm(mpg ~ wt + hp, mtcars))
    assert columns("tidy", path)["estimate"] == pytest.approx([37.22727012, -3.87783074, -0.03177295])
    assert columns("contrast", path, "wt = -3")["estimate"] == pytest.approx([-0.87783074])
    assert columns("glance", "--where", "am == 1", path)["nobs"] == [13]
    assert run("compare", path, "--output", "table.tex").status == 0
    assert all(word in Path("table.tex").read_text() for word in ("Fuel", "Weight", "Both", "Tons"))
    assert "qsec" in run("compare", path, "mpg ~ qsec").out
    assert "32 rows" in run("describe", path).out
    assert "has its own formula" in run("tidy", path, "mpg ~ wt").err


@pytest.mark.parametrize("command", ["report", "code"])
def test_reports_and_scripts_cover_every_pin(command):
    pins = (replace(WEIGHT, formula="mpg ~ qsec"), replace(WEIGHT, formula="mpg ~ drat"))
    out = run(command, save(Snapshot(BOTH, pins))).out
    assert all(f"mpg ~ {right}" in out for right in ("qsec", "drat", "wt + hp"))


def test_python_opens_its_fits_with_their_labels_and_table():
    fits = regtui.open(save(Snapshot(BOTH, (WEIGHT,), TableSettings(title="Fuel"))))
    assert [(fit.label, fit.formula) for fit in fits] == [("Weight", "mpg ~ wt"), ("Both", "mpg ~ wt + hp")]
    assert fits[0].tidy()["estimate"][1] == pytest.approx(-5.344471573)
    assert regtui.compare(*fits).startswith("Fuel")


def test_importing_everything_leaves_the_built_in_open_alone():
    names = {}
    exec("from regtui import *", names)
    assert "lm" in names and "open" not in names


def test_the_output_never_replaces_the_analysis():
    path = save(Snapshot(BOTH))
    before = Path(path).read_bytes()
    assert run("tidy", path, "--format", "csv", "--output", path).status == 1
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x,y\n1,2\n", "is not a saved analysis"),
        ("[]", "no version"),
        ('{"version": 3}', "newer regtui"),
        ('{"version": 2}', "no origin"),
        ('{"version": 2, "state": {"origin": {"location": 3}}}', "'location' cannot be 3"),
        ('{"version": 2, "state": {"origin": {"location": "cars"}, "wher": ""}}', "Did you mean 'where'"),
        ('{"version": 2, "state": {"origin": {"location": "cars"}, "level": 95.0}}', "between 0 and 1"),
        ('{"version": 2, "state": {"origin": {"location": "cars", "skip": -1}}}', "in 'skip'"),
        ("[" * 100_000, "damaged"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_file_is_refused_with_the_cause(text, said):
    Path("a.regtui").write_text(text)
    status, out, err = run("tidy", "a.regtui")
    assert (status, out) == (1, "") and said in err


def places_in(record):
    """The keys that lead to each value, however deep."""
    for key, value in record.items() if isinstance(record, dict) else enumerate(record):
        yield [key]
        if isinstance(value, dict | list):
            yield from ([key, *rest] for rest in places_in(value))


def test_no_edit_of_a_file_ends_in_a_traceback():
    state = replace(BOTH, let=(("r", "wt / hp"),), excluded=frozenset({3}), se="HC1", level=0.9)
    state = replace(state, stepped=("AIC", "mpg ~ wt + hp + qsec", "mpg ~ wt + hp"))
    whole = analysis_text(Snapshot(state, (WEIGHT,), TableSettings(digits=2, stars=(0.1,))), "a.regtui")
    junk = [
        None,
        True,
        -1,
        10**30,
        1.5,
        "",
        "\0",
        "x",
        [],
        [[]],
        ["a"],
        [0],
        [-1.0],
        [["a", "b"]],
        {},
        {"a": 1},
    ]
    for *way, key in places_in(json.loads(whole)):
        for value, command in product(junk, ["compare", "summary"]):
            record = json.loads(whole)
            reduce(getitem, way, record)[key] = value
            Path("a.regtui").write_text(json.dumps(record))
            status, _, err = run(command, "a.regtui")
            assert status == 0 or (status == 1 and "has a bug" not in err), record


def test_a_saved_level_that_could_not_be_typed_so_opens_and_is_repeated_as_a_percentage():
    state = read_saved(save(Snapshot(replace(WEIGHT, level=0.05)))).snapshot.state
    assert state.level == 0.05 and state.command().endswith("--level 5%")
    assert WEIGHT.with_option("level", "5%").level == 0.05
