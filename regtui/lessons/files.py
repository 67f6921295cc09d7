"""The lesson file: read with every key checked, and written from pinned models. It holds data, never code."""

import glob
import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from regtui.data.origin import FRAME, STDIN, Origin, anywhere, relocated, within
from regtui.errors import UserError, suggestion
from regtui.lessons.steps import Lesson, Play, Slide, Step
from regtui.session.settings import READER, SETTINGS, STATE, Setting
from regtui.session.state import State
from regtui.session.table_settings import TableSettings
from regtui.views.registry import Options, find_view
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.redrawing import MOST_DRAWS, MOST_INTERVALS, Draws, Intervals

VERSIONS = (1, 2)
# In the order of a course.
BUNDLED = (
    "least-squares", "reading-a-fit", "rescaling", "residuals", "uncertainty", "adjustment", "dummies",
    "interactions", "regression-to-the-mean", "comparing-models", "overfitting", "fixed-effects",
)  # fmt: skip

# Each key's type. [kind] is a list of that kind, for which one alone may stand.
MODEL_KEYS: dict[str, Any] = {setting.keyword: str for setting in (*READER, *STATE)}
MODEL_KEYS |= dict.fromkeys(("data", "formula", "contrast", "label"), str)
MODEL_KEYS |= {"level": float, "skip": int, "max_rows": int, "drop_rows": [int]}
MODEL_KEYS |= {"let": [str], "na": [str], "stack": [str]}
SWITCHES = ("segments", "bands", "squares", "means", "raw")
SLIDE_KEYS = MODEL_KEYS | dict.fromkeys((*SWITCHES, "shuffle"), bool)
SLIDE_KEYS |= {"view": [str], "also": [dict], "cite": [dict], "x": str, "at": dict, "interval": str}
SLIDE_KEYS |= {"rows": int, "columns": [str], "bin_width": float, "draws": int}
SLIDE_KEYS |= {"keep": [str], "drop": [str], "stats": [str]}
SINCE_VERSION_2: dict[str, Any] = {"ask": str, "answer": str, "try": str, "reveal": dict}
STEP_KEYS = SLIDE_KEYS | SINCE_VERSION_2 | {"text": str, "knob": str}
LESSON_KEYS = MODEL_KEYS | {"version": int, "title": str, "summary": str, "step": [dict]}
KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
}

Keys = dict[str, Any]


def at_step(error: UserError, name: str, number: int) -> UserError:
    message = f"{os.path.basename(name)}, step {number}: {error.message}"
    return UserError(message, error.hint, text=error.text, span=error.span)


