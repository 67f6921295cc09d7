"""Orthogonal polynomials and splines, column for column as R's `poly`, `bs` and `ns`.

Each returns the function that makes the columns, so that prediction reuses what was learned from the fit.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError
from regtui.work import checkpoint, spread

Expansion: TypeAlias = Callable[[Vector], list[Vector]]


def orthogonal_polynomials(x: Vector, degree: int) -> Expansion:
    """By the recurrence p₊ = (x - a) p - b p₋, with each p scaled to length 1 on the data."""
    if len(np.unique(x[:1000])) <= degree and len(np.unique(x)) <= degree:
        raise UserError(
            f"A polynomial of degree {degree} needs more than {degree} different values.", "Lower it."
        )
    centre, start = x.mean(), len(x) ** -0.5
    steps: list[tuple[float, float]] = []

    def columns(at: Vector) -> Iterator[Vector]:
        u = at - centre
        earlier, latest, back = np.zeros_like(u), np.full_like(u, start), 0.0
        for order in range(degree):
            raised = u * latest
            learning = order == len(steps)
            a = float(raised @ latest) if learning else steps[order][0]
            raised -= a * latest + back * earlier
            if learning:
                steps.append((a, float(np.linalg.norm(raised))))
            back = steps[order][1]
            raised /= back
            earlier, latest = latest, raised
            yield latest

    for _ in columns(x):  # the first pass learns the steps
        checkpoint()
    return lambda at: list(columns(at))


def quantile_knots(x: Vector, number: int, bounds: Vector) -> Vector:
    """Knots that land on a boundary move an eighth of the way to the next knot, as in R."""
    inside = x[(x >= bounds[0]) & (x <= bounds[1])]
    knots = (
        np.quantile(inside, np.linspace(0, 1, number + 2)[1:-1]) if number and inside.size else np.empty(0)
    )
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

        spread(fill, [slice(start, start + 65_536) for start in range(0, len(x), 65_536)])
        return list(columns)

    return expand
