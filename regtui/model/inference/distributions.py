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


class StudentisedRange:
    """The range of `means` normal values, over an estimate of their standard deviation on `df` df.

    scipy.stats has it too, but takes as long for one pair of means as this does for hundreds.
    """

    WIDEST = 40.0  # a wider range has a chance below 1e-170

    def __init__(self, means: int, df: float) -> None:
        self.means, self.df = means, df
        self._log_range_tail = np.polynomial.Chebyshev.interpolate(
            self._log_tail_given_sd, 200, (0, self.WIDEST)
        )

    def _log_tail_given_sd(self, w: Any) -> Any:
        """P(range > w) = k ∫ φ(z) (Φ(z)^(k-1) - (Φ(z) - Φ(z - w))^(k-1)) dz, for z the largest of k."""
        z, dz = np.linspace(-9, 30, 391, retstep=True)
        below = special.ndtr(z)
        largest = self.means * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * below ** (self.means - 1)
        far_below = special.ndtr(z - w[:, None]) / below
        any_far_below = -np.expm1(special.xlog1py(self.means - 1, -far_below))
        return np.log(any_far_below @ largest * dz)

    def tail(self, q: Any) -> Any:
        """P(range > q·s), summed over log s on a grid around the values that matter for each q."""
        df, q = self.df, np.asarray(q, dtype=float)[..., None]
        reach = 9 / np.sqrt(2 * df)
        offsets = np.linspace(-reach - 25 / df, reach, 100 + int(600 / df))

        def density(log_s: Any) -> Any:
            return np.exp(df * (log_s - np.expm1(2 * log_s) / 2))

        log_s = offsets - np.log1p(q**2 / (2 * df)) / 2
        w = q * np.exp(log_s)
        beyond = np.where(w > self.WIDEST, 0, np.exp(self._log_range_tail(np.minimum(w, self.WIDEST))))
        return np.minimum(1, np.sum(beyond * density(log_s), axis=-1) / density(offsets).sum())

    def quantile(self, level: float) -> float:
        """By bisection, between the bounds that one pair and Bonferroni's inequality give."""
        pairs = self.means * (self.means - 1) / 2
        low = np.sqrt(2) * t_critical(level, self.df)
        high = np.sqrt(2) * t_critical(1 - (1 - level) / pairs, self.df)
        while high - low > 1e-11 * high:
            middle = (low + high) / 2
            if self.tail(middle) > 1 - level:
                low = middle
            else:
                high = middle
        return float(high)
