"""The diagnostics of R's `plot.lm`, and the residuals in order."""

from dataclasses import replace

import numpy as np

from regtui.data.columns import Vector, numbered
from regtui.errors import UserError
from regtui.formula.derived.columns import timeline_of
from regtui.formula.values import Basis
from regtui.model.diagnostics.plotted.normal_scores import (
    envelope,
    outside,
    quantile_plot,
    quartile_line,
    scores_of,
)
from regtui.model.diagnostics.plotted.partials import cooks_contours, root_residuals, standardised
from regtui.model.fits.fit import Model, expression
from regtui.session.analysis import Analysis
from regtui.views.charts.plotting import (
    Elsewhere,
    RowChart,
    along,
    excluded,
    grouping,
    noted,
    response_axis,
    row_marks,
    smooth,
)
from regtui.views.pictures import Axis, Band, Chart, Curve, Layer, Points, Role, Rule, Segments
from regtui.views.registry import Options

MOST_JOINED = 12  # units; with more, only the selected row's has its residuals joined
STANDARDISED = Axis("std. residual")


def residual_axis(model: Model) -> Axis:
    return Axis("residual" if model.sample.weights is None else "√w·residual")


def fitted_axis(analysis: Analysis) -> Axis:
    return replace(response_axis(analysis), label="fitted")


def plain_residuals(model: Model) -> Vector:
    """A perfect fit leaves only rounding, in which a chart would show patterns."""
    return np.zeros(len(model.y)) if model.perfect else model.weighted_residuals


def require_residuals(model: Model) -> None:
    if model.perfect or not model.df:
        raise UserError("The fit is perfect, so there are no residuals to chart.")


def require_leverage(model: Model) -> None:
    require_residuals(model)
    if not model.has_leverage:
        raise UserError(
            "This chart needs leverages, and the absorbed effects have too many levels to find them.",
            "The residuals and qq charts do without.",
        )


def residuals(analysis: Analysis, options: Options) -> list[Chart]:
    model, gone = analysis.model, excluded(analysis)
    x, e = model.fitted, plain_residuals(model)
    elsewhere = Elsewhere(gone.positions, gone.fitted, gone.residuals) if gone else None
    layers: list[Layer] = [Rule("y", 0), smooth(model.sample, x, e)]
    axes = fitted_axis(analysis), residual_axis(model)
    return [
        RowChart("Residuals vs fitted", x, e, *axes, layers, np.abs(e), elsewhere).chart(analysis, options)
    ]


def qq(analysis: Analysis, options: Options) -> list[Chart]:
    model, sample = analysis.model, analysis.model.sample
    require_residuals(model)
    plot, groups = quantile_plot(model), grouping(analysis, sample, default=False)
    points = Points(plot.scores, plot.values, shaded=False)
    if plot.places is not None:
        codes = None if groups.codes is None else groups.codes[plot.places]
        points = replace(points, groups=codes, rows=sample.rows[plot.places])
    band = Band(*envelope(plot.size), "envelope", name="" if options.small else "95% envelope")
    layers: list[Layer] = [band, Curve(*quartile_line(plot), "guide"), points]
    caption, beyond = "", np.zeros(len(plot.values), bool)
    if len(band.x) and not options.small:
        beyond = outside(plot)
        caption = "95% of normal samples stay in the envelope. This one does"
        caption += " not (red points)." if beyond.any() else "."
    if beyond.any():  # a cell is too coarse to show which side of the edge a point is on
        layers.append(Points(plot.scores[beyond], plot.values[beyond], role="alert", shaded=False))
    r = standardised(model)
    for mark in row_marks(analysis, options, r, r, np.abs(r)):
        if mark.role == "extreme" and mark.y in plot.values[beyond]:
            mark = replace(mark, role="outside")
        layers.append(replace(mark, x=float(scores_of(plot, np.array(mark.y)))))
    chart = Chart("Normal Q-Q", layers, Axis("normal score"), STANDARDISED, caption=caption)
    if points.groups is not None:
        chart = replace(chart, groups=groups.names, grouping=groups.title(analysis))
    return [noted(chart, sample)]


