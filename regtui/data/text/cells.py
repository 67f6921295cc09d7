"""A column of text, held as bytes and grouped by shape.

A million numbers or dates come in a few dozen shapes ('$9,999.99', '99/09/9999'). Python decides what each
shape means, and numpy then picks the digits out of all its cells at once.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from regtui.data.columns import Categories, Codes, Indices, Mask, Vector, code_type
from regtui.data.strings import (
    Arrow,
    Bytes,
    bytes_of,
    distinct_texts,
    from_bytes,
    in_arrow,
    nulls_of,
    system_pool,
    values_of,
)
from regtui.data.text.encoding import decode, misencoded
from regtui.work import cached_property

_ODD_SPACES = "\0\xa0\u2009\u202f\u200b\u3000\ufeff"
PADDING = " \t\r\n" + _ODD_SPACES
ZERO, NINE = b"09"
NULL_MARKS = ("\\N", "#N/A")  # written by databases and spreadsheets, and never a level
_SPACES = re.compile("[\xa0\u2009\u202f]")
_WIDE_DIGITS = str.maketrans({chr(ord(narrow) + 0xFEE0): narrow for narrow in "0123456789.,+-%/:"})


@dataclass(frozen=True)
class Habits:
    """What the rest of the file, or the user, says about spellings with two meanings."""

    decimal: str = ""
    forced: bool = False  # the user gave the decimal mark
    wary: bool = False  # even 1.234 may be a thousand and more
    order: str = ""  # dmy or mdy
    na: tuple[str, ...] = ()  # the user's marks for missing


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i holds texts[codes[i]], or is missing if that code is -1. The texts need not be distinct."""

    texts: Arrow
    codes: Codes
    repair: str = ""  # what the texts were rewritten for, if they were

    @classmethod
    def of(cls, texts: Sequence[str], codes: Codes | None = None) -> "Cells":
        return cls(in_arrow(texts), np.arange(len(texts)) if codes is None else codes)

    @classmethod
    def from_arrow(cls, array: Arrow) -> "Cells":
        """From large strings, plain or dictionary-encoded."""
        coded = pa.types.is_dictionary(array.type)
        codes = values_of(array.indices, np.int32) if coded else np.arange(len(array), dtype=np.int32)
        if array.null_count:
            codes = np.where(nulls_of(array), -1, codes)
        texts = array.dictionary if coded else from_bytes(*bytes_of(array))
        return cls(texts, codes.astype(code_type(len(texts))))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        if len(parts) == 1:
            return parts[0]
        texts = pa.concat_arrays([part.texts for part in parts], system_pool())
        codes = np.concatenate([part.codes for part in parts], dtype=code_type(len(texts)))
        row = before = 0
        for part in parts:
            own = codes[row : row + len(part.codes)]
            np.add(own, before, out=own, where=own >= 0)
            row, before = row + len(own), before + len(part.texts)
        return cls(texts, codes, max(part.repair for part in parts))

    def decoded(self, name: str, encoding: str) -> tuple["Cells", str]:
        """From texts that are a file's bytes, in UTF-8 or cp1252. Also tells which, unless all is ASCII."""
        data, offsets = bytes_of(self.texts)
        if data.max(initial=0) < 128:
            return self, ""
        text, encoding = decode(np.insert(data, offsets[1:], ord("\n")).tobytes(), name, encoding)
        if encoding.startswith("utf-8"):
            return self, "utf-8"
        if encoding != "cp1252":
            raise misencoded(name, "UTF-8")
        # A character for each byte, and a line end after each text.
        starts = (offsets + np.arange(len(offsets))).tolist()
        return Cells.of([text[start : stop - 1] for start, stop in pairwise(starts)], self.codes), encoding

    def unescaped(self) -> "Cells":
        """Without what protects a cell from a spreadsheet: ="007" keeps its zeros, and '=1 is no formula."""
        data, offsets = bytes_of(self.texts)
        firsts = data[offsets[:-1][offsets[1:] > offsets[:-1]]]
        if not ((firsts == ord("'")) | (firsts == ord("="))).any():
            return self
        return self._rewritten(unescaped, "cells escaped for a spreadsheet")

    def narrowed(self) -> "Cells":
        """With ordinary digits in the texts that are full-width numbers."""
        data = bytes_of(self.texts)[0]
        if data.max(initial=0) < 0xEF or b"\xef\xbc" not in data.tobytes():
            return self
        return self._rewritten(narrowed, "full-width digits")

    def without(self, marks: Collection[str]) -> "Cells":
        """With the rows that hold these texts missing."""
        if not marks:
            return self
        from pyarrow import compute

        found = compute.index_in(compute.utf8_trim(self.texts, PADDING), value_set=in_arrow(list(marks)))
        return replace(self, codes=np.where(self.by_row(nulls_of(found), False), self.codes, -1))

    def _rewritten(self, rewrite: Callable[[str], str], repair: str) -> "Cells":
        written = self.texts.to_pylist()
        texts = list(map(rewrite, written))
        return self if texts == written else Cells(in_arrow(texts), self.codes, repair)

    def text(self, index: int) -> str:
        return str(self.texts[int(index)].as_py()).strip(PADDING)

    def by_row(self, values: NDArray[Any], missing: float) -> NDArray[Any]:
        """From one value for each text to one for each row."""
        return np.append(values, np.array(missing, values.dtype))[self.codes]

    @cached_property
    def counts(self) -> Indices:
        """The rows that hold each text."""
        counts = np.zeros(len(self.texts) + 1, np.intp)
        np.add.at(counts, self.codes, 1)  # the missing, at -1, count in the last place
        return counts[:-1]

    @cached_property
    def shapes(self) -> "CellShapes":
        return CellShapes(*bytes_of(self.texts), self.counts)

    @cached_property
    def padded(self) -> bool:
        """Whether any text starts or ends with an ASCII space or control character."""
        data, offsets = bytes_of(self.texts)
        filled = offsets[1:] > offsets[:-1]
        edges = np.concatenate([data[offsets[:-1][filled]], data[offsets[1:][filled] - 1]])
        return bool((edges <= ord(" ")).any())

    @cached_property
    def untidy(self) -> bool:
        """Whether `categories` has more to do to the texts than trim them."""
        data = bytes_of(self.texts)[0]
        if data.max(initial=0) < 128:
            return not data.all()
        text = data.tobytes().decode(errors="replace")
        return any(odd in text for odd in _ODD_SPACES) or not unicodedata.is_normalized("NFC", text)

    def categories(self) -> Categories:
        """Trimmed and in one Unicode form. Missing are an empty text, NULL_MARKS, and NA amid spaces."""
        texts, blank = self.texts, self.counts == 0
        if self.padded or self.untidy:
            written = texts.to_pylist()
            trimmed = [
                unicodedata.normalize("NFC", _SPACES.sub(" ", text.strip(PADDING))) for text in written
            ]
            blank |= np.array([new == "NA" != old for new, old in zip(trimmed, written, strict=True)], bool)
            texts = in_arrow(trimmed)
        for mark in ("", *NULL_MARKS):
            blank[_places_of(mark, texts)] = True
        numbering, levels = distinct_texts(texts, blank)
        compact = numbering.astype(code_type(len(levels)))
        return Categories(self.by_row(compact, -1), levels)


