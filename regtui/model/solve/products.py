"""X′diag(w)X. Whatever an earlier model on the same rows worked out is reused; nothing is ever subtracted."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector
from regtui.model.design.matrix import Blocks, Coded, Design, add_by, product

SPARE_COLUMNS = 1000
SPARE_BYTES = 64 * 2**20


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
        return (
            len(self.places) > len(design.dense) + SPARE_COLUMNS
            or self.nbytes > SPARE_BYTES + 8 * design.width**2
        )

    def locate(self, keys: list[Hashable]) -> Indices:
        places = np.array([self.places.setdefault(key, len(self.places)) for key in keys], dtype=np.intp)
        if (more := len(self.places) - len(self.dense)) > 0:
            self.dense = np.pad(self.dense, (0, more), constant_values=np.nan)
        return places


def products(design: Design, root: Vector | None, known: Products | None = None) -> Matrix:
    """`root` is √w. `known` is completed with what had to be worked out."""
    keys: list[Hashable] = [part.key for part in design.dense] if known else list(range(len(design.dense_at)))
    known = known or Products()
    places = known.locate(keys)
    unknown = np.isnan(known.dense[np.ix_(places, places)])
    new = unknown.diagonal().copy()
    new |= unknown[:, ~new].any(axis=1)
    beside = [(a, i) for a in design.coded for i, key in enumerate(keys) if (a.key, key) not in known.tables]
    pairs = [(a, b) for i, a in enumerate(design.coded) for b in design.coded[: i + 1]]
    crossed = [(a, b) for a, b in pairs if (a.key, b.key) not in known.tables]
    if new.any() or beside or crossed:
        shares = design.sweep(
            lambda blocks: _sums(blocks, root, np.flatnonzero(new), len(keys), beside, crossed)
        )
        dense, *tables = (sum(pieces[1:], pieces[0]) for pieces in zip(*shares, strict=True))
        known.dense[np.ix_(places[new], places)] = dense
        known.dense[np.ix_(places, places[new])] = dense.T
        names = [(a.key, keys[i]) for a, i in beside] + [(a.key, b.key) for a, b in crossed]
        known.tables.update(zip(names, tables, strict=True))

    gram = np.zeros((design.width, design.width))
    gram[np.ix_(design.dense_at, design.dense_at)] = known.dense[np.ix_(places, places)]
    for a in design.coded:
        for key, at in zip(keys, design.dense_at, strict=True):
            gram[at, a.at] = gram[a.at, at] = known.tables[a.key, key][a.cells]
    for a, b in pairs:
        table = known.tables[a.key, b.key]
        if a is b:
            gram[a.at, a.at] = table[a.cells]
        else:
            table = table.reshape(a.size, b.size)[np.ix_(a.cells, b.cells)]
            gram[np.ix_(a.at, b.at)], gram[np.ix_(b.at, a.at)] = table, table.T
    return gram


def _sums(
    blocks: Blocks,
    root: Vector | None,
    new: Indices,
    columns: int,
    beside: list[tuple[Coded, int]],
    crossed: list[tuple[Coded, Coded]],
) -> list[Matrix]:
    """The new dense columns with all; coded parts with dense columns; coded parts with each other."""
    dense = np.zeros((len(new), columns))
    first = [np.zeros(a.size) for a, _ in beside]
    second = [np.zeros(a.size if a is b else a.size * b.size) for a, b in crossed]
    for rows, block in blocks:
        roots = None if root is None else root[rows]
        if roots is not None:
            block *= roots
        # np.dot, unlike @, lets go of the interpreter lock for a single product.
        dense += np.dot(block if len(new) == columns else block[new], block.T)
        values = {
            a: a.scaled(rows, roots)
            for a in {a for pair in (*beside, *crossed) for a in pair if isinstance(a, Coded)}
        }
        for total, (a, i) in zip(first, beside, strict=True):
            add_by(total, a.codes[rows], product(values[a], block[i]))
        for total, (a, b) in zip(second, crossed, strict=True):
            codes = a.codes[rows] if a is b else a.codes[rows] * b.size + b.codes[rows]
            add_by(total, codes, a.scaled(rows, product(roots, values[b])))
    return [dense, *first, *second]
