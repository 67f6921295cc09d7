"""Formats that store their types: Parquet, Feather, Stata, JSON and JSON Lines."""

import io
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from regtui.data.columns import Categories
from regtui.data.content import Content, ensure_room, misencoded, parsing
from regtui.data.formats.frames import Frame, name_of, series_head, typed_series
from regtui.data.reading import Reading
from regtui.data.table import HEAD_ROWS, Table, Typed
from regtui.data.text.cells import Arrow, Habits
from regtui.errors import UserError, listing

JSON_GROWTH = 10  # Python's objects against the text they came from
_BETWEEN = re.compile(r"(?:\s|(?:```|//|#).*)*+")  # comments and code fences around the values


class Columnar(Table):
    """Parquet and Feather, of which only the columns asked for are read."""

    def __init__(self, content: Content, reading: Reading, decimal: str):
        self._content, self.reading, self._habits = content, reading, Habits(decimal, forced=bool(decimal))
        with parsing(content.name, reading.format), self._opened() as file:
            schema, self._rows = self._outline(file)
            index = [
                name
                for name in (schema.pandas_metadata or {}).get("index_columns", [])
                if name in schema.names
            ]
        unnamed = [name for name in index if name.startswith("__index_level_")]
        # As with a DataFrame, the index comes first, unless it is only the numbers that a filter left.
        self._fields = sorted(
            (
                at
                for at, field in enumerate(schema)
                if field.name not in unnamed or not pa.types.is_integer(field.type)
            ),
            key=lambda at: schema.names[at] not in index,
        )
        self._schema = schema
        self.names = ["" if schema.names[at] in unnamed else name_of(schema.names[at]) for at in self._fields]

    def count(self) -> int:
        return self._rows

    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        ensure_room(16 * self._rows * len(wanted), self._content.name)
        with parsing(self._content.name, self.reading.format):
            return [typed_series(self._series(at), name, self._habits) for at, name in wanted.items()]

    def head(self, position: int) -> Categories | None:
        if pa.types.is_primitive(self._schema.types[self._fields[position]]):
            return None
        with parsing(self._content.name, self.reading.format):
            return series_head(self._series(position, HEAD_ROWS))

    def _opened(self) -> Arrow:
        with self._content.opened():
            path = self._content.path
            return pa.OSFile(bytes(path)) if path else pa.BufferReader(self._content.data)

    def _outline(self, file: Arrow) -> tuple[Arrow, int]:
        if self.reading.format == "parquet":
            from pyarrow.parquet import ParquetFile

            parquet = ParquetFile(file)
            return parquet.schema_arrow, parquet.metadata.num_rows
        return pa.ipc.open_file(file).schema, len(self._feather(file, 0))

    def _feather(self, file: Arrow, field: int) -> Arrow:
        return (
            pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=[field]))
            .read_all()
            .column(0)
        )

    def _series(self, position: int, rows: int | None = None) -> Any:
        field = self._fields[position]
        with self._opened() as file:
            if self.reading.format == "parquet":
                from pyarrow.parquet import ParquetFile

                parquet, name = ParquetFile(file), self._schema.names[field]
                part = next(parquet.iter_batches(rows, columns=[name])) if rows else parquet.read([name])
                column = part.column(self._schema.names[:field].count(name))
            else:
                column = self._feather(file, field)
        column = column.slice(0, rows)
        column.validate(full=True)  # Arrow trusts a file's offsets, and a damaged one would crash the process
        if pa.types.is_decimal(column.type):
            column = column.cast(pa.string()).cast(pa.float64())
        # With a null among them, integers and logicals would otherwise lose their type.
        nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype(), pa.bool_(): pd.BooleanDtype()}
        return column.to_pandas(date_as_object=False, types_mapper=nullable.get)


def read_stata(content: Content, reading: Reading, decimal: str) -> Frame:
    ensure_room(8 * content.size, content.name)
    with parsing(content.name, "Stata"), warnings.catch_warnings(action="ignore"):
        return Frame(pd.read_stata(io.BytesIO(content.read())), reading, decimal)


def read_json(content: Content, reading: Reading, decimal: str) -> Frame:
    """One value, or one after another as in JSON Lines."""
    ensure_room(JSON_GROWTH * content.size, content.name)
    with parsing(content.name, "JSON"):
        try:
            values = _json_values(content.read().decode("utf-8-sig"))
        except UnicodeError:
            raise misencoded(content.name, "UTF-8") from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise UserError(f"{content.name} is not valid JSON at {where}: {error.msg.lower()}.") from None
        whole = values if len(values) > 1 else values[0]
        frame = _json_frame(whole, content.name)
        records = isinstance(whole, list) and isinstance(whole[0], dict)
        flat = records and set(whole[0]).issubset(frame.columns)
        format = "jsonl" if len(values) > 1 else "json"
        return Frame(frame, replace(reading, format=format, untidy=not flat), decimal)


def _json_values(text: str) -> list[Any]:
    decoder, values, at = json.JSONDecoder(strict=False), [], 0
    while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
        value, at = decoder.raw_decode(text, gap.end())
        values.append(value)
    return values


def _json_frame(value: Any, name: str) -> pd.DataFrame:
    def all_are(kind: type, items: Any) -> bool:
        return bool(items) and all(isinstance(item, kind) for item in items)

    if isinstance(value, list) and all_are(dict, value):
        frame = pd.DataFrame(value, dtype=object)
        nested = any(isinstance(cell, dict) for record in value for cell in record.values())
        return pd.json_normalize(value) if nested else frame
    if isinstance(value, list) and all_are(list, value):
        header = all_are(str, value[0])
        names = value[0] if header else [""] * max(map(len, value))
        return pd.DataFrame(value[header:], columns=names, dtype=object)
    if isinstance(value, dict):
        if isinstance(value.get("columns"), list) and all_are(list, value.get("data")):
            return pd.DataFrame(value["data"], value.get("index"), value["columns"], dtype=object)
        tables = [key for key, item in value.items() if isinstance(item, list) and all_are(dict, item)]
        if len(tables) > 1:
            raise UserError(
                f"{name} holds several tables: {listing(tables)}.", "Save the one to read by itself."
            )
        if tables:
            return _json_frame(value[tables[0]], name)
        if all_are(list, value.values()):
            return pd.DataFrame(value, dtype=object)
        if all_are(dict, value.values()):
            return _keyed_frame(pd.DataFrame(value, dtype=object))
    raise UserError(
        f"{name} holds no table.", 'A table in JSON is a list of records: [{"x": 1, "y": 2}, ...].'
    )


def _keyed_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """From objects in an object. The rows are the side with numbers for keys, or else the longer side."""
    numbered = [bool(keys.astype(str).str.isdigit().all()) for keys in (frame.index, frame.columns)]
    if (numbered[1], frame.shape[1]) > (numbered[0], frame.shape[0]):
        frame = frame.T
    return frame.reset_index(drop=True) if any(numbered) else frame
