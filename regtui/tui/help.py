"""The ? screen: the table of commands, in as many columns as fit."""

from regtui.render.terminal.lines import STYLES, Line, Look, Span, beside, pad
from regtui.tui.commands import GROUPS
from regtui.tui.context import Context
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import FAR, clamp, with_scrollbar

COLUMN = 39
MOVES = {"j": 1, "k": -1, "pagedown": 10, "pageup": -10, "G": FAR, "g": -FAR}


def _lines(look: Look) -> list[Line]:
    halves: list[list[Line]] = [[], []]
    for title, commands in GROUPS.items():
        half = halves[title in ("Move", "Predict and teach", "Session") and look.width >= 2 * COLUMN + 1]
        half += [*[[]] * (bool(half) and look.height > 24), [Span(f" {title}", STYLES["heading"])]]
        half += [
            [
                Span(" " + pad(command.label, 6, ">") + " ", STYLES["key"]),
                Span(look.spell(command.described())),
            ]
            for command in commands
        ]
    return beside(halves, [COLUMN, COLUMN + 1], 0) if halves[1] else halves[0]


def room(look: Look) -> Look:
    return look._replace(height=max(1, look.height - 2))


def help_lines(ctx: Context) -> list[Line]:
    look = room(ctx.look)
    lines = _lines(look)
    shown = range(len(lines))[clamp(ctx.desk.places["help"], len(lines) - look.height + 1) :][: look.height]
    return with_scrollbar([lines[row] for row in shown], shown, len(lines), look.width)


def scrolled(ctx: Context, key: str) -> Desk | None:
    if key not in MOVES:
        return None
    tops = len(_lines(room(ctx.look))) - room(ctx.look).height + 1
    return ctx.desk.placed("help", clamp(ctx.desk.places["help"] + MOVES[key], tops))
