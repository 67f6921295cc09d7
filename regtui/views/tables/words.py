"""Each coefficient in words. They describe comparisons between rows, never what causes what."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, product

from regtui.data.columns import Numbers
from regtui.errors import listing
from regtui.figures import brief
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Chain, Node
from regtui.formula.terms import Term, label
from regtui.model.inference.predict import logarithm
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.registry import Options
from regtui.views.tables.summary import FOLD_ABOVE

MOST_SENTENCES = 40
EXAMPLES = 3  # of a term with many levels


def words(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    found = list(islice(sentences(model), MOST_SENTENCES + 1))
    blocks: list[Block] = [Prose("In words", "heading")]
    blocks += [Prose(f"{name}: {sentence}", "note", tight=True) for name, sentence in found[:MOST_SENTENCES]]
    caveats = ["The remaining coefficients read likewise."] * (len(found) > MOST_SENTENCES)
    caveats += ["Each comparison holds the other predictors equal."] * (len(model.predictors) > 1)
    caveats += ["Percentages compare geometric means."] * bool(logarithm(model.formula.response))
    return [*blocks, Prose(" ".join([*caveats, "These are associations, not causes."]), "quiet", tight=True)]


def sentences(model: Model) -> Iterator[tuple[str, str]]:
    layout, b = model.layout, model.solution.coefficients
    if model.formula.intercept:
        yield layout.names[0], _aliasing(model, 0) or _level(model, b[0], _baseline(model, layout.variables))
    for term, choice in layout.choices.items():
        at = layout.columns[term]
        if shape := next(filter(None, (_shape(model, node) for node in term)), ""):
            yield label(term), f"part of {shape}, with no meaning alone. See the fit chart, or slopes."
            continue
        many = len(at) > FOLD_ABOVE
        for column, cell in zip(at[: EXAMPLES if many else None], product(*reversed(choice)), strict=False):
            chosen = dict(zip(term, reversed(cell), strict=True))
            yield layout.names[column], _aliasing(model, column) or _sentence(model, term, chosen, b[column])
        if many:
            yield label(term), f"its other {len(at) - EXAMPLES:,} coefficients read likewise."


def _aliasing(model: Model, column: int) -> str:
    """A column that an aliased one repeats takes over its part, so the usual reading would be wrong."""
    aliased, null = model.solution.aliasing
    if not model.solution.kept[column]:
        return "aliased: these data cannot tell it from the terms before it."
    if repeating := [model.layout.names[other] for other in aliased[null[column] != 0]]:
        return f"it also stands in for the aliased {listing(repeating, 2)}, so it has no meaning alone."
    return ""


def _shape(model: Model, node: Node) -> str:
    """What this number is part of, if it cannot move while the model's other numbers stay as they are."""
    layout = model.layout
    if node in layout.levels:
        return ""
    columns = {
        other: [*filter(model.source.has, other.names)]
        for other in layout.variables
        if other not in layout.levels
    }
    widest = columns[node] if not isinstance(layout.variables[node], Numbers) else []
    for other, names in columns.items():
        if not set(names).isdisjoint(columns[node]) and len(names) > len(widest):
            alone = {rest[0] for key, rest in columns.items() if key != other and len(rest) == 1}
            widest = names if alone.issuperset(names) else widest
    return f"a {'curve' if len(widest) == 1 else 'surface'} in {_joined(widest)}" if widest else ""


def _sentence(model: Model, term: Term, cell: dict[Node, int], b: float) -> str:
    levels = model.layout.levels
    chosen = dict(zip(term, model.layout.choices[term], strict=True))
    # A factor that keeps all its levels names a group; one that loses its first names a difference.
    steps = [node for node in term if node not in levels or chosen[node].start]
    groups = [_is(node, levels[node][cell[node]]) for node in term if node not in steps]
    if not steps:
        return _level(
            model, b, groups + _baseline(model, (n for n in model.layout.variables if n not in term))
        )
    wider = (node for other in model.formula.terms if set(other) > set(term) for node in other)
    when = _when(groups + _baseline(model, (node for node in dict.fromkeys(wider) if node not in term)))

    def versus(node: Node) -> str:
        return f"where {_is(node, levels[node][cell[node]])} than where it is {levels[node][0]}"

    first, *others = sorted(steps, key=lambda node: node in levels)
    if not others and first in levels:
        return f"{_change(model, b)} {versus(first)} (the reference level){when}."
    if not others:
        step, size = _step(model, first)
        return f"{_change(model, b * size)} {step}{when}."
    response = model.formula.response
    what, amount = f"the slope of {response} in {first}", _higher(b)
    if first in levels:
        level, reference = levels[first][cell[first]], levels[first][0]
        what = f"the difference in {response}, {_plain(first)} {level} less {reference},"
        if share := _percentage(model, b):
            what, amount = f"the ratio of {share[0]}, {_plain(first)} {level} to {reference},", share[1]
    *middle, last = others
    span = versus(last) if last in levels else f"for each unit more of {last}"
    if not middle:
        return f"{what} is {amount} {span}{when}."
    across = _joined([str(_plain(node)) for node in middle])
    return f"how {what} differs with {across} is itself {amount} {span}{when}."


