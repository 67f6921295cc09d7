"""The real app without a terminal, with keys in and text out."""

import asyncio
import re

from rich.console import Console
from textual import events

from regtui.data.origin import Origin
from regtui.render.lines import STYLES, Viewport
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.tui.launch import Launch, explorer
from regtui.tui.link.keyboard import as_keys

WALK = "Fyear==2002\rjjjyjj ptlp*kkkk*pnx"
MANY_TERMS = "mpg ~ wt + hp + qsec + drat + disp + factor(cyl) + factor(gear) + factor(carb)"


NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?:\.(\d+))?(?:e(-?\d+))?")


def shows(text, label, *values):
    """Whether a line has this label and, after it, these numbers, rounded to the digits that it prints."""

    def has(line, value):
        for match in NUMBER.finditer(line):
            unit = 10.0 ** (int(match[2] or 0) - len(match[1] or ""))
            if abs(float(match[0].replace(",", "")) - value) <= min(0.501 * unit, abs(value) / 80):
                return True
        return False

    tails = [line.partition(label)[2] for line in text.replace("−", "-").split("\n") if label in line]
    return any(all(has(tail, value) for value in values) for tail in tails)


def line_with(text, part):
    (line,) = (line for line in text.split("\n")[3:23] if part in line)
    return line


def styled(view, meaning):
    """The texts that a pane draws in this style."""
    spans = (span for line in view.lines_in_view() for span in line)
    return [span.text.strip() for span in spans if span.style == STYLES[meaning] and span.text.strip()]


def lit(pane):
    """The texts that are drawn as the cursor."""
    spans = (span for line in pane.lines_in_view() for span in line)
    return [span.text.strip() for span in spans if STYLES["cursor"] in span.style]


def footer(text):
    return text.split("\n")[-1].strip()


def flowed(text):
    """As one line, wherever it was wrapped."""
    return " ".join(text.split())


def mouse_events(x, y, *kinds):
    """By default, those of a click."""
    kinds = kinds or (events.MouseDown, events.MouseUp)
    return [kind(None, x, y, 0, 0, 1, False, False, False, x, y) for kind in kinds]


class Bench:
    """The app runs only while a method of this waits for it, so tests need not be async."""

    def __init__(self, data="", formula="", size=(80, 24), ascii=False, lesson="", saved=None, **settings):
        saved = saved or Saved(Snapshot(State(Origin(str(data)), formula, **settings)), lesson)
        self.app = explorer(Launch(saved, Viewport(ascii=ascii)))
        self.loop = asyncio.new_event_loop()
        self._started, self._over = asyncio.Event(), asyncio.Event()
        self._life = self.loop.create_task(self._live(size))
        self.loop.run_until_complete(self._started.wait())
        self.settle()

    async def _live(self, size):
        try:
            async with self.app.run_test(size=size, notifications=True) as self.pilot:
                self._started.set()
                await self._over.wait()
        finally:
            self._started.set()

    @property
    def main(self):
        return self.app.main

    @property
    def ui(self):
        return self.main.ui

    @property
    def state(self):
        return self.ui.state

    @property
    def ended(self):
        return self.app.return_code is not None

    def send(self, text="", *named):
        """All at once. Control characters stand for their keys; `named` has keys' names, or events."""
        for each in [*as_keys(text), *named]:
            self.app.post_message(events.Key(each, None) if isinstance(each, str) else each)

    def press(self, text="", *named):
        self.send(text, *named)
        return self.settle()

    def mouse(self, x, y, *kinds):
        return self.press("", *mouse_events(x, y, *kinds))

    def click(self, text, *kinds):
        """On the first cell of the first place where this text stands."""
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        return self.mouse(line.index(text), y, *kinds)

    def resize(self, width, height):
        with self.app._context():
            self.loop.run_until_complete(self.pilot.resize_terminal(width, height))
        return self.settle()

    def settle(self):
        return self.wait_for(self._quiet)

    def wait_for(self, condition):
        """The screen's text, once the condition has held through a few turns of the event loop."""

        async def wait():
            turns = 0
            while turns < 3 and not self.ended:
                await asyncio.sleep(0.001)
                turns = turns + 1 if condition() else 0

        self.loop.run_until_complete(asyncio.wait_for(wait(), 60))
        if self.app.return_code == 1:
            self.close()  # which raises the fault
        assert "has a bug" not in str(self.app.fault)
        return "" if self.ended else self.read()

    @property
    def is_painting(self):
        """Until the frame is sent, `read` may give a mix of old and new that no user sees."""
        screen = self.app.screen
        return bool(
            self.app._batch_count or screen._layout_required or screen._callbacks or screen._dirty_widgets
        )

    def _quiet(self):
        app, screen = self.app, self.app.screen
        if not (self.main and self.main.is_mounted and app.keyboard.idle and self.main.painter.idle):
            return False
        if self.is_painting:
            return False
        return not any(node.message_queue_size for node in (app, *screen.walk_children(with_self=True)))

    def read(self):
        with self.app._context():
            frame = self.app.screen._compositor.render_update(True, self.app._background_screens)
            self.lines = "".join(s.text for s in Console().render(frame) if not s.control).split("\n")
        self.text = "\n".join(line.rstrip() for line in self.lines)
        return self.text

    def close(self):
        if not self.loop.is_closed():
            self._over.set()
            try:
                self.loop.run_until_complete(self._life)
            finally:
                for task in asyncio.all_tasks(self.loop):
                    task.cancel()
                self.loop.run_until_complete(asyncio.sleep(0))
                self.loop.close()
                if self.main:
                    self.ui.worker.close(None)
