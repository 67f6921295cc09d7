"""Functions that work something out from a whole column: means, spreads, quantiles and ranks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from regtui.data.columns import Categories, Numbers, Vector, as_key, distinct
from regtui.errors import UserError
from regtui.formula.functions.declaring import Use, function
from regtui.formula.values import (
    FALSE,
    TRUE,
    Value,
    as_column,
    as_float,
    as_floats,
    as_numbers,
    as_text,
    mapped,
    scalar,
)
from regtui.formula.whole import Learn, Whole

QUARTILES = tuple(map(scalar, (0, 0.25, 0.5, 0.75, 1)))


def _skipping_gaps(name: str, use: Use) -> str:
    return use.fill(name + ("({x}, na.rm = TRUE)" if use.has_gaps("x") else "({x})"))


def _variance(whole: Whole, x: Value, lost: int) -> float:
    moments = whole.moments(x)
    return float(moments.squares / np.float64(moments.count - lost))


# For each: how it is found, and pandas' method.
SUMMARIES: dict[str, tuple[Callable[[Whole, Value], float], str]] = {
    "mean": (lambda whole, x: whole.moments(x).mean, "mean()"),
    "median": (lambda whole, x: whole.quantiles(x, np.array([0.5]))[0], "median()"),
    "min": (lambda whole, x: whole.moments(x).low, "min()"),
    "max": (lambda whole, x: whole.moments(x).high, "max()"),
    "sum": (lambda whole, x: whole.sum(x), "sum()"),
    "var": (lambda whole, x: _variance(whole, x, 1), "var()"),
    "sd": (lambda whole, x: _variance(whole, x, 1) ** 0.5, "std()"),
    "np.var": (lambda whole, x: _variance(whole, x, 0), "var(ddof=0)"),
    "np.std": (lambda whole, x: _variance(whole, x, 0) ** 0.5, "std(ddof=0)"),
}
NOT_IN_R = {"np.var": "mean((x - mean(x))^2)", "np.std": "sqrt(np.var(x))"}


def _summary(name: str, learn: Learn, x: Value, *, na_rm: Value = TRUE) -> Value:
    found = scalar(learn(lambda whole: SUMMARIES[name][0](whole, x)))
    dated = as_numbers(x).kind == "date" and name in ("mean", "median", "min", "max")
    return replace(found, kind="date") if dated else found


for _name, (_, _method) in SUMMARIES.items():
    _r = "" if _name in NOT_IN_R else partial(_skipping_gaps, _name)
    function(_name, _r, "{x:atom}." + _method, NOT_IN_R.get(_name, ""))(partial(_summary, _name))


def _quantile_spelt(template: str, use: Use) -> str:
    if "probs" not in use.given:
        return use.fill(template, probs=as_floats(QUARTILES).tolist())
    return use.fill(template)


@function(
    "quantile",
    r=partial(_quantile_spelt, "quantile({x}, {probs}, na.rm = TRUE)"),
    python=partial(_quantile_spelt, "{x:atom}.quantile({probs})"),
)
def quantile(learn: Learn, x: Value, probs: Value = QUARTILES, *, na_rm: Value = TRUE) -> Value:
    shares = as_floats(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise UserError("Quantiles run from 0 to 1.")
    found = tuple(map(scalar, learn(lambda whole: whole.quantiles(x, shares))))
    return found if isinstance(probs, tuple) else found[0]


@function("cor", r='cor({x}, {y}, use = "complete.obs")', python="{x:atom}.corr({y})")
def cor(learn: Learn, x: Value, y: Value) -> Value:
    a, b = (as_numbers(as_column(column)).values for column in (x, y))
    both = np.isfinite(a) & np.isfinite(b)
    a, b = np.where(both, a, np.nan), np.where(both, b, np.nan)

    def study(whole: Whole) -> float:
        first, second = whole.moments(Numbers(a)), whole.moments(Numbers(b))
        products = whole.sum(Numbers((a - first.mean) * (b - second.mean)))
        return float(products / np.sqrt(first.squares) / np.sqrt(second.squares))

    return scalar(learn(study))


def _scale_in_python(use: Use) -> str:
    if len(use.given) == 1:
        return use.fill("(({x:atom} - {x:atom}.mean()) / {x:atom}.std())")
    middle, spread = use.learned()
    return use.fill("(({x:atom} - {middle}) / {spread})", middle=middle, spread=spread)


@function("scale", r="drop(scale({x}{rest}))", python=_scale_in_python)
def scale(learn: Learn, x: Value, center: Value = TRUE, scale: Value = TRUE) -> Value:
    """`center` and `scale` are numbers to use, or whether to find them."""

    def study(whole: Whole) -> tuple[float, float]:
        moments, middle, spread = whole.moments(x), as_float(center), as_float(scale)
        if as_numbers(center).kind == "logical":
            middle = moments.mean if middle else 0.0
        if as_numbers(scale).kind != "logical":
            return middle, spread
        if not spread:
            return middle, 1.0
        if middle and moments.high - moments.low <= 1e-13 * abs(middle):
            raise UserError("A constant cannot be scaled.", "Leave it out of the model.")
        squares = moments.squares + moments.count * np.square(moments.mean - middle)
        return middle, float(np.sqrt(squares / np.float64(moments.count - 1)))

    middle, spread = learn(study)
    return mapped(x, lambda v: (v - middle) / spread)


@function("center", r="drop(scale({x}, scale = FALSE))", same_as="x - mean(x)")
def center(learn: Learn, x: Value) -> Value:
    return scale(learn, x, scale=FALSE)


@function("standardize", same_as="center(x) / np.std(x)")
def standardize(learn: Learn, x: Value) -> Value:
    """As in statsmodels, the variance divides by n."""

    def study(whole: Whole) -> tuple[float, float]:
        moments = whole.moments(x)
        return moments.mean, (moments.squares / moments.count) ** 0.5

    middle, spread = learn(study)
    return mapped(x, lambda v: (v - middle) / spread)


def _rank_spelt(template: str, use: Use) -> str:
    if isinstance(use.value("x"), Categories):
        return use.recoded("x", use.learned())
    return use.fill(
        template, ties=as_text(use.value("ties_method")) if "ties_method" in use.given else "average"
    )


@function(
    "rank",
    r=partial(_rank_spelt, 'rank({x}, na.last = "keep", ties.method = {ties})'),
    python=partial(_rank_spelt, "{x:atom}.rank(method={ties})"),
)
def rank(learn: Learn, x: Value, *, na_last: Value = "keep", ties_method: Value = "average") -> Value:
    """Missing values stay missing, where R ranks them last. Text ranks in the order of its levels."""
    if as_text(na_last) != "keep":
        raise UserError("rank() leaves missing values missing.", "To put them last, rank coalesce(x, Inf).")
    if as_text(ties_method) not in ("average", "min", "max"):
        raise UserError("Equal values must get equal ranks.", 'ties.method is "average", "min" or "max".')

    def shared(before: Vector, through: Vector) -> Vector:
        """The rank of equal values, from the count of rows before them, and up to the last of them."""
        if ties_method == "average":
            return (before + through + 1) / 2
        return before + 1 if ties_method == "min" else through

    if isinstance(x, Categories):

        def study_levels(whole: Whole) -> dict[str, float]:
            (counts,) = whole.level_counts(x)
            below = np.cumsum([0, *counts.values()])
            return dict(zip(counts, shared(below[:-1], below[1:]).tolist(), strict=True))

        known = learn(study_levels)
        return Numbers(np.array([*(known.get(level, np.nan) for level in x.levels), np.nan])[x.codes])

    column = as_numbers(as_column(x))

    def study(whole: Whole) -> tuple[Vector, Vector]:
        values, counts = whole.tally(column)
        return values, np.append(0, np.cumsum(counts))

    # A value that the data lacks falls between its neighbours.
    values, below = learn(study)
    needles, codes = distinct(column.values)
    before, through = (below[np.searchsorted(values, needles, side)] for side in ("left", "right"))
    return Numbers(np.append(shared(before, through), np.nan)[codes])


def _ave_in_r(use: Use) -> str:
    groups = ", ".join([use.fill("{group:raw}"), *use.each("more", "raw")])
    return f"group_means({use.fill('{x}')}, {groups})"


def _ave_in_python(use: Use) -> str:
    groups = ", ".join([use.fill("{group:raw}"), *use.each("more", "raw")])
    return f'{use.fill("{x:atom}")}.groupby([{groups}]).transform("mean")'


@function("ave", r=_ave_in_r, python=_ave_in_python, if_empty="No group has a value.")
def ave(learn: Learn, x: Value, group: Value, *more: Value, FUN: Value = "mean") -> Value:
    """The mean of x in each row's group. A row with no group gets none, where R keeps its x."""
    if as_text(FUN) != "mean":
        raise UserError(f"ave() gives each group's mean, and not its {as_text(FUN)}.", "Leave out FUN.")
    column, given = as_numbers(as_column(x)), map(as_column, (group, *more))
    groups = [as_key(each) for each in given]
    means = learn(lambda whole: whole.group_means(column, groups))
    return Numbers(means.of(groups), "date" if column.kind == "date" else "number")
