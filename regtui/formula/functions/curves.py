"""`poly`, `ns` and `bs` as a formula calls them. Their mathematics is in `bases`."""

from functools import partial

import numpy as np

from regtui.data.budget import ensure_room
from regtui.data.columns import Numbers, Vector
from regtui.errors import UserError
from regtui.formula.functions import bases
from regtui.formula.functions.declaring import Use, function
from regtui.formula.values import (
    FALSE,
    ONE,
    Basis,
    Value,
    as_column,
    as_flag,
    as_floats,
    as_numbers,
    as_whole,
    scalar,
)
from regtui.formula.whole import Learn, Whole

THREE = scalar(3)
MAX_DEGREE, MAX_DF = 25, 200


def _expanded(x: Value, expand: bases.Expansion) -> Basis:
    values = as_numbers(as_column(x)).values
    ensure_room(values.nbytes * len(expand(values[:0])), "This basis")
    return Basis(tuple(map(Numbers, expand(values))))


def _poly_in_r(use: Use) -> str:
    degree = as_whole(use.value("degree"), "degree", 1, MAX_DEGREE) if "degree" in use.given else 1
    if "raw" in use.given and as_flag(use.value("raw")):
        return use.fill("poly({x}, {order}, raw = TRUE)", order=degree)
    if not use.has_gaps("x"):
        return use.fill("poly({x}, {order})", order=degree)
    # poly() refuses missing values unless it is told what it would have learned.
    template = 'poly({x}, degree = {order}, coefs = attr(poly(na.omit({x}), {order}), "coefs"))'
    return use.fill(template, order=degree)


@function("poly", r=_poly_in_r, python="poly({x}{rest})")
def poly(learn: Learn, x: Value, degree: Value = ONE, raw: Value = FALSE) -> Value:
    order = as_whole(degree, "degree", 1, MAX_DEGREE)
    if as_flag(raw):
        return _expanded(x, lambda v: [v**power for power in range(1, order + 1)])

    def study(whole: Whole) -> bases.Recurrence:
        return bases.recurrence_of(whole.reduce(bases.Outline(order), whole.counted(x)), order)

    return _expanded(x, learn(study).columns)


def _knots(
    whole: Whole, x: Value, df: Value | None, knots: Value | None, bounds: Value | None, fixed: int
) -> tuple[Vector, Vector]:
    """A spline's inner knots and bounds. It has `fixed` columns even with no knot."""
    if knots == ():  # c() is NULL in R
        knots = None
    inner = 0 if knots is not None or df is None else as_whole(df, "df", fixed, MAX_DF) - fixed
    shares = np.linspace(0, 1, inner + 2)
    if bounds is not None:
        ends = np.sort(as_floats(bounds))
        if len(ends) != 2:
            raise UserError("Boundary.knots takes two numbers.")
        values = as_numbers(x).values
        inside = Numbers(np.where((values >= ends[0]) & (values <= ends[1]), values, np.nan))
        found = whole.quantiles(inside, shares[1:-1]) if inner else np.empty(0)
    elif inner:
        found = whole.quantiles(x, shares)
        ends, found = found[[0, -1]], found[1:-1]
    else:
        moments = whole.moments(x)
        ends, found = np.array([moments.low, moments.high]), np.empty(0)
    if knots is None:
        return bases.off_the_bounds(found, ends), ends
    if len(as_floats(knots)) > MAX_DF:
        raise UserError(f"A spline may have at most {MAX_DF} knots.")
    return as_floats(knots), ends


def _spline_in_python(name: str, use: Use) -> str:
    knots, bounds = use.learned()
    options = "".join(
        f", {option}={{{option}:raw}}" for option in ("degree", "intercept") if option in use.given
    )
    template = name + "({x}, knots={inner}, bounds={ends}" + options + ")"
    return use.fill(template, inner=knots.tolist(), ends=bounds.tolist())


@function("ns", r="ns({x}{rest})", python=partial(_spline_in_python, "ns"))
def ns(
    learn: Learn,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value = FALSE,
    Boundary_knots: Value | None = None,
) -> Value:
    full = as_flag(intercept)
    inner, bounds = learn(lambda whole: _knots(whole, x, df, knots, Boundary_knots, 1 + full))
    return _expanded(x, bases.natural_spline(inner, bounds, full))


@function("bs", r="bs({x}{rest})", python=partial(_spline_in_python, "bs"))
def bs(
    learn: Learn,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value = THREE,
    intercept: Value = FALSE,
    Boundary_knots: Value | None = None,
) -> Value:
    order, full = as_whole(degree, "degree", 1, 10), as_flag(intercept)
    inner, bounds = learn(lambda whole: _knots(whole, x, df, knots, Boundary_knots, order + full))
    return _expanded(x, bases.b_spline(inner, bounds, order, full))
