"""Seeded, made-up data whose truth is known. `sim:fan,seed=2,n=50` names one wherever a file can be named."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regtui.data.columns import Categories, Column, Numbers, Vector, joined
from regtui.data.origin import Origin
from regtui.data.source import Source, source_of
from regtui.errors import UserError, suggestion

PREFIX = "sim:"


class Knob(NamedTuple):
    value: float
    step: float
    low: float
    high: float


@dataclass(frozen=True)
class Simulation:
    """`truth` is the equation for readers, and `mean` the expected response. Each knob is in braces.

    `coefficients` gives true values, or the knobs that hold them, with the one of chief interest first.
    """

    description: str
    truth: str
    mean: str
    formula: str
    coefficients: Mapping[str, str | float]
    knobs: Mapping[str, Knob]
    draw: Callable[..., Mapping[str, Vector | Categories]]


def _line(rng: Generator, n: int, slope: float, noise: float) -> dict[str, Vector]:
    x = rng.uniform(0, 10, n)
    return {"x": x, "y": 1 + slope * x + rng.normal(0, noise, n)}


def _sine(rng: Generator, n: int, wave: float, noise: float) -> dict[str, Vector]:
    x = rng.uniform(-6, 6, n)
    return {"x": x, "y": 5 * x + wave * np.sin(x) + rng.normal(0, noise, n)}


def _fan(rng: Generator, n: int, fan: float) -> dict[str, Vector]:
    x = rng.uniform(0, 6, n)
    return {"x": x, "y": x + rng.normal(0, 0.001 + fan * x / 100, n)}


def _reversal(rng: Generator, n: int, effect: float, overlap: float) -> dict[str, Vector]:
    z = rng.normal(0, 1, n)
    x = overlap * z + math.sqrt(1 - overlap**2) * rng.normal(0, 1, n)
    return {"x": x, "z": z, "y": effect * x + 3 * z + rng.normal(0, 0.3, n)}


def _surface(rng: Generator, n: int, interaction: float) -> dict[str, Vector]:
    x, z = rng.uniform(0, 4, (2, n))
    return {"x": x, "z": z, "y": x + z + interaction * x * z + rng.normal(0, 1, n)}


def _trial(rng: Generator, n: int, effect: float, imbalance: float) -> dict[str, Vector | Categories]:
    treated = np.arange(n) % 2
    x = rng.uniform(0, 2, n) + imbalance * treated
    y = 2 * x + effect * treated + rng.normal(0, 0.4, n)
    return {"group": Categories(treated, ["control", "treated"]), "x": x, "y": y}


def _heights(rng: Generator, n: int, correlation: float) -> dict[str, Vector]:
    parent, luck = rng.normal(0, 1, (2, n))
    return {"parent": parent, "child": correlation * parent + math.sqrt(1 - correlation**2) * luck}


def _curve(rng: Generator, n: int, noise: float) -> dict[str, Vector]:
    x = (np.arange(n) + rng.uniform(0, 1, n)) * 6 / n
    return {"x": x, "y": 3 * np.sin(x) + rng.normal(0, noise, n)}


def _panel(rng: Generator, n: int, effect: float, sorting: float) -> dict[str, Vector | Categories]:
    shop = np.arange(n) % 4
    price = 5 + sorting * shop + rng.uniform(-1.5, 1.5, n)
    sales = 40 + 12 * shop + effect * price + rng.normal(0, 1.5, n)
    return {"shop": Categories(shop, ["A", "B", "C", "D"]), "price": price, "sales": sales}


def _rows(n: int) -> dict[str, Knob]:
    return {"n": Knob(n, 10, 10, 1_000_000)}


SIMULATIONS = {
    "line": Simulation(
        "A straight line with normal noise",
        "y = 1 + {slope}·x + noise of sd {noise}",
        "1 + {slope} * x",
        "y ~ x",
        {"x": "slope", "(Intercept)": 1},
        _rows(20) | {"slope": Knob(2, 0.5, -10, 10), "noise": Knob(4, 1, 1, 50)},
        _line,
    ),
    "sine": Simulation(
        "A wave hidden on a steep line",
        "y = 5·x + {wave}·sin(x) + noise of sd {noise}",
        "5 * x + {wave} * sin(x)",
        "y ~ x",
        {"sin(x)": "wave", "x": 5},
        _rows(150) | {"wave": Knob(1, 0.25, 0, 10), "noise": Knob(0.2, 0.1, 0.1, 5)},
        _sine,
    ),
    "fan": Simulation(
        "Noise that grows with x",
        "y = x + noise of sd {fan}% of x",
        "x",
        "y ~ x",
        {"x": 1},
        _rows(300) | {"fan": Knob(1, 1, 0, 50)},
        _fan,
    ),
    "reversal": Simulation(
        "A confounder that flips a slope",
        "y = {effect}·x + 3·z + noise",
        "{effect} * x + 3 * z",
        "y ~ x + z",
        {"x": "effect", "z": 3},
        _rows(100) | {"effect": Knob(-1, 0.5, -5, 5), "overlap": Knob(0.9, 0.1, -0.9, 0.9)},
        _reversal,
    ),
    "surface": Simulation(
        "Two numbers that interact",
        "y = x + z + {interaction}·x·z + noise",
        "x + z + {interaction} * x * z",
        "y ~ x * z",
        {"x:z": "interaction", "x": 1, "z": 1},
        _rows(150) | {"interaction": Knob(1.5, 0.5, -5, 5)},
        _surface,
    ),
    "trial": Simulation(
        "A treatment and a covariate",
        "y = 2·x + {effect}·treated + noise",
        "2 * x + {effect} * (group == 'treated')",
        "y ~ group + x",
        {"grouptreated": "effect", "x": 2},
        _rows(100) | {"effect": Knob(2, 0.5, -10, 10), "imbalance": Knob(0, 0.25, -5, 5)},
        _trial,
    ),
    "heights": Simulation(
        "Standardised heights of two generations",
        "child = {correlation}·parent + luck",
        "{correlation} * parent",
        "child ~ parent",
        {"parent": "correlation"},
        _rows(400) | {"correlation": Knob(0.5, 0.1, -0.9, 0.9)},
        _heights,
    ),
    "curve": Simulation(
        "A smooth curve, to overfit",
        "y = 3·sin(x) + noise of sd {noise}",
        "3 * sin(x)",
        "y ~ poly(x, 3)",
        {"sin(x)": 3},
        _rows(20) | {"noise": Knob(1, 0.25, 0.25, 10)},
        _curve,
    ),
    "panel": Simulation(
        "Four shops, each seen many times",
        "sales = shop's level + {effect}·price + noise",
        "40 + 12 * ((shop == 'B') + 2 * (shop == 'C') + 3 * (shop == 'D')) + {effect} * price",
        "sales ~ price + shop",
        {"price": "effect"},
        _rows(40) | {"effect": Knob(-3, 0.5, -10, 10), "sorting": Knob(2, 0.5, 0, 5)},
        _panel,
    ),
}
SEEDS = 2**32
SEED = Knob(1, 1, 0, SEEDS - 1)
STRIDE = 1_000_003  # between the seeds of later draws, so that students with neighbouring seeds share none


def is_simulation(origin: Origin) -> bool:
    return origin.location.startswith(PREFIX)


def settings(origin: Origin) -> tuple[Simulation, dict[str, float]]:
    """The simulation named, and the value of its seed and each knob."""
    name, *given = origin.location.removeprefix(PREFIX).split(",")
    if name not in SIMULATIONS:
        raise UserError(
            f"There is no simulation named '{name}'.", suggestion(name, SIMULATIONS, "Simulations")
        )
    knobs = {"seed": SEED, **SIMULATIONS[name].knobs}
    values = {key: knob.value for key, knob in knobs.items()}
    for key, _, text in (setting.partition("=") for setting in given):
        _check_setting(key, knobs, origin)
        try:
            values[key] = float(text)
        except ValueError:
            values[key] = math.nan
        if not knobs[key].low <= values[key] <= knobs[key].high:
            raise UserError(
                f"{key} must be a number from {knobs[key].low:,} to {knobs[key].high:,}, not '{text}'."
            )
    return SIMULATIONS[name], values


def _check_setting(key: str, knobs: Mapping[str, Knob], origin: Origin) -> None:
    if key not in knobs:
        raise UserError(f"{family(origin)} has no setting '{key}'.", suggestion(key, knobs, "Settings"))


def family(origin: Origin) -> str:
    """A simulation's name without its settings; empty for other data."""
    return origin.location.split(",")[0] if is_simulation(origin) else ""


