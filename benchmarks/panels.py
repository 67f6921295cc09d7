"""Absorbed effects beside R's fixest and pyfixest: the same panels, in turn, on two threads.

Each is timed from a data frame to the table of coefficients, with errors clustered by firm. A figure is the
least of several runs, after one that warms both sides. A panel whose answers differ stops the run.
"""

import argparse
import importlib.util
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from bench_setup import THREADS, np, pd, saved
from peers import HERE, Row, asked, report, timed

import regtui

SLOPES = "y ~ x1 + x2 + x3"
ALL = "worker + firm + year"
# The shape, its effects, and how many times as fast as fixest regtui should be.
PANELS = [
    ("random", "worker", 5),
    ("random", "worker + year", 2),
    ("random", ALL, 1.5),
    ("movers", ALL, 3),
    ("chain", ALL, 10),
    ("shuffled", ALL, 1),
    ("skewed", ALL, 1),
    ("square", "worker + firm", 1),
]


def firms_of(shape: str, workers: int, years: int, random: np.random.Generator) -> np.ndarray:
    """The firm of each worker in each year."""
    rows, firms = workers * years, workers // 23
    if shape == "random":
        return random.integers(firms, size=rows)
    if shape == "chain":
        return np.arange(rows) % firms
    if shape == "skewed":  # a few giants and a long tail, with many singletons
        jobs = (workers * random.random((workers, 3)) ** 4).astype(int)
        return np.take_along_axis(
            jobs, (random.random((workers, years)) < 0.15).cumsum(axis=1) % 3, 1
        ).ravel()
    # Each year 8% of the workers move, nearly all to a neighbouring firm.
    size = workers, years
    steps = np.where(
        random.random(size) < 0.97, random.integers(-15, 16, size), random.integers(firms, size=size)
    )
    steps *= random.random(size) < 0.08
    return ((random.integers(firms, size=(workers, 1)) + steps.cumsum(axis=1)) % firms).ravel()


def panel(shape: str, rows: int, years: int = 10) -> pd.DataFrame:
    random, workers = np.random.default_rng(3), rows // years
    worker, year = np.divmod(np.arange(workers * years), years)
    if shape == "square":  # as exporters and importers: as many of one as of the other
        worker, firm = random.integers(2 * int(rows**0.5), size=(2, len(year)))
    else:
        firm = firms_of(shape, workers, years, random)
    effects = sum(random.normal(size=codes.max() + 1)[codes] for codes in (worker, firm, year))
    x = random.normal(size=(3, len(year))) + effects / 2
    y = np.array([1, 0.5, -0.25]) @ x + effects + random.normal(size=len(year))
    codes = {"worker": worker, "firm": firm, "year": year}
    frame = pd.DataFrame({"y": y, "x1": x[0], "x2": x[1], "x3": x[2], **codes}).astype(
        dict.fromkeys(codes, "int32")
    )
    return frame.sample(frac=1, random_state=1, ignore_index=True) if shape == "shuffled" else frame


def in_pyfixest(formula: str, data: pd.DataFrame) -> str:
    import pyfixest

    start = time.perf_counter()
    try:
        pyfixest.feols(
            formula, data, vcov={"CRV1": "firm"}, lean=True, copy_data=False, store_data=False
        ).tidy()
    except ValueError as error:
        return f"failed: {error}"
    return f"{(time.perf_counter() - start) * 1e3:.0f} ms"


def tidy(formula: str, data: pd.DataFrame) -> pd.DataFrame:
    return regtui.lm(formula, data, se="cluster:firm").tidy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="where R's Rscript is, if not on the PATH")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="+", metavar="SHAPE", choices={shape for shape, _, _ in PANELS})
    parser.add_argument("--folder", type=Path, help="take SHAPE.parquet from here, if it is there")
    parser.add_argument("--pyfixest", action="store_true", help="time it too, once for each panel")
    options = parser.parse_args()
    if not (rscript := shutil.which(options.rscript)):
        parser.error("Rscript was not found. Install R with fixest and data.table, or give --rscript.")
    if options.pyfixest and not importlib.util.find_spec("pyfixest"):
        parser.error("pyfixest is not installed.")
    command = [rscript, str(HERE / "panels.R"), str(THREADS)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r,
    ):
        print(f"{options.rows:,} rows, {THREADS} threads, least of {options.runs} runs: {SLOPES} | effects")
        print(f"{'panel, effects':28}{'peer':18}{'regtui':>10}{'peer':>9}{'ratio':>8}{'target':>7}")
        for shape, effects, target in PANELS:
            if options.only and shape not in options.only:
                continue
            given = options.folder / f"{shape}.parquet" if options.folder else None
            data = pd.read_parquet(given) if given and given.exists() else panel(shape, options.rows)
            path, formula = saved(data, Path(folder, f"{shape}.csv")), f"{SLOPES} | {effects}"
            work = f"{shape}, {'all three' if effects == ALL else effects}"
            ours, theirs = (
                partial(timed, partial(tidy, formula, data)),
                partial(asked, r, f"{path}|{formula}"),
            )
            # fixest stops at a tolerance of 1e-6, and counts no connected groups.
            report(Row(shape, work, "feols", target, ours, theirs, tolerance=2e-2), options.runs)
            if options.pyfixest:
                print(f"{'':28}{'pyfixest':18}{'':10}{in_pyfixest(formula, data):>9}", flush=True)
    print("All answers agree.")


if __name__ == "__main__":
    main()
