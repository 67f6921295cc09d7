"""lag, lead and diff: a column's value in another period of the same unit."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Column, Indices, Numbers
from regtui.errors import UserError
from regtui.formula.evaluate import constant
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import SHIFTS, Call, Name, Node
from regtui.formula.values import as_numbers, as_whole

FARTHEST = 1_000_000
KEYWORDS = ("k", "n", "lag")  # fixest's, dplyr's and diff's names for the number of periods


class Shift(NamedTuple):
    x: Node
    periods: int  # back in time; a lead's are negative
    difference: bool


@lru_cache(1024)
def shift_named(name: str) -> Call | None:
    """The call that a column's name spells, if it is one such as lag(x, 2)."""
    if name.partition("(")[0].rpartition("::")[2] not in SHIFTS:
        return None
    try:
        node = parse_expression(name)
    except UserError:
        return None
    return node.shift if isinstance(node, Name) else None


def shift_parts(call: Call) -> Shift:
    name = call.function.rpartition("::")[2]
    given = [*call.arguments, *(value for key, value in call.keywords if key in KEYWORDS)]
    if not call.arguments or len(given) > 2 or len(given) < len(call.children):
        raise call.error(f"These arguments do not fit {name}().", f"Write {name}(x), or {name}(x, 2).")
    periods = 1
    if len(given) == 2:
        value = constant(given[1])
        if isinstance(value, tuple):
            raise call.error(f"{name}() takes one number of periods.", f"Write {name}(x, 1) + {name}(x, 2).")
        periods = as_whole(value, "number of periods", -FARTHEST, FARTHEST)
    return Shift(given[0], -periods if name == "lead" else periods, name == "diff")


def shifted(column: Column, others: Indices, difference: bool) -> Column:
    """Each row gets the value of the row at `others`, or its own less that. At -1 it is missing."""
    if isinstance(column, Categories) and not difference:
        return replace(column, codes=np.where(others < 0, -1, column.codes[others]))
    numbers = as_numbers(column)
    values = np.append(numbers.values, np.nan)[others]
    if not difference:
        offset = None if numbers.offset is None else numbers.offset[others]
        return Numbers(values, numbers.kind, numbers.coarse, numbers.unit, offset)
    with np.errstate(all="ignore"):
        return Numbers(numbers.values - values, coarse=numbers.coarse, unit=numbers.unit)
