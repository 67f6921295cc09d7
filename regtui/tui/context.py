"""What commands and panes are given: the Desk, the room on screen, and the way to ask for results."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from regtui.errors import UserError
from regtui.formula.parser import parse_formula
from regtui.formula.terms import DOT, Formula, read_formula
from regtui.render.terminal.lines import Look
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.desk import Desk
from regtui.tui.worker import Job, Worker

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Pending(BaseException):
    """A result is not ready. Whatever asked for it has changed nothing, and is run again when it is."""


@dataclass
class Memory:
    """What the last frames showed. It steadies the screen, and no command may depend on it."""

    results: dict[str, Any] = field(default_factory=dict)
    windows: dict[str, int] = field(default_factory=dict)
    draft: Desk | None = None  # the last that an open editor's text made sense of
    good: State | None = None  # the last model that could be fitted


@dataclass
class Requests:
    """What one pass over the keys and the screen asked for."""

    asked: dict[Job, bool] = field(default_factory=dict)  # and whether it was ready
    idle: list[Job] = field(default_factory=list)  # worth doing when nothing else is
    slots: set[str] = field(default_factory=set)
    stale: int = 0  # how many times an older result stood in

    @property
    def missing(self) -> list[Job]:
        return [job for job, ready in self.asked.items() if not ready and job not in self.idle]


def job(
    function: Callable[Concatenate[Workspace, Arguments], Any], *args: Arguments.args, **_: Arguments.kwargs
) -> Job:
    return Job(function, cast(tuple[Hashable, ...], args))


@dataclass(frozen=True)
class Context:
    desk: Desk
    look: Look
    worker: Worker
    memory: Memory
    requests: Requests
    drawing: bool = False
    fallback: State | None = None  # shown in place of a State that cannot be fitted

    def on(self, desk: Desk) -> "Context":
        return replace(self, desk=desk)

    @property
    def state(self) -> State:
        """The State whose results are shown."""
        return self.fallback or self.desk.state

    def need(
        self,
        function: Callable[Concatenate[Workspace, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """The worker's result, or its UserError; until there is either, Pending."""
        return cast(Result, self._result(job(function, *args, **kwargs)))

    def latest(
        self,
        slot: str,
        function: Callable[Concatenate[Workspace, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Like `need`; but in `drawing`, what this slot showed last stands in while the worker is busy."""
        if not self.drawing:
            return self.need(function, *args, **kwargs)
        self.requests.slots.add(slot)
        try:
            self.memory.results[slot] = self.need(function, *args, **kwargs)
        except Pending:
            if slot not in self.memory.results:
                raise
            self.requests.stale += 1
        return cast(Result, self.memory.results[slot])

    def when_idle(self, wanted: Job) -> Any:
        """For what the screen can do without: None until the worker has had time for it."""
        self.requests.idle.append(wanted)
        try:
            return self._result(wanted)
        except (Pending, UserError):
            return None

    def _result(self, wanted: Job) -> Any:
        outcome = self.worker.outcome(wanted)
        self.requests.asked[wanted] = outcome is not None
        if outcome is None:
            raise Pending
        if outcome.error:
            raise outcome.error.with_traceback(None)
        return outcome.value

    def window(self, slot: str, cursor: int | None, length: int, height: int) -> range:
        """Which items of a list to show: as before, or moved just far enough to hold the cursor."""
        top = self.memory.windows.get(slot, 0)
        if cursor is not None:
            top = min(cursor, max(top, cursor - height + 1))
        top = self.memory.windows[slot] = max(0, min(top, length - height))
        return range(top, min(length, top + height))

    @property
    def names(self) -> tuple[str, ...]:
        """The data's columns."""
        if not self.desk.state.origin.location:
            raise UserError("No data is open.", "Press o to choose some.")
        return self.need(jobs.opened, self.desk.state.origin).names

    def formula(self, state: State) -> Formula:
        """Only a '.' needs the data, so most edits need not wait for a fit."""
        require_model(state)
        if DOT in parse_formula(state.formula)[1].walk():
            return self.need(jobs.formula, state)
        return read_formula(state.formula)


def require_model(state: State) -> None:
    if not state.formula:
        raise UserError("There is no model yet.", "On tab 1, press y on the variable to explain.")
