"""One chart, filling its pane."""

from dataclasses import dataclass
from functools import partial

from regtui.errors import UserError
from regtui.render.terminal.charts.frame import Drawing, draw
from regtui.render.terminal.lines import Line, Look, Span
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.context import Context, job
from regtui.tui.desk import Desk, Item, Menu
from regtui.tui.panes.pane import Pane
from regtui.tui.worker import Job
from regtui.views.charts.plotting import focus
from regtui.views.pictures import Picture
from regtui.views.registry import CHARTS, VIEWS, Options

# These take any column of the data, and remember their own.
OF_ANY_COLUMN = ("histogram", "box", "residual-vs")
LINED = ("fit", "predictor")  # these have bands and segments
SMALL = 13  # lines


def drawing(workspace: Workspace, content: Job, look: Look) -> Drawing:
    return draw(next(block for block in content(workspace) if isinstance(block, Picture)), look)


def chart_lines(workspace: Workspace, content: Job, look: Look) -> list[Line]:
    return drawing(workspace, content, look).lines


def row_at(workspace: Workspace, content: Job, look: Look, column: int, line: int) -> int | None:
    return drawing(workspace, content, look).row_at(column, line)


def usual_predictor(workspace: Workspace, state: State) -> str:
    return focus(workspace.analyse(state).model, Options())


@dataclass
class Plot(Pane):
    """A picture that has no choices of its own."""

    shows: Job

    def content(self) -> Job:
        return self.shows

    def draw(self, focused: bool) -> list[Line]:
        return [
            [Span(" "), *line] for line in self.ctx.latest(self.slot, chart_lines, self.shows, self.inside)
        ]

    def click(self, column: int, line: int) -> Desk:
        row = self.ctx.need(row_at, self.shows, self.inside, column - 1, line)
        return self.desk if row is None else self.desk.selecting(row)

    def move(self, lines: int) -> Desk:
        return self.desk.selecting(self.ctx.need(jobs.neighbour, self.ctx.state, self.desk.row, lines))

    def enter(self) -> Desk:
        return self.desk.but(zoomed=not self.desk.zoomed)


class Chart(Plot):
    """Any of the model's charts."""

    def __init__(self, ctx: Context, look: Look, slot: str, kind: str) -> None:
        self.ctx, self.kind = ctx, kind
        self.key = f"x:{kind}" if kind in OF_ANY_COLUMN else "x"
        chosen = ctx.desk.words.get(self.key, "")
        self.x = chosen if chosen and chosen in self.choices() else ""
        desk, lined = ctx.desk, kind in LINED
        options = Options(
            x=self.x,
            row=desk.row,
            segments=desk.segments and lined,
            bands=desk.bands or not lined,
            folded=desk.folded,
            small=look.height < SMALL * (1 + (kind == "predictor")) and not desk.zoomed,
        )
        super().__init__(ctx, look, slot, job(jobs.blocks, VIEWS[kind], ctx.state, options))

    def choices(self) -> list[str]:
        if self.kind in OF_ANY_COLUMN:
            return ["", *self.ctx.names]
        state = self.ctx.state
        predictors = self.ctx.formula(state).predictors if state.formula else ()
        return [name for name in self.ctx.names if name in predictors]

    def subject(self) -> str | None:
        if self.x or self.kind not in ("fit", "added-variable", "component", "predictor", "bubble"):
            return self.x or None
        return self.ctx.need(usual_predictor, self.ctx.state)

    def shift(self, step: int) -> Desk:
        choices, now = self.choices(), self.subject()
        if now is None and self.kind not in OF_ANY_COLUMN:
            raise UserError("This chart is about no one predictor.", "< and > show other charts.")
        return self.desk.worded(self.key, choices[(choices.index(now or "") + step) % len(choices)])

    def enter(self) -> Desk:
        items = tuple(Item(kind, VIEWS[kind].purpose, partial(show_chart, kind)) for kind in CHARTS)
        return self.desk.but(menu=Menu("Charts", items, CHARTS.index(self.kind)))


def show_chart(kind: str, ctx: Context) -> Desk:
    return ctx.desk.but(tab="charts").placed("charts:kind", CHARTS.index(kind))
