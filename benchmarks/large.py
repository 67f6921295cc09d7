"""Time regtui on data larger than it keeps in memory, beside DuckDB, and on two Dask workers.

usage: python benchmarks/large.py FOLDER

If FOLDER does not exist, fifty million rows are written there first (2.5 GB). Needs duckdb and dask.
"""

import pickle
import subprocess
import sys
import tempfile
import time
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import LocalCluster

import regtui
from regtui.engine.executors import Threads

FORMULA = "y ~ x1 + x2 + x3 + x4 + x5 + g + h * x1"
LEVELS = {"g": 20, "h": 4}
FILES, ROWS_IN_FILE = 25, 2_000_000
PROJECTED_ROWS, PROJECTED_WORKERS = 10**10, 100
RUNS = 3


def write_data(folder):
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    for index in range(FILES):
        columns = {f"x{number}": rng.normal(size=ROWS_IN_FILE) for number in range(1, 6)}
        y = columns["x1"] - columns["x2"] / 2 + rng.normal(size=ROWS_IN_FILE)
        for name, levels in LEVELS.items():
            codes = rng.integers(levels, size=ROWS_IN_FILE)
            columns[name] = pa.array([f"{name}{level:02}" for level in range(levels)]).take(codes)
            y += codes / 10
        pq.write_table(pa.table({"y": y, **columns}), folder / f"part-{index:02}.parquet")


def measured(*command, runs=RUNS):
    """The seconds and peak megabytes of the quickest run of a whole process."""
    launcher = [sys.executable, str(Path(__file__).with_name("measure.py"))]
    outputs = [subprocess.check_output([*launcher, *map(str, command)], text=True) for _ in range(runs)]
    return min(tuple(map(float, output.split()[-2:])) for output in outputs)


def command(view, folder, *options):
    return measured(sys.executable, "-m", "regtui", view, folder, FORMULA, *options)


def duckdb_products(folder):
    """The sums that X′X and X′y are made of, with the dummies written out."""
    dummies = {
        name: [f"({name} = '{name}{level:02}')::double" for level in range(1, levels)]
        for name, levels in LEVELS.items()
    }
    numbers = ["1.0", "y", *(f"x{number}" for number in range(1, 6))]
    columns = [*numbers, *dummies["g"], *dummies["h"], *(f"x1 * {dummy}" for dummy in dummies["h"])]
    design = ", ".join(f"{column} AS c{index}" for index, column in enumerate(columns))
    sums = ", ".join(f"sum(c{i} * c{j})" for i, j in combinations_with_replacement(range(len(columns)), 2))
    query = f"SELECT {sums} FROM (SELECT {design} FROM read_parquet($files))"
    script = "import sys, duckdb; duckdb.execute(sys.argv[1], {'files': sys.argv[2]}).fetchall()"
    return measured(sys.executable, "-c", script, query, folder / "*.parquet", runs=1)


def traffic(folder):
    """For each partition, over all of `tidy`'s passes: the bytes sent and returned, and the seconds."""
    sent, returned, seconds, partitions = 0, 0, 0.0, 0

    def counting(self, task, items):
        nonlocal sent, returned, seconds, partitions
        partitions = len(items)
        for item in items:
            start = time.perf_counter()
            result = task(item)
            seconds += time.perf_counter() - start
            sent += len(pickle.dumps(item))
            returned += len(pickle.dumps(result))
            yield result

    original, Threads.map = Threads.map, counting
    regtui.lm(FORMULA, folder).tidy()
    Threads.map = original
    return partitions, sent / partitions, returned / partitions, seconds / partitions


def serial_seconds(folder, address):
    """The processor time of the client and the scheduler, which no number of workers shortens."""
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        regtui.lm(FORMULA, folder, scheduler=address).tidy()
        times.append(time.process_time() - start)
    return min(times)


def main(folder, doubled):
    """`doubled` is an empty folder, for links that list each file twice."""
    if not folder.exists():
        write_data(folder)
    rows = sum(pq.read_metadata(path).num_rows for path in folder.glob("*.parquet"))
    peer, peak = duckdb_products(folder)
    print(f"{rows:,} rows, {FORMULA}\n\n{'DuckDB':32}{peer:7.2f} s{peak:7.0f} MB")

    def show(label, seconds, peak, remark):
        print(f"{label:32}{seconds:7.2f} s{peak:7.0f} MB   {remark}", flush=True)

    local = {view: command(view, folder) for view in ("tidy", "summary")}
    for view, (seconds, peak) in local.items():
        show(view, seconds, peak, f"{peer / seconds:.1f} times as fast as DuckDB")
    for path in folder.glob("*.parquet"):
        for copy in "ab":
            Path(doubled, copy + path.name).symlink_to(path.absolute())
    for view in local:
        show(f"{view}, twice the rows", *command(view, doubled), "")

    # The scheduler runs in this process, and everything listens on the loopback address only.
    private = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **private) as cluster:
        for view, (alone, _) in local.items():
            seconds, peak = command(view, folder, "--scheduler", cluster.scheduler_address)
            show(
                f"{view}, two Dask workers", seconds, peak, f"{seconds / alone:.2f} times as long as threads"
            )
        # The difference leaves out what is spent once, whatever the length.
        once, twice = (serial_seconds(each, cluster.scheduler_address) for each in (folder, doubled))
        serial = twice - once

    partitions, sent, returned, work = traffic(folder)
    print(f"\ntidy, for each of {partitions} partitions of {rows // partitions:,} rows:")
    print(f"  {sent:,.0f} bytes sent, {returned:,.0f} returned")
    print(
        f"  {1000 * work:.0f} ms on a worker, {1000 * serial / partitions:.1f} ms on the client and scheduler"
    )
    scale = PROJECTED_ROWS / rows
    shared, unshared = scale * partitions * work / PROJECTED_WORKERS, scale * serial
    print(f"\nA projection, not a measurement: {PROJECTED_ROWS:,} rows on {PROJECTED_WORKERS} workers")
    print(f"  {shared:.0f} s of work for each worker and {unshared:.0f} s of serial work")
    print(f"  at most {shared + unshared:.0f} s, if the filesystem keeps up")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as links:
        main(Path(sys.argv[1]), links)
