"""The main screen: the heading, the tabs, the editor, and the way from an action to its reply."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from rich.cells import cell_len
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.notifications import SeverityLevel
from textual.reactive import Reactive
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Footer, Tab, Tabs

from regtui.errors import UserError
from regtui.render.lines import Line, to_string
from regtui.session.saved import Saver
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.tui.replies import Action, Browser, Eventually, Menu, Question, reply_of
from regtui.tui.screens.menu import LetterMenu, MenuScreen
from regtui.tui.screens.painter import Painter
from regtui.tui.tabs import results
from regtui.tui.tabs.base import ROOMY, TabBody
from regtui.tui.tabs.compare import CompareTab
from regtui.tui.tabs.model import ModelTab
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.editor import Editor
from regtui.tui.widgets.header import Heading
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.notes import hint_with_keys
from regtui.tui.widgets.pane import Pane
from regtui.tui.worker import reported

if TYPE_CHECKING:
    from regtui.tui.app import Explorer

SAVE_EVERY = 0.5  # seconds, while a key is held

AnyTab = TypeVar("AnyTab", bound=TabBody)

NUMBERED: Mapping[str, type[TabBody]] = {
    "model": ModelTab,
    "summary": results.SummaryTab,
    "tidy": results.TidyTab,
    "augment": results.AugmentTab,
    "charts": results.ChartsTab,
    "data": results.DataTab,
    "compare": CompareTab,
    "predict": results.PredictTab,
    "maths": results.MathsTab,
}


class TabBar(Tabs, can_focus=False):
    """The numbered tabs. A click joins the queue, like the key that does the same."""

    def __init__(self, ui: UiState, names: Sequence[str], pick: Callable[[int], Eventually]) -> None:
        super().__init__(*(Tab(name, id=f"choice-{place}") for place, name in enumerate(names)))
        self.ui, self._pick = ui, pick

    def mark(self, place: int | None) -> None:
        self.active = "" if place is None else f"choice-{place}"

    def on_tab_clicked(self, event: Tab.Clicked) -> None:
        self.ui.perform(partial(self._pick, int(str(event.tab.id).removeprefix("choice-"))))


class Keys(Footer):
    """Textual's footer, rebuilt only when its keys change: a rebuild costs more than the rest of a key."""

    _listed: object = None

    def bindings_changed(self, screen: Screen[object]) -> None:
        if self._listed is None:
            self._listed = []
            super().bindings_changed(screen)

    async def update(self) -> None:
        """As part of the frame, where Textual would paint it after."""
        listed = [active.binding for active in self.screen.active_bindings.values() if active.binding.show]
        if listed != self._listed and self._listed is not None:
            self._listed = listed
            done = asyncio.Event()
            self.call_later(self.recompose)
            self.call_later(done.set)
            await done.wait()


