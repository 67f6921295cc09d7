"""What Tab offers: columns, functions, a column's values after a comparison, coefficients, and paths."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from regtui.data.columns import Categories, Numbers
from regtui.data.origin import Origin
from regtui.formula.functions.catalogue import FUNCTIONS
from regtui.formula.syntax import Name, quote, unquote
from regtui.formula.values import collation, distinct
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.context import Context
from regtui.tui.desk import Completion

MOST_VALUES, FEW_NUMBERS, LOOK_BACK = 5_000, 40, 400
COMPARISON = re.compile(
    r"""(?P<name>`[^`]+`|[\w.]+) \s*
    (?: [=!]= | (?:%in%|\bin\b) \s* (?:c\(|\[) (?:\s*(?:"[^"]*"|'[^']*'|[\w.]+)\s*,)* ) \s*
    (?P<value>"[^"]*|'[^']*|[\w.]*) $""",
    re.VERBOSE,
)


def values_of(workspace: Workspace, origin: Origin, name: str) -> list[tuple[str, str]]:
    """Each value as it reads, and as it must be typed."""
    column = workspace.store(origin).source.column(name)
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


def expressions(ctx: Context, text: str) -> Completion:
    near = max(0, len(text) - LOOK_BACK)
    if match := COMPARISON.search(text, near):
        name = unquote(match["name"]) if match["name"][0] == "`" else match["name"]
        if name in ctx.names:
            values = ctx.need(values_of, ctx.desk.state.origin, name)
            found = _starting(match.start("value"), match["value"].lstrip("\"'"), values)
            if found.choices:
                return found
    quoting = text.count("`") % 2
    start = text.rindex("`") if quoting else len(text) - len(re.split(r"[^\w.]", text[near:])[-1])
    word = text[start + quoting :]
    functions = sorted((name for name in FUNCTIONS if word and not quoting), key=len)
    return _starting(
        start, word, [*((n, str(Name(n))) for n in ctx.names), *((f, f + "(") for f in functions)]
    )


def columns(ctx: Context, text: str) -> Completion:
    return Completion(0, tuple(name for name in ctx.names if text.casefold() in name.casefold()))


def coefficients(ctx: Context, text: str) -> Completion:
    word = re.split(r"[\s=;+*/-]", text)[-1]
    names = ctx.need(jobs.coefficient_names, ctx.desk.state.model)
    return _starting(len(text) - len(word), word, zip(names, names, strict=True))


def paths(ctx: Context, text: str) -> Completion:
    folder, typed = os.path.split(text)
    names: list[str] = []
    with suppress(OSError, ValueError), os.scandir(os.path.expanduser(folder or ".")) as entries:
        names = sorted(entry.name + "/" * entry.is_dir() for entry in entries if entry.name.startswith(typed))
    return Completion(len(text) - len(typed), tuple(name for name in names if typed or name[0] != "."))
