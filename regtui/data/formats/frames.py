"""DataFrames in and out. The formats that store their types come in through here too."""

import unicodedata
from collections.abc import Container, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from regtui.data.columns import Categories, Column, MixedColumn, Numbers
from regtui.data.reading import Reading, Spelling
from regtui.data.table import HEAD_ROWS, Table, Typed, text_head
from regtui.data.text.cells import FEW, Cells, Habits, Levels
from regtui.data.text.dates import DAY, days_of
from regtui.data.text.inference import in_formula, infer
from regtui.data.text.numbers import EXACT, written
from regtui.work import LONG, checkpoint, spread

Series: TypeAlias = "pd.Series[Any]"


class Frame(Table):
    def __init__(self, frame: pd.DataFrame, reading: Reading = Table.reading, decimal: str = ""):
        # Copy-on-write keeps the caller's later edits out of this shallow copy.
        self._frame = frame = frame.copy(deep=False)
        self._labels = [
            level
            for level, name in enumerate(frame.index.names)
            if name not in frame.columns.to_flat_index()
            and (name is not None or frame.index.get_level_values(level).dtype.kind in "OUM")
        ]
        self.names = [
            name_of(name) for name in (*(frame.index.names[at] for at in self._labels), *frame.columns)
        ]
        self.reading, self._habits = reading, Habits(decimal, forced=bool(decimal))

    def count(self) -> int:
        return len(self._frame)

    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        # JSON's writers often quote numbers. Elsewhere someone chose to make them text.
        loose = self.reading.format.startswith("json")
        columns = [(self._series(at), name) for at, name in wanted.items()]

        def typed(column: tuple[Series, str]) -> Typed:
            return typed_series(*column, self._habits, loose)

        return spread(typed, columns) if self.count() >= LONG else list(map(typed, columns))

    def head(self, position: int) -> Categories | None:
        series = self._series(position)
        return None if series.dtype.kind in "fbmM" else series_head(series.iloc[:HEAD_ROWS])

    def _series(self, position: int) -> Series:
        if position < len(self._labels):
            return pd.Series(self._frame.index.get_level_values(self._labels[position]))
        return self._frame.iloc[:, position - len(self._labels)]


def name_of(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    name = "_".join(str(part).strip() for part in parts if part is not None and str(part))
    return unicodedata.normalize("NFC", name)


def series_head(series: Series) -> Categories | None:
    return text_head(typed_series(series, "", Habits()).column)


def typed_series(series: Series, name: str, habits: Habits, loose: bool = False) -> Typed:
    """A copy of the series. Unless `loose`, text that is nothing but plain numbers stays text."""
    checkpoint()
    if isinstance(series.dtype, pd.ArrowDtype) and pa.types.is_dictionary(series.dtype.pyarrow_dtype):
        series = pa.array(series).to_pandas()
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Typed(_categorical(series.array))
    if series.dtype == object:
        series = series.infer_objects()
    kind = series.dtype.kind
    if kind == "M":
        moments = pd.DatetimeIndex(series)
        return Typed(
            Numbers(days_of((moments.tz_convert(None) if moments.tz else moments).to_numpy()), "date")
        )
    if kind == "m":
        days = pd.TimedeltaIndex(series).to_numpy() / np.timedelta64(DAY, "s")
        return Typed(
            Numbers(days), Spelling(duration=True), (f"{name} is a length of time, and is read in days.",)
        )
    if kind in "biuf":
        native = isinstance(series.dtype, np.dtype)
        values = series.to_numpy().astype(float) if native else series.to_numpy(float, True, np.nan)
        if kind in "bf" or not (abs(values) >= EXACT).any():
            narrow = kind == "f" and getattr(series.dtype, "itemsize", 8) < 8
            coarse = narrow and bool((np.trunc(values) < values).any() or (np.trunc(values) > values).any())
            return Typed(Numbers(values, "logical" if kind == "b" else "number", coarse))
    text = isinstance(series.dtype, pd.StringDtype) or kind == "U"
    cells = _cells(series, text, habits.decimal or ".")
    typed = infer(cells, name, lambda row: f"in row {row + 1}", habits)
    if text and not loose and typed.spelling == Spelling() and isinstance(typed.column, Numbers):
        note = f"{name} is stored as text, so it is a factor; as.numeric({in_formula(name)}) gives numbers."
        return Typed(cells.categories(), notes=(note,))
    return typed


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
    if len(texts) <= FEW:
        return list(texts.tolist())
    array = pa.array(texts, pa.large_string())
    return Levels(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)


def _cells(series: Series, text: bool, decimal: str) -> Cells:
    if not text:
        # Lists and dictionaries cannot be hashed, and True would pass for 1.
        present = zip(series.astype(object), series.notna(), strict=True)
        series = pd.Series(
            [written(value, decimal) if known else None for value, known in present], dtype=object
        )
    codes, texts = pd.factorize(series)
    return Cells.of(_levels(texts), codes)


def frame_of(columns: Mapping[str, Column], respelt: Container[str] = ()) -> pd.DataFrame:
    return pd.DataFrame(
        {name: _values(column, name in respelt) for name, column in columns.items()}, copy=False
    )


def _values(column: Column, respell: bool = False) -> Any:
    if isinstance(column, MixedColumn):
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
        # A float of days holds a date of our time to within a microsecond.
        return np.rint(values * DAY * 1e6).astype("timedelta64[us]") + np.datetime64(0, "us")
    if column.kind == "logical":
        return values.astype(bool) if column.finite else pd.arrays.BooleanArray(values == 1, column.missing())
    if column.finite and (np.trunc(values) == values).all() and (abs(values) < EXACT).all():
        return values.astype(np.int64)
    return values.astype(np.float32 if column.coarse else np.float64)
