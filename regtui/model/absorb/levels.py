"""The levels of a model's absorbed effects: which have rows, and which the rows link. It is plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Categories, Column, Indices, Key, Mask, Numbers, Vector, as_key
from regtui.formula.syntax import Node
from regtui.formula.values import Basis, in_order
from regtui.model.design.groups import Grouping


@dataclass(frozen=True, eq=False)
class EffectLevels:
    """The effects stand in the formula's order."""

    groupings: Sequence[Grouping]
    used: Sequence[Mask]
    order: Sequence[int]  # the effects from the widest down
    components: Mapping[tuple[int, int], tuple[Indices, Indices]]  # of the levels of each pair of effects

    def locate(self, values: Mapping[Node, Column | Basis]) -> list[Indices]:
        """The level of each effect in new rows, from its variables; -1 if the fit has not seen it."""
        found = []
        for grouping, used in zip(self.groupings, self.used, strict=True):
            codes = grouping.codes([_as_key(values[node]) for node in grouping.term])
            found.append(np.where(used[codes], codes, -1))
        return found

    def widest_first(self, located: Sequence[Indices]) -> list[Indices]:
        return [located[effect] for effect in self.order]

    def linked(self, located: Sequence[Indices]) -> Mask:
        """Whether the data link each row's levels, so that the sum of their effects is determined."""
        linked = np.ones(len(located[0]), dtype=bool)
        for (a, b), (first, second) in self.components.items():
            linked &= first[located[a]] == second[located[b]]
        return linked

    def in_order(self, effect: int) -> Indices:
        """The levels that have rows, sorted as a factor's are."""
        used = np.flatnonzero(self.used[effect])
        return used[np.lexsort([_ranks(column) for column in self.groupings[effect].values(used)][::-1])]

    def with_references(self, values: Sequence[Vector]) -> list[Vector]:
        """As in fixest: every effect but the first is 0 at its first level, in each connected group."""
        found = [own.copy() for own in values]
        for effect in range(1, len(found)):
            (first, own), order = self.components[0, effect], self.in_order(effect)
            labels, references = np.unique(own[order], return_index=True)
            amounts = np.zeros(max(first.max(), own.max()) + 1)
            amounts[labels] = found[effect][order[references]]
            found[effect] -= amounts[own]
            found[0] += amounts[first]
        return found


def _as_key(column: Column | Basis) -> Key:
    assert not isinstance(column, Basis)
    return as_key(column)


def _ranks(column: Numbers | Categories) -> Vector:
    if isinstance(column, Numbers):
        return column.values
    places = {level: place for place, level in enumerate(in_order(column.levels, column.ordered))}
    ranks: Vector = np.array([places[level] for level in column.levels], float)[column.codes]
    return ranks
