"""Small pieces from which a pass over the rows is put together. All of them pickle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


def add(earlier: Any, later: Any) -> Any:
    """Numbers or arrays, or tuples or lists of them."""
    if isinstance(earlier, tuple | list):
        sums = map(add, earlier, later)
        return list(sums) if isinstance(earlier, list) else tuple(sums)
    return earlier + later


@dataclass(frozen=True)
class Reduction:
    """A Reducer made of two functions."""

    map: Callable[[Any], Any]
    merge: Callable[[Any, Any], Any] = add


@dataclass(frozen=True)
class Then:
    """`second` of what `first` gives, unless that is None."""

    first: Callable[[Any], Any]
    second: Callable[[Any], Any]

    def __call__(self, item: Any) -> Any:
        made = self.first(item)
        return None if made is None else self.second(made)


def one_of(summaries: Sequence[Any]) -> Any:
    """The result of a pass with one reducer."""
    (summary,) = summaries
    return summary
