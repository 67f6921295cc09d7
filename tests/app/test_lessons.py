"""Lessons as a teacher plays them at 80×24, and the sandbox."""

import random
import re
import statistics

import numpy as np
import pytest
from render_pictures import cell_of
from textual import events

from regtui.lessons.files import BUNDLED, read_lesson
from regtui.session.saved import resume
from regtui.views.pictures import Curve


def found(pattern, text):
    return float(re.search(pattern, text)[1])


def new_slope(text):
    return found(r"slope \S+ → (-?[\d.]+)", text)


@pytest.mark.parametrize("name", BUNDLED)
def test_every_question_and_answer_fits_the_screen(app, name):
    bench = app(lesson=name)
    steps = bench.main.tab.lesson.steps
    for number, step in enumerate(steps, 1):
        for answered in (False, True):
            text, pane = bench.text, bench.main.pane
            assert f"step {number} of {len(steps)}" in text and "Q: " in text
            assert ("A: " in text) == answered
            assert not re.search("little room|No room|has a bug|[{}]|changed model", text), text
            assert "…" not in text or "correlation" in step.slide.views, text
            assert pane.length <= pane.room.height, text
            assert all(panel.height >= 4 for panel in pane.drawing.panels), text
            assert pane.drawing.panels or len(pane.drawing.lines) > 1
            bench.press(" ")
    assert "That was the last step" in bench.text


def test_a_clicker_the_footer_and_the_list_all_lead_through_a_lesson(app):
    bench = app(lesson="dummies")
    assert "A: " in bench.press("", "pagedown")
    assert "step 2 of" in bench.press("", "right") and "A: " not in bench.text
    assert "step 1 of" in bench.press("", "pageup") and "A: " in bench.text
    assert "A: " not in bench.press("", "left")
    assert "A: " in bench.click("answer")
    assert "Why has A no column?" in bench.press("C")
    assert "step 3 of" in bench.press("", "down", "down", "enter")
    assert "Why has A no column?" in bench.click("step 3 of")


def test_the_presenter_keys_work_in_version_1_and_a_fault_is_found_at_the_start(app, tmp_path):
    text = 'version = 1\ndata = "cars"\nformula = "dist ~ speed"\n' + '[[step]]\ntext = "[b]One[/b]"\n' * 2
    (tmp_path / "mine.toml").write_text(text)
    assert re.search(r"(?s)step 2 of 2.*\[b\]One\[/b\]", app(lesson="mine.toml").press(" "))
    (tmp_path / "mine.toml").write_text(text + 'formula = "dist ~ sped"')
    assert "step 2" in app(lesson="mine.toml").app.fault.message


def test_the_guess_traces_its_way_to_the_least_squared_error(app):
    bench = app(lesson="least-squares")
    errors = [found(r"squared error ([\d.]+)", bench.press("", "up")) for _ in range(8)]
    assert errors.index(min(errors)) not in (0, 7)
    assert min(errors) == pytest.approx(927 * 2.517941**2, rel=0.01)  # (n - 1)·var(child)
    assert "Best" not in bench.text
    assert f"squared error {errors[-1]:g}" in bench.press(" ") and "Best:  68.09" in bench.text


def test_anscombes_panels_stand_in_a_row_with_the_same_ticks(app):
    bench = app(lesson="residuals")
    bench.press("  ")
    panels = bench.main.pane.drawing.panels
    assert len(panels) == 4 and len({panel.top for panel in panels}) == 1
    assert panels[0].x.ticks and panels[0].y.ticks
    assert all((panel.x, panel.y) == (panels[0].x, panels[0].y) for panel in panels)


def test_the_footer_has_room_for_every_key_of_a_guess(app):
    assert re.search("height.*tilt.*Enter the best", app("cars", "dist ~ speed").press("Y"))


