"""The model at rows it has not seen. Transforms keep what they learned from the fit."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Column, Indices, Mask, MixedColumn, Numbers, Vector
from regtui.data.text.dates import parse_date
from regtui.errors import UserError, listing, suggestion
from regtui.formula.derived.columns import inputs
from regtui.formula.derived.layers import column_of
from regtui.formula.evaluate import Scope
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Node
from regtui.formula.terms import Term, group_label
from regtui.formula.values import as_categories, as_column, as_numbers, reorder
from regtui.model.design.expressions import Variable, breakage, evaluate
from regtui.model.design.facts import moments, tally
from regtui.model.design.layout import design_variables
from regtui.model.design.matrix import Design
from regtui.model.fits.fit import Model
from regtui.model.fits.predictor import filled
from regtui.model.inference.distributions import t_critical
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.prediction.ties import ties
from regtui.work import cached_property

INTERVALS = ("confidence", "prediction")


@dataclass(frozen=True, eq=False)
class NewRows:
    """A row that the model cannot take is NaN. If `strict`, an undefined value such as log(0) is an error."""

    model: Model
    columns: Mapping[str, Column]
    size: int
    strict: bool = True
    known: Mapping[Node, Variable] = field(default_factory=dict)  # expressions whose values are given
    first: int = 0  # the position of the first row in its file

    def column(self, name: str) -> Column:
        """As given; or for a named column that follows other predictors, made from those."""
        if name in self.columns:
            return conformed(name, self.columns[name], self.model.sample.column(name))
        if name not in ties(self.model):
            raise lacking(self.model, name)
        named = ties(self.model)[name].column
        given = Batch({each: self.column(each) for each in named.inputs(name)}, range(self.size))
        return column_of(named.node, given, named.memory())

    def value(self, node: Node) -> tuple[Variable, Mask]:
        """One of the model's expressions, and the rows in which it has no value."""
        nowhere = np.zeros(self.size, dtype=bool)
        if node in self.known:
            return self.known[node], nowhere
        memory = dict(self.model.sample.memory)
        found = evaluate(node, Scope(self.model.source.has, self.column, memory))
        if found.missing is None or found.broken is None:
            return found.value, nowhere
        if self.strict and found.broken.any():
            raise breakage(node, found, found.broken, self.first + np.arange(self.size), advise=False)
        return found.value, found.missing | found.broken

    def numbers(self, node: Node) -> Vector:
        """An expression that is one column of numbers; NaN where it has no value."""
        value, missing = self.value(node)
        return np.where(missing, np.nan, as_numbers(value).values)

    def design(self, terms: Sequence[Term] | None = None) -> tuple[Design, Mask]:
        """The working design, of all terms or of these, and the rows in which it means nothing."""
        layout, variables = self.model.layout, {}
        void = np.zeros(self.size, dtype=bool)
        formula = layout.formula if terms is None else replace(layout.formula, terms=tuple(terms))
        for node in design_variables(formula):
            value, missing = self.value(node)
            if node in layout.levels:
                value = reorder(as_categories(value, limited=False), layout.levels[node])
                missing = value.missing()
            variables[node] = filled(value, missing)
            void |= missing
        return layout.design(variables, self.size, terms=terms), void

    @cached_property
    def effects(self) -> list[Indices] | None:
        """Each row's level of each absorbed effect, or -1. None unless the rows name them all."""
        model = self.model
        if not model.absorbed or not all(name in self.columns for name in absorbed_columns(model)):
            return None
        return model.absorbed.locate(
            {node: as_column(self.value(node)[0]) for node in model.formula.absorbed}
        )

    def offsets(self, nodes: Iterable[Node] | None = None) -> Vector:
        """The sum of the formula's offsets, or of these."""
        chosen = self.model.formula.offsets if nodes is None else nodes
        return sum(map(self.numbers, chosen), np.zeros(self.size))

    def unseen(self) -> Counter[tuple[str, str]]:
        """How many rows have each (factor, level) that the fit has not seen."""
        found: Counter[tuple[str, str]] = Counter()
        for node, levels in self.model.layout.levels.items():
            given, seen = as_categories(self.value(node)[0], limited=False), set(levels)
            counts = np.bincount(given.codes[given.codes >= 0], minlength=len(given.levels))
            for level, rows in zip(given.levels, counts.tolist(), strict=True):
                if rows and level not in seen:
                    found[str(node), level] = rows
        for term, codes in zip(self.model.formula.effects, self.effects or (), strict=False):
            values = [as_column(self.value(node)[0]) for node in term]
            complete = ~np.any([value.missing() for value in values], axis=0)
            for row in np.flatnonzero(complete & (codes < 0)).tolist():
                found[group_label(term), "^".join(value.text(row) for value in values)] += 1
        return found

    def outside(self) -> Counter[str]:
        """For each number among the predictors, how many rows leave the range of the data."""
        found: Counter[str] = Counter()
        for name in self.model.predictors:
            if isinstance(new := self.column(name), Numbers):
                seen = moments(self.model.sample, name)
                found[name] = int(np.count_nonzero((new.values < seen.low) | (new.values > seen.high)))
        return +found

    def weights(self) -> Vector:
        node = self.model.sample.weighting
        if node is None:
            return np.ones(self.size)
        needed = [name for name in node.names if self.model.source.has(name) and name not in self.columns]
        if needed:
            raise UserError(
                "A prediction interval from a weighted fit needs the new row's weight.",
                f"Give {listing(needed)} too, or ask for the confidence interval.",
            )
        weights = self.numbers(node)
        if self.strict and (weights <= 0).any():
            raise UserError(f"A prediction interval needs a weight above zero, and {node} is not.")
        return np.where(weights > 0, weights, np.nan)


