"""Parquet, Feather, and anything with Arrow's stream interface."""

from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather
from reader_kit import plain, read
from source_kit import cells, contents, opened, streamed

from regtui.data import content
from regtui.data.formats import columnar
from regtui.data.opening import arrow_source, frame_source
from regtui.data.origin import FRAME, Origin
from regtui.errors import UserError


@pytest.fixture(params=["parquet", "feather"])
def saved(request, tmp_path, monkeypatch):
    """In parts of two rows."""
    monkeypatch.setattr(columnar, "PART_ROWS", 2)

    def save(table):
        table = pa.table(table)
        if request.param == "parquet":
            pq.write_table(table, tmp_path / "data", row_group_size=2)
        else:
            feather.write_feather(table, tmp_path / "data", chunksize=2)
        return tmp_path / "data"

    return save


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([1, None, 255], pa.uint8(), [1, None, 255]),
        ([-1, None, 2], pa.int64(), [-1, None, 2]),
        ([1, None, 2**62 + 1], pa.int64(), ["1", None, str(2**62 + 1)]),
        ([0.5, None, 2], pa.float32(), [0.5, None, 2]),
        ([Decimal("0.10"), None, Decimal(3)], pa.decimal128(5, 2), [0.1, None, 3]),
        ([True, None, False], pa.bool_(), ["TRUE", None, "FALSE"]),
        ([None, None, "a"], pa.string(), [None, None, "a"]),
        (["a", "", " b"], pa.string_view(), ["a", None, "b"]),
        (["1", "2", "3"], pa.string(), ["1", "2", "3"]),
        (["$1", "$2", "$3"], pa.large_string(), [1, 2, 3]),
        (["01/02/2024", "02/02/2024", "13/02/2024"], pa.string(), ["2024-02-01", "2024-02-02", "2024-02-13"]),
        (["Apr 2024", "May 2024", "Jun 2024"], pa.string(), ["2024-04-01", "2024-05-01", "2024-06-01"]),
        (["n/a", "true", "false"], pa.string(), [None, "TRUE", "FALSE"]),
        ([b"ab", None, "é".encode()], pa.binary(), ["ab", None, "é"]),
        ([b"ab", b"cd", b"ab"], pa.binary(2), ["ab", "cd", "ab"]),
        ([date(2024, 1, 31), None, date(1, 1, 1)], pa.date32(), ["2024-01-31", None, "0001-01-01"]),
        ([timedelta(hours=36), None, timedelta(0)], pa.duration("ms"), [1.5, None, 0]),
        ([time(1, 2, 3), None, time(0)], pa.time64("us"), [3723, None, 0]),
        ([[1], None, [2, 3]], pa.list_(pa.int8()), ["[1]", None, "[2, 3]"]),
        ([{"a": 1, "b": 2}, None, None], None, ["{'a': 1, 'b': 2}", None, None]),
        ([None] * 3, pa.null(), [None] * 3),
    ],
)
def test_types(saved, values, kind, expected):
    assert contents(saved({"x": pa.array(values, kind), "n": [1.0, 2, 3]})) == {"x": expected, "n": [1, 2, 3]}


def test_categories_keep_their_order(saved):
    frame = pd.DataFrame({"dose": pd.Categorical(["high", "high", None, "low"], ["low", "mid", "high"])})
    path = saved(frame)
    assert contents(path) == {"dose": ["high", "high", None, "low"]}
    for column in (opened(path).column("dose"), streamed(opened(path, 0)).column("dose")):
        assert column.ordered and list(column.levels) == ["low", "mid", "high"]


def test_the_order_of_a_polars_categorical_means_nothing(saved):
    levels = pa.array(["b", "a", "b"]).dictionary_encode()
    schema = pa.schema([pa.field("g", levels.type, metadata={"_PL_CATEGORICAL2": "0;0;u32;"})])
    path = saved(pa.table([levels], schema=schema))
    assert contents(path) == {"g": ["b", "a", "b"]} and not opened(path).column("g").ordered


