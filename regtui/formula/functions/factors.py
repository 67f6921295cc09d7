"""Functions that sort rows into groups, and choose the order, the names and the coding of the levels."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from regtui.data.columns import Categories, Numbers, Vector, distinct
from regtui.errors import UserError, suggestion
from regtui.formula.functions.declaring import Use, function
from regtui.formula.values import (
    FALSE,
    TRUE,
    Contrast,
    Value,
    as_categories,
    as_column,
    as_flag,
    as_items,
    as_numbers,
    as_text,
    as_whole,
    check_levels,
    is_constant,
    relabel,
    reorder,
)
from regtui.formula.whole import Learn, Whole

MAX_INTERVALS = 200
JOINT = "\x1f"  # between the levels that make up a combination
TREATMENT = Contrast("treatment")


def _texts(value: Value) -> list[str]:
    return [as_text(item) for item in as_items(value)]


def _in_order(column: Categories, levels: Sequence[str]) -> Categories:
    """These levels first. Any that only new rows have follow, so that prediction can name them."""
    return reorder(column, list(dict.fromkeys([*levels, *column.levels])))


def _factor_spelt(use: Use) -> str:
    levels = list(dict.fromkeys(_texts(use.value("levels")))) if "levels" in use.given else use.learned()
    labels = _texts(use.value("labels")) if "labels" in use.given else levels
    return use.recoded("x", dict(zip(levels, labels, strict=True)))


@function("factor", r=_factor_spelt, python=_factor_spelt)
def factor(learn: Learn, x: Value, levels: Value | None = None, labels: Value | None = None) -> Categories:
    """Labels without levels name the sorted values."""
    column = as_categories(x)
    if levels is not None:
        column = reorder(column, list(dict.fromkeys(_texts(levels))))
        return column if labels is None else _labelled(column, labels)
    if labels is None:
        return column
    known = learn(lambda whole: whole.levels(column))
    _check_labels(len(known), labels)
    column = _in_order(column, known)
    return relabel(column, [*_texts(labels), *column.levels[len(known) :]])


def _check_labels(levels: int, labels: Value) -> None:
    if len(as_items(labels)) != levels:
        raise UserError(f"There are {levels} levels, but {len(as_items(labels))} labels.")


def _labelled(column: Categories, labels: Value) -> Categories:
    _check_labels(len(column.levels), labels)
    return relabel(column, _texts(labels))


@function("relevel")
def relevel(learn: Learn, x: Value, ref: Value) -> Categories:
    return _with_reference(learn, as_categories(x), ref, counting_from=1)


def _with_reference(learn: Learn, column: Categories, ref: Value, counting_from: int) -> Categories:
    """A number that is not itself a level is a position among them."""

    def study(whole: Whole) -> list[str]:
        levels, first = whole.levels(column), as_text(ref)
        if first not in levels:
            place = int(first) - counting_from if isinstance(ref, Numbers) and first.isdecimal() else -1
            if not 0 <= place < len(levels):
                raise _no_level(first, levels)
            first = levels[place]
        return [first, *levels]

    return _in_order(column, learn(study))


def _no_level(level: str, levels: Sequence[str]) -> UserError:
    return UserError(f"'{level}' is not a level in these rows.", suggestion(level, levels, "Levels"))


@function("C", r=_factor_spelt, python=_factor_spelt)
def coded(learn: Learn, x: Value, contrast: Value = TREATMENT, levels: Value | None = None) -> Value:
    """The columns that the contrast makes are in `codings.py`."""
    if is_constant(contrast):
        contrast = Contrast("treatment", contrast)
    if not isinstance(contrast, Contrast):
        raise UserError(
            "The second argument of C() is a coding.",
            'Use contr.sum, contr.poly, contr.helmert, or Treatment("level") to choose the reference.',
        )
    column = factor(learn, x, levels)
    if not is_constant(contrast.reference):
        return column
    return _with_reference(learn, column, contrast.reference, counting_from=0)


@function("Treatment")
def treatment(reference: Value = ()) -> Value:
    return Contrast("treatment", reference)


def _contrast(name: str) -> Value:
    return Contrast(name)


for _name in ("Sum", "Poly", "Helmert"):
    function(_name)(partial(_contrast, _name.lower()))


@function("i")
def indicators(x: Value, var: Value | None = None, ref: Value | None = None) -> Value:
    """fixest's i(): a column for each value of x but `ref`, times `var`. They are made in `codings.py`."""
    column = as_categories(x)
    if ref is not None:
        _texts(ref)
    if var is None:
        return column
    if is_constant(var) or isinstance(var, tuple):
        raise UserError("The second argument of i() is a column.", "For the reference, write ref = ….")
    if isinstance(var, Categories):
        raise UserError(
            "The second argument of i() must be numbers.", 'Compare text, as in group == "treated".'
        )
    gaps = as_numbers(var).missing()
    return (
        Categories(np.where(gaps, -1, column.codes), column.levels, column.ordered) if gaps.any() else column
    )


def _crossed(columns: Sequence[Categories]) -> Categories:
    """A level for each combination that occurs, its parts joined by JOINT."""
    result = columns[0]
    for column in columns[1:]:
        size = len(column.levels)
        pairs = result.codes * np.float64(size) + column.codes
        found, codes = distinct(np.where(result.missing() | column.missing(), np.nan, pairs))
        places = (divmod(int(pair), size) for pair in found.tolist())
        result = Categories(codes, [result.levels[a] + JOINT + column.levels[b] for a, b in places])
    return result


def _interaction_in_r(use: Use) -> str:
    return f"as.character(interaction({', '.join(use.each('factors', 'text'))}, drop = TRUE))"


