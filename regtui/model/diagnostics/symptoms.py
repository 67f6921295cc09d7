"""Signs that a fit needs a second look. Each is a test with a floor on the size of the effect.

Each test runs at 0.8%, so that a sound model is warned about in under 5% of samples of any size.
"""

from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Numbers, Vector
from regtui.engine.reducers import priority
from regtui.formula.syntax import Node
from regtui.formula.values import as_numbers
from regtui.model.diagnostics.bends import bends
from regtui.model.diagnostics.influence import studentised
from regtui.model.fits.fit import Model
from regtui.model.inference.distributions import f_tail, normal_quantile, t_tails
from regtui.model.inference.prediction.ties import free_behind

ALPHA = 0.008
FLOOR = 0.02  # the least share of variance worth a mention
FEWEST_ROWS, MOST_ROWS = 8, 5_000  # the most are enough to find any effect above the floor
MOST_VARIABLES = 40
COOKS_FLOOR, LONE_LEVERAGE, VIF_FLOOR = 0.5, 0.99, 10


class Finding(NamedTuple):
    """`along` is None for the fitted values."""

    along: Node | None
    size: float

    @property
    def column(self) -> str:
        """The column of the data that it is about, if there is one."""
        return next(iter(self.along.roots), "") if self.along else ""


class _Test(NamedTuple):
    along: Node | None
    share: float  # of the variance, explained
    df: int
    residual_df: int
    floor: float = FLOOR


def _some_rows(model: Model) -> Indices:
    """Places among the rows on hand, of a fair sample in which a counted row is repeated."""
    sample = model.sample

    def draw() -> Indices:
        share, chance = min(1.0, MOST_ROWS / model.n), priority(sample.rows)
        if sample.counts is None:
            return np.flatnonzero(sample.drawn & (chance <= np.uint64(min(int(share * 2**64), 2**64 - 1))))
        copies = np.ceil(sample.counts * share - chance / 2**64).astype(np.intp) * sample.drawn
        return np.repeat(np.arange(len(copies)), copies)

    return model.remember("some rows", lambda _: draw())


def _scaled_residuals(model: Model, places: Indices) -> Vector:
    """With equal variance in every row, as nearly as can be had; NaN where the fit must pass through."""
    return (
        model.standardised[places] if model.has_leverage else model.weighted_residuals[places] / model.sigma
    )


def outlier(model: Model) -> tuple[int, float] | None:
    """The place of the largest studentised residual and its value, if it passes Bonferroni's test."""
    if model.df < 2:
        return None
    r = model.standardised
    place = int((r == max(np.fmax.reduce(r), np.fmin.reduce(r), key=abs)).argmax())
    t = float(studentised(model, np.array([place]))[0])
    return (place, t) if model.n * t_tails(t, model.df - 1) < ALPHA else None


def influential(model: Model, place: int) -> bool:
    """Whether this row's Cook's distance, the largest, is more than normal errors give at these leverages."""
    d, h, rank, df = model.cooks_distance[place], model.leverage, model.rank, model.df
    if not d >= COOKS_FLOOR or df < 2:
        return False
    if h[place] > max(LONE_LEVERAGE, 4 * rank / model.n):
        return True
    # D = r² h / (k (1 - h)), so each row would need this r² to reach it. None has r² above df, or 60.
    h = h[(h < 1) & (h > d * rank / (d * rank + min(df, 60)))]
    r2 = d * rank * (1 - h) / h
    return bool(np.sum(t_tails(np.sqrt(r2 * (df - 1) / (df - r2)), df - 1)) < ALPHA)


def curvature(model: Model, grouped: bool) -> Finding | None:
    """Do the residuals follow the square of the fit or of a predictor (Tukey's test), or wave along one?"""
    some, root_weights = _some_rows(model), model.sample.root_weights
    e = model.weighted_residuals[some]
    roots = np.ones(len(e)) if root_weights is None else root_weights[some]
    tests, free = [], min(model.df, len(e))
    for node, x in _axes(model).items():
        tests += [_Test(node, share, df, free - df) for share, df in bends(x, roots, e, grouped)]
    return _strongest(tests)


