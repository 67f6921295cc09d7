"""How much memory this process may use. Light enough to import before the first paint."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Event

from regtui.errors import UserError

UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
LATE_NEEDS = 200 * 2**20  # of address space, for the libraries and threads that start after the data is open
ALWAYS_FITS = 32 * 2**20
READ_LESS = "Use fewer columns or rows. CSV and Parquet files are read in pieces, and may be of any length."
PROCESS_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")

_may_keep_freed = Event()  # set if this process is the command, and under no ulimit


def parse_size(given: str | int) -> int:
    """Bytes, from a size such as 2GB, 512MiB or 0."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", str(given).lower())
    if not found:
        raise UserError(f"'{given}' is not an amount of memory.", "Give one such as 500MB or 2GB, or 0.")
    unit = 1024 ** list(UNITS).index(found[2]) if found[3] else UNITS[found[2] or ""]
    return int(float(found[1]) * unit)


def spelt_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


@cache
def default_budget() -> int:
    """Half of what this process may use."""
    rooms = [max(0, room - LATE_NEEDS) for room in _room_under_ulimits()]
    return min([_installed(), *_group_limits(), *rooms]) // 2


def _installed() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.virtual_memory().total
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _group_limits() -> list[int]:
    """The limits of our control group and of those above it, as set by Docker, systemd and Slurm."""
    limits = []
    with suppress(OSError):
        for line in PROCESS_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:  # version 2
                root, name = GROUPS, "memory.max"
            elif "memory" in controllers.split(","):
                root, name = GROUPS / "memory", "memory.limit_in_bytes"
            else:
                continue
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # absent, or "max"
                    limits.append(int((root / folder / name).read_text()))
    return limits


def _ulimits() -> dict[str, int]:
    """Those of `ulimit -v` and `-d` that are set, by psutil's name for what each counts."""
    if sys.platform == "win32":
        return {}
    import resource

    limits = {
        "vms": resource.getrlimit(resource.RLIMIT_AS)[0],
        "data": resource.getrlimit(resource.RLIMIT_DATA)[0],
    }
    return {counted: limit for counted, limit in limits.items() if limit != resource.RLIM_INFINITY}


def _room_under_ulimits() -> list[int]:
    """They count the libraries and the threads' stacks too, so give what is left."""
    if not (limits := _ulimits()):
        return []
    import psutil

    used = psutil.Process().memory_info()
    return [max(0, limit - getattr(used, counted, 0)) for counted, limit in limits.items()]


def reserve_sparingly() -> None:
    """For the command, before numpy is imported.

    A ulimit counts addresses that are merely reserved. Arrow's allocator reserves a gigabyte, and the C
    library and OpenBLAS each up to 64 MB for every thread. OpenBLAS ends the process if it cannot.
    """
    if not _ulimits():
        _may_keep_freed.set()
        return
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _tune_malloc(M_ARENA_MAX, 1)


def expect_reuse() -> None:
    """Call this before a pass over the files, or many refits. One fit would only take more memory by it."""
    if _may_keep_freed.is_set():
        reuse_freed_memory()


@cache
def reuse_freed_memory() -> None:
    """For the command and for Dask's workers, never for a user's own process.

    Each batch frees arrays of the sizes that the next one needs. To hand them back to the system and ask
    for them again takes a third of a pass.
    """
    _tune_malloc(M_MMAP_THRESHOLD, 8 * 2**20)
    _tune_malloc(M_TRIM_THRESHOLD, 128 * 2**20)


def _tune_malloc(setting: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with suppress(OSError, AttributeError):  # only the GNU C library has this
            ctypes.CDLL(None).mallopt(setting, value)


def too_large(name: str, size: float, budget: float) -> UserError:
    return UserError(
        f"{name} is too large for this step, which needs whole columns: about {spelt_size(size)} "
        f"of memory, where the budget is {spelt_size(budget)}.",
        "Raise it with --memory, or read fewer rows with --max-rows.",
    )


def ensure_room(size: float, name: str, way_out: str = READ_LESS) -> None:
    """Refuse to take `size` bytes at once if that is over half of what is free: a fit needs the rest."""
    if size <= ALWAYS_FITS:
        return
    import psutil

    free = min([psutil.virtual_memory().available, *_group_limits(), *_room_under_ulimits()])
    if 2 * size > free:
        raise UserError(
            f"{name} is too large: it needs about {spelt_size(2 * size)} of memory, "
            f"and {spelt_size(free)} is free.",
            way_out,
        )
