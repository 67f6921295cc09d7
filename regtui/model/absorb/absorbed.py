"""A model's absorbed effects: their degrees of freedom, and every column with them taken out.

By the Frisch–Waugh–Lovell theorem, least squares on what is left gives the slopes and the residuals of the
model with a dummy for every level.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np

from regtui.data.columns import Column, Indices, Mask, Vector, empty_vector
from regtui.formula.syntax import Node
from regtui.model.absorb.levels import EffectLevels
from regtui.model.absorb.leverage import MOST_LEVELS, EffectLeverage
from regtui.model.absorb.pairs import Pairs
from regtui.model.absorb.schur import EffectSolver
from regtui.model.design.groups import Grouping
from regtui.model.design.layout import meaning
from regtui.model.design.matrix import Design
from regtui.model.design.parts import DenseColumn, add_by
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.used_rows import UsedRows
from regtui.work import cached_property, on_all_cores, runs

Kept = TypeVar("Kept")

MOST_RANKED = (
    1_000  # levels outside the widest effect, up to which three effects or more get their exact rank
)
ROUNDING, ITERATED_ROUNDING = 1e-11, 1e-8  # of a column's length: what may be left of one that they explain
BLOCK, LONGEST_BLOCK = 65_536, 2**20  # rows
MOST_CELLS = 2**25  # of demeaned columns that are written out; more are demeaned again in each pass


class ColumnEffects(NamedTuple):
    """What the effects make of one column. `values` has a vector for each effect, and sums to its fit."""

    values: list[Vector]
    mean: float
    squares: float  # about the column's shift


@dataclass(frozen=True, eq=False)
class Demeaned:
    """A column less the effects of each row's levels or, if no levels are given, less a constant."""

    column: DenseColumn
    size: int
    codes: Sequence[Indices] = ()
    values: Sequence[Vector] = ()
    constant: float = 0.0

    def __getitem__(self, rows: slice | Indices) -> Vector:
        if isinstance(rows, slice):
            rows = slice(*rows.indices(self.size))
        out = np.empty(rows.stop - rows.start if isinstance(rows, slice) else len(rows))
        self._load(rows, out)
        return out

    def _load(self, rows: slice | Indices, out: Vector) -> None:
        parts = [values.take(codes[rows]) for codes, values in zip(self.codes, self.values, strict=True)]
        np.subtract(self.column[rows], parts[0] if parts else self.constant, out=out)
        for part in parts[1:]:
            out -= part

    def written_out(self) -> Vector:
        out = empty_vector(self.size)
        for rows in runs(slice(0, self.size), BLOCK):
            self._load(rows, out[rows])
        return out


@dataclass(frozen=True, eq=False)
class Demeaner:
    """Takes the effects out of a design's columns on any batch. It is plain data."""

    groupings: Sequence[Grouping]  # the widest first
    columns: Sequence[ColumnEffects]  # by place in the design
    key: Hashable

    def codes(self, rows: UsedRows) -> list[Indices]:
        return [rows.groups(grouping) for grouping in self.groupings]

    def on(self, rows: UsedRows, design: Design) -> Design:
        codes = self.codes(rows)
        windows = {
            meaning("demeaned", self.key, part.key): Demeaned(part, rows.size, codes, self.columns[at].values)
            for part, at in zip(design.dense, design.dense_at.tolist(), strict=True)
        }
        columns: Sequence[Demeaned | Vector] = list(windows.values())
        if design.width * rows.size <= MOST_CELLS:
            columns = rows.keep_all({key: window.written_out for key, window in windows.items()})
        pieces = zip(windows, design.dense, columns, strict=True)
        return Design([DenseColumn(key, part.at, column) for key, part, column in pieces], rows.size)

    def at(self, design: Design, codes: Sequence[Indices] | None) -> Design:
        """For new rows: in these levels, or else where the effects stand at their mean."""
        parts = []
        for part, at in zip(design.dense, design.dense_at.tolist(), strict=True):
            own = self.columns[at]
            if codes is None:
                window = Demeaned(part, design.rows, constant=own.mean)
            else:
                window = Demeaned(part, design.rows, codes, own.values)
            parts.append(DenseColumn(part.key, part.at, window))
        return Design(parts, design.rows, design.width)


