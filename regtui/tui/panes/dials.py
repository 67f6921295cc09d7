"""The Predict tab's predictors, each set by key."""

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Numbers
from regtui.data.text.dates import parse_date
from regtui.errors import UserError, suggestion
from regtui.render.terminal.lines import STYLES, Line, Span, pad, shorten
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.context import Context, job
from regtui.tui.desk import Completion, Desk, Field
from regtui.tui.panes.pane import Pane, clamp, next_match, restyled, with_scrollbar
from regtui.tui.worker import Job
from regtui.views.explorer import Dial, dials
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.predictions import given_values

SLOT = "dials"


def set_dials(workspace: Workspace, state: State, chosen: tuple[tuple[str, str], ...]) -> list[Dial]:
    """With the values chosen, except a level that the model has since lost."""
    values = dict(chosen)
    return [
        dial._replace(value=values[dial.name])
        if dial.name in values and (not dial.levels or values[dial.name] in dial.levels)
        else dial
        for dial in dials(workspace.analyse(state))
    ]


def understood(workspace: Workspace, state: State, name: str, text: str) -> str:
    """A typed value in its usual spelling."""
    return given_values(workspace.analyse(state), ((name, text),))[name].text(0)


def current(ctx: Context) -> list[Dial]:
    chosen = tuple((slot[3:], word) for slot, word in ctx.desk.words.items() if slot.startswith("at:"))
    return ctx.latest(SLOT, set_dials, ctx.state.model, chosen)


def settings(every: list[Dial]) -> tuple[tuple[str, str], ...]:
    return tuple((dial.name, dial.value) for dial in every)


class Dials(Pane):
    def dial(self) -> Dial:
        if not (every := current(self.ctx)):
            raise UserError("The model has no predictor to set.", "On tab 1, Space adds one.")
        return every[self.place(len(every))]

    def subject(self) -> str:
        return self.dial().name

    def content(self) -> Job:
        return job(jobs.blocks, VIEWS["predict"], self.ctx.state, Options(at=settings(current(self.ctx))))

    def move(self, lines: int) -> Desk:
        total = len(current(self.ctx))
        return self.desk.placed(self.slot, clamp(self.place(total) + lines, total))

    def click(self, column: int, line: int) -> Desk:
        return self.desk.placed(self.slot, self.ctx.memory.windows.get(self.slot, 0) + max(0, line - 1))

    def find(self, text: str) -> Desk:
        return self.desk.placed(self.slot, next_match([dial.name for dial in current(self.ctx)], text, 0))

    def shift(self, step: int) -> Desk:
        dial = self.dial()
        if dial.levels:
            value = dial.levels[(dial.levels.index(dial.value) + step) % len(dial.levels)]
        else:
            moved = (parse_date(dial.value) if dial.dated else float(dial.value)) + step * dial.step
            rounded = round(moved, 9 - int(np.floor(np.log10(dial.step))))
            value = Numbers(np.array([rounded]), "date" if dial.dated else "number").text(0)
        return self.desk.worded(f"at:{dial.name}", value)

    def enter(self) -> Desk:
        dial = self.dial()

        def accept(ctx: Context, text: str) -> Desk:
            value = ctx.need(understood, ctx.state.model, dial.name, text.strip() or dial.value)
            if dial.levels and value not in dial.levels:
                raise UserError(
                    f"{dial.name} has no level '{value}'.", suggestion(value, dial.levels, "Levels")
                )
            if value in ("NA", "inf", "-inf") and not dial.levels:
                raise UserError(f"{dial.name} needs a value.")
            return ctx.desk.worded(f"at:{dial.name}", value)

        def complete(ctx: Context, text: str) -> Completion:
            return Completion(0, tuple(v for v in dial.levels if v.casefold().startswith(text.casefold())))

        return self.desk.editing(
            Field(f"{dial.name} =", f"In the data: {dial.span}.", accept, complete, True)
        )

    def draw(self, focused: bool) -> list[Line]:
        every, spell = current(self.ctx), self.look.spell
        cursor = self.place(len(every))
        shown = self.ctx.window(self.slot, cursor, len(every), max(1, self.look.height - 1))
        most = self.look.width // 3
        names = min(most, max(9, 0, *(cell_len(spell(dial.name)) for dial in every)))
        values = min(
            most, max(7, 0, *(cell_len(spell(text)) for d in every for text in (d.value, *d.levels[:50])))
        )
        rows = []
        for place in shown:
            name, value, *_, span = every[place]
            cell = [Span(pad(shorten(spell(value), values), values, ">"), STYLES["heading"])]
            rows.append(
                [
                    Span("> " if place == cursor else "  ", STYLES["key"]),
                    Span(pad(shorten(spell(name), names), names + 1)),
                    *(restyled(cell, "cursor") if focused and place == cursor else cell),
                    Span("  " + shorten(span, self.look.width - names - values - 6), STYLES["quiet"]),
                ]
            )
        header = [
            Span(f"  {pad('predictor', names + 1)}{pad('value', values, '>')}  in the data", STYLES["quiet"])
        ]
        return [header, *with_scrollbar(rows, shown, len(every), self.look.width)]
