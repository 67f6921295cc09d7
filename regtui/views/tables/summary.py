"""All that R's `summary.lm` prints."""

import math
from collections.abc import Iterable

import numpy as np

from regtui.data.columns import Indices, Vector
from regtui.figures import count, figure, p_figure
from regtui.formula.terms import Term, group_label, label
from regtui.model.diagnostics.note import Note
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.naming import has_many_levels, readable_names, term_name
from regtui.views.registry import Options
from regtui.views.tables.broom import footer

HEADERS = {
    "term": "",
    "estimate": "Estimate",
    "std.error": "Std. Error",
    "statistic": "t value",
    "p.value": "Pr(>|t|)",
}


def foldable(analysis: Analysis) -> list[Term]:
    return [term for term in analysis.formula.terms if has_many_levels(analysis, term)]


def coefficient_places(analysis: Analysis, folded: bool) -> Indices:
    """Where each of `coefficient_rows` stands among the coefficients. A folded term stands at its first."""
    layout = analysis.model.layout
    shown = np.ones(len(layout.names), dtype=bool)
    for term in foldable(analysis) if folded else ():
        shown[layout.columns[term][1:]] = False
    return np.flatnonzero(shown)


def coefficient_rows(
    analysis: Analysis, folded: bool, readable: bool = False
) -> tuple[list[str], dict[str, Vector]]:
    """Names and tidy's numbers. A folded term has one row, with only the p-value of its joint test."""
    model, estimate = analysis.model, analysis.estimate
    names = readable_names(analysis) if readable else list(estimate.names)
    columns = {name: values.copy() for name, values in estimate.table(analysis.state.level).items()}
    for term in foldable(analysis) if folded else ():
        first, *rest = model.layout.columns[term]
        names[first] = f"{term_name(analysis, term) if readable else label(term)} [{len(rest) + 1:,} folded]"
        for values in columns.values():
            values[first] = np.nan
        columns["p.value"][first] = _joint_p_value(analysis, term)
    shown = coefficient_places(analysis, folded)
    return [names[place] for place in shown], {name: values[shown] for name, values in columns.items()}


def _joint_p_value(analysis: Analysis, term: Term) -> float:
    return analysis.model.remember(("joint", term), lambda _: analysis.estimate.test([term])[2])


def blank_for(columns: dict[str, Vector]) -> str:
    """What stands for a missing figure: NA means aliased, so folded lines are left empty where none is."""
    return "NA" if np.isnan(columns["p.value"]).any() else ""


def summary(analysis: Analysis, options: Options) -> list[Block]:
    names, columns = coefficient_rows(analysis, options.folded)
    table: dict[str, Cells] = {"term": names, **{name: columns[name] for name in list(HEADERS)[1:]}}
    title = "Coefficients"
    if aliased := np.count_nonzero(~analysis.estimate.kept):
        title += f" ({aliased:,} not defined because of singularities)"
    lines = _fit_lines(analysis)
    if options.folded and foldable(analysis):
        lines.append("A folded line gives the joint test of a factor's levels.")
    return [
        Prose(analysis.state.formula, "heading"),
        Prose(f"Data: {analysis.source.name}, {rows_used(analysis)}", "quiet", tight=True),
        Prose(_residual_line(analysis)),
        Table(table, title, headers=HEADERS, stars=True, missing=blank_for(columns)),
        *(Prose(line, tight=i > 0) for i, line in enumerate(lines)),
        *(Prose(line, "quiet", tight=True) for line in footer(analysis)),
    ]


def _residual_line(analysis: Analysis) -> str:
    quartiles = np.array(analysis.model.residual_quartiles())
    # As R does, show as zero what is only rounding beside the largest.
    quartiles[np.abs(quartiles) < 1e-12 * np.abs(quartiles).max()] = 0
    names = ("Min", "1Q", "Median", "3Q", "Max")
    spread = "  ".join(f"{name} {figure(value)}" for name, value in zip(names, quartiles, strict=True))
    return f"{'Weighted residuals' if analysis.state.weights else 'Residuals'}:  {spread}"


def _fit_lines(analysis: Analysis) -> list[str]:
    model, estimate = analysis.model, analysis.estimate
    lines = [
        f"Residual standard error: {figure(model.sigma)} on {count(model.df, 'degree')} of freedom",
        f"Multiple R-squared: {figure(model.r_squared)},  "
        f"Adjusted R-squared: {figure(model.adjusted_r_squared)}",
    ]
    if model.absorbed:
        sizes = zip(model.absorbed.terms, model.absorbed.levels, strict=True)
        effects = ", ".join(f"{group_label(term)} ({count(levels, 'level')})" for term, levels in sizes)
        lines = [
            f"Absorbed effects: {effects}",
            *lines,
            f"Within R-squared: {figure(model.within_r_squared)}",
        ]
    statistic, df, p_value = estimate.overall
    if df <= 0:
        return lines
    test = "Wald F-statistic" if model.kind.robust else "F-statistic"
    if model.absorbed:
        test += " (within)"
    if math.isnan(statistic) and model.kind.robust:
        cause = "there are too few clusters" if model.kind.cluster else "the robust covariance is singular"
        return [*lines, f"{test}: NA, as {cause} for a test of {count(df, 'coefficient')}"]
    degrees = f"{df:,} and {estimate.df:,} DF"
    return [*lines, f"{test}: {figure(statistic)} on {degrees},  p-value: {p_figure(p_value, 4)}"]


def rows_used(analysis: Analysis) -> str:
    used = analysis.model.sample.size if analysis.state.formula else len(analysis.selection)
    total = analysis.source.rows
    text = f"{used:,} of {count(total, 'row')}" if used < total else count(total, "row")
    if analysis.state.formula and analysis.state.counts:
        text += f", standing for {analysis.model.n:,}"
    return text


def note_blocks(notes: Iterable[Note]) -> list[Block]:
    return [
        Prose(f"{note.text} {note.advice}".strip(), "warning" if note.warning else "note", tight=i > 0)
        for i, note in enumerate(notes)
    ]
