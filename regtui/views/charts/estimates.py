"""Estimates with their intervals: coefficients, cell means, the periods of an event study, and groups."""

from collections.abc import Sequence

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError, listing
from regtui.model.diagnostics.plotted.coefficients import input_scales
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.naming import chosen_coefficients, has_many_levels, readable_names, term_name, variable_name
from regtui.views.pictures import Axis, Chart, Layer, Points, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import percent


def _down_the_side(
    names: Sequence[str], estimates: Vector, low: Vector, high: Vector
) -> tuple[list[Layer], Axis]:
    """An interval on each line, the first at the top. One that could not be estimated says so."""
    y = np.arange(len(names), dtype=float)[::-1]
    layers: list[Layer] = [
        Rule("x", 0),
        Segments(low, y, high, y, "confidence"),
        Points(estimates, y, role="fit"),
    ]
    labels = [
        f"{name} (NA)" if np.isnan(value) else name for name, value in zip(names, estimates, strict=True)
    ]
    return layers, Axis(categories=labels[::-1])


def _errors(analysis: Analysis) -> str:
    return f"Errors: {analysis.estimate.description}." if analysis.model.kind.robust else ""


def coefficients(analysis: Analysis, options: Options) -> list[Block]:
    """On one scale, since in their own units a sure effect of a large input would lie on zero."""
    model, scales = analysis.model, input_scales(analysis.model)
    hidden = set(np.flatnonzero(np.isnan(scales)).tolist()) if model.layout.width > 1 else set()
    folded = []
    if options.folded and not options.table.keep:
        folded = [term for term in model.formula.terms if has_many_levels(analysis, term)]
        folded = [] if len(folded) == len(model.formula.terms) else folded
    hidden |= {column for term in folded for column in model.layout.columns[term].tolist()}
    shown = [column for column in chosen_coefficients(analysis, options.table) if column not in hidden]
    if not shown:
        raise UserError(
            "No coefficients are left to chart.", "The intercept is not drawn; keep some other term."
        )
    table, names = analysis.estimate.table(analysis.state.level), readable_names(analysis)
    ends = (
        table[key][shown] * np.nan_to_num(scales[shown], nan=1)
        for key in ("estimate", "conf.low", "conf.high")
    )
    layers, y_axis = _down_the_side([names[column] for column in shown], *ends)
    facts = [
        "Numbers: per standard deviation, also inside interactions. Dummies: from 0 to 1.",
        _errors(analysis),
    ]
    if folded:
        facts.append(f"Not shown: {listing(term_name(analysis, term) for term in folded)}.")
    title = f"Coefficients per standard deviation, with {percent(analysis)} intervals"
    x_axis = Axis(f"change in {variable_name(analysis, model.formula.response)}")
    return [Chart(title, layers, x_axis, y_axis, caption=" ".join(filter(None, facts)))]
