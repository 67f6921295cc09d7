"""The values that a column was seen to have, among which those of any other rows can be looked up."""

from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Categories, Indices, Key, Numbers, numbered
from regtui.formula.values import as_categories, recode
from regtui.work import cached_property


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The values of one variable, a row each. Numbers rise."""

    values: Key

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {self.values.text(place): place for place in range(len(self))}

    def find(self, column: Key) -> Indices:
        """Each row's place among the values; -1 if it is missing, or is none of them."""
        if isinstance(self.values, Categories) or isinstance(column, Categories):
            text = as_categories(column, limited=False)
            return recode(text.codes, [self._places.get(level, -1) for level in text.levels])
        own, codes = numbered(column)
        assert isinstance(own, Numbers)
        known, wanted = self.values.values, own.values
        places = np.searchsorted(known, wanted)
        return recode(codes, np.where(np.append(known, np.nan)[places] == wanted, places, -1))
