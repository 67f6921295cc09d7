"""Notice that the rows are repeated measurements of some unit, such as a country, that the model ignores."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Column, Indices, Numbers, Vector, as_key, numbered, union
from regtui.data.source import Source
from regtui.engine.reducers import detached
from regtui.errors import UserError
from regtui.formula.derived.columns import timeline_of
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula
from regtui.model.diagnostics.name_hints import sounds_like_a_unit
from regtui.model.diagnostics.symptoms import ALPHA
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.distributions import f_tail

FEWEST_UNITS = 12  # with fewer, the column is mostly a factor left out of the model
FEWEST_TREATED_UNITS = 4  # if named like units, and a predictor goes by them: mice, each on one diet
MOST_PREDICTORS = 4
LEAST_CORRELATION = 0.05  # between the residuals of two rows of one unit
MOST_ROWS, RUN = 40_000, 16  # longer data is looked at in runs of so many rows
MOST_COLUMNS, MOST_COLUMNS_IF_LONG = 40, 3
RESIDUAL = ""  # no column of the data has this name


class Unit(NamedTuple):
    name: str
    explains_a_predictor: bool  # one has the same value in all the rows of each unit


def repeated_unit(model: Model) -> Unit | None:
    """The unused column of identifiers within which the residuals are most alike, if they clearly are."""
    return model.remember("repeated unit", _most_alike)


def come_in_groups(model: Model) -> bool:
    """Whether the rows are known, or found, to share their errors with others."""
    return bool(model.clustering or repeated_unit(model))


def _most_alike(model: Model) -> Unit | None:
    names = _candidates(model.source, model.sample.nodes)
    if not names or model.df < FEWEST_UNITS:
        return None
    predictors = list(filter(model.source.has, model.predictors))[:MOST_PREDICTORS]
    try:
        rows = _some_rows(model, names, predictors)
    except UserError:
        return None  # a fault in a column that the model does not use is no concern of the model's
    residuals = rows.column(RESIDUAL)
    assert isinstance(residuals, Numbers)
    # Outliers are held in, so that two in one unit do not pass for likeness.
    e = residuals.values.clip(-3 * model.sigma, 3 * model.sigma)
    tests = {}
    for name in names:
        if (codes := _units(name, rows.column(name))) is not None:
            unit = Unit(name, any(_goes_by(codes, rows.column(each)) for each in predictors))
            if unit.explains_a_predictor or _number_of(codes) >= FEWEST_UNITS:
                tests[unit] = _likeness(e, codes, model.df / model.n)
    alike = {
        unit: rho for unit, (rho, p) in tests.items() if rho > LEAST_CORRELATION and p * len(tests) < ALPHA
    }
    return max(alike, key=alike.__getitem__, default=None)


def _number_of(codes: Indices) -> int:
    return len(union(codes[codes >= 0]))


def _goes_by(units: Indices, predictor: Column) -> bool:
    """Whether it varies, but within no unit."""
    assert isinstance(predictor, Numbers | Categories)
    values = (predictor.values if isinstance(predictor, Numbers) else predictor.codes)[units >= 0]
    units = units[units >= 0]
    of_unit = np.zeros(units.max() + 1)
    of_unit[units] = values
    return bool(np.array_equal(of_unit[units], values) and values.min() < values.max())


def load_with_candidates(source: Source, formula: Formula) -> None:
    """Read the model's columns along with those that `repeated_unit` will look at."""
    nodes = [formula.response, *formula.variables, *formula.absorbed]
    names = [*(name for node in nodes for name in node.names), *_candidates(source, nodes)]
    if not source.streamed and source.fits(names):
        with suppress(UserError):  # the fit meets any fault that concerns it
            source.load(names)


def declared_unit(source: Source) -> Sequence[str]:
    """The columns that --unit names."""
    timeline = timeline_of(source)
    return timeline.unit.names if timeline and timeline.unit else ()


def _candidates(source: Source, nodes: Sequence[Node]) -> list[str]:
    """Each costs a column to read. On long data, only text and names like a unit's are worth it."""
    used = {name for node in nodes for name in node.names}
    declared = declared_unit(source)
    unused = [name for name in source.names if name not in used]
    likely = [name for name in unused if name in declared]
    likely += filter(sounds_like_a_unit, unused)
    if source.rows > MOST_ROWS:
        likely += filter(source.may_be_text, unused[:MOST_COLUMNS])
        return list(dict.fromkeys(likely))[:MOST_COLUMNS_IF_LONG]
    return list(dict.fromkeys([*likely, *unused]))[:MOST_COLUMNS]


