"""The keys that play a lesson."""

from regtui.data.simulations import family
from regtui.errors import UserError
from regtui.lessons.files import Lesson
from regtui.lessons.playing import checked
from regtui.session.workspace import Workspace
from regtui.tui.context import Context
from regtui.tui.desk import Desk
from regtui.tui.panes.lesson import GUESS, STEP, turned
from regtui.tui.panes.maths import Maths
from regtui.tui.panes.pane import clamp
from regtui.tui.tabs import focused


def lesson_named(workspace: Workspace, name: str, serial: int) -> Lesson:
    return checked(workspace, name)


def start(name: str, ctx: Context) -> Desk:
    return at_step(ctx.desk.but(lesson=ctx.need(lesson_named, name, ctx.desk.serial)), 0)


def at_step(desk: Desk, place: int) -> Desk:
    assert desk.lesson
    place = clamp(place, len(desk.lesson.steps))
    step = desk.lesson.steps[place]
    desk = desk.changed(step.state).selecting(None).placed(STEP, place).placed(GUESS, 0).placed("lesson", 0)
    return desk.but(tab="lesson", zoomed=False, segments=step.options.segments, bands=step.options.bands)


def turn(step: int, ctx: Context) -> Desk:
    desk = ctx.desk
    if desk.tab == "maths" and isinstance(pane := focused(ctx), Maths):
        return pane.shift(step)
    if desk.lesson is None:
        raise UserError(
            "There are no steps here.", "Tab 9 has the algebra in steps, and o lists the lessons."
        )
    if desk.tab == "lesson" and desk.places[STEP] + step == len(desk.lesson.steps):
        return desk.but(message="That was the last step. L leaves the lesson, o opens another, q quits.")
    return at_step(desk, desk.places[STEP] + step)


def leave_or_rejoin(ctx: Context) -> Desk:
    desk = ctx.desk
    if desk.lesson is None:
        raise UserError("No lesson is playing.", "o lists them.")
    if desk.tab == "lesson":
        return desk.but(
            tab="model", message="You have left the lesson, with its model in hand. L rejoins it."
        )
    return at_step(desk, desk.places[STEP])


def draw_again(ctx: Context) -> Desk:
    if not family(ctx.desk.state.origin):
        raise UserError("Only a simulation can be drawn again.", "o lists them.")
    return turned(ctx.desk, "seed", 1)
