"""The e key: what is shown, or a script or report of the models, to a file or the clipboard. And W."""

import io
import os
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from regtui.errors import UserError
from regtui.figures import count
from regtui.lessons.files import lesson_text
from regtui.render.export import SUFFIXES, formats_for, write
from regtui.render.lines import Viewport
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.stored import analysis_text, with_suffix
from regtui.session.workspace import Workspace
from regtui.session.writing import belongs_to, refuse_data, replacing
from regtui.tui import completion
from regtui.tui.replies import Eventually, Item, Menu, Question, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.ui_state import UiState
from regtui.tui.worker import Job
from regtui.views.blocks import Prose
from regtui.views.registry import VIEWS, Options
from regtui.work import checkpoint

MOST_COPIED = 74_000  # bytes; many terminals drop a sequence above 100 kB, and base64 adds a third
USES = {
    "text": "as it looks here",
    "csv": "the numbers, in full precision",
    "json": "the same, as a list of records",
    "markdown": "for notes and READMEs",
    "html": "for a browser",
    "latex": "for a paper",
    "docx": "a table for Word",
    "svg": "the chart, as a drawing",
}

# Writes to a file, and gives what its user should be told.
Writer: TypeAlias = Callable[[Workspace, BinaryIO], list[str]]


class Export(NamedTuple):
    name: str  # of the file, unless the user types another
    writer: Writer


class Clipboard(io.BytesIO):
    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > MOST_COPIED:
            raise UserError("This is too long for a terminal's clipboard.", "Save it to a file instead.")
        return super().write(chunk)


def formats(workspace: Workspace, content: Job) -> list[str]:
    return formats_for(content(workspace))


def _shown(content: Job, format: str, viewport: Viewport, workspace: Workspace, file: BinaryIO) -> list[str]:
    return write(content(workspace), format, file, viewport)


def _of_every_model(
    name: str, lang: str, snapshot: Snapshot, workspace: Workspace, file: BinaryIO
) -> list[str]:
    first, *others = map(workspace.analyse, snapshot.every_model)
    blocks = VIEWS[name](first, Options(others=tuple(others), table=snapshot.table, lang=lang))
    if name == "report":
        return write(blocks, "html", file, Viewport(), first.state.formula)
    file.write("".join(f"{block.text}\n" for block in blocks if isinstance(block, Prose)).encode())
    return []


def _text(make: Callable[[], str], workspace: Workspace, file: BinaryIO) -> list[str]:
    file.write(make().encode(errors="replace"))
    return []


def copied(workspace: Workspace, writer: Writer) -> tuple[str, list[str]]:
    buffer = Clipboard()
    advice = writer(workspace, buffer)
    return buffer.getvalue().decode(errors="replace"), advice


def written(workspace: Workspace, writer: Writer, path: str) -> list[str]:
    with replacing(path) as file:
        advice = writer(workspace, file)
        checkpoint()  # an export that was stopped must not replace anything
    return advice


async def choose(main: MainScreen) -> Reply:
    ui, snapshot = main.ui, main.ui.history.now
    content, folded = await main.pane.content(), ui.options.folded
    ui.show(folded=False)  # a program wants every level of a factor, however the screen folds them
    whole = await main.pane.content()
    ui.show(folded=folded)
    viewport = Viewport(max(80, main.size.width), 22, colour=False)

    def item(label: str, detail: str, name: str, writer: Writer) -> Item:
        return Item(label, detail, partial(_choose_place, main, Export(name, writer)))

    items = []
    for format in await ui.need(formats, content):
        shown = _for_programs(whole) if format in ("csv", "json") else content
        writer = partial(
            _shown, shown, format, viewport._replace(ascii=ui.terminal.ascii and format == "text")
        )
        items.append(item(format, USES[format], main.tab.file_name + SUFFIXES[format][0], writer))
    if snapshot.every_model:
        every = "every pin" if len(snapshot.every_model) > 1 else "the model"
        items += [
            item(
                "report",
                f"{every}, on one HTML page",
                "report.html",
                partial(_of_every_model, "report", "", snapshot),
            ),
            item(
                "R",
                f"a script that repeats {every}",
                "model.R",
                partial(_of_every_model, "code", "r", snapshot),
            ),
            item(
                "Python",
                "the same, in Python",
                "model.py",
                partial(_of_every_model, "code", "python", snapshot),
            ),
        ]
    if ui.state.formula:
        command = partial(_text, lambda: snapshot.state.command() + "\n")
        items.append(item("command", "the command line that opens this model", "model.sh", command))
    if ui.pins:
        detail = f"a lesson to edit, from {count(len(ui.pins), 'pin')}"
        items.append(item("lesson", detail, "lesson.toml", partial(_text, partial(lesson_text, ui.pins))))
    return Menu("Export as", items)


