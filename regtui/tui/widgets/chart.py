"""One chart, filling its pane."""

from dataclasses import replace

from regtui.errors import UserError
from regtui.render.lines import Line, Viewport
from regtui.render.terminal.charts.drawing import Drawing, draw
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.glossary import READING
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.page import Content, fitted
from regtui.tui.widgets.pane import Pane
from regtui.tui.worker import Job, job
from regtui.views.charts.plotting import focus
from regtui.views.pictures import Picture
from regtui.views.registry import VIEWS, Options

OF_ANY_COLUMN = ("histogram", "box", "residual-vs")  # each remembers its own column
OF_A_PREDICTOR = ("fit", "added-variable", "component", "predictor", "bubble", "interaction", "forest")
LINED = ("fit", "predictor")  # these have bands and segments
SMALL, NARROW = 13, 56  # lines and columns


def _drawing(workspace: Workspace, content: Job, viewport: Viewport) -> Drawing:
    blocks = content(workspace)
    picture = next((block for block in blocks if isinstance(block, Picture)), None)
    return draw(picture, viewport) if picture else Drawing(fitted(blocks, viewport))


def chart_lines(workspace: Workspace, content: Job, viewport: Viewport) -> list[Line]:
    """Only the lines are kept, since a Drawing holds every row's point."""
    return _drawing(workspace, content, viewport).lines


def clicked_row(workspace: Workspace, content: Job, viewport: Viewport, column: int, line: int) -> int | None:
    return _drawing(workspace, content, viewport).row_at(column, line)


def usual_predictor(workspace: Workspace, state: State) -> str:
    return focus(workspace.analyse(state).model, Options())


class Plot(Pane):
    """A picture that has no choices of its own."""

    ALLOW_SELECT = False
    needs_model = False

    def __init__(self, ui: UiState, shows: Content, id: str | None = None) -> None:
        super().__init__(ui, id)
        self.shows = shows
        self._drawn: tuple[Job, Viewport] | None = None  # unless it is of a sample, with rows of its own

    async def load(self, state: State) -> None:
        wanted = self.shows(state), self.viewport
        self.lines = await self.ui.need(chart_lines, *wanted)
        self._drawn = None if isinstance(state, jobs.Sampled) else wanted

    async def content(self) -> Job:
        return self.shows(self.ui.state)

    def measure(self) -> None:
        """It never scrolls."""

    async def click(self, column: int, line: int) -> Reply:
        row = await self.ui.need(clicked_row, *self._drawn, column, line) if self._drawn else None
        if row is not None:
            self.ui.select(row)
        return None

    async def move(self, lines: int) -> Reply:
        self.ui.select(await self.ui.need(jobs.neighbour, self.ui.state.model, self.ui.row, lines))
        return None

    async def enter(self) -> Reply:
        self.zoom()
        return None


class ChartPane(Plot):
    """Any of the model's charts."""

    def __init__(self, ui: UiState, kind: str, id: str | None = None) -> None:
        super().__init__(ui, self.chart, id)
        self.kind = kind
        self._columns: dict[str, str] = {}  # the one chosen for each kind, or for "" if it is a predictor
        self._choices: list[str] = []

    @property
    def _chooser(self) -> str:
        return self.kind if self.kind in OF_ANY_COLUMN else ""

    @property
    def x(self) -> str:
        chosen = self._columns.get(self._chooser, "")
        return chosen if chosen in self._choices else ""

    def chart(self, state: State) -> Job:
        least = 2 * SMALL if self.kind == "predictor" else SMALL
        small = (self.room.height < least or self.room.width < NARROW) and not self.is_maximized
        options = replace(self.ui.options, x=self.x, small=small)
        if isinstance(state, jobs.Sampled):  # its rows are numbered afresh
            options = replace(options, row=None)
        if self.kind not in LINED:  # so that those keys do not draw this chart again
            options = replace(options, segments=False, bands=True, raw=False)
        return job(Analysed(VIEWS[self.kind]), state, options)

    async def _list_choices(self, state: State) -> None:
        names = await self.ui.names(state)
        if self.kind in OF_ANY_COLUMN:
            self._choices = ["", *names]
        else:
            predictors = set((await self.ui.formula(state)).predictors) if state.formula else set()
            self._choices = [name for name in names if name in predictors]

    async def load(self, state: State) -> None:
        await self._list_choices(state)
        await super().load(state)

    async def content(self) -> Job:
        await self._list_choices(self.ui.state)
        return await super().content()

    async def subject(self) -> str | None:
        await self._list_choices(self.ui.state)
        if self.x or self.kind not in OF_A_PREDICTOR:
            return self.x or None
        return await self.ui.need(usual_predictor, self.ui.state)

    async def shift(self, step: int) -> Reply:
        now = await self.subject() or ""
        if now not in self._choices:
            raise UserError("This chart is about no one predictor.", "< and > show other charts.")
        self._columns[self._chooser] = self._choices[(self._choices.index(now) + step) % len(self._choices)]
        return None

    async def explanation(self) -> tuple[str, str] | None:
        purpose = VIEWS[self.kind].purpose
        return f"The {self.kind} chart: {purpose}", READING.get(self.kind, "")
