"""Parquet and Feather, of which only the columns asked for are read; and streams of Arrow batches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from regtui.data.content import MB, Content, Spool, parsing
from regtui.data.formats.arrow import ArrowPart, ArrowTable, StoredField, batch_rows
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.strings import Arrow, from_numpy
from regtui.data.text.cells import Cells
from regtui.data.text.census import kind_of

PART_ROWS = 500_000  # smaller row groups are read several at a time
UNNAMED_INDEX = "__index_level_"
LOOSE = b"regtui.loose"  # in a field's metadata: see `StoredField.loose`


@contextmanager
def _opened(content: Content) -> Iterator[Arrow]:
    with content.opened() as file:
        if content.path:
            with pa.OSFile(bytes(content.path)) as native:
                yield native
        else:
            yield file if content.spool else pa.BufferReader(content.data)


@dataclass(frozen=True)
class _StoredPart(ArrowPart):
    places: Sequence[int | range]  # of each field in the file, or the values of an index that is not stored
    groups: range  # Parquet's row groups, or Feather's batches

    def arrays(self, positions: Sequence[int], size: int) -> Iterator[list[Arrow]]:
        places = [self.places[position] for position in positions]
        stored = sorted(place for place in places if isinstance(place, int)) or [0]
        first = self.first
        for batch in self._batches(stored, min(size, self.rows)):
            rows, arrays = slice(first, first + len(batch)), dict(zip(stored, batch.columns, strict=True))
            yield [arrays[place] if isinstance(place, int) else _counting(place[rows]) for place in places]
            first = rows.stop

    def _batches(self, stored: list[int], size: int) -> Iterator[Arrow]:
        """Of the fields at these places in the file."""
        options = pa.ipc.IpcReadOptions(included_fields=stored, use_threads=False)
        with _opened(self.content) as file:
            reader = pa.ipc.open_file(file, options=options)
            for group in self.groups:
                batch = reader.get_batch(group)
                batch.validate(full=True)  # Arrow trusts a file's offsets, and a damaged one would crash us
                yield from (batch.slice(start, size) for start in range(0, len(batch), size))


def _counting(numbers: range) -> Arrow:
    return from_numpy(np.arange(numbers.start, numbers.stop, numbers.step, dtype=float))


@dataclass(frozen=True)
class _ParquetPart(_StoredPart):
    def _batches(self, stored: list[int], size: int) -> Iterator[Arrow]:
        from pyarrow.parquet import ParquetReader

        footer = _footer(self.content)
        leaves = [leaf for place in stored for leaf in footer.leaves[place]]
        # Text that the file keeps in a dictionary is never written out row by row.
        group = footer.metadata.row_group(self.groups[0])
        coded = [leaf for leaf in leaves if _is_coded(group.column(leaf))]
        with _opened(self.content) as file:
            reader = ParquetReader()
            # To read ahead, Arrow would start threads, and they would keep to this thread's cores for good.
            reader.open(
                file, metadata=footer.metadata, read_dictionary=coded, buffer_size=MB, pre_buffer=False
            )
            for batch in reader.iter_batches(size, self.groups, leaves, use_threads=False):
                batch.validate(full=True)
                yield batch

    def outline(self, position: int) -> Arrow | None:
        place, column, footer = self.places[position], self.fields[position], _footer(self.content)
        if isinstance(place, range) or len(footer.leaves[place]) != 1:
            return None
        groups = [footer.metadata.row_group(group) for group in self.groups]
        statistics = [group.column(footer.leaves[place][0]).statistics for group in groups]
        if not all(statistics) or sum(group.num_rows for group in groups) > self.rows:
            return None
        if sum(each.null_count or 0 for each in statistics) >= self.rows:
            return pa.nulls(1, column.type)
        if not all(each.has_min_max for each in statistics):
            return None
        ends = [end for each in statistics for end in (each.min_raw, each.max_raw)]
        if column.type == pa.int64():
            return pa.Array.from_buffers(
                pa.int64(), len(ends), [None, pa.py_buffer(np.array(ends, np.int64))]
            )
        if column.type in (pa.string(), pa.large_string()):
            # Between two words that start with letters lie only words.
            words = [end.decode(errors="replace") for end in ends]
            if all(word[:1].isascii() and word[:1].isalpha() and kind_of(word) == "word" for word in words):
                return Cells.of(words * 100).texts
        return None


def _is_coded(chunk: Any) -> bool:
    plain_text = chunk.physical_type == "BYTE_ARRAY" and "." not in chunk.path_in_schema
    return (
        plain_text
        and chunk.has_dictionary_page
        and chunk.total_uncompressed_size < 4 * chunk.num_values + MB // 16
    )


@dataclass(frozen=True)
class _Footer:
    metadata: Any
    schema: Arrow
    leaves: list[range]  # Parquet's own columns for each field, which are several if it is nested


@lru_cache(maxsize=8)
def _footer_on_disk(content: Content) -> _Footer:
    return _read_footer(content)


def _footer(content: Content) -> _Footer:
    return _footer_on_disk(content) if content.path else _read_footer(content)


def _read_footer(content: Content) -> _Footer:
    from pyarrow.parquet import ParquetReader

    with parsing(content.name, "Parquet"), _opened(content) as file:
        reader = ParquetReader()
        reader.open(file)
        ends = list(accumulate(map(_count_leaves, reader.schema_arrow.types), initial=0))
        return _Footer(reader.metadata, reader.schema_arrow, [range(*pair) for pair in pairwise(ends)])


def _count_leaves(kind: Arrow) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_count_leaves(kind.field(index).type) for index in range(kind.num_fields)) or 1


def read_parquet(content: Content, reading: Reading, origin: Origin) -> ArrowTable:
    footer = _footer(content)
    sizes = [footer.metadata.row_group(group).num_rows for group in range(footer.metadata.num_row_groups)]
    return _table(_ParquetPart, content, reading, origin, footer.schema, sizes)


def read_feather(content: Content, reading: Reading, origin: Origin) -> ArrowTable:
    with parsing(content.name, "Feather"), _opened(content) as file:
        schema = pa.ipc.open_file(file).schema
        first = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=[0], use_threads=False))
        sizes = [len(first.get_batch(group)) for group in range(first.num_record_batches)]
    return _table(_StoredPart, content, reading, origin, schema, sizes)


def _table(
    part: type[_StoredPart],
    content: Content,
    reading: Reading,
    origin: Origin,
    schema: Arrow,
    sizes: list[int],
) -> ArrowTable:
    with parsing(content.name, reading.format):
        fields, places = _fields(schema, sum(sizes))
    parts, first, start, rows = [], 0, 0, 0
    for group, size in enumerate(sizes):
        rows += size
        if rows >= PART_ROWS or group == len(sizes) - 1:
            groups = range(start, group + 1)
            parts.append(part(content, reading.format, fields, origin, first, rows, places, groups))
            first, start, rows = first + rows, group + 1, 0
    return ArrowTable(fields, parts, reading)


def _fields(schema: Arrow, rows: int) -> tuple[list[StoredField], list[int | range]]:
    """As with a DataFrame, pandas' index comes first, unless it is only the numbers that a filter left."""
    names, index = schema.names, (schema.pandas_metadata or {}).get("index_columns", [])
    columns: list[tuple[StoredField, int | range]] = []
    for level in index:
        # A RangeIndex is not stored, but only described. A tool that drops rows may leave that outdated.
        if isinstance(level, dict) and level.get("name") is not None and str(level["name"]) not in names:
            numbers = range(level["start"], level["stop"], level["step"])
            if len(numbers) == rows:
                columns.append((StoredField(str(level["name"]), pa.float64()), numbers))
    for place, stored in sorted(enumerate(schema), key=lambda pair: pair[1].name not in index):
        unnamed = stored.name in index and stored.name.startswith(UNNAMED_INDEX)
        if not (unnamed and pa.types.is_integer(stored.type)):
            marks = stored.metadata or {}
            loose = LOOSE in marks
            # The levels of Polars' Categorical, unlike its Enum's, are in whatever order it met them.
            unordered = any(mark.startswith(b"_PL_CATEGORICAL") for mark in marks)
            kind = pa.large_string() if unordered else stored.type
            columns.append((StoredField("" if unnamed else stored.name, kind, loose=loose), place))
    return [column for column, _ in columns], [place for _, place in columns]