class Absorbed:
    """`raw` gives a batch's columns before demeaning, with the response last, and `keys` tells them apart."""

    def __init__(
        self,
        sample: Sample,
        groupings: Sequence[Grouping],
        raw: Callable[[UsedRows], Design],
        keys: Sequence[Hashable],
    ) -> None:
        self.groupings = groupings
        self.terms = [grouping.term for grouping in self.groupings]
        self.singletons = sample.singletons
        self._order = sorted(range(len(self.terms)), key=lambda effect: -self.groupings[effect].size)
        widest_first = [self.groupings[effect] for effect in self._order]
        key, store = meaning(sample.key, *widest_first), sample.store
        self._store, self._key = store, key
        self._solver: EffectSolver = self._keep(
            "solver", lambda: EffectSolver(sample.reduce(partial(Pairs.of, widest_first), Pairs.merged))
        )
        self.total_weight = float(self._solver.pairs.weights[0].sum())
        known = [store.find(("effects", key, own)) for own in keys]
        if fresh := [place for place, found in enumerate(known) if found is None]:
            sums, squares = zip(*sample.reduce(partial(_sums, raw, widest_first, fresh)), strict=True)
            means = [float(own[-1].sum()) / self.total_weight for own in sums]
            solved = self._solver.solve(sums, np.sqrt(squares).tolist())
            for place, found in zip(fresh, map(ColumnEffects, solved, means, squares), strict=True):
                known[place] = found
                store.put(("effects", key, keys[place]), known[place], dear=True)
        self.demeaner = Demeaner(widest_first, known, key)
        self.means = np.array([column.mean for column in known])
        self.lengths = np.sqrt([column.squares for column in known])
        self.rounding = self.lengths * (ROUNDING if len(self.terms) == 1 else ITERATED_ROUNDING)
        self.explained: Mask = np.zeros(len(keys) - 1, dtype=bool)  # the columns that the effects span

    def _keep(self, what: Hashable, make: Callable[[], Kept]) -> Kept:
        """For all models with these effects on these rows."""
        return self._store.keep((what, self._key), make, dear=True)

    def _place(self, effect: int) -> int:
        """From the formula's order to the solver's."""
        return self._order.index(effect)

    @property
    def levels(self) -> list[int]:
        """How many each effect has among the rows in use."""
        return [self._solver.pairs.used(self._place(effect)) for effect in range(len(self.terms))]

    @cached_property
    def rank(self) -> int:
        """The degrees of freedom that the effects take, the intercept's among them."""
        solver = self._solver
        if len(self.terms) > 2 and len(solver.weights) <= MOST_RANKED:
            return solver.pairs.used(0) + len(solver.root.T)
        return self.rank_of(range(len(self.terms)))

    def rank_of(self, effects: Sequence[int]) -> int:
        """Exact for two effects. For more, it may miss a redundancy that only three together have."""
        pairs, places = self._solver.pairs, sorted(map(self._place, effects))
        rank = 0
        for index, b in enumerate(places):
            components = [
                self._keep(("components", a, b), partial(pairs.components, a, b)) for a in places[:index]
            ]
            rank += pairs.used(b) - max(components, default=0)
        return rank

    @property
    def has_leverage(self) -> bool:
        return len(self._solver.weights) <= MOST_LEVELS

    @cached_property
    def _leverage(self) -> EffectLeverage:
        found: EffectLeverage = self._keep("leverage", partial(EffectLeverage.of, self._solver))
        return found

    def leverage(self, portable: bool = False) -> Callable[[Sequence[Indices]], Vector] | None:
        """From codes to a share of leverage at weight 1. Unless `portable`, it is set up on first use."""
        if not self.has_leverage:
            return None
        return self._leverage if portable else lambda codes: self._leverage(codes)

    def widest_first(self, located: Sequence[Indices]) -> list[Indices]:
        return [located[effect] for effect in self._order]

    @cached_property
    def known_levels(self) -> EffectLevels:
        pairs, places = self._solver.pairs, [self._place(effect) for effect in range(len(self.terms))]
        components = {
            (a, b): pairs.labels(places[a], places[b]) for a, b in combinations(range(len(places)), 2)
        }
        return EffectLevels(
            self.groupings, [pairs.weights[place] > 0 for place in places], self._order, components
        )

    def locate(self, values: Mapping[Node, Column]) -> list[Indices]:
        """The level of each effect in new rows, from its variables; -1 if the fit has not seen it."""
        return self.known_levels.locate(values)

    def values(self, working: Vector) -> list[Vector]:
        """For each effect, every level's part in the fit of the working response."""
        *columns, response = self.demeaner.columns
        found = []
        for place in map(self._place, range(len(self.terms))):
            explained = sum(b * column.values[place] for b, column in zip(working, columns, strict=True))
            found.append(response.values[place] - explained)
        return found


def _sums(
    raw: Callable[[UsedRows], Design], groupings: Sequence[Grouping], places: Sequence[int], rows: UsedRows
) -> list[tuple[list[Vector], float]]:
    """For these columns: the weighted sums by level of each effect, and the weighted sum of squares."""
    design, masses = raw(rows), rows.masses
    parts = dict(zip(design.dense_at.tolist(), design.dense, strict=True))
    codes = [rows.groups(grouping) for grouping in groupings]

    step = min(max(BLOCK, 4 * groupings[0].size), LONGEST_BLOCK)  # each step also goes over every level

    def sums(part: DenseColumn) -> tuple[list[Vector], float]:
        totals, squares = [np.zeros(grouping.size) for grouping in groupings], 0.0
        for some in runs(slice(0, rows.size), step):
            values = part[some]
            weighted = values if masses is None else values * masses[some]
            squares += float(np.dot(values, weighted))
            for total, own in zip(totals, codes, strict=True):
                add_by([total], own[some], [weighted])
        return totals, squares

    return on_all_cores([partial(sums, parts[place]) for place in places], rows.size)
