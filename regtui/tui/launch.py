"""Starting the app and leaving it: the terminal before and after, and what stays in the scrollback."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from regtui.data.origin import FRAME, STDIN
from regtui.errors import UserError
from regtui.render.lines import Viewport, ascii_locale, has_braille, shade_of, to_string
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.tui.link.tty import borrowed_terminal
from regtui.work import importing

if TYPE_CHECKING:
    from regtui.api import Fit, GroupFits
    from regtui.session.workspace import Workspace
    from regtui.tui.app import Explorer
    from regtui.tui.controls import ControlledScreen

BACKGROUND_QUESTION = b"\x1b]11;?\x1b\\"  # xterm's OSC 11; `background` reads the answer


@dataclass(frozen=True)
class Launch:
    saved: Saved  # a new model, a saved analysis, a resumed session, or only a lesson's name
    terminal: Viewport = Viewport()  # noqa: RUF009 (it is a tuple)
    message: str = ""  # a warning to show first
    analysis_path: str = ""
    memory: int | None = None
    scheduler: Any = None


def explorer(launch: Launch, workspace: "Workspace | None" = None) -> "Explorer":
    # A dropped link would leave the terminal in that protocol, with every key garbled.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    os.environ.setdefault("TEXTUAL_FPS", "240")  # or each frame would wait up to 17 ms for its turn
    from regtui.tui.app import Explorer

    def load() -> "Callable[[Explorer], ControlledScreen]":
        with nullcontext() if workspace else importing():
            from regtui.session.workspace import Workspace
            from regtui.tui.controls import main_screen

        opened = workspace or Workspace(memory=launch.memory, scheduler=launch.scheduler)
        return partial(main_screen, launch, opened)

    location = launch.saved.snapshot.state.origin.location
    return Explorer(load, os.path.basename(location) or "regtui", launch.terminal.ascii)


def run(launch: Launch) -> int:
    """For the command line, which ends the process straight afterwards."""
    if launch.saved.snapshot.state.origin.location == STDIN:
        if sys.stdin.isatty():
            again = "Pipe it in again: cat data.csv | regtui --resume"
            raise UserError(
                "Nothing is piped in.", again if launch.saved.tab else "Write: cat data.csv | regtui -"
            )
        # The worker reads a copy of the pipe. Until its first byte, the sender may want a password.
        sys.stdin = os.fdopen(os.dup(0))
        sys.stdin.buffer.peek(1)  # type: ignore[attr-defined]
    return _run(launch, None).return_code or 0


def explore(data: Any, formula: str = "", **settings: Any) -> "Fit | GroupFits | None":
    """Open the app on any data, with the keywords of `lm`. The last model comes back."""
    from regtui.api import Fit, GroupFits, workspace_for
    from regtui.api.keywords import READER_KEYWORDS, with_settings

    if not sys.__stdout__ or not sys.__stdout__.isatty() or os.environ.get("TERM") == "dumb":
        raise UserError("The app needs a terminal.", "In a notebook, use regtui.lm().")
    opening = {key: settings.pop(key) for key in (*READER_KEYWORDS, "memory", "scheduler") if key in settings}
    workspace, origin = workspace_for(data, **opening)
    saved = Saved(Snapshot(with_settings(State(origin, formula), **settings)))
    braille = has_braille()
    shade = shade_of(os.environ.get("COLORFGBG", ""))
    terminal = Viewport(
        ascii=ascii_locale(), braille=braille, colour=not os.environ.get("NO_COLOR"), shade=shade
    )
    app = _run(Launch(saved, terminal), workspace)
    if (app.return_code or 0) > 128:  # the signal was meant for the whole program
        signal.raise_signal((app.return_code or 0) - 128)
    with suppress(UserError):
        if app.main:
            analysis = workspace.analyse(app.main.ui.state)
            return GroupFits(analysis) if analysis.state.each else Fit(analysis)
    return None


def _run(launch: Launch, workspace: "Workspace | None") -> "Explorer":
    with borrowed_terminal():
        shown = launch.terminal
        asks = shown.colour and shown.braille and not shown.ascii and sys.platform != "win32"
        if asks:  # now, so that the answer comes while Textual loads
            os.write(2, BACKGROUND_QUESTION)
        app = explorer(launch, workspace)
        if asks:
            app.answers.expect()
        app.run()
        width = app.size.width
    if app.main:  # a caller's workspace must be free before it is used again
        app.main.ui.worker.close(patience=None if workspace else 0.1)
    if app.fault:
        raise app.fault
    if app.return_code == 1:
        raise UserError(
            "regtui has a bug in its screen.", "--resume returns to your work. REGTUI_DEBUG=1 shows where."
        )
    if app.main and not app.return_code and (state := app.main.ui.state).origin.location:
        from regtui.render.terminal.text import render

        summary = to_string(render(app.main.parting, Viewport(width, ascii=launch.terminal.ascii)))
        command = state.command(launch.terminal.ascii) if state.origin.location != FRAME else ""
        print("\n\n".join(filter(None, [summary, command])))
    return app
