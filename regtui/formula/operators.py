"""Arithmetic, comparison and logic, with R's rules for missing values."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from regtui.data.columns import Categories, MixedColumn, Numbers
from regtui.data.text.census import is_qualified, kind_of
from regtui.data.text.dates import parse_date
from regtui.data.text.numbers import figure_of
from regtui.errors import UserError, suggestion
from regtui.formula.date_digits import check_days_since_1970
from regtui.formula.values import (
    Case,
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
    """`remarks` collects comparisons that are most often a slip, as with a level that no row has."""
    if symbol in COMPARISONS:
        return compare(symbol, left, right, remarks)
    if symbol == "%in%":
        return membership(left, right, remarks)
    if symbol == "~":
        return Case(left, right)
    if symbol == ":":
        first, last = as_float(left), as_float(right)
        check_range(abs(last - first))
        step = 1 if last >= first else -1
        return tuple(scalar(first + step * i) for i in range(int(abs(last - first)) + 1))
    if symbol in ARITHMETIC and type(left) is tuple and is_constant(right):  # as in 0:4 / 4
        return tuple(apply(symbol, item, right, remarks) for item in left)
    a, b = as_numbers(left), as_numbers(right)
    if symbol in "&|":
        # One FALSE settles '&', and one TRUE settles '|', even beside a missing value.
        settles = (
            (a.values == 0) | (b.values == 0) if symbol == "&" else (abs(a.values) > 0) | (abs(b.values) > 0)
        )
        return logical(~settles if symbol == "&" else settles, ~settles & (a.missing() | b.missing()))
    if symbol == "-" and a.kind != "date" and b.kind == "date":
        check_days_since_1970(a.values)
    values, coarse = np.asarray(ARITHMETIC[symbol](a.values, b.values)), a.coarse or b.coarse
    if symbol in "+-" and (a.kind == "date") != (b.kind == "date"):
        offsets = (a if a.kind == "date" else b).offset
        return Numbers(values, "date", coarse, offset=offsets)
    return Numbers(values, "number", coarse)


def check_range(numbers: float) -> None:
    if numbers > MAX_RANGE:
        raise UserError(f"Ranges may hold at most {MAX_RANGE:,} numbers.", "Compare with >= and <= instead.")


def compare(symbol: str, left: Value, right: Value, remarks: list[str]) -> Numbers:
    if is_constant(left) and not is_constant(right):
        return compare(MIRRORED.get(symbol, symbol), right, left, remarks)
    if isinstance(right, tuple):
        raise UserError("A comparison takes one value.", "For any of several, write x %in% c(…).")
    if symbol in ("==", "!=") and isinstance(right, Numbers) and is_constant(right) and right.missing():
        raise UserError("Nothing is equal or unequal to NA.", "To find missing values, write is.na(x).")
    test = COMPARISONS[symbol]
    if isinstance(left, MixedColumn) and isinstance(right, str) and symbol in ("==", "!="):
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
    if symbol in ("==", "!=") and _is_stray(a, right):
        remarks.append(_no_such_value(a, right))
        return logical(np.full(a.values.shape, symbol == "!="), a.missing())
    b = in_units_of(a, right)
    if (
        symbol in ("<=", "==", "!=")
        and a.kind == "date"
        and _is_bare_day(right)
        and (a.local() % 1 > 0).any()
    ):
        remarks.append(
            f"'{right}' means the midnight at its start, and these rows have times of day. "
            "To take in the whole day, compare as.Date(x)."
        )
    return logical(test(a.local() if is_local_time(right) else a.values, b.values), a.missing() | b.missing())


def _is_bare_day(value: Value) -> bool:
    return isinstance(value, str) and ":" not in value


def _is_stray(column: Numbers, value: Value) -> bool:
    """Whether it is a text such as "<0.5" or "soon", which no number or date equals.

    That is no error: a column with such cells is plain numbers in new rows, or once a filter drops them.
    A text such as "1,500" is still refused, since it is probably meant as one of the values.
    """
    if not isinstance(value, str) or column.kind == "logical":
        return False
    return kind_of(value) == "word" or (is_qualified(value) and not figure_of(value))


def _no_such_value(column: Numbers, text: Value) -> str:
    return f"No row has the value '{text}'. These rows hold only {column.kind}s."


def is_local_time(value: Value) -> bool:
    """A date or time that is typed with no zone means the clock where the data was taken."""
    return isinstance(value, str) and not re.search(r":\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d)", value)


def membership(left: Value, right: Value, remarks: list[str]) -> Numbers:
    """Never missing, as in R."""
    items = as_items(right)
    if isinstance(left, Numbers):
        remarks.extend(_no_such_value(left, item) for item in items if _is_stray(left, item))
        wanted = [in_units_of(left, item) for item in items if not _is_stray(left, item)]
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
        try:
            return [test(float(other), as_float(value)) for other in column.levels]
        except ValueError:
            raise UserError(
                "Text cannot be compared with a number by size.", "as.numeric(x) reads text as numbers."
            ) from None
    if not re.match(r"\d{4}", level):  # periods such as 2020Q1 are in order
        remarks.append(
            f"Text is compared with '{level}' by the alphabet. To choose levels, write x %in% c(…)."
        )
    return [test(collation(other), collation(level)) for other in column.levels]


def _no_such_level(level: str, column: Categories) -> str:
    return f"No row has the value '{level}'. {suggestion(level, column.levels[:2000], 'Values')}"


def common_remarks(earlier: Sequence[str], later: Sequence[str]) -> tuple[str, ...]:
    """The remarks on two runs of rows together: a value is absent only if it is absent from both."""
    absent = {remark.partition("'. ")[0] for remark in later}
    return tuple(remark for remark in earlier if remark.partition("'. ")[0] in absent)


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
    if (column.kind == "date") != (other.kind == "date"):
        check_days_since_1970((other if column.kind == "date" else column).values)
    # 0.1 as float32 is not 0.1 as float64.
    return (
        Numbers(other.values.astype(np.float32).astype(float))
        if column.coarse and is_constant(other)
        else other
    )
