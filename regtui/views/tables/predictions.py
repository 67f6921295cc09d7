"""The model at values that the user gives, or at each row of a file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import prod

import numpy as np

from regtui.data.columns import Categories, Column, Matrix, Numbers
from regtui.data.source import Source, source_of
from regtui.errors import UserError, listing, suggestion
from regtui.figures import count
from regtui.formula.derived import columns as derived
from regtui.formula.naming import column_named
from regtui.model.design.facts import moments
from regtui.model.inference.marginal.grid import crossed, filled_in, grid, numbers
from regtui.model.inference.prediction.predict import (
    Prediction,
    absorbed_columns,
    conformed,
    improbable,
    lacking,
    logarithm,
    models_probability,
    original_units,
    predict,
)
from regtui.model.inference.prediction.scoring import Doubts, Scoring
from regtui.model.inference.prediction.ties import free_predictors
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Columns, Prose, Table, streamed
from regtui.views.naming import value_text, variable_name
from regtui.views.registry import Options
from regtui.views.tables.broom import EFFECTS_AT_MEAN, beside_data, footer, percent

MOST_COMBINATIONS = 1_000_000
UNSEEN = ("error", "missing")


def inputs(analysis: Analysis) -> list[str]:
    """The columns that a prediction may be given: the free predictors, and those behind the weights."""
    weighting = analysis.model.sample.weighting
    behind = filter(analysis.source.has, weighting.names) if weighting else ()
    return list(dict.fromkeys([*free_predictors(analysis.model), *behind]))


def given_values(analysis: Analysis, at: tuple[tuple[str, str], ...]) -> dict[str, Column]:
    """A name given several times takes each of its values."""
    model, texts = analysis.model, defaultdict[str, list[str]](list)
    known = [*model.predictors, *inputs(analysis), *absorbed_columns(model)]
    known += [raw for name in known for raw in derived.inputs(model.source, name) if raw != name]
    for typed, text in at:
        name = column_named(typed, model.source)
        if name not in known:
            raise UserError(
                f"{name} is not a predictor of this model.", suggestion(name, known, "Predictors")
            )
        texts[name].append(text)
    values = {}
    for name, given in texts.items():
        distinct = list(dict.fromkeys(given))
        values[name] = conformed(
            name, Categories(np.arange(len(distinct)), distinct), model.sample.column(name)
        )
    if prod(map(len, values.values())) > MOST_COMBINATIONS:
        raise UserError(f"These values make more than {MOST_COMBINATIONS:,} combinations.", "Give fewer.")
    return values


def _given_rows(analysis: Analysis, at: tuple[tuple[str, str], ...]) -> dict[str, Column]:
    """Every combination of the given values, and the named columns that can be made from them."""
    model, columns = analysis.model, crossed(given_values(analysis, at))
    if columns and analysis.state.let:
        made = derived.like(model.source, source_of(columns, model.source.origin, "the new rows"))
        for name, _ in analysis.state.let:
            if name in model.predictors and made.has(name):
                columns[name] = made.column(name)
    # What is given must be used: a named column needs all its inputs, and effects stand or fall together.
    spare = set(columns).difference(model.predictors, inputs(analysis))
    for name in [*model.predictors, *absorbed_columns(model)]:
        wanted = derived.inputs(model.source, name) if name in model.predictors else absorbed_columns(model)
        if name not in columns and spare.intersection(wanted):
            raise lacking(model, name)
    return columns


def predictions(analysis: Analysis, options: Options) -> list[Block]:
    if options.unseen not in UNSEEN:
        raise UserError(
            f"unseen cannot be '{options.unseen}'.", suggestion(options.unseen, UNSEEN, "Choices")
        )
    if options.new is not None:
        return _scored_file(analysis, options.new, options)
    given = _given_rows(analysis, options.at)
    found = predict(analysis.estimate, filled_in(analysis.model, given, strict=True))
    held = [
        f"{name} = {value_text(values, 0)}"
        for name, values in found.rows.columns.items()
        if name not in given
    ]
    remarks = [f"Held at typical values: {listing(held, 6)}."] if held else []
    if _effects_at_mean(analysis, found):
        remarks.append(EFFECTS_AT_MEAN)
    cautions = _cautions(analysis, Doubts.of(found), options)
    columns = _columns(analysis, found.rows.columns, found, options)
    return [Table(columns, footer=_footer(analysis, options, remarks)), *cautions]


def _effects_at_mean(analysis: Analysis, found: Prediction) -> bool:
    return bool(analysis.formula.effects) and found.rows.effects is None


def _scored_file(analysis: Analysis, new: Source, options: Options) -> list[Block]:
    scoring = Scoring(analysis.estimate, new)
    # The whole file is checked first, so that an error never follows half a table.
    cautions = _cautions(analysis, scoring.doubts(weighted=options.interval == "prediction"), options)

    def batches() -> Iterator[Columns]:
        for data, found in scoring.batches():
            yield _columns(analysis, data, found, options)

    return [streamed(batches, footer=_footer(analysis, options, [])), *cautions]


def _columns(analysis: Analysis, data: Mapping[str, Column], found: Prediction, options: Options) -> Columns:
    lower, upper = found.interval(options.interval or "confidence", analysis.state.level)
    columns: dict[str, Cells] = {
        ".fitted": found.fitted,
        ".se.fit": found.errors,
        ".lower": lower,
        ".upper": upper,
    }
    if log := logarithm(analysis.formula.response):
        for name, values in ((".median", found.fitted), (".median.lower", lower), (".median.upper", upper)):
            columns[name] = original_units(values, log[1], log[2])
    if models_probability(analysis.model):
        columns[".outside"] = Numbers(
            np.where(np.isnan(found.fitted), np.nan, improbable(found.fitted)), "logical"
        )
    return beside_data(dict(data), columns)


def _footer(analysis: Analysis, options: Options, remarks: list[str]) -> list[str]:
    if options.interval == "prediction":
        remarks = [*remarks, f"{percent(analysis)} prediction interval, for one new row."]
    else:
        remarks = [*remarks, f"{percent(analysis)} confidence interval, for the mean."]
    if log := logarithm(analysis.formula.response):
        remarks.append(f".median is in the units of {log[0]}: its median, not its mean.")
    if models_probability(analysis.model):
        remarks.append(".outside marks a probability below 0 or above 1.")
    return [" ".join([*remarks, *footer(analysis)])]


def _cautions(analysis: Analysis, doubts: Doubts, options: Options, tight: bool = False) -> list[Block]:
    model = analysis.model
    if doubts.unseen and options.unseen == "error":
        raise doubts.refusal(model, from_file=options.new is not None)

    def where(rows: int) -> str:
        return "" if doubts.rows == 1 else f" in {count(rows, 'row')}"

    texts = []
    if doubts.unseen:
        texts.append(
            f"There is no prediction for a level that the fit has not seen: {doubts.unseen_levels()}."
        )
    for name, rows in doubts.outside.items():
        seen = moments(model.sample, name)
        ends = Numbers(np.array([seen.low, seen.high]), numbers(model, name).kind)
        low, high = value_text(ends, 0), value_text(ends, 1)
        texts.append(f"{name} is outside the data ({low} to {high}){where(rows)}: an extrapolation.")
    if doubts.undetermined:
        texts.append(
            f"The data cannot determine the prediction{where(doubts.undetermined)}: "
            "it depends on an aliased coefficient."
        )
    if doubts.errorless:
        texts.append(
            "An absorbed level has a standard error only with classical errors, and where there is leverage."
        )
    if doubts.improbable:
        texts.append(
            f"The prediction is outside 0 to 1{where(doubts.improbable)}, so it cannot be a probability."
        )
    return [Prose(text, "warning", tight=tight or i > 0) for i, text in enumerate(texts)]


def one_prediction(analysis: Analysis, options: Options) -> list[Block]:
    """Both intervals at one point, for the Predict tab."""
    model, level = analysis.model, analysis.state.level
    found = predict(analysis.estimate, grid(model, given_values(analysis, options.at), strict=True))
    cautions = _cautions(analysis, Doubts.of(found), options, tight=True)
    if _effects_at_mean(analysis, found):
        cautions.append(Prose(EFFECTS_AT_MEAN, "note", tight=True))
    names, bounds = ["mean"], [found.interval("confidence", level)]
    try:
        bounds.append(found.interval("prediction", level))
        names.append("one new row")
    except UserError as error:
        cautions.append(Prose(error.message, "note", tight=True))
    values = np.array([[found.fitted[0], lower[0], upper[0]] for lower, upper in bounds])
    tables = [_intervals(variable_name(analysis, model.formula.response), names, values, percent(analysis))]
    if log := logarithm(model.formula.response):
        original = original_units(values, log[1], log[2])
        tables.append(
            _intervals(variable_name(analysis, log[0]), ["median", *names[1:]], original, percent(analysis))
        )
    return [*tables, *cautions]


def _intervals(response: str, names: list[str], values: Matrix, level: str) -> Table:
    fitted, lower, upper = values.T
    return Table(
        {"for": names, ".fitted": fitted, ".lower": lower, ".upper": upper},
        headers={"for": response, ".fitted": "fit", ".lower": f"{level} from", ".upper": "to"},
    )
