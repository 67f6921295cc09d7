"""What a click or the wheel does at a cell of the screen."""

from regtui.tui import menu, tabs
from regtui.tui.context import Context
from regtui.tui.desk import Desk
from regtui.tui.frame import tab_strip
from regtui.tui.help import scrolled
from regtui.tui.panes.chart import Plot

WHEEL = 3  # lines


def mouse(column: int, line: int, wheel: int, ctx: Context) -> Desk:
    """`wheel` is 1 for down, -1 for up, and 0 for a click."""
    desk, line = ctx.desk, line - tabs.TOP
    if desk.helping:
        return scrolled(ctx, {1: "j", -1: "k"}.get(wheel, "")) or desk.but(helping=False)
    if desk.menu and wheel:
        return menu.browse(ctx, desk.menu, "down" if wheel > 0 else "up")
    if desk.menu and 0 < line < tabs.body(ctx).height:
        return menu.pick(ctx.memory.windows.get("menu", 0) + line - 1, ctx)
    if desk.menu or desk.editor or desk.transforming:
        return desk
    if line == -1 and not wheel and desk.tab != "lesson":
        return tab_strip(ctx).click(column, 0)
    bands = tabs.arranged(ctx)[0]
    for band in bands:
        left = 0
        for pane in band:
            if 0 <= line < pane.look.height and left <= column < left + pane.look.width:
                if wheel:
                    return desk if isinstance(pane, Plot) else pane.move(wheel * WHEEL)
                desk = pane.click(column - left, line)
                places = [each is pane for each in tabs.focusable(bands)]
                focusing = any(places) and not desk.zoomed and not isinstance(pane, Plot)
                return desk.placed(f"{desk.tab}:pane", places.index(True)) if focusing else desk
            left += pane.look.width + 1
        line -= band[0].look.height
    return desk
