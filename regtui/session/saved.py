"""Sessions in the user's state folder, for `--resume`.

Each running app has a file of its own for each dataset that it opens, so two apps never collide.
"""

import glob
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from regtui.data.origin import FRAME, anywhere
from regtui.errors import UserError
from regtui.session.history import History, Snapshot
from regtui.session.state import State
from regtui.session.stored import NewerVersionError, Saved, at, dumps, read_saved

KEPT = 30  # sessions without pins; pinned work is kept for good
UNDO_STEPS = 200


def folder() -> Path:
    return user_state_path("regtui")


class Saver:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}  # the file for each location
        self._last: Saved | None = None
        self._has_failed = False

    def save(self, saved: Saved) -> UserError | None:
        """Returns what went wrong, the first time that saving fails."""
        state, pins, _ = saved.snapshot
        if saved == self._last or state.origin.location in ("", FRAME):
            return None
        is_new = state.origin.location not in self._names
        if is_new and not pins and state == State(state.origin):  # a glance is not work
            return None
        self._last = saved
        name = self._names.setdefault(state.origin.location, f"session-{time.time_ns()}-{os.getpid()}.json")
        try:
            _write(folder() / name, dumps(_portable(saved)))
        except (OSError, RuntimeError) as error:
            if self._has_failed:
                return None
            self._has_failed = True
            reason = getattr(error, "strerror", None) or error
            return UserError(
                f"This session cannot be saved for resuming: {reason}.",
                "Set XDG_STATE_HOME to a folder that you can write, or save the analysis by name.",
            )
        if is_new:
            _clear_old()
        return None


def _portable(saved: Saved) -> Saved:
    """With paths that hold from any folder, and without models of DataFrames, which cannot be reopened."""

    def on_disk(snapshot: Snapshot) -> Snapshot:
        return snapshot._replace(pins=tuple(pin for pin in snapshot.pins if pin.origin.location != FRAME))

    def nearest(snapshots: tuple[Snapshot, ...]) -> tuple[Snapshot, ...]:
        return tuple(on_disk(each) for each in snapshots[-UNDO_STEPS:] if each.state.origin.location != FRAME)

    history = History(on_disk(saved.snapshot), nearest(saved.undo), nearest(saved.redo))
    snapshots = (history.now, *history.past, *history.future)
    locations = {state.origin.location for each in snapshots for state in (each.state, *each.pins)}
    absolute = {location: anywhere(location) for location in locations}
    if os.path.isfile(saved.lesson):
        saved = saved._replace(lesson=os.path.abspath(saved.lesson))
    return saved.with_history(history.map(lambda state: at(state, absolute[state.origin.location])))


def _write(path: Path, text: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(text)
    draft.replace(path)


def _clear_old() -> None:
    """Beyond the newest, a session goes unless it holds a pin that no newer session of that data has."""
    paths = _paths()
    if len(paths) <= KEPT:
        return
    seen: set[tuple[str, State]] = set()
    for age, path in enumerate(paths):
        with suppress(OSError, UserError):  # what cannot be read may still be mended, or be a later version's
            state, pins, _ = read_saved(path).snapshot
            own = {(state.origin.location, pin) for pin in pins}
            if age >= KEPT and own <= seen:
                path.unlink()
            seen |= own


def _paths() -> list[Path]:
    """Newest first."""
    dated = []
    with suppress(OSError, RuntimeError):
        for path in folder().glob("session-*.json"):
            with suppress(OSError):  # another app may be clearing old ones
                dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def sessions(skipped: list[UserError] | None = None) -> Iterator[Saved]:
    """Newest first. Why each unreadable one was passed over is added to `skipped`."""
    for path in _paths():
        try:
            yield read_saved(path)
        except UserError as error:
            if skipped is not None:
                skipped.append(error)


def last_of(location: str = "", skipped: list[UserError] | None = None) -> Saved | None:
    """The last session on this data or, with no location, on any."""
    wanted = _identity(location)
    for saved in sessions(skipped):
        state = saved.snapshot.state
        if not location or (_identity(state.origin.location) == wanted and not saved.lesson):
            return saved
    return None


def _identity(location: str) -> str:
    path = anywhere(location)
    return os.path.realpath(path) if os.path.isabs(path) else path


def resume(location: str = "") -> tuple[Saved, str]:
    """The session for `--resume`, and a message if a later one had to be skipped."""
    skipped: list[UserError] = []
    saved = last_of(location, skipped)
    for error in skipped:
        if isinstance(error, NewerVersionError):
            raise UserError("The last session was saved by a newer regtui.", "Upgrade to resume it.")
    message = f"A damaged session was skipped. {skipped[0].message}" if skipped else ""
    if saved is None:
        subject = f" of {location}" if location else ""
        raise UserError(
            f"There is no saved session{subject} to resume. {message}".strip(),
            f"Start one with: regtui {location or 'DATA'}",
        )
    return saved, message


def recent(most: int = 8) -> list[Saved]:
    """Analyses to offer, newest first: `most` different ones, and then the older ones that have pins."""
    found: dict[object, Saved] = {}
    for saved in sessions():
        state, pins, _ = saved.snapshot
        gone = os.path.isabs(state.origin.location) and not _exists(state.origin.location)
        if not gone and (pins or len(found) < most):
            found.setdefault((state.origin.location, state.formula, pins), saved)
    return list(found.values())


def _exists(location: str) -> bool:
    return os.path.exists(location) or next(glob.iglob(location, recursive=True), None) is not None
