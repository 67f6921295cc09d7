"""Each coefficient in words. They describe comparisons between rows, never what causes what."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from regtui.data.columns import Numbers
from regtui.errors import listing
from regtui.figures import brief
from regtui.formula.codings import Event, contrast_of, event_of, multiplier
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Chain, Node
from regtui.formula.terms import Term
from regtui.model.design.facts import moments, tally
from regtui.model.fits.fit import Model
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.estimate import estimate as estimate_of
from regtui.model.inference.prediction.predict import logarithm
from regtui.model.inference.prediction.ties import free_behind
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.naming import MANY_LEVELS, column_name, readable_names, term_name, variable_name
from regtui.views.registry import Options

MOST_SENTENCES = 40
MOST_LISTED = 5  # conditions in one sentence
EXAMPLES = 3  # of a term with many levels


def words(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    found = list(islice(sentences(model, readable_names(analysis)), MOST_SENTENCES + 1))
    blocks: list[Block] = [Prose("In words", "heading")]
    blocks += [Prose(f"{name}: {sentence}", "note", tight=True) for name, sentence in found[:MOST_SENTENCES]]
    caveats = []
    if len(found) > MOST_SENTENCES:
        caveats.append("The remaining coefficients read likewise.")
    if len(model.predictors) > 1:
        caveats.append("Each comparison holds the other predictors equal.")
    if held := [*model.formula.effects, *(offset.children for offset in model.formula.offsets)]:
        caveats.append(f"Rows are compared at the same {_joined([term_name(model, term) for term in held])}.")
    if logarithm(model.formula.response):
        caveats.append("Percentages compare geometric means.")
    return [*blocks, Prose(" ".join([*caveats, "These are associations, not causes."]), "quiet", tight=True)]


def sentences(model: Model, names: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Each under its name in `names`, or else under R's."""
    layout, estimate = model.layout, estimate_of(model)
    names, b = names or layout.names, estimate.coefficients
    if layout.intercept:
        at_zero = [f"{variable_name(model, offset.children[0])} is 0" for offset in model.formula.offsets]
        baseline = _others_at_zero(model, ()) + at_zero
        yield names[0], _aliasing(estimate, names, 0) or _level(model, b[0], baseline)
    shapes = _shapes(model)
    for term, choice in layout.choices.items():
        at, heading = layout.columns[term], term_name(model, term)
        if shape := next(filter(None, map(shapes.get, term)), ""):
            yield heading, f"part of {shape}, with no meaning alone. See the fit chart, or slopes."
            continue
        coded = [node for node in term if contrast_of(node) != "treatment"]
        if coded and len(at):
            yield (
                heading,
                f"coded by contrasts of {variable_name(model, coded[0])}. See means for its levels.",
            )
            continue
        many = len(at) > MANY_LEVELS
        for column, cell in zip(at[: EXAMPLES if many else None], product(*reversed(choice)), strict=False):
            chosen = dict(zip(term, reversed(cell), strict=True))
            yield (
                names[column],
                _aliasing(estimate, names, column) or _sentence(model, term, chosen, b[column]),
            )
        if many:
            yield heading, f"its other {len(at) - EXAMPLES:,} coefficients read likewise."


def _aliasing(estimate: Estimate, names: Sequence[str], column: int) -> str:
    """A column that an aliased one repeats takes over its part, so the usual reading would be wrong."""
    aliased, null = estimate.aliasing
    if not estimate.kept[column]:
        others = "the other terms and the absorbed effects" if estimate.model.absorbed else "the other terms"
        return f"aliased: these data cannot tell it from {others}."
    if repeating := [names[other] for other in aliased[null[column] != 0]]:
        return f"it also stands in for the aliased {listing(repeating, 2)}, so it has no meaning alone."
    return ""


def _shapes(model: Model) -> dict[Node, str]:
    """What each number is part of, if it cannot move while the model's other numbers stay as they are."""
    layout = model.layout
    # The x of i(time, x) is no second number beside x itself.
    repeats = {
        multiplier(node) for node, event in _events(model).items() if event.treated in layout.variables
    }
    columns = {
        node: free_behind(model, filter(model.source.has, node.names))
        for node in layout.variables
        if node not in layout.levels and node not in repeats
    }
    alone = Counter(names[0] for names in columns.values() if len(names) == 1)

    def is_tied(names: list[str]) -> bool:
        """Whether each of its columns makes another number by itself, as x does for I(x^2)."""
        itself = 1 if len(names) == 1 else 0
        return all(alone[name] > itself for name in names)

    tied = list(filter(is_tied, columns.values()))
    shapes = {}
    for node, own in columns.items():
        basis = [] if isinstance(layout.variables[node], Numbers) else own
        widest = max([basis, *(names for names in tied if not set(names).isdisjoint(own))], key=len)
        if widest:
            kind = "curve" if len(widest) == 1 else "surface"
            shapes[node] = f"a {kind} in {_joined([column_name(model, name) for name in widest])}"
    return shapes