def lacking(model: Model, name: str) -> UserError:
    needed = listing(dict.fromkeys([*model.predictors, *absorbed_columns(model)]))
    made_from = inputs(model.source, name)
    origin = "" if made_from == [name] else f" {name} can also be made from {listing(made_from)}."
    return UserError(f"The new rows have no value for {name}.", f"The model needs {needed}.{origin}")


def absorbed_columns(model: Model) -> list[str]:
    names = dict.fromkeys(name for node in model.formula.absorbed for name in node.names)
    return list(filter(model.source.has, names))


def conformed(name: str, new: Column, fitted: Column) -> Column:
    """A few new rows may not show their type, so they take that of the column they stand for."""
    if isinstance(fitted, MixedColumn):
        return new
    if isinstance(fitted, Categories):
        return as_categories(new)
    if isinstance(new, Categories):
        values = [_number(name, level, fitted.kind) for level in new.levels]
        return Numbers(np.array([*values, np.nan])[new.codes], fitted.kind)
    numbers = new.usable() if isinstance(new, MixedColumn) else new
    if (numbers.kind == "date") != (fitted.kind == "date") and not numbers.missing().all():
        raise UserError(f"{name} holds {fitted.kind}s in the fit, but {numbers.kind}s in the new rows.")
    return replace(numbers, kind=fitted.kind)


def _number(name: str, text: str, kind: str) -> float:
    if kind == "date":
        return parse_date(text)
    try:
        return {"true": 1.0, "false": 0.0, "na": np.nan}[text.lower()] if text.isalpha() else float(text)
    except (KeyError, ValueError):
        needed = "TRUE or FALSE" if kind == "logical" else "a number"
        hint = "Give each value its own --at, as in --at x=1 --at z=2." if "=" in text else ""
        raise UserError(f"{name} needs {needed}, not '{text}'.", hint) from None


@dataclass(frozen=True, eq=False)
class Prediction:
    estimate: Estimate
    rows: NewRows
    design: Design
    fitted: Vector
    undetermined: Mask  # rows whose value depends on an aliased coefficient

    @cached_property
    def errors(self) -> Vector:
        return np.where(
            np.isnan(self.fitted), np.nan, self.estimate.row_errors(self.design, self.rows.effects)
        )

    def interval(self, kind: str, level: float) -> tuple[Vector, Vector]:
        if kind not in INTERVALS:
            raise UserError(f"There is no '{kind}' interval.", suggestion(kind, INTERVALS, "Intervals"))
        noise = self.estimate.model.sigma**2 / self.rows.weights() if kind == "prediction" else 0
        margin = t_critical(level, self.estimate.df) * np.sqrt(self.errors**2 + noise)
        return self.fitted - margin, self.fitted + margin


def predict(estimate: Estimate, rows: NewRows) -> Prediction:
    design, void = rows.design()
    fitted, undetermined = estimate.model.predictor(design, rows.effects)
    fitted = np.where(void, np.nan, fitted + rows.offsets())
    return Prediction(estimate, rows, design, fitted, undetermined & ~void)


def improbable(fitted: Vector) -> Mask:
    """Where a fitted value is one that no probability could have, beyond rounding."""
    return (fitted < -1e-9) | (fitted > 1 + 1e-9)


def models_probability(model: Model) -> bool:
    """Whether the response is only ever 0 or 1, which makes this a linear probability model."""
    if not np.isin(model.y[:100], (0, 1)).all():
        return False
    found = tally(model.sample, model.formula.response, most=2)
    if found is None:
        return False
    values = found[0].labelled_numbers() if isinstance(found[0], Categories) else found[0]
    return isinstance(values, Numbers) and sorted(values.values) == [0, 1]


def logarithm(node: Node) -> tuple[Node, float, float] | None:
    """If `node` is log(x + offset) to some base: x, the natural log of the base, and the offset."""
    if not isinstance(node, Call) or not node.arguments:
        return None
    name, bases = canonical(node.function), {"log": np.e, "log1p": np.e, "log2": 2.0, "log10": 10.0}
    if name not in bases:
        return None
    base = getattr(node.children[1], "value", None) if len(node.children) > 1 else bases[name]
    if not isinstance(base, float) or base <= 1:
        return None
    return node.arguments[0], float(np.log(base)), float(name == "log1p")


def original_units(values: Vector, log_base: float, offset: float) -> Vector:
    """The inverse of the `logarithm` with this base and offset."""
    with np.errstate(over="ignore"):
        return np.exp(values * log_base) - offset
