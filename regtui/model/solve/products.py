"""X′diag(w)X. In memory, the sums are kept for each section of the rows, and nothing is ever subtracted.

A new column then costs only its own products, and an excluded row only those of its section.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector, union
from regtui.formula.learning import learners
from regtui.model.design.matrix import Design
from regtui.model.design.parts import Coded, add_by, ones
from regtui.model.design.rows.used_rows import UsedRows, fingerprint
from regtui.model.design.tiles import squared
from regtui.work import LONG, runs, spread

SECTIONS = 4  # more would make excluding a row quicker, and adding a column slower
MOST_SECTION_CELLS = 2**19  # a wider model keeps its products whole
ONE_COLUMN_ROWS = 2**17  # in a block, when a single column is added
SPARE_COLUMNS = 1000
SPARE_BYTES = 8 * 2**20


@dataclass
class Products:
    """What is known on one set of rows and weights. NaN in `dense` is a pair not yet multiplied."""

    places: dict[Hashable, int] = field(default_factory=dict)
    dense: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    tables: dict[tuple[Hashable, Hashable], Vector] = field(default_factory=dict)  # sums by code

    @property
    def nbytes(self) -> int:
        return self.dense.nbytes + sum(table.nbytes + 200 for table in self.tables.values())

    def outgrown(self, design: Design) -> bool:
        too_many = len(self.places) > len(design.dense) + SPARE_COLUMNS
        return too_many or self.nbytes > SPARE_BYTES + 16 * design.width**2

    def complete(self, design: Design, rows: slice, root: Vector | None) -> list[Matrix]:
        """The design's products on these rows: of the dense columns, then the tables of `_table_pairs`."""
        keys = [part.key for part in design.dense]
        places = np.array([self.places.setdefault(key, len(self.places)) for key in keys], dtype=np.intp)
        if more := len(self.places) - len(self.dense):
            self.dense = np.pad(self.dense, (0, more), constant_values=np.nan)
        unknown = np.isnan(self.dense[np.ix_(places, places)])
        new = np.flatnonzero(unknown.diagonal() | unknown[:, ~unknown.diagonal()].any(axis=1))
        beside, crossed = _table_pairs(design)
        names = [(a.key, keys[i]) for a, i in beside] + [(a.key, b.key) for a, b in crossed]
        beside = [(a, i) for a, i in beside if (a.key, keys[i]) not in self.tables]
        crossed = [(a, b) for a, b in crossed if (a.key, b.key) not in self.tables]
        if len(new) or beside or crossed:
            one_more = len(new) == 1 and not crossed and all(i == new[0] for _, i in beside)
            with np.errstate(all="ignore"):
                if one_more:
                    dense, *tables = _sums_with_one(design, rows, root, new[0], [a for a, _ in beside])
                else:
                    dense, *tables = _sums(design, rows, root, new, beside, crossed)
            self.dense[np.ix_(places[new], places)] = dense
            self.dense[np.ix_(places, places[new])] = dense.T
            fresh = [(a.key, keys[i]) for a, i in beside] + [(a.key, b.key) for a, b in crossed]
            self.tables.update(zip(fresh, tables, strict=True))
        return [self.dense[np.ix_(places, places)], *(self.tables[name] for name in names)]


def products(design: Design, root: Vector | None) -> Matrix:
    """`root` is √w."""
    beside, crossed = _table_pairs(design)

    def sums(rows: slice) -> list[Matrix]:
        with np.errstate(all="ignore"):
            return _sums(design, rows, root, np.arange(len(design.dense_at)), beside, crossed)

    return _assembled(design, spread(sums, design.shares()))


def kept_products(design: Design, rows: UsedRows) -> Matrix:
    """With the rows' own weights. For data in memory, whatever an earlier model worked out is reused."""
    store, root = rows.store, rows.root_masses
    if store is None or len(design.dense) > SPARE_COLUMNS * 2:
        return products(design, root)
    sections = _sections(design, rows)
    kept = [store.find(key) for key in sections]
    kept = [Products() if known is None or known.outgrown(design) else known for known in kept]
    work = list(zip(kept, sections.values(), strict=True))
    shares = spread(lambda job: job[0].complete(design, job[1], root), work)
    for key, known in zip(sections, kept, strict=True):
        store.put(key, known, known.nbytes, dear=True)
    return _assembled(design, shares)


