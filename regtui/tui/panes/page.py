"""Blocks as text that scrolls."""

from dataclasses import dataclass

from regtui.render.terminal.compact import compact_lines
from regtui.render.terminal.lines import Line, Look, Span, to_string
from regtui.render.terminal.text import render
from regtui.session.workspace import Workspace
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import Pane, clamp, next_match, restyled, with_scrollbar
from regtui.tui.worker import Job
from regtui.views.blocks import Block, Journal, Prose
from regtui.views.pictures import Picture

LEAST_PICTURE = 7  # lines


def page_lines(workspace: Workspace, content: Job, look: Look) -> list[Line]:
    return fitted(content(workspace), look)


def fitted(blocks: list[Block], look: Look) -> list[Line]:
    """A picture gets the height that other blocks leave, and a journal table closes up if too tall."""
    if not any(isinstance(block, Picture) for block in blocks):
        lines, (*before, last) = render(blocks, look), blocks or [Prose("")]
        if len(lines) > look.height and isinstance(last, Journal) and (closed := compact_lines(last, look)):
            return [*render(before, look), *[[]] * bool(before), *closed]
        return lines
    taken = len(render([Prose(" ") if isinstance(block, Picture) else block for block in blocks], look))
    return render(blocks, look._replace(height=max(LEAST_PICTURE, look.height - taken + 1)))


@dataclass
class Scrolling(Pane):
    def shown(self) -> Job:
        return self.content()

    def lines(self) -> list[Line]:
        return self.ctx.latest(self.slot, page_lines, self.shown(), self.inside)

    def top(self, lines: list[Line]) -> int:
        return self.place(len(lines) - self.look.height + 1)

    def draw(self, focused: bool) -> list[Line]:
        lines = self.lines()
        shown = range(len(lines))[self.top(lines) :][: self.look.height]
        found, wanted = self.desk.places.get(f"{self.slot}:found"), self.desk.words.get("find", "").casefold()
        rows = [
            restyled(lines[row], "cursor")
            if row == found and wanted in to_string([lines[row]]).casefold()
            else lines[row]
            for row in shown
        ]
        return with_scrollbar([[Span(" "), *row] for row in rows], shown, len(lines), self.look.width)

    def move(self, lines: int) -> Desk:
        every = self.lines()
        return self.desk.placed(self.slot, clamp(self.top(every) + lines, len(every) - self.look.height + 1))

    def find(self, text: str) -> Desk:
        lines = self.lines()
        last = self.desk.places.get(f"{self.slot}:found", -1) if text == self.desk.words.get("find") else -1
        found = next_match(to_string(lines).split("\n"), text, max(last + 1, self.top(lines)))
        return self.desk.placed(self.slot, max(0, found - 2)).placed(f"{self.slot}:found", found)


@dataclass
class Page(Scrolling):
    shows: Job
    exports: Job | None = None

    def shown(self) -> Job:
        return self.shows

    def content(self) -> Job:
        return self.exports or self.shows
