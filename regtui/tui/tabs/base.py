"""What every tab has: panes, one of which has the keys, and perhaps notes under them."""

import asyncio
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.reactive import Reactive
from textual.widget import Widget

from regtui.errors import UserError
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.jobs import Analysed
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.notes import Notes
from regtui.tui.widgets.page import Content
from regtui.tui.widgets.pane import ListPane, Pane
from regtui.tui.widgets.variables import Variables
from regtui.tui.worker import job
from regtui.views.registry import Options

ROOMY = 32  # lines on the screen, from which panes get borders and notes get more room


def view(show: jobs.Show, **options: Any) -> Content:
    return lambda state: job(Analysed(show), state, Options(**options))


class PaneRow(Horizontal):
    """Panes side by side. It never scrolls, so a new height need not paint them all a second time."""

    virtual_size = Reactive(Size(0, 0), repaint=False)


class TabBody(Vertical):
    heading = ""  # on the border of its first pane, where there is room for borders
    keys = ""  # of the commands that are worth a place in the footer
    has_notes = False
    shows_tab_bar = True
    draws_fit = False  # in a pane that is no ChartPane, so that the keys for its layers stay here
    file_name = "summary"  # for an export
    shows_sample = False  # while the exact fit is awaited

    def __init__(self, ui: UiState, *panes: Pane) -> None:
        super().__init__()
        self.ui, self.panes, self.current = ui, list(panes), panes[0]
        if self.heading:
            self.current.border_title = self.heading
        self.notes = Notes(ui)
        self.notes.styles.height = 0
        self.fault: UserError | None = None  # why the model in hand cannot be fitted
        self.fresh: set[LinesView] = set()  # what the frame under way has drawn

    def compose(self) -> ComposeResult:
        yield from self.panes
        yield self.notes

    @property
    def lists_variables(self) -> bool:
        return isinstance(self.current, Variables)

    def entered(self) -> None:
        """It has just become the present tab."""

    def hints(self) -> list[str]:
        return self.keys.split()

    @property
    def shown(self) -> list[Pane]:
        return [self.current] if self.current.is_maximized else [pane for pane in self.panes if pane.display]

    @property
    def following_the_model(self) -> list[LinesView]:
        return [*self.shown, self.notes]

    @property
    def stretching(self) -> list[Pane]:
        """The panes that take whatever height the others leave."""
        return self.panes[-1:]

    def next_pane(self, step: int) -> None:
        panes = [pane for pane in self.panes if pane.display]
        self.choose(panes[(panes.index(self.current) + step) % len(panes)])

    def choose(self, pane: Pane) -> None:
        if self.current.is_maximized and pane is not self.current:
            pane.zoom()
        self.current = pane

    def on_click(self, event: events.Click) -> None:
        if isinstance(event.widget, ListPane):
            self.choose(event.widget)

    def expect(self, size: Size) -> None:
        """Before the first layout. A pane that has the tab to itself can then be in the first frame."""
        bars = [child for child in self.children if child.display and child not in (self.current, self.notes)]
        if self.shows_tab_bar and self.current in self.children and len(self.shown) == 1:
            border = self.current.border_size
            self.current.room = Size(
                max(0, size.width - border.width), max(0, size.height - len(bars) - border.height)
            )

    def set_height(self, widget: Widget, height: int) -> None:
        """The panes that stretch are told at once, so that they are drawn for the room they will have."""
        before = widget.styles.height
        if before is not None and before.cells == height:
            return
        widget.styles.height = height
        if before is not None and before.cells is not None and not self.current.is_maximized:
            for pane in self.stretching:
                if pane.room.area:
                    pane.room = Size(pane.room.width, max(1, pane.room.height + before.cells - height))

    async def draw_at_once(self, state: State) -> None:
        """Whatever needs no fit."""

    async def prepare(self, state: State, faint: bool) -> None:
        """Draw the panes on which the layout depends."""

    async def share_room(self, state: State) -> None:
        """Settle which other panes there are and how large, now that the notes have their lines."""

    async def draw(self, state: State, faint: bool) -> None:
        await self.prepare(state, faint)
        if self.has_notes:
            await self.notes.load(state, self._lines_for_notes())
            self.set_height(self.notes, len(self.notes.lines))
            self.notes.faint = faint
            self.notes.repaint()
            self.fresh.add(self.notes)
        await self.share_room(state)
        for pane in self.panes:
            lacks_a_cursor = len(self.shown) > 1 and not isinstance(pane, ListPane)
            pane.marked = lacks_a_cursor and pane is self.current and not pane.styles.border_top[0]
        await asyncio.gather(
            *(self.draw_pane(pane, state, faint) for pane in self.shown if pane not in self.fresh)
        )

    async def draw_pane(self, pane: Pane, state: State, faint: bool) -> None:
        if pane.room.area:  # or else it will ask, once it has been laid out
            await pane.draw(state, faint)
            self.fresh.add(pane)

    async def finish(self, state: State) -> None:
        """What the screen can do without, once the rest is painted."""

    def fade(self) -> None:
        """The wait is long, so what is of an earlier model must look it."""
        for each in self.following_the_model:
            if each not in self.fresh and not each.faint:
                each.faint = True
                each.repaint()

    def _lines_for_notes(self) -> int:
        height = self.screen.size.height
        if height < 12:
            return 0
        return 2 if height < ROOMY else 4
