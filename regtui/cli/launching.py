"""From the command line to the app."""

import sys

from regtui.cli.parsing import Invocation
from regtui.cli.terminal import viewport_of
from regtui.data.budget import expect_reuse
from regtui.data.origin import STDIN
from regtui.session.stored import Saved, at, is_analysis
from regtui.tui.launch import Launch, run


def open_app(call: Invocation, saved: Saved, message: str) -> int:
    """`saved` is the work that the call names: a new model, a saved analysis or a resumed session."""
    state = saved.snapshot.state
    if call.name:
        saved = saved._replace(lesson=call.name, seed=call.seed)
    elif not state.origin.location and not sys.stdin.isatty():
        saved = saved._replace(snapshot=saved.snapshot._replace(state=at(state, STDIN)))
    path = call.data if is_analysis(call.data) else ""
    terminal = viewport_of(call, sys.stdout)
    expect_reuse()  # each refit frees columns of the sizes that the next one needs
    return run(Launch(saved, terminal, message, path, call.memory, call.scheduler))
