"""The middle of the sandwich, Σ uu′ over the scores u = x·s, for each kind of dependence between rows."""

from typing import Any

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.design.matrix import EVERY, Coded, Design, add_by
from regtui.model.solve.products import products
from regtui.work import checkpoint

SUMS_PER_ROW = 20  # up to this many columns × clusters for each row are held densely


def independent(design: Design, s: Vector) -> Matrix:
    return products(design, np.abs(s))


def clustered(design: Design, s: Vector, groups: Indices, number: int) -> Matrix:
    if not design.coded or design.width * number <= SUMS_PER_ROW * design.rows:
        sums = design.group_sums(s, groups, number)
        return sums @ sums.T
    from scipy import sparse  # so many clusters × levels are mostly zero

    def by_cluster(part: Coded) -> Any:
        return sparse.csr_array((part.scaled(EVERY, s), (part.codes, groups)), (part.size, number))

    dense = design.dense_sums(s, groups, number)
    coded = sparse.vstack([by_cluster(part)[part.cells] for part in design.coded]).tocsr()
    at = np.concatenate([part.at for part in design.coded])
    meat = np.zeros((design.width, design.width))
    meat[np.ix_(design.dense_at, design.dense_at)] = dense @ dense.T
    meat[np.ix_(at, at)] = (coded @ coded.T).toarray()
    meat[np.ix_(at, design.dense_at)] = beside = coded @ dense.T
    meat[np.ix_(design.dense_at, at)] = beside.T
    return meat


def serial(design: Design, s: Vector, lags: int) -> Matrix:
    """Newey–West: rows l apart count with weight 1 - l/(lags + 1)."""
    meat = np.zeros((design.width, design.width))
    for at in np.array_split(design.dense_at, len(design.dense_at) // 16 + 1):
        chosen = np.zeros((design.width, len(at)))
        chosen[at, np.arange(len(at))] = 1
        scores = design.times(chosen)
        for line in scores:
            line[:] = _bartlett(line * s, lags) * s
        meat[at] = design.cross(scores)
        meat[:, at] = meat[at].T
    for a in design.coded:
        for b in design.coded:
            u, v = np.asarray(a.scaled(EVERY, s)), np.asarray(b.scaled(EVERY, s))
            table, wide = np.zeros(a.size * b.size), a.codes * b.size
            for lag in range(lags + 1):
                checkpoint()
                earlier, weight = slice(design.rows - lag), 1 - lag / (lags + 1) if lag else 0.5
                add_by(table, wide[lag:] + b.codes[earlier], weight * u[lag:] * v[earlier])
            half = table.reshape(a.size, b.size)[np.ix_(a.cells, b.cells)]
            meat[np.ix_(a.at, b.at)] += half
            meat[np.ix_(b.at, a.at)] += half.T
    return meat


def _bartlett(v: Vector, lags: int) -> Vector:
    """Two moving sums make the triangular kernel, at a cost that does not grow with the lags."""
    v = np.pad(v, lags)
    for _ in range(2):
        totals = np.cumsum(v)
        v = totals[lags:].copy()
        v[1:] -= totals[: -lags - 1]
    return v / (lags + 1)
