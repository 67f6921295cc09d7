"""Functions from numbers to numbers, row by row."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from regtui.data.columns import Categories, MixedColumn, Numbers, Vector
from regtui.data.text.numbers import parse_numbers
from regtui.errors import UserError
from regtui.formula.functions.declaring import Use, function
from regtui.formula.operators import MAX_RANGE, apply, check_range
from regtui.formula.values import (
    ONE,
    Value,
    as_column,
    as_float,
    as_items,
    as_numbers,
    as_whole,
    mapped,
    scalar,
    selected,
)

# R's name, and numpy's function.
ELEMENTWISE: dict[str, np.ufunc] = {
    "log2": np.log2, "log10": np.log10, "log1p": np.log1p, "exp": np.exp, "expm1": np.expm1, "sqrt": np.sqrt,
    "abs": np.abs, "sign": np.sign, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh,
}  # fmt: skip


def _elementwise(change: Callable[[Vector], Vector], x: Value) -> Value:
    return mapped(x, change)


for _name, _change in ELEMENTWISE.items():
    function(_name, r=_name + "({x})", python=f"np.{_change.__name__}({{x}})")(partial(_elementwise, _change))


@function("I", same_as="x")
def as_it_is(x: Value) -> Value:
    return x


@function("c")
def combined(*items: Value) -> Value:
    return tuple(item for given in items for item in as_items(given))


@function("seq")
def sequence(from_: Value, to: Value, by: Value = ONE, length_out: Value | None = None) -> Value:
    first, last, step = as_float(from_), as_float(to), as_float(by)
    if length_out is not None:
        step = (last - first) / (as_whole(length_out, "length", 2, MAX_RANGE) - 1)
    if not step or (last - first) / step < 0:
        raise UserError("These steps do not lead from the first number to the last.")
    steps = (last - first) / step + 1e-10  # as in R, so that rounding loses no last number
    check_range(steps)
    numbers = first + step * np.arange(int(steps) + 1)
    return tuple(map(scalar, numbers.clip(min(first, last), max(first, last))))


@function("offset", same_as="as.numeric(x)")
def offset(x: Value) -> Value:
    return mapped(as_column(x), np.asarray)


def _log_in_python(use: Use) -> str:
    return use.fill("(np.log({x}) / np.log({base}))" if "base" in use.given else "np.log({x})")


@function("log", r="log({x}{rest})", python=_log_in_python)
def log(x: Value, base: Value | None = None) -> Value:
    return mapped(x, np.log if base is None else lambda v: np.log(v) / np.log(as_float(base)))


@function("square", same_as="x^2")
def square(x: Value) -> Value:
    return mapped(x, np.square)


@function("power", same_as="x^y")
def power(x: Value, y: Value) -> Value:
    return apply("^", x, y, [])


@function("qlogis", r="qlogis({x})", same_as="log(x / (1 - x))")
def logit(x: Value) -> Value:
    return mapped(x, lambda p: np.log(p / (1 - p)))


@function("plogis", r="plogis({x})", same_as="1 / (1 + exp(-x))")
def logistic(x: Value) -> Value:
    return mapped(x, lambda v: 1 / (1 + np.exp(-v)))


@function("round", r="round({x}{rest})", python="rounded({x}{rest})")
def rounded(x: Value, digits: Value | None = None) -> Value:
    """As in R, the nearer of the two candidates wins, and the even one in a tie.

    So 0.15 goes down, since it is stored as a little less. numpy multiplies first, finds 1.5, and goes up.
    """
    places = 0 if digits is None else as_whole(digits, "digits", -15, 15)

    def nearest(values: Vector) -> Vector:
        size, scale = np.abs(values), 10.0**places
        steps = np.floor(size * scale)
        down, up = steps / scale, np.ceil(size * scale) / scale
        below, above = size - down, up - size
        chosen = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
        # With more than 15 digits asked for, there is nothing to round.
        precise = places + (np.frexp(size)[1] - 0.5) * np.log10(2) > 15
        return np.where(precise, values, np.copysign(chosen, values))

    def quickly(values: Vector) -> Vector:
        """numpy's way is the same but near a tie, and for numbers too large to scale exactly."""
        scaled = np.atleast_1d(values * 10.0**places)
        steps = np.rint(scaled)
        scaled -= steps
        doubtful = np.flatnonzero((np.abs(scaled, out=scaled) > 0.499) | (steps > 1e12) | (steps < -1e12))
        steps /= 10.0**places
        steps[doubtful] = nearest(np.atleast_1d(values)[doubtful])
        return steps.reshape(values.shape)

    return mapped(x, quickly if places else np.rint)


def _extreme_in_r(name: str, use: Use) -> str:
    return f"{name}({', '.join([use.fill('{x}'), *use.each('more')])})"


def _extreme_in_python(name: str, use: Use) -> str:
    return reduce(lambda a, b: f"np.{name}({a}, {b})", use.each("more"), use.fill("{x:atom}"))


def _extreme(pick: np.ufunc, x: Value, *more: Value) -> Value:
    columns = [as_numbers(value) for value in (x, *more)]
    extremes = np.asarray(reduce(pick, (column.values for column in columns)), dtype=float)
    if all(column.kind == "date" for column in columns):
        return selected([column.values == extremes for column in columns], columns)
    return Numbers(extremes, coarse=columns[0].coarse)


for _name, _change in (("pmax", np.maximum), ("pmin", np.minimum)):
    function(_name, partial(_extreme_in_r, _name), partial(_extreme_in_python, _change.__name__))(
        partial(_extreme, _change)
    )


NO_NUMBERS = (
    "No cell spells a number. To number the levels, write "
    'as.numeric(factor(x, levels = c("low", "high"), labels = 1:2)), or cut(x, …, labels = FALSE).'
)


@function("as.numeric", r="{x:parsed}", python="{x:parsed}", if_empty=NO_NUMBERS)
def as_numeric(x: Value) -> Numbers:
    """A labelled column gives its codes. Other text that is not a number becomes missing."""
    if isinstance(x, Categories):
        return parse_numbers(x) if (codes := x.labelled_numbers()) is None else codes
    return mapped(x.numbers if isinstance(x, MixedColumn) else x, np.asarray)


@function("as.integer", same_as="trunc(as.numeric(x))", if_empty=NO_NUMBERS)
def as_integer(x: Value) -> Value:
    return mapped(as_numeric(x), np.trunc)
