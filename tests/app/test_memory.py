"""On long data, the app's memory must not grow with the keys that are pressed."""

import gc
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from app_kit import shows

from regtui.work import LONG

ROWS = LONG + 500
COLUMN = 8 * ROWS  # bytes
NUMPY = tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)


@pytest.fixture
def data(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 9)), columns=list("yabcdefgh"))
    frame.loc[[4, 9], ["y", "a"]] = [[90, 7.25], [-60, 6.5]]
    frame.to_parquet(tmp_path / "long.parquet")
    return tmp_path / "long.parquet"


def columns_gained(bench, keys):
    """How many columns' worth of memory these keys leave with numpy and Arrow."""
    gc.collect()
    with_arrow = pa.total_allocated_bytes()
    tracemalloc.start()
    try:
        for key in keys:
            bench.press(key)
        gc.collect()
        arrays = tracemalloc.take_snapshot().filter_traces([NUMPY]).traces
    finally:
        tracemalloc.stop()
    return (sum(array.size for array in arrays) + pa.total_allocated_bytes() - with_arrow) / COLUMN


def test_charts_that_are_no_longer_on_show_leave_no_columns_behind(app, data):
    bench = app(data, "y ~ a + b")
    bench.press("5n")
    assert columns_gained(bench, "n" * 5) < 2


def test_a_row_is_described_without_copying_the_columns_that_lack_an_excluded_one(app, data):
    bench = app(data, "y ~ .")
    bench.press("nx")
    assert bench.state.excluded == {5}
    bench.press("\x1b")
    assert columns_gained(bench, "n") < 2
    assert shows(bench.text, "row 10", -60, 6.5)
