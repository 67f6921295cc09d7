"""What expressions work on, and how one kind of value is taken as another."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from regtui.data.columns import (
    Categories,
    Codes,
    Column,
    Indices,
    Mask,
    MixedColumn,
    Numbers,
    Vector,
    distinct,
)
from regtui.data.strings import picked
from regtui.errors import UserError

MAX_LEVELS = 10_000


@dataclass(frozen=True, eq=False)
class Basis:
    """Several columns from one variable: a polynomial or a spline."""

    columns: tuple[Numbers, ...]

    def missing(self) -> Mask:
        return self.columns[0].missing()

    def take(self, rows: Indices | slice) -> "Basis":
        return Basis(tuple(column.take(rows) for column in self.columns))


@dataclass(frozen=True, eq=False)
class PartlyUndefined(Numbers):
    """A named column in which some NaNs are not missing values, but results such as 0/0."""

    undefined: Mask = field(kw_only=True)

    def take(self, rows: Indices | slice) -> "PartlyUndefined":
        return replace(self, values=self.values[rows], undefined=self.undefined[rows])


class Contrast(NamedTuple):
    """How C() is to code a factor."""

    kind: str
    reference: "Value" = ()


class Case(NamedTuple):
    """`test ~ value`, in case_when()."""

    test: "Value"
    value: "Value"


# A constant is a str, or Numbers without dimensions. A tuple is what c() makes, a Contrast or a Case.
Value: TypeAlias = Column | Basis | str | tuple["Value", ...]


def scalar(value: float) -> Numbers:
    return Numbers(np.array(value, dtype=float))


def logical(truth: Mask, missing: Mask | None = None) -> Numbers:
    values = np.asarray(truth, dtype=float)
    return Numbers(
        values if missing is None or not missing.any() else np.where(missing, np.nan, values), "logical"
    )


ONE = scalar(1)
TRUE, FALSE = logical(np.array(True)), logical(np.array(False))


def is_constant(value: Value) -> bool:
    return isinstance(value, str) or (isinstance(value, Numbers) and value.values.ndim == 0)


def as_numbers(value: Value) -> Numbers:
    if isinstance(value, Numbers):
        return value
    if isinstance(value, MixedColumn):
        return value.usable()
    if isinstance(value, Categories | str):
        raise UserError("This needs numbers, but was given text.", 'Compare text instead, as in g == "a".')
    if isinstance(value, Contrast | Case):
        raise UserError("This needs numbers.", "A coding belongs in C(), and a ~ in case_when().")
    raise UserError("This needs one column of numbers, but was given several values.")


def mapped(value: Value, change: Callable[[Vector], Vector]) -> Numbers:
    numbers = as_numbers(value)
    return Numbers(np.asarray(change(numbers.values), dtype=float), coarse=numbers.coarse)


def selected(tests: list[Mask], branches: list[Numbers]) -> Numbers:
    """In each row, the branch beside the first true test. Dates stay dates, each on its own clock."""
    kinds = {branch.kind for branch in branches if not (is_constant(branch) and branch.missing())}
    kind = kinds.pop() if len(kinds) == 1 else "number"
    values = np.select(tests, [branch.values for branch in branches], np.nan)
    offset = None
    if kind == "date" and any(branch.offset is not None for branch in branches):
        offset = np.select(tests, [0.0 if branch.offset is None else branch.offset for branch in branches])
    return Numbers(values, kind, any(branch.coarse for branch in branches), offset=offset)


def as_float(value: Value) -> float:
    if not is_constant(value) or not as_numbers(value).finite:
        raise UserError("This needs a single number.")
    return float(as_numbers(value).values)


def as_flag(value: Value) -> bool:
    return bool(as_float(value))


def as_whole(value: Value, what: str, least: int, most: int) -> int:
    number = as_float(value)
    if not (number.is_integer() and least <= number <= most):
        raise UserError(f"The {what} must be a whole number from {least} to {most:,}.")
    return int(number)


def as_items(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def as_floats(value: Value) -> Vector:
    return np.array([as_float(item) for item in as_items(value)])


def as_text(value: Value) -> str:
    if not is_constant(value):
        raise UserError('This needs a single value, such as "a" or 4.')
    return (
        value
        if isinstance(value, str)
        else Numbers(as_numbers(value).values[None], as_numbers(value).kind).text(0)
    )


def as_column(value: Value) -> Column:
    if not isinstance(value, Numbers | Categories | MixedColumn) or is_constant(value):
        raise UserError("This needs a single column of the data.")
    return value


def as_categories(value: Value, limited: bool = True) -> Categories:
    """Numbers become levels in rising order. They are not marked as ordered: other rows may have others."""
    column = as_column(value)
    if isinstance(column, MixedColumn):
        return column.cells
    if isinstance(column, Categories):
        return column
    levels, codes = distinct(column.values)
    if limited:
        check_levels(len(levels))
    return relabel(Categories(codes, ()), [*map(Numbers(levels, column.kind).text, range(len(levels)))])


def check_levels(levels: int, name: str = "This") -> None:
    if levels > MAX_LEVELS:
        raise UserError(
            f"{name} has {levels:,} different values, and a factor may have at most {MAX_LEVELS:,}.",
            "Is it an ID? Leave it out, or group its values.",
        )


def recode(codes: Codes, mapping: Sequence[int] | Indices) -> Indices:
    """Missing stays missing: -1 reads the entry added at the end."""
    return np.append(mapping, -1).astype(np.intp)[codes]


def relabel(column: Categories, labels: Sequence[str]) -> Categories:
    """New names for the levels; those given the same name merge."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    codes = (
        column.codes
        if len(places) == len(labels)
        else recode(column.codes, [places[label] for label in labels])
    )
    return Categories(codes, list(places), column.ordered)


def reorder(column: Categories, levels: Sequence[str]) -> Categories:
    """Exactly these levels, in this order; any other becomes missing."""
    places = {level: place for place, level in enumerate(levels)}
    return Categories(
        recode(column.codes, [places.get(level, -1) for level in column.levels]), levels, ordered=True
    )


def collation(level: str) -> tuple[str, str, str]:
    """Dictionary order: letters first, then accents, then lower case before upper, as R sorts."""
    if level.isascii():
        return level.lower(), level.lower(), level.swapcase()
    folded = unicodedata.normalize("NFKD", level.casefold())
    return "".join(c for c in folded if not unicodedata.combining(c)), folded, level.swapcase()


def in_order(levels: Sequence[str], ordered: bool) -> list[str]:
    """Levels with no order of their own sort as numbers if they all are, and otherwise as in a dictionary."""
    if ordered:
        return list(levels)
    try:
        return sorted(levels, key=lambda level: (float(level), level))
    except ValueError:
        return sorted(levels, key=collation)


def settled(column: Categories) -> Categories:
    """Only the levels that have rows, in their final order."""
    used = np.flatnonzero(np.bincount(column.codes + 1)[1:])
    check_levels(len(used))
    return reorder(column, in_order(picked(column.levels, used), column.ordered))
