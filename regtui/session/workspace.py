"""The data that is open. Pins, undo and lessons may each name another Source."""

from dataclasses import replace

from regtui.data.opening import open_source
from regtui.data.origin import FRAME, STDIN, Origin
from regtui.data.simulations import is_simulation, simulate
from regtui.data.source import Source
from regtui.data.tally import TALLY, tally
from regtui.errors import UserError
from regtui.model.design.store import Store
from regtui.session.analysis import Analysis
from regtui.session.state import State

MOST_OPEN = 4


class Workspace:
    def __init__(self, *given: Source, memory: object = None, scheduler: object = None) -> None:
        """`given` Sources, like a pipe, could not be opened again, and so are never let go."""
        self._given = {source.origin: Store(source) for source in given}
        self._opened: dict[Origin, Store] = {}
        self.generation = 0  # goes up whenever data is read afresh, which outdates all that came from it

    def store(self, origin: Origin) -> Store:
        if origin in self._given:
            return self._given[origin]
        if origin.location == FRAME:
            raise UserError("That model was fitted to a DataFrame.", "Open it again with regtui.explore().")
        if origin.location == STDIN:
            return self._given.setdefault(origin, Store(_open(origin)))
        store = self._opened.get(origin) or Store(_open(origin))
        recent = [pair for pair in self._opened.items() if pair[0] != origin][1 - MOST_OPEN :]
        self._opened = dict([*recent, (origin, store)])
        return store

    def peek(self, origin: Origin) -> Source | None:
        """The Source, if it is already open. Any thread may ask."""
        store = self._given.get(origin) or self._opened.get(origin)
        return store.source if store else None

    def refresh(self, origin: Origin) -> bool:
        """Read the data afresh if it is open and has changed since; say whether it had."""
        if origin not in self._opened or (source := _open(origin)).stamp == self._opened[origin].source.stamp:
            return False
        self._opened = self._opened | {origin: Store(source)}
        self.generation += 1
        return True

    def analyse(self, state: State) -> Analysis:
        return Analysis(self.store(state.origin), state)


def _open(origin: Origin) -> Source:
    if is_simulation(origin):
        return simulate(origin)
    if origin.location.startswith(TALLY):
        return tally(open_source(replace(origin, location=origin.location.removeprefix(TALLY))), origin)
    return open_source(origin)
