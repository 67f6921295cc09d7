"""The kinds of column. All are immutable, and compared by identity."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from regtui.data.strings import picked, pooled
from regtui.errors import UserError
from regtui.work import LONG, cached_property, runs, shares, spread

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.signedinteger]

CACHED_ROWS = 2**16  # so many numbers stay in the processor's cache from one step to the next


def empty_vector(size: int) -> Vector:
    """Like `np.empty`. Fresh pages are slow, so a long one comes from Arrow, which reuses freed memory."""
    if size < LONG:
        return np.empty(size)
    return np.frombuffer(pa.allocate_buffer(8 * size))


def row_by_row(formula: Callable[..., Any], *vectors: NDArray[Any]) -> Vector:
    """`formula` of the vectors. Long ones go through it in blocks, on all cores, so no step is ever long."""
    out = empty_vector(len(vectors[0]))

    def fill(share: slice) -> None:
        with np.errstate(all="ignore"):
            for rows in runs(share, CACHED_ROWS):
                out[rows] = formula(*(vector[rows] for vector in vectors))

    spread(fill, shares(len(out), LONG))
    return out


def copy_of(values: NDArray[Any]) -> NDArray[Any]:
    copy = empty_vector(len(values)) if values.dtype == float else np.empty_like(values)
    copy[:] = values
    return copy


@dataclass(frozen=True, eq=False)
class Numbers:
    """NaN is missing. A logical is 0 or 1; a date is days since 1970-01-01, with the time as a fraction."""

    values: Vector
    kind: Literal["number", "logical", "date"] = "number"
    coarse: bool = False  # fractions stored as float32, so good to seven digits only
    unit: str = ""  # of a length of time or a count of periods, in the plural: "seconds", "quarters"
    offset: Vector | None = None  # of zoned times, which are held in UTC: the days to add in each row
    format: str = ""  # for strptime, by which the reader guessed these dates from text
    zone: str = ""  # the name of the time zone, if it is known

    @staticmethod
    def copied(source: NDArray[Any], kind: Literal["number", "logical"], coarse: bool) -> "Numbers":
        """From numbers of any type. The ends are found on the way, which spares a pass over memory."""
        values, lows, highs = empty_vector(len(source)), [np.inf], [-np.inf]
        for start in range(0, len(source), CACHED_ROWS):
            block = values[start : start + CACHED_ROWS]
            block[:] = source[start : start + CACHED_ROWS]
            lows.append(block.min())
            highs.append(block.max())
        column = Numbers(values, kind, coarse)
        object.__setattr__(column, "ends", (float(np.min(lows)), float(np.max(highs))))
        if source.dtype.kind != "f":
            object.__setattr__(column, "whole", True)
        return column

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest value: NaN if any is missing, and (inf, -inf) if there are none."""
        return float(np.min(self.values, initial=np.inf)), float(np.max(self.values, initial=-np.inf))

    @property
    def knows_ends(self) -> bool:
        return "ends" in vars(self)

    @cached_property
    def finite(self) -> bool:
        """True if no value is missing or infinite."""
        low, high = self.ends
        return -np.inf < low and high < np.inf

    @cached_property
    def whole(self) -> bool:
        """True if every value is a whole number. The first few mostly show a fraction, if there is any."""
        samples = self.values[:200], self.values
        return self.finite and all((np.trunc(some) == some).all() for some in samples)

    def missing(self) -> Mask:
        return np.isnan(self.values)

    def take(self, rows: Indices | slice) -> "Numbers":
        offsets = None if self.offset is None else self.offset[rows]
        return replace(self, values=self.values[rows], offset=offsets)

    def local(self) -> Vector:
        """Times by the clock where they were taken."""
        return self.values if self.offset is None else self.values + self.offset

    def number(self, row: int) -> float:
        return float(self.values[row])

    def text(self, row: int) -> str:
        """One cell, exactly."""
        value = self.number(row)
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

    def texts(self, spell: Callable[[str], str], missing: str) -> list[str]:
        """Every row, as `spell` writes its level."""
        spelt = map(spell, picked(self.levels, self.codes[self.codes >= 0]))
        return [missing if absent else next(spelt) for absent in self.missing().tolist()]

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


Column: TypeAlias = Numbers | Categories | MixedColumn
Key: TypeAlias = Numbers | Categories  # a column whose values name groups


def as_key(column: Column) -> Key:
    """To tell rows apart, the cells of a mixed column will do as they are written."""
    return column.cells if isinstance(column, MixedColumn) else column


def code_type(levels: int) -> np.dtype[Any]:
    """The narrowest that holds codes for so many levels, even if 1 is added to them."""
    return np.min_scalar_type(-levels - 1)


