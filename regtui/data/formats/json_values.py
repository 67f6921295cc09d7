"""The values in a JSON text, read a piece at a time, so that a file of records may be of any length."""

import json
import re
from collections.abc import Iterator
from typing import Any

from regtui.data.budget import ensure_room
from regtui.data.content import Content
from regtui.data.text.encoding import decode, decode_pieces
from regtui.errors import UserError
from regtui.work import checkpoint, report

GROWTH = 10  # Python's objects against the text they came from
LONGEST_TOKEN = 12  # characters, such as -Infinity or a pair of \u escapes
WAY_OUT = "Save it as a plain list of records, or with one record on each line. Those may be of any length."

# As a float, NaN would make a column of long whole numbers lose digits.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_BLANK = r"(?:\s|(?:```|//|#).*)*+"  # comments and code fences may stand around the values
_LIST_OF_RECORDS = re.compile(rf"{_BLANK}\[(?=\s*\{{)")
_BEFORE_VALUE = re.compile(_BLANK)
_AFTER_RECORD = re.compile(r"\s*([,\]]?)")


class JsonValues:
    """Those that follow each other, as in JSON Lines. If the text is one list of records, its records."""

    def __init__(self, content: Content, encoding: str) -> None:
        self._content = content
        telling = next((piece for piece in content.pieces() if not piece.isascii()), content.read(0, 4096))
        found = decode(telling, content.name, encoding, whole=len(telling) == content.size)[1]
        self.encoding = "utf-8" if found in ("ascii", "utf-8-sig") else found
        opening = _LIST_OF_RECORDS.match(next(self._pieces()).removeprefix("\ufeff"))
        self.listed = opening is not None
        self._start = opening.end() if opening else 0

    def runs(self) -> Iterator[list[Any]]:
        pieces, size = self._pieces(), self._content.size
        scanner = _Scanner(next(pieces).removeprefix("\ufeff"), self._start, self.listed)
        try:
            for piece in pieces:
                if values := scanner.values(is_last=False):
                    yield values
                else:  # one value fills the piece, so it is probably the whole table
                    ensure_room(GROWTH * size, self._content.name, WAY_OUT)
                    piece += "".join(pieces)
                scanner.add(piece)
            if values := scanner.values(is_last=True):
                yield values
        except json.JSONDecodeError as error:
            raise UserError(
                f"{self._content.name} is not valid JSON at {scanner.place_of(error)}: {error.msg.lower()}."
            ) from None

    def _pieces(self) -> Iterator[str]:
        done = 0
        for text in decode_pieces(self._content.pieces(), self._content.name, self.encoding):
            checkpoint()
            done += len(text)
            report(done, self._content.size)
            yield text


class _Scanner:
    """The text that is not yet decoded, and where it stands in the file."""

    def __init__(self, text: str, start: int, listed: bool) -> None:
        self._text, self._at = text, start
        self._listed = self._in_list = listed
        self._lines_above = self._columns_before = 0

    def add(self, piece: str) -> None:
        done = self._text[: self._at]
        self._lines_above += done.count("\n")
        _, broken, line = done.rpartition("\n")
        self._columns_before = len(line) if broken else self._columns_before + len(line)
        self._text, self._at = self._text[self._at :] + piece, 0

    def values(self, is_last: bool) -> list[Any]:
        """As many as are whole."""
        text, values = self._text, []
        try:
            while (gap := _BEFORE_VALUE.match(text, self._at)) and gap.end() < len(text):
                if self._listed and not self._in_list:
                    raise json.JSONDecodeError("There is more after the list", text, gap.end())
                value, end = _DECODER.raw_decode(text, gap.end())
                if self._in_list and (mark := _AFTER_RECORD.match(text, end)):
                    if not mark[1]:
                        raise json.JSONDecodeError("Expecting ',' or ']'", text, mark.end())
                    self._in_list, end = mark[1] == ",", mark.end()
                values.append(value)
                self._at = end
            if self._in_list:
                raise json.JSONDecodeError("Expecting value", text, len(text))
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(text) - LONGEST_TOKEN or error.msg.startswith("Unterminated")
            if is_last or not is_cut:
                raise
        return values

    def place_of(self, error: json.JSONDecodeError) -> str:
        column = error.colno + self._columns_before if error.lineno == 1 else error.colno
        return f"line {self._lines_above + error.lineno}, column {column}"
