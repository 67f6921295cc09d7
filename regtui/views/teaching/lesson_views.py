"""Views made for lessons."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.data.simulations import adjusted, is_simulation, settings, simulate, truth
from regtui.errors import UserError
from regtui.figures import brief
from regtui.formula.syntax import Name
from regtui.formula.values import as_numbers
from regtui.model.diagnostics.plotted.distributions import histogram, straight_line
from regtui.model.inference.distributions import t_critical, t_distribution
from regtui.model.inference.grid import is_factor
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Cells, Table
from regtui.views.charts.plotting import smooth
from regtui.views.pictures import Axis, Bars, Chart, Curve, Grid, Layer, Mark, Points, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, figures, percent
from regtui.views.teaching.maths import tails_chart

GUESSES = 6  # steps from the first guess to about the best
MOST_SAMPLES = 500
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


class Guess(NamedTuple):
    """`tried` runs from the first guess to the present one, and `errors` are their sums of squares."""

    tried: Vector
    errors: Vector
    best: float
    least: float
    step: float


def guessed(analysis: Analysis, steps: int) -> Guess:
    """Guesses at the mean; or, with a predictor, at the slope of a line through the means."""
    y = analysis.model.y
    if analysis.formula.terms:
        x = _xy(analysis)[0]
        u, v = x - x.mean(), y - y.mean()
    else:
        u, v = np.ones(len(y)), y
    if not (u.any() and np.ptp(v)):
        raise UserError("There is no variation here to guess about.")
    best = float(u @ v / (u @ u))
    least = float(np.sum((v - best * u) ** 2))
    step = float(
        f"{max(abs(best) if analysis.formula.terms else 0, np.sqrt(least / (u @ u)) / 1.2) / GUESSES:.1g}"
    )
    tried = step * (round(best / step) - GUESSES + np.linspace(0, steps, abs(steps) + 1))
    return Guess(tried, least + (u @ u) * (tried - best) ** 2, best, least, step)


def guess(analysis: Analysis, options: Options) -> list[Block]:
    found, model = guessed(analysis, options.guess), analysis.model
    value, error, what = found.tried[-1], found.errors[-1], "slope" if analysis.formula.terms else "centre"
    if analysis.formula.terms:
        x, y, x_axis, y_axis = _xy(analysis)
        ends = np.array([x.min(), x.max()])
        layers: list[Layer] = [Curve(ends, y.mean() + value * (ends - x.mean())), Points(x, y)]
        left = Chart(f"Slope {brief(value)}", layers, x_axis, replace(y_axis, limits=(y.min(), y.max())))
    else:
        left = Chart(
            f"Guess {brief(value)}",
            [Bars(*histogram(model.y)), Rule("x", value, "alert")],
            Axis(str(model.formula.response)),
        )
    reach = max(GUESSES + 1, abs(options.guess - GUESSES) + 1) * found.step
    axes = (
        Axis(what, limits=(found.best - reach, found.best + reach)),
        Axis(limits=(found.least - 0.1 * (found.errors.max() - found.least), found.errors.max())),
    )
    trace: list[Layer] = [
        Curve(found.tried, found.errors),
        Points(found.tried, found.errors),
        Mark(value, error, "", "cursor"),
    ]
    return [Grid([left, Chart(f"Squared error {brief(error, 5)}", trace, *axes)], 2)]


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
    tidies = [coefficients(each) for each in every]
    columns = {
        "intercept": [
            t["estimate"][0] if each.formula.intercept else np.nan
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
    names = [f"{name} {brief(total)}" for name, total in zip(parts, squares, strict=True)]
    axes = Axis(f"{model.formula.response}, about its mean"), Axis("sum of squares", names[::-1])
    return [Chart("Where the variation goes", [Rule("x", 0), *layers], *axes)]


def t_distribution_of(df: int, level: float) -> Chart:
    x, critical = np.linspace(-4, 4, 81), t_critical(level, df)
    mark = Mark(critical, (1 + level) / 2, f"{brief(critical, 3)}")
    return Chart(
        "Distribution function", [Curve(x, t_distribution(x, df)), mark], Axis("t"), Axis("P(T ≤ t)")
    )


def t_curves(analysis: Analysis, options: Options) -> list[Block]:
    tidy, df = coefficients(analysis), analysis.estimate.df
    density = tails_chart(analysis.model.layout.names[-1], tidy["statistic"][-1], tidy["p.value"][-1], df)
    return [Grid([density, t_distribution_of(df, analysis.state.level)], 2)]


def intervals(analysis: Analysis) -> tuple[str, float, Vector, Vector]:
    """The simulation's chief coefficient, its truth, and its interval for each seed up to the present one."""
    origin = analysis.state.origin
    known = truth(origin)[1] if is_simulation(origin) else {}
    term = next((name for name in known if name in analysis.model.layout.names), None)
    if term is None:
        raise UserError("Coverage needs a simulation, and a coefficient whose true value it knows.")

    last = int(settings(origin)[1]["seed"])
    seeds = range(max(1, last - MOST_SAMPLES + 1) if last else 0, last + 1)
    samples = (replace(analysis.state, origin=adjusted(origin, "seed", value=seed)) for seed in seeds)
    low, high = np.array([_interval(sample, term) for sample in samples]).T
    return term, known[term], low, high


@lru_cache(2 * MOST_SAMPLES)
def _interval(state: State, term: str) -> tuple[float, float]:
    """Kept, so that one more sample costs one more fit."""
    drawn = Workspace(simulate(state.origin)).analyse(state)
    tidy, j = coefficients(drawn), drawn.model.layout.names.index(term)
    return tidy["conf.low"][j], tidy["conf.high"][j]


def coverage(analysis: Analysis, options: Options) -> list[Block]:
    term, true, low, high = intervals(analysis)
    x, hit = np.arange(1.0, len(low) + 1), (low <= true) & (true <= high)
    layers: list[Layer] = [
        Segments(x[hit], low[hit], x[hit], high[hit], "data"),
        Segments(x[~hit], low[~hit], x[~hit], high[~hit], "alert"),
        Rule("y", true, "truth"),
        *(
            Mark(at, end, role="outlier")
            for at, end in zip(x[~hit], np.where(low > true, high, low)[~hit], strict=True)
        ),
    ]
    title = f"{percent(analysis)} intervals that cover the true {brief(true)}: {hit.sum():,} of {len(hit):,}"
    return [
        Chart(title, layers, Axis("sample", limits=(0, max(20, len(x) + 1))), Axis(f"coefficient of {term}"))
    ]
