"""The app in a real pseudo-terminal at 80×24: its first paint, and the time and bytes of each key.

A key's time ends when the screen has its last look. ΔAIC, which is filled in last, is timed apart.
"""

import argparse
import compileall
import shlex
import sys
import tempfile
import time
from pathlib import Path

from bench_setup import MODEL, saved, table

import regtui

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "app"))
from terminal_kit import Terminal

# What is timed, the keys that lead up to it, and the key itself. No model here has been fitted before.
KEYS = (
    ("move the cursor", "", "j"),
    ("add a variable", "/z\r", " "),
    ("drop a variable", "/x7\r", " "),
    ("transform one", "/x3\rt", "q"),
    ("interact two", "/x4\r*/x5\r", "*"),
    ("undo", "", "u"),
    ("select the most influential row", "", "n"),
    ("exclude it", "", "x"),
    ("type a letter of the formula", "uf + x", "7"),
    ("filter", "\rFx9 > -", "1"),
    ("robust errors", "\x07vHC3", "\r"),
    ("summary tab", "u", "2"),
    ("tidy tab", "", "3"),
    ("augment tab", "", "4"),
    ("scroll it", "G", "k"),
    ("sort it", "lll", "s"),
    ("fit chart", "", "5"),
    ("next chart", "", ">"),
    ("data tab", "", "6"),
    ("compare tab", "pu", "7"),
    ("predict tab", "", "8"),
    ("step a predictor", "", "+"),
    ("maths tab", "", "9"),
    ("next step", "", "]"),
)
AIC = slice(18, 29), slice(3, 12)  # the columns and lines where it stands


def without_aic(terminal: Terminal) -> list[str]:
    lines = list(terminal.screen.display)
    lines[AIC[1]] = [line[: AIC[0].start] + line[AIC[0].stop :] for line in lines[AIC[1]]]
    return lines


def watch(terminal: Terminal, start: float, quiet: float) -> tuple[float, float, float, int]:
    """Seconds to the first text, to the finished screen, and to the last byte; and the bytes."""
    chunks = []
    while (data := terminal.receive(quiet)) or not chunks:
        chunks.append((time.perf_counter() - start, data))
    looks = []
    for seconds, data in chunks:  # only now, or reading the screen would be timed too
        terminal.feed(data)
        looks.append((seconds, without_aic(terminal)))
    painted = next(seconds for seconds, lines in looks if "".join(lines).strip())
    changed = [now[0] for before, now in zip([(0, []), *looks], looks, strict=False) if before[1] != now[1]]
    if any(word in terminal.text.split("\n")[0] for word in ("working", "reading", "opening")):
        _, finished, last, more = watch(terminal, start, quiet)
        return painted, finished, last, more + sum(len(data) for _, data in chunks)
    return painted, changed[-1], chunks[-1][0], sum(len(data) for _, data in chunks)


def session(path: Path, quiet: float) -> dict[str, tuple[float, float, int]]:
    start, found = time.perf_counter(), {}
    with Terminal(shlex.join([str(path), MODEL]), XDG_STATE_HOME=str(path.parent)) as terminal:
        painted, finished, last, size = watch(terminal, start, 2 * quiet)
        found["first paint"], found["start to first model"] = (painted, painted, 0), (finished, last, size)
        for name, lead, key in KEYS:
            terminal.send(lead)
            terminal.settle(quiet)
            start = time.perf_counter()
            terminal.send(key)
            found[name] = watch(terminal, start, quiet)[1:]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(regtui.__file__).parent, quiet=1)
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = saved(table(rows), Path(folder) / "data.csv")
            runs = [session(path, min(1.5, 0.3 + rows / 2e6)) for _ in range(arguments.runs)]
        print(f"\n| {rows:,} rows | ms | with ΔAIC | bytes |\n|---|--:|--:|--:|")
        for name in runs[0]:
            finished, last, size = (
                sorted(each)[len(each) // 2] for each in zip(*(run[name] for run in runs), strict=True)
            )
            print(f"| {name} | {1000 * finished:,.0f} | {1000 * last:,.0f} | {size:,} |", flush=True)


if __name__ == "__main__":
    main()
