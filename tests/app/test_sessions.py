"""Opening data, saving and resuming, and exporting."""

import json
import shlex
import stat
import subprocess
import sys

import pandas as pd
import pytest

from regtui.cli.arguments import parse
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.session.saved import folder, latest
from regtui.session.state import State

DATA = "y,x,who\n1,1,secret-a\n2.2,2,secret-b\n2.9,3,secret-c\n9,4,secret-d\n"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "d.csv").write_text(DATA)
    return tmp_path / "d.csv"


def test_the_picker_offers_datasets_files_and_recent_ones(app, data):
    bench = app()
    assert "gapminder" in bench.text
    assert "d.csv · 4 rows" in bench.press("d.csv\r")
    assert "nothing to undo" in bench.press("u")
    bench.press("y")
    assert "recent" in app().text
    assert "cars · 50 rows" in bench.press("ocars\r")
    assert "y ~ 1" in bench.press("u")
    assert "no file or dataset named 'nowhere.csv'" in bench.press("onowhere.csv\r")


def test_a_session_is_private_holds_no_rows_and_resumes_from_any_folder(app, data, tmp_path, monkeypatch):
    first = app("d.csv", "y ~ x")
    first.press("pnxvHC1\r")
    (saved,) = folder().iterdir()
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert "secret" not in saved.read_text()
    monkeypatch.chdir(folder())
    again = app(saved=latest())
    assert (again.state.excluded, again.state.se, len(again.desk.pins)) == ({4}, "HC1", 1)
    assert "0.950" in again.text  # the slope through the first three rows: (2.9 - 1)/2


def test_a_session_of_format_1_opens_whole(app, data):
    state = {
        "origin": {"location": str(data), "sep": ",", "decimal": "", "encoding": "", "sheet": ""},
        "formula": "y ~ x",
        "where": "x > 0",
        "weights": "x",
        "se": "HC1",
        "level": 0.9,
        "excluded": [4],
        "stamp": "",
        "by": "x > 2",
        "contrast": "x = 1",
    }
    folder().mkdir(parents=True)
    record = {"version": 1, "state": state, "pins": [state], "lesson": "", "step": 0}
    (folder() / "session-1-1.json").write_text(json.dumps(record))
    expected = State(Origin(str(data), ","), "y ~ x", "x > 0", "x", "HC1", 0.9, {4}, "", "x > 2", "x = 1")
    assert latest().snapshot == (expected, (expected,))
    (folder() / "session-2-1.json").write_text(json.dumps(record | {"version": 2}))
    with pytest.raises(UserError, match="newer regtui"):
        latest()


@pytest.mark.parametrize("resumed", [True, False])
def test_exclusions_are_never_applied_to_a_changed_file(app, data, resumed):
    bench = app("d.csv", "y ~ x")
    bench.press("nxp")
    data.write_text(DATA.replace("who\n", "who\n0,0,new\n"))
    if resumed:
        bench = app(saved=latest())
    else:
        bench.press("od.csv\r")
    assert "The data has changed" in bench.text
    assert "5 rows" in bench.text
    assert (bench.state.formula, bench.state.excluded, bench.desk.pins[0].excluded) == ("y ~ x", set(), set())


def test_two_apps_and_an_unwritable_home_break_nothing(app, data, monkeypatch):
    first, second = app("cars", "dist ~ speed"), app("mtcars", "mpg ~ wt")
    first.press("i")
    second.press("i")
    assert len(list(folder().iterdir())) == 2
    monkeypatch.setenv("XDG_STATE_HOME", str(data))  # a file, so that no folder can be made in it
    assert "3.932" in first.press("i")


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize("text", ["a b", "it's", "$(touch x)`touch x`", "-x", "é\x1b\n!", '"\\'])
def test_the_repeating_command_survives_the_shell(text):
    state = State(Origin("my data.csv", sheet=text), f"y ~ {text}", where=text, excluded=frozenset({3, 1}))
    echo = f"regtui() {{ printf '%s\\0' \"$@\"; }}; {state.command()}"
    words = subprocess.run(["bash", "-c", echo], capture_output=True, text=True, check=True).stdout
    call = parse(words.split("\0")[:-1])
    assert (call.data, call.formula, call.where, call.sheet) == ("my data.csv", state.formula, text, text)
    assert call.drop_rows == {1, 3}
    assert shlex.split(State(Origin("cars")).command()) == ["regtui", "cars"]


def test_export_writes_what_is_shown_and_asks_before_replacing(app, tmp_path):
    bench, path = app("cars", "dist ~ speed"), tmp_path / "tidy.csv"
    assert "Saved tidy.csv" in bench.press("3ecsv\r\r\r")
    assert pd.read_csv(path).estimate[1] == pytest.approx(3.932409)
    path.write_text("precious")
    assert "tidy.csv exists. Replace it?" in bench.press("ecsv\r\r\r")
    bench.press("\r\x07")
    assert path.read_text() == "precious"
    bench.press("ecsv\r\r\ryes\r")
    assert path.read_text().startswith("term,")
    assert "cannot be written" in bench.press("ecsv\r\rno/such/folder.csv\r")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["state", "tidy.csv"]


@pytest.mark.parametrize(
    ("keys", "start"),
    [
        ("5esvg", "<svg"),
        ("p7elatex", "\\begin"),
        ("ereport", "<!"),
        ("eR", "lm("),
        ("ePython", "statsmodels"),
    ],
)
def test_the_clipboard_gets_each_kind_of_export(app, keys, start):
    bench = app("cars", "dist ~ speed")
    bench.press(f"{keys}\rclip\r")
    assert start in bench.driver.clipboard


def test_a_folded_factor_is_exported_whole_and_a_long_table_is_not_copied_in_part(app):
    bench = app("gapminder", "lifeExp ~ country")
    bench.press("ecsv\rclip\r")
    assert "countryZimbabwe" in bench.driver.clipboard
    assert "too long for a terminal's clipboard" in bench.press("4ecsv\rclip\r")
