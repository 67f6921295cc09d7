"""Other samples of the same kind. Each draw has its own seed, so it is the same however it is reached."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices, Matrix, Vector, numbered
from regtui.errors import UserError
from regtui.model.design.groups import paired
from regtui.model.design.rows.sample import Sample
from regtui.model.fits.fit import Model
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.teaching.refits import masses, refitter, shift_of
from regtui.work import checkpoint

# From the numbers of some draws: their rows one after another, and how many rows each had before any filter.
Simulator = Callable[[range], tuple[Sample, int]]


class Drawn:
    """The shifts of the draws so far. A draw that cannot be fitted has NaN."""

    batch = 50

    def __init__(self, model: Model) -> None:
        self.model, self.refit = model, refitter(model)
        self._shifts: list[Vector] = []

    def shifts(self, count: int) -> Matrix:
        while (done := len(self._shifts)) < count:
            checkpoint()
            self._shifts += self._draw(range(done, done + self.batch))
        return np.array(self._shifts[:count]).reshape(count, self.refit.z.shape[1])

    def _draw(self, numbers: range) -> list[Vector]:
        raise NotImplementedError


def _every_copy(model: Model) -> Indices:
    """The place of each row, as often as it was seen."""
    places, counts = np.arange(len(model.y)), model.sample.counts
    return places if counts is None else np.repeat(places, counts.astype(np.intp))


class Bootstrap(Drawn):
    """As many rows again, taken with replacement; or as many whole clusters."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if model.kind.name == "HAC" or len(model.clustering) > 1:
            raise UserError(
                "The bootstrap needs rows or clusters that are independent of one another.",
                "Use classical or robust errors, or cluster one way.",
            )
        if model.absorbed and not model.clustering:
            raise UserError(
                "With absorbed effects, the bootstrap draws whole clusters.", "Cluster the errors."
            )
        self._weights = 1.0 if model.sample.weights is None else model.sample.weights
        self._copies = _every_copy(model)
        self._clusters = _cluster_codes(model) if model.clustering else None

    def _draw(self, numbers: range) -> list[Vector]:
        return [shift_of(self.refit.z, self.model.residuals, self.masses(number)) for number in numbers]

    def masses(self, number: int) -> Vector:
        rng = np.random.default_rng(number)
        if self._clusters is None:
            taken = self._copies[rng.integers(0, len(self._copies), len(self._copies))]
            return np.asarray(np.bincount(taken, minlength=len(self.model.y)) * self._weights, float)
        size = self._clusters.max() + 1
        return np.bincount(rng.integers(0, size, size), minlength=size)[self._clusters] * self.refit.masses


def _cluster_codes(model: Model) -> Indices:
    codes = np.zeros(len(model.y), np.intp)
    for node in model.clustering[0]:
        own = numbered(model.sample.factor(node))[1]
        codes = np.unique(paired(codes, own, int(own.max()) + 1).values, return_inverse=True)[1]
    return codes


class Shuffle(Drawn):
    """The responses dealt out again at random, which breaks any link with the predictor."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        formula = model.formula
        if len(model.predictors) != 1 or formula.effects or formula.offsets or not formula.intercept:
            raise UserError(
                "Shuffling tests a model with an intercept and one predictor.",
                "With more, it would break the link with all of them at once.",
            )
        if model.sample.weighting or model.clustering or model.kind.name == "HAC":
            raise UserError("Rows that are weighted, clustered or in time order cannot be shuffled.")
        self.places = _every_copy(model)
        self._z = self.refit.z[self.places]

    def response(self, number: int) -> Vector:
        """For the rows at `places`."""
        return np.random.default_rng(number).permutation(self.model.y[self.places])

    def _draw(self, numbers: range) -> list[Vector]:
        fitted = self.model.fitted[self.places]
        return [(self.response(number) - fitted) @ self._z for number in numbers]  # Z′Z is the identity

    def f_statistics(self, shifts: Matrix) -> Vector:
        """The total sum of squares is the same in every shuffle, so only the explained one is needed."""
        model = self.model
        real = (model.y - model.mean)[self.places] @ self._z
        explained = np.sum((real + shifts) ** 2, axis=1)
        with np.errstate(all="ignore"):
            return np.asarray(explained / (model.rank - 1) / ((model.tss - explained).clip(min=0) / model.df))

    def test(self, count: int) -> tuple[int, float]:
        """How many shuffles fit as well as the real order; and the p-value, which counts that too."""
        real = self.f_statistics(np.zeros((1, self.model.rank)))[0]
        as_good = int(np.count_nonzero(self.f_statistics(self.shifts(count)) >= real * (1 - 1e-9)))
        return as_good, (as_good + 1) / (count + 1)


class Simulated(Drawn):
    """New rows from the simulation itself. `batch` samples are made and prepared together."""

    def __init__(self, model: Model, simulator: Simulator, batch: int) -> None:
        super().__init__(model)
        if model.absorbed:
            raise UserError("New samples cannot be drawn here while effects are absorbed.")
        self._simulator, self.batch = simulator, batch

    def _draw(self, numbers: range) -> list[Vector]:
        sample, each = self._simulator(numbers)
        response = self.model.formula.response
        names = [*self.model.predictors, *filter(sample.source.has, response.names)]
        rows = NewRows(self.model, {name: sample.column(name) for name in names}, len(sample.rows), False)
        z, errors = self.refit.z_of(rows), rows.numbers(response) - self.refit.predicted(rows)
        usable = np.isfinite(errors)
        starts = np.searchsorted(sample.rows[usable], each * np.arange(1, len(numbers)))
        parts = (np.split(values[usable], starts) for values in (z, errors, masses(sample)))
        return [shift_of(*part) for part in zip(*parts, strict=True)]


class Scatter(NamedTuple):
    """How an estimate varies from draw to draw. The interval is the middle of them."""

    mean: float
    sd: float
    low: float
    high: float


def scatter_of(estimates: Vector, level: float) -> Scatter:
    low, high = np.quantile(estimates, [(1 - level) / 2, (1 + level) / 2])
    return Scatter(float(estimates.mean()), float(estimates.std(ddof=1)), float(low), float(high))
