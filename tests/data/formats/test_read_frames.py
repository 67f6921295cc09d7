from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from reader_kit import plain, read, table

from regtui.data.opening import frame_source


def column_of(values, dtype=None):
    return frame_source(pd.DataFrame({"x": pd.Series(values, dtype=dtype)})).column("x")


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([1, None], "Int64", [1, None]),
        ([1.5, None], "double[pyarrow]", [1.5, None]),
        ([True, None], "boolean", ["TRUE", None]),
        ([True, None], "bool[pyarrow]", ["TRUE", None]),
        ([True, None], object, ["TRUE", None]),
        (["a", None], pd.ArrowDtype(pa.string()), ["a", None]),
        (["a", None], pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string())), ["a", None]),
        (["NA", "None"], "str", ["NA", "None"]),
        (["1", "2"], "str", ["1", "2"]),
        (["1", "2"], object, ["1", "2"]),
        (["$1", "$2"], "str", [1, 2]),
        ([1, "2.5", 1.234, None], object, [1, 2.5, 1.234, None]),
        ([Decimal("1.5"), None], object, [1.5, None]),
        ([[1], {"a": 2}], object, ["[1]", "{'a': 2}"]),
        ([None, None], object, [None, None]),
        ([2**62 + 1, 2**62 + 2], "int64", [str(2**62 + 1), str(2**62 + 2)]),
        ([4.0, 1.125, None], "category", ["4", "1.125", None]),
        ([date(2024, 1, 31), None], object, ["2024-01-31", None]),
        ([date(2024, 1, 31), None], "date32[pyarrow]", ["2024-01-31", None]),
        (["2024-01-31 01:00+01:00", None], "datetime64[ns, Europe/Paris]", ["2024-01-31", None]),
        (["36h", None], "timedelta64[s]", [1.5, None]),
        ([], float, []),
        ([], "str", []),
    ],
)
def test_dtypes(values, dtype, expected):
    assert plain(column_of(values, dtype)) == expected


def test_categoricals_keep_their_order():
    column = column_of(["low", "high"], pd.CategoricalDtype(["low", "mid", "high"]))
    assert column.ordered and list(column.levels) == ["low", "mid", "high"]
    assert column_of([1, "1"], "category").levels == ["1"]


def test_float32_is_coarse_only_with_fractions():
    assert column_of([0.1], "float32").coarse and column_of([-0.1, None], "Float32").coarse
    assert not column_of([1, None], "float32").coarse and not column_of([0.1]).coarse


def test_names_and_the_index():
    frame = pd.DataFrame([[1, 2, 3]], columns=[0, "x", "x"], index=["Fiat"])
    assert table(frame_source(frame)) == {"V1": ["Fiat"], "0": [1], "x.1": [2], "x.2": [3]}
    assert frame_source(pd.DataFrame({"y": [1]}, pd.Index([7], name="year"))).names == ("year", "y")
    assert frame_source(pd.DataFrame({"y": [1]}, [7])).names == ("y",)


def test_later_changes_do_not_reach_the_source():
    values = np.array([1.0, 2.0])
    frame = pd.DataFrame({"x": values, "y": [3.0, 4.0]}, copy=False)
    source = frame_source(frame)
    source.load(["x"])
    values[0] = frame.loc[0, "y"] = 9
    assert table(source) == {"x": [1, 2], "y": [3, 4]}


def test_a_loaded_frame_reads_as_the_file_did():
    source = read(
        "n;f;g;code;ok;day;stray\n1;0,5;a;007;true;2024-01-31 10:00:01;1.234\n"
        '2;;"NA";008;false;;2.000\n3;1;;009;true;2024-02-01;soon\n'
    )
    frame = source.to_frame()
    assert list(map(str, frame.dtypes)) == ["int64", "float64", "str", "str", "bool", "datetime64[us]", "str"]
    again = frame_source(frame)
    assert all(plain(again.column(name)) == plain(source.column(name)) for name in source.names[:-1])
    assert plain(again.column("stray").numbers) == [1234, 2000, None]
    assert "'soon' in row 3" in str(again.column("stray").error())