def adjusted(origin: Origin, key: str, steps: int = 0, value: float | None = None) -> Origin:
    """With one setting given a `value`, or moved by so many `steps`; either way kept within its range."""
    simulation, values = settings(origin)
    knobs = {"seed": SEED, **simulation.knobs}
    _check_setting(key, knobs, origin)
    moved = values[key] + steps * knobs[key].step if value is None else value
    values[key] = min(max(round(moved, 9), knobs[key].low), knobs[key].high)
    changed = [f"{name}={number + 0:.12g}" for name, number in values.items() if number != knobs[name].value]
    return replace(origin, location=",".join([family(origin), *changed]))


def reseeded(origin: Origin, steps: int) -> Origin:
    """So many seeds further on. Other data stays as it is."""
    if not is_simulation(origin):
        return origin
    return adjusted(origin, "seed", value=(settings(origin)[1]["seed"] + steps) % SEEDS)


def later_draw(origin: Origin, number: int) -> Origin:
    """Another sample from the same simulation. Draw 0 is this one."""
    return reseeded(origin, number * STRIDE)


def truth(origin: Origin) -> tuple[str, dict[str, float]]:
    """The true equation, and the true value of each coefficient that it has."""
    simulation, values = settings(origin)
    known = {term: values[v] if isinstance(v, str) else v for term, v in simulation.coefficients.items()}
    equation = simulation.truth.format_map({key: f"{value:g}" for key, value in values.items()})
    return equation.replace("+ -", "- "), known


def true_mean(origin: Origin) -> tuple[str, str]:
    """The response's name, and its expected value as an expression."""
    simulation, values = settings(origin)
    mean = simulation.mean.format_map({key: f"({value!r})" for key, value in values.items()})
    return simulation.formula.partition(" ~")[0], mean


def simulate(origin: Origin, draws: Iterable[int] = (0,)) -> Source:
    """With the rows of each of these draws, one after another."""
    simulation, values = settings(origin)
    seed, n = int(values.pop("seed")), int(values.pop("n"))
    samples = [
        simulation.draw(np.random.default_rng((seed + number * STRIDE) % SEEDS), n, **values)
        for number in draws
    ]
    columns = {name: joined([_column(sample[name]) for sample in samples]) for name in samples[0]}
    return source_of(columns, origin, family(origin))


def _column(values: Vector | Categories) -> Column:
    return values if isinstance(values, Categories) else Numbers(values)
