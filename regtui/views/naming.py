"""Names for people: `supp: VC vs OJ` where R writes `suppVC`, and the choice of terms by name."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple, TypeAlias

from regtui.data.columns import Column, Numbers
from regtui.errors import UserError, suggestion
from regtui.figures import brief
from regtui.formula.codings import Event, contrast_of, event_of
from regtui.formula.functions.catalogue import arguments_of, canonical
from regtui.formula.syntax import Call, Chain, Name, Node, Number, substitute
from regtui.formula.terms import Term, label
from regtui.model.fits.fit import Model
from regtui.session.analysis import Analysis
from regtui.session.table_settings import TableSettings

MANY_LEVELS = 12  # a factor with more is shown as one row
LONGEST_EQUATION = 6  # coefficients

# These only say how a variable is coded, which the names of its levels show well enough.
SAME_GROUPS = ("factor", "relevel", "C", "I")
CODINGS = (*SAME_GROUPS, "cut", "fct_lump_n", "as.numeric")
QUALIFIERS = {"scale": "standardised", "standardize": "standardised", "center": "centred"}
DEGREES = ("linear", "quadratic", "cubic")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


Fit: TypeAlias = Analysis | Model


class Coefficient(NamedTuple):
    name: str  # R's
    readable: str
    term: Term = ()
    meaning: frozenset[str] = frozenset()  # equal in two models only if it is the same quantity in both
    detail: str = ""  # what follows the variable's name in `readable`, if the term has one variable
    whole_term: bool = False  # it stands for all the levels of the term, which are not written out


class NamePart(NamedTuple):
    """One column of one variable."""

    readable: str
    meaning: str


@dataclass(frozen=True)
class Verbatim(Node):
    """A name that prints as it is, with no backticks."""

    text: str

    def __str__(self) -> str:
        return self.text


def column_name(fit: Fit, name: str) -> str:
    """The file's label for a column, or else its name."""
    return (fit.source.has(name) and fit.source.variable_label(name)) or name


def value_text(column: Column, row: int) -> str:
    """A value of the data, for a sentence."""
    if isinstance(column, Numbers) and column.kind == "number":
        return brief(column.number(row))
    return column.text(row)


def uncoded(node: Node, codings: Sequence[str] = CODINGS) -> Node:
    """`cyl` for `relevel(factor(cyl), "8")`."""
    while isinstance(node, Call) and canonical(node.function) in codings and node.arguments:
        if _renumbers(node):
            break
        node = node.arguments[0]
    return node


def _renumbers(coding: Call) -> bool:
    """Whether it gives numbers that are not in the column's units: those of intervals, or of labels."""
    if canonical(coding.function) == "cut":
        return isinstance(_labels(coding), Name)  # FALSE
    return canonical(coding.function) == "as.numeric" and any(map(_labels, coding.walk()))


def _labels(node: Node) -> Node | None:
    if isinstance(node, Call) and canonical(node.function) in ("cut", "factor"):
        return arguments_of(node).get("labels")
    return None


def variable_name(fit: Fit, node: Node) -> str:
    """A response, a predictor, or any other expression."""
    node = uncoded(node)
    match node:
        case Name(_, Call() as shift):
            argument, *given = shift.children
            steps = str(given[0]) if given else "1"
            if shift.function != "diff":
                return f"{variable_name(fit, argument)} ({shift.function} {steps})"
            return f"{variable_name(fit, argument)} ({'change' if steps == '1' else f'change over {steps}'})"
        case Name(name):
            return column_name(fit, name)
        case Chain(operands=(Name() as base, Number(power)), operators=("^",)) if power in range(2, 10):
            return variable_name(fit, base) + f"{power:.0f}".translate(SUPERSCRIPTS)
        case Call(function, (argument,), ()) if canonical(function) in QUALIFIERS:
            return f"{variable_name(fit, argument)} ({QUALIFIERS[canonical(function)]})"
        case Call("poly" | "ns" | "bs" as function, (argument, *_)):
            return f"{variable_name(fit, argument)} ({'polynomial' if function == 'poly' else 'spline'})"
        case Call("i", (_, *_) as arguments):
            return term_name(fit, tuple(each for each in arguments[:2] if each.names))
    plain: dict[Node, Node] = {
        each: Verbatim(variable_name(fit, each)) for each in node.walk() if isinstance(each, Name)
    }
    return str(substitute(node, plain))


