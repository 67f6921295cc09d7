"""The bottom line: the keys most worth trying here."""

from regtui.data.simulations import family, settings
from regtui.render.terminal.lines import STYLES, Line, Look, Span, line_width
from regtui.tui.commands import BY_KEY
from regtui.tui.context import Context
from regtui.tui.desk import Desk
from regtui.tui.panes.lesson import guessing, knob
from regtui.tui.tabs import DATA_PARTS, TABS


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
