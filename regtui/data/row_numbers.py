"""Columns that hold only the numbers that the rows had in some earlier table.

pandas and R write them under an empty name. The reader drops them if they count 0, 1, 2 down the first
column. After a filter or a sort they do not, and may tell where a row came from, so they are kept.
"""

import re
from collections.abc import Callable

import numpy as np

from regtui.data.columns import Column, Numbers, Vector
from regtui.data.source import Source
from regtui.data.table import HEAD_ROWS

# What pandas and readr call a first column that has no name, and then write if the table is saved again.
STAND_IN = re.compile(r"Unnamed: 0(\.\d+)*|\.\.\.1")
# R's `read.csv` calls it this, but so do people call a real column.
R_STAND_IN = re.compile(r"X(\.\d+)?")

FirstRows = Callable[[str], Column]  # gives the top of a column


def row_number_columns(source: Source, first_rows: FirstRows) -> list[str]:
    """Where no column has a name, the lack of one says nothing."""
    written = source.table.names_in_file
    if not any(name and not re.fullmatch(r"(Unnamed: |\.\.\.)\d+", name) for name in written):
        return []
    found = []
    for position, name in enumerate(source.names):
        was_first = STAND_IN.fullmatch(written[position]) or (position == 0 and not written[position])
        if was_first or not written[position]:
            numbers = _top_numbers(source, first_rows(name))
            if len(numbers) and (was_first or _rises(numbers)):
                found.append(name)
    return found


def seems_to_count_rows(source: Source, first_rows: FirstRows, name: str) -> bool:
    """For a column with a name of its own, such as `id`, which may as well be meant as a trend."""
    numbers = _top_numbers(source, first_rows(name))
    if not _rises(numbers):
        return False
    return bool(R_STAND_IN.fullmatch(name) or (numbers[0] <= 1 and (np.diff(numbers) == 1).all()))


def _top_numbers(source: Source, column: Column) -> Vector:
    """Empty unless they could number rows. A row of units, or one added by hand, has no number."""
    copies = len(source.origin.stack) or 1
    top = column.take(slice(0, HEAD_ROWS * copies, copies))
    if isinstance(top, Numbers) and top.kind == "number":
        known = Numbers(top.values[~top.missing()])
        if len(known) and known.whole and known.ends[0] >= 0:
            return known.values
    return np.empty(0)


def _rises(numbers: Vector) -> bool:
    return len(numbers) > 2 and bool((np.diff(numbers) > 0).all())
