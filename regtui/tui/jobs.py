"""What the keys and the screen ask of the worker. A pane's own jobs stand beside the pane."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Concatenate, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from regtui.data.columns import Categories, union
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.formula.derived.columns import timeline_of
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula
from regtui.model.design.facts import tally
from regtui.model.diagnostics.influence import next_influential
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.worker import Arguments
from regtui.views.blocks import Block
from regtui.views.explorer.variables import some_of
from regtui.views.registry import Options, check_fit
from regtui.views.tables.summary import rows_used

Result = TypeVar("Result")
Show: TypeAlias = Callable[[Analysis, Options], list[Block]]


@dataclass(frozen=True)
class Sampled(State):
    """The same model on a sample of the rows. It is only ever drawn, while the exact one is awaited."""

    @staticmethod
    def of(state: State) -> "Sampled":
        return Sampled(**vars(state))


def analyse(workspace: Workspace, state: State) -> Analysis:
    if isinstance(state, Sampled):
        return workspace.analyse(State(**vars(state))).sampled()
    return workspace.analyse(state)


@dataclass(frozen=True)
class Analysed(Generic[Arguments, Result]):
    """A function of an Analysis as a job, which is given the State instead."""

    function: Callable[Concatenate[Analysis, Arguments], Result]

    def __call__(
        self, workspace: Workspace, state: State, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return self.function(analyse(workspace, state), *args, **kwargs)


def data_of(state: State) -> State:
    """Only what decides which columns there are."""
    return State(state.origin, let=state.let, time=state.time, unit=state.unit)


class Opened(NamedTuple):
    name: str
    names: tuple[str, ...]


def opened(workspace: Workspace, data: State) -> Opened:
    source = workspace.analyse(data).source
    return Opened(source.name, source.names)


def stamp(workspace: Workspace, origin: Origin) -> str:
    return workspace.analyse(State(origin)).source.stamp


def timeline(workspace: Workspace, data: State) -> str:
    return str(timeline_of(workspace.analyse(data).source) or "The rows have no order now.")


def reopened(workspace: Workspace, origin: Origin) -> Opened:
    workspace.refresh(origin)
    return opened(workspace, State(origin))


def formula(workspace: Workspace, state: State) -> Formula:
    return analyse(workspace, state).formula


def check(workspace: Workspace, state: State) -> str:
    """Fit the model, and so raise whatever is wrong with it. Say how many rows it uses."""
    analysis = analyse(workspace, state)
    if state.formula:
        analysis.expect_notes()
        check_fit(analysis)
    return rows_used(analysis)


def sample_size(workspace: Workspace, state: Sampled) -> int:
    return analyse(workspace, state).model.n


def is_slow(workspace: Workspace, state: State) -> bool:
    analysis = workspace.analyse(state)
    return bool(state.formula) and analysis.slow


def is_text(workspace: Workspace, data: State, name: str) -> bool:
    column = some_of(workspace.analyse(data), [name])[name]
    return isinstance(column, Categories) and column.numbers is None


def levels(workspace: Workspace, state: State, factor: Node) -> list[tuple[str, int]]:
    """A factor's levels in order, with their counts."""
    found = tally(workspace.analyse(state).sample(factor), factor)
    if found is None:
        raise UserError(f"{factor} has too many levels to list.")
    values, counts = found
    return [(values.text(place), int(rows)) for place, rows in enumerate(counts)]


def coefficient_names(workspace: Workspace, state: State) -> list[str]:
    return workspace.analyse(state).model.layout.names


def influential(workspace: Workspace, state: State, row: int | None, step: int) -> int:
    model = workspace.analyse(state).model
    place = next_influential(model, None if row is None else model.sample.place(row), step)
    if place is None:
        raise UserError("No row has a Cook's distance in this model.", "The fit is perfect.")
    return int(model.sample.rows[place])


def neighbour(workspace: Workspace, state: State, row: int | None, step: int) -> int:
    """The row so many on from this one, among those drawn, the excluded ones too."""
    rows = workspace.analyse(state).sample().rows
    if state.excluded:
        rows = union(rows, np.array(sorted(state.excluded)) - 1)
    if row is None:
        return int(rows[-1 if step >= len(rows) else 0])
    place = int(np.searchsorted(rows, row)) + step
    return int(rows[max(0, min(place, len(rows) - 1))])


def without_model(state: State) -> State:
    return replace(state, formula="", by="", contrast="", each="")
