"""Whether residuals that are next to each other in time are alike, by Durbin and Watson's statistic."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Column, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.derived.columns import timeline_of
from regtui.formula.derived.timeline import Timeline, as_times
from regtui.model.diagnostics.name_hints import sounds_like_a_time
from regtui.model.diagnostics.related.units import RESIDUAL, first_rows
from regtui.model.diagnostics.symptoms import ALPHA, FEWEST_ROWS
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.distributions import normal_quantile

LEAST_CORRELATION = 0.2
WANDERING = 0.9
MOST_COLUMNS = 3  # that are tried as the time


class DurbinWatson(NamedTuple):
    statistic: float  # Σ (eₜ − eₜ₋₁)² / Σ e²
    pairs: float
    usual: float = 2.0  # what independent errors give: less where many rows have no row before them

    @property
    def correlation(self) -> float:
        """About that of each residual with the one before."""
        return 1 - self.statistic / self.usual

    @property
    def wanders(self) -> bool:
        """Whether the residuals are near a random walk, which no kind of standard error allows for."""
        return self.correlation >= WANDERING

    def chance(self, tail: float) -> float:
        """The correlation that independent errors pass in this share of samples."""
        return float(normal_quantile(1 - tail) / np.sqrt(self.pairs))


UNKNOWN = DurbinWatson(np.nan, np.nan)


class Steps(NamedTuple):
    """Of √w·e over some consecutive rows."""

    first: float
    last: float
    squares: float  # of the differences

    @staticmethod
    def of(rows: FittedRows) -> "Steps":
        return Steps.along(rows.weighted_residuals)

    @staticmethod
    def along(e: Vector) -> "Steps":
        steps = np.diff(e)
        return Steps(e[0], e[-1], float(steps @ steps))

    def merged(self, later: "Steps") -> "Steps":
        return Steps(self.first, later.last, self.squares + later.squares + (later.first - self.last) ** 2)


def durbin_watson(model: Model) -> DurbinWatson:
    """In the order of the declared time, or else of the file."""
    if not model.rss:
        return UNKNOWN
    if timeline := timeline_of(model.source):
        return _in_time(model, timeline) if model.sample.whole else UNKNOWN
    return DurbinWatson(float(model.reduce(Steps.of, Steps.merged).squares / model.rss), model.n)


def _in_time(model: Model, timeline: Timeline) -> DurbinWatson:
    """Only rows that have a row one period before count."""
    e, earlier = model.weighted_residuals, timeline.earlier(1, model.sample.rows)
    steps = (e - e[earlier])[earlier >= 0]
    if not len(steps):
        return UNKNOWN
    free = len(e) - _fitted_units(model, timeline)
    return DurbinWatson(float(steps @ steps / model.rss), len(steps), 2 * len(steps) / free)


def _fitted_units(model: Model, timeline: Timeline) -> int:
    """How many units there are, if the model fits each one's mean. That shrinks Σ e², but not the steps."""
    known, weights = timeline.known[model.sample.rows], model.sample.weights
    units = timeline.units[model.sample.rows][known]
    terms = (model.residuals if weights is None else weights * model.residuals)[known]
    sums = np.bincount(units, terms)
    return int(np.count_nonzero(np.bincount(units))) if sums @ sums < 1e-8 * (terms @ terms) else 0


def alike_in_time(model: Model) -> tuple[str, DurbinWatson] | None:
    """The time and the statistic, if neighbouring residuals are clearly and usefully alike."""
    if model.df < FEWEST_ROWS or model.sample.counts is not None:
        return None
    with suppress(UserError):  # a time that comes twice, or a fault in a column that the model does not use
        if timeline := timeline_of(model.source):
            found = durbin_watson(model)
            return (str(timeline.time), found) if _matters(found) else None
        return _alike_in_file_order(model)
    return None


def _alike_in_file_order(model: Model) -> tuple[str, DurbinWatson] | None:
    """Only if a column shows that this is the order in time: rows sorted by the response are alike too."""
    others = (name for name in model.source.names if name not in model.formula.response.names)
    names = [name for name in others if sounds_like_a_time(name)][:MOST_COLUMNS]
    if not names:
        return None
    residuals = first_rows(model, ()).column(RESIDUAL)
    assert isinstance(residuals, Numbers)
    found = _of_series(residuals.values)
    if not _matters(found):
        return None
    rows = first_rows(model, names)
    return next(((name, found) for name in names if _runs_one_way(rows.column(name))), None)


def _of_series(e: Vector) -> DurbinWatson:
    return DurbinWatson(Steps.along(e).squares / float(e @ e), len(e)) if e @ e else UNKNOWN


def _matters(found: DurbinWatson) -> bool:
    return found.correlation > LEAST_CORRELATION and found.correlation > found.chance(ALPHA)


def _runs_one_way(column: Column) -> bool:
    try:
        steps = np.diff(as_times(column).values)
    except UserError:
        return False
    return bool((steps > 0).all() or (steps < 0).all())
