"""What each command does. Imports are local, since they are most of a small job's time."""

import sys

from regtui.cli.arguments import OPEN
from regtui.cli.parsing import Invocation
from regtui.cli.terminal import is_dumb, print_chunks
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.session.history import Snapshot
from regtui.session.settings import SETTINGS, TABLE
from regtui.session.state import State
from regtui.session.stored import Saved, is_analysis, read_saved
from regtui.work import importing


def carry_out(call: Invocation) -> int:
    interactive = sys.stdout.isatty() and not (call.format or call.output or call.answers or is_dumb())
    if call.command == "completion":
        from regtui.cli.completion import completion_script

        print_chunks([completion_script(call.shell), "\n"])
    elif interactive and (call.command == OPEN or call.name):
        from regtui.cli.launching import open_app

        return open_app(call, *_start(call))
    elif call.command in ("datasets", "lesson"):
        _print_teaching(call)
    else:
        with importing():
            from regtui.cli.printing import print_view

        print_view(call, *_start(call))
    return 0


def _start(call: Invocation) -> tuple[Saved, str]:
    """The work that the call names, with its options applied, and anything to say about it."""
    if call.resume:
        from regtui.session.saved import resume

        return resume(call.data)
    if is_analysis(call.data):
        saved = read_saved(call.data)
    else:
        saved = Saved(Snapshot(State(Origin(call.data), call.formula)))
    snapshot = saved.snapshot
    for option, text in call.settings:
        snapshot = _with_option(snapshot, option, text)
    return saved._replace(snapshot=snapshot), ""


def _with_option(snapshot: Snapshot, option: str, text: str) -> Snapshot:
    """An option of the model holds for every pin of a saved analysis too."""
    if SETTINGS[option] in TABLE:
        return snapshot.with_option(option, text)
    return snapshot.map(lambda state: state.with_option(option, text))


def _print_teaching(call: Invocation) -> None:
    from regtui.cli.output import show
    from regtui.lessons import catalogue

    if call.command == "datasets":
        show(catalogue.datasets(), call)
    elif not call.name:
        if call.answers or call.seed is not None:
            raise UserError("No lesson is named.", "Write, for example: regtui lesson dummies --answers")
        show(catalogue.lessons(), call)
    else:
        from regtui.lessons.playing import handout
        from regtui.session.writing import refuse_data

        if call.output:
            refuse_data(call.output, [call.name])
        call.height = 16
        show(handout(call.name, call.answers, call.seed), call, call.name if call.output else "")
