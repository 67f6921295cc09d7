"""Arrow's parser of delimited text, and the leading zeros that it would drop from a number."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regtui.data.columns import Indices
from regtui.data.strings import Arrow, Bytes, system_pool

SPACE, ZERO = b" 0"


def parse(text: bytes, delimiter: str, width: int, types: Mapping[int, Arrow], decimal: str) -> list[Arrow]:
    """An array for each field in `types`. Only a bare NA or an empty field is null. Text is left as bytes."""
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(
            column_names=list(map(str, range(width))), use_threads=False, block_size=len(text) + 1
        ),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        csv.ConvertOptions(
            column_types={str(field): kind for field, kind in types.items()},
            include_columns=list(map(str, types)),
            null_values=["", "NA"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            decimal_point=decimal,
            check_utf8=False,
        ),
        memory_pool=system_pool(),
    )
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
    ]


def leading_zeros(text: bytes, delimiter: str) -> Indices:
    """Where a field may start with a zero that another digit follows."""
    data: Bytes = np.frombuffer(text, np.uint8)
    # Spaces, quotes and line ends all come before '#'.
    starts = (data[:-2] == ord(delimiter)) | (data[:-2] < ord("#"))
    found = np.flatnonzero(starts & (data[1:-1] == ZERO) & (data[2:] - ZERO < 10)) + 1
    # The hour of a time stamp follows a space, and starts no field.
    found = found[(data[found - 1] != SPACE) | (data[found - 2] - ZERO >= 10) | (found == 1)]
    return np.append(0, found) if text[:1] == b"0" and text[1:2].isdigit() else found
