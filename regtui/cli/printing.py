"""The commands that print one view of the data or the model, and the notes that go with it."""

import sys
from dataclasses import fields, replace

from regtui.cli.arguments import BY_GROUP, OPEN, WITHOUT_MODEL
from regtui.cli.output import show, show_text
from regtui.cli.parsing import Invocation
from regtui.cli.progress import progress_bar
from regtui.cli.terminal import is_dumb, remark
from regtui.data.origin import STDIN
from regtui.errors import UserError
from regtui.model.diagnostics.note import Note
from regtui.model.diagnostics.notes import plain_notes
from regtui.session.analysis import Analysis
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.session.workspace import Workspace
from regtui.session.writing import refuse_data
from regtui.views.blocks import Prose
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.summary import note_blocks

OF_EVERY_PIN = ("compare", "report", "code")
USUAL_FORMATS = {"report": "html", "clean": "csv"}


def print_view(call: Invocation, saved: Saved, message: str) -> None:
    states = _states(call, saved.snapshot)
    _check(call, states)
    if message:
        remark([Prose(message, "warning")], call)
    name, workspace = _view_name(call, states[0]), Workspace(memory=call.memory, scheduler=call.scheduler)
    call.format = call.format or USUAL_FORMATS.get(name, "")
    thorough = name in ("summary", "report")
    with progress_bar(call):
        first, *others = analyses = [workspace.analyse(state) for state in states]
        options = replace(_options(call, workspace, first), others=tuple(others), table=saved.snapshot.table)
        if thorough:
            first.expect_notes()
        blocks = VIEWS[name](first, options)
    if name == "code" and call.format in ("", "text"):  # never wrapped, since it is to be run
        show_text("".join(f"{block.text}\n" for block in blocks if isinstance(block, Prose)), call)
    else:
        whole_page = name == "report" or call.output
        show(blocks, call, (states[0].formula or first.source.name) if whole_page else "")
    if options.records:  # the cautions beside a table have no place in CSV or JSON
        remark([block for block in blocks if getattr(block, "role", "") == "warning"], call)
    if name != "describe":
        with progress_bar(call):
            notes = _notes(analyses, call, thorough)
        remark(note_blocks(notes), call)


def _states(call: Invocation, snapshot: Snapshot) -> list[State]:
    """The models that the command is about."""
    state = snapshot.state
    if call.command in WITHOUT_MODEL:
        return [replace(state, formula="")]
    states = [state]
    if call.command == "compare" and snapshot.pins:
        states = list(snapshot.models)
    elif call.command in OF_EVERY_PIN:
        states = list(snapshot.every_model or states)
    return states + [replace(state, formula=formula, label="") for formula in getattr(call, "others", ())]


def _check(call: Invocation, states: list[State]) -> None:
    locations = [state.origin.location for state in states]
    if not locations[0]:
        needed = "a terminal that can move its cursor" if is_dumb() and sys.stdout.isatty() else "a terminal"
        raise UserError(
            f"The app needs {needed}.", "To print instead, name the data and a formula; see regtui --help."
        )
    if STDIN in locations and sys.stdin.isatty():
        raise UserError("Nothing is piped in.", "Write: cat data.csv | regtui summary - FORMULA")
    if states[0].each and call.command not in (*BY_GROUP, *WITHOUT_MODEL):
        raise UserError(
            f"This analysis fits each {states[0].each} apart, which {call.command} cannot show.",
            "Use summary, tidy, glance or compare.",
        )
    if call.output:
        refuse_data(call.output, [*locations, call.data, getattr(call, "new", "")])


def _view_name(call: Invocation, state: State) -> str:
    if call.command == OPEN:
        return "summary" if state.formula else "describe"
    if call.command == "plot":
        return getattr(call, "kind", "forest" if state.each else "fit")
    return call.command


def _options(call: Invocation, workspace: Workspace, analysis: Analysis) -> Options:
    given = {field.name: getattr(call, field.name) for field in fields(Options) if field.name in call}
    given = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    if "column" in call:
        given["x"] = call.column
    if "new" in given:
        from regtui.data.reshaping.new_rows import origin_like

        given["new"] = workspace.store(origin_like(analysis.source, call.new)).source
    if len(given.get("labels", ())) == 1 and (given.get("others") or not call.formula):
        given["labels"] = tuple(label.strip() for label in call.labels[0].split(","))
    return Options(**given, records=call.format in ("csv", "json"))


def _notes(analyses: list[Analysis], call: Invocation, thorough: bool) -> list[Note]:
    """A summary gets every note; other commands those that change how their numbers are to be read."""
    first, notes = analyses[0], []
    if unusual := first.source.reading.unusual():
        notes.append(Note("reading", unusual))
    for analysis in analyses:
        if analysis.state.formula and not analysis.state.each:
            notes += analysis.notes if thorough else plain_notes(analysis.model)
        else:
            notes += [Note("data", text) for text in analysis.source.notes(())]
    if call.format in ("csv", "json"):
        if first.state.formula and not first.state.each and first.model.kind.robust:
            notes.append(Note("errors", f"Standard errors: {first.estimate.description}."))
    elif sys.stdout.isatty() and not call.output and call.command not in ("code", "plot"):
        under_the_table = first.conditions()
        if first.state.formula and not first.state.each:
            under_the_table = [*under_the_table, *first.estimate.remarks]
        notes = [note for note in notes if note.text not in under_the_table]
    return list(dict.fromkeys(notes))
