"""The table of functions. Only these can be called; a function's parameters are its keywords in a formula."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np

from regtui.data.columns import Categories, Doubtful, Numbers, Vector
from regtui.data.dates import parse_date, parse_dates
from regtui.data.numbers import parse_numbers
from regtui.errors import UserError, suggestion
from regtui.formula import bases
from regtui.formula.operators import apply, compare, membership
from regtui.formula.values import (
    Basis,
    Value,
    as_categories,
    as_column,
    as_float,
    as_floats,
    as_items,
    as_numbers,
    as_text,
    as_whole,
    is_constant,
    logical,
    present,
    recode,
    relabel,
    reorder,
    scalar,
    settled,
)

Learned = TypeVar("Learned")
Function = TypeVar("Function", bound=Callable[..., Value])


class Learn(Protocol):
    """Runs `study` on the data being fitted, and gives the same answer ever after."""

    def __call__(self, study: Callable[[], Learned]) -> Learned: ...


FUNCTIONS: dict[str, Callable[..., Value]] = {}
TRUE, FALSE, ONE, THREE = logical(np.array(True)), logical(np.array(False)), scalar(1), scalar(3)
MAX_DEGREE, MAX_DF = 25, 200

ELEMENTWISE: dict[str, Callable[[Vector], Vector]] = {
    "log2": np.log2, "log10": np.log10, "log1p": np.log1p, "exp": np.exp, "expm1": np.expm1, "sqrt": np.sqrt,
    "abs": np.abs, "sign": np.sign, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh, "square": np.square,
    "qlogis": lambda p: np.log(p / (1 - p)), "plogis": lambda x: 1 / (1 + np.exp(-x)),
}  # fmt: skip
SUMMARIES: dict[str, Callable[[Vector], Any]] = {
    "mean": np.mean, "median": np.median, "min": np.min, "max": np.max, "sum": np.sum,
    "sd": lambda x: np.sqrt(_variance(x, 1)), "var": lambda x: _variance(x, 1),
    "np.std": np.std, "np.var": np.var,  # numpy divides by n
}  # fmt: skip
ALIASES = {
    "as.factor": "factor", "as.character": "factor", "as.double": "as.numeric", "centre": "center",
    "where": "ifelse", "maximum": "pmax", "minimum": "pmin", "ceil": "ceiling", "absolute": "abs", "isnan": "is.na",
    "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh", "isin": "is.element",
}  # fmt: skip


def canonical(name: str) -> str:
    """The key in FUNCTIONS for any spelling of a function."""
    name = name.rpartition("::")[2].replace("numpy.", "np.", 1)
    name = name if name in FUNCTIONS else name.removeprefix("np.")
    return ALIASES.get(name, name)


def function(name: str) -> Callable[[Function], Function]:
    def register(body: Function) -> Function:
        FUNCTIONS[name] = body
        return body

    return register


def _variance(x: Vector, lost: int) -> float:
    return float(np.sum((x - x.mean()) ** 2) / np.float64(len(x) - lost))


def _mapped(x: Value, change: Callable[[Vector], Vector]) -> Numbers:
    numbers = as_numbers(x)
    return Numbers(np.asarray(change(numbers.values), dtype=float), coarse=numbers.coarse)


def _elementwise(change: Callable[[Vector], Vector]) -> Callable[..., Value]:
    return lambda x: _mapped(x, change)


def _summary(name: str) -> Callable[..., Value]:
    def summarise(learn: Learn, x: Value, *, na_rm: Value = TRUE) -> Value:
        dated = as_numbers(x).kind == "date" and name in ("mean", "median", "min", "max")
        return learn(lambda: replace(scalar(SUMMARIES[name](present(x))), kind="date" if dated else "number"))

    return summarise


FUNCTIONS |= {name: _elementwise(change) for name, change in ELEMENTWISE.items()}
FUNCTIONS |= {name: _summary(name) for name in SUMMARIES}
FUNCTIONS |= {
    "I": lambda x: x,
    "c": lambda *items: tuple(item for given in items for item in as_items(given)),
    "Treatment": lambda reference=None: () if reference is None else (reference,),
    "power": lambda x, y: apply("^", x, y, []),
    "is.na": lambda x: logical(as_column(x).missing()),
    "notna": lambda x: logical(~as_column(x).missing()),
    "is.finite": lambda x: logical(np.isfinite(as_numbers(x).values)),
    "is.element": lambda x, set: membership(x, set, []),
    "between": lambda x, left, right: apply("&", compare(">=", x, left, []), compare("<=", x, right, []), []),
    "pmax": lambda x, *more: reduce(
        lambda a, b: _mapped(a, lambda v: np.maximum(v, as_numbers(b).values)), more, x
    ),
    "pmin": lambda x, *more: reduce(
        lambda a, b: _mapped(a, lambda v: np.minimum(v, as_numbers(b).values)), more, x
    ),
    "as.integer": lambda x: _mapped(as_numeric(x), np.trunc),
    "year": lambda x: _calendar(x, lambda days: days.astype("datetime64[Y]").astype(int) + 1970),
    "month": lambda x: _calendar(x, lambda days: days.astype("datetime64[M]").astype(int) % 12 + 1),
    "weekday": lambda x: _calendar(x, lambda days: (days.astype(int) + 3) % 7 + 1),  # Monday is 1
    "tolower": lambda x: relabel(as_categories(x), [level.lower() for level in as_categories(x).levels]),
    "toupper": lambda x: relabel(as_categories(x), [level.upper() for level in as_categories(x).levels]),
}


@function("log")
def log(x: Value, base: Value | None = None) -> Value:
    return _mapped(x, np.log if base is None else lambda v: np.log(v) / np.log(as_float(base)))


@function("round")
def rounded(x: Value, digits: Value | None = None) -> Value:
    return _mapped(x, lambda v: np.round(v, 0 if digits is None else as_whole(digits, "digits", -15, 15)))


@function("quantile")
def quantile(learn: Learn, x: Value, probs: Value, *, na_rm: Value = TRUE) -> Value:
    shares = as_floats(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise UserError("Quantiles run from 0 to 1.")
    found = learn(lambda: tuple(map(scalar, np.quantile(present(x), shares))))
    return found if isinstance(probs, tuple) else found[0]


@function("cor")
def cor(learn: Learn, x: Value, y: Value) -> Value:
    pair = np.array([as_numbers(as_column(column)).values for column in (x, y)])
    both = pair[:, np.isfinite(pair).all(axis=0)]
    return learn(lambda: scalar(np.corrcoef(both)[0, 1] if both.shape[1] > 1 else np.nan))


@function("scale")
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
    return _mapped(x, lambda v: (v - middle) / spread)


@function("center")
def center(learn: Learn, x: Value) -> Value:
    return scale(learn, x, scale=FALSE)


@function("standardize")
def standardize(learn: Learn, x: Value) -> Value:
    """As in statsmodels, the variance divides by n."""
    middle, spread = learn(lambda: (present(x).mean(), present(x).std()))
    return _mapped(x, lambda v: (v - middle) / spread)


@function("ifelse")
def ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth = as_numbers(test).values
    if not isinstance(yes, str | Categories) and not isinstance(no, str | Categories):
        # A doubtful cell matters only where its branch is taken.
        a, b = (
            branch.numbers
            if isinstance(branch, Doubtful) and not (branch.doubts & taken).any()
            else as_numbers(branch)
            for branch, taken in ((yes, abs(truth) > 0), (no, truth == 0))
        )
        values = np.where(np.isnan(truth), np.nan, np.where(truth != 0, a.values, b.values))
        return Numbers(values, a.kind if a.kind == b.kind else "number", a.coarse or b.coarse)
    first, second = (_text_branch(branch, len(as_column(test))) for branch in (yes, no))
    shifted = recode(second.codes, np.arange(len(second.levels)) + len(first.levels))
    codes = np.where(np.isnan(truth), -1, np.where(truth != 0, first.codes, shifted))
    return relabel(Categories(codes, ()), [*first.levels, *second.levels])


def _text_branch(branch: Value, rows: int) -> Categories:
    if not is_constant(branch):
        return as_categories(branch)
    absent = isinstance(branch, Numbers) and bool(branch.missing())
    return Categories(np.full(rows, -1 if absent else 0), [as_text(branch)])


@function("as.numeric")
def as_numeric(x: Value) -> Value:
    """Text that is not a number becomes missing."""
    if isinstance(x, Categories):
        return parse_numbers(x)
    return _mapped(x.numbers if isinstance(x, Doubtful) else x, lambda v: v)


@function("as.Date")
def as_date(x: Value, format: Value | None = None) -> Value:
    if isinstance(x, str) and format is None:
        return replace(scalar(parse_date(x)), kind="date")
    if isinstance(x, Numbers):
        return Numbers(np.floor(x.values), "date")
    cells = Categories(np.zeros(1, int), [x]) if isinstance(x, str) else as_categories(x)
    dates = parse_dates(cells, "%Y-%m-%d" if format is None else as_text(format))
    return replace(dates, values=dates.values.reshape(())) if isinstance(x, str) else dates


def _calendar(x: Value, part: Callable[[Any], Any]) -> Numbers:
    dates = as_numbers(x)
    if dates.kind != "date":
        raise UserError("This needs a date.", 'as.Date(x, "%d/%m/%Y") reads text as dates.')
    days = np.floor(np.nan_to_num(dates.values)).astype(int).astype("datetime64[D]")
    return Numbers(np.where(dates.missing(), np.nan, part(days)))


@function("factor")
def factor(x: Value, levels: Value | None = None, labels: Value | None = None) -> Categories:
    column = as_categories(x)
    if levels is not None:
        column = reorder(column, list(dict.fromkeys(map(as_text, as_items(levels)))))
    if labels is not None:
        if levels is None:
            raise UserError("Labels need the levels that they stand for.", "Add levels = c(…).")
        column = _labelled(column, labels)
    return column


def _labelled(column: Categories, labels: Value) -> Categories:
    if len(as_items(labels)) != len(column.levels):
        raise UserError(f"There are {len(column.levels)} levels, but {len(as_items(labels))} labels.")
    return relabel(column, [as_text(label) for label in as_items(labels)])


@function("relevel")
def relevel(learn: Learn, x: Value, ref: Value) -> Categories:
    column = settled(as_categories(x))

    def study() -> str:
        level = as_text(ref)
        if level in column.levels:
            return level
        raise UserError(
            f"'{level}' is not a level in these rows.", suggestion(level, column.levels, "Levels")
        )

    first = learn(study)
    return reorder(column, [first, *(level for level in column.levels if level != first)])


@function("C")
def categorical(learn: Learn, x: Value, contrast: Value = (), levels: Value | None = None) -> Value:
    column = factor(x, levels)
    return relevel(learn, column, as_items(contrast)[0]) if as_items(contrast) else column


@function("cut")
def cut(
    learn: Learn,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value = FALSE,
    right: Value = TRUE,
) -> Value:
    def study() -> Vector:
        if isinstance(breaks, tuple):
            return np.sort(
                [
                    np.float64(as_text(edge)) if is_constant(edge) else np.nan
                    for edge in map(as_numbers, breaks)
                ]
            )
        low, high = present(x).min(), present(x).max()
        edges = np.linspace(low, high, as_whole(breaks, "number of intervals", 2, MAX_DF) + 1)
        edges[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
        return edges

    edges, values, closed = learn(study), as_numbers(as_column(x)).values, bool(as_float(right))
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise UserError("cut() needs at least two different breaks.")
    codes = np.searchsorted(edges, values, "left" if closed else "right") - 1
    codes[codes == len(edges) - 1] = -1
    digits = next(d for d in range(3, 18) if len({f"{edge:.{d}g}" for edge in edges}) == len(edges))
    ends = [f"{edge:.{digits}g}".replace("inf", "Inf") for edge in edges]
    names = [f"({a},{b}]" if closed else f"[{a},{b})" for a, b in pairwise(ends)]
    if as_float(include_lowest):
        end = 0 if closed else -1
        codes[values == edges[end]] = range(len(names))[end]
        names[end] = f"[{names[end][1:-1]}]"
    column = Categories(codes, names, ordered=True)
    return column if labels is None else _labelled(column, labels)


def _expanded(x: Value, expand: bases.Expansion) -> Basis:
    return Basis(tuple(map(Numbers, expand(as_numbers(as_column(x)).values))))


@function("poly")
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


@function("ns")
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


@function("bs")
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
