"""What was decided in reading a file: enough to show, and to write R or pandas code that does the same."""

from dataclasses import dataclass

from regtui.errors import listing
from regtui.figures import count

SPACES = " "  # as a separator: any run of spaces and tabs
GAPS = "  "  # a run of two or more, so that a cell may hold single spaces
SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "pipe", SPACES: "spaces", GAPS: "wide gaps"}
DECIMALS = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Reading:
    format: str  # text, excel (ODS too), parquet, feather, json, jsonl, stata or memory
    compression: str = ""  # gzip, bz2, xz, zstd or zip
    encoding: str = ""
    separator: str = ""
    decimal: str = "."
    skipped: int = 0  # lines above the header
    footer: int = 0  # rows of totals or footnotes left out at the end, not counting blank ones
    header: bool = True  # without one, the columns are V1, V2, …
    row_names: bool = False  # the header is one field short, as R writes it
    row_numbers: bool = False  # the first field has no name and only counts the rows, so it is left out
    margin: int = 0  # empty columns to the left of a sheet's table
    untidy: bool = False  # a strict reader would find other names or other rows
    repair: str = ""  # what the file needed that a generated script cannot do: "summary rows among the data"
    guessed_encoding: bool = False
    sheet: str = ""
    sheets: tuple[str, ...] = ()

    def facts(self) -> list[tuple[str, str]]:
        """Each decision under its label."""
        facts = {"format": self.format, "compression": self.compression, "sheet": self._sheet_among_others()}
        # A sheet passes through text on its way in, which is no fact about the file.
        if not self.sheet:
            facts |= {"encoding": self.encoding, "separator": self._separator_name()}
        if self.separator:
            facts["decimal mark"] = DECIMALS[self.decimal]
        if self.skipped:
            facts["skipped"] = f"{count(self.skipped, 'line')} above the table"
        if self.footer:
            facts["left out"] = f"{count(self.footer, 'row')} below the table"
        if not self.header:
            facts["header"] = "none"
        if self.row_numbers:
            facts["first field"] = "row numbers, left out"
        elif self.row_names:
            facts["first field"] = "row names"
        return [(label, value) for label, value in facts.items() if value]

    def unusual(self) -> str:
        """One sentence on whatever differs from UTF-8 with commas or tabs under a header."""
        phrases = []
        if len(self.sheets) > 1:
            phrases.append(f"sheet {self._sheet_among_others()}")
        if self.encoding not in ("", "utf-8"):
            phrases.append(f"encoding {self.encoding}")
        if self.separator not in ("", ",", "\t"):
            phrases.append(f"separator {self._separator_name()}")
        if self.decimal == ",":
            phrases.append("decimal comma")
        if self.skipped:
            phrases.append(f"{count(self.skipped, 'line')} above the table skipped")
        if not self.header:
            phrases.append("no header (columns are V1, V2, ...)")
        if self.row_names:
            phrases.append("row names in the first field")
        return f"Read with {', '.join(phrases)}." if phrases else ""

    def name_hint(self) -> str:
        """What to add to the hint when a column's name is not found."""
        if self.guessed_encoding and self.encoding == "cp1252":
            return "The encoding cp1252 was a guess: if names look garbled, give --encoding, such as cp1251."
        return ""

    def _sheet_among_others(self) -> str:
        return f"'{self.sheet}' (of {listing(self.sheets, 6)})" if len(self.sheets) > 1 else self.sheet

    def _separator_name(self) -> str:
        return SEPARATORS.get(self.separator, repr(self.separator)) if self.separator else ""


@dataclass(frozen=True)
class Spelling:
    """How a column's text became numbers or dates."""

    decimal: str = "."
    thousands: str = ""
    signs: bool = False  # currency signs, percent signs or a unit were dropped, or a Unicode minus was read
    brackets: bool = False  # (12) or 12- is -12
    missing: tuple[str, ...] = ()  # the marks seen, other than an empty cell and NA
    date_format: str = ""  # for strptime; "ISO8601" if the cells mix ISO forms, "mixed" if they mix others
    padded: bool = False  # spaces around text were dropped
    duration: bool = False  # lengths of time became numbers
    repair: str = ""  # what the cells needed that a generated script cannot do: "lengths of time"
