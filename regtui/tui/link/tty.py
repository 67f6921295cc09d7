"""Taking the terminal for the app, and giving it back as it was, however the app ends."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from regtui.errors import UserError

# Those that would end the program and can be handled, so that the terminal is restored first.
_NAMES = "HUP INT QUIT TERM ALRM USR1 USR2 XCPU VTALRM PROF IO PWR STKFLT SYS TRAP ABRT"
FATAL_SIGNALS = [getattr(signal, f"SIG{name}") for name in _NAMES.split() if hasattr(signal, f"SIG{name}")]


@contextmanager
def borrowed_terminal() -> Iterator[None]:
    """Textual reads keys from descriptor 0 and draws on descriptor 2, whatever the shell has put there."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in FATAL_SIGNALS:  # until the app takes them over
                restore.callback(_quietly, signal.signal, number, signal.signal(number, _exit))
        for name in {"COLUMNS", "LINES"} & set(os.environ):  # they outlive a resize, and Textual trusts them
            restore.callback(os.environ.__setitem__, name, os.environ.pop(name))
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


def _exit(number: int, frame: object) -> None:
    raise SystemExit(128 + number)
