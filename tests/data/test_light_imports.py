"""pyarrow imports pandas at the least excuse, which would add half to the time of a small job."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest


def to_database(data, path):
    with closing(sqlite3.connect(path)) as connection:
        data.to_sql("t", connection)


SAVERS = {
    "csv": lambda data, path: data.to_csv(path, index=False),
    "json": lambda data, path: data.to_json(path, orient="records"),
    "dta": lambda data, path: data.to_stata(path),
    "db": to_database,
}
SCRIPT = """
import sys
from regtui.cli import main
assert main(["augment", sys.argv[1], 'y ~ x + grepl("a", g)', "--format", sys.argv[2]]) == 0
assert "pandas" not in sys.modules
"""


@pytest.mark.parametrize(
    ("suffix", "format"), [("csv", "text"), ("json", "csv"), ("dta", "json"), ("db", "latex")]
)
def test_a_long_table_is_read_and_written_without_pandas(suffix, format, tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 4000))
    data = pd.DataFrame({"y": y, "x": np.where(x < 2, x, np.nan), "g": np.resize(["a", "b"], 4000)})
    SAVERS[suffix](data, path := tmp_path / f"data.{suffix}")
    subprocess.run([sys.executable, "-c", SCRIPT, path, format], check=True, stdout=subprocess.DEVNULL)
