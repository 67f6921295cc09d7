"""The table of functions. Only these can be called, and a function's parameters are its keywords."""

from collections.abc import Callable

import numpy as np

from regtui.formula.functions import calendar, curves, factors, numeric
from regtui.formula.operators import apply, compare, membership
from regtui.formula.values import Value, as_column, as_items, as_numbers, logical, mapped

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda x: x,
    "c": lambda *items: tuple(item for given in items for item in as_items(given)),
    "log": numeric.log,
    **{name: numeric.elementwise(change) for name, change in numeric.ELEMENTWISE.items()},
    "power": lambda x, y: apply("^", x, y, []),
    "round": numeric.rounded,
    "pmax": numeric.row_by_row(np.maximum),
    "pmin": numeric.row_by_row(np.minimum),
    "as.numeric": numeric.as_numeric,
    "as.integer": lambda x: mapped(numeric.as_numeric(x), np.trunc),
    **{name: numeric.summary(name) for name in numeric.SUMMARIES},
    "quantile": numeric.quantile,
    "cor": numeric.cor,
    "scale": numeric.scale,
    "center": numeric.center,
    "standardize": numeric.standardize,
    "poly": curves.poly,
    "ns": curves.ns,
    "bs": curves.bs,
    "factor": factors.factor,
    "relevel": factors.relevel,
    "C": factors.categorical,
    "Treatment": lambda reference=None: () if reference is None else (reference,),
    "cut": factors.cut,
    "ifelse": factors.ifelse,
    "tolower": factors.recased(str.lower),
    "toupper": factors.recased(str.upper),
    "is.na": lambda x: logical(as_column(x).missing()),
    "notna": lambda x: logical(~as_column(x).missing()),
    "is.finite": lambda x: logical(np.isfinite(as_numbers(x).values)),
    "is.element": lambda x, set: membership(x, set, []),
    "between": lambda x, left, right: apply("&", compare(">=", x, left, []), compare("<=", x, right, []), []),
    "as.Date": calendar.as_date,
    "year": calendar.year,
    "month": calendar.month,
    "weekday": calendar.weekday,
}
ALIASES = {
    "as.factor": "factor", "as.character": "factor", "as.double": "as.numeric", "centre": "center",
    "where": "ifelse", "maximum": "pmax", "minimum": "pmin", "ceil": "ceiling", "absolute": "abs",
    "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh",
    "isnan": "is.na", "isin": "is.element",
}  # fmt: skip


def canonical(name: str) -> str:
    """The key in FUNCTIONS for any spelling of a function."""
    name = name.rpartition("::")[2].replace("numpy.", "np.", 1)
    name = name if name in FUNCTIONS else name.removeprefix("np.")
    return ALIASES.get(name, name)
