"""Functions that sort rows into groups, and choose the order and the names of the levels."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from regtui.data.columns import Categories, Doubtful, Numbers, Vector
from regtui.errors import UserError, suggestion
from regtui.formula.values import (
    FALSE,
    TRUE,
    Learn,
    Value,
    as_categories,
    as_column,
    as_float,
    as_items,
    as_numbers,
    as_text,
    as_whole,
    is_constant,
    present,
    recode,
    relabel,
    reorder,
    settled,
)

MAX_INTERVALS = 200


def ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth = as_numbers(test).values
    if not isinstance(yes, str | Categories) and not isinstance(no, str | Categories):
        # A doubtful cell matters only where its branch is taken.
        a, b = (
            branch.numbers
            if isinstance(branch, Doubtful) and not (branch.doubts & taken).any()
            else as_numbers(branch)
            for branch, taken in ((yes, abs(truth) > 0), (no, truth == 0))
        )
        values = np.where(np.isnan(truth), np.nan, np.where(truth != 0, a.values, b.values))
        return Numbers(values, a.kind if a.kind == b.kind else "number", a.coarse or b.coarse)
    first, second = (_text_branch(branch, len(as_column(test))) for branch in (yes, no))
    shifted = recode(second.codes, np.arange(len(second.levels)) + len(first.levels))
    codes = np.where(np.isnan(truth), -1, np.where(truth != 0, first.codes, shifted))
    return relabel(Categories(codes, ()), [*first.levels, *second.levels])


def _text_branch(branch: Value, rows: int) -> Categories:
    if not is_constant(branch):
        return as_categories(branch)
    absent = isinstance(branch, Numbers) and bool(branch.missing())
    return Categories(np.full(rows, -1 if absent else 0), [as_text(branch)])


def factor(x: Value, levels: Value | None = None, labels: Value | None = None) -> Categories:
    column = as_categories(x)
    if levels is not None:
        column = reorder(column, list(dict.fromkeys(map(as_text, as_items(levels)))))
    if labels is not None:
        if levels is None:
            raise UserError("Labels need the levels that they stand for.", "Add levels = c(…).")
        column = _labelled(column, labels)
    return column


def _labelled(column: Categories, labels: Value) -> Categories:
    if len(as_items(labels)) != len(column.levels):
        raise UserError(f"There are {len(column.levels)} levels, but {len(as_items(labels))} labels.")
    return relabel(column, [as_text(label) for label in as_items(labels)])


def relevel(learn: Learn, x: Value, ref: Value) -> Categories:
    return _with_reference(learn, as_categories(x), ref, counting_from=1)


def _with_reference(learn: Learn, given: Categories, ref: Value, counting_from: int) -> Categories:
    """A number that is not itself a level is a position among them."""
    column = settled(given)

    def study() -> str:
        level = as_text(ref)
        if level in column.levels:
            return level
        if (
            isinstance(ref, Numbers)
            and level.isdecimal()
            and 0 <= int(level) - counting_from < len(column.levels)
        ):
            return column.levels[int(level) - counting_from]
        raise UserError(
            f"'{level}' is not a level in these rows.", suggestion(level, column.levels, "Levels")
        )

    first = learn(study)
    return reorder(column, [first, *(level for level in column.levels if level != first)])


def categorical(learn: Learn, x: Value, contrast: Value = (), levels: Value | None = None) -> Value:
    column = factor(x, levels)
    references = as_items(contrast)
    return _with_reference(learn, column, references[0], counting_from=0) if references else column


def cut(
    learn: Learn,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value = FALSE,
    right: Value = TRUE,
) -> Value:
    def study() -> Vector:
        if isinstance(breaks, tuple):
            return np.sort([as_numbers(edge).values if is_constant(edge) else np.nan for edge in breaks])
        low, high = present(x).min(), present(x).max()
        edges = np.linspace(low, high, as_whole(breaks, "number of intervals", 2, MAX_INTERVALS) + 1)
        edges[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
        return edges

    edges, values, closed = learn(study), as_numbers(as_column(x)).values, bool(as_float(right))
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise UserError("cut() needs at least two different breaks.")
    codes = np.searchsorted(edges, values, "left" if closed else "right") - 1
    codes[codes == len(edges) - 1] = -1
    digits = next(d for d in range(3, 18) if len({f"{edge:.{d}g}" for edge in edges}) == len(edges))
    ends = [f"{edge:.{digits}g}".replace("inf", "Inf") for edge in edges]
    names = [f"({a},{b}]" if closed else f"[{a},{b})" for a, b in pairwise(ends)]
    if as_float(include_lowest):
        end = 0 if closed else -1
        codes[values == edges[end]] = range(len(names))[end]
        names[end] = f"[{names[end][1:-1]}]"
    column = Categories(codes, names, ordered=True)
    return column if labels is None else _labelled(column, labels)


def recased(change: Callable[[str], str]) -> Callable[..., Value]:
    def recase(x: Value) -> Value:
        column = as_categories(x)
        return relabel(column, [change(level) for level in column.levels])

    return recase
