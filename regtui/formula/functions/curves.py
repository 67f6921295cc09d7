"""`poly`, `ns` and `bs` as a formula calls them. Their mathematics is in `bases`."""

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.data.content import ensure_room
from regtui.formula.functions import bases
from regtui.formula.values import (
    FALSE,
    Basis,
    Learn,
    Value,
    as_column,
    as_float,
    as_floats,
    as_numbers,
    as_whole,
    present,
    scalar,
)

ONE, THREE = scalar(1), scalar(3)
MAX_DEGREE, MAX_DF = 25, 200


def _expanded(x: Value, expand: bases.Expansion) -> Basis:
    values = as_numbers(as_column(x)).values
    ensure_room(values.nbytes * len(expand(values[:0])), "This basis")
    return Basis(tuple(map(Numbers, expand(values))))


def poly(learn: Learn, x: Value, degree: Value = ONE, raw: Value = FALSE) -> Value:
    order = as_whole(degree, "degree", 1, MAX_DEGREE)
    if as_float(raw):
        return _expanded(x, lambda v: [v**power for power in range(1, order + 1)])
    return _expanded(x, learn(lambda: bases.orthogonal_polynomials(present(x), order)))


def _knots(
    x: Value, df: Value | None, knots: Value | None, bounds: Value | None, fixed: int
) -> tuple[Vector, Vector]:
    """A spline's inner knots and bounds. It has `fixed` columns even with no knot."""
    values = present(x)
    ends = np.array([values.min(), values.max()]) if bounds is None else np.sort(as_floats(bounds))
    if knots is not None or df is None or len(ends) != 2:
        return np.empty(0) if knots is None else as_floats(knots)[:MAX_DF], ends
    return bases.quantile_knots(values, as_whole(df, "df", fixed, MAX_DF) - fixed, ends), ends


def ns(
    learn: Learn,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value = FALSE,
    Boundary_knots: Value | None = None,
) -> Value:
    whole = bool(as_float(intercept))
    inner, bounds = learn(lambda: _knots(x, df, knots, Boundary_knots, 1 + whole))
    return _expanded(x, bases.natural_spline(inner, bounds, whole))


def bs(
    learn: Learn,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value = THREE,
    intercept: Value = FALSE,
    Boundary_knots: Value | None = None,
) -> Value:
    order, whole = as_whole(degree, "degree", 1, 10), bool(as_float(intercept))
    inner, bounds = learn(lambda: _knots(x, df, knots, Boundary_knots, order + whole))
    return _expanded(x, bases.b_spline(inner, bounds, order, whole))
