"""From Arrow arrays to columns.

pyarrow imports pandas in most of its conversions, so arrays cross to numpy as buffers.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from regtui.data.columns import Categories, Numbers, Vector, code_type
from regtui.data.origin import Origin
from regtui.data.strings import FEW, Arrow, Levels, in_arrow, nulls_of, values_of
from regtui.data.text.cells import Cells
from regtui.data.text.encoding import decode_each
from regtui.data.text.inference import prepared
from regtui.data.text.numbers import written
from regtui.errors import UserError

DAY = 86_400
EXACT = 2**53  # whole numbers from here up are rounded in a float
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
INTERVAL: Any = np.dtype([("months", np.int32), ("days", np.int32), ("ns", np.int64)])
DAYS_IN_MONTH = 30  # of an interval, as in DuckDB and PostgreSQL


def numbers_of(array: Arrow) -> Numbers:
    """From numbers, logicals, dates or lengths of time."""
    types, kind = pa.types, array.type
    if types.is_decimal(kind):
        return numbers_of(array.cast(pa.string()).cast(pa.float64()))  # a direct cast can miss the last digit
    if types.is_boolean(kind):
        return Numbers(_floats(array.cast(pa.int8()), np.int8), "logical")
    if types.is_integer(kind) or types.is_floating(kind):
        letter = "f" if types.is_floating(kind) else "u" if types.is_unsigned_integer(kind) else "i"
        values = _floats(array, np.dtype(f"{letter}{kind.byte_width}").type)
        return Numbers(values, coarse=letter == "f" and kind.byte_width < 8 and has_fractions(values))
    if types.is_interval(kind):
        spans = values_of(array, INTERVAL)
        days = DAYS_IN_MONTH * spans["months"] + spans["days"] + spans["ns"] / (DAY * PER_SECOND["ns"])
        return Numbers(np.where(nulls_of(array), np.nan, days), unit="days")
    ticks = _floats(array, np.int64 if kind.byte_width == 8 else np.int32)
    if types.is_date(kind):
        return Numbers(ticks / (1000 * DAY) if types.is_date64(kind) else ticks, "date")
    if types.is_time(kind):
        return Numbers(ticks / PER_SECOND[kind.unit], unit="seconds")
    per_day = PER_SECOND[kind.unit] * DAY
    if types.is_duration(kind):
        return Numbers(ticks / per_day, unit="days")
    if not kind.tz:
        return Numbers(ticks / per_day, "date")
    from pyarrow.compute import local_timestamp

    ahead = values_of(local_timestamp(array), np.int64) - values_of(array, np.int64)
    return Numbers(
        ticks / per_day, "date", offset=np.where(nulls_of(array), 0, ahead / per_day), zone=kind.tz
    )


def has_fractions(values: Vector) -> bool:
    return bool((np.trunc(values) < values).any() or (np.trunc(values) > values).any())


def _floats(array: Arrow, dtype: type[np.generic]) -> Vector:
    """Doubles with no null among them are not copied."""
    values = values_of(array, dtype).astype(float, copy=bool(array.null_count))
    if array.null_count:
        values[nulls_of(array)] = np.nan
    return values


def cells_of(array: Arrow, name: str, origin: Origin) -> Cells:
    """Any array as text."""
    if not pa.types.is_dictionary(array.type):
        if _is_bytes(array.type):  # only the distinct values are decoded
            return cells_of(array.cast(pa.large_binary()).dictionary_encode(), name, origin)
        return Cells.from_arrow(_texts(array, name, origin))
    return Cells(_texts(array.dictionary, name, origin), _codes(array))


def as_written(cells: Cells, na: tuple[str, ...]) -> Categories:
    """The texts are tidied without a look at the rows, whose codes then usually stand as they are."""
    texts = prepared(Cells(cells.texts, np.arange(len(cells.texts))), na).categories()
    if np.array_equal(texts.codes, np.arange(len(texts))):
        return Categories(cells.codes, texts.levels)
    return Categories(cells.by_row(texts.codes, -1), texts.levels)


def _codes(array: Arrow) -> Any:
    codes = values_of(array.indices, np.dtype(str(array.type.index_type)).type)
    codes = codes.astype(code_type(len(array.dictionary)))
    return np.where(nulls_of(array), -1, codes) if array.null_count else codes


def _is_bytes(kind: Arrow) -> bool:
    return bool(re.match(r"(large_|fixed_size_)?binary", str(kind)))


def _texts(array: Arrow, name: str, origin: Origin) -> Arrow:
    """As large strings."""
    if pa.types.is_large_string(array.type):
        return array
    if pa.types.is_string(array.type) and len(array):  # by hand, since `cast` is slow to import
        valid, ends, data = array.buffers()
        wide = pa.py_buffer(np.frombuffer(ends, np.int32, array.offset + len(array) + 1).astype(np.int64))
        return pa.Array.from_buffers(pa.large_string(), len(array), [valid, wide, data], offset=array.offset)
    if pa.types.is_string_view(array.type) or pa.types.is_integer(array.type):
        return array.cast(pa.large_string())
    values = array.to_pylist()
    if _is_bytes(array.type):
        filled = list(filter(None, values))
        try:
            decoded = iter(decode_each(filled, name, origin.encoding))
        except UserError:
            if origin.encoding:
                raise
            decoded = map(bytes.hex, filled)  # a hash or a UUID, and no text at all
        return in_arrow([next(decoded) if value else None for value in values])
    return in_arrow([None if value is None else written(value, origin.decimal or ".") for value in values])


def categories_of(array: Arrow, name: str) -> Categories:
    if pa.types.is_floating(array.type.value_type):
        levels: Sequence[str] = [str(value).removesuffix(".0") for value in array.dictionary.to_pylist()]
    else:
        texts = _texts(array.dictionary, name, Origin(name))
        levels = Levels(texts) if len(texts) > FEW else texts.to_pylist()
    if not array.dictionary.null_count:
        return Categories(_codes(array), levels, ordered=True)
    return categories_of(array.dictionary_decode().dictionary_encode(), name)


def labelled(values: Vector, labels: Mapping[float, str]) -> Categories:
    """In the order of the numbers. Those that share a label stay apart, as they do in Stata and SPSS."""
    numbers = np.array(sorted(labels), float)
    names = [labels[number].strip() for number in numbers.tolist()]
    shared = {name for name, uses in Counter(names).items() if uses > 1 or not name}
    levels = [
        f"{name} ({number:.15g})".strip() if name in shared else name
        for name, number in zip(names, numbers, strict=True)
    ]
    codes = np.where(np.isnan(values), -1, np.searchsorted(numbers, values))
    return Categories(codes.astype(code_type(len(levels))), levels, True, numbers)