def test_a_named_range_index_is_a_column(saved):
    frame = pd.DataFrame({"y": [5.0, 6, 7]}, pd.RangeIndex(2000, 2015, 5, name="year"))
    assert contents(saved(frame)) == {"year": [2000, 2005, 2010], "y": [5, 6, 7]}
    assert contents(saved(frame.reset_index(drop=True))) == {"y": [5, 6, 7]}
    assert list(contents(saved(pa.table(frame).slice(1)))) == ["y"]


def test_na_and_max_rows_come_before_the_type(saved):
    path = saved({"x": ["$1", "?!", "$3", "soon", "later"], "y": [-99.0, 2, 3, 4, 5]})
    assert contents(path, max_rows=3, na=("-99", "?!")) == {"x": [1, None, 3], "y": [None, 2, 3]}
    frame = pd.DataFrame({"x": ["$1", "?!", "$3", "soon"], "y": [-99, 2, 3, 4]})
    source = frame_source(frame, origin=Origin(FRAME, max_rows=3, na=("-99", "?!")))
    assert cells(source, "xy") == {"x": [1, None, 3], "y": [None, 2, 3]}


def test_a_stray_cell_is_found_in_its_own_row(saved):
    path = saved({"x": [f"${n}" for n in range(20)] + ["soon"]})
    for column in (opened(path).column("x"), streamed(opened(path, 0)).column("x")):
        assert "'soon' in row 21 of data" in str(column.error())


def test_zoned_times_keep_their_clock_through_files_and_frames(saved):
    times = pd.to_datetime(["2024-01-01 00:30", None, "2024-07-01 00:30"]).tz_localize("Europe/Paris")
    frame = pd.DataFrame({"at": times})
    source = opened(saved(frame))
    pd.testing.assert_frame_equal(source.to_frame(), frame)
    text = read("n,at\n1,2024-01-01T00:30+01:00\n2,\n3,2024-07-01T00:30+02:00\n")
    for each in (source, frame_source(frame), frame_source(text.to_frame())):
        column = each.column("at")
        assert plain(column) == ["2023-12-31 23:30:00", None, "2024-06-30 22:30:00"]
        np.testing.assert_allclose(column.local(), [19723 + 1 / 48, np.nan, 19905 + 1 / 48], rtol=1e-14)


class Stream:
    """It has the interface and nothing else, and can be read once."""

    def __init__(self, batches):
        self.reader = pa.RecordBatchReader.from_batches(batches[0].schema, batches)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("held", [0, 2**20])
def test_a_stream_whose_dictionaries_change(held, monkeypatch):
    monkeypatch.setattr(content, "MOST_HELD", held)
    levels = (["b", "a"], ["c", "b"], [None, "a"])
    batches = [pa.record_batch({"g": pa.array(g).dictionary_encode(), "y": [1, 2]}) for g in levels]
    expected = {"g": ["b", "a", "c", "b", None, "a"], "y": [1, 2] * 3}
    assert cells(arrow_source(Stream(batches)), "gy") == expected
    assert cells(streamed(arrow_source(Stream(batches), memory=0)), "gy") == expected
    assert arrow_source(Stream(batches), Origin(FRAME, max_rows=3)).rows == 3


def test_a_stream_that_is_no_table():
    with pytest.raises(UserError, match="Cannot read this ChunkedArray"):
        arrow_source(pa.chunked_array([[1]]))
    with pytest.raises(UserError, match="no rows"):
        arrow_source(pa.table({"x": pa.array([], pa.int8())}))


def test_an_sql_interval_is_days():
    spans = pa.array([(9, 9, 9), (0, 2, 12 * 3600 * 10**9), None, (1, 1, 0)], pa.month_day_nano_interval())
    assert cells(arrow_source(pa.table({"took": spans[1:]})), ["took"]) == {"took": [2.5, None, 31]}
