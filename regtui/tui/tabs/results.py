"""The tabs that show one view of the model, or of the data."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult

from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Action, Item, Menu, Reply, reply_of
from regtui.tui.tabs.base import PaneRow, TabBody, view
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.chart import LINED, OF_A_PREDICTOR, OF_ANY_COLUMN, ChartPane, Plot
from regtui.tui.widgets.dials import Dials
from regtui.tui.widgets.name_strip import NameStrip
from regtui.tui.widgets.page import Content, Maths, Page
from regtui.tui.widgets.sheet import TablePane
from regtui.tui.worker import Job, job
from regtui.views.blocks import Block, Table
from regtui.views.explorer.rows import row_table
from regtui.views.registry import CHARTS, VIEWS, Options
from regtui.views.tables import describe
from regtui.views.tables.predictions import one_prediction
from regtui.views.tables.report import everything


class SummaryTab(TabBody):
    heading = "The fit in full"
    keys = "j / v c f e"

    def __init__(self, ui: UiState) -> None:
        def content(small: bool) -> Content:
            return lambda state: view(everything, folded=ui.options.folded, small=small)(state)

        super().__init__(ui, Page(ui, content(small=True), content(small=False)))


class TidyTab(TabBody):
    heading = "One row for each coefficient"
    file_name = "tidy"
    keys = "l s / v e"
    has_notes = True

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui, TablePane(ui, view(VIEWS["tidy"])))


class AugmentTab(TabBody):
    heading = "One row for each row of the data"
    file_name = "augment"
    keys = "l s / x n e"
    has_notes = True

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui, TablePane(ui, view(row_table), view(VIEWS["augment"])))


class FullChart(ChartPane):
    async def enter(self) -> Reply:
        def show(kind: str) -> None:
            self.kind = kind

        items = [Item(kind, VIEWS[kind].purpose, partial(show, kind)) for kind in CHARTS]
        return Menu("Charts", items, CHARTS.index(self.kind))


class ChartsTab(TabBody):
    file_name = "chart"
    has_notes = True

    def __init__(self, ui: UiState) -> None:
        self.chart = FullChart(ui, CHARTS[0])
        super().__init__(ui, self.chart)
        self._kinds = NameStrip(ui, CHARTS, self.show)

    def compose(self) -> ComposeResult:
        yield self._kinds
        yield from super().compose()

    def show(self, place: int) -> None:
        self.chart.kind = CHARTS[place % len(CHARTS)]

    def hints(self) -> list[str]:
        own = {"histogram": ["+"], **dict.fromkeys(LINED, ("A", "R"))}.get(self.chart.kind, ())
        play = ["m", "d"] if self.chart.kind == "fit" else []
        shifts = ["l"] if self.chart.kind in (*OF_A_PREDICTOR, *OF_ANY_COLUMN) else []
        return [
            ">",
            "enter",
            *shifts,
            *own[:1],
            *play,
            *own[1:],
            "x" if self.ui.inspecting else "n",
            "b",
            "e",
        ]

    async def draw_at_once(self, state: State) -> None:
        self._kinds.mark(CHARTS.index(self.chart.kind))


class DataTab(TabBody):
    file_name = "data"
    PARTS = ("Columns", "Correlations", "Rows")

    def __init__(self, ui: UiState) -> None:
        def of_data(show: jobs.Show) -> Content:
            return lambda state: view(show)(jobs.without_model(state))

        self.rows = TablePane(ui, of_data(describe.rows), of_data(VIEWS["clean"]))
        super().__init__(
            ui, Page(ui, of_data(describe.columns_read)), Plot(ui, of_data(VIEWS["correlation"])), self.rows
        )
        self._parts = NameStrip(ui, self.PARTS, self._show)
        for pane in self.panes:
            pane.needs_model, pane.display = False, pane is self.current

    def compose(self) -> ComposeResult:
        yield self._parts
        yield from super().compose()

    def hints(self) -> list[str]:
        return (
            ["tab", "l", "s", "/", "F", "=", "e"]
            if self.current is self.rows
            else ["tab", "F", "=", "o", "e"]
        )

    def next_pane(self, step: int) -> None:
        self._show((self.panes.index(self.current) + step) % len(self.panes))

    def _show(self, part: int) -> None:
        self.panes[part].room = self.current.room
        self.choose(self.panes[part])
        for pane in self.panes:
            pane.display = pane is self.current

    async def draw_at_once(self, state: State) -> None:
        self._parts.mark(self.panes.index(self.current))


class PredictTab(TabBody):
    file_name = "predict"
    draws_fit = True
    keys = "+ - enter S R e"

    def __init__(self, ui: UiState) -> None:
        self.dials, self._answer, self._plot = (
            Dials(ui),
            Page(ui, self._prediction),
            Plot(ui, self._crosshair),
        )
        super().__init__(ui, self.dials, self._answer, self._plot)
        self.dials.border_title, self._answer.border_title = "Set the predictors", "Prediction"
        self._upper = PaneRow(self.dials, self._answer, id="upper")
        self._upper.styles.height = 5
        self._predictors: tuple[str, ...] = ()

    def compose(self) -> ComposeResult:
        yield self._upper
        yield self._plot

    def _prediction(self, state: State) -> Job:
        return job(Analysed(one_prediction), state, Options(at=self.dials.settings))

    def _crosshair(self, state: State) -> Job:
        dial = self.dials.current
        x = dial.name if dial and not dial.levels and dial.name in self._predictors else ""
        return job(Analysed(VIEWS["fit"]), state, replace(self.ui.options, x=x, at=self.dials.settings))

    async def prepare(self, state: State, faint: bool) -> None:
        await self.draw_pane(self.dials, state, faint)
        if state.formula:
            self._predictors = tuple((await self.ui.formula(state)).predictors)
            await self.draw_pane(self._answer, state, faint)
        room = self.screen.size.height - 4
        wanted = (
            max(4, self._answer.length, min(self.dials.length, room // 3)) + self.dials.border_size.height
        )
        self.set_height(self._upper, max(1, min(wanted, max(room // 2, room - 8))))


class MathsTab(TabBody):
    heading = "The algebra of this fit"
    file_name = "maths"
    keys = "enter [ j v w e"

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui, Maths(ui))


class ResultPage(Page):
    """Enter offers the result's options, if it has any."""

    options: Action | None = None

    async def enter(self) -> Reply:
        return await (reply_of(self.options) if self.options else super().enter())


