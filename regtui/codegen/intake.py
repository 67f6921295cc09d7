"""What a script must do to get the columns that regtui got, in terms that suit either language."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regtui.codegen.page import comment
from regtui.data.batches import Batch
from regtui.data.columns import Categories, Column, MixedColumn, Numbers, as_key
from regtui.data.datasets import DATASETS
from regtui.data.origin import TALLY
from regtui.data.reading import GAPS, Spelling
from regtui.data.reshaping.stacking import unstacked
from regtui.data.source import Source
from regtui.data.text.census import kind_of
from regtui.data.text.numbers import is_missing
from regtui.errors import UserError
from regtui.work import cached_property

PLACEHOLDER = "PATH/TO/YOUR/DATA"
MOST_STRAYS = 100
LAID_OUT = ("text", "excel")  # formats in which the table has to be found
STATISTICAL = ("stata", "spss", "sas", "xport")
PACKINGS = ("", "gzip", "bz2", "xz", "zip")  # that R and pandas open by themselves


def unreadable(what: str, trouble: str = "") -> UserError:
    why = f": it has {trouble}" if trouble else ""
    return UserError(
        f"A script cannot read {what} as regtui does{why}.",
        "`regtui clean DATA > plain.csv` saves the table as plain CSV. Ask for the script of that file.",
    )


def some_rows(source: Source, names: Iterable[str]) -> tuple[Batch, bool]:
    """These columns, and whether in all their rows."""
    known = [name for name in dict.fromkeys(names) if source.has(name)]
    return (source.whole(known), True) if source.fits(known) else (source.glimpse(known), False)


@dataclass(frozen=True)
class Field:
    """One column of the data that a model uses."""

    source: Source
    name: str
    column: Column
    complete: bool  # if not, `column` has only some of the rows

    @property
    def kind(self) -> str:
        """number, date, logical, text or mixed. The last stays text until its numbers are needed."""
        if isinstance(self.column, Numbers):
            return self.column.kind
        return "mixed" if isinstance(self.column, MixedColumn) else "text"

    @cached_property
    def spelling(self) -> Spelling:
        return self.source.spelling(self.name) or Spelling()

    @property
    def date_format(self) -> str:
        format = self.source.reading.format
        if format == "memory" and isinstance(self.column, Numbers) and self.column.offset is not None:
            return "%Y-%m-%d %H:%M:%S%z"
        # A sheet's dates have a type, so their spelling does not matter.
        return (
            "" if format == "excel" and self.spelling.date_format == "ISO8601" else self.spelling.date_format
        )

    @property
    def dressed(self) -> bool:
        """Whether its numbers have more to them than digits, a minus and a decimal mark."""
        return bool(self.spelling.thousands or self.spelling.signs or self.spelling.brackets)

    @property
    def levels(self) -> list[str]:
        cells = as_key(self.column)
        return list(cells.levels) if isinstance(cells, Categories) else []

    @property
    def codes(self) -> list[float]:
        """The numbers that the file holds in place of the levels, if it does."""
        labelled = self.source.reading.format in (*STATISTICAL, "rds")
        if labelled and isinstance(self.column, Categories) and self.column.numbers is not None:
            return [*map(float, self.column.numbers)]
        return []

    @cached_property
    def strays(self) -> list[str]:
        if not isinstance(self.column, MixedColumn):
            return []
        cells = self.column.cells
        return [cells.levels[code] for code in np.unique(cells.codes[self.column.doubts]) if code >= 0]

    @property
    def named_missing(self) -> list[str]:
        return [text for text in self.source.origin.na if text != "none"]

    @property
    def missing_numbers(self) -> list[float]:
        """What --na names, where this column holds numbers."""
        numbers = []
        for text in self.named_missing if self.kind == "number" else ():
            try:
                numbers.append(float(text.replace(self.spelling.decimal, ".")))
            except ValueError:
                continue
        return numbers

    def marks(self) -> list[str]:
        """The cells of text to take as missing."""
        stored = self.source.reading.format not in (*LAID_OUT, "memory")
        if "NA" in self.levels and self.gaps and self.source.reading.format in ("text", "memory"):
            raise unreadable(self.name, 'both missing values and the text "NA"')
        usual = [""] if stored or "NA" in self.levels else ["", "NA"]
        return list(dict.fromkeys([*usual, *self.spelling.missing, *self.named_missing]))

    def not_numbers(self) -> list[str]:
        if len(self.strays) > MOST_STRAYS or (self.kind == "mixed" and not self.complete):
            raise unreadable(self.name, "too many kinds of stray text")
        return list(dict.fromkeys(["", "NA", *self.spelling.missing, *self.named_missing, *self.strays]))

    @property
    def gaps(self) -> bool:
        return not self.complete or bool(self.column.missing().any())

    @property
    def plain(self) -> bool:
        """Whether R's and pandas' readers, left to themselves, agree with ours."""
        spelling = self.spelling
        if spelling.missing or self.kind == "mixed":
            return False
        if self.kind == "text":
            wordy = any(kind_of(level) == "word" and level not in ("T", "F") for level in self.levels)
            return wordy and not (spelling.padded or self.named_missing or any(map(is_missing, self.levels)))
        foreign = self.kind == "number" and spelling.decimal != self.source.reading.decimal
        return not (self.dressed or foreign)

    def check(self) -> None:
        name, format = self.name, self.source.reading.format
        if self.spelling.repair:
            raise unreadable(name, self.spelling.repair)
        if isinstance(self.column, Numbers) and self.column.unit and format not in STATISTICAL:
            raise unreadable(name, f"lengths of time, which regtui counts in {self.column.unit}")
        if self.spelling.date_format == "mixed":
            raise unreadable(name, "dates that are spelt in several ways")
        if self.source.is_renamed(name) and format not in LAID_OUT:
            raise unreadable(name, "no name of its own in the data")


class Intake:
    """Data that was never in a file is taken to be saved as plain CSV."""

    def __init__(self, source: Source, names: Iterable[str]) -> None:
        self.stack, wanted = source.origin.stack, set(names)
        if self.stack:
            source = unstacked(source)
            if wanted - {*source.names, "name", "value"}:
                raise unreadable("a column that --stack has renamed")
            wanted = wanted - {"name", "value"} | set(self.stack)
        self.source = source
        rows, complete = some_rows(source, (name for name in source.names if name in wanted))
        self.fields = {name: Field(source, name, column, complete) for name, column in rows.columns.items()}
        self.rows = source.rows  # which settles the Reading
        self.reading = reading = source.reading
        self.format = "text" if reading.format == "memory" else reading.format
        self.separator = reading.separator or ","
        self.above = reading.skipped + reading.header  # lines before the first row
        self.margin = reading.margin + reading.row_numbers  # fields before the first column
        self._check()
        # Unless `plain`, every cell is read as text and then converted.
        self.plain = (
            self.format == "text"
            and not (reading.untidy or reading.footer)
            and all(field.plain for field in self.fields.values())
        )

    def _check(self) -> None:
        reading, path = self.reading, self.source.path
        if reading.format == "sqlite":
            raise unreadable("a database")
        if self.source.origin.location.startswith(TALLY):
            raise unreadable("a tally")
        if reading.repair:
            raise unreadable(self.source.name, reading.repair)
        if reading.separator == GAPS:
            raise unreadable("columns that are aligned with spaces and also hold spaces")
        if reading.compression not in PACKINGS or (reading.compression and self.format != "text"):
            raise unreadable(f"a {self.format} file packed by {reading.compression}")
        if reading.compression == "zip" and path:
            with zipfile.ZipFile(path) as archive:
                if len(archive.namelist()) > 1:
                    raise unreadable("a zip archive that holds more than the table")
        if reading.untidy and self.format not in LAID_OUT:
            raise unreadable("JSON that is not a flat list of records")
        for field in self.fields.values():
            field.check()

    def location(self) -> tuple[list[str], str]:
        """A comment, if one is needed, and the path."""
        source = self.source
        if source.path:
            return [], str(source.path)
        if source.origin.location in DATASETS:
            return comment(f"The copy of {source.name} that came with regtui."), str(
                DATASETS[source.name].path
            )
        saved = "as CSV" if self.reading.format == "memory" else "as it was piped in"
        return comment(
            f"EDIT THIS: the data was not a file. Save it {saved}, and give its path."
        ), PLACEHOLDER
