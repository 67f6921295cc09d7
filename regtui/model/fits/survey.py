"""Looks at every residual: their quartiles, and on disk the rows to have on hand."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Mask, Vector
from regtui.engine.executors import Reducers
from regtui.engine.quantiles import QuantileSearch, finish
from regtui.engine.reducers import Top
from regtui.model.design.passes import Reduction
from regtui.model.design.rows.on_hand import drawing
from regtui.model.fits.fitted import FittedRows

EXTREMES = 100  # rows of each kind
KINDS = ("weighted_residuals", "standardised", "leverage", "cooks_distance")


class Survey(NamedTuple):
    quartiles: Vector  # of √w·e, with the least and the greatest at the ends
    rows: Batch | None = None  # a seeded sample, and the exact extremes
    drawn: Mask | None = None  # which of those rows are the sample


def survey(
    run: Callable[[Reducers], list[Any]], guess: Vector | None, names: Sequence[str] | None, size: int
) -> Survey:
    """With a fair `guess`, which is some of the residuals, it takes one pass. `names` asks for the rows."""
    residuals = attrgetter("weighted_residuals")
    search = QuantileSearch(residuals, [0.25, 0.5, 0.75], guess, attrgetter("counts"))
    reducers: list[Any] = [search.reducer(), Reduction(_ends, _wider)]
    if names is not None:
        carried = methodcaller("carried", names)
        reducers += [drawing(names, size), *(Top(EXTREMES, partial(_size, kind), carried) for kind in KINDS)]
    searched, (low, high), *rows = run(reducers)
    search.update(searched)
    quartiles = np.array([low, *finish(run, [search])[0], high])
    if names is None:
        return Survey(quartiles)
    sample, *extremes = rows
    together = Batch.joined([sample, *(top.batch for top in extremes)])
    firsts = np.unique(together.positions, return_index=True)[1]
    return Survey(quartiles, together.take(firsts), firsts < len(sample))


def _size(kind: str, rows: FittedRows) -> Vector:
    sizes: Vector = np.abs(getattr(rows, kind))
    return sizes


def _ends(rows: FittedRows) -> tuple[float, float]:
    return float(rows.weighted_residuals.min()), float(rows.weighted_residuals.max())


def _wider(earlier: tuple[float, float], later: tuple[float, float]) -> tuple[float, float]:
    return min(earlier[0], later[0]), max(earlier[1], later[1])
