"""DataFrames in and out.

What pandas has no type for, such as the numbers behind labels, travels in a frame's `attrs`, so that a loaded
frame gives the answers of its file.
"""

import unicodedata
from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import UTC, timedelta, timezone
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from regtui.data.columns import Categories, Column, MixedColumn, Numbers, copy_of
from regtui.data.formats.arrays import DAY, EXACT, as_written, cells_of, has_fractions, numbers_of
from regtui.data.formats.arrow import stored_as_text
from regtui.data.origin import Origin
from regtui.data.reading import Reading, Spelling
from regtui.data.strings import FEW, Levels
from regtui.data.suspects import without_codes
from regtui.data.table import HEAD_ROWS, StoredTable, Typed, Wanted, text_head
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.inference import infer
from regtui.data.text.numbers import written
from regtui.work import checkpoint, on_all_cores

Series: TypeAlias = "pd.Series[Any]"

ABOUT = "regtui"  # in `attrs`: {"na": [...], "columns": {name: {"label", "numbers", "unit", "format"}}}


class Frame(StoredTable):
    def __init__(self, frame: pd.DataFrame, origin: Origin, reading: Reading = StoredTable.reading):
        self._about: Mapping[str, Any] = frame.attrs.get(ABOUT, {}).get("columns", {})
        # Copy-on-write keeps the caller's later edits out of this shallow copy.
        self._frame = frame = frame.iloc[: origin.max_rows].copy(deep=False)
        frame.attrs = {}
        columns = frame.columns.to_flat_index()
        self._index_levels = [
            level
            for level, name in enumerate(frame.index.names)
            if name not in columns
            and (name is not None or frame.index.get_level_values(level).dtype.kind in "OUM")
        ]
        self.names = [
            name_of(name) for name in (*(frame.index.names[at] for at in self._index_levels), *columns)
        ]
        self.labels = {at: self._about.get(name, {}).get("label", "") for at, name in enumerate(self.names)}
        self.reading, self._origin = reading, origin
        self._habits = Habits(origin.decimal, forced=bool(origin.decimal), na=origin.na)

    def count(self) -> int:
        return len(self._frame)

    def read(self, wanted: Wanted, as_text: Container[int] = ()) -> list[Typed]:
        """Text at the positions `as_text` stays as it is written."""

        def typed(position: int) -> Typed:
            found = self._typed(self._series(position), wanted[position], position in as_text)
            column = _described(found.column, self._about.get(self.names[position], {}))
            return replace(found, column=without_codes(column, self._origin.na))

        return on_all_cores([partial(typed, position) for position in wanted], self.count())

    def head(self, position: int) -> Categories | None:
        series = self._series(position)
        return (
            None
            if series.dtype.kind in "fbmM"
            else text_head(self._typed(series.iloc[:HEAD_ROWS], "").column)
        )

    def _series(self, position: int) -> Series:
        if position < len(self._index_levels):
            return pd.Series(self._frame.index.get_level_values(self._index_levels[position]))
        return self._frame.iloc[:, position - len(self._index_levels)]

    def _typed(self, series: Series, name: str, as_text: bool = False) -> Typed:
        """A copy of the series."""
        checkpoint()
        if isinstance(series.dtype, pd.ArrowDtype) and pa.types.is_dictionary(series.dtype.pyarrow_dtype):
            series = pa.array(series).to_pandas()
        if isinstance(series.dtype, pd.CategoricalDtype):
            return Typed(_categorical(series.array))
        if series.dtype == object:
            series = series.infer_objects()
        kind = series.dtype.kind
        if kind == "M":
            return Typed(numbers_of(_arrow(series)))
        if kind == "m":
            note = f"{name} is a length of time, and is read in days."
            return Typed(numbers_of(_arrow(series)), Spelling(duration=True), (note,))
        if kind in "biuf":
            native = isinstance(series.dtype, np.dtype)
            values = series.to_numpy() if native else series.to_numpy(float, na_value=np.nan)
            coarse = kind == "f" and getattr(series.dtype, "itemsize", 8) < 8 and has_fractions(values)
            column = Numbers.copied(values, "logical" if kind == "b" else "number", coarse)
            if kind in "bf" or _is_exact(column):
                return Typed(column)
        is_text = isinstance(series.dtype, pd.StringDtype) or kind == "U"
        cells = self._cells(series, name, is_text)
        if as_text:
            return Typed(as_written(cells, self._origin.na))
        typed = infer(cells, name, lambda row: f"in row {row + 1}", self._habits)
        # Someone chose to make these numbers text.
        if is_text and typed.spelling == Spelling() and isinstance(typed.column, Numbers):
            return Typed(as_written(cells, self._origin.na), notes=(stored_as_text(name),))
        return typed

    def _cells(self, series: Series, name: str, is_text: bool) -> Cells:
        if pd.api.types.infer_dtype(series) == "bytes":
            return cells_of(_arrow(series), name, self._origin)
        if not is_text:
            # Lists and dictionaries cannot be hashed, and True would pass for 1.
            present, decimal = (
                zip(series.astype(object), series.notna(), strict=True),
                self._habits.decimal or ".",
            )
            series = pd.Series(
                [written(value, decimal) if known else None for value, known in present], dtype=object
            )
        codes, texts = pd.factorize(series)
        return Cells.of(_levels(texts), codes)


