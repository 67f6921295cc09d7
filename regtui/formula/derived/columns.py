"""Columns that are worked out from others, and look like the data's own: named columns, and lags.

Each named column is a layer over the Source below it, so it can use those before it, or replace one.
"""

from collections.abc import Sequence

from regtui.data.columns import Column, Mask
from regtui.data.source import Source
from regtui.data.table import HEAD_ROWS
from regtui.errors import UserError
from regtui.formula.derived.layers import Lagged, Layer, Named, Teachers, check_names, column_of
from regtui.formula.derived.timeline import Timeline
from regtui.formula.evaluate import CONSTANTS
from regtui.formula.learning import learn, learners
from regtui.formula.naming import expression_in
from regtui.formula.syntax import Node

MOST_NAMED = 100


def with_columns(
    source: Source, let: Sequence[tuple[str, str]], time: str = "", unit: str = "", counts: str = ""
) -> Source:
    """The Source with these named columns, and with any lag, lead or difference if there is a time."""
    if len(let) > MOST_NAMED:
        raise UserError(f"There are {len(let):,} named columns, and the limit is {MOST_NAMED}.")
    if unit.strip() and not time.strip():
        raise UserError("--unit says whose rows follow each other in time, so it needs --time too.")
    for name, text in let:
        below = Lagged(source, time, unit) if time.strip() else source
        source = Named(below, name, text, teachers=Teachers(counts=_counts_so_far(counts, below)))
    if time.strip():
        source = Lagged(source, time, unit)
        for text in filter(str.strip, (time, unit)):
            check_names(expression_in(text, source), source)
    return source


def _counts_so_far(text: str, source: Source) -> Node | None:
    """None if there are no counts, or they need a named column that is still to come."""
    if not text.strip():
        return None
    node = expression_in(text, source)
    return (
        node
        if all(source.has(name) or name in CONSTANTS for name in node.names) and not learners([node])
        else None
    )


def like(fitted: Source, new: Source) -> Source:
    """New rows with the fit's named columns, which keep what they learned, unless the rows give them."""
    if not isinstance(fitted, Layer):
        return new
    below = like(fitted.below, new)
    if isinstance(fitted, Lagged):
        return Lagged(below, fitted.time, fitted.unit)
    assert isinstance(fitted, Named)
    given = new.has(fitted.column_name) and not fitted.replaces
    if given or not all(map(below.has, fitted.inputs(fitted.column_name))):
        return below
    return Named(below, fitted.column_name, fitted.text, fitted.memory())


def relearned(source: Source, rows: Mask) -> Source:
    """The same columns in every row, but they learn only from these: the rows of a fold's training set."""
    if not isinstance(source, Layer):
        return source
    below = relearned(source.below, rows)
    if isinstance(source, Named):
        return Named(below, source.column_name, source.text, teachers=Teachers(rows, source.teachers.counts))
    assert isinstance(source, Lagged)
    return Lagged(below, source.time, source.unit)


def inputs(source: Source, name: str) -> list[str]:
    """The columns of the data itself that this one is made from."""
    if not isinstance(source, Layer):
        return [name]
    needed = source.inputs(name) if source.makes(name) else [name]
    return list(dict.fromkeys(raw for each in needed for raw in inputs(source.below, each)))


def learns(source: Source, name: str) -> bool:
    """Whether a named column's value in one row depends on what it learned from others."""
    if not isinstance(source, Layer):
        return False
    if isinstance(source, Named) and source.makes(name) and learners([source.node]):
        return True
    return any(learns(source.below, each) for each in (source.inputs(name) if source.makes(name) else [name]))


def layers(source: Source) -> list["Layer"]:
    """From the bottom up."""
    return [*layers(source.below), source] if isinstance(source, Layer) else []


def timeline_of(source: Source) -> Timeline | None:
    """The order of the rows, if `with_columns` was given a time."""
    return source.timeline if isinstance(source, Lagged) else None


def preview(source: Source, name: str, text: str) -> Column:
    """The first values that a named column would have. On long data it learns from a glimpse only."""
    named = Named(source, name, text)
    needed = named.inputs(name)
    rows = source.glimpse(needed) if source.streamed else source.whole(needed)
    head = rows.take(slice(HEAD_ROWS))
    return column_of(named.node, head, learn([named.node], head, lambda reducer: reducer.map(rows)))
