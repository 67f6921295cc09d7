"""Arithmetic, comparison and logic, with R's rules for missing values."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Doubtful, Numbers
from regtui.data.text.dates import parse_date
from regtui.errors import UserError, suggestion
from regtui.formula.values import (
    Value,
    as_categories,
    as_float,
    as_items,
    as_numbers,
    as_text,
    collation,
    is_constant,
    logical,
    reorder,
    scalar,
)

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": operator.pow,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
MAX_RANGE = 100_000


def apply(symbol: str, left: Value, right: Value, remarks: list[str]) -> Value:
    """`remarks` collects comparisons with a level that no row has, which are most often a slip."""
    if symbol in COMPARISONS:
        return compare(symbol, left, right, remarks)
    if symbol == "%in%":
        return membership(left, right, remarks)
    if symbol == ":":
        first, last = as_float(left), as_float(right)
        check_range(abs(last - first))
        step = 1 if last >= first else -1
        return tuple(scalar(first + step * i) for i in range(int(abs(last - first)) + 1))
    a, b = as_numbers(left), as_numbers(right)
    if symbol in "&|":
        # One FALSE settles '&', and one TRUE settles '|', even beside a missing value.
        settles = (
            (a.values == 0) | (b.values == 0) if symbol == "&" else (abs(a.values) > 0) | (abs(b.values) > 0)
        )
        return logical(~settles if symbol == "&" else settles, ~settles & (a.missing() | b.missing()))
    dated = symbol in "+-" and (a.kind == "date") != (b.kind == "date")
    return Numbers(
        np.asarray(ARITHMETIC[symbol](a.values, b.values)),
        "date" if dated else "number",
        a.coarse or b.coarse,
    )


def check_range(numbers: float) -> None:
    if numbers > MAX_RANGE:
        raise UserError(f"Ranges may hold at most {MAX_RANGE:,} numbers.", "Compare with >= and <= instead.")


def compare(symbol: str, left: Value, right: Value, remarks: list[str]) -> Numbers:
    if is_constant(left) and not is_constant(right):
        return compare(MIRRORED.get(symbol, symbol), right, left, remarks)
    if isinstance(right, tuple):
        raise UserError("A comparison takes one value.", "For any of several, write x %in% c(…).")
    test = COMPARISONS[symbol]
    if isinstance(left, Doubtful) and isinstance(right, str) and symbol in ("==", "!="):
        left = left.cells
    if isinstance(left, Categories) and isinstance(right, Categories):
        levels = sorted({*left.levels, *right.levels}, key=collation)
        return logical(
            test(reorder(left, levels).codes, reorder(right, levels).codes), left.missing() | right.missing()
        )
    if isinstance(left, Categories):
        return logical(
            np.append(_level_test(symbol, left, right, remarks), False)[left.codes], left.missing()
        )
    a = as_numbers(left)
    b = in_units_of(a, right)
    return logical(test(a.values, b.values), a.missing() | b.missing())


def membership(left: Value, right: Value, remarks: list[str]) -> Numbers:
    """Never missing, as in R."""
    items = as_items(right)
    if isinstance(left, Numbers):
        wanted = [in_units_of(left, item) for item in items]
        if not all(map(is_constant, wanted)):
            raise UserError("%in% takes a list of values.", "Write x %in% c(1, 2).")
        return logical(np.isin(left.values, [item.values for item in wanted]))
    column, levels = as_categories(left), {as_text(item) for item in items}
    remarks.extend(_no_such_level(level, column) for level in sorted(levels.difference(column.levels))[:3])
    return logical(np.array([*(level in levels for level in column.levels), False])[column.codes])


def _level_test(symbol: str, column: Categories, value: Value, remarks: list[str]) -> list[bool]:
    level, test = as_text(value), COMPARISONS[symbol]
    if symbol in ("==", "!="):
        if level not in column.levels:
            remarks.append(_no_such_level(level, column))
        return [test(other, level) for other in column.levels]
    if column.ordered and level in column.levels:
        place = list(column.levels).index(level)
        return [test(other, place) for other in range(len(column.levels))]
    if not isinstance(value, str):
        raise UserError(
            "Text cannot be compared with a number by size.", "as.numeric(x) reads text as numbers."
        )
    return [test(collation(other), collation(level)) for other in column.levels]


def _no_such_level(level: str, column: Categories) -> str:
    return f"No row has the value '{level}'. {suggestion(level, column.levels[:2000], 'Values')}"


def in_units_of(column: Numbers, value: Value) -> Numbers:
    """`value` in the units of `column`."""
    if column.kind == "date" and isinstance(value, str):
        return scalar(parse_date(value))
    if isinstance(value, str):
        try:
            value = scalar({"true": 1.0, "false": 0.0}[value.lower()] if value.isalpha() else float(value))
        except (KeyError, ValueError):
            raise UserError(f"Numbers cannot be compared with the text '{value}'.") from None
    other = as_numbers(value)
    if column.kind == "date" and other.kind != "date" and is_constant(other):
        raise UserError(
            "A date is compared with a date in quotes.", 'Write day > "2024-03-01", or year(day) > 2023.'
        )
    # 0.1 as float32 is not 0.1 as float64.
    return (
        Numbers(other.values.astype(np.float32).astype(float))
        if column.coarse and is_constant(other)
        else other
    )
