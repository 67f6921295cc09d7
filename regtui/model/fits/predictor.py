"""A fit's values at other rows. It is plain data, so it can go to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Indices, Mask, Matrix, Numbers, Vector
from regtui.formula.evaluate import Memory, Scope
from regtui.formula.syntax import Node
from regtui.formula.values import Basis, as_categories, as_numbers, reorder
from regtui.model.absorb.levels import EffectLevels
from regtui.model.design.expressions import Variable, evaluate
from regtui.model.design.matrix import Design
from regtui.model.solve.system import System


@dataclass(frozen=True, eq=False)
class Predictor:
    system: System
    working: Vector
    null: Matrix
    slack: Vector  # how far from zero each null combination may be in a row that the data determine
    complete: bool  # whether those are all the null combinations
    memory: Memory
    levels: EffectLevels | None

    def __call__(self, design: Design, effects: Sequence[Indices] | None = None) -> tuple[Vector, Mask]:
        """The fitted values without offsets, and the rows that the data do not determine, which are NaN."""
        demeaner, levels = self.system.demeaner, self.levels
        constant: Vector | float = self.system.shift
        unseen, undetermined = np.zeros((2, design.rows), dtype=bool)
        if demeaner and levels and effects is not None:
            unseen = np.any([codes < 0 for codes in effects], axis=0)
            undetermined = ~levels.linked(effects)
            codes, response = levels.widest_first(effects), demeaner.columns[-1]
            design = demeaner.at(design, codes)
            constant += sum(values[own] for values, own in zip(response.values, codes, strict=True))
        elif demeaner:
            design, constant = demeaner.at(design, None), constant + demeaner.columns[-1].mean
        # The mean effect takes in whatever the effects explain, so there no such column can be out of place.
        if self.null.size and (demeaner is None or effects is not None):
            undetermined |= (np.abs(design.times(self.null).T) > self.slack).any(axis=1)
        undetermined |= not self.complete
        fitted = design.times(self.working) + constant
        fitted[unseen | undetermined] = np.nan
        return fitted, undetermined & ~unseen

    def score(self, rows: Batch) -> Vector:
        """For other rows of the same data; NaN where this model cannot say."""
        layout, void = self.system.layout, np.zeros(len(rows), dtype=bool)

        def value(node: Node) -> Variable:
            found = evaluate(node, Scope(rows.has, rows.column, dict(self.memory)))
            value = found.value
            if node in layout.levels:
                value = reorder(as_categories(value), layout.levels[node])
            gaps = value.missing() if found.broken is None else value.missing() | found.broken
            void[gaps] = True
            return filled(value, gaps)

        design = layout.design({node: value(node) for node in layout.variables}, len(rows))
        effects = None
        if self.levels:
            scope = Scope(rows.has, rows.column, dict(self.memory))
            effects = self.levels.locate(
                {node: evaluate(node, scope).value for node in layout.formula.absorbed}
            )
        fitted = self(design, effects)[0] + sum(
            as_numbers(value(node)).values for node in layout.formula.offsets
        )
        return np.where(void, np.nan, fitted)


def filled(value: Variable, missing: Mask) -> Variable:
    """With any usable value in the missing rows, whose results are thrown away."""
    if not missing.any():
        return value
    if isinstance(value, Categories):
        return Categories(np.where(missing, 0, value.codes), value.levels)
    if isinstance(value, Basis):
        return Basis(tuple(Numbers(np.where(missing, 0, column.values)) for column in value.columns))
    return Numbers(np.where(missing, 0, value.values))
