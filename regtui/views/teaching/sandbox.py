"""The fit chart taken apart, so that the sandbox can change its points and lines."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regtui.data.columns import Column, Indices, Numbers, Vector
from regtui.data.simulations import is_simulation, true_mean, truth
from regtui.errors import UserError
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Name
from regtui.formula.values import Basis
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.teaching.refits import refitter
from regtui.session.analysis import Analysis
from regtui.views.charts.fit import Lines, fit
from regtui.views.pictures import Chart, Curve, Points, Role, extent
from regtui.views.registry import Options

VERTICES = 60


class Scene:
    """`chart` has no layers. With several predictors its `points` are adjusted, as in the real fit."""

    def __init__(self, analysis: Analysis, x: str) -> None:
        if analysis.state.each:
            raise UserError("The sandbox works on one fit, not on one for each group.")
        self.analysis, self.model, self.refit = analysis, analysis.model, refitter(analysis.model)
        options = Options(x=x, bands=False)
        self.lines = Lines(analysis, options)
        chart = fit(analysis, options)[0]
        self.points = chart.layers_of(Points)[0]
        self.chart = replace(chart, layers=(), caption="")
        self.numeric = not chart.x.categories
        self._coloured = any(curve.group is not None for curve in chart.layers_of(Curve))

    @property
    def column(self) -> int:
        """The coefficient to follow: the first of the simplest term that has the predictor on show."""
        layout, kept, name = self.model.layout, self.model.solution.kept, self.lines.across.name
        for term in sorted(self.model.formula.terms, key=len):
            columns = [int(column) for column in layout.columns[term] if kept[column]]
            if columns and any(name in node.names for node in term):
                return columns[0]
        raise UserError(f"The model has no coefficient for {name}.")

    @property
    def curved(self) -> bool:
        """Whether the predictor is a polynomial or a spline, no one coefficient of which means much."""
        variables, name = self.model.layout.variables, self.lines.across.name
        using = [value for node, value in variables.items() if name in node.names]
        return self.numeric and (len(using) > 1 or any(isinstance(value, Basis) for value in using))

    @property
    def coefficient_name(self) -> str:
        alone = len(self.model.layout.names) - self.model.formula.intercept == 1
        return "slope" if alone and self.numeric else self.model.layout.names[self.column]

    def rows_at(self, places: Indices, x: Vector, on_line: bool = False) -> NewRows:
        """These rows, moved along the axis; `on_line`, with their other predictors as their line has them."""
        lines, across = self.lines, self.lines.across
        columns: dict[str, Column] = {
            name: self.model.sample.column(name).take(places) for name in self.model.predictors
        }
        if on_line:
            columns |= {name: value.take(np.zeros_like(places)) for name, value in lines.held.items()}
            if lines.groups.codes is not None:
                groups = lines.groups.codes[places].astype(np.intp)
                columns[lines.splitter] = lines.varied[lines.splitter].take(groups)
        rows = NewRows(self.model, columns, len(places), False)
        if not self.numeric:
            return rows
        if isinstance(across.node, Name):
            column = Numbers(x, "date" if across.axis.dates else "number")
            return replace(rows, columns=columns | {across.name: column})
        return replace(rows, known={across.node: Numbers(x)})

    def curves(
        self, shift: Vector | None, role: Role, name: str = "", ends: tuple[float, float] | None = None
    ) -> Iterator[Curve]:
        """The model's lines after a shift: across the data, or between `ends`."""
        lines = self.lines
        if ends and self.numeric:
            x = np.tile(np.linspace(*ends, VERTICES), (lines.count, 1))
            rows = self.rows_at(self._one_of_each_line().repeat(VERTICES), x.ravel(), on_line=True)
        else:
            x, rows = lines.x, lines.prediction.rows
        heights = self.refit.predicted(rows, shift).reshape(x.shape)
        for line, (across, up) in enumerate(zip(x, heights, strict=True)):
            if not self.numeric and lines.count == 1:
                across, up = np.add.outer(across, [-0.35, 0.35, np.nan]).ravel(), np.repeat(up, 3)
            yield Curve(across, up, role, line if self._coloured else None, name)

    def _one_of_each_line(self) -> Indices:
        codes = self.lines.groups.codes
        if codes is None:
            return np.zeros(1, np.intp)
        return np.array([np.argmax(codes == line) for line in range(self.lines.count)])

    def fixed(self, across: float, up: float) -> Chart:
        """With axes that never move, and that leave these shares of the data's range on either side."""
        chart = replace(self.chart, layers=[self.points, *self.curves(None, "fit")])
        x = replace(chart.x, limits=_widened(extent(chart, "x"), across)) if self.numeric else chart.x
        return replace(self.chart, x=x, y=replace(chart.y, limits=_widened(extent(chart, "y"), up)))

    def true_values(self) -> dict[str, float]:
        """Of the coefficients, if the data is simulated and the response is as it was made."""
        state = self.analysis.state
        if not is_simulation(state.origin) or state.let:
            return {}
        made = self.model.formula.response == Name(true_mean(state.origin)[0])
        return truth(state.origin)[1] if made else {}

    def true_curves(self) -> Iterator[Curve]:
        """None unless the model has every column on which the truth depends."""
        if not self.true_values():
            return
        node = parse_expression(true_mean(self.analysis.state.origin)[1])
        if {*node.names} <= {*self.model.predictors}:
            heights = self.lines.heights(self.lines.prediction.rows.numbers(node))
            for x, y in zip(self.lines.x, heights, strict=True):
                yield Curve(x, y, "truth", name="truth")


def scene_of(analysis: Analysis, options: Options) -> Scene:
    state = analysis.state
    key = ("scene", options.x, state.by, state.each, state.level)
    return analysis.model.remember(key, lambda _: Scene(analysis, options.x))


def _widened(ends: tuple[float, float] | None, share: float) -> tuple[float, float]:
    low, high = ends or (0.0, 0.0)
    margin = share * (high - low or abs(high) or 1)
    return low - margin, high + margin
