"""From the command line to the app."""

import sys

from regtui.cli.parsing import Call
from regtui.cli.terminal import viewport_of
from regtui.data.origin import STDIN
from regtui.session.stored import Saved, at
from regtui.tui.launch import Launch, run


def open_app(call: Call, saved: Saved, message: str) -> int:
    """`saved` is the work that the call names: a new model, a saved analysis or a resumed session."""
    state = saved.snapshot.state
    if not state.origin.location and not call.name and not sys.stdin.isatty():
        state = at(state, STDIN)
    return run(Launch(state, call.resume, call.name, viewport_of(call, sys.stdout).ascii))
