"""R's term algebra: what `+ - * : / ^ %in% . 0 1` make of a formula, before any data is seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import TypeAlias

from regtui.errors import UserError
from regtui.formula.parser import parse_formula
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix

MAX_TERMS = 5_000
DOT = Name(".")

Term: TypeAlias = tuple[Node, ...]  # variables that multiply each other


def label(term: Term) -> str:
    return ":".join(map(str, term))


@dataclass(frozen=True)
class Formula:
    """Terms stand in R's order: by degree, then as written."""

    response: Node
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    removed: tuple[Node, ...] = field(default=(), compare=False)  # named, but in no term
    remarks: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The names on the right side."""
        return tuple(dict.fromkeys(name for variable in self.variables for name in variable.names))

    def __str__(self) -> str:
        """Written with `*` wherever that reads back as the same terms in the same order."""
        starred = self._written(_starred(self.terms))
        return (
            starred
            if "*" not in starred or read_formula(starred) == self
            else self._written(map(label, self.terms))
        )

    def _written(self, pieces: Iterable[str]) -> str:
        right = " + ".join(pieces)
        if not right:
            return f"{self.response} ~ {int(self.intercept)}"
        return f"{self.response} ~ {right}{'' if self.intercept else ' - 1'}"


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
    response, right = parse_formula(text)
    while isinstance(response, Prefix) and response.operator == "(":
        response = response.operand
    algebra = _Algebra(lambda: [(variable,) for variable in others(response)] if others else [])
    return algebra.formula(response, right)


def updated(old: Formula, text: str) -> Formula:
    """R's `update`: '.' on either side stands for what was there."""
    left, right = parse_formula(". " + text if text.lstrip().startswith("~") else text)
    algebra = _Algebra(lambda: old.terms)
    algebra.intercept = old.intercept or DOT not in right.walk()
    return algebra.formula(substitute(left, DOT, old.response), right)


def substitute(node: Node, old: Node, new: Node) -> Node:
    def inside(child: Node) -> Node:
        wrap = child == old and isinstance(new, Chain | Prefix)
        return Prefix("(", new) if wrap else substitute(child, old, new)

    match node:
        case _ if node == old:
            return new
        case Call(function, arguments, keywords):
            given = tuple(substitute(argument, old, new) for argument in arguments)
            return Call(function, given, tuple((key, substitute(value, old, new)) for key, value in keywords))
        case Prefix(operator, operand):
            return Prefix(operator, inside(operand))
        case Chain(operands, operators):
            return Chain(tuple(map(inside, operands)), operators)
    return node


class _Algebra:
    """A term is a bit set here, with a bit for each variable in order of first mention."""

    def __init__(self, dot: Callable[[], Sequence[Term]]) -> None:
        self.dot = dot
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
        return Formula(response, terms, self.intercept, removed, tuple(self.remarks))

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
            case Prefix(
                "(", Chain(_, ("==" | "!=" | "<" | "<=" | ">" | ">=" | "&", *_)) | Prefix("!") as test
            ):
                return [self.bit(Call("I", (test,), place=node.place))]
            case Prefix("(" | "+", operand):
                return self.expand(operand, adding)
            case Prefix("-", operand):
                self.expand(operand, not adding)
                return []
            case Chain((base, exponent), ("^",)):
                return self.power(base, exponent, adding)
            case Chain(operands, ("+" | "-" | "*" | "/" | ":" | "%in%", *_)):
                terms = dict.fromkeys(self.expand(operands[0], adding))
                for operator, operand in node.links():
                    if isinstance(operand, Number) and operator not in "+-":
                        raise _not_a_term(node)
                    _combine(terms, operator, self.expand(operand, adding != (operator == "-")), node)
                return list(terms)
        raise _not_a_term(node)

    def power(self, base: Node, exponent: Node, adding: bool) -> list[int]:
        if not isinstance(exponent, Number) or exponent.value < 1 or not exponent.value.is_integer():
            raise exponent.error(
                "In a formula, ^ takes a whole number: (a + b)^2.", f"For a power, write I({base}^…)."
            )
        left = terms = self.expand(base, adding)
        if len(left) == 1:
            self.remarks.append(
                f"In a formula {base}^{exponent} is just {base}. For a power, write I({base}^{exponent})."
            )
        for _ in range(int(min(exponent.value, len(left))) - 1):
            terms = _crossed(left, terms)
        return terms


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
            raise _not_a_term(node)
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


def _not_a_term(node: Node) -> UserError:
    if isinstance(node, Chain) and "|" in node.operators:
        return node.error(
            "'|' has no meaning in a formula.", "For fixed effects, add the factor: y ~ x + factor(g)."
        )
    if not node.names:
        return node.error(
            f"{node} is not a term.", "Arithmetic goes inside I(), as in I(2 * x); odd names in `backticks`."
        )
    return node.error(
        "This is arithmetic or logic, not a term.", "Put it inside I(), as in I(x > 3) or I(x/2)."
    )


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
