"""Rows made up to ask the model about: some predictors varied, and the rest held at typical values."""

from collections.abc import Mapping
from math import prod

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Name, Node
from regtui.formula.terms import Term
from regtui.model.design.facts import moments, quantiles, tally
from regtui.model.fits.fit import Model
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.inference.prediction.ties import free_behind, free_predictors, ties

MOST_LEVELS = 1_000_000


def is_factor(model: Model, name: str) -> bool:
    """Whether the model takes this column as categories."""
    column = model.sample.column(name)
    if isinstance(column, Categories) or (isinstance(column, Numbers) and column.kind == "logical"):
        return True
    return Name(name) in model.remember("made factors", _made_factors)


def _made_factors(model: Model) -> set[Node]:
    found: set[Node] = set()
    for variable in model.layout.levels:
        for node in variable.walk():
            if not isinstance(node, Call):
                continue
            if canonical(node.function) in ("factor", "C", "relevel", "i"):
                found.update(node.arguments[:1])
            elif canonical(node.function) == "interaction":
                found.update(node.arguments)
    return found


def numbers(model: Model, name: str) -> Numbers:
    """A predictor that is not a factor, in the rows on hand."""
    column = model.sample.column(name)
    assert not isinstance(column, Categories)
    return column.numbers if isinstance(column, MixedColumn) else column


def is_binary(model: Model, name: str) -> bool:
    """Whether a number has just two values."""
    first_rows = numbers(model, name).values[:100]
    if len(np.unique(first_rows[~np.isnan(first_rows)])) > 2:
        return False
    found = tally(model.sample, name, most=2)
    return found is not None and len(found[0]) == 2


def has_levels(model: Model, name: str) -> bool:
    return is_factor(model, name) or is_binary(model, name)


def _tally(model: Model, name: str) -> tuple[Column, Vector]:
    found = tally(model.sample, name, most=MOST_LEVELS)
    if found is None:
        raise UserError(f"{name} has more than {MOST_LEVELS:,} values.", "Group them in a named column.")
    return found


def levels(model: Model, name: str) -> Column:
    """One row for each value that the column has in the rows in use, in order."""
    return _tally(model, name)[0]


def typical(model: Model, name: str) -> Column:
    """One row: a factor's commonest level, or a number's mean, in the rows in use."""
    if is_factor(model, name):
        values, counts = _tally(model, name)
        return values.take(np.array([counts.argmax()]))
    return Numbers(np.array([moments(model.sample, name).mean]), numbers(model, name).kind)


def landmarks(model: Model, name: str) -> Column:
    """The values at which to show a predictor that another interacts with: its levels, or its quartiles."""
    if has_levels(model, name):
        return levels(model, name)
    return Numbers(np.unique(quantiles(model.sample, name, [0.25, 0.5, 0.75])), numbers(model, name).kind)


def columns_of(model: Model, term: Term) -> list[str]:
    """The columns of the data that a term is made from, and the free predictors that those follow."""
    names = [name for variable in term for name in variable.names if model.source.has(name)]
    return list(dict.fromkeys([*names, *free_behind(model, names)]))


def terms_using(model: Model, name: str) -> list[Term]:
    return model.remember("terms by column", _terms_by_column).get(name, [])


def _terms_by_column(model: Model) -> dict[str, list[Term]]:
    found: dict[str, list[Term]] = {}
    for term in model.formula.terms:
        for name in columns_of(model, term):
            found.setdefault(name, []).append(term)
    return found


def partners(model: Model, name: str) -> list[str]:
    """The other free predictors that share a term with this one, in the formula's order."""
    found = {other for term in terms_using(model, name) for other in columns_of(model, term)}
    found -= {*ties(model), *free_behind(model, [name])}
    return sorted(found, key=model.formula.predictors.index)


def column_behind(model: Model, text: str) -> tuple[str, Node | None]:
    """The column that `text` names, and the model's variable if it names one, as `log(x)` does."""
    if not model.source.has(text):
        for node in model.layout.variables:
            if str(node).replace(" ", "") == text.replace(" ", ""):
                return next(iter(columns_of(model, (node,))), text), node
    return text, None


def crossed(varied: Mapping[str, Column]) -> dict[str, Column]:
    """Every combination of the values, the first changing fastest."""
    rows = np.arange(prod(map(len, varied.values())))
    columns = {}
    for name, values in varied.items():
        rows, places = np.divmod(rows, len(values))
        columns[name] = values.take(places)
    return columns


def grid(model: Model, varied: Mapping[str, Column], strict: bool = False) -> NewRows:
    """Every combination of the varied values, with the other predictors at typical ones."""
    return filled_in(model, crossed(varied), strict)


def filled_in(model: Model, given: Mapping[str, Column], strict: bool = False) -> NewRows:
    """The given rows, with the other free predictors at typical values."""
    size = max(map(len, given.values()), default=1)
    columns = dict(given)
    for name in free_predictors(model):
        if name not in columns:
            columns[name] = typical(model, name).take(np.zeros(size, np.intp))
    return NewRows(model, columns, size, strict)
