"""Blocks as text that scrolls."""

from collections.abc import Callable

from regtui.render.lines import STYLES, Line, Span, Viewport, to_string
from regtui.render.terminal.text import render
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import restyled
from regtui.tui.widgets.pane import Pane, clamp, next_match
from regtui.tui.worker import Job, job
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Picture
from regtui.views.registry import VIEWS, Options
from regtui.views.teaching.maths import steps

LEAST_PICTURE, LEAST_ROWS = 7, 6  # lines

Content = Callable[[State], Job]  # gives the job that makes a pane's blocks


def page_lines(workspace: Workspace, content: Job, viewport: Viewport) -> list[Line]:
    return fitted(content(workspace), viewport)


def fitted(blocks: list[Block], viewport: Viewport) -> list[Line]:
    """A picture gets the height that other blocks leave."""
    if not any(isinstance(block, Picture) for block in blocks):
        return render(blocks, viewport)
    taken = len(render([Prose(" ") if isinstance(block, Picture) else block for block in blocks], viewport))
    return render(blocks, viewport._replace(height=max(LEAST_PICTURE, viewport.height - taken + 1)))


class Page(Pane):
    def __init__(
        self, ui: UiState, shows: Content, exports: Content | None = None, id: str | None = None
    ) -> None:
        super().__init__(ui, id)
        self.shows, self.exports = shows, exports or shows
        self._found, self._sought = -1, ""

    async def load(self, state: State) -> None:
        self.lines = await self.ui.need(page_lines, self.shows(state), self.viewport)

    async def content(self) -> Job:
        return self.exports(self.ui.state)

    def contents_in_view(self) -> list[Line]:
        lines, at = super().contents_in_view(), self._found - self.top
        if 0 <= at < len(lines) and self._sought in to_string([lines[at]]).casefold():
            lines[at] = restyled(lines[at], "cursor")
        return lines

    async def find(self, text: str, again: bool) -> Reply:
        await self.ready()
        start = max(self._found + 1, self.top) if again else self.top
        self._found = next_match(to_string(self.lines).split("\n"), text, start)
        self._sought = text.casefold()
        self.scroll_to_line(self._found - 2)
        return None


def _steps(workspace: Workspace, state: State, viewport: Viewport) -> list[list[Block]]:
    analysis = workspace.analyse(state)
    rows = max(LEAST_ROWS, viewport.height - 9)  # what a step's words and a matrix's frame leave
    return analysis.model.remember(("steps", state.level, rows), lambda _: steps(analysis, rows))


def step_count(workspace: Workspace, state: State, viewport: Viewport) -> int:
    return len(_steps(workspace, state, viewport))


def step_lines(workspace: Workspace, state: State, step: int, viewport: Viewport) -> list[Line]:
    return fitted(_steps(workspace, state, viewport)[step], viewport._replace(height=viewport.height - 1))


class Maths(Page):
    """The algebra of the fit, revealed a step at a time."""

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui, lambda state: job(Analysed(VIEWS["maths"]), state, Options()))
        self.step = 0
        self._newest = 0  # the line on which the last step begins

    async def load(self, state: State) -> None:
        total = await self.ui.need(step_count, state, self.viewport)
        self.step = clamp(self.step, total)
        lines: list[Line] = []
        for step in range(self.step + 1):
            self._newest = len(lines)
            lines += [*await self.ui.need(step_lines, state, step, self.viewport), []]
        prompt = f"Step {self.step + 1} of {total}."
        if self.step + 1 < total:
            prompt += " Enter shows the next."
        self.lines = [*lines[:-1], [Span(prompt, STYLES["quiet"])]]

    async def shift(self, step: int) -> Reply:
        self.step += step
        await self.ready()
        self.scroll_to_line(self._newest)
        return None

    async def enter(self) -> Reply:
        return await self.shift(1)
