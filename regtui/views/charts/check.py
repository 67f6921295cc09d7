"""The four assumptions at a glance, each with its chart and a verdict."""

from dataclasses import replace

from regtui.model.diagnostics.assumptions import verdicts
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.plotting import grouping, noted
from regtui.views.charts.predictors import residual_vs_chart
from regtui.views.charts.residuals import leverage_chart, qq_chart, residuals_chart, scale_location_chart
from regtui.views.pictures import Grid
from regtui.views.registry import Options


def check(analysis: Analysis, options: Options) -> list[Block]:
    sample, options = analysis.model.sample, replace(options, small=True)
    linearity, *others = verdicts(analysis.model)
    charts = [view(analysis, options) for view in (scale_location_chart, qq_chart, leverage_chart)]
    # A curve along one of several predictors may not show against the fitted values.
    if linearity.variable:
        charts.insert(0, residual_vs_chart(analysis, replace(options, x=linearity.variable)))
    else:
        charts.insert(0, residuals_chart(analysis, options))
    cells = [
        replace(
            chart,
            title=verdict.name.capitalize(),
            caption=f"Good: {verdict.good}.",
            verdict=verdict.text,
            warning=verdict.warning,
            name=verdict.name,
        )
        for chart, verdict in zip(charts, [linearity, *others], strict=True)
    ]
    groups = grouping(analysis, sample, default=False)
    title = "" if sample.whole else "the four assumptions"
    return [noted(Grid(cells, 2, title, groups.names, grouping=groups.title(analysis)), sample)]
