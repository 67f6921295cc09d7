"""The corners of the textbook's matrices, from the data as it is. The solver never forms them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.design.matrix import Design, Rotated
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.sandwich import robust_meat
from regtui.model.solve.products import products


class Textbook(NamedTuple):
    """For some columns of X. Any absorbed effects are taken out of X and y first."""

    products: Matrix  # X′WX
    with_response: Vector  # X′Wy
    meat: Matrix | None


def textbook(model: Model, at: Indices) -> Textbook:
    gram, xy = model.reduce(partial(_sums, at))
    meat = robust_meat(model, partial(columns, at)).matrix if model.kind.robust and model.df else None
    return Textbook(gram, xy, meat)


def columns(at: Indices, rows: FittedRows) -> Design:
    system = rows.fitter.system
    if system.demeaner is None:
        design = system.layout.design_on(rows.used, centred=False)
        return Rotated(design, np.equal.outer(np.arange(design.width), at).astype(float))
    return Rotated(rows.design, system.layout.centring(at))


def response(rows: FittedRows) -> Vector:
    """Less any offsets."""
    system = rows.fitter.system
    working = rows.equations.residuals(np.zeros(system.layout.width))
    return working if system.demeaner else working + system.shift


def _sums(at: Indices, rows: FittedRows) -> tuple[Matrix, Vector]:
    design, equations = columns(at, rows), rows.equations
    return products(design, equations.root), design.cross(
        equations.weighted(equations.weighted(response(rows)))
    )
