"""Notice rows of one unit that are still related, although the model fits each unit's mean.

The means take out what all of a unit's rows share, but not its drift in time. If a predictor drifts too, its
standard error is far too small (Bertrand, Duflo and Mullainathan, 2004). Clustered errors show by how much.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.formula.derived.columns import timeline_of
from regtui.formula.syntax import Node
from regtui.formula.terms import Term
from regtui.model.design.groups import Grouping
from regtui.model.design.matrix import Rotated
from regtui.model.design.rows.finding_groups import groupings_of
from regtui.model.diagnostics.name_hints import sounds_like_a_unit
from regtui.model.diagnostics.related.units import FEWEST_UNITS
from regtui.model.diagnostics.symptoms import ALPHA
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.distributions import chi_square_tail
from regtui.model.inference.estimate import estimate

LEAST_RATIO = 1.3  # a 95% interval then covers 87% of the time
MOST_COEFFICIENTS = 4


class Understated(NamedTuple):
    unit: Term
    coefficient: str
    ratio: float  # of its standard error when clustered by the unit, to the present one


def understated_error(model: Model) -> Understated | None:
    """The standard error that clustering by a fitted unit would raise most, if that is beyond chance."""
    dummies = _units_as_dummies(model)
    absorbed = model.absorbed.groupings if model.absorbed else []
    units = [each for each in absorbed if each.size >= FEWEST_UNITS]
    if not (units or dummies) or not (columns := _columns_to_judge(model)):
        return None
    units += groupings_of(model.sample.selection, dummies)
    fit = estimate(model)
    directions = model.fitter.basis.root.times(fit.loadings[columns].T)
    pulls = model.reduce(partial(_pulls, directions, units))
    clustered = np.array([np.sum(sums**2, axis=1) for sums in pulls])  # variances, units × coefficients
    ratios = np.sqrt(clustered) / fit.errors[columns]
    large = np.argwhere(ratios > LEAST_RATIO).tolist()
    for unit, place in sorted(large, key=lambda at: ratios[at[0], at[1]], reverse=True):
        squares = model.reduce(partial(_squared_pulls, directions[:, place], units[unit]))
        # HC1's variance is counted in, so that unequal variance does not pass for related rows.
        unrelated = max(fit.errors[columns[place]] ** 2, squares.sum() * model.n / model.df)
        excess = clustered[unit, place] / unrelated
        if excess > LEAST_RATIO**2 and _chance(excess, squares) * ratios.size < ALPHA:
            return Understated(units[unit].term, fit.names[columns[place]], float(ratios[unit, place]))
    return None


def _units_as_dummies(model: Model) -> list[Term]:
    """The factors in the formula that are named like units, or that --unit names."""
    timeline = timeline_of(model.source)
    declared = timeline.unit.names if timeline and timeline.unit else ()
    return [
        (node,)
        for node in _long_factors(model)
        if any(name in declared or sounds_like_a_unit(name) for name in node.names)
    ]


def _long_factors(model: Model) -> list[Node]:
    """Those with enough levels to be units or periods, and a term of their own."""
    long = (node for node, levels in model.layout.levels.items() if len(levels) >= FEWEST_UNITS)
    return [node for node in long if (node,) in model.layout.columns]


def _columns_to_judge(model: Model) -> list[int]:
    """The first that have a standard error, apart from the dummies of units and periods."""
    factors = set(_long_factors(model))
    own = (columns for term, columns in model.layout.columns.items() if factors.isdisjoint(term))
    errors = estimate(model).errors
    judged = [column for columns in own for column in columns.tolist() if errors[column] > 0]
    return judged[:MOST_COEFFICIENTS]


def _pulls(directions: Matrix, units: Sequence[Grouping], rows: FittedRows) -> list[Matrix]:
    """For each unit, how far each level's residuals pull each coefficient. Clustering sums their squares."""
    design = Rotated(rows.fitter.basis.of(rows.design), directions)
    factors = rows.score_factors if rows.counts is None else rows.score_factors * rows.counts
    return [design.group_sums(factors, rows.used.groups(unit), unit.size) for unit in units]


def _squared_pulls(direction: Vector, unit: Grouping, rows: FittedRows) -> Vector:
    """The square of each row's own pull on one coefficient, summed within each level."""
    squares = np.square(rows.fitter.basis.of(rows.design).times(direction) * rows.score_factors)
    counted = squares if rows.counts is None else squares * rows.counts
    return np.bincount(rows.used.groups(unit), counted, unit.size).astype(float)


def _chance(ratio: float, squares: Vector) -> float:
    """Of so large a ratio of variances, if the rows are unrelated. Levels that pull little count little."""
    levels = squares.sum() ** 2 / (squares @ squares)  # Satterthwaite's degrees of freedom
    return chi_square_tail(ratio * levels, levels)
