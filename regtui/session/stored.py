"""The one format of saved work: a session in the user's state folder, or a NAME.regtui file to hand over.

It is JSON, and holds paths, formulas and row numbers but no data. Whatever has its default value is left out.
Version 1 had fewer fields, so the same reader opens it.
"""

import json
import os
from dataclasses import fields, replace
from functools import lru_cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

from regtui.data.datasets import DATASETS
from regtui.data.origin import FRAME, Origin, relocated, within
from regtui.errors import UserError, suggestion
from regtui.session.history import History, Snapshot
from regtui.session.settings import SETTINGS
from regtui.session.state import State
from regtui.session.table_settings import TableSettings

VERSION = 2
SUFFIX = ".regtui"
LARGEST = 64 * 2**20  # bytes


class Saved(NamedTuple):
    snapshot: Snapshot
    lesson: str = ""
    step: int = 0
    tab: str = ""
    undo: tuple[Snapshot, ...] = ()
    redo: tuple[Snapshot, ...] = ()
    seed: int | None = None  # of a lesson's simulated data

    @property
    def history(self) -> History:
        return History(self.snapshot, self.undo, self.redo)

    def with_history(self, history: History) -> "Saved":
        return self._replace(snapshot=history.now, undo=history.past, redo=history.future)


class NewerVersionError(UserError):
    """Unlike a damaged file, this is work that an upgrade would open."""


def is_analysis(location: str) -> bool:
    return location.lower().endswith(SUFFIX)


def with_suffix(name: str) -> str:
    return name if is_analysis(name) else name + SUFFIX


def analysis_text(snapshot: Snapshot, path: str) -> bytes:
    """What to save at `path`. The data's path is relative to it, so that the two can move together."""
    folder = os.path.dirname(os.path.realpath(os.path.expanduser(path)))

    def relative(data: str) -> str:
        parent, name = os.path.split(os.path.abspath(data))
        found = os.path.relpath(os.path.join(os.path.realpath(parent), name), folder)
        return os.path.join(".", found) if found in DATASETS or found.startswith("-") else found

    def moved(state: State) -> State:
        if state.origin.location == FRAME:
            raise UserError(
                "A saved analysis names its data's file, and this model was fitted to a DataFrame.",
                "Save the DataFrame to a file, and open that.",
            )
        return at(state, relocated(state.origin.location, relative))

    return dumps(Saved(snapshot.map(moved)), indent=2)


def at(state: State, location: str) -> State:
    return replace(state, origin=replace(state.origin, location=location))


def dumps(saved: Saved, indent: int | None = None) -> bytes:
    record: dict[str, Any] = {
        "version": VERSION,
        **_snapshot_record(saved.snapshot),
        "lesson": saved.lesson,
        "step": saved.step,
        "tab": saved.tab,
        "undo": [_snapshot_record(each) for each in saved.undo],
        "redo": [_snapshot_record(each) for each in saved.redo],
    }
    record = _without_blanks(record)
    if saved.seed is not None:
        record["seed"] = saved.seed
    text = json.dumps(record, indent=indent, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 holds lone surrogates, and this writes each as JSON's own escape.
    return text.encode("utf-8", "backslashreplace")


@lru_cache(512)  # a session is saved after every key, and all but one step of its history is as it was
def _snapshot_record(snapshot: Snapshot) -> dict[str, Any]:
    pins = [_record(pin) for pin in snapshot.pins]
    return _without_blanks({"state": _record(snapshot.state), "pins": pins, "table": _record(snapshot.table)})


def _without_blanks(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value}


def _record(settings: State | Origin | TableSettings) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if isinstance(value, Origin):
            record[field.name] = _record(value)
        elif value != field.default:
            record[field.name] = sorted(value) if isinstance(value, frozenset) else value
    return record


def read_saved(path: str | os.PathLike[str]) -> Saved:
    """The work in this file, with its paths taken from the file's own folder."""
    path = os.path.expanduser(path)
    name, folder = os.path.basename(path), os.path.dirname(os.path.realpath(path))
    try:
        with open(path, "rb") as file:
            saved = _saved(json.loads(file.read(LARGEST)), name)
    except FileNotFoundError:
        raise UserError(f"There is no saved analysis named '{path}'.", "Check its name and folder.") from None
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{name} is damaged, or is not a saved analysis: {error}.",
            "Mend it in an editor, or save it again.",
        ) from None

    def found(state: State) -> State:
        if state.origin.location in DATASETS:
            return state
        return at(state, relocated(state.origin.location, lambda data: within(folder, data)))

    return saved.with_history(saved.history.map(found))


def _saved(record: Any, name: str) -> Saved:
    version = _field(record, "version", int, 0)
    if version > VERSION:
        raise NewerVersionError(f"{name} was saved by a newer regtui.", "Upgrade to open it.")
    if version < 1:
        raise ValueError("it has no version")
    return Saved(
        _snapshot(record),
        _field(record, "lesson", str, ""),
        _field(record, "step", int, 0),
        _field(record, "tab", str, ""),
        tuple(map(_snapshot, _field(record, "undo", list, []))),
        tuple(map(_snapshot, _field(record, "redo", list, []))),
        _field(record, "seed", int | None, None),
    )


def _snapshot(record: Any) -> Snapshot:
    return Snapshot(
        _built(State, _field(record, "state", dict, {})),
        tuple(_built(State, pin) for pin in _field(record, "pins", list, [])),
        _built(TableSettings, _field(record, "table", dict, {})),
    )


def _field(record: Any, name: str, kind: Any, default: Any) -> Any:
    if not isinstance(record, dict):
        raise ValueError(f"it has no {name}")
    return _typed(record.get(name, default), kind, name)


def _built(kind: Any, record: Any) -> Any:
    """A State, an Origin or TableSettings. A person may have edited the file, so every field is checked."""
    types = {field.name: field.type for field in fields(kind)}
    for name in _typed(record, dict, "a model"):
        if name not in types:
            raise ValueError(
                f"there is no setting '{name}' ({suggestion(name, types, 'Settings').rstrip('.')})"
            )
    first = next(iter(types))
    if kind is not TableSettings and first not in record:
        raise ValueError(f"a model has no {first}")
    values = {name: _typed(value, types[name], name) for name, value in record.items()}
    for setting in SETTINGS.values():
        if isinstance(value := values.get(setting.field), str | int | float) and setting.metavar:
            try:
                setting.checked(value)
            except UserError as error:
                raise ValueError(f"in '{setting.field}', {error.message.rstrip('.')}") from None
    return kind(**values)


def _typed(value: Any, kind: Any, name: str) -> Any:
    """A value from JSON, as the type that its field declares."""
    container, parts = get_origin(kind), get_args(kind)
    if kind is Origin:
        return _built(Origin, value)
    if container is UnionType:
        return None if value is None else _typed(value, next(p for p in parts if p is not NoneType), name)
    if container and isinstance(value, list):
        if container is frozenset or parts[-1] is Ellipsis:
            return container(_typed(item, parts[0], name) for item in value)
        if len(value) == len(parts):
            return tuple(_typed(item, part, name) for item, part in zip(value, parts, strict=True))
    if type(value) is kind:
        return value
    raise ValueError(f"'{name}' cannot be {json.dumps(value)[:40]}")
