"""What the app shows around charts and tables: the variables, the fit's figures, the selected row."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Column, Doubtful, Indices, Numbers
from regtui.data.simulations import is_simulation, truth
from regtui.errors import UserError, listing
from regtui.figures import brief, figure
from regtui.formula.edits import toggled
from regtui.model.diagnostics.influence import dfbetas, largest, studentised
from regtui.model.diagnostics.notes import Note, most_influential
from regtui.model.inference.comparison import aic_change, mismatch
from regtui.model.inference.grid import is_factor, levels, numbers, typical
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.charts.plotting import cell, excluded
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.broom import beside_data, coefficients, diagnostics, footer, variables
from regtui.views.tables.predictions import inputs

MOST_BARS = 15
LEADING = (".fitted", ".resid", ".std.resid", ".cooksd", ".hat")


def kind_of(column: Column) -> str:
    """In a few characters: # for numbers, or how many levels."""
    if isinstance(column, Categories):
        return f"{len(column.levels)}" if len(column.levels) < 1000 else "999+"
    return (
        "?"
        if isinstance(column, Doubtful)
        else {"number": "#", "logical": "T/F", "date": "date"}[column.kind]
    )


def glimpse(analysis: Analysis, options: Options) -> list[Block]:
    """One column, before there is a model: its histogram, or for text of many values, some of them."""
    column = analysis.selection.column(options.x)
    if isinstance(column, Categories) and len(column.levels) > MOST_BARS:
        some = listing((level[:30] for level in column.levels[: 2 * MOST_BARS]), 2 * MOST_BARS)
        heading = f"{options.x}: text with {len(column.levels):,} different values"
        return [Prose(heading, "heading"), Prose(f"{some}, …", "quiet", tight=True)]
    return VIEWS["histogram"](analysis, options)


def aic_changes(analysis: Analysis, names: Sequence[str]) -> dict[str, float]:
    """What Space would do to AIC, for each of these columns."""
    model = analysis.model
    return {
        name: model.remember(("AIC", name), lambda _: aic_change(model, toggled(model.formula, name)))  # noqa: B023
        for name in names
        if name not in model.formula.response.names
    }


def headline(analysis: Analysis, before: Analysis | None) -> list[tuple[str, str, str]]:
    """Each figure's name, its value, and how it moved where the earlier model is comparable."""

    def values(of: Analysis) -> list[float]:
        return [of.model.r_squared, of.model.adjusted_r_squared, of.model.sigma, of.model.information()]

    now = values(analysis)
    moves = [np.nan] * 4
    with suppress(UserError):
        if before and before.formula != analysis.formula and not mismatch(before.model, analysis.model):
            moves = [new - old for new, old in zip(now, values(before), strict=True)]
            if before.formula.intercept != analysis.formula.intercept:
                moves[:2] = np.nan, np.nan
    shown = [f"{now[0]:.3f}", f"{now[1]:.3f}", figure(now[2], 3), f"{now[3]:.1f}"]
    moved = [
        f"{moves[0]:+.3f}",
        f"{moves[1]:+.3f}",
        "+" * (moves[2] >= 0) + brief(moves[2] * (abs(moves[2]) > 1e-9 * now[2]), 2),
        f"{moves[3]:+.1f}",
    ]
    return [
        (name, text if np.isfinite(value) else figure(value), change if np.isfinite(move) else "")
        for name, value, text, move, change in zip(
            ("R²", "adj", "σ", "AIC"), now, shown, moves, moved, strict=True
        )
    ]


def remarks(analysis: Analysis) -> list[Note]:
    """A simulation's truth, the notes, and then the most influential row. With no model, how it was read."""
    known = true_values(analysis)
    found = [Note("truth", known)] * bool(known)
    if not analysis.state.formula:
        reading = analysis.source.reading.unusual()
        return found + [Note("reading", reading, "6 shows the data.")] * bool(reading)
    found += analysis.notes
    top = None if analysis.model.solution.perfect else most_influential(analysis.model)
    told = top is None or any(note.kind in ("outlier", "influential") for note in found)
    return found if told or top is None else [*found, top]


def true_values(analysis: Analysis) -> str:
    """For a simulation, its equation, and the estimate of its chief coefficient."""
    if not is_simulation(analysis.state.origin):
        return ""
    equation, known = truth(analysis.state.origin)
    names = analysis.model.layout.names if analysis.state.formula else []
    term = next((name for name in known if name in names), None)
    if term is None:
        return f"Truth: {equation}."
    estimate = coefficients(analysis)["estimate"][names.index(term)]
    return f"Truth: {equation}. Estimate for {term}: {brief(estimate, 3)}."


