"""Sums of squares of estimates whose covariance is JJ′, without ever forming it.

A level of the anchor has a column of J to itself. Thousands of such estimates can be set aside by least
squares on the few columns that they share, which is far quicker than factorising them all.
"""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.model.factor import triangle

FEWEST = 50  # below this, setting aside saves nothing


class Remainder(NamedTuple):
    """Which estimates were set aside, their sum of squares, and the others made independent of them."""

    aside: Mask
    squares: float
    estimates: Vector
    loadings: Matrix


def whitened(estimates: Vector, loadings: Matrix) -> Vector:
    """Each estimate made independent of those before it, and scaled to square to its sum of squares."""
    return np.asarray(np.linalg.solve(triangle(loadings.T).T, estimates), dtype=float)


def set_aside(estimates: Vector, loadings: Matrix, anchored: int, among: Mask | None = None) -> Remainder:
    """The first `anchored` columns of the loadings are the anchor's. Only rows in `among` may go."""
    aside = np.zeros(len(estimates), dtype=bool)
    if min(anchored, len(estimates)) < FEWEST:
        return Remainder(aside, 0.0, estimates, loadings)
    used = loadings[:, :anchored] != 0
    users = np.count_nonzero(used, axis=0)
    columns = np.flatnonzero(users == 1)
    rows, first = np.unique(used.argmax(axis=0)[columns], return_index=True)
    allowed = slice(None) if among is None else among[rows]
    rows, own = rows[allowed], columns[first][allowed]
    aside[rows] = True
    shared = np.setdiff1d(np.arange(loadings.shape[1]), [*own, *np.flatnonzero(users == 0)])
    # e′(JJ′)⁻¹e is the least ‖z‖² with Jz = e, and each of these rows fixes its own z from the shared ones.
    system = np.column_stack([loadings[np.ix_(rows, shared)], estimates[rows]]) / loadings[rows, own, None]
    r = triangle(np.vstack([system, np.diag([*np.ones(len(shared)), 0])]))
    rest = np.asarray(np.linalg.solve(r[:-1, :-1].T, loadings[np.ix_(~aside, shared)].T).T, dtype=float)
    return Remainder(aside, float(r[-1, -1] ** 2), estimates[~aside] - rest @ r[:-1, -1], rest)


def sum_of_squares(estimates: Vector, loadings: Matrix, anchored: int) -> float:
    """e′(JJ′)⁻¹e."""
    rest = set_aside(estimates, loadings, anchored)
    return rest.squares + float(np.sum(whitened(rest.estimates, rest.loadings) ** 2))
