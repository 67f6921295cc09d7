"""The predictors as things to set: their levels, or a sensible step and start."""

from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Numbers
from regtui.data.text.dates import parse_date
from regtui.errors import UserError
from regtui.figures import count
from regtui.model.design.facts import moments
from regtui.model.fits.fit import Model
from regtui.model.inference.marginal import grid
from regtui.session.analysis import Analysis
from regtui.views.naming import value_text
from regtui.views.tables.predictions import inputs


@dataclass(frozen=True)
class Dial:
    """A predictor on the Predict tab: it steps through `levels`, or by `step`."""

    name: str
    value: str
    span: str  # what the data holds, in words
    levels: tuple[str, ...] = ()
    step: float = 0
    dated: bool = False

    def allows(self, value: str) -> bool:
        if self.levels:
            return value in self.levels
        try:
            return bool(np.isfinite(self._number(value)))
        except (ValueError, UserError):
            return False

    def turned(self, steps: int) -> str:
        if self.levels:
            return self.levels[(self.levels.index(self.value) + steps) % len(self.levels)]
        moved = round(self._number(self.value) + steps * self.step, 9 - int(np.floor(np.log10(self.step))))
        return Numbers(np.array([moved]), "date" if self.dated else "number").text(0)

    def _number(self, value: str) -> float:
        return parse_date(value) if self.dated else float(value)


def dials(analysis: Analysis) -> list[Dial]:
    return [_dial(analysis.model, name) for name in inputs(analysis)]


def _dial(model: Model, name: str) -> Dial:
    if grid.is_factor(model, name):
        levels = _level_names(model, name)
        return Dial(name, grid.typical(model, name).text(0), count(len(levels), "level"), levels)
    column, spread = grid.numbers(model, name), moments(model.sample, name)
    # A round step of about a twentieth of the range, and a whole one for whole numbers.
    rough = np.fmin((spread.high - spread.low) / 20, spread.sd / 3) or 1.0
    step = max(
        size for size in np.array([1, 2, 5]) * 10 ** np.floor(np.log10(rough)) if size <= rough * 1.001
    )
    if (column.values[:1000] % 1 == 0).all():
        step = max(step, 1.0)
    start = round(round(spread.mean / step) * step, 9 - int(np.floor(np.log10(step))))
    marks = Numbers(np.array([start, spread.low, spread.high]), column.kind)
    span = f"{value_text(marks, 1)} to {value_text(marks, 2)}"
    return Dial(name, marks.text(0), span, step=float(step), dated=column.kind == "date")


def _level_names(model: Model, name: str) -> tuple[str, ...]:
    levels = grid.levels(model, name)
    return tuple(map(levels.text, range(len(levels))))


def predictor_levels(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """Each predictor's levels; none for a number that has more than two values."""
    model = analysis.model
    return {
        name: _level_names(model, name) if grid.has_levels(model, name) else () for name in model.predictors
    }
