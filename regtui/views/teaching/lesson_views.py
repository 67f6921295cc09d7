"""Views made for lessons."""

from dataclasses import replace

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.errors import UserError
from regtui.figures import brief
from regtui.formula.syntax import Name
from regtui.formula.values import as_numbers
from regtui.model.diagnostics.plotted.distributions import straight_line
from regtui.model.inference.distributions import t_critical, t_distribution
from regtui.model.inference.marginal.grid import is_factor
from regtui.model.inference.validation.accuracy import in_sample
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.charts.fit import fit
from regtui.views.charts.plotting import smooth
from regtui.views.pictures import Axis, Chart, Curve, Grid, Layer, Mark, Points, Rule
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, figures
from regtui.views.tables.validation import held_out_error
from regtui.views.teaching.guessing import Guess, guessed
from regtui.views.teaching.maths import tails_chart
from regtui.views.teaching.redrawing import covering
from regtui.views.teaching.sandbox import scene_of

SHOWN = 8  # rows and columns of a design matrix


def _xy(analysis: Analysis) -> tuple[Vector, Vector, Axis, Axis]:
    model = analysis.model
    for node, variable in model.layout.variables.items():
        if isinstance(variable, Numbers):
            return (
                as_numbers(model.sample.variable(node)).values,
                model.y,
                Axis(str(node)),
                Axis(str(model.formula.response)),
            )
    raise UserError("This view needs a numeric predictor.")


def _tidy(analysis: Analysis) -> dict[str, Vector]:
    if not analysis.model.layout.names:
        raise UserError("This view needs a model with a coefficient.")
    return coefficients(analysis)


def guess(analysis: Analysis, options: Options) -> list[Block]:
    return guessed(analysis, options, Guess())


def scatter(analysis: Analysis, options: Options) -> list[Block]:
    chart = fit(analysis, replace(options, raw=True))[0]
    of_the_data = ("data", "cursor", "mean", "level", "pooled")
    layers = [layer for layer in chart.layers if getattr(layer, "role", "") in of_the_data]
    return [replace(chart, title=f"{chart.y.label} against {chart.x.label}", layers=layers, caption="")]


def true_line(analysis: Analysis, options: Options) -> list[Block]:
    scene = scene_of(analysis, options)
    truth = [replace(curve, role="smooth") for curve in scene.true_curves()]  # so that it hides no point
    if not truth:
        raise UserError("The true line needs a simulation, and a model with its response and predictors.")
    layers: list[Layer] = [*scene.curves(None, "fit", "fit"), *truth, scene.points]
    return [replace(scene.fixed(0.02, 0.05), layers=layers)]


def errors(analysis: Analysis, options: Options) -> list[Block]:
    """An overfitted model can miss by a hundred times as much as a good one, so the axis is cut short."""
    every = [analysis, *options.others]
    x = np.arange(float(len(every)))
    with np.errstate(divide="ignore"):
        fitted = np.log2([in_sample(each.model).rmse for each in every])
        held_out = np.log2([held_out_error(each) for each in every])
    layers: list[Layer] = []
    for group, y in enumerate((fitted, held_out)):
        layers += [Curve(x, y, group=group), Points(x, y, np.full(len(x), group), role="fit")]
    names = options.labels or [each.state.formula for each in every]
    low, high = np.fmin.reduce([*fitted, *held_out]), np.fmax.reduce([*fitted, *held_out])
    top = np.fmin(high, np.fmin.reduce(held_out) + 1.5)
    limits = (low - 0.1, top + 0.1) if np.isfinite(low + top) else None
    axes = Axis("model", names), Axis("root mean squared error", limits=limits, base=2)
    caption = "The worst held-out errors are off the top." if top < high else ""
    return [
        Chart(
            "The typical miss",
            layers,
            *axes,
            groups=("on the rows fitted", "on rows held out"),
            caption=caption,
        )
    ]


def loess(analysis: Analysis, options: Options) -> list[Block]:
    x, y, x_axis, y_axis = _xy(analysis)
    layers: list[Layer] = [
        Curve(*straight_line(x, y), name="least squares"),
        smooth(analysis.model.sample, x, y, "loess"),
        Points(x, y),
    ]
    return [Chart(f"{y_axis.label} against {x_axis.label}", layers, x_axis, y_axis)]