def term_name(fit: Fit, term: Term) -> str:
    return " × ".join(variable_name(fit, node) for node in term)


def coefficient_names(analysis: Analysis) -> list[Coefficient]:
    """One for each coefficient, in the model's order. No two read alike."""
    layout = analysis.model.layout
    found = [Coefficient(name, name, (), frozenset([name])) for name in layout.names]
    for term, choice in layout.choices.items():
        crossed = len(term) > 1
        parts = [_parts(analysis, node, chosen, crossed) for node, chosen in zip(term, choice, strict=True)]
        stem = variable_name(analysis, _subject(term[0]))
        # The first variable changes fastest.
        for column, cell in zip(layout.columns[term], product(*reversed(parts)), strict=True):
            readable = " × ".join(part.readable for part in reversed(cell))
            detail = readable.removeprefix(stem) if readable.startswith(stem) and not crossed else ""
            meaning = frozenset(part.meaning for part in cell)
            found[column] = Coefficient(layout.names[column], readable, term, meaning, detail)
    times = Counter(each.readable for each in found)
    return [
        each._replace(readable=each.name.replace("`", "")) if times[each.readable] > 1 else each
        for each in found
    ]


def readable_names(analysis: Analysis) -> list[str]:
    return [each.readable for each in coefficient_names(analysis)]


def _subject(node: Node) -> Node:
    """The variable that a curve or a set of events is about."""
    if isinstance(node, Call) and node.function in ("poly", "ns", "bs", "i") and node.arguments:
        return node.arguments[0]
    return node


def _parts(analysis: Analysis, node: Node, chosen: Sequence[int], crossed: bool) -> list[NamePart]:
    definition = f"{node} {_definitions(analysis, node)}"
    levels = analysis.model.layout.levels.get(node)
    if levels is None:
        if len(chosen) == 1:
            return [NamePart(variable_name(analysis, node), definition)]
        return [
            NamePart(_curve_part(analysis, node, index, len(chosen)), f"{definition} {index}")
            for index in chosen
        ]
    if event := event_of(node):
        return _event_parts(analysis, event, levels, chosen, definition)
    name = variable_name(analysis, node)
    texts = _level_texts(node, levels, len(chosen))
    if texts == ["TRUE vs FALSE"] and not isinstance(uncoded(node), Name):
        return [NamePart(f"({name})" if crossed else name, definition)]
    if contrast_of(node) != "treatment":  # then every level bears on each coefficient
        definition += str(list(levels))
    return [
        NamePart(f"{name} ({text})" if crossed else f"{name}: {text}", f"{definition} {text}")
        for text in texts
    ]


def _level_texts(node: Node, levels: Sequence[str], columns: int) -> list[str]:
    """What each column of a factor compares."""
    if columns == len(levels):
        return list(levels)
    match contrast_of(node):
        case "sum":
            return [f"{level} vs the mean of all" for level in levels[:-1]]
        case "poly":
            return [f"{_degree(index)} trend" for index in range(columns)]
        case "helmert":
            return [f"Helmert contrast {index + 1}" for index in range(columns)]
    return [f"{level} vs {levels[0]}" for level in levels[1:]]


def _event_parts(
    analysis: Analysis, event: Event, levels: Sequence[str], chosen: Sequence[int], definition: str
) -> list[NamePart]:
    """`year: 2005 × treated` for fixest's `year::2005:treated`."""
    time = variable_name(analysis, event.time)
    times = f" × {variable_name(analysis, event.treated)}" if event.treated else ""
    left_out = [level for place, level in enumerate(levels) if place not in chosen]
    versus = f" vs {left_out[0]}" if len(left_out) == 1 else ""
    return [
        NamePart(f"{time}: {levels[place]}{versus}{times}", f"{definition} {levels[place]} {left_out}")
        for place in chosen
    ]


def _definitions(analysis: Analysis, node: Node) -> list[tuple[str, str]]:
    """The named columns that it may depend on. Two models can define one name differently."""
    found: list[tuple[str, str]] = []
    for name, expression in reversed(analysis.state.let):
        if name in node.names or any(name in later for _, later in found):
            found.append((name, expression.replace(" ", "")))
    return found