def same_type(column: Column, rows: Indices | slice) -> Column:
    """Like `take`, but a mixed column stays mixed even if none of these rows is in doubt."""
    if not isinstance(column, MixedColumn):
        return column.take(rows)
    cells, numbers = column.cells.take(rows), column.numbers.take(rows)
    return MixedColumn(cells, numbers, column.doubts[rows], column.rows[rows], column.complain)


def joined(columns: Sequence[Any]) -> Column:
    """Columns of one type, end to end."""
    if len(columns) == 1:
        only: Column = columns[0]
        return only
    if isinstance(columns[0], Numbers):
        return _joined_numbers(columns)
    if isinstance(columns[0], Categories):
        return _joined_categories(columns)
    return _joined_mixed(columns)


def _joined_numbers(columns: Sequence[Numbers]) -> Numbers:
    offsets = None
    if any(column.offset is not None for column in columns):
        offsets = np.concatenate(
            [np.zeros(len(each)) if each.offset is None else each.offset for each in columns]
        )
    values = np.concatenate([column.values for column in columns])
    # A run of missing values may know nothing of units and zones.
    model = next((column for column in columns if column.unit or column.format or column.zone), columns[0])
    zone = model.zone if all(column.zone in ("", model.zone) for column in columns) else ""
    coarse = any(column.coarse for column in columns)
    return Numbers(values, model.kind, coarse, model.unit, offsets, model.format, zone)


def _joined_categories(columns: Sequence[Categories]) -> Categories:
    if all(column.levels is columns[0].levels for column in columns):
        return replace(columns[0], codes=np.concatenate([column.codes for column in columns]))
    places, levels = pooled([column.levels for column in columns])
    compact = code_type(len(levels))
    # Missing stays missing: -1 reads the entry added at the end.
    renumberings = [np.append(new, -1).astype(compact) for new in places]
    codes = [new[old.codes] for old, new in zip(columns, renumberings, strict=True)]
    values = None
    if any(column.numbers is not None for column in columns):
        values = np.full(len(levels), np.nan)
        for column, new in zip(columns, places, strict=True):
            if column.numbers is not None:
                values[new] = column.numbers
    return Categories(np.concatenate(codes), levels, any(each.ordered for each in columns), values)


def _joined_mixed(columns: Sequence[MixedColumn]) -> MixedColumn:
    starts = np.cumsum([0, *map(len, columns)]).tolist()
    origins = [(column.rows, column.complain) for column in columns]

    def complain(row: int) -> UserError:
        index = bisect_right(starts, row) - 1
        rows, original = origins[index]
        return original(int(rows[row - starts[index]]))

    return MixedColumn(
        _joined_categories([column.cells for column in columns]),
        _joined_numbers([column.numbers for column in columns]),
        np.concatenate([column.doubts for column in columns]),
        np.arange(starts[-1]),
        complain,
    )


def numbered(column: Numbers | Categories) -> tuple[Numbers | Categories, Indices]:
    """The values that a column may take, in order, and each row's place among them; -1 if it is missing."""
    if isinstance(column, Categories):
        return replace(column, codes=np.arange(len(column.levels))), column.codes.astype(np.intp, copy=False)
    every, codes = _numbered(column)
    return Numbers(every, column.kind, column.coarse, column.unit), codes


def union(*arrays: NDArray[Any]) -> NDArray[Any]:
    """Each value once, in order. Unless asked for counts, numpy hashes integers: 100 times as slowly."""
    return np.unique(np.concatenate(arrays), return_counts=True)[0]


def distinct(values: Vector) -> tuple[Vector, Indices]:
    """The values that occur, in order, and each row's place among them; -1 if it is missing."""
    every, codes = _numbered(Numbers(values))
    occurs = np.zeros(len(every) + 1, dtype=bool)  # a missing code marks the entry at the end
    occurs[codes] = True
    if occurs[:-1].all():
        return every, codes
    return every[occurs[:-1]], np.append(np.cumsum(occurs[:-1]) - 1, -1)[codes]


def _numbered(column: Numbers) -> tuple[Vector, Indices]:
    values, (low, high) = column.values, column.ends
    if np.isnan(low):
        known, codes = ~column.missing(), np.full(len(values), -1)
        every, codes[known] = _numbered(Numbers(values[known]))
        return every, codes
    # Whole numbers in a narrow range need no sorting.
    if abs(low) < 1e15 and 0 <= high - low < 2 * len(values) and column.whole:
        codes = empty_vector(len(values)).view(np.intp)
        return low + np.arange(high - low + 1), np.subtract(values, low, out=codes, casting="unsafe")
    # Nor do a few values that repeat, if a sample shows them all.
    every = np.unique(values[:: max(1, len(values) // 20_000)])
    if len(every) < 1000:
        codes = np.searchsorted(every[:-1], values)
        if (every[codes] == values).all():
            return every, codes
    return np.unique(values, return_inverse=True)
