"""Sums of squares of estimates whose covariance is JJ′, without ever forming it.

A level of the anchor has a column of J to itself. Thousands of such estimates can be set aside by least
squares on the few columns that they share, which is far quicker than factorising them all.
"""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.model.solve.factorisation import triangle

FEWEST = 50  # below this, setting aside saves nothing


class Remainder(NamedTuple):
    """Which estimates were set aside, their sum of squares, and the others made independent of them."""

    aside: Mask
    squares: float
    estimates: Vector
    loadings: Matrix
    # z = S(v, 1) meets the rows set aside for any v, and the others if loadings · v = estimates.
    solutions: Matrix | None = None


def whitened(estimates: Vector, loadings: Matrix) -> Vector:
    """Each estimate made independent of those before it, and scaled to square to its sum of squares."""
    return np.asarray(np.linalg.solve(triangle(loadings.T).T, estimates), dtype=float)


def set_aside(estimates: Vector, loadings: Matrix, anchored: int, among: Mask | None = None) -> Remainder:
    """The first `anchored` columns of the loadings are the anchor's. Only rows in `among` may go."""
    aside = np.zeros(len(estimates), dtype=bool)
    untouched = Remainder(aside, 0.0, estimates, loadings)
    if min(anchored, len(estimates)) < FEWEST:
        return untouched
    used = loadings[:, :anchored] != 0
    users = np.count_nonzero(used, axis=0)
    columns = np.flatnonzero(users == 1)
    rows, first = np.unique(used.argmax(axis=0)[columns], return_index=True)
    allowed = slice(None) if among is None else among[rows]
    rows, own = rows[allowed], columns[first][allowed]
    if len(rows) < FEWEST:
        return untouched
    aside[rows] = True
    shared = np.setdiff1d(np.arange(loadings.shape[1]), [*own, *np.flatnonzero(users == 0)])
    # e′(JJ′)⁻¹e is the least ‖z‖² with Jz = e, and each of these rows fixes its own z from the shared ones.
    system = np.column_stack([loadings[np.ix_(rows, shared)], estimates[rows]]) / loadings[rows, own, None]
    q, r = np.linalg.qr(np.vstack([system, np.eye(len(shared), len(shared) + 1)]))
    solutions = np.zeros((loadings.shape[1], len(shared) + 1))
    solutions[own], solutions[shared] = -q[: len(own)], q[len(own) :]
    solutions[:, -1] *= -r[-1, -1]
    rest = np.asarray(np.linalg.solve(r[:-1, :-1].T, loadings[np.ix_(~aside, shared)].T).T, dtype=float)
    return Remainder(aside, float(r[-1, -1] ** 2), estimates[~aside] - rest @ r[:-1, -1], rest, solutions)


def sum_of_squares(estimates: Vector, loadings: Matrix, anchored: int) -> float:
    """e′(JJ′)⁻¹e."""
    rest = set_aside(estimates, loadings, anchored)
    return rest.squares + float(np.sum(whitened(rest.estimates, rest.loadings) ** 2))


def restricted(estimates: Vector, loadings: Matrix, anchored: int, middle: Matrix) -> tuple[Vector, Matrix]:
    """z and A with z′A⁻¹z = e′(JMJ′)⁻¹e, where A is no worse conditioned than M."""
    rest = set_aside(estimates, loadings, anchored)
    q, r = np.linalg.qr(rest.loadings.T, mode="reduced" if rest.solutions is None else "complete")
    tested = len(rest.estimates)
    v = np.asarray(np.linalg.solve(r[:tested].T, rest.estimates), dtype=float)
    if rest.solutions is None:
        return v, q.T @ middle @ q
    # Nearly every direction is tested, so take the few others out of M, and give them a plain variance.
    used = np.flatnonzero(rest.solutions.any(axis=1) | loadings.any(axis=0))
    solutions, a = rest.solutions[used], middle[np.ix_(used, used)]
    free = solutions[:, :-1] @ q[:, tested:]
    moved = a @ free
    moved -= free @ (free.T @ moved + np.median(a.diagonal()) * np.eye(len(free.T))) / 2
    a -= np.hstack([free, moved]) @ np.hstack([moved, free]).T
    return solutions @ np.append(q[:, :tested] @ v, 1), a
