"""The lines under the panes: errors, prompts, the selected row, and notes on the model."""

from contextlib import suppress

from regtui.errors import UserError
from regtui.formula.edits import FOR_RESPONSE, TRANSFORMS
from regtui.model.diagnostics.notes import Note
from regtui.render.terminal.lines import STYLES, Line, Look, Span, line_width, shorten, wrap
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.context import Context, Pending
from regtui.tui.footer import hints
from regtui.views import explorer


def remarks(workspace: Workspace, state: State) -> list[Note]:
    return explorer.remarks(workspace.analyse(state))


def row_facts(workspace: Workspace, state: State, row: int) -> tuple[str, str]:
    return explorer.row_facts(workspace.analyse(state), row)


def said(text: str, meaning: str, look: Look, most: int, mark: str = "") -> list[Line]:
    """At most so many lines, the last cut short if it must be."""
    width = max(1, look.width - 1 - len(mark))
    rows = wrap(look.spell(text), width)
    rows[most - 1 :] = [shorten(" ".join(rows[most - 1 :]), width)] if rows[most - 1 :] else []
    marks = [look.spell(mark), *[" " * len(mark)] * len(rows)]
    return [
        [Span(" " + sign, STYLES[meaning]), Span(row, "" if mark else STYLES[meaning])]
        for sign, row in zip(marks, rows, strict=False)
    ]


def complaint(error: UserError, meaning: str, look: Look, most: int) -> list[Line]:
    message, hint = said(error.message, meaning, look, most), said(error.hint, "plain", look, most)
    if len(message) + len(hint) * bool(error.hint) <= most:
        return message + hint * bool(error.hint)
    return said(f"{error.message} {error.hint}", meaning, look, most)


def prompt(ctx: Context, most: int) -> list[Line]:
    """What the app has just said, or is waiting for."""
    desk, look = ctx.desk, ctx.look
    if desk.message:
        return said(desk.message, "note", look, most)
    if desk.transforming:
        response: tuple[str, ...] = ()
        with suppress(Pending, UserError):
            response = ctx.formula(desk.state).response.names
        keys = [key for key in TRANSFORMS if key in FOR_RESPONSE or desk.transforming not in response]
        choices = [(key, TRANSFORMS[key][0]) for key in keys]
        title = Span(f" {shorten(look.spell(desk.transforming), 14)}:", STYLES["heading"])
        return [
            [title, *hints(choices[:4], look)],
            [Span(" " * line_width([title])), *hints(choices[4:], look)],
        ]
    if desk.crossing:
        return said(
            f"{desk.crossing} × …: move to the other variable and press *. Ctrl+G cancels.",
            "note",
            look,
            most,
        )
    return said(desk.editor.field.help, "quiet", look, most) if desk.editor else []


def commentary(ctx: Context, most: int) -> list[Line]:
    """On the selected row, and on the model."""
    desk, state, look, lines = ctx.desk, ctx.state.model, ctx.look, []
    if desk.tab == "compare":
        pinned = state in desk.pins or not state.formula
        text = (
            "Enter goes back to a pinned model." if pinned else "The model in hand is not pinned: p adds it."
        )
        return said(text, "quiet", look, most)
    if state.formula and desk.inspecting and desk.row is not None:
        for text in ctx.latest("row", row_facts, state, desk.row):
            while len(said(text, "plain", look, 2)) > 1 and ", " in text:  # leave out whole items
                text = text.rpartition(", ")[0]
            lines += said(text, "plain", look, 1)
    notes = ctx.latest("notes", remarks, state)
    for place, note in enumerate(notes):
        if len(lines) < most:
            mark, meaning = ("! ", "warning") if note.warning else ("• ", "note")
            rows = said(f"{note.text} {note.keys}", meaning, look, most - len(lines), mark)
            if lines and len(said(f"{note.text} {note.keys}", meaning, look, most, mark)) > len(rows):
                rows = said(note.text, meaning, look, len(rows), mark)
            lines += rows
            more = sum(later.warning for later in notes[place + 1 :])
            if more and len(lines) == most:
                tail = Span(f" +{more} on tab 2", STYLES["warning"])
                cut = shorten(lines[-1][1].text, look.width - 3 - len(tail.text))
                lines[-1] = [lines[-1][0], Span(cut), tail]
    return lines
