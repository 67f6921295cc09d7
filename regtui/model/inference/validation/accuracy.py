"""How far off the model's predictions are, in its own rows and in rows that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Vector
from regtui.data.source import Source
from regtui.engine.executors import Scan, Threads
from regtui.engine.reducers import Moments, Spread
from regtui.errors import UserError
from regtui.formula.derived.columns import inputs, learns, relearned
from regtui.formula.syntax import Node
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.fits.predictor import Predictor
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.prediction.predict import NewRows
from regtui.model.inference.prediction.scoring import Scoring
from regtui.model.inference.validation.copies import written_out
from regtui.model.inference.validation.folds import Plan, Training
from regtui.work import checkpoint

RESPONSE = Moments(of=lambda pair: pair[0], weights=lambda pair: pair[1])


@dataclass(frozen=True)
class Accuracy:
    """Sums over the rows that have both a response and a prediction. Each row counts by its weight."""

    rows: int = 0
    squares: float = 0.0
    absolutes: float = 0.0
    response: Spread = field(default_factory=Spread)
    missed: int = 0  # rows with a response but no prediction

    @classmethod
    def of(cls, y: Vector, errors: Vector, weights: Vector | None, counts: Vector | None) -> "Accuracy":
        counts = np.ones(len(y)) if counts is None else counts
        wanted, known = ~np.isnan(y), ~np.isnan(errors)
        w = (counts if weights is None else weights * counts)[known]
        e = errors[known]
        rows, missed = round(counts[known].sum()), round(counts[wanted & ~known].sum())
        return cls(rows, float(w @ e**2), float(w @ np.abs(e)), RESPONSE.map((y[known], w)), missed)

    def __add__(self, other: "Accuracy") -> "Accuracy":
        return Accuracy(
            self.rows + other.rows,
            self.squares + other.squares,
            self.absolutes + other.absolutes,
            RESPONSE.merge(self.response, other.response),
            self.missed + other.missed,
        )

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.squares / self.response.count)) if self.rows else np.nan

    @property
    def mae(self) -> float:
        return self.absolutes / self.response.count if self.rows else np.nan

    @property
    def r_squared(self) -> float:
        """About the mean of these same rows. Below zero, that mean would have predicted them better."""
        return 1 - self.squares / self.response.squares if self.response.squares else np.nan


def in_sample(model: Model) -> Accuracy:
    found: Accuracy = model.reduce(_residual_errors)
    return found


def _residual_errors(rows: FittedRows) -> Accuracy:
    return Accuracy.of(rows.y, rows.residuals, rows.weights, rows.counts)


def leave_one_out(model: Model) -> Accuracy:
    """Without a row, the fit would miss it by e / (1 - h). A row of leverage 1 could not be predicted."""
    found: Accuracy = model.reduce(_deleted_errors)
    return found


def _deleted_errors(rows: FittedRows) -> Accuracy:
    errors = rows.residuals / np.where(rows.leverage < 1, 1 - rows.leverage, np.nan)
    return Accuracy.of(rows.y, errors, rows.weights, rows.counts)


@dataclass(frozen=True)
class HeldOut:
    accuracy: Accuracy
    failures: list[UserError]  # one for each fold whose model could not be fitted
    only_trained: int  # the rows of the first period, which has none before it


def cross_validate(model: Model, plan: Plan, choose: Callable[[Model], Model] | None = None) -> HeldOut:
    """Fit without each fold, and predict it. `choose` makes a fold's model from the whole one in its rows."""
    if plan.of_copies:
        model = written_out(model) or model
    total, failures = Accuracy(), []
    for fold in range(1 if plan.forward else 0, plan.folds.size):
        checkpoint()
        training = Training(plan, fold)
        try:
            every_row = _with_columns_learned_from(model, training)
            trained = every_row.refit(rule=training)
            predictor = (choose(trained) if choose else trained).predictor
        except UserError as error:
            failures.append(error)
            continue
        total += every_row.reduce(partial(_fold_errors, plan, fold, predictor), names=training.names)
    first = (
        round(model.reduce(partial(_rows_in_first_fold, plan), names=plan.folds.names)) if plan.forward else 0
    )
    return HeldOut(replace(total, missed=max(0, model.n - first - total.rows)), failures, first)


def _with_columns_learned_from(model: Model, training: Training) -> Model:
    """A named column such as ave(y, g) would otherwise carry the fold's responses into its own prediction."""
    source = model.source
    if not any(learns(source, name) for node in model.sample.nodes for name in node.names):
        return model
    kept = np.concatenate(list(Threads().stream(Scan(source, training.names), training)))
    return model.refit(source=relearned(source, kept))


def _fold_errors(plan: Plan, fold: int, predictor: Predictor, rows: FittedRows) -> Accuracy:
    places = np.flatnonzero(plan.folds.of(rows) == fold)
    if not len(places):
        return Accuracy()
    names = {name for node in rows.used.recipe.nodes for name in node.names if rows.has(name)}
    held_out = Batch({name: rows.column(name) for name in names}, rows.rows).take(places)
    weights, counts = (None if each is None else each[places] for each in (rows.weights, rows.counts))
    y = rows.y[places]
    return Accuracy.of(y, y - predictor.score(held_out), weights, counts)


def _rows_in_first_fold(plan: Plan, rows: FittedRows) -> float:
    return float(np.sum((plan.folds.of(rows) == 0) * (1 if rows.counts is None else rows.counts)))


def on_new_rows(estimate: Estimate, new: Source) -> Accuracy:
    """The new rows are weighted and counted as the fit's are, if they have the columns for it."""
    model, scoring = estimate.model, Scoring(estimate, new)
    response = model.formula.response
    for name in filter(model.source.has, response.names):
        if name not in scoring.spellings:
            raise UserError(
                f"The new rows have no {inputs(model.source, name)[0]}, to check against.",
                "To predict it instead, use predict.",
            )
    total = Accuracy()
    for found in scoring.predictions():
        rows = found.rows
        y = rows.numbers(response)
        weights, counts = (_if_given(rows, node) for node in (model.sample.weighting, model.sample.counting))
        for each in (weights, counts):
            if each is not None:
                y = np.where(each > 0, y, np.nan)
        total += Accuracy.of(y, y - found.fitted, weights, counts)
    return total


def _if_given(rows: NewRows, node: Node | None) -> Vector | None:
    if node is None or any(name not in rows.columns for name in filter(rows.model.source.has, node.names)):
        return None
    return rows.numbers(node)
