"""How a single number is written for people."""

import math
from collections.abc import Sequence

STARS = (0.05, 0.01, 0.001)  # a p-value earns a star for each of these that it is below


def figure(value: float, digits: int = 4) -> str:
    """`digits` significant digits, with every digit before the point kept until an exponent is shorter."""
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    if value == 0:
        return "0"
    text = scientific(value, digits)
    exponent = int(text.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - exponent)}f}" if -4 <= exponent < 7 else text


def scientific(value: float, digits: int = 4) -> str:
    """1.235e-9"""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def brief(value: float, digits: int = 4) -> str:
    """Like `figure` without trailing zeros, for values that people chose or read from data: 21, not 21.00."""
    mantissa, e, exponent = figure(value, digits).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def p_figure(p: float, digits: int = 3) -> str:
    """A p-value. Below 2e-16 the digits say more about rounding than about the data."""
    if p < 2e-16:
        return "<2e-16"
    return scientific(p, min(digits, 2)) if p < 1e-3 else figure(p, digits)


def p_phrase(p: float) -> str:
    """'p = 0.0312', or 'p < 2e-16'."""
    text = p_figure(p)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def stars(p: float, limits: Sequence[float] = STARS) -> str:
    return "*" * sum(p < limit for limit in limits)


def star_legend(limits: Sequence[float] = STARS) -> str:
    ascending = sorted(limits)
    return ", ".join(f"{'*' * (len(limits) - place)} p < {limit:g}" for place, limit in enumerate(ascending))


STAR_LEGEND = star_legend()


def count(number: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,704 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
