"""The pinned models, side by side."""

from dataclasses import replace
from functools import partial

from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.context import Context, job, require_model
from regtui.tui.desk import Desk, Item, Menu
from regtui.tui.panes.page import Scrolling
from regtui.tui.worker import Job
from regtui.views.blocks import Block
from regtui.views.registry import VIEWS, Options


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
