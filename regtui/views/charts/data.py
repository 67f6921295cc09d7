"""Charts of the data as it is."""

from dataclasses import replace

import numpy as np

from regtui.data.columns import Numbers, Vector, distinct
from regtui.errors import UserError
from regtui.figures import brief
from regtui.formula.syntax import Name, Node
from regtui.model.design.rows.sample import Sample
from regtui.model.diagnostics.plotted import distributions
from regtui.model.diagnostics.plotted.distributions import frequencies, straight_line
from regtui.model.fits.fit import expression
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.fit import abscissa
from regtui.views.charts.plotting import (
    along,
    focus,
    grouping,
    groups_of,
    noted,
    response_axis,
    row_marks,
)
from regtui.views.charts.residuals import plain_residuals, residual_axis
from regtui.views.naming import value_text, variable_name
from regtui.views.pictures import Axis, Bars, Boxes, Chart, Curve, Grid, Heatmap, Layer, Mark, Points, Rule
from regtui.views.registry import Options

MOST_PAIRED, MOST_CORRELATED, MOST_BOXES = 6, 20, 40


def histogram(analysis: Analysis, options: Options) -> list[Block]:
    if node := expression(options.x, analysis.selection):
        sample = analysis.sample(node)
        x, axis = along(analysis, sample, node)
    else:
        sample, x, axis = (
            analysis.model.sample,
            plain_residuals(analysis.model),
            residual_axis(analysis.model),
        )
    layers: list[Layer]
    if axis.categories:
        edges, counts = distributions.histogram(x + 0.5, frequencies(sample), width=1)
        layers, caption = [Bars(edges - 0.5, counts)], ""
    else:
        edges, counts = distributions.histogram(x, frequencies(sample), options.bins, options.bin_width)
        mean = distributions.mean(x, frequencies(sample))
        # The bars may hide the line, so its mark stands above them.
        layers = [
            Bars(edges, counts),
            Rule("x", mean, "level"),
            Mark(mean, 1.1 * counts.max(), "mean", "mean"),
        ]
        caption = f"Bins are {brief(edges[1] - edges[0])}{' days' if axis.dates else ''} wide"
        caption += ", in the logarithm." if axis.base else "."
    place = None if options.row is None else sample.place(options.row)
    if options.row is not None and place is not None:
        label = analysis.model.row_label(options.row) if analysis.state.formula else ""
        layers.append(Mark(x[place], 0, label, "cursor"))
    chart = Chart(f"Histogram of {axis.label}", layers, axis, Axis("rows"), caption=caption)
    return [noted(chart, sample, extremes=False)]


def _box_groups(analysis: Analysis, options: Options) -> tuple[Vector, Axis]:
    sample = analysis.model.sample
    node = expression(options.x or analysis.state.by, analysis.selection)
    node = node or next(iter(analysis.model.layout.levels), None)
    if node is None:
        return np.zeros(len(sample.rows)), Axis(categories=["all rows"])
    value = sample.value(node)
    if isinstance(value, Numbers) and len(distinct(value.values)[0]) > MOST_BOXES:
        groups = groups_of(node, value)
        assert groups.codes is not None
        return np.where(groups.codes < 0, np.nan, groups.codes), Axis(groups.title(analysis), groups.names)
    return along(analysis, sample, node, as_factor=True)


def box(analysis: Analysis, options: Options) -> list[Block]:
    model, sample = analysis.model, analysis.model.sample
    x, axis = _box_groups(analysis, options)
    caption = "Boxes show the quartiles and the median. The marks in them are the means."
    if len(axis.categories) > MOST_BOXES:
        caption += f" Only the first {MOST_BOXES} groups are drawn."
        axis = replace(axis, categories=axis.categories[:MOST_BOXES])
    found, beyond = distributions.boxes(model.y, x, len(axis.categories), frequencies(sample))
    places = np.array(list(found), float)
    lowest, lower, median, upper, highest, means = np.array(list(found.values())).T
    layers: list[Layer] = [
        Boxes(places, lowest, lower, median, upper, highest),
        Points(x[beyond], model.y[beyond], rows=sample.rows[beyond]),
        *row_marks(analysis, options, x, model.y),
        *(Mark(place, mean, role="mean") for place, mean in zip(places, means, strict=True)),
    ]
    y_axis = response_axis(analysis)
    title = f"{y_axis.label} by {axis.label}" if axis.label else y_axis.label
    return [noted(Chart(title, layers, axis, y_axis, caption=caption), sample)]


