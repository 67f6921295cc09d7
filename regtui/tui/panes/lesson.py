"""A lesson's step: its sentences, and under them its views of the model in hand."""

from dataclasses import replace

from regtui.data.simulations import adjusted, family, settings
from regtui.errors import UserError
from regtui.lessons.files import Step
from regtui.lessons.playing import exhibit, narration, redrawn
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.context import Context, job
from regtui.tui.desk import Desk, Field
from regtui.tui.panes.page import Scrolling
from regtui.tui.worker import Job
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options

STEP, GUESS = "lesson:step", "lesson:guess"
MOST_GUESSES = 40


def step_blocks(workspace: Workspace, step: Step, state: State, options: Options) -> list[Block]:
    """The sentences stay about the lesson's model, whatever the teacher has made of it."""
    step = redrawn(step, state)
    words = narration(workspace, step, options)
    if state == step.state:
        return [*words, *exhibit(workspace, step, options)]
    words.append(Prose("Below is your changed model; u undoes, ] goes on.", "warning", tight=True))
    try:
        return [*words, *exhibit(workspace, replace(step, state=state), options)]
    except UserError as error:
        return [*words, Prose(f"{error.message} {error.hint}")]


def present_step(desk: Desk) -> Step | None:
    return desk.lesson.steps[desk.places[STEP]] if desk.lesson else None


def knob(desk: Desk) -> str:
    """The setting of a simulation that + and - change: the lesson's choice, or else the first after n."""
    if not family(desk.state.origin):
        return ""
    step, knobs = present_step(desk), list(settings(desk.state.origin)[0].knobs)
    return step.knob if step and step.knob in ("seed", *knobs) else knobs[1]


def guessing(desk: Desk) -> bool:
    step = present_step(desk)
    return step is not None and desk.tab == "lesson" and "guess" in step.views


def turned(desk: Desk, name: str, steps: int = 0, value: float | None = None) -> Desk:
    """With a simulation's setting changed. Its rows are new, so none stays excluded; the cursors stay."""
    origin = adjusted(desk.state.origin, name, steps, value)
    moved = desk.changed(replace(desk.state, origin=origin, excluded=frozenset(), stamp=""))
    return moved.but(places=desk.places, words=desk.words)


def nudged(desk: Desk, step: int) -> Desk:
    if guessing(desk):
        return desk.placed(GUESS, max(-MOST_GUESSES, min(desk.places.get(GUESS, 0) + step, MOST_GUESSES)))
    if not (name := knob(desk)):
        raise UserError("There is no value to change here.", "+ and - work on tab 8, and on simulations.")
    return turned(desk, name, step)


class Classroom(Scrolling):
    def content(self) -> Job:
        step, desk = present_step(self.desk), self.desk
        assert step is not None
        guess = desk.places.get(GUESS, 0)
        options = replace(step.options, row=desk.row, guess=guess, segments=desk.segments, bands=desk.bands)
        return job(step_blocks, step, self.ctx.state, options)

    def enter(self) -> Desk:
        if not (name := knob(self.desk)):
            return self.desk

        def accept(ctx: Context, text: str) -> Desk:
            origin = ctx.desk.state.origin
            typed = replace(origin, location=f"{origin.location},{name}={text.strip().replace(',', '')}")
            return turned(ctx.desk, name, value=settings(typed)[1][name])

        return self.desk.editing(Field(f"{name} =", "Type a number.", accept, live=True))
