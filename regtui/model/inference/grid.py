"""Rows made up to ask the model about: some predictors varied, and the rest held at typical values."""

from collections.abc import Mapping
from math import prod

import numpy as np

from regtui.data.columns import Categories, Column, Doubtful, Numbers
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Name
from regtui.formula.values import distinct
from regtui.model.inference.predict import NewRows
from regtui.model.solve.fit import Model


def is_factor(model: Model, name: str) -> bool:
    """Whether the model takes this column as categories."""
    column = model.sample.column(name)
    if not isinstance(column, Numbers):
        return not isinstance(column, Doubtful) or Name(name) in _wrapped(model)
    return column.kind == "logical" or Name(name) in _wrapped(model)


def _wrapped(model: Model) -> set[object]:
    calls = (node for variable in model.layout.levels for node in variable.walk() if isinstance(node, Call))
    return {
        call.arguments[0]
        for call in calls
        if call.arguments and canonical(call.function) in ("factor", "C", "relevel")
    }


def numbers(model: Model, name: str) -> Numbers:
    """A predictor that is not a factor, on the model's rows."""
    column = model.sample.column(name)
    assert not isinstance(column, Categories)
    return column.numbers if isinstance(column, Doubtful) else column


def levels(model: Model, name: str) -> Column:
    """One row for each value that the column has in the sample, in order."""
    column = model.sample.column(name)
    if isinstance(column, Numbers):
        return Numbers(distinct(column.values)[0], column.kind)
    known = model.sample.factor(Name(name)).levels if isinstance(column, Categories) else column.cells.levels
    return Categories(np.arange(len(known)), known, ordered=True)


def is_binary(model: Model, name: str) -> bool:
    values = numbers(model, name).values
    return len(np.unique(values[:100])) <= 2 and len(np.unique(values)) == 2


def typical(model: Model, name: str) -> Column:
    """One row: a factor's commonest level, or a number's mean."""

    def find() -> Column:
        column = model.sample.column(name)
        if not is_factor(model, name):
            values = numbers(model, name)
            known = values.values if values.finite else values.values[np.isfinite(values.values)]
            return Numbers(np.array([known.mean() if known.size else np.nan]), values.kind)
        column = column.cells if isinstance(column, Doubtful) else column
        codes = distinct(column.values)[1] if isinstance(column, Numbers) else column.codes
        commonest = np.argmax(codes == np.bincount(codes + 1)[1:].argmax()) if codes.max() >= 0 else 0
        return column.take(np.array([commonest]))

    return model.sample.store.keep(("typical", model.sample.key, name, is_factor(model, name)), find)


def landmarks(model: Model, name: str) -> Column:
    """The values at which to show a predictor that another interacts with: its levels, or its quartiles."""
    if is_factor(model, name) or is_binary(model, name):
        return levels(model, name)
    column = numbers(model, name)
    return Numbers(np.unique(np.nanquantile(column.values, [0.25, 0.5, 0.75])), column.kind)


def partners(model: Model, name: str) -> list[str]:
    """The other predictors that share a term with this one."""
    terms = [{found for variable in term for found in variable.names} for term in model.formula.terms]
    return [
        other for other in model.predictors if other != name and any({name, other} <= term for term in terms)
    ]


def grid(model: Model, varied: Mapping[str, Column], strict: bool = False) -> NewRows:
    """Every combination of the varied values, the first changing fastest."""
    size, step = prod(map(len, varied.values())), 1
    columns: dict[str, Column] = {}
    for name, values in varied.items():
        columns[name] = values.take(np.arange(size) // step % len(values))
        step *= len(values)
    for name in model.predictors:
        if name not in columns:
            columns[name] = typical(model, name).take(np.zeros(size, np.intp))
    return NewRows(model, columns, size, strict)
