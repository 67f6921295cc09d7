"""What a lesson's stage keeps, and what it forgets, as the class goes on."""

import re

import pytest
from app_kit import flowed
from textual import events

from regtui.session.saved import resume
from regtui.views.teaching.redrawing import Draws


@pytest.fixture
def play(app, tmp_path):
    def start(*steps, data="cars", formula="dist ~ speed", **more):
        text = f'version = 2\ndata = "{data}"\nformula = "{formula}"\nstep = [{", ".join(steps)}]'
        (tmp_path / "mine.toml").write_text(text)
        return app(lesson="mine.toml", **more)

    return start


FIT = '{ view = "fit", text = "Look." }'
ASKED = '{ view = "fit", text = "Look.", ask = "Why?", answer = "So.", reveal = { where = "speed > 9" } }'


def test_going_back_stops_at_each_answer_and_at_the_start(play):
    bench, stops = play(ASKED, FIT, ASKED), []
    bench.press("    ")
    for _ in range(6):
        stops.append((bench.ui.step, "A: So." in bench.text))
        bench.press("", "left")
    assert stops == [(2, True), (2, False), (1, False), (0, True), (0, False), (0, False)]


def test_a_session_comes_back_at_the_question_or_at_the_answer(app, play):
    bench = play(FIT, ASKED)
    bench.press(" ")
    assert "A: So." not in app(saved=resume()[0]).text
    bench.press(" ")
    assert "A: So." in app(saved=resume()[0]).text


def test_a_step_starts_with_its_own_layers_and_no_row_and_undo_stops_at_the_first(play):
    bench = play(FIT, '{ view = "fit", text = "Two.", formula = "dist ~ 0 + speed" }')
    assert "nothing to undo" in bench.press("u")
    bench.press("Rj")
    assert bench.ui.row == 0 and bench.ui.options.segments
    bench.press(" ")
    assert bench.ui.row is None and not bench.ui.options.segments
    bench.press("u")
    assert bench.state.formula == "dist ~ speed"


def test_the_brackets_turn_the_algebra_on_its_tab_and_the_lesson_on_any_other(play):
    bench = play(FIT)
    assert "Step 2 of" in bench.press("9]")
    assert "step 1 of 1" in bench.press("3]") and "last step" not in bench.text


def test_the_steps_are_listed_by_their_question_or_else_their_text(app, play):
    assert re.search(r"(?s) 1  Why\?.* 2  Look\.", play(ASKED, FIT).press("C"))
    assert "No lesson is playing" in app("cars").press("L")


def test_a_what_if_is_marked_and_cannot_be_exported_and_escape_ends_it(play):
    bench = play(FIT)
    assert "what if" not in bench.text and "Export as" in bench.press("e")
    assert "what if: not a real result" in bench.press("\x1bm", "up")
    assert "cannot be exported" in flowed(bench.press("e"))
    assert "what if" not in bench.press("\x1b") and "step 1 of 1" in bench.text


def test_a_guess_outlives_a_change_of_model_and_a_moved_point_does_not(app):
    bench = app("cars", "dist ~ speed")
    assert "Guess" in bench.press("Yf\x15sqrt(dist) ~ speed\r")
    assert "1 point changed" in bench.press("\x1bm", "up")
    assert "changed" not in bench.press("f\x15dist ~ speed\r")


def test_a_play_takes_the_whole_stage_and_one_that_cannot_be_shown_is_refused(play):
    bench = play('{ view = ["tidy", "fit"], text = "Look." }')
    assert "std.error" in bench.text and "std.error" not in bench.press("Y")
    bench = play('{ view = "tidy", text = "Look." }', data="insectsprays", formula="count ~ spray")
    bench.press("Y")
    assert bench.main.pane.play is None and "std.error" in bench.text


def test_the_sandbox_takes_the_predictor_of_the_chart_and_a_mean_cannot_be_tilted(app):
    assert "mpg against hp" in app("mtcars", "mpg ~ wt + hp").press("5\rfit\rlm")
    bench = app("cars", "dist ~ 1")
    assert bench.press("Y+") == bench.press("\x1bY", "up")


def test_the_arrows_go_from_point_to_point_once_one_is_put_down(app):
    bench, cursors = app("cars", "dist ~ speed"), []
    bench.press("mm")
    for key in "left", "right", "down":
        bench.press("", key)
        cursors.append(bench.main.pane.play.cursor)
    assert cursors[0] == cursors[2] != cursors[1]


@pytest.mark.parametrize(
    ("step", "in_place"),
    [
        ('view = "fit"', False),
        ('view = "tidy"', True),
        ('view = "fit", also = [{ formula = "y ~ 0 + x" }]', True),
        ('view = "coverage", draws = 5', False),
    ],
)
def test_d_adds_a_draw_to_a_lone_fit_and_replaces_the_sample_under_anything_else(play, step, in_place):
    bench = play(f'{{ text = "Slope {{estimate[x]}}.", {step} }}', data="sim:line", formula="y ~ x")
    slope = re.search(r"Slope \S+", bench.text)[0]
    assert (slope not in bench.press("d")) == in_place == (bench.state.origin.location != "sim:line")
    assert "your changed model" not in bench.text


def test_many_draws_are_added_up_to_a_limit_that_is_named(app, play):
    bench = play('{ text = "Look.", view = "coverage", draws = 350 }', data="sim:line", formula="y ~ x")
    assert [bench.press("D") and bench.main.pane.play.count for _ in "12"] == [450, 500]
    assert "the most that can be drawn here: 500" in flowed(bench.press("d"))
    bench = app("sim:line", "y ~ x")
    bench.press("3D")
    assert bench.main.pane.play == Draws(1000)


def test_a_long_step_scrolls_and_the_next_starts_at_its_top(play):
    long = '{ view = "augment", text = "Rows." }'
    bench = play(long, long)
    bench.press("jjj")
    assert (bench.main.pane.top, bench.ui.row) == (3, None)
    bench.press(" ")
    assert bench.main.pane.top == 0


def test_a_click_selects_a_point_of_the_model_in_hand_only(play):
    bench = play('{ view = "fit", text = "Two.", also = [{ where = "speed > 15" }] }')
    y, line = next((y, line) for y, line in enumerate(bench.lines) if "●" in line[:40] and "●" in line[42:])
    bench.mouse(line.rindex("●"), y)
    assert bench.ui.row is None
    bench.press(
        "", events.MouseDown(None, line.index("●"), y, 0, 0, 3, False, False, False, line.index("●"), y)
    )
    assert bench.ui.row is None, "only the left button selects"
    bench.mouse(line.index("●"), y)
    assert bench.ui.row is not None


def test_a_changed_model_that_the_step_cannot_show_leaves_its_words(play):
    text = play('{ view = "added-variable", text = "Look." }').press("f\x15dist ~ 1\r")
    assert "Look." in text and "predictor" in text and "└" not in text


def test_a_picture_that_stays_does_not_jump_when_the_answer_comes(play):
    bench = play('{ view = "fit", text = "Look.", ask = "Why?", answer = "So." }', size=(100, 40))
    before = bench.text.split("\n")
    assert [line.strip(" │") for line in before[4:7]] == ["Look.", "", "Q: Why?"]
    assert bench.press(" ").split("\n")[9:-1] == before[9:-1] and "Look." in bench.text


def test_on_a_short_screen_the_answer_takes_the_place_of_the_text(play):
    bench = play(ASKED)
    assert "Look.\n Q: Why?" in bench.text
    assert "Look." not in bench.press(" ") and "Q: Why?\n A: So." in bench.text
