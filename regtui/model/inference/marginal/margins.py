"""Adjusted means and their differences, as in R's emmeans: factors averaged over, numbers at their mean."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from regtui.data.columns import Column, Indices, Matrix, Vector
from regtui.errors import UserError, suggestion
from regtui.formula.syntax import Node
from regtui.formula.terms import Term
from regtui.model.fits.fit import Model
from regtui.model.inference.distributions import StudentisedRange, holm, t_critical
from regtui.model.inference.estimate import Estimate
from regtui.model.inference.marginal.grid import (
    column_behind,
    columns_of,
    filled_in,
    has_levels,
    is_factor,
    landmarks,
    levels,
)
from regtui.model.inference.marginal.nesting import cell_weights, check_size, nests
from regtui.model.inference.prediction.ties import free_behind

AVERAGES = ("equal", "proportional")
ADJUSTMENTS = ("holm", "tukey")
MOST_DIFFERENCES = 20_000

Cells = dict[str, Indices]  # rows of a grid: for each column, the place of each row's value in its landmarks


@dataclass(frozen=True, eq=False)
class Margins:
    """Linear combinations of the working coefficients, one for each row of `at`."""

    estimate: Estimate
    at: Mapping[str, Column]
    rows: Matrix
    offsets: Vector  # what the formula's offsets add to each
    level: bool = False  # a value of the response, rather than a change in it

    def estimates(self) -> tuple[Vector, Vector]:
        """With their errors; NaN where the data do not determine them."""
        values, loadings = self.estimate.combine(self.rows, self.level)
        return values + self.offsets, self.estimate.errors_of(loadings)

    def table(self, level: float) -> dict[str, Vector]:
        return self.estimate.inference(*self.estimates(), level)


@dataclass(frozen=True, eq=False, kw_only=True)
class Means(Margins):
    """`at` has the factor first, then any that it is nested in, then those of `by`."""

    by: Sequence[str]
    groups: Indices  # for each row, which combination of `by` it belongs to


def factors(model: Model) -> list[str]:
    return [name for name in model.predictors if is_factor(model, name)]


def no_factor(model: Model) -> UserError:
    """Why a model has no means to take, and how to get some."""
    made = next(iter(model.layout.levels), None)
    if made is None:
        return UserError(
            "The model has no factor to take means of.", "Add one; factor(x) makes one of numbers."
        )
    return _made_in_formula(made)


def _made_in_formula(variable: Node) -> UserError:
    return UserError(
        f"Means are taken by a column, and {variable} is made in the formula.",
        f"Name it with --let {shlex.quote(f'group = {variable}')}, and write group in its place.",
    )


def means(estimate: Estimate, factor: str, by: str | Sequence[str] = (), average: str = "equal") -> Means:
    """As emmeans' `~ factor | by`. A number in `by` stands at each of its quartiles."""
    model = estimate.model
    if average not in AVERAGES:
        raise UserError(f"There is no '{average}' average.", suggestion(average, AVERAGES, "Averages"))
    name = _factor_named(model, factor)
    by = _groups_named(model, by, name)
    within = nests(model)
    nested_in = [outer for outer in _with_nests([name, *by], within) if outer != name and outer not in by]
    cells = _crossed(model, {}, [name, *nested_in, *by])
    exists = _equal_shares(model, cells, [name for name in cells if name in within], within) > 0
    cells = {name: places[exists] for name, places in cells.items()}
    groups = np.zeros(np.count_nonzero(exists), np.intp)
    for other in reversed(by):
        groups = groups * len(landmarks(model, other)) + cells[other]
    rows, offsets = _averaged(model, cells, average)
    return Means(estimate, _values(model, cells), rows, offsets, level=True, by=by, groups=groups)


def _factor_named(model: Model, text: str) -> str:
    name, _ = column_behind(model, text)
    if name in model.predictors and has_levels(model, name):
        return name
    if any(name in columns_of(model, effect) for effect in model.formula.effects):
        raise UserError(
            f"{text} is absorbed, so its levels have no standard errors.",
            "Write it before the | to compare its means.",
        )
    for variable in model.layout.levels:
        if name in variable.names and name in model.predictors:
            raise _made_in_formula(variable)
    known = factors(model)
    hint = suggestion(text, known, "Its factors") if known else no_factor(model).hint
    raise UserError(f"{text} is not a factor of this model.", hint)


