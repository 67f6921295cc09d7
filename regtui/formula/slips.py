"""Expressions that R would work out without a word, but that nobody means as they are written."""

import re
from itertools import combinations

from regtui.data.columns import Numbers
from regtui.errors import UserError
from regtui.formula.operators import COMPARISONS
from regtui.formula.syntax import Chain, Name, Node, Number, String, unbracketed
from regtui.formula.values import Value, is_constant


def check_chain(node: Chain) -> None:
    """What its text alone gives away."""
    if _is_unquoted_date(node):
        raise node.error("Without quotes this is arithmetic.", 'A date stands in quotes, as in "2024-03-01".')
    if node.operators[0] == "/" and _is_first_power(node.operands[0]):
        root = f"{node.operands[0].children[0]}^(1/{node.operands[1]})"
        raise node.error("The power is taken before the division, so this is no root.", f"Write {root}.")
    if set(node.operators) == {"|"}:
        tests = [test for test in map(unbracketed, node.operands[:20]) if _compares_with_value(test)]
        for first, second in combinations(tests, 2):
            if _cover_everything(first, second) or _cover_everything(second, first):
                raise node.error(
                    f"Every value passes either {first} or {second}.",
                    f"For both at once, write {first} & {second}.",
                )


def _is_unquoted_date(node: Chain) -> bool:
    numbers = [operand.value for operand in node.operands if isinstance(operand, Number)]
    if node.operators not in (("-", "-"), ("/", "/")) or len(numbers) != 3:
        return False
    *day_and_month, year = sorted(numbers)
    whole = all(number.is_integer() for number in numbers)
    return whole and 1800 <= year <= 2200 and 1 <= day_and_month[0] <= 12 and day_and_month[1] <= 31


def _is_first_power(node: Node) -> bool:
    return isinstance(node, Chain) and node.operators == ("^",) and node.operands[1] == Number(1)


def as_unquoted_text(name: Name, error: UserError) -> UserError:
    """The error for a name that is no column, with more help if it stands where a level would.

    A shell takes the quotes out of g=="North".
    """
    before = name.place.text[: name.place.start] if name.place else ""
    if not re.search(r"([=!]=|\bc\(([^()]*,)?|\brelevel\([^()]*,( *ref *=)?) *$", before[-200:]):
        return error
    text = String(name.name)
    hint = f"Text stands in quotes: {text}, or in a shell '{text}'. {error.hint}"
    return UserError(error.message, hint)


def _compares_with_value(node: Node) -> bool:
    is_test = isinstance(node, Chain) and node.operators[0] in COMPARISONS
    return is_test and isinstance(node.children[1], Number | String)


def _cover_everything(first: Node, second: Node) -> bool:
    """As do g != "a" and g != "b", or x > 1 and x < 5."""
    assert isinstance(first, Chain) and isinstance(second, Chain)
    (column, low), (other_column, high) = first.operands, second.operands
    if column != other_column or low == high:
        return False
    if first.operators == second.operators == ("!=",):
        return True
    between = first.operators[0] in (">", ">=") and second.operators[0] in ("<", "<=")
    return between and isinstance(low, Number) and isinstance(high, Number) and low.value < high.value


def is_bare(value: Value) -> bool:
    """A fixed number or text, which as a test would hold in every row or in none."""
    if isinstance(value, Numbers):
        return is_constant(value) and value.kind != "logical" and not value.missing()
    return isinstance(value, str)


def bare_value(node: Chain) -> UserError:
    first, *rest = map(unbracketed, node.operands)
    hint = "Each side of | and & is a whole test. For any of several values, write x %in% c(1, 2)."
    if (
        isinstance(first, Chain)
        and first.operators[0] in COMPARISONS
        and not any(part.names for part in rest)
    ):
        column, value = first.operands
        among = f"{column} %in% c({', '.join(map(str, (value, *rest)))})"
        if first.operators[0] in ("==", "!="):
            hint = f"Did you mean {among if first.operators[0] == '==' else f'!({among})'}?"
        else:
            hint = f"Name the column on each side, as in {column} > {value} & {column} < {rest[-1]}."
    return node.error(f"A value stands alone beside '{node.operators[0]}', so it tests nothing.", hint)
