"""Counted rows written out, so that the copies of one row can go to different folds."""

import numpy as np

from regtui.data.batches import Batch
from regtui.data.source import source_of
from regtui.engine.cache import CachedSource
from regtui.engine.executors import Scan, Threads
from regtui.formula.derived.columns import inputs, like
from regtui.formula.learning import counts_in
from regtui.model.design.rows.selection import Selection
from regtui.model.fits.fit import Model

MOST_COPIES = 1_000_000


def written_out(model: Model) -> Model | None:
    """The same fit, on each row repeated by its count. None if that would be too many rows to hold."""
    return model.remember("written out", _written_out)


def _written_out(model: Model) -> Model | None:
    selection, counting = model.sample.selection, model.sample.counting
    source, raw = model.source, selection.store.source
    if counting is None or max(source.rows, model.n) > MOST_COPIES:
        return None
    counts = counts_in(counting, _gathered(Scan(source, selection.names_in([]))))
    counts[[row - 1 for row in selection.excluded if row <= len(counts)]] = 0
    if counts.sum() > MOST_COPIES:
        return None
    used = selection.names_in([*model.sample.nodes, *model.complete])
    names = list(dict.fromkeys(each for name in used for each in inputs(source, name)))
    copies = _gathered(Scan(raw, names)).take(np.repeat(np.arange(len(counts)), counts.astype(np.intp)))
    repeated = source_of(copies.columns, raw.origin, raw.name)
    rows = Selection(CachedSource(repeated), selection.where, derived=like(source, repeated))
    return Model(rows, model.formula, model.sample.weighting, model.kind, model.complete)


def _gathered(scan: Scan) -> Batch:
    return Batch.joined(list(Threads().stream(scan, lambda batch: batch)))
