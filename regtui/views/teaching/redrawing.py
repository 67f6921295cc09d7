"""Draw again: ghost fits beside a histogram of their slopes, and intervals beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.data.origin import Origin
from regtui.data.simulations import adjusted, is_simulation, later_draw, settings, simulate, truth
from regtui.errors import UserError
from regtui.figures import brief, count
from regtui.model.design.rows.sample import Sample
from regtui.model.teaching.draws import Bootstrap, Drawn, Shuffle, Simulated, scatter_of
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Axis, Bars, Chart, Grid, Layer, Mark, Points, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, percent
from regtui.views.teaching.sandbox import Scene, scene_of
from regtui.work import checkpoint

MOST_DRAWS, MOST_INTERVALS = 20_000, 500
GHOSTS, BINS = 15, 31
PILOT = 50  # draws that settle the histogram's axis
LEAST_FOR_INTERVAL = 40
ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Draws:
    """New samples from a simulation, or else the bootstrap; or, `shuffled`, the response in a new order."""

    count: int = 0
    shuffled: bool = False


@dataclass(frozen=True)
class Intervals:
    count: int = 1


def _later_samples(state: State, numbers: range) -> tuple[Sample, int]:
    """Draw 0 is the sample in hand, so these begin at the next."""
    source = simulate(state.origin, [number + 1 for number in numbers])
    analysis = Workspace(source).analyse(replace(state, excluded=frozenset(), stamp=""))
    return analysis.model.sample, source.rows // len(numbers)


def drawn_from(analysis: Analysis, shuffled: bool) -> Drawn:
    model, state = analysis.model, analysis.state
    if shuffled:
        return model.remember("shuffles", Shuffle)
    if not is_simulation(state.origin):
        return model.remember("bootstrap", Bootstrap)
    # A filter, a weight or a named column may learn from the rows, and so must see one sample at a time.
    alone = state.where or state.weights or state.let or state.time
    batch = 1 if alone else max(1, min(ROWS_AT_ONCE // analysis.source.rows, 5 * PILOT))
    return model.remember("simulated", lambda _: Simulated(model, partial(_later_samples, state), batch))


def drawn_figures(analysis: Analysis, options: Options, draws: Draws) -> dict[str, float]:
    """What sentences can say of the draws."""
    scene, drawn = scene_of(analysis, options), drawn_from(analysis, draws.shuffled)
    estimates = scene.refit.coefficient(scene.column, drawn.shifts(draws.count))
    estimates = estimates[np.isfinite(estimates)]
    found: dict[str, float] = {"draws": len(estimates)}
    if len(estimates) > 1:
        scatter = scatter_of(estimates, analysis.state.level)
        found |= {f"draws.{name}": value for name, value in scatter._asdict().items()}
    if isinstance(drawn, Shuffle):
        found["draws.beyond"], found["draws.p"] = drawn.test(draws.count)
    return found


def redrawn(analysis: Analysis, options: Options, draws: Draws) -> list[Block]:
    scene, drawn = scene_of(analysis, options), drawn_from(analysis, draws.shuffled)
    shifts = drawn.shifts(draws.count)
    if scene.curved and not draws.shuffled:
        return [Prose(f"{_counted(scene, drawn, draws.count)}.", "note"), _ghosts(scene, drawn, shifts)]
    figures = drawn_figures(analysis, options, draws)
    heading = _heading(scene, drawn, figures)
    if failed := draws.count - int(figures["draws"]):
        heading += f" {failed:,} more had no fit."
    charts = [_ghosts(scene, drawn, shifts), _histogram(scene, drawn, shifts, figures)]
    return [
        Prose(heading, "note"),
        Grid(charts, 2, groups=scene.chart.groups, grouping=scene.chart.grouping),
    ]


def _counted(scene: Scene, drawn: Drawn, number: int) -> str:
    if isinstance(drawn, Bootstrap):
        return count(number, "cluster bootstrap" if scene.model.clustering else "bootstrap")
    return count(number, "shuffle" if isinstance(drawn, Shuffle) else "new sample")


def _heading(scene: Scene, drawn: Drawn, figures: dict[str, float]) -> str:
    number, level = int(figures["draws"]), percent(scene.analysis)
    what, tidy = _counted(scene, drawn, number), coefficients(scene.analysis)
    drew = {name.removeprefix("draws."): brief(value, 3) for name, value in figures.items()}
    error, low, high = (brief(tidy[name][scene.column], 3) for name in ("std.error", "conf.low", "conf.high"))
    if isinstance(drawn, Shuffle) and number:
        p = brief(figures["draws.p"], 2)
        return f"{figures['draws.beyond']:,.0f} of {what} fit as well as the real order: p = {p}."
    if isinstance(drawn, Simulated) and number > 1:
        return f"{what}: mean {drew['mean']}, sd {drew['sd']}. The first one's std. error: {error}."
    if not isinstance(drawn, Bootstrap):
        return f"{what}."
    if number < LEAST_FOR_INTERVAL:
        return f"{what}, too few for a {level} interval; by formula {low} to {high}."
    return f"{what}: {level} interval {drew['low']} to {drew['high']}; by formula {low} to {high}."


def _ghosts(scene: Scene, drawn: Drawn, shifts: Matrix) -> Chart:
    """The latest draw's points and line, over the lines of those before it."""
    layers: list[Layer] = []
    recent = [shift for shift in shifts[-GHOSTS:] if np.isfinite(shift).all()]
    if isinstance(drawn, Simulated):
        earlier = [None, *recent]
        latest, title = earlier.pop(), "The latest sample, over earlier fits"
        layers += scene.true_curves()
    else:
        earlier, latest, title = [*recent], None, "The real fit, over the latest draws"
    for shift in earlier:
        layers += scene.curves(shift, "ghost")
    layers += scene.curves(latest, "fit")
    points = _latest_points(scene, drawn, len(shifts) - 1) if len(shifts) else scene.points
    if isinstance(drawn, Shuffle) and len(shifts):
        title = "Latest shuffle, and the real fit"
    chart = scene.fixed(0.05, 0.15)
    y = replace(chart.y, label=f"{chart.y.label}, adjusted") if scene.lines.adjusted_for else chart.y
    return replace(chart, title=title, layers=[*layers, points], y=y)