@function(
    "interaction", r=_interaction_in_r, python=lambda use: _joined_in_python(use.each("factors", "text"))
)
def interaction(learn: Learn, *factors: Value, drop: Value = TRUE) -> Value:
    """A level for each combination that occurs, in R's order: the first factor changes fastest."""
    if not factors:
        raise UserError("interaction() needs the columns to combine.")
    columns = [as_categories(each) for each in factors]
    combined = _crossed(columns)

    def study(whole: Whole) -> list[str]:
        *margins, combinations = whole.level_counts(*columns, combined)
        ranks = [{level: rank for rank, level in enumerate(margin)} for margin in margins]
        cells = [combination.split(JOINT, len(columns) - 1) for combination in combinations]
        check_levels(len(cells))
        cells.sort(key=lambda cell: [rank[level] for rank, level in zip(ranks, cell, strict=True)][::-1])
        labels = [".".join(cell) for cell in cells]
        if len(set(labels)) < len(labels):
            raise UserError(
                "Two combinations would get one name.", "Write a:b in a formula, or a^b for groups."
            )
        return labels

    known = learn(study)
    return _in_order(relabel(combined, [level.replace(JOINT, ".") for level in combined.levels]), known)


def _joined_in_python(texts: list[str]) -> str:
    return "(" + ' + "." + '.join(texts) + ")"


def _lump_spelt(use: Use) -> str:
    labels, levels = use.learned(), list(as_categories(use.value()).levels)
    return use.recoded("f", dict(sorted(labels.items(), key=lambda pair: levels.index(pair[1]))))


@function("fct_lump_n", r=_lump_spelt, python=_lump_spelt)
def fct_lump_n(learn: Learn, f: Value, n: Value, *, other_level: Value = "Other") -> Value:
    """The n commonest levels, with any that tie for the last place, and one level for all the rest."""
    column, other = as_categories(f, limited=False), as_text(other_level)
    most = as_whole(n, "number of levels to keep", -10_000, 10_000)
    sign = -1 if most < 0 else 1  # as in forcats, a negative n keeps the rarest

    def study(whole: Whole) -> dict[str, str]:
        (counts,) = whole.level_counts(column)
        least = min(
            sorted((sign * count for count in counts.values()), reverse=True)[: abs(most)], default=np.inf
        )
        return {level: level if sign * count >= least else other for level, count in counts.items()}

    labels = learn(study)
    lumped = relabel(column, [labels.get(level, other) for level in column.levels])
    return reorder(lumped, [*dict.fromkeys(label for label in labels.values() if label != other), other])


def _cut_spelt(template: str, use: Use) -> str:
    x = use.value("x")
    if isinstance(x, Numbers) and x.kind == "logical":
        raise use.refusal("it cuts only numbers")
    closed = "right" not in use.given or as_flag(use.value("right"))
    lowest = "include_lowest" in use.given and as_flag(use.value("include_lowest"))
    edges = use.learned()
    labels: object = _interval_names(edges, closed, lowest)
    if "labels" in use.given:
        labels = False if _wants_codes(use.value("labels")) else _texts(use.value("labels"))
    if not isinstance(use.value("breaks"), tuple):
        template = template.replace("{breaks:raw}", "{edges}")
    return use.fill(template, edges=edges.tolist(), names=labels, closed=closed, lowest=lowest)


def _wants_codes(labels: Value) -> bool:
    return isinstance(labels, Numbers) and labels.kind == "logical" and not as_flag(labels)


@function(
    "cut",
    r=partial(_cut_spelt, "cut({x}, {breaks:raw}, {names}, include.lowest = {lowest}, right = {closed})"),
    python=partial(_cut_spelt, "cut({x}, {breaks:raw}, {names}, include_lowest={lowest}, right={closed})"),
    if_empty="No value lies between its breaks.",
)
def cut(
    learn: Learn,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value = FALSE,
    right: Value = TRUE,
) -> Value:
    """With `labels = FALSE`, the number of each row's interval."""

    def study(whole: Whole) -> Vector:
        if isinstance(breaks, tuple):
            return np.sort([as_numbers(edge).values if is_constant(edge) else np.nan for edge in breaks])
        intervals, moments = as_whole(breaks, "number of intervals", 2, MAX_INTERVALS), whole.moments(x)
        edges = np.linspace(moments.low, moments.high, intervals + 1)
        edges[[0, -1]] += np.array([-1, 1]) * (moments.high - moments.low) / 1000
        return edges

    edges, values = learn(study), as_numbers(as_column(x)).values
    closed, lowest = as_flag(right), as_flag(include_lowest)
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise UserError("cut() needs at least two different breaks, and none twice.")
    codes = np.searchsorted(edges, values, "left" if closed else "right") - 1
    codes[codes == len(edges) - 1] = -1
    if lowest and closed:
        codes[values == edges[0]] = 0
    elif lowest:
        codes[values == edges[-1]] = len(edges) - 2
    if labels is not None and _wants_codes(labels):
        return Numbers(np.where(codes < 0, np.nan, codes + 1))
    column = Categories(codes, _interval_names(edges, closed, lowest), ordered=True)
    return column if labels is None else _labelled(column, labels)


def _interval_names(edges: Vector, closed: bool, lowest: bool) -> list[str]:
    digits = next(d for d in range(3, 18) if len({f"{edge:.{d}g}" for edge in edges}) == len(edges))
    ends = [f"{edge:.{digits}g}".replace("inf", "Inf") for edge in edges]
    names = [f"({a},{b}]" if closed else f"[{a},{b})" for a, b in pairwise(ends)]
    if lowest:
        end = 0 if closed else -1
        names[end] = f"[{names[end][1:-1]}]"
    return names
