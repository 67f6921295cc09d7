"""regtui beside R's fixest, data.table and broom, and statsmodels: the same data, in turn, on two threads.

Each figure is the least of several runs, after one that warms both sides. The peers get factors already
coded, and are asked only for the table that is compared. A row whose answers differ stops the run.
"""

import argparse
import compileall
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench_setup import MODEL, NUMERIC, THREADS, as_orders, np, pd, saved, table

import regtui

HERE = Path(__file__).parent
Answers = dict[str, float]

FREAD_AND_FEOLS = """
library(data.table); library(fixest); setDTthreads({threads}); setFixest_nthreads({threads})
model <- {model}
data <- fread(commandArgs(TRUE)[1], select = all.vars(model), stringsAsFactors = TRUE, showProgress = FALSE)
print(summary(feols(model, data, vcov = "iid", lean = TRUE)))
"""
STATSMODELS = """
import sys, pandas, statsmodels.formula.api
print(statsmodels.formula.api.ols("{model}", pandas.read_csv(sys.argv[1])).fit().summary())
"""


class Run(NamedTuple):
    seconds: float
    answers: Answers
    megabytes: float = 0


class Row(NamedTuple):
    name: str
    work: str
    peer: str
    target: float
    ours: Callable[[], Run]
    theirs: Callable[[], Run]
    tolerance: float = 1e-7
    memory_target: float = 0


def timed(work: Callable[[], pd.DataFrame]) -> Run:
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    if ".hat" in result:
        return Run(seconds, {name: float(np.sum(result[name] ** 2)) for name in result if name[0] == "."})
    estimates = dict(zip(result.term, result.estimate, strict=True))
    return Run(seconds, estimates | dict(zip("se." + result.term, result["std.error"], strict=True)))


def asked(r: subprocess.Popen[str], job: str) -> Run:
    print(job, file=r.stdin, flush=True)
    words = r.stdout.readline().split()
    if not words:
        sys.exit("R stopped. It needs the packages fixest, data.table and broom.")
    return Run(float(words[0]), dict(zip(words[1::2], map(float, words[2::2]), strict=True)))


def whole_process(*command: object) -> Run:
    """The answers are the slopes of x1 to x10, as printed."""
    arguments = [sys.executable, str(HERE / "measure.py"), *map(str, command)]
    output = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    seconds, megabytes = map(float, output.split()[-2:])
    slopes = re.findall(r"^\s*(x\d+)\s+(-?[\d.]+)\s", output, re.MULTILINE)
    return Run(seconds, {name: float(value) for name, value in slopes}, megabytes)


def rows(
    data: pd.DataFrame, large: Path, small: Path, rscript: str, r: subprocess.Popen[str]
) -> Iterator[Row]:
    def tidy(formula: str, se: str = "classical") -> Callable[[], Run]:
        return lambda: timed(lambda: regtui.lm(formula, data, se=se).tidy())

    def after_fit(work: Callable[[regtui.Fit], pd.DataFrame]) -> Callable[[], Run]:
        def run() -> Run:
            fit = regtui.lm(MODEL, data)  # afresh each time, or a cache would answer
            return timed(lambda: work(fit))

        return run

    def in_r(name: str, work: str, peer: str, target: float, ours: Callable[[], Run]) -> Row:
        return Row(name, work, peer, target, ours, lambda: asked(r, name))

    yield in_r("fit", "fit and tidy, in memory", "feols", 20, tidy(MODEL))
    yield in_r("numeric", "ten numeric predictors", "feols", 15, tidy(NUMERIC))
    yield in_r("absorbed", "the ten and 500 levels", "feols, absorbing", 10, tidy(f"{NUMERIC} + firm"))
    update = after_fit(lambda fit: fit.update(". ~ . + z").tidy())
    yield in_r("update", "update with one column", "feols again", 70, update)
    yield in_r("augment", "augment", "broom", 30, after_fit(regtui.Fit.augment))
    yield in_r("cluster", "500 clusters, fit included", "feols", 12, tidy(MODEL, "cluster:site"))
    summary = (sys.executable, "-m", "regtui", "summary")
    script = "; ".join(FREAD_AND_FEOLS.format(threads=THREADS, model=MODEL).strip().splitlines())

    def from_csv(name: str, what: str, path: Path) -> Row:
        return Row(
            name,
            f"{path.stat().st_size / 1e6:.0f} MB of {what} to summary",
            "fread + feols",
            3,
            lambda: whole_process(*summary, path, MODEL),
            lambda: whole_process(rscript, "-e", script, path),
            tolerance=1e-3,
            memory_target=0.25,
        )

    yield from_csv("csv", "CSV", large)
    yield from_csv("orders", "orders", saved(as_orders(data), large.with_name("orders.csv"), quoted=True))
    yield Row(
        "small",
        "50 rows to summary",
        "statsmodels",
        3.5,
        lambda: whole_process(*summary, small, NUMERIC),
        lambda: whole_process(sys.executable, "-c", STATSMODELS.format(model=NUMERIC), small),
        tolerance=2e-3,
    )


def check(row: Row, ours: Answers, theirs: Answers) -> None:
    if not theirs:
        sys.exit(f"{row.work}: {row.peer} gave no answers.")
    for name, value in theirs.items():
        if not abs(ours.get(name, np.nan) - value) <= row.tolerance * max(abs(value), 1e-3):
            sys.exit(f"{row.work}: {name} is {ours.get(name)} here and {value} in {row.peer}.")


def report(row: Row, runs: int) -> None:
    ours, theirs = zip(*((row.ours(), row.theirs()) for _ in range(runs + 1)), strict=True)
    check(row, ours[-1].answers, theirs[-1].answers)
    a, b = (min(run.seconds for run in side[1:]) for side in (ours, theirs))
    line(row.work, row.peer, f"{a * 1e3:.1f} ms", f"{b * 1e3:.0f} ms", b / a, row.target, b / a >= row.target)
    if row.memory_target:
        a, b = (min(run.megabytes for run in side[1:]) for side in (ours, theirs))
        met = a / b <= row.memory_target
        line("  its peak memory", row.peer, f"{a:.0f} MB", f"{b:.0f} MB", a / b, row.memory_target, met)


def line(work: str, peer: str, ours: str, theirs: str, ratio: float, target: float, met: bool) -> None:
    verdict = "met" if met else "missed"
    print(f"{work:30}{peer:18}{ours:>10}{theirs:>9}{ratio:7.2f}x{target:6g}x {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="where R's Rscript is, if not on the PATH")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="ROW",
        help="fit numeric absorbed update augment cluster csv orders small",
    )
    options = parser.parse_args()
    if not (rscript := shutil.which(options.rscript)):
        parser.error("Rscript was not found. Install R with fixest, data.table and broom, or give --rscript.")
    compileall.compile_dir(Path(regtui.__file__).parent, quiet=2)
    data = table(options.rows)
    with tempfile.TemporaryDirectory() as folder:
        large, small = saved(data, Path(folder, "large.csv")), saved(data[:50], Path(folder, "small.csv"))
        command = [rscript, str(HERE / "peers.R"), str(large), str(THREADS), NUMERIC, MODEL]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r:
            print(f"{options.rows:,} rows, {THREADS} threads, least of {options.runs} runs: {MODEL}")
            print(f"{'work':30}{'peer':18}{'regtui':>10}{'peer':>9}{'ratio':>8}{'target':>7}")
            for row in rows(data, large, small, rscript, r):
                if not options.only or row.name in options.only:
                    report(row, options.runs)
    print("All answers agree.")


if __name__ == "__main__":
    main()
