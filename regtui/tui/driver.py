"""One queue of keys. One that needs a result waits for it, and all those behind it wait too.

So keys sent in a burst and keys typed slowly end in the same Desk.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from regtui.data.origin import Origin
from regtui.data.source import Source
from regtui.render.terminal.lines import Line, Look
from regtui.session.history import History, Snapshot
from regtui.session.saved import Saved, Saver
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import exporting, frame, keys, opening
from regtui.tui.context import Context, Memory, Pending, Requests, job
from regtui.tui.desk import Desk
from regtui.tui.panes.lesson import STEP
from regtui.tui.worker import Worker, reported
from regtui.views.blocks import Block
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.summary import note_blocks

SLOW = 0.4  # seconds of work before the screen says so, and before q stops waiting its turn


class Driver:
    """Everything about the app except the terminal. `wake` is called, from the worker, when results come."""

    def __init__(self, start: Saved, wake: Callable[[], None], *given: Source) -> None:
        self.desk = Desk(History(Snapshot(State(Origin("")))))
        self.worker = Worker(Workspace(*given), wake)
        self.clipboard = ""
        self._origin = start.snapshot.state.origin
        self._queue: deque[keys.Input] = deque([partial(opening.begin, start)])
        self._memory, self._saver = Memory(), Saver()
        self._since: float | None = None  # when the present wait began
        self._requests = Requests()

    def send(self, inputs: Iterable[keys.Input]) -> None:
        self._queue += inputs

    @property
    def waiting(self) -> bool:
        """Whether a key, or something on screen, still waits for the worker."""
        return bool(self._queue) or not all(self._requests.asked.values())

    def step(self, look: Look) -> list[Line]:
        """Apply every key that can be, draw the screen, and set the worker on what is still missing."""
        blocking = self._drain(look)
        if self.desk.state.origin.location:
            lesson = self.desk.lesson
            self._saver.save(
                Saved(self.desk.history.now, lesson.name if lesson else "", self.desk.places.get(STEP, 0))
            )
        slow = self._slow()
        saving = any(each.function is exporting.written for each in blocking.missing)
        if slow and not saving and keys.holds_quit(self.desk, self._queue):
            self.desk = self.desk.but(ended=True)
        lines = self._drawn(look, "")
        drawn = self._requests
        urgent = blocking.missing or drawn.missing
        if slow and urgent:  # only drawing shows whether anything is still awaited
            lines = self._drawn(look, self._activity())

        self._since = (self._since or time.monotonic()) if urgent else None
        idle = [each for each in drawn.idle if not drawn.asked[each]]
        self.worker.want(urgent or idle, [*blocking.missing, *drawn.missing] or idle)
        self.worker.tidy(blocking.asked | drawn.asked)
        return lines

    def _slow(self) -> bool:
        return self._since is not None and time.monotonic() - self._since > SLOW

    def _drawn(self, look: Look, busy: str) -> list[Line]:
        shown, memory, self._requests = self.desk, self._memory, Requests()
        if not shown.state.origin.location and self._queue and self._origin.location:
            shown = shown.changed(State(self._origin))  # its name, while it is being opened
        lines = frame.compose(Context(shown, look, self.worker, memory, self._requests, True), busy)
        memory.results = {slot: memory.results[slot] for slot in self._requests.slots & {*memory.results}}
        return lines

    def _drain(self, look: Look) -> Requests:
        """What the key that must wait asked for."""
        while self._queue and not self.desk.ended:
            given, requests = self._queue[0], Requests()
            if isinstance(given, keys.Pasted) and not keys.takes_text(self.desk):
                self._queue.popleft()
                self._queue.extendleft(reversed(keys.as_keys(given.text)))
                continue
            desk = self.desk.but(message="", error=None, clipboard="")
            try:
                desk = keys.apply(Context(desk, look, self.worker, self._memory, requests), given)
            except Pending:
                return requests
            except Exception as fault:
                desk = desk.but(error=reported(fault), transforming=None, helping=False)
            self._queue.popleft()
            self.desk = desk.but(serial=desk.serial + 1)
            self._since = self._since if desk.ended else None
            self.clipboard = desk.clipboard or self.clipboard
        return Requests()

    def _activity(self) -> str:
        source = self.worker.workspace.peek(self.desk.state.origin)
        if source is None:
            return "reading…"
        return "working…" if (share := source.progress) is None else f"reading {share:.0%}"

    def close(self, patience: float | None = None, farewell: bool = False) -> list[Block]:
        """Stop the worker. As a `farewell`, the summary comes back if it can be had in a moment."""
        state = self.desk.state
        farewell = farewell and bool(state.formula) and not self._slow()
        wanted = job(_farewell, state.model, self.desk.folded)
        self.worker.want([wanted] * farewell)
        deadline = time.monotonic() + SLOW * farewell
        while self.worker.outcome(wanted) is None and time.monotonic() < deadline:
            time.sleep(0.002)
        self.worker.close(patience)
        outcome = self.worker.outcome(wanted)
        return outcome.value if outcome and outcome.value else []


def _farewell(workspace: Workspace, state: State, folded: bool) -> list[Block]:
    analysis = workspace.analyse(state)
    return [*VIEWS["summary"](analysis, Options(folded=folded)), *note_blocks(analysis.notes)]
