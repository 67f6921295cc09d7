"""Undo and redo, without limit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from regtui.session.settings import SETTINGS, TABLE
from regtui.session.state import State
from regtui.session.table_settings import TableSettings


class Snapshot(NamedTuple):
    state: State
    pins: tuple[State, ...] = ()
    table: TableSettings = TableSettings()

    @property
    def models(self) -> tuple[State, ...]:
        """What a table compares: the pins and, until two are pinned, the model in hand beside them."""
        return self.every_model if len(self.pins) < 2 else self.pins

    @property
    def every_model(self) -> tuple[State, ...]:
        """What a report or a script covers: the pins, then the model in hand unless it is one of them."""
        if self.state.formula and self.state.model not in [pin.model for pin in self.pins]:
            return (*self.pins, self.state)
        return self.pins

    def with_option(self, option: str, text: str) -> "Snapshot":
        """Apply a Remedy: to the table if it is one of the table's options, and otherwise to the model."""
        setting = SETTINGS.get(option)
        if setting is None or setting not in TABLE:
            return self._replace(state=self.state.with_option(option, text))
        value = setting.updated(getattr(self.table, setting.field), text)
        return self._replace(table=replace(self.table, **{setting.field: value}))

    def map(self, change: Callable[[State], State]) -> "Snapshot":
        """With the model and every pin changed."""
        return self._replace(state=change(self.state), pins=tuple(map(change, self.pins)))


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

    def map(self, change: Callable[[State], State]) -> "History":
        """With every State in it changed."""
        past, future = (tuple(each.map(change) for each in side) for side in (self.past, self.future))
        return History(self.now.map(change), past, future)

    def _move(self, now: Snapshot, past: tuple[Snapshot, ...], future: tuple[Snapshot, ...]) -> Self:
        before = self.before if now.state.model == self.now.state.model else self.now.state
        return replace(self, now=now, past=past, future=future, before=before)
