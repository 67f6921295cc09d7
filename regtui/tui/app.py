"""The Textual app. It only wires, and imports little, so that the first frame is up at once."""

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from rich.console import Console
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import LineFilter
from textual.widgets import Static

from regtui.errors import UserError
from regtui.tui.link.background import AnswerFilter
from regtui.tui.link.keyboard import Keyboard
from regtui.tui.link.output import Pacer, TerminalFilter, metered
from regtui.tui.link.tty import FATAL_SIGNALS

if TYPE_CHECKING:
    from regtui.tui.controls import ControlledScreen

ARROWS = {"↓": "Down", "↑": "Up", "←": "Left", "→": "Right"}


class Explorer(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # ours opens with a key from the table of commands
    ESCAPE_TO_MINIMIZE: ClassVar[bool] = False
    NOTIFICATION_TIMEOUT = 10**6  # a message stays until the next key

    def __init__(
        self, load: "Callable[[], Callable[[Explorer], ControlledScreen]]", title: str, ascii: bool = False
    ) -> None:
        """`load` imports all that is heavy, so it runs in a thread. It gives what makes the main screen."""
        self.pacer, self._filter = Pacer(self), TerminalFilter(ascii)
        super().__init__(ansi_color=True)
        self.theme, self.animation_level, self.title = "ansi-dark", "none", title
        self.keyboard = Keyboard(self, self.pacer, super().on_event)
        self.shade = ""  # a tint of the background, once the terminal has said what that is
        self.answers = AnswerFilter(self.keyboard.receive, self._use_shade)
        self.main: ControlledScreen | None = None
        self.fault: UserError | None = None
        self._load = load
        if not os.environ.get("REGTUI_DEBUG"):
            # Textual's report of a crash shows local variables, and so the user's data.
            self.error_console = Console(quiet=True)

    def get_driver_class(self) -> type[Driver]:
        return metered(super().get_driver_class(), self.pacer)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), self._filter]

    def get_key_display(self, binding: Binding) -> str:
        """In ASCII an arrow would be spelt v or >, which are other keys."""
        shown = super().get_key_display(binding)
        return ARROWS.get(shown, shown) if self._filter.ascii else shown

    def post_display_hook(self) -> None:
        self.pacer.displayed()

    def compose(self) -> ComposeResult:
        yield Static(Text.assemble((f" {self.title}", "bold"), ("  opening", "dim")))

    def on_mount(self) -> None:
        if threading.current_thread() is threading.main_thread() and not self.is_headless:
            for number in FATAL_SIGNALS:
                with suppress(NotImplementedError):  # as on Windows
                    asyncio.get_running_loop().add_signal_handler(number, self._end_by, number)
        self.call_after_refresh(self.run_worker, self._serve)

    def _end_by(self, signal: int) -> None:
        if self.main:
            self.main.save()
        self.exit(return_code=128 + signal)

    async def _serve(self) -> None:
        try:
            self.main = (await asyncio.to_thread(self._load))(self)
            await self.push_screen(self.main)
            await self.keyboard.run(self.main)
        except Exception as fault:
            self.fail(UserError.of(fault))

    def fail(self, error: UserError) -> None:
        """End the app, and leave the error to be printed."""
        self.fault = error
        self.exit()

    async def on_event(self, event: events.Event) -> None:
        """Input joins the queue here, before Textual's focus and bindings can reorder it."""
        if isinstance(event, events.AppFocus | events.AppBlur):
            return  # either would repaint everything
        if isinstance(event, events.MouseMove) and not event.button:
            return  # and a pointer that merely passes by must send nothing down the wire
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            self._copy_or_quit()
        elif isinstance(event, events.Key) and event.key == "q" and self._only_opening:
            self.exit()
        else:
            self.answers.receive(event)

    def _use_shade(self, shade: str) -> None:
        if self.console.color_system in ("256", "truecolor"):  # sixteen colours have no faint grey
            self.shade = shade
            if self.main:
                self.main.ui.terminal = self.main.ui.terminal._replace(shade=shade)
                self.keyboard.perform(lambda: None)  # which ends in a redraw

    @property
    def _only_opening(self) -> bool:
        """Whether nothing has been typed yet, so that there is no edit for q to wait for."""
        return self.main is not None and self.main.opening and not self.keyboard.typed_ahead

    def _copy_or_quit(self) -> None:
        if text := self.screen.get_selected_text():
            self.copy_to_clipboard(text)
            self.clear_selection()
            self.clear_notifications()
        elif self.main:
            self.run_worker(self.main.leave(patience=0.3))
        else:
            self.exit()
