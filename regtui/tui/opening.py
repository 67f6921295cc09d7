"""Getting data onto the Desk: from the command line, a saved session, or the picker."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.data.datasets import DATASETS
from regtui.data.origin import STDIN, Origin
from regtui.data.simulations import PREFIX, SIMULATIONS, family, settings
from regtui.errors import UserError
from regtui.lessons.files import BUNDLED, read_lesson
from regtui.session.history import History, Snapshot
from regtui.session.saved import Saved, recent_files
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import completion, jobs, teaching
from regtui.tui.context import Context
from regtui.tui.desk import Action, Desk, Field, Item, Menu

SUFFIXES = (
    ".csv", ".tsv", ".txt", ".dat", ".gz", ".bz2", ".xz", ".zst", ".zip", ".xlsx", ".xls", ".ods",
    ".parquet", ".feather", ".json", ".jsonl", ".dta",
)  # fmt: skip
MOST_RECENT = 5
CHANGED = (
    "The data has changed since rows were excluded, so they are all back in: they may now be other rows."
)


def begin(saved: Saved, ctx: Context) -> Desk:
    """The first action. If the data cannot be opened there is nothing to explore, and the app ends."""
    (state, pins, _), desk = saved.snapshot, ctx.desk
    try:
        if not state.origin.location:
            return _afresh(teaching.start(saved.lesson, ctx)) if saved.lesson else choose(ctx)
        ctx.need(jobs.opened, state.origin)
        desk = _vouched(ctx, desk.but(history=History(Snapshot(state, pins))))
        if desk.state.excluded:  # no key could take back a row that does not exist
            ctx.need(jobs.check, State(state.origin, excluded=desk.state.excluded))
    except UserError as error:
        return ctx.desk.but(ended=True, error=error)
    with suppress(UserError):
        if saved.lesson:
            lesson = ctx.need(teaching.lesson_named, saved.lesson, desk.serial)
            desk = teaching.at_step(desk.but(lesson=lesson), saved.step).but(history=desk.history)
    return _afresh(desk)


def _afresh(desk: Desk) -> Desk:
    """So that undo stops here."""
    return desk.but(history=History(desk.history.now))


def _vouched(ctx: Context, desk: Desk) -> Desk:
    """Keep only those exclusions that were made in the data as it now is."""

    def vouched(state: State) -> State:
        with suppress(UserError):
            if state.excluded:
                stamp = ctx.need(jobs.opened, state.origin).stamp
                same = state.stamp in ("", stamp)
                return replace(state, stamp=stamp) if same else replace(state, excluded=frozenset(), stamp="")
        return state

    before = (desk.state, *desk.pins)
    state, *pins = after = [vouched(each) for each in before]
    lost = any(old.excluded != new.excluded for old, new in zip(before, after, strict=True))
    desk = desk.travelled(desk.history.record(Snapshot(state, tuple(pins))))
    return desk.but(error=UserError(CHANGED)) if lost else desk


def open_data(origin: Origin, ctx: Context) -> Desk:
    """The data already open is read again if it has changed, and keeps its model."""
    desk = ctx.desk.but(tab="model", zoomed=False, lesson=None).selecting(None)
    if os.path.abspath(origin.location) == os.path.abspath(desk.state.origin.location):
        origin = desk.state.origin
    if origin.location == STDIN and origin != desk.state.origin:
        raise UserError("Standard input can be read only at the start.", "Write: cat data.csv | regtui -")
    ctx.need(jobs.reopened, origin, desk.serial)
    if origin != desk.state.origin:
        desk = desk.changed(State(origin, settings(origin)[0].formula if family(origin) else ""))
    return _vouched(ctx, desk)


def _open(location: str, ctx: Context) -> Desk:
    return teaching.start(location, ctx) if location.endswith(".toml") else open_data(Origin(location), ctx)


def nearby(workspace: Workspace, serial: int) -> tuple[list[Origin], list[str], list[str]]:
    """Recent files, files in this folder, and what each lesson is about."""
    here: list[str] = []
    with suppress(OSError):
        here = sorted(name for name in os.listdir() if name.lower().endswith(SUFFIXES))
    return recent_files()[:MOST_RECENT], here, [read_lesson(name).title for name in BUNDLED]


def choose(ctx: Context) -> Desk:
    first = not ctx.desk.state.origin.location

    def item(label: str, detail: str, act: Action) -> Item:
        return Item(label, detail, (lambda ctx: _afresh(act(ctx))) if first else act)

    def typed(text: str) -> Item:
        return item(text, "open this path", partial(_open, text))

    def ask(ctx: Context) -> Desk:
        help = "A data file or a lesson file. Tab completes."
        return ctx.desk.editing(
            Field("open:", help, lambda ctx, text: typed(text).act(ctx), completion.paths)
        )

    recent, here, titles = ctx.need(nearby, ctx.desk.serial)
    home = os.path.expanduser("~") + os.sep
    items = (
        *(item(o.location.replace(home, "~/", 1), "recent", partial(open_data, o)) for o in recent),
        *(item(name, dataset.description, partial(_open, name)) for name, dataset in DATASETS.items()),
        *(item(name, "in this folder", partial(_open, name)) for name in here),
        Item("another file…", "type its path", ask),
        *(
            item(name, f"Lesson: {title}", partial(teaching.start, name))
            for name, title in zip(BUNDLED, titles, strict=True)
        ),
        *(
            item(PREFIX + name, each.description, partial(_open, PREFIX + name))
            for name, each in SIMULATIONS.items()
        ),
    )
    return ctx.desk.but(menu=Menu("Open data or a lesson", items, other=typed))
