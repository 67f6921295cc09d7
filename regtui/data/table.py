"""What a Source asks of each file format.

A StoredTable can be read whole, a column at a time. One that lies on disk may also offer Parts, to be read
one by one. A column must have one type in all of them, so each Part is first examined, the Evidence is
merged, and the ColumnRule that follows from it is handed to every Part.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import methodcaller
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, joined
from regtui.data.content import Files
from regtui.data.reading import Reading, Spelling
from regtui.errors import UserError
from regtui.work import Mapper, in_order, report

HEAD_ROWS = 200

Kind: TypeAlias = Literal["number", "logical", "date", "text", "mixed"]
Wanted: TypeAlias = Mapping[int, str]  # positions of columns, and what messages should call each


@dataclass(frozen=True)
class Typed:
    """A column, and the story of how it got its type."""

    column: Column
    spelling: Spelling | None = None
    notes: tuple[str, ...] = ()
    respell: bool = False  # a MixedColumn whose good cells only the rest of the file could explain

    def rule(self) -> "ColumnRule":
        empty = not (isinstance(self.column, Numbers) and self.column.finite) and self.column.missing().all()
        return ColumnRule(rule_kind(self.column), self.spelling, self.notes, empty=bool(empty))


@dataclass(frozen=True)
class ColumnRule:
    """How one column is read in every Part. A format may subclass it, with plain data only."""

    kind: Kind
    spelling: Spelling | None = None
    notes: tuple[str, ...] = ()
    empty: bool = field(default=False, kw_only=True)  # every value is missing, so `kind` is only a guess


class Evidence(ABC):
    """What some Parts show about the type of one column. Plain data, which does not grow with the rows."""

    @abstractmethod
    def merge(self, later: Self) -> Self:
        """With the evidence of the rows that follow, which may be in another file."""

    @abstractmethod
    def rule(self, name: str) -> ColumnRule:
        """The decision, once all the evidence is in."""


class Part(ABC):
    """Consecutive rows of a table. It says where they are and holds none, so it can be sent to a worker."""

    rows: int

    @abstractmethod
    def examine(self, wanted: Wanted) -> Sequence[Evidence]:
        """The evidence for each of these columns."""

    @abstractmethod
    def batches(self, wanted: Wanted, rules: Sequence[Any]) -> Iterator[list[Column]]:
        """These columns, each read by its ColumnRule, in one or more runs of rows."""


class StoredTable(ABC):
    """Columns by position. Names are as written: they may be empty or repeated."""

    names: Sequence[str]
    reading = Reading("memory")
    notes: tuple[str, ...] = ()
    files = Files()
    damaged = False  # some Parts cannot be read. They come last, have no rows, and raise if they are tried
    labels: Mapping[int, str] = {}  # what the file says that the column at a position means

    @property
    def names_in_file(self) -> Sequence[str]:
        """`names`, but a table made from another still shows here which columns had none."""
        return self.names

    @abstractmethod
    def count(self) -> int:
        """The number of rows."""

    def read(self, wanted: Wanted) -> list[Typed]:
        """Whole columns. A table with no Parts must have its own way."""
        rules, parts = self.rules(wanted, in_order), self.parts()
        runs: dict[int, list[Column]] = {position: [] for position in wanted}
        for done, batches in enumerate(in_order(lambda part: list(part.batches(wanted, rules)), parts), 1):
            report(done, len(parts))
            for columns in batches:
                for position, column in zip(wanted, columns, strict=True):
                    runs[position].append(column)
        return [
            Typed(joined(runs.pop(position)), rule.spelling, rule.notes)
            for position, rule in zip(wanted, rules, strict=True)
        ]

    @abstractmethod
    def head(self, position: int) -> Categories | None:
        """The first cells of a column, or None if they show that it is not text."""

    def parts(self) -> Sequence[Part]:
        """The rows in order, or nothing if the table can only be read whole."""
        return ()

    def keys(self) -> Mapping[int, Column]:
        """By position, the columns that are constant in each Part, with one row for each."""
        return {}

    def rules(self, wanted: Wanted, mapper: Mapper) -> list[ColumnRule]:
        """Examine every Part, wherever `mapper` runs its tasks."""
        merged: Sequence[Evidence] = ()
        parts = self.parts()
        for done, found in enumerate(mapper(methodcaller("examine", wanted), parts), 1):
            report(done, len(parts), "Checking types")
            merged = [old.merge(new) for old, new in zip(merged, found, strict=True)] if merged else found
        return [evidence.rule(name) for evidence, name in zip(merged, wanted.values(), strict=True)]


class Memory(StoredTable):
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


def distinct_names(written: Sequence[str]) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """V3 for a third column with no name, x.1 and x.2 for two called x; and what each repeat became."""
    counts = Counter(written)
    taken, names = set(written), []
    twins: dict[str, list[str]] = {}
    for position, name in enumerate(written, 1):
        if not name or counts[name] > 1:
            earlier = twins.setdefault(name, []) if name else []
            name = f"{name}.{len(earlier) + 1}" if name else f"V{position}"
            while name in taken:
                name += "_"
            taken.add(name)
            earlier.append(name)
        names.append(name)
    return tuple(names), twins


def rule_kind(column: Column) -> Kind:
    if isinstance(column, Numbers):
        return column.kind
    return "text" if isinstance(column, Categories) else "mixed"


def blank(rule: ColumnRule, rows: int) -> Column:
    """A column of missing values."""
    cells = Categories(np.full(rows, -1, np.int8), [])
    if rule.kind == "text":
        return cells
    if rule.kind != "mixed":
        return Numbers(np.full(rows, np.nan), rule.kind)
    kind: Any = "date" if rule.spelling and rule.spelling.date_format else "number"
    numbers = Numbers(np.full(rows, np.nan), kind)
    return MixedColumn(cells, numbers, np.zeros(rows, bool), np.arange(rows), lambda row: UserError(""))
