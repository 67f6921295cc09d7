"""Notice a coefficient that rests on a few of the clusters, as when only one or two are treated.

Those clusters' residuals are then fitted away, and the clustered error is far too small, however many other
clusters there are (MacKinnon and Webb, 2017).
"""

from functools import partial
from typing import NamedTuple

from regtui.formula.terms import Term
from regtui.model.design.rows.finding_groups import groupings_of
from regtui.model.diagnostics.related.pulls import (
    columns_to_judge,
    directions_of,
    effective_number,
    leverage_of_levels,
)
from regtui.model.fits.fit import Model
from regtui.model.inference.estimate import estimate

FEWEST_IN_EFFECT = 5
LEAST_SHARE = 1 / 3  # of all the clusters. Above this they are simply few, which another note says


class Narrow(NamedTuple):
    coefficient: str
    way: Term
    clusters: int
    in_effect: float


def narrowest_coefficient(model: Model) -> Narrow | None:
    if not (columns := columns_to_judge(model)):
        return None
    fit, ways = estimate(model), groupings_of(model.sample.selection, model.clustering)
    leverages = model.reduce(partial(leverage_of_levels, directions_of(model, columns), ways))
    found = []
    for column, by_way in zip(columns, leverages, strict=True):
        for way, clusters, parts in zip(ways, fit.clusters, by_way, strict=True):
            if (in_effect := effective_number(parts)) < min(FEWEST_IN_EFFECT, LEAST_SHARE * clusters):
                found.append(Narrow(fit.names[column], way.term, clusters, in_effect))
    return min(found, key=lambda each: each.in_effect, default=None)