def _latest_points(scene: Scene, drawn: Drawn, number: int) -> Points:
    if isinstance(drawn, Shuffle):
        return Points(scene.points.x[drawn.places], drawn.response(number))
    if isinstance(drawn, Bootstrap):
        return scene.points
    state = scene.analysis.state
    state = replace(state, origin=later_draw(state.origin, number + 1), excluded=frozenset(), stamp="")
    return replace(Scene(Workspace().analyse(state), scene.lines.across.name).points, rows=None)


def _histogram(scene: Scene, drawn: Drawn, shifts: Matrix, figures: dict[str, float]) -> Chart:
    model, name = scene.model, scene.coefficient_name
    statistic: Callable[[Matrix], Vector] = partial(scene.refit.coefficient, scene.column)
    by_f = isinstance(drawn, Shuffle) and model.rank > 2  # no one slope tells how well such a model fits
    if isinstance(drawn, Shuffle) and by_f:
        name, statistic = "F", drawn.f_statistics
    mark: float | None = float(statistic(np.zeros((1, shifts.shape[1])))[0])
    marked = "real"
    if isinstance(drawn, Simulated):
        mark, marked = scene.true_values().get(model.layout.names[scene.column]), "truth"

    edges = _edges(statistic(drawn.shifts(PILOT)), mark, by_f)
    values = statistic(shifts)
    counts = np.histogram(values[np.isfinite(values)], edges)[0].astype(float)
    top = max(10.0, 1.1 * counts.max())
    layers: list[Layer] = [Bars(edges, counts)]
    if isinstance(drawn, Bootstrap) and figures["draws"] >= LEAST_FOR_INTERVAL:
        layers += [Rule("x", figures[end], "residual") for end in ("draws.low", "draws.high")]
    title = f"Each draw's {name}"
    if mark is not None and np.isfinite(mark):
        layers.append(Rule("x", mark, "truth"))
        title += f"; {marked} {brief(mark, 3)}"
    beyond = int(np.count_nonzero(np.isfinite(values)) - counts.sum())
    axes = Axis(name, limits=(edges[0], edges[-1])), Axis(limits=(0, top))
    return Chart(title, layers, *axes, caption=f"{beyond:,} off the scale." if beyond else "")


