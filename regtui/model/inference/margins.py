"""Adjusted means and slopes as in R's emmeans: other factors averaged equally, numbers at their mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

import numpy as np

from regtui.data.columns import Column, Matrix, Numbers, Vector
from regtui.errors import UserError, suggestion
from regtui.formula.syntax import Node
from regtui.formula.values import present
from regtui.model.inference.covariance import Covariance
from regtui.model.inference.grid import (
    grid,
    is_binary,
    is_factor,
    landmarks,
    levels,
    numbers,
    partners,
    typical,
)
from regtui.model.solve.fit import Model

MAX_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Margins:
    """Linear combinations of the working coefficients, one for each row of `at`."""

    cov: Covariance
    at: Mapping[str, Column]
    rows: Matrix
    offset: float = 0.0

    def estimates(self) -> tuple[Vector, Vector]:
        """With their errors; NaN where the data do not determine them."""
        solution = self.cov.model.solution
        blank = np.where(solution.determined(self.rows @ solution.factored.null), 0, np.nan)
        errors = self.cov.errors(solution.root.transposed(self.rows.T).T)
        return self.rows @ solution.working + self.offset + blank, errors + blank


def factors(model: Model) -> list[str]:
    return [name for name in model.predictors if is_factor(model, name)]


def quantities(model: Model) -> list[str]:
    """The predictors that have a slope."""
    sloped = {
        name for node in model.layout.variables if node not in model.layout.levels for name in node.names
    }
    return [name for name in model.predictors if name in sloped and not is_factor(model, name)]


def means(cov: Covariance, factor: str) -> Margins:
    model = cov.model
    name = _column_of(model, factor)
    if name not in model.predictors or not (is_factor(model, name) or is_binary(model, name)):
        known = factors(model)
        hint = (
            suggestion(factor, known, "Its factors") if known else "Add one; factor(x) makes one of numbers."
        )
        raise UserError(f"{factor} is not a factor of this model.", hint)
    at = {name: levels(model, name)}
    return Margins(cov, at, averaged_rows(model, at), model.solution.shift)


def differences(found: Margins) -> tuple[list[str], Margins]:
    """Each level less each later one."""
    (column,) = found.at.values()
    first, second = np.triu_indices(len(column), 1)
    names = [
        f"{column.text(i)} - {column.text(j)}" for i, j in zip(first.tolist(), second.tolist(), strict=True)
    ]
    return names, Margins(found.cov, {}, found.rows[first] - found.rows[second])


def slopes(cov: Covariance, of: str) -> Margins:
    """The slope in a column, at its mean; or in the one variable that stands for it, such as `log(x)`."""
    model = cov.model
    name, known = _column_of(model, of), quantities(model)
    if name not in known:
        hint = suggestion(of, known, "Its numbers") if known else "For a factor, ask for its means."
        raise UserError(f"{of} is not a number in this model.", hint)
    at = {other: landmarks(model, other) for other in partners(model, name)}
    column, centre = numbers(model, name), typical(model, name)
    assert isinstance(centre, Numbers)
    # A five-point difference, exact up to quartics. A step that is a power of two adds without rounding.
    step = 2.0 ** np.floor(np.log2((present(column).std() or abs(centre.values[0]) or 1.0) / 1000))
    points = Numbers(centre.values + step * np.array([-2, -1, 1, 2]), column.kind)
    stencil = np.array([1, -8, 8, -1]) / (12 * step)
    rows = averaged_rows(model, {name: points, **at}).reshape(-1, 4, model.layout.width)
    rows = stencil @ (rows - rows[:, :1])
    if name != of and (variable := _variable(model, of)):
        values, _ = grid(model, {name: points}).value(variable)
        if not isinstance(values, Numbers):
            raise UserError(
                f"{of} is several columns, with no single slope.", f"Ask for the slope in {name}."
            )
        rows /= (stencil @ (values.values - values.values[0]) if values.finite else 0) or np.nan
    shown = grid(model, at).columns
    return Margins(cov, {other: shown[other] for other in at}, rows)


def natural_scale(model: Model, name: str) -> str:
    """The variable in which the model is linear in this column, if there is one; else the column."""
    using = [node for node in model.layout.variables if name in node.names]
    single = (
        len(using) == 1
        and using[0].names == (name,)
        and isinstance(model.layout.variables[using[0]], Numbers)
    )
    return str(using[0]) if single and using[0].children else name


def averaged_rows(model: Model, at: Mapping[str, Column]) -> Matrix:
    """The mean working row for each combination in `at`. Only factors that share a term are crossed."""
    averaged = [n for n in model.predictors if n not in at and (is_factor(model, n) or is_binary(model, n))]
    size = prod(map(len, at.values()))
    columns: dict[tuple[str, ...], list[int]] = {(): [0] if model.formula.intercept else []}
    for term, own in model.layout.columns.items():
        names = tuple(name for name in averaged if any(name in variable.names for variable in term))
        columns.setdefault(names, []).extend(own.tolist())
    over = {names: {name: levels(model, name) for name in names} for names in columns}
    if (
        size * max(model.layout.width, *(prod(map(len, values.values())) for values in over.values()))
        > MAX_CELLS
    ):
        raise UserError("There are too many combinations of levels to average over.", "Group some levels.")
    out = np.zeros((size, model.layout.width))
    for names, places in columns.items():
        rows = grid(model, {**at, **over[names]})
        design, void = rows.design()
        share, groups = np.where(void, np.nan, size / rows.size), np.arange(rows.size) % size
        out[:, places] = design.group_sums(share, groups, size)[places].T
    return out


def _variable(model: Model, text: str) -> Node | None:
    return next(
        (node for node in model.layout.variables if str(node).replace(" ", "") == text.replace(" ", "")), None
    )


def _column_of(model: Model, text: str) -> str:
    variable = None if text in model.predictors else _variable(model, text)
    return variable.names[0] if variable and variable.names else text
