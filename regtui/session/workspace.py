"""The data that is open. Pins, undo and lessons may each name another Source."""

from dataclasses import replace

from regtui.data.budget import parse_size
from regtui.data.opening import open_source
from regtui.data.origin import FRAME, STDIN, TALLY, Origin
from regtui.data.reshaping.tally import tally
from regtui.data.simulations import is_simulation, simulate
from regtui.data.source import Source
from regtui.engine.cache import CachedSource
from regtui.engine.cluster import executor_for
from regtui.engine.executors import Executor
from regtui.errors import UserError
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.work import cached_property

MOST_OPEN = 4


class Workspace:
    def __init__(self, *given: Source, memory: str | int | None = None, scheduler: object = None) -> None:
        """`given` Sources, like a pipe, could not be opened again, and so are never let go.

        `memory` bounds the rows that are kept, and `scheduler` is a Dask address or Client.
        """
        self.memory = None if memory is None or memory == "" else parse_size(memory)
        self._scheduler = scheduler
        self._given = {source.origin: CachedSource(source, self._executor) for source in given}
        self._opened: dict[Origin, CachedSource] = {}
        self.generation = 0  # goes up whenever data is read afresh, which outdates all that came from it

    @cached_property
    def _executor(self) -> Executor:
        return executor_for(self._scheduler)

    def store(self, origin: Origin) -> CachedSource:
        if origin in self._given:
            return self._given[origin]
        if origin.location == FRAME:
            raise UserError("That model was fitted to a DataFrame.", "Open it again with regtui.explore().")
        if origin.location == STDIN:
            return self._given.setdefault(origin, CachedSource(self._open(origin), self._executor))
        store = self._opened.get(origin) or CachedSource(self._open(origin), self._executor)
        recent = [pair for pair in self._opened.items() if pair[0] != origin][1 - MOST_OPEN :]
        self._opened = dict([*recent, (origin, store)])
        return store

    def refresh(self, origin: Origin) -> bool:
        """Read the data afresh if it is open and has changed since; say whether it had."""
        if origin not in self._opened:
            return False
        source = self._open(origin)
        if source.version == self._opened[origin].source.version:
            return False
        self._opened = self._opened | {origin: CachedSource(source, self._executor)}
        self.generation += 1
        return True

    def analyse(self, state: State) -> Analysis:
        return Analysis(self.store(state.origin), state)

    def _open(self, origin: Origin) -> Source:
        if is_simulation(origin):
            return simulate(origin)
        if origin.location.startswith(TALLY):
            counted = replace(origin, location=origin.location.removeprefix(TALLY))
            return tally(open_source(counted, memory=self.memory), origin)
        return open_source(origin, memory=self.memory)
