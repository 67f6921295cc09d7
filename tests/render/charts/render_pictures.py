"""A picture of every kind, from the bundled data."""

import csv
from pathlib import Path
from statistics import NormalDist

import numpy as np

from regtui.views.pictures import (
    Axis,
    Band,
    Bars,
    Chart,
    Curve,
    Grid,
    Heatmap,
    Mark,
    Points,
    Rule,
    Segments,
)


def columns(name):
    with (Path(__file__).parents[3] / "datasets" / f"{name}.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    table = {}
    for title, cells in zip(header, zip(*rows, strict=True), strict=True):
        try:
            table[title] = np.array([np.nan if cell in ("", "NA") else float(cell) for cell in cells])
        except ValueError:
            table[title] = np.array(cells)
    return table


def line_through(x, y, **options):
    known = np.isfinite(x + y)
    along = np.linspace(x[known].min(), x[known].max(), 60)
    return Curve(along, np.polyval(np.polyfit(x[known], y[known], 1), along), **options)


def residuals(rows=150):
    random = np.random.default_rng(3)
    x, y = random.normal(62, 9, rows), random.standard_t(6, rows) * 5
    along = np.linspace(x.min(), x.max(), 60)
    low, high = y.argmin(), y.argmax()
    layers = [
        Rule("y", 0),
        Points(x, y, rows=np.arange(rows)),
        Curve(along, 4 * np.sin(along / 7), "smooth"),
        Mark(x[low], y[low], "Afghanistan", "cursor"),
        Mark(x[high], y[high], "Botswana"),
        Mark(x[0], y[0], "Chad", "excluded"),
    ]
    return Chart("Residuals vs fitted", layers, Axis("fitted"), Axis("residual"))


def gallery():
    cars, birds, sprays, motors = map(columns, ["cars", "penguins", "insectsprays", "mtcars"])
    speed, distance = cars["speed"], cars["dist"]
    fit = line_through(speed, distance, name="fit")
    error = 31 * np.sqrt(1 / 50 + (fit.x - speed.mean()) ** 2 / 1370)
    bands = [
        Band(fit.x, fit.y - error, fit.y + error, name="95% confidence"),
        Band(
            fit.x,
            fit.y - np.hypot(error, 31),
            fit.y + np.hypot(error, 31),
            "prediction",
            name="95% prediction",
        ),
    ]
    fitted = np.interp(speed, fit.x, fit.y)
    names, species = np.unique(birds["species"], return_inverse=True)
    depth, length = birds["bill_dep"], birds["bill_len"]
    lines = [line_through(depth[species == k], length[species == k], group=k) for k in range(3)]
    normal = np.array([NormalDist().inv_cdf((k + 0.5) / 50) for k in range(50)])
    ordered = np.sort(distance - fitted) / 15
    kinds, spray = np.unique(sprays["spray"], return_inverse=True)
    boxes = []
    for k in range(len(kinds)):
        least, low, mid, high, most = np.percentile(sprays["count"][spray == k], [0, 25, 50, 75, 100])
        ends = [(k - 0.3, y, k + 0.3, y) for y in (low, mid, high)] + [(k, least, k, low), (k, high, k, most)]
        ends += [(x, low, x, high) for x in (k - 0.3, k + 0.3)]
        boxes += [
            Segments(*np.array(ends).T, role="data"),
            Mark(k, sprays["count"][spray == k].mean(), role="mean"),
        ]
    heights, edges = np.histogram(length[np.isfinite(length)], np.arange(32.0, 62, 2))
    random = np.random.default_rng(4)
    cloud = (random.normal(size=(2, 900)).cumsum(axis=0) * 2).round() + 68
    places, counts = np.unique(cloud, axis=1, return_counts=True)
    terms, effects = ["log(gdpPercap):continentAmericas", "wt", "hp", "qsec"], np.array([11.5, -3.2, 0.1, 5])
    order, cooks = np.arange(50.0), ordered[random.permutation(50)] ** 2 / 25
    days = 19_000 + np.arange(500.0)
    measures = ["mpg", "disp", "hp", "drat", "wt", "qsec"]
    numeric = [name for name, values in motors.items() if values.dtype == float]
    pictures = {
        "residuals": residuals(),
        "qq": Chart(
            "Normal Q-Q",
            [
                Curve(normal, normal, "guide"),
                Points(normal, ordered),
                Mark(normal[-1], ordered[-1], "49"),
                Mark(normal[-2], ordered[-2], "23"),
            ],
            Axis("normal quantile"),
            Axis("standardised residual"),
        ),
        "fit": Chart(
            "dist against speed",
            [*bands, Points(speed, distance), fit],
            Axis("speed"),
            Axis("dist"),
            caption="Other predictors are held at their means, and factors at their commonest level.",
        ),
        "segments": Chart(
            "Residuals", [Segments(speed, distance, speed, fitted), Points(speed, distance), fit]
        ),
        "groups": Chart(
            "Penguins",
            [Points(depth, length, species), *lines],
            Axis("bill_dep"),
            Axis("bill_len"),
            list(names),
        ),
        "box": Chart("count by spray", boxes, Axis("spray", list(kinds)), Axis("count")),
        "histogram": Chart("bill_len", [Bars(edges, heights.astype(float)), Rule("x", 44, "alert")]),
        "bubble": Chart("Heights", [Points(*places, sizes=counts.astype(float)), line_through(*cloud)]),
        "coefficients": Chart(
            "Coefficients",
            [
                Rule("x", 0),
                Segments(effects - 3, order[:4], effects + 3, order[:4], "data"),
                *(Mark(effect, k, role="mean") for k, effect in enumerate(effects)),
            ],
            y=Axis(categories=terms),
        ),
        "cooks": Chart(
            "Cook's distance",
            [
                Segments(order, 0 * order, order, cooks, "data"),
                Mark(cooks.argmax(), cooks.max(), "Maserati Bora"),
            ],
        ),
        "dates": Chart(
            "Sales", [Curve(days, random.normal(size=500).cumsum() * 1e5, "data")], Axis(dates=True)
        ),
        "dense": residuals(100_000),
        "pairs": Grid(
            [
                Chart(a, [])
                if a == b
                else Chart(
                    "",
                    [
                        Points(motors[b], motors[a], motors["am"].astype(int)),
                        line_through(motors[b], motors[a]),
                    ],
                )
                for a in measures
                for b in measures
            ],
            6,
            "Pairs",
            ["automatic", "manual"],
            bare=True,
        ),
        "correlation": Heatmap("Correlations", numeric, np.corrcoef([motors[name] for name in numeric])),
    }
    four = [pictures[name] for name in ("fit", "residuals", "qq", "groups")]
    return pictures | {"four": Grid(four, 2, "Four views")}


def cell_of(panel, x, y):
    """The column and line of a drawing at which these coordinates lie."""
    return panel.left + panel.x.cell(x), panel.top + panel.height - 1 - panel.y.cell(y)
