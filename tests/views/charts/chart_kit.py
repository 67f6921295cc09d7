"""Made-up data, least squares from the textbook, and the reading of a chart's CSV."""

import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
from pytest import approx
from scipy import stats

from regtui.views.registry import VIEWS, Options


def made_up(size, seed=0):
    random = np.random.default_rng(seed)
    g = random.choice(list("abc"), size, p=[0.5, 0.3, 0.2])
    x = random.normal(10, 2, size) + (g == "b")
    z = 0.6 * x + random.gamma(2, size=size)
    y = 3 + 2 * x - 1.5 * z + 2 * (g == "c") + random.gamma(2, size=size)
    return pd.DataFrame({"y": y, "x": x, "z": z, "g": g, "w": random.integers(1, 5, size)})


def least_squares(y, *columns, weights=None):
    x = np.column_stack([np.ones(len(y)), *columns]).astype(float)
    w = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    inverse = np.linalg.inv(x.T @ (w[:, None] * x))
    b = inverse @ x.T @ (w * np.asarray(y))
    e, df = np.asarray(y) - x @ b, len(y) - x.shape[1]
    sigma, h = np.sqrt(w @ e**2 / df), w * np.einsum("ij,jk,ik->i", x, inverse, x)
    r = np.sqrt(w) * e / (sigma * np.sqrt(1 - h))
    cov, t = sigma**2 * inverse, stats.t.ppf(0.975, df)
    return SimpleNamespace(b=b, e=e, fitted=x @ b, sigma=sigma, h=h, r=r, cov=cov, t=t, df=df)


def loess_at(x, y, at):
    distance = np.abs(x - at)
    weights = (1 - (distance / np.sort(distance)[int(0.75 * len(x)) - 1]) ** 3).clip(min=0) ** 3
    return np.polyfit(x - at, y, 2, w=np.sqrt(weights))[-1]


def view(fit, kind, **options):
    """With the options that only the app gives."""
    return VIEWS[kind](fit._analysis, Options(**options))[0]


def plotted(fit, kind, **options):
    table = pd.read_csv(io.StringIO(fit.plot(kind, **options).to("csv")), dtype={"group": str})
    assert list(table) == ["panel", "layer", "group", "x", "y"]
    return table


def layer(table, name, **others):
    for column, value in {"layer": name, **others}.items():
        table = table[table[column] == value]
    assert len(table)
    return table.x.to_numpy(), table.y.to_numpy()


def assert_layer(table, name, x, y, **others):
    found = layer(table, name, **others)
    assert found[0] == approx(np.asarray(x)) and found[1] == approx(np.asarray(y))


def assert_smooth(table, x, y):
    at, curve = layer(table, "smooth")
    assert curve[3:-3] == approx([loess_at(np.asarray(x), y, each) for each in at[3:-3]])
