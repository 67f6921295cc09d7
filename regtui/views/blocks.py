"""What a view returns. Numbers stay numbers here: `render` owns rounding, width and colour."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, TypeAlias

from regtui.data.columns import Column, Indices, Matrix, Vector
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


@dataclass(frozen=True, eq=False)
class Journal:
    """Models side by side, as journals print them. The matrices are terms × models."""

    title: str
    labels: Sequence[str]
    responses: Sequence[str]
    terms: Sequence[str]
    estimates: Matrix  # NaN where aliased
    errors: Matrix
    p_values: Matrix
    present: Matrix  # 0 where the model lacks the term
    figures: Mapping[str, Sequence[float | int | str]]  # the rows under the rule: N, R², …
    footer: Sequence[str]
    records: Table  # the same in long form, for CSV and JSON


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
