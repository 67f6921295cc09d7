"""Excluded rows are known by their numbers, which mean other rows once the data has changed."""

from contextlib import suppress
from dataclasses import replace

from regtui.errors import UserError, listing
from regtui.session.history import History
from regtui.session.state import State
from regtui.session.workspace import Workspace


def reconciled(history: History, workspace: Workspace) -> tuple[History, str]:
    """The history for the data as it now is, and a message if excluded rows had to be put back.

    Putting them back is one more step of the history, so undo excludes the same row numbers again.
    """
    doubtful: set[State] = set()

    def restamped(state: State) -> State:
        if not state.excluded:
            return state
        with suppress(UserError):  # data that cannot be opened is reported when its model is shown
            source = workspace.analyse(state).source
            if not state.stamp or source.matches(state.stamp):
                return replace(state, stamp=source.stamp)
            doubtful.add(state)
            rows = frozenset(row for row in state.excluded if row <= source.rows)
            return replace(state, excluded=rows, stamp=source.stamp if rows else "")
        return state

    def put_back(state: State) -> State:
        return replace(state, excluded=frozenset(), stamp="") if state in doubtful else restamped(state)

    checked = history.map(restamped)
    now = history.now
    rows = sorted({row for state in (now.state, *now.pins) if state in doubtful for row in state.excluded})
    if not rows:
        return checked, ""
    subject = f"rows {listing(map(str, rows))} are" if len(rows) > 1 else f"row {rows[0]} is"
    message = f"The data has changed since rows were excluded, so {subject} back in."
    return checked.record(now.map(put_back)), message