def scale_location(analysis: Analysis, options: Options) -> list[Chart]:
    model = analysis.model
    require_residuals(model)
    x, y = model.fitted, root_residuals(model)
    axes = fitted_axis(analysis), Axis("√|std. residual|")
    return [RowChart("Scale-location", x, y, *axes, [smooth(model.sample, x, y)], y).chart(analysis, options)]


def cooks(analysis: Analysis, options: Options) -> list[Chart]:
    model = analysis.model
    require_leverage(model)
    x, d = model.sample.rows.astype(float) + 1, model.cooks_distance
    caption = "Rows of leverage 1 have no Cook's distance." if model.leverage.max() == 1 else ""
    stems = Segments(x, np.zeros_like(d), x, d, "guide")
    chart = RowChart(
        "Cook's distance", x, d, Axis("row", whole=True), Axis("Cook's D"), [stems], d, caption=caption
    )
    return [chart.chart(analysis, options)]


def leverage(analysis: Analysis, options: Options) -> list[Chart]:
    model = analysis.model
    require_leverage(model)
    layers: list[Layer] = [Rule("y", 0)]
    for distance in (0.5, 1):
        for contour in cooks_contours(model, distance):
            layers.append(
                Curve(*contour, "guide" if distance < 1 else "alert", name=f"Cook's D = {distance}")
            )
    caption = "Rows of leverage 1 are not shown." if model.leverage.max() == 1 else ""
    h = np.where(model.leverage < 1, model.leverage, np.nan)
    chart = RowChart(
        "Residuals vs leverage",
        h,
        model.standardised,
        Axis("leverage"),
        STANDARDISED,
        layers,
        model.cooks_distance,
        caption=caption,
    )
    return [chart.chart(analysis, options)]


def order(analysis: Analysis, options: Options) -> list[Chart]:
    """Along the declared time, or else in the order of the file."""
    model, sample = analysis.model, analysis.model.sample
    e, elsewhere = plain_residuals(model), None
    histories: list[Curve] = []
    if time := expression(analysis.state.time, analysis.selection):
        x, axis = along(analysis, sample, time)
        title = f"Residuals along {axis.label}"
        histories = _histories(analysis, options, x, e)
    else:
        x, axis, title = sample.rows.astype(float) + 1, Axis("row", whole=True), "Residuals in file order"
        if gone := excluded(analysis):
            elsewhere = Elsewhere(gone.positions, gone.positions.astype(float) + 1, gone.residuals)
    layers: list[Layer] = [Rule("y", 0), *(histories or [smooth(sample, x, e)])]
    chart = RowChart(title, x, e, axis, residual_axis(model), layers, np.abs(e), elsewhere)
    return [chart.chart(analysis, options)]


def _histories(analysis: Analysis, options: Options, time: Vector, e: Vector) -> list[Curve]:
    """Each unit's residuals, joined in order of time. A line never runs from one unit into another."""
    sample = analysis.model.sample
    timeline = timeline_of(analysis.source)
    if timeline is None or timeline.unit is None or not sample.whole:
        return []
    values = sample.value(timeline.unit)
    assert not isinstance(values, Basis)
    units, codes = numbered(values)
    present = np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()
    roles: dict[int, Role] = {}
    if len(present) <= MOST_JOINED:
        roles = dict.fromkeys(sorted(present, key=units.text), "ghost")
    place = None if options.row is None else sample.place(options.row)
    if place is not None and codes[place] >= 0:
        roles[int(codes[place])] = "fit"
    curves = []
    for unit, role in roles.items():
        rows = np.flatnonzero(codes == unit)
        rows = rows[np.argsort(time[rows], kind="stable")]
        name = f"{timeline.unit} {units.text(unit)}" if role == "fit" else ""
        curves.append(Curve(time[rows], e[rows], role, name=name))
    return curves
