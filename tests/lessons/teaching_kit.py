"""Two datasets, a model of any data, and least squares by numpy alone."""

import numpy as np
import pandas as pd

from regtui.data.datasets import DATASETS
from regtui.data.origin import Origin
from regtui.session.state import State
from regtui.session.workspace import Workspace

CARS, MTCARS = (pd.read_csv(DATASETS[name].path) for name in ("cars", "mtcars"))


def analysed(data, formula, **settings):
    return Workspace().analyse(State(Origin(str(data)), formula, **settings))


def least_squares(y, *columns, weights=None):
    """The coefficients, intercept first, and R²."""
    w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    x, y = np.column_stack([np.ones(len(y)), *columns]), np.asarray(y, float)
    b = np.linalg.lstsq(x * np.sqrt(w)[:, None], y * np.sqrt(w))[0]
    return b, 1 - w @ (y - x @ b) ** 2 / (w @ (y - np.average(y, weights=w)) ** 2)
