"""The one line editor: what each key does in it, and how it is drawn."""

import re
from dataclasses import replace

from rich.cells import cell_len

from regtui.formula.parser import MAX_LENGTH
from regtui.render.terminal.lines import STYLES, Line, Look, Span, crop
from regtui.tui.context import Context
from regtui.tui.desk import Completion, Desk, Editor

CANCEL = ("ctrl+g", "escape")


def edit(ctx: Context, editor: Editor, key: str) -> Desk:
    """If the field refuses the text, its error leaves the editor open."""
    if key in CANCEL:
        return ctx.desk.but(editor=None)
    if key == "enter":
        return accepted(ctx, editor)
    if key in ("tab", "shift+tab"):
        return ctx.desk.but(editor=_completed(ctx, editor, 1 if key == "tab" else -1))
    if len(key) == 1:
        return ctx.desk.but(editor=typed(editor, key))
    text, at = editor.text, editor.at
    word = len(re.sub(r"(\w+|[^\w\s]+)?\s*$", "", text[:at], count=1)) if key == "ctrl+w" else at
    # What each key takes out. The cursor lands where that began.
    start, end = {
        "left": (at - 1,) * 2, "right": (at + 1,) * 2,
        "home": (0, 0), "ctrl+a": (0, 0), "end": (len(text),) * 2, "ctrl+e": (len(text),) * 2,
        "backspace": (at - 1, at), "delete": (at, at + 1), "ctrl+d": (at, at + 1),
        "ctrl+u": (0, len(text)), "ctrl+k": (at, len(text)), "ctrl+w": (word, at),
    }.get(key, (at, at))  # fmt: skip
    start, end = (max(0, min(place, len(text))) for place in (start, end))
    return ctx.desk.but(editor=Editor(editor.field, text[:start] + text[end:], start))


def accepted(ctx: Context, editor: Editor) -> Desk:
    return editor.field.accept(ctx.on(ctx.desk.but(editor=None)), editor.text)


def typed(editor: Editor, text: str, start: int | None = None) -> Editor:
    """With `text` put in at the cursor, or in place of all from `start` to the cursor."""
    before = (editor.text[: editor.at if start is None else start] + text)[: MAX_LENGTH + 1]
    return Editor(editor.field, before + editor.text[editor.at :], len(before))


def completions(ctx: Context, editor: Editor) -> Completion:
    complete = editor.field.complete
    return editor.cycle or (complete(ctx, editor.text[: editor.at]) if complete else Completion())


def _completed(ctx: Context, editor: Editor, step: int) -> Editor:
    found = start, choices = completions(ctx, editor)
    if not choices:
        return editor
    place = choices.index(editor.text[start : editor.at]) + step if editor.cycle else min(0, step)
    return replace(typed(editor, choices[place % len(choices)], start), cycle=found if choices[1:] else None)


def editor_lines(editor: Editor, fault: tuple[int, int] | None, look: Look) -> tuple[Line, Line]:
    """The text, scrolled to keep the cursor in view, and a line of carets under the `fault` in it."""
    prompt = Span(f" {look.spell(editor.field.prompt)} ", STYLES["key"])
    text, at = editor.text, editor.at
    before, under, after = (
        look.spell(part) for part in (text[:at], text[at : at + 1] or " ", text[at + 1 :])
    )
    room = max(1, look.width - cell_len(prompt.text))
    skipped = max(0, cell_len(before) + min(8, 1 + cell_len(after)) - room)
    line = [prompt, *crop([Span(before), Span(under, STYLES["cursor"]), Span(after)], skipped, room)]
    if fault is None:
        return line, []
    indent, length = (cell_len(look.spell(part)) for part in (text[: fault[0]], text[fault[0] : fault[1]]))
    carets = [Span(" " * indent), Span("^" * max(1, length), STYLES["error"])]
    return line, [Span(" " * cell_len(prompt.text)), *crop(carets, skipped, room)]
