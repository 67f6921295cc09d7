"""Getting data on screen: from the command line, a saved analysis, or the start screen."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.data.datasets import DATASETS
from regtui.data.opening import choices_in
from regtui.data.origin import FRAME, STDIN, Origin
from regtui.data.simulations import PREFIX, SIMULATIONS, family, settings
from regtui.errors import Remedy, UserError
from regtui.figures import count
from regtui.lessons.files import BUNDLED, read_lesson
from regtui.session.exclusions import reconciled
from regtui.session.history import History, Snapshot
from regtui.session.saved import last_of, recent
from regtui.session.state import State
from regtui.session.stored import Saved, is_analysis, read_saved
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.actions import offers
from regtui.tui.classroom.playing import start_lesson
from regtui.tui.replies import Browser, Item, Menu, Reply
from regtui.tui.screens.main import NUMBERED, MainScreen
from regtui.tui.tabs.model import ModelTab

UNDO = "u undoes that."
NO_DATA = History(Snapshot(State(Origin(""))))


async def begin(saved: Saved, message: str, main: MainScreen) -> Reply:
    """The first action. If the data cannot be opened there is nothing to explore, and the app ends."""
    state = saved.snapshot.state
    main.opening, main.heading.data_name = True, os.path.basename(state.origin.location)
    try:
        if saved.lesson and not state.origin.location:
            return await _play(main, saved.lesson, seed=saved.seed)
        if not state.origin.location:
            return await browse(main)
        if message:
            main.say(message, "warning")
        if not (saved.tab or saved.snapshot.pins or main.ui.analysis_path):
            await _look_for_last(main, state.origin)
        return await resume(main, saved)
    except UserError as error:
        main.explorer.fail(error)
        return None
    finally:
        main.opening = False


async def _play(main: MainScreen, lesson: str, step: int = 0, seed: int | None = None) -> Reply:
    reply = await start_lesson(main, lesson, step, seed)
    main.ui.seed = seed
    return reply


def _reconciled(workspace: Workspace, history: History) -> tuple[History, str]:
    state = history.now.state
    if state.excluded and not state.stamp:  # no key could take back a row that does not exist
        jobs.check(workspace, State(state.origin, excluded=state.excluded))
    return reconciled(history, workspace)


async def resume(main: MainScreen, saved: Saved) -> Reply:
    """Take up the work where it was left. Undo leads back through it, and then to what was open before."""
    ui, state = main.ui, saved.snapshot.state
    if state.origin.location == STDIN and not main.opening and state.origin != ui.state.origin:
        raise UserError("Standard input can be read only at the start.", "Write: cat data.csv | regtui -")
    try:
        await ui.afresh(jobs.reopened, state.origin)
    except UserError as error:
        if not error.remedies:
            raise
        return offers.ways_out(error, partial(_resume_with, main, saved))
    history, changed = await ui.afresh(_reconciled, saved.history)
    if ui.state.origin.location and (ui.history.past or ui.state.formula or ui.pins):
        history = replace(history, past=(*ui.history.past, ui.history.now, *history.past))
    ui.travel(history)
    ui.select(None)
    ui.lesson, ui.step = "", 0
    await main.show(NUMBERED.get(saved.tab, ModelTab))
    if saved.lesson:
        with suppress(UserError):
            await _play(main, saved.lesson, saved.step, saved.seed)
        ui.travel(history)
    if changed:
        main.say(f"{changed} {UNDO}", "warning")
    elif ui.resumable:
        main.say(f"O resumes your last analysis of this data: {_summary(ui.resumable)}.")
    return await offers.question_of(ui) if main.opening and state.formula else None


def _last(workspace: Workspace, location: str) -> Saved | None:
    return None if location in (STDIN, FRAME) else last_of(location)


async def _look_for_last(main: MainScreen, origin: Origin) -> None:
    """Before anything is saved, or the last analysis would be this one."""
    main.ui.resumable = await main.ui.afresh(_last, origin.location)


async def _resume_with(main: MainScreen, saved: Saved, remedy: Remedy) -> Reply:
    snapshot = saved.snapshot.with_option(remedy.option, remedy.value)
    return await resume(main, saved._replace(snapshot=snapshot))


async def resume_last(main: MainScreen) -> Reply:
    saved, main.ui.resumable = main.ui.resumable, None
    if saved is None:
        raise UserError("There is no earlier analysis of this data to resume.", "o lists the recent ones.")
    return await resume(main, saved)


def _parts(workspace: Workspace, origin: Origin) -> dict[str, Origin]:
    """A workbook's sheets or a database's tables, if there are several."""
    with suppress(UserError):
        kind, names = choices_in(origin)
        if len(names) > 1:
            return {
                f"{kind} {name}": State(Origin(origin.location)).with_option(kind, name).origin
                for name in names
            }
    return {}


async def open_data(main: MainScreen, origin: Origin) -> Reply:
    """The data already open is read again if it has changed, and keeps its model. Pins come along."""
    ui, now = main.ui, main.ui.state.origin
    same_file = bool(now.location) and os.path.abspath(origin.location) == os.path.abspath(now.location)
    names_a_part = bool(origin.sheet or origin.table)
    if not names_a_part and (parts := await ui.afresh(_parts, origin)):
        items = [Item(name, "", partial(open_data, main, part)) for name, part in parts.items()]
        return Menu(os.path.basename(origin.location), items)
    if same_file and (not names_a_part or (origin.sheet, origin.table) == (now.sheet, now.table)):
        await ui.afresh(jobs.reopened, now)
        history, changed = await ui.afresh(_reconciled, ui.history)
        ui.travel(history)
        await main.show(ModelTab)
        return f"{changed} {UNDO}" if changed else None
    await _look_for_last(main, origin)
    state = State(origin, settings(origin)[0].formula if family(origin) else "")
    ui.analysis_path = ""
    return await resume(main, Saved(Snapshot(state, ui.pins, ui.table)))


async def open_path(main: MainScreen, location: str) -> Reply:
    if location.endswith(".toml"):
        return await _play(main, location)
    if not is_analysis(location):
        return await open_data(main, Origin(location))
    reply = await _take_up(main, read_saved(location))
    main.ui.analysis_path = location
    return reply


async def _take_up(main: MainScreen, saved: Saved) -> Reply:
    main.ui.resumable, main.ui.analysis_path = None, ""
    return await resume(main, saved)


def _summary(saved: Saved) -> str:
    state, pins, _ = saved.snapshot
    if saved.lesson:
        return f"lesson {os.path.basename(saved.lesson)}, step {saved.step + 1}"
    formula = state.formula or "no model"
    return f"{count(len(pins), 'pin')} and {formula}" if pins else formula


def _on_offer(workspace: Workspace, origin: Origin) -> tuple[list[Saved], dict[str, Origin], list[str]]:
    """Recent analyses, the parts of the file that is open, and what each lesson is about."""
    analyses = [saved for saved in recent() if saved.snapshot.state.origin.location != STDIN]
    return analyses, _parts(workspace, origin), [read_lesson(name).title for name in BUNDLED]


def _damage(workspace: Workspace) -> str:
    skipped: list[UserError] = []
    last_of("", skipped)
    return f"A damaged session was skipped. {skipped[0].message}" if skipped else ""


async def browse(main: MainScreen) -> Reply:
    origin = main.ui.state.origin
    analyses, parts, titles = await main.ui.afresh(_on_offer, origin)
    damage = await main.ui.afresh(_damage) if main.opening else ""
    items = [Item(name, "of the open file", partial(open_data, main, part)) for name, part in parts.items()]
    for saved in analyses:
        name = os.path.basename(saved.snapshot.state.origin.location.rstrip("/"))
        items.append(Item(f"Resume {name}", _summary(saved), partial(_take_up, main, saved)))
    items += [Item(name, each.description, partial(open_path, main, name)) for name, each in DATASETS.items()]
    for name, title in zip(BUNDLED, titles, strict=True):
        items.append(Item("lesson", title, partial(_play, main, name), also=name))
    for name, simulation in SIMULATIONS.items():
        items.append(Item(PREFIX + name, simulation.description, partial(open_path, main, PREFIX + name)))
    first_steps = (
        "Open some data",
        "Pick a line with the arrow keys and Enter, or type part of its name, or a file's path. Tab"
        " moves to the folders. cars is the simplest place to start, and the lessons teach the rest.",
    )
    help = partial(main.open_help, first_steps)
    return Browser(
        "Open data, or a lesson", items, preface=damage, open_path=partial(open_path, main), help=help
    )
