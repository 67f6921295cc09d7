"""A Source and a State, with the model that they make, found when first asked for."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regtui.data.columns import Indices
from regtui.data.row_numbers import row_number_columns, seems_to_count_rows
from regtui.data.source import GLIMPSE_ROWS, Source, source_of
from regtui.engine.cache import CachedSource
from regtui.errors import UserError, listing
from regtui.formula.derived.columns import with_columns
from regtui.formula.naming import as_typed, expression_in, respelt
from regtui.formula.parser import parse_formula
from regtui.formula.syntax import Name, Node
from regtui.formula.terms import DOT, Formula, Term, read_formula
from regtui.model.design.rows.on_hand import ROWS_ON_HAND
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.selection import Selection
from regtui.model.diagnostics.note import Note
from regtui.model.diagnostics.notes import dropped, left_alone, notes, response_coding, selection_notes
from regtui.model.diagnostics.related.units import load_with_candidates
from regtui.model.fits.each import fit_each
from regtui.model.fits.fit import Model, expression
from regtui.model.inference.error_kind import read_error_kind
from regtui.model.inference.estimate import Estimate, estimate
from regtui.session.state import State
from regtui.work import cached_property

BYTES_PER_ROW = 64  # residuals, leverage and the like
CELLS_PER_HALF_SECOND = 60_000_000  # rows × variables, in memory
VARIABLES_PER_EFFECT = 10  # that cost as much as absorbing one


@dataclass(frozen=True, eq=False)
class Analysis:
    store: CachedSource
    state: State
    complete: tuple[Node, ...] = ()  # rows must have a value for these too
    shared: tuple[Term, ...] = ()  # and must not be alone in any of these groups
    group: Selection | None = None  # the rows of one group of `State.each`
    approximate: bool = False  # fitted to some of the rows, to show while the exact model is on its way

    def with_state(self, state: State) -> "Analysis":
        """One group's Analysis keeps its rows, whatever filter the State has."""
        return replace(self, state=state)

    @cached_property
    def source(self) -> Source:
        """With the named columns and lags."""
        state, data = self.state, self.store.source
        if not (state.let or state.time or state.unit):
            return data
        settings = (state.let, state.time, state.unit, state.counts)
        columns = len(state.let)
        if state.time:
            columns += 2  # each row's unit and period
        size = 0 if data.streamed else 8 * data.rows * columns
        return self.store.keep(("derived", *settings), lambda: with_columns(data, *settings), size)

    @cached_property
    def selection(self) -> Selection:
        if self.group is not None:
            return self.group
        state, source = self.state, self.source
        if state.stamp and not self.store.source.matches(state.stamp):
            raise UserError(
                f"{source.name} has changed since its rows {listing(map(str, sorted(state.excluded)))} were "
                "excluded, so they may now be other rows.",
                "Open the analysis in the app, which puts them back and lets you exclude them again, "
                "and then save it.",
            )
        where = str(Name(state.where.strip())) if state.where.strip() in source.names else state.where.strip()
        counting = expression_in(state.counts, source) if state.counts.strip() else None
        derived = None if source is self.store.source else source
        return Selection(self.store, respelt(where, source), state.excluded, None, counting, derived)

    @cached_property
    def formula(self) -> Formula:
        if not self.state.formula.strip():
            raise UserError("There is no formula yet.", "A formula looks like y ~ x + z.")
        text = respelt(self.state.formula, self.source)
        if DOT not in parse_formula(text)[1].walk():
            return as_typed(read_formula(text), self.state.formula, self.source)
        key = ("formula", self.selection.key, text, self.state.each)
        return as_typed(self.store.keep(key, lambda: self._dotted(text)), self.state.formula, self.source)

    @property
    def written_out(self) -> str:
        """The formula's text, with any '.' replaced by what it stands for in these rows."""
        text = self.state.formula
        return str(self.formula) if DOT in parse_formula(text)[1].walk() else text

    def _dotted(self, text: str) -> Formula:
        """'.' is every column but the response's, those that tell rows apart, the counts and the groups'."""
        response, right = parse_formula(text)
        if not self.selection.streams(self.source.names):
            self.source.load(self.source.names)
        stored, first_rows = self.store.source, self.selection.first_column
        reasons = dict.fromkeys(row_number_columns(stored, first_rows), "holds the rows' old numbers")
        if label := self.selection.label():
            reasons[label] = "labels the rows"
        settings = [self.selection.counting, expression(self.state.each, self.selection)]
        left_out = {*response.names, *reasons, *(node.name for node in settings if isinstance(node, Name))}
        taken = [name for name in self.source.names if name not in left_out]
        formula = read_formula(text, lambda _: list(map(Name, taken)))
        remarks = [
            f"'.' leaves out {name}, which {reason}."
            for name, reason in reasons.items()
            if name not in (*response.names, *right.names)
        ]
        first = next((name for name in stored.names if name not in reasons), "")
        unasked = len(taken) > 1 and first in taken and first not in right.names
        if unasked and seems_to_count_rows(stored, first_rows, first):
            advice = f"Unless you mean a trend, write . - {Name(first)}"
            remarks.append(f"'.' takes in {first}, which seems only to number the rows. {advice}")
        return replace(formula, remarks=(*formula.remarks, *remarks))

    @property
    def _model_key(self) -> Hashable:
        return (
            "model",
            self.selection.key,
            self.formula,
            self.state.formula,
            self.state.weights,
            self.state.se,
            self.complete,
            self.shared,
        )

    @cached_property
    def model(self) -> Model:
        state = self.state
        model: Model | None = self.store.find(self._model_key)
        if model is None:
            weights = expression(state.weights, self.selection)
            model = Model(
                self.selection, self.formula, weights, read_error_kind(state.se), self.complete, self.shared
            )
            # Weighing the solution finds it, so only a model that can be fitted is kept.
            self.store.put(self._model_key, model, 2 * model.solution.gram.nbytes + _bytes_of_rows(model))
        return model

    @property
    def estimate(self) -> Estimate:
        return estimate(self.model)

    def expect_notes(self) -> None:
        """Call this before the fit if its notes will be wanted, so that a text file is parsed only once."""
        if not self.state.each:
            load_with_candidates(self.source, self.formula)

    @property
    def notes(self) -> list[Note]:
        chosen = selection_notes(self.state.formula, self.state.stepped)
        return [*self.model.remember("notes", notes), *chosen]

    def sample(self, *nodes: Node) -> Sample:
        """The model's rows; without a model, the selected rows that have a value for each of `nodes`."""
        return self.model.sample if self.state.formula else Sample(self.selection, nodes)

    def conditions(self) -> list[str]:
        """What a reader must know about the rows: the filter, the weights, and what was left out."""
        facts = self.state.conditions()
        if self.state.formula:
            lost = dropped(self.model)
            facts += filter(None, [response_coding(self.model), lost and f"{lost}.", left_alone(self.model)])
        return facts

    # Other analyses of the same kind

    @cached_property
    def groups(self) -> "list[tuple[str, Analysis | UserError]]":
        """For each level of `State.each`, in order: its own fit, or why it has none."""
        node = expression(self.state.each, self.selection)
        if node is None:
            raise UserError("No column says what the groups are.", "Name one with --each.")
        formula = self.formula
        self.selection.check_names(
            [formula.response, *formula.variables, *formula.absorbed, *formula.offsets]
        )
        state = replace(self.state, formula=self.written_out, each="")

        def fit(selection: Selection) -> Analysis:
            analysis = replace(self, store=selection.store, state=state, group=selection)
            estimate(analysis.model)
            return analysis

        key = ("groups", self._model_key, node, state)
        return self.store.keep(key, lambda: fit_each(self.selection, node, fit), _bytes_of_groups(self))

    @property
    def slow(self) -> bool:
        """Whether the exact fit is still to come, and may take over half a second. It reads no rows."""
        if not self.state.formula.strip():
            return False
        right = parse_formula(self.state.formula)[1]
        if DOT in right.walk():
            variables, effects = len(self.source.names), 0
        else:
            if self.store.find(self._model_key) is not None:
                return False
            variables, effects = len(self.formula.terms) + 2, len(self.formula.effects)
        cells = self.source.rows * (variables + VARIABLES_PER_EFFECT * effects)
        return cells > CELLS_PER_HALF_SECOND / (4 if self.source.streamed else 1)

    def sampled(self) -> "Analysis":
        """The same model on a glimpse of the rows, which is quick at any size."""
        state, source = self.state, self.source
        settings = [expression(text, self.selection) for text in (state.weights, state.by, state.each)]
        formula = read_formula(respelt(state.formula, source), lambda _: [*map(Name, source.names)])
        clusters = [node for term in Model.clusters_of(read_error_kind(state.se), source) for node in term]
        nodes = [formula.response, *formula.variables, *formula.absorbed, *formula.offsets, *clusters]
        names = self.selection.names_in([*nodes, *filter(None, settings)])

        def glimpse() -> tuple[CachedSource, Indices]:
            rows = source.glimpse(names)
            return CachedSource(source_of(rows.columns, state.origin, source.name)), rows.positions

        size = 24 * len(names) * min(source.rows, GLIMPSE_ROWS)
        store, positions = self.store.keep(("glimpse", self.selection.derived, *sorted(names)), glimpse, size)
        excluded = frozenset((np.flatnonzero(np.isin(positions + 1, list(state.excluded))) + 1).tolist())
        kind = "HC1" if read_error_kind(state.se).name == "HAC" else state.se  # a glimpse has no neighbours
        state = replace(state, excluded=excluded, stamp="", let=(), time="", unit="", se=kind)
        return Analysis(store, state, self.complete, approximate=True)


