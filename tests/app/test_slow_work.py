"""What happens while the worker is busy. A gate stands in for a long fit, so nothing here is timed."""

import asyncio
import time
from threading import Event

import numpy as np
import pytest
from app_kit import mouse_events, shows

from regtui.data.source import Source
from regtui.errors import UserError
from regtui.session.analysis import Analysis
from regtui.session.saved import resume
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.actions import exporting
from regtui.tui.link import keyboard
from regtui.tui.screens import painter
from regtui.tui.worker import Priority, Worker, job, reported
from regtui.views.blocks import Table
from regtui.work import Cancelled, cancellable, checkpoint, report


class Gate:
    """Holds up work until it is opened, and notes the work that was given up meanwhile."""

    def __init__(self):
        self.opened, self.waiting, self.given_up = Event(), [], []

    def wait(self, name):
        self.waiting.append(name)
        try:
            while not self.opened.is_set():
                report(1, 2)
                checkpoint()
                time.sleep(0.002)
        except Cancelled:
            self.given_up.append(name)
            raise


@pytest.fixture
def gate(monkeypatch):
    """Every exact fit that has hp is slow, and a sample is the first half of the rows."""
    gate, check = Gate(), jobs.check

    def slow_check(workspace, state):
        if "hp" in state.formula and not isinstance(state, jobs.Sampled):
            gate.wait(state.formula)
        return check(workspace, state)

    monkeypatch.setattr(jobs, "check", slow_check)
    monkeypatch.setattr(Analysis, "slow", property(lambda self: "hp" in self.state.formula))
    monkeypatch.setattr(Source, "glimpse", lambda self, names: self.whole(names).take(slice(16)))
    monkeypatch.setattr(painter, "SLOW", 0)
    monkeypatch.setattr(keyboard, "PAUSE", 0)
    yield gate
    gate.opened.set()


def until(bench, *texts):
    def shown():
        return (
            bench.app.keyboard.idle and not bench.is_painting and all(text in bench.read() for text in texts)
        )

    return bench.wait_for(shown)