def _groups_named(model: Model, by: str | Sequence[str], factor: str) -> list[str]:
    if isinstance(by, str):
        whole = column_behind(model, by)[0] in model.predictors
        by = [by] if whole else [text.strip() for text in by.split(",") if text.strip()]
    names = list(dict.fromkeys(column_behind(model, text)[0] for text in by))
    others = [name for name in model.predictors if name != factor]
    for name in names:
        if name not in others:
            hint = suggestion(name, others, "The others") if others else "Add it to the formula first."
            raise UserError(f"{name} is not another predictor of this model, to take means within.", hint)
    return names


def _with_nests(names: Iterable[str], within: Mapping[str, list[str]]) -> list[str]:
    found = list(names)
    for name in found:  # the list grows, so that the nests of nests are reached
        found += [outer for outer in within.get(name, []) if outer not in found]
    return found


def _crossed(model: Model, cells: Cells, names: Sequence[str]) -> Cells:
    """Each of the cells with each combination of the names' values. The cells change fastest."""
    size = max(map(len, cells.values()), default=1)
    counts = [len(landmarks(model, name)) for name in names]
    check_size(size * prod(counts))
    own, *added = np.unravel_index(np.arange(size * prod(counts)), [size, *counts], order="F")
    return {name: places[own] for name, places in cells.items()} | dict(zip(names, added, strict=True))


def _values(model: Model, cells: Cells) -> dict[str, Column]:
    return {name: landmarks(model, name).take(places) for name, places in cells.items()}


def _averaged(model: Model, cells: Cells, average: str) -> tuple[Matrix, Vector]:
    """The mean working row, and offset, for each cell. Only factors that share a term need be crossed."""
    within = nests(model)
    size = max(map(len, cells.values()))
    check_size(size * model.layout.width)

    def spread_over(term: Term) -> tuple[str, ...]:
        free = free_behind(model, columns_of(model, term))
        names = _with_nests((name for name in free if has_levels(model, name)), within)
        return tuple(sorted(set(names) - set(cells)))

    columns: dict[tuple[str, ...], list[int]] = {}
    for term, own in model.layout.columns.items():
        columns.setdefault(spread_over(term), []).extend(own.tolist())
    offset_names = spread_over(model.formula.offsets)

    rows, offsets = np.ones((size, model.layout.width)), np.zeros(size)  # the intercept's column stays 1
    for names in dict.fromkeys([*columns, offset_names]):
        wider = _crossed(model, cells, names)
        sharing = _equal_shares if average == "equal" else _proportional_shares
        shares = sharing(model, wider, names, within)
        used = np.flatnonzero(shares)
        new = filled_in(model, _values(model, {name: places[used] for name, places in wider.items()}))
        design, void = new.design()
        shares, groups = np.where(void, np.nan, shares[used]), used % size
        places = columns.get(names, [])
        rows[:, places] = design.group_sums(shares, groups, size)[places].T
        if names == offset_names:
            offsets += np.bincount(groups, shares * new.offsets(), size)
    return rows, offsets


def _equal_shares(
    model: Model, cells: Cells, names: Sequence[str], within: Mapping[str, list[str]]
) -> Vector:
    """Each level of each name counts alike, among the levels that its nest has."""
    shares = np.ones(max(map(len, cells.values())))
    for name in names:
        if name in within:
            axes = [name, *within[name]]
            occurs = cell_weights(model, axes) > 0
            shares *= (occurs / occurs.sum(axis=0).clip(min=1))[tuple(cells[axis] for axis in axes)]
        else:
            shares /= len(levels(model, name))
    return shares


def _proportional_shares(
    model: Model, cells: Cells, names: Sequence[str], within: Mapping[str, list[str]]
) -> Vector:
    """Each combination of the names counts by its weight in all the rows, or in those of its nest."""
    if not names:
        return np.ones(max(map(len, cells.values())))
    axes = _with_nests(names, within)
    weights = cell_weights(model, axes)
    totals = weights.sum(axis=tuple(range(len(names))), keepdims=True)
    shares: Matrix = weights / np.where(totals > 0, totals, 1)
    return shares[tuple(cells[axis] for axis in axes)]


