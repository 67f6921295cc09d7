"""`tally:galton` is galton with each distinct row once, and a `count` of how often it occurs."""

import numpy as np

from regtui.data.columns import Column, MixedColumn, Numbers
from regtui.data.origin import Origin
from regtui.data.source import Source, source_of
from regtui.errors import UserError

TALLY = "tally:"


def tally(source: Source, origin: Origin) -> Source:
    if source.has("count"):
        raise UserError(f"{source.name} already has a column named count.")
    source.load(source.names)
    columns: dict[str, Column] = {name: source.column(name) for name in source.names}
    plain = (column.cells if isinstance(column, MixedColumn) else column for column in columns.values())
    keys = [column.values if isinstance(column, Numbers) else column.codes for column in plain]
    _, first, counts = np.unique(np.column_stack(keys), axis=0, return_index=True, return_counts=True)
    columns = {name: column.take(first) for name, column in columns.items()} | {
        "count": Numbers(counts.astype(float))
    }
    return source_of(columns, origin, TALLY + source.name)