def _plain(node: Node) -> Node:
    """A variable without the wrapping that only codes it."""
    wrappers = ("factor", "relevel", "C", "I")
    while isinstance(node, Call) and canonical(node.function) in wrappers and node.arguments:
        node = node.arguments[0]
    return node


def _is(factor: Node, level: str) -> str:
    return f"{_plain(factor)} is {level}"


def _function(node: Node) -> str:
    return canonical(node.function) if isinstance(node, Call) and len(node.children) == 1 else ""


def _logged(argument: Node, offset: float) -> str:
    """What a logarithm was taken of."""
    return (
        f"(1 + {argument})" if offset else f"({argument})" if isinstance(argument, Chain) else str(argument)
    )


def _step(model: Model, node: Node) -> tuple[str, float]:
    """A natural step in a number, and how far that moves the variable."""
    if log := logarithm(node):
        return f"in rows with 10% more {_logged(log[0], log[2])}", math.log(1.1) / log[1]
    if _function(node) in ("scale", "standardize"):
        return f"in rows with {node.children[0]} one standard deviation higher", 1
    variable = model.layout.variables[node]
    assert isinstance(variable, Numbers)
    name, values = node.children[0] if _function(node) == "center" else _plain(node), variable.values
    if variable.kind == "date":
        return f"in rows with {name} one day later", 1
    low, high = float(values.min()), float(values.max())
    if (low, high) == (0, 1) and ((values == 0) | (values == 1)).all():
        return f"where {name} is 1 than where it is 0", 1
    if low == high or 1 < high - low < 10_000:
        return f"in rows with {name} one unit higher", 1
    # One unit would be lost in a population, and would leave the range of a share.
    size = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    return f"in rows with {name} higher by {f'{size:,.0f}' if 1 < size < 1e13 else brief(size)}", size


def _higher(amount: float, unit: str = "") -> str:
    return f"{brief(abs(amount), 3)}{unit} {'higher' if amount >= 0 else 'lower'}"


def _percentage(model: Model, amount: float) -> tuple[str, str] | None:
    """After a log: what was logged, and this difference as a share of it."""
    log = logarithm(model.formula.response)
    if log is None or abs(amount * log[1]) > 50:
        return None
    return _logged(log[0], log[2]), _higher(100 * math.expm1(amount * log[1]), "%")


def _average(model: Model) -> str:
    response = model.formula.response
    if model.sample.response(response).kind == "logical":
        return f"the fitted share of rows with {_plain(response)} is"
    return f"{response} averages"


def _change(model: Model, amount: float) -> str:
    share = _percentage(model, amount)
    return " is ".join(share) if share else f"{_average(model)} {_higher(amount)}"


def _level(model: Model, value: float, conditions: list[str]) -> str:
    log = logarithm(model.formula.response)
    if log is None or not abs(value * log[1]) < 500:
        return f"{_average(model)} {brief(value)}{_when(conditions)}."
    return f"the median of {log[0]} is about {brief(math.exp(value * log[1]) - log[2])}{_when(conditions)}."


def _baseline(model: Model, nodes: Iterable[Node]) -> list[str]:
    """What it means for all the columns of each variable to be zero."""
    conditions = []
    for node in nodes:
        variable = model.layout.variables[node]
        if node in model.layout.levels:
            conditions.append(_is(node, model.layout.levels[node][0]))
        elif not isinstance(variable, Numbers):
            conditions.append(f"each column of {node} is 0")
        elif _function(node) in ("center", "scale", "standardize"):
            conditions.append(f"{node.children[0]} is at its mean")
        else:
            log, zero = logarithm(node), "1970-01-01" if variable.kind == "date" else "0"
            condition = f"{log[0]} is {1 - log[2]:g}" if log else f"{_plain(node)} is {zero}"
            reached = variable.values.min() <= 0 <= variable.values.max()
            conditions.append(condition if reached else f"{condition} (outside the data)")
    return conditions


def _joined(phrases: list[str]) -> str:
    if not 1 < len(phrases) <= 5:
        return listing(phrases, 5)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _when(conditions: list[str]) -> str:
    return f", when {_joined(conditions)}" if conditions else ""