def _sentence(model: Model, term: Term, cell: dict[Node, int], b: float) -> str:
    levels = model.layout.levels
    chosen = dict(zip(term, model.layout.choices[term], strict=True))
    if any(map(event_of, term)):
        return _event_sentence(model, term, cell, b)
    # A factor that keeps all its levels names a group; one that loses its first names a difference.
    steps = [node for node in term if node not in levels or chosen[node][0] > 0]
    groups = [_is(model, node, levels[node][cell[node]]) for node in term if node not in steps]
    if not steps:
        return _level(model, b, groups + _others_at_zero(model, term))
    when = _when(groups + _partners_at_zero(model, term))

    def versus(node: Node) -> str:
        return f"where {_is(model, node, levels[node][cell[node]])} than where it is {levels[node][0]}"

    first, *others = sorted(steps, key=lambda node: node in levels)
    if not others and first in levels:
        return f"{_change(model, b)} {versus(first)} (the reference level){when}."
    if not others:
        step, size = _step(model, first)
        return f"{_change(model, b * size)} {step}{when}."
    response = variable_name(model, model.formula.response)
    what, amount = f"the slope of {response} in {variable_name(model, first)}", _higher(b)
    if first in levels:
        level, reference = levels[first][cell[first]], levels[first][0]
        what = f"the difference in {response}, {variable_name(model, first)} {level} less {reference},"
        if share := _percentage(model, b):
            what, amount = (
                f"the ratio of {share[0]}, {variable_name(model, first)} {level} to {reference},",
                share[1],
            )
    *middle, last = others
    span = versus(last) if last in levels else f"for each unit more of {variable_name(model, last)}"
    if not middle:
        return f"{what} is {amount} {span}{when}."
    across = _joined([variable_name(model, node) for node in middle])
    return f"how {what} differs with {across} is itself {amount} {span}{when}."


def _event_sentence(model: Model, term: Term, cell: dict[Node, int], b: float) -> str:
    """For i(time, treated, ref)."""
    node, event = term[0], event_of(term[0])
    if event is None or len(term) > 1:
        return "part of an interaction with i(), with no meaning alone."
    levels, kept = model.layout.levels[node], model.layout.choices[term][0]
    left_out = [level for place, level in enumerate(levels) if place not in kept]
    period = _is(model, event.time, levels[cell[node]])
    if event.treated is None and not left_out:
        return _level(model, b, [period, *_others_at_zero(model, term)])
    versus = f" than where it is {' or '.join(left_out)}" if left_out else ""
    where = f"where {period}{versus}{_when(_partners_at_zero(model, term))}"
    if event.treated is None:
        return f"{_change(model, b)} {where}."
    response, treated = (variable_name(model, each) for each in (model.formula.response, event.treated))
    size = _higher(b) if left_out else brief(b, 3)
    return f"the difference in {response} for each unit of {treated} is {size} {where}."


def _events(model: Model) -> dict[Node, Event]:
    return {node: event for node in model.formula.variables if (event := event_of(node))}


def _at_reference(model: Model, node: Node, event: Event) -> str:
    return _is(model, event.time, " or ".join(event.references or model.layout.levels[node][:1]))


def _others_at_zero(model: Model, term: Term) -> list[str]:
    return _baseline(model, (node for node in model.formula.variables if node not in term))


def _partners_at_zero(model: Model, term: Term) -> list[str]:
    """Where a term's coefficient holds, if it interacts. i(time, x) is an interaction of its arguments."""
    wider = (node for other in model.formula.terms if set(other) > set(term) for node in other)
    conditions = _baseline(model, (node for node in dict.fromkeys(wider) if node not in term))
    own = {name for node in term for name in node.names}
    for node, event in _events(model).items():
        if event.treated is None or node in term:
            continue
        if own & set(event.time.names):
            conditions.append(_is(model, event.treated, "0"))
        elif own & set(event.treated.names):
            conditions.append(_at_reference(model, node, event))
    return conditions


def _is(model: Model, factor: Node, level: str) -> str:
    return f"{variable_name(model, factor)} is {level}"


def _function(node: Node) -> str:
    return canonical(node.function) if isinstance(node, Call) and len(node.children) == 1 else ""


def _logged(model: Model, argument: Node, offset: float) -> str:
    """What a logarithm was taken of."""
    name = variable_name(model, argument)
    if offset:
        return f"(1 + {name})"
    return f"({name})" if isinstance(argument, Chain) else name


