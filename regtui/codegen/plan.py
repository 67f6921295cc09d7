"""What a script must do for one model, in terms that suit either language."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regtui.codegen.intake import Field, some_rows
from regtui.codegen.translation import TypedRows, instance
from regtui.data.batches import Batch
from regtui.data.columns import Categories, Numbers
from regtui.data.source import Source
from regtui.errors import UserError
from regtui.formula.derived.columns import inputs, layers, timeline_of
from regtui.formula.derived.layers import Lagged, Named
from regtui.formula.derived.shifts import Shift, shift_named, shift_parts
from regtui.formula.derived.timeline import Timeline
from regtui.formula.evaluate import Memory
from regtui.formula.functions.numeric import as_numeric
from regtui.formula.learning import counts_in, learners
from regtui.formula.naming import expression_in
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Call, Chain, Node, Number, String
from regtui.formula.terms import Term
from regtui.session.analysis import Analysis
from regtui.work import cached_property

# Programs that form (X′X)⁻¹ lose twice as many digits as the condition number has.
DELICATE = 1e4
OVERLAP = (
    "The effects overlap, so they use fewer degrees of freedom than they seem to. Count them as regtui does."
)


class Clock(NamedTuple):
    """Expressions for each row's period, in whole steps, and for its unit."""

    period: Node
    unit: Node | None

    @property
    def names(self) -> list[str]:
        return [name for node in self if node for name in node.names]


class Derivation(NamedTuple):
    """A column that the script adds: `node` itself, or with a `shift`, its value in another period."""

    name: str
    node: Node
    source: Source  # the data as it stands just before
    memory: Memory
    shift: Shift | None = None
    clock: Clock | None = None


@dataclass(frozen=True, eq=False)
class ScriptPlan:
    analysis: Analysis
    title: str = ""
    group: Node | None = None  # with --each, the test for this group's rows

    def __post_init__(self) -> None:
        if not self.analysis.estimate.kept.any():
            raise UserError("This model estimates no coefficient, so there is nothing to repeat.")
        estimate = self.analysis.estimate
        if np.isnan(estimate.errors[estimate.kept]).any():
            raise UserError(
                "Some of this model's standard errors do not exist, and a script would print rounding noise.",
                "Choose other errors with --se, or fit fewer terms.",
            )
        if self.small_sample_factor and self.analysis.model.kind.name in ("HC2", "HC3"):
            raise UserError(
                "These effects overlap, and then fixest's leverage is not exact.", "Use HC1, or cluster."
            )
        learning = [step.node for step in self.derivations if not step.shift]
        if self.counts and learners([*learning, *filter(None, [self.where])]):
            raise UserError(
                "A script cannot repeat a filter or a named column that learns from counted rows.",
                "Write the number that it learns in its place.",
            )

    @property
    def source(self) -> Source:
        return self.analysis.source

    @property
    def base(self) -> Source:
        """The data as it was read."""
        return next((layer.below for layer in layers(self.source)), self.source)

    @cached_property
    def where(self) -> Node | None:
        text = self.analysis.selection.where
        return parse_expression(text) if text else None

    @property
    def counts(self) -> Node | None:
        return self.analysis.selection.counting

    @property
    def clusters(self) -> tuple[Term, ...]:
        return self.analysis.model.clustering

    @cached_property
    def also_needed(self) -> list[Node]:
        """What a row must have a value for, though the fit itself does not ask for it."""
        model = self.analysis.model
        own = {
            model.formula.response,
            *model.formula.variables,
            *model.formula.absorbed,
            model.sample.weighting,
        }
        return [node for node in model.sample.nodes if node not in own and model.sample.gaps.get(node)]

    @cached_property
    def clock(self) -> Clock | None:
        """For Newey–West errors."""
        timeline = timeline_of(self.source) if self.analysis.model.kind.name == "HAC" else None
        return _clock(timeline) if timeline else None

    @cached_property
    def names(self) -> list[str]:
        """The columns that the filter and the model use."""
        nodes = [*self.analysis.model.sample.nodes, *filter(None, [self.where, self.group])]
        used = [name for node in nodes for name in node.names] + (self.clock.names if self.clock else [])
        return [name for name in dict.fromkeys(used) if self.source.has(name)]

    @property
    def names_read(self) -> list[str]:
        return [raw for name in self.names for raw in inputs(self.source, name)]

    @cached_property
    def derivations(self) -> list[Derivation]:
        """In the order in which they must be made. They are found from the last back."""
        steps: list[Derivation] = []
        needed = set(self.names)
        for layer in reversed(layers(self.source)):
            # A lag's name holds those of the lags inside it, so the longest comes last.
            while name := max(filter(layer.makes, sorted(needed)), key=len, default=None):
                step = _derivation(layer, name)
                steps.append(step)
                needed.remove(name)
                needed |= {*step.node.names, *(step.clock.names if step.clock else ())}
                if isinstance(layer, Named):
                    break
        return steps[::-1]

    def rows_for(self, step: Derivation, fields: dict[str, Field]) -> TypedRows:
        names = [*step.node.names, *(step.clock.names if step.clock else ())]
        return TypedRows(*some_rows(step.source, names), _as_read(step.source, fields), step.memory)

    def all_rows(self, fields: dict[str, Field]) -> TypedRows:
        """Before the filter."""
        memory = self.analysis.selection.memory
        return TypedRows(*some_rows(self.source, self.names), _as_read(self.source, fields), memory)

    def selected_rows(self, fields: dict[str, Field]) -> TypedRows:
        every, model = self.all_rows(fields), self.analysis.model
        selection = model.sample.selection
        if complete := every.complete and selection.whole:
            batch = every.batch.take(selection.positions)
        else:
            batch = Batch({name: selection.column(name) for name in self.names}, selection.positions)
        counts = counts_in(self.counts, batch) if self.counts else None
        return replace(every, batch=batch, complete=complete, memory=model.sample.memory, counts=counts)

    @property
    def small_sample_factor(self) -> str:
        """What multiplies the variances, if the effects overlap in a way that fixest does not count."""
        model, estimate = self.analysis.model, self.analysis.estimate
        levels = model.absorbed.levels if model.absorbed else []
        if not model.absorbed or model.absorbed.rank == sum(levels) - (len(levels) - 1):
            return ""
        if model.kind.name in ("classical", "cluster"):
            return f"({model.n} - 1) / ({model.n} - {estimate.parameters})"
        return f"{model.n} / ({model.n} - {estimate.parameters})" if model.kind.name == "HC1" else "1"

    @property
    def aliased(self) -> list[int]:
        return np.flatnonzero(~self.analysis.estimate.kept).tolist()

    @cached_property
    def collinearity(self) -> float:
        """About the condition number of the design, once each column has length 1 but is not centred."""
        lengths, nearness = self.analysis.estimate.column_sizes
        return float((lengths * nearness).max(initial=1))

    @property
    def condition(self) -> float:
        """About the condition number of the design as it stands."""
        lengths, nearness = self.analysis.estimate.column_sizes
        return float(lengths.max(initial=0) * nearness.max(initial=0))

    @property
    def has_large_numbers(self) -> bool:
        model = self.analysis.model
        return bool(max(self.analysis.estimate.column_sizes[0].max(), abs(model.mean), model.sigma) > 1e7)

    @property
    def has_small_numbers(self) -> bool:
        """Whether fixest, whose tolerance is absolute, might take a column for collinear."""
        return bool(self.analysis.estimate.column_sizes[1].max() > 1e3)


