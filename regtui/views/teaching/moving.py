"""What if a point were elsewhere? The fit chart, with points moved, added and removed by hand."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError
from regtui.figures import brief, count
from regtui.model.diagnostics.influence import next_influential
from regtui.model.teaching.moves import moved_fit
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Layer, Mark, Points
from regtui.views.registry import Options
from regtui.views.teaching.sandbox import Scene, scene_of

ROOM_ACROSS, ROOM_UP = 0.3, 0.15  # around the data, for a point to be taken to


class Point(NamedTuple):
    """A real point's `number` is its place among the rows in use. Added ones count on from there."""

    number: int
    like: int  # the place of the row whose group, weight and other predictors it has
    x: float
    y: float


@dataclass(frozen=True)
class Moves:
    placed: tuple[Point, ...] = ()
    removed: frozenset[int] = frozenset()
    cursor: int = 0  # a point's number
    held: bool = True

    def placing(self, point: Point) -> Self:
        others = (other for other in self.placed if other.number != point.number)
        return replace(self, placed=(*others, point), cursor=point.number)


def first_moves(analysis: Analysis, options: Options) -> Moves:
    """Holding the selected point, or else the most influential."""
    model = scene_of(analysis, options).model
    place = None if options.row is None else model.sample.place(options.row)
    if place is None:
        place = next_influential(model, None, 1)
    return Moves(cursor=place or 0)


def points_of(scene: Scene, moves: Moves) -> Points:
    """As they now stand, in order of number, which is in `rows`. A removed one is NaN."""
    real = scene.points
    added = sorted(point for point in moves.placed if point.number >= len(real.x))
    like = np.append(np.arange(len(real.x)), [point.like for point in added]).astype(np.intp)
    x, y = real.x[like].astype(float), real.y[like].astype(float)
    for point in moves.placed:
        x[point.number], y[point.number] = point.x, point.y
    x[list(moves.removed)] = np.nan
    groups = None if real.groups is None else real.groups[like]
    sizes = None if real.sizes is None else real.sizes[like]
    return Points(x, y, groups, np.arange(len(like)), sizes)


def point_under_cursor(analysis: Analysis, options: Options, moves: Moves) -> Point:
    real = scene_of(analysis, options).points
    placed = {point.number: point for point in moves.placed}
    place = moves.cursor
    return placed.get(place) or Point(place, place, float(real.x[place]), float(real.y[place]))


def taken_to(analysis: Analysis, options: Options, moves: Moves, x: float, y: float) -> Moves:
    """The point under the cursor goes as near as the axes allow. It never leaves its category."""
    chart = scene_of(analysis, options).fixed(ROOM_ACROSS, ROOM_UP)
    point = point_under_cursor(analysis, options, moves)
    x, y = _inside(x, chart.x.limits) if chart.x.limits else point.x, _inside(y, chart.y.limits or (y, y))
    return moves.placing(point._replace(x=x, y=y))


def _inside(value: float, limits: tuple[float, float]) -> float:
    margin = (limits[1] - limits[0]) / 1000
    return min(max(value, limits[0] + margin), limits[1] - margin)


def with_added(analysis: Analysis, options: Options, moves: Moves) -> Moves:
    """A copy of the point under the cursor, to be taken elsewhere."""
    number = len(points_of(scene_of(analysis, options), moves).x)
    point = point_under_cursor(analysis, options, moves)._replace(number=number)
    return replace(moves.placing(point), held=True)


def with_removed(analysis: Analysis, options: Options, moves: Moves) -> Moves:
    moved_on = with_cursor_moved(analysis, options, moves, 1)
    if moved_on.cursor == moves.cursor:
        raise UserError("The last point cannot be removed.")
    return replace(moved_on, removed=moves.removed | {moves.cursor}, held=False)


def with_cursor_moved(analysis: Analysis, options: Options, moves: Moves, step: int) -> Moves:
    """To the next point from left to right, and round again."""
    points = points_of(scene_of(analysis, options), moves)
    order = np.lexsort((points.y, points.x))[: len(points.x) - len(moves.removed)]
    return replace(moves, cursor=int(order[(np.argmax(order == moves.cursor) + step) % len(order)]))


def moved(analysis: Analysis, options: Options, moves: Moves) -> list[Block]:
    scene = scene_of(analysis, options)
    model, refit, real = scene.model, scene.refit, scene.points
    standing = [point for point in moves.placed if point.number not in moves.removed]
    changed = {point.number for point in standing} | {each for each in moves.removed if each < len(real.x)}
    gone = np.array(sorted(number for number in changed if number < len(real.x)), np.intp)
    # One row more than was changed, with no weight, since a design cannot be made of none.
    table = np.array([*standing, Point(0, 0, real.x[0], real.y[0])])
    like, x, y = table[:, 1].astype(np.intp), table[:, 2], table[:, 3]
    errors = y - refit.predicted(scene.rows_at(like, x, on_line=True))
    masses = np.append(refit.masses[like[:-1]], 0)
    found = moved_fit(model, gone, scene.rows_at(like, x), errors, masses)

    points, cursor = points_of(scene, moves), point_under_cursor(analysis, options, moves)
    ends = float(np.nanmin([*x, real.x.min()])), float(np.nanmax([*x, real.x.max()]))
    label = "new" if cursor.number >= len(real.x) else model.row_label(int(model.sample.rows[cursor.like]))
    layers: list[Layer] = [
        *(scene.curves(None, "ghost", "real fit", ends) if changed else ()),
        *scene.curves(found.shift, "fit", "what if" if changed else "", ends),
        points,
        Mark(cursor.x, cursor.y, f"{label}, in hand" if moves.held else label, "cursor"),
        *(Mark(point.x, point.y, role="outlier") for point in standing if point != cursor),
        *(Mark(real.x[place], real.y[place], role="excluded") for place in gone),
    ]
    figures = f"R² {model.r_squared:.3f} → {found.r_squared:.3f}"
    if not scene.curved:
        name, old, new = _followed(scene, cursor, found.shift)
        figures = f"{name} {brief(old, 3)} → {brief(new, 3)}, {figures}"
    heading = f"{count(len(changed), 'point')} changed: {figures}"
    return [Prose(heading, "note"), replace(scene.fixed(ROOM_ACROSS, ROOM_UP), layers=layers)]


def _followed(scene: Scene, point: Point, shift: Vector) -> tuple[str, float, float]:
    """A figure's name, and its value before and after. Among groups, it is that of the point's own."""
    lines, refit = scene.lines, scene.refit
    if scene.numeric and lines.groups.codes is None:
        old, new = refit.coefficient(scene.column, np.array([np.zeros_like(shift), shift]))
        return scene.coefficient_name, old, new
    ends = np.array([scene.points.x.min(), scene.points.x.max()])
    rows = scene.rows_at(np.full(2, point.like), ends, on_line=True)
    before, after = refit.predicted(rows), refit.predicted(rows, shift)
    run = ends[1] - ends[0]
    if not scene.numeric or not run:
        return "its group's fit", before[0], after[0]
    return "its line's slope", (before[1] - before[0]) / run, (after[1] - after[0]) / run
