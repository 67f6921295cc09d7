"""From a batch's rows to a model's Equations, and the cross-products of all the batches."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regtui.data.columns import Matrix, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.learning import learners
from regtui.formula.terms import Formula
from regtui.formula.values import as_numbers
from regtui.model.absorb.absorbed import Demeaner
from regtui.model.design.layout import Layout, meaning, middle
from regtui.model.design.matrix import Design
from regtui.model.design.parts import DenseColumn
from regtui.model.design.passes import Reduction, add
from regtui.model.design.rows.census import RowCensus
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.design.windows import Window, window
from regtui.model.solve.equations import Equations, response_column
from regtui.model.solve.products import kept_products


@dataclass(frozen=True, eq=False)
class System:
    """The working response is the formula's, less any offsets and less `shift`. It is plain data."""

    layout: Layout
    shift: float
    demeaner: Demeaner | None = None

    @staticmethod
    def of(formula: Formula, census: RowCensus) -> "System":
        layout = Layout(formula, census)
        response, *offsets = (census.specimen[node] for node in (formula.response, *formula.offsets))
        values = as_numbers(response).values - sum(as_numbers(offset).values for offset in offsets)
        return System(layout, 0.0 if layout.unit is None else middle(values))

    def __call__(self, rows: UsedRows) -> Equations:
        *parts, response = (
            self.raw(rows).parts if self.demeaner is None else self.demeaner.on(rows, self.raw(rows)).parts
        )
        assert isinstance(response, DenseColumn)
        columns = Design(parts, rows.size, self.layout.width)
        return Equations.of(columns, response, self.layout.intercept, rows.root_masses)

    def raw(self, rows: UsedRows) -> Design:
        """The working columns and then the response, with no effects taken out."""
        response = self._response(self._target(rows), rows.selected.key)
        return Design([*self.layout.design_on(rows).parts, response], rows.size)

    def keys(self, learned_on: Hashable) -> list[Hashable]:
        """What tells each column of `raw` from any other, in their order. All must be dense."""
        design = self.layout.design(self.layout.variables, 0, learned_on=learned_on)
        parts = sorted(design.parts, key=lambda part: part.at[0])
        return [part.key for part in (*parts, self._response(np.empty(0), learned_on))]

    def _response(self, values: Window, learned_on: Hashable) -> DenseColumn:
        nodes = (self.layout.formula.response, *self.layout.formula.offsets)
        key = (meaning("response", nodes), self.shift, learned_on if learners(nodes) else None)
        return response_column(key, self.layout.width, values, self.shift)

    def _target(self, rows: UsedRows) -> Window:
        formula = self.layout.formula
        y = rows.response(formula.response)
        if not formula.offsets:
            return window(y)

        def less_offsets() -> Vector:
            offsets: list[Numbers] = [rows.response(node) for node in formula.offsets]
            return y.values - sum(offset.values for offset in offsets)

        return rows.keep(("target", formula.response, formula.offsets), less_offsets)

    def products(self, rows: UsedRows, reach: int | None = None) -> Matrix:
        """With a `reach`, the model's columns from there on are taken for zero."""
        design = self(rows).design
        if reach is not None:
            parts = [part for part in design.parts if not reach <= part.at[0] < self.layout.width]
            design = Design(parts, design.rows, design.width)
        return kept_products(design, rows)


class EarlyProducts:
    """For data on disk, a fit in one pass: the products ride along with the census.

    They assume the levels of the first batch. If a later one has another, they are given up and summed again.
    """

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self.system: System | None = None
        self.gram: Matrix | None = None

    def reducer(self, first: RowCensus) -> Reduction | None:
        try:
            if any(len(levels) < 2 for levels in first.levels.values()):
                return None
            self.system = System.of(self._formula, first)
        except UserError:  # perhaps only for want of the other batches; if not, it will be raised again
            return None
        return Reduction(partial(_products_if_known, self.system), _add_if_known)

    def update(self, gram: Matrix | None) -> None:
        self.gram = gram

    def hold_for(self, census: RowCensus) -> bool:
        if self.system is None or self.gram is None:
            return False
        return all(census.levels[node] == levels for node, levels in self.system.layout.levels.items())


def _products_if_known(system: System, rows: UsedRows) -> Any:
    levels = system.layout.levels
    for known, found in zip(levels.values(), rows.levels_seen(list(levels)), strict=True):
        if not set(found.levels()).issubset(known):
            return None
    return system.products(rows) if rows.size else 0.0


def _add_if_known(earlier: Any, later: Any) -> Any:
    return None if earlier is None or later is None else add(earlier, later)
