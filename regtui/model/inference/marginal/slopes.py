"""The slope of the fit in one number, at its mean, for each level or quartile of what it interacts with."""

from collections.abc import Callable, Mapping
from functools import partial
from math import prod

import numpy as np

from regtui.data.columns import Categories, Column, Matrix, Numbers, Vector
from regtui.errors import UserError, listing, suggestion
from regtui.formula.syntax import Name, Node
from regtui.formula.values import as_numbers
from regtui.model.design.facts import moments
from regtui.model.fits.fit import Model
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.marginal.grid import (
    column_behind,
    columns_of,
    crossed,
    is_factor,
    landmarks,
    numbers,
    partners,
    terms_using,
)
from regtui.model.inference.marginal.margins import Margins
from regtui.model.inference.marginal.nesting import check_size
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.inference.prediction.ties import free_behind, free_predictors, ties

# Weights of the values at -2 … 2 steps, and at 1 … 5 steps, that give the slope at 0. Exact up to quartics.
CENTRAL = np.array([1, -8, 0, 8, -1]) / 12
ONE_SIDED = np.array([-77, 214, -234, 122, -25]) / 12
SIDE = ".side"  # the column that tells the slope below the mean from that above it


def quantities(model: Model) -> list[str]:
    """The predictors that have a slope."""
    numeric = tuple(node for node in model.layout.variables if node not in model.layout.levels)
    sloped = set(columns_of(model, numeric))
    return [name for name in free_predictors(model) if name in sloped and not is_factor(model, name)]


def _uses(model: Model, name: str) -> list[Node]:
    """The variables and offsets that are made from this column."""
    nodes = [*(node for term in terms_using(model, name) for node in term), *model.formula.offsets]
    return [node for node in dict.fromkeys(nodes) if name in columns_of(model, (node,))]


def _offsets_using(model: Model, name: str) -> tuple[Node, ...]:
    return tuple(node for node in _uses(model, name) if node in model.formula.offsets)


def straight_in(model: Model, name: str) -> Node | None:
    """The one variable that stands for this column, such as `log(x)`, if the fit is a straight line in it."""
    node, *others = _uses(model, name)
    if others or node in model.layout.levels or columns_of(model, (node,)) != [name]:
        return None
    return node if isinstance(model.layout.variables.get(node), Numbers) else None


def natural_scale(model: Model, name: str) -> str:
    """The variable in which the fit is straight, if there is one; else the column."""
    node = straight_in(model, name)
    return str(node) if node and node.children else name


def is_straight(model: Model, of: str) -> bool:
    """Whether the slope is the same at every value of the number."""
    name, variable = column_behind(model, of)
    return straight_in(model, name) == (variable or Name(name))


def slopes_in(estimate: Estimate, of: str) -> Margins:
    """The slope in a column, or in a variable that stands for it, such as `log(x)`."""
    model = estimate.model
    name, variable = column_behind(model, of)
    if name in ties(model):
        follows = ties(model)[name].follows
        raise UserError(
            f"{name} is made from {listing(follows)}, so it cannot change while the rest stay fixed.",
            f"Ask for the slope in {follows[0]}.",
        )
    if name not in model.remember("quantities", lambda model: set(quantities(model))):
        known = quantities(model)
        hint = suggestion(of, known, "Its numbers") if known else "For a factor, ask for its means."
        raise UserError(f"{of} is not a number in this model.", hint)
    if variable and (
        variable in model.layout.levels or not isinstance(model.layout.variables[variable], Numbers)
    ):
        raise UserError(f"{of} is not one column of numbers, with a slope.", f"Ask for the slope in {name}.")
    in_offsets = free_behind(model, columns_of(model, _offsets_using(model, name)))
    others = [other for other in (*partners(model, name), *in_offsets) if other != name]
    at = {other: landmarks(model, other) for other in others}

    if is_straight(model, of):
        ends = _rows_at(model, name, at, None, np.array([0.0, 1.0]), variable or Name(name))
        sides = [ends[:, 1] - ends[:, 0]]
    else:
        spread = moments(model.sample, name)
        rows_at = partial(_rows_at, model, name, at, variable)
        sides = _derivatives(rows_at, spread.mean, spread.sd or abs(spread.mean) or 1.0)
        if variable:  # the chain rule
            sides = [side / np.where(side[:, -1:] == 0, np.nan, side[:, -1:]) for side in sides]
    if len(sides) > 1:
        at[SIDE] = Categories(np.arange(2), ["below", "above"], ordered=True)
    rows = np.vstack(sides)
    return Margins(estimate, crossed(at), rows[:, :-2], rows[:, -2])


def _rows_at(
    model: Model,
    name: str,
    at: Mapping[str, Column],
    variable: Node | None,
    points: Vector,
    set_directly: Node | None = None,
) -> Matrix:
    """Combinations of `at` × points × (the working columns, then the offset, then the value of `variable`).

    The points are values of the column, or of `set_directly`. Terms without the column are left at zero.
    """
    size = len(points) * prod(map(len, at.values()))
    check_size(size * model.layout.width)
    columns = crossed({name: Numbers(points, numbers(model, name).kind), **at})
    known = {set_directly: as_numbers(columns[name])} if set_directly else {}
    new = NewRows(model, columns, size, strict=False, known=known)
    design, void = new.design(terms_using(model, name))
    rows = np.zeros((size, model.layout.width + 2))
    rows[:, :-2] = design.group_sums(np.ones(size), np.arange(size), size).T
    rows[:, -2] = new.offsets(_offsets_using(model, name))
    if variable:
        rows[:, -1] = new.numbers(variable)
    rows[void] = np.nan
    return rows.reshape(-1, len(points), rows.shape[1])


def _derivatives(rows_at: Callable[[Vector], Matrix], mean: float, sd: float) -> list[Matrix]:
    """The slope of each column at the mean; or its slopes below and above, where the fit has a corner there.

    A difference must not straddle a jump or a corner, so the step shrinks until the points lie on one smooth
    piece. If none is small enough, the break is at the mean itself, and each side is taken alone.
    """
    steps = 2.0 ** (np.floor(np.log2(sd)) - np.array([10, 15, 20]))  # a power of two adds without rounding
    for step in steps:
        rows = rows_at(np.append(mean + step * np.arange(-3, 4), [mean - sd, mean + sd]))
        near = rows[:, :7] - rows[:, 3:4]
        sizes = np.fmax.reduce(rows, axis=1, keepdims=True) - np.fmin.reduce(rows, axis=1, keepdims=True)
        if (np.abs(np.diff(near, n=5, axis=1)) <= 1e-9 * sizes).all():
            return [CENTRAL @ near[:, 1:6] / step]
    sides = []
    for step in (-steps[1], steps[1]):
        rows = rows_at(mean + step * np.arange(1, 6))
        sides.append(ONE_SIDED @ (rows - rows[:, :1]) / step)
    below, above = sides
    if np.allclose(below, above, rtol=1e-5, atol=1e-5 * sizes[:, 0] / sd, equal_nan=True):
        return [(below + above) / 2]
    return sides
