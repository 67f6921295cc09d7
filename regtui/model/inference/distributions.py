"""Tail areas and quantiles. `scipy.special` loads in under half the time of `scipy.stats`."""

from typing import Any

import numpy as np
from scipy import special


def t_tails(t: Any, df: float) -> Any:
    """Two-sided."""
    return 2 * special.stdtr(df, -np.abs(t))


def t_critical(level: float, df: float) -> float:
    return float(-special.stdtrit(df, (1 - level) / 2))


def t_distribution(t: Any, df: float) -> Any:
    return special.stdtr(df, t)


def t_density(t: Any, df: float) -> Any:
    return np.exp(-special.betaln(0.5, df / 2) - (df + 1) / 2 * np.log1p(t**2 / df)) / np.sqrt(df)


def f_tail(f: Any, numerator: Any, denominator: float) -> Any:
    return special.fdtrc(numerator, denominator, f)


def chi_square_tail(x: float, df: float) -> float:
    return float(special.chdtrc(df, x))


def normal_quantile(p: Any) -> Any:
    return special.ndtri(p)


def holm(p: Any) -> Any:
    """Holm's step-down correction; NaN is not counted."""
    known = np.flatnonzero(~np.isnan(p))
    order = known[np.argsort(p[known])]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
