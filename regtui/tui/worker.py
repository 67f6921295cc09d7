"""The one thread that touches the data. It does the jobs that are awaited, and keeps their results."""

import asyncio
import os
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, Concatenate, NamedTuple, ParamSpec, cast

from regtui.engine.cache import weigh
from regtui.errors import UserError
from regtui.session.workspace import Workspace
from regtui.work import Cancelled, Progress, cancellable, watching

Arguments = ParamSpec("Arguments")

KEPT = 300  # results
KEPT_BULKY = 2  # results that hold on to long columns
BULKY = 2**18  # bytes
GRACE = 0.5  # seconds for which a job runs on unawaited, since the next frame often asks for it again
BREATH = 0.05  # seconds; jobs closer together than this make one wait


class Job(NamedTuple):
    """A function of the Workspace. Its arguments compare by value, so equal jobs share a result."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]

    def __call__(self, workspace: Workspace) -> Any:
        return self.function(workspace, *self.arguments)


def job(
    function: Callable[Concatenate[Workspace, Arguments], Any], *args: Arguments.args, **_: Arguments.kwargs
) -> Job:
    return Job(function, cast(tuple[Hashable, ...], args))


class Priority(IntEnum):
    """A job interrupts one of a later kind, which then starts again."""

    QUICK = 0
    NORMAL = 1
    IDLE = 2


class Outcome(NamedTuple):
    value: Any = None
    error: UserError | None = None
    bulky: bool = False


@dataclass(eq=False)
class Request:
    job: Job
    priority: Priority
    answer: "asyncio.Future[Outcome]"


class Worker:
    """Everything here but `_work` and `_watch` runs on the app's event loop, so nothing needs a lock."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._outcomes: dict[Job, Outcome] = {}  # the least recently used first
        self._generation = workspace.generation
        self._requests: list[Request] = []
        self._running: Job | None = None
        self._busy_since = self._awaited_at = 0.0
        self.progress: Progress | None = None  # of the job under way, if it says
        self._stop = Event()
        self._orders: SimpleQueue[Request | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="regtui-worker", daemon=True)
        self._thread.start()

    @property
    def busy_for(self) -> float:
        """Seconds for which something on screen, or a key, has been waiting."""
        waiting = any(r.priority < Priority.IDLE and not r.answer.done() for r in self._requests)
        return time.monotonic() - self._busy_since if waiting else 0.0

    def has(self, wanted: Job) -> bool:
        return wanted in self._outcomes

    async def result(self, wanted: Job, priority: Priority = Priority.NORMAL) -> Any:
        """The job's value, or its UserError. A job that nobody awaits any more is given up."""
        if wanted in self._outcomes:
            outcome = self._outcomes[wanted] = self._outcomes.pop(wanted)
        else:
            outcome = await self._asked(wanted, priority)
        if outcome.error:
            raise outcome.error.with_traceback(None)
        return outcome.value

    async def _asked(self, wanted: Job, priority: Priority) -> Outcome:
        loop = asyncio.get_running_loop()
        if not self.busy_for and time.monotonic() - self._awaited_at > BREATH:
            self._busy_since = time.monotonic()
        request = Request(wanted, priority, loop.create_future())
        self._requests.append(request)
        self._schedule()
        try:
            return await request.answer
        except asyncio.CancelledError:
            loop.call_later(GRACE, self._schedule)
            raise
        finally:
            if priority < Priority.IDLE:
                self._awaited_at = time.monotonic()

    def close(self, patience: float | None) -> None:
        self._stop.set()
        self._orders.put(None)
        self._thread.join(patience)

    def _schedule(self) -> None:
        """Start the most pressing job, or stop the one under way if it should give way."""
        self._requests = [request for request in self._requests if not request.answer.done()]
        pressing = min((request.priority for request in self._requests), default=None)
        first = [request for request in self._requests if request.priority == pressing]
        if self._running is None and first:
            self._running = first[0].job
            self._stop.clear()
            self._orders.put(first[0])
        elif all(request.job != self._running for request in first):
            self._stop.set()

    def _work(self) -> None:
        while request := self._orders.get():
            outcome = None
            with suppress(Cancelled), cancellable(self._stop), watching(self._watch):
                try:
                    value = request.job(self.workspace)
                    outcome = Outcome(value, bulky=weigh(value) > BULKY)
                except Exception as fault:
                    outcome = Outcome(error=reported(fault))
            with suppress(RuntimeError):  # the app has ended, and its loop with it
                request.answer.get_loop().call_soon_threadsafe(self._finished, request.job, outcome)

    def _watch(self, progress: Progress) -> None:
        self.progress = progress

    def _finished(self, done: Job, outcome: Outcome | None) -> None:
        self._running, self.progress = None, None
        if self.workspace.generation != self._generation:  # the data was read afresh
            self._generation, self._outcomes = self.workspace.generation, {}
        if outcome is not None:
            self._answer(done, outcome)
            self._forget_old()
        self._schedule()

    def _answer(self, done: Job, outcome: Outcome) -> None:
        self._outcomes[done] = outcome
        for request in self._requests:
            if request.job == done and not request.answer.done():
                request.answer.set_result(outcome)

    def _forget_old(self) -> None:
        bulky = [key for key, kept in self._outcomes.items() if kept.bulky]
        for key in {*bulky[:-KEPT_BULKY], *list(self._outcomes)[:-KEPT]}:
            del self._outcomes[key]


def reported(fault: Exception) -> UserError:
    """A fault as one line. It is copied, since a traceback would keep whole columns alive."""
    if os.environ.get("REGTUI_DEBUG") and not isinstance(fault, UserError | OSError):
        import traceback

        with open("regtui-debug.log", "a", encoding="utf-8") as log:
            traceback.print_exception(fault, file=log)
    error = UserError.of(fault)
    return UserError(error.message, error.hint, text=error.text, span=error.span, remedies=error.remedies)
