"""Guesses at a straight line, and their squared errors."""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError

STEPS_PER_SD = 6


class Line(NamedTuple):
    """Its height is taken at the mean of x, so that it tilts about the middle of the points."""

    height: float
    slope: float


class Bowl:
    """Σw(y - height - slope·u)² = least + Σw·(height - best)² + Σwu²·(slope - best)², with u = x - mean."""

    def __init__(self, x: Vector | None, y: Vector, weights: Vector, pinned: bool = False) -> None:
        """Without `x`, only the height is guessed.

        A `pinned` line starts at the means, and well below the best slope.
        """
        self.centre = 0.0 if x is None else float(np.average(x, weights=weights))
        u = np.zeros(len(y)) if x is None else x - self.centre
        mean = float(np.average(y, weights=weights))
        self._mass, self._spread = float(weights.sum()), float(weights @ u**2)
        total = float(weights @ (y - mean) ** 2)
        if not np.ptp(y) or (x is not None and not np.ptp(x)):
            raise UserError("There is no variation here to guess about.")
        self.best = Line(mean, float(weights @ (u * (y - mean))) / (self._spread or 1))
        self.least = float(weights @ (y - mean - self.best.slope * u) ** 2)
        self.step = Line(_round_step(total / self._mass), _round_step(total / (self._spread or total)))
        # Counted in steps, so that whole steps give round numbers.
        height, slope = mean / self.step.height, self.best.slope / self.step.slope
        self._start = Line(height, round(slope) - STEPS_PER_SD) if pinned else Line(round(height), 0)

    def line(self, height: float, slope: float) -> Line:
        """So many steps from the start, which is usually a level line near the mean."""
        start, step = self._start, self.step
        return Line((start.height + height) * step.height, (start.slope + slope) * step.slope)

    def steps(self, line: Line) -> tuple[float, float]:
        start, step = self._start, self.step
        return line.height / step.height - start.height, line.slope / step.slope - start.slope

    def heights(self, line: Line, x: Vector) -> Vector:
        return line.height + line.slope * (x - self.centre)

    def error(self, line: Line) -> float:
        missed = Line(line.height - self.best.height, line.slope - self.best.slope)
        return self.least + self._mass * missed.height**2 + self._spread * missed.slope**2


def _round_step(variance: float) -> float:
    return float(f"{np.sqrt(variance) / STEPS_PER_SD:.1g}")
