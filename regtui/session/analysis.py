"""A Source and a State, with the model that they make, found when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

from regtui.data.source import Source
from regtui.errors import UserError, listing
from regtui.formula.parser import parse_formula
from regtui.formula.syntax import Name, Node
from regtui.formula.terms import DOT, Formula, read_formula
from regtui.model.design.sample import Sample
from regtui.model.design.selection import Selection
from regtui.model.design.store import Store
from regtui.model.diagnostics.notes import Note, dropped, notes
from regtui.model.inference.covariance import Covariance, covariance
from regtui.model.inference.error_kind import read_error_kind
from regtui.model.inference.estimate import Estimate, estimate
from regtui.model.solve.fit import Model, expression
from regtui.session.state import State

BYTES_PER_ROW = 64  # residuals, leverage and the like


@dataclass(frozen=True, eq=False)
class Analysis:
    store: Store
    state: State

    @property
    def source(self) -> Source:
        return self.store.source

    @cached_property
    def selection(self) -> Selection:
        if self.state.stamp not in ("", self.source.stamp):
            raise UserError(
                f"{self.source.name} has changed since rows were excluded from this model.",
                "Exclude them afresh.",
            )
        return Selection(self.store, self.state.where.strip(), self.state.excluded)

    @cached_property
    def formula(self) -> Formula:
        if not self.state.formula.strip():
            raise UserError("There is no formula yet.", "A formula looks like y ~ x + z.")
        if DOT not in parse_formula(self.state.formula)[1].walk():
            return read_formula(self.state.formula)
        return self.store.keep(("formula", self.selection.key, self.state.formula), self._dotted)

    def _dotted(self) -> Formula:
        """'.' is every column but the response's and the row label."""
        response, right = parse_formula(self.state.formula)
        self.source.load(self.source.names)
        label = self.selection.label(self.selection.rows)
        left_out = {*response.names, label}
        formula = read_formula(
            self.state.formula, lambda _: [Name(n) for n in self.source.names if n not in left_out]
        )
        if label is None or label in right.names:
            return formula
        return replace(formula, remarks=(*formula.remarks, f"'.' leaves out {label}, which labels the rows."))

    @cached_property
    def model(self) -> Model:
        if not 0 < self.state.level < 1:
            raise UserError(
                f"The confidence level must lie between 0 and 1, not {self.state.level:g}.",
                "For 95%, give 0.95.",
            )
        state, formula = self.state, self.formula
        key = ("model", self.selection.key, state.formula, state.weights, state.se)
        if (model := self.store.find(key)) is None:
            model = Model(
                self.selection, formula, expression(state.weights, self.selection), read_error_kind(state.se)
            )
            copies = 0 if model.n == self.source.rows else 8 * len(model.sample.evaluated)
            size = model.n * (BYTES_PER_ROW + copies) + 16 * model.layout.width**2
            model.solution  # noqa: B018 (so that only a model that can be fitted is kept)
            self.store.put(key, model, size)
        return model  # type: ignore[no-any-return]

    @property
    def cov(self) -> Covariance:
        return self.model.remember("covariance", covariance)

    @property
    def estimate(self) -> Estimate:
        return self.model.remember("estimate", estimate)

    approximate = hypothetical = False

    def with_state(self, state: State) -> "Analysis":
        return replace(self, state=state)

    def sampled(self) -> "Analysis":
        return self

    @property
    def notes(self) -> list[Note]:
        return self.model.remember("notes", notes)

    def sample(self, *nodes: Node) -> Sample:
        """The model's rows; without a model, the selected rows that have a value for each of `nodes`."""
        return self.model.sample if self.state.formula else Sample(self.selection, nodes)

    def conditions(self) -> list[str]:
        """What a reader must know about the rows: the filter, the weights, and what was left out."""
        state, facts = self.state, []
        if state.where:
            facts.append(f"Filter: {state.where}.")
        if state.weights:
            facts.append(f"Weights: {state.weights}.")
        if state.excluded:
            facts.append(f"Excluded rows: {listing(map(str, sorted(state.excluded)), 20)}.")
        if state.formula and (text := dropped(self.model)):
            facts.append(f"{text}.")
        return facts
