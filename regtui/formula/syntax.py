"""The tree of a formula or an expression, and its spelling as R would print it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from regtui.errors import UserError

SHIFTS = ("lag", "lead", "diff")

Keywords: TypeAlias = tuple[tuple[str, "Node"], ...]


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

    @property
    def roots(self) -> tuple[str, ...]:
        """Like `names`, but lag(x) counts as x."""
        return tuple(
            dict.fromkeys(node.name for node in self.walk_lags() if isinstance(node, Name) and not node.shift)
        )

    def walk_lags(self) -> Iterator["Node"]:
        """Like `walk`, and into the arguments of lag, lead and diff."""
        for node in self.walk():
            yield node
            if isinstance(node, Name) and node.shift:
                yield from node.shift.walk_lags()

    def blame(self, error: UserError) -> UserError:
        return error.at(self.place.text, self.place[1:]) if self.place else error

    def error(self, message: str, hint: str = "") -> UserError:
        return self.blame(UserError(message, hint))


@dataclass(frozen=True)
class Name(Node):
    """A column. lag(x) is one too: it needs other rows than its own, so the Source makes it."""

    name: str
    shift: "Call | None" = field(default=None, compare=False)  # the lag, lead or diff that it stands for
    typed: str = field(default="", compare=False)  # in another letter case, which its terms are to keep

    def __str__(self) -> str:
        if self.typed:
            return str(Name(self.typed))
        plain = re.fullmatch(r"([^\W\d]|\.(?!\d))[\w.]*", self.name) and self.name != "not"
        return self.name if plain or self.shift else quote(self.name, "`")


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
    bare: bool = field(default=False, compare=False)  # typed with no quotes, as in FUN = mean

    def __str__(self) -> str:
        return self.value if self.bare else quote(self.value, '"')


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple[Node, ...]
    keywords: Keywords = ()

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
        return f"({self.operand})" if self.operator == "(" else f"{self.operator}{self.operand}"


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
    """A backslash that escapes nothing stays, so that the pattern "\\d+" may be typed with one or two."""

    def character(match: re.Match[str]) -> str:
        escaped = match[1]
        if len(escaped) > 1:
            return chr(int(escaped[1:], 16))
        if escaped in "\\\"'`":
            return escaped
        return {"n": "\n", "t": "\t"}.get(escaped, match[0])

    return re.sub(r"\\(x[0-9a-f]{2}|.)", character, quoted[1:-1], flags=re.DOTALL)


def invocation(
    function: str, arguments: tuple[Node, ...], keywords: Keywords = (), place: Place | None = None
) -> Node:
    """A call, or for a lag, lead or difference, the column that stands for the call."""
    call = Call(function, arguments, keywords, place=place)
    return Name(str(call), call, place=place) if function.rpartition("::")[2] in SHIFTS else call


def unbracketed(node: Node) -> Node:
    while isinstance(node, Prefix) and node.operator == "(":
        node = node.operand
    return node


def substitute(node: Node, changes: Mapping[Node, Node]) -> Node:
    def argument(child: Node) -> Node:
        return substitute(child, changes)

    def operand(child: Node) -> Node:
        new = changes.get(child)
        return Prefix("(", new) if isinstance(new, Chain | Prefix) else argument(child)

    match node:
        case _ if node in changes:
            return changes[node]
        case Name(_, Call() as shift):
            return argument(shift)
        case Call(function, arguments, keywords):
            named = tuple((key, argument(value)) for key, value in keywords)
            return invocation(function, tuple(map(argument, arguments)), named, node.place)
        case Prefix(operator, inner):
            return Prefix(operator, operand(inner), place=node.place)
        case Chain(operands, operators):
            return Chain(tuple(map(operand, operands)), operators, place=node.place)
    return node


def is_level(node: Node, level: str) -> Node:
    """The variable that is 1 where `node` has this level, and 0 elsewhere."""
    return Call("I", (Chain((node, String(level)), ("==",)),))


def is_filled(node: Node) -> Node:
    """The variable that is 1 where `node` has any value, as a ticked box does, and 0 where it is missing."""
    return Call("I", (Prefix("!", Call("is.na", (node,))),))
