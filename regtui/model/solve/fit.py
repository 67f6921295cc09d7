"""A fitted model: its exact figures, passes over its rows, and the rows on hand."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.data.source import Source
from regtui.engine.executors import Reducers
from regtui.formula.derived import timeline_of
from regtui.formula.naming import expression_in, respelt
from regtui.formula.syntax import Chain, Name, Node
from regtui.formula.terms import Formula, Term, read_groups
from regtui.model.absorb.absorbed import Absorbed
from regtui.model.design.facts import tally, thinned
from regtui.model.design.layout import Layout, design_variables
from regtui.model.design.passes import Reduction, Then, add, one_of
from regtui.model.design.sample import Sample, Wanted
from regtui.model.design.selected_rows import RowRule
from regtui.model.design.selection import Selection
from regtui.model.design.suspect_values import check_values
from regtui.model.design.used_rows import UsedRows, fingerprint
from regtui.model.solve import auxiliary
from regtui.model.solve.equations import Equations
from regtui.model.solve.fitted import FittedRows, Fitter
from regtui.model.solve.predictor import Predictor
from regtui.model.solve.solution import Solution
from regtui.model.solve.survey import Survey, durbin_watson, survey
from regtui.model.solve.system import EarlyProducts, System
from regtui.work import LONG, cached_property

if TYPE_CHECKING:
    from regtui.model.inference.error_kind import ErrorKind

Kept = TypeVar("Kept")
Merge = Callable[[Any, Any], Any]

LEVERAGE_TOLERANCE = 1e-10
SPARE_COLUMNS = 100


def expression(text: str, selection: Selection) -> Node | None:
    """Weights, counts or colours; None if the text is blank."""
    return expression_in(text, selection.source) if text.strip() else None


class Model:
    """Its rows are known at once, and it is solved on demand. Rows also need a value for `complete`."""

    def __init__(
        self,
        selection: Selection,
        formula: Formula,
        weights: Node | None,
        kind: "ErrorKind",
        complete: Sequence[Node] = (),
    ) -> None:
        self.formula, self.kind, self.source, self.complete = formula, kind, selection.source, tuple(complete)
        self.clustering = self.clusters_of(kind, self.source)
        selection.check_names(formula.removed)  # a misspelt `- name` must not pass for done
        variables = [formula.response, *design_variables(formula), *formula.offsets]
        clusters = [node for term in self.clustering for node in term]
        timeline = timeline_of(self.source) if kind.name == "HAC" else None
        order = [] if timeline is None else filter(None, [timeline.time, timeline.unit])
        nodes = [*variables, *formula.absorbed, *clusters, *order, *complete]
        self._early = None if formula.effects else EarlyProducts(formula)
        self.sample = Sample(selection, nodes, weights, variables, formula.effects, self._early)
        if self.sample.streamed:
            self.sample.find_rows = self._surveyed_rows
        self._check_levels()
        check_values(self.sample)
        self.n = round(self.sample.census.total)
        self._remembered: dict[Hashable, Any] = {}
        self._on_hand: FittedRows | None = None

    @staticmethod
    def clusters_of(kind: "ErrorKind", source: Source) -> tuple[Term, ...]:
        """What the rows are clustered by: a term for each way."""
        if not kind.cluster:
            return ()
        text = respelt(kind.cluster, source).strip()
        node = expression_in(text, source)
        # A comparison or a quotient is one column of values. Any other sign joins groupings.
        single = isinstance(node, Chain) and not {"+", "-", "*", "^", ":"} & set(node.operators)
        return ((node,),) if single or isinstance(node, Name) else read_groups(text)

    def _check_levels(self) -> None:
        sample = self.sample
        for node, levels in sample.census.levels.items():
            if len(levels) < 2 and node in self.formula.variables:
                found = f"{node} has only one level in these rows, '{levels[0]}': nothing to compare."
                if sample.size < sample.census.selected and _varies(sample.selection, node):
                    raise node.error(f"{found} {sample.census.why_lost()}", sample.census.way_back(node))
                narrowed = sample.selection.where or sample.selection.excluded
                raise node.error(
                    found, f"Leave it out of the formula{', or widen the filter' if narrowed else ''}."
                )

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
        return Model(selection, formula or self.formula, self.sample.weighting, kind or self.kind, needed)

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

    # The solution

    @cached_property
    def _raw_system(self) -> System:
        """Before any effects are absorbed."""
        if self._early and self._early.system and self._early.hold_for(self.sample.census):
            return self._early.system
        return System.of(self.formula, self.sample.census)

    @property
    def layout(self) -> Layout:
        return self._raw_system.layout

    @cached_property
    def absorbed(self) -> Absorbed | None:
        if not self.formula.effects:
            return None
        return Absorbed(self.sample, self._raw_system.raw, self._raw_system.keys(self.sample.selection.key))

    @cached_property
    def system(self) -> System:
        if self.absorbed is None:
            return self._raw_system
        return replace(self._raw_system, demeaner=self.absorbed.demeaner)

    @cached_property
    def solution(self) -> Solution:
        system, sample = self.system, self.sample

        at_hand = cache(lambda: system(sample.on_hand))

        def passes(task: Callable[[Equations], Any], merge: Merge = add) -> Any:
            return sample.reduce(Then(system, task), merge) if sample.streamed else task(at_hand())

        # With far more columns than rows, the first few mostly fit every row, and the rest need no look.
        ends = [
            int(at[-1]) + 1 for at in self.layout.columns.values() if at[-1] >= sample.size + SPARE_COLUMNS
        ]
        if ends and 2 * ends[0] < self.layout.width and not self.absorbed:
            gram = sample.reduce(partial(system.products, reach=ends[0]))
            found = Solution(self.layout, gram, passes, sample.size, system.shift, reach=ends[0])
            if found.rank == sample.size:
                return found
        early = self._early.gram if self._early and system is self._early.system else None
        gram = sample.reduce(system.products) if early is None else early
        return Solution(self.layout, gram, passes, sample.size, system.shift, self.absorbed)

    @property
    def predictors(self) -> list[str]:
        """The columns of the data in the terms and the offsets."""
        names = [*self.formula.predictors, *(name for node in self.formula.offsets for name in node.names)]
        return [name for name in dict.fromkeys(names) if self.source.has(name)]

    # Figures, each from all the rows in use

    @property
    def rank(self) -> int:
        """With the absorbed effects'."""
        return self.solution.rank + (self.absorbed.rank if self.absorbed else 0)

    @property
    def df(self) -> int:
        return max(0, self.n - self.rank)

    @property
    def rss(self) -> float:
        return self.solution.rss

    @property
    def perfect(self) -> bool:
        return self.solution.perfect

    @property
    def mean(self) -> float:
        """Of the response, less any offsets."""
        return float(self.solution.mean)

    @property
    def total_weight(self) -> float:
        return self.solution.total_weight

    @property
    def gram(self) -> Matrix:
        return self.solution.gram

    @property
    def column_means(self) -> Vector:
        """Of R's columns, weighted. The model must have an intercept."""
        means: Vector = self.gram[0, :-1] @ self.layout.centring(np.arange(self.layout.width))
        return means / self.total_weight

    @property
    def centred_squares(self) -> Vector:
        return self.solution.centred_squares

    @property
    def has_constant(self) -> bool:
        return self.formula.intercept or bool(self.formula.effects)

    @property
    def has_leverage(self) -> bool:
        return self.absorbed is None or self.absorbed.has_leverage

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.rss / self.df)) if self.df else np.nan

    @property
    def tss(self) -> float:
        """About the mean if there is an intercept, else about zero."""
        if self.has_constant and self.rank == 1:
            return self.rss
        squares = self.centred_squares[-1]
        if self.absorbed:
            squares = self.absorbed.lengths[-1] ** 2 - self.absorbed.means[-1] ** 2 * self.total_weight
        elif not self.has_constant:
            squares += self.mean**2 * self.total_weight
        return max(self.rss, float(squares))

    @property
    def within_tss(self) -> float:
        """What the absorbed effects leave for the terms to explain; `tss` if there are none."""
        return self.tss if self.absorbed is None else max(self.rss, float(self.gram[-1, -1]))

    @property
    def r_squared(self) -> float:
        return 1 - self.rss / self.tss if self.tss else np.nan

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.n - self.has_constant) / self.df if self.df else np.nan

    @property
    def within_r_squared(self) -> float:
        if self.absorbed is None or self.within_tss <= self.absorbed.rounding[-1] ** 2:
            return np.nan
        return 1 - self.rss / self.within_tss

    @property
    def log_likelihood(self) -> float:
        with np.errstate(divide="ignore"):
            fit = self.n * (np.log(2 * np.pi * self.rss / self.n) + 1)
        return float(self.sample.census.log_weights - fit) / 2

    def information(self, penalty: float = 2) -> float:
        """AIC, or with a penalty of log n, BIC. σ counts as a parameter, as in R."""
        return -2 * self.log_likelihood + penalty * (self.rank + 1)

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

    @property
    def scorer(self) -> Callable[[FittedRows], Vector]:
        return self.predictor.score

    def durbin_watson(self) -> float:
        return durbin_watson(self)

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


def _varies(selection: Selection, node: Node) -> bool:
    """Whether a factor has several levels before any row is dropped for another column's sake."""
    return tally(Sample(selection, [node]), node, most=1) is None


def _fingerprint(model: Model) -> int:
    found: int = model.sample.reduce(_fingerprint_of)
    return found


def _fingerprint_of(rows: UsedRows) -> int:
    return fingerprint(rows.rows)
