"""Stepwise selection beside R's `step`, in the same run: python benchmarks/step.py [VARIABLES] [ROWS]."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bench_setup

import regtui

R = """
rows <- read.csv(commandArgs(TRUE)[1])
seconds <- system.time(chosen <- step(lm(y ~ ., rows), direction = "both", trace = 0))[["elapsed"]]
cat(seconds, sort(attr(terms(chosen), "term.labels")))
"""


def main(variables: int = 80, rows: int = 3_000) -> None:
    random = bench_setup.np.random.default_rng(0)
    x = random.normal(size=(rows, variables)) + random.normal(size=(rows, 1)) / 2
    frame = bench_setup.pd.DataFrame(x, columns=[f"x{i:03}" for i in range(variables)])
    frame["y"] = x[:, :10].sum(axis=1) / 5 + random.normal(size=rows)
    regtui.lm("y ~ x000", frame).step()  # the first call imports
    start = time.perf_counter()
    chosen = regtui.lm("y ~ .", frame).step()
    ours = time.perf_counter() - start
    chosen.validate()
    held_out = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        path = bench_setup.saved(frame, Path(folder) / "rows.csv")
        theirs, *terms = subprocess.check_output(["Rscript", "-e", R, path], text=True).split()
    print(f"R {float(theirs):.2f} s; regtui {ours:.3f} s, or {held_out:.3f} s with ten folds held out")
    same = chosen.formula == "y ~ " + " + ".join(terms)
    print(f"{float(theirs) / ours:.0f} times as fast, and {'the same' if same else 'other'} terms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
