"""How a single number is written for people."""

import math

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))
STAR_LEGEND = "*** p < 0.001, ** p < 0.01, * p < 0.05"


def figure(value: float, digits: int = 4) -> str:
    """`digits` significant digits, with every digit before the point kept until an exponent is shorter."""
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 7:
        return f"{value:.{max(0, digits - 1 - int(exponent))}f}"
    return f"{mantissa}e{int(exponent)}"


def estimate_figure(value: float, digits: int = 4) -> str:
    """Like `figure`, with at least the three decimals of a journal's table where six digits hold them."""
    fixed = f"{value:.3f}"
    return (
        max(figure(value, digits), fixed, key=len)
        if 0.1 <= abs(float(fixed)) < 1000
        else figure(value, digits)
    )


def brief(value: float, digits: int = 4) -> str:
    """Like `figure` without trailing zeros, for values that people chose or read from data: 21, not 21.00."""
    mantissa, e, exponent = figure(value, digits).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def p_figure(p: float, digits: int = 3) -> str:
    """A p-value. Below 2e-16 the digits say more about rounding than about the data."""
    if p < 2e-16:
        return "<2e-16"
    return figure(p, min(digits, 2) if p < 1e-3 else digits)


def stars(p: float) -> str:
    return next((mark for limit, mark in STARS if p < limit), "")


def count(number: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,704 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
