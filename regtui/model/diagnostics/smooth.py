"""Loess: a quadratic fitted around each point, as R's `loess(span = 0.75, surface = "direct")`."""

import numpy as np

from regtui.data.columns import Vector

SPAN = 0.75
MOST_ROWS = 2_000  # to give it; more would move the curve by less than a dot


def loess(x: Vector, y: Vector, points: int = 30) -> tuple[Vector, Vector]:
    """The curve across the range of x; empty if x has too few values for one."""
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    values = np.unique(x.astype(np.float32) if len(x) and abs(x.mean()) < 1e3 * x.std() else x)
    if len(x) < 6 or len(values) < 4:
        return np.empty(0), np.empty(0)
    # With few values a quadratic would swing freely between them.
    at = np.linspace(x.min(), x.max(), points) if len(values) > 12 else values.astype(float)
    distance = np.abs(x - at[:, None])
    reach = np.partition(distance, int(SPAN * len(x)) - 1, axis=1)[:, int(SPAN * len(x)) - 1, None]
    u = (x - at[:, None]) / np.where(reach > 0, reach, np.ptp(x) * 1e-6)
    weights = (1 - np.abs(u * u * u)).clip(min=0)
    powers = [weights * weights * weights]
    for _ in range(4):
        powers.append(powers[-1] * u)
    moments = np.stack([power.sum(axis=1) for power in powers], axis=1)
    normal = moments[:, [[0, 1, 2], [1, 2, 3], [2, 3, 4]]]
    right = np.stack([power @ y for power in powers[:3]], axis=1)
    curve = np.einsum("ij,ij->i", np.linalg.pinv(normal, 1e-12, hermitian=True)[:, 0], right)
    return at, curve.clip(y.min(), y.max())
