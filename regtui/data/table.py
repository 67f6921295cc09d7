"""What a Source asks of each file format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from regtui.data.columns import Categories, Column
from regtui.data.reading import Reading, Spelling

HEAD_ROWS = 200


@dataclass(frozen=True)
class Typed:
    """A column, and the story of how it got its type."""

    column: Column
    spelling: Spelling | None = None
    notes: tuple[str, ...] = ()
    respell: bool = False  # a Doubtful whose good cells only the rest of the file could explain


class Table(ABC):
    """Columns by position. Names are as written: they may be empty or repeated."""

    names: Sequence[str]
    reading = Reading("memory")
    notes: tuple[str, ...] = ()
    progress: float | None = None

    @abstractmethod
    def count(self) -> int:
        """The number of rows."""

    @abstractmethod
    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        """The columns at these positions, in one pass. Messages call each by the name given."""

    @abstractmethod
    def head(self, position: int) -> Categories | None:
        """The first cells of a column, or None if they show that it is not text."""


class Memory(Table):
    def __init__(self, columns: Mapping[str, Column]):
        self.names, self.columns = list(columns), list(columns.values())

    def count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        return [Typed(self.columns[position]) for position in wanted]

    def head(self, position: int) -> Categories | None:
        return text_head(self.columns[position])


def text_head(column: Column) -> Categories | None:
    return column.take(slice(HEAD_ROWS)) if isinstance(column, Categories) else None
