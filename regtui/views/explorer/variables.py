"""The list of variables: what each holds, its role, and what it would add to the model."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn
from regtui.errors import UserError, listing
from regtui.formula.derived import columns as derived
from regtui.formula.terms import Formula
from regtui.model.inference.comparison import aic_gain
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.naming import value_text
from regtui.views.registry import VIEWS, Options
from regtui.work import checkpoint, report

MOST_BARS, FEW_VALUES = 15, 6
KINDS = {"number": "#", "logical": "T/F", "date": "date"}


def some_of(analysis: Analysis, names: Sequence[str]) -> dict[str, Column]:
    """These columns whole or, if the data stays on disk, in enough rows to show what they hold."""
    source = analysis.source
    if not source.streamed:
        source.load(names)
        return {name: source.column(name) for name in names}
    keys = {name: ("some of", analysis.selection.derived, name) for name in names}
    found = {name: analysis.store.find(key) for name, key in keys.items()}
    if unread := [name for name, column in found.items() if column is None]:
        batch = source.glimpse(unread)
        found |= {name: analysis.store.keep(keys[name], partial(batch.column, name)) for name in unread}
    return found


def kinds(analysis: Analysis, names: Sequence[str]) -> dict[str, str]:
    """In a few characters: # for numbers, or how many levels."""
    found = {}
    for name, column in some_of(analysis, names).items():
        made = name in dict(analysis.state.let)  # it may keep levels that no row has
        if not isinstance(column, Categories):
            found[name] = "?" if isinstance(column, MixedColumn) else KINDS[column.kind]
        elif analysis.source.streamed:
            found[name] = "text"
        else:
            levels = np.count_nonzero(np.bincount(column.codes + 1)[1:]) if made else len(column.levels)
            found[name] = str(levels) if levels < 1000 else "999+"
    return found


def roles(formula: Formula) -> dict[str, str]:
    """y for the response, + for a predictor, and | for an absorbed effect."""
    found = {name: "+" for variable in (*formula.variables, *formula.offsets) for name in variable.roots}
    found |= {name: "|" for variable in formula.absorbed for name in variable.roots if name not in found}
    return found | dict.fromkeys(formula.response.roots, "y")


def about_variable(analysis: Analysis, name: str) -> str:
    column, source = some_of(analysis, [name])[name], analysis.source
    parts = [f"{label}." for label in [source.variable_label(name)] if label]
    parts += [f"Made as {text}." for made, text in analysis.state.let if made == name]
    if isinstance(column, Categories):
        parts.append(f"Text, with the levels {listing(column.levels, 5)}.")
    elif isinstance(column, MixedColumn):
        parts.append("Numbers, with some stray text.")
    else:
        parts.append({"number": "Numbers.", "logical": "True or false.", "date": "Dates."}[column.kind])
    role = ""
    with suppress(UserError):
        role = roles(analysis.formula).get(name, "")
    places = {
        "y": "the response",
        "+": "a predictor",
        "|": "absorbed as fixed effects",
        "": "not in the model",
    }
    return " ".join([*parts, f"It is {places[role]}."])


def column_preview(analysis: Analysis, name: str, expression: str) -> str:
    column = derived.preview(analysis.source, name, expression)
    texts = [value_text(column, row) for row in range(len(column))]
    values = f"{', '.join(texts[:8])}, …"
    if len(times := Counter(texts)) <= FEW_VALUES:
        values = f"{', '.join(f'{text} ({n})' for text, n in times.items())} in the first {len(texts)} rows"
    replaced = " (in place of the column of that name)" if analysis.source.has(name) else ""
    return f"{name}{replaced}: {values}"


def glimpse(analysis: Analysis, options: Options) -> list[Block]:
    """One column, before there is a model: its histogram, or for text of many values, some of them."""
    column = some_of(analysis, [options.x])[options.x]
    if isinstance(column, Categories) and len(column.levels) > MOST_BARS:
        some = ", ".join(level[:30] for level in column.levels[: 4 * MOST_BARS])
        number = f"{'at least ' if analysis.source.streamed else ''}{len(column.levels):,}"
        heading = Prose(f"{options.x}: text with {number} different values", "heading")
        return [
            heading,
            Prose(some if len(column.levels) <= 4 * MOST_BARS else f"{some}, …", "quiet", tight=True),
        ]
    return VIEWS["histogram"](analysis, options)


def aic_gains(analysis: Analysis, names: Sequence[str]) -> dict[str, float]:
    """For each of these columns but the response."""
    if analysis.state.each or analysis.model.perfect:  # a perfect fit has no AIC
        return {}
    if not analysis.source.streamed:
        analysis.source.load(names)  # in one pass, not one for each
    found = {}
    for done, name in enumerate(names):
        checkpoint()
        if name not in analysis.formula.response.roots:
            found[name] = analysis.model.remember(("AIC gain", name), partial(aic_gain, name))
        report(done + 1, len(names), "Trying each")
    return found
