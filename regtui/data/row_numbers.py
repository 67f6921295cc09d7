"""Columns that hold only the numbers that the rows had in some earlier table.

pandas and R write them under an empty name. The reader drops them if they count 0, 1, 2 down the first
column. After a filter or a sort they do not, and may tell where a row came from, so they are kept.
"""

import re
from collections.abc import Callable

import numpy as np

from regtui.data.columns import Column, Numbers
from regtui.data.source import Source
from regtui.data.table import HEAD_ROWS

# What pandas and readr call a first column that has no name, and then write if the table is saved again.
STAND_IN = re.compile(r"Unnamed: 0(\.\d+)*|\.\.\.1")


def row_number_columns(source: Source, first_rows: Callable[[str], Column]) -> list[str]:
    """`first_rows` gives the top of a column. Where no column has a name, the lack of one says nothing."""
    written = source.table.names
    if not any(name and not re.fullmatch(r"(Unnamed: |\.\.\.)\d+", name) for name in written):
        return []
    found = []
    for position, name in enumerate(source.names):
        was_first = STAND_IN.fullmatch(written[position]) or (position == 0 and not written[position])
        if was_first or not written[position]:
            top = first_rows(name).take(slice(HEAD_ROWS))
            if isinstance(top, Numbers) and _could_number_rows(top, must_rise=not was_first):
                found.append(name)
    return found


def _could_number_rows(top: Numbers, must_rise: bool) -> bool:
    """A row of units, or one added by hand, has no number."""
    known = Numbers(top.values[~top.missing()])
    if top.kind != "number" or not len(known) or not known.whole or known.ends[0] < 0:
        return False
    return not must_rise or (len(known) > 2 and bool((np.diff(known.values) > 0).all()))
