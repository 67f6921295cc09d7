"""The lesson file: read with every key checked, and written from pinned models. It holds data, never code."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regtui.data.origin import FRAME, STDIN, Origin, anywhere
from regtui.errors import UserError, suggestion
from regtui.session.state import State
from regtui.views.registry import Options, find_view

VERSION = 1
# In the order of a course.
BUNDLED = (
    "least-squares", "reading-a-fit", "rescaling", "residuals", "uncertainty",
    "adjustment", "dummies", "interactions", "regression-to-the-mean", "comparing-models",
)  # fmt: skip

READER = ("sep", "decimal", "encoding", "sheet")
SETTINGS = ("formula", "where", "weights", "se", "by", "contrast")
# Each key's type. [kind] is a list of that kind, for which one alone may stand.
MODEL_KEYS: dict[str, Any] = dict.fromkeys(("data", *READER, *SETTINGS, "label"), str)
MODEL_KEYS |= {"level": float, "drop_rows": [int]}
STEP_KEYS = MODEL_KEYS | dict.fromkeys(("text", "x", "knob", "interval"), str)
STEP_KEYS |= {"view": [str], "also": [dict], "cite": [dict], "at": dict, "segments": bool, "bands": bool}
STEP_KEYS |= {"rows": int, "columns": [str]}
LESSON_KEYS = MODEL_KEYS | {"version": int, "title": str, "summary": str, "step": [dict]}
KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a decimal",
    bool: "true or false",
    dict: "a table",
}


@dataclass(frozen=True)
class Step:
    state: State
    others: tuple[State, ...]  # shown beside it
    cited: tuple[State, ...]  # only for the sentences
    views: tuple[str, ...]
    options: Options
    text: str
    knob: str  # the setting of a simulation that + and - change
    rows: int  # how many rows of a table to show; 0 for all
    columns: tuple[str, ...]  # which, after its first, where the table has them all


@dataclass(frozen=True)
class Lesson:
    name: str  # or a path
    title: str
    summary: str
    steps: tuple[Step, ...]


def at_step(error: UserError, name: str, number: int) -> UserError:
    message = f"{os.path.basename(name)}, step {number}: {error.message}"
    return UserError(message, error.hint, text=error.text, span=error.span)


def read_lesson(name: str) -> Lesson:
    bundled = name in BUNDLED
    path = Path(__file__).with_name(f"{name}.toml") if bundled else Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"There is no lesson or file named '{name}'.", suggestion(name, BUNDLED, "Lessons"))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}.", "A lesson is TOML in UTF-8.") from None
    if table.get("version") != VERSION:
        raise UserError(
            f"{path.name} is not a lesson of version {VERSION}.",
            f"Its first line must be: version = {VERSION}. A higher version needs a newer regtui.",
        )
    table = _checked(table, LESSON_KEYS)
    if not table.get("step"):
        raise UserError(f"{path.name} has no steps.", "Begin each with a line [[step]].")
    steps = []
    for number, entry in enumerate(table["step"], 1):
        try:
            steps.append(_step(table | _checked(entry, STEP_KEYS), None if bundled else path.parent))
        except UserError as error:
            raise at_step(error, name, number) from None
    return Lesson(name, table.get("title", path.stem), table.get("summary", ""), tuple(steps))


def _checked(table: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    checked = {}
    for key, value in table.items():
        if key not in keys:
            raise UserError(f"'{key}' has no meaning here.", suggestion(key, keys, "Keys"))
        many = isinstance(keys[key], list)
        kind = keys[key][0] if many else keys[key]
        values = value if many and isinstance(value, list) else [value]
        if any(type(each) is not kind for each in values):
            raise UserError(f"'{key}' must be {KINDS[kind]}{', or a list of such' * many}.")
        checked[key] = values if many else value
    return checked


def _step(table: dict[str, Any], folder: Path | None) -> Step:
    if not table.get("text", "").strip():
        raise UserError("It has no text.", 'Add text = "…".')
    also, cited = (
        [table | {"label": ""} | _checked(other, MODEL_KEYS) for other in table.get(key, ())]
        for key in ("also", "cite")
    )
    models = [table, *also]
    labels = tuple(model.get("label") or model.get("formula", "") for model in models)
    options = Options(
        x=table.get("x", ""),
        segments=table.get("segments", False),
        bands=table.get("bands", False),
        folded=True,
        at=tuple((name, str(value)) for name, value in table.get("at", {}).items()),
        interval=table.get("interval", ""),
        labels=labels if any(model.get("label") for model in models) else (),
    )
    views = tuple(find_view(view).name for view in table.get("view") or ["summary"])
    return Step(
        _state(table, folder),
        tuple(_state(model, folder) for model in also),
        tuple(_state(model, folder) for model in cited),
        views,
        options,
        table["text"],
        table.get("knob", ""),
        table.get("rows", 0),
        tuple(table.get("columns", ())),
    )


def _state(table: Mapping[str, Any], folder: Path | None) -> State:
    location = table.get("data", "")
    if location in ("", STDIN, FRAME):
        raise UserError("It names no data.", 'Add data = "cars", or a path from the lesson\'s folder.')
    if folder and os.path.isfile(folder / location):
        location = str(folder / location)
    state = State(
        Origin(location, **{key: table[key] for key in READER if key in table}),
        **{key: table[key] for key in (*SETTINGS, "level") if key in table},
    )
    return replace(state, excluded=frozenset(table.get("drop_rows", ())))


def lesson_text(models: Sequence[State]) -> str:
    """A lesson to edit: a step for each model, and then their comparison."""
    import tomli_w

    def entry(state: State) -> dict[str, Any]:
        location = "data.csv" if state.origin.location in (STDIN, FRAME) else anywhere(state.origin.location)
        chosen = {key: getattr(state, key) for key in (*SETTINGS, "level")}
        chosen = {key: value for key, value in chosen.items() if value != getattr(State, key)}
        chosen |= {key: getattr(state.origin, key) for key in READER} | {"drop_rows": sorted(state.excluded)}
        return {"data": location} | {key: value for key, value in chosen.items() if value}

    text = "On {nobs} rows, this model explains {r.squared:%} of the variation."
    entries = [entry(state) for state in models]
    steps = [model | {"view": "tidy", "text": text} for model in entries]
    if len(entries) > 1:
        # The later models would inherit from the first whatever they leave unsaid.
        blank = {key: getattr(State, key, [] if key == "drop_rows" else "") for key in entries[0]}
        also = [blank | model for model in entries[1:]]
        steps.append(entries[0] | {"view": "compare", "text": "The models side by side.", "also": also})
    head = tomli_w.dumps({"version": VERSION, "title": "My lesson"})
    # One table at a time, or short steps would be squeezed onto a line each, which is hard to edit.
    body = (tomli_w.dumps(step).replace("\n[[also]]\n", "\n[[step.also]]\n") for step in steps)
    return "\n[[step]]\n".join([head, *body])
