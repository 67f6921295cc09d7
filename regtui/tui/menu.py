"""The one menu: typing narrows it, and Enter picks."""

from dataclasses import replace

from rich.cells import cell_len

from regtui.render.terminal.lines import STYLES, Line, Look, Span, fit_line, pad, shorten
from regtui.tui.context import Context
from regtui.tui.desk import Desk, Item, Menu
from regtui.tui.editor import CANCEL
from regtui.tui.panes.pane import FAR, clamp, restyled, with_scrollbar

MOVES = {"down": 1, "up": -1, "tab": 1, "shift+tab": -1, "ctrl+n": 1, "ctrl+p": -1}
MOVES |= {"pagedown": 10, "pageup": -10, "end": FAR, "home": -FAR}


def offered(menu: Menu) -> list[Item]:
    """Best match first: the whole label, its start, any part of it, and then the detail."""
    if not (wanted := (menu.filter or "").casefold()):
        return list(menu.items)

    def rank(item: Item) -> tuple[bool, ...]:
        label = item.label.casefold()
        return item.label != menu.filter, label != wanted, not label.startswith(wanted), wanted not in label

    found = sorted(
        (item for item in menu.items if wanted in f"{item.label} {item.detail}".casefold()), key=rank
    )
    return [*found, menu.other(menu.filter or "")] if menu.other else found


def browse(ctx: Context, menu: Menu, key: str) -> Desk:
    desk, items = ctx.desk, offered(menu)
    if menu.filter is None:
        key = {"j": "down", "k": "up", "q": CANCEL[0]}.get(key, key)
    if key in CANCEL:
        return desk.but(menu=None, ended=not desk.state.origin.location)
    if key == "enter":
        return pick(menu.cursor, ctx)
    if key in MOVES:
        return desk.but(menu=replace(menu, cursor=clamp(menu.cursor + MOVES[key], len(items))))
    if key in ("backspace", "ctrl+u"):
        return desk.but(menu=replace(menu, cursor=0, filter=(menu.filter or "")[:-1] * (key == "backspace")))
    if key == "/" and menu.filter is None and not menu.other:
        return narrowed(desk, menu, "")
    return narrowed(desk, menu, key) if len(key) == 1 else desk


def narrowed(desk: Desk, menu: Menu, text: str) -> Desk:
    return desk.but(menu=replace(menu, cursor=0, filter=(menu.filter or "") + text))


def pick(place: int, ctx: Context) -> Desk:
    """If the item raises an error, the menu stays open."""
    items = offered(ctx.desk.menu) if ctx.desk.menu else []
    return items[place].act(ctx.on(ctx.desk.but(menu=None))) if 0 <= place < len(items) else ctx.desk


def menu_lines(ctx: Context, menu: Menu, look: Look) -> list[Line]:
    items, spell = offered(menu), look.spell
    shown = ctx.window("menu", menu.cursor, len(items), max(1, look.height - 1))
    width = max((cell_len(spell(item.label)) for item in items[:2000] if item.detail), default=0)
    width = min(width, look.width // 2)
    rows = []
    for place in shown:
        label, detail, _ = items[place]
        label = shorten(spell(label), width if detail else look.width - 5, middle=True)
        line = [
            Span(pad(label, width + 2)),
            Span(shorten(spell(detail), look.width - width - 7), STYLES["quiet"]),
        ]
        here = place == menu.cursor
        line = restyled(fit_line(line, min(100, look.width - 5)), "cursor") if here else line
        rows.append([Span(" > " if here else "   ", STYLES["key"]), *line])
    title = [
        Span(f" {spell(menu.title)}  ", STYLES["heading"]),
        Span(spell(menu.filter or "")),
        Span(" ", STYLES["cursor"]),
    ]
    empty = [[Span("   Nothing matches.", STYLES["quiet"])]]
    return [
        title[: 1 if menu.filter is None else 3],
        *(with_scrollbar(rows, shown, len(items), look.width) or empty),
    ]
