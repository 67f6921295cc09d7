"""The model at values that the user gives."""

from math import prod

import numpy as np

from regtui.data.columns import Categories, Column, Matrix, Vector
from regtui.errors import UserError, listing, suggestion
from regtui.figures import count
from regtui.model.inference.grid import grid
from regtui.model.inference.predict import NewRows, Prediction, conformed, logarithm, outside, predict
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.charts.plotting import cell
from regtui.views.registry import Options
from regtui.views.tables.broom import beside_data, footer, percent

MOST_COMBINATIONS = 1_000_000


def inputs(analysis: Analysis) -> list[str]:
    """The columns that a prediction may be given: the predictors, and those behind the weights."""
    weighting = analysis.model.sample.weighting
    behind = filter(analysis.source.has, weighting.names) if weighting else ()
    return list(dict.fromkeys([*analysis.model.predictors, *behind]))


def given_values(analysis: Analysis, at: tuple[tuple[str, str], ...]) -> dict[str, Column]:
    """A name given several times takes each of its values."""
    texts: dict[str, list[str]] = {}
    for name, text in at:
        if name not in inputs(analysis):
            raise UserError(
                f"{name} is not a predictor of this model.", suggestion(name, inputs(analysis), "Predictors")
            )
        texts.setdefault(name, []).append(text)
    sample, values = analysis.model.sample, {}
    for name, given in texts.items():
        distinct = list(dict.fromkeys(given))
        values[name] = conformed(name, Categories(np.arange(len(distinct)), distinct), sample.column(name))
    if prod(map(len, values.values())) > MOST_COMBINATIONS:
        raise UserError(f"These values make more than {MOST_COMBINATIONS:,} combinations.", "Give fewer.")
    return values


def cautions(found: Prediction) -> list[Block]:
    one = found.rows.size == 1
    texts = []
    for name, rows, low, high in outside(found.rows):
        where = "" if one else f" in {count(rows, 'row')}"
        texts.append(f"{name} is outside the data ({low} to {high}){where}: an extrapolation.")
    if undetermined := int(found.undetermined.sum()):
        where = "this prediction" if one else f"the prediction in {count(undetermined, 'row')}"
        texts.append(f"The data cannot determine {where}: it depends on an aliased coefficient.")
    return [Prose(text, "warning", tight=i > 0) for i, text in enumerate(texts)]


def predictions(analysis: Analysis, options: Options) -> list[Block]:
    model, remarks = analysis.model, []
    if options.new is not None:
        options.new.load(options.new.names)
        rows = NewRows(
            model, {name: options.new.column(name) for name in options.new.names}, options.new.rows
        )
    else:
        given = given_values(analysis, options.at)
        rows = grid(model, given, strict=True)
        held = [f"{name} = {cell(rows.columns[name], 0)}" for name in model.predictors if name not in given]
        remarks += [f"Held at typical values: {listing(held, 6)}."] * bool(held)
    interval = options.interval or "confidence"
    found = predict(analysis.cov, rows)
    lower, upper = found.interval(interval, analysis.state.level)
    columns: dict[str, Cells] = {
        ".fitted": found.fitted,
        ".se.fit": found.errors,
        ".lower": lower,
        ".upper": upper,
    }
    meaning = "for the mean" if interval == "confidence" else "for one new row"
    remarks.append(f"{percent(analysis)} {interval} interval, {meaning}.")
    if log := logarithm(model.formula.response):
        for name, values in ((".median", found.fitted), (".median.lower", lower), (".median.upper", upper)):
            columns[name] = original_units(values, log[1], log[2])
        remarks.append(f".median is in the units of {log[0]}: its median, not its mean.")
    table = Table(beside_data(dict(rows.columns), columns), footer=[" ".join([*remarks, *footer(analysis)])])
    return [table, *cautions(found)]


def original_units(values: Vector, log_base: float, offset: float) -> Vector:
    with np.errstate(over="ignore"):
        return np.exp(values * log_base) - offset


def one_prediction(analysis: Analysis, options: Options) -> list[Block]:
    """Both intervals at one point, for the Predict tab."""
    model, level = analysis.model, analysis.state.level
    found = predict(analysis.cov, grid(model, given_values(analysis, options.at), strict=True))
    names, bounds, advice = ["mean"], [found.interval("confidence", level)], []
    try:
        bounds.append(found.interval("prediction", level))
        names.append("one new row")
    except UserError as error:
        advice.append(Prose(error.message, "note", tight=True))
    values = np.array([[found.fitted[0], lower[0], upper[0]] for lower, upper in bounds])
    tables = [_intervals(str(model.formula.response), names, values, percent(analysis))]
    if log := logarithm(model.formula.response):
        original = original_units(values, log[1], log[2])
        tables.append(_intervals(str(log[0]), ["median", *names[1:]], original, percent(analysis)))
    warnings = [Prose(block.text, "warning", True) for block in cautions(found) if isinstance(block, Prose)]
    return [*tables, *warnings, *advice]


def _intervals(response: str, names: list[str], values: Matrix, level: str) -> Table:
    columns: dict[str, Cells] = {
        "for": names,
        **dict(zip((".fitted", ".lower", ".upper"), values.T, strict=True)),
    }
    return Table(columns, headers=dict(zip(columns, (response, "fit", f"{level} from", "to"), strict=True)))
