"""Which panes each tab has, and where. A tab is a list of bands, each a row of panes of one height."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from regtui.formula.syntax import Name
from regtui.render.terminal.lines import Look
from regtui.tui import jobs
from regtui.tui.context import Context, job, require_model
from regtui.tui.desk import Desk
from regtui.tui.panes import dials, variables
from regtui.tui.panes.chart import Chart, Plot, show_chart
from regtui.tui.panes.coefficients import Coefficients, Figures
from regtui.tui.panes.lesson import Classroom
from regtui.tui.panes.maths import Maths
from regtui.tui.panes.page import Page
from regtui.tui.panes.pane import Pane
from regtui.tui.panes.pins import Pins
from regtui.tui.panes.sheet import Rows
from regtui.tui.panes.strip import Strip
from regtui.tui.worker import Job
from regtui.views import explorer
from regtui.views.registry import CHARTS, VIEWS, Options
from regtui.views.tables import describe
from regtui.views.tables.predictions import one_prediction
from regtui.views.tables.report import everything

Bands: TypeAlias = list[list[Pane]]

TOP, FOOT = 3, 1  # lines: the data, the formula and the tabs; the keys
# Tab 1 shows the first two or three.
GLANCES = (
    "residuals",
    "qq",
    "fit",
    "scale-location",
    "leverage",
    "cooks",
    "order",
    "histogram",
    "coefficients",
)
DATA_PARTS = ("Columns", "Correlations", "Rows")


class Tab(NamedTuple):
    title: str
    arrange: Callable[[Context, Look], Bands]
    keys: str  # the commands worth a place in the footer, by their first key
    needs_model: bool = True
    status: int = 0  # lines kept for notes; without any, a message is written over the foot of the panes


def _sized(look: Look, width: int | None = None, height: int | None = None) -> Look:
    return Look(max(1, look.width if width is None else width), max(1, height or look.height), look.ascii)


def _view(ctx: Context, view: jobs.Show, **options: Any) -> Job:
    return job(jobs.blocks, view, ctx.state, Options(**options))


def _model(ctx: Context, look: Look) -> Bands:
    names, zoomed = ctx.names, ctx.desk.zoomed
    top = look.height if look.height < 13 else min(max(14, len(names) + 1), (look.height - 1) * 12 // 25)
    left = variables.best_width(names, max(min(23, look.width - 10), look.width * 2 // 5))
    listing = variables.Variables(ctx, _sized(look, left, top), variables.SLOT)
    bands: Bands = [[listing, Coefficients(ctx, _sized(look, look.width - left - 1, top), "coefficients")]]
    if top == look.height and not zoomed:
        return bands
    bands.append([Figures(ctx, _sized(look, height=1), "figures")])
    height = max(1, look.height - top - 1)
    if not ctx.state.formula:
        glimpse = _view(ctx, explorer.glimpse, x=listing.subject())
        return [*bands, [Page(ctx, _sized(look, height=height), "glimpse", glimpse)]]
    number = 1 if look.width < 56 else 2 if look.width < 150 else 3
    first = ctx.desk.places.get("chart:first", 0)
    kinds = [GLANCES[(first + place) % len(GLANCES)] for place in range(number)]
    if not first and not ctx.formula(ctx.state).terms:  # every fitted value is the same
        kinds = ["histogram", "qq"]
    room = _sized(look, (look.width + 1) // len(kinds) - 1, height)
    return [*bands, [Chart(ctx, room, f"glance{place}", kind) for place, kind in enumerate(kinds)]]


def _summary(ctx: Context, look: Look) -> Bands:
    shown, whole = (_view(ctx, everything, folded=ctx.desk.folded, small=small) for small in (True, False))
    return [[Page(ctx, look, "summary", shown, whole)]]


def _tidy(ctx: Context, look: Look) -> Bands:
    return [[Rows(ctx, look, "tidy", _view(ctx, VIEWS["tidy"]), _view(ctx, VIEWS["tidy"]))]]


def _augment(ctx: Context, look: Look) -> Bands:
    return [[Rows(ctx, look, "augment", _view(ctx, explorer.row_table), _view(ctx, VIEWS["augment"]))]]


def _charts(ctx: Context, look: Look) -> Bands:
    def choose(place: int) -> Desk:
        return show_chart(CHARTS[place], ctx)

    chosen = ctx.desk.places.get("charts:kind", 0)
    return [
        [Strip(ctx, _sized(look, height=1), "kinds", CHARTS, chosen, choose)],
        [Chart(ctx, _sized(look, height=look.height - 1), "chart", CHARTS[chosen])],
    ]


def _data(ctx: Context, look: Look) -> Bands:
    def view(show: jobs.Show) -> Job:
        return job(jobs.blocks, show, replace(ctx.state, formula=""), Options())

    part, room = ctx.desk.places.get("data:part", 0), _sized(look, height=look.height - 1)
    panes = (
        Page(ctx, room, "columns", view(describe.columns_read)),
        Plot(ctx, room, "correlations", view(VIEWS["correlation"])),
        Rows(ctx, room, "rows", view(describe.rows), view(describe.rows)),
    )
    strip = Strip(
        ctx, _sized(look, height=1), "parts", DATA_PARTS, part, lambda n: ctx.desk.placed("data:part", n)
    )
    return [[strip], [panes[part]]]


def _predict(ctx: Context, look: Look) -> Bands:
    every = dials.current(ctx)
    least = 5 if isinstance(ctx.formula(ctx.state).response, Name) else 9  # a log has a second table
    top, left = (
        min(look.height, max(least, min(len(every) + 1, look.height // 3))),
        min(60, look.width // 2 - 2),
    )
    knobs, at = dials.Dials(ctx, _sized(look, left, top), dials.SLOT), dials.settings(every)
    answer = Page(
        ctx, _sized(look, look.width - left - 1, top), "prediction", _view(ctx, one_prediction, at=at)
    )
    dial = every[knobs.place(len(every))] if every else None
    name = dial.name if dial and not dial.levels else ""
    x = name if name in ctx.formula(ctx.state).predictors else ""
    chart = _view(ctx, VIEWS["fit"], x=x, at=at, segments=ctx.desk.segments, bands=ctx.desk.bands)
    return [[knobs, answer], [Plot(ctx, _sized(look, height=look.height - top), "crosshair", chart)]]


TABS = {
    "model": Tab("Model", _model, "y space * t f n p u", needs_model=False, status=2),
    "summary": Tab("Summary", _summary, "j / v c f e"),
    "tidy": Tab("Tidy", _tidy, "j h s / v e", status=2),
    "augment": Tab("Augment", _augment, "j h s / x n e", status=2),
    "charts": Tab("Charts", _charts, "< h n b R e", needs_model=False, status=2),
    "data": Tab("Data", _data, "tab j F o e", needs_model=False),
    "compare": Tab("Compare", lambda ctx, look: [[Pins(ctx, look, "compare")]], "p j f e", False, status=1),
    "predict": Tab("Predict", _predict, "j + enter R e"),
    "maths": Tab("Maths", lambda ctx, look: [[Maths(ctx, look, "maths")]], "] j v w e"),
    "lesson": Tab("Lesson", lambda ctx, look: [[Classroom(ctx, look, "lesson")]], "] f", needs_model=False),
}
NUMBERED = tuple(TABS)[:9]


def status_height(ctx: Context) -> int:
    return TABS[ctx.desk.tab].status * (0 if ctx.look.height < 10 else 1 if ctx.look.height < 36 else 2)


def body(ctx: Context) -> Look:
    return _sized(ctx.look, height=max(1, ctx.look.height - TOP - FOOT - status_height(ctx)))


def arranged(ctx: Context) -> tuple[Bands, Pane]:
    """The present tab, and its pane in focus."""
    tab, look = TABS[ctx.desk.tab], body(ctx)
    ctx.names  # noqa: B018 (nothing can be shown without data)
    if tab.needs_model:
        require_model(ctx.state)
    bands = tab.arrange(ctx, look)
    panes = focusable(bands)
    focused = panes[ctx.desk.places.get(f"{ctx.desk.tab}:pane", 0) % len(panes)]
    if ctx.desk.zoomed:
        focused.look = look
        return [[focused]], focused
    return bands, focused


def focusable(bands: Bands) -> list[Pane]:
    return [pane for band in bands for pane in band if pane.focusable]


def focused(ctx: Context) -> Pane:
    return arranged(ctx)[1]
