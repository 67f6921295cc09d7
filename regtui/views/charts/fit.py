"""The data against one predictor, with the model's lines and bands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regtui.data.columns import Categories, Column, Matrix, MixedColumn, Numbers, Vector
from regtui.errors import listing
from regtui.figures import brief
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Name, Node
from regtui.formula.values import as_categories, as_numbers, reorder
from regtui.model.diagnostics.plotted.distributions import (
    frequencies,
    group_means,
    representative,
    straight_line,
)
from regtui.model.diagnostics.plotted.partials import adjusted_fit
from regtui.model.fits.fit import Model
from regtui.model.inference.marginal.grid import (
    grid,
    is_binary,
    is_factor,
    landmarks,
    levels,
    numbers,
    partners,
    typical,
)
from regtui.model.inference.prediction.predict import NewRows, Prediction, predict
from regtui.model.inference.prediction.ties import free_predictors
from regtui.session.analysis import Analysis
from regtui.views.charts.plotting import (
    MOST_GROUPS,
    Elsewhere,
    Groups,
    RowChart,
    along,
    dodge,
    excluded,
    focus,
    grouping,
    response_axis,
)
from regtui.views.naming import column_name, term_name, value_text
from regtui.views.pictures import Axis, Band, Chart, Curve, Layer, Mark, Role, Rule, Segments, Squares
from regtui.views.registry import Options
from regtui.views.tables.broom import percent
from regtui.views.tables.predictions import given_values
from regtui.work import cached_property

POINTS = 60
RESCALINGS = ("log", "sqrt", "scale", "center")


@dataclass(frozen=True, eq=False)
class Abscissa:
    """A predictor on the x axis. One that enters only logged, rooted or rescaled is shown on that scale."""

    model: Model
    name: str
    node: Node
    x: Vector
    axis: Axis

    def place(self, rows: NewRows) -> Vector:
        value = rows.column(self.name) if isinstance(self.node, Name) else rows.value(self.node)[0]
        if self.axis.categories:
            codes = reorder(as_categories(value), self.axis.categories).codes
            return np.where(codes < 0, np.nan, codes)
        return as_numbers(value.numbers if isinstance(value, MixedColumn) else value).values

    def sweep(self, given: Column | None) -> Column:
        """Values of the column that cross the axis evenly, and reach any that the user gave."""
        if self.axis.categories:
            return levels(self.model, self.name)
        column = numbers(self.model, self.name)
        ends = np.array([np.nanmin(column.values), np.nanmax(column.values), *getattr(given, "values", ())])
        low, high = np.nanmin(ends), np.nanmax(ends)
        space = np.geomspace if low > 0 and not isinstance(self.node, Name) else np.linspace
        return Numbers(space(low, high, POINTS), column.kind)


def abscissa(analysis: Analysis, name: str) -> Abscissa:
    model = analysis.model
    using = [node for node in model.layout.variables if name in node.names]
    node: Node = Name(name)
    call = using[0] if len(using) == 1 else None
    if (
        isinstance(call, Call)
        and call.arguments[:1] == (node,)
        and canonical(call.function).startswith(RESCALINGS)
    ):
        node = call
    if isinstance(node, Name) and not is_factor(model, name):
        column = numbers(model, name)
        axis = Axis(column_name(analysis, name), dates=column.kind == "date", whole=column.whole)
        return Abscissa(model, name, node, column.values, axis)
    return Abscissa(model, name, node, *along(analysis, model.sample, node, is_factor(model, name)))


class Lines:
    """The model along one predictor: a line for each landmark of a second, with the rest held fixed."""

    def __init__(self, analysis: Analysis, options: Options) -> None:
        self.analysis, self.model = analysis, analysis.model
        self.across = abscissa(analysis, focus(self.model, options))
        self.given = given_values(analysis, options.at)
        self.splitter = self._splitter()
        self.varied = {self.across.name: self.across.sweep(self.given.get(self.across.name))}
        if self.splitter:
            self.varied[self.splitter] = landmarks(self.model, self.splitter)
        others = [name for name in free_predictors(self.model) if name not in self.varied]
        self.held = {name: self.given.get(name) or typical(self.model, name) for name in others}
        self.groups = self._groups()
        self.count = max(1, len(self.groups.names))
        self.main = self._main_line(options.row)

    def _splitter(self) -> str:
        """The user's choice of colour, else a partner in an interaction, else a factor."""
        model, name = self.model, self.across.name
        others = [other for other in free_predictors(model) if other != name]
        chosen = [other for other in others if other == self.analysis.state.by]
        for other in [*chosen, *partners(model, name), *(each for each in others if is_factor(model, each))]:
            if len(landmarks(model, other)) <= MOST_GROUPS:
                return "" if other in self.given and not is_factor(model, other) else other
        return ""

    def _groups(self) -> Groups:
        """Each row goes with the line nearest to it."""
        if not self.splitter:
            return Groups()
        node, values = Name(self.splitter), self.varied[self.splitter]
        if isinstance(values, Categories):
            return Groups(node, reorder(self.model.sample.factor(node), values.levels).codes, values.levels)
        assert isinstance(values, Numbers)
        codes = np.zeros(len(self.model.y), np.int8)
        for edge in (values.values[1:] + values.values[:-1]) / 2:
            codes += numbers(self.model, self.splitter).values > edge
        return Groups(node, codes, [value_text(values, line) for line in range(len(values))])

    def _main_line(self, row: int | None) -> int:
        """Bands for every line would bury the data. One has them: the given, selected or largest group."""
        if self.groups.codes is None:
            return 0
        values, given = self.varied[self.splitter], self.given.get(self.splitter)
        texts = [values.text(line) for line in range(len(values))]
        if given is not None and given.text(0) in texts:
            return texts.index(given.text(0))
        place = None if row is None else self.model.sample.place(row)
        if place is not None:
            return max(0, int(self.groups.codes[place]))
        some = self.groups.codes[representative(self.model.sample, 10_000)]
        return int(np.bincount(some + 1, minlength=2)[1:].argmax())

    @cached_property
    def exact_groups(self) -> bool:
        """Whether each row has the very value that its line is drawn for, and not merely the nearest."""
        return (
            not self.splitter or is_factor(self.model, self.splitter) or is_binary(self.model, self.splitter)
        )

    @cached_property
    def adjusted_for(self) -> list[str]:
        names = list(self.held) if self.exact_groups else [self.splitter, *self.held]
        absorbed = [term_name(self.analysis, term) for term in self.model.formula.effects]
        return list(dict.fromkeys([*(column_name(self.analysis, name) for name in names), *absorbed]))

    def at_rows(self) -> Vector:
        """The height of each row's line, at that row's x."""
        if not self.adjusted_for:
            return self.model.fitted
        own = {self.across.name: self.model.sample.column(self.across.name)}
        if self.groups.codes is not None:
            own[self.splitter] = self.varied[self.splitter].take(self.groups.codes.astype(np.intp))
        return adjusted_fit(self.analysis.estimate, own, self.held)

    @cached_property
    def prediction(self) -> Prediction:
        return predict(self.analysis.estimate, grid(self.model, {**self.varied, **self.held}))

    @cached_property
    def x(self) -> Matrix:
        """As [line, vertex]; NaN where that line's group has no data."""
        x: Matrix = self.across.place(self.prediction.rows).reshape(self.count, -1).astype(float)
        if self.groups.codes is None:
            return x
        if self.across.axis.categories:
            return x + dodge(np.arange(self.count)[:, None], self.count)
        some = representative(self.model.sample, 50_000)
        data, codes = self.across.x[some], self.groups.codes[some]
        for line, at in enumerate(x if self.exact_groups else []):
            own, step = data[codes == line], np.nanmax(np.abs(np.diff(at)), initial=0)
            if own.size and not (self.given and line == self.main):
                at[(at < np.fmin.reduce(own) - step) | (at > np.fmax.reduce(own) + step)] = np.nan
        return x

    def heights(self, values: Vector) -> Matrix:
        return np.where(np.isnan(self.x), np.nan, values.reshape(self.count, -1))


