"""The residual tests that statsmodels prints, and Breusch–Pagan. All work on √w·e."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Vector
from regtui.model.design.layout import Layout
from regtui.model.inference.distributions import chi_square_tail
from regtui.model.solve.fit import Model
from regtui.model.solve.solution import Solution

NAMES = ("durbin-watson", "breusch-pagan", "jarque-bera", "omnibus", "skew", "kurtosis", "condition-number")
MOST_COLUMNS_FOR_CONDITION = 1_500  # beyond this its SVD takes many seconds


class Result(NamedTuple):
    statistic: float
    p_value: float = np.nan


def residual_tests(model: Model) -> dict[str, Result]:
    results = dict.fromkeys(NAMES, Result(np.nan)) | {"condition-number": Result(condition_number(model))}
    e = model.weighted_residuals
    if model.solution.perfect or not np.ptp(e):
        return results
    z = (e - e.mean()) / e.std()
    squares = z * z
    skew, kurtosis = float(squares @ z) / model.n, float(squares @ squares) / model.n
    jarque_bera = model.n / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)
    k2 = omnibus(skew, kurtosis, model.n)
    return results | {
        "durbin-watson": Result(float(np.sum(np.diff(e) ** 2) / (e @ e))),
        "breusch-pagan": breusch_pagan(model, e),
        "jarque-bera": Result(jarque_bera, chi_square_tail(jarque_bera, 2)),
        "omnibus": Result(k2, chi_square_tail(k2, 2)),
        "skew": Result(skew),
        "kurtosis": Result(kurtosis),
    }


def breusch_pagan(model: Model, e: Vector) -> Result:
    """Koenker's form: n·R² of the squared residuals on the predictors and a constant."""
    spans = model.layout.unit is not None
    layout = model.layout if spans else Layout(replace(model.formula, intercept=True), model.sample)
    helper = Solution(layout, np.square(e / model.sigma), None)
    total = helper.centred_squares[-1]
    if helper.rank < 2 or total < 1e-20:
        return Result(np.nan)
    statistic = max(0.0, float(model.n * (1 - helper.rss / total)))
    return Result(statistic, chi_square_tail(statistic, helper.rank - 1))


def omnibus(skew: float, kurtosis: float, rows: int) -> float:
    """D'Agostino and Pearson's K²: skew and kurtosis, each turned into a normal score. Needs 8 rows."""
    n = float(rows)
    if n < 8:
        return np.nan
    beta = 3 * (n**2 + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w2 = np.sqrt(2 * (beta - 1)) - 1
    y = skew * np.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    z_skew = np.arcsinh(y * np.sqrt((w2 - 1) / 2)) / np.sqrt(np.log(w2) / 2)

    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    x = (kurtosis - 3 * (n - 1) / (n + 1)) / np.sqrt(variance)
    third = (
        6
        * (n**2 - 5 * n + 2)
        / ((n + 7) * (n + 9))
        * np.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    )
    a = 6 + 8 / third * (2 / third + np.sqrt(1 + 4 / third**2))
    z_kurtosis = (1 - 2 / (9 * a) - np.cbrt((1 - 2 / a) / (1 + x * np.sqrt(2 / (a - 4))))) / np.sqrt(
        2 / (9 * a)
    )
    return float(z_skew**2 + z_kurtosis**2)


def condition_number(model: Model) -> float:
    """Of √w·X as it stands, unscaled, as statsmodels gives it; aliased columns are left out."""
    solution = model.solution
    if not 0 < solution.rank <= MOST_COLUMNS_FOR_CONDITION:
        return np.nan
    loadings = solution.loadings[solution.kept]
    # Two largest singular values, since the smallest is lost in rounding once the ratio nears 1e16.
    return float(np.linalg.norm(loadings, 2) * np.linalg.norm(np.linalg.inv(loadings), 2))
