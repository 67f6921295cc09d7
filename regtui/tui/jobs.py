"""What the keys and the frame ask of the worker. A pane's own jobs stand beside the pane."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from regtui.data.columns import Categories
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula
from regtui.model.design.sample import Sample
from regtui.model.diagnostics.influence import next_influential
from regtui.model.inference.covariance import usual_lags
from regtui.model.solve.fit import expression
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block
from regtui.views.charts.plotting import grouping
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.summary import rows_used

Show: TypeAlias = Callable[[Analysis, Options], list[Block]]


class Opened(NamedTuple):
    name: str
    names: tuple[str, ...]
    stamp: str


def opened(workspace: Workspace, origin: Origin) -> Opened:
    source = workspace.store(origin).source
    return Opened(source.name, source.names, source.stamp)


def reopened(workspace: Workspace, origin: Origin, serial: int) -> Opened:
    workspace.refresh(origin)
    return opened(workspace, origin)


def blocks(workspace: Workspace, view: Show, state: State, options: Options) -> list[Block]:
    return view(workspace.analyse(state), options)


def formula(workspace: Workspace, state: State) -> Formula:
    return workspace.analyse(state).formula


def check(workspace: Workspace, state: State, setting: str = "") -> str:
    """Raise whatever is wrong with the model, or with one `setting` of it. Else count its rows."""
    analysis = workspace.analyse(state)
    if state.formula:
        analysis.cov  # noqa: B018
    elif setting == "weights":
        Sample(analysis.selection, [], expression(state.weights, analysis.selection))
    if setting == "by":
        grouping(analysis, analysis.sample())
    if setting == "contrast" and state.contrast:
        VIEWS["contrast"](analysis)
    return rows_used(analysis)


def is_text(workspace: Workspace, origin: Origin, name: str) -> bool:
    source = workspace.store(origin).source
    return source.may_be_text(name) and isinstance(source.column(name), Categories)


def levels(workspace: Workspace, state: State, factor: Node) -> list[tuple[str, int]]:
    """A factor's levels in order, with their counts, on the model's rows."""
    column = workspace.analyse(state).sample(factor).factor(factor)
    return list(zip(column.levels, np.bincount(column.codes[column.codes >= 0]).tolist(), strict=True))


def coefficient_names(workspace: Workspace, state: State) -> list[str]:
    return workspace.analyse(state).model.layout.names


def lags(workspace: Workspace, state: State) -> int:
    return usual_lags(len(workspace.analyse(state).selection))


def influential(workspace: Workspace, state: State, row: int | None, step: int) -> int:
    model = workspace.analyse(state).model
    place = next_influential(model, None if row is None else model.sample.place(row), step)
    if place is None:
        raise UserError("No row has a Cook's distance in this model.", "The fit is perfect.")
    return int(model.sample.rows[place])


def neighbour(workspace: Workspace, state: State, row: int | None, step: int) -> int:
    """The row so many on from this one, among those that pass the filter."""
    selection = workspace.analyse(replace(state, excluded=frozenset())).selection
    rows = selection.positions
    place = (0 if step <= 1 else step) if row is None else int(np.searchsorted(rows, row)) + step
    return int(rows[max(0, min(place, len(rows) - 1))])
