"""R's term algebra: what `+ - * : / ^ %in% . 0 1` make of a formula, before any data is seen."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TypeAlias

from regtui.errors import UserError
from regtui.formula.parser import parse_expression, parse_formula
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix, substitute, unbracketed
from regtui.work import cached_property

MAX_TERMS = 5_000
DOT = Name(".")

Term: TypeAlias = tuple[Node, ...]  # variables that multiply each other


def label(term: Term) -> str:
    return ":".join(map(str, term))


def group_label(term: Term) -> str:
    """For an absorbed effect or a clustering, whose term is the combinations of its variables' values."""
    return "^".join(map(str, term))


@dataclass(frozen=True)
class Formula:
    """Terms stand in R's order: by degree, then as written."""

    response: Node
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    removed: tuple[Node, ...] = field(default=(), compare=False)  # named, but in no term
    remarks: tuple[str, ...] = field(default=(), compare=False)
    effects: tuple[Term, ...] = ()  # absorbed: what stands after '|'
    offsets: tuple[Node, ...] = ()  # calls of offset(), each with a coefficient of 1

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The names in the terms."""
        return tuple(dict.fromkeys(name for variable in self.variables for name in variable.names))

    @cached_property
    def absorbed(self) -> tuple[Node, ...]:
        """The variables in the effects."""
        return tuple(dict.fromkeys(variable for effect in self.effects for variable in effect))

    def __str__(self) -> str:
        """Written with `*` wherever that reads back as the same terms in the same order."""
        starred = self._written(_starred(self.terms))
        return (
            starred
            if "*" not in starred or read_formula(starred) == self
            else self._written(map(label, self.terms))
        )

    def _written(self, pieces: Iterable[str]) -> str:
        right = " + ".join([*pieces, *map(str, self.offsets)])
        if not right:
            right = "1" if self.intercept else "0"
        elif not self.intercept:
            right += " - 1"
        if self.effects:
            right += " | " + " + ".join(map(group_label, self.effects))
        return f"{self.response} ~ {right}"


def _starred(terms: Sequence[Term]) -> list[str]:
    present = {frozenset(term) for term in terms}
    cover: dict[frozenset[Node], Term] = {}
    for term in reversed(terms):
        if 1 < len(term) <= 6 and frozenset(term) not in cover:
            margins = [frozenset(some) for size in range(len(term)) for some in combinations(term, size + 1)]
            if present.issuperset(margins):
                cover = dict.fromkeys(margins, term) | cover
    pieces = (
        " * ".join(map(str, cover[key])) if (key := frozenset(term)) in cover else label(term)
        for term in terms
    )
    return list(dict.fromkeys(pieces))


def read_formula(text: str, others: Callable[[Node], Sequence[Node]] | None = None) -> Formula:
    """`others` gives what '.' stands for, from the response."""
    left, right = parse_formula(text)
    response = unbracketed(left)
    right, absorbed = sides_of_bar(right)
    effects = _groups(absorbed, ()) if absorbed else ()

    def dot() -> list[Term]:
        taken = {Name(name) for name in absorbed.names} if absorbed else set()
        return [(variable,) for variable in others(response) if variable not in taken] if others else []

    return replace(_TermAlgebra(dot).formula(response, right), effects=effects)


def updated(old: Formula, text: str) -> Formula:
    """R's `update`: '.' stands for what was there. Effects stay unless the text has a '|' of its own."""
    left, right = parse_formula(". " + text if text.lstrip().startswith("~") else text)
    right, absorbed = sides_of_bar(right)
    algebra = _TermAlgebra(lambda: [*old.terms, *zip(old.offsets)], strict=False)
    algebra.intercept = old.intercept or DOT not in right.walk()
    new = algebra.formula(substitute(left, {DOT: old.response}), right)
    return replace(new, effects=_groups(absorbed, old.effects) if absorbed else old.effects)


def read_groups(text: str) -> tuple[Term, ...]:
    """What follows `cluster:`. `a + b` is two groupings, and `a^b` one, by the pairs of values."""
    node = parse_expression(text)
    if groups := _groups(node, ()):
        return groups
    raise node.error(f"{node} names no groups.", "Name a column, as in cluster:firm.")