def name_of(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    name = "_".join(str(part).strip() for part in parts if part is not None and str(part))
    return unicodedata.normalize("NFC", name)


def _is_exact(column: Numbers) -> bool:
    """Whether floats hold every digit of these whole numbers."""
    values = column.ends if column.finite else column.values
    return not (np.abs(values) >= EXACT).any()


def _arrow(values: Any, kind: Any = None) -> Any:
    array = pa.array(values, kind)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _described(column: Column, about: Mapping[str, Any]) -> Column:
    """With what `frame_of` noted, if it still applies."""
    if isinstance(column, Numbers) and about:
        return replace(column, unit=about.get("unit", column.unit), format=about.get("format", column.format))
    numbers = about.get("numbers")
    if isinstance(column, Categories) and numbers and numbers.keys() >= set(column.levels):
        return replace(column, numbers=np.array([numbers[level] for level in column.levels], float))
    return column


def _categorical(categorical: Any) -> Categories:
    categories = categorical.categories
    if isinstance(categories.dtype, pd.StringDtype):
        return Categories(categorical.codes.copy(), _levels(categories), ordered=True)
    # 1 and "1" are two categories, but one level.
    places, levels = pd.factorize(np.array([_label(category) for category in categories], object))
    codes = np.append(places, -1).astype(categorical.codes.dtype)[categorical.codes]
    return Categories(codes, levels.tolist(), ordered=True)


def _label(category: object) -> str:
    return str(category).removesuffix(".0") if isinstance(category, float) else written(category)


def _levels(texts: Any) -> Levels | list[str]:
    return list(texts.tolist()) if len(texts) <= FEW else Levels(_arrow(texts, pa.large_string()))


def frame_of(columns: Mapping[str, Column], respelt: Container[str] = ()) -> pd.DataFrame:
    """In the mixed columns that are `respelt`, the good cells are written plainly."""
    frame = pd.DataFrame(
        {name: _values(column, name in respelt) for name, column in columns.items()}, copy=False
    )
    if about := {name: facts for name, column in columns.items() if (facts := _facts(column))}:
        frame.attrs[ABOUT] = {"columns": about}
    return frame


def _facts(column: Column) -> dict[str, Any]:
    if isinstance(column, Numbers):
        return {key: value for key, value in (("unit", column.unit), ("format", column.format)) if value}
    if isinstance(column, Categories) and column.numbers is not None:
        return {"numbers": dict(zip(column.levels, column.numbers.tolist(), strict=True))}
    return {}


def _values(column: Column, respell: bool = False) -> Any:
    if isinstance(column, MixedColumn):
        if not column.doubts.any():
            return _values(column.numbers)
        texts = _values(column.cells)
        if respell:
            read = np.flatnonzero(~column.numbers.missing())
            texts[read] = [column.numbers.text(row) for row in read.tolist()]
        return texts
    if isinstance(column, Categories):
        levels = pd.Index(list(column.levels), dtype="str")
        if column.ordered:
            return pd.Categorical.from_codes(column.codes.copy(), levels)
        return levels.array.take(column.codes.astype(np.intp), allow_fill=True)
    values = column.values
    if column.kind == "date":
        return _times(column)
    if column.kind == "logical":
        return values.astype(bool) if column.finite else pd.arrays.BooleanArray(values == 1, column.missing())
    if column.whole and _is_exact(column):
        return values.astype(np.int64)
    return values.astype(np.float32) if column.coarse else copy_of(values)


def _times(column: Numbers) -> Any:
    # A float of days holds a date of our time to within a microsecond.
    moments = np.rint(column.values * DAY * 1e6).astype("timedelta64[us]") + np.datetime64(0, "us")
    if column.offset is None:
        return moments
    zoned = pd.DatetimeIndex(moments, tz=UTC)
    if column.zone:
        return zoned.tz_convert(column.zone).array
    seconds = np.where(column.missing(), np.nan, np.rint(column.offset * DAY))
    clocks = {
        ahead: timezone(timedelta(seconds=ahead)) for ahead in np.unique(seconds[~np.isnan(seconds)]).tolist()
    }
    if len(clocks) <= 1:
        return zoned.tz_convert(next(iter(clocks.values()), UTC)).array
    # A column of pandas has one zone, so each time must carry its own.
    times = np.full(len(moments), None, object)
    for ahead, clock in clocks.items():
        times[seconds == ahead] = zoned[seconds == ahead].tz_convert(clock).to_pydatetime()
    return pd.Series(times, dtype=object).array