def row_facts(analysis: Analysis, position: int) -> tuple[str, str]:
    """Two lines on one row: who it is, and what it does to the fit."""
    model, source = analysis.model, analysis.source
    names = dict.fromkeys(name for node in model.sample.evaluated for name in node.names if source.has(name))
    values = ", ".join(f"{name} {cell(source.column(name), position)}" for name in [*names][:12])
    who = f"{model.row_name(position)}: {values}"
    place = model.sample.place(position)
    if position + 1 in analysis.state.excluded:
        gone = excluded(analysis)
        fitted = gone.fitted[gone.positions == position] if gone else ()
        return who, "Excluded; x brings it back." + "".join(
            f" The fit without it expects {brief(v)}." for v in fitted if v == v
        )
    if place is None:
        return who, "Not in the fit: it is filtered out, or lacks a value."
    if np.isnan(model.standardised[place]):
        return who, "Leverage 1: the fit must pass through it." if model.leverage[
            place
        ] == 1 else "The fit is perfect."
    moves = dfbetas(model, place)
    moved = ", ".join(f"{model.layout.names[j]} {moves[j]:+.2f}" for j in largest(np.abs(moves), 3))
    t = studentised(model, np.array([place]))[0]
    return who, f"studentised {t:+.2f} · D {figure(model.cooks_distance[place], 2)} · DFBETAS {moved}"


def row_table(analysis: Analysis, options: Options) -> list[Block]:
    """The augment table with the diagnostics first, and the excluded rows in their places."""
    model, results = analysis.model, diagnostics(analysis)
    data = variables(analysis)
    results[".resid"] = np.where(model.leverage == 1, 0, model.residuals)  # zero, but for rounding
    rows, gone = model.sample.rows, excluded(analysis)
    if gone:
        places = np.searchsorted(rows, gone.positions)
        rows = np.insert(rows, places, gone.positions)
        known = {".fitted": gone.fitted, ".resid": gone.y - gone.fitted, str(model.formula.response): gone.y}
        results = {
            name: np.insert(np.asarray(cells), places, known.get(name, np.nan))
            for name, cells in results.items()
        }
        data = {
            name: _with_excluded(analysis, name, cells, rows, places, known) for name, cells in data.items()
        }
    columns = beside_data(data, results)
    lead = [
        name
        for name in (model.sample.label, str(model.formula.response).strip("`"), *LEADING)
        if name in columns
    ]
    ordered = {".row": rows + 1, **{name: columns[name] for name in lead}, **columns}
    return [Table(ordered, footer=footer(analysis), digits=3)]


def _with_excluded(
    analysis: Analysis, name: str, cells: Cells, rows: Indices, places: Indices, known: dict[str, np.ndarray]
) -> Cells:
    if name in analysis.source.names:
        return analysis.source.column(name).take(rows)
    values = np.insert(np.asarray(getattr(cells, "values", cells)), places, known.get(name, np.nan))
    return Numbers(values, cells.kind) if isinstance(cells, Numbers) else values


class Dial(NamedTuple):
    """A predictor on the Predict tab: it steps through `levels`, or by `step`."""

    name: str
    value: str
    levels: tuple[str, ...] = ()
    step: float = 0
    dated: bool = False
    span: str = ""


def dials(analysis: Analysis) -> list[Dial]:
    model, found = analysis.model, []
    for name in inputs(analysis):
        usual = typical(model, name)
        if is_factor(model, name):
            every = levels(model, name)
            found.append(
                Dial(
                    name,
                    usual.text(0),
                    tuple(map(every.text, range(len(every)))),
                    span=f"{len(every):,} levels",
                )
            )
            continue
        column = numbers(model, name)
        ends = Numbers(np.array([np.nanmin(column.values), np.nanmax(column.values)]), column.kind)
        rough = min(np.ptp(ends.values) / 20, np.nanstd(column.values) / 3) or 1.0
        step = max(
            size for size in np.array([1, 2, 5]) * 10 ** np.floor(np.log10(rough)) if size <= rough * 1.001
        )
        step = max(step, 1.0) if (column.values[:1000] % 1 == 0).all() else step
        start = Numbers(np.round(np.asarray(getattr(usual, "values", 0)) / step) * step, column.kind)
        found.append(
            Dial(
                name,
                start.text(0),
                (),
                float(step),
                column.kind == "date",
                f"{cell(ends, 0)} to {cell(ends, 1)}",
            )
        )
    return found
