"""Charts of the data as it is."""

from collections.abc import Sequence

import numpy as np

from regtui.data.columns import Matrix, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.syntax import Name, Node
from regtui.formula.values import distinct
from regtui.model.diagnostics.smooth import thinned
from regtui.model.solve.fit import expression
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.fit import abscissa
from regtui.views.charts.plotting import Scatter, along, focus, grouping, groups_of
from regtui.views.charts.residuals import residual_axis
from regtui.views.pictures import Axis, Bars, Chart, Curve, Grid, Heatmap, Layer, Mark, Points, Segments
from regtui.views.registry import Options
from regtui.work import checkpoint

MOST_PAIRED, MOST_CORRELATED, MOST_BOXES, BUBBLE_CELLS = 6, 20, 40, 200


def bins(x: Vector) -> Bars:
    """Bins of a round width. Values on a grid get a whole number of its steps, so no bin is starved."""
    x = x[np.isfinite(x)]
    if not x.size:
        raise UserError("There are no values to chart.")
    low, high = x.min(), x.max()
    rough = (high - low) / min(40, max(5, round(2 * len(x) ** (1 / 3)))) or max(1, abs(low) * 1e-6)
    power = 10 ** np.floor(np.log10(rough))
    width = power * min((1, 2, 5, 10), key=lambda step: abs(np.log(step * power / rough)))
    values = np.unique(x[:2_000])
    if 1 < len(values) < min(40, len(x) / 4):
        step = np.median(np.diff(values))
        width = step * max(1, round(width / step))
        start = low - step / 2
    else:
        start = np.floor(low / width) * width
    counts = np.bincount(((x - start) / width + 1e-9).astype(np.intp).clip(0, 1000))
    return Bars(start + width * np.arange(len(counts) + 1), counts.astype(float))


def histogram(analysis: Analysis, options: Options) -> list[Block]:
    if node := expression(options.x, analysis.selection):
        sample = analysis.sample(node)
        x, axis = along(sample, node)
    else:
        sample, x, axis = (
            analysis.model.sample,
            analysis.model.weighted_residuals,
            residual_axis(analysis.model),
        )
    if axis.categories:
        counts = np.bincount(x[~np.isnan(x)].astype(int)).astype(float)
        layers: list[Layer] = [Bars(np.arange(-0.5, len(counts)), counts)]
    else:
        layers = [bins(x), Mark(float(np.nanmean(x)), 0, role="mean")]
    if options.row is not None and (place := sample.place(options.row)) is not None:
        layers.append(
            Mark(
                x[place], 0, analysis.model.row_label(options.row) if analysis.state.formula else "", "cursor"
            )
        )
    caption = "" if axis.categories else "The mark is the mean."
    return [Chart(f"Histogram of {axis.label}", layers, axis, Axis("rows"), caption=caption)]