def _sections(design: Design, rows: UsedRows) -> dict[Hashable, slice]:
    """Runs of the rows, by keys that change only when the run's own rows or weights do."""
    recipe, selected = rows.recipe, rows.selected
    cells = (len(design.dense) + sum(part.size for part in design.coded)) * len(design.dense)
    cells += sum(a.size * b.size for a, b in _table_pairs(design)[1] if a is not b)
    weights = filter(None, [recipe.weighting, recipe.counting])
    if rows.size < LONG or cells > MOST_SECTION_CELLS or learners(weights):
        return {("products", rows.key): slice(0, rows.size)}
    passing, length = selected.passing.places, len(selected.batch)
    starts = np.arange(SECTIONS) * (length if passing is None else len(passing)) // SECTIONS
    edges = np.append(starts if passing is None else passing[starts], length)
    left_out = union(recipe.filter.excluded, selected.positions_at(rows.dropped))
    gaps = np.split(left_out, np.searchsorted(left_out, edges[1:-1]))
    shared = ("products", selected.filter_key, recipe.filter.rule, recipe.weighting)
    sections = pairwise(rows.places_from(edges).tolist())
    return {
        (shared, index, fingerprint(gap)): slice(*run)
        for index, (gap, run) in enumerate(zip(gaps, sections, strict=True))
    }


def _table_pairs(design: Design) -> tuple[list[tuple[Coded, int]], list[tuple[Coded, Coded]]]:
    """Each coded part with each dense column, and with each coded part up to itself."""
    beside = [(a, i) for a in design.coded for i in range(len(design.dense_at))]
    return beside, [(a, b) for i, a in enumerate(design.coded) for b in design.coded[: i + 1]]


def _assembled(design: Design, shares: Sequence[list[Matrix]]) -> Matrix:
    dense, *tables = (sum(pieces[1:], pieces[0]) for pieces in zip(*shares, strict=True))
    if np.array_equal(design.dense_at, np.arange(design.width)):
        return np.asarray(dense)
    gram = np.zeros((design.width, design.width))
    gram[np.ix_(design.dense_at, design.dense_at)] = dense
    beside, crossed = _table_pairs(design)
    for (a, i), table in zip(beside, tables, strict=False):
        gram[design.dense_at[i], a.at] = gram[a.at, design.dense_at[i]] = table[a.cells]
    for (a, b), table in zip(crossed, tables[len(beside) :], strict=True):
        if a is b:
            gram[a.at, a.at] = table[a.cells]
        else:
            block = table.reshape(a.size, b.size)[np.ix_(a.cells, b.cells)]
            gram[np.ix_(a.at, b.at)], gram[np.ix_(b.at, a.at)] = block, block.T
    return gram


def _sums(
    design: Design,
    within: slice,
    root: Vector | None,
    new: Indices,
    beside: list[tuple[Coded, int]],
    crossed: list[tuple[Coded, Coded]],
) -> list[Matrix]:
    """The new dense columns with all; coded parts with dense columns; coded parts with each other."""
    columns = len(design.dense_at)
    dense = np.zeros((len(new), columns))
    first = [np.zeros(a.size) for a, _ in beside]
    second = [np.zeros(a.size if a is b else a.size * b.size) for a, b in crossed]
    coded = {part for pair in (*beside, *crossed) for part in pair if isinstance(part, Coded)}
    for rows, block in design.blocks(within):
        roots = None if root is None else root[rows]
        if roots is not None:
            block *= roots
        dense += squared(block) if len(new) == columns else np.dot(block[new], block.T)
        values = {a: a.scaled(rows, roots) for a in coded}
        codes = {a: a.codes_in(rows) for a in coded}
        for a in coded:
            wanted = [(total, block[i]) for total, (part, i) in zip(first, beside, strict=True) if part is a]
            add_by([total for total, _ in wanted], codes[a], (line for _, line in wanted), values[a])
        for total, (a, b) in zip(second, crossed, strict=True):
            cells = codes[a] if a is b else codes[a] * b.size + codes[b]
            entries = values[b]
            add_by([total], cells, [ones(len(cells)) if entries is None else entries], values[a])
    return [dense, *first, *second]


def _sums_with_one(
    design: Design, within: slice, root: Vector | None, new: int, coded: list[Coded]
) -> list[Matrix]:
    """The same for one new column, which is not worth loading the others into a block for."""
    others = Design(design.dense, design.rows, design.width).with_factors_coded()
    factors = [*others.coded, *coded]
    sums, tables = np.zeros(design.width), [np.zeros(a.size) for a in factors]
    for rows in runs(within, ONE_COLUMN_ROWS):
        line = design.dense[new][rows] if root is None else design.dense[new][rows] * root[rows] ** 2
        sums[others.dense_at] += [np.dot(other, line) for other in others.lines(rows)]
        for table, a in zip(tables, factors, strict=True):
            add_by([table], a.codes_in(rows), [line], a.scaled(rows, None))
    for table, a in zip(tables, others.coded, strict=False):
        sums[a.at] = table[a.cells]
    return [sums[None, design.dense_at], *tables[len(others.coded) :]]
