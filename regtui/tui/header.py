"""The top line: what data this is, and all about the model that its formula does not say."""

import os
from contextlib import suppress

from regtui.errors import UserError
from regtui.figures import count
from regtui.render.terminal.lines import STYLES, Line, Span, fit_line, line_width, shorten
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.context import Context, Pending


def header(ctx: Context, aside: str, meaning: str) -> Line:
    """`aside` stands on the right, and the facts give way to it."""
    state, look, name, facts = ctx.state, ctx.look, "regtui", []
    if state.origin.location:
        name = os.path.basename(state.origin.location)
        with suppress(Pending, UserError):
            name = ctx.need(jobs.opened, state.origin).name
            facts.append(ctx.latest("rows used", jobs.check, state.model))
    facts += [
        f"{len(state.excluded):,} excluded" * bool(state.excluded),
        state.se * (state.se != State.se),
        state.where,
        f"weights {state.weights}" * bool(state.weights),
        f"{100 * state.level:.6g}% level" * (state.level != State.level),
        count(len(ctx.desk.pins), "pin") * bool(ctx.desk.pins),
    ]
    right = [Span(shorten(look.spell(f" {aside} "), look.width * 2 // 3), STYLES[meaning])] if aside else []
    room = look.width - line_width(right)
    left = [Span(" " + shorten(look.spell(name), look.width // 3, middle=True), STYLES["heading"])]
    left += [
        Span(shorten(look.spell("".join(f" · {fact}" for fact in facts if fact)), room - line_width(left)))
    ]
    return [*fit_line(left, room), *right]
