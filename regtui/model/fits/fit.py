"""A fitted model: passes over its rows, the rows on hand, and other models like it."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.data.source import Source
from regtui.engine.executors import Reducers
from regtui.formula.naming import expression_in
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula, Term
from regtui.model.design.facts import thinned
from regtui.model.design.passes import Reduction, Then, add, one_of
from regtui.model.design.rows.sample import Wanted
from regtui.model.design.rows.selected_rows import RowRule
from regtui.model.design.rows.selection import Selection
from regtui.model.design.rows.used_rows import UsedRows, fingerprint
from regtui.model.fits import auxiliary
from regtui.model.fits.fitted import FittedRows, Fitter
from regtui.model.fits.predictor import Predictor
from regtui.model.fits.solved import Merge, SolvedModel
from regtui.model.fits.survey import Survey, survey
from regtui.work import LONG, cached_property

if TYPE_CHECKING:
    from regtui.model.inference.error_kind import ErrorKind

Kept = TypeVar("Kept")

LEVERAGE_TOLERANCE = 1e-10


def expression(text: str, selection: Selection) -> Node | None:
    """Weights, counts or colours; None if the text is blank."""
    return expression_in(text, selection.source) if text.strip() else None


class Model(SolvedModel):
    def __init__(
        self,
        selection: Selection,
        formula: Formula,
        weights: Node | None,
        kind: "ErrorKind",
        complete: Sequence[Node] = (),
        shared: Sequence[Term] = (),
    ) -> None:
        super().__init__(selection, formula, weights, kind, complete, shared)
        self._remembered: dict[Hashable, Any] = {}
        self._on_hand: FittedRows | None = None
        if self.sample.streamed:
            self.sample.find_rows = self._surveyed_rows

    def refit(
        self,
        formula: Formula | None = None,
        kind: "ErrorKind | None" = None,
        complete: Sequence[Node] | None = None,
        rule: RowRule | None = None,
        source: Source | None = None,
    ) -> "Model":
        """Another model, with whatever is not given as it is here. Transforms learn again from its rows."""
        selection = self.sample.selection
        if rule is not None:
            selection = replace(selection, rule=rule)
        if source is not None and source is not self.source:
            selection = replace(selection, derived=source)
        needed = self.complete if complete is None else complete
        return Model(
            selection, formula or self.formula, self.sample.weighting, kind or self.kind, needed, self.shared
        )

    def same_rows(self, other: "Model") -> bool:
        """Whether both use the rows with the same numbers, each as often."""
        first, second = self.sample, other.sample
        if first.size != second.size or self.n != other.n:
            return False
        if (first.selection.key, first.census.fingerprint) == (
            second.selection.key,
            second.census.fingerprint,
        ):
            return True
        return self.remember("fingerprint", _fingerprint) == other.remember("fingerprint", _fingerprint)

    def remember(self, key: Hashable, work_out: Callable[["Model"], Kept]) -> Kept:
        """Keep a result that other modules derive from this model for as long as the model is kept."""
        if key not in self._remembered:
            self._remembered[key] = work_out(self)
        kept: Kept = self._remembered[key]
        return kept

    def forget(self) -> None:
        self._remembered, self._on_hand = {}, None

    def residual_quartiles(self) -> Vector:
        """The least, the quartiles and the greatest of √w·e."""
        return self._survey.quartiles.copy()

    @cached_property
    def _survey(self) -> Survey:
        sample = self.sample
        if not sample.streamed:
            return survey(self.run, thinned(self.weighted_residuals), None, sample.size)
        first, names = sample.first_rows(), sample.names_on_hand()
        guess = self.fitter(first).weighted_residuals if first else None
        return survey(partial(self.run, names=names), guess, names, sample.size)

    def _surveyed_rows(self) -> tuple[Batch, Mask]:
        assert self._survey.rows is not None and self._survey.drawn is not None
        return self._survey.rows, self._survey.drawn

    # Passes. `names` are the columns and expressions that are needed besides the model's own.

    @cached_property
    def fitter(self) -> Fitter:
        factored = self.solution.factored
        return Fitter(
            self.system,
            factored.basis,
            self.solution.working,
            np.nan if self.perfect else self.sigma,
            self.rank,
            max(LEVERAGE_TOLERANCE, 1e-14 * min(factored.condition, 1e3) ** 2),
            self.absorbed.leverage(portable=self.sample.streamed) if self.absorbed else None,
        )

    def run(self, reducers: Reducers, names: Wanted = ()) -> list[Any]:
        """One pass, in which the reducers see the FittedRows of each batch."""
        return self.sample.run(reducers, names, self._fitting())

    def reduce(self, task: Callable[[FittedRows], Any], merge: Merge = add, names: Wanted = ()) -> Any:
        """`task` of each batch, merged in the order of the rows. Both must pickle, and hold no Model."""
        return one_of(self.run([Reduction(task, merge)], names))

    def stream(self, task: Callable[[FittedRows], Any], names: Wanted = ()) -> Iterator[Any]:
        """`task` of each batch, in the order of the rows."""
        return self.sample.stream(Then(self._fitting(), task), names)

    def _fitting(self) -> Callable[[UsedRows], FittedRows]:
        """In memory the one batch is the rows on hand, whose results are kept."""
        return self.fitter if self.sample.streamed else lambda _: self.on_hand

    @cached_property
    def predictor(self) -> Predictor:
        solution, levels = self.solution, self.absorbed.known_levels if self.absorbed else None
        null = solution.factored.null
        return Predictor(
            self.system, solution.working, null, solution.slack, solution.complete, self.sample.memory, levels
        )

    def regress(self, response: Callable[[FittedRows], Vector]) -> auxiliary.Auxiliary:
        return auxiliary.regress(self, response)

    def overlap(self, other: "Model") -> Matrix:
        return auxiliary.overlap(self, other)

    # The rows on hand

    @property
    def on_hand(self) -> FittedRows:
        if self._on_hand is None:
            self._take_over_rows()
            self._on_hand = self.fitter(self.sample.on_hand)
        return self._on_hand

    def _take_over_rows(self) -> None:
        """On long data one model at a time keeps its results for each row.

        They are quick to work out again, and memory just freed is far quicker to fill than memory never used.
        """
        store = self.sample.store
        if self.sample.size >= LONG and (holder := store.find("holder")) is not self:
            if holder:
                holder._on_hand = None
            store.put("holder", self, 0)

    @property
    def y(self) -> Vector:
        return self.on_hand.y

    @property
    def residuals(self) -> Vector:
        return self.on_hand.residuals

    @property
    def fitted(self) -> Vector:
        return self.on_hand.fitted

    @property
    def weighted_residuals(self) -> Vector:
        return self.on_hand.weighted_residuals

    @property
    def leverage(self) -> Vector:
        return self.on_hand.leverage

    @property
    def standardised(self) -> Vector:
        return self.on_hand.standardised

    @property
    def cooks_distance(self) -> Vector:
        return self.on_hand.cooks_distance

    def some_rows(self, places: Indices, centred: bool = True) -> Matrix:
        """A few rows of the working design written out, or of R's."""
        design = self.on_hand.design if centred else self.layout.design_on(self.sample.on_hand, centred=False)
        return design.take(places).written_out()

    def component(self, b: Vector) -> Vector:
        """Xb, for any coefficients of R's columns."""
        return self.layout.design_on(self.sample.on_hand, centred=False).times(np.nan_to_num(b))

    def added_variable(self, column: int) -> Vector:
        """√w times this column, with every other one and the absorbed effects taken out."""
        loading, root = self.solution.loadings[column], self.sample.root_weights
        left = self.on_hand.design.times(self.solution.root.times(loading / (loading @ loading)))
        return left if root is None else left * root

    def row_label(self, position: int) -> str:
        """The label of a row of the data, or else its number."""
        label, sample = self.sample.label, self.sample
        if label and not sample.streamed:
            return self.source.column(label).text(position)
        place = sample.place(position) if label else None
        return str(position + 1) if label is None or place is None else sample.column(label).text(place)

    def row_name(self, position: int) -> str:
        """'Afghanistan (row 11)', or 'row 11'."""
        label = self.row_label(position)
        return f"row {label}" if label == str(position + 1) else f"{label} (row {position + 1})"


def _fingerprint(model: Model) -> int:
    found: int = model.sample.reduce(_fingerprint_of)
    return found


def _fingerprint_of(rows: UsedRows) -> int:
    return fingerprint(rows.rows)
