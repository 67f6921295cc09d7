"""The value of every level of the absorbed effects."""

from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.formula.terms import Term
from regtui.model.design.rows.singletons import group_sizes
from regtui.model.fits.fit import Model


class Effect(NamedTuple):
    term: Term
    levels: list[str]  # those that have rows, in order; a combination is joined by '_', as in fixest
    values: Vector
    rows: Indices
    references: int  # levels that are set to 0


def listed_effects(model: Model) -> list[Effect]:
    absorbed, working = model.absorbed, model.solution.working
    assert absorbed is not None
    levels = absorbed.known_levels
    values = absorbed.values(working)
    values[0] += model.system.shift - model.layout.constant(working)
    values = levels.with_references(values)
    sizes = model.sample.reduce(partial(group_sizes, absorbed.groupings))
    found = []
    for effect, grouping in enumerate(absorbed.groupings):
        order = levels.in_order(effect)
        columns = grouping.values(order)
        names = ["_".join(column.text(place) for column in columns) for place in range(len(order))]
        references = len(np.unique(levels.components[0, effect][1][order])) if effect else 0
        rows = sizes[effect][order].astype(np.intp)
        found.append(Effect(grouping.term, names, values[effect][order], rows, references))
    return found
