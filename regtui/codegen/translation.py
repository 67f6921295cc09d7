"""An expression in another language, with regtui's meaning. The data says what type each part has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, ClassVar, TypeAlias

import numpy as np

from regtui.codegen.fragments import Binding, Code
from regtui.codegen.intake import Field, Intake
from regtui.data.columns import Categories, Doubtful, Numbers
from regtui.errors import UserError
from regtui.formula.evaluate import Scope
from regtui.formula.functions.catalogue import FUNCTIONS, canonical
from regtui.formula.operators import COMPARISONS, MIRRORED, in_units_of
from regtui.formula.syntax import Call, Chain, Name, Node, Prefix
from regtui.formula.values import Basis, Value, as_float, as_items, as_numbers, as_text, distinct, is_constant
from regtui.model.design.selection import Selection

# A call's arguments by parameter name. One that takes any number holds a tuple.
Arguments: TypeAlias = dict[str, Any]
Constant: TypeAlias = str | float | bool

REMEMBERED = 32  # values, each of which may be a million rows


def arguments_of(node: Call) -> Arguments:
    function = FUNCTIONS[canonical(node.function)]
    learns = function.learns and canonical(node.function) != "factor"
    return ({"learn": None} if learns else {}) | function.arguments(node)


class Translator(ABC):
    """A function is written by its entry in TEMPLATES, or else by a method such as `call_as_numeric`."""

    LANGUAGE: ClassVar[str]
    TEMPLATES: ClassVar[Mapping[str, str]]  # for functions of numbers

    def __init__(self, intake: Intake, selection: Selection, helpers: set[str]) -> None:
        """`helpers` collects the names of the definitions that the script must carry."""
        self.intake, self.helpers = intake, helpers
        self.scope = Scope(intake.source.has, selection.column)
        self.value: Callable[[Node], Value] = lru_cache(REMEMBERED)(self.scope.evaluate)
        self.code: Callable[[Node], Code] = cache(self._code)

    @abstractmethod
    def literal(self, constant: Constant) -> str: ...

    @abstractmethod
    def vector(self, items: Iterable[Constant]) -> str: ...

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def converted(self, field: Field, kind: str) -> str:
        """A column as it was read, made into numbers, dates, logicals or tidy text."""

    @abstractmethod
    def negation(self, operand: Node) -> Code: ...

    @abstractmethod
    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        """Arithmetic, '&' or '|'."""

    @abstractmethod
    def comparison(self, left: Node, symbol: str, right: Node | Code) -> Code: ...

    @abstractmethod
    def among(self, left: Node, items: str, keep_gaps: bool = False) -> Code: ...

    @abstractmethod
    def span(self, first: int, last: int) -> str: ...

    @abstractmethod
    def days(self, text: str, format: str = "") -> str: ...

    def _code(self, node: Node) -> Code:
        value = self.value(node)
        if isinstance(value, tuple):
            return Code(self.vector(map(_constant, value)))
        if isinstance(value, str) or (is_constant(value) and not self._worth_spelling(node)):
            return self._fixed(_constant(value), _kind(value) == "date")
        match node:
            case Name(name):
                # With its stray cells filtered out, a doubtful column is numbers.
                settled = self.intake.fields[name].strays and isinstance(value, Numbers)
                return self._rescued(name) if settled else Code(self.column(name))
            case Prefix("(", operand):
                return self.code(operand)
            case Prefix("!", operand):
                return self.negation(operand)
            case Prefix(sign, operand):
                return Code(sign + self.number(operand).within(Binding.POWER), Binding.SIGN)
            case Chain(operands, operators):
                left = operands[0]
                for end in range(1, len(operators)):  # in order, so that a long sum does not recurse
                    self.code(left := Chain(operands[: end + 1], operators[:end]))
                return self._binary(left, operators[-1], operands[-1])
        assert isinstance(node, Call)
        return self._call(node)

    def number(self, node: Node) -> Code:
        """For arithmetic."""
        return self.code(node)

    def bare(self, node: Node) -> Node:
        """Without the calls that only say to take its values as levels, and in what order."""
        if isinstance(node, Prefix) and node.operator == "(":
            return self.bare(node.operand)
        if isinstance(node, Call) and canonical(node.function) in ("I", "factor", "C", "relevel"):
            given = arguments_of(node)
            return node if "levels" in given else self.bare(given["x"])
        return node

    def constants(self, node: Node, levels: Iterable[str]) -> list[Constant]:
        """What the bare node holds in the rows that have each of these levels."""
        value = self.value(self.bare(node))
        if not isinstance(value, Numbers):
            return list(levels)
        held = Numbers(distinct(value.values)[0], value.kind)
        kind = bool if value.kind == "logical" else float
        meanings: dict[str, Constant] = {held.text(at): kind(number) for at, number in enumerate(held.values)}
        return [meanings.get(level, np.nan) for level in levels]

    def levels(self, node: Node) -> list[str]:
        value = self.value(node)
        assert isinstance(value, Categories)
        return list(value.levels)

    def gaps(self, node: Node) -> bool:
        value = self.value(node)
        return not isinstance(value, str | tuple) and bool(value.missing().any())

    def kind(self, node: Node) -> str:
        return _kind(self.value(node))

    def flag(self, given: Arguments, name: str, default: bool = False) -> bool:
        return bool(as_float(self.value(given[name]))) if name in given else default

    def helper(self, name: str) -> str:
        self.helpers.add(name)
        return name

    def refusal(self, node: Node, why: str = "") -> UserError:
        return node.error(
            f"regtui cannot write {node} in {self.LANGUAGE}{why}.", "Put its values in a column of the data."
        )

    def _worth_spelling(self, node: Node) -> bool:
        """A reader learns more from mean(x) or log(2) than from its value."""
        literal = isinstance(node, Call) and (
            canonical(node.function) == "as.Date"
            or ("learn" in arguments_of(node) and is_constant(self.value(node.children[0])))
        )
        return bool(node.children) and self.kind(node) != "logical" and not literal

    def _fixed(self, constant: Constant, date: bool = False) -> Code:
        if date:
            text = Numbers(np.array([constant]), "date").text(0)
            return Code(self.days(self.literal(text)))
        text = self.literal(constant)
        return Code(text, Binding.SIGN if text.startswith("-") else Binding.ATOM)

    def _rescued(self, name: str) -> Code:
        column = self.intake.source.column(name)
        assert isinstance(column, Doubtful)
        return Code(self.converted(self.intake.fields[name], column.numbers.kind))

    def _binary(self, left: Node, symbol: str, right: Node) -> Code:
        if symbol == "%in%":
            return self._membership(left, right)
        if symbol not in COMPARISONS:
            return self.operation(left, symbol, right)
        if is_constant(self.value(left)):
            left, symbol, right = right, MIRRORED.get(symbol, symbol), left
        a, b, ordering = self.value(left), self.value(right), symbol in MIRRORED
        if isinstance(a, Numbers):
            respelt = isinstance(b, str) or (a.coarse and is_constant(b))
            return self.comparison(
                left, symbol, self._fixed(_like(a, b), a.kind == "date") if respelt else right
            )
        if not is_constant(b):
            if ordering or {self.kind(self.bare(side)) for side in (left, right)} != {"text"}:
                raise self.refusal(Chain((left, right), (symbol,)))
            return self.comparison(self.bare(left), symbol, self.bare(right))
        if not ordering and (level := self.constants(left, [as_text(b)])[0]) == level:
            return self.comparison(self.bare(left), symbol, self._fixed(level))
        # Text's order depends on the locale, and a number has no such level: list the levels that pass.
        assert isinstance(a, Categories)
        passing = as_numbers(self.value(Chain((left, right), (symbol,)))).values == 1
        levels = [a.levels[code] for code in np.unique(a.codes[passing])]
        return self.among(self.bare(left), self.vector(self.constants(left, levels)), self.gaps(left))

    def _membership(self, left: Node, right: Node) -> Code:
        column, items = self.value(left), as_items(self.value(right))
        if not isinstance(column, Numbers):
            left, wanted = self.bare(left), self.constants(left, map(as_text, items))
        else:
            wanted = [_like(column, item) for item in items]
        wanted = [item for item in wanted if item == item]
        whole = [int(item) for item in wanted if isinstance(item, float) and item.is_integer()]
        if len(whole) == len(wanted) > 3 and whole == list(range(whole[0], whole[0] + len(whole))):
            return self.among(left, self.span(whole[0], whole[-1]))
        return self.among(left, self.vector(wanted))

    def _call(self, node: Call) -> Code:
        name, given = canonical(node.function), arguments_of(node)
        if "learn" in given and any(_infinite(self.value(child)) for child in node.children):
            raise self.refusal(node, ", which would not pass over the infinite values in it")
        if self.bare(node) is not node and name != "I":
            return self.categories(node)
        if method := getattr(self, "call_" + name.replace(".", "_").lower(), None):
            return method(node, given)  # type: ignore[no-any-return]
        if name not in self.TEMPLATES:
            raise self.refusal(node)
        return self.filled(self.TEMPLATES[name], given["x" if "x" in given else next(iter(given))])

    def categories(self, node: Node) -> Code:
        """A call that only orders levels."""
        return self.code(self.bare(node))

    def filled(self, template: str, x: Node) -> Code:
        """{x} is the argument, and {X} the same in brackets if it needs them."""
        number = self.number(x)
        return Code(template.format(x=number, X=number.within()))

    def call_i(self, node: Call, given: Arguments) -> Code:
        return self.code(given["x"])

    def call_power(self, node: Call, given: Arguments) -> Code:
        return self.operation(given["x"], "^", given["y"])

    def call_is_element(self, node: Call, given: Arguments) -> Code:
        return self._membership(given["x"], given["set"])

    def call_notna(self, node: Call, given: Arguments) -> Code:
        return self.negation(Call("is.na", (given["x"],)))

    def call_between(self, node: Call, given: Arguments) -> Code:
        low, high = (
            Chain((given["x"], given[end]), (sign,)) for end, sign in (("left", ">="), ("right", "<="))
        )
        return self.operation(low, "&", high)

    def call_as_integer(self, node: Call, given: Arguments) -> Code:
        return self.code(Call("trunc", (Call("as.numeric", (given["x"],)),)))

    def call_as_numeric(self, node: Call, given: Arguments) -> Code:
        inner = self.bare(given["x"])
        value = self.value(inner)
        if isinstance(value, Numbers):
            return self.number(inner)
        if isinstance(value, Doubtful) and isinstance(inner, Name):
            return self._rescued(inner.name)
        assert isinstance(value, Categories)
        theirs = np.append(list(map(_float, value.levels)), np.nan)[value.codes]
        if not np.array_equal(theirs, as_numbers(self.value(node)).values, equal_nan=True):
            raise self.refusal(node, ", which would not read its numbers as regtui does")
        return Code(self.TEMPLATES["text to numbers"].format(x=self.code(inner)))

    def call_as_date(self, node: Call, given: Arguments) -> Code:
        if isinstance(self.value(given["x"]), Numbers):
            return self.code(Call("floor", (given["x"],)))
        if self.kind(self.bare(given["x"])) not in ("text", "doubtful"):
            raise self.refusal(node)
        format = as_text(self.value(given["format"])) if "format" in given else "%Y-%m-%d"
        return Code(self.days(self.code(self.bare(given["x"])).text, format))

    def text_branches(self, node: Call, given: Arguments) -> list[Node | Constant]:
        """The two sides of an `ifelse` that gives text. NaN stands for a missing value."""
        branches: list[Node | Constant] = []
        for side in map(self.bare, (given["yes"], given["no"])):
            if is_constant(value := self.value(side)):
                branches.append(np.nan if self.gaps(side) else as_text(value))
            elif isinstance(value, Numbers):
                raise self.refusal(node, ", where it would mix numbers with text")
            else:
                branches.append(side)
        return branches

    def relabelling(self, given: Arguments) -> tuple[list[Constant], list[str]]:
        """For factor(x, levels, labels): the values of the bare x that are kept, and what each is called."""
        levels = list(dict.fromkeys(map(as_text, as_items(self.value(given["levels"])))))
        labels = list(map(as_text, as_items(self.value(given["labels"])))) if "labels" in given else levels
        pairs = [
            pair
            for pair in zip(self.constants(given["x"], levels), labels, strict=True)
            if pair[0] == pair[0]
        ]
        return [value for value, _ in pairs], [label for _, label in pairs]

    def learned(self, node: Call) -> Any:
        """What a transform worked out from the data."""
        self.value(node)
        return self.scope.memory[node]


def _kind(value: Value) -> str:
    if isinstance(value, Numbers):
        return value.kind
    return "basis" if isinstance(value, Basis) else "doubtful" if isinstance(value, Doubtful) else "text"


def _constant(value: Value) -> Constant:
    if isinstance(value, str):
        return value
    number = float(as_numbers(value).values)
    return bool(number) if _kind(value) == "logical" and number == number else number


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _infinite(value: Value) -> bool:
    return isinstance(value, Numbers) and not is_constant(value) and bool(np.isinf(value.values).any())


def _like(column: Numbers, value: Value) -> float:
    """A constant as the number that `column` is compared with."""
    return float(_constant(in_units_of(column, value)))
