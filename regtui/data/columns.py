"""The kinds of column. All are immutable, and compared by identity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regtui.errors import UserError

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.signedinteger]


@dataclass(frozen=True, eq=False)
class Numbers:
    """NaN is missing. A logical is 0 or 1; a date is days since 1970-01-01, with the time as a fraction."""

    values: Vector
    kind: Literal["number", "logical", "date"] = "number"
    coarse: bool = False  # fractions stored as float32, so good to seven digits only
    unit: str = ""  # of a length of time or a count of periods, in the plural: "seconds", "quarters"
    offset: Vector | None = None  # of zoned times, which are held in UTC: the days to add in each row
    format: str = ""  # for strptime, by which the reader guessed these dates from text

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def finite(self) -> bool:
        """True if no value is missing or infinite."""
        return bool(np.isfinite(self.values).all())

    def missing(self) -> Mask:
        return np.isnan(self.values)

    def take(self, rows: Indices | slice) -> "Numbers":
        offsets = None if self.offset is None else self.offset[rows]
        return replace(self, values=self.values[rows], offset=offsets)

    def local(self) -> Vector:
        """Times by the clock where they were taken."""
        return self.values if self.offset is None else self.values + self.offset

    def text(self, row: int) -> str:
        """One cell, exactly."""
        value = float(self.values[row])
        if value != value:
            return "NA"
        if self.kind == "logical":
            return "TRUE" if value else "FALSE"
        if self.kind == "date":
            return str(np.datetime64(round(value * 86_400), "s")).removesuffix("T00:00:00").replace("T", " ")
        return f"{value + 0.0:.15g}" if abs(value) < 1e15 else repr(value).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Categories:
    """Text as codes into distinct `levels`, whose order means nothing unless `ordered`; -1 is missing."""

    codes: Codes
    levels: Sequence[str]
    ordered: bool = False
    numbers: Vector | None = None  # if the levels are labels for numbers, as in Stata: those numbers

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Mask:
        return self.codes < 0

    def take(self, rows: Indices | slice) -> "Categories":
        return replace(self, codes=self.codes[rows])

    def text(self, row: int) -> str:
        code = int(self.codes[row])
        return "NA" if code < 0 else self.levels[code]

    def labelled_numbers(self) -> Numbers | None:
        """The numbers behind the labels, if the file has any."""
        if self.numbers is None:
            return None
        return Numbers(np.append(self.numbers, np.nan)[self.codes])


@dataclass(frozen=True, eq=False)
class MixedColumn:
    """A column that cannot be used as it stands: numbers with stray text, or a spelling with two meanings."""

    cells: Categories  # as written
    numbers: Numbers  # NaN in the doubtful rows
    doubts: Mask
    rows: Indices  # each cell's position in the column as it was read
    complain: Callable[[int], UserError]  # the error for the cell at such a position

    def __len__(self) -> int:
        return len(self.cells)

    def missing(self) -> Mask:
        return self.cells.missing()

    def take(self, rows: Indices | slice) -> "MixedColumn | Numbers":
        """Plain numbers once the doubtful rows are left out."""
        doubts, numbers = self.doubts[rows], self.numbers.take(rows)
        if not doubts.any():
            return numbers
        return MixedColumn(self.cells.take(rows), numbers, doubts, self.rows[rows], self.complain)

    def text(self, row: int) -> str:
        return self.cells.text(row)

    def error(self) -> UserError:
        return self.complain(int(self.rows[self.doubts.argmax()]))

    def usable(self) -> Numbers:
        """The numbers, unless a cell is in doubt. In a batch of a longer column, none may be."""
        if self.doubts.any():
            raise self.error()
        return self.numbers


Doubtful = MixedColumn

Column: TypeAlias = Numbers | Categories | MixedColumn
