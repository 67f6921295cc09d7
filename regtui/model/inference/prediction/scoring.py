"""Predictions for each row of a file, of any length, and what a reader should know before using them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from regtui.data.batches import Batch
from regtui.data.columns import Column
from regtui.data.reshaping.new_rows import typed_like
from regtui.data.source import Source
from regtui.engine.executors import Scan, Threads
from regtui.errors import Remedy, UserError, listing
from regtui.figures import count
from regtui.formula.derived.columns import like
from regtui.formula.naming import column_named
from regtui.model.fits.fit import Model
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.prediction.predict import (
    NewRows,
    Prediction,
    absorbed_columns,
    improbable,
    lacking,
    models_probability,
    predict,
)

MOST_LISTED = 100  # unseen levels of one factor


@dataclass(frozen=True)
class Doubts:
    """How many new rows there are, and how many of them have each kind of trouble."""

    rows: int = 0
    unseen: Counter[tuple[str, str]] = field(default_factory=Counter)  # by factor and level
    outside: Counter[str] = field(default_factory=Counter)  # by the predictor that leaves its range
    undetermined: int = 0
    improbable: int = 0
    errorless: bool = False  # the predictions have no standard errors

    @classmethod
    def of(cls, found: Prediction) -> Self:
        rows = found.rows
        beyond = int(improbable(found.fitted).sum()) if models_probability(rows.model) else 0
        errorless = rows.effects is not None and (rows.model.kind.robust or not rows.model.has_leverage)
        return cls(rows.size, rows.unseen(), rows.outside(), int(found.undetermined.sum()), beyond, errorless)

    def __add__(self, other: "Doubts") -> "Doubts":
        return Doubts(
            self.rows + other.rows,
            self.unseen + other.unseen,
            self.outside + other.outside,
            self.undetermined + other.undetermined,
            self.improbable + other.improbable,
            self.errorless or other.errorless,
        )

    def unseen_levels(self) -> str:
        """'x' (2 rows), 'y' (1 row) of g; 'z' (1 row) of h."""
        by_factor: dict[str, list[str]] = {}
        for (factor, level), rows in sorted(self.unseen.items()):
            text = f"'{level}' ({count(rows, 'row')})" if self.rows > 1 else f"'{level}'"
            by_factor.setdefault(factor, []).append(text)
        return "; ".join(f"{listing(texts, MOST_LISTED)} of {factor}" for factor, texts in by_factor.items())

    def refusal(self, model: Model, from_file: bool) -> UserError:
        factors = {factor for factor, _ in self.unseen}
        hints = []
        for node, levels in model.layout.levels.items():
            if factors == {str(node)}:
                hints.append(f"It knows {listing(levels, 30)}.")
        if from_file:
            hints.append('To give those rows NA, add --unseen missing (in Python, unseen="missing").')
        noun = "level" if len(self.unseen) == 1 else "levels"
        return UserError(
            f"The fit has not seen the {noun} {self.unseen_levels()}.",
            " ".join(hints),
            remedies=[Remedy("Give those rows NA", "unseen", "missing")] if from_file else [],
        )


class Scoring:
    """The work is done here even when the fit was made on a cluster, for the results are wanted here."""

    def __init__(self, estimate: Estimate, new: Source) -> None:
        self.estimate, self.given = estimate, new.names
        # With the types that the fit's columns had, and with its named columns and lags.
        self.new = like(estimate.model.source, typed_like(estimate.model.sample.store.source, new))
        # For each column that the model reads and the new rows have: its name there, in any letter case.
        needed = dict.fromkeys(name for node in estimate.model.sample.nodes for name in node.names)
        spellings = {name: column_named(name, self.new) for name in needed if estimate.model.source.has(name)}
        self.spellings = {name: spelt for name, spelt in spellings.items() if self.new.has(spelt)}
        for name in [*estimate.model.predictors, *absorbed_columns(estimate.model)]:
            if name not in self.spellings:
                raise lacking(estimate.model, name)

    def _read(self, names: Iterable[str]) -> Iterator[tuple[Batch, Prediction]]:
        for batch in Threads().stream(Scan(self.new, list(dict.fromkeys(names))), lambda batch: batch):
            columns = {name: batch.column(spelt) for name, spelt in self.spellings.items()}
            rows = NewRows(self.estimate.model, columns, len(batch), first=batch.rows[0] if len(batch) else 0)
            yield batch, predict(self.estimate, rows)

    def predictions(self) -> Iterator[Prediction]:
        for _, found in self._read(self.spellings.values()):
            yield found

    def doubts(self, weighted: bool) -> Doubts:
        """One pass, which also meets any error in the rows. If `weighted`, their weights are needed."""
        total = Doubts()
        for found in self.predictions():
            total += Doubts.of(found)
            if weighted:
                found.rows.weights()
        return total

    def batches(self) -> Iterator[tuple[Mapping[str, Column], Prediction]]:
        """The file's own columns, and their predictions."""
        for batch, found in self._read([*self.given, *self.spellings.values()]):
            yield {name: batch.column(name) for name in self.given}, found
