"""Each coefficient in words. They describe comparisons between rows, never what causes what."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from regtui.data.columns import Numbers
from regtui.errors import listing
from regtui.figures import brief
from regtui.formula.functions import canonical
from regtui.formula.syntax import Call, Node
from regtui.formula.terms import Term, label
from regtui.formula.values import Basis
from regtui.model.fit import Model
from regtui.model.predict import logarithm
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options
from regtui.views.summary import FOLD_ABOVE

MOST_SENTENCES = 40


def words(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    blocks: list[Block] = [Prose("In words", "heading")]
    for number, (name, sentence) in enumerate(sentences(model)):
        if number == MOST_SENTENCES:
            blocks.append(Prose("The remaining coefficients read likewise.", "quiet", tight=True))
            break
        blocks.append(Prose(f"{name}: {sentence}", "note", tight=True))
    caveats = ["Each comparison holds the other predictors equal."] * (len(model.predictors) > 1)
    caveats += ["Percentages compare geometric means."] * bool(logarithm(model.formula.response))
    return [*blocks, Prose(" ".join([*caveats, "These are associations, not causes."]), "quiet", tight=True)]


def sentences(model: Model) -> Iterator[tuple[str, str]]:
    layout, b = model.layout, model.solution.coefficients
    if model.formula.intercept:
        yield layout.names[0], f"{_level_of_response(model, b[0])}{_where(model, list(layout.variables))}."
    for term, choice in layout.choices.items():
        at = layout.columns[term]
        if curved := [node for node in term if _is_curve(model, node)]:
            name = listing(curved[0].names[:1])
            yield (
                label(term),
                f"part of a curve in {name}, with no meaning alone. See the fit chart, or slopes.",
            )
            continue
        cells = [cell[::-1] for cell in product(*reversed(choice))]
        for column, cell in zip(at[: 3 if len(at) > FOLD_ABOVE else None], cells, strict=False):
            if np.isnan(b[column]):
                yield layout.names[column], "aliased: these data cannot tell it from the terms before it."
            else:
                yield (
                    layout.names[column],
                    _sentence(model, term, dict(zip(term, cell, strict=True)), b[column]),
                )


def _sentence(model: Model, term: Term, cell: dict[Node, int], b: float) -> str:
    levels = model.layout.levels
    chosen = dict(zip(term, model.layout.choices[term], strict=True))
    # A factor that keeps all its levels names a group; one that loses its first names a difference.
    groups = [
        f"{_plain(node)} is {levels[node][cell[node]]}"
        for node in term
        if node in levels and not chosen[node].start
    ]
    steps = [node for node in term if node not in levels or chosen[node].start]
    wider = [
        node for other in model.formula.terms if set(other) > set(term) for node in other if node not in term
    ]
    if not steps:
        rest = [node for node in model.layout.variables if node not in term]
        if model.formula.intercept or term != next(t for t in model.formula.terms if set(t) <= set(levels)):
            return f"{_change(model, b)} than in the cells left out{_where(model, [], groups)}."
        return f"{_level_of_response(model, b)}{_where(model, rest, groups)}."
    where = _where(model, list(dict.fromkeys(wider)), groups)

    def versus(node: Node) -> str:
        return f"for {_plain(node)} {levels[node][cell[node]]} than for {levels[node][0]}"

    first, *others = sorted(steps, key=lambda node: node in levels)
    if not others and first in levels:
        return f"{_change(model, b)} {versus(first)} (the reference level){where}."
    if not others:
        step, size = _step(model, first)
        return f"{_change(model, b * size)} in rows with {step}{where}."
    what = f"the slope of {model.formula.response} in {first}"
    if first in levels:
        what = (
            f"the gap in {model.formula.response} between {levels[first][cell[first]]} and {levels[first][0]}"
        )
    spans = [versus(node) if node in levels else f"for each unit of {node}" for node in others]
    amount = f"{brief(abs(b), 3)} {'higher' if b >= 0 else 'lower'}"
    if len(spans) == 1:
        return f"{what} is {amount} {spans[0]}{where}."
    return (
        f"how {what} differs with {listing(map(_plain, others[:-1]))} is itself {amount} {spans[-1]}{where}."
    )


def _is_curve(model: Model, node: Node) -> bool:
    """Whether other variables of the model move whenever this number does."""
    if node in model.layout.levels:
        return False
    variable = model.layout.variables[node]
    shared = (other for other in model.layout.variables if other != node and other not in model.layout.levels)
    return (
        isinstance(variable, Basis)
        or any(other.names[:1] == node.names[:1] == other.names for other in shared)
        or (
            len(node.names) == 1
            and any(other.names == node.names for other in model.layout.variables if other != node)
        )
    )


def _plain(node: Node) -> str:
    """A factor without the wrapping that only codes it."""
    while (
        isinstance(node, Call)
        and canonical(node.function) in ("factor", "relevel", "C", "I")
        and node.arguments
    ):
        node = node.arguments[0]
    return str(node)


def _function(node: Node) -> str:
    return canonical(node.function) if isinstance(node, Call) and len(node.children) == 1 else ""


def _step(model: Model, node: Node) -> tuple[str, float]:
    """A natural step in a number, and how far that moves the variable."""
    if log := logarithm(node):
        return f"10% more {'1 + ' * bool(log[2])}{log[0]}", math.log(1.1) / log[1]
    if _function(node) in ("scale", "standardize"):
        return f"{node.children[0]} one standard deviation higher", 1
    variable = model.layout.variables[node]
    if isinstance(variable, Numbers) and variable.kind == "date":
        return f"{node} one day later", 1
    return f"{node.children[0] if _function(node) == 'center' else _plain(node)} one unit higher", 1


def _change(model: Model, amount: float) -> str:
    direction = "higher" if amount >= 0 else "lower"
    log = logarithm(model.formula.response)
    if log is None or abs(amount * log[1]) > 50:
        return f"{model.formula.response} averages {brief(abs(amount), 3)} {direction}"
    return (
        f"{'1 + ' * bool(log[2])}{log[0]} is {brief(abs(100 * math.expm1(amount * log[1])), 3)}% {direction}"
    )


def _level_of_response(model: Model, value: float) -> str:
    log = logarithm(model.formula.response)
    if log is None or not abs(value * log[1]) < 500:
        return f"{model.formula.response} averages {brief(value)}"
    return f"the median of {log[0]} is about {brief(math.exp(value * log[1]) - log[2])}"


def _where(model: Model, at_zero: list[Node], given: list[str] | None = None) -> str:
    conditions = list(given or [])
    for node in at_zero:
        if node in model.layout.levels:
            conditions.append(f"{_plain(node)} is {model.layout.levels[node][0]}")
        elif _function(node) in ("center", "scale", "standardize"):
            conditions.append(f"{node.children[0]} is at its mean")
        elif log := logarithm(node):
            conditions.append(f"{log[0]} is {1 - log[2]:g}")
        else:
            conditions.append(f"{node} is 0")
    return (
        f", where {' and '.join(conditions) if len(conditions) < 3 else listing(conditions, 5)}"
        if conditions
        else ""
    )