def sides_of_bar(right: Node) -> tuple[Node, Node | None]:
    if not isinstance(right, Chain) or right.operators[0] != "|":
        return right, None
    if len(right.operands) > 2:
        raise right.operands[2].error("A formula has at most one '|'.", "Join effects with +: y ~ x | a + b.")
    return right.operands[0], right.operands[1]


def _groups(node: Node, dot: Sequence[Term]) -> tuple[Term, ...]:
    node = unbracketed(node)
    if node == DOT and dot:
        return tuple(dot)
    if node in (DOT, Number(0), Number(1)):
        return ()
    if not isinstance(node, Chain) or node.operators[0] not in ("+", "-"):
        return (tuple(dict.fromkeys(_combined(node))),)
    groups = {frozenset(group): group for group in _groups(node.operands[0], dot)}
    for sign, operand in node.links():
        for group in _groups(operand, dot):
            if sign == "+":
                groups.setdefault(frozenset(group), group)
            elif groups.pop(frozenset(group), None) is None:
                raise _not_groups(node)
    return tuple(groups.values())


def _combined(node: Node) -> list[Node]:
    match unbracketed(node):
        case Chain(parts, ("^" | ":", *_)) | Call("interaction", parts, ()) if parts:
            return [variable for part in parts for variable in _combined(part)]
        case Name() | Call() as variable:
            return [variable]
    raise _not_groups(node)


def _not_groups(node: Node) -> UserError:
    return node.error(
        f"{node} does not name groups.",
        "Write a + b for two groupings, a^b for their pairs, or I(…) around arithmetic.",
    )


class _TermAlgebra:
    """A term is a bit set here, with a bit for each variable in order of first mention."""

    def __init__(self, dot: Callable[[], Sequence[Term]], strict: bool = True) -> None:
        self.dot = dot
        self.strict = strict  # whether taking away a term that is not there is an error
        self.bits: dict[Node, int] = {}
        self.intercept = True
        self.remarks: list[str] = []

    def formula(self, response: Node, right: Node) -> Formula:
        sets = sorted(self.expand(right, adding=True), key=int.bit_count)
        if self.bits.get(response) in sets:
            sets.remove(self.bits[response])
            self.remarks.append(f"{response} is the response, so it is left off the right side.")
        variables, used = list(self.bits), _union(sets)
        terms = tuple(tuple(variables[i] for i in _members(bits)) for bits in sets)
        removed = tuple(variable for variable, bit in self.bits.items() if not bit & used)
        offsets = []
        for term in terms:
            for variable in filter(is_offset, term):
                if len(term) > 1:
                    raise variable.error("An offset cannot interact.", "Multiply inside it: offset(a * b).")
                offsets.append(variable)
        terms = tuple(term for term in terms if not is_offset(term[0]))
        return Formula(response, terms, self.intercept, removed, tuple(self.remarks), offsets=tuple(offsets))

    def bit(self, variable: Node) -> int:
        return self.bits.setdefault(variable, 1 << len(self.bits))

    def expand(self, node: Node, adding: bool) -> list[int]:
        match node:
            case Name("."):
                return [_union(map(self.bit, term)) for term in self.dot()]
            case Number(0 | 1):
                self.intercept = (node.value == 1) == adding
                return []
            case Name() | Call():
                return [self.bit(node)]
            case Prefix("(", test) if is_test(test):
                return [self.bit(Call("I", (test,), place=node.place))]
            case Prefix("(" | "+", operand):
                return self.expand(operand, adding)
            case Prefix("-", operand):
                if self.expand(operand, not adding) and self.strict:
                    raise node.error(
                        f"In a formula, {node} takes {operand} away, and it is not in the model.",
                        f"For the negative, write I({node}).",
                    )
                return []
            case Chain((base, exponent), ("^",)):
                return self.power(base, exponent, adding)
            case Chain(_, ("+" | "-" | "*" | "/" | ":" | "%in%", *_)):
                return self.chain(node, adding)
        raise not_a_term(node)

    def chain(self, node: Chain, adding: bool) -> list[int]:
        if node.operators[0] not in ("+", "-"):
            _refuse_arithmetic(node)
        terms = dict.fromkeys(self.expand(node.operands[0], adding))
        strict = self.strict and DOT not in node.walk()
        for before, (operator, operand) in zip(node.operands, node.links(), strict=False):
            right = self.expand(operand, adding != (operator == "-"))
            if strict and operator == "-" and right and not any(term in terms for term in right):
                raise _absent_term(before, operand)
            _combine(terms, operator, right, node)
        return list(terms)

    def power(self, base: Node, exponent: Node, adding: bool) -> list[int]:
        if not isinstance(exponent, Number) or exponent.value < 1 or not exponent.value.is_integer():
            raise exponent.error(
                "In a formula, ^ takes a whole number: (a + b)^2.", f"For a power, write I({base}^…)."
            )
        left = terms = self.expand(base, adding)
        if len(left) < 2 and exponent.value > 1 and DOT not in base.walk():
            raise base.error(
                f"In a formula, ^ crosses terms, so {base}^{exponent} would be no power.",
                f"For a power, write I({base}^{exponent}).",
            )
        for _ in range(int(min(exponent.value, len(left))) - 1):
            terms = _crossed(left, terms)
        return terms


