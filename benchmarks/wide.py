"""Time every command, chart kind and export format at several sizes, and data of shapes other than the usual.

Each job starts from a fresh fit, so no cache answers for it. The fit is counted only in the rows named "fit"
and "summary of". Keys are timed by app.py.
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench_setup import MODEL, NUMERIC, factor, np, pd, saved, table

import regtui
from regtui.render.export import export
from regtui.render.lines import Viewport
from regtui.views.registry import CHARTS, VIEWS

SIZES = (50, 10_000, 1_000_000)
MOST_CELLS = 60_000_000  # of the table with 300 predictors
OF_OTHER_MODELS = ("event", "forest", "interaction")
FORMATS = ("text", "csv", "json", "markdown", "html", "latex")


class Job(NamedTuple):
    """`work` is timed, and is given what `prepare` returns."""

    name: str
    prepare: Callable[[], Any]
    work: Callable[[Any], object]


def commands(data: pd.DataFrame) -> Iterator[Job]:
    fit = partial(regtui.lm, MODEL, data)
    yield Job("fit", lambda: None, lambda _: fit())
    for name in ("summary", "tidy", "glance", "augment", "anova", "vif", "tests", "notes", "code", "report"):
        yield Job(name, fit, getattr(regtui.Fit, name))
    yield Job("anova, type 2", fit, lambda fit: fit.anova(type=2))
    for name in ("words", "means", "slopes", "maths", "describe"):
        yield Job(name, fit, partial(regtui.Fit.show, view=name))
    yield Job("contrast", fit, lambda fit: fit.contrast("x1 = x2", "x3 = 0"))
    yield Job("predict, every row", fit, lambda fit: fit.predict(data, "prediction"))
    yield Job("compare, second fit included", fit, lambda fit: regtui.compare(fit, fit.update(". ~ . + z")))
    yield Job("validate", fit, regtui.Fit.validate)
    yield Job("step", fit, regtui.Fit.step)
    yield Job("each of 20 groups", fit, lambda fit: fit.update(". ~ . - g").each("g").tidy())
    for se in ("HC1", "HC3", "cluster:site", "cluster:site+firm", "HAC:4", "HAC:40"):
        yield Job(f"refit with {se}", fit, lambda fit, se=se: fit.update(se=se).tidy())
    for kind in [kind for kind in CHARTS if kind not in OF_OTHER_MODELS]:
        yield Job(f"chart {kind}", fit, partial(regtui.Fit.plot, kind=kind, width=80))
    yield Job("chart residuals, and as svg", fit, lambda fit: fit.plot("residuals", width=80).to("svg"))


def exports(data: pd.DataFrame) -> Iterator[Job]:
    """The longest table, written as the command line writes it: piece by piece."""

    def blocks() -> object:
        return VIEWS["augment"](regtui.lm(MODEL, data)._analysis)

    for format in FORMATS:
        yield Job(f"augment as {format}", blocks, lambda b, f=format: sum(map(len, export(b, f, Viewport()))))


def shapes(data: pd.DataFrame, folder: Path) -> Iterator[Job]:
    """From the data to the printed summary and its notes."""
    rows, random = len(data), np.random.default_rng(1)

    def shape(name: str, formula: str, make: Callable[[], object] = lambda: data, **settings: Any) -> Job:
        return Job(f"summary of {name}", make, lambda given: regtui.lm(formula, given, **settings).summary())

    def wide() -> pd.DataFrame:
        values = random.normal(size=(301, min(rows, MOST_CELLS // 300)))
        return pd.DataFrame(dict(zip(["y", *(f"x{i}" for i in range(300))], values, strict=True)))

    def messy() -> Path:
        text = saved(data, folder / "messy.csv").read_bytes().translate(bytes.maketrans(b",.", b";,"))
        (folder / "messy.csv").write_bytes(b"Exported table\r\n\r\n" + text.replace(b"\n", b" ;\r\n"))
        return folder / "messy.csv"

    def gaps() -> pd.DataFrame:
        return data.assign(
            **{name: data[name].mask(random.random(rows) < 0.02) for name in ("x2", "x3", "g")}
        )

    def levels() -> pd.DataFrame:
        return data.assign(many=factor(random, rows, "m", min(3000, rows // 3)))

    yield shape("the usual model", MODEL)
    yield shape(f"300 predictors, up to {MOST_CELLS // 300:,} rows", "y ~ .", wide)
    yield shape("3,000 levels", f"{NUMERIC} + many", levels)
    yield shape("3,000 levels, clustered", f"{NUMERIC} + many", levels, se="cluster:site")
    yield shape("3,000 levels, with HC1", f"{NUMERIC} + many", levels, se="HC1")
    yield Job("report of 3,000 levels", lambda: regtui.lm(f"{NUMERIC} + many", levels()), regtui.Fit.report)
    yield shape("two factors of 500", f"{NUMERIC} + firm + site")
    yield shape("all pairs of ten numbers", f"y ~ ({NUMERIC[4:]})^2")
    yield shape("text columns", MODEL, lambda: data.astype({"g": "str", "h": "str"}))
    yield shape("missing values", MODEL, gaps)
    yield shape("weights", MODEL, weights="exp(z)")
    yield shape("a filter", MODEL, where="z > 0 & g != 'g03'")
    # On a short table every firm has one row, and absorbing them would leave none.
    yield shape("two absorbed effects", f"{NUMERIC} | {'firm + site' if rows >= 5000 else 'g + h'}")
    yield shape("named columns", f"{NUMERIC} + r + m", let={"r": "x1 * z", "m": "ave(z, firm)"})
    yield shape("counts", MODEL, counts="1 + (z > 0)")
    yield shape("a lag", f"{NUMERIC} + lag(x1)", lambda: data.assign(t=random.permutation(rows)), time="t")
    yield shape("splines", "y ~ ns(x1, 5) + bs(x2, 8) + poly(x3, 4) + g")
    yield shape("an aliased column", f"{MODEL} + I(x1 + x2)")
    yield shape("the QR path", f"{MODEL} + I(x2 + z/1e6)")
    yield shape("a clean CSV", MODEL, lambda: saved(data, folder / "clean.csv"))
    yield shape("a messy CSV", MODEL, messy)


def seconds(job: Job, runs: int) -> float:
    """The least of up to `runs`; a slow job is not repeated."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 2:
        given = job.prepare()
        start = time.perf_counter()
        job.work(given)
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(job: Job) -> float:
    """The most that Python and numpy hold at once, beyond what they held before."""
    given = job.prepare()
    tracemalloc.start()
    job.work(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES, help="add 10000000 for ten million")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="jobs whose name holds one")
    parser.add_argument("--memory", action="store_true", help="give peak megabytes instead of milliseconds")
    options = parser.parse_args()
    print(f"{'MB' if options.memory else 'ms':48}" + "".join(f"{rows:>12,}" for rows in options.rows))
    with tempfile.TemporaryDirectory() as folder:
        sizes = [[*commands(d), *exports(d), *shapes(d, Path(folder))] for d in map(table, options.rows)]
        for jobs in zip(*sizes, strict=True):
            if any(text in jobs[0].name for text in options.only):
                found = (
                    megabytes(job) if options.memory else 1e3 * seconds(job, options.runs) for job in jobs
                )
                print(f"{jobs[0].name:48}" + "".join(f"{value:12,.1f}" for value in found), flush=True)


if __name__ == "__main__":
    main()
