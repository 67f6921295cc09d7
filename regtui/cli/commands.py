"""What each command does. Imports are local, since they are most of a small job's time."""

import sys
from argparse import Namespace
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from regtui.cli.arguments import OPEN, completion_script
from regtui.cli.terminal import look_of, remark, show, write
from regtui.data.origin import STDIN, Origin
from regtui.errors import UserError
from regtui.session.state import State
from regtui.views.registry import VIEWS, Options
from regtui.work import importing

if TYPE_CHECKING:
    from regtui.session.analysis import Analysis
    from regtui.session.workspace import Workspace


def carry_out(call: Namespace) -> int:
    interactive = sys.stdout.isatty() and not getattr(call, "format", None)
    if call.command == "completion":
        write([completion_script(call.shell), "\n"])
    elif call.command == "datasets" or (call.command == "lesson" and not call.name):
        from regtui.lessons import catalogue

        show(catalogue.datasets() if call.command == "datasets" else catalogue.lessons(), call)
    elif call.command in (OPEN, "lesson") and interactive:
        return _open_app(call)
    elif call.command == "lesson":
        from regtui.lessons.playing import handout

        call.height = 16
        show(handout(call.name), call)
    else:
        _print_view(call)
    return 0


def _state(call: Namespace) -> State:
    origin = Origin(call.data, call.sep, call.decimal, call.encoding, call.sheet)
    given = {
        name: getattr(call, name)
        for name in ("formula", "where", "weights", "se", "level", "by")
        if name in call
    }
    return State(origin, excluded=call.drop_rows, **given)


def _open_app(call: Namespace) -> int:
    from regtui.tui.launch import Launch, run

    look = look_of(call)
    if call.command == "lesson":
        launch = Launch(lesson=call.name, ascii=look.ascii)
    else:
        piped = not call.data and not call.resume and not sys.stdin.isatty()
        state = _state(call)
        state = replace(state, origin=replace(state.origin, location=STDIN)) if piped else state
        launch = Launch(state, resume=call.resume, ascii=look.ascii)
    return run(launch)


def _print_view(call: Namespace) -> None:
    state = _state(call)
    if call.command == OPEN and call.resume:
        from regtui.session.saved import latest

        state = latest().snapshot.state
    if not state.origin.location:
        raise UserError(
            "The app needs a terminal.", "To print instead, name the data and a formula; see regtui --help."
        )
    if state.origin.location == STDIN and sys.stdin.isatty():
        raise UserError("Nothing is piped in.", "Write: cat data.csv | regtui summary - FORMULA")
    with importing():
        from regtui.session.workspace import Workspace

    workspace = Workspace()
    analysis = workspace.analyse(state)
    name = {OPEN: "summary" if state.formula else "describe", "plot": getattr(call, "kind", "")}.get(
        call.command, call.command
    )
    options = _options(call, workspace, state)
    if name == "code" and call.format in (None, "text"):  # never wrapped, since it is to be run
        from regtui.views.code import script

        write([script(analysis, call.lang)])
    elif name == "report" and call.format in (None, "html"):
        from regtui.render.export import page

        write(page(state.formula, VIEWS[name](analysis, options)))
    else:
        blocks = VIEWS[name](analysis, options)
        show(blocks, call)
        if options.records:  # the cautions beside a table have no place in CSV or JSON
            remark([block for block in blocks if getattr(block, "role", "") == "warning"], call)
    if name != "describe":
        _print_notes([analysis, *options.others], call, name in ("summary", "report"))


def _options(call: Namespace, workspace: "Workspace", state: State) -> Options:
    given = {field.name: getattr(call, field.name) for field in fields(Options) if field.name in call}
    given = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    if "column" in call:
        given["x"] = call.column or call.x
    if given.get("new"):
        given["new"] = workspace.store(Origin(call.new)).source
    if "others" in given:
        given["others"] = tuple(workspace.analyse(replace(state, formula=formula)) for formula in call.others)
    if len(labels := given.get("labels", ())) == 1 and given["others"]:
        given["labels"] = tuple(label.strip() for label in labels[0].split(","))
    return Options(**given, records=call.format in ("csv", "json"))


def _print_notes(analyses: "list[Analysis]", call: Namespace, thorough: bool) -> None:
    """A summary gets every note; other commands those that change how their numbers are to be read."""
    from regtui.model.diagnostics.notes import Note, plain_notes
    from regtui.views.tables.summary import note_blocks

    notes = [Note("reading", text)] if (text := analyses[0].source.reading.unusual()) else []
    for analysis in analyses:
        if analysis.state.formula:
            notes += analysis.notes if thorough else plain_notes(analysis.model)
    if call.format in ("csv", "json") and analyses[0].state.formula and analyses[0].model.kind.robust:
        notes.append(Note("errors", f"Standard errors: {analyses[0].cov.description}."))
    elif sys.stdout.isatty() and call.command not in ("code", "plot"):  # they are on screen, under the table
        shown = analyses[0].conditions()
        notes = [note for note in notes if note.text not in shown]
    remark(note_blocks(dict.fromkeys(notes)), call)
