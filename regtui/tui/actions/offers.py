"""The ways out that errors and notes name, as menus."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.errors import Remedy, UserError
from regtui.formula.terms import Formula
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Eventually, Item, Menu, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.model import ModelTab
from regtui.tui.tabs.results import SummaryTab
from regtui.tui.ui_state import UiState
from regtui.views.explorer.verdict import remarks


def hints(main: MainScreen) -> list[str]:
    """The keys that lead to something on offer just now."""
    fault, ui = main.painter.fault, main.ui
    if fault:
        keys = ["u", "f"] if ui.history.past else ["f"]
        return ["!", *keys] if fault.remedies else keys
    return ["O"] if ui.resumable and not ui.history.past else []


async def apply(ui: UiState, remedy: Remedy) -> Reply:
    """One remedy may uncover the next question."""
    snapshot = ui.history.now.with_option(remedy.option, remedy.value)
    state = snapshot.state
    if state.excluded:
        state = replace(state, stamp=await ui.quick(jobs.stamp, state.origin))
    ui.record(state=state, table=snapshot.table)
    return await question_of(ui)


def ways_out(error: UserError, take: Callable[[Remedy], Eventually]) -> Menu:
    items = [Item(remedy.label, "", partial(take, remedy)) for remedy in error.remedies]
    return Menu("Which is meant?", items, preface=error.message)


async def question_of(ui: UiState) -> Menu | None:
    try:
        await ui.try_out(ui.state)
    except UserError as error:
        return ways_out(error, partial(apply, ui)) if error.remedies else None
    return None


async def readers_question(before: State, main: MainScreen) -> Reply:
    """Asked at once and not when the fit happens to end, so that the keys typed next always answer it."""
    ui = main.ui
    if not ui.state.formula or ui.history.future:  # undo must be able to pass a question by
        return None
    old: set[str] = set()
    with suppress(UserError):
        if before.origin == ui.state.origin:
            old = _columns(await ui.formula(before))
    try:
        new = _columns(await ui.formula()) - old
    except UserError:
        return None
    return await question_of(ui) if new else None


def _columns(formula: Formula) -> set[str]:
    return {*formula.response.names, *formula.predictors}


async def offer(main: MainScreen) -> Reply:
    ui = main.ui
    try:
        await ui.need(jobs.check, ui.state.model)
    except UserError as error:
        if error.remedies:
            return ways_out(error, partial(apply, ui))
        raise
    notes = await ui.need(Analysed(remarks), ui.state.model)
    if not notes:
        return "There are no notes on this model."

    async def visit(name: str) -> Reply:
        await (await main.show(ModelTab)).variables.find(name, again=False)
        return f"t transforms {name}, and Enter removes it."

    async def read() -> Reply:
        return await (await main.show(SummaryTab)).current.find("Notes", again=False)

    items = []
    for note in notes:
        items += [Item(remedy.label, note.text, partial(apply, ui, remedy)) for remedy in note.remedies]
        if note.row is not None:
            items.append(Item(f"Select row {note.row + 1}", note.text, partial(ui.select, note.row)))
        elif note.variable in await ui.names() and not note.remedies:
            items.append(Item(f"Go to {note.variable}", note.text, partial(visit, note.variable)))
    if ui.state.formula:
        items.append(Item("Read the notes in full", "on tab 2", read))
    return Menu("What the notes suggest", items) if items else notes[0].text
