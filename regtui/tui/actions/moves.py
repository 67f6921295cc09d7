"""The keys that move about and choose what is shown."""

from functools import partial

from regtui.errors import UserError
from regtui.tui import completion
from regtui.tui.actions import edits
from regtui.tui.replies import Question, Reply
from regtui.tui.screens.main import NUMBERED, MainScreen
from regtui.tui.tabs.compare import Comparison
from regtui.tui.tabs.model import GLANCES, ModelTab
from regtui.tui.tabs.results import ChartsTab, FullChart, PredictTab, ResultTab, ScoresTab
from regtui.tui.widgets.chart import LINED, ChartPane, Plot
from regtui.tui.widgets.dials import Dials
from regtui.tui.widgets.page import Maths
from regtui.tui.widgets.variables import Variables
from regtui.views.registry import CHARTS


async def show_tab(name: str, main: MainScreen) -> None:
    await main.show(NUMBERED[name])


async def move(lines: int, main: MainScreen) -> Reply:
    return await main.pane.move(lines)


async def page(step: int, main: MainScreen) -> Reply:
    return await main.pane.move(step * max(1, main.pane.room.height - 3))


async def shift(step: int, main: MainScreen) -> Reply:
    await main.catch_up()
    return await main.pane.shift(step)


def shift_hint(main: MainScreen) -> str:
    if isinstance(main.pane, Comparison):
        return "model"
    return "predictor" if isinstance(main.pane, ChartPane) else "column"


async def enter(main: MainScreen) -> Reply:
    if isinstance(main.pane, Variables):
        return await edits.toggle(main.ui, await main.pane.subject())
    return await main.pane.enter()


def enter_hint(main: MainScreen) -> str:
    pane = main.pane
    if isinstance(pane, Variables):
        return "add/remove" if main.ui.state.formula else "explain this variable"
    words = ((FullChart, "list"), (Plot, "zoom"), (Dials, "type a value"), (Maths, "next step"))
    if isinstance(main.tab, ResultTab) or isinstance(pane, Comparison):
        return "options"
    return next((word for kind, word in words if isinstance(pane, kind)), "unfold")


async def next_pane(step: int, main: MainScreen) -> None:
    await main.catch_up()
    main.tab.next_pane(step)


def zoom(main: MainScreen) -> None:
    main.pane.zoom()


def find(main: MainScreen) -> Reply:
    ui, pane = main.ui, main.pane

    async def accept(text: str) -> Reply:
        text = text or ui.sought
        if text:
            await pane.find(text, again=text == ui.sought)
            ui.sought = text
        return None

    help = f"Enter alone finds the next '{ui.sought}'." if ui.sought else "Any part of the text."
    complete = partial(completion.columns, ui) if isinstance(pane, Variables) else None
    return Question("find:", help, accept, complete=complete)


async def next_chart(step: int, main: MainScreen) -> None:
    """Tab 1 slides its own row of charts along. From elsewhere, these keys lead to tab 5."""
    tab = main.tab
    if isinstance(tab, ModelTab):
        tab.slid = (tab.slid + step) % len(GLANCES)
    elif isinstance(tab, ChartsTab):
        tab.show(CHARTS.index(tab.chart.kind) + step)
    else:
        await main.show(ChartsTab)


async def toggle_layer(name: str, main: MainScreen) -> None:
    """These belong to the fit chart. If that is out of view, it is shown, with the layer on."""
    await main.catch_up()
    kinds = {pane.kind for pane in main.tab.shown if isinstance(pane, ChartPane)}
    if main.tab.draws_fit or kinds.intersection(LINED):
        main.ui.show(**{name: not getattr(main.ui.options, name)})
    else:
        main.ui.show(**{name: True})
        (await main.show(ChartsTab)).show(CHARTS.index("fit"))


def raw_hint(main: MainScreen) -> str:
    return "adjusted" if main.ui.options.raw else "raw points"


def _shows_histogram(main: MainScreen) -> bool:
    return any(isinstance(pane, ChartPane) and pane.kind == "histogram" for pane in main.tab.shown)


async def nudge(step: int, main: MainScreen) -> Reply:
    if isinstance(main.tab, PredictTab):
        return await main.tab.dials.shift(step)
    await main.catch_up()
    if not _shows_histogram(main):
        raise UserError(
            "There is no value to change here.", "+ and - work on tab 8, histograms and simulations."
        )
    main.ui.change_bins(step)
    return None


def nudge_hint(main: MainScreen) -> str:
    return "{more bins|fewer bins}" if _shows_histogram(main) else "{raise|lower}"


async def turn(step: int, main: MainScreen) -> Reply:
    if not isinstance(main.pane, Maths):
        raise UserError(
            "There are no steps here.", "Tab 9 has the algebra in steps, and o lists the lessons."
        )
    return await main.pane.shift(step)


async def cancel(main: MainScreen) -> None:
    """One thing at a time: long work, a pending *, the zoom, a result from the palette, the selected row."""
    ui = main.ui
    if main.painter.is_slow and main.explorer.keyboard.is_reaction:
        main.interrupted()
    elif ui.crossing:
        ui.crossing = ""
    elif main.pane.is_maximized:
        main.pane.zoom()
    elif isinstance(main.tab, ResultTab | ScoresTab):
        await show_tab(main.numbered, main)
    else:
        ui.select(None)