def _some_rows(model: Model, units: Sequence[str], predictors: Sequence[str]) -> Batch:
    """These columns and the residuals. For data on disk, the first rows often spare a pass."""
    names = [*units, *predictors]
    if model.sample.size <= MOST_ROWS:
        return first_rows(model, names)
    if model.sample.streamed and not _may_hide_units(rows := first_rows(model, names), units):
        return rows
    return _spread_rows(model, names)


def first_rows(model: Model, names: Sequence[str]) -> Batch:
    batches, rows = [], 0
    for batch in model.stream(partial(_start_of, names), names):
        batches.append(batch.take(slice(MOST_ROWS - rows)))
        rows += len(batches[-1])
        if rows == MOST_ROWS:
            break
    return Batch.joined(batches)


def _may_hide_units(rows: Batch, names: Sequence[str]) -> bool:
    """In a panel sorted by time, no unit comes twice in the first rows; sorted by unit, they may hold few."""
    for name in names:
        column = rows.column(name)
        assert isinstance(column, Numbers | Categories)
        codes = numbered(column)[1]
        units = len(union(codes))
        if len(codes) - units < FEWEST_UNITS or (units < FEWEST_UNITS and sounds_like_a_unit(name)):
            return True
    return False


def _spread_rows(model: Model, names: Sequence[str]) -> Batch:
    """From all over the data, in runs, which find small units that stand together."""
    every = model.source.rows // RUN
    runs = np.random.default_rng(0).choice(every, every * MOST_ROWS // model.sample.size, replace=False)
    return Batch.joined(list(model.stream(partial(_runs_of, names, np.sort(runs) * RUN), names)))


def _start_of(names: Sequence[str], rows: FittedRows) -> Batch:
    return _gathered(names, rows, np.arange(min(rows.size, MOST_ROWS)))


def _runs_of(names: Sequence[str], starts: Indices, rows: FittedRows) -> Batch:
    """The rows in use among the RUN that follow each of `starts`."""
    first, beyond = np.searchsorted(rows.rows, starts), np.searchsorted(rows.rows, starts + RUN)
    places = first[:, None] + np.arange(RUN)
    return _gathered(names, rows, places[places < beyond[:, None]])


def _gathered(names: Sequence[str], rows: FittedRows, places: Indices) -> Batch:
    columns = {name: as_key(column) for name, column in rows.used.some(names, places).columns.items()}
    return detached(Batch({**columns, RESIDUAL: Numbers(rows.weighted_residuals[places])}, rows.rows[places]))


def _units(name: str, column: Column) -> Indices | None:
    """Each row's unit, or -1; None if the column does not look like identifiers."""
    assert isinstance(column, Numbers | Categories)
    values, codes = numbered(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(values))
    units, rows = np.count_nonzero(sizes), int(sizes.sum())
    fewest = FEWEST_TREATED_UNITS if sounds_like_a_unit(name) else FEWEST_UNITS
    if units < fewest or rows - units < FEWEST_UNITS:
        return None
    if isinstance(values, Categories) or isinstance(column, Categories):
        return codes
    # Numbers may be measurements. Identifiers are whole, and named, or used, like identifiers.
    balanced = np.bincount(sizes)[2:].max() >= 0.8 * units
    numbered_in_turn = bool(np.isin(np.diff(column.values), (0, 1)).all())
    return codes if values.whole and (sounds_like_a_unit(name) or balanced or numbered_in_turn) else None


def _likeness(e: Vector, codes: Indices, free: float) -> tuple[float, float]:
    """The intraclass correlation, from a one-way ANOVA of the residuals, and its p-value.

    The fit leaves only the share `free` of the degrees of freedom to the residuals.
    """
    e, codes = e[codes >= 0], codes[codes >= 0]
    e = e - e.mean()
    sizes = np.bincount(codes)
    rows, units = len(e), int(np.count_nonzero(sizes))
    between = float(np.sum(np.bincount(codes, e) ** 2 / sizes.clip(min=1)))
    f = between / (units - 1) / (max(float(e @ e) - between, 1e-12 * between, 1e-300) / (rows - units))
    typical_size = (rows - sizes @ sizes / rows) / (units - 1)
    return (f - 1) / (f - 1 + typical_size), float(f_tail(f, free * (units - 1), free * (rows - units)))
