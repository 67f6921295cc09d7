"""What charts of rows have in common: colour by group, named extremes, the row cursor and excluded rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Codes, Column, Indices, Numbers, Vector
from regtui.errors import UserError, suggestion
from regtui.figures import brief
from regtui.formula.syntax import Name, Node
from regtui.formula.values import Basis, as_categories, distinct, recode, settled
from regtui.model.design.sample import Sample
from regtui.model.diagnostics.influence import largest
from regtui.model.diagnostics.smooth import loess
from regtui.model.inference.predict import NewRows, predict
from regtui.model.solve.fit import Model, expression
from regtui.session.analysis import Analysis
from regtui.views.pictures import Axis, Chart, Curve, Layer, Mark, Points
from regtui.views.registry import Options

MOST_GROUPS = 8
NAMED = 3


class Groups(NamedTuple):
    node: Node | None = None
    codes: Codes | None = None
    names: Sequence[str] = ()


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


def cell(column: Column, row: int) -> str:
    """A value for a sentence."""
    plain = isinstance(column, Numbers) and column.kind == "number"
    return brief(column.values[row]) if isinstance(column, Numbers) and plain else column.text(row)


def excluded(analysis: Analysis) -> Excluded | None:
    positions, passing = (
        np.array(sorted(analysis.state.excluded), dtype=np.intp) - 1,
        analysis.selection.filtered,
    )
    if passing is not None:
        positions = positions[
            passing[np.searchsorted(passing, positions).clip(max=len(passing) - 1)] == positions
        ]
    if not positions.size:
        return None
    model, source = analysis.model, analysis.source
    names = {name for node in model.sample.evaluated for name in node.names if source.has(name)}
    taken = {name: source.column(name).take(positions) for name in names}
    rows = NewRows(
        model,
        {name: getattr(column, "numbers", column) for name, column in taken.items()},
        len(positions),
        False,
    )
    y, _ = rows.value(model.formula.response)
    assert isinstance(y, Numbers)
    return Excluded(positions, rows, y.values, predict(analysis.cov, rows).fitted)


def grouping(analysis: Analysis, sample: Sample, default: bool = True) -> Groups:
    """By what the user chose, or else by the model's first factor with few enough levels."""
    node = expression(analysis.state.by, analysis.selection)
    if node is None and default and analysis.state.formula:
        node = next(
            (n for n, levels in analysis.model.layout.levels.items() if len(levels) <= MOST_GROUPS), None
        )
    if node is None:
        return Groups()
    return sample.store.keep(
        ("groups", sample.key, node), lambda: groups_of(node, sample.value(node)), 8 * sample.size
    )


def groups_of(node: Node, value: Column | Basis) -> Groups:
    if isinstance(value, Basis):
        raise node.error(f"{node} makes several columns, so it cannot colour a chart.")
    if isinstance(value, Numbers) and len(distinct(value.values)[0]) > MOST_GROUPS:
        edges = np.unique(np.nanquantile(value.values, [0.25, 0.5, 0.75]))
        codes = np.where(value.missing(), -1, np.searchsorted(edges, value.values))
        ends = [cell(Numbers(edges, value.kind), i) for i in range(len(edges))]
        return Groups(
            node, codes, [f"{node} ≤ {ends[0]}", *(f"≤ {end}" for end in ends[1:]), f"> {ends[-1]}"]
        )
    column = as_categories(value)
    counts = np.bincount(column.codes + 1)[1:]
    if np.count_nonzero(counts) > MOST_GROUPS:
        top = np.argsort(-counts, kind="stable")[: MOST_GROUPS - 1]
        mapping = np.full(len(column.levels), len(top))
        mapping[top] = np.arange(len(top))
        return Groups(node, recode(column.codes, mapping), [*(column.levels[code] for code in top), "others"])
    column = settled(column)
    names = list(column.levels)
    if (
        isinstance(value, Numbers) or not names or names[0][:1].isdigit()
    ):  # '4' or 'TRUE' alone says too little
        names[:1] = [f"{node}: {name}" for name in names[:1]]
    return Groups(node, column.codes, names)


def focus(model: Model, options: Options) -> str:
    """The predictor that a chart is about: the one asked for, or else the first number."""
    if options.x:
        if options.x not in model.predictors:
            hint = (
                suggestion(options.x, model.predictors, "Its predictors")
                if model.predictors
                else "It has none yet."
            )
            raise UserError(f"{options.x} is not a predictor of this model.", hint)
        return options.x
    if not model.predictors:
        raise UserError("This chart needs a predictor in the model.")
    numbers = (
        name for node in model.layout.variables if node not in model.layout.levels for name in node.names
    )
    return next((name for name in numbers if name in model.predictors), model.predictors[0])


def along(sample: Sample, node: Node, as_factor: bool = False) -> tuple[Vector, Axis]:
    """Positions for an expression on an axis."""
    value = sample.value(node)
    if isinstance(value, Numbers) and value.kind != "logical" and not as_factor:
        return value.values, Axis(_label(node), dates=value.kind == "date")
    levels: Categories = sample.factor(node)
    return np.where(levels.codes < 0, np.nan, levels.codes), Axis(_label(node), levels.levels)


def _label(node: Node) -> str:
    return node.name if isinstance(node, Name) else str(node)


def smooth(x: Vector, y: Vector, name: str = "") -> Curve:
    return Curve(*loess(x, y), role="smooth", name=name)


@dataclass(frozen=True, eq=False)
class Scatter:
    """A chart with a point for each of the model's rows."""

    title: str
    x: Vector
    y: Vector
    x_axis: Axis
    y_axis: Axis
    layers: Sequence[Layer] = ()
    extremity: Vector | None = None  # the rows highest in this are named
    left_out: tuple[Indices, Vector, Vector] | None = None  # the excluded rows, and where they would be
    caption: str = ""
    groups: Groups | None = None

    def chart(self, analysis: Analysis, options: Options) -> Chart:
        model, rows = analysis.model, analysis.model.sample.rows
        groups = self.groups or grouping(analysis, model.sample, default=not options.small)
        points = Points(self.x, self.y, groups.codes, rows)
        layers = [*self.layers, points, *self.marks(model, options)]
        return Chart(self.title, layers, self.x_axis, self.y_axis, groups.names, self.caption)

    def marks(self, model: Model, options: Options) -> list[Mark]:
        rows, marks = model.sample.rows, []
        place = None if options.row is None else model.sample.place(options.row)
        if place is not None:
            marks.append(Mark(self.x[place], self.y[place], model.row_label(int(rows[place])), "cursor"))
        if self.left_out:
            gone = sorted(zip(*self.left_out, strict=True), key=lambda row: row[0] != options.row)
            marks += [Mark(x, y, model.row_label(int(position)), "excluded") for position, x, y in gone[:50]]
        for extreme in () if self.extremity is None else largest(self.extremity, NAMED).tolist():
            if extreme != place:
                marks.append(Mark(self.x[extreme], self.y[extreme], model.row_label(int(rows[extreme]))))
        return marks
