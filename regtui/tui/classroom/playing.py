"""A lesson on screen, and the keys that lead through it."""

from dataclasses import replace
from functools import partial

from textual import events

from regtui.data.simulations import adjusted, family, settings
from regtui.errors import UserError
from regtui.lessons.playing import checked, said
from regtui.lessons.steps import Lesson, Step
from regtui.render.lines import Line, paragraph, shorten
from regtui.session.history import History
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.classroom import sandbox
from regtui.tui.classroom.stage import Stage, StageTab
from regtui.tui.classroom.words import narration
from regtui.tui.replies import Item, Menu, Question, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.model import ModelTab
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.pane import clamp
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves


class LessonStage(Stage):
    """The sentences stay about the lesson's model, whatever the teacher has made of it."""

    step: Step
    answered = False

    def step_for(self, state: State) -> Step:
        """On the sample now drawn, if `state` is a later draw of the step's own simulation."""
        own = self.step.shown(self.answered).state.origin
        if not family(own) or family(own) != family(state.origin):
            return self.step
        return self.step.with_origins(lambda origin: state.origin if origin == own else origin)

    async def words(self, state: State) -> list[Line]:
        step = self.step_for(state)
        self.slide = step.shown(self.answered)
        lines = await self.ui.need(narration, step, self.answered, self.viewport)
        if state == self.slide.state:
            return lines
        return [*lines, *paragraph("Below is your changed model; u undoes.", self.viewport, "warning")]


class LessonTab(StageTab):
    file_name = "lesson"
    lesson: Lesson

    def __init__(self, ui: UiState) -> None:
        self.stage = LessonStage(ui)
        super().__init__(ui, self.stage)

    @property
    def step(self) -> Step:
        return self.stage.step

    @property
    def answer_waits(self) -> bool:
        return bool(self.step.answer) and not self.stage.answered

    @property
    def shows_histogram(self) -> bool:
        return "histogram" in self.stage.slide.views and not self.stage.play

    def hints(self) -> list[str]:
        stage = self.stage
        keys = sandbox.hints(stage.play)
        if stage.play and type(stage.play) is not type(stage.slide.play):
            return ["space", "escape", *keys]
        if self.shows_histogram or self.step.knob:
            keys += ["+", "-"]
        if stage.slide.views == ("fit",) and not (stage.play or stage.slide.others):
            keys += ["m", "d"]
        if family(self.ui.state.origin):
            keys.append("d")
        return ["space", "left", *(key for key in keys if key != "enter"), "C", "f", "L"]

    def go_to(self, place: int, answered: bool = False) -> None:
        """Within a step, a guess and a simulation's settings stay as the class has left them."""
        ui, stage = self.ui, self.stage
        place = clamp(place, len(self.lesson.steps))
        step, play = self.lesson.steps[place], None
        if getattr(stage, "step", None) is step and answered != stage.answered:
            play, step_now = stage.play, stage.step_for(ui.state)
        else:
            step_now = step
        ui.step, stage.step, stage.answered = place, step, answered and bool(step.answer)
        slide = step_now.shown(stage.answered)
        if ui.state.origin.location:
            ui.change(slide.state)
        else:  # so that undo stops here
            ui.travel(History(ui.history.now._replace(state=slide.state)))
        ui.select(None)
        ui.show(segments=slide.options.segments, bands=slide.options.bands, raw=slide.options.raw, bins=0)
        if isinstance(play, Guess) and isinstance(slide.play, Guess):
            stage.begin(slide, replace(play, revealed=slide.play.revealed))
        else:
            stage.begin(slide)

    async def draw_at_once(self, state: State) -> None:
        place = f" step {self.ui.step + 1} of {len(self.lesson.steps)} "
        self.show_title(self.lesson.title, place, what_if=isinstance(self.stage.play, Moves))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.title and isinstance(self.screen, MainScreen):
            self.ui.perform(partial(list_steps, self.screen))


async def start_lesson(main: MainScreen, name: str, step: int = 0, seed: int | None = None) -> Reply:
    lesson = await main.ui.afresh(checked, name, seed)
    tab = await main.tab_of(LessonTab)
    tab.lesson, main.ui.lesson = lesson, name
    # A session that was left at an answer still has that answer's model in hand.
    left = lesson.steps[clamp(step, len(lesson.steps))]
    answered = step > 0 and main.ui.state == left.revealed.state != left.slide.state
    return await _jump(main, step, answered)


async def _jump(main: MainScreen, place: int, answered: bool = False) -> Reply:
    (await main.tab_of(LessonTab)).go_to(place, answered)
    await main.show(LessonTab)
    return None


async def turn(step: int, main: MainScreen) -> Reply:
    """An answer is a stop of its own, on the way back too."""
    tab, place = await main.tab_of(LessonTab), main.ui.step
    if step > 0 and tab.answer_waits:
        return await _jump(main, place, answered=True)
    if step > 0 and place + 1 == len(tab.lesson.steps) and main.tab is tab:
        return "That was the last step. L leaves the lesson, o opens another, q quits."
    if step < 0 and (tab.stage.answered or place == 0):
        return await _jump(main, place)
    return await _jump(main, place + step, answered=step < 0)


def next_hint(main: MainScreen) -> str:
    return "answer" if isinstance(main.tab, LessonTab) and main.tab.answer_waits else "next"


def _first_words(workspace: Workspace, steps: tuple[Step, ...]) -> list[str]:
    found = [said(workspace, step, "ask" if step.ask else "text") for step in steps]
    return [" ".join(each.text for each in paragraphs).removeprefix("Q: ") for paragraphs in found]


async def list_steps(main: MainScreen) -> Reply:
    steps = (await main.tab_of(LessonTab)).lesson.steps
    room = max(10, main.size.width - 14)
    items = [
        Item(shorten(f"{place + 1:>2}  {words}", room), "", partial(_jump, main, place))
        for place, words in enumerate(await main.ui.need(_first_words, steps))
    ]
    return Menu("Steps", items, main.ui.step)


async def leave_or_rejoin(main: MainScreen) -> Reply:
    if not main.ui.lesson:
        raise UserError("No lesson is playing.", "o lists them.")
    if not isinstance(main.tab, LessonTab):
        return await _jump(main, main.ui.step, (await main.tab_of(LessonTab)).stage.answered)
    await main.show(ModelTab)
    return "You have left the lesson, with its model in hand. L rejoins it."


def change_bins(step: int, main: MainScreen) -> None:
    main.ui.change_bins(step)


def knob(main: MainScreen) -> str:
    """The setting of a simulation that + and - change: the lesson's choice, or else the first after n."""
    knobs = list(settings(main.ui.state.origin)[0].knobs)
    chosen = main.tab.step.knob if isinstance(main.tab, LessonTab) else ""
    return chosen if chosen in ("seed", *knobs) else knobs[1]


def turn_knob(steps: int, main: MainScreen, value: float | None = None) -> None:
    """Its rows are new, so none stays excluded."""
    ui = main.ui
    origin = adjusted(ui.state.origin, knob(main), steps, value)
    ui.change(replace(ui.state, origin=origin, excluded=frozenset(), stamp=""))


def knob_hint(main: MainScreen) -> str:
    name = knob(main)
    return f"{{{name} ({settings(main.ui.state.origin)[1][name]:g})|lower}}"


def type_knob(main: MainScreen) -> Reply:
    name = knob(main)

    def accept(text: str) -> None:
        origin = main.ui.state.origin
        typed = replace(origin, location=f"{origin.location},{name}={text.strip().replace(',', '')}")
        turn_knob(0, main, settings(typed)[1][name])

    return Question(f"{name} =", "Type a number.", accept)
