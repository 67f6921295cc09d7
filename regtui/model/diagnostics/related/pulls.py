"""How hard the rows of each unit or cluster pull on a coefficient.

A coefficient is a weighted sum of the responses. A row's pull is its weight in that sum times its residual.
"""

from collections.abc import Sequence

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.formula.codings import event_of
from regtui.formula.syntax import Node
from regtui.model.design.groups import Grouping
from regtui.model.design.matrix import Rotated
from regtui.model.diagnostics.related.units import FEWEST_UNITS
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.estimate import estimate

MOST_COEFFICIENTS = 4


def long_factors(model: Model) -> list[Node]:
    """Those with enough levels to be units or periods, and a term of their own."""
    long = (node for node, levels in model.layout.levels.items() if len(levels) >= FEWEST_UNITS)
    return [node for node in long if (node,) in model.layout.columns and not event_of(node)]


def columns_to_judge(model: Model) -> list[int]:
    """The first that have a standard error, apart from the dummies of units and periods."""
    factors, errors = set(long_factors(model)), estimate(model).errors
    own = (columns for term, columns in model.layout.columns.items() if factors.isdisjoint(term))
    judged = [column for columns in own for column in columns.tolist() if errors[column] > 0]
    return judged[:MOST_COEFFICIENTS]


def directions_of(model: Model, columns: Sequence[int]) -> Matrix:
    """A column for each of these coefficients. The design times that is each row's weight in it."""
    return model.fitter.basis.root.times(estimate(model).loadings[list(columns)].T)


def pulls_of_levels(directions: Matrix, units: Sequence[Grouping], rows: FittedRows) -> list[Matrix]:
    """For each unit, coefficients × levels. A clustered variance is the sum of their squares."""
    design = Rotated(rows.fitter.basis.of(rows.design), directions)
    factors = rows.counted_score_factors
    return [design.group_sums(factors, rows.used.groups(unit), unit.size) for unit in units]


def squared_pulls(direction: Vector, unit: Grouping, rows: FittedRows) -> Vector:
    """The square of each row's own pull on one coefficient, summed within each level."""
    squares = np.square(rows.fitter.basis.of(rows.design).times(direction) * rows.score_factors)
    return _by_level(squares if rows.counts is None else squares * rows.counts, unit, rows)


def leverage_of_levels(directions: Matrix, units: Sequence[Grouping], rows: FittedRows) -> list[list[Vector]]:
    """For each coefficient and unit, each level's part of the variance if the errors were classical."""
    squares = rows.fitter.basis.of(rows.design).times(directions)
    squares *= squares if rows.used.masses is None else squares * rows.used.masses
    return [[_by_level(line, unit, rows) for unit in units] for line in squares]


def _by_level(values: Vector, unit: Grouping, rows: FittedRows) -> Vector:
    return np.bincount(rows.used.groups(unit), values, unit.size).astype(float)


def effective_number(parts: Vector) -> float:
    """How many equal parts these are worth, by Satterthwaite's rule."""
    return float(parts.sum() ** 2 / (parts @ parts))
