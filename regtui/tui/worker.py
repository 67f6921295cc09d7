"""The one thread that touches the data. It does the jobs it is told are wanted, and keeps their results."""

import os
import time
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from threading import Condition, Event, Thread
from typing import Any, NamedTuple

from regtui.errors import UserError
from regtui.session.workspace import Workspace
from regtui.work import Cancelled, cancellable

KEPT = 300  # results that are not on screen
REPORT_EVERY = 0.03  # seconds; waking the screen after each of several quick jobs would only slow them


class Job(NamedTuple):
    """A function of the Workspace. Its arguments compare by value, so equal jobs share a result."""

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]

    def __call__(self, workspace: Workspace) -> Any:
        return self.function(workspace, *self.arguments)


class Outcome(NamedTuple):
    value: Any = None
    error: UserError | None = None


class Worker:
    def __init__(self, workspace: Workspace, report: Callable[[], None]) -> None:
        self.workspace, self._report = workspace, report
        self._outcomes: dict[Job, Outcome] = {}
        self._wanted: list[Job] = []
        self._running: Job | None = None
        self._stop, self._lock, self._closed = Event(), Condition(), False
        self._thread = Thread(target=self._work, name="regtui-worker", daemon=True)
        self._thread.start()

    def outcome(self, job: Job) -> Outcome | None:
        return self._outcomes.get(job)

    def want(self, jobs: Sequence[Job], tolerated: Collection[Job] = ()) -> None:
        """Do these next, in order. The job under way is given up unless it is `tolerated`."""
        with self._lock:
            self._wanted = list(jobs)
            if self._running is not None and self._running not in tolerated:
                self._stop.set()
            self._lock.notify()

    def tidy(self, in_use: Collection[Job]) -> None:
        """Forget old results; at once, if they are `bulky` and so hold on to whole columns."""
        with self._lock:
            spare = [job for job in self._outcomes if job not in in_use]
            for age, job in enumerate(reversed(spare)):
                if age >= KEPT or getattr(self._outcomes[job].value, "bulky", False):
                    del self._outcomes[job]

    def close(self, patience: float | None) -> None:
        with self._lock:
            self._closed = True
            self._stop.set()
            self._lock.notify()
        self._thread.join(patience)

    def _work(self) -> None:
        since = 0.0
        while job := self._next():
            generation, started, outcome = self.workspace.generation, time.monotonic(), None
            with suppress(Cancelled), cancellable(self._stop):
                outcome = self._attempt(job)
            with self._lock:
                if self.workspace.generation != generation:
                    self._outcomes = {}
                if outcome is not None:
                    self._outcomes[job] = outcome
                self._running, done = None, all(job in self._outcomes for job in self._wanted)
            since = since or started
            if (done or time.monotonic() - since > REPORT_EVERY) and not self._closed:
                since = 0.0
                self._report()

    def _next(self) -> Job | None:
        with self._lock:
            while not self._closed:
                self._wanted = [job for job in self._wanted if job not in self._outcomes]
                if self._wanted:
                    self._stop.clear()
                    self._running = self._wanted[0]
                    return self._running
                self._lock.wait()
        return None

    def _attempt(self, job: Job) -> Outcome:
        try:
            return Outcome(job(self.workspace))
        except Exception as fault:
            return Outcome(error=reported(fault))


def reported(fault: Exception) -> UserError:
    """A fault as one line. It is copied, since a traceback would keep whole columns alive."""
    if os.environ.get("REGTUI_DEBUG") and not isinstance(fault, UserError | OSError):
        import traceback

        with open("regtui-debug.log", "a", encoding="utf-8") as log:
            traceback.print_exception(fault, file=log)
    error = UserError.of(fault)
    return UserError(error.message, error.hint, text=error.text, span=error.span)
