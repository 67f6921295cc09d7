"""Which combinations of levels occur, and which factors lie within others, as classes do within schools."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from math import prod

import numpy as np

from regtui.data.columns import Column, Indices, Matrix, MixedColumn, Vector, as_key
from regtui.errors import UserError
from regtui.formula.dictionary import Dictionary
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.fits.fit import Model
from regtui.model.inference.marginal.grid import columns_of, has_levels, levels, terms_using
from regtui.model.inference.prediction.ties import ties

MOST_CELLS = 20_000_000


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise UserError("There are too many combinations of levels to go through.", "Group some levels.")


def cell_weights(model: Model, names: Sequence[str]) -> Matrix:
    """The total weight of the rows in each combination of levels, with one axis for each name."""

    def count(model: Model) -> Matrix:
        known = {name: levels(model, name) for name in names}
        shape = [len(values) for values in known.values()]
        check_size(prod(shape))
        totals: Vector = model.sample.reduce(partial(_weights_by_cell, known))
        return totals.reshape(shape)

    return model.remember(("cell weights", *names), count)


def _weights_by_cell(known: Mapping[str, Column], rows: UsedRows) -> Vector:
    cells, weights = np.zeros(rows.size, np.intp), np.ones(rows.size)
    for name, values in known.items():
        places = places_among(rows.column(name), values)
        cells = cells * len(values) + places.clip(min=0)
        weights[places < 0] = 0
    if rows.masses is not None:
        weights *= rows.masses
    return np.bincount(cells, weights, prod(map(len, known.values()))).astype(float)


def places_among(column: Column, known: Column) -> Indices:
    """Where each cell stands among the known values, which are in order; -1 if it is not among them."""
    assert not isinstance(known, MixedColumn)
    return Dictionary(known).find(as_key(column))


def nests(model: Model) -> dict[str, list[str]]:
    """For each nested factor, the factors that it lies within."""
    return model.remember("nests", _nests)


def _nests(model: Model) -> dict[str, list[str]]:
    # Nesting leaves combinations empty, and so aliases columns. Only the factors behind those are looked at.
    involved = np.count_nonzero(model.solution.aliasing.combinations, axis=1)
    terms = [term for term, columns in model.layout.columns.items() if involved[columns].any()]
    behind = {name for term in terms for name in columns_of(model, term)}
    names = [name for name in model.predictors if name in behind and has_levels(model, name)]
    found: dict[str, list[str]] = {}
    for first, second in combinations(names, 2):
        occurs = cell_weights(model, (first, second)) > 0
        if (occurs.sum(axis=0) == 1).all() or _written_within(model, second, first):
            found.setdefault(second, []).append(first)
        elif (occurs.sum(axis=1) == 1).all() or _written_within(model, first, second):
            found.setdefault(first, []).append(second)
    return found


def _written_within(model: Model, inner: str, outer: str) -> bool:
    """As in `outer / inner`, where every nest may use the same labels."""
    return inner not in ties(model) and set(terms_using(model, inner)) < set(terms_using(model, outer))
