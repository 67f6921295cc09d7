"""What goes down the wire: only characters that the terminal has, and no more than a slow link carries."""

import asyncio
import time
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any

from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.driver import Driver
from textual.filter import LineFilter

from regtui.render.spelling import to_ascii

PATIENCE = 0.06  # seconds that a frame waits for results, so that a quick refit is painted once and not twice
BYTES_PER_CELL = 7  # in a second, while a key is held: at 80×24, a little under 128 kbit/s
SMALL_SCREEN = 80 * 24
QUEUED = 0.45  # seconds' worth of bytes that may be on their way
CONTROLS = dict.fromkeys([*range(32), *range(127, 160)])


class TerminalFilter(LineFilter):
    """The last word on every widget's text, Textual's own borders included."""

    def __init__(self, ascii: bool) -> None:
        super().__init__()
        self.ascii = ascii

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(self._spelt(text), style and _lean(style)) for text, style, _ in segments]

    def _spelt(self, text: str) -> str:
        if not text.isprintable():
            text = text.translate(CONTROLS)
        return to_ascii(text) if self.ascii else text


@lru_cache(4096)
def _lean(style: Style) -> Style:
    """Without the default colours, whose codes would otherwise be a third of all that is sent."""

    def own(colour: RichColor | None) -> RichColor | None:
        return None if colour is None or colour.is_default else colour

    lean = style.without_color + Style.from_color(own(style.color), own(style.bgcolor))
    return lean + Style.from_meta(style.meta) if style.meta else lean  # which tells a click what it is on


class Pacer:
    """Decides when a frame is painted: once it is whole, and no faster than a slow link can carry it."""

    def __init__(self, app: App[Any]) -> None:
        self.app = app
        self.key_held = False
        self._clear_at = 0.0  # when a slow link will have carried all that was sent
        self._batch = ExitStack()
        self._deadline: asyncio.TimerHandle | None = None
        self._frame_lost = False

    def count(self, sent: int) -> None:
        now = time.monotonic()
        seconds = sent / (BYTES_PER_CELL * max(SMALL_SCREEN, self.app.size.area))
        # The link is probably faster than that, so old frames must not hold up new ones for long.
        self._clear_at = min(max(self._clear_at, now) + seconds, now + 2 * QUEUED)

    @property
    def delay(self) -> float:
        """Seconds until the next frame may go."""
        return max(0.0, self._clear_at - time.monotonic() - QUEUED) if self.key_held else 0.0

    def hold(self) -> None:
        """Paint nothing until `release`, or until patience runs out. Asking again does not put that off."""
        if self._deadline is None:
            self._batch.enter_context(self.app.batch_update())
            self._deadline = asyncio.get_running_loop().call_later(self.delay + PATIENCE, self.release)

    def displayed(self) -> None:
        """Textual throws away a frame that it composes during a batch, as it does for a new screen."""
        self._frame_lost = self._frame_lost or self._deadline is not None

    def release(self) -> None:
        if self._deadline is None:
            return
        self._deadline.cancel()
        self._deadline = None
        self._batch.close()
        for screen in self.app.screen_stack[1:]:
            if self._frame_lost:
                screen.refresh()
            screen.check_idle()
        self._frame_lost = False


def metered(usual: type[Driver], pacer: Pacer) -> type[Driver]:
    class Metered(usual):  # type: ignore[valid-type, misc]
        def write(self, data: str) -> None:
            pacer.count(len(data.encode(errors="replace")))
            super().write(data)

        def run_input_thread(self) -> None:
            """A byte that is not UTF-8, or an odd escape sequence, would otherwise end the app."""
            while not self.exit_event.is_set():
                with suppress(ValueError):
                    super().run_input_thread()

    return Metered
