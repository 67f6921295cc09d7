"""Every command, once. The keys, the footer, the help, the palette and the manual all read this."""

from collections.abc import Callable
from functools import partial
from typing import Any

from regtui.tui.actions import analyses, edits, exporting, moves, offers, opening, settings
from regtui.tui.classroom import commands as classroom
from regtui.tui.command import Command, Run, each, one
from regtui.tui.replies import Eventually
from regtui.tui.screens.main import NUMBERED, MainScreen
from regtui.tui.tabs.compare import Comparison
from regtui.tui.widgets.pane import FAR

# Other spellings of a key.
ALIASES = {
    "down": "j", "up": "k", "left": "h", "right": "l", "home": "g", "end": "G",
    "ctrl+f": "pagedown", "ctrl+b": "pageup", "ctrl+r": "U", "ctrl+z": "u", "f1": "?", "ctrl+p": ":",
}  # fmt: skip
TAB_NAMES = "|".join(f"the {name.title()}" for name in NUMBERED)


def _on_table(key: str, method: Callable[..., Eventually], help: str, hint: str, *steps: int) -> Command:
    """A command of tab 7 alone."""

    def run(main: MainScreen, *arguments: Any) -> Eventually:
        return method(main.pane, *arguments)

    def comparing(main: MainScreen) -> bool:
        return isinstance(main.pane, Comparison)

    if steps:
        return each(key, lambda step, main: run(main, step), steps, help, hint, when=comparing)
    return one(key, run, help, hint, when=comparing)


def _typed(setting: str) -> Run:
    return partial(settings.edit, setting)


GROUPS = {
    "Build the model": (
        one("enter", moves.enter, "pick, unfold, or type a value", moves.enter_hint),
        one("y", edits.on_variable(edits.respond), "make it the response", "response"),
        one("space", edits.on_variable(edits.toggle), "add or remove the variable", "add"),
        one("*", edits.on_variable(edits.cross), "on two variables: interact", "interact"),
        one("t", edits.choose_transform, "transform: log, lag, spline…", "transform"),
        one("r", edits.on_variable(edits.choose_reference), "choose the reference level"),
        one("a", edits.on_variable(edits.absorb), "absorb it as fixed effects", "absorb"),
        one("E", edits.on_variable(edits.fit_each), "fit each of its groups apart"),
        one("i", edits.toggle_intercept, "intercept on or off"),
        one("f", _typed("formula"), "type the formula", "formula"),
        each("u U", edits.travel, (-1, 1), "{undo|redo}", "{undo|redo}"),
        Command(("p", "P"), (edits.pin, edits.unpin), "{pin|unpin} for Compare", "{pin|unpin}"),
    ),
    "Move": (
        each("1 2 3 4 5 6 7 8 9", moves.show_tab, tuple(NUMBERED), f"show {{{TAB_NAMES}}} tab"),
        each("j k", moves.move, (1, -1), "{down|up}; arrows work too", "move"),
        each("h l", moves.shift, (-1, 1), "{previous|next} column or x", moves.shift_hint),
        each("g G", moves.move, (-FAR, FAR), "{top|bottom}"),
        each("pagedown pageup", moves.page, (1, -1), "a page {down|up}"),
        one("/", moves.find, "find", "find"),
        one("s", lambda main: main.pane.sort(), "sort the variables or the rows", "sort"),
        each("tab shift+tab", moves.next_pane, (1, -1), "{next|previous} pane", "next pane"),
        one("z", moves.zoom, "zoom the pane", "zoom"),
        one("escape", moves.cancel, "cancel or stop; so does Ctrl+G", "back"),
    ),
    "Rows, errors and tests": (
        one("F", _typed("where"), "filter the rows", "filter"),
        one("=", settings.define_column, "make a new column", "new column"),
        one("w", _typed("weights"), "weights", "weights"),
        one("T", settings.choose_time, "time and unit, for lags"),
        one("v", settings.choose_errors, "standard errors, and level", "errors"),
        one("c", _typed("contrast"), "test a contrast", "contrast"),
        one("", _typed("counts"), "counts: frequency weights"),
        one("", settings.stack, "stack columns, wide to long"),
        one("", analyses.means, "means of a factor's levels"),
        one("", analyses.anova, "anova of type I, II or III"),
        one("", analyses.validate, "validate on held-out rows"),
        one("", analyses.step, "step: select terms by AIC or BIC"),
        one("", analyses.effects, "effects that were absorbed"),
    ),
    "Diagnose": (
        one("!", offers.offer, "remedies for the notes", "remedies"),
        each("n N", edits.select_influential, (1, -1), "{next|previous} influential row", "influential"),
        one("x", edits.exclude, "exclude or restore the row", edits.exclude_hint),
        each("< >", moves.next_chart, (-1, 1), "{previous|next} chart", "next chart"),
        one("b", _typed("by"), "colour the charts by …", "colour"),
        one("A", partial(moves.toggle_layer, "raw"), "adjusted or raw points", moves.raw_hint),
        each(
            "R B", moves.toggle_layer, ("segments", "bands"), "{residual segments|bands}", "{residuals|bands}"
        ),
    ),
    "On tab 7": (
        _on_table("x", Comparison.hide_row, "hide the row", "hide"),
        _on_table("X", Comparison.show_every_row, "show every row", "show all"),
        _on_table("r", Comparison.rename_row, "rename the row", "rename row"),
        _on_table("J K", Comparison.move_row, "move the row {down|up}", "move down", 1, -1),
        _on_table("R", Comparison.label_model, "label the model", "label it"),
        _on_table("< >", Comparison.move_model, "move the model {left|right}", "move right", -1, 1),
        _on_table("P", Comparison.remove_model, "remove the model", "unpin"),
    ),
    "Predict, and the algebra": (
        each("+ -", moves.nudge, (1, -1), "{raise|lower} the value", moves.nudge_hint),
        one("S", analyses.score, "score a file of new rows", "score a file"),
        each("] [", moves.turn, (1, -1), "{next|previous} step", "{next|back}"),
    ),
    "Session": (
        one("e", exporting.choose, "export or copy", "export"),
        one("W", exporting.save_analysis, "save the analysis by name", "save"),
        one("o", opening.browse, "open other data, or a lesson", "open"),
        one("O", opening.resume_last, "resume the last analysis", "resume"),
        one(":", lambda main: main.open_palette(), "find a command or a term", "commands"),
        one("?", lambda main: main.open_help(), "help", "help"),
        one("q", lambda main: main.leave(), "quit; so does Ctrl+C", "quit"),
    ),
    "Lessons and the sandbox": classroom.COMMANDS,
}
COMMANDS = [command for group in GROUPS.values() for command in group]


def command_for(key: str, main: MainScreen) -> tuple[Command, str] | None:
    """The command that a key runs just now, and the key's usual spelling."""
    for spelling in (key, ALIASES.get(key)):
        having = [command for command in COMMANDS if spelling in command.keys]
        special = [command for command in having if command.when and command.when(main)]
        for command in special or [command for command in having if not command.when]:
            return command, str(spelling)
    return None