def is_offset(variable: Node) -> bool:
    return isinstance(variable, Call) and variable.function.rpartition("::")[2] == "offset"


def is_test(node: Node) -> bool:
    """In brackets, a test is a variable, as if it stood in I()."""
    match node:
        case Prefix("!") | Chain(_, ("==" | "!=" | "<" | "<=" | ">" | ">=" | "&", *_)):
            return True
        case Chain((_, Call("c")), ("%in%",)):
            return True
        case Chain(operands, ("|", *_)):  # but (x | g) asks for a random effect
            varying = [unbracketed(operand) for operand in operands if operand.names]
            return bool(varying) and all(map(is_test, varying))
    return False


def _refuse_arithmetic(node: Chain) -> None:
    """R reads 1/x as no term, but whoever writes it means to divide."""
    for operand in node.operands:
        if not operand.names and not isinstance(unbracketed(operand), Call):
            raise not_a_term(node)


def _absent_term(before: Node, taken: Node) -> UserError:
    hint = f"For a difference, write I({before} - {taken})."
    ends = [re.fullmatch(r"(.*?)(\d+)", str(node)) for node in (before, taken)]
    if isinstance(taken, Chain) and taken.operators[0] == ":":
        hint = f"Leave out '- {taken}'. To have every interaction but that, join the variables with *."
    elif ends[0] and ends[1] and ends[0][1] == ends[1][1]:
        hint = f"For a range of columns, name each: {before} + … + {taken}. {hint}"
    elif not before.names:
        hint = f"For arithmetic, write I({before} - {taken})."
    return taken.error(f"In a formula, '-' takes a term away, and {taken} is not in the model.", hint)


def _combine(terms: dict[int, None], operator: str, right: list[int], node: Node) -> None:
    """Change the ordered set `terms` in place, so that a long sum takes linear time."""
    left = [] if operator in "+-" else list(terms)
    match operator:
        case "+":
            added = right
        case "-":
            added = []
            for term in right:
                terms.pop(term, None)
        case "*":
            added = right + _crossed(left, right)
        case "/":
            added = _crossed([_union(left)], right)
        case ":" | "%in%":
            added = _crossed(left, right if operator == ":" else [_union(right)])
            terms.clear()
        case _:
            raise not_a_term(node)
    terms.update(dict.fromkeys(added))
    _check_count(len(terms))


def _crossed(left: list[int], right: list[int]) -> list[int]:
    terms: dict[int, None] = {}
    for first in left:
        terms.update(dict.fromkeys(first | second for second in right))
        _check_count(len(terms))
    return list(terms)


def _check_count(terms: int) -> None:
    if terms > MAX_TERMS:
        raise UserError(
            f"The formula expands to more than {MAX_TERMS:,} terms, which is the limit.",
            "Lower the power, or cross fewer variables.",
        )


def not_a_term(node: Node) -> UserError:
    if isinstance(node, Chain) and "|" in node.operators:
        return node.error(
            "'|' cannot stand inside brackets: regtui fits no random effects.",
            f"To absorb a group's effect, write y ~ x | {node.operands[-1]}. For 'or', write I({node}).",
        )
    if not node.names:
        return node.error(
            f"{node} is not a term.", "Arithmetic goes inside I(), as in I(2 * x); odd names in `backticks`."
        )
    return node.error("This is arithmetic or logic, not a term.", f"Put it inside I(): I({node}).")


def _union(sets: Iterable[int]) -> int:
    union = 0
    for bits in sets:
        union |= bits
    return union


def _members(bits: int) -> Iterable[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
