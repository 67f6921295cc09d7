"""A Source, the executor that passes over it, and the one cache of what has been worked out from it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, TypeVar

from regtui.data.source import Source
from regtui.engine.executors import Executor, Threads

Kept = TypeVar("Kept")

MB = 2**20
LEAST, USUAL = 64 * MB, 400 * MB  # reduced results need some room even under a budget of nothing
BYTES_PER_ROW = 400  # on long data in memory the cache grows, or it could not hold a single model
OVERHEAD = 4096  # so that many small entries are bounded too


class CachedSource:
    """Once the room is used up, the entries used longest ago go first.

    Dear entries, such as cross-products, cost a pass and take little room. Up to a quarter of the cache is
    theirs, so that no long column pushes them out. An entry that goes is told to `forget`, if it can,
    whatever can be worked out again.
    """

    def __init__(self, source: Source, executor: Executor | None = None) -> None:
        self.source, self.executor = source, executor or Threads()
        self._cheap, self._dear = _Shelf(), _Shelf()

    @property
    def size(self) -> int:
        return self._cheap.size + self._dear.size

    @property
    def room(self) -> int:
        """The other half of the budget is for the columns that the Source keeps."""
        useful = USUAL if self.source.streamed else max(USUAL, BYTES_PER_ROW * self.source.rows)
        return max(LEAST, min(useful, self.source.budget // 2))

    def find(self, key: Hashable) -> Any:
        """None if it is not there."""
        for shelf in (self._cheap, self._dear):
            if key in shelf.entries:
                shelf.entries.move_to_end(key)
                return shelf.entries[key][0]
        return None

    def put(self, key: Hashable, value: object, size: int | None = None, dear: bool = False) -> None:
        shelf = self._dear if dear else self._cheap
        shelf.put(key, value, OVERHEAD + (weigh(value) if size is None else size))
        if self.size > LEAST:
            room = self.room
            self._dear.shrink(max(room // 4, room - self._cheap.size))
            self._cheap.shrink(room - self._dear.size)

    def keep(
        self, key: Hashable, make: Callable[[], Kept], size: int | None = None, dear: bool = False
    ) -> Kept:
        """What is kept under `key`, made now if need be."""
        if key in self._cheap.entries or key in self._dear.entries:
            found: Kept = self.find(key)
            return found
        value = make()
        self.put(key, value, size, dear)
        return value

    def clear(self) -> None:
        """Models refer back to their cache, so without this their columns wait for the cycle collector."""
        for shelf in (self._cheap, self._dear):
            shelf.shrink(0, spare=0)


class _Shelf:
    def __init__(self) -> None:
        self.size = 0
        self.entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def put(self, key: Hashable, value: object, size: int) -> None:
        self.size += size - self.entries.pop(key, (None, 0))[1]
        self.entries[key] = value, size

    def shrink(self, room: int, spare: int = 1) -> None:
        """The newest `spare` entries stay, whatever they weigh."""
        while self.size > room and len(self.entries) > spare:
            value, size = self.entries.popitem(last=False)[1]
            self.size -= size
            if hasattr(value, "forget"):
                value.forget()


def weigh(value: object) -> int:
    """The bytes in arrays, through dataclasses and containers. A class may give its own `nbytes`."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(map(weigh, vars(value).values()))
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list) and value and not isinstance(value[0], str):
        return sum(map(weigh, value[:1000]))
    return 0
