"""The e key: what is shown, or a script or report of the model, to a file or the clipboard."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from regtui.errors import UserError
from regtui.figures import count
from regtui.lessons.files import lesson_text
from regtui.render.export import export, formats_for, page
from regtui.render.terminal.lines import Look
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import completion
from regtui.tui.context import Context, job
from regtui.tui.desk import Desk, Field, Item, Menu
from regtui.tui.tabs import focused
from regtui.tui.worker import Job
from regtui.views.registry import VIEWS
from regtui.work import checkpoint

MOST_COPIED = 74_000  # bytes; many terminals drop a sequence above 100 kB, and base64 adds a third
FORMATS = {
    "text": ("txt", "as it looks here"),
    "csv": ("csv", "the table, in full precision"),
    "json": ("json", "the table, as a list of records"),
    "markdown": ("md", "for notes and READMEs"),
    "html": ("html", "for a browser or a word processor"),
    "latex": ("tex", "for a paper"),
    "svg": ("svg", "the chart, as a drawing"),
}


def formats(workspace: Workspace, content: Job) -> list[str]:
    return formats_for(content(workspace))


def formatted(workspace: Workspace, content: Job, format: str, look: Look) -> Iterable[str]:
    return export(content(workspace), format, look)


def report(workspace: Workspace, state: State) -> Iterable[str]:
    return page(state.formula, VIEWS["report"](workspace.analyse(state)))


def code(workspace: Workspace, state: State, lang: str) -> Iterable[str]:
    from regtui.views.code import script

    return [script(workspace.analyse(state), lang)]


def command(workspace: Workspace, state: State) -> Iterable[str]:
    return [state.command() + "\n"]


def lesson(workspace: Workspace, models: tuple[State, ...]) -> Iterable[str]:
    return [lesson_text(models)]


def copied(workspace: Workspace, chunks: Job) -> str:
    text = ""
    for chunk in chunks(workspace):
        if len((text := text + chunk).encode(errors="replace")) > MOST_COPIED:
            raise UserError("This is too long for a terminal's clipboard.", "Save it to a file instead.")
    return text


def written(workspace: Workspace, chunks: Job, path: str, replacing: bool, serial: int) -> bool:
    """False if the file exists. A draft is written first, so that a failure leaves an old file whole."""
    if os.path.isdir(path):
        raise UserError(f"{path} is a folder.", "Add a name for the file.")
    if os.path.lexists(path) and not replacing:
        return False
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise UserError(f"{path} is not an ordinary file.", "Choose another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".regtui-", dir=os.path.dirname(path)) as folder:
            with open(
                draft := os.path.join(folder, "draft"), "w", encoding="utf-8", errors="replace"
            ) as file:
                for chunk in chunks(workspace):
                    checkpoint()
                    file.write(chunk)
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            os.replace(draft, path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", "Choose another place.") from None
    return True


def choose(ctx: Context) -> Desk:
    desk, state = ctx.desk, ctx.desk.state
    name, look = (
        {"model": "summary"}.get(desk.tab, desk.tab),
        Look(max(80, ctx.look.width), 22, ctx.look.ascii),
    )

    def item(label: str, detail: str, file: str, chunks: Job) -> Item:
        return Item(label, detail, partial(_choose_place, chunks, file))

    items = []
    for format in ctx.need(formats, focused(ctx).content()):
        # A program wants every level of a factor, however the screen folds them.
        shown = ctx.on(desk.but(folded=False)) if format in ("csv", "json") else ctx
        chunks = job(
            formatted, focused(shown).content(), format, look._replace(ascii=look.ascii and format == "text")
        )
        items.append(item(format, FORMATS[format][1], f"{name}.{FORMATS[format][0]}", chunks))
    if state.formula:
        items += [
            item("report", "the whole fit on one HTML page", "report.html", job(report, state)),
            item("R", "a script that repeats the model", "model.R", job(code, state, "r")),
            item("Python", "the same, with statsmodels", "model.py", job(code, state, "python")),
            item("command", "the command line that opens this model", "model.sh", job(command, state)),
        ]
    if desk.pins:
        items.append(
            item(
                "lesson",
                f"a lesson to edit, from {count(len(desk.pins), 'pin')}",
                "lesson.toml",
                job(lesson, desk.pins),
            )
        )
    return desk.but(menu=Menu("Export as", tuple(items)))


def _choose_place(chunks: Job, file: str, ctx: Context) -> Desk:
    def copy(ctx: Context) -> Desk:
        message = "Sent to the clipboard. If it has not arrived, your terminal or tmux does not allow OSC 52."
        return ctx.desk.but(clipboard=ctx.need(copied, chunks), message=message)

    def ask(ctx: Context) -> Desk:
        def accept(ctx: Context, text: str) -> Desk:
            return save(text.strip() or file, False, ctx)

        return ctx.desk.editing(Field("save as:", f"Enter alone saves {file}.", accept, completion.paths))

    def save(path: str, replacing: bool, ctx: Context) -> Desk:
        if ctx.need(written, chunks, os.path.expanduser(path), replacing, ctx.desk.serial):
            return ctx.desk.but(message=f"Saved {path}.")
        choices = (
            Item("no", "keep it, and choose another name", ask),
            Item("yes", "replace it", partial(save, path, True)),
        )
        return ctx.desk.but(menu=Menu(f"{path} exists. Replace it?", choices))

    places = (
        Item("file", f"save as {file}, or another name", ask),
        Item("clipboard", "copy, also over SSH", copy),
    )
    return ctx.desk.but(menu=Menu("Export to", places))
