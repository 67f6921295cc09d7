"""Where a key goes: to whatever is open, or else to its command."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from regtui.tui import editor, edits, menu
from regtui.tui.commands import ALIASES, BY_KEY, action_for
from regtui.tui.context import Context
from regtui.tui.desk import Action, Desk
from regtui.tui.help import scrolled


class Pasted(NamedTuple):
    text: str


# A key is its character, or a name such as "enter". The mouse sends Actions.
Input: TypeAlias = str | Pasted | Action


def takes_text(desk: Desk) -> bool:
    return bool(desk.editor or desk.menu)


def as_keys(text: str) -> list[str]:
    named = {"\n": "enter", "\r": "enter", "\t": "tab", "\x7f": "backspace", "\x1b": "escape"}
    characters = text.replace("\r\n", "\n")
    return [named.get(c) or (f"ctrl+{chr(ord(c) + 96)}" if c < " " else c) for c in characters]


def apply(ctx: Context, given: Input) -> Desk:
    desk = ctx.desk
    if isinstance(given, Pasted):
        # A line break in a pasted formula must not end it, and turn the rest into commands.
        text = " ".join(given.text.splitlines())
        if desk.editor:
            return desk.but(editor=editor.typed(desk.editor, text))
        return menu.narrowed(desk, desk.menu, text) if desk.menu else desk
    if not isinstance(given, str):
        return given(ctx)
    if desk.editor:
        return editor.edit(ctx, desk.editor, given)
    if desk.menu:
        return menu.browse(ctx, desk.menu, given)
    if desk.transforming:
        return edits.transform(ctx.on(desk.but(transforming=None)), desk.transforming, given)
    if desk.helping:
        if (moved := scrolled(ctx, ALIASES.get(given, given))) is not None:
            return moved
        ctx = ctx.on(desk := desk.but(helping=False))
        if ALIASES.get(given, given) in ("?", "q", "enter", "space", "ctrl+g"):
            return desk
    action = action_for(given)
    return action(ctx) if action else desk


def holds_quit(desk: Desk, waiting: Iterable[Input]) -> bool:
    """Whether a q among these will be a command, and not a letter typed into something."""
    mode = "text" if takes_text(desk) else "letter" if desk.transforming or desk.helping else ""
    for key in waiting:
        if not isinstance(key, str):
            continue
        if mode:
            mode = mode if mode == "text" and key not in ("enter", *editor.CANCEL) else ""
        elif key == "q":
            return True
        elif key in BY_KEY and BY_KEY[key].opens:
            mode = "letter" if key in ("t", "?") else "text"
    return False
