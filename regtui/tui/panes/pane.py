"""What every pane can be asked, and the answers of one that has nothing to say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from regtui.errors import UserError
from regtui.render.terminal.lines import STYLES, Line, Look, Span, fit_line
from regtui.tui import jobs
from regtui.tui.context import Context, job
from regtui.tui.desk import Desk
from regtui.tui.worker import Job
from regtui.views.registry import VIEWS, Options

FAR = 10**12  # a move to the very top or bottom


@dataclass
class Pane:
    """Made afresh for each key and each frame. What lasts is in the Desk, under the pane's `slot`."""

    ctx: Context
    look: Look
    slot: str

    focusable = True

    @property
    def desk(self) -> Desk:
        return self.ctx.desk

    @property
    def inside(self) -> Look:
        """Less a margin on the left, and the scrollbar on the right."""
        return self.look._replace(width=max(1, self.look.width - 2))

    def draw(self, focused: bool) -> list[Line]:
        raise NotImplementedError

    def content(self) -> Job:
        """The job that gives the blocks to export."""
        return job(jobs.blocks, VIEWS["summary"], self.ctx.state, Options(folded=self.desk.folded))

    def subject(self) -> str | None:
        """The column of the data that the cursor is on."""
        return None

    def move(self, lines: int) -> Desk:
        return self.desk

    def shift(self, step: int) -> Desk:
        return self.desk

    def click(self, column: int, line: int) -> Desk:
        return self.desk

    def enter(self) -> Desk:
        return self.desk.but(folded=not self.desk.folded)

    def find(self, text: str) -> Desk:
        raise UserError("There is nothing to search here.", "Tab 4 has the rows.")

    def sort(self) -> Desk:
        raise UserError("There is no table to sort here.", "Tabs 3, 4 and 6 have them.")

    def place(self, length: int, part: str = "") -> int:
        return clamp(self.desk.places.get(self.slot + part, 0), length)


def clamp(place: int, length: int) -> int:
    return max(0, min(place, length - 1))


def next_match(texts: Sequence[str], wanted: str, start: int) -> int:
    """The first from `start` on, and round again, that contains `wanted` in any case."""
    for place in chain(range(start, len(texts)), range(min(start, len(texts)))):
        if wanted.casefold() in texts[place].casefold():
            return place
    raise no_match(wanted)


def no_match(wanted: str) -> UserError:
    return UserError(f"Nothing here contains '{wanted}'.")


def restyled(line: Line, meaning: str) -> Line:
    return [Span(span.text, STYLES[meaning]) for span in line]


def with_scrollbar(lines: list[Line], shown: range, length: int, width: int) -> list[Line]:
    """In the last column, if not all is shown. The thumb touches an end only when the text does."""
    if len(shown) >= length or not lines:
        return lines
    size = max(1, len(lines) * len(shown) // length)
    inner = 1 + (len(lines) - size - 2) * shown.start // (length - len(shown))
    top = 0 if not shown.start else len(lines) - size if shown.stop >= length else inner
    thumb, track = Span("┃", STYLES["rule"]), Span(" ")
    return [
        [*fit_line(line, width - 1), thumb if top <= row < top + size else track]
        for row, line in enumerate(lines)
    ]
