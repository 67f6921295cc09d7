"""The diagnostics of R's `plot.lm`, and residuals in file order."""

from dataclasses import replace

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError
from regtui.model.inference.distributions import normal_quantile
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.plotting import Scatter, excluded, grouping, smooth
from regtui.views.pictures import Axis, Chart, Curve, Layer, Points, Rug, Rule, Segments
from regtui.views.registry import Options

TAIL, MIDDLE = 500, 1_500  # how many points of a long Q-Q chart are drawn from each end, and from between
STANDARDISED = Axis("std. residual")


def residual_axis(model: Model) -> Axis:
    return Axis("residual" if model.sample.weights is None else "√w·residual")


def standardised(model: Model) -> Vector:
    if model.solution.perfect:
        raise UserError("The fit is perfect, so there are no residuals to chart.")
    return model.standardised


def residuals(analysis: Analysis, options: Options) -> list[Block]:
    model, gone = analysis.model, excluded(analysis)
    x, e = model.fitted, np.zeros(model.n) if model.solution.perfect else model.weighted_residuals
    left_out = (gone.positions, gone.fitted, gone.residuals) if gone else None
    layers: list[Layer] = [Rule("y", 0), smooth(x, e)]
    scatter = Scatter(
        "Residuals vs fitted", x, e, Axis("fitted"), residual_axis(model), layers, np.abs(e), left_out
    )
    return [scatter.chart(analysis, options)]


def qq(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    r = standardised(model)
    ordered = np.sort(r)
    n = int(np.searchsorted(ordered, np.nan))

    def score(ranks: Vector) -> Vector:
        a = 3 / 8 if n <= 10 else 1 / 2  # R's ppoints
        return np.asarray(normal_quantile((ranks + 1 - a) / (n + 1 - 2 * a)))

    groups = grouping(analysis, model.sample, default=False)
    if n <= 2 * TAIL + MIDDLE:
        order = np.argsort(r, kind="stable")[:n]
        codes = None if groups.codes is None else groups.codes[order]
        points = Points(score(np.arange(n, dtype=float)), r[order], codes, model.sample.rows[order])
    else:
        inner = np.geomspace(TAIL, n // 2, MIDDLE // 2).astype(int)
        ranks = np.concatenate([np.arange(TAIL), inner, n - 1 - inner, np.arange(n - TAIL, n)])
        points, groups = Points(score(ranks.astype(float)), ordered[ranks]), groups._replace(names=())
    # The line goes through the quartiles, as R's qqline does.
    low, high = (np.interp(q * (n - 1), *_around(ordered, q * (n - 1), n)) for q in (0.25, 0.75))
    ends = np.array([points.x.min(), points.x.max()])
    line = Curve(ends, (low + high) / 2 + ends * (high - low) / (2 * normal_quantile(0.75)), "guide")
    placed = Scatter("", r, r, Axis(), Axis(), extremity=np.abs(r)).marks(model, options)
    marks = [
        replace(mark, x=float(score(np.searchsorted(ordered, [mark.y]).astype(float))[0])) for mark in placed
    ]
    layers: list[Layer] = [line, Rug(points.x), points, *(mark for mark in marks if mark.y == mark.y)]
    return [Chart("Normal Q-Q", layers, Axis("normal quantile"), STANDARDISED, groups.names)]


def _around(ordered: Vector, rank: float, n: int) -> tuple[list[int], Vector]:
    ranks = [int(rank), min(int(rank) + 1, n - 1)]
    return ranks, ordered[ranks]


def scale_location(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    y = np.sqrt(np.abs(standardised(model)))
    axis = Axis("√|std. residual|")
    return [
        Scatter("Scale-location", model.fitted, y, Axis("fitted"), axis, [smooth(model.fitted, y)], y).chart(
            analysis, options
        )
    ]


def cooks(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    standardised(model)
    x, d = model.sample.rows.astype(float) + 1, model.cooks_distance
    caption = "Rows of leverage 1 have no Cook's distance." if model.leverage.max() == 1 else ""
    stems = Segments(x, np.zeros_like(d), x, d, "data")
    scatter = Scatter("Cook's distance", x, d, Axis("row"), Axis("Cook's D"), [stems], d, caption=caption)
    return [scatter.chart(analysis, options)]


def leverage(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    r, h = standardised(model), model.leverage
    low, high = np.nanmin(r), np.nanmax(r)
    at = np.linspace(0, np.where(h < 1, h, 0).max(), 60)[1:]
    layers: list[Layer] = [Rule("y", 0)]
    for d in (0.5, 1):
        with np.errstate(all="ignore"):
            edge = np.sqrt(d * model.solution.rank * (1 - at) / at)
        for side, limit in ((edge, 1.1 * high), (-edge, 1.1 * low)):
            if (inside := np.abs(side) <= abs(limit)).sum() > 1:
                named = any(isinstance(layer, Curve) and layer.name for layer in layers)
                layers.append(
                    Curve(at[inside], side[inside], "alert", name="" if named else "Cook's D of 0.5 and 1")
                )
    caption = "Rows of leverage 1 are not shown." if h.max() == 1 else ""
    scatter = Scatter(
        "Residuals vs leverage",
        h,
        r,
        Axis("leverage"),
        STANDARDISED,
        layers,
        model.cooks_distance,
        caption=caption,
    )
    return [scatter.chart(analysis, options)]


def order(analysis: Analysis, options: Options) -> list[Block]:
    model, gone = analysis.model, excluded(analysis)
    x, e = model.sample.rows.astype(float) + 1, model.weighted_residuals
    left_out = (gone.positions, gone.positions.astype(float) + 1, gone.residuals) if gone else None
    layers: list[Layer] = [Rule("y", 0), smooth(x, e)]
    scatter = Scatter(
        "Residuals in file order", x, e, Axis("row"), residual_axis(model), layers, np.abs(e), left_out
    )
    return [scatter.chart(analysis, options)]
