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
    sheet: str = ""
    sheets: tuple[str, ...] = ()

    def _decisions(self) -> list[tuple[str, str, str]]:
        """A label, a value, and a phrase if the value is worth a mention."""
        separator, decimal = SEPARATORS.get(self.separator, repr(self.separator)), DECIMALS[self.decimal]
        sheet = f"'{self.sheet}' (of {listing(self.sheets, 6)})" if len(self.sheets) > 1 else self.sheet
        skipped = f"{count(self.skipped, 'line')} above the table" if self.skipped else ""
        first = "row numbers, left out" if self.row_numbers else "row names" * self.row_names
        return [
            ("format", self.format, ""),
            ("compression", self.compression, ""),
            ("sheet", sheet, f"sheet {sheet}" * (len(self.sheets) > 1)),
            ("encoding", self.encoding, f"encoding {self.encoding}" * (self.encoding not in ("", "utf-8"))),
            (
                "separator",
                self.separator and separator,
                f"separator {separator}" * (self.separator not in ",\t"),
            ),
            ("decimal mark", self.separator and decimal, "decimal comma" * (self.decimal == ",")),
            ("skipped", skipped, skipped and f"{skipped} skipped"),
            ("left out", f"{count(self.footer, 'row')} below the table" if self.footer else "", ""),
            ("header", "none" * (not self.header), "no header (columns are V1, V2, ...)" * (not self.header)),
            ("first field", first, "row names in the first field" * self.row_names),
        ]

    def facts(self) -> list[tuple[str, str]]:
        # A sheet passes through text on its way in, which is no fact about the file.
        hidden = ("encoding", "separator") if self.sheet else ()
        return [(label, value) for label, value, _ in self._decisions() if value and label not in hidden]

    def unusual(self) -> str:
        """One sentence on whatever differs from UTF-8 with commas or tabs under a header."""
        phrases = [phrase for _, _, phrase in self._decisions() if phrase]
        return f"Read with {', '.join(phrases)}." if phrases else ""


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
    duration: bool = False  # lengths of time became days
