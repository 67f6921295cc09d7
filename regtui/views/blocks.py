"""What a view returns. Numbers stay numbers here: `render` owns rounding, width and colour."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from regtui.data.columns import Column, Indices, Matrix, Vector
from regtui.errors import Remedy
from regtui.figures import STARS
from regtui.views.pictures import Picture

# A Vector holds computed figures, shown to a few significant digits. Indices are counts or positions.
# A Column holds the user's data, shown as it is as far as room allows.
Cells: TypeAlias = Vector | Indices | Column | Sequence[str]
Columns: TypeAlias = Mapping[str, Cells]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, which may be millions. A column named `p.value` is written as p-values."""

    columns: Columns
    title: str = ""
    footer: Sequence[str] = ()  # for readers; CSV and JSON leave it out
    headers: Mapping[str, str] = field(default_factory=dict)  # what readers see in place of a column's name
    stars: bool = False  # beside `p.value`, with their legend underneath
    missing: str = "NA"
    digits: int = 4
    # For rows that need not fit in memory: each call yields them all, in order, some at a time. `columns`
    # then holds only some rows, which the app shows and which settle the widths of a printed table.
    batches: Callable[[], Iterable[Columns]] | None = None

    def every_batch(self) -> Iterable[Columns]:
        return self.batches() if self.batches else [self.columns]


def streamed(batches: Callable[[], Iterable[Columns]], title: str = "", footer: Sequence[str] = ()) -> Table:
    """A table of one batch or more, with the first as its `columns`. That batch is not computed twice."""
    started = iter(batches())
    first = next(started)
    unread = [chain([first], started)]
    return Table(first, title, footer, batches=lambda: unread.pop() if unread else batches())


ALIASED = "—"  # in a Journal, for a coefficient that cannot be estimated


class Entry(NamedTuple):
    """One coefficient of one model. All are NaN if it is aliased."""

    estimate: float
    error: float
    statistic: float
    p_value: float
    low: float
    high: float


class Statistic(NamedTuple):
    value: float
    decimals: int | None = None  # None suits them to the number; 0 is for a count
    p_value: float = math.nan  # for its stars


class JournalRow(NamedTuple):
    key: str  # by which `TableSettings` hides, renames or moves it
    name: str
    cells: Sequence[Entry | Statistic | str | None]  # one for each model


@dataclass(frozen=True, eq=False)
class Journal:
    """Models side by side, as journals print them."""

    title: str
    labels: Sequence[str]
    responses: Sequence[str]
    coefficients: Sequence[JournalRow]
    effects: Sequence[JournalRow]  # Yes or No for each set of effects that is not written out
    figures: Sequence[JournalRow]  # N, R², …
    footer: Sequence[str]
    records: Table  # every coefficient in long form, for CSV and JSON
    digits: int | None = None  # decimal places; None suits them to the numbers
    stars: Sequence[float] = STARS
    below: str = "se"
    advice: str = ""  # for whoever makes the table, and not for its readers
    remedies: Sequence[Remedy] = ()

    @property
    def rows(self) -> list[JournalRow]:
        return [*self.coefficients, *self.effects, *self.figures]


@dataclass(frozen=True)
class Prose:
    """A paragraph. `code` keeps its lines and spaces; an `equation` is set off from the text."""

    text: str
    role: Literal["plain", "heading", "quiet", "note", "warning", "code", "equation"] = "plain"
    tight: bool = False  # no blank line between this and the block before


@dataclass(frozen=True, eq=False)
class Array:
    """A named matrix in brackets. The renderer elides middle rows and columns to fit."""

    name: str
    values: Matrix
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()
    shape: tuple[int, int] | None = None  # the true shape, where `values` is only its top left corner


Block: TypeAlias = Table | Journal | Prose | Array | Picture