def test_a_teacher_can_change_the_model_leave_and_go_on(app):
    bench = app(lesson="reading-a-fit")
    text = bench.press(" f\x15sqrt(dist) ~ speed\r")
    assert all(part in text for part in ("3.93 more feet", "your changed model", "sqrt(dist) against speed"))
    assert "Residuals vs fitted" in bench.press("L")
    assert "step 1 of" in bench.press("L")
    assert bench.state.formula == "dist ~ speed"
    assert "step 2 of" in bench.press("4]")
    assert "step 2 of" in app(saved=resume()[0]).text


def test_a_simulation_redraws_and_follows_its_knob(app):
    bench = app(lesson="regression-to-the-mean")
    first = bench.press(" " * 7)
    assert bench.press("d") != first
    assert bench.press("u") == first
    assert "child = 0.2·parent" in bench.press("++")
    assert "child = -0.3·parent" in bench.press("\r-0.3\r")
    assert "Truth: y = 1 + 2.5·x" in app("sim:line", "y ~ x").press("+")


def test_the_bins_of_a_lessons_histogram_can_be_changed(app):
    bench = app(lesson="least-squares")
    assert "Bins are 1 wide" in bench.press("  ")
    assert "Bins are 2 wide" in bench.press("-")


def test_pins_become_a_lesson_that_plays(app, tmp_path):
    (tmp_path / 'a "b".csv').write_text("y,x {1}\n1,1\n2,2\n4,3\n3,4\n9,5\n")
    bench = app('a "b".csv', "y ~ `x {1}`", where="y > 0")
    bench.press("nxpxF\x15\rpelesson\r\r\r")
    last = read_lesson("lesson.toml").steps[-1].slide
    assert [(each.where, each.excluded) for each in (last.state, *last.others)] == [
        ("y > 0", {5}),
        ("", set()),
    ]
    assert "On 4 rows, this model explains 64% of" in bench.press("olesson.toml\r")  # r = 4/5


def test_a_moved_point_is_a_marked_what_if_that_can_be_undone_and_goes_nowhere(app):
    bench = app("cars", "dist ~ speed")
    history = bench.ui.history
    assert "not a real result" in bench.press("m") and "49, in hand" in bench.text
    assert new_slope(bench.press("x")) == 3.64  # lm(dist ~ speed, cars[-49, ])
    assert new_slope(bench.press("u")) == 3.93
    assert new_slope(bench.press("", *["down"] * 8)) < 3.6
    assert "2 points changed" in bench.press("a", "left")
    assert "cannot be exported" in bench.press("e")
    assert "cannot be pinned" in bench.press("p")
    assert bench.ui.history == history == resume()[0].history
    assert "Residuals vs fitted" in bench.press("", "escape")
    assert "0 points changed" in bench.press("m")
    assert "Residuals vs fitted" in bench.press("u")


def test_the_mouse_drags_a_point(app, tmp_path):
    (tmp_path / "d.csv").write_text("y,x\n1,1\n2.5,2\n3,3\n4,4\n5,5\n")
    bench = app("d.csv", "y ~ x")
    bench.press("m")
    pane = bench.main.pane
    left, top = pane.region.x + pane.margin, pane.region.y
    column, line = cell_of(pane.drawing.panels[0], 5, 5)
    bench.mouse(left + column, top + line, events.MouseDown)
    bench.mouse(left + column, top + line + 9, events.MouseMove, events.MouseUp)
    (point,) = pane.play.placed
    assert cell_of(pane.drawing.panels[0], point.x, point.y) == (column, line + 9)
    x, y = [1, 2, 3, 4, point.x], [1, 2.5, 3, 4, point.y]
    assert new_slope(bench.text) == pytest.approx(statistics.linear_regression(x, y).slope, abs=0.006)


def test_in_a_lesson_the_arrows_move_the_point_and_space_goes_on(app):
    bench = app(lesson="reading-a-fit")
    assert "step 2 of" in bench.press("  m", "right") and "not a real result" in bench.text
    assert "1 point changed" in bench.text
    assert "not a real result" not in bench.press(" ")


