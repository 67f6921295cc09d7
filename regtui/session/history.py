"""Undo and redo, without limit."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from regtui.session.state import State
from regtui.session.table_settings import TableSettings


class Snapshot(NamedTuple):
    state: State
    pins: tuple[State, ...] = ()
    table: TableSettings = TableSettings()


@dataclass(frozen=True)
class History:
    now: Snapshot
    past: tuple[Snapshot, ...] = ()
    future: tuple[Snapshot, ...] = ()
    before: State | None = None  # the model last left, in whichever direction

    def record(self, snapshot: Snapshot) -> Self:
        return self if snapshot == self.now else self._move(snapshot, (*self.past, self.now), ())

    def undo(self) -> Self:
        return self._move(self.past[-1], self.past[:-1], (*self.future, self.now)) if self.past else self

    def redo(self) -> Self:
        return self._move(self.future[-1], (*self.past, self.now), self.future[:-1]) if self.future else self

    def _move(self, now: Snapshot, past: tuple[Snapshot, ...], future: tuple[Snapshot, ...]) -> Self:
        before = self.before if now.state.model == self.now.state.model else self.now.state
        return replace(self, now=now, past=past, future=future, before=before)
