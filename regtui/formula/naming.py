"""Matching the names in a text with the columns of the data."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from regtui.data.columns import Numbers
from regtui.data.source import Source
from regtui.errors import UserError, listing
from regtui.formula.evaluate import CODINGS, CONSTANTS, Scope
from regtui.formula.functions.catalogue import FUNCTIONS, canonical
from regtui.formula.parser import parse_expression, parse_sides
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix, substitute, unbracketed
from regtui.formula.terms import Formula, is_test, not_a_term

FLAGS = ("T", "F")
AMBIGUOUS = {*FLAGS, *CODINGS}  # constants that might be a column, in another letter case
QUOTED = r"""`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


def column_named(name: str, source: Source) -> str:
    """The column's own spelling, if `name` differs from it only in letter case. Otherwise `name`."""
    if source.has(name):
        return name
    folded = name.casefold()
    fitting = [column for column in source.names if column.casefold() == folded]
    if len(fitting) > 1:
        raise UserError(f"There is no column named '{name}'.", f"Say which: {listing(fitting)}.")
    return fitting[0] if fitting else name


def expression_in(text: str, source: Source) -> Node:
    """An option's text: a column's name as it stands, with no backticks needed, or else an expression."""
    text = respelt(text, source).strip()
    return Name(text) if text in source.names else parse_expression(text)


def respelt(text: str, source: Source) -> str:
    """A formula or an expression with each name as the data spells it.

    It refuses a column's name that needs backticks and lacks them, and a lag where there is no time.
    """
    if not text.strip() or text.strip() in source.names:
        return text
    if not text.isidentifier() and (whole := column_named(text.strip(), source)) in source.names:
        return whole
    try:
        sides = parse_sides(text)
    except UserError as error:
        raise _unquoted_name(text, source) or error from None
    if len(sides) == 2:
        for side in sides:
            _refuse_algebra(side, source)
    changes = {}
    for side in sides:
        for node in side.walk_lags():
            _refuse_misreading(node, source)
        for name in _columns_in(side):
            try:
                column = column_named(name.name, source)
            except UserError as error:
                raise name.blame(error) from None
            if column != name.name:
                changes[_text_of(name)[1]] = str(Name(column))
    if changes:
        for (start, end), spelling in sorted(changes.items(), reverse=True):
            text = text[:start] + spelling + text[end:]
        return respelt(text, source)  # as it now stands, it may read in two ways
    if len(sides) == 2:
        _refuse_division(sides[1], source)
    return text


def _columns_in(node: Node, constants: Collection[str] = ()) -> Iterator[Name]:
    """The names that stand for columns. T and Treatment do, but where a flag or a coding is expected."""
    if isinstance(node, Name):
        if node.shift:
            yield from _columns_in(node.shift)
        elif node.name not in CONSTANTS or (node.name in AMBIGUOUS and node.name not in constants):
            yield node
    for place, child in enumerate(node.children):
        yield from _columns_in(child, _constants_expected(node, place))


def _constants_expected(node: Node, place: int) -> Collection[str]:
    match node:
        case Call("C") if place > 0:
            return CODINGS
        case Call(function) if place > 0 or function == "c":
            return FLAGS
        case Chain(_, ("==" | "!=" | "&" | "|", *_)) if place > 0:
            return FLAGS
        case Chain(_, ("~",)):
            return FLAGS
    return ()


def as_typed(formula: Formula, text: str, source: Source) -> Formula:
    """The formula read from `respelt(text)`, with its terms named in the letter case of `text`."""
    names = (node.name for node in _columns_in(parse_sides(text)[-1]))
    typed = {column_named(name, source): name for name in names}
    changes: dict[Node, Node] = {
        Name(column): Name(column, typed=name) for column, name in typed.items() if column != name
    }
    if not changes:
        return formula

    def renamed(variable: Node) -> Node:
        # A lag's name is how the Source finds it.
        return variable if variable.roots != variable.names else substitute(variable, changes)

    return replace(formula, terms=tuple(tuple(map(renamed, term)) for term in formula.terms))


def _text_of(node: Node) -> tuple[str, tuple[int, int]]:
    assert node.place
    text, start, end = node.place
    return text[start:end], (start, end)


def _refuse_misreading(node: Node, source: Source) -> None:
    if isinstance(node, Name) and node.shift and not source.has(node.name):
        raise node.error(
            f"{node} needs to know the order of the rows.",
            "Name the time with --time COLUMN, and in a panel the units with --unit COLUMN.",
        )
    if isinstance(node, Call | Chain) and node.place:
        typed, span = _text_of(node)
        unknown = isinstance(node, Call) and canonical(node.function) not in FUNCTIONS
        if (unknown or not all(map(source.has, node.roots))) and typed in source.names:
            raise _needs_backticks(typed, node.place.text, span)


def _refuse_algebra(node: Node, source: Source) -> None:
    """`market-riskfree` as a column's name, where it also reads as one term less another."""
    if not node.place or not isinstance(node, Chain | Prefix):
        return
    leaves = [*_leaves(node)]
    typed, (offset, _) = _text_of(node)
    starts = {leaf.place.start for leaf in leaves if leaf.place}
    ends = {leaf.place.end for leaf in leaves if leaf.place}
    spans = {leaf.place[1:] for leaf in leaves if leaf.place}
    for name in source.names:
        if name.isidentifier() or name not in typed:
            continue
        for match in re.finditer(re.escape(name), typed):
            span = (offset + match.start(), offset + match.end())
            if span[0] in starts and span[1] in ends and span not in spans:
                raise UserError(
                    f"{name} is the name of a column, but it also reads as a formula's own signs.",
                    f"For the column, write {Name(name)}. {_other_reading(name)}",
                    text=node.place.text,
                    span=span,
                )


def _other_reading(name: str) -> str:
    if re.fullmatch(r"[\w.]+([:*][\w.]+)+", name):
        return f"For the interaction, put in spaces: {re.sub('[:*]', lambda sign: f' {sign[0]} ', name)}."
    return f"For arithmetic, write I({name})."


def _refuse_division(node: Node, source: Source) -> None:
    """With a factor, g/(1 + x) is a line for each level. With a number, whoever writes it means to divide."""
    if not isinstance(node, Chain | Prefix) or is_test(node):
        return
    for child in node.children:
        _refuse_division(child, source)
    if isinstance(node, Chain) and "/" in node.operators and any(map(_adds_a_number, node.operands)):
        nest = node.operands[0]
        if not isinstance(nest, Name | Call):
            raise not_a_term(node)
        rows = source.glimpse(filter(source.has, nest.names))
        value = Scope(rows.has, lambda name: (rows if rows.has(name) else source).column(name)).evaluate(nest)
        if isinstance(value, Numbers) and value.kind != "logical":
            raise not_a_term(node)


def _adds_a_number(node: Node) -> bool:
    node = unbracketed(node)
    return isinstance(node, Chain) and any(isinstance(summand, Number) for summand in node.operands)


def _leaves(node: Node) -> list[Node]:
    if isinstance(node, Chain | Prefix):
        return [leaf for child in node.children for leaf in _leaves(child)]
    return [node]


def _unquoted_name(text: str, source: Source) -> UserError | None:
    """In a text that cannot be parsed, the longest column name that lacks the backticks it needs."""
    bare = re.sub(QUOTED, lambda quoted: "\0" * len(quoted[0]), text)
    odd = [name for name in source.names if name in bare and str(Name(name)) != name]
    for name in sorted(odd, key=len, reverse=True):
        found = re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", bare)
        if found and re.search(r"[^\W\d]", name):
            return _needs_backticks(name, text, found.span())
    return None


def _needs_backticks(name: str, text: str, span: tuple[int, int]) -> UserError:
    return UserError(
        f"The name '{name}' has spaces or signs in it.",
        f"Put it in backticks: {Name(name)}. In a shell, put single quotes around the whole.",
        text=text,
        span=span,
    )
