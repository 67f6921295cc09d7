"""From text to a syntax tree. Python's spellings become R's here, so that later steps know only one."""

import re
from functools import cache, lru_cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from regtui.errors import UserError
from regtui.formula.syntax import (
    Call,
    Chain,
    Keywords,
    Name,
    Node,
    Number,
    Place,
    Prefix,
    String,
    invocation,
    unquote,
)

MAX_LENGTH = 50_000
MAX_DEPTH = 60

OPERATORS = {
    "**": "^", "and": "&", "&&": "&", "or": "|", "||": "|", "not": "!",
    "in": "%in%", "%": "%%", "//": "%/%", "−": "-",
}  # fmt: skip
# The pandas methods that may follow a column, and the functions they stand for.
METHODS = {
    "mean": "mean", "median": "median", "std": "sd", "var": "var", "min": "min", "max": "max", "sum": "sum",
    "quantile": "quantile", "abs": "abs", "isna": "is.na", "isnull": "is.na", "notna": "notna",
    "notnull": "notna", "isin": "is.element", "between": "between",
}  # fmt: skip


@lru_cache(256)
def parse_formula(text: str) -> tuple[Node, Node]:
    """The two sides of `y ~ x`."""
    tree = _parse(text)
    if tree.data != "formula":
        raise UserError("A formula needs a '~'.", "Write it as response ~ predictors, such as y ~ x + z.")
    left, tilde, right = tree.children
    if left is None or right is None:
        side, hint = (
            ("before", "the response, as in y ~ x") if left is None else ("after", "a predictor, or 1")
        )
        at = text.index("~") if not isinstance(tilde, Token) else tilde.start_pos or 0
        raise UserError(f"Nothing stands {side} the '~'.", f"Name {hint}.", text=text, span=(at, at + 1))
    return _node(left, text, 0), _node(right, text, 0)


@lru_cache(256)
def parse_expression(text: str) -> Node:
    tree = _parse(text)
    if tree.data == "formula":
        raise UserError("'~' belongs only in a formula.", "For 'not', write '!'.")
    return _node(tree, text, 0)


@lru_cache(256)
def parse_sides(text: str) -> tuple[Node, ...]:
    """The two sides of a formula, or the one of an expression."""
    return parse_formula(text) if _parse(text).data == "formula" else (parse_expression(text),)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    # Lark's tables are slow to build, so it keeps them, as a pickle. That is as good as code, and so it goes
    # only where Python keeps this module's bytecode. If that cannot be written, Lark builds them each time.
    tables = Path(cache_from_source(__file__)).with_suffix(".tables")
    return Lark(grammar, parser="lalr", propagate_positions=True, cache=str(tables))


@lru_cache(4)
def _parse(text: str) -> Tree[Token]:
    if len(text) > MAX_LENGTH:
        raise UserError(
            f"The text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.",
            "In a formula, '.' stands for all other columns.",
        )
    if not text.strip():
        raise UserError("There is nothing to read here.", "A formula looks like y ~ x + z.")
    try:
        return _parser().parse(text)
    except UnexpectedInput as fault:
        raise _syntax_error(fault, text) from None


def _syntax_error(fault: UnexpectedInput, text: str) -> UserError:
    start = fault.pos_in_stream or 0
    found = text[start : start + 1] if isinstance(fault, UnexpectedCharacters) else ""
    if isinstance(fault, UnexpectedToken):
        found = str(fault.token)
    if not found:
        end = len(text.rstrip())
        unclosed = text.count("(") > text.count(")") and not re.search(r"[-+*/:^,=<>&|(]\s*$", text)
        hint = "A ')' is missing." if unclosed else "Something must follow here."
        return UserError("The text ends too soon.", hint, text=text, span=(end, end + 1))
    if len(found) == 1 and found in "\"'`":
        message, hint = f"This {found} is never closed.", f"Add the closing {found}."
    else:
        message, hint = f"'{found}' was not expected here.", _hint_for(found, text)
    return UserError(message, hint, text=text, span=(start, start + len(found)))


