"""The keys that change the formula, the excluded rows and the pins. Most wait for no fit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.errors import UserError
from regtui.figures import count
from regtui.formula import edits
from regtui.formula.syntax import Name
from regtui.formula.terms import Formula
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.context import Context, require_model
from regtui.tui.desk import Action, Desk, Item, Menu
from regtui.tui.panes.variables import SLOT as VARIABLES
from regtui.tui.panes.variables import Variables
from regtui.tui.tabs import focused


def _subject(ctx: Context) -> str | None:
    return (Variables(ctx, ctx.look, VARIABLES) if ctx.desk.tab == "model" else focused(ctx)).subject()


def on_variable(edit: Callable[[Context, str], Desk]) -> Action:
    """A key that acts on the variable under the cursor. Where there is none, it leads to the list."""

    def act(ctx: Context) -> Desk:
        if name := _subject(ctx):
            return edit(ctx, name)
        message = "That key acts on a variable: move to one here, and press it again."
        return ctx.desk.but(tab="model", message=message)

    return act


def _formula(ctx: Context) -> Formula:
    return ctx.formula(ctx.desk.state)


def _with(ctx: Context, formula: Formula) -> Desk:
    return ctx.desk.changed(replace(ctx.desk.state, formula=str(formula)))


def _refuse_text(ctx: Context, name: str, doing: str) -> None:
    if ctx.need(jobs.is_text, ctx.desk.state.origin, name):
        raise UserError(f"{name} is text, and {doing} needs numbers.", "Columns of numbers are marked #.")


def respond(ctx: Context, name: str) -> Desk:
    _refuse_text(ctx, name, "the response")
    return _with(ctx, edits.with_response(_formula(ctx) if ctx.desk.state.formula else None, name))


def toggle(ctx: Context, name: str) -> Desk:
    return _with(ctx, edits.toggled(_formula(ctx), name))


def cross(ctx: Context, name: str) -> Desk:
    first, ctx = ctx.desk.crossing, ctx.on(ctx.desk.but(crossing=None))
    crossed = edits.interacted(_formula(ctx), first or name, name)
    if first is None:
        return ctx.desk.but(crossing=name)
    return ctx.desk if first == name else _with(ctx, crossed)


def begin_transform(ctx: Context) -> Desk:
    """This always takes the next letter: typed ahead, the q of a refused `t q` would quit."""
    with suppress(UserError):
        if name := _subject(ctx):
            return ctx.desk.but(transforming=name)
    desk = ctx.desk.but(tab="model")
    return desk.but(transforming=_subject(ctx.on(desk)))


def transform(ctx: Context, name: str, key: str) -> Desk:
    if key not in edits.TRANSFORMS:
        return ctx.desk
    if key not in edits.FOR_TEXT and isinstance(edits.base(_formula(ctx), name), Name):
        _refuse_text(ctx, name, f"'{edits.TRANSFORMS[key][0]}'")
    return _with(ctx, edits.transformed(_formula(ctx), name, key))


def choose_reference(ctx: Context, name: str) -> Desk:
    state, formula = ctx.desk.state, _formula(ctx)
    factor = edits.as_factor(formula, name, ctx.need(jobs.is_text, state.origin, name))
    levels = ctx.need(jobs.levels, replace(state, formula="", by="", contrast=""), factor)

    def refer(level: str | None, ctx: Context) -> Desk:
        return _with(ctx, edits.with_reference(formula, name, factor, level))

    items = tuple(
        Item(level, count(rows, "row"), partial(refer, level if place else None))
        for place, (level, rows) in enumerate(levels)
    )
    return ctx.desk.but(menu=Menu(f"Compare each level of {name} with", items))


def toggle_intercept(ctx: Context) -> Desk:
    formula = _formula(ctx)
    return _with(ctx, replace(formula, intercept=not formula.intercept))


def select_influential(step: int, ctx: Context) -> Desk:
    state = ctx.desk.state
    require_model(state)
    # After a change of model, the ranking starts again from its top.
    row = ctx.desk.row if ctx.desk.inspecting else None
    return ctx.desk.selecting(ctx.need(jobs.influential, state.model, row, step))


def exclude(ctx: Context) -> Desk:
    state, row = ctx.desk.state, ctx.desk.row
    if row is None:
        raise UserError("No row is selected.", "n selects the most influential, and tab 4 lists them all.")
    return ctx.desk.changed(state.toggle_row(row + 1, ctx.need(jobs.opened, state.origin).stamp)).selecting(
        row
    )


def travel(step: int, ctx: Context) -> Desk:
    before = ctx.desk.history
    after = before.undo() if step < 0 else before.redo()
    if after is before:
        return ctx.desk.but(message=f"There is nothing to {'undo' if step < 0 else 'redo'}.")
    return ctx.desk.travelled(after)


def _pinned(desk: Desk, pins: tuple[State, ...], message: str) -> Desk:
    return desk.but(history=desk.history.record(Snapshot(desk.state, pins)), message=message)


def pin(ctx: Context) -> Desk:
    desk, model = ctx.desk, ctx.desk.state.model
    require_model(model)
    if model in desk.pins:
        return desk.but(message=f"This model is already pinned as ({desk.pins.index(model) + 1}).")
    ctx.need(jobs.check, model)
    return _pinned(desk, (*desk.pins, model), f"Pinned as ({len(desk.pins) + 1}). Tab 7 compares the pins.")


def unpin(ctx: Context) -> Desk:
    """The model in hand if it is pinned, or else the last pin."""
    desk, pins = ctx.desk, ctx.desk.pins
    if not pins:
        return desk.but(message="No model is pinned.")
    place = pins.index(desk.state.model) if desk.state.model in pins else len(pins) - 1
    return _pinned(desk, pins[:place] + pins[place + 1 :], f"Unpinned ({place + 1}) {pins[place].formula}.")
