"""Predictions for each row of a file, of any length, and what a reader should know before using them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from regtui.data.batches import Batch
from regtui.data.columns import Column
from regtui.data.source import Source
from regtui.engine.executors import Scan, Threads
from regtui.errors import Remedy, UserError, listing
from regtui.figures import count
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.predict import NewRows, Prediction, models_probability, predict
from regtui.model.solve.fit import Model

MOST_LISTED = 100  # unseen levels of one factor


@dataclass(frozen=True)
class Doubts:
    """How many new rows there are, and how many of them have each kind of trouble."""

    rows: int = 0
    unseen: Counter[tuple[str, str]] = field(default_factory=Counter)  # by factor and level
    outside: Counter[str] = field(default_factory=Counter)  # by the predictor that leaves its range
    undetermined: int = 0
    improbable: int = 0

    @classmethod
    def of(cls, found: Prediction) -> Self:
        rows = found.rows
        improbable = int(found.improbable.sum()) if models_probability(rows.model) else 0
        return cls(rows.size, rows.unseen(), rows.outside(), int(found.undetermined.sum()), improbable)

    def __add__(self, other: "Doubts") -> "Doubts":
        return Doubts(
            self.rows + other.rows,
            self.unseen + other.unseen,
            self.outside + other.outside,
            self.undetermined + other.undetermined,
            self.improbable + other.improbable,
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
        self.estimate, self.model, self.new = estimate, estimate.model, new

    def _read(self, names: Sequence[str]) -> Iterator[Batch]:
        return Threads().stream(Scan(self.new, names), lambda batch: batch)

    def _predicted(self, batch: Batch) -> Prediction:
        rows = NewRows(self.model, batch.columns, len(batch), first=batch.rows[0] if len(batch) else 0)
        return predict(self.estimate, rows)

    def doubts(self, weighted: bool) -> Doubts:
        """One pass, which also meets any error in the rows. If `weighted`, their weights are needed."""
        used = {name for node in self.model.sample.evaluated for name in node.names}
        total = Doubts()
        for batch in self._read([name for name in self.new.names if name in used]):
            found = self._predicted(batch)
            total += Doubts.of(found)
            if weighted:
                found.rows.weights()
        return total

    def batches(self) -> Iterator[tuple[Mapping[str, Column], Prediction]]:
        """The file's own columns, and their predictions."""
        for batch in self._read(self.new.names):
            yield {name: batch.column(name) for name in self.new.names}, self._predicted(batch)
