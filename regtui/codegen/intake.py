"""What a script must do to get the columns that regtui got, in terms that suit either language."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regtui.codegen.page import comment
from regtui.data.columns import Categories, Doubtful, Numbers
from regtui.data.datasets import DATASETS
from regtui.data.reading import GAPS, Spelling
from regtui.data.source import Source
from regtui.data.text.census import kind_of
from regtui.data.text.numbers import is_missing
from regtui.errors import UserError
from regtui.formula.parser import parse_expression
from regtui.session.analysis import Analysis

PLACEHOLDER = "PATH/TO/YOUR/DATA"
SAVE_AS_CSV = 'regtui.load(path).to_csv("plain.csv", index=False) saves a copy that any program reads.'
MOST_STRAYS = 100


def unreadable(what: str) -> UserError:
    return UserError(f"A script cannot read {what} as regtui does.", SAVE_AS_CSV)


@dataclass(frozen=True)
class Field:
    """One column that the model uses."""

    source: Source
    name: str

    @property
    def kind(self) -> str:
        """number, date, logical, text or doubtful. The last stays text until its numbers are needed."""
        column = self.source.column(self.name)
        return column.kind if isinstance(column, Numbers) else "doubtful" if self.strays else "text"

    @property
    def spelling(self) -> Spelling:
        return self.source.spelling(self.name) or Spelling()

    @property
    def dressed(self) -> bool:
        """Whether its numbers have more to them than digits, a minus and a decimal mark."""
        return bool(self.spelling.thousands or self.spelling.signs or self.spelling.brackets)

    @property
    def levels(self) -> list[str]:
        column = self.source.column(self.name)
        cells = column.cells if isinstance(column, Doubtful) else column
        return list(cells.levels) if isinstance(cells, Categories) else []

    @cached_property
    def strays(self) -> list[str]:
        column = self.source.column(self.name)
        if not isinstance(column, Doubtful):
            return []
        return [
            column.cells.levels[code] for code in np.unique(column.cells.codes[column.doubts]) if code >= 0
        ]

    def marks(self) -> list[str]:
        """The cells to take as missing, where an empty one is not the only kind."""
        stored = self.source.reading.format not in ("text", "excel", "memory")
        if not self.levels:
            return ["", "NA", *self.spelling.missing]
        if "NA" in self.levels and self.gaps and not stored:
            raise unreadable(f'{self.name}, which has both missing values and the text "NA",')
        return [""] if stored or "NA" in self.levels else ["", "NA"]

    def not_numbers(self) -> list[str]:
        if len(self.strays) > MOST_STRAYS:
            raise unreadable(f"{self.name}, with its {len(self.strays):,} kinds of stray text,")
        return ["", "NA", *self.spelling.missing, *self.strays]

    @property
    def gaps(self) -> bool:
        return bool(self.source.column(self.name).missing().any())

    @property
    def plain(self) -> bool:
        """Whether R's and pandas' readers, left to themselves, agree with ours."""
        spelling = self.spelling
        if self.kind == "text":
            levels = self.levels
            wordy = any(kind_of(level) == "word" and level not in ("T", "F") for level in levels)
            return wordy and not spelling.padded and not any(map(is_missing, levels))
        foreign = self.kind == "number" and spelling.decimal != self.source.reading.decimal
        return not (self.strays or self.dressed or spelling.missing or foreign)


class Intake:
    """Data that was never in a file is taken to be saved as plain CSV."""

    def __init__(self, analysis: Analysis) -> None:
        model, where = analysis.model, analysis.selection.where
        self.source = source = analysis.source
        nodes = [*model.sample.evaluated, *([parse_expression(where)] if where else [])]
        used = {name for node in nodes for name in node.names}
        self.fields = {name: Field(source, name) for name in source.names if name in used}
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
        reading, laid_out = self.reading, self.reading.format in ("text", "excel")
        if reading.separator == GAPS:
            raise unreadable("columns that are aligned with spaces and also hold spaces")
        if reading.compression and self.format != "text":
            raise unreadable(f"a packed {self.format} file")
        if reading.untidy and not laid_out:
            raise unreadable("JSON that is not a flat list of records")
        for name, field in self.fields.items():
            if field.spelling.duration:
                raise unreadable(f"{name}, a length of time,")
            if field.spelling.date_format == "mixed":
                raise unreadable(f"{name}, whose dates are spelt in several ways,")
            if self.source.is_renamed(name) and not laid_out:
                raise unreadable(f"{name}, which has no name of its own in the data,")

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
