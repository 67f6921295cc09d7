"""What all the panes share: the History of models, the selected row, and the way to ask for results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Concatenate, TypeVar, cast

from regtui.errors import UserError
from regtui.formula.parser import parse_formula
from regtui.formula.terms import DOT, Formula, read_formula
from regtui.render.lines import Viewport
from regtui.session.history import History
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.session.table_settings import TableSettings
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.replies import Action
from regtui.tui.worker import Arguments, Priority, Worker, job
from regtui.views.registry import Options

Result = TypeVar("Result")
Work = Callable[Concatenate[Workspace, Arguments], Result]

MOST_BIN_STEPS = 6


class UiState:
    def __init__(
        self, history: History, worker: Worker, terminal: Viewport, perform: Callable[[Action], None]
    ) -> None:
        self.history = history
        self.worker = worker
        self.terminal = terminal  # which characters and colours there are; its size is not used
        self.perform = perform  # puts an action in the keyboard's queue
        self.options = Options(folded=True)  # how things are shown: the selected row, bands, and so on
        self.inspecting = False  # the notes are about the selected row
        self.crossing = ""  # the variable on which * was pressed, until it is pressed on another
        self.sought = ""  # what / last looked for
        self.analysis_path = ""  # the NAME.regtui that was opened or last saved
        self.scored: set[str] = set()  # files of new rows, which an export must not write over
        self.resumable: Saved | None = None  # the last analysis of the data that was just opened
        self.seed: int | None = None  # of the lesson's simulations
        self.lesson, self.step = "", 0  # where the classroom is, to be saved with the session

    @property
    def state(self) -> State:
        return self.history.now.state

    @property
    def pins(self) -> tuple[State, ...]:
        return self.history.now.pins

    @property
    def table(self) -> TableSettings:
        return self.history.now.table

    @property
    def row(self) -> int | None:
        """The selected position in the data, from 0."""
        return self.options.row

    def select(self, row: int | None) -> None:
        self.show(row=row)
        self.inspecting = row is not None

    def show(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def change_bins(self, step: int) -> None:
        self.show(bins=max(-MOST_BIN_STEPS, min(self.options.bins + step, MOST_BIN_STEPS)))

    def change(self, state: State) -> None:
        """One step that can be undone."""
        self.record(state=state)

    def record(self, **parts: Any) -> None:
        """The same, for any parts of a Snapshot."""
        self.travel(self.history.record(self.history.now._replace(**parts)))

    def travel(self, history: History) -> None:
        if history.now.state != self.state:
            self.inspecting = False
        if history.now.state.origin != self.state.origin:
            self.select(None)
            self.crossing = ""
        self.history = history

    async def need(
        self, work: Work[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """The worker's result, or its UserError. Equal arguments give the result that was kept."""
        return cast(Result, await self.worker.result(job(work, *args, **kwargs)))

    async def quick(
        self, work: Work[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """For what needs no fit, and so should not wait for one."""
        return cast(Result, await self.worker.result(job(work, *args, **kwargs), Priority.QUICK))

    async def idle(
        self, work: Work[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """For what the screen can do without."""
        return cast(Result, await self.worker.result(job(work, *args, **kwargs), Priority.IDLE))

    async def afresh(
        self, work: Work[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """For what reads or writes the disk, and so must never be answered with a kept result."""
        return await self.quick(lambda workspace: work(workspace, *args, **kwargs))

    async def try_out(self, state: State) -> None:
        """Raise what is wrong with a model. One that is slow to fit passes if it works on a sample."""
        if await self.quick(jobs.is_slow, state.model):
            with suppress(UserError):  # a sample may fail by chance, as when it lacks a rare level
                await self.quick(jobs.check, jobs.Sampled.of(state.model))
                return
        await self.need(jobs.check, state.model)

    async def opened(self, state: State | None = None) -> jobs.Opened:
        state = state or self.state
        if not state.origin.location:
            raise UserError("No data is open.", "Press o to choose some.")
        return await self.quick(jobs.opened, jobs.data_of(state))

    async def names(self, state: State | None = None) -> tuple[str, ...]:
        return (await self.opened(state)).names

    async def formula(self, state: State | None = None) -> Formula:
        """Only a '.' needs the data."""
        state = state or self.state
        require_model(state)
        if DOT in parse_formula(state.formula)[1].walk():
            return await self.quick(jobs.formula, state)
        return read_formula(state.formula)


def require_model(state: State) -> None:
    if not state.formula:
        raise UserError("There is no model yet.", "On tab 1, press Enter on the variable to explain.")