def _bytes_of_rows(model: Model) -> int:
    sample = model.sample
    if sample.streamed:
        return min(sample.size, ROWS_ON_HAND) * (BYTES_PER_ROW + 16 * len(sample.nodes))
    copies = 0 if sample.size == model.source.rows else 8 * len(sample.nodes)
    return sample.size * (BYTES_PER_ROW + copies)


def _bytes_of_groups(analysis: Analysis) -> int:
    source = analysis.source
    return 0 if source.streamed else 8 * source.rows * (len(analysis.formula.variables) + 2)


def common_rows(analyses: Sequence[Analysis]) -> list[Analysis]:
    """Each refitted on the rows that all of them use."""
    states, samples = [each.state for each in analyses], [each.model.sample for each in analyses]
    if len({state.origin for state in states}) > 1:
        raise UserError("These models are fitted to different data, so they have no rows in common.")
    filters = [each.selection.where for each in analyses]
    if len({sample.weighting for sample in samples}) > 1:
        filters += [f"{sample.weighting} != 0" for sample in samples if sample.weightless]
    filters = list(dict.fromkeys(filter(None, filters)))
    where = filters[0] if len(filters) == 1 else " & ".join(f"({text})" for text in filters)
    excluded = frozenset(row for state in states for row in state.excluded)
    stamp = max(state.stamp for state in states)
    complete = tuple(dict.fromkeys(node for sample in samples for node in sample.nodes))
    shared = tuple(dict.fromkeys(effect for each in analyses for effect in each.formula.effects))

    def narrowed(analysis: Analysis) -> Analysis:
        state = replace(analysis.state, where=where, excluded=excluded, stamp=stamp)
        state = replace(state, formula=analysis.written_out)
        # It takes the others' named columns and lags to tell which rows they can use.
        others = {name: text for other in states for name, text in other.let if not analysis.source.has(name)}
        timed = next((other for other in (state, *states) if other.time), state)
        state = replace(state, let=(*state.let, *others.items()), time=timed.time, unit=timed.unit)
        return replace(analysis, state=state, complete=complete, shared=shared)

    return [narrowed(analysis) for analysis in analyses]
