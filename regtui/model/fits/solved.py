"""A formula on its rows, its least-squares solution, and the figures that follow from that alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from regtui.data.budget import ensure_room
from regtui.data.columns import Matrix, Vector
from regtui.data.source import Source
from regtui.figures import count
from regtui.formula.derived.columns import timeline_of
from regtui.formula.naming import expression_in, respelt
from regtui.formula.syntax import Chain, Name, Node, is_filled
from regtui.formula.terms import Formula, Term, read_groups
from regtui.model.absorb.absorbed import Absorbed
from regtui.model.design.facts import tally
from regtui.model.design.layout import Layout, design_variables
from regtui.model.design.passes import Then, add
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.selection import Selection
from regtui.model.design.suspect_values import check_values
from regtui.model.solve.equations import Equations
from regtui.model.solve.solution import Solution
from regtui.model.solve.system import EarlyProducts, System
from regtui.work import cached_property

if TYPE_CHECKING:
    from regtui.model.inference.error_kind import ErrorKind

Merge = Callable[[Any, Any], Any]

SPARE_COLUMNS = 100


class SolvedModel:
    """Its rows are known at once, and it is solved on demand.

    Other models' needs may narrow its rows: they must have a value for each of `complete`, and not be
    alone in any of the groups of `shared`.
    """

    def __init__(
        self,
        selection: Selection,
        formula: Formula,
        weights: Node | None,
        kind: "ErrorKind",
        complete: Sequence[Node] = (),
        shared: Sequence[Term] = (),
    ) -> None:
        self.formula, self.kind, self.source, self.complete = formula, kind, selection.source, tuple(complete)
        self.shared = tuple(shared)
        self.clustering = self.clusters_of(kind, self.source)
        selection.check_names(formula.removed)  # a misspelt `- name` must not pass for done
        variables = [formula.response, *design_variables(formula), *formula.offsets]
        clusters = [node for term in self.clustering for node in term]
        timeline = timeline_of(self.source) if kind.name == "HAC" else None
        order = [] if timeline is None else filter(None, [timeline.time, timeline.unit])
        nodes = [*variables, *formula.absorbed, *clusters, *order, *complete]
        effects = list(dict.fromkeys([*formula.effects, *shared]))
        self._early = None if formula.effects else EarlyProducts(formula)
        self.sample = Sample(selection, nodes, weights, variables, effects, self._early)
        self._check_levels()
        check_values(self.sample)
        self.n = round(self.sample.census.total)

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
                hint = f"Leave it out of the formula{', or widen the filter' if narrowed else ''}."
                if sample.gaps.get(node):
                    hint += f" But if an empty cell means no, write {is_filled(node)}."
                raise node.error(found, hint)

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
        system, groupings = self._raw_system, self.sample.groupings[: len(self.formula.effects)]
        width, levels = self.layout.width, sum(grouping.size for grouping in groupings)
        name = f"A model of {count(width, 'column')} and {levels:,} absorbed levels"
        # Each column has a sum and an effect for every level.
        ensure_room(2 * 8 * width * levels, name, self.layout.way_to_narrow)
        return Absorbed(self.sample, groupings, system.raw, system.keys(self.sample.selection.key))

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


def _varies(selection: Selection, node: Node) -> bool:
    """Whether a factor has several levels before any row is dropped for another column's sake."""
    return tally(Sample(selection, [node]), node, most=1) is None
