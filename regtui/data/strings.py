"""Many strings, held in Arrow's memory and worked on all at once.

pyarrow imports pandas in most of its conversions, so arrays cross between it and numpy as buffers.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Arrow: TypeAlias = Any
Bytes: TypeAlias = NDArray[np.uint8]
Places: TypeAlias = NDArray[np.signedinteger]

FEW = 20_000  # a Python loop over this many texts is quicker than importing pyarrow.compute


class Levels(Sequence[str]):
    """Many strings left in Arrow's memory, so that a column of identifiers costs no Python objects."""

    def __init__(self, array: Arrow):
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].to_pylist() if isinstance(index, slice) else self.array[int(index)].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), FEW):
            yield from self[start : start + FEW]

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        return list(self).index(value, start, len(self) if stop is None else stop)


def system_pool() -> Any:
    """For passing work. Arrow's own pool would keep what it frees, out of numpy's reach."""
    return pa.system_memory_pool()


def picked(texts: Sequence[str], places: Places) -> list[str]:
    """The texts at these places, none of which is negative."""
    if not isinstance(texts, Levels):
        return [texts[place] for place in places.tolist()]
    return list(texts.array.take(from_numpy(places)).to_pylist())


def pooled(lists: Sequence[Sequence[str]]) -> tuple[list[Places], Sequence[str]]:
    """Where the texts of each list stand among the distinct ones of them all, and those."""
    if any(isinstance(texts, Levels) for texts in lists):
        places, distinct = distinct_texts(pa.concat_arrays(list(map(in_arrow, lists)), system_pool()))
    else:
        places, distinct = numbered_texts(chain.from_iterable(lists))
    return np.split(places, list(accumulate(map(len, lists[:-1])))), distinct


def values_of(array: Arrow, dtype: type[np.generic]) -> NDArray[Any]:
    """A view of a fixed-width array, with anything at all in its null slots."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset : array.offset + len(array)]


def from_numpy(values: NDArray[Any], nulls: NDArray[np.bool_] | None = None) -> Arrow:
    """Numbers or truths."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    buffers = [_validity(nulls), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _validity(nulls: NDArray[np.bool_] | None) -> Any:
    return None if nulls is None else pa.py_buffer(np.packbits(~nulls, bitorder="little"))


def nulls_of(array: Arrow) -> NDArray[np.bool_]:
    if not array.null_count:
        return np.zeros(len(array), bool)
    valid = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return np.logical_not(valid[array.offset : array.offset + len(array)])


def bytes_of(texts: Arrow) -> tuple[Bytes, Places]:
    _, ends, data = texts.buffers()
    offsets = np.frombuffer(ends, np.int64, len(texts) + 1, texts.offset * 8)
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def from_bytes(data: Bytes | bytes, offsets: Places, nulls: NDArray[np.bool_] | None = None) -> Arrow:
    buffers = [_validity(nulls), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def from_encoded(texts: Sequence[bytes | None]) -> Arrow:
    nulls = np.array([text is None for text in texts], bool) if None in texts else None
    filled = [text or b"" for text in texts]
    return from_bytes(b"".join(filled), np.cumsum([0, *map(len, filled)], dtype=np.int64), nulls)


def in_arrow(texts: Sequence[str | None]) -> Arrow:
    if isinstance(texts, Levels):
        return texts.array
    return from_encoded([None if text is None else text.encode(errors="replace") for text in texts])


def distinct_texts(texts: Arrow, omitted: NDArray[np.bool_] | None = None) -> tuple[Places, Sequence[str]]:
    """Each text's place among the distinct ones, or -1 if it is omitted."""
    texts = from_bytes(*bytes_of(texts), omitted)
    if len(texts) <= FEW:
        return numbered_texts(texts.to_pylist())
    from pyarrow import compute

    coded = compute.dictionary_encode(texts, memory_pool=system_pool())
    levels = Levels(coded.dictionary)
    numbering = np.where(nulls_of(coded), -1, values_of(coded.indices, np.int32))
    return numbering, levels if len(levels) > FEW else list(levels)


def numbered_texts(texts: Iterable[str | None]) -> tuple[Places, list[str]]:
    """Each text's place among the distinct ones, or -1 for None, and those."""
    places: dict[str, int] = {}
    codes = [-1 if text is None else places.setdefault(text, len(places)) for text in texts]
    return np.array(codes, np.int32), list(places)
