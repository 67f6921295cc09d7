"""The classroom's part of the table of commands."""

from regtui.data.simulations import family
from regtui.errors import UserError
from regtui.tui.classroom.playing import LessonTab, knob, turn_knob, type_knob
from regtui.tui.command import each, one
from regtui.tui.replies import Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.model import ModelTab
from regtui.tui.tabs.results import MathsTab, PredictTab

MOST_GUESSES = 40


def in_lesson(main: MainScreen) -> bool:
    return bool(main.ui.lesson) and not isinstance(main.tab, MathsTab)


def guessing(main: MainScreen) -> bool:
    return isinstance(main.tab, LessonTab) and "guess" in main.tab.step.views


def simulating(main: MainScreen) -> bool:
    return bool(family(main.ui.state.origin)) and not isinstance(main.tab, PredictTab)


async def turn(step: int, main: MainScreen) -> Reply:
    tab = await main.tab_of(LessonTab)
    assert tab.lesson
    if main.tab is tab and main.ui.step + step == len(tab.lesson.steps):
        return "That was the last step. L leaves the lesson, o opens another, q quits."
    tab.go_to(main.ui.step + step)
    await main.show(LessonTab)
    return None


async def leave_or_rejoin(main: MainScreen) -> Reply:
    if not main.ui.lesson:
        raise UserError("No lesson is playing.", "o lists them.")
    if not isinstance(main.tab, LessonTab):
        return await turn(0, main)
    await main.show(ModelTab)
    return "You have left the lesson, with its model in hand. L rejoins it."


def draw_again(main: MainScreen) -> None:
    if not family(main.ui.state.origin):
        raise UserError("Only a simulation can be drawn again.", "o lists them.")
    turn_knob(main.ui, "seed", 1)


def move_guess(step: int, main: MainScreen) -> None:
    assert isinstance(main.tab, LessonTab)
    main.tab.guess = max(-MOST_GUESSES, min(main.tab.guess + step, MOST_GUESSES))


async def nudge_knob(step: int, main: MainScreen) -> None:
    turn_knob(main.ui, await knob(main), step)


COMMANDS = (
    each("] [", turn, (1, -1), "the lesson's {next|last} step", "{next|back}", when=in_lesson),
    each("+ -", move_guess, (1, -1), "{raise|lower} the guess", "{raise|lower}", when=guessing),
    each("+ -", nudge_knob, (1, -1), "{raise|lower} the true value", "{raise|lower}", when=simulating),
    one(
        "enter",
        type_knob,
        "type the true value",
        when=lambda m: simulating(m) and isinstance(m.tab, LessonTab),
    ),
    one("d", draw_again, "draw a new sample", "redraw"),
    one("L", leave_or_rejoin, "leave or rejoin the lesson", "lesson"),
)
