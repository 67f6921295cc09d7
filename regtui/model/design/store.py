"""A Source, and a cache of what has been worked out from it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from regtui.data.source import Source
from regtui.model.design.windows import Most

Kept = TypeVar("Kept")

BUDGET = 400 * 2**20
BUDGET_PER_ROW = 400  # bytes; on long data the budget grows, or it could not hold a single model
OVERHEAD = 4096  # so that many small entries are bounded too


@runtime_checkable
class Forgetful(Protocol):
    def forget(self) -> None:
        """Let go of whatever can be worked out again."""


class Cache:
    """The entries used longest ago go first, once the budget is spent."""

    def __init__(self) -> None:
        self.size = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def find(self, key: Hashable) -> Any:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: object, size: int | None = None) -> None:
        size = OVERHEAD + (_weigh(value) if size is None else size)
        self.size += size - self._entries.pop(key, (None, 0))[1]
        self._entries[key] = value, size
        while self._overspent() and len(self._entries) > 1:
            self._drop_oldest()

    def _overspent(self) -> bool:
        return self.size > BUDGET // 4

    def clear(self) -> None:
        """Models refer back to their Store, so without this their columns wait for the cycle collector."""
        while self._entries:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        value, size = self._entries.popitem(last=False)[1]
        self.size -= size
        if isinstance(value, Forgetful):
            value.forget()

    def keep(self, key: Hashable, make: Callable[[], Kept], size: int | None = None) -> Kept:
        if key in self._entries:
            return self.find(key)  # type: ignore[no-any-return]
        value = make()
        self.put(key, value, size)
        return value


class Store(Cache):
    """`products` are small and dear, so they are kept apart, where no long column can push them out."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source, self.products = source, Cache()

    def _overspent(self) -> bool:
        return self.size > BUDGET and self.size > BUDGET_PER_ROW * self.source.rows


def _weigh(value: object) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, Most):  # what it will take if anything asks for it whole
        return 8 * len(value)
    if is_dataclass(value):
        return sum(map(_weigh, vars(value).values()))
    return sum(map(_weigh, value[:1000])) if isinstance(value, tuple) else 0