def plans_for(analysis: Analysis, title: str) -> list[ScriptPlan]:
    """One, or with --each, one for each group that can be fitted."""
    if not analysis.state.each.strip():
        return [ScriptPlan(analysis, title)]
    node, plans = expression_in(analysis.state.each, analysis.source), []
    for level, group in analysis.groups:
        if not isinstance(group, UserError):
            test = Chain((Call("factor", (node,)), String(level)), ("==",))
            plans.append(ScriptPlan(group, f"{title} {node}: {level}".strip(), test))
    if not plans:
        raise next(group for _, group in analysis.groups if isinstance(group, UserError))
    return plans


def _derivation(layer: Source, name: str) -> Derivation:
    if isinstance(layer, Named):
        return Derivation(name, layer.node, layer.below, layer.memory())
    call = shift_named(name)
    assert call is not None and isinstance(layer, Lagged)
    shift = shift_parts(call)
    return Derivation(name, shift.x, layer, {}, shift, _clock(layer.timeline))


def _clock(timeline: Timeline) -> Clock:
    time, step = timeline.time, timeline.stride
    if isinstance(timeline.times, Categories) and as_numeric(timeline.times).missing().all():
        raise UserError(
            f"A script cannot count the periods in {time}, which is text.",
            "Name a column of numbers with --let, and give that as --time.",
        )
    measure = instance(step.measure, t=time)
    times = timeline.times
    whole = isinstance(times, Numbers) and (np.nan_to_num(times.values) % 1 == 0).all()
    if whole and step.size == 1:
        return Clock(measure, timeline.unit)
    return Clock(
        instance("floor((x - min(x)) / size + 0.5)", x=measure, size=Number(step.size)), timeline.unit
    )


def _as_read(source: Source, fields: dict[str, Field]) -> dict[str, Field]:
    made = {layer.column_name for layer in layers(source) if isinstance(layer, Named)}
    return {name: field for name, field in fields.items() if name not in made}