class CellShapes:
    """Texts grouped by what is left when every digit becomes 9, but for a 0 that starts a run of digits."""

    def __init__(self, data: Bytes, offsets: Indices, counts: Indices):
        digit = data - ZERO < 10
        follows = np.zeros(len(data) + 1, bool)
        follows[1:], follows[offsets] = digit, False
        masked = np.maximum(data, (digit & (follows[:-1] | (data != ZERO))) * np.uint8(NINE))
        self.of_text, self.texts = distinct_texts(from_bytes(masked, offsets))
        self.rows = np.bincount(self.of_text, counts, len(self.texts))
        self._data, self._offsets = data, offsets
        self._order = np.argsort(self.of_text.astype(np.min_scalar_type(len(self.texts))), kind="stable")
        self._bounds = np.append(0, np.bincount(self.of_text, minlength=len(self.texts)).cumsum())

    def members(self, shape: int) -> Indices:
        return self._order[self._bounds[shape] : self._bounds[shape + 1]]

    def pick(self, shape: int, positions: Sequence[int]) -> Bytes:
        """The ASCII characters at these positions: a row for each text of this shape."""
        text = self.texts[shape]
        windows = np.lib.stride_tricks.sliding_window_view(self._data, len(text.encode()))
        return windows[self._offsets[self.members(shape)]][:, [len(text[:at].encode()) for at in positions]]

    def whole_numbers(self, shape: int, span: tuple[int, int]) -> Vector:
        """What the digits in this span count, for each text of this shape."""
        digits = self.pick(shape, range(*span)) - ZERO
        return digits @ 10.0 ** np.arange(digits.shape[1])[::-1]

    def where(self, chosen: Collection[str]) -> Mask:
        """Which texts have one of these shapes."""
        return np.array([text in chosen for text in self.texts], bool)[self.of_text]


def unescaped(text: str) -> str:
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return text[2:-1]
    return text[1:] if re.match(r"'+[-+=@\t\r]", text) else text


def narrowed(text: str) -> str:
    return text if any(map(str.isalpha, text)) else text.translate(_WIDE_DIGITS)


def _places_of(text: str, texts: Arrow) -> Indices:
    data, offsets = bytes_of(texts)
    places = np.flatnonzero(np.diff(offsets) == len(text))
    for step, byte in enumerate(text.encode()):
        places = places[data[offsets[places] + step] == byte]
    return places
