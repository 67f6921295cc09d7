"""The columns that a factor makes: indicators, or the contrasts that C() and i() ask for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix
from regtui.errors import suggestion
from regtui.formula.evaluate import constant
from regtui.formula.functions.bases import WeightedPoints, recurrence_of
from regtui.formula.functions.catalogue import arguments_of, canonical
from regtui.formula.syntax import Call, Node
from regtui.formula.values import Contrast, as_items, as_text

MOST_TRENDS = 25  # levels; the higher polynomials lose their digits


class Coding(NamedTuple):
    names: list[str]
    kept: list[int]  # the levels that get an indicator, unless there is a matrix
    matrix: Matrix | None = None  # a row for each level, and a column for each name


class Event(NamedTuple):
    """The parts of i(time, treated, ref)."""

    time: Node
    treated: Node | None
    references: tuple[str, ...]


def coding(node: Node, levels: Sequence[str], full: bool) -> Coding:
    """`full` if the model lacks what would make one of the levels redundant."""
    if event := event_of(node):
        return _event_coding(node, event, levels, full)
    kind, every = contrast_of(node), list(range(len(levels)))
    if full or kind == "treatment":
        kept = every if full else every[1:]
        return Coding([f"{node}{levels[place]}" for place in kept], kept)
    if kind == "poly" and len(levels) > MOST_TRENDS:
        raise node.error(
            f"contr.poly takes at most {MOST_TRENDS} levels.", "Use poly(x, 3) on their numbers."
        )
    suffixes = [str(column) for column in every[1:]]
    if kind == "poly":
        suffixes = [".L", ".Q", ".C", *(f"^{column}" for column in every[4:])][: len(suffixes)]
    return Coding([f"{node}{suffix}" for suffix in suffixes], [], contrast_matrix(kind, len(levels)))


def contrast_of(node: Node) -> str:
    """treatment, sum, poly or helmert."""
    if not isinstance(node, Call) or canonical(node.function) != "C":
        return "treatment"
    given = arguments_of(node)
    chosen = constant(given["contrast"]) if "contrast" in given else None
    return chosen.kind if isinstance(chosen, Contrast) else "treatment"


def contrast_matrix(kind: str, size: int) -> Matrix:
    """R's contr.sum, contr.helmert or contr.poly."""
    if kind == "sum":
        return np.vstack([np.eye(size - 1), -np.ones(size - 1)])
    if kind == "helmert":
        return np.diag(np.arange(1.0, size), -1)[:, :-1] - np.triu(np.ones((size, size - 1)))
    scores = np.arange(float(size))
    return np.column_stack(
        recurrence_of(WeightedPoints(0.0, scores, np.ones(size)), size - 1).columns(scores)
    )


def event_of(node: Node) -> Event | None:
    if not isinstance(node, Call) or canonical(node.function) != "i":
        return None
    given = arguments_of(node)
    references = as_items(constant(given["ref"])) if "ref" in given else ()
    return Event(given["x"], given.get("var"), tuple(map(as_text, references)))


def multiplier(node: Node) -> Node | None:
    """What every column of this factor is multiplied by: the second argument of i()."""
    event = event_of(node)
    return Call("as.numeric", (event.treated,)) if event and event.treated else None


def _event_coding(node: Node, event: Event, levels: Sequence[str], full: bool) -> Coding:
    """As in fixest, with no `ref` the first level is the reference, unless the columns are slopes."""
    for reference in event.references:
        if reference not in levels:
            raise node.error(
                f"The reference {reference} is not a value of {event.time} in these rows.",
                suggestion(reference, levels, "Values"),
            )
    left_out = event.references or (() if full or event.treated else levels[:1])
    kept = [place for place, level in enumerate(levels) if level not in left_out]
    if not kept:
        raise node.error(f"Every value of {event.time} is a reference, so nothing is left to estimate.")
    times = f":{event.treated}" if event.treated else ""
    return Coding([f"{event.time}::{levels[place]}{times}" for place in kept], kept)
