"""What each predictor contributes."""

from dataclasses import replace

import numpy as np

from regtui.errors import UserError
from regtui.formula.syntax import Name
from regtui.model.diagnostics.smooth import thinned
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.fit import abscissa, fit
from regtui.views.charts.plotting import Scatter, along, excluded, focus, grouping, smooth
from regtui.views.charts.residuals import residual_axis
from regtui.views.pictures import Axis, Chart, Curve, Grid, Layer, Mark, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import percent
from regtui.views.tables.summary import coefficient_rows


def residual_vs(analysis: Analysis, options: Options) -> list[Block]:
    """Any column will do here, for a pattern against one left out is the reason to add it."""
    model, left_out = analysis.model, None
    e = model.weighted_residuals
    if options.x and options.x not in model.predictors:
        x, axis = along(model.sample, Name(options.x))
    else:
        across = abscissa(model, focus(model, options))
        x, axis = across.x, across.axis
        if gone := excluded(analysis):
            left_out = (gone.positions, across.place(gone.rows), gone.residuals)
    layers: list[Layer] = [Rule("y", 0)] if axis.categories else [Rule("y", 0), smooth(x, e)]
    scatter = Scatter(
        f"Residuals vs {axis.label}", x, e, axis, residual_axis(model), layers, np.abs(e), left_out
    )
    return [scatter.chart(analysis, options)]


def added_variable(analysis: Analysis, options: Options) -> list[Block]:
    """The response and one column, each with all others taken out. The slope is its coefficient."""
    model, solution = analysis.model, analysis.model.solution
    name = focus(model, options)
    columns = [
        j for term, at in model.layout.columns.items() if any(name in v.names for v in term) for j in at
    ]
    column = next((j for j in columns if solution.kept[j]), None)
    if column is None:
        raise UserError(f"{name} is aliased: the other terms leave nothing of it.")
    loading, slope, term = (
        solution.loadings[column],
        solution.coefficients[column],
        model.layout.names[column],
    )
    x = solution.weighted(solution.design.times(solution.root.times(loading / (loading @ loading))))
    y, ends = model.weighted_residuals + slope * x, np.array([x.min(), x.max()])
    axes = Axis(f"{term} | others"), Axis(f"{model.formula.response} | others")
    caption = "Both with the other terms taken out. The slope is the coefficient."
    scatter = Scatter(
        f"Added variable: {term}",
        x,
        y,
        *axes,
        [Curve(ends, slope * ends)],
        np.abs(x * model.weighted_residuals),
        caption=caption,
    )
    return [scatter.chart(analysis, options)]


def component(analysis: Analysis, options: Options) -> list[Block]:
    """Residuals plus the terms in one predictor alone. If the smooth strays, the shape is wrong."""
    model, solution = analysis.model, analysis.model.solution
    across = abscissa(model, focus(model, options))
    b, shared = np.zeros(model.layout.width), False
    for term, at in model.layout.columns.items():
        names = {name for variable in term for name in variable.names if name in model.predictors}
        if names == {across.name}:
            b[at] = np.nan_to_num(solution.coefficients[at])
        shared |= names > {across.name}
    part = solution.design.times(b)
    part -= part.mean()
    some = thinned(model.n, 2_000)
    at, first = np.unique(across.x[some], return_index=True)
    y = part + model.residuals
    layers = [Curve(at, part[some][first], name="model")] + [smooth(across.x, y, "smooth")] * (
        not across.axis.categories
    )
    caption = f"The interactions of {across.name} are not in the line." if shared else ""
    title, axis = f"Component + residual: {across.axis.label}", Axis("partial residual")
    # Groups would take the colours that tell the two lines apart.
    groups = grouping(analysis, model.sample, default=False)
    scatter = Scatter(
        title, across.x, y, across.axis, axis, layers, np.abs(model.residuals), None, caption, groups
    )
    return [scatter.chart(analysis, options)]


def predictor(analysis: Analysis, options: Options) -> list[Block]:
    charts = [view(analysis, options)[0] for view in (fit, residual_vs, added_variable, component)]
    cells = [chart for chart in charts if isinstance(chart, Chart)]
    # The fit's lines may be grouped by something else than the other charts' points.
    plain = [
        replace(chart, caption="", groups=() if chart.groups == cells[1].groups else chart.groups)
        for chart in cells
    ]
    return [Grid(plain, 2, groups=cells[1].groups, caption=cells[0].caption)]


def coefficients(analysis: Analysis, options: Options) -> list[Block]:
    names, columns = coefficient_rows(analysis, options.folded)
    first = int(analysis.formula.intercept and len(names) > 1)
    estimates, low, high = (columns[key][first:][::-1] for key in ("estimate", "conf.low", "conf.high"))
    y = np.arange(len(estimates), dtype=float)
    marks = [Mark(estimate, at, role="mean") for estimate, at in zip(estimates[-300:], y[-300:], strict=True)]
    layers: list[Layer] = [Rule("x", 0), Segments(low, y, high, y, "fit"), *marks]
    caption = f"Each in its own units. Standard errors: {analysis.cov.description}."
    title = f"Coefficients with {percent(analysis)} intervals"
    return [Chart(title, layers, Axis("estimate"), Axis(categories=names[first:][::-1]), caption=caption)]
