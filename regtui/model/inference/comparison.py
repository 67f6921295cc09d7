"""One model against another, and only like with like."""

from typing import Any, NamedTuple

import numpy as np

from regtui.data.columns import Categories, Matrix, Vector
from regtui.engine.reducers import priority
from regtui.errors import UserError
from regtui.formula.derived.columns import layers
from regtui.formula.edits import absorbed, is_absorbed, is_used, toggled
from regtui.formula.terms import Formula, Term
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.distributions import f_tail
from regtui.model.inference.estimate import Estimate

MOST_COLUMNS_TRIED = 4_000
MOST_PRODUCTS_TRIED = 10**9  # rows × dummies², which takes about a tenth of a second


class Nested(NamedTuple):
    statistic: float
    df: int
    p_value: float


def mismatch(a: Model, b: Model) -> str:
    """What keeps the two likelihoods from being compared; empty if nothing does."""
    if a.formula.response != b.formula.response:
        return "responses"
    if a.source is b.source and a.sample.key == b.sample.key:
        return ""
    same_data = a.sample.store.source is b.sample.store.source
    if not a.same_rows(b):
        return "rows" if same_data else "data"
    responses, weights, counts = a.remember("checksums", _checksums) != b.remember("checksums", _checksums)
    if responses:
        return "responses" if same_data else "data"
    return "weights" if weights or counts else ""


def _checksums(model: Model) -> Any:
    return model.reduce(_batch_checksums)


def _batch_checksums(rows: FittedRows) -> Any:
    """Of the response, the weights and the counts: each value's bits times an odd number for its row."""
    ones, odd = np.ones(rows.size), priority(rows.rows) | np.uint64(1)
    columns = (ones if values is None else values + 0.0 for values in (rows.y, rows.weights, rows.counts))
    # Round numbers end in zero bits, which would leave little of the product, so the bytes are reversed.
    return np.array([values.view(np.uint64).byteswap() @ odd for values in columns])


def aic_gain(name: str, model: Model) -> float:
    """AIC with the column less AIC without it: below zero it helps, whether it is in the model or out."""
    formula = model.formula
    if is_used(formula, name):
        return -aic_change(model, toggled(formula, name))
    if is_absorbed(formula, name):
        return -aic_change(model, absorbed(formula, name))
    if _is_quicker_absorbed(name, model):
        return aic_change(model, absorbed(formula, name))
    return aic_change(model, toggled(formula, name))


def _is_quicker_absorbed(name: str, model: Model) -> bool:
    """Beside absorbed effects, every dummy is written out. Absorbing the factor too gives the same AIC."""
    if not model.formula.effects:
        return False
    column = model.sample.selection.first_column(name)
    levels = len(column.levels) if isinstance(column, Categories) else 0
    return levels <= MOST_COLUMNS_TRIED and model.n * levels**2 > MOST_PRODUCTS_TRIED


def aic_change(model: Model, formula: Formula) -> float:
    """How AIC would move under another formula; NaN if that changes the rows, fails or fits perfectly."""
    try:
        other = model.refit(formula)
        too_wide = other.layout.width > max(MOST_COLUMNS_TRIED, model.layout.width)
        has_label = any(len(levels) == other.n for levels in other.layout.levels.values())
        if other.sample.key != model.sample.key or too_wide or has_label or other.perfect or model.perfect:
            return np.nan
        return other.information() - model.information()
    except UserError:
        return np.nan


def nested_test(small: Model, fit: Estimate) -> Nested | None:
    """The F test of `small` against a larger fit to the same rows; None unless it is nested.

    Nesting is judged from the columns, not the terms, so `x` is found within `poly(x, 2)` and `factor(x)`.
    """
    large = fit.model
    if small.rank >= large.rank or set(small.formula.offsets) != set(large.formula.offsets):
        return None
    if set(small.formula.effects) != set(large.formula.effects):
        return _by_residuals(small, large)
    extra = _extra_terms(small, large)
    restriction = _beyond(small, large) if extra is None else fit.restriction(extra)
    if restriction is None:
        return None
    statistic, p = fit.f_test(*restriction)
    return Nested(statistic, len(restriction[0]), p)


def _by_residuals(small: Model, large: Model) -> Nested | None:
    """Absorbed effects have no covariance, so only the classical test can be made."""
    own, others = ({*model.formula.terms, *model.formula.effects} for model in (small, large))
    # Named columns may give one name two meanings.
    names_may_differ = small.source is not large.source and (layers(small.source) or layers(large.source))
    if large.kind.robust or names_may_differ or not own <= others or not large.has_constant:
        return None
    df = large.rank - small.rank
    f = max(0.0, small.rss - large.rss) / df / large.sigma**2 if large.sigma > 0 else np.nan
    return Nested(f, df, float(f_tail(f, df, large.df)))


def _extra_terms(small: Model, large: Model) -> list[Term] | None:
    """What `large` adds, if it has the very columns of `small`. That spares a pass over the rows."""
    inner, outer = small.layout.choices, large.layout.choices
    same_values = small.source is large.source and small.sample.selection.key == large.sample.selection.key
    if same_values and small.layout.intercept == large.layout.intercept and inner.items() <= outer.items():
        return [term for term in outer if term not in inner]
    return None


def _beyond(small: Model, large: Model) -> tuple[Vector, Matrix] | None:
    """The estimates and loadings of all that `large` spans and `small` does not; None if it lacks any."""
    inner, outer = small.solution, large.solution
    products = large.overlap(small)  # with each column of `small`, and then with a column of ones
    # Each orthonormal column of `small` in the basis of `large`. If it lies within, its length stays 1.
    within = outer.root.transposed(inner.root.transposed(products[:-1]).T)
    slack = 1e-10 + 1e-14 * inner.factored.condition * outer.factored.condition
    if (np.abs(1 - np.sum(within**2, axis=0)) > slack).any():
        return None
    beyond = np.linalg.qr(within, mode="complete").Q[:, inner.rank :].T
    effects = outer.factored.effects
    if small.layout.unit is None:  # then the constant taken off the response is part of what is tested
        effects = effects + outer.shift * outer.root.transposed(products[-1])
    return beyond @ effects, beyond
