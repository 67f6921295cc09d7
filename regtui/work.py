"""Long work: spread over the cores, and given up when nobody wants its result any more."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Passes over rows are bound by memory and by the interpreter lock, so more threads than this gain nothing.
THREADS = min(4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
LONG = 100_000  # rows, from which a column is worth a thread, and its memory a thought

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_pooled: ContextVar[bool] = ContextVar("pooled", default=False)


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
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


@cache
def _pool(process: int) -> tuple["ThreadPoolExecutor", Any]:
    """One for each process: threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

    return ThreadPoolExecutor(THREADS, "regtui"), ThreadpoolController()


def spread(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`task` of each item, in order. Worth it where the task spends a millisecond or more inside numpy."""

    def run(item: Item) -> Result:
        checkpoint()
        return task(item)

    def run_pooled(item: Item) -> Result:
        _pooled.set(True)
        return run(item)

    if len(items) < 2 or THREADS < 2 or _pooled.get():
        return [run(item) for item in items]
    pool, libraries = _pool(os.getpid())
    # BLAS's own threads would spin on the cores that ours need.
    with libraries.limit(limits=1, user_api="blas"):
        futures = [pool.submit(copy_context().run, run_pooled, item) for item in items]
        try:
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()