class MainScreen(Screen[None], inherit_bindings=False):
    """`ControlledScreen` adds the keys, and whatever else needs the table of commands."""

    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW: ClassVar[str] = "#top, Editor, #banner, Footer"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (ROOMY, "-roomy")]  # noqa: RUF012
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (98, "-wide")]  # noqa: RUF012

    focused: Reactive[Widget | None] = Reactive(None, repaint=False)  # each pane repaints itself

    def __init__(self, explorer: "Explorer", ui: UiState) -> None:
        super().__init__()
        self.explorer, self.ui = explorer, ui
        self.heading, self.editor = Heading(ui), Editor(ui)
        self.tab: TabBody = ModelTab(ui)
        self.numbered = "model"  # the numbered tab that is shown, or that was last
        self.painter = Painter(self, explorer.pacer)
        self.opening = False  # the data named on the command line is still being read
        self._tabs: dict[type[TabBody], TabBody] = {ModelTab: self.tab}
        names = [f"{number} {name.title()}" for number, name in enumerate(NUMBERED, 1)]
        self._tab_bar = TabBar(ui, names, self._show_numbered)
        self._body, self._banner = Container(self.tab, id="body"), LinesView(id="banner")
        self._banner.display = False
        self.footer = Keys()
        self.accepted: State | None = None  # by Enter in the editor, and still being fitted
        self._saver = Saver()
        self._save_timer: Timer | None = None
        self._notified = False

    def compose(self) -> ComposeResult:
        yield Vertical(self.heading, self._tab_bar, id="top")
        yield self._body
        yield self.editor
        yield self._banner
        yield self.footer

    @property
    def pane(self) -> Pane:
        """The one that has the keys."""
        return self.tab.current

    async def tab_of(self, kind: type[AnyTab]) -> AnyTab:
        """There is one of each kind, built when it is first wanted."""
        if kind not in self._tabs:
            self._tabs[kind] = kind(self.ui)
            self._tabs[kind].display = False
            await self._body.mount(self._tabs[kind])
        return cast(AnyTab, self._tabs[kind])

    async def show(self, kind: type[AnyTab]) -> AnyTab:
        """Make a tab the present one."""
        tab = await self.tab_of(kind)
        self.minimize()
        if tab is not self.tab:
            self.tab.display, tab.display, self.tab = False, True, tab
        tab.entered()
        place = list(NUMBERED.values()).index(kind) if kind in NUMBERED.values() else None
        self.numbered = self.numbered if place is None else list(NUMBERED)[place]
        self._tab_bar.mark(place)
        self._tab_bar.display = tab.shows_tab_bar
        if not self.pane.room.area:
            tab.expect(self._body.size)
        if not self.pane.room.area:
            await self.laid_out()
        return tab

    async def _show_numbered(self, place: int) -> None:
        await self.show(list(NUMBERED.values())[place])

    async def catch_up(self) -> None:
        """Which charts tab 1 has depends on the model, which the screen may not have drawn yet."""
        if isinstance(self.tab, ModelTab):
            await self.tab.choose_charts(self.ui.state)

    async def laid_out(self) -> None:
        """Wait until the panes know their sizes, on which the next key may depend."""
        self.explorer.pacer.release()
        done = asyncio.Event()
        self.call_after_refresh(done.set)
        await done.wait()
        for pane in self.tab.shown:
            pane.room = pane.size if pane.size.area else pane.room

    def redraw(self) -> None:
        if not self.explorer.pacer.key_held:
            self.save()
        elif self._save_timer is None:
            self._save_timer = self.set_timer(SAVE_EVERY, self.save)
        self._follow_editor()
        self.painter.start()

    @on(Pane.Resized)
    @on(events.Resize)
    def _resized(self) -> None:
        if self.explorer.keyboard.idle:  # or else it draws when it has finished
            self.redraw()

    def before_input(self, event: events.Event) -> None:
        self._follow_editor()
        if isinstance(event, events.Key | events.MouseDown | events.Paste):
            self.editor.refusal, self.painter.paused = None, False
            if self._notified:
                self._notified = False
                self.app.call_later(self.app.clear_notifications)  # after any that is still in the queue

    def _follow_editor(self) -> None:
        # Textual drops a wide character that lies across the edge of a widget beneath, such as a tab.
        self._tab_bar.visible = self.editor.question is None
        wanted = self.editor.input if self.editor.question else self.pane
        if self.focused is not wanted:
            self.set_focus(wanted, scroll_visible=False)

    def on_text_selected(self) -> None:
        if self.get_selected_text():
            self.say("Ctrl+C copies the selected text.")

    async def carry_out(self, action: Action) -> None:
        """Run an action, save what it changed, and present its reply or its error."""
        try:
            reply = await reply_of(action)
        except Exception as fault:
            reply = None
            self.complain(reported(fault))
        if isinstance(reply, str):
            self.say(reply)
        elif isinstance(reply, Question):
            self.editor.open(reply)
        elif isinstance(reply, Browser):
            from regtui.tui.screens.start import StartScreen  # the tree of folders is slow to import

            await self.app.push_screen(StartScreen(self.ui, reply))
        elif isinstance(reply, Menu):
            kind = LetterMenu if reply.items and reply.items[0].key else MenuScreen
            await self.app.push_screen(kind(self.ui, reply))

    def interrupted(self) -> None:
        """Give up the long work, until the next key."""
        self.painter.pause()
        self.say("Stopped. u undoes the last change, and any other key goes on.")

    def save(self) -> None:
        """For `--resume`."""
        ui, self._save_timer = self.ui, None
        history = ui.history.record(ui.history.now._replace(state=self.accepted or ui.state))
        if error := self._saver.save(
            Saved(history.now, ui.lesson, ui.step, self.numbered, seed=ui.seed).with_history(history)
        ):
            self.complain(error, "warning")

    def say(self, message: str, severity: SeverityLevel = "information") -> None:
        """It stays until the next key."""
        self._notified = True
        self.app.notify(self.ui.terminal.spell(message), severity=severity, markup=False)

    def complain(self, error: UserError, severity: SeverityLevel = "error") -> None:
        self.say(f"{error.message} {hint_with_keys(error)}".strip(), severity)

    async def open_help(self, subject: tuple[str, str] | None = None) -> None:
        raise NotImplementedError

    async def open_palette(self) -> None:
        raise NotImplementedError

    async def leave(self) -> None:
        raise NotImplementedError

    def show_banner(self, lines: list[Line]) -> None:
        self._banner.display = bool(lines)
        if lines:
            # Over the panes, it would lose a wide character at the edge of one. So then they make room.
            text = to_string(lines).replace("\n", "")
            self._banner.set_class(cell_len(text) <= len(text), "-over")
            self._banner.styles.height = len(lines)
            self._banner.show(lines)
