"""Names for people: `supp: VC vs OJ` where R writes `suppVC`, and the choice of terms by name."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple

from regtui.errors import UserError, suggestion
from regtui.figures import brief
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Chain, Name, Node, Number
from regtui.formula.terms import Term, label, substitute
from regtui.session.analysis import Analysis
from regtui.session.table_settings import TableSettings

INTERCEPT = "(Intercept)"
MANY_LEVELS = 12  # a factor with more is shown as one row
LONGEST_EQUATION = 6  # coefficients

# These only say how a variable is coded, which the names of its levels show well enough.
CODINGS = ("factor", "relevel", "C", "I", "cut", "fct_lump_n")
QUALIFIERS = {"scale": "standardised", "standardize": "standardised", "center": "centred", "diff": "change"}
DEGREES = ("linear", "quadratic", "cubic")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Coefficient(NamedTuple):
    name: str  # R's
    readable: str
    term: Term = ()
    meaning: frozenset[str] = frozenset()  # equal in two models only if it is the same quantity in both


@dataclass(frozen=True)
class Verbatim(Node):
    """A name that prints as it is, with no backticks."""

    text: str

    def __str__(self) -> str:
        return self.text


def column_name(analysis: Analysis, name: str) -> str:
    """The file's label for a column, or else its name."""
    return name


def uncoded(node: Node) -> Node:
    """`cyl` for `relevel(factor(cyl), "8")`."""
    while isinstance(node, Call) and canonical(node.function) in CODINGS and node.arguments:
        node = node.arguments[0]
    return node


def variable_name(analysis: Analysis, node: Node) -> str:
    """A response, a predictor, or any other expression."""
    node = uncoded(node)
    match node:
        case Chain(operands=(Name() as base, Number(power)), operators=("^",)) if power in range(2, 10):
            return variable_name(analysis, base) + f"{power:.0f}".translate(SUPERSCRIPTS)
        case Call(function, (argument,), ()) if canonical(function) in QUALIFIERS:
            return f"{variable_name(analysis, argument)} ({QUALIFIERS[canonical(function)]})"
        case Call("lag" | "lead" as function, (argument, *_)):
            steps = node.children[1] if len(node.children) > 1 else 1
            return f"{variable_name(analysis, argument)} ({function} {steps})"
        case Call("poly" | "ns" | "bs" as function, (argument, *_)):
            return f"{variable_name(analysis, argument)} ({'polynomial' if function == 'poly' else 'spline'})"
        case Call("i", (_, *_) as arguments):
            return term_name(analysis, tuple(each for each in arguments[:2] if each.names))
    for name in node.names:
        node = substitute(node, Name(name), Verbatim(column_name(analysis, name)))
    return str(node)


def term_name(analysis: Analysis, term: Term) -> str:
    return " × ".join(variable_name(analysis, node) for node in term)


def coefficient_names(analysis: Analysis) -> list[Coefficient]:
    """One for each coefficient, in the model's order. No two read alike."""
    layout = analysis.model.layout
    found = [Coefficient(INTERCEPT, INTERCEPT)] if analysis.formula.intercept else []
    for term, choice in layout.choices.items():
        parts = [
            _parts(analysis, node, chosen, len(term) > 1) for node, chosen in zip(term, choice, strict=True)
        ]
        # The first variable changes fastest.
        for column, cell in zip(layout.columns[term], product(*reversed(parts)), strict=True):
            name = layout.names[column]
            readable = _event_name(analysis, term, name) or " × ".join(text for text, _ in reversed(cell))
            meaning = [name, label(term)] if _is_event(term) else [meaning for _, meaning in cell]
            found.append(Coefficient(name, readable, term, frozenset(meaning)))
    times = Counter(each.readable for each in found)
    return [
        each._replace(readable=each.name.replace("`", "")) if times[each.readable] > 1 else each
        for each in found
    ]


def readable_names(analysis: Analysis) -> list[str]:
    return [each.readable for each in coefficient_names(analysis)]


