"""The pane of lessons and of the sandbox: some words, and under them views that can be played with."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import NoneType

from textual import events
from textual.app import ComposeResult

from regtui.errors import UserError
from regtui.lessons.playing import exhibit
from regtui.lessons.steps import Play, Slide
from regtui.render.lines import STYLES, Line, Span, Viewport, shorten
from regtui.render.terminal.charts.drawing import Drawing, draw
from regtui.render.terminal.text import render
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.replies import Reply
from regtui.tui.tabs.base import TabBody
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.page import LEAST_PICTURE, Page, fitted
from regtui.tui.widgets.pane import notice
from regtui.tui.worker import Job, job
from regtui.views.pictures import Chart, Heatmap, Picture
from regtui.views.teaching import guessing, moving
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves
from regtui.views.teaching.redrawing import Draws, Intervals

Edit = Callable[..., Play]  # of an Analysis, Options, the Play so far, and anything more
TWO_ROWS = 24  # lines
LAYERS = ("row", "segments", "bands", "raw", "bins")  # the Options that the usual keys change

HELP: dict[type, str] = {
    NoneType: "Space, → and PgDn go on; ← and PgUp go back; C lists the steps. To play with the fit, "
    "m moves a point, Y guesses the line, and d draws again.",
    Moves: "The arrows or the mouse move the point in hand. m puts it down, to choose another; a adds one, "
    "and x removes it. The faint line is the real fit, and your data is not changed.",
    Guess: "↑ and ↓ move the line, + and - tilt it, and so does the mouse. Make the squared error as "
    "small as you can, and then Enter shows the best line.",
    Draws: "d draws once, and D a thousand times: a new sample of a simulation, or else a bootstrap of the "
    "rows. s shuffles the response instead, for a p-value.",
    Intervals: "d adds the interval from one more sample, and D a hundred. The red ones miss the truth.",
}


def staged(workspace: Workspace, slide: Slide, viewport: Viewport) -> Drawing:
    """The picture gets the height that the other blocks leave."""
    blocks = exhibit(workspace, slide)
    pictures = [block for block in blocks if isinstance(block, Picture)]
    if len(pictures) != 1:
        return Drawing(fitted(blocks, viewport))
    above = render([block for block in blocks if block is not pictures[0]], viewport)
    if len(above) > 2:
        above.append([])
    room = viewport._replace(height=max(LEAST_PICTURE, viewport.height - len(above)))
    return draw(_compact(pictures[0], room.height), room).between(above, [])


def _compact(picture: Picture, height: int) -> Picture:
    if isinstance(picture, Chart):
        return _without_repeat(picture)
    if isinstance(picture, Heatmap) or picture.bare:
        return picture
    cells = [_without_repeat(cell) for cell in picture.cells]
    if len(cells) in (3, 4) and height < TWO_ROWS:  # two rows would be too flat to show a shape
        unnamed = [replace(cell, y=replace(cell.y, label="")) for cell in cells]
        return replace(picture, cells=unnamed, columns=len(cells))
    return replace(picture, cells=cells)


def _without_repeat(chart: Chart) -> Chart:
    """The name of a y axis costs a line, and the title often has it."""
    if chart.y.base or not chart.title.startswith(chart.y.label):
        return chart
    return replace(chart, y=replace(chart.y, label=""))


def _edited(workspace: Workspace, slide: Slide, edit: Edit, *more: object) -> Play:
    return edit(workspace.analyse(slide.state), slide.options, slide.play, *more)


def _tried(workspace: Workspace, slide: Slide) -> None:
    """For its errors alone: a result would be kept, with all its points."""
    exhibit(workspace, slide)


class Stage(Page):
    """What is played lives here alone, and never in the State: so it cannot be pinned, saved or printed."""

    ALLOW_SELECT = False
    needs_model = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui, lambda state: job(exhibit, self.slide_of(state)))
        self.slide = Slide(ui.state)
        self.drawing = Drawing([])
        self._plays: list[Play] = []  # to undo
        self._played_on = ui.state
        self._gesture = ""
        self._dragging = False
        self._words = 0  # lines above the drawing

    def begin(self, slide: Slide, *plays: Play) -> None:
        self.slide, self._plays, self._gesture = slide, list(plays), ""
        self.scroll_to_line(0)

    def _plays_for(self, state: State) -> list[Play]:
        """Moved points belong to the model that they were moved in. A guess, or a count of draws, goes on."""
        return [play for play in self._plays if state == self._played_on or not isinstance(play, Moves)]

    @property
    def play(self) -> Play | None:
        return self.slide_of(self.ui.state).play

    @property
    def touched(self) -> bool:
        return bool(self._plays_for(self.ui.state))

    def slide_of(self, state: State, play: Play | None = None) -> Slide:
        """For the model in hand, with the layers that are switched on."""
        slide, plays = self.slide, self._plays_for(state)
        play = play or (plays[-1] if plays else slide.play)
        options = replace(slide.options, **{name: getattr(self.ui.options, name) for name in LAYERS})
        if type(play) is not type(slide.play):  # it takes the whole room
            slide = Slide(state)
        return replace(slide, state=state, options=options, play=play)

    async def go_on_to(self, play: Play, gesture: str = "") -> None:
        """Unless it cannot be shown. Steps of one `gesture` are undone together."""
        await self.ui.need(_tried, self.slide_of(self.ui.state, play))
        self._plays, self._played_on = self._plays_for(self.ui.state), self.ui.state
        if gesture and gesture == self._gesture and self._plays:
            self._plays.pop()
        self._plays.append(play)
        self._gesture = gesture

    async def edit(self, edit: Edit, *more: object, gesture: str = "") -> None:
        await self.go_on_to(await self.ui.need(_edited, self.slide_of(self.ui.state), edit, *more), gesture)

    def undo(self) -> None:
        self._plays, self._gesture = self._plays_for(self.ui.state)[:-1], ""

    async def words(self, state: State) -> list[Line]:
        return []

    async def load(self, state: State) -> None:
        words = await self.words(state)
        room = self.viewport._replace(height=max(LEAST_PICTURE, self.viewport.height - len(words)))
        try:
            self.drawing = await self.ui.need(staged, self.slide_of(state), room)
        except UserError as error:
            self.drawing = Drawing(notice(error, room))
        self.lines, self._words = [*words, *self.drawing.lines], len(words)

    async def content(self) -> Job:
        if self.play:
            raise UserError(
                "This is a what-if, so it cannot be exported.", "The numbered tabs have the real fit."
            )
        return await super().content()

    async def explanation(self) -> tuple[str, str] | None:
        return "Lessons and the sandbox", HELP[type(self.play)]

    async def move(self, lines: int) -> Reply:
        """Scroll if there is more than fits, or else go from point to point."""
        await self.ready()
        if self.length > self.room.height or not self.drawing.panels:
            return await super().move(lines)
        self.ui.select(await self.ui.need(jobs.neighbour, self.ui.state.model, self.ui.row, lines))
        return None

    # The mouse

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and (cell := event.get_content_offset(self)):
            self._dragging = True
            self.ui.perform(partial(self._take_hold, cell.x - self.margin, cell.y))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._dragging = self._dragging and event.button == 1
        if self._dragging and (cell := event.get_content_offset(self)):
            self.ui.perform(partial(self._drag, cell.x - self.margin, cell.y))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self._dragging = False

    async def _take_hold(self, column: int, line: int) -> None:
        await self.ready()
        play, at = self.play, line + self.top - self._words
        nearest = self.drawing.row_at(column, at) if at >= 0 else None
        self._gesture = ""
        if isinstance(play, Guess):
            await self._drag(column, line)
        elif isinstance(play, Moves) and nearest is not None:
            await self.go_on_to(replace(play, cursor=nearest, held=True), "move")
        elif play is None and nearest is not None and self._first_panel(column, at):
            self.ui.select(nearest)

    def _first_panel(self, column: int, line: int) -> bool:
        """Whether the nearest panel is of the model in hand; any other may show other rows."""
        return not self.slide.others or self.drawing.panel_at(column, line) is self.drawing.panels[0]

    async def _drag(self, column: int, line: int) -> None:
        at = line + self.top - self._words
        panel = self.drawing.panel_at(column, at)
        if panel is None or panel is not self.drawing.panels[0] or at < 0:
            return
        if isinstance(self.play, Moves):
            await self.edit(moving.taken_to, *panel.point_at(column, at), gesture="move")
        elif isinstance(self.play, Guess):
            await self.edit(guessing.pulled_to, *panel.point_at(column, at), gesture="drag")


class StageTab(TabBody):
    """A line of title, and the stage."""

    shows_tab_bar = False
    draws_fit = True

    def __init__(self, ui: UiState, stage: Stage) -> None:
        super().__init__(ui, stage)
        self.title = LinesView()

    def compose(self) -> ComposeResult:
        yield self.title
        yield from super().compose()

    def show_title(self, title: str, remark: str, what_if: bool) -> None:
        viewport = self.ui.terminal._replace(width=self.screen.size.width)
        warning = " what if: not a real result " if what_if else ""
        title = shorten(viewport.spell(title), viewport.width - len(remark) - len(warning) - 4)
        line = [Span(" "), Span(f" {title} ", STYLES["marked"]), Span(remark, STYLES["accent"])]
        line += [Span(warning, STYLES["warning"]), Span("─" * viewport.width, STYLES["rule"])]
        self.title.show([viewport.finish(line)])
