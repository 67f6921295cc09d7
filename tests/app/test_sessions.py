"""Opening data, saving and resuming, and exporting."""

import os
import re
import stat

import pandas as pd
import pytest

from regtui.session.saved import folder, resume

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
    assert "Resume d.csv" in app().text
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
    again = app(saved=resume()[0])
    assert (again.state.excluded, again.state.se, len(again.ui.pins)) == ({4}, "HC1", 1)
    assert "0.950" in again.text  # the slope through the first three rows: (2.9 - 1)/2


@pytest.mark.parametrize("resumed", [True, False])
def test_exclusions_are_never_applied_to_a_changed_file(app, data, resumed):
    bench = app("d.csv", "y ~ x")
    bench.press("nxp")
    data.write_text(DATA.replace("who\n", "who\n0,0,new\n"))
    if resumed:
        bench = app(saved=resume()[0])
    else:
        bench.press("od.csv\r")
    assert "The data has changed" in bench.text
    assert "5 rows" in bench.text
    assert (bench.state.formula, bench.state.excluded, bench.ui.pins[0].excluded) == ("y ~ x", set(), set())
    assert "row 4 is back in" in " ".join(bench.text.replace("█", "").split())
    assert "4 of 5 rows" in bench.press("u")


def test_two_apps_and_an_unwritable_home_break_nothing(app, data, monkeypatch):
    first, second = app("cars", "dist ~ speed"), app("mtcars", "mpg ~ wt")
    first.press("i")
    second.press("i")
    assert len(list(folder().iterdir())) == 2
    monkeypatch.setenv("XDG_STATE_HOME", str(data))  # a file, so that no folder can be made in it
    assert "3.932" in first.press("i")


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
    assert start in bench.app.clipboard


def test_a_folded_factor_is_exported_whole_and_a_long_table_is_not_copied_in_part(app):
    bench = app("gapminder", "lifeExp ~ country")
    bench.press("ecsv\rclip\r")
    assert "countryZimbabwe" in bench.app.clipboard
    assert "too long for a terminal's clipboard" in bench.press("4ecsv\rclip\r")


def test_opening_data_that_has_an_analysis_offers_to_resume_it_with_its_tab_and_undo(app, data):
    app("d.csv", "y ~ x").press("pip7")
    app("cars")  # a glance at other data
    bench = app("d.csv")
    assert "O resumes your last analysis of this data: 2 pins and y ~ x - 1" in bench.text
    assert re.search(r"\(1\) +\(2\)", bench.press("O"))
    bench.press("uu")
    assert (bench.state.formula, len(bench.ui.pins)) == ("y ~ x", 1)
    assert "no earlier analysis" in bench.press("O")


def test_the_start_screen_offers_the_last_analysis_first(app, data):
    app("cars", "dist ~ speed").press("p")
    app("d.csv", "y ~ x").press("3")
    bench = app()
    assert re.search(r"Resume d\.csv +y ~ x.*\n.*Resume cars +1 pin and dist ~ speed", bench.text)
    assert "std.error" in bench.press("\r")


def test_the_start_screen_says_that_a_damaged_session_was_skipped_and_finds_lessons_by_name(app):
    folder().mkdir(parents=True)
    (folder() / "session-1-1.json").write_text("{")
    bench = app()
    assert "A damaged session was skipped" in bench.text
    bench.press("reading-a-fit\r")
    assert bench.ui.lesson == "reading-a-fit"


def test_touching_the_data_keeps_the_exclusions(app, data):
    app("d.csv", "y ~ x").press("nx")
    os.utime(data, (1, 1))
    assert app(saved=resume()[0]).state.excluded == {4}


def test_a_failure_to_save_is_said_once(app, data, monkeypatch):
    bench = app("cars")
    monkeypatch.setenv("XDG_STATE_HOME", str(data))
    assert "cannot be saved" in bench.press("y")
    assert "cannot be saved" not in bench.press("j ")


def test_pins_come_along_to_other_data_and_undo_leads_back(app, data):
    bench = app("cars", "dist ~ speed")
    bench.press("pnod.csv\r")
    assert "No row is selected" in bench.press("xunUx")
    assert (bench.state.origin.location, len(bench.ui.pins)) == ("d.csv", 1)
    assert "dist ~ speed" in bench.press("u")


@pytest.mark.parametrize(("formula", "words"), [("mpg ~ wt", "curve along wt"), ("", "")])
def test_quitting_leaves_the_summary_and_its_notes_and_saves_the_last_key(app, formula, words):
    bench = app("mtcars", formula)
    bench.press("Fhp > 0\r3q")
    text = " ".join(getattr(block, "text", "") for block in bench.main.parting)
    assert words in text and bool(text) == bool(formula)
    assert resume()[0].tab == "tidy"
