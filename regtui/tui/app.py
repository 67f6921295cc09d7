"""The Textual app. It only wires: events go to the Driver in order, and its lines go to one widget."""

import asyncio
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from regtui.errors import UserError
from regtui.render.terminal.lines import Line, Look, Span, line_width

if TYPE_CHECKING:
    from regtui.tui.driver import Driver
    from regtui.tui.keys import Input

Wheel = events.MouseScrollDown | events.MouseScrollUp

PATIENCE = 0.05  # seconds that a frame waits for results, so that a quick refit is painted once and not twice
TICK = 0.1  # how often progress is looked at


class Canvas(Widget):
    """Lines of text. Only the cells that differ from the last frame are sent to the terminal."""

    def __init__(self, lines: list[Line]) -> None:
        super().__init__()
        self.lines = lines

    def show(self, lines: list[Line]) -> None:
        before, self.lines = self.lines, lines
        if len(before) != len(lines):
            self.refresh()
            return
        for row, (old, new) in enumerate(zip(before, lines, strict=True)):
            if old != new:
                start, stop = changed_cells(old, new)
                self.refresh(Region(start, row, stop - start, 1))

    def render_line(self, y: int) -> Strip:
        spans = self.lines[y] if y < len(self.lines) else []
        strip = Strip(Segment(text, _style(style)) for text, style in spans).simplify()
        return strip.adjust_cell_length(self.size.width, _style(""))


def changed_cells(old: Line, new: Line) -> tuple[int, int]:
    """From the first span that differs to the last."""

    def alike(first: Line, second: Line) -> int:
        same = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
        return line_width([span for span, _ in same])

    width = max(line_width(old), line_width(new))
    tail = alike(old[::-1], new[::-1]) if line_width(old) == line_width(new) else 0
    start = alike(old, new)
    return start, max(start + 1, width - tail)


@cache
def _style(words: str) -> Style:
    return Style.parse(words or "none")


class Wake(Message):
    """The worker has results, or the Driver is built."""


class Explorer(App[None]):
    CSS = "Screen, Canvas { background: ansi_default; color: ansi_default; overflow: hidden }"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self, build: "Callable[[Callable[[], None]], Driver]", title: str, ascii: bool = False
    ) -> None:
        """`build` imports all that is heavy, so it runs in a thread once the first frame is up."""
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self.driver: Driver | None = None
        self.fault: UserError | None = None
        self._build, self._ascii = build, ascii
        self.canvas = Canvas([[Span(" " + Look(ascii=ascii).spell(title), "bold"), Span("  opening", "dim")]])
        self._inputs: list[Any] = []
        self._waking = False
        self._unpainted: float | None = None  # since when a frame has been held back
        self._alarm: asyncio.TimerHandle | None = None

    def get_driver_class(self) -> Any:
        class Forgiving(super().get_driver_class()):  # type: ignore[misc]
            def run_input_thread(self) -> None:
                """A byte that is not UTF-8, or an odd escape sequence, would otherwise end the app."""
                while not self.exit_event.is_set():
                    with suppress(ValueError):
                        super().run_input_thread()

        return Forgiving

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        if threading.current_thread() is threading.main_thread() and not self.is_headless:
            for number in (getattr(signal, name, 0) for name in ("SIGTERM", "SIGHUP", "SIGINT")):
                with suppress(NotImplementedError, ValueError):
                    asyncio.get_running_loop().add_signal_handler(
                        number, partial(self.exit, None, 128 + number)
                    )
        self.call_after_refresh(threading.Thread(target=self._start, daemon=True).start)

    def _start(self) -> None:
        try:
            self.driver = self._build(self.wake)
        except Exception as fault:
            self.fault = UserError.of(fault)
        self.wake()

    def wake(self) -> None:
        """From any thread. Keys that came together are then applied together, and drawn once."""
        if not self._waking:
            self._waking = True
            self.post_message(Wake())

    async def on_event(self, event: events.Event) -> None:
        """Input is taken here, before Textual's focus and bindings can reorder it."""
        if isinstance(event, events.Key) and event.key == "ctrl+c":
            self.on_wake()
            self.exit()
        elif isinstance(event, events.InputEvent | events.Paste):
            if isinstance(event, events.Key | events.Paste | events.MouseDown | Wheel):
                self._inputs.append(event)
                self.wake()
        elif not isinstance(event, events.AppFocus | events.AppBlur):  # either would repaint everything
            await super().on_event(event)
            if isinstance(event, events.Resize):
                self.wake()

    @property
    def settled(self) -> bool:
        return self.driver is not None and not (self._inputs or self._waking or self.driver.waiting)

    def on_wake(self) -> None:
        self._waking = False
        if self.fault:
            self.exit()
        if (driver := self.driver) is None:
            return
        try:
            self._advance(driver)
        except Exception as fault:  # Textual would print the local variables, and with them the user's data
            self.fault = UserError.of(fault)
            self.exit()

    def _advance(self, driver: "Driver") -> None:
        inputs, self._inputs = self._inputs, []
        driver.send(each for event in inputs for each in _translated(event))
        lines = driver.step(Look(max(1, self.size.width), max(1, self.size.height), self._ascii))
        if driver.clipboard:
            self.copy_to_clipboard(driver.clipboard)
            driver.clipboard = ""
        if driver.desk.ended:
            self.exit()
            return
        if self._alarm:
            self._alarm.cancel()
        now = time.monotonic()
        self._unpainted = (self._unpainted or now) if driver.waiting else None
        held = 0 if self._unpainted is None else self._unpainted + PATIENCE - now
        if held <= 0:
            self.canvas.show(lines)
        if driver.waiting:
            self._alarm = asyncio.get_running_loop().call_later(held if held > 0 else TICK, self.wake)


def _translated(event: events.Event) -> "list[Input]":
    from regtui.tui.keys import Pasted
    from regtui.tui.mouse import mouse

    if isinstance(event, events.Paste):
        return [Pasted(event.text)]
    if isinstance(event, events.MouseEvent):
        wheel = isinstance(event, events.MouseScrollDown) - isinstance(event, events.MouseScrollUp)
        return [partial(mouse, int(event.screen_x), int(event.screen_y), wheel)]
    assert isinstance(event, events.Key)
    # An Esc and the key after it, arriving together, are reported as Alt.
    escape = ["escape"] * event.key.startswith("alt+")
    key = event.key.removeprefix("alt+")
    if event.is_printable and event.character:
        return [*escape, event.character]
    return [*escape, {"ctrl+j": "enter", "ctrl+h": "backspace"}.get(key, key)]
