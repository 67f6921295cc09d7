"""Signs that a fit needs a second look. Each is a test with a floor on the size of the effect.

Each test runs at 0.8%, so that a sound model is warned about in under 5% of samples of any size.
"""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.formula.syntax import Name, Node
from regtui.model.diagnostics.influence import studentised
from regtui.model.diagnostics.smooth import thinned
from regtui.model.inference.distributions import f_tail, normal_quantile, t_tails
from regtui.model.solve.fit import Model

ALPHA = 0.008
FLOOR = 0.02  # the least share of variance worth a mention
MOST_ROWS = 5_000  # enough to find any effect above the floor
MOST_VARIABLES = 40
COOKS_FLOOR, LONE_LEVERAGE, VIF_FLOOR = 0.5, 0.99, 10


class Finding(NamedTuple):
    """`along` is None for the fitted values."""

    along: Node | None
    size: float

    @property
    def column(self) -> str:
        """The column of the data that it is about, if there is one."""
        return self.along.names[0] if self.along and self.along.names else ""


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
    d, h, rank, df = model.cooks_distance[place], model.leverage, model.solution.rank, model.df
    if d < COOKS_FLOOR or df < 2:
        return False
    if h[place] > max(LONE_LEVERAGE, 4 * rank / model.n):
        return True
    h = h[(h < 1) & (h > d * rank / (d * rank + min(df, 60)))]  # the rest cannot reach it
    r2 = d * rank * (1 - h) / h
    return bool(np.sum(t_tails(np.sqrt(r2 * (df - 1) / (df - r2)), df - 1)) < ALPHA)


def curvature(model: Model) -> Finding | None:
    """Tukey's test: do the residuals follow the square of the fitted values, or of a predictor?"""
    some = thinned(model.n, MOST_ROWS)
    e = model.weighted_residuals[some]
    roots = np.ones(len(e)) if model.sample.root_weights is None else model.sample.root_weights[some]
    df = min(model.df, len(e)) - 1
    shares = {}
    for node, x in _axes(model, some).items():
        # Only the constant and x are taken out of x², not the whole model, which errs on the quiet side.
        basis, r = np.linalg.qr(np.column_stack([roots, roots * x, roots * x * x]))
        if len(r) == 3 and abs(r[2, 2]) > 1e-6 * abs(r[0, 0]):
            shares[node] = float((basis[:, 2] @ e) ** 2 / (e @ e or np.inf))
    return _strongest({node: (share, 1, df) for node, share in shares.items()})


def unequal_variance(model: Model) -> Finding | None:
    """Does √|standardised residual|, which is nearly normal, move with the fit, a predictor or a factor?"""
    some = thinned(model.n, MOST_ROWS)
    spread = np.sqrt(np.abs(model.standardised[some]))
    known = ~np.isnan(spread)
    if known.sum() < 8 or spread[known].std() < 1e-6:
        return None
    z = (spread[known] - spread[known].mean()) / spread[known].std()
    df, tests = min(model.df, len(z) - 2), {}
    for node, x in _axes(model, some).items():
        if x[known].std() > 1e-6:
            tests[node] = (float(np.mean(z * x[known]) / x[known].std()) ** 2, 1, df)
    for node, levels in model.layout.levels.items():
        if len(z) >= 8 * len(levels):
            codes = model.sample.factor(node).codes[some][known]
            share = float(np.sum(np.bincount(codes, z) ** 2 / np.bincount(codes).clip(min=1)) / len(z))
            tests[node] = (share, len(levels) - 1, min(df, len(z) - len(levels)))
    return _strongest(tests)


def non_normality(model: Model) -> str | None:
    """How the residuals depart from a normal, if Shapiro and Francia's test says that they do.

    W′ is the squared correlation of the Q-Q plot. log(1 - W′) is nearly normal (Royston, 1993).
    """
    r = model.standardised[thinned(model.n, MOST_ROWS)]
    r = np.sort(r[~np.isnan(r)])
    n = len(r)
    if n < 8 or r.std() < 1e-6:
        return None
    z = (r - r.mean()) / r.std()
    expected = normal_quantile((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    misfit = 1 - np.corrcoef(z, expected)[0, 1] ** 2
    u, v = np.log(n), np.log(np.log(n))
    mean, sd = -1.2725 + 1.0521 * (v - u), 1.0308 - 0.26758 * (v + 2 / u)
    if misfit < FLOOR or (np.log(misfit) - mean) / sd < normal_quantile(1 - ALPHA):
        return None
    skew, excess = np.mean(z**3), np.mean(z**4) - 3
    if abs(skew) > 0.5 and skew**2 > excess / 4:
        return f"a long tail {'above' if skew > 0 else 'below'} the fit"
    return "heavy tails" if excess > 0 else "short tails"


def _axes(model: Model, some: slice | np.ndarray) -> dict[Node | None, Vector]:
    """The numeric variables and the fitted values, standardised. With one predictor the two are the same."""
    variables = model.layout.variables
    axes: dict[Node | None, Vector] = {
        node: found.take(some).values
        for node, found in [*variables.items()][:MOST_VARIABLES]
        if isinstance(found, Numbers)
    }
    if len(variables) > 1 or not axes:
        axes[None] = model.y[some] - model.residuals[some]
    return {node: (x - x.mean()) / x.std() for node, x in axes.items() if x.std() > 1e-12 * abs(x.mean())}


def _strongest(tests: dict[Node | None, tuple[float, int, int]]) -> Finding | None:
    """Each test is (share of variance explained, its df, residual df)."""
    found = []
    for node, (share, df, residual) in tests.items():
        if residual > 0 and share - df / (df + residual) > FLOOR:
            p = f_tail(share / df / (max(1 - share, 1e-300) / residual), df, residual)
            if p * len(tests) < ALPHA:
                found.append((p, Finding(node, share)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def collinear(model: Model) -> list[Finding]:
    """Numbers that the others nearly determine, with their VIF; not the overlap of a power or a product."""
    solution, terms = model.solution, model.formula.terms
    if not model.formula.intercept or not model.df:
        return []
    uses: dict[str, int] = {}
    for name in (name for term in terms for node in term for name in node.names):
        uses[name] = uses.get(name, 0) + 1
    found = []
    for term, at in model.layout.columns.items():
        alone = len(at) == 1 and all(uses[name] == 1 for node in term for name in node.names)
        if alone and term[0] not in model.layout.levels and solution.kept[at[0]] and solution.rank > 2:
            vif = float(np.sum(solution.root.thin[at[0]] ** 2) * solution.centred_squares[at[0]])
            f = (vif - 1) * (model.df + 1) / (solution.rank - 2)
            if vif > VIF_FLOOR and f_tail(f, solution.rank - 2, model.df + 1) * len(terms) < ALPHA:
                found.append(Finding(term[0], vif))
    return sorted(found, key=lambda finding: -finding.size)


def code_like(model: Model) -> list[tuple[str, Vector]]:
    """Plain number columns with only a few small whole values, and those values."""
    found = []
    for node, variable in model.layout.variables.items():
        if isinstance(node, Name) and isinstance(variable, Numbers) and variable.kind == "number":
            head = variable.take(slice(50)).values
            if (head == np.rint(head)).all() and np.ptp(head) < 10:
                values = np.unique(variable.take(thinned(model.n, MOST_ROWS)).values)
                whole = (values == np.rint(values)).all() and values[0] >= 0 and np.ptp(values) < 10
                if whole and 3 <= len(values) <= min(7, model.n // 6):
                    found.append((node.name, values))
    return found
