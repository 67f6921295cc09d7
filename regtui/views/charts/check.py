"""The four assumptions at a glance, each with its chart and a verdict."""

from dataclasses import replace

from regtui.model.diagnostics.assumptions import verdicts
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.plotting import grouping, noted
from regtui.views.charts.predictors import residual_vs
from regtui.views.charts.residuals import leverage, order, qq, residuals, scale_location
from regtui.views.pictures import Grid
from regtui.views.registry import Options


def check(analysis: Analysis, options: Options) -> list[Block]:
    sample, options = analysis.model.sample, replace(options, small=True)
    linearity, *others = verdicts(analysis.model)
    # A curve along one of several predictors may not show against the fitted values.
    first = residual_vs if linearity.variable else residuals
    last = leverage if analysis.model.has_leverage else order
    options = replace(options, x=linearity.variable)
    charts = [view(analysis, options)[0] for view in (first, scale_location, qq, last)]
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
