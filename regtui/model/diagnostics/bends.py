"""How much of the residuals' variance a curve in x explains, beyond a straight line.

Throughout, x is standardised, `roots` are the roots of the weights, and e is the residuals times those.
"""

from collections.abc import Iterator

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.model.inference.distributions import t_critical

FEWEST_BINS, MOST_BINS, ROWS_IN_BIN = 5, 16, 10
ROBUST_LEVEL = 0.99


def bends(x: Vector, roots: Vector, e: Vector, grouped: bool) -> Iterator[tuple[float, int]]:
    """The share that each kind of curve explains, with its degrees of freedom.

    `grouped` rows are not binned: a group with one x and one error would move its bin, as a wave does.
    """
    if (basis := _parabola(x, roots)) is None or not e.any():
        return
    yield 0.0 if _may_be_mimicked(basis, x, roots, e) else float((basis[:, 2] @ e) ** 2 / (e @ e)), 1
    if len(e) >= FEWEST_BINS * ROWS_IN_BIN and not grouped:
        near = _near(x)
        yield _share_of_bins(x[near], roots[near], e[near])


def _near(x: Vector) -> Mask:
    """All but the twentieth of the rows that lie farthest out."""
    distances = np.abs(x)
    return np.asarray(distances <= np.sort(distances)[-1 - len(x) // 20])


def _parabola(x: Vector, roots: Vector) -> Matrix | None:
    """1, x and x², made orthonormal. The rest of the model stays in x², which errs on the quiet side."""
    basis, r = np.linalg.qr(np.column_stack([roots, roots * x, roots * x * x]))
    return basis if len(r) == 3 and abs(r[2, 2]) > 1e-6 * abs(r[0, 0]) else None


def _may_be_mimicked(basis: Matrix, x: Vector, roots: Vector, e: Vector) -> bool:
    """A few wide rows far out can look like a curve. A real one shows by robust errors, or without them."""
    if _robust_error(basis, e) < 1.5 * np.sqrt(np.mean(e**2)):  # near the classical one
        return False
    near = _near(x)
    return not (_stands_out(basis, e) or _stands_out(_parabola(x[near], roots[near]), e[near]))


def _robust_error(basis: Matrix, e: Vector) -> float:
    """HC3's, of the coefficient of the parabola's last column."""
    leverage = np.einsum("ij,ij->i", basis, basis)
    held_out = (e - basis @ (e @ basis)) / (1 - leverage).clip(min=1e-8)
    return float(np.linalg.norm(basis[:, 2] * held_out))


def _stands_out(basis: Matrix | None, e: Vector) -> bool:
    if basis is None:
        return False
    return bool(abs(basis[:, 2] @ e) > t_critical(ROBUST_LEVEL, len(e) - 3) * _robust_error(basis, e))


def _share_of_bins(x: Vector, roots: Vector, e: Vector) -> tuple[float, int]:
    """By the means in equal bins of x. It finds an S, a step or seasons, which no parabola follows."""
    line = np.linalg.qr(np.column_stack([roots, roots * x]))[0]
    e = e - line @ (e @ line)
    if not e.any():
        return 0.0, 1
    size = max(ROWS_IN_BIN, len(x) // MOST_BINS + 1)
    tops = np.unique(np.sort(x)[size - 1 :: size])
    bins = np.searchsorted(tops, x)
    explained = np.bincount(bins, roots * e) ** 2 / np.bincount(bins, roots**2)
    # A bin whose rows vary more than the rest is judged by its own variance.
    variances = np.maximum(np.bincount(bins, e**2) / np.bincount(bins), np.mean(e**2))
    return float(np.sum(explained / variances) / len(e)), max(1, int(bins.max()))