class ResultTab(TabBody):
    """It has no number. It shows what a command from the palette found, until Esc or another tab."""

    file_name = "result"

    def __init__(self, ui: UiState) -> None:
        self.page = ResultPage(ui, view(VIEWS["summary"]))
        super().__init__(ui, self.page)

    def hints(self) -> list[str]:
        return ["escape", "enter", "j", "e"] if self.page.options else ["escape", "j", "e"]

    def present(self, content: Content, options: Action | None = None) -> None:
        self.page.shows = self.page.exports = content
        self.page.options = options
        self.page.show([])
        self.page.scroll_to_line(0)


def predictions_first(workspace: Workspace, content: Job) -> list[Block]:
    """After the file's first column, so that they are in view however wide the file is."""
    table = next(block for block in content(workspace) if isinstance(block, Table))
    first, *rest = table.columns
    names = [first, *sorted(rest, key=lambda name: not name.startswith("."))]
    return [replace(table, columns={name: table.columns[name] for name in names})]


class ScoresTab(TabBody):
    """Likewise, for the predictions for a file."""

    heading = "Predictions for the file"
    file_name = "predictions"
    keys = "escape e l s /"

    def __init__(self, ui: UiState) -> None:
        self.table = TablePane(ui, view(VIEWS["predict"]))
        super().__init__(ui, self.table)

    def present(self, content: Content) -> None:
        self.table.exports = content
        self.table.shows = lambda state: job(predictions_first, content(state))
