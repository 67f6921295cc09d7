"""The model at rows it has not seen. Transforms keep what they learned from the fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from regtui.data.columns import Categories, Column, Doubtful, Mask, Numbers, Vector
from regtui.data.text.dates import parse_date
from regtui.errors import UserError, listing, suggestion
from regtui.formula.evaluate import Scope
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Node
from regtui.formula.values import Basis, as_categories, reorder
from regtui.model.design.matrix import Design
from regtui.model.design.sample import Variable
from regtui.model.design.selection import breakage, evaluate
from regtui.model.inference.covariance import Covariance
from regtui.model.inference.distributions import t_critical
from regtui.model.solve.fit import Model

INTERVALS = ("confidence", "prediction")


@dataclass(frozen=True, eq=False)
class NewRows:
    """A row that the model cannot take is NaN, or an error if `strict`, as the user's own rows are."""

    model: Model
    columns: Mapping[str, Column]
    size: int
    strict: bool = True

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise UserError(
                f"The new rows have no value for {name}.",
                f"The model needs {listing(self.model.predictors)}.",
            )
        return conformed(name, self.columns[name], self.model.sample.column(name))

    def value(self, node: Node) -> tuple[Variable, Mask]:
        """One of the model's expressions, and the rows in which it has no value."""
        memory = dict(self.model.sample.evaluated[node].memory)
        found = evaluate(node, Scope(self.model.source.has, self.column, memory))
        if found.missing is None or found.broken is None:
            return found.value, np.zeros(self.size, dtype=bool)
        if self.strict and found.broken.any():
            raise breakage(node, found, found.broken, np.arange(self.size), advise=False)
        return found.value, found.missing | found.broken

    def design(self) -> tuple[Design, Mask]:
        """The working design, and the rows in which it means nothing."""
        layout, variables = self.model.layout, {}
        void = np.zeros(self.size, dtype=bool)
        for node in layout.variables:
            value, missing = self.value(node)
            if node in layout.levels:
                given = as_categories(value)
                value = reorder(given, layout.levels[node])
                if self.strict and (unseen := value.missing() & ~missing).any():
                    level = given.text(int(unseen.argmax()))
                    raise UserError(
                        f"The fit has not seen the level '{level}' of {node}.",
                        f"It knows {listing(value.levels, 30)}.",
                    )
                missing = value.missing()
            variables[node] = _filled(value, missing)
            void |= missing
        return layout.design(variables, self.size), void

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
        weights, _ = self.value(node)
        assert isinstance(weights, Numbers)
        if self.strict and (weights.values <= 0).any():
            raise UserError(f"A prediction interval needs a weight above zero, and {node} is not.")
        return np.where(weights.values > 0, weights.values, np.nan)


def _filled(value: Variable, missing: Mask) -> Variable:
    if not missing.any():
        return value
    if isinstance(value, Categories):
        return Categories(np.where(missing, 0, value.codes), value.levels)
    if isinstance(value, Basis):
        return Basis(tuple(Numbers(np.where(missing, 0, column.values)) for column in value.columns))
    return Numbers(np.where(missing, 0, value.values))


def conformed(name: str, new: Column, fitted: Column) -> Column:
    """A few new rows may not show their type, so they take that of the column they stand for."""
    if not isinstance(fitted, Numbers):
        return as_categories(new) if isinstance(fitted, Categories) else new
    if isinstance(new, Categories):
        values = [_number(name, level, fitted.kind) for level in new.levels]
        return Numbers(np.array([*values, np.nan])[new.codes], fitted.kind)
    if isinstance(new, Doubtful):
        raise new.error()
    if (new.kind == "date") != (fitted.kind == "date") and not new.missing().all():
        raise UserError(f"{name} holds {fitted.kind}s in the fit, but {new.kind}s in the new rows.")
    return Numbers(new.values, fitted.kind)


def _number(name: str, text: str, kind: str) -> float:
    if kind == "date":
        return parse_date(text)
    try:
        return {"true": 1.0, "false": 0.0, "na": np.nan}[text.lower()] if text.isalpha() else float(text)
    except (KeyError, ValueError):
        raise UserError(
            f"{name} needs {'TRUE or FALSE' if kind == 'logical' else 'a number'}, not '{text}'."
        ) from None


@dataclass(frozen=True, eq=False)
class Prediction:
    cov: Covariance
    rows: NewRows
    fitted: Vector
    errors: Vector
    undetermined: Mask  # rows whose value depends on an aliased coefficient

    def interval(self, kind: str, level: float) -> tuple[Vector, Vector]:
        if kind not in INTERVALS:
            raise UserError(f"There is no '{kind}' interval.", suggestion(kind, INTERVALS, "Intervals"))
        noise = self.cov.model.sigma**2 / self.rows.weights() if kind == "prediction" else 0
        margin = t_critical(level, self.cov.df) * np.sqrt(self.errors**2 + noise)
        return self.fitted - margin, self.fitted + margin


def predict(cov: Covariance, rows: NewRows) -> Prediction:
    solution = cov.model.solution
    design, void = rows.design()
    undetermined = np.zeros(rows.size, dtype=bool)
    if solution.factored.null.size:
        undetermined = ~void & ~solution.determined(design.times(solution.factored.null).T)
    blank = np.where(void | undetermined, np.nan, 0)
    fitted = design.times(solution.working) + solution.shift + blank
    return Prediction(cov, rows, fitted, cov.row_errors(design) + blank, undetermined)


def outside(rows: NewRows) -> list[tuple[str, int, str, str]]:
    """For each predictor that leaves the range of the data: its name, in how many rows, and that range."""
    found = []
    for name in rows.model.predictors:
        new, seen = rows.column(name), rows.model.sample.column(name)
        if isinstance(new, Numbers) and isinstance(seen, Numbers):
            ends = rows.model.sample.store.keep(("range", rows.model.sample.key, name), partial(_range, seen))
            if beyond := int(np.sum((new.values < ends.values[0]) | (new.values > ends.values[1]))):
                found.append((name, beyond, ends.text(0), ends.text(1)))
    return found


def _range(column: Numbers) -> Numbers:
    return Numbers(np.array([np.fmin.reduce(column.values), np.fmax.reduce(column.values)]), column.kind)


def logarithm(node: Node) -> tuple[Node, float, float] | None:
    """If `node` is log(x + offset) to some base: x, the natural log of the base, and the offset."""
    if not isinstance(node, Call) or not node.arguments:
        return None
    name, bases = canonical(node.function), {"log": np.e, "log1p": np.e, "log2": 2.0, "log10": 10.0}
    if name not in bases:
        return None
    given = [*node.arguments[1:], *(value for _, value in node.keywords)]
    base = getattr(given[0], "value", None) if given else bases[name]
    if not isinstance(base, float) or base <= 1:
        return None
    return node.arguments[0], float(np.log(base)), float(name == "log1p")
