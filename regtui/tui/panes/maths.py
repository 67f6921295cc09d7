"""The algebra of the fit, revealed a step at a time."""

from regtui.render.terminal.lines import STYLES, Line, Look, Span
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.context import job
from regtui.tui.desk import Desk
from regtui.tui.panes.page import Scrolling, fitted
from regtui.tui.panes.pane import clamp
from regtui.tui.worker import Job
from regtui.views.blocks import Block
from regtui.views.registry import VIEWS, Options
from regtui.views.teaching.maths import steps


def worked(workspace: Workspace, state: State) -> list[list[Block]]:
    analysis = workspace.analyse(state)
    return analysis.model.remember(("steps", state.level), lambda _: steps(analysis))


def step_count(workspace: Workspace, state: State) -> int:
    return len(worked(workspace, state))


def step_lines(workspace: Workspace, state: State, step: int, look: Look) -> list[Line]:
    blocks = [block for each in worked(workspace, state)[step : step + 1] for block in each]
    return [*fitted(blocks, look._replace(height=min(look.height, 24) - 1)), []]


class Maths(Scrolling):
    def total(self) -> int:
        return self.ctx.latest(self.slot, step_count, self.ctx.state.model)

    def lines(self) -> list[Line]:
        total, state = self.total(), self.ctx.state.model
        last = self.place(total, ":step")
        shown = [self.ctx.latest(f"step {n}", step_lines, state, n, self.inside) for n in range(last + 1)]
        lines = [line for step in shown for line in step]
        self._newest = len(lines) - len(shown[-1])
        prompt = f"Step {last + 1} of {total}." + " ] shows the next." * (last + 1 < total)
        return [*lines[:-1], [Span(prompt, STYLES["quiet"])]]

    def top(self, lines: list[Line]) -> int:
        if self.desk.places.get(self.slot, -1) < 0:
            return min(self._newest, max(0, len(lines) - self.look.height))
        return super().top(lines)

    def shift(self, step: int) -> Desk:
        total = self.total()
        place = clamp(self.place(total, ":step") + step, total)
        return self.desk.placed(f"{self.slot}:step", place).placed(self.slot, -1)

    def enter(self) -> Desk:
        return self.shift(1)

    def content(self) -> Job:
        return job(jobs.blocks, VIEWS["maths"], self.ctx.state, Options())
