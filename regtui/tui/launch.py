"""Starting the app and leaving it: the terminal before and after, and what stays in the scrollback."""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from regtui.data.origin import FRAME, STDIN, Origin
from regtui.errors import UserError
from regtui.render.terminal.lines import Look, ascii_locale, to_string
from regtui.session.history import Snapshot
from regtui.session.saved import Saved, latest
from regtui.session.state import State
from regtui.work import importing

if TYPE_CHECKING:
    from regtui.api import Data, Fit
    from regtui.data.source import Source
    from regtui.tui.app import Explorer
    from regtui.tui.driver import Driver


@dataclass(frozen=True)
class Launch:
    state: State = State(Origin(""))  # noqa: RUF009 (both are frozen)
    resume: bool = False
    lesson: str = ""
    ascii: bool = False


def explorer(start: Saved, ascii: bool = False, *given: "Source") -> "Explorer":
    # A dropped link would leave the terminal in that protocol, with every key garbled.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from regtui.tui.app import Explorer

    def build(wake: Callable[[], None]) -> "Driver":
        with nullcontext() if given else importing():
            from regtui.tui.driver import Driver

        return Driver(start, wake, *given)

    return Explorer(build, os.path.basename(start.snapshot.state.origin.location) or "regtui", ascii)


def run(launch: Launch) -> int:
    """For the command line, which ends the process straight afterwards."""
    start = latest() if launch.resume else Saved(Snapshot(launch.state), launch.lesson)
    if start.snapshot.state.origin.location == STDIN:
        if sys.stdin.isatty():
            again = "Pipe it in again: cat data.csv | regtui --resume"
            raise UserError(
                "Nothing is piped in.", again if launch.resume else "Write: cat data.csv | regtui -"
            )
        # The worker reads a copy of the pipe. Until its first byte, the sender may want a password.
        sys.stdin = os.fdopen(os.dup(0))
        sys.stdin.buffer.peek(1)  # type: ignore[attr-defined]
    return _run(start, launch.ascii, 0.1)[0]


def explore(data: "Data", formula: str = "", **settings: Any) -> "Fit | None":
    """Open the app on any data, with the keywords of `lm`. The last model comes back."""
    from regtui.api import Fit, open_data, with_settings

    if not sys.__stdout__ or not sys.__stdout__.isatty():
        raise UserError("The app needs a terminal.", "In a notebook, use regtui.lm().")
    source = open_data(data)
    start = Saved(Snapshot(with_settings(State(source.origin, formula), **settings)))
    status, driver = _run(start, ascii_locale(), None, source)
    if status > 128:  # the signal was meant for the whole program
        signal.raise_signal(status - 128)
    with suppress(UserError):
        return Fit(driver.worker.workspace.analyse(driver.desk.state)) if driver else None
    return None


def _run(start: Saved, ascii: bool, patience: float | None, *given: "Source") -> "tuple[int, Driver | None]":
    with _terminal():
        app = explorer(start, ascii, *given)
        app.run()
    driver, status = app.driver, app.return_code or 0
    if driver is None:
        if app.fault:
            raise app.fault
        return status, None
    summary = driver.close(patience, farewell=not status)
    if error := app.fault or (driver.desk.error if driver.desk.ended and driver.desk.serial == 1 else None):
        raise error
    state = driver.desk.state
    if not status and state.origin.location:
        from regtui.render.terminal.text import render

        lines = to_string(render(summary, Look(shutil.get_terminal_size().columns, ascii=ascii)))
        command = state.command(ascii) if state.origin.location != FRAME else ""
        print("\n\n".join(filter(None, [lines, command])))
    return status, driver


@contextmanager
def _terminal() -> Iterator[None]:
    """Textual reads keys from descriptor 0 and draws on descriptor 2, whatever the shell has put there."""
    with ExitStack() as restore:
        for descriptor in (0, 2):
            if not os.isatty(descriptor):
                restore.callback(os.close, kept := os.dup(descriptor))
                restore.callback(os.dup2, kept, descriptor)
                try:
                    restore.callback(os.close, terminal := os.open("/dev/tty", os.O_RDWR))
                except OSError:
                    raise UserError("The app needs a terminal for its keys.", "Try regtui summary.") from None
                os.dup2(terminal, descriptor)
        if sys.platform != "win32":
            import termios
            import tty

            # Keys typed while Textual loads are then neither echoed nor edited by the terminal.
            restore.callback(_quietly, termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))
            tty.setcbreak(0, termios.TCSANOW)
        yield


def _quietly(function: Callable[..., object], *arguments: object) -> None:
    """The link may have dropped."""
    with suppress(Exception):
        function(*arguments)
