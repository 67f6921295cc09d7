"""Where rows of delimited text begin and end, and the repairs that let Arrow's strict parser read them."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regtui.data.columns import Indices, Mask
from regtui.data.reading import GAPS, SPACES
from regtui.data.text.cells import Arrow, Bytes

NEWLINE, RETURN, QUOTE, SPACE, TAB, ZERO = b'\n\r" \t0'


class Records:
    """Text that starts at the start of a row. A row that an open quote leaves unfinished is not counted."""

    def __init__(self, text: bytes, separator: str):
        self.separator, self.delimiter = separator, delimiter_of(separator)
        self.aligned = separator in (SPACES, GAPS)
        self.data = data = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
        if RETURN in text:
            returns = np.flatnonzero(data == RETURN)
            if len(alone := returns[data[returns + 1] != NEWLINE]):
                self.data = data = data.copy()
                data[alone] = NEWLINE
        self._bounds = "\n\r" + (" \t" if self.aligned else separator)
        self.quotes = self._quotes() if QUOTE in text else np.empty(0, np.intp)
        self.breaks = np.flatnonzero(data == NEWLINE)
        closing = np.flatnonzero(self._outside(self.breaks))
        self.ends = self.breaks[closing]
        self.starts = np.append(0, self.ends + 1)[:-1]
        self.lines = np.append(0, closing + 1)[:-1]  # the line on which each row starts, from 0
        self.blank = self._blank(text)

    @property
    def size(self) -> int:
        """The bytes in finished rows."""
        return int(self.ends[-1]) + 1 if len(self.ends) else 0

    @property
    def clean(self) -> bool:
        return not (self.aligned or self.blank.any() or len(self._indented))

    def runaway(self) -> int | None:
        """The line of a stray quote that swallows line ends until some other cell's quote closes it."""
        if len(self.ends) == len(self.breaks):
            return None
        closers = np.searchsorted(self.quotes, self.breaks[~self._outside(self.breaks)])
        closers = closers[closers < len(self.quotes)]
        after = self._skip(self.quotes[closers] + 1, "" if self.aligned else " ")
        stray = closers[~_among(self._bounds + '"')[self.data[after]]]
        return int(np.searchsorted(self.breaks, self.quotes[stray[0] - 1])) if len(stray) else None

    def tidied(self) -> "Records":
        """Without blank rows and without spaces before an opening quote; aligned columns get tabs."""
        data = self.data
        dropped = self._within(self.starts[self.blank], self.ends[self.blank] + 1)
        dropped |= self._within(self._skip(self._indented - 1, " ", -1) + 1, self._indented)
        if self.aligned:
            quoted = self._within(self.quotes[:-1:2], self.quotes[1::2])
            white = ((data == SPACE) | (data == TAB) | (data == RETURN)) & ~quoted
            first, after = np.flatnonzero(np.diff(white, prepend=False)).reshape(-1, 2).T
            inner = (data[first - 1] != NEWLINE) & (data[after] != NEWLINE)
            lone = inner & (after - first == 1) & (self.separator == GAPS)
            white[first[inner]] = False
            data = data.copy()
            data[first[inner & ~lone]] = TAB
            dropped |= white
        return Records(data[: self.size][~dropped[: self.size]].tobytes(), self.delimiter)

    @cached_property
    def _separators(self) -> tuple[Indices, Indices]:
        """Their positions, and how many come before each row and after the last."""
        found = np.flatnonzero(self.data == ord(self.delimiter))
        found = found[self._outside(found)] if len(self.quotes) else found
        return found, np.append(0, np.searchsorted(found, self.ends))

    @property
    def fields(self) -> Indices:
        return np.diff(self._separators[1]) + 1

    def overfull(self, width: int) -> Mask:
        """The rows with anything but empty fields beyond `width`."""
        long = self.fields > width
        long[long] = self._skip(self._beyond(width), f'{self.delimiter} \r"') != self.ends[long]
        return long

    def fitted(self, width: int) -> bytes:
        """Every row cut or filled to `width` fields."""
        ends = self.ends - (self.data[self.ends - 1] == RETURN)
        filling = np.repeat(ends, np.maximum(width - self.fields, 0))
        kept = ~self._within(self._beyond(width), self.ends[self.fields > width])
        filled = np.insert(self.data[: self.size], filling, ord(self.delimiter))
        return filled[np.insert(kept[: self.size], filling, True)].tobytes()

    def cells(self) -> list[list[str]]:
        """The fields of each row that is not blank. For a few rows only."""
        tidy = self.tidied()
        cuts, before = (part.tolist() for part in tidy._separators)
        text, rows = tidy.data.tobytes(), []
        for row in np.flatnonzero(np.full(len(tidy.ends), tidy.size > 1)).tolist():
            edges = [int(tidy.starts[row]) - 1, *cuts[before[row] : before[row + 1]], int(tidy.ends[row])]
            rows.append([_unquoted(text[start + 1 : end]) for start, end in pairwise(edges)])
        return rows

    def fields_at(self, positions: Indices) -> set[int]:
        """Which fields hold these bytes."""
        found, before = self._separators
        return set(
            (np.searchsorted(found, positions) - before[np.searchsorted(self.ends, positions)]).tolist()
        )

    def _blank(self, text: bytes) -> Mask:
        """The rows of nothing but separators, and the rules drawn under a header or around a table."""
        filler = f'{self.separator} \t\r"\0\x1a'
        firsts = self._skip(self.starts, filler)
        blank: Mask = firsts == self.ends
        for row in np.flatnonzero(~blank & (self._skip(firsts, f"{filler}-+=:`") == self.ends)):
            blank[row] = bool(re.search(rb"[-=`]{3}", text[firsts[row] : self.ends[row]]))
        return blank

    def _beyond(self, width: int) -> Indices:
        found, before = self._separators
        return found.take(before[:-1][self.fields > width] + width - 1)

    def _quotes(self) -> Indices:
        """The quotes that open and close cells, in turn. One inside a bare cell is just a character."""
        found = np.flatnonzero(self.data == QUOTE)

        def opening(quotes: Indices) -> Mask:
            # Position -1 is the last line end, which serves as the one before the first row.
            return _among(self._bounds)[self.data[self._skip(quotes - 1, "" if self.aligned else " ", -1)]]

        if (opening(found[::2]) | (self.data[found[::2] - 1] == QUOTE)).all():
            return found
        kept: list[int] = []
        for position, opens in zip(found.tolist(), opening(found).tolist(), strict=True):
            if opens or len(kept) % 2 or (kept and kept[-1] == position - 1):
                kept.append(position)
        return np.array(kept, np.intp)

    @cached_property
    def _indented(self) -> Indices:
        openers = self.quotes[:0] if self.aligned else self.quotes[::2]
        return openers.compress(self.data[openers - 1] == SPACE)

    def _outside(self, positions: Indices) -> Mask:
        if not len(self.quotes):
            return np.ones(len(positions), bool)
        return ~(np.searchsorted(self.quotes, positions) & 1).astype(bool)

    def _within(self, starts: Indices, stops: Indices) -> Mask:
        """True in each of these ranges, which are in order and do not overlap."""
        edges = np.concatenate([[0], np.column_stack([starts, stops]).ravel(), [len(self.data)]])
        return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))

    def _skip(self, positions: Indices, characters: str, step: int = 1) -> Indices:
        """From each position, the nearest that holds none of these characters."""
        skipped = _among(characters)
        moving = np.flatnonzero(skipped[self.data[positions]])
        positions = positions.copy()
        for _ in range(16):
            if not len(moving):
                return positions
            positions[moving] += step
            moving = moving[skipped[self.data[positions[moving]]]]
        others = np.append(-1, np.flatnonzero(~skipped[self.data]))
        ahead = np.searchsorted(others, positions[moving], "left" if step > 0 else "right")
        positions[moving] = others[ahead - (step < 0)]
        return positions


