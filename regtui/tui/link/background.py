"""The terminal's answer about its background colour, so that a chart's bands can be a tint of it.

Nothing waits for the answer, and some terminals give none. Textual does not know the sequence and reports
it as typed keys, so it is picked out of them here.
"""

import asyncio
import re
import time
from collections.abc import Callable

from textual import events

# The answer is ESC ]11;rgb:1e1e/2121/2727, ended by ESC \ or by BEL.
OPENING, ENDINGS = "]11;rgb", ("\\", "\a")
WITHIN = "0123456789abcdefABCDEF:/^\x1b"
CHANNEL = re.compile("[:/]([0-9a-fA-F]{2})")
PATIENCE = 0.05  # seconds, after which what looked like the opening was typed by a person
LATEST = 30  # seconds, after which no answer is looked for
TINT = 14  # out of 255


def shade_beside(red: int, green: int, blue: int) -> str:
    """The grey of the 256-colour palette that is a little nearer the middle than this colour."""
    level = 0.3 * red + 0.6 * green + 0.1 * blue
    level = level + TINT if level < 128 else level - TINT
    return f"color({232 + min(23, max(2, round((level - 8) / 10)))})"  # the greys are 8, 18, … 238


class AnswerFilter:
    """Passes on every event that is not part of the answer, and reports the shade."""

    def __init__(self, pass_on: Callable[[events.Event], None], report: Callable[[str], None]) -> None:
        self._pass_on, self._report = pass_on, report
        self._held: list[events.Key] = []
        self._expected_until = 0.0

    def expect(self) -> None:
        """The question has been sent."""
        self._expected_until = time.monotonic() + LATEST

    @property
    def _text(self) -> str:
        """Without the Esc in front, which Textual drops or spells as ^."""
        return "".join(key.character or "?" for key in self._held).removeprefix("^")

    def receive(self, event: events.Event) -> None:
        awaited = self._held or time.monotonic() < self._expected_until
        if not (awaited and isinstance(event, events.Key)):
            self._pass_on(event)
            return
        self._held.append(event)
        if OPENING.startswith(self._text):
            asyncio.get_running_loop().call_later(PATIENCE, self._release)
        elif not self._text.startswith(OPENING):
            self._release()
        elif self._text.endswith(ENDINGS):
            channels, self._held = CHANNEL.findall(self._text)[:3], []
            self._expected_until = 0
            if len(channels) == 3:
                self._report(shade_beside(*(int(channel, 16) for channel in channels)))
        elif self._text[-1] not in WITHIN:  # the answer broke off, and must not take the keys with it
            self._held, self._expected_until = [], 0
            self._pass_on(event)

    def _release(self) -> None:
        if not self._text.startswith(OPENING):
            held, self._held = self._held, []
            for key in held:
                self._pass_on(key)