def _for_programs(content: Job) -> Job:
    """The same view, as one flat table."""
    arguments = (
        replace(each, records=True) if isinstance(each, Options) else each for each in content.arguments
    )
    return Job(content.function, tuple(arguments))


def _open_data(ui: UiState) -> set[str]:
    """Wherever undo or a pin could lead."""
    snapshots = (ui.history.now, *ui.history.past, *ui.history.future)
    states: list[State] = [state for snapshot in snapshots for state in (snapshot.state, *snapshot.pins)]
    return {state.origin.location for state in states} | ui.scored


def _safe_name(ui: UiState, name: str) -> str:
    """Never the data's own name, nor one inside a folder that is the data."""
    for candidate in (name, f"regtui-{name}", os.path.join("..", name), os.path.join("~", f"regtui-{name}")):
        if not any(belongs_to(candidate, location) for location in _open_data(ui)):
            return candidate
    return ""


def _ask_for_path(
    ui: UiState, usual: str, save: Callable[[str], Eventually], named: Callable[[str], str] = str
) -> Question:
    def ask() -> Question:
        help = f"Enter alone saves {usual}." if usual else "Type a name outside the data's folder."
        return Question("save as:", help, accept, complete=completion.paths)

    def accept(text: str) -> Eventually:
        if not (text.strip() or usual):
            raise UserError("The file needs a name.")
        path = named(text.strip() or usual)
        refuse_data(path, _open_data(ui))
        if not os.path.isfile(os.path.expanduser(path)):
            return save(path)
        choices = (
            Item("no", "keep it, and choose another name", ask),
            Item("yes", "replace it", partial(save, path)),
        )
        return Menu(f"{path} exists. Replace it?", choices)

    return ask()


def _choose_place(main: MainScreen, export: Export) -> Reply:
    ui, name = main.ui, _safe_name(main.ui, export.name)

    async def save(path: str) -> str:
        return " ".join([f"Saved {path}.", *await ui.afresh(written, export.writer, path)])

    async def copy() -> str:
        text, advice = await ui.afresh(copied, export.writer)
        main.app.copy_to_clipboard(text)
        doubt = "If it has not arrived, your terminal or tmux does not allow OSC 52."
        return " ".join(["Sent to the clipboard.", *(advice or [doubt])])

    if export.name.endswith(".docx"):  # no clipboard takes that
        return _ask_for_path(ui, name, save)
    places = (
        Item("file", f"save as {name}, or another name", partial(_ask_for_path, ui, name, save)),
        Item("clipboard", "copy, also over SSH", copy),
    )
    return Menu("Export to", places)


async def save_analysis(main: MainScreen) -> Reply:
    ui = main.ui
    stem = os.path.basename((await ui.opened(State(ui.state.origin))).name.rstrip("/")).partition(".")[0]

    def save(path: str) -> str:
        text = analysis_text(ui.history.now, path)
        with replacing(path) as file:
            file.write(text)
        ui.analysis_path = path
        return f"Saved {path}. To open it again: regtui {shlex.quote(path)}"

    usual = ui.analysis_path or _safe_name(ui, with_suffix(stem if stem.isidentifier() else "analysis"))
    return _ask_for_path(ui, usual, save, with_suffix)