def test_a_sample_comes_first_plainly_marked_and_the_exact_fit_replaces_it(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    text = until(bench, "approximate: a sample of 16 rows", "█████░░░░░")
    assert "on a sample: R²" in text
    assert not shows(text, "│ wt", -3.87783)
    assert resume()[0].snapshot.state.formula == "mpg ~ wt + hp", "it is saved before it is fitted"
    gate.opened.set()
    assert shows(bench.settle(), "│ wt", -3.87783)
    assert "sample" not in bench.text
    assert "█████░" not in bench.text


def test_a_fit_that_is_no_longer_wanted_is_given_up_and_one_that_is_goes_on(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    bench.wait_for(lambda: gate.waiting)
    bench.send("j")
    until(bench, ">[ ] drat", "approximate")
    assert gate.given_up == []
    bench.send("/qsec\r ")
    bench.wait_for(lambda: "mpg ~ wt + hp + qsec" in gate.waiting)
    assert "mpg ~ wt + hp" in gate.given_up
    gate.opened.set()
    assert shows(bench.settle(), "│ wt", -4.3587972)


def test_the_last_model_stays_on_show_faint(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("/hp\r3")
    bench.send("f + hp\r")
    bench.wait_for(lambda: bench.main.pane.faint and bench.main.editor.question is None)
    assert shows(bench.text, "wt", -5.344472)
    gate.opened.set()
    assert shows(bench.settle(), "wt", -3.87783)
    assert not bench.main.pane.faint


@pytest.mark.parametrize("keys", ["p", "n", "ecsv\rclip\r"])
def test_nothing_approximate_is_pinned_ranked_or_exported(app, gate, keys):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    until(bench, "approximate")
    bench.send(keys)
    gate.opened.set()
    text = bench.settle()
    assert {
        "p": [type(pin) for pin in bench.ui.pins] == [type(bench.state)],
        "n": "Chrysler Imperial (row 17)" in text,  # which the sample lacks
        "ecsv\rclip\r": "wt,-3.87783" in bench.app.clipboard,
    }[keys]


def test_ctrl_g_stops_a_fit_until_the_next_key(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    bench.wait_for(lambda: gate.waiting and bench.app.keyboard.idle)
    bench.send("\x07")
    bench.wait_for(lambda: gate.given_up)
    assert "Stopped" in bench.settle()
    assert shows(bench.press("u"), "│ wt", -5.344472)


def test_ctrl_g_stops_an_export_and_leaves_the_old_file(app, gate, tmp_path, monkeypatch):
    def endless(blocks, format, file, viewport):
        file.write(b"half")
        gate.wait("export")

    (tmp_path / "tidy.csv").write_text("precious")
    monkeypatch.setattr(exporting, "write", endless)
    bench = app("cars", "dist ~ speed")
    bench.send("3ecsv\r\r\ryes\r")
    bench.wait_for(lambda: gate.waiting)
    bench.send("\x07")
    bench.wait_for(lambda: gate.given_up)
    assert "Stopped" in bench.settle()
    assert (tmp_path / "tidy.csv").read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["state", "tidy.csv"]


def test_q_waits_for_the_edits_typed_before_it(app, gate):
    bench = app("mtcars", "mpg ~ wt + qsec")
    bench.send("/hp\r piq")
    bench.wait_for(lambda: gate.waiting)
    assert not bench.ended
    gate.opened.set()
    bench.wait_for(lambda: bench.ended)
    saved = resume()[0].snapshot
    assert (saved.state.formula, len(saved.pins)) == ("mpg ~ wt + qsec + hp - 1", 1)


def test_the_worker_keeps_results_and_lets_a_quick_job_interrupt_a_long_one():
    gate, calls = Gate(), []

    def long(workspace):
        gate.wait("long")
        return "long"

    def quick(workspace):
        calls.append("quick")
        return "quick"

    async def scene():
        waiting = asyncio.ensure_future(worker.result(job(long)))
        while not gate.waiting:
            await asyncio.sleep(0.001)
        assert await worker.result(job(quick), Priority.QUICK) == await worker.result(job(quick)) == "quick"
        gate.opened.set()
        return await waiting

    worker = Worker(Workspace())
    assert asyncio.run(asyncio.wait_for(scene(), 60)) == "long"
    assert (gate.given_up, calls) == (["long"], ["quick"])
    worker.close(None)


def test_a_click_on_a_point_of_the_sample_selects_no_row(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    until(bench, "approximate", "Normal Q-Q")
    bench.send("", *mouse_events(20, 18))
    until(bench, "approximate")
    assert bench.ui.row is None
    gate.opened.set()
    bench.settle()
    bench.mouse(20, 18)
    assert bench.ui.row is not None


def test_a_typed_formula_is_saved_before_its_fit_and_keys_behind_a_stopped_one_are_dropped(
    app, gate, monkeypatch
):
    monkeypatch.setattr(Analysis, "slow", False)
    bench = app("mtcars", "mpg ~ wt")
    bench.send("f + hp\r + qsec")
    bench.wait_for(lambda: gate.waiting and resume()[0].snapshot.state.formula == "mpg ~ wt + hp")
    bench.send("\x07")
    bench.wait_for(lambda: gate.given_up)
    bench.settle()
    assert (bench.state.formula, bench.main.editor.text) == ("mpg ~ wt", "mpg ~ wt + hp")


def test_an_export_that_is_stopped_at_its_very_end_replaces_nothing(tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    stop = Event()
    with pytest.raises(Cancelled), cancellable(stop):
        exporting.written(Workspace(), lambda workspace, file: stop.set() or [], "old.csv")
    assert (tmp_path / "old.csv").read_text() == "precious"


def test_only_the_newest_results_that_hold_whole_columns_are_kept():
    def table(workspace, number):
        return Table({"x": np.zeros(100_000 if number else 100)})

    async def scene():
        for number in range(5):
            await worker.result(job(table, number))

    worker = Worker(Workspace())
    asyncio.run(scene())
    assert [worker.has(job(table, number)) for number in range(5)] == [True, False, False, True, True]
    worker.close(None)


def test_a_job_that_nobody_awaits_any_more_is_given_up(monkeypatch):
    gate = Gate()

    async def scene():
        waiting = asyncio.ensure_future(worker.result(job(lambda workspace: gate.wait("long"))))
        while worker.progress is None:
            await asyncio.sleep(0.001)
        assert worker.busy_for > 0 and worker.progress.share == 0.5
        waiting.cancel()
        while not gate.given_up:
            await asyncio.sleep(0.001)
        assert worker.busy_for == 0

    monkeypatch.setattr("regtui.tui.worker.GRACE", 0)
    worker = Worker(Workspace())
    asyncio.run(asyncio.wait_for(scene(), 10))
    worker.close(None)


def test_idle_work_is_no_wait_and_ends_with_the_app():
    gate = Gate()

    async def scene():
        waiting = asyncio.ensure_future(
            worker.result(job(lambda workspace: gate.wait("idle")), Priority.IDLE)
        )
        while not gate.waiting:
            await asyncio.sleep(0.001)
        assert worker.busy_for == 0 and not waiting.done()
        worker.close(10)
        assert gate.given_up == ["idle"]

    worker = Worker(Workspace())
    asyncio.run(scene())


def test_a_result_reaches_one_who_still_waits_when_another_has_left():
    gate = Gate()

    def long(workspace):
        gate.wait("long")
        return "done"

    async def scene():
        left, stayed = (asyncio.ensure_future(worker.result(job(long))) for _ in range(2))
        while not gate.waiting:
            await asyncio.sleep(0.001)
        left.cancel()
        gate.opened.set()
        return await stayed

    worker = Worker(Workspace())
    assert asyncio.run(asyncio.wait_for(scene(), 10)) == "done"
    worker.close(None)


def test_quitting_does_not_wait_for_a_slow_fit(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r ")
    bench.wait_for(lambda: gate.waiting)
    bench.send("q")
    bench.wait_for(lambda: bench.ended)
    assert bench.main.parting == ()


@pytest.mark.parametrize("debugging", [False, True])
def test_a_bug_leaves_a_log_only_if_that_was_asked_for(tmp_path, monkeypatch, debugging):
    monkeypatch.setenv("REGTUI_DEBUG", "1" if debugging else "")
    reported(UserError("Not a bug."))
    assert not (tmp_path / "regtui-debug.log").exists()
    assert "has a bug" in str(reported(ZeroDivisionError()))
    assert (tmp_path / "regtui-debug.log").exists() == debugging


def test_weights_are_accepted_without_waiting_for_a_slow_fit(app, gate, monkeypatch):
    sample = Analysis.sample

    def slow_sample(self, *nodes):
        if self.state.weights and not self.approximate:
            gate.wait("sample")
        return sample(self, *nodes)

    monkeypatch.setattr(Analysis, "sample", slow_sample)
    bench = app("mtcars", "mpg ~ wt")
    bench.send("/hp\r wcyl\r")
    bench.wait_for(lambda: bench.state.weights or "sample" in gate.waiting)
    assert bench.state.weights == "cyl"


def test_a_sample_has_no_selected_row_and_no_gains_of_the_last_model(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    assert "Chrysler Imperial (row 17)" in bench.press("n") and "✓" in bench.text
    bench.send("/hp\r ")
    text = until(bench, "approximate")
    assert "✓" not in text and "◉" not in text
    gate.opened.set()
    assert "✓" in bench.settle() and "◉" in bench.text


def test_only_the_first_tab_shows_a_sample_and_the_others_say_that_they_wait(app, gate, monkeypatch):
    monkeypatch.setattr(f"{__name__}.report", lambda *_: None)  # work that cannot say how far it has got
    bench = app("mtcars", "mpg ~ wt")
    bench.press("3")
    bench.send("f + hp\r")
    text = until(bench, "working…")
    assert "approximate" not in text and bench.main.pane.faint
    gate.opened.set()
    assert "working" not in bench.settle()


def test_the_model_of_a_stopped_fit_is_not_shown_as_if_it_were_done(app, gate, monkeypatch):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("3")
    monkeypatch.setattr(painter, "TICK", 60)  # which would fade it too
    bench.main.painter._ticker.cancel()
    bench.send("f + hp\r")
    bench.wait_for(lambda: gate.waiting and bench.app.keyboard.idle)
    bench.send("\x07")
    bench.wait_for(lambda: gate.given_up)
    assert bench.main.pane.faint


def test_a_slow_model_that_was_never_fitted_is_not_fitted_to_compare_with(app, gate):
    bench = app("mtcars", "mpg ~ wt")
    text = bench.press("/hp\r /qsec\r /hp\r ")
    assert "R² 0.826  adj" in text  # R's, for wt + qsec, with no change beside it


def test_a_fault_in_drawing_is_said_and_the_app_goes_on(app, monkeypatch):
    bench = app("mtcars", "mpg ~ wt")
    with monkeypatch.context() as patched:
        patched.setattr(bench.main.tab, "share_room", lambda state: 1 / 0)
        assert "ZeroDivisionError" in bench.press("j")
    assert ">[ ] cyl" in bench.press("j")


def test_the_last_key_of_a_held_one_is_saved_without_another(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("/hp\r")
    bench.app.pacer.key_held = True
    bench.ui.perform(lambda: bench.ui.change(bench.state.with_option("se", "HC1")))
    assert resume()[0].snapshot.state.se == "classical"
    bench.wait_for(lambda: resume()[0].snapshot.state.se == "HC1")