def fit(analysis: Analysis, options: Options) -> list[Chart]:
    """Each point is its line plus its residual, so that they scatter as the model says."""
    model, lines = analysis.model, Lines(analysis, options)
    across = lines.across
    groups = grouping(analysis, model.sample, default=False)
    if not groups.names or analysis.state.by == lines.splitter:
        groups = lines.groups
    coloured = groups is lines.groups and bool(lines.splitter)
    fitted = model.fitted if options.raw else lines.at_rows()
    undetermined = bool(np.isnan(fitted).any())
    if undetermined:  # rather than lose the rows that cannot be adjusted
        fitted, options = model.fitted, replace(options, raw=True)
    y = model.y if fitted is model.fitted else fitted + model.residuals

    layers: list[Layer] = []
    # Residuals need all the height that they can get, and a clear ground.
    banded = options.bands and not (options.raw or options.segments or options.squares or options.means)
    if banded:
        kinds = _band_kinds(lines)[: 1 if options.small else None]
        layers += _bands(lines, kinds, coloured, named=not groups.names and not options.small)
    layers += _curves(lines, coloured)
    if options.segments:
        layers.append(Segments(across.x, y, across.x, fitted, "residual"))
    if options.squares:
        layers.append(Squares(across.x, y, fitted))
    if options.means:
        layers += _means(model, across.x, y, groups)
    if lines.given:
        point = grid(model, lines.given)
        at, value = across.place(point)[0], predict(analysis.estimate, point).fitted[0]
        layers += [Rule("x", at), Rule("y", value), Mark(at, value, "", "cursor")]

    y_axis = response_axis(analysis)
    title = f"{y_axis.label} against {across.axis.label}"
    if lines.adjusted_for and options.small:
        title = y_axis.label  # the axis names the predictor, and the rest must not be cut off
    if lines.adjusted_for and options.raw:
        title += ", raw points"
    elif lines.adjusted_for:
        title += f", adjusted for {_few(lines.adjusted_for, 1 if options.small else 2)}"
    caption = "" if options.small else _caption(lines, options, banded, in_legend=not groups.names)
    if undetermined:
        caption = f"The model cannot vary {across.axis.label} with the rest held, so nothing is adjusted."
    elsewhere = _elsewhere(lines, options)
    chart = RowChart(title, across.x, y, across.axis, y_axis, layers, None, elsewhere, caption, groups)
    return [chart.chart(analysis, options)]


