"""The lines around the panes: what data this is, what deserves attention, and which keys to try."""

import os
from contextlib import suppress

from regtui.data.simulations import family, settings
from regtui.errors import UserError
from regtui.figures import count
from regtui.formula.edits import FOR_RESPONSE, TRANSFORMS
from regtui.model.notes import Note
from regtui.render.lines import STYLES, Line, Look, Span, fit_line, line_width, shorten, wrap
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.commands import BY_KEY
from regtui.tui.context import Context, Pending
from regtui.tui.desk import Desk
from regtui.tui.panes.lesson import guessing, knob
from regtui.tui.tabs import DATA_PARTS, TABS
from regtui.views import explorer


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


def hints(pairs: list[tuple[str, str]], look: Look) -> Line:
    line: Line = []
    for key, word in pairs:
        line += [Span(f" {key} ", STYLES["key"]), Span(look.spell(word) + " ")]
    return line


def footer(ctx: Context) -> Line:
    desk, look = ctx.desk, ctx.look
    if desk.editor:
        completes = [("Tab", "complete")] * bool(desk.editor.field.complete)
        return hints([("Enter", "accept"), *completes, ("Ctrl+U", "clear"), ("Ctrl+G", "cancel")], look)
    if desk.menu:
        moves = "j k" if desk.menu.filter is None else "up down"
        return hints([(moves, "move"), ("Enter", "pick"), ("a-z", "search"), ("Ctrl+G", "cancel")], look)
    if desk.transforming:
        return hints([("Ctrl+G", "cancel")], look)
    if desk.helping:
        return hints([("j k", "scroll"), ("?", "close"), (":", "search the commands")], look)
    pairs, last = _suggested(desk), [("?", "help"), ("q", "quit")]
    while pairs and line_width(hints(pairs + last, look)) > look.width + 1:
        pairs.pop()
    return hints(pairs + last, look)


def _suggested(desk: Desk) -> list[tuple[str, str]]:
    keys, words = TABS[desk.tab].keys.split(), {"h": "predictor" if desk.tab == "charts" else "column"}
    if desk.tab == "model" and not desk.state.formula:
        keys = ["j", "y", "f", "F", "/", "o"]
    elif desk.tab == "model" and desk.inspecting:
        keys = ["x", "n", "u", "space", "<", "p", "f"]
    elif desk.tab == "data" and desk.places.get("data:part") == DATA_PARTS.index("Rows"):
        keys = ["tab", "j", "h", "s", "/", "F", "e"]
    if desk.row is not None and desk.row + 1 in desk.state.excluded:
        words["x"] = "restore"
    if name := knob(desk):
        words["+"] = f"{name} = {settings(desk.state.origin)[1][name]:g}"
    if guessing(desk):
        words["+"] = "move the guess"
    if desk.tab == "predict":
        words.pop("+", None)
    elif family(desk.state.origin):
        keys = [*keys[:1], "d", "+", *keys[1:]]
    elif guessing(desk):
        keys.insert(1, "+")
    if desk.lesson:
        words["L"] = "leave" if desk.tab == "lesson" else "rejoin"
        keys.insert(len(keys) * (desk.tab == "lesson"), "L")
    short = ("u", "p", "n") if desk.tab == "model" else ()
    return [(key if key in short else BY_KEY[key].label, words.get(key) or BY_KEY[key].hint) for key in keys]
