"""The data against one predictor, with the model's lines and bands."""

from dataclasses import dataclass, replace

import numpy as np

from regtui.data.columns import Categories, Column, Doubtful, Numbers, Vector
from regtui.errors import listing
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Name, Node
from regtui.formula.values import as_categories, as_numbers, reorder
from regtui.model.diagnostics.smooth import thinned
from regtui.model.inference.grid import (
    grid,
    is_binary,
    is_factor,
    landmarks,
    levels,
    numbers,
    partners,
    typical,
)
from regtui.model.inference.predict import NewRows, predict
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block
from regtui.views.charts.plotting import MOST_GROUPS, Groups, Scatter, along, cell, excluded, focus, grouping
from regtui.views.pictures import Axis, Band, Curve, Layer, Mark, Role, Rule, Segments
from regtui.views.registry import Options
from regtui.views.tables.broom import percent
from regtui.views.tables.predictions import given_values

POINTS = 60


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
        return as_numbers(value.numbers if isinstance(value, Doubtful) else value).values

    def sweep(self, given: Column | None) -> Column:
        """Values of the column that cross the axis evenly, and reach any that the user gave."""
        if self.axis.categories:
            return levels(self.model, self.name)
        column = numbers(self.model, self.name)
        ends = np.array([np.nanmin(column.values), np.nanmax(column.values), *getattr(given, "values", ())])
        low, high = np.nanmin(ends), np.nanmax(ends)
        space = np.geomspace if low > 0 and not isinstance(self.node, Name) else np.linspace
        return Numbers(space(low, high, POINTS), column.kind)


def abscissa(model: Model, name: str) -> Abscissa:
    using = [node for node in model.layout.variables if name in node.names]
    node: Node = Name(name)
    if len(using) == 1 and isinstance(call := using[0], Call) and call.arguments[:1] == (node,):
        node = call if canonical(call.function).startswith(("log", "sqrt", "scale", "center")) else node
    if isinstance(node, Name) and not is_factor(model, name):
        column = numbers(model, name)
        return Abscissa(model, name, node, column.values, Axis(name, dates=column.kind == "date"))
    return Abscissa(model, name, node, *along(model.sample, node, is_factor(model, name)))


def _splitter(analysis: Analysis, name: str) -> str | None:
    """The predictor that gets a line for each of its landmarks."""
    model = analysis.model
    others = [other for other in model.predictors if other != name]
    factors = [other for other in others if is_factor(model, other)]
    wanted = [*(other for other in others if other == analysis.state.by), *partners(model, name), *factors]
    return next((other for other in wanted if len(landmarks(model, other)) <= MOST_GROUPS), None)


def _line_groups(model: Model, name: str, values: Column) -> Groups:
    """Each row goes with the line nearest to it."""
    if isinstance(values, Categories):
        return Groups(Name(name), model.sample.factor(Name(name)).codes, values.levels)
    assert isinstance(values, Numbers)
    codes = np.zeros(model.n, np.int8)
    for edge in (values.values[1:] + values.values[:-1]) / 2:
        codes += numbers(model, name).values > edge
    return Groups(Name(name), codes, [f"{name} = " * (i == 0) + cell(values, i) for i in range(len(values))])


def fit(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    across = abscissa(model, focus(model, options))
    given = given_values(analysis, options.at)
    splitter = _splitter(analysis, across.name)
    if splitter in given and not is_factor(model, str(splitter)):
        splitter = None
    varied = {across.name: across.sweep(given.get(across.name))}
    groups, main = grouping(analysis, model.sample, default=False), 0
    lines = Groups()
    if splitter:
        varied[splitter] = landmarks(model, splitter)
        lines = _line_groups(model, splitter, varied[splitter])
        main = _main_line(model, options, lines, varied[splitter], given.get(splitter))
        groups = lines if not groups.names or analysis.state.by == splitter else groups
    held = {name: given.get(name) or typical(model, name) for name in model.predictors if name not in varied}
    rows = grid(model, {**varied, **held})
    found, count = predict(analysis.cov, rows), max(1, len(lines.names))
    x, y = across.place(rows).reshape(count, -1), found.fitted.reshape(count, -1).copy()
    if splitter and not across.axis.categories and (is_factor(model, splitter) or is_binary(model, splitter)):
        _trim(x, y, across.x, lines, spare=main if given else None)

    layers: list[Layer] = []
    kinds: tuple[Role, ...] = (
        ("confidence", "prediction") if model.sample.weights is None else ("confidence",)
    )
    for kind in kinds * options.bands:
        lower, upper = (end.reshape(count, -1) + 0 * y for end in found.interval(kind, analysis.state.level))
        group = main if groups is lines and splitter else None
        if not across.axis.categories:
            layers.append(
                Band(
                    x[main],
                    lower[main],
                    upper[main],
                    kind,
                    group,
                    "" if groups.names else f"{percent(analysis)} {kind}",
                )
            )
        elif kind == "confidence":
            layers.append(Segments(x[main] + 0.2, lower[main], x[main] + 0.2, upper[main], kind, group))
    for line in range(count):
        layers.append(Curve(x[line], y[line], "fit", line if groups is lines and splitter else None))
    if options.segments:
        layers.insert(0, Segments(across.x, model.y, across.x, model.fitted))
    if given:
        point = grid(model, given)
        at, value = across.place(point)[0], predict(analysis.cov, point).fitted[0]
        layers += [Rule("x", at), Rule("y", value), Mark(at, value, "", "cursor")]

    whose = f", for {splitter} = {cell(varied[splitter], main)}" if splitter and count > 1 else ""
    bands = f"Bands: {percent(analysis)} {' and '.join(kinds[: 1 if across.axis.categories else 2])}{whose}."
    facts = [f"Held: {listing((f'{name} = {cell(value, 0)}' for name, value in held.items()), 4)}."] * bool(
        held
    )
    facts += [bands] * (options.bands and bool(groups.names or across.axis.categories))
    facts += [f"Errors: {analysis.cov.description}."] * model.kind.robust
    gone = excluded(analysis)
    title, y_axis = f"{model.formula.response} against {across.axis.label}", Axis(str(model.formula.response))
    scatter = Scatter(
        title, across.x, model.y, across.axis, y_axis, layers, caption=" ".join(facts), groups=groups
    )
    return [
        replace(scatter, left_out=(gone.positions, across.place(gone.rows), gone.y) if gone else None).chart(
            analysis, options
        )
    ]


def _main_line(model: Model, options: Options, lines: Groups, values: Column, given: Column | None) -> int:
    """Bands for every line would bury the data. One has them: the given, selected or largest group."""
    assert lines.codes is not None
    texts = [values.text(i) for i in range(len(values))]
    if given is not None and given.text(0) in texts:
        return texts.index(given.text(0))
    place = None if options.row is None else model.sample.place(options.row)
    if place is not None:
        return max(0, int(lines.codes[place]))
    return int(np.bincount(lines.codes[thinned(model.n, 10_000)] + 1, minlength=2)[1:].argmax())


def _trim(x: np.ndarray, y: np.ndarray, data: Vector, lines: Groups, spare: int | None) -> None:
    """Blank each group's line where that group has no data."""
    assert lines.codes is not None
    some = thinned(len(data), 50_000)
    for line, (at, values) in enumerate(zip(x, y, strict=True)):
        own, step = data[some][lines.codes[some] == line], np.nanmax(np.abs(np.diff(at)), initial=0)
        if own.size and line != spare:
            values[(at < np.fmin.reduce(own) - step) | (at > np.fmax.reduce(own) + step)] = np.nan
