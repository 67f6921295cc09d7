"""Long work: spread over the cores, and given up when nobody wants its result any more."""

import functools
import gc
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from itertools import count
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Passes over rows are bound by memory and by the interpreter lock, so more threads than this gain nothing.
THREADS = min(4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
LONG = 100_000  # rows, from which a column is worth a thread, and its memory a thought

# Runs a task on each item, here or on a cluster, and gives the results in order.
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


class Progress(NamedTuple):
    doing: str
    share: float  # of the pass under way, from 0 to 1; a job may take several passes


_watcher: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)
_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_pooled: ContextVar[bool] = ContextVar("pooled", default=False)


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Use this one wherever threads meet. In Python 3.11, functools' has one lock for all instances.

        Threads would queue for it, and one that holds it while it waits for the pool would wait for ever.
        """

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


class Cancelled(BaseException):
    """Raised at a checkpoint. Not an Exception, so that no handler for faults swallows it."""


@contextmanager
def cancellable(stop: Event) -> Iterator[None]:
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


@contextmanager
def importing() -> Iterator[None]:
    """For the command only. Imports make many objects and no garbage, so the collector skips them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def checkpoint() -> None:
    """Call this between the steps of anything slow."""
    if is_cancelled():
        raise Cancelled


def runs(rows: slice, step: int) -> Iterator[slice]:
    """These rows in even runs of no more than `step`, with a checkpoint before each."""
    size = rows.stop - rows.start
    number = math.ceil(size / step)
    for run in range(number):
        checkpoint()
        yield slice(rows.start + size * run // number, rows.start + size * (run + 1) // number)


def shares(rows: int, step: int) -> list[slice]:
    """So many rows, parted among the cores if there are more than `step`."""
    number = min(THREADS, math.ceil(rows / step)) or 1
    return [slice(rows * i // number, rows * (i + 1) // number) for i in range(number)]


def is_cancelled() -> bool:
    stop = _stop.get()
    return stop is not None and stop.is_set()


@functools.cache
def _pool(process: int) -> tuple["ThreadPoolExecutor", Any]:
    """One for each process: threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

    pool = ThreadPoolExecutor(THREADS, "regtui", initializer=_keep_to_own_cores, initargs=(count(),))
    return pool, ThreadpoolController()


def _keep_to_own_cores(numbers: Iterator[int]) -> None:
    """Give this thread of the pool a share of the cores that no other has.

    Linux tends to wake a thread on the core of the one that woke it, and a pass is over before it moves them
    apart. Threads that hand each other the interpreter lock would then take turns on one core.
    """
    if sys.platform == "linux":
        allowed = sorted(os.sched_getaffinity(0))
        with suppress(OSError):
            os.sched_setaffinity(0, allowed[next(numbers) :: THREADS] or allowed)


@contextmanager
def watching(watcher: Callable[[Progress], None]) -> Iterator[None]:
    """Tell `watcher`, on this thread, how far each pass over the data has got."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(done: float, total: float, doing: str = "Reading") -> None:
    watcher = _watcher.get()
    if watcher is not None and not _pooled.get():
        watcher(Progress(doing, done / total if total else 1.0))


@contextmanager
def alone() -> Iterator[None]:
    """For a task on a cluster's worker, whose other cores have tasks of their own."""
    token = _pooled.set(True)
    try:
        yield
    finally:
        _pooled.reset(token)


def one_blas_thread() -> AbstractContextManager[object]:
    """Long after a product, BLAS's own threads would spin on the cores that ours need."""
    return nullcontext() if _pooled.get() else _pool(os.getpid())[1].limit(limits=1, user_api="blas")


def spread(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`task` of each item, in order. Worth it where the task spends a millisecond or more inside numpy."""
    return list(in_order(task, items, ahead=len(items)))


def on_all_cores(jobs: Sequence[Callable[[], Result]], rows: int) -> list[Result]:
    """Each job's result. Threads are used only if the jobs go over enough `rows` to be worth them."""
    return spread(lambda job: job(), jobs) if rows >= LONG else [job() for job in jobs]


def in_order(
    task: Callable[[Item], Result], items: Sequence[Item], ahead: int = 2 * THREADS
) -> Iterator[Result]:
    """Like `spread`, but each result is handed over when its turn comes, so that few are held at once."""

    def run_pooled(item: Item) -> Result:
        _pooled.set(True)
        checkpoint()
        return task(item)

    if len(items) < 2 or THREADS < 2 or _pooled.get():
        for item in items:
            checkpoint()
            yield task(item)
        return
    pool = _pool(os.getpid())[0]
    waiting: deque[Future[Result]] = deque()
    with one_blas_thread():
        try:
            for item in items:
                waiting.append(pool.submit(copy_context().run, run_pooled, item))
                if len(waiting) > ahead:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()
