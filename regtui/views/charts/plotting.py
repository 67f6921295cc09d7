"""What charts of rows have in common: axes, colour by group, named rows, the cursor and excluded rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from regtui.data.columns import Codes, Column, Indices, MixedColumn, Numbers, Vector, distinct
from regtui.engine.reducers import largest
from regtui.errors import UserError, suggestion
from regtui.figures import brief
from regtui.formula.syntax import Node
from regtui.formula.values import Basis, as_categories, recode, settled
from regtui.model.design.rows.sample import Sample
from regtui.model.diagnostics.plotted.distributions import representative
from regtui.model.diagnostics.smooth import MOST_ROWS, loess
from regtui.model.fits.fit import Model, expression
from regtui.model.inference.prediction.predict import NewRows, logarithm, predict
from regtui.model.inference.prediction.ties import free_predictors
from regtui.session.analysis import Analysis
from regtui.views.naming import value_text, variable_name
from regtui.views.pictures import Axis, Chart, Curve, Emphasis, Grid, Layer, Mark, Points
from regtui.views.registry import Options

Titled = TypeVar("Titled", Chart, Grid)

MOST_GROUPS = 8
MOST_NAMED, MOST_EXCLUDED = 3, 50
JITTER = 0.5  # the share of a category's room over which its points are spread
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples fill an interval evenly, however many are taken


class Groups(NamedTuple):
    node: Node | None = None
    codes: Codes | None = None
    names: Sequence[str] = ()

    def title(self, analysis: Analysis) -> str:
        return "" if self.node is None else variable_name(analysis, self.node)


class Elsewhere(NamedTuple):
    """Where on a chart the excluded rows would be."""

    positions: Indices
    x: Vector
    y: Vector


@dataclass(frozen=True, eq=False)
class Excluded:
    """The rows left out by hand, with what the model would have said of them."""

    positions: Indices
    rows: NewRows
    y: Vector
    fitted: Vector

    @property
    def residuals(self) -> Vector:
        """On the scale of √w·e."""
        return (self.y - self.fitted) * np.sqrt(self.rows.weights())


def excluded(analysis: Analysis) -> Excluded | None:
    if not analysis.state.excluded:
        return None
    model = analysis.model
    batch = analysis.selection.excluded_rows(analysis.selection.names_in(model.sample.nodes))
    if not len(batch):
        return None
    positions, taken = batch.positions, batch.columns
    columns = {name: each.numbers if isinstance(each, MixedColumn) else each for name, each in taken.items()}
    rows = NewRows(model, columns, len(positions), False)
    y, _ = rows.value(model.formula.response)
    assert isinstance(y, Numbers)
    return Excluded(positions, rows, y.values, predict(analysis.estimate, rows).fitted)


def grouping(analysis: Analysis, sample: Sample, default: bool = True) -> Groups:
    """By what the user chose, or else by the model's first factor with few enough levels."""
    node = expression(analysis.state.by, analysis.selection)
    if node is None and default and analysis.state.formula:
        factors = analysis.model.layout.levels.items()
        node = next((factor for factor, levels in factors if len(levels) <= MOST_GROUPS), None)
    if node is None:
        return Groups()
    return analysis.store.keep(("groups", sample.key, node), lambda: groups_of(node, sample.value(node)))


def groups_of(node: Node, value: Column | Basis) -> Groups:
    """A number with many values is cut at its quartiles, and the rarest of many levels are lumped."""
    if isinstance(value, Basis):
        raise node.error(f"{node} makes several columns, so it cannot colour a chart.")
    if isinstance(value, Numbers) and len(distinct(value.values)[0]) > MOST_GROUPS:
        edges = np.unique(np.nanquantile(value.values, [0.25, 0.5, 0.75]))
        codes = np.where(value.missing(), -1, np.searchsorted(edges, value.values))
        ends = [value_text(Numbers(edges, value.kind), i) for i in range(len(edges))]
        return Groups(node, codes, [*(f"≤ {end}" for end in ends), f"> {ends[-1]}"])
    if value.missing().all():
        raise node.error(f"{node} has no values in these rows, so it cannot colour a chart.")
    column = as_categories(value)
    counts = np.bincount(column.codes + 1)[1:]
    if np.count_nonzero(counts) > MOST_GROUPS:
        top = np.argsort(-counts, kind="stable")[: MOST_GROUPS - 1]
        mapping = np.full(len(column.levels), len(top))
        mapping[top] = np.arange(len(top))
        return Groups(node, recode(column.codes, mapping), [*(column.levels[code] for code in top), "others"])
    column = settled(column)
    return Groups(node, column.codes, column.levels)


def focus(model: Model, options: Options) -> str:
    """The predictor that a chart is about: the one asked for, or else the first number."""
    if options.x in model.predictors:
        return options.x
    if not model.predictors:
        raise UserError("This chart needs a predictor in the model.")
    if options.x:
        hint = suggestion(options.x, model.predictors, "Its predictors")
        raise UserError(f"{options.x} is not a predictor of this model.", hint)
    numbers = [node for node in model.layout.variables if node not in model.layout.levels]
    free = free_predictors(model)
    names = (name for node in numbers for name in node.names if name in free)
    return next(names, model.predictors[0])


