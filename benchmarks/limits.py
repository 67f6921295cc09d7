"""Run the command at each limit that the manual states, and one past it.

At the limit there should be a result in reasonable time, and past it a quick refusal.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench_setup import np, pd

Arguments = list[str]
random = np.random.default_rng(5)


def numbers(rows: int, columns: int = 2, **levels: int) -> str:
    """A file with y, x1, x2 and so on, and factors with so many levels."""
    names = ["y", *(f"x{i}" for i in range(1, columns))]
    frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3), columns=names)
    for name, number in levels.items():
        frame[name] = [f"{name}{code}" for code in random.permutation(rows) % number]
    frame.to_csv("data.csv", index=False)
    return "data.csv"


def folder(files: int) -> Arguments:
    Path(f"{files}").mkdir()
    for number, row in enumerate(random.normal(size=(files, 4)).round(3).tolist()):
        Path(f"{files}/{number}.csv").write_text("y,x1\n{},{}\n{},{}\n".format(*row))
    return ["tidy", f"{files}", "y ~ x1"]


def streamed(rows: int, values: int, term: str) -> Arguments:
    frame = pd.DataFrame({"y": random.normal(size=rows), "x1": random.permutation(rows) % values * 1.0})
    frame.to_parquet("data.parquet")
    return ["tidy", "data.parquet", f"y ~ {term}", "--memory", "0"]


def tidy(formula: str, *options: str) -> Arguments:
    return ["tidy", numbers(5_000), formula, *options]


def named(columns: int) -> list[str]:
    return [f"--let=x{i + 2} = x{i + 1} + 1" for i in range(columns)]


LIMITS: dict[str, tuple[int, Callable[[int], Arguments]]] = {
    "characters": (50_000, lambda n: tidy(("y ~ x1" + " + x1" * ((n - 10) // 5)).ljust(n))),
    "nesting": (60, lambda n: tidy("y ~ " + "abs(" * n + "x1" + ")" * n)),
    "terms, few rows": (5_000, lambda n: ["summary", numbers(50, n + 1), "y ~ . + x1"]),
    "terms, many rows": (5_000, lambda n: ["summary", numbers(6_000, n + 1), "y ~ . + x1"]),
    "named columns": (100, lambda n: tidy(f"y ~ x{n + 1}", *named(n))),
    "levels": (10_000, lambda n: ["summary", numbers(100_000, g=n), "y ~ g"]),
    "levels, robust": (10_000, lambda n: ["summary", numbers(100_000, g=n), "y ~ g", "--se", "HC1"]),
    "levels, report": (10_000, lambda n: ["report", numbers(100_000, g=n), "y ~ g"]),
    "design columns": (10_000, lambda n: ["summary", numbers(100_000, g=5_001, h=n - 5_000), "y ~ g + h"]),
    "degree of poly": (25, lambda n: tidy(f"y ~ poly(x1, {n})")),
    "degree of bs": (10, lambda n: tidy(f"y ~ bs(x1, degree = {n})")),
    "contr.poly": (25, lambda n: ["tidy", numbers(5_000, g=n), "y ~ C(g, contr.poly)"]),
    "df of a spline": (200, lambda n: ["tidy", numbers(1_000_000), f"y ~ ns(x1, df = {n})"]),
    "intervals of cut": (200, lambda n: ["tidy", numbers(1_000_000), f"y ~ cut(x1, {n})"]),
    "range": (100_000, lambda n: tidy("y ~ x1", "--where", f"round(x1) %in% 1:{n}")),
    "rank, streamed": (1_000_000, lambda n: streamed(4_000_000, n, "rank(x1)")),
    "ave, streamed": (5_000_000, lambda n: streamed(10_000_000, n, "ave(y, x1)")),
    "columns of a file": (100_000, lambda n: ["describe", numbers(20, n)]),
    "files": (100_000, folder),
    "groups": (5_000, lambda n: ["tidy", numbers(100_000, g=n), "y ~ x1", "--each", "g"]),
    "groups, summary": (5_000, lambda n: ["summary", numbers(100_000, g=n), "y ~ x1", "--each", "g"]),
    "levels in pairs": (200, lambda n: ["means", numbers(10_000, g=n), "y ~ g", "g", "--pairs"]),
    "levels in pairs, Tukey": (
        200,
        lambda n: ["means", numbers(10_000, g=n), "y ~ g", "g", "--pairs", "--adjust", "tukey"],
    ),
    "folds": (1_000, lambda n: ["validate", numbers(100_000), "y ~ x1", "--folds", str(n)]),
    "ways to cluster": (
        4,
        lambda n: [
            "tidy",
            numbers(1_000_000, a=500, b=500, c=500, d=500, e=500),
            "y ~ x1",
            "--se=cluster:" + "+".join("abcde"[:n]),
        ],
    ),
    "leverage with effects": (
        4_000,
        lambda n: ["tidy", numbers(1_000_000, g=50_000, h=n), "y ~ x1 | g + h", "--se", "HC3"],
    ),
    "rows of a Word table": (2_000, lambda n: ["augment", numbers(n), "y ~ x1", "--output", "table.docx"]),
}


def run(arguments: Arguments) -> tuple[float, str]:
    """The seconds, and the first line of any refusal."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "regtui", *arguments], capture_output=True, text=True)
    return time.perf_counter() - start, done.stderr.partition("\n")[0] if done.returncode else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="limits whose name holds one")
    only = parser.parse_args().only
    print(f"{'limit':36}{'at it':>8}{'past it':>9}")
    with tempfile.TemporaryDirectory() as place, contextlib.chdir(place):
        for name, (limit, arguments) in LIMITS.items():
            if any(text in name for text in only):
                (at, fault), (past, refusal) = run(arguments(limit)), run(arguments(limit + 1))
                verdict = f"FAILED: {fault}" if fault else refusal or "NOT REFUSED"
                print(f"{name:24}{limit:12,}{at:7.1f}s{past:8.1f}s  {verdict[:80]}", flush=True)


if __name__ == "__main__":
    main()
