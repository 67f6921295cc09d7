"""What was read, and how."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Numbers, Vector, same_type
from regtui.engine.executors import Reducers
from regtui.engine.profiles import MOST_CORRELATED, Description, Profile, description_of
from regtui.engine.reducers import Together
from regtui.figures import brief, count
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.registry import Options
from regtui.work import LONG

BARS = " ▁▂▃▄▅▆▇█"
STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
LEVELS_NAMED, LONGEST_LEVEL = 3, 24
MOST_LEVELS = 100_000  # that are counted in data that is streamed


def _description(analysis: Analysis) -> Description:
    selection, source = analysis.selection, analysis.source
    names = source.names

    def run(reducers: Reducers) -> list[Any]:
        (summaries,) = selection.run(names, [Together(reducers, threaded=source.rows >= LONG)])
        if summaries is None:
            raise selection.emptiness()
        return list(summaries)

    def find() -> Description:
        if not selection.streams(names):
            source.load(names)
            return description_of(run, {name: source.rule(name).kind for name in names}, 0, None)
        reader = source.reader(names, analysis.store.executor.mapper(source))
        kinds = {name: rule.kind for name, rule in zip(reader.wanted.values(), reader.rules, strict=True)}
        return description_of(run, {name: kinds[name] for name in names}, source.rows, MOST_LEVELS)

    return analysis.store.keep(("description", selection.key), find, 1000 * len(names), dear=True)


def _type(profile: Profile) -> str:
    if profile.stray:
        return "doubtful"
    if profile.kind in ("text", "logical"):
        return profile.kind
    if not profile.spread.count and profile.missing:
        return "empty"
    return "date" if profile.kind == "date" else "number"


def _has_statistics(profile: Profile) -> bool:
    return bool(profile.spread.count) and profile.kind != "date"


def _statistics(profile: Profile) -> list[float]:
    if not _has_statistics(profile):
        return [np.nan] * len(STATISTICS)
    spread = profile.spread
    return [spread.mean, spread.sd, spread.low, *profile.quartiles.tolist(), spread.high]


def _values(profile: Profile) -> str:
    """The first and last date, or the commonest levels."""
    if profile.kind == "date" and profile.spread.count:
        ends = Numbers(np.array([profile.spread.low, profile.spread.high]), "date")
        return f"{ends.text(0)} to {ends.text(1)}"
    if profile.kind == "text" and profile.levels is None:
        return f"over {MOST_LEVELS:,} different"
    named = [_clipped(level) for level in profile.commonest[:LEVELS_NAMED]]
    if named and profile.bars[0] > 1:
        named = [f"{level} {rows:,.0f}" for level, rows in zip(named, profile.bars, strict=False)]
    if len(profile.commonest) > LEVELS_NAMED:
        named.append("…")
    return ", ".join(named)


def _clipped(level: str) -> str:
    return level if len(level) <= LONGEST_LEVEL else level[: LONGEST_LEVEL - 1] + "…"


def _bars(counts: Vector) -> str:
    heights = np.ceil(counts / counts.max(initial=1) * (len(BARS) - 1))
    return "".join(BARS[int(height)] for height in heights.tolist())


def _cells(profiles: Mapping[str, Profile]) -> dict[str, Any]:
    every = list(profiles.values())
    statistics = np.reshape([_statistics(each) for each in every], (-1, len(STATISTICS)))
    return {
        "column": list(profiles),
        "type": [_type(each) for each in every],
        "missing": np.array([each.missing for each in every]),
        **dict(zip(STATISTICS, statistics.T, strict=True)),
        "levels": Numbers(np.array([each.levels for each in every], dtype=float)),
        "values": [_values(each) for each in every],
        "histogram": [_bars(each.bars) for each in every],
    }


def _table(cells: Mapping[str, Any], shown: tuple[str, ...], title: str) -> Table:
    columns: dict[str, Cells] = {"column": cells["column"]}
    for key in shown:
        # Each row has its own units, so aligning the points would only scatter the figures.
        figures = key in STATISTICS
        columns[key] = (
            ["" if np.isnan(x) else brief(x) for x in cells[key].tolist()] if figures else cells[key]
        )
    return Table(columns, title, missing="", digits=3)


def columns_read(analysis: Analysis, options: Options) -> list[Block]:
    source, profiles = analysis.source, _description(analysis).profiles
    labels = {name: label for name in profiles if (label := source.variable_label(name))}
    if options.records:
        cells = _cells(profiles)
        if labels:
            cells["label"] = [labels.get(name, "") for name in profiles]
        return [Table(cells, missing="", digits=3)]

    blocks = _heading(analysis)
    numbers = _cells({name: each for name, each in profiles.items() if _has_statistics(each)})
    rest = _cells({name: each for name, each in profiles.items() if not _has_statistics(each)})
    if numbers["column"]:
        blocks.append(
            _table(numbers, ("missing", "mean", "sd", "min", "median", "max", "histogram"), "Numbers")
        )
    if rest["column"]:
        shown = ("type", "missing", "levels", "histogram", "values")
        blocks.append(_table(rest, shown, "Text, dates and logicals"))
    if labels:
        blocks.append(Table({"column": list(labels), "label": list(labels.values())}, "Variable labels"))
    notes = [Prose(str(each.stray), "warning", tight=True) for each in profiles.values() if each.stray]
    notes += [Prose(text, "note", tight=True) for text in source.notes(source.names)]
    if notes:
        blocks += [Prose("Notes", "heading"), *notes]
    if numbers["column"]:
        blocks.append(_table(numbers, ("q1", "median", "q3"), "Quartiles"))
    return blocks


def _heading(analysis: Analysis) -> list[Block]:
    source, selected = analysis.source, len(analysis.selection)
    size = f"{count(source.rows, 'row')}, {count(len(source.names), 'column')}"
    blocks: list[Block] = [Prose(f"{source.name}: {size}", "heading")]
    facts = source.reading.facts()
    if (files := len(source.table.files.contents)) > 1:
        facts.insert(0, ("files", f"{files:,}"))
    blocks.append(Prose("; ".join(f"{name}: {value}" for name, value in facts), "quiet", tight=True))
    if selected < source.rows:
        conditions = [fact for fact in analysis.conditions() if fact.startswith(("Filter", "Excluded"))]
        blocks.append(
            Prose(" ".join([f"Figures are for {count(selected, 'row')}.", *conditions]), "quiet", tight=True)
        )
    return blocks


def describe(analysis: Analysis, options: Options) -> list[Block]:
    blocks, found = columns_read(analysis, options), _description(analysis)
    if options.records or len(found.correlated) < 2:
        return blocks
    columns: dict[str, Cells] = {"": list(found.correlated)}
    for name, column in zip(found.correlated, found.correlations.round(2) + 0.0, strict=True):
        columns[name] = ["" if np.isnan(r) else f"{r:.2f}" for r in column]
    title = "Correlations"
    if len(found.correlated) == MOST_CORRELATED:
        title += f" of the first {MOST_CORRELATED} numbers"
    return [*blocks, Table(columns, title, missing="")]


def rows(analysis: Analysis, options: Options) -> list[Block]:
    """The rows on hand that pass the filter, excluded rows included."""
    source, selection = analysis.source, analysis.selection
    footer = []
    if selection.streams(source.names):
        drawn = Batch(
            {name: same_type(selection.column(name), slice(None)) for name in source.names},
            selection.positions,
        )
        batch = Batch.joined([drawn, selection.excluded_rows(source.names)]) if selection.excluded else drawn
        batch = batch.take(np.argsort(batch.positions))
        if not selection.whole:
            footer = [f"A sample of {len(drawn):,} of the {len(selection):,} rows."]
    else:
        batch = source.whole(source.names)
        batch = batch if selection.filtered is None else batch.take(selection.filtered)
    columns = {".row.data" if name == ".row" else name: batch.column(name) for name in source.names}
    return [Table({".row": batch.positions + 1, **columns}, footer=footer)]
