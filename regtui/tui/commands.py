"""Every command, once. The keys, the footer, the help, the palette and the manual all read this."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from regtui.tui import edits, exporting, moves, opening, settings, teaching
from regtui.tui.context import Context
from regtui.tui.desk import Action, Desk, Item, Menu
from regtui.tui.panes.pane import FAR
from regtui.tui.tabs import NUMBERED, TABS, focused

# Other spellings of a key.
ALIASES = {
    " ": "space", "down": "j", "up": "k", "left": "h", "right": "l", "home": "g", "end": "G", "=": "+",
    "escape": "ctrl+g", "ctrl+f": "pagedown", "ctrl+b": "pageup", "ctrl+r": "U", "ctrl+z": "u", "f1": "?",
}  # fmt: skip
SHOWN = {
    "space": "Space",
    "enter": "Enter",
    "tab": "Tab",
    "ctrl+g": "Ctrl+G",
    "pagedown": "PgDn",
    "pageup": "PgUp",
}


class Command(NamedTuple):
    """One key, or a few that differ in direction. In `help`, {a|b} has a word for each."""

    keys: tuple[str, ...]
    actions: tuple[Action, ...]
    help: str
    hint: str = ""  # for the footer
    opens: bool = False  # the keys that follow may be text

    @property
    def label(self) -> str:
        keys = [SHOWN.get(key, key) for key in self.keys if key not in ("shift+tab", "pageup")]
        return f"{keys[0]}-{keys[-1]}" if len(keys) > 2 else " ".join(keys)

    def described(self, which: int | None = None) -> str:
        def choice(match: re.Match[str]) -> str:
            words = match[1].split("|")
            return words[which] if which is not None else ", ".join(words) if len(words) == 2 else "a"

        return re.sub(r"\{(.*?)\}", choice, self.help)


def one(key: str, action: Action, help: str, hint: str = "", opens: bool = False) -> Command:
    return Command((key,), (action,), help, hint, opens)


def each(
    keys: str, act: Callable[[Any, Context], Desk], values: tuple[Any, ...], help: str, hint: str = ""
) -> Command:
    return Command(tuple(keys.split()), tuple(partial(act, value) for value in values), help, hint)


def palette(ctx: Context) -> Desk:
    items = [
        Item(command.described(which), SHOWN.get(key, key), action)
        for command in COMMANDS
        for which, (key, action) in enumerate(zip(command.keys, command.actions, strict=True))
        if key != ":"
    ]
    return ctx.desk.but(menu=Menu("Command:", tuple(items), filter=""))


TAB_NAMES = "|".join(f"the {TABS[name].title}" for name in NUMBERED)
GROUPS = {
    "Build the model": (
        one("y", edits.on_variable(edits.respond), "make it the response", "response"),
        one("space", edits.on_variable(edits.toggle), "add or remove the variable", "add"),
        one("*", edits.on_variable(edits.cross), "on two variables: interact", "interact"),
        one("t", edits.begin_transform, "transform: log, spline, …", "transform", True),
        one("r", edits.on_variable(edits.choose_reference), "choose the reference level", opens=True),
        one("i", edits.toggle_intercept, "intercept on or off"),
        one("f", partial(settings.edit, "formula"), "type the formula", "formula", True),
        one("F", partial(settings.edit, "where"), "filter the rows", "filter", True),
        one("w", partial(settings.edit, "weights"), "weights", "weights", True),
        one("v", settings.choose_errors, "standard errors, and level", "errors", True),
        one("c", partial(settings.edit, "contrast"), "test a contrast", "contrast", True),
        each("u U", edits.travel, (-1, 1), "{undo|redo}", "undo"),
        Command(("p", "P"), (edits.pin, edits.unpin), "{pin|unpin} for Compare", "pin"),
    ),
    "Diagnose": (
        each("n N", edits.select_influential, (1, -1), "{next|previous} influential row", "influential"),
        one("x", edits.exclude, "exclude or restore the row", "exclude"),
        each("< >", moves.next_chart, (-1, 1), "{previous|next} chart", "chart"),
        one("b", partial(settings.edit, "by"), "colour the charts by …", "colour", True),
        each(
            "R B", moves.toggle_layer, ("segments", "bands"), "{residual segments|bands}", "segments, bands"
        ),
        one("s", lambda ctx: focused(ctx).sort(), "sort by the column", "sort"),
    ),
    "Move": (
        each("1 2 3 4 5 6 7 8 9", moves.show_tab, NUMBERED, f"show {{{TAB_NAMES}}} tab"),
        each("j k", moves.move, (1, -1), "{down|up}; arrows work too", "move"),
        each("h l", moves.shift, (-1, 1), "{previous|next} column or x", "column"),
        each("g G", moves.move, (-FAR, FAR), "{top|bottom}"),
        each("pagedown pageup", moves.page, (1, -1), "a page {down|up (PgUp)}"),
        one("/", moves.find, "find", "find", True),
        each("tab shift+tab", moves.next_pane, (1, -1), "{next|previous} pane", "pane"),
        one("z", lambda ctx: ctx.desk.but(zoomed=not ctx.desk.zoomed), "zoom the pane", "zoom"),
        one("enter", lambda ctx: focused(ctx).enter(), "unfold, list, or type a value", "type", True),
        one("ctrl+g", moves.cancel, "cancel; so does Esc"),
    ),
    "Predict and teach": (
        each("+ -", moves.nudge, (1, -1), "{raise|lower} the value", "change"),
        each("] [", teaching.turn, (1, -1), "{next|previous} step", "step"),
        one("d", teaching.draw_again, "draw a new sample", "redraw"),
        one("L", teaching.leave_or_rejoin, "leave or rejoin the lesson", "lesson"),
    ),
    "Session": (
        one("e", exporting.choose, "export or copy", "export", True),
        one("o", opening.choose, "open other data, or a lesson", "open", True),
        one(":", palette, "find a command by name", opens=True),
        one("?", lambda ctx: ctx.desk.but(helping=True).placed("help", 0), "help", "help", True),
        one("q", lambda ctx: ctx.desk.but(ended=True), "quit; so does Ctrl+C", "quit"),
    ),
}
COMMANDS = [command for group in GROUPS.values() for command in group]
BY_KEY = {key: command for command in COMMANDS for key in command.keys}


def action_for(key: str) -> Action | None:
    command = BY_KEY.get(key := ALIASES.get(key, key))
    return command.actions[command.keys.index(key)] if command else None
