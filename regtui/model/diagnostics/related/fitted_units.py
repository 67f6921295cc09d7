"""Notice rows of one unit that are still related, although the model fits each unit's mean.

The means take out what all of a unit's rows share, but not its drift in time. If a predictor drifts too, its
standard error is far too small (Bertrand, Duflo and Mullainathan, 2004). Clustered errors show by how much.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Vector
from regtui.formula.terms import Term
from regtui.model.design.rows.finding_groups import groupings_of
from regtui.model.diagnostics.name_hints import sounds_like_a_unit
from regtui.model.diagnostics.related.pulls import (
    columns_to_judge,
    directions_of,
    effective_number,
    long_factors,
    pulls_of_levels,
    squared_pulls,
)
from regtui.model.diagnostics.related.units import FEWEST_UNITS, declared_unit
from regtui.model.diagnostics.symptoms import ALPHA
from regtui.model.fits.fit import Model
from regtui.model.inference.distributions import chi_square_tail
from regtui.model.inference.estimate import estimate

LEAST_RATIO = 1.3  # a 95% interval then covers 87% of the time


class Understated(NamedTuple):
    unit: Term
    coefficient: str
    ratio: float  # of its standard error when clustered by the unit, to the present one


def understated_error(model: Model) -> Understated | None:
    """The standard error that clustering by a fitted unit would raise most, if that is beyond chance."""
    dummies = _units_as_dummies(model)
    absorbed = model.absorbed.groupings if model.absorbed else []
    units = [each for each in absorbed if each.size >= FEWEST_UNITS]
    if not (units or dummies) or not (columns := columns_to_judge(model)):
        return None
    units += groupings_of(model.sample.selection, dummies)
    fit = estimate(model)
    directions = directions_of(model, columns)
    pulls = model.reduce(partial(pulls_of_levels, directions, units))
    clustered = np.array([np.sum(sums**2, axis=1) for sums in pulls])  # variances, units × coefficients
    ratios = np.sqrt(clustered) / fit.errors[columns]
    large = np.argwhere(ratios > LEAST_RATIO).tolist()
    for unit, place in sorted(large, key=lambda at: ratios[at[0], at[1]], reverse=True):
        squares = model.reduce(partial(squared_pulls, directions[:, place], units[unit]))
        # HC1's variance is counted in, so that unequal variance does not pass for related rows.
        unrelated = max(fit.errors[columns[place]] ** 2, squares.sum() * model.n / model.df)
        excess = clustered[unit, place] / unrelated
        if excess > LEAST_RATIO**2 and _chance(excess, squares) * ratios.size < ALPHA:
            return Understated(units[unit].term, fit.names[columns[place]], float(ratios[unit, place]))
    return None


def _units_as_dummies(model: Model) -> list[Term]:
    """The factors in the formula that are named like units, or that --unit names."""
    declared = declared_unit(model.source)
    return [
        (node,)
        for node in long_factors(model)
        if any(name in declared or sounds_like_a_unit(name) for name in node.names)
    ]


def _chance(ratio: float, squares: Vector) -> float:
    """Of so large a ratio of variances, if the rows are unrelated. Levels that pull little count little."""
    levels = effective_number(squares)
    return chi_square_tail(ratio * levels, levels)