def both_lines(analysis: Analysis, options: Options) -> list[Block]:
    x, y, x_axis, y_axis = _xy(analysis)
    limits = min(x.min(), y.min()), max(x.max(), y.max())
    backwards = Curve(*straight_line(y, x))
    layers: list[Layer] = [
        Curve(*straight_line(x, y), name="y from x"),
        Curve(backwards.y, backwards.x, "smooth", name="x from y"),
        Curve(np.array(limits), np.array(limits), "truth", name="y = x"),
        Points(x, y),
    ]
    return [Chart("Three lines", layers, replace(x_axis, limits=limits), replace(y_axis, limits=limits))]


def glances(analysis: Analysis, options: Options) -> list[Block]:
    """Each model's first and last coefficient, which for a line are its intercept and slope."""
    every = [analysis, *options.others]
    tidies = [_tidy(each) for each in every]
    columns = {
        "intercept": [
            t["estimate"][0] if each.formula.intercept and not each.formula.effects else np.nan
            for t, each in zip(tidies, every, strict=True)
        ],
        "slope": [tidy["estimate"][-1] for tidy in tidies],
        "its se": [tidy["std.error"][-1] for tidy in tidies],
        "its t": [tidy["statistic"][-1] for tidy in tidies],
        "R²": [figures(each)["r.squared"] for each in every],
        "σ": [each.model.sigma for each in every],
    }
    names = options.labels or [each.state.formula for each in every]
    return [Table({"model": names, **{key: np.array(values) for key, values in columns.items()}}, missing="")]


def design(analysis: Analysis, options: Options) -> list[Block]:
    """The first row for each level of the model's first factor; without one, simply the first rows."""
    model, layout = analysis.model, analysis.model.layout
    name = next((name for name in model.predictors if is_factor(model, name)), None)
    places, columns = np.arange(min(len(model.y), SHOWN)), dict[str, Cells]()
    if name:
        factor = model.sample.factor(Name(name))
        places = np.unique(factor.codes, return_index=True)[1][:SHOWN]
        columns[name] = factor.take(places)
    x = model.some_rows(places, centred=False)
    columns |= {term: Numbers(values) for term, values in zip(layout.names[:SHOWN], x.T, strict=False)}
    return [Table(columns)]


def variation(analysis: Analysis, options: Options) -> list[Block]:
    model, centre = analysis.model, analysis.model.mean * analysis.formula.intercept
    parts = {"total": model.y - centre, "explained": model.fitted - centre, "residual": model.residuals}
    squares = [model.tss, model.tss - model.rss, model.rss]
    layers = [
        Points(values, np.full(len(values), 2.0 - place)) for place, values in enumerate(parts.values())
    ]
    names = [f"{name}: {brief(total)}" for name, total in zip(parts, squares, strict=True)]
    axes = Axis(f"part of {model.formula.response} − {brief(centre, 3)}"), Axis("", names[::-1])
    return [Chart("Each row's parts, and their sums of squares", [Rule("x", 0), *layers], *axes)]


def t_distribution_of(df: int, level: float) -> Chart:
    x, critical = np.linspace(-4, 4, 81), t_critical(level, df)
    mark = Mark(critical, (1 + level) / 2, f"{brief(critical, 3)}")
    return Chart(
        "Distribution function", [Curve(x, t_distribution(x, df)), mark], Axis("t"), Axis("P(T ≤ t)")
    )


def t_curves(analysis: Analysis, options: Options) -> list[Block]:
    tidy, df = _tidy(analysis), analysis.estimate.df
    if not df:
        raise UserError("This view needs more rows than coefficients.")
    density = tails_chart(analysis.model.layout.names[-1], tidy["statistic"][-1], tidy["p.value"][-1], df)
    return [Grid([density, t_distribution_of(df, analysis.state.level)], 2)]


def coverage(analysis: Analysis, options: Options) -> list[Block]:
    return covering(analysis, None)