def read_lesson(name: str) -> Lesson:
    bundled = name in BUNDLED
    path = Path(__file__).with_name(f"{name}.toml") if bundled else Path(os.path.expanduser(name))
    if not os.path.isfile(path):
        raise UserError(f"There is no lesson or file named '{name}'.", suggestion(name, BUNDLED, "Lessons"))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}.", "A lesson is TOML in UTF-8.") from None
    if table.get("version") not in VERSIONS:
        raise UserError(
            f"{path.name} is not a lesson of version 1 or 2.",
            f"Its first line must be: version = {VERSIONS[-1]}. A higher version needs a newer regtui.",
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
    return Lesson(name, table.get("title") or path.stem, table.get("summary") or "", tuple(steps))


def _checked(table: Mapping[str, Any], keys: Mapping[str, Any]) -> Keys:
    """`false` takes back a setting of the model that would be inherited, and is kept as None."""
    checked: Keys = {}
    for key, value in table.items():
        if key not in keys:
            raise UserError(f"'{key}' has no meaning here.", suggestion(key, keys, "Keys"))
        if value is False and key in MODEL_KEYS:
            checked[key] = None
            continue
        if key == "let" and isinstance(value, dict):
            value = [f"`{name}` = {expression}" for name, expression in value.items()]
        many = isinstance(keys[key], list)
        kind = keys[key][0] if many else keys[key]
        values = value if many and isinstance(value, list) else [value]
        if any(type(each) is not kind and (kind, type(each)) != (float, int) for each in values):
            raise UserError(f"'{key}' must be {KINDS[kind]}{', or a list of such' if many else ''}.")
        checked[key] = values if many else value
    return checked


def _step(table: Keys, folder: Path | None) -> Step:
    text, ask, answer, invitation = (table.get(key, "").strip() for key in ("text", "ask", "answer", "try"))
    if table["version"] == 1 and (newer := next((key for key in SINCE_VERSION_2 if key in table), None)):
        raise UserError(f"'{newer}' belongs to version 2.", "Change the first line to: version = 2")
    if not (text or ask):
        raise UserError("It has no text.", 'Add text = "…".')
    if answer and not ask:
        raise UserError("It has an answer, but no question.", 'Add ask = "…".')
    if "reveal" in table and not answer:
        raise UserError("'reveal' goes with an answer, and there is none.", 'Add answer = "…".')
    slide = _slide(table, folder, answered=False)
    revealed = _slide(table | _checked(table.get("reveal", {}), SLIDE_KEYS), folder, answered=True)
    return Step(slide, revealed, text, ask, answer, invitation, table.get("knob", ""), table["version"] > 1)


def _slide(table: Keys, folder: Path | None, answered: bool) -> Slide:
    also, cited = (
        [table | {"label": ""} | _checked(other, MODEL_KEYS) for other in table.get(key, ())]
        for key in ("also", "cite")
    )
    models = [table, *also]
    labels = tuple(model.get("label") or model.get("formula") or "" for model in models)
    options = Options(
        x=table.get("x", ""),
        folded=True,
        at=tuple((name, str(value)) for name, value in table.get("at", {}).items()),
        interval=table.get("interval", ""),
        labels=labels if any(model.get("label") for model in models) else (),
        table=TableSettings(
            keep=tuple(table.get("keep", ())),
            drop=tuple(table.get("drop", ())),
            stats=tuple(table["stats"]) if "stats" in table else None,
        ),
        bin_width=table.get("bin_width"),
        **{switch: table.get(switch, False) for switch in SWITCHES},
    )
    views = tuple(find_view(view).name for view in table.get("view") or ["summary"])
    state = _state(table, folder)
    return Slide(
        state,
        tuple(_state(model, folder) for model in also),
        tuple(_state(model, folder) for model in cited),
        views,
        options,
        _play(table, views, state, answered),
        table.get("rows", 0),
        tuple(table.get("columns", ())),
    )


def _play(table: Keys, views: Sequence[str], state: State, answered: bool) -> Play | None:
    draws, most = table.get("draws"), MOST_INTERVALS if "coverage" in views else MOST_DRAWS
    if draws is not None and not 0 <= draws <= most:
        raise UserError(f"'draws' must be from 0 to {most:,}.")
    if "guess" in views and table["version"] == 1 and state.formula.partition("~")[2].strip() != "1":
        return Guess(height=0, changed="slope", tried=(0, 0), pinned=True)
    if "guess" in views:
        return Guess(revealed=answered)
    if "coverage" in views and table["version"] > 1:
        return Intervals(draws or 1)
    if draws is None and not table.get("shuffle"):
        return None
    if "fit" not in views:
        raise UserError("'draws' and 'shuffle' go with the views fit and coverage.", 'Add view = "fit".')
    return Draws(draws or 0, table.get("shuffle", False))


def _state(table: Keys, folder: Path | None) -> State:
    location = table.get("data")
    if not location or location in (STDIN, FRAME):
        raise UserError("It names no data.", 'Add data = "cars", or a path from the lesson\'s folder.')
    origin = Origin(_located(location, folder) if folder else location, **_fields(table, READER))
    texts: Keys = {key: table.get(key) or "" for key in ("formula", "contrast", "label")}
    return State(origin, **texts, **_fields(table, STATE))


def _located(location: str, folder: Path) -> str:
    """A file beside the lesson comes first, even before a dataset of the same name."""
    if os.path.isfile(folder / location):
        return str(folder / location)

    def beside(path: str) -> str:
        near = within(str(folder), path)
        return near if os.path.exists(near) or glob.glob(near) else path

    return relocated(location, beside)


def _fields(table: Keys, group: Sequence[Setting]) -> Keys:
    """Each of these settings that is given, checked as on the command line, under the name of its field."""
    fields: Keys = {}
    for setting in group:
        value = table.get(setting.keyword)
        if value is None or value == "":
            continue
        if setting.keyword == "let":
            fields["let"] = tuple(map(setting.read, value))
        elif setting.keyword == "drop_rows":
            fields["excluded"] = setting.read(",".join(map(str, value)))
        else:
            fields[setting.field] = tuple(value) if isinstance(value, list) else setting.checked(value)
    return fields


def _entry(state: State) -> Keys:
    """The keys that describe a model, less those that have their usual value."""
    origin = state.origin
    entry: Keys = {"data": "data.csv" if origin.location in (STDIN, FRAME) else anywhere(origin.location)}
    entry |= {key: getattr(state, key) for key in ("formula", "contrast", "label") if getattr(state, key)}
    for holder, usual, group in (state, State(origin), STATE), (origin, Origin(""), READER):
        for setting in group:
            if (value := getattr(holder, setting.field)) != getattr(usual, setting.field):
                entry[setting.keyword] = sorted(value) if isinstance(value, frozenset) else value
    if state.let:
        entry["let"] = SETTINGS["let"].write(state.let)
    return entry


def lesson_text(models: Sequence[State]) -> str:
    """A lesson to edit: a step for each model, and then their comparison."""
    import tomli_w

    entries = [_entry(state) for state in models]
    steps = []
    for entry in entries:
        text = "On {nobs} rows, this model explains {r.squared:%} of the variation."
        steps.append(entry | {"view": "tidy", "text": "A fit for each group." if "each" in entry else text})
    together = [entry for entry in entries if "each" not in entry]
    if len(together) > 1:
        # The later models would inherit from the first whatever they leave unsaid.
        first, *later = together
        also = [dict.fromkeys(first, False) | entry for entry in later]
        steps.append(first | {"view": "compare", "text": "The models side by side.", "also": also})
    head = tomli_w.dumps({"version": VERSIONS[-1], "title": "My lesson"})
    # One table at a time, or short steps would be squeezed onto a line each, which is hard to edit.
    body = (tomli_w.dumps(step).replace("\n[[also]]\n", "\n[[step.also]]\n") for step in steps)
    return "\n[[step]]\n".join([head, *body])
