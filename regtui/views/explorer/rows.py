"""Single rows: what one does to the fit, and the table of them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Column, Indices, MixedColumn, Numbers, Vector, joined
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


class Facts(NamedTuple):
    """A line: its text, and then as many of the named figures as there is room for."""

    text: str
    figures: Sequence[tuple[str, str]] = ()


def row_facts(analysis: Analysis, position: int) -> tuple[Facts, Facts]:
    return _who(analysis, position), _effect(analysis, position)


def _effect(analysis: Analysis, position: int) -> Facts:
    """What the row does to the fit."""
    model = analysis.model
    place = model.sample.place(position)
    if position + 1 in analysis.state.excluded:
        gone = excluded(analysis)
        fitted = gone.fitted[(gone.positions == position) & np.isfinite(gone.fitted)] if gone else []
        if not len(fitted):
            return Facts("Excluded.")
        return Facts(f"Excluded. The fit without it expects {brief(fitted[0])}.")
    if place is None and analysis.source.streamed:
        return Facts("Not among the rows on hand.")
    if place is None:
        return Facts("Not in the fit: it is filtered out, or lacks a value.")
    if model.leverage[place] == 1:
        return Facts("Leverage 1: the fit must pass through it.")
    if np.isnan(model.standardised[place]):
        return Facts("The fit is perfect." if model.perfect else f"residual {brief(model.residuals[place])}")
    moves, readable = dfbetas(model, place), readable_names(analysis)
    moved = [(readable[j], f"{moves[j]:+.2f}") for j in largest(np.abs(moves), 3)]
    t = studentised(model, np.array([place]))[0]
    return Facts(f"studentised {t:+.2f} · D {figure(model.cooks_distance[place], 2)} · DFBETAS", moved)


def _who(analysis: Analysis, position: int) -> Facts:
    """The row's name, and its values in the model's columns. On disk, only an excluded row is fetched."""
    model, source = analysis.model, analysis.source
    names = [name for name in (*model.formula.response.names, *model.predictors) if source.has(name)][:12]
    who, place = model.row_name(position), model.sample.place(position)
    if place is not None:
        column = model.sample.column
    elif not source.streamed:
        column, place = source.column, position
    elif position + 1 not in analysis.state.excluded:
        return Facts(who)
    else:
        gone = analysis.selection.excluded_rows(names)
        if position not in gone.positions:  # it fails the filter too
            return Facts(who)
        column, place = gone.column, gone.positions.tolist().index(position)
    return Facts(f"{who}:", [(name, value_text(column(name), place)) for name in names])


def row_table(analysis: Analysis, options: Options) -> list[Block]:
    """The augment table with the diagnostics first, and the excluded rows in their places."""
    model, source, results = analysis.model, analysis.source, diagnostics(analysis)
    data = variables(analysis)
    results[".resid"] = np.where(model.leverage == 1, 0, model.residuals)  # zero, but for rounding
    rows, gone = model.sample.rows, excluded(analysis)
    if gone:
        rows = np.append(rows, gone.positions)
        order = np.argsort(rows, kind="stable")
        rows = rows[order]
        known = {".fitted": gone.fitted, ".resid": gone.y - gone.fitted, str(model.formula.response): gone.y}
        unknown = np.full(len(gone.positions), np.nan)
        results = {
            name: _with_more(cells, known.get(name, unknown), order) for name, cells in results.items()
        }
        on_disk = [name for name in data if source.has(name)] if source.streamed else []
        own = analysis.selection.excluded_rows(on_disk).columns if on_disk else {}
        for name, cells in data.items():
            if not source.has(name):
                data[name] = _with_more(cells, known.get(name, unknown), order)
            elif source.streamed:
                data[name] = _with_more(cells, own[name], order)
            else:
                data[name] = source.column(name).take(rows)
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


def _with_more(cells: Cells, more: Column | Vector, order: Indices) -> Cells:
    """A column of the table with the excluded rows' values added, and then put in `order`."""
    if isinstance(cells, np.ndarray):
        return np.append(cells, np.asarray(more))[order]
    if isinstance(more, np.ndarray):
        more = Numbers(more)
    parts = [cells, more]
    if type(cells) is not type(more):  # only one of the two has stray cells
        parts = [each.numbers if isinstance(each, MixedColumn) else each for each in parts]
    return joined(parts).take(order)