def number_axis(analysis: Analysis, node: Node, dates: bool = False) -> Axis:
    """A logarithm's axis is labelled in the units of what was logged."""
    logged = logarithm(node)
    if logged is None:
        return Axis(variable_name(analysis, node), dates=dates)
    inner, log_of_base, offset = logged
    name = variable_name(analysis, inner)
    return Axis(f"{brief(offset)} + {name}" if offset else name, base=math.exp(log_of_base))


def response_axis(analysis: Analysis) -> Axis:
    return number_axis(analysis, analysis.formula.response)


def along(analysis: Analysis, sample: Sample, node: Node, as_factor: bool = False) -> tuple[Vector, Axis]:
    """Positions for an expression on an axis."""
    value = sample.value(node)
    if isinstance(value, Numbers) and value.kind != "logical" and not as_factor:
        return value.values, replace(number_axis(analysis, node, value.kind == "date"), whole=value.whole)
    levels = sample.factor(node)
    return np.where(levels.codes < 0, np.nan, levels.codes), Axis(
        variable_name(analysis, node), levels.levels
    )


def dodge(group: Codes, groups: int) -> Vector:
    """How far from the middle of a category each group stands, so that they lie side by side."""
    return np.asarray((group - (groups - 1) / 2) * JITTER / max(1, groups))


def smooth(sample: Sample, x: Vector, y: Vector, name: str = "") -> Curve:
    some = representative(sample, MOST_ROWS)
    return Curve(*loess(x[some], y[some]), role="smooth", name=name)


def noted(picture: Titled, sample: Sample, extremes: bool = True) -> Titled:
    """A chart of only some of the rows says so: in its title too, since a small one has no caption."""
    if sample.whole:
        return picture
    added = ", plus the most extreme" if extremes else ""
    note = f"A sample of {np.count_nonzero(sample.drawn):,} of the {sample.size:,} rows{added}."
    title = f"Sample: {picture.title}" if picture.title else ""
    return replace(picture, title=title, caption=f"{note} {picture.caption}".strip())


def row_marks(
    analysis: Analysis,
    options: Options,
    x: Vector,
    y: Vector,
    extremity: Vector | None = None,
    elsewhere: Elsewhere | None = None,
) -> list[Mark]:
    """The cursor, the rows that notes name, the excluded rows, and the rows highest in `extremity`."""
    model, sample = analysis.model, analysis.model.sample
    marks: dict[int, Mark] = {}

    def mark(position: int | None, role: Emphasis) -> None:
        place = None if position is None else sample.place(position)
        if position is not None and place is not None and position not in marks:
            # A first, approximate fit numbers its rows afresh, so a label would name the wrong one.
            label = "" if analysis.approximate else model.row_label(position)
            marks[position] = Mark(x[place], y[place], label, role)

    mark(options.row, "cursor")
    for note in analysis.notes:
        mark(note.row, "outlier")
    if elsewhere:
        gone = sorted(zip(*elsewhere, strict=True), key=lambda row: row[0] != options.row)
        for position, across, up in gone[:MOST_EXCLUDED]:
            marks[position] = Mark(across, up, model.row_label(int(position)), "excluded")
    if extremity is not None:
        for place in largest(extremity, 1 if options.small else MOST_NAMED):
            mark(int(sample.rows[place]), "extreme")
    return list(marks.values())


@dataclass(frozen=True, eq=False)
class RowChart:
    """A chart with a point for each of the rows on hand."""

    title: str
    x: Vector
    y: Vector
    x_axis: Axis
    y_axis: Axis
    layers: Sequence[Layer] = ()
    extremity: Vector | None = None  # the rows highest in this are named
    elsewhere: Elsewhere | None = None
    caption: str = ""
    groups: Groups | None = None  # by default, those of `grouping`

    def chart(self, analysis: Analysis, options: Options) -> Chart:
        sample = analysis.model.sample
        groups = self.groups or grouping(analysis, sample, default=not options.small)
        x = self._spread(groups, sample.rows) if self.x_axis.categories else self.x
        points = Points(x, self.y, groups.codes, sample.rows, sample.counts)
        marks = row_marks(analysis, options, x, self.y, self.extremity, self.elsewhere)
        layers = [*self.layers, points, *marks]
        title = groups.title(analysis)
        chart = Chart(self.title, layers, self.x_axis, self.y_axis, groups.names, self.caption, title)
        return noted(chart, sample)

    def _spread(self, groups: Groups, rows: Indices) -> Vector:
        """Points of one category would hide one another, so they are set a little apart."""
        jitter = (rows * GOLDEN_RATIO % 1 - 0.5) * JITTER
        if groups.codes is None or np.array_equal(groups.codes, self.x):
            return self.x + jitter
        return self.x + dodge(groups.codes.clip(min=0), len(groups.names)) + jitter / len(groups.names) / 2
