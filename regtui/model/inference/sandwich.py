"""The middle of the sandwich, Σ uu′ over the scores u = w e x, for each kind of dependence between rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix
from regtui.errors import Remedy, UserError
from regtui.figures import count
from regtui.formula.derived.columns import timeline_of
from regtui.model.absorb.leverage import MOST_LEVELS
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.clusters import clustered_meat, described
from regtui.model.inference.serial import DesignOf, serial_meat
from regtui.model.solve.products import products

USE_HC1 = [Remedy("Use HC1 errors", "se", "HC1")]


class Meat(NamedTuple):
    matrix: Matrix
    df: int
    description: str
    clusters: tuple[int, ...] = ()
    parameters: int | None = None  # in the small-sample factor, if not the model's rank


def robust_meat(model: Model, design_of: DesignOf) -> Meat:
    """In the columns that `design_of` gives for each batch."""
    kind, n, df = model.kind, model.n, model.df
    if not df:
        raise UserError("Robust errors need more rows than coefficients.", "Simplify the model.")
    if kind.cluster:
        meat, sizes, parameters = clustered_meat(model, design_of)
        return Meat(meat, min(sizes) - 1, described(model, sizes), sizes, parameters)
    if kind.name == "HAC":
        timeline = timeline_of(model.source)
        within = f" within {timeline.unit}" if timeline and timeline.unit else ""
        description = f"Newey–West ({count(kind.lags, 'lag')}{within})"
        return Meat(serial_meat(model, design_of, kind.lags) * (n / df), df, description)
    meat = _independent_meat(model, design_of) * (n / df if kind.name == "HC1" else 1)
    return Meat(meat, df, f"robust ({kind.name})")


def _independent_meat(model: Model, design_of: DesignOf) -> Matrix:
    name = model.kind.name
    power = {"HC2": 1, "HC3": 2}.get(name, 0)
    if power and not model.has_leverage:
        raise UserError(
            f"{name} needs each row's leverage, which is not worked out when the smaller effects have over "
            f"{MOST_LEVELS:,} levels.",
            "Use HC1, or cluster.",
            remedies=USE_HC1,
        )
    meat, exact = model.reduce(partial(_independent, design_of, power), _first_exact)
    if exact is not None:
        raise UserError(
            f"{name} divides by 1 - leverage, and {model.row_name(exact)} has leverage 1: "
            "the model fits it exactly.",
            "Use HC1, or exclude that row.",
            remedies=USE_HC1,
        )
    return np.asarray(meat)


def _independent(design_of: DesignOf, power: int, rows: FittedRows) -> tuple[Matrix | float, int | None]:
    """Σ uu′/(1 − h)^power; or else the position of a row with h = 1."""
    sizes = np.abs(rows.score_factors)
    if power:
        slack = 1 - rows.leverage
        if not slack.all():
            return 0.0, int(rows.rows[slack.argmin()])
        sizes /= slack if power == 2 else np.sqrt(slack)
    if rows.counts is not None:
        sizes *= np.sqrt(rows.counts)
    return products(design_of(rows), sizes), None


def _first_exact(
    earlier: tuple[Matrix, int | None], later: tuple[Matrix, int | None]
) -> tuple[Matrix, int | None]:
    return earlier[0] + later[0], later[1] if earlier[1] is None else earlier[1]