def box(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    node = expression(options.x or analysis.state.by, analysis.selection) or next(
        iter(model.layout.levels), None
    )
    x, axis = np.zeros(model.n), Axis(categories=["all rows"])
    if node is not None:
        value = model.sample.value(node)
        if isinstance(value, Numbers) and len(distinct(value.values)[0]) > MOST_BOXES:
            groups = groups_of(node, value)
            x, axis = (
                np.where(np.asarray(groups.codes) < 0, np.nan, np.asarray(groups.codes)),
                Axis(str(node), groups.names),
            )
        else:
            x, axis = along(model.sample, node, as_factor=True)
    lines, means, far = [], [], np.zeros(model.n, dtype=bool)
    for place in range(min(MOST_BOXES, len(axis.categories))):
        checkpoint()
        rows = np.flatnonzero(x == place)
        if not rows.size:
            continue
        y = model.y[rows]
        q1, median, q3 = np.quantile(y, [0.25, 0.5, 0.75])
        near = (y >= q1 - 1.5 * (q3 - q1)) & (y <= q3 + 1.5 * (q3 - q1))
        far[rows[~near]] = True
        left, right = place - 0.3, place + 0.3
        lines += [(left, level, right, level) for level in (q1, median, q3)]
        lines += [(side, q1, side, q3) for side in (left, right)]
        lines += [(place, y[near].min(), place, q1), (place, q3, place, y[near].max())]
        means.append(Mark(place, y.mean(), role="mean"))
    if not lines:
        raise UserError("There are no values to chart.")
    caption = "Boxes show the quartiles, and the marks the means."
    caption += f" Only the first {MOST_BOXES} groups are drawn." * (len(axis.categories) > MOST_BOXES)
    axis, y_axis = Axis(axis.label, axis.categories[:MOST_BOXES]), Axis(str(model.formula.response))
    cursor = Scatter("", x, model.y, axis, y_axis).marks(model, options)
    x0, y0, x1, y1 = np.transpose(lines)
    layers: list[Layer] = [
        Segments(x0, y0, x1, y1, "data"),
        Points(x[far], model.y[far], rows=model.sample.rows[far]),
        *cursor,
        *means,
    ]
    return [
        Chart(
            f"{y_axis.label} by {axis.label}" if axis.label else y_axis.label,
            layers,
            axis,
            y_axis,
            caption=caption,
        )
    ]


def bubble(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    across = abscissa(model, focus(model, options))
    known = ~np.isnan(across.x)
    x, y = across.x[known], model.y[known]
    cell = np.zeros(len(x), np.intp)
    for values in (x, y):
        cell = cell * (BUBBLE_CELLS + 1) + (
            (values - values.min()) / (np.ptp(values) or 1) * BUBBLE_CELLS
        ).astype(np.intp)
    counts = np.bincount(cell)
    used = counts > 0
    centres = [np.bincount(cell, values)[used] / counts[used] for values in (x, y)]
    y_axis = Axis(str(model.formula.response))
    layers: list[Layer] = [Points(centres[0], centres[1], sizes=counts[used].astype(float))]
    layers += [] if across.axis.categories else [straight(x, y, "least squares")]
    layers += Scatter("", across.x, model.y, across.axis, y_axis).marks(model, options)
    caption = f"Larger marks hold more rows: up to {counts.max():,}."
    return [
        Chart(f"{y_axis.label} against {across.axis.label}", layers, across.axis, y_axis, caption=caption)
    ]


def straight(x: Vector, y: Vector, name: str = "") -> Curve:
    """The least-squares line of y on x alone."""
    some = thinned(len(x), 20_000)
    x, y = x[some], y[some]
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) < 2 or not np.ptp(x):
        return Curve(np.empty(0), np.empty(0))
    ends, u = np.array([x.min(), x.max()]), x - x.mean()
    return Curve(ends, y.mean() + (u @ y) / (u @ u) * (ends - x.mean()), name=name)


def number_columns(analysis: Analysis, most: int) -> dict[str, Vector]:
    """The first columns of the data that hold plain numbers, on the selected rows."""
    source = analysis.source
    names = [name for name in source.names if not source.may_be_text(name)][: 2 * most]
    source.load(names)
    columns = {name: analysis.selection.column(name) for name in names}
    plain = [(k, v.values) for k, v in columns.items() if isinstance(v, Numbers) and not v.missing().all()]
    return dict(plain[:most])


def _numbers(analysis: Analysis, most: int) -> dict[str, Vector]:
    """The model's numbers; if it has only its response, those of the data."""
    if not analysis.state.formula:
        return number_columns(analysis, most)
    model = analysis.model
    nodes: list[Node] = [model.formula.response]
    for node, variable in model.layout.variables.items():
        nodes += (
            [node]
            if isinstance(variable, Numbers)
            else map(Name, node.names[:1])
            if node not in model.layout.levels
            else []
        )
    if len(nodes) < 2:
        nodes += map(Name, number_columns(analysis, most))
    found = {
        node.name if isinstance(node, Name) else str(node): model.sample.value(node)
        for node in nodes[: most + 1]
    }
    return dict([(name, value.values) for name, value in found.items() if isinstance(value, Numbers)][:most])


def correlations(columns: Sequence[Vector]) -> Matrix:
    """Pearson's, each on the rows that have both values."""
    sums = np.zeros((4, len(columns), len(columns)))
    centres = np.array([column[np.isfinite(column).argmax()] for column in columns])[:, None]
    with np.errstate(all="ignore"):
        for start in range(0, len(columns[0]), 65_536):
            checkpoint()
            x = np.array([column[start : start + 65_536] for column in columns]) - centres
            known = np.isfinite(x).astype(float)
            x[known == 0] = 0
            sums += [known @ known.T, x @ known.T, x * x @ known.T, x @ x.T]
        n, total, squares, products = sums
        spread = squares - total**2 / n
        return np.asarray(((products - total * total.T / n) / np.sqrt(spread * spread.T)).clip(-1, 1))


def _several(numbers: dict[str, Vector]) -> dict[str, Vector]:
    if len(numbers) < 2:
        raise UserError("This chart needs at least two number columns.")
    return numbers


def correlation(analysis: Analysis, options: Options) -> list[Block]:
    numbers = _several(_numbers(analysis, MOST_CORRELATED))
    return [Heatmap("Correlations", list(numbers), correlations(list(numbers.values())))]


def pairs(analysis: Analysis, options: Options) -> list[Block]:
    numbers, sample = _several(_numbers(analysis, MOST_PAIRED)), analysis.sample()
    groups = grouping(analysis, sample)
    place = None if options.row is None else sample.place(options.row)

    def panel(x: Vector, y: Vector) -> Chart:
        cursor = [] if place is None else [Mark(x[place], y[place], role="cursor")]
        return Chart("", [straight(x, y), Points(x, y, groups.codes), *cursor])

    cells = [
        Chart(row, [bins(numbers[row])]) if row == column else panel(numbers[column], numbers[row])
        for row in numbers
        for column in numbers
    ]
    return [Grid(cells, len(numbers), "Pairs, with least-squares lines", groups.names, bare=True)]
