"""A lesson's step on screen: its sentences, and under them its views of the model in hand."""

from dataclasses import replace

from textual.app import ComposeResult

from regtui.data.simulations import adjusted, family, settings
from regtui.errors import UserError
from regtui.lessons.files import Lesson, Step
from regtui.lessons.playing import checked, exhibit, narration, redrawn
from regtui.render.terminal.lines import STYLES, Span, shorten
from regtui.session.history import History
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.replies import Question, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.base import TabBody
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.page import Page
from regtui.tui.widgets.pane import clamp
from regtui.tui.worker import Job, job
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options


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


class LessonTab(TabBody):
    file_name = "lesson"
    shows_tab_bar = False
    draws_fit = True

    def __init__(self, ui: UiState) -> None:
        page = Page(ui, self._content)
        page.needs_model = False
        super().__init__(ui, page)
        self.lesson: Lesson | None = None
        self.guess = 0
        self._title = LinesView()

    def compose(self) -> ComposeResult:
        yield self._title
        yield from super().compose()

    @property
    def step(self) -> Step:
        assert self.lesson
        return self.lesson.steps[self.ui.step]

    def hints(self) -> list[str]:
        if family(self.ui.state.origin):
            return ["]", "d", "+", "-", "f", "L"]
        return ["]", "+", "-", "f", "L"] if "guess" in self.step.views else ["]", "[", "f", "L"]

    def _content(self, state: State) -> Job:
        shown = self.ui.options
        options = replace(
            self.step.options, row=shown.row, guess=self.guess, segments=shown.segments, bands=shown.bands
        )
        return job(step_blocks, self.step, state, options)

    def go_to(self, place: int) -> None:
        assert self.lesson
        ui = self.ui
        ui.step, self.guess = clamp(place, len(self.lesson.steps)), 0
        if ui.state.origin.location:
            ui.change(self.step.state)
        else:  # so that undo stops here
            ui.travel(History(ui.history.now._replace(state=self.step.state)))
        ui.select(None)
        ui.show(segments=self.step.options.segments, bands=self.step.options.bands)
        self.current.scroll_to_line(0)

    async def draw_at_once(self, state: State) -> None:
        assert self.lesson
        width, place = self.screen.size.width, f" step {self.ui.step + 1} of {len(self.lesson.steps)} "
        title = shorten(self.ui.terminal.spell(self.lesson.title), width - len(place) - 4)
        rule = Span("─" * width, STYLES["rule"])
        self._title.show(
            [[Span(" "), Span(f" {title} ", STYLES["marked"]), Span(place, STYLES["accent"]), rule]]
        )


async def start_lesson(main: MainScreen, name: str, step: int = 0, seed: int | None = None) -> Reply:
    lesson = await main.ui.afresh(checked, name)
    tab = await main.tab_of(LessonTab)
    tab.lesson, main.ui.lesson = lesson, name
    tab.go_to(step)
    await main.show(LessonTab)
    return None


async def knob(main: MainScreen) -> str:
    """The setting of a simulation that + and - change: the lesson's choice, or else the first after n."""
    knobs = list(settings(main.ui.state.origin)[0].knobs)
    chosen = (await main.tab_of(LessonTab)).step.knob if main.ui.lesson else ""
    return chosen if chosen in ("seed", *knobs) else knobs[1]


def turn_knob(ui: UiState, name: str, steps: int = 0, value: float | None = None) -> None:
    """Change a simulation's setting. Its rows are new, so none stays excluded."""
    origin = adjusted(ui.state.origin, name, steps, value)
    ui.change(replace(ui.state, origin=origin, excluded=frozenset(), stamp=""))


async def type_knob(main: MainScreen) -> Reply:
    ui, name = main.ui, await knob(main)

    def accept(text: str) -> None:
        origin = ui.state.origin
        typed = replace(origin, location=f"{origin.location},{name}={text.strip().replace(',', '')}")
        turn_knob(ui, name, value=settings(typed)[1][name])

    return Question(f"{name} =", "Type a number.", accept)
