"""Orthogonal polynomials and splines, column for column as R's `poly`, `bs` and `ns`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from regtui.data.columns import Matrix, Vector, distinct
from regtui.errors import UserError
from regtui.work import checkpoint, runs, spread

Expansion: TypeAlias = Callable[[Vector], list[Vector]]


class WeightedPoints(NamedTuple):
    """Weighted points at `origin + offsets`."""

    origin: float
    offsets: Vector
    weights: Vector


@dataclass(frozen=True, eq=False)
class Recurrence:
    """Polynomials of length 1 on the data: b[k] p[k+1] = (x - centre - a[k]) p[k] - b[k-1] p[k-1]."""

    centre: float
    rows: float
    a: Vector
    b: Vector

    def columns(self, x: Vector) -> list[Vector]:
        u, columns = x - self.centre, []
        earlier, latest, back = np.zeros_like(u), np.full_like(u, self.rows**-0.5), 0.0
        for a, b in zip(self.a, self.b, strict=True):
            earlier, latest, back = latest, ((u - a) * latest - back * earlier) / b, b
            columns.append(latest)
        return columns


def _recurrence(points: WeightedPoints, steps: int) -> Recurrence:
    """Stieltjes' procedure, on the polynomials times the roots of the weights."""
    rows = float(points.weights.sum())
    middle = float(points.weights @ points.offsets) / rows
    centre = points.origin + middle
    u = points.offsets - (centre - points.origin)
    a, b = np.zeros(steps), np.zeros(steps)
    earlier, latest = np.zeros_like(u), np.sqrt(points.weights / rows)
    for k in range(steps):
        checkpoint()
        raised = u * latest
        a[k] = raised @ latest
        raised -= a[k] * latest + b[k - 1] * earlier
        b[k] = np.linalg.norm(raised)
        earlier, latest = latest, raised / b[k]
    return Recurrence(centre, rows, a, b)


def recurrence_of(points: WeightedPoints, degree: int) -> Recurrence:
    if len(points.offsets) <= degree:
        raise UserError(
            f"A polynomial of degree {degree} needs more than {degree} different values.", "Lower it."
        )
    return _recurrence(points, degree)


@dataclass(frozen=True)
class Outline:
    """Reduces a column, in one pass, to a few points that have the same orthogonal polynomials.

    Gauss quadrature with m points gives every sum of powers below 2m exactly (Golub and Welsch, 1969), and
    those sums are all that the polynomials depend on.
    """

    degree: int

    def map(self, item: tuple[Vector, Vector | None]) -> WeightedPoints:
        x, counts = item
        if len(np.unique(x[:1000])) > self.enough:
            return self._condensed(WeightedPoints(0.0, x, np.ones(len(x)) if counts is None else counts))
        return self._condensed(_pooled(0.0, x, counts))

    def merge(self, first: WeightedPoints, second: WeightedPoints) -> WeightedPoints:
        origin = first.origin or second.origin
        offsets = np.concatenate([part.offsets + (part.origin - origin) for part in (first, second)])
        return self._condensed(_pooled(origin, offsets, np.concatenate([first.weights, second.weights])))

    @property
    def enough(self) -> int:
        """Up to this many different values are kept as they are."""
        return 8 * (self.degree + 1)

    def _condensed(self, points: WeightedPoints) -> WeightedPoints:
        if len(points.offsets) <= self.enough:
            return points
        found = _recurrence(points, self.degree + 1)
        if not np.isfinite(found.a).all():
            raise UserError("These values are too large or too small for a polynomial.", "Rescale them.")
        nodes, vectors = np.linalg.eigh(np.diag(found.a) + np.diag(found.b[:-1], -1))
        return WeightedPoints(found.centre, nodes, found.rows * vectors[0] ** 2)


def _pooled(origin: float, offsets: Vector, weights: Vector | None) -> WeightedPoints:
    levels, places = distinct(offsets)
    return WeightedPoints(origin, levels, np.bincount(places, weights).astype(float))


