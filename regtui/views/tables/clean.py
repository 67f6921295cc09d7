"""The table as it was read, for programs that could not read the file."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers
from regtui.data.formats.arrays import DAY
from regtui.data.strings import numbered_texts
from regtui.engine.profiles import ColumnHolder
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, streamed
from regtui.views.registry import Options


def clean(analysis: Analysis, options: Options) -> list[Block]:
    """With any named columns, and without the rows that are filtered out or excluded."""
    selection, names = analysis.selection, analysis.source.names
    if not len(selection):
        raise selection.emptiness()
    return [streamed(lambda: selection.stream(partial(_plain_columns, names), names))]


def _plain_columns(names: Sequence[str], rows: ColumnHolder) -> dict[str, Column]:
    return {name: _plain(rows.column(name)) for name in names}


def _plain(column: Column) -> Column:
    if isinstance(column, MixedColumn):
        if not column.doubts.any():
            return _plain(column.numbers)
        return _with_strays(column)
    return _times(column) if isinstance(column, Numbers) and column.kind == "date" else column


def _with_strays(column: MixedColumn) -> Categories:
    """Good cells are written plainly, and stray ones as they were."""
    numbers = column.numbers
    good = _times(numbers) if numbers.kind == "date" else numbers
    cells = []
    for row, (doubt, missing) in enumerate(zip(column.doubts, numbers.missing(), strict=True)):
        if doubt or missing:
            cells.append(column.text(row) if doubt else None)
        elif numbers.kind == "number":
            cells.append(repr(float(numbers.values[row])).removesuffix(".0"))
        else:
            cells.append(good.text(row))
    codes, levels = numbered_texts(cells)
    return Categories(codes, levels)


def _times(column: Numbers) -> Column:
    """With the zone and the fractions of a second, which other tables leave out."""
    missing = column.missing()
    microseconds = np.rint(np.where(missing, 0, column.local()) * DAY * 1e6).astype(np.int64)
    if column.offset is None and not (microseconds % 10**6).any():
        return column
    texts = np.datetime_as_string(microseconds.astype("datetime64[us]"))
    texts = np.strings.rstrip(np.strings.rstrip(texts, "0"), ".")
    if column.offset is not None:
        minutes, places = np.unique(np.rint(np.nan_to_num(column.offset) * DAY / 60), return_inverse=True)
        zones = [
            f"{'-' if ahead < 0 else '+'}{abs(ahead) // 60:02.0f}:{abs(ahead) % 60:02.0f}"
            for ahead in minutes
        ]
        texts = np.strings.add(texts, np.array(zones, str)[places])
    levels, codes = np.unique(texts, return_inverse=True)
    return Categories(np.where(missing, -1, codes), levels.tolist())
