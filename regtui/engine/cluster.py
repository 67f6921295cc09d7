"""The executor for a Dask cluster. Workers read the files themselves, and only summaries travel."""

import logging
import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any
from uuid import uuid4

import regtui
from regtui.data.budget import reuse_freed_memory
from regtui.data.content import missing_extra
from regtui.data.source import Source
from regtui.engine.executors import Executor, Scan, Threads
from regtui.errors import UserError
from regtui.work import Mapper, alone, cached_property, checkpoint, in_order

PATIENCE = 3  # seconds, for the scheduler to answer, and for its first worker to appear
REPLACEMENT = 30  # seconds, for a worker to come when all have been lost in mid-pass
FILES_CHECKED = 20
MOST_BUNDLED, BUNDLE_BYTES = 32, 2**20  # partitions in one task, and the size of their results

_clients: dict[str, Any] = {}  # by address; Dask closes them when the process ends


class Cluster(Executor):
    """Data that exists only here, such as a DataFrame or a pipe, is still worked on here."""

    def __init__(self, scheduler: object):
        """`scheduler` is an address, or a Client, which is left open."""
        try:
            import distributed
        except ImportError:
            raise missing_extra("--scheduler", "dask", "dask[distributed]") from None
        self._dask: Any = distributed
        if not isinstance(scheduler, str | distributed.Client):
            raise UserError(
                "The scheduler must be an address or a Dask Client.", "Such as tcp://127.0.0.1:8786."
            )
        self._scheduler = scheduler
        self._checked: set[str] = set()  # the versions of the data that the workers are known to see

    def streams(self, scan: Scan) -> bool:
        with self._talking():  # a wrong address is an error even for data that is worked on here
            return _is_shared(scan.source) or super().streams(scan)

    def mapper(self, source: Source, bulky: bool = False) -> Mapper:
        if not _is_shared(source):
            return in_order
        if source.version not in self._checked:
            self._check_files(source)
            self._checked.add(source.version)
        return partial(self.map, most_bundled=1) if bulky else self.map

    def map(
        self, task: Callable[[Any], Any], items: Sequence[Any], most_bundled: int = MOST_BUNDLED
    ) -> Iterator[Any]:
        """A lost worker's tasks are run again by Dask, and each result is used once, in its turn."""
        import cloudpickle

        client, waiting = self._client, deque[Any]()
        with self._talking():
            ahead = 4 * max(1, sum(client.nthreads().values()))
            # As bytes, so that Dask takes none of our objects for tasks of its own, and sent once.
            shared = client.submit(bytes, cloudpickle.dumps(task), key=f"regtui-task-{uuid4().hex}")
            sent, heaviest = 0, 0  # items, and the bytes of one result
            try:
                while sent < len(items) or waiting:
                    if sent < len(items) and len(waiting) <= ahead:
                        size = _bundle_size(min(most_bundled, (len(items) - sent) // ahead), heaviest)
                        starts = range(sent, min(sent + ahead * size, len(items)), size)
                        bundles = [cloudpickle.dumps(items[start : start + size]) for start in starts]
                        key, sent = f"regtui-{uuid4().hex}", starts[-1] + size
                        waiting += client.map(_run, bundles, key=key, task=shared, version=regtui.__version__)
                    else:
                        for result in chain.from_iterable(self._next_results(waiting)):
                            heaviest = max(heaviest, len(result))
                            yield pickle.loads(result)
            finally:
                for future in (shared, *waiting):
                    future.release()  # the scheduler drops work that nobody waits for

    def _next_results(self, waiting: deque[Any]) -> list[Any]:
        """The first that is waited for, and those after it that are ready too."""
        attended = time.monotonic()
        while not waiting[0].done():
            checkpoint()
            with suppress(TimeoutError):
                waiting[0].exception(timeout=0.1)  # waits without fetching the result
            if time.monotonic() - attended > 1:
                if self._client.status != "running":
                    raise OSError("closed")
                self._await_worker(REPLACEMENT)
                attended = time.monotonic()
        ready = []
        while waiting and waiting[0].done():
            ready.append(waiting.popleft())
        return list(self._client.gather(ready))

    @cached_property
    def _client(self) -> Any:
        address = self._scheduler
        if not isinstance(address, str):
            return address
        if address not in _clients or _clients[address].status != "running":
            for name in ("distributed", "distributed.client"):  # they would write over the screen
                logging.getLogger(name).setLevel(logging.CRITICAL)
            try:
                with warnings.catch_warnings(action="ignore"):
                    _clients[address] = self._dask.Client(address, timeout=PATIENCE, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UserError(
                    f"No Dask scheduler answers at {address}.",
                    "Check the address, such as tcp://127.0.0.1:8786, and that `dask scheduler` is running.",
                ) from error
        return _clients[address]

    def _await_worker(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._client.nthreads():
            checkpoint()
            if time.monotonic() > deadline:
                raise UserError(
                    f"The Dask scheduler at {self._address} has no workers.",
                    f"Start one with: dask worker {self._address}",
                )
            time.sleep(0.1)

    def _check_files(self, source: Source) -> None:
        """Before any work is sent, every worker must have this regtui and see the same files."""
        contents = source.table.files.contents
        sample = contents[:: -(-len(contents) // FILES_CHECKED)]
        sizes = {str(content.path): content.size for content in sample}

        # Defined here so that it travels whole, to a worker that may have no regtui at all.
        def inspect() -> tuple[str, list[str]]:
            from importlib import import_module, util

            version = import_module("regtui").__version__ if util.find_spec("regtui") else ""
            return version, [
                p for p, size in sizes.items() if not os.path.isfile(p) or os.path.getsize(p) != size
            ]

        with self._talking():
            self._await_worker(PATIENCE)
            answers = self._client.run(inspect, on_error="ignore")
        for worker, (version, lacking) in answers.items():
            if version != regtui.__version__:
                raise _other_version(f"The worker at {worker}", version, regtui.__version__)
            if lacking:
                raise UserError(
                    f"The worker at {worker} cannot see {lacking[0]}.",
                    "Workers read the files themselves: put them on a shared filesystem, at the same path.",
                )

    @property
    def _address(self) -> str:
        scheduler: Any = self._scheduler
        return scheduler if isinstance(scheduler, str) else str(getattr(scheduler.scheduler, "address", ""))

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise OSError("closed")
            yield
        except self._dask.KilledWorker:
            raise UserError(
                "Workers keep dying on one part of the data.", "They may need more memory: see their logs."
            ) from None
        except (OSError, CancelledError, self._dask.client.ClosedClientError) as error:
            raise UserError(
                f"The connection to the Dask scheduler at {self._address} was lost.",
                "Start it, and try again.",
            ) from error


def executor_for(scheduler: object = None) -> Executor:
    """`scheduler` is a Dask address or Client. Without one, the work is done here."""
    return Cluster(scheduler) if scheduler else Threads()


def _is_shared(source: Source) -> bool:
    return source.table.files.shared and bool(source.partitions)


def _other_version(who: str, theirs: str, ours: str) -> UserError:
    has = f"regtui {theirs}" if theirs else "no regtui"
    return UserError(
        f"{who} has {has}, but this is regtui {ours}.", "Install the same version on every machine."
    )


def _bundle_size(most: int, heaviest: int) -> int:
    """How many items go in one Dask task, which costs the scheduler a millisecond or two.

    Just one until the size of a result is known.
    """
    if not heaviest:
        return 1
    return max(1, min(most, BUNDLE_BYTES // heaviest))


def _run(bundle: bytes, task: bytes, version: str) -> list[bytes]:
    """On a worker, which may have joined since the others were checked."""
    import cloudpickle

    if version != regtui.__version__:
        raise _other_version("A worker", regtui.__version__, version)
    reuse_freed_memory()
    with alone():
        return [cloudpickle.dumps(result) for result in map(pickle.loads(task), pickle.loads(bundle))]
