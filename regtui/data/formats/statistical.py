"""Stata, SPSS and SAS files, through ReadStat."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from regtui.data.content import Content, parsing
from regtui.data.formats import readstat
from regtui.data.formats.arrays import DAY
from regtui.data.formats.arrow import ArrowPart, ArrowTable, StoredField
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.strings import Arrow, from_numpy, in_arrow
from regtui.data.table import Typed, Wanted
from regtui.work import in_order, report

PART_ROWS = 1_000_000
LONGEST = 1e12  # seconds, or about 30,000 years
READERS = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "xport": "read_xport"}
TITLES = {"stata": "Stata", "spss": "SPSS", "sas": "SAS", "xport": "SAS transport"}


class TimeScale(NamedTuple):
    """How a stored number counts time."""

    seconds: float  # in one step
    epoch: int  # the day it counts from, where 0 is 1970-01-01


_1960, _1582 = -3653, -141_428
_SAS = {
    r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|[BE]8601D[NTXZ]|IS8601D[NTZ]|NLDATM[A-Z]*": TimeScale(1, _1960),
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|[BE]8601DA|IS8601DA|MONYY|YYMON|JULIAN|YEAR"
    r"|(WEEK|WORD)DAT[EX]|NLDATE[A-Z]*": TimeScale(DAY, _1960),
    r"TIME|TIMEAMPM|HHMM|MMSS|TOD|[BE]8601TM|IS8601TM": "seconds",
}
# By the start of a column's display format: a date's clock, or the unit of a number that stays as it is.
TIME_FORMATS: dict[str, dict[str, Any]] = {
    "stata": {
        r"%-?t?d.*": TimeScale(DAY, _1960),
        r"%-?t[cC].*": TimeScale(0.001, _1960),
        r"%-?tw.*": "weeks since 1960",
        r"%-?tm.*": "months since 1960",
        r"%-?tq.*": "quarters since 1960",
        r"%-?th.*": "half-years since 1960",
    },
    "spss": {r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR": TimeScale(1, _1582), r"[DM]?TIME": "seconds"},
    "sas": _SAS,
    "xport": _SAS,
}


def _read(content: Content, format: str, origin: Origin, **options: Any) -> tuple[Any, Any]:
    """Columns by name, and what the file says of them. Values that it declares missing come as missing."""
    with parsing(content.name, TITLES[format]), content.opened():
        return readstat.call(
            READERS[format],
            content.path or BytesIO(content.read()),
            disable_datetime_conversion=True,
            encoding=origin.encoding or None,
            **options,
        )


@dataclass(frozen=True)
class _Rows(ArrowPart):
    clocks: Mapping[int, TimeScale]
    renamings: Mapping[int, Mapping[str, str]]  # labels for values that are text

    def arrays(self, positions: Sequence[int], size: int) -> Iterator[list[Arrow]]:
        names, end = [self.fields[position].name for position in positions], self.first + self.rows
        # Each call starts from the top of the file, so it should fetch much.
        for start in range(self.first, end, 4 * size):
            rows = {"row_offset": start, "row_limit": min(4 * size, end - start)}
            columns, _ = _read(self.content, self.format, self.origin, usecols=names, **rows)
            yield [self._array(at, columns[name]) for at, name in zip(positions, names, strict=True)]

    def _array(self, position: int, cells: Any) -> Arrow:
        kind = self.fields[position].type
        if kind == pa.large_string():
            labels = self.renamings.get(position, {})
            return in_arrow([labels.get(cell, cell) for cell in cells] if labels else cells)
        values = np.array(cells, float)
        missing = np.isnan(values)
        if position in self.clocks:
            seconds, epoch = self.clocks[position]
            if (abs(values) * seconds > LONGEST).any():
                raise ValueError(f"{self.fields[position].name} has a date that no calendar holds")
            values = np.rint((np.nan_to_num(values) * seconds + epoch * DAY) * 1000).astype(np.int64)
        return from_numpy(values.astype(np.float32) if kind == pa.float32() else values, missing).view(kind)


@dataclass(frozen=True)
class _FetchedRows(ArrowPart):
    runs: Sequence[Mapping[int, Arrow]]  # arrays by position

    @classmethod
    def of(cls, part: ArrowPart, positions: Sequence[int]) -> "_FetchedRows":
        runs = [dict(zip(positions, arrays, strict=True)) for arrays in part.runs_of(positions)]
        return cls(part.content, part.format, part.fields, part.origin, part.first, part.rows, runs)

    def arrays(self, positions: Sequence[int], size: int) -> Iterator[list[Arrow]]:
        return ([run[position] for position in positions] for run in self.runs)


class _StatisticalTable(ArrowTable):
    def read(self, wanted: Wanted) -> list[Typed]:
        """ReadStat is slow, so one reading serves both to find the types and to convert."""
        parts = []
        for fetched in in_order(lambda part: _FetchedRows.of(part, list(wanted)), self.parts()):
            parts.append(fetched)
            report(len(parts), len(self.parts()))
        return ArrowTable(self.fields, parts, self.reading).read(wanted)


def read_statistical(content: Content, reading: Reading, origin: Origin) -> ArrowTable:
    format = reading.format
    _, about = _read(content, format, origin, metadataonly=True)
    value_labels = about.variable_value_labels or _catalogued(content, about)
    fields, clocks, renamings = [], {}, {}
    for position, name in enumerate(about.column_names):
        stored, labels = about.readstat_variable_types[name], value_labels.get(name, {})
        description = about.column_names_to_labels.get(name) or ""
        timing = _timing(about.original_variable_types[name] or "", format)
        if stored == "string":
            fields.append(StoredField(name, pa.large_string(), description))
            renamings[position] = labels
        elif isinstance(timing, TimeScale):
            fields.append(StoredField(name, pa.timestamp("ms"), description))
            clocks[position] = timing
        else:
            # Stata's .a to .z may have labels too, but they are missing.
            numbered = {float(code): text for code, text in labels.items() if isinstance(code, int | float)}
            numbered = {code: text for code, text in numbered.items() if np.isfinite(code)}
            fields.append(
                StoredField(
                    name, pa.float32() if stored == "float" else pa.float64(), description, numbered, timing
                )
            )
    rows = about.number_rows
    if not rows and fields:  # some files do not say
        rows = len(_read(content, format, origin, usecols=[fields[0].name])[0][fields[0].name])
    parts = [
        _Rows(content, format, fields, origin, first, min(PART_ROWS, rows - first), clocks, renamings)
        for first in range(0, rows or 0, PART_ROWS)
    ]
    return _StatisticalTable(fields, parts, reading)


def _timing(display: str, format: str) -> TimeScale | str:
    if format != "stata":
        display = re.sub(r"\d*\.?\d*$", "", display.upper())  # without its width and decimal places
    meanings = TIME_FORMATS[format].items()
    return next((meaning for pattern, meaning in meanings if re.fullmatch(pattern, display)), "")


def _catalogued(content: Content, about: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a catalogue beside the data."""
    if content.path is None or content.path.suffix.lower() != ".sas7bdat":
        return {}
    for path in (content.path.with_suffix(".sas7bcat"), content.path.with_name("formats.sas7bcat")):
        if path.is_file():
            with parsing(path.name, "a SAS catalogue"):
                known = readstat.call("read_sas7bcat", path)[1].value_labels
            return {name: known.get(format, {}) for name, format in about.variable_to_label.items()}
    return {}