def _step(model: Model, node: Node) -> tuple[str, float]:
    """A natural step in a number, and how far that moves the variable."""
    if log := logarithm(node):
        return f"in rows with 10% more {_logged(model, log[0], log[2])}", math.log(1.1) / log[1]
    if _function(node) in ("scale", "standardize"):
        name, unit = variable_name(model, node.children[0]), _scaling(model, node)[1]
        # Rows that were dropped later also went into the scale.
        if math.isclose(moments(model.sample, node).sd, 1, rel_tol=1e-3):
            return f"in rows with {name} one standard deviation higher", 1
        return f"in rows with {name} higher by {brief(unit)}", 1
    variable = model.layout.variables[node]
    assert isinstance(variable, Numbers)
    name = variable_name(model, node.children[0] if _function(node) == "center" else node)
    if variable.kind == "date":
        return f"in rows with {name} one day later", 1
    facts = moments(model.sample, node)
    low, high = float(facts.low), float(facts.high)
    if high - low == 1 and tally(model.sample, node, most=2):
        return f"where {name} is {high:.15g} than where it is {low:.15g}", 1
    if low == high or 1 < high - low < 10_000:
        return f"in rows with {name} one {variable.unit.removesuffix('s') or 'unit'} higher", 1
    # One unit would be lost in a population, and would leave the range of a share.
    size = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    return f"in rows with {name} higher by {f'{size:,.0f}' if 1 < size < 1e13 else brief(size)}", size


def _scaling(model: Model, node: Node) -> tuple[float, float]:
    """The centre and the unit with which z = (x - centre) / unit was made."""
    x, z = moments(model.sample, node.children[0]), moments(model.sample, node)
    unit = x.sd / z.sd if z.sd else 1.0
    return x.mean - z.mean * unit, unit


def _at_centre(model: Model, node: Node) -> str:
    """The centre is the mean of the rows in use, unless it was learned from rows that were dropped later."""
    name, facts = variable_name(model, node.children[0]), moments(model.sample, node)
    centre = brief(_scaling(model, node)[0])
    if abs(facts.mean) <= 1e-9 * facts.sd:
        return f"{name} is at its mean ({centre})"
    mean = brief(moments(model.sample, node.children[0]).mean)
    return f"{name} is {centre} (its mean in these rows is {mean})"


def _higher(amount: float, unit: str = "") -> str:
    return f"{brief(abs(amount), 3)}{unit} {'higher' if amount >= 0 else 'lower'}"


def _percentage(model: Model, amount: float) -> tuple[str, str] | None:
    """After a log: what was logged, and this difference as a share of it."""
    log = logarithm(model.formula.response)
    if log is None or abs(amount * log[1]) > 50:
        return None
    return _logged(model, log[0], log[2]), _higher(100 * math.expm1(amount * log[1]), "%")


def _average(model: Model) -> str:
    response = model.formula.response
    if model.sample.response(response).kind == "logical":
        return f"the fitted share of rows with {variable_name(model, response)} is"
    return f"{variable_name(model, response)} averages"


def _change(model: Model, amount: float) -> str:
    share = _percentage(model, amount)
    return " is ".join(share) if share else f"{_average(model)} {_higher(amount)}"


def _level(model: Model, value: float, conditions: list[str]) -> str:
    log = logarithm(model.formula.response)
    if log is None or not abs(value * log[1]) < 500:
        return f"{_average(model)} {brief(value)}{_when(conditions)}."
    median = math.exp(value * log[1]) - log[2]
    return f"the median of {variable_name(model, log[0])} is about {brief(median)}{_when(conditions)}."


def _baseline(model: Model, nodes: Iterable[Node]) -> list[str]:
    """What it means for all the columns of each variable to be zero."""
    conditions: list[str] = []
    for node in nodes:
        variable = model.layout.variables[node]
        if len(conditions) >= MOST_LISTED:  # it is only counted, and to word it may take a pass over the rows
            conditions.append(str(node))
        elif event := event_of(node):
            if event.treated is None:
                conditions.append(_at_reference(model, node, event))
            elif event.treated not in model.layout.variables:  # else it has its own turn
                conditions.append(_is(model, event.treated, "0"))
        elif contrast_of(node) != "treatment":
            conditions.append(f"the levels of {variable_name(model, node)} are averaged")
        elif node in model.layout.levels:
            conditions.append(_is(model, node, model.layout.levels[node][0]))
        elif not isinstance(variable, Numbers):
            conditions.append(f"each column of {variable_name(model, node)} is 0")
        elif _function(node) in ("center", "scale", "standardize"):
            conditions.append(_at_centre(model, node))
        else:
            condition = _is(model, node, "1970-01-01" if variable.kind == "date" else "0")
            if log := logarithm(node):
                condition = _is(model, log[0], f"{1 - log[2]:g}")
            facts = moments(model.sample, node)
            reached = facts.low <= 0 <= facts.high
            conditions.append(condition if reached else f"{condition} (outside the data)")
    return conditions


def _joined(phrases: list[str]) -> str:
    if not 1 < len(phrases) <= MOST_LISTED:
        return listing(phrases, MOST_LISTED)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _when(conditions: list[str]) -> str:
    return f", when {_joined(conditions)}" if conditions else ""