def test_any_fit_can_be_guessed_bootstrapped_and_shuffled(app):
    bench = app("cars", "dist ~ speed")
    first = found(r"squared error (\d+)", bench.press("Y"))
    assert 11354 < found(r"squared error (\d+)", bench.press("+++++", "up", "up", "up")) < first / 2
    assert "slope 3.93; squared error 11354" in bench.press("\r")
    assert "2 bootstraps" in bench.press("dd")
    assert re.search(
        r"1,002 bootstraps: 95% interval 3.\d+ to 4.\d+; by formula 3.1 to 4.77", bench.press("D")
    )
    assert "0 of 1,001 shuffles" in bench.press("sD")


def test_on_a_simulation_draws_are_new_samples_and_leave_the_data_alone(app):
    bench = app("sim:line", "y ~ x")
    assert found(r"1,001 new samples: mean ([\d.]+)", bench.press("dD")) == pytest.approx(2, abs=0.04)
    assert bench.state.origin.location == "sim:line"


@pytest.mark.parametrize(
    "start",
    [
        {"data": "mtcars", "formula": "log(mpg) ~ log(wt) * factor(am)"},
        {"data": "insectsprays", "formula": "count ~ spray", "ascii": True},
        {"lesson": "least-squares"},
    ],
)
def test_random_keys_in_the_sandbox_break_nothing_and_change_no_model(app, start):
    bench, rng = app(**start), random.Random(1)
    keys = [*"mmmYds+-", "enter", "escape", "up", "up", "down", "left", "right"]
    for _ in range(40):
        moving = "a add" in bench.text
        text = bench.press("", rng.choice([*keys, *"aaxxu"] if moving else keys))
        if rng.random() < 0.2:
            text += bench.mouse(rng.randrange(80), rng.randrange(5, 22), events.MouseDown, events.MouseMove)
        assert "has a bug" not in text, text
        if "Sandbox" not in text and "data" in start:
            bench.press("m")
        assert not bench.state.excluded and not bench.ui.pins


def test_a_point_that_is_put_down_stays_while_another_is_chosen(app):
    bench = app("cars", "dist ~ speed")
    assert ", in hand" in bench.press("m")
    moved = new_slope(bench.press("", "down", "down", "down"))
    assert ", in hand" not in bench.press("m")
    assert new_slope(bench.press("", "left", "down")) == moved


def test_a_point_moves_sideways_too(app):
    bench = app("cars", "dist ~ speed")
    before = new_slope(bench.press("m"))
    assert new_slope(bench.press("", *["left"] * 10)) < before  # the point is high, and on the right


def test_one_undo_takes_back_a_run_of_arrows(app):
    bench = app("cars", "dist ~ speed")
    bench.press("ma")
    added = new_slope(bench.text)
    assert new_slope(bench.press("", "down", "down", "down")) != added
    assert new_slope(bench.press("u")) == added


def test_a_step_switches_on_the_layers_that_it_asks_for(app, tmp_path):
    steps = '[[step]]\ntext = "Plain."\nview = "fit"\n[[step]]\ntext = "More."\nview = "fit"\nbands = true\n'
    (path := tmp_path / "layers.toml").write_text(
        f'version = 2\ndata = "cars"\nformula = "dist ~ speed"\n{steps}'
    )
    bench = app(lesson=str(path))
    assert "95% prediction" not in bench.text and "m move point" in bench.text
    assert "95% prediction" in bench.press(" ")


def test_the_mouse_pulls_a_guess_only_while_its_button_is_down(app):
    bench = app("cars", "dist ~ speed")
    bench.press("Y")
    pane = bench.main.pane
    left, top = pane.region.x + pane.margin, pane.region.y
    column, line = cell_of(pane.drawing.panels[0], 24, 80)
    bench.mouse(left + column, top + line)
    pulled, (guess,) = pane.play, pane.drawing.panels[0].chart.layers_of(Curve)
    x, y = pane.drawing.panels[0].point_at(column, line)
    assert np.polyval(np.polyfit(guess.x, guess.y, 1), x) == pytest.approx(y)
    bench.mouse(left + column, top + line + 3, events.MouseMove)
    assert pane.play == pulled