@dataclass(frozen=True, eq=False)
class Differences:
    names: list[str]
    at: Mapping[str, Column]  # the values of `by`
    table: dict[str, Vector]
    correction: str  # "holm", "tukey" or "sidak"
    corrected: bool  # False if no family has more than one difference


def check_adjustment(adjust: str) -> None:
    if adjust not in ADJUSTMENTS:
        raise UserError(f"There is no '{adjust}' adjustment.", suggestion(adjust, ADJUSTMENTS, "Adjustments"))


def differences(found: Means, level: float, adjust: str = "holm", versus: str = "") -> Differences:
    """Each mean less each later one, or less that of `versus`. Each group of `by` is corrected by itself."""
    check_adjustment(adjust)
    compared = [column for name, column in found.at.items() if name not in found.by]
    labels = [" ".join(column.text(row) for column in compared) for row in range(len(found.rows))]
    first, second = _pairs(found, labels, versus)
    check_size(len(first) * found.rows.shape[1])
    rows, offsets = found.rows[first] - found.rows[second], found.offsets[first] - found.offsets[second]
    table = Margins(found.estimate, {}, rows, offsets).table(level)
    # Tukey's method is for all pairs. For comparisons with a control, emmeans too turns to Šidák's.
    correction = "sidak" if adjust == "tukey" and versus else adjust
    corrected = False
    for group in np.unique(found.groups[first]):
        family = np.flatnonzero((found.groups[first] == group) & ~np.isnan(table["p.value"]))
        if len(family) > 1:
            members = len({*first[family], *second[family]})
            _correct(table, family, correction, members, found.estimate.df, level)
            corrected = True
    names = [f"{labels[i]} - {labels[j]}" for i, j in zip(first, second, strict=True)]
    return Differences(
        names, {name: found.at[name].take(first) for name in found.by}, table, correction, corrected
    )


def _pairs(found: Means, labels: Sequence[str], versus: str) -> tuple[Indices, Indices]:
    """The rows of the two means in each difference."""
    factor, values = next(iter(found.at.items()))
    groups = [np.flatnonzero(found.groups == group) for group in np.unique(found.groups)]
    if not versus and sum(len(rows) * (len(rows) - 1) // 2 for rows in groups) > MOST_DIFFERENCES:
        raise UserError(
            f"The levels of {factor} make more than {MOST_DIFFERENCES:,} pairs.",
            "Compare them with one control (--versus LEVEL), or test the pairs you need with a contrast.",
        )
    pairs = [np.empty((2, 0), np.intp)]
    for rows in groups:
        if not versus:
            pairs.append(rows[np.array(np.triu_indices(len(rows), 1))])
            continue
        controls = [row for row in rows.tolist() if versus in (labels[row], values.text(row))]
        if len(controls) > 1:
            raise UserError(
                f"Several nests have a level '{versus}'.",
                f"Name one in full, such as '{labels[controls[0]]}'.",
            )
        for control in controls:
            others = rows[rows != control]
            pairs.append(np.array([others, np.full_like(others, control)]))
    if versus and len(pairs) == 1:
        hint = suggestion(versus, labels, "Its levels")
        raise UserError(f"{factor} has no level '{versus}' to compare with.", hint)
    first, second = np.hstack(pairs)
    return first, second


def _correct(
    table: dict[str, Vector], family: Indices, correction: str, members: int, df: int, level: float
) -> None:
    """Make the p-values, and but for Holm's method the intervals, hold for the whole family at once."""
    p = table["p.value"]
    if correction == "holm":
        p[family] = holm(p[family])
        return
    if correction == "tukey":
        ranges = StudentisedRange(members, df)
        p[family] = ranges.tail(np.sqrt(2) * np.abs(table["statistic"][family]))
        critical = ranges.quantile(level) / np.sqrt(2)
    else:
        with np.errstate(divide="ignore"):
            p[family] = -np.expm1(len(family) * np.log1p(-p[family]))
        critical = t_critical(level ** (1 / len(family)), df)
    margin = critical * table["std.error"][family]
    table["conf.low"][family] = table["estimate"][family] - margin
    table["conf.high"][family] = table["estimate"][family] + margin
