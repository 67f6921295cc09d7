"""The middle of the sandwich for errors clustered one way or several, with fixest's small-sample factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from regtui.data.budget import ensure_room
from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.errors import UserError
from regtui.figures import count
from regtui.formula.terms import group_label
from regtui.model.design.groups import Grouping
from regtui.model.design.matrix import EVERY, Design
from regtui.model.design.passes import Reduction
from regtui.model.design.rows.finding_groups import groupings_of
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.serial import DesignOf
from regtui.work import THREADS

MOST_WAYS = 4
MOST_SUMS = 20_000_000  # columns × clusters that are held densely although a factor leaves most at zero
GLANCE = 10_000  # rows, which mostly show at once that an effect is not nested


class Clustered(NamedTuple):
    meat: Matrix
    sizes: tuple[int, ...]  # the clusters of each way
    parameters: int  # the K of the factor (n − 1)/(n − K)


def clustered_meat(model: Model, design_of: DesignOf) -> Clustered:
    """Σ ss′ over clusters, with s the sum of the scores w e x.

    For several ways, by inclusion and exclusion (Cameron, Gelbach and Miller, 2011): a + b − a^b.
    """
    ways = model.clustering
    if len(ways) > MOST_WAYS:
        raise UserError(f"Errors can be clustered at most {MOST_WAYS} ways.", "Name fewer columns.")
    subsets = [some for size in range(1, len(ways) + 1) for some in combinations(ways, size)]
    terms = [tuple(dict.fromkeys(node for way in some for node in way)) for some in subsets]
    groupings = groupings_of(model.sample.selection, terms)
    effects = model.absorbed.groupings if model.absorbed else []
    nestings = [(effect, way) for effect in effects for way in groupings[: len(ways)]]
    found = model.run(
        [Reduction(partial(ScoreSums.of, design_of, each), ScoreSums.merged) for each in groupings]
        + [Reduction(partial(_cluster_of_levels, *pair), _agreeing) for pair in nestings]
    )
    sums, nested = found[: len(groupings)], found[len(groupings) :]
    sizes = tuple(int(np.count_nonzero(each.present)) for each in sums[: len(ways)])
    for way, size in zip(ways, sizes, strict=True):
        if size < 2:
            raise UserError(
                f"{group_label(way)} puts all these rows in one cluster, and clustered errors need two.",
                "Cluster by another column, or use HC1.",
            )
    meat: Any = sum(
        each.squared() * (1 if len(some) % 2 else -1) for some, each in zip(subsets, sums, strict=True)
    )
    within = {effect for (effect, _), table in zip(nestings, nested, strict=True) if table is not None}
    fewest, n, parameters = min(sizes), model.n, _parameters(model, within)
    return Clustered(meat * (fewest / (fewest - 1) * (n - 1) / (n - parameters)), sizes, parameters)


def described(model: Model, sizes: Sequence[int]) -> str:
    ways = zip(model.clustering, sizes, strict=True)
    return "clustered by " + " and ".join(
        f"{group_label(way)} ({count(size, 'cluster')})" for way, size in ways
    )


def _parameters(model: Model, nested: set[Grouping]) -> int:
    """An absorbed effect that is nested in a cluster counts as one level."""
    if model.absorbed is None or not nested:
        return model.rank
    others = [place for place, effect in enumerate(model.absorbed.groupings) if effect not in nested]
    return model.solution.rank + max(1, model.absorbed.rank_of(others))


@dataclass(frozen=True, eq=False)
class ScoreSums:
    """Columns × clusters. Those of the columns `at` are in `dense`, and any others' in `sparse`."""

    present: Mask  # the clusters that have a row
    at: Indices
    dense: Matrix
    sparse_at: Indices
    sparse: Any = 0

    @staticmethod
    def of(design_of: DesignOf, grouping: Grouping, rows: FittedRows) -> "ScoreSums":
        design, groups, size = design_of(rows), rows.used.groups(grouping), grouping.size
        s = rows.counted_score_factors
        dense_only = bool(design.coded) and design.width * size > MOST_SUMS
        summed = design.dense_only() if dense_only else design
        name = f"A model of {count(summed.width, 'column')} and {size:,} clusters"
        ensure_room(8 * THREADS * summed.width * size, name, "Use fewer predictors, or larger clusters.")
        dense = summed.group_sums(s, groups, size)
        # A sum proves that its cluster has rows, which mostly spares a pass.
        present: Mask = np.count_nonzero(dense[:1], axis=0) > 0
        if not present.all():
            present[groups] = True
        if not dense_only:
            return ScoreSums(present, np.arange(design.width), dense, groups[:0])
        coded = np.concatenate([part.at for part in design.coded])
        return ScoreSums(present, design.dense_at, dense, coded, _sparse_sums(design, s, groups, size))

    def merged(self, later: "ScoreSums") -> "ScoreSums":
        present, dense = self.present | later.present, self.dense + later.dense
        return ScoreSums(present, self.at, dense, self.sparse_at, self.sparse + later.sparse)

    def squared(self) -> Matrix:
        at, others = self.at, self.sparse_at
        meat = np.zeros((len(at) + len(others),) * 2)
        meat[np.ix_(at, at)] = self.dense @ self.dense.T
        if len(others):
            meat[np.ix_(others, others)] = (self.sparse @ self.sparse.T).toarray()
            meat[np.ix_(others, at)] = beside = self.sparse @ self.dense.T
            meat[np.ix_(at, others)] = beside.T
        return meat


def _sparse_sums(design: Design, s: Vector, groups: Indices, size: int) -> Any:
    from scipy import sparse

    tables = [
        sparse.csr_array((part.scaled(EVERY, s), (part.codes, groups)), (part.size, size))[part.cells]
        for part in design.coded
    ]
    return sparse.vstack(tables, format="csr")


def _cluster_of_levels(effect: Grouping, way: Grouping, rows: FittedRows) -> Indices | None:
    """The one cluster of each level, or -1 if it has no row here; None if a level has two."""
    if set(way.term) <= set(effect.term):
        return np.empty(0, np.intp)
    levels, clusters = rows.used.groups(effect), rows.used.groups(way)
    table = np.full(effect.size, -1)
    for some in (slice(GLANCE), EVERY):
        table[levels[some]] = clusters[some]
        if not np.array_equal(table.take(levels[some]), clusters[some]):
            return None
    return table


def _agreeing(earlier: Indices | None, later: Indices | None) -> Indices | None:
    if earlier is None or later is None or ((earlier != later) & (earlier >= 0) & (later >= 0)).any():
        return None
    return np.maximum(earlier, later)
