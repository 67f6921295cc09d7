"""A common scale for coefficients, so that their sizes can be compared."""

import numpy as np

from regtui.data.columns import Vector
from regtui.formula.codings import multiplier
from regtui.formula.syntax import Node
from regtui.formula.values import Basis
from regtui.model.design.facts import moments
from regtui.model.diagnostics.plotted.distributions import frequencies
from regtui.model.fits.fit import Model


def input_scales(model: Model) -> Vector:
    """What to multiply each coefficient by, to give the change for one standard deviation of its input.

    A dummy goes from 0 to 1 instead, and an interaction takes the product. The intercept's is NaN.
    """
    return model.remember("input scales", _input_scales)


def _input_scales(model: Model) -> Vector:
    layout = model.layout
    scales = np.full(layout.width, np.nan)
    for term, choices in layout.choices.items():
        product = np.ones(1)
        for node, chosen in zip(term, choices, strict=True):
            # The earlier variables change faster along the columns.
            product = np.outer(np.broadcast_to(_scale(model, node), len(chosen)), product).ravel()
        scales[layout.columns[term]] = product
    return scales


def _scale(model: Model, node: Node) -> Vector | float:
    if node in model.layout.levels:
        times = multiplier(node)
        return 1.0 if times is None else _scale(model, times)
    value = model.sample.value(node)
    if isinstance(value, Basis):
        weights = frequencies(model.sample)
        repeats = None if weights is None else weights.astype(np.intp)
        return np.sqrt([np.cov(column.values, fweights=repeats) for column in value.columns])
    found = moments(model.sample, node)
    # Of all values from 0 to 1 with this mean, only zeros and ones have so large a variance.
    widest = found.mean * (1 - found.mean) * found.count / max(1, found.count - 1)
    if found.low == 0 and found.high == 1 and np.isclose(found.sd**2, widest, rtol=1e-9, atol=0):
        return 1.0
    return found.sd
