"""How hard a model's columns are for programs that, unlike regtui, do not centre them."""

import numpy as np

from regtui.data.columns import Vector
from regtui.model.design.layout import EXACT
from regtui.model.solve.fit import Model

# Programs that form (X′X)⁻¹ lose twice as many digits as the condition number has.
DELICATE = 1e4


def _lengths(model: Model) -> tuple[Vector, Vector]:
    """For each estimated column, at least its length, and one over its distance from the other columns."""
    solution = model.solution
    lengths = model.layout.rounding(solution.norms) / EXACT
    return lengths[solution.kept], np.linalg.norm(solution.loadings[solution.kept], axis=1)


def collinearity(model: Model) -> float:
    """About the condition number of the design, once each column has length 1."""
    lengths, nearness = _lengths(model)
    return float((lengths * nearness).max(initial=1))


def condition(model: Model) -> float:
    """About the condition number of the design as it stands."""
    lengths, nearness = _lengths(model)
    return float(lengths.max(initial=0) * nearness.max(initial=0))