def delimiter_of(separator: str) -> str:
    """What separates the fields once they are tidied."""
    return "\t" if separator in (SPACES, GAPS) else separator


def leading_zeros(text: bytes, delimiter: str) -> Indices:
    """Where a field may start with a zero that another digit follows."""
    data: Bytes = np.frombuffer(text, np.uint8)
    # Spaces, quotes and line ends all come before '#'.
    starts = (data[:-2] == ord(delimiter)) | (data[:-2] < ord("#"))
    found = np.flatnonzero(starts & (data[1:-1] == ZERO) & (data[2:] - ZERO < 10)) + 1
    return np.append(0, found) if text[:1] == b"0" and text[1:2].isdigit() else found


def parse(text: bytes, delimiter: str, width: int, types: Mapping[int, Arrow], decimal: str) -> list[Arrow]:
    """An array for each field in `types`. Only a bare NA or an empty field is null."""
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(
            column_names=list(map(str, range(width))), use_threads=False, block_size=len(text) + 1
        ),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        csv.ConvertOptions(
            column_types={str(field): kind for field, kind in types.items()},
            include_columns=list(map(str, types)),
            null_values=["", "NA"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            decimal_point=decimal,
        ),
    )
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
    ]


@cache
def _among(characters: str) -> Mask:
    """A table of the 256 bytes."""
    table = np.zeros(256, bool)
    table[list(characters.encode())] = True
    return table


def _unquoted(field: bytes) -> str:
    text = field.decode(errors="replace").strip()
    return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text
