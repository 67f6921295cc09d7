"""The keys that move about and choose what is shown. None of them changes the model."""

from regtui.tui import completion
from regtui.tui.context import Context
from regtui.tui.desk import Desk, Field
from regtui.tui.panes.chart import LINED, Chart, show_chart
from regtui.tui.panes.dials import Dials
from regtui.tui.panes.lesson import nudged
from regtui.tui.panes.variables import Variables
from regtui.tui.tabs import DATA_PARTS, GLANCES, arranged, focusable, focused
from regtui.views.registry import CHARTS


def show_tab(name: str, ctx: Context) -> Desk:
    return ctx.desk.but(tab=name, zoomed=False)


def move(lines: int, ctx: Context) -> Desk:
    return focused(ctx).move(lines)


def page(step: int, ctx: Context) -> Desk:
    pane = focused(ctx)
    return pane.move(step * max(1, pane.look.height - 3))


def shift(step: int, ctx: Context) -> Desk:
    return focused(ctx).shift(step)


def next_pane(step: int, ctx: Context) -> Desk:
    desk = ctx.desk
    if desk.tab == "data":
        slot, total = "data:part", len(DATA_PARTS)
    else:
        slot, total = f"{desk.tab}:pane", len(focusable(arranged(ctx.on(desk.but(zoomed=False)))[0]))
    return desk.placed(slot, (desk.places.get(slot, 0) + step) % total)


def find(ctx: Context) -> Desk:
    def accept(ctx: Context, text: str) -> Desk:
        text = text or ctx.desk.words.get("find", "")
        return focused(ctx).find(text).worded("find", text) if text else ctx.desk

    last, listing = ctx.desk.words.get("find"), isinstance(focused(ctx), Variables)
    help = "Any part of the text." + f" Enter alone finds the next '{last}'." * bool(last)
    return ctx.desk.editing(
        Field("find:", help, accept, completion.columns if listing else None, live=listing)
    )


def next_chart(step: int, ctx: Context) -> Desk:
    """Tab 1 slides its own row of charts along. From elsewhere, these keys lead to tab 5."""
    desk = ctx.desk
    if desk.tab == "model":
        return desk.placed("chart:first", (desk.places.get("chart:first", 0) + step) % len(GLANCES))
    place = desk.places.get("charts:kind", 0) + step * (desk.tab == "charts")
    return show_chart(CHARTS[place % len(CHARTS)], ctx)


def toggle_layer(name: str, ctx: Context) -> Desk:
    """Segments and bands belong to the fit chart. If that is out of view, it is shown, with them on."""
    desk = ctx.desk
    kinds = {pane.kind for pane in focusable(arranged(ctx)[0]) if isinstance(pane, Chart)}
    if desk.tab in ("lesson", "predict") or kinds & {*LINED}:
        return desk.but(**{name: not getattr(desk, name)})
    desk = desk.but(**{name: True})
    if desk.tab == "model":
        return desk.placed("chart:first", GLANCES.index("fit"))
    return show_chart("fit", ctx.on(desk))


def nudge(step: int, ctx: Context) -> Desk:
    if ctx.desk.tab == "predict":
        pane = focusable(arranged(ctx.on(ctx.desk.but(zoomed=False)))[0])[0]
        assert isinstance(pane, Dials)
        return pane.shift(step)
    return nudged(ctx.desk, step)


def cancel(ctx: Context) -> Desk:
    """One thing at a time: a pending *, the zoom, the selected row."""
    desk = ctx.desk
    return (
        desk.but(crossing=None)
        if desk.crossing
        else desk.but(zoomed=False)
        if desk.zoomed
        else desk.selecting(None)
    )
