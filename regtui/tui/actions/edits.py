"""The keys that change the formula, the excluded rows and the pins."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.errors import UserError
from regtui.figures import count
from regtui.formula import edits
from regtui.formula.syntax import Name, is_level
from regtui.formula.terms import Formula
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.actions import settings
from regtui.tui.command import Run
from regtui.tui.replies import Item, Menu, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.model import ModelTab
from regtui.tui.ui_state import UiState, require_model
from regtui.views.explorer.variables import some_of

ABSORB_FROM = 100  # levels


async def _subject(main: MainScreen) -> str | None:
    pane = main.tab.variables if isinstance(main.tab, ModelTab) else main.pane
    return await pane.subject()


def on_variable(edit: Callable[[UiState, str], Awaitable[Reply]]) -> Run:
    """A key that acts on the variable under the cursor. Where there is none, it leads to the list."""

    async def run(main: MainScreen) -> Reply:
        if name := await _subject(main):
            return await edit(main.ui, name)
        await main.show(ModelTab)
        return "That key acts on a variable: move to one here, and press it again."

    return run


def _write(ui: UiState, formula: Formula) -> None:
    ui.change(replace(ui.state, formula=str(formula)))


def _needs_numbers(name: str, doing: str) -> UserError:
    return UserError(f"{name} is text, and {doing} needs numbers.", "Columns of numbers are marked #.")


async def respond(ui: UiState, name: str) -> Reply:
    """Of text, such as yes and no, the response is whether a row has one level."""
    formula = edits.with_response(await ui.formula() if ui.state.formula else None, name)
    if not await ui.quick(jobs.is_text, jobs.data_of(ui.state), name):
        _write(ui, formula)
        return None
    if await ui.quick(level_count, jobs.data_of(ui.state), name) >= ABSORB_FROM:
        raise _needs_numbers(name, "the response")
    items = []
    for level, rows in await ui.quick(jobs.levels, jobs.without_model(ui.state), Name(name)):
        share = replace(formula, response=is_level(Name(name), level))
        items.append(Item(level, count(rows, "row"), partial(_write, ui, share)))
    return Menu(f"{name} is text. Explain the share that is", items)


def level_count(workspace: Workspace, data: State, name: str) -> int:
    return len(getattr(some_of(workspace.analyse(data), [name])[name], "levels", ()))


async def toggle(ui: UiState, name: str) -> Reply:
    """The first variable picked is the response, and picking it again, while it is alone, takes that back."""
    if not ui.state.formula:
        return await respond(ui, name)
    formula = await ui.formula()
    if name in formula.response.names and not edits.is_used(formula, name):
        if formula.terms or formula.effects:
            raise UserError(f"{name} is the response.", "To explain another variable, press y on that.")
        ui.change(jobs.without_model(ui.state))
        return None
    if edits.is_absorbed(formula, name) and not edits.is_used(formula, name):
        return await absorb(ui, name)
    add = partial(_write, ui, edits.toggled(formula, name))
    if not edits.is_used(formula, name):
        levels = await ui.quick(level_count, jobs.data_of(ui.state), name)
        if levels >= ABSORB_FROM:
            items = (
                Item("Absorb it", "as fixed effects: quick, and not listed", partial(absorb, ui, name)),
                Item("Add it", "with a coefficient for each level", add),
            )
            return Menu(f"{name} has {levels:,} levels", items)
    return add()


async def absorb(ui: UiState, name: str) -> Reply:
    _write(ui, edits.absorbed(await ui.formula(), name))
    return None


async def fit_each(ui: UiState, name: str) -> Reply:
    """A column cannot also be a predictor within its own groups, so it leaves the formula."""
    formula, column = await ui.formula(), str(Name(name))
    if ui.state.each in (column, name):
        ui.change(replace(ui.state, each=""))
        return "All the rows are fitted together again."
    if name in formula.response.names:
        raise UserError(f"{name} is the response.", "Press E on the column that names the groups.")
    state = replace(ui.state, each=column)
    if edits.is_used(formula, name):
        state = replace(state, formula=str(edits.without(formula, name)))
    await ui.try_out(state)
    ui.change(state)
    return f"Each {name} is fitted apart. E on {name} again fits them together."


async def cross(ui: UiState, name: str) -> Reply:
    first, ui.crossing = ui.crossing, ""
    crossed = edits.interacted(await ui.formula(), first or name, name)
    if not first:
        ui.crossing = name
    elif first != name:
        _write(ui, crossed)
    return None


async def choose_transform(main: MainScreen) -> Reply:
    """A menu always opens, and takes the next letter: typed ahead, the q of a refused `t q` would quit."""
    ui, name, response, is_text = main.ui, None, False, False
    with suppress(UserError):
        name = await _subject(main)
    name = name or await (await main.show(ModelTab)).variables.subject()
    with suppress(UserError):
        formula = await ui.formula()
        response = name in formula.response.names
        is_text = await _stays_text(ui, formula, name)
    items = [
        Item(words, _example(name, key, is_text), partial(transform, ui, name, key), key=key)
        for key, (words, _, _) in edits.TRANSFORMS.items()
        if not response or key in edits.FOR_RESPONSE + edits.NEED_TIME
    ]
    return Menu(f"Transform {name}", items)


async def _stays_text(ui: UiState, formula: Formula, name: str) -> bool:
    """Whether it is a column of text that the formula does not turn into numbers."""
    as_it_is = isinstance(edits.base(formula, name), Name)
    return as_it_is and await ui.quick(jobs.is_text, jobs.data_of(ui.state), name)


def _example(name: str, key: str, is_text: bool) -> str:
    if is_text and key not in edits.FOR_TEXT:
        return "not for text"
    return " + ".join(map(str, edits.TRANSFORMS[key][2](Name(name))))


async def transform(ui: UiState, name: str, key: str) -> Reply:
    formula = await ui.formula()
    if key not in edits.FOR_TEXT and await _stays_text(ui, formula, name):
        raise _needs_numbers(name, f"'{edits.TRANSFORMS[key][0]}'")
    state = replace(ui.state, formula=str(edits.transformed(formula, name, key)))
    if key in edits.NEED_TIME and not state.time:
        return await settings.time_menu(ui, state)
    ui.change(state)
    return None


async def choose_reference(ui: UiState, name: str) -> Reply:
    formula = await ui.formula()
    factor = edits.as_factor(formula, name, await ui.quick(level_count, jobs.data_of(ui.state), name) > 0)

    def refer_to(level: str | None) -> None:
        _write(ui, edits.with_reference(formula, name, factor, level))

    items = []
    for place, (level, rows) in enumerate(await ui.quick(jobs.levels, jobs.without_model(ui.state), factor)):
        items.append(Item(level, count(rows, "row"), partial(refer_to, level if place else None)))
    return Menu(f"Compare each level of {name} with", items)


async def toggle_intercept(main: MainScreen) -> None:
    formula = await main.ui.formula()
    _write(main.ui, replace(formula, intercept=not formula.intercept))


async def select_influential(step: int, main: MainScreen) -> None:
    ui = main.ui
    require_model(ui.state)
    # After a change of model, the ranking starts again from its top.
    ui.select(await ui.need(jobs.influential, ui.state.model, ui.row if ui.inspecting else None, step))


async def exclude(main: MainScreen) -> None:
    ui, row = main.ui, main.ui.row
    if row is None:
        raise UserError("No row is selected.", "n selects the most influential, and tab 4 lists them all.")
    ui.change(ui.state.toggle_row(row + 1, await ui.quick(jobs.stamp, ui.state.origin)))
    ui.select(row)


def exclude_hint(main: MainScreen) -> str:
    row = main.ui.row
    return "restore" if row is not None and row + 1 in main.ui.state.excluded else "exclude"


def travel(step: int, main: MainScreen) -> Reply:
    before = main.ui.history
    after = before.undo() if step < 0 else before.redo()
    if after is before:
        return f"There is nothing to {'undo' if step < 0 else 'redo'}."
    main.ui.travel(after)
    return None


async def pin(main: MainScreen) -> Reply:
    ui, model = main.ui, main.ui.state.model
    require_model(model)
    if model.each:
        raise UserError("Groups fitted apart cannot be pinned.", "Tab 7 already has them side by side.")
    pinned = [each.model for each in ui.pins]
    if model in pinned:
        return f"This model is already pinned as ({pinned.index(model) + 1})."
    await ui.need(jobs.check, model)
    ui.record(pins=(*ui.pins, model))
    return f"Pinned as ({len(ui.pins)}). Tab 7 compares the pins."


def unpin(main: MainScreen) -> Reply:
    """The model in hand if it is pinned, or else the last pin."""
    ui, pinned = main.ui, [each.model for each in main.ui.pins]
    if not pinned:
        return "No model is pinned."
    place = pinned.index(ui.state.model) if ui.state.model in pinned else len(pinned) - 1
    ui.record(pins=ui.pins[:place] + ui.pins[place + 1 :])
    return f"Unpinned ({place + 1}) {pinned[place].formula}."
