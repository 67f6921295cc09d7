"""What was read, and how."""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, Vector
from regtui.figures import brief, count
from regtui.formula.values import as_categories
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.charts.data import correlations, number_columns
from regtui.views.registry import Options
from regtui.work import spread

BARS = " ▁▂▃▄▅▆▇█"
BINS = 8
STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
MOST_CORRELATED = 12
LEVELS_NAMED, LONGEST_LEVEL = 3, 24


class Profile(NamedTuple):
    type: str
    missing: int
    statistics: Vector
    levels: float
    values: str  # the commonest levels, or the first and last date
    histogram: str


def profile(column: Column) -> Profile:
    missing = int(column.missing().sum())
    numbers = column.numbers if isinstance(column, MixedColumn) else column
    if isinstance(numbers, Categories) or numbers.kind == "logical":
        levels = as_categories(numbers)
        counts = np.bincount(levels.codes[levels.codes >= 0], minlength=1)
        top = np.argsort(-counts, kind="stable")[: min(BINS, np.count_nonzero(counts))]
        tallies = (f" {counts[code]:,}" * bool(counts.max() > 1) for code in top[:LEVELS_NAMED])
        commonest = [_clipped(levels.levels[code]) + tally for code, tally in zip(top, tallies, strict=False)]
        values = ", ".join(commonest + ["…"] * (len(top) > LEVELS_NAMED))
        kind = "text" if isinstance(numbers, Categories) else "logical"
        return Profile(
            kind, missing, np.full(7, np.nan), int(np.count_nonzero(counts)), values, _bars(counts[top])
        )
    kind = "doubtful" if isinstance(column, MixedColumn) else numbers.kind
    x = np.sort(numbers.values if numbers.finite else numbers.values[np.isfinite(numbers.values)])
    if not x.size:
        return Profile(
            kind if missing < len(column) else "empty", missing, np.full(7, np.nan), np.nan, "", ""
        )
    with np.errstate(all="ignore"):
        places = np.linspace(0, len(x) - 1, 5)
        low, high = x[np.floor(places).astype(int)], x[np.ceil(places).astype(int)]
        statistics = np.array(
            [x.mean(), x.std(ddof=1) if len(x) > 1 else np.nan, *(low + (high - low) * (places % 1))]
        )
        edges = np.searchsorted(x, np.linspace(x[0], x[-1], BINS + 1)[1:-1])
    histogram = _bars(np.diff([0, *edges, len(x)]))
    if numbers.kind == "date":
        ends = Numbers(x[[0, -1]], "date")
        return Profile(
            kind, missing, np.full(7, np.nan), np.nan, f"{ends.text(0)} to {ends.text(1)}", histogram
        )
    return Profile(kind, missing, statistics, np.nan, "", histogram)


def _clipped(level: str) -> str:
    return level if len(level) <= LONGEST_LEVEL else level[: LONGEST_LEVEL - 1] + "…"


def _bars(counts: np.ndarray) -> str:
    return "".join(BARS[int(height)] for height in np.ceil(counts / counts.max(initial=1) * 8))


def profiles(analysis: Analysis) -> dict[str, Profile]:
    def find() -> dict[str, Profile]:
        analysis.source.load(names)
        columns = [analysis.selection.column(name) for name in names]
        found = spread(profile, columns) if len(analysis.selection) > 50_000 else map(profile, columns)
        return dict(zip(names, found, strict=True))

    names = analysis.source.names
    return analysis.store.keep(("profiles", analysis.selection.key), find)


def _table(found: dict[str, Profile], shown: tuple[str, ...], title: str = "") -> Table:
    every = list(found.values())
    columns: dict[str, Cells] = {
        "type": [each.type for each in every],
        "missing": np.array([each.missing for each in every]),
        **dict(zip(STATISTICS, np.reshape([each.statistics for each in every], (-1, 7)).T, strict=True)),
        "levels": Numbers(np.array([each.levels for each in every], dtype=float)),
        "values": [each.values for each in every],
        "histogram": [each.histogram for each in every],
    }
    if title:  # each row has its own units, so aligning the points would only scatter the figures
        for key, values in zip(
            STATISTICS, zip(*(each.statistics for each in every), strict=True), strict=True
        ):
            columns[key] = ["" if np.isnan(value) else brief(value) for value in values]
    return Table({"column": list(found), **{key: columns[key] for key in shown}}, title, missing="", digits=3)


def columns_read(analysis: Analysis, options: Options) -> list[Block]:
    source, found = analysis.source, profiles(analysis)
    if options.records:
        return [_table(found, ("type", "missing", *STATISTICS, "levels", "values", "histogram"))]
    facts = "; ".join(f"{name}: {value}" for name, value in source.reading.facts())
    blocks: list[Block] = [
        Prose(f"{source.name}: {count(source.rows, 'row')}, {count(len(found), 'column')}", "heading")
    ]
    shown = [f"Figures are for {count(len(analysis.selection), 'row')}."] * (
        len(analysis.selection) < source.rows
    )
    conditions = (
        [fact for fact in analysis.conditions() if fact.startswith(("Filter", "Excluded"))] if shown else []
    )
    blocks += [Prose(text, "quiet", tight=True) for text in (facts, " ".join(shown + conditions)) if text]
    numbers = {name: each for name, each in found.items() if not np.isnan(each.statistics[0])}
    if numbers:
        blocks.append(
            _table(numbers, ("missing", "mean", "sd", "min", "median", "max", "histogram"), "Numbers")
        )
    if rest := {name: each for name, each in found.items() if name not in numbers}:
        blocks.append(
            _table(rest, ("type", "missing", "levels", "histogram", "values"), "Text, dates and logicals")
        )
    doubtful = (analysis.selection.column(name) for name, each in found.items() if each.type == "doubtful")
    notes = [
        Prose(str(column.error()), "warning", tight=True)
        for column in doubtful
        if isinstance(column, MixedColumn)
    ]
    notes += [Prose(text, "note", tight=True) for text in source.notes(source.names)]
    blocks += [Prose("Notes", "heading"), *notes] if notes else []
    return [*blocks, _table(numbers, ("q1", "median", "q3"), "Quartiles")] if numbers else blocks


def describe(analysis: Analysis, options: Options) -> list[Block]:
    blocks = columns_read(analysis, options)
    numbers = {} if options.records else number_columns(analysis, MOST_CORRELATED)
    if len(numbers) > 1:
        matrix = correlations(list(numbers.values())).round(2)
        columns: dict[str, Cells] = {
            "": list(numbers),
            **{k: Numbers(v) for k, v in zip(numbers, matrix, strict=True)},
        }
        first = f" of the first {MOST_CORRELATED} numbers" * (len(numbers) == MOST_CORRELATED)
        blocks.append(Table(columns, f"Correlations{first}", missing=""))
    return blocks


def rows(analysis: Analysis, options: Options) -> list[Block]:
    """All the data that passes the filter, excluded rows included."""
    source, passing = analysis.source, analysis.selection.filtered
    source.load(source.names)
    columns = {
        name: source.column(name) if passing is None else source.column(name).take(passing)
        for name in source.names
    }
    numbers = (np.arange(source.rows) if passing is None else passing) + 1
    return [Table({".row": numbers, **{f"{k}.data" if k == ".row" else k: v for k, v in columns.items()}})]