def _edges(pilot: Vector, mark: float | None, from_zero: bool) -> Vector:
    """Wide enough for nearly every draw, and for the value that is marked."""
    pilot = pilot[np.isfinite(pilot)]
    if len(pilot) < 2:
        raise UserError("Too few of the draws can be fitted.", "Use more rows, or fewer terms.")
    scatter = scatter_of(pilot, 0.95)
    reach = 4.5 * scatter.sd or abs(scatter.mean) / 100 or 1
    ends = [0 if from_zero else scatter.mean - reach, scatter.mean + reach]
    if mark is not None and np.isfinite(mark):
        ends += [mark + reach / 10, mark if from_zero else mark - reach / 10]
    return np.linspace(min(ends), max(ends), BINS + 1)


def _samples(origin: Origin, number: int | None) -> list[Origin]:
    """With no number, as in a lesson of version 1, there is one for each seed up to the present."""
    if number is not None:
        return [later_draw(origin, draw) for draw in range(number)]
    last = int(settings(origin)[1]["seed"])
    seeds = range(1, last + 1)[-MOST_INTERVALS:] or [0]
    return [adjusted(origin, "seed", value=seed) for seed in seeds]


def intervals(analysis: Analysis, samples: int | None) -> tuple[str, float, Vector, Vector]:
    """The simulation's chief coefficient, its truth, and the ends of its interval in each sample."""
    state = analysis.state
    known = truth(state.origin)[1] if is_simulation(state.origin) else {}
    term = next((name for name in known if name in analysis.model.layout.names), None)
    if term is None:
        raise UserError("Coverage needs a simulation, and a coefficient whose true value it knows.")
    origins = _samples(state.origin, samples)
    low, high = np.array([_interval(replace(state, origin=origin, stamp=""), term) for origin in origins]).T
    return term, known[term], low, high


@lru_cache(2 * MOST_INTERVALS)
def _interval(state: State, term: str) -> tuple[float, float]:
    """A whole fit, so that any kind of standard error can be put to the test."""
    checkpoint()
    drawn = Workspace().analyse(state)
    tidy, column = coefficients(drawn), drawn.model.layout.names.index(term)
    return tidy["conf.low"][column], tidy["conf.high"][column]


def covering(analysis: Analysis, samples: int | None) -> list[Block]:
    term, true, low, high = intervals(analysis, samples)
    x, hit = np.arange(1.0, len(low) + 1), (low <= true) & (true <= high)
    far_end = np.where(low > true, high, low)
    layers: list[Layer] = [
        Segments(x[hit], low[hit], x[hit], high[hit], "data"),
        Segments(x[~hit], low[~hit], x[~hit], high[~hit], "residual"),
        Rule("y", true, "truth"),
        *(Mark(x[miss], far_end[miss], role="outlier") for miss in np.flatnonzero(~hit)),
    ]
    title = f"{percent(analysis)} intervals that cover the true {brief(true)}: {hit.sum():,} of {len(hit):,}"
    reach = np.nan_to_num(high[0] - low[0]) * 1.1
    axes = (
        Axis("sample", limits=(0, max(20, len(x) + 1))),
        Axis(f"coefficient of {term}", reach=(true - reach, true + reach)),
    )
    return [Chart(title, layers, *axes)]
