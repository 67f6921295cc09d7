"""What each predictor contributes."""

from dataclasses import replace

import numpy as np

from regtui.formula.syntax import Name
from regtui.model.diagnostics.plotted import partials
from regtui.model.diagnostics.plotted.distributions import representative
from regtui.model.inference.marginal.grid import partners
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.fit import abscissa, fit
from regtui.views.charts.plotting import Elsewhere, RowChart, along, excluded, focus, grouping, smooth
from regtui.views.charts.residuals import plain_residuals, residual_axis
from regtui.views.naming import column_name, readable_names, variable_name
from regtui.views.pictures import Axis, Chart, Curve, Grid, Layer, Rule, share_axes
from regtui.views.registry import Options

MOST_VERTICES = 500


def residual_vs(analysis: Analysis, options: Options) -> list[Chart]:
    """Any column will do here, for a pattern against one left out is the reason to add it."""
    model, elsewhere = analysis.model, None
    e = plain_residuals(model)
    if options.x and options.x not in model.predictors:
        x, axis = along(analysis, model.sample, Name(options.x))
    else:
        across = abscissa(analysis, focus(model, options))
        x, axis = across.x, across.axis
        if gone := excluded(analysis):
            elsewhere = Elsewhere(gone.positions, across.place(gone.rows), gone.residuals)
    layers: list[Layer] = [Rule("y", 0)]
    if not axis.categories:
        layers.append(smooth(model.sample, x, e))
    chart = RowChart(
        f"Residuals vs {axis.label}", x, e, axis, residual_axis(model), layers, np.abs(e), elsewhere
    )
    return [chart.chart(analysis, options)]


def added_variable(analysis: Analysis, options: Options) -> list[Chart]:
    """The response and one column, each with all others taken out. The slope is its coefficient."""
    model = analysis.model
    column, x, y, slope = partials.added_variable(analysis.estimate, focus(model, options))
    term, ends = readable_names(analysis)[column], np.array([x.min(), x.max()])
    chart = RowChart(
        f"Added variable: {term}",
        x,
        y,
        Axis(f"{term} | others"),
        Axis(f"{variable_name(analysis, model.formula.response)} | others"),
        [Curve(ends, slope * ends)],
        extremity=np.abs(x * model.weighted_residuals),
        caption="Both with the other terms taken out. The slope is the coefficient.",
    )
    return [chart.chart(analysis, options)]


def component(analysis: Analysis, options: Options) -> list[Chart]:
    """Residuals plus the terms in one predictor alone. If the smooth strays, the shape is wrong."""
    model = analysis.model
    across = abscissa(analysis, focus(model, options))
    part = partials.component(analysis.estimate, across.name)
    y = part + model.residuals
    some = np.arange(len(y))[representative(model.sample, MOST_VERTICES)]
    some = np.append(some, [np.nanargmin(across.x), np.nanargmax(across.x)])
    at, first = np.unique(across.x[some], return_index=True)
    layers = [Curve(at, part[some[first]], name="model")]
    if not across.axis.categories:
        layers.append(smooth(model.sample, across.x, y, "smooth"))
    caption = ""
    if partners(model, across.name):
        caption = f"The interactions of {column_name(analysis, across.name)} are not in the line."
    chart = RowChart(
        f"Component + residual: {across.axis.label}",
        across.x,
        y,
        across.axis,
        Axis("partial residual"),
        layers,
        extremity=np.abs(model.residuals),
        caption=caption,
        # Groups would take the colours that tell the two lines apart.
        groups=grouping(analysis, model.sample, default=False),
    )
    return [chart.chart(analysis, options)]


def predictor(analysis: Analysis, options: Options) -> list[Block]:
    """Three of the four have the predictor along the bottom, on one scale."""
    line, versus, partial = share_axes(
        [view(analysis, options)[0] for view in (fit, residual_vs, component)], ["x"]
    )
    cells = [
        replace(chart, caption="") for chart in (line, versus, *added_variable(analysis, options), partial)
    ]
    # The fit's lines may be grouped by something else than the other charts' points.
    if line.groups and line.groups != versus.groups:
        return [Grid(cells, 2, caption=line.caption)]
    return [Grid(cells, 2, groups=versus.groups, caption=line.caption, grouping=versus.grouping)]
