"""Sorting and searching a table of any length."""

import numpy as np

from regtui.data.columns import Categories, Indices, Mask, MixedColumn, Numbers
from regtui.formula.values import collation
from regtui.views.blocks import Cells, Table

MOST_COLLATED = 50_000  # beyond this many levels, plain case-blind order is near enough and ten times quicker


def _coded(cells: Cells) -> Categories | None:
    if isinstance(cells, Categories | MixedColumn):
        return cells if isinstance(cells, Categories) else cells.cells
    return None if isinstance(cells, Numbers | np.ndarray) else Categories(np.arange(len(cells)), cells)


def sorted_order(cells: Cells, descending: bool) -> Indices:
    """Missing values go last either way."""
    if isinstance(cells, MixedColumn):
        cells = cells.numbers
    if text := _coded(cells):
        levels = list(text.levels)
        ranks = np.arange(len(levels) + 1.0)
        if not text.ordered:
            key = collation if len(levels) <= MOST_COLLATED else str.casefold
            ranks[sorted(range(len(levels)), key=lambda code: key(levels[code]))] = np.arange(len(levels))
        ranks[-1] = np.nan
        values = ranks[text.codes]
    else:
        values = np.asarray(getattr(cells, "values", cells))
    return np.argsort(-values if descending else values, kind="stable" if len(values) < 200_000 else None)


def matches(table: Table, wanted: str) -> Mask:
    """Rows with text that contains `wanted`, whatever its case, or with a number that rounds to it."""
    found = np.zeros(len(next(iter(table.columns.values()))), dtype=bool)
    folded = wanted.casefold()
    for cells in table.columns.values():
        if text := _coded(cells):
            found |= np.array([*(folded in level.casefold() for level in text.levels), False])[text.codes]
        elif isinstance(cells, Numbers) and cells.kind != "number":
            values, codes = np.unique(np.floor(cells.values), return_inverse=True)
            shown = Numbers(values, cells.kind)
            found |= np.array([folded in shown.text(i).casefold() for i in range(len(values))])[codes]
        else:
            try:
                number = float(wanted.replace(",", ""))
            except ValueError:
                continue
            slack = 0.5 * 10.0 ** -len(wanted.partition(".")[2]) if "." in wanted else 0
            with np.errstate(invalid="ignore"):
                found |= np.abs(np.asarray(getattr(cells, "values", cells)) - number) <= slack
    return found