def _parts(analysis: Analysis, node: Node, chosen: range, crossed: bool) -> list[tuple[str, str]]:
    """For each column of one variable: how it reads, and all that decides what it measures."""
    name = variable_name(analysis, node)
    definition = f"{node} {_definitions(analysis, node)}"
    levels = analysis.model.layout.levels.get(node)
    if levels is None:
        if len(chosen) == 1:
            return [(name, definition)]
        return [
            (_basis_name(analysis, node, index, len(chosen)), f"{definition} {index}") for index in chosen
        ]
    reference = f" vs {levels[0]}" if chosen.start else ""
    parts = []
    for index in chosen:
        level = levels[index] + reference
        if level == "TRUE vs FALSE" and not isinstance(uncoded(node), Name):
            text = f"({name})" if crossed else name
        else:
            text = f"{name} ({level})" if crossed else f"{name}: {level}"
        parts.append((text, f"{definition} {level}"))
    return parts


def _definitions(analysis: Analysis, node: Node) -> list[tuple[str, str]]:
    """The named columns that it may depend on. Two models can define one name differently."""
    found: list[tuple[str, str]] = []
    for name, expression in reversed(analysis.state.let):
        if name in node.names or any(name in later for _, later in found):
            found.append((name, expression.replace(" ", "")))
    return found


def _basis_name(analysis: Analysis, node: Node, index: int, size: int) -> str:
    """One of the several columns of a curve, or of a set of contrasts."""
    if not isinstance(node, Call) or not node.arguments:
        return f"{variable_name(analysis, node)} ({index + 1} of {size})"
    name = variable_name(analysis, node.arguments[0])
    if node.function == "poly":
        return f"{name} ({DEGREES[index] if index < len(DEGREES) else f'degree {index + 1}'})"
    kind = "spline" if node.function in ("ns", "bs") else "contrast"
    return f"{name} ({kind} {index + 1} of {size})"


def _is_event(term: Term) -> bool:
    return any(isinstance(node, Call) and node.function == "i" for node in term)


def _event_name(analysis: Analysis, term: Term, name: str) -> str:
    """`year: 2005 × treated` for fixest's `year::2005:treated`; nothing for other kinds of term."""
    if not _is_event(term):
        return ""
    name = name.replace("`", "")
    for column in {column for node in term for column in node.names}:
        spelling = column_name(analysis, column)
        name = re.sub(f":{re.escape(column)}(?=$|:)", lambda _, text=spelling: f" × {text}", name)  # type: ignore[misc]
    return name.replace("::", ": ")


def has_many_levels(analysis: Analysis, term: Term) -> bool:
    levels = analysis.model.layout.levels
    return not _is_event(term) and any(len(levels.get(node, ())) > MANY_LEVELS for node in term)


def equation(analysis: Analysis) -> str:
    """`dist = −17.6 + 3.93·speed`; nothing if there are too many coefficients to read."""
    estimates = analysis.model.solution.coefficients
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
    return f"{variable_name(analysis, analysis.formula.response)} = {right or 0}"


def _as_factor(readable: str) -> str:
    """Bracketed where it would not read as one thing: `[supp: VC]`, which is 1 or 0."""
    text = re.sub(r" vs [^×]*$", "", readable) if "×" not in readable else readable
    return text if re.fullmatch(r"[\w.]+(\(.*\))?", text) else f"[{text}]"


def matching(pattern: str, coefficients: Sequence[Coefficient]) -> list[int]:
    """The places of those that a name stands for. The narrowest reading that finds any is taken.

    It may be a coefficient, a term, a column (`year` finds `factor(year)`), or have the wildcards * and ?.
    """
    wildcards = pattern.replace("[", "[[]")  # brackets are common in names, as in (10,20]

    def by_name(each: Coefficient) -> bool:
        return pattern in (each.name, each.readable)

    def by_term(each: Coefficient) -> bool:
        return sorted(pattern.replace(" ", "").split(":")) == sorted(
            label(each.term).replace(" ", "").split(":")
        )

    def by_column(each: Coefficient) -> bool:
        return len(each.term) == 1 and pattern.strip("`") in each.term[0].names[:1]

    def by_wildcards(each: Coefficient) -> bool:
        return fnmatchcase(each.name, wildcards) or fnmatchcase(each.readable, wildcards)

    for fits in (by_name, by_term, by_column, by_wildcards):
        if places := [place for place, each in enumerate(coefficients) if fits(each)]:
            return places
    known = [label(each.term) or each.name for each in coefficients]
    hint = suggestion(pattern, dict.fromkeys(known), "Terms")
    raise UserError(f"No term matches '{pattern}'.", f"{hint} In a pattern, * stands for any text.")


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
