"""Tab 1: the variables, the coefficients, the fit's figures, and a few charts."""

from contextlib import suppress

from textual.app import ComposeResult
from textual.geometry import Size

from regtui.errors import UserError
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.jobs import Analysed
from regtui.tui.tabs.base import PaneRow, TabBody
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.chart import ChartPane
from regtui.tui.widgets.coefficients import Coefficients, FitFigures
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.pane import Pane
from regtui.tui.widgets.variables import Variables
from regtui.tui.worker import Job, job
from regtui.views.explorer.variables import glimpse
from regtui.views.registry import Options

# The first two or three are shown, and < and > slide the rest in.
GLANCES = (
    "fit",
    "residuals",
    "qq",
    "scale-location",
    "leverage",
    "cooks",
    "order",
    "histogram",
    "coefficients",
)
LEAST_FOR_CHARTS = 18  # lines on the screen


class Glance(ChartPane):
    """Until there is a model, it shows the column under the cursor."""

    def __init__(self, ui: UiState, variables: Variables) -> None:
        super().__init__(ui, GLANCES[0])
        self.variables = variables

    def chart(self, state: State) -> Job:
        if state.formula:
            return super().chart(state)
        return job(Analysed(glimpse), state, Options(x=self.variables.current, small=True))


class ModelTab(TabBody):
    has_notes = True
    shows_sample = True

    def __init__(self, ui: UiState) -> None:
        self.variables, self.coefficients = Variables(ui), Coefficients(ui)
        self.charts = [Glance(ui, self.variables) for _ in range(3)]
        super().__init__(ui, self.variables, self.coefficients, *self.charts)
        self.variables.border_title, self.coefficients.border_title = "Variables", "Coefficients"
        self.figures = FitFigures(ui)
        self.slid = 0  # how far along GLANCES the charts are
        self._upper = PaneRow(self.variables, self.coefficients, id="upper")
        self._upper.styles.height = 7

    def compose(self) -> ComposeResult:
        yield self._upper
        yield self.figures
        yield PaneRow(*self.charts, id="lower")
        yield self.notes

    def hints(self) -> list[str]:
        if not self.ui.state.formula:
            return ["enter", "f", "F", "/", "o"]
        if self.ui.inspecting:
            return ["x", "n", "u", "escape", ">", "p"]
        if self.current is not self.variables:
            play = ["m", "d"] if isinstance(self.current, Glance) and self.current.kind == "fit" else []
            return ["enter", "tab", ">", *play, "z", "n", "e"]
        offers = ["!"] if any(note.remedies or note.variable for note in self.notes.notes) else []
        return ["enter", *offers, "t", "*", "f", "p", "u", "n", "y", "v", "e"]

    @property
    def following_the_model(self) -> list[LinesView]:
        return [*super().following_the_model, self.figures]

    @property
    def stretching(self) -> list[Pane]:
        return list(self.charts)

    async def draw_at_once(self, state: State) -> None:
        await self.variables.draw(state)
        self.fresh.add(self.variables)
        width = self.screen.size.width
        most = max(min(26, width - 10), width * 9 // 20)
        best = min(most, self.variables.best_width + self.variables.border_size.width)
        self.variables.styles.width = width if self.variables.is_maximized else best
        if not self.current.is_maximized:  # before the layout, so that the table is written once
            rest = max(1, width - best - self.coefficients.border_size.width)
            self.coefficients.room = self.coefficients.room.with_width(rest)

    async def _kinds(self, state: State) -> list[str]:
        width = self.screen.size.width
        if not state.formula:
            return ["histogram"]
        formula = await self.ui.formula(state)
        if not self.slid and state.each:
            return ["forest"]
        if not self.slid and not formula.terms:  # every fitted value is the same
            return ["histogram", "qq"][: 1 if width < 56 else 2]
        simple = len(formula.predictors) == 1
        if width >= 120 or (simple and width >= 72):
            first, number = 0, 3
        else:
            first, number = 0 if simple else 1, 1 if width < 56 else 2
        return [GLANCES[(first + self.slid + place) % len(GLANCES)] for place in range(number)]

    async def prepare(self, state: State, faint: bool) -> None:
        if isinstance(state, jobs.Sampled):
            self.variables.forget_old_gains()
        self.coefficients.fault = self.fault
        await self.draw_pane(self.coefficients, state, faint)
        with suppress(UserError):
            await self.figures.draw(state, faint)
        self.fresh.add(self.figures)

    async def share_room(self, state: State) -> None:
        room = self.screen.size.height - 5  # less the top three lines, the figures and the footer
        wanted = (
            max(self.variables.length, self.coefficients.best_height) + self.coefficients.border_size.height
        )
        self.set_height(
            self._upper,
            min(wanted, room * 9 // 20) if self._has_charts else max(1, room - len(self.notes.lines)),
        )
        await self.choose_charts(state)

    @property
    def _has_charts(self) -> bool:
        return self.screen.size.height >= LEAST_FOR_CHARTS

    async def choose_charts(self, state: State) -> None:
        """The fit chart, with its legend, gets more of the width than the others."""
        kinds: list[str] = []
        with suppress(UserError):
            kinds = await self._kinds(state) if self._has_charts else []
        shares = [3 if kind == "fit" and len(kinds) > 2 else 2 for kind in kinds]
        left = self.screen.size.width
        for place, chart in enumerate(self.charts):
            chart.display = place < len(kinds)
            if chart.display:
                width = left * shares[place] // sum(shares[place:])
                chart.kind, left = kinds[place], left - width
                chart.styles.width = "1fr" if chart.is_maximized else width
                if not self.current.is_maximized:
                    chart.room = Size(max(1, width - chart.border_size.width), self.charts[0].room.height)
        if not self.current.display:
            self.choose(self.variables)

    async def finish(self, state: State) -> None:
        await self.variables.fill_in_gains(state)

    async def draw(self, state: State, faint: bool) -> None:
        await super().draw(state, faint)
        await self.variables.fill_in_kinds(state)

    def fade(self) -> None:
        super().fade()
        self.variables.forget_old_gains()