def _curve_part(analysis: Analysis, node: Node, index: int, size: int) -> str:
    name = variable_name(analysis, _subject(node))
    if isinstance(node, Call) and node.function == "poly":
        return f"{name} ({_degree(index)})"
    return f"{name} (spline {index + 1} of {size})"


def _degree(index: int) -> str:
    return DEGREES[index] if index < len(DEGREES) else f"degree {index + 1}"


def has_many_levels(analysis: Analysis, term: Term) -> bool:
    levels = analysis.model.layout.levels
    return any(len(levels.get(node, ())) > MANY_LEVELS and not event_of(node) for node in term)


def equation(analysis: Analysis) -> str:
    """`dist = −17.6 + 3.93·speed`; nothing if there are too many coefficients to read."""
    estimates = analysis.estimate.coefficients
    if len(estimates) > LONGEST_EQUATION:
        return ""
    right = ""
    for coefficient, estimate in zip(coefficient_names(analysis), estimates.tolist(), strict=True):
        if math.isnan(estimate):
            continue
        if right:
            right += " − " if estimate < 0 else " + "
        elif estimate < 0:
            right = "−"
        right += brief(abs(estimate), 3)
        if coefficient.term:
            right += "·" + _as_factor(coefficient.readable)
    formula = analysis.formula
    pieces = [right] if right else []
    pieces += [variable_name(analysis, offset.children[0]) for offset in formula.offsets]
    pieces += [f"{term_name(analysis, term)} effect" for term in formula.effects]
    return f"{variable_name(analysis, formula.response)} = {' + '.join(pieces) or 0}"


def _as_factor(readable: str) -> str:
    """Bracketed where it would not read as one thing: `[supp: VC]`, which is 1 or 0."""
    text = re.sub(r" vs (?!the mean)[^×]*$", "", readable) if "×" not in readable else readable
    if re.fullmatch(r"[\w.]+( × [\w.]+)+", text):
        return text.replace(" × ", "·")
    return text if re.fullmatch(r"[\w.]+(\(.*\))?", text) else f"[{text}]"


def matching(pattern: str, coefficients: Sequence[Coefficient]) -> list[int]:
    """The places of those that a name stands for. The narrowest reading that finds any is taken.

    It may be a coefficient, a term, a column (`year` finds `factor(year)`), or have the wildcards * and ?.
    """
    wildcards = pattern.replace("[", "[[]")  # brackets are common in names, as in (10,20]

    def by_name(each: Coefficient) -> bool:
        return pattern == each.readable or (pattern == each.name and not each.whole_term)

    def by_term(each: Coefficient) -> bool:
        return _variables(pattern) == _variables(label(each.term))

    def by_column(each: Coefficient) -> bool:
        return len(each.term) == 1 and pattern.strip("`") in each.term[0].names[:1]

    def by_wildcards(each: Coefficient) -> bool:
        return fnmatchcase(each.name, wildcards) or fnmatchcase(each.readable, wildcards)

    for fits in (by_name, by_term, by_column, by_wildcards):
        if places := [place for place, each in enumerate(coefficients) if fits(each)]:
            return places
    known = [label(each.term) or each.name for each in coefficients]
    hint = suggestion(pattern, known, "Terms")
    raise UserError(f"No term matches '{pattern}'.", f"{hint} In a pattern, * stands for any text.")


def _variables(term: str) -> list[str]:
    """So that a:b finds b:a, and neither spaces nor backticks matter."""
    return sorted(re.sub("[ `]", "", term).split(":"))


def chosen_places(coefficients: Sequence[Coefficient], settings: TableSettings) -> list[int]:
    """Which to show, and in which order, after `keep` and `drop`."""
    kept = [place for pattern in settings.keep for place in matching(pattern, coefficients)]
    dropped = {place for pattern in settings.drop for place in matching(pattern, coefficients)}
    return [place for place in dict.fromkeys(kept or range(len(coefficients))) if place not in dropped]


def chosen_coefficients(analysis: Analysis, settings: TableSettings) -> list[int]:
    """`chosen_places` among one model's coefficients."""
    if not settings.keep and not settings.drop:
        return list(range(len(analysis.model.layout.names)))
    return chosen_places(coefficient_names(analysis), settings)
