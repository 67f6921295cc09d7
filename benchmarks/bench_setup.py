"""What the benchmarks share: two threads, and generated data. Import this before numpy."""

import os
from pathlib import Path

THREADS = 2
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = str(THREADS)
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import pyarrow as pa  # noqa: E402
from pyarrow import csv  # noqa: E402

NUMERIC = "y ~ " + " + ".join(f"x{i}" for i in range(1, 11))
MODEL = f"{NUMERIC} + g + h*x1"


def factor(random: np.random.Generator, rows: int, prefix: str, levels: int) -> pd.Categorical:
    names = [f"{prefix}{level:0{len(str(levels - 1))}d}" for level in range(levels)]
    return pd.Categorical.from_codes(random.permutation(rows) % levels, names)


def table(rows: int) -> pd.DataFrame:
    """y, x1 to x10 and z, and factors g, h, firm and site. A million rows make 100 MB of CSV."""
    random = np.random.default_rng(7)
    columns = {name: random.normal(size=rows).round(4) for name in [*(f"x{i}" for i in range(1, 11)), "z"]}
    levels = {"g": 20, "h": 4, "firm": 500, "site": 500}
    factors = {name: factor(random, rows, name[0], number) for name, number in levels.items()}
    y = sum(values * (i + 1) / 10 for i, values in enumerate(columns.values())) + random.normal(size=rows)
    y += factors["g"].codes / 10 + factors["h"].codes * columns["x1"] / 4 + factors["firm"].codes / 500
    return pd.DataFrame({"y": y.round(4), **columns, **factors})


def as_orders(frame: pd.DataFrame) -> pd.DataFrame:
    """With what a shop's export has beside its numbers: an identifier, a time and a customer in each row."""
    random, rows = np.random.default_rng(8), len(frame)
    seconds = np.sort(random.integers(1_600_000_000, 1_700_000_000, rows))
    about = {
        "order": [f"ORD-{number:08d}" for number in random.permutation(rows)],
        "placed": seconds.astype("datetime64[s]"),
        "customer": [f"Café {number}, Ltd" for number in random.integers(0, rows // 5, rows)],
    }
    return pd.concat([pd.DataFrame(about), frame], axis=1)


def saved(frame: pd.DataFrame, path: Path, quoted: bool = False) -> Path:
    with path.open("wb") as file:
        file.write(",".join(frame.columns).encode() + b"\n")
        options = csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
        csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
    return path
