"""Numbers for the groups that rows fall into, as clusters or absorbed effects. There may be millions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Indices, Key, Numbers, numbered
from regtui.formula.dictionary import Dictionary
from regtui.formula.terms import Term


def paired(first: Indices, second: Indices, size: int) -> Numbers:
    """One number for each pair of codes, of which the second is below `size`."""
    pairs = first * np.float64(size) + second
    if min(first.min(initial=0), second.min(initial=0)) < 0:
        pairs[(first < 0) | (second < 0)] = np.nan
    return Numbers(pairs)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The combinations of the values of a term's variables. Some may have no row in use.

    The variables are paired off from the left, and `pairs` holds the pairs found at each step.
    """

    term: Term
    variables: tuple[Dictionary, ...]
    pairs: tuple[Dictionary, ...] = ()

    @staticmethod
    def of(term: Term, columns: Sequence[Key]) -> tuple["Grouping", Indices]:
        """From all the rows at once, with the group of each."""
        first, codes = numbered(columns[0])
        variables, steps = [Dictionary(first)], []
        for column in columns[1:]:
            variable, own = numbered(column)
            step, codes = numbered(paired(codes, own, len(variable)))
            variables.append(Dictionary(variable))
            steps.append(Dictionary(step))
        return Grouping(term, tuple(variables), tuple(steps)), codes

    @property
    def size(self) -> int:
        return len(self.pairs[-1] if self.pairs else self.variables[0])

    @property
    def nbytes(self) -> int:
        return 8 * sum(map(len, [*self.variables, *self.pairs]))

    def codes(self, columns: Sequence[Key]) -> Indices:
        """Each row's group; -1 if it has none."""
        codes = self.variables[0].find(columns[0])
        for step, variable, column in zip(self.pairs, self.variables[1:], columns[1:], strict=False):
            codes = step.find(paired(codes, variable.find(column), len(variable)))
        return codes

    def values(self, groups: Indices) -> list[Key]:
        """What each variable holds in these groups."""
        columns = []
        for step, variable in zip(self.pairs[::-1], self.variables[:0:-1], strict=True):
            assert isinstance(step.values, Numbers)
            groups, own = np.divmod(step.values.values[groups].astype(np.intp), len(variable))
            columns.append(variable.values.take(own))
        return [self.variables[0].values.take(groups), *reversed(columns)]