def _few(names: list[str], most: int) -> str:
    if len(names) <= most:
        return " and ".join(names)
    return f"{names[0]} and {len(names) - 1:,} others" if most > 1 else f"{len(names):,} others"


def _curves(lines: Lines, coloured: bool) -> Iterator[Curve]:
    """Categories are joined only to tell several lines apart. Otherwise each has a bar at its fit."""
    for line, (x, y) in enumerate(zip(lines.x, lines.heights(lines.prediction.fitted), strict=True)):
        if lines.across.axis.categories and lines.count == 1:
            x, y = np.add.outer(x, [-0.35, 0.35, np.nan]).ravel(), np.repeat(y, 3)
        yield Curve(x, y, "fit", line if coloured else None)


def _band_kinds(lines: Lines) -> list[Role]:
    """One line's prediction band would lie across the others. With weights, its width is unknown."""
    if lines.across.axis.categories or lines.count > 1 or lines.model.sample.weights is not None:
        return ["confidence"]
    return ["confidence", "prediction"]


def _bands(lines: Lines, kinds: list[Role], coloured: bool, named: bool) -> Iterator[Layer]:
    for kind in kinds:
        lower, upper = map(lines.heights, lines.prediction.interval(kind, lines.analysis.state.level))
        if lines.across.axis.categories:
            for line, x in enumerate(lines.x):
                yield Segments(x, lower[line], x, upper[line], kind, line if coloured else None)
        else:
            main, name = lines.main, f"{percent(lines.analysis)} {kind}" if named else ""
            yield Band(lines.x[main], lower[main], upper[main], kind, main if coloured else None, name)


def _means(model: Model, x: Vector, y: Vector, groups: Groups) -> Iterator[Layer]:
    """The raw gap between the groups, and the line that takes no notice of them."""
    times = frequencies(model.sample)
    if model.sample.weights is not None:
        times = model.sample.weights if times is None else times * model.sample.weights
    ends, heights = straight_line(x, y, times)
    if groups.codes is None:
        (centre,) = group_means(x, y, np.zeros(len(x), np.intp), times).values()
        yield Mark(*centre, "mean", "mean")
        return
    yield Curve(ends, heights, "pooled", name="pooled line")
    for group, (mean_x, mean_y) in group_means(x, y, groups.codes, times).items():
        yield Rule("y", mean_y, "level", group)
        yield Mark(mean_x, mean_y, f"mean {brief(mean_y, 3)}", "mean", group)


def _elsewhere(lines: Lines, options: Options) -> Elsewhere | None:
    gone = excluded(lines.analysis)
    if gone is None:
        return None
    y = gone.y
    if lines.adjusted_for and not options.raw:
        same = np.zeros(gone.rows.size, np.intp)
        columns = {name: gone.rows.columns[name] for name in lines.varied}
        columns |= {name: value.take(same) for name, value in lines.held.items()}
        line = predict(lines.analysis.estimate, NewRows(lines.model, columns, gone.rows.size, False)).fitted
        y = line + gone.y - gone.fitted
    return Elsewhere(gone.positions, lines.across.place(gone.rows), y)


def _caption(lines: Lines, options: Options, banded: bool, in_legend: bool) -> str:
    analysis, facts = lines.analysis, []
    if lines.held:
        held = (
            f"{column_name(analysis, name)} = {value_text(value, 0)}" for name, value in lines.held.items()
        )
        facts.append(f"{'The line holds' if options.raw else 'Held:'} {listing(held, 4)}.")
    if banded and lines.across.axis.categories:
        facts.append(f"Bars: {percent(analysis)} confidence.")
    elif banded and not in_legend:
        whose = ""
        if lines.count > 1:
            whose = f", for {column_name(analysis, lines.splitter)} = {lines.groups.names[lines.main]}"
        facts.append(f"Band: {percent(analysis)} {' and '.join(_band_kinds(lines))}{whose}.")
    if analysis.model.kind.robust and banded:
        facts.append(f"Errors: {analysis.estimate.description}.")
    return " ".join(facts)
