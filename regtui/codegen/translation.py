"""An expression in another language, with regtui's meaning. Some rows of data show each part's type.

How each function is written stands beside the function, in `formula/functions/`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import ClassVar, TypeAlias

import numpy as np

from regtui.codegen.fragments import Binding, Code
from regtui.codegen.intake import Field
from regtui.data.batches import Batch
from regtui.data.columns import Categories, MixedColumn, Numbers, Vector, distinct
from regtui.errors import UserError
from regtui.formula.evaluate import Memory, Scope
from regtui.formula.functions.catalogue import arguments_of, canonical, function_of
from regtui.formula.functions.numeric import ELEMENTWISE
from regtui.formula.operators import COMPARISONS, MIRRORED, in_units_of, is_local_time
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix, substitute, unbracketed
from regtui.formula.values import Value, as_items, as_numbers, as_text, is_constant

Constant: TypeAlias = str | float | bool

REMEMBERED = 32  # values, each of which may be a million rows
ORDERING = ("I", "factor", "C", "relevel", "i")  # these change no cell, unless given more to do


@dataclass(frozen=True)
class TypedRows:
    """The data at one point in a script."""

    batch: Batch
    complete: bool  # if not, the batch shows types, but not all levels, gaps or sizes
    fields: Mapping[str, Field]  # the columns that are still as they were read
    memory: Memory = field(default_factory=dict)
    counts: Vector | None = None


NO_ROWS = TypedRows(Batch({}, range(0)), True, {})


class Translator(ABC):
    LANGUAGE: ClassVar[str]
    MISSING_TEXT: ClassVar[str]
    KEYWORD: ClassVar[str]  # how an argument is given by name

    def __init__(self, rows: TypedRows) -> None:
        self.rows = rows
        self.scope = Scope(rows.batch.has, rows.batch.column, dict(rows.memory), counts=rows.counts)
        self.value: Callable[[Node], Value] = lru_cache(REMEMBERED)(self.scope.evaluate)
        self.code: Callable[[Node], Code] = cache(self._code)

    @abstractmethod
    def literal(self, constant: Constant) -> str: ...

    @abstractmethod
    def vector(self, items: Iterable[Constant]) -> str: ...

    @abstractmethod
    def span(self, first: int, last: int) -> str: ...

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def converted(self, field: Field, kind: str, cells: str) -> str:
        """Cells as they were read, made into numbers, dates, logicals or tidy text."""

    @abstractmethod
    def days(self, text: str, format: str = "") -> str: ...

    @abstractmethod
    def spelt(self, node: Call) -> str:
        """The call in this language's own spelling of the function; empty if it has none."""

    @abstractmethod
    def cast(self, code: Code, change: str) -> Code:
        """`change` is one of: logical to number, logical to text, date to text, text to number,
        text to text.
        """

    @abstractmethod
    def mapped(self, code: Code, values: list[Constant], results: list[Constant]) -> Code:
        """Each of the values gives the result beside it, and any other is missing."""

    @abstractmethod
    def negation(self, operand: Node) -> Code: ...

    @abstractmethod
    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        """Arithmetic, '&' or '|'."""

    @abstractmethod
    def comparison(self, left: Code, symbol: str, right: Code, gappy: list[Code]) -> Code:
        """`gappy` are the sides that may be missing."""

    @abstractmethod
    def among(self, left: Code, items: str, keep_gaps: bool = False) -> Code: ...

    # What an expression is

    def kind(self, node: Node) -> str:
        """number, logical, date, text, mixed or several."""
        value = self.value(node)
        if isinstance(value, Numbers):
            return value.kind
        if isinstance(value, MixedColumn):
            return "mixed"
        return "text" if isinstance(value, str | Categories) else "several"

    def has_gaps(self, node: Node) -> bool:
        value = self.value(node)
        if isinstance(value, str | tuple):
            return False
        return bool(value.missing().any()) or not (self.rows.complete or is_constant(value))

    def bare(self, node: Node) -> Node:
        """Without the calls that only say to take its values as levels, and in what order."""
        node = unbracketed(node)
        if isinstance(node, Call) and canonical(node.function) in ORDERING:
            given = arguments_of(node)
            if not given.keys() & {"levels", "labels", "var"}:
                return self.bare(given["x"])
        return node

    def constants(self, node: Node, levels: Iterable[str]) -> list[Constant]:
        """What the bare node holds in the rows that have each of these levels; NaN if it cannot have one."""
        value = self.value(self.bare(node))
        if not isinstance(value, Numbers):
            return list(levels)
        # A level shows 15 digits, and the number may have more.
        held = Numbers(distinct(value.values)[0], value.kind)
        numbers = {held.text(row): float(number) for row, number in enumerate(held.values)}
        found = [numbers[level] if level in numbers else _number_spelt(level, value) for level in levels]
        return [bool(each) if value.kind == "logical" and each == each else each for each in found]

    def refusal(self, node: Node, why: str) -> UserError:
        return UserError(
            f"regtui cannot write {node} in {self.LANGUAGE}: {why}.",
            "Name it with --let, and save the data with `regtui clean`, which works it out.",
        )

    # An expression as one type or another

    def number(self, node: Node) -> Code:
        """For arithmetic. With its stray cells filtered out, a mixed column is numbers."""
        value, inner = self.value(node), self.bare(node)
        if not isinstance(value, MixedColumn):
            return self.code(node)
        if not isinstance(inner, Name) or inner.name not in self.rows.fields:
            raise self.refusal(node, "it mixes numbers with text")
        return Code(self.converted(self.rows.fields[inner.name], value.numbers.kind, self.code(inner).text))

    def parsed(self, node: Node) -> Code:
        """As as.numeric() gives it."""
        inner = self.bare(node)
        value, wanted = self.value(inner), self.value(Call("as.numeric", (node,)))
        if not isinstance(value, Categories):
            logical = self.kind(inner) == "logical" and not is_constant(value)
            return self.cast(self.code(inner), "logical to number") if logical else self.number(inner)
        labelled = self.value(node)
        if isinstance(labelled, Categories) and labelled.numbers is not None:
            return self.mapped(self.code(inner), list(labelled.levels), labelled.numbers.tolist())
        theirs = np.append([*map(_float, value.levels)], np.nan)[value.codes]
        if not np.array_equal(theirs, as_numbers(wanted).values, equal_nan=True):
            raise self.refusal(node, "its text would not be read as the same numbers")
        return self.cast(self.code(inner), "text to number")

    def text(self, node: Node) -> Code:
        """Each cell as the name of its level."""
        inner = self.bare(node)
        kind = self.kind(inner)
        if is_constant(value := self.value(inner)):
            return Code(self.MISSING_TEXT if self.has_gaps(inner) else self.literal(as_text(value)))
        if kind == "date":
            dates = as_numbers(value)
            if dates.offset is not None or np.nansum(dates.values % 1) or not self.rows.complete:
                raise self.refusal(node, "it would take times as text")
            return self.cast(self.code(inner), "date to text")
        if kind == "number":
            return Code(f"digits({self.code(inner)})")
        return self.cast(self.code(inner), "logical to text" if kind == "logical" else "text to text")

    def cells(self, node: Node) -> Code:
        """As a column of its own must hold it."""
        kind = self.kind(node)
        return self.text(node) if kind == "text" else self.code(node)

    def truth(self, node: Node) -> Code:
        return self.code(node if self.kind(node) == "logical" else instance("as.numeric(x) != 0", x=node))

    def on_its_own_clock(self, node: Node) -> Node:
        offsets = as_numbers(self.value(node)).offset
        if offsets is None:
            return node
        known = np.unique(offsets[~as_numbers(self.value(node)).missing()])
        if len(known) > 1 or not self.rows.complete:
            raise self.refusal(node, "its times are in more than one zone, or cross a change of the clocks")
        hours = Number(float(np.round(known.sum() * 24, 6)))
        return Chain((node, Chain((hours, Number(24)), ("/",))), ("+",)) if hours.value else node

    def fixed(self, constant: Constant, date: bool = False) -> Code:
        if date and constant == constant:
            return Code(self.days(self.literal(Numbers(np.array([constant]), "date").text(0))))
        text = self.literal(constant)
        return Code(text, Binding.SIGN if text.startswith("-") else Binding.ATOM)

    # The code itself

    def _code(self, node: Node) -> Code:
        value = self.value(node)
        if isinstance(value, tuple) and not _is_call(node, "quantile"):
            return Code(self.vector(map(_constant, value)))
        if is_constant(value) and not self._worth_spelling(node):
            return self.fixed(_constant(value), self.kind(node) == "date")
        if (inner := self.bare(node)) is not node:
            return self.code(inner)
        match node:
            case Name(name):
                return Code(self.column(name))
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

    def _worth_spelling(self, node: Node) -> bool:
        """A reader learns more from mean(x) or log(2) than from its value."""
        if not isinstance(node, Call):
            return bool(node.children) and self.kind(node) in ("number", "date")
        if function_of(node).learns:
            return not is_constant(self.value(node.children[0]))
        return canonical(node.function) in ("log", *ELEMENTWISE)

    def _call(self, node: Call) -> Code:
        function, given = function_of(node), arguments_of(node)
        if function.learns and any(_has_infinity(self.value(child)) for child in node.children):
            raise self.refusal(node, "it would not pass over the infinite values in it")
        if text := self.spelt(node):
            return Code(text)
        if callable(function.same_as):
            return self.code(function.same_as(given, self.value))
        if not function.same_as:
            raise self.refusal(node, "it has no such function")
        return self.code(instance(function.same_as, **given))

    def _binary(self, left: Node, symbol: str, right: Node) -> Code:
        if symbol == "%in%":
            return self._membership(left, right)
        if symbol not in COMPARISONS:
            return self.operation(left, symbol, right)
        if is_constant(self.value(left)):
            left, symbol, right = right, MIRRORED.get(symbol, symbol), left
        a, b = self.value(left), self.value(right)
        if isinstance(a, MixedColumn) and not (isinstance(b, str) and symbol not in MIRRORED):
            a = a.numbers
        if not isinstance(a, Numbers):
            return self._text_comparison(left, symbol, right)
        if a.kind == "date" and is_local_time(b):
            left = self.on_its_own_clock(left)
        respelt = isinstance(b, str) or (a.coarse and is_constant(b))
        other = self.fixed(_like(a, b), a.kind == "date") if respelt else self.number(right)
        gappy = [self.number(side) for side in (left, right) if self.has_gaps(side)]
        return self.comparison(self.number(left), symbol, other, gappy)

    def _text_comparison(self, left: Node, symbol: str, right: Node) -> Code:
        whole, ordering = Chain((left, right), (symbol,)), symbol in MIRRORED
        if not is_constant(self.value(right)):
            if ordering:
                raise self.refusal(whole, "the order of text depends on the locale")
            gappy = [self.code(side) for side in (left, right) if self.has_gaps(side)]
            return self.comparison(self.text(left), symbol, self.text(right), gappy)
        x, gaps = self.code(left), self.has_gaps(left)
        (level,) = self.constants(left, [as_text(self.value(right))])
        if not ordering and level == level:
            return self.comparison(x, symbol, self.fixed(level), [x] if gaps else [])
        # Text's order depends on the locale, and a number has no such level: list the levels that pass.
        if not self.rows.complete:
            raise self.refusal(whole, "the order of text depends on the locale")
        column = self.value(left)
        assert isinstance(column, Categories)
        passing = np.unique(column.codes[as_numbers(self.value(whole)).values == 1])
        return self.among(
            x, self.vector(self.constants(left, [column.levels[code] for code in passing])), gaps
        )

    def _membership(self, left: Node, right: Node) -> Code:
        column, items = self.value(left), as_items(self.value(right))
        if isinstance(column, Numbers):
            wanted: list[Constant] = [_like(column, item) for item in items]
        else:
            wanted = self.constants(left, map(as_text, items))
        x = self.number(self.bare(left)) if self.kind(self.bare(left)) == "logical" else self.code(left)
        wanted = [item for item in wanted if item == item]
        whole = [int(item) for item in wanted if isinstance(item, float) and item.is_integer()]
        if len(whole) == len(wanted) > 3 and whole == list(range(whole[0], whole[0] + len(whole))):
            return self.among(x, self.span(whole[0], whole[-1]))
        return self.among(x, self.vector(wanted))


def instance(pattern: str, **parts: Node) -> Node:
    """An expression with these nodes in place of its names."""
    return substitute(parse_expression(pattern), {Name(name): node for name, node in parts.items()})


def _is_call(node: Node, function: str) -> bool:
    return isinstance(node, Call) and canonical(node.function) == function


def _constant(value: Value) -> Constant:
    if isinstance(value, str):
        return value
    numbers = as_numbers(value)
    number = float(numbers.values)
    return bool(number) if numbers.kind == "logical" and number == number else number


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _number_spelt(level: str, column: Numbers) -> float:
    """The number that would have exactly this level."""
    try:
        number = in_units_of(Numbers(column.values, column.kind), level)
    except UserError:
        return np.nan
    return float(number.values) if as_text(Numbers(number.values, column.kind)) == level else np.nan


def _has_infinity(value: Value) -> bool:
    return isinstance(value, Numbers) and not is_constant(value) and bool(np.isinf(value.values).any())


def _like(column: Numbers, value: Value) -> float:
    """A constant as the number that `column` is compared with."""
    return float(_constant(in_units_of(column, value)))
