"""What a view returns. Numbers stay numbers here: `render` owns rounding, width and colour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from regtui.data.columns import Column, Indices, Matrix, Vector
from regtui.views.pictures import Picture

# A Vector holds computed figures, shown to a few significant digits. Indices are counts or positions.
# A Column holds the user's data, shown as it is as far as room allows.
Cells: TypeAlias = Vector | Indices | Column | Sequence[str]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, which may be millions. A column named `p.value` is written as p-values."""

    columns: Mapping[str, Cells]
    title: str = ""
    footer: Sequence[str] = ()  # for readers; CSV and JSON leave it out
    headers: Mapping[str, str] = field(default_factory=dict)  # what readers see in place of a column's name
    stars: bool = False  # beside `p.value`, with their legend underneath
    missing: str = "NA"
    digits: int = 4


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
