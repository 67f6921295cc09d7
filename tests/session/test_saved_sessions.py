"""Coming back: which session is resumed, what is kept, and what happens to exclusions."""

import os
import shutil
import stat
from dataclasses import replace
from pathlib import Path

import pytest
from cli_kit import columns, run

from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.session.exclusions import reconciled
from regtui.session.history import History, Snapshot
from regtui.session.saved import KEPT, Saver, folder, last_of, recent, resume
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.session.workspace import Workspace

RELEASED = Path(__file__).with_name("released")  # written by version 0.1.0


def work(location, formula, pins=(), saver=None, **more):
    state = State(Origin(str(location)), formula)
    saved = Saved(Snapshot(state, tuple(replace(state, formula=pin) for pin in pins)), **more)
    assert (saver or Saver()).save(saved) is None
    # Files saved within one tick of the clock would have no order.
    for path in folder().glob("*.json"):
        os.utime(path, ns=(0, path.stat().st_mtime_ns - 10**9))
    return saved


def install(name):
    folder().mkdir(parents=True)
    shutil.copy(RELEASED / name, folder() / "session-1-1.json")


def test_a_session_of_version_1_opens_whole():
    install("pinned.json")
    saved, _ = resume()
    history, message = reconciled(saved.history, Workspace())
    state, pins, _ = history.now
    assert (state.formula, state.where) == ("lifeExp ~ log(gdpPercap) * continent", "year==2002")
    assert (state.se, state.excluded, message) == ("HC1", {11}, "")
    assert [pin.excluded for pin in pins] == [set(), set(), set(), {11}]
    assert columns("--resume")["term"][1] == "log(gdpPercap)"


def test_a_session_of_version_1_keeps_its_place_in_a_lesson():
    install("in-a-lesson.json")
    assert resume()[0][1:3] == ("dummies", 2)


def test_a_lesson_of_version_1_plays_with_its_exclusions():
    status, out, _ = run("lesson", RELEASED / "from-pins.toml")
    assert status == 0 and "On 142 rows" in out and "On 141 rows" in out


def test_version_1_knew_a_file_by_its_size_and_time(data):
    status = data.stat()
    state = State(
        Origin(str(data)), "y ~ x", excluded=frozenset({4}), stamp=f"{status.st_size}-{status.st_mtime_ns}"
    )
    history, message = reconciled(History(Snapshot(state)), Workspace())
    assert (history.now.state.excluded, message) == ({4}, "")


def test_a_session_is_private_and_resumes_from_any_folder_with_its_tab_and_history(data, monkeypatch):
    earlier = Snapshot(State(Origin("d.csv"), "y ~ 1"))
    work("d.csv", "y ~ x", tab="compare", undo=(earlier,))
    (path,) = folder().iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "secret" not in path.read_text()
    monkeypatch.chdir(folder())
    saved, _ = resume()
    assert saved.tab == "compare"
    assert saved.history.undo().now.state == State(Origin(str(data)), "y ~ 1")


def test_each_file_has_its_own_last_analysis(data):
    saver = Saver()
    work("d.csv", "y ~ x", ["y ~ 1"], saver)
    work("cars", "dist ~ speed", saver=saver)
    os.symlink(data, "link.csv")
    assert resume()[0].snapshot.state.formula == "dist ~ speed"
    assert len(last_of("link.csv").snapshot.pins) == 1
    assert columns("./d.csv", "--resume")["term"] == ["(Intercept)", "x"]
    assert "no saved session of mtcars" in run("mtcars", "--resume").err


def test_a_glance_is_not_saved():
    work("cars", "")
    assert not folder().exists()


def test_pinned_work_outlasts_any_number_of_other_sessions(data):
    work(data, "y ~ x", ["y ~ 1"])
    work(data, "y ~ x", ["y ~ 1", "y ~ x"])  # it holds all that the first does
    for number in range(KEPT + 5):
        work("cars", f"dist ~ I(speed + {number})")
    assert len(list(folder().iterdir())) == KEPT + 1
    offered = recent(3)
    assert [len(saved.snapshot.pins) for saved in offered] == [0, 0, 0, 2]
    data.unlink()
    assert len(recent(3)) == 3


def test_a_damaged_session_is_skipped_with_a_message():
    work("cars", "dist ~ speed")
    (folder() / "session-9-9.json").write_text('{"version": 1, "state": {"origin": {"location": 5}}}')
    status, out, err = run("--resume")
    assert status == 0 and "speed" in out and "damaged session was skipped" in err


def test_a_newer_session_is_not_passed_over():
    work("cars", "dist ~ speed")
    (folder() / "session-9-9.json").write_text('{"version": 99}')
    with pytest.raises(UserError, match="newer regtui"):
        resume()


def test_a_failure_to_save_is_told_once(data, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(data))  # a file, so that no folder can be made in it
    saver = Saver()
    first, second = (saver.save(Saved(Snapshot(State(Origin("cars"), f"dist ~ {x}")))) for x in "12")
    assert "cannot be saved" in first.message and second is None


def excluding(data, *rows):
    state = State(Origin(str(data)), "y ~ x", excluded=frozenset(rows))
    return reconciled(History(Snapshot(state, (state,))), Workspace())[0]


def test_touching_the_data_keeps_exclusions(data):
    history = excluding(data, 4)
    os.utime(data, (1, 1))
    assert reconciled(history, Workspace()) == (history, "")


def test_changed_data_puts_rows_back_by_name_and_undo_excludes_them_again(data):
    history = excluding(data, 2, 5)
    data.write_text("x,y\n1,1\n2,7\n3,3\n4,4\n")
    history, message = reconciled(history, Workspace())
    assert "rows 2, 5 are back in" in message
    assert history.now.state.excluded == history.now.pins[0].excluded == set()
    assert Workspace().analyse(history.undo().now.state).model.n == 3  # there is no row 5 any more
