"""Blocks as text that scrolls, and its special cases: the algebra revealed by steps, and pinned models."""

from dataclasses import dataclass, replace
from functools import partial

from regtui.render.compact import compact_lines
from regtui.render.lines import Line, Look, Span, to_string
from regtui.render.text import render
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.context import Context, job, require_model
from regtui.tui.desk import Desk, Item, Menu
from regtui.tui.panes.pane import Pane, clamp, next_match, restyled, with_scrollbar
from regtui.tui.worker import Job
from regtui.views.blocks import Block, Journal, Picture, Prose
from regtui.views.maths import steps
from regtui.views.registry import VIEWS, Options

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
    @property
    def inside(self) -> Look:
        """Less a margin on the left, and the scrollbar on the right."""
        return self.look._replace(width=max(1, self.look.width - 2))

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


def maths_lines(workspace: Workspace, state: State, look: Look) -> list[list[Line]]:
    return [
        [*fitted(step, look._replace(height=min(look.height, 24) - 1)), []]
        for step in steps(workspace.analyse(state))
    ]


class Maths(Scrolling):
    def steps(self) -> list[list[Line]]:
        return self.ctx.latest(self.slot, maths_lines, self.ctx.state.model, self.inside)

    def lines(self) -> list[Line]:
        every = self.steps()
        step = self.place(len(every), ":step")
        prompt = f"Step {step + 1} of {len(every)}." + " ] shows the next." * (step + 1 < len(every))
        lines = [line for lines in every[: step + 1] for line in lines]
        self._newest = len(lines) - len(every[step])
        return [*lines[:-1], [Span(prompt, "dim")]]

    def top(self, lines: list[Line]) -> int:
        if self.desk.places.get(self.slot, -1) < 0:
            return min(self._newest, max(0, len(lines) - self.look.height))
        return super().top(lines)

    def shift(self, step: int) -> Desk:
        total = len(self.steps())
        place = clamp(self.place(total, ":step") + step, total)
        return self.desk.placed(f"{self.slot}:step", place).placed(self.slot, -1)

    def enter(self) -> Desk:
        return self.shift(1)

    def content(self) -> Job:
        return job(jobs.blocks, VIEWS["maths"], self.ctx.state, Options())


def comparison(workspace: Workspace, states: tuple[State, ...], options: Options) -> list[Block]:
    first, *others = map(workspace.analyse, states)
    return VIEWS["compare"](first, replace(options, others=tuple(others)))


class Pins(Scrolling):
    def content(self) -> Job:
        """Until two are pinned, the model in hand stands beside them."""
        states, now = self.desk.pins, self.ctx.state.model
        labels = tuple(f"({number})" for number in range(1, len(states) + 1))
        if len(states) < 2 and now.formula and now not in states:
            states, labels = (*states, now), (*labels, "now")
        if not states:
            require_model(now)
        return job(comparison, states, Options(labels=labels, folded=self.desk.folded))

    def enter(self) -> Desk:
        def restore(pin: State, ctx: Context) -> Desk:
            return ctx.desk.changed(pin)

        items = [
            Item(f"({number}) {pin.formula}", pin.where, partial(restore, pin))
            for number, pin in enumerate(self.desk.pins, 1)
        ]
        folding = f"{'unfold' if self.desk.folded else 'fold'} factors of many levels"
        items.append(Item(folding, "", lambda ctx: ctx.desk.but(folded=not ctx.desk.folded)))
        return self.desk.but(menu=Menu("Go back to a pinned model", tuple(items)))
