"""Single rows: what one does to the fit, and the table of them all."""

import numpy as np

from regtui.data.columns import Categories, Indices, Numbers
from regtui.engine.reducers import largest
from regtui.figures import brief, count, figure
from regtui.model.diagnostics.influence import dfbetas, studentised
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.charts.plotting import excluded
from regtui.views.naming import readable_names, value_text
from regtui.views.registry import Options
from regtui.views.tables.broom import beside_data, diagnostics, footer, variables

LEADING = (".fitted", ".resid", ".std.resid", ".cooksd", ".hat")


def row_facts(analysis: Analysis, position: int) -> tuple[str, str]:
    """Two lines on one row: who it is, and what it does to the fit."""
    model, source = analysis.model, analysis.source
    names = [name for name in (*model.formula.response.names, *model.predictors) if source.has(name)][:12]
    place, who = model.sample.place(position), model.row_name(position)
    if place is not None:
        who += ": " + ", ".join(f"{name} {value_text(model.sample.column(name), place)}" for name in names)
    elif not source.streamed:
        who += ": " + ", ".join(f"{name} {value_text(source.column(name), position)}" for name in names)
    if position + 1 in analysis.state.excluded:
        gone = excluded(analysis)
        fitted = gone.fitted[(gone.positions == position) & np.isfinite(gone.fitted)] if gone else []
        return who, f"Excluded. The fit without it expects {brief(fitted[0])}." if len(
            fitted
        ) else "Excluded."
    if place is None:
        return (
            who,
            "Not among the rows on hand."
            if source.streamed
            else "Not in the fit: it is filtered out, or lacks a value.",
        )
    if model.leverage[place] == 1:
        return who, "Leverage 1: the fit must pass through it."
    if np.isnan(model.standardised[place]):
        return who, "The fit is perfect." if model.perfect else f"residual {brief(model.residuals[place])}"
    moves, readable = dfbetas(model, place), readable_names(analysis)
    moved = ", ".join(f"{readable[j]} {moves[j]:+.2f}" for j in largest(np.abs(moves), 3))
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
    notes = footer(analysis)
    if not model.sample.whole:
        notes = [
            f"A sample of {count(len(rows), 'row')}, with the most extreme. An export has them all.",
            *notes,
        ]
    return [Table(ordered, footer=notes, digits=3)]


def _with_excluded(
    analysis: Analysis, name: str, cells: Cells, rows: Indices, places: Indices, known: dict[str, np.ndarray]
) -> Cells:
    if name in analysis.source.names and not analysis.source.streamed:
        return analysis.source.column(name).take(rows)
    if isinstance(cells, Categories):
        return Categories(np.insert(cells.codes, places, -1), cells.levels)
    values = np.insert(np.asarray(getattr(cells, "values", cells)), places, known.get(name, np.nan))
    return Numbers(values, cells.kind) if isinstance(cells, Numbers) else values
