"""Functions from numbers to numbers: row by row, or learned from the whole column."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Doubtful, Vector
from regtui.data.text.numbers import parse_numbers
from regtui.errors import UserError
from regtui.formula.values import (
    FALSE,
    TRUE,
    Learn,
    Value,
    as_column,
    as_float,
    as_floats,
    as_numbers,
    as_whole,
    mapped,
    present,
    scalar,
)

ELEMENTWISE: dict[str, Callable[[Vector], Vector]] = {
    "log2": np.log2, "log10": np.log10, "log1p": np.log1p, "exp": np.exp, "expm1": np.expm1, "sqrt": np.sqrt,
    "abs": np.abs, "sign": np.sign, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh, "square": np.square,
    "qlogis": lambda p: np.log(p / (1 - p)), "plogis": lambda x: 1 / (1 + np.exp(-x)),
}  # fmt: skip
SUMMARIES: dict[str, Callable[[Vector], Any]] = {
    "mean": np.mean, "median": np.median, "min": np.min, "max": np.max, "sum": np.sum,
    "sd": lambda x: np.sqrt(_variance(x)), "var": lambda x: _variance(x),
    "np.std": np.std, "np.var": np.var,  # numpy divides by n
}  # fmt: skip


def _variance(x: Vector) -> float:
    return float(np.sum((x - x.mean()) ** 2) / np.float64(len(x) - 1))


def elementwise(change: Callable[[Vector], Vector]) -> Callable[..., Value]:
    return lambda x: mapped(x, change)


def summary(name: str) -> Callable[..., Value]:
    def summarise(learn: Learn, x: Value, *, na_rm: Value = TRUE) -> Value:
        dated = as_numbers(x).kind == "date" and name in ("mean", "median", "min", "max")
        return learn(lambda: replace(scalar(SUMMARIES[name](present(x))), kind="date" if dated else "number"))

    return summarise


def row_by_row(pick: Callable[[Vector, Vector], Vector]) -> Callable[..., Value]:
    """pmax or pmin."""

    def extreme(x: Value, *more: Value) -> Value:
        return mapped(x, lambda values: reduce(pick, (as_numbers(other).values for other in more), values))

    return extreme


def log(x: Value, base: Value | None = None) -> Value:
    return mapped(x, np.log if base is None else lambda v: np.log(v) / np.log(as_float(base)))


def rounded(x: Value, digits: Value | None = None) -> Value:
    return mapped(x, lambda v: np.round(v, 0 if digits is None else as_whole(digits, "digits", -15, 15)))


def quantile(learn: Learn, x: Value, probs: Value, *, na_rm: Value = TRUE) -> Value:
    shares = as_floats(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise UserError("Quantiles run from 0 to 1.")
    found = learn(lambda: tuple(map(scalar, np.quantile(present(x), shares))))
    return found if isinstance(probs, tuple) else found[0]


def cor(learn: Learn, x: Value, y: Value) -> Value:
    pair = np.array([as_numbers(as_column(column)).values for column in (x, y)])
    both = pair[:, np.isfinite(pair).all(axis=0)]
    return learn(lambda: scalar(np.corrcoef(both)[0, 1] if both.shape[1] > 1 else np.nan))


def scale(learn: Learn, x: Value, center: Value = TRUE, scale: Value = TRUE) -> Value:
    def study() -> tuple[float, float]:
        values, middle, spread = present(x), as_float(center), as_float(scale)
        if as_numbers(center).kind == "logical":
            middle *= values.mean()
        if as_numbers(scale).kind == "logical":
            if spread and middle and np.ptp(values) <= 1e-13 * abs(middle):
                raise UserError("A constant cannot be scaled.", "Leave it out of the model.")
            spread = np.sqrt(np.sum((values - middle) ** 2) / np.float64(len(values) - 1)) if spread else 1.0
        return middle, spread

    middle, spread = learn(study)
    return mapped(x, lambda v: (v - middle) / spread)


def center(learn: Learn, x: Value) -> Value:
    return scale(learn, x, scale=FALSE)


def standardize(learn: Learn, x: Value) -> Value:
    """As in statsmodels, the variance divides by n."""
    middle, spread = learn(lambda: (present(x).mean(), present(x).std()))
    return mapped(x, lambda v: (v - middle) / spread)


def as_numeric(x: Value) -> Value:
    """Text that is not a number becomes missing."""
    if isinstance(x, Categories):
        return parse_numbers(x)
    return mapped(x.numbers if isinstance(x, Doubtful) else x, lambda v: v)
