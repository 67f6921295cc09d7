"""Every row of a table as text, a slice at a time, so that memory stays flat however long it is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regtui.data.columns import Column, joined
from regtui.render.cells import Format, cells_at, length_of
from regtui.render.row_style import RowStyle
from regtui.views.blocks import Cells, Columns, Table

LONG = 2_000  # a table with more rows is laid out from only some of them
SLICE = 500_000  # cells
ARROW_FROM = 20_000  # cells; with fewer, importing pyarrow's kernels costs more than it saves
FEWEST_ROWS = 100  # with fewer, calling a kernel for each column costs more than it saves


def measurable(table: Table) -> Table:
    """With enough rows in `columns` to lay it out, however small its batches. A short one has them all."""
    if table.batches is None or length_of(table) > LONG:
        return table
    gathered: list[Columns] = []
    length, complete = 0, True
    for batch in table.batches():
        gathered.append(batch)
        length += len(next(iter(batch.values())))
        if length > LONG:
            complete = False
            break
    if not gathered:
        return replace(table, batches=None)
    columns = {name: _end_to_end([batch[name] for batch in gathered]) for name in table.columns}
    return replace(table, columns=columns, batches=None if complete else table.batches)


def _end_to_end(parts: list[Any]) -> Cells:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    if isinstance(parts[0], Column):
        return joined(parts)
    return [text for part in parts for text in part]


def slices(table: Table, names: Sequence[str]) -> Iterator[list[Cells]]:
    """These columns, for some rows at a time. No slice is empty."""
    if not names:
        return
    step = max(1, SLICE // len(names))
    for batch in table.every_batch():
        for start in range(0, len(batch[names[0]]), step):
            yield [cells_at(batch[name], slice(start, start + step)) for name in names]


def is_large(columns: Sequence[Cells]) -> bool:
    return len(columns[0]) >= FEWEST_ROWS and len(columns) * len(columns[0]) >= ARROW_FROM


def styled_rows(table: Table, formats: Mapping[str, Format], style: RowStyle) -> Iterator[str]:
    """Chunks of whole rows, with the columns that `formats` names."""
    forms = list(formats.values())
    for columns in slices(table, list(formats)):
        if is_large(columns):
            from regtui.render import bulk

            yield bulk.styled(columns, forms, style)
        else:
            yield "".join(map(style.row, written_rows(columns, forms)))


def written_rows(columns: Sequence[Cells], forms: Iterable[Format]) -> list[list[str]]:
    by_column = [form.texts(cells) for form, cells in zip(forms, columns, strict=True)]
    return list(map(list, zip(*by_column, strict=True)))
