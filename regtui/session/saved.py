"""Sessions on disk, for `--resume`. Each running app has a file of its own, so two never collide."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from regtui.data.origin import FRAME, Origin, anywhere
from regtui.errors import UserError
from regtui.session.history import Snapshot
from regtui.session.state import State

VERSION = 1
KEPT = 30


class Saved(NamedTuple):
    snapshot: Snapshot
    lesson: str = ""
    step: int = 0


def folder() -> Path:
    return user_state_path("regtui")


class Saver:
    def __init__(self) -> None:
        self._name = f"session-{time.time_ns()}-{os.getpid()}.json"
        self._last: Saved | None = None

    def save(self, saved: Saved) -> None:
        """Quietly does nothing where the folder cannot be written."""
        state, pins, _ = saved.snapshot
        worthless = self._last is None and not (pins or state != State(state.origin))
        if saved == self._last or worthless or state.origin.location in ("", FRAME):
            return
        first, self._last = self._last is None, saved
        record = {
            "version": VERSION,
            "state": _record(state),
            "pins": [_record(pin) for pin in pins if pin.origin.location != FRAME],
            "lesson": anywhere(saved.lesson),
            "step": saved.step,
        }
        with suppress(OSError, RuntimeError):
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = folder() / f"{self._name}.part"
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                json.dump(record, file, indent=1)
            draft.replace(folder() / self._name)
            for old in _files()[KEPT:] if first else ():
                old.unlink()


def latest() -> Saved:
    for path in _files():
        if saved := _read(path):
            return saved
    raise UserError("There is no saved session to resume.", "Start one with: regtui DATA")


def recent_files() -> list[Origin]:
    origins = []
    for path in _files():
        with suppress(UserError):
            origins += [saved.snapshot.state.origin] if (saved := _read(path)) else []
    return [
        origin
        for origin in dict.fromkeys(origins)
        if os.path.isabs(origin.location) and os.path.isfile(origin.location)
    ]


def _files() -> list[Path]:
    """Newest first."""
    dated = []
    with suppress(OSError, RuntimeError):
        for path in folder().glob("session-*.json"):
            with suppress(OSError):  # another app may be clearing old ones
                dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def _record(state: State) -> dict[str, Any]:
    origin = replace(state.origin, location=anywhere(state.origin.location))
    return asdict(replace(state, origin=origin)) | {"excluded": sorted(state.excluded)}


def _state(record: dict[str, Any]) -> State:
    parts: dict[str, Any] = {
        "origin": Origin(
            **record["origin"] | {key: tuple(record["origin"].get(key, ())) for key in ("na", "stack")}
        ),
        "excluded": frozenset(record["excluded"]),
        "let": tuple(map(tuple, record.get("let", ()))),
    }
    return State(**record | parts)


def _read(path: Path) -> Saved | None:
    """None if the file is damaged."""
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise UserError("The last session was saved by a newer regtui.", "Upgrade to resume it.")
        snapshot = Snapshot(_state(record["state"]), tuple(map(_state, record["pins"])))
        return Saved(snapshot, record["lesson"], record["step"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
