"""The tree of a formula or an expression, and its spelling as R would print it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from regtui.errors import UserError


class Place(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    """Nodes are equal when they mean the same, wherever they were typed."""

    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)

    @property
    def children(self) -> tuple["Node", ...]:
        return ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def names(self) -> tuple[str, ...]:
        """The names it mentions, in order, each once."""
        return tuple(dict.fromkeys(node.name for node in self.walk() if isinstance(node, Name)))

    def blame(self, error: UserError) -> UserError:
        return error.at(self.place.text, self.place[1:]) if self.place else error

    def error(self, message: str, hint: str = "") -> UserError:
        return self.blame(UserError(message, hint))


@dataclass(frozen=True)
class Name(Node):
    name: str

    def __str__(self) -> str:
        plain = re.fullmatch(r"([^\W\d]|\.(?!\d))[\w.]*", self.name) and self.name != "not"
        return self.name if plain else quote(self.name, "`")


@dataclass(frozen=True)
class Number(Node):
    value: float

    def __str__(self) -> str:
        """The shorter of the fixed and the scientific form, as in R: 10000, but 1e+05."""
        if self.value == float("inf"):
            return "Inf"
        digits = next(d for d in range(17) if float(f"{self.value:.{d}e}") == self.value)
        scientific = f"{self.value:.{digits}e}"
        fixed = f"{self.value:.{max(0, digits - int(scientific.partition('e')[2]))}f}"
        return min(fixed, scientific, key=len)


@dataclass(frozen=True)
class String(Node):
    value: str

    def __str__(self) -> str:
        return quote(self.value, '"')


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()

    @property
    def children(self) -> tuple[Node, ...]:
        return (*self.arguments, *(value for _, value in self.keywords))

    def __str__(self) -> str:
        given = [*map(str, self.arguments), *(f"{key} = {value}" for key, value in self.keywords)]
        return f"{self.function}({', '.join(given)})"


@dataclass(frozen=True)
class Prefix(Node):
    """`-x`, `+x`, `!x`, or with the operator "(", `(x)`."""

    operator: str
    operand: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.operand,)

    def __str__(self) -> str:
        return f"{self.operator}{self.operand}{')' * (self.operator == '(')}"


@dataclass(frozen=True)
class Chain(Node):
    """Operands joined, left to right, by operators of one precedence, so that a long sum is not deep."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.operands

    def links(self) -> Iterator[tuple[str, Node]]:
        return zip(self.operators, self.operands[1:], strict=True)

    def __str__(self) -> str:
        tight = ("/", "^", ":", "%%", "%/%")
        rest = (f"{op}{node}" if op in tight else f" {op} {node}" for op, node in self.links())
        return f"{self.operands[0]}{''.join(rest)}"


def quote(text: str, mark: str) -> str:
    """Quoted so that it reads back the same, with control characters spelt out."""
    escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark)
    return mark + re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda m: f"\\x{ord(m[0]):02x}", escaped) + mark


def unquote(quoted: str) -> str:
    def character(match: re.Match[str]) -> str:
        return (
            chr(int(match[1][1:], 16))
            if len(match[1]) == 3
            else {"n": "\n", "t": "\t"}.get(match[1], match[1])
        )

    return re.sub(r"\\(x[0-9a-f]{2}|.)", character, quoted[1:-1], flags=re.DOTALL)
