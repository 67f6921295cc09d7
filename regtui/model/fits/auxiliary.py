"""Other regressions on a model's columns: of another response, or of another model's columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.model.design.layout import Layout
from regtui.model.design.matrix import Design
from regtui.model.design.parts import DenseColumn
from regtui.model.design.passes import Then, add
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.fits.fitted import FittedRows
from regtui.model.solve.equations import Equations, response_column
from regtui.model.solve.products import products
from regtui.model.solve.solution import Solution
from regtui.model.solve.system import System

if TYPE_CHECKING:
    from regtui.model.fits.fit import Model


class Auxiliary(NamedTuple):
    rss: float
    tss: float
    rank: int


def regress(model: "Model", response: Callable[[FittedRows], Vector]) -> Auxiliary:
    """Unweighted, on the predictors and a constant, which also stands in for any absorbed effects."""
    layout = model.layout
    if model.absorbed or layout.unit is None:
        layout = Layout(replace(model.formula, intercept=True, effects=()), model.sample.census)
    equations = partial(_with_response, layout, response)

    def passes(task: Callable[[Equations], Any], merge: Callable[[Any, Any], Any] = add) -> Any:
        return model.reduce(Then(equations, task), merge)

    found = Solution(layout, passes(_products), passes, model.sample.size)
    return Auxiliary(found.rss, float(found.centred_squares[-1]), found.rank)


def _with_response(layout: Layout, response: Callable[[FittedRows], Vector], rows: FittedRows) -> Equations:
    column = response_column("auxiliary", layout.width, response(rows))
    root = None if rows.counts is None else np.sqrt(rows.counts)
    return Equations.of(layout.design_on(rows.used), column, layout.intercept, root)


def _products(equations: Equations) -> Matrix:
    return products(equations.design, equations.root)


def overlap(model: "Model", other: "Model") -> Matrix:
    """Z′WX, for the model's working columns X and the other's Z, on the same rows. A last row is for ones."""
    names = other.sample.selection.names_in(other.sample.nodes)
    if not model.sample.streamed and not other.sample.streamed:
        return _overlap(
            model.system(model.sample.on_hand),
            other.system(other.sample.on_hand),
            model.layout.width,
            other.layout.width,
        )
    found: Matrix = model.sample.reduce(
        partial(_overlap_on, model.system, other.system, other.sample.recipe), names=names
    )
    return found


def _overlap_on(system: System, other: System, recipe: Any, rows: UsedRows) -> Matrix:
    others = other(recipe(rows.carried(list(rows.selected.batch.columns))))
    return _overlap(system(rows), others, system.layout.width, other.layout.width)


def _overlap(own: Equations, other: Equations, width: int, other_width: int) -> Matrix:
    moved = [replace(part, at=part.at + width) for part in other.columns(other_width).parts]
    ones = DenseColumn("ones", np.array([width + other_width]))
    joined = Design([*own.columns(width).parts, *moved, ones], own.design.rows)
    return products(joined, own.root)[width:, :width]