def off_the_bounds(knots: Vector, bounds: Vector) -> Vector:
    """Knots that land on a boundary move an eighth of the way to the next knot, as in R."""
    knots = knots.copy()
    for bound, neighbour in zip(bounds, (np.min, np.max), strict=True):
        if (on := knots == bound).any():
            if on.all():
                raise UserError("Too many values are tied to place the spline's knots.", "Give knots = c(…).")
            knots[on] = bound + (neighbour(knots[~on]) - bound) / 8
    return knots


def b_spline(knots: Vector, bounds: Vector, degree: int, intercept: bool) -> Expansion:
    starts, pieces = _pieces(knots, bounds, degree)
    return _piecewise(starts, starts[1:], pieces[0 if intercept else 1 :])


def natural_spline(knots: Vector, bounds: Vector, intercept: bool) -> Expansion:
    """The cubic B-splines, combined so that none bends at the bounds, and straight beyond them."""
    starts, pieces = _pieces(knots, bounds, 3)
    pieces = pieces[0 if intercept else 1 :]
    last, h = pieces[:, -1], bounds[1] - starts[-1]
    bends = np.column_stack([2 * pieces[:, 0, 2], last @ [0, 0, 2, 6 * h]])
    # Only the last three bend at the upper bound. Rounding in the rest would flip the sign of a reflection.
    bends[:-3, 1] = 0
    below, above = pieces[:, 0] * [1, 1, 0, 0], np.zeros_like(last)
    above[:, 0], above[:, 1] = last @ [1, h, h**2, h**3], last @ [0, 1, 2 * h, 3 * h**2]
    extended = np.concatenate([below[:, None], pieces, above[:, None]], axis=1)
    straight = np.linalg.qr(bends, mode="complete").Q[:, 2:]
    edges = np.append(starts, bounds[1])
    return _piecewise(np.append(bounds[0], edges), edges, np.tensordot(straight.T, extended, 1))


def _pieces(knots: Vector, bounds: Vector, degree: int) -> tuple[Vector, Matrix]:
    """The Cox–de Boor recursion on coefficients: [spline, interval, power of (x - the interval's start)]."""
    if not (len(bounds) == 2 and bounds[0] < bounds[1] and ((bounds[0] < knots) & (knots < bounds[1])).all()):
        raise UserError("A spline needs values that vary, and knots inside their range.")
    t = np.sort(np.concatenate([np.repeat(bounds, degree + 1), knots]))
    spans = np.flatnonzero(np.diff(t) > 0)
    starts = t[spans]
    pieces = np.zeros((len(t) - 1, len(spans), degree + 1))
    pieces[spans, np.arange(len(spans)), 0] = 1
    for order in range(1, degree + 1):
        widths = t[order:] - t[:-order]
        scaled = pieces / np.where(widths > 0, widths, 1)[:, None, None]
        rising = np.roll(scaled, 1, axis=2) + scaled * (starts - t[:-order, None])[:, :, None]
        pieces = rising[:-1] + (pieces - rising)[1:]
    return starts, pieces


def _piecewise(origins: Vector, breaks: Vector, pieces: Matrix) -> Expansion:
    def expand(x: Vector) -> list[Vector]:
        columns = np.empty((len(pieces), len(x)))

        def fill(rows: slice) -> None:
            interval = np.zeros(len(x[rows]), np.intp)
            for edge in breaks:
                interval += x[rows] >= edge
            u = x[rows] - origins.take(interval)
            for column, coefficients in zip(columns[:, rows], pieces, strict=True):
                column[:] = coefficients[:, -1].take(interval)
                for power in range(coefficients.shape[1] - 2, -1, -1):
                    column *= u
                    column += coefficients[:, power].take(interval)

        spread(fill, list(runs(slice(0, len(x)), 65_536)))
        return list(columns)

    return expand
