"""All that R's `summary.lm` prints."""

from collections.abc import Iterable

import numpy as np

from regtui.data.columns import Vector
from regtui.figures import brief, count, figure, p_figure
from regtui.formula.terms import Term, label
from regtui.model.diagnostics.notes import Note
from regtui.model.inference.anova import restriction
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, figures, footer

FOLD_ABOVE = 12  # levels
HEADERS = {
    "term": "",
    "estimate": "Estimate",
    "std.error": "Std. Error",
    "statistic": "t value",
    "p.value": "Pr(>|t|)",
}


def foldable(analysis: Analysis) -> list[Term]:
    levels = analysis.model.layout.levels
    return [
        term
        for term in analysis.model.formula.terms
        if any(len(levels.get(node, ())) > FOLD_ABOVE for node in term)
    ]


def coefficient_rows(analysis: Analysis, folded: bool) -> tuple[list[str], dict[str, Vector]]:
    """Names and tidy's numbers. A folded term has one row, with only the p-value of its joint test."""
    model = analysis.model
    names, columns = (
        list(model.layout.names),
        {name: values.copy() for name, values in coefficients(analysis).items()},
    )
    shown = np.ones(len(names), dtype=bool)
    for term in foldable(analysis) if folded else ():
        at = model.layout.columns[term]
        estimates, loadings = restriction(model, [term])
        _, p = model.remember(("joint", term), lambda _: analysis.cov.f_test(estimates, loadings))  # noqa: B023
        shown[at[1:]], names[at[0]] = False, f"{label(term)} [{len(at):,} folded]"
        for name, values in columns.items():
            values[at[0]] = p if name == "p.value" else np.nan
    return [name for name, show in zip(names, shown, strict=True) if show], {
        k: v[shown] for k, v in columns.items()
    }


def blank_for(columns: dict[str, Vector]) -> str:
    """What stands for a missing figure: NA means aliased, so folded lines are left empty where none is."""
    return "NA" if np.isnan(columns["p.value"]).any() else ""


def summary(analysis: Analysis, options: Options) -> list[Block]:
    model, glance = analysis.model, figures(analysis)
    names, columns = coefficient_rows(analysis, options.folded)
    table: dict[str, Cells] = {"term": names, **{name: columns[name] for name in list(HEADERS)[1:]}}
    quartiles = np.quantile(model.weighted_residuals, [0, 0.25, 0.5, 0.75, 1])
    # As R does, show as zero what is only rounding beside the largest.
    quartiles[np.abs(quartiles) < 1e-12 * np.abs(quartiles).max()] = 0
    spread = "  ".join(
        f"{name} {figure(q)}" for name, q in zip(("Min", "1Q", "Median", "3Q", "Max"), quartiles, strict=True)
    )
    aliased = len(model.solution.aliasing[0])
    title = "Coefficients" + (f" ({aliased:,} not defined because of singularities)" if aliased else "")
    lines = [
        f"Residual standard error: {figure(model.sigma)} on {count(model.df, 'degree')} of freedom",
        f"Multiple R-squared: {brief(model.r_squared)},  "
        f"Adjusted R-squared: {brief(model.adjusted_r_squared)}",
    ]
    if glance["df"] > 0:
        test = f"{'Wald ' * model.kind.robust}F-statistic: "
        if np.isnan(glance["statistic"]) and model.kind.robust:
            cause = (
                "there are too few clusters" if model.kind.cluster else "the robust covariance is singular"
            )
            lines.append(f"{test}NA, as {cause} for a test of {count(int(glance['df']), 'coefficient')}")
        else:
            degrees = f"{glance['df']:,} and {analysis.cov.df:,} DF"
            p = p_figure(glance["p.value"], 4)
            lines.append(f"{test}{figure(glance['statistic'])} on {degrees},  p-value: {p}")
    if options.folded and foldable(analysis):
        lines.append("A folded line gives the joint test of a factor's levels; Enter unfolds it.")
    return [
        Prose(analysis.state.formula, "heading"),
        Prose(f"Data: {analysis.source.name}, {rows_used(analysis)}", "quiet", tight=True),
        Prose(f"{'Weighted residuals' if analysis.state.weights else 'Residuals'}:  {spread}"),
        Table(table, title, headers=HEADERS, stars=True, missing=blank_for(columns)),
        *(Prose(line, tight=i > 0) for i, line in enumerate(lines)),
        *(Prose(line, "quiet", tight=True) for line in footer(analysis)),
    ]


def rows_used(analysis: Analysis) -> str:
    used, total = (
        analysis.model.n if analysis.state.formula else len(analysis.selection),
        analysis.source.rows,
    )
    return f"{used:,} of {count(total, 'row')}" if used < total else count(total, "row")


def note_blocks(notes: Iterable[Note], keys: bool = False) -> list[Block]:
    return [
        Prose(
            f"{note.text} {note.advice}".strip(),
            "warning" if note.warning else "note",
            tight=i > 0,
        )
        for i, note in enumerate(notes)
    ]
