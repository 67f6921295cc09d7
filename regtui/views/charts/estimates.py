"""Estimates with their intervals: coefficients, cell means, the periods of an event study, and groups."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regtui.data.columns import Column, Numbers, Vector
from regtui.data.text.dates import parse_date
from regtui.errors import UserError, listing
from regtui.figures import brief, count, p_phrase
from regtui.formula.codings import Event, event_of
from regtui.formula.syntax import Node
from regtui.formula.terms import Term
from regtui.model.diagnostics.plotted.coefficients import input_scales
from regtui.model.inference.anova import before_event
from regtui.model.inference.marginal.grid import has_levels, landmarks, partners
from regtui.model.inference.marginal.margins import means
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.plotting import MOST_GROUPS, dodge, response_axis
from regtui.views.naming import (
    Coefficient,
    chosen_coefficients,
    coefficient_names,
    column_name,
    has_many_levels,
    matching,
    readable_names,
    term_name,
    value_text,
    variable_name,
)
from regtui.views.pictures import Axis, Chart, Curve, Layer, Mark, Points, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import percent
from regtui.views.tables.several.groups import group_tests

ENDS = ("estimate", "conf.low", "conf.high")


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
    ends = (table[key][shown] * np.nan_to_num(scales[shown], nan=1) for key in ENDS)
    layers, y_axis = _down_the_side([names[column] for column in shown], *ends)
    facts = [
        "Numbers per standard deviation, also in interactions. Dummies from 0 to 1.",
        _errors(analysis),
    ]
    if folded:
        facts.append(f"Not shown: {listing(term_name(analysis, term) for term in folded)}.")
    title = f"Coefficients per SD, with {percent(analysis)} intervals"
    x_axis = Axis(f"change in {variable_name(analysis, model.formula.response)}")
    return [Chart(title, layers, x_axis, y_axis, caption=" ".join(filter(None, facts)))]


def interaction(analysis: Analysis, options: Options) -> list[Block]:
    """The means of one factor, with a line for each level of another. Parallel lines mean no interaction."""
    model = analysis.model
    factor, by = _crossed_pair(analysis, options)
    found = means(analysis.estimate, factor, by, options.average)
    factor, by = next(iter(found.at)), found.by[0]
    table = found.table(analysis.state.level)
    across, lines = (_texts(landmarks(model, name)) for name in (factor, by))
    if len(lines) > MOST_GROUPS:
        raise UserError(
            f"{by} has {len(lines):,} levels, and only {MOST_GROUPS} lines can be told apart.",
            f"Put {by} along the bottom, or group its levels.",
        )
    places = {level: place for place, level in enumerate(across)}
    x = np.array([places[level] for level in _texts(found.at[factor])]) + dodge(found.groups, len(lines)) / 3
    layers: list[Layer] = []
    for line in range(len(lines)):
        own = found.groups == line
        layers.append(Curve(x[own], table["estimate"][own], "fit", line))
        layers.append(
            Segments(x[own], table["conf.low"][own], x[own], table["conf.high"][own], "confidence", line)
        )
    layers.append(Points(x, table["estimate"], found.groups, role="fit"))
    x_axis, y_axis = Axis(column_name(analysis, factor), across), response_axis(analysis)
    caption = f"Adjusted means with {percent(analysis)} intervals."
    if by not in partners(model, factor):
        caption += " The model has no such interaction, so the lines are bound to be parallel."
    title = f"Mean {y_axis.label} by {x_axis.label} and {column_name(analysis, by)}"
    caption = f"{caption} {_errors(analysis)}".strip()
    return [Chart(title, layers, x_axis, y_axis, lines, caption, column_name(analysis, by))]


def _texts(column: Column) -> list[str]:
    return [value_text(column, row) for row in range(len(column))]


def _crossed_pair(analysis: Analysis, options: Options) -> tuple[str, str]:
    """The factor along the bottom, and the predictor that makes the lines. Interacting pairs come first."""
    model = analysis.model
    factors = [name for name in model.predictors if has_levels(model, name)]
    by = options.by_factor or (analysis.state.by if analysis.state.by in model.predictors else "")
    factors.sort(key=lambda name: (not partners(model, name), -len(landmarks(model, name))))
    factor = options.x or next((name for name in factors if name != by), "")
    others = [*partners(model, factor), *factors, *model.predictors] if factor else []
    by = by if by and by != factor else next((name for name in others if name != factor), "")
    if not factor or not by:
        raise UserError(
            "This chart needs a factor and another predictor.", "An example is len ~ supp * factor(dose)."
        )
    return factor, by


def event(analysis: Analysis, options: Options) -> list[Block]:
    """The coefficients of an i() term along time. The reference period is zero by definition."""
    model = analysis.model
    term, parts = _event_term(analysis, options)
    periods, (chosen,) = model.layout.levels[term[0]], model.layout.choices[term]
    estimated = np.array(chosen, np.intp)
    references = np.setdiff1d(np.arange(len(periods)), estimated)
    x, x_axis = _times(analysis, parts.time, periods)
    table, columns = analysis.estimate.table(analysis.state.level), model.layout.columns[term]
    estimates, low, high = (table[key][columns] for key in ENDS)
    layers: list[Layer] = [
        Rule("y", 0),
        *(Rule("x", at) for at in x[references]),
        Segments(x[estimated], low, x[estimated], high, "confidence"),
        Points(x[estimated], estimates, role="fit"),
        *(Mark(at, 0, "ref", "mean") for at in x[references]),
    ]
    facts = []
    if test := before_event(analysis.estimate, term):
        f, df, p = test
        joint = f"F({df}, {analysis.estimate.df:,}) = {brief(f, 3)}, {p_phrase(p)}"
        facts.append(f"Joint test of the {count(df, 'period')} before {periods[references[-1]]}: {joint}.")
    if unknown := [periods[place] for place in estimated[np.isnan(estimates)]]:
        facts.append(f"Not estimable: {listing(unknown)}.")
    title = f"{term_name(analysis, term)}, with {percent(analysis)} intervals"
    y_axis = Axis(f"change in {variable_name(analysis, model.formula.response)}")
    return [Chart(title, layers, x_axis, y_axis, caption=" ".join([*facts, _errors(analysis)]).strip())]


def _event_term(analysis: Analysis, options: Options) -> tuple[Term, Event]:
    found = [(term, event_of(term[0])) for term in analysis.formula.terms if len(term) == 1]
    events = [(term, parts) for term, parts in found if parts]
    if not events:
        raise UserError(
            "This chart needs an i() term in the model.",
            "An example is y ~ i(year, treated, ref = 2004) | firm + year.",
        )
    return next(((term, parts) for term, parts in events if options.x in term[0].names), events[0])


def _times(analysis: Analysis, time: Node, periods: Sequence[str]) -> tuple[Vector, Axis]:
    """Numbers and dates keep their distances, so that a missing period is a gap."""
    name, values = variable_name(analysis, time), analysis.model.sample.value(time)
    if isinstance(values, Numbers) and values.kind != "logical":
        read = parse_date if values.kind == "date" else float
        axis = Axis(name, dates=values.kind == "date", whole=values.whole)
        return np.array([read(period) for period in periods]), axis
    return np.arange(float(len(periods))), Axis(name, periods)


def forest(analysis: Analysis, options: Options) -> list[Block]:
    """One coefficient in each group's own fit, above its estimate from all the rows."""
    if not analysis.state.each:
        raise UserError("This chart needs a model for each group.", "Choose a column to fit each group of.")
    pooled = analysis.with_state(replace(analysis.state, each=""))
    known = coefficient_names(pooled)
    if not known:
        raise UserError("This chart needs a coefficient, and the model has none.", "Add a predictor.")
    slopes = [place for place, each in enumerate(known) if each.term] or [0]
    chosen = known[matching(options.x, known)[0] if options.x else slopes[0]]
    groups = [*analysis.groups, ("all rows", pooled)]
    figures = np.full((len(groups), len(ENDS)), np.nan)
    for row, (_, group) in enumerate(groups):
        if isinstance(group, Analysis) and (column := _column_of(group, chosen)) is not None:
            table = group.estimate.table(analysis.state.level)
            figures[row] = [table[key][column] for key in ENDS]
    layers, y_axis = _down_the_side([level for level, _ in groups], *figures.T)
    layers.append(Rule("x", figures[-1, 0], "level"))
    facts = []
    with suppress(UserError):  # the estimates stand, even where they cannot be compared
        if test := group_tests(analysis).each.get(chosen.name):
            facts.append(f"Test that it differs between the groups: {p_phrase(test.p_value)}.")
    title = f"{chosen.readable} in each {column_name(analysis, analysis.state.each)}"
    caption = " ".join([f"{percent(analysis)} intervals.", *facts, _errors(pooled)]).strip()
    return [Chart(title, layers, Axis("estimate"), y_axis, caption=caption)]


def _column_of(group: Analysis, wanted: Coefficient) -> int | None:
    """The same name can mean another thing, in a group that lacks a factor's reference level."""
    same = (place for place, each in enumerate(coefficient_names(group)) if each.meaning == wanted.meaning)
    return next(same, None)
