"""What Tab offers: columns, functions, a column's values after a comparison, coefficients, and paths."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from regtui.data.columns import Categories, Numbers, distinct
from regtui.formula.functions.catalogue import NAMES
from regtui.formula.syntax import Name, quote, unquote
from regtui.formula.values import collation
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.replies import Completion
from regtui.tui.ui_state import UiState
from regtui.views.explorer.variables import some_of

MOST_VALUES, FEW_NUMBERS, LOOK_BACK = 5_000, 40, 400
COMPARISON = re.compile(
    r"""(?P<name>`[^`]+`|[\w.]+) \s*
    (?: [=!]= | (?:%in%|\bin\b) \s* (?:c\(|\[) (?:\s*(?:"[^"]*"|'[^']*'|[\w.]+)\s*,)* ) \s*
    (?P<value>"[^"]*|'[^']*|[\w.]*) $""",
    re.VERBOSE,
)


def values_of(workspace: Workspace, data: State, name: str) -> list[tuple[str, str]]:
    """Each value as it reads, and as it must be typed."""
    column = some_of(workspace.analyse(data), [name])[name]
    if isinstance(column, Categories):
        return [(level, quote(level, '"')) for level in sorted(column.levels[:MOST_VALUES], key=collation)]
    if not isinstance(column, Numbers) or len(distinct(column.values[:1000])[0]) > FEW_NUMBERS:
        return []
    numbers = Numbers(distinct(column.values)[0][:MOST_VALUES], column.kind)
    texts = map(numbers.text, range(len(numbers)))
    return [(text, quote(text, '"') if column.kind == "date" else text) for text in texts]


def _starting(start: int, typed: str, pairs: Iterable[tuple[str, str]]) -> Completion:
    """Those that match in case come first."""
    found = [pair for pair in pairs if pair[0].casefold().startswith(typed.casefold())]
    found.sort(key=lambda pair: not pair[0].startswith(typed))
    return Completion(start, tuple(dict.fromkeys(written for _, written in found)))


async def expressions(ui: UiState, text: str) -> Completion:
    names = await ui.names()
    near = max(0, len(text) - LOOK_BACK)
    if match := COMPARISON.search(text, near):
        name = unquote(match["name"]) if match["name"][0] == "`" else match["name"]
        if name in names:
            values = await ui.quick(values_of, jobs.data_of(ui.state), name)
            found = _starting(match.start("value"), match["value"].lstrip("\"'"), values)
            if found.choices:
                return found
    if text.count("`") % 2:
        start = text.rindex("`")
        word, functions = text[start + 1 :], []
    elif text.endswith(("`", ")")):  # an operator must come first
        return Completion()
    else:
        word = re.split(r"[^\w.]", text[near:])[-1]
        start, functions = len(text) - len(word), sorted(NAMES, key=len) if word else []
    return _starting(start, word, [*((n, str(Name(n))) for n in names), *((f, f + "(") for f in functions)])


async def columns(ui: UiState, text: str) -> Completion:
    return Completion(0, tuple(name for name in await ui.names() if text.casefold() in name.casefold()))


async def coefficients(ui: UiState, text: str) -> Completion:
    word = re.split(r"[\s=;+*/-]", text)[-1]
    names = await ui.need(jobs.coefficient_names, ui.state.model)
    return _starting(len(text) - len(word), word, zip(names, names, strict=True))


async def paths(text: str) -> Completion:
    return paths_from(text)


def paths_from(text: str) -> Completion:
    folder, typed = os.path.split(text)
    names = []
    with suppress(OSError, ValueError), os.scandir(os.path.expanduser(folder or ".")) as entries:
        for entry in entries:
            if entry.name.startswith(typed) and (typed or not entry.name.startswith(".")):
                names.append(f"{entry.name}/" if entry.is_dir() else entry.name)
    return Completion(len(text) - len(typed), tuple(sorted(names)))