def spooled(name: str, schema: Arrow, batches: Iterable[Arrow], most: int | None = None) -> Content:
    """Batches that can be read only once, kept as a Feather file. Reading stops after `most` rows."""

    def pieces() -> Iterator[bytes]:
        sink, rows = BytesIO(), 0
        known: dict[int, Arrow] = {}
        options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
        with pa.ipc.new_file(sink, schema, options=options) as writer:
            for batch in batches:
                for start in range(0, len(batch), size):
                    writer.write_batch(_on_known_levels(batch.slice(start, size), known))
                    yield sink.getvalue()
                    sink.seek(0)
                    sink.truncate()
                rows += len(batch)
                if most is not None and rows >= most:
                    break
        yield sink.getvalue()

    size = batch_rows(max(1, len(schema)))
    return Spool().keep(name, pieces())


def _on_known_levels(batch: Arrow, known: dict[int, Arrow]) -> Arrow:
    """In a Feather file, a column's dictionary may grow from batch to batch, but not change."""
    for place, array in enumerate(batch.columns):
        if pa.types.is_dictionary(array.type):
            earlier = pa.DictionaryArray.from_arrays(array.indices[:0], known.get(place, array.dictionary))
            array = pa.chunked_array([earlier.cast(array.type), array]).unify_dictionaries().chunk(1)
            known[place] = array.dictionary
            batch = batch.set_column(place, batch.field(place), array)
    return batch