def _hint_for(unexpected: str, text: str) -> str:
    match unexpected.lower():
        case "=":
            return "To compare, write ==. A formula has ~ between its sides."
        case ")":
            return "Check the brackets, and that each operator has something on both sides."
        case "~" if text.count("~") == 1:
            return "A ')' is missing before it."
        case "~":
            return "A formula has one '~': regtui fits no instruments."
        case "<" | "<=" | ">" | ">=" | "between":
            return "For a range, write a < x & x < b, or between(x, a, b)."
        case "," if re.search(r"\bin%? *\(", text):
            return 'Write a list as c("a", "b").'
        case ",":
            return (
                "Join terms or clusters with +, and make one group of two with interaction(a, b). "
                "A name with a comma goes in `backticks`."
            )
        case "$":
            return "Name the column alone, without its table."
        case "[":
            return "To choose rows, use a filter. For an earlier row, lag(x); for a slope by group, g:x."
    return "Is an operator missing or doubled? A name with spaces or signs goes in `backticks`."


def _node(tree: Any, text: str, depth: int) -> Node:
    place = Place(text, tree.meta.start_pos, tree.meta.end_pos)
    if depth > MAX_DEPTH:
        raise UserError(f"This is nested more than {MAX_DEPTH} deep.", "Remove some brackets.")
    first, last = tree.children[0], tree.children[-1]

    def inner(child: Any) -> Node:
        return _node(child, text, depth + 1)

    match tree.data:
        case "name":
            return Name(str(first), place=place)
        case "quoted_name":
            return Name(unquote(first), place=place)
        case "number":
            return Number(float(first.removesuffix("L")), place=place)
        case "string":
            return String(unquote(first), place=place)
        case "group":
            return Prefix("(", inner(first), place=place)
        case "prefix":
            return Prefix(OPERATORS.get(first, str(first)), inner(last), place=place)
        case "absence":
            return Prefix("!", Chain((inner(first), inner(last)), ("%in%",), place=place), place=place)
        case "call" | "method" | "vector":
            named = [child for child in last.children if child.data == "keyword"]
            keywords = tuple((str(child.children[0]), inner(child.children[1])) for child in named)
            arguments = tuple(inner(child) for child in last.children if child.data != "keyword")
            if tree.data == "method":
                method = tree.children[1][1:]
                return Call(METHODS.get(method, method), (inner(first), *arguments), keywords, place=place)
            return _call("c" if tree.data == "vector" else str(first), arguments, keywords, place)
    operators = tuple(OPERATORS.get(token, str(token)) for token in tree.children[1::2])
    return Chain(tuple(map(inner, tree.children[::2])), operators, place=place)


def _call(name: str, arguments: tuple[Node, ...], keywords: Keywords, place: Place) -> Node:
    if name == "Q" and len(arguments) == 1 and isinstance(arguments[0], String):
        return Name(arguments[0].value, place=place)
    # In these two places, R reads a bare name as a function's, and not as a column's.
    match name, arguments, keywords:
        case "C", (factor, Name("treatment" | "sum" | "poly" | "helmert" as kind) as coding), _:
            arguments = (factor, Name(f"contr.{kind}", typed=kind, place=coding.place))
        case _, _, (("FUN", Name(word) as summary),):
            keywords = (("FUN", String(word, bare=True, place=summary.place)),)
    # A name may hold dots, so `x.mean()` arrives here as a call of `x.mean`.
    owner, _, method = name.rpartition(".")
    if owner not in ("", "np", "numpy", "pd") and method in METHODS:
        column = Name(owner, place=place._replace(end=place.start + len(owner)))
        return Call(METHODS[method], (column, *arguments), keywords, place=place)
    return invocation(name, arguments, keywords, place)
