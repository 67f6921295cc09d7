"""The error on rows held out, and stepwise selection."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regtui.errors import UserError
from regtui.figures import count, figure
from regtui.formula.syntax import Call, Name
from regtui.formula.terms import label
from regtui.formula.values import Basis
from regtui.model.diagnostics.notes import SELECTED
from regtui.model.diagnostics.related.neighbours import alike_in_time
from regtui.model.diagnostics.related.units import repeated_unit
from regtui.model.fits.fit import Model
from regtui.model.inference.validation.accuracy import (
    Accuracy,
    HeldOut,
    cross_validate,
    in_sample,
    leave_one_out,
    on_new_rows,
)
from regtui.model.inference.validation.folds import Plan, plan_folds
from regtui.model.inference.validation.stepwise import Selected, select
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.naming import variable_name
from regtui.views.registry import Options
from regtui.views.tables.broom import footer


def _criterion(state: State) -> str:
    """The criterion that chose this formula; nothing if a person did."""
    return state.stepped[0] if state.stepped and state.stepped[2] == state.formula else ""


def _before_selection(analysis: Analysis) -> Analysis:
    state = analysis.state
    if state.stepped is None or not _criterion(state):
        return analysis
    return analysis.with_state(replace(state, formula=state.stepped[1], stepped=None))


def _selection(analysis: Analysis, criterion: str) -> Selected:
    if analysis.state.each:
        raise UserError("Selection works on one model, not on one for each group.", "Leave out --each.")
    return analysis.model.remember(("selected", criterion), lambda model: select(model, criterion))


def selected(analysis: Analysis, criterion: str = "AIC") -> State:
    """The State that selection leaves. It keeps to the rows that were complete for the whole formula."""
    whole, criterion = _before_selection(analysis), criterion.upper()
    chosen = _selection(whole, criterion).model.formula
    state = replace(whole.state, formula=str(chosen), stepped=(criterion, str(whole.formula), str(chosen)))
    if whole.with_state(state).model.n == whole.model.n:
        return state
    for node in whole.model.sample.gaps:
        if node in whole.formula.variables and node not in chosen.variables:
            is_curve = isinstance(whole.model.layout.variables[node], Basis)
            state = state.with_option("where", f"!{Call('is.na', (node.children[0] if is_curve else node,))}")
    return state


def _folded(analysis: Analysis, plan: Plan, criterion: str) -> HeldOut:
    """With a criterion, the selection is repeated inside each fold."""
    model = _before_selection(analysis).model
    choose = (lambda trained: select(trained, criterion).model) if criterion else None
    return model.remember(
        ("held out", plan.description, criterion), lambda _: cross_validate(model, plan, choose)
    )


def _rows_stand_alone(analysis: Analysis) -> bool:
    """Whether to leave out one row, and keep the formula, is a fair test."""
    return not (analysis.model.kind.cluster or analysis.state.time or _criterion(analysis.state))


def held_out_error(analysis: Analysis) -> float:
    """One figure to compare models by: the RMSE of leave-one-out, or of ten folds where that is unfair."""
    try:
        if _rows_stand_alone(analysis):
            accuracy = analysis.model.remember("leave one out", leave_one_out)
        else:
            plan = plan_folds(analysis.model, Options.folds)
            accuracy = _folded(analysis, plan, _criterion(analysis.state)).accuracy
    except UserError:
        return np.nan
    # A model must not look better for having no prediction in its hardest rows.
    return accuracy.rmse if accuracy.missed <= 0.05 * accuracy.rows else np.nan


def validate(analysis: Analysis, options: Options) -> list[Block]:
    model, criterion = analysis.model, _criterion(analysis.state)
    plan = plan_folds(model, options.folds)
    found = {"fitted": in_sample(model)}
    if _rows_stand_alone(analysis) and model.has_leverage:
        found["leave-one-out"] = model.remember("leave one out", leave_one_out)
    held_out = _folded(analysis, plan, criterion)
    found["folds"] = held_out.accuracy
    remarks = list(_plan_remarks(plan, held_out, criterion))
    warnings = list(_fold_warnings(analysis, held_out))
    if _rows_stand_alone(analysis) and str(options.folds).isdigit():
        warnings += _relatives(model)
    if options.new is not None:
        found["new"] = on_new_rows(analysis.estimate, options.new)
    reasons = {"leave-one-out": "leverage is 1", "new": "a value is missing, or a level is new"}
    for method, reason in reasons.items():
        if method in found and found[method].missed:
            warnings.append(
                f"{method}: no prediction in {count(found[method].missed, 'row')}, where {reason}."
            )
    if analysis.state.weights:
        remarks.append("Errors are averaged with the rows' weights.")
    title = f"Error of prediction, in the units of {variable_name(analysis, model.formula.response)}"
    return [_accuracy_table(analysis, "method", found, title, remarks), *_warnings(warnings)]


def _accuracy_table(
    analysis: Analysis, key: str, found: dict[str, Accuracy], title: str, remarks: list[str]
) -> Table:
    columns: dict[str, Cells] = {
        key: list(found),
        "nobs": np.array([each.rows for each in found.values()]),
        "rmse": np.array([each.rmse for each in found.values()]),
        "mae": np.array([each.mae for each in found.values()]),
        "r.squared": np.array([each.r_squared for each in found.values()]),
    }
    return Table(columns, title, [" ".join([*remarks, *footer(analysis, errors=False)])])


def _plan_remarks(plan: Plan, held_out: HeldOut, criterion: str) -> Iterator[str]:
    yield plan.description
    if held_out.only_trained:
        yield f"The first, of {count(held_out.only_trained, 'row')}, is only learned from."
    if criterion:
        yield f"The selection by {criterion} is repeated inside each fold."


def _fold_warnings(analysis: Analysis, held_out: HeldOut) -> Iterator[str]:
    if failures := held_out.failures:
        yield f"Without {count(len(failures), 'fold')} the model could not be fitted: {failures[0].message}"
    if missed := held_out.accuracy.missed:
        reason = "" if failures else ", whose level was not among the rows learned from"
        yield f"folds: no prediction in {count(missed, 'row')}{reason}."
    if analysis.formula.effects and not held_out.accuracy.rows:
        yield "Each fold has absorbed effects of its own, which the others cannot know. Choose other folds."


def _relatives(model: Model) -> Iterator[str]:
    """Rows that are dealt out one by one leave their close relatives among those learned from."""
    if model.perfect:
        return
    if found := repeated_unit(model):
        unit = found.name
        yield (
            f"Rows of one {unit} are alike, so these figures may flatter the model. "
            f"To hold out each {unit} whole, use cluster:{Name(unit)} errors."
        )
    elif alike := alike_in_time(model):
        yield (
            f"Rows next to each other in {alike[0]} are alike, so these figures may flatter the model. "
            f"To predict only from the past, give --time {Name(alike[0])}."
        )


def _warnings(texts: list[str]) -> list[Block]:
    return [Prose(text, "warning", tight=i > 0) for i, text in enumerate(texts)]


def step(analysis: Analysis, options: Options) -> list[Block]:
    """The path of the selection, and how well its result predicts."""
    criterion = options.criterion.upper()
    if criterion == Options.criterion:  # a selected model shows the path that led to it
        criterion = _criterion(analysis.state) or criterion
    whole = _before_selection(analysis)
    found = _selection(whole, criterion)
    blocks: list[Block] = [_path(whole, found, criterion), Prose(f"Chosen: {found.model.formula}")]
    if not options.records:
        blocks += _gain(whole, found, criterion, options)
    return [*blocks, Prose(SELECTED, "warning")]


def _path(whole: Analysis, found: Selected, criterion: str) -> Table:
    path = found.path
    columns: dict[str, Cells] = {
        "step": np.arange(len(path)),
        "change": ["start", *("add" if each.added else "drop" for each in path[1:])],
        "term": [label(each.term) for each in path],
        "df.residual": np.array([whole.model.df + path[0].rank - each.rank for each in path]),
        "deviance": np.array([each.rss for each in path]),
        criterion: np.array([each.criterion for each in path]),
    }
    remarks = [f"Each step is the one change that lowers {criterion} most."]
    return Table(
        columns,
        f"Stepwise selection by {criterion}",
        [" ".join([*remarks, *footer(whole, errors=False)])],
        digits=5,
    )


def _gain(whole: Analysis, found: Selected, criterion: str, options: Options) -> list[Block]:
    plan = plan_folds(whole.model, options.folds)
    chosen = _folded(whole, plan, criterion)
    rows = {"whole": _folded(whole, plan, "").accuracy, "chosen": chosen.accuracy}
    remarks = [*_plan_remarks(plan, chosen, criterion)]
    remarks.append(f"In its own rows the chosen model's rmse is {figure(in_sample(found.model).rmse)}.")
    table = _accuracy_table(whole, "model", rows, "Error on rows held out", remarks)
    return [table, *_warnings([*_fold_warnings(whole, chosen)])]