def unequal_variance(model: Model) -> Finding | None:
    """Does √|standardised residual|, which is nearly normal, move with the fit, a variable or the weights?"""
    some = _some_rows(model)
    spread = np.sqrt(np.abs(_scaled_residuals(model, some)))
    known = ~np.isnan(spread)
    if known.sum() < FEWEST_ROWS or spread[known].std() < 1e-6:
        return None
    z = _standard(spread[known])
    df, tests = min(model.df, len(z) - 2), []
    for node, x in _axes(model).items():
        if x[known].std() > 1e-6:
            # A few wide rows far out explain little of the spread, yet can double the slope's variance.
            squares = spread[known] ** 4
            floor = 0.0 if np.mean(x[known] ** 2 * squares) > 2 * np.mean(squares) else FLOOR
            tests.append(_Test(node, float(np.mean(z * _standard(x[known]))) ** 2, 1, df, floor))
            if bend := _bend_in_rank(x[known], z):
                tests.append(_Test(node, bend, 2, df - 1, floor))
    if (weights := model.sample.weights) is not None and np.ptp(logs := np.log(weights[some][known])) > 1e-6:
        tests.append(_Test(model.sample.weighting, float(np.mean(z * _standard(logs))) ** 2, 1, df))
    for node, levels in islice(model.layout.levels.items(), MOST_VARIABLES):
        if len(z) >= FEWEST_ROWS * len(levels):
            codes = model.sample.factor(node).codes[some][known]
            share = float(np.sum(np.bincount(codes, z) ** 2 / np.bincount(codes).clip(min=1)) / len(z))
            tests.append(_Test(node, share, len(levels) - 1, min(df, len(z) - len(levels))))
    return _strongest(tests)


def _bend_in_rank(x: Vector, z: Vector) -> float:
    """The share of z that a parabola in the rank of x explains. It finds a bow tie, even along a skewed x."""
    _, places, ties = np.unique(x, return_inverse=True, return_counts=True)
    if len(ties) < 3:
        return 0.0
    rank = _standard((np.cumsum(ties) - ties / 2)[places])
    square = rank**2 - 1
    square = _standard(square - rank * np.mean(square * rank))
    return float(np.mean(z * rank) ** 2 + np.mean(z * square) ** 2)


def non_normality(model: Model) -> str | None:
    """How the residuals depart from a normal, if Shapiro and Francia's test says that they do.

    W′ is the squared correlation of the Q-Q plot. log(1 - W′) is nearly normal (Royston, 1993).
    """
    r = _scaled_residuals(model, _some_rows(model))
    r = np.sort(r[~np.isnan(r)])
    n = len(r)
    if min(n, model.df + 2) < FEWEST_ROWS or r.std() < 1e-6:
        return None
    z = _standard(r)
    expected = normal_quantile((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    misfit = 1 - np.corrcoef(z, expected)[0, 1] ** 2
    u, v = np.log(n), np.log(np.log(n))
    mean, sd = -1.2725 + 1.0521 * (v - u), 1.0308 - 0.26758 * (v + 2 / u)
    if misfit < FLOOR or (np.log(misfit) - mean) / sd < normal_quantile(1 - ALPHA):
        return None
    skew, excess = np.mean(z**3), np.mean(z**4) - 3
    if abs(skew) > 0.5 and skew**2 > excess / 4:
        return f"long tail {'above' if skew > 0 else 'below'} the fit"
    return "heavy tails" if excess > 0 else "short tails"


def _standard(x: Vector) -> Vector:
    return (x - float(x.mean())) / float(x.std())


def _axes(model: Model) -> dict[Node | None, Vector]:
    """The numeric variables and the fitted values, standardised. With one predictor the two are the same."""
    some, variables = _some_rows(model), model.layout.variables
    axes: dict[Node | None, Vector] = {}
    for node, kind in islice(variables.items(), MOST_VARIABLES):
        if isinstance(kind, Numbers):
            axes[node] = as_numbers(model.sample.variable(node).take(some)).values
    if len(variables) > 1 or not axes or model.formula.effects:
        axes[None] = model.y[some] - model.residuals[some]
    return {node: _standard(x) for node, x in axes.items() if len(x) and x.std() > 1e-12 * abs(x.mean())}


def _strongest(tests: list[_Test]) -> Finding | None:
    """Of those above the floor that pass Bonferroni's test, the one with the smallest p."""
    found = []
    for node, share, df, residual_df, floor in tests:
        if residual_df > 0 and share - df / (df + residual_df) > floor:
            p = f_tail(share / df / (max(1 - share, 1e-300) / residual_df), df, residual_df)
            if p * len(tests) < ALPHA:
                found.append((p, Finding(node, share)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def collinear(model: Model) -> list[Finding]:
    """Numbers that the others nearly determine, with their VIF; not the overlap of a power or a product."""
    solution, layout, terms = model.solution, model.layout, model.formula.terms
    others = int(solution.kept.sum()) - layout.intercept - 1
    if not model.has_constant or not model.df or others < 1:
        return []
    behind = {node: free_behind(model, node.names) for node in model.formula.variables}
    uses = Counter(name for term in terms for node in term for name in behind[node])
    found = []
    for term, at in layout.columns.items():
        alone = len(at) == 1 and all(uses[name] == 1 for node in term for name in behind[node])
        if alone and term[0] not in layout.levels and solution.kept[at[0]]:
            vif = float(np.sum(solution.root.thin[at[0]] ** 2) * model.centred_squares[at[0]])
            f = (vif - 1) * (model.df + 1) / others
            if vif > VIF_FLOOR and f_tail(f, others, model.df + 1) * len(terms) < ALPHA:
                found.append(Finding(term[0], vif))
    return sorted(found, key=lambda finding: -finding.size)
