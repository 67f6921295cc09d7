"""The residual tests that statsmodels prints, and Breusch–Pagan. All work on √w·e."""

from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.model.diagnostics.related.neighbours import UNKNOWN, DurbinWatson, durbin_watson
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.distributions import chi_square_tail, normal_quantile

NAMES = ("durbin-watson", "breusch-pagan", "jarque-bera", "omnibus", "skew", "kurtosis", "condition-number")
MOST_COLUMNS_FOR_CONDITION = 1_500  # beyond this it takes many seconds
ALPHA = 0.05


class Result(NamedTuple):
    statistic: float
    p_value: float = np.nan
    notable: bool = False  # beyond chance for normal, independent errors, and large enough to matter
    serial: DurbinWatson = UNKNOWN  # the rest of what that test found


def residual_tests(model: Model) -> dict[str, Result]:
    condition = condition_number(model)
    results = dict.fromkeys(NAMES, Result(np.nan))
    results["condition-number"] = Result(condition, notable=condition > 1000)
    if model.perfect or not model.df:
        return results
    m1, m2, m3, m4 = model.reduce(partial(_power_sums, model.sigma)) / model.n
    variance = m2 - m1**2
    if variance < 1e-12:
        return results
    skew = (m3 - 3 * m1 * m2 + 2 * m1**3) / variance**1.5
    kurtosis = (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / variance**2
    serial = durbin_watson(model)
    related = abs(serial.correlation) > max(serial.chance(ALPHA / 2), 0.05)
    # Times √6 for the skew, and √24 for the kurtosis.
    chance = normal_quantile(1 - ALPHA / 2) / np.sqrt(model.n)
    return results | {
        "durbin-watson": Result(serial.statistic, notable=related, serial=serial),
        "breusch-pagan": breusch_pagan(model),
        "jarque-bera": _chi_square(model.n / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4), 2),
        "omnibus": _chi_square(omnibus(skew, kurtosis, model.n), 2),
        "skew": Result(skew, notable=abs(skew) > max(np.sqrt(6) * chance, 0.2)),
        "kurtosis": Result(kurtosis, notable=abs(kurtosis - 3) > max(np.sqrt(24) * chance, 0.5)),
    }


def _chi_square(statistic: float, df: int) -> Result:
    p = chi_square_tail(statistic, df)
    return Result(statistic, p, p < ALPHA)


def _power_sums(sigma: float, rows: FittedRows) -> Vector:
    """Σz, Σz², Σz³ and Σz⁴, for z = √w·e / σ."""
    z = rows.weighted_residuals / sigma
    squares = z * z
    counted = z if rows.counts is None else z * rows.counts
    return np.array([counted.sum(), counted @ z, counted @ squares, (counted * z) @ squares])


def _squares(sigma: float, rows: FittedRows) -> Vector:
    return np.square(rows.weighted_residuals / sigma)


def breusch_pagan(model: Model) -> Result:
    """Koenker's form: n·R² of the squared residuals on the predictors and a constant."""
    helper = model.regress(partial(_squares, model.sigma))
    if helper.rank < 2 or helper.tss < 1e-20:
        return Result(np.nan)
    return _chi_square(max(0.0, float(model.n * (1 - helper.rss / helper.tss))), helper.rank - 1)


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
    # Anscombe and Glynn (1983) match the skew of the kurtosis itself, then take a cube root.
    its_skew = 6 * (n**2 - 5 * n + 2) / ((n + 7) * (n + 9))
    its_skew *= np.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / its_skew * (2 / its_skew + np.sqrt(1 + 4 / its_skew**2))
    cube_root = np.cbrt((1 - 2 / a) / (1 + x * np.sqrt(2 / (a - 4))))
    z_kurtosis = (1 - 2 / (9 * a) - cube_root) / np.sqrt(2 / (9 * a))
    return float(z_skew**2 + z_kurtosis**2)


def condition_number(model: Model) -> float:
    """Of √w·X as it stands, unscaled, as statsmodels gives it; aliased columns are left out."""
    loadings = model.solution.loadings[model.solution.kept]
    if not 0 < len(loadings) <= MOST_COLUMNS_FOR_CONDITION:
        return np.nan
    # The smallest singular value is lost in rounding as the ratio nears 1e16, so take the inverse's largest.
    inverse = np.asarray(np.linalg.inv(loadings), dtype=float)
    return _largest_singular_value(loadings) * _largest_singular_value(inverse)


def _largest_singular_value(matrix: Matrix) -> float:
    """From the eigenvalues of AA′, which are several times quicker to find than the SVD of A."""
    scale = np.abs(matrix).max()
    return float(scale * np.sqrt(np.linalg.eigvalsh((matrix / scale) @ (matrix / scale).T)[-1]))