def bubble(analysis: Analysis, options: Options) -> list[Block]:
    model, times = analysis.model, frequencies(analysis.model.sample)
    across, y_axis = abscissa(analysis, focus(model, options)), response_axis(analysis)
    x, y, counts = distributions.bubbles(across.x, model.y, times)
    layers: list[Layer] = [Points(x, y, sizes=counts), *row_marks(analysis, options, across.x, model.y)]
    if not across.axis.categories:
        layers.append(Curve(*straight_line(across.x, model.y, times), name="least squares"))
    caption = "Larger marks hold more rows."
    chart = Chart(f"{y_axis.label} against {across.axis.label}", layers, across.axis, y_axis, caption=caption)
    return [noted(chart, model.sample, extremes=False)]


def _number_variables(analysis: Analysis, sample: Sample, most: int) -> dict[str, Node]:
    """The model's numbers, by name; if it has only its response, those of the data."""
    nodes: list[Node] = []
    if analysis.state.formula:
        layout = analysis.model.layout
        nodes.append(analysis.formula.response)
        for node, variable in layout.variables.items():
            if isinstance(variable, Numbers):
                nodes.append(node)
            elif node not in layout.levels:  # a curve, which is shown as its input
                nodes += map(Name, node.names[:1])
    if len(nodes) < 2:
        nodes += [Name(name) for name in analysis.source.names if not analysis.source.may_be_text(name)]
    found: dict[str, Node] = {}
    nodes = nodes[: 2 * most]
    sample.load(analysis.selection.names_in(nodes))
    for node in nodes:
        value = sample.value(node)
        if isinstance(value, Numbers) and not value.missing().all() and len(found) < most:
            found.setdefault(variable_name(analysis, node), node)
    if len(found) < 2:
        raise UserError("This chart needs at least two number columns.")
    return found


def _numbers(sample: Sample, node: Node) -> Numbers:
    value = sample.value(node)
    assert isinstance(value, Numbers)
    return value


def correlation(analysis: Analysis, options: Options) -> list[Block]:
    sample = analysis.sample()
    variables = _number_variables(analysis, sample, MOST_CORRELATED)
    matrix = distributions.correlations(sample, list(variables.values()))
    return [Heatmap("Correlations", list(variables), matrix)]


def pairs(analysis: Analysis, options: Options) -> list[Block]:
    """Each variable has its histogram on the diagonal, on the scale of the panels above and below it."""
    sample = analysis.sample()
    variables = _number_variables(analysis, sample, MOST_PAIRED)
    values = {name: _numbers(sample, node).values for name, node in variables.items()}
    groups, times = grouping(analysis, sample), frequencies(sample)
    place = None if options.row is None else sample.place(options.row)
    bars = {name: Bars(*distributions.histogram(x, times, options.bins)) for name, x in values.items()}
    axes = {name: Axis(reach=(each.edges[0], each.edges[-1])) for name, each in bars.items()}

    def panel(across: str, up: str) -> Chart:
        if across == up:
            column = _numbers(sample, variables[across])
            low, high = (value_text(column, int(end(column.values))) for end in (np.nanargmin, np.nanargmax))
            return Chart(across, [bars[across]], axes[across], caption=f"{low} to {high}")
        x, y = values[across], values[up]
        layers: list[Layer] = [Curve(*straight_line(x, y, times)), Points(x, y, groups.codes, sample.rows)]
        if place is not None:
            layers.append(Mark(x[place], y[place], role="cursor"))
        return Chart("", layers, axes[across], name=f"{up} ~ {across}")

    cells = [panel(across, up) for up in values for across in values]
    title = "Pairs, with least-squares lines"
    return [
        noted(
            Grid(cells, len(values), title, groups.names, bare=True, grouping=groups.title(analysis)), sample
        )
    ]
