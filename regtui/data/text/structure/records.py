"""Where rows of delimited text begin and end, and the repairs that let Arrow's strict parser read them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from regtui.data.columns import Indices, Mask
from regtui.data.reading import GAPS, SPACES
from regtui.data.text.structure.quoting import unwrapped, with_quotes_doubled, without_padding
from regtui.work import cached_property

NEWLINE, RETURN, QUOTE, BACKSLASH, SPACE, TAB = b'\n\r"\\ \t'


@dataclass(frozen=True)
class SpacedField:
    """The one field of aligned columns that holds spaces. It takes whatever the others leave."""

    before: int  # fields
    after: int
    numbers: bool  # its later words may be numbers, as in Fiat 128


@dataclass(frozen=True)
class TextDialect:
    separator: str
    encoding: str = ""  # utf-8 or cp1252, or empty while all has been ASCII
    spaced: SpacedField | None = None
    wrapped: bool = False  # every line stands in quotes
    padding: str = ""  # another separator, with which a spreadsheet has filled up the lines

    @property
    def aligned(self) -> bool:
        return self.separator in (SPACES, GAPS)

    @property
    def delimiter(self) -> str:
        """What separates the fields once they are tidied."""
        return "\t" if self.aligned else self.separator


@dataclass(frozen=True, eq=False)
class TextLine:
    """One row that is not blank, taken apart for a closer look."""

    cells: list[str]
    written: bytes
    record: int  # its index in the Records that it came from
    number: int  # of its first line there, from 0
    after_gap: bool  # an empty line is above it

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def label(self) -> str:
        return next(filter(None, self.cells), "")

    def cell(self, field: int) -> str:
        return self.cells[field] if field < len(self.cells) else ""


class Records:
    """Text that starts at the start of a row. A row that an open quote leaves unfinished is not counted."""

    def __init__(self, text: bytes, dialect: TextDialect):
        self.dialect, self.aligned = dialect, dialect.aligned
        self.separator, self.delimiter = dialect.separator, dialect.delimiter
        self.data = data = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
        if RETURN in text:
            returns = np.flatnonzero(data == RETURN)
            if len(alone := returns[data[returns + 1] != NEWLINE]):
                self.data = data = data.copy()
                data[alone] = NEWLINE
        self.requoted = False  # some line was not written as CSV is
        if BACKSLASH in text and b'\\"' in text:
            self._requote(with_quotes_doubled(data.tobytes(), self.separator))
        if dialect.padding:
            self._requote(without_padding(self.data.tobytes(), dialect.padding))
        self._bounds = "\n\r" + (" \t" if self.aligned else self.separator)
        self.quotes = self._quotes() if QUOTE in text else np.empty(0, np.intp)
        self.breaks = np.flatnonzero(data == NEWLINE)
        closing = np.flatnonzero(self._outside(self.breaks))
        self.ends = self.breaks[closing]
        self.starts = np.append(0, self.ends + 1)[:-1]
        self.lines = np.append(0, closing + 1)[:-1]  # the line on which each row starts, from 0
        if len(self.quotes) and not self.aligned:
            self._unwrap()
        self.blank = self._blank(text)

    def _requote(self, text: bytes) -> None:
        if text != self.data.tobytes():
            self.data, self.requoted = np.frombuffer(text, np.uint8), True

    def _unwrap(self) -> None:
        """Take the quotes off each row that is one quoted cell, and has other cells inside it."""
        closers = self.quotes[1::2]
        doubled = self.data[closers + 1] == QUOTE
        if not (self.dialect.wrapped or doubled.any()):
            return
        cell_ends = np.append(closers[~doubled], -1)
        stops = self._skip(self.ends - 1, " \r", -1) + 1
        first_cell_ends = cell_ends[np.searchsorted(cell_ends[:-1], self.starts)]
        whole = (self.data[self.starts] == QUOTE) & (first_cell_ends == stops - 1)
        if whole.any():
            text = bytearray(self.data)
            for start, stop in zip(self.starts[whole].tolist(), stops[whole].tolist(), strict=True):
                text[start:stop] = unwrapped(bytes(text[start:stop]), self.separator, self.dialect.wrapped)
            self._requote(bytes(text))
            self.quotes = self._quotes()

    @property
    def size(self) -> int:
        """The bytes in finished rows."""
        return int(self.ends[-1]) + 1 if len(self.ends) else 0

    @property
    def clean(self) -> bool:
        return not (self.needs_tidying or self.blank.any())

    @property
    def needs_tidying(self) -> bool:
        return self.aligned or self.requoted or len(self._indented) > 0

    def runaway(self) -> int | None:
        """The line of a stray quote that swallows line ends until some other cell's quote closes it."""
        if len(self.ends) == len(self.breaks):
            return None
        closers = np.searchsorted(self.quotes, self.breaks[~self._outside(self.breaks)])
        closers = closers[closers < len(self.quotes)]
        after = self._skip(self.quotes[closers] + 1, "" if self.aligned else " ")
        stray = closers[~_among(self._bounds + '"')[self.data[after]]]
        return int(np.searchsorted(self.breaks, self.quotes[stray[0] - 1])) if len(stray) else None

    def kept(self, omitted: Sequence[int] = ()) -> Indices:
        """The rows that are neither blank nor omitted."""
        kept = ~self.blank
        kept[list(omitted)] = False
        return np.flatnonzero(kept)

    def tidied(self, omitted: Sequence[int] = ()) -> "Records":
        """The `kept` rows, without spaces before an opening quote; aligned columns get tabs."""
        data, unwanted = self.data, self.blank.copy()
        unwanted[list(omitted)] = True
        dropped = self._within(self.starts[unwanted], self.ends[unwanted] + 1)
        dropped |= self._within(self._skip(self._indented - 1, " ", -1) + 1, self._indented)
        if self.aligned:
            quoted = self._within(self.quotes[:-1:2], self.quotes[1::2])
            white = ((data == SPACE) | (data == TAB) | (data == RETURN)) & ~quoted
            first, after = np.flatnonzero(np.diff(white, prepend=False)).reshape(-1, 2).T
            inner = (data[first - 1] != NEWLINE) & (data[after] != NEWLINE)
            lone = inner & (after - first == 1) & (self.separator == GAPS)
            if self.dialect.spaced:
                lone[inner] = self._in_field(self.dialect.spaced, first[inner], after[inner])
            white[first[inner]] = False
            data = data.copy()
            data[first[lone]] = SPACE
            data[first[inner & ~lone]] = TAB
            dropped |= white
        return Records(data[: self.size][~dropped[: self.size]].tobytes(), TextDialect(self.delimiter))

    def _in_field(self, spaced: SpacedField, starts: Indices, stops: Indices) -> Mask:
        """Which of the gaps between words lie inside this field."""
        rows, gaps = np.searchsorted(self.ends, starts), np.arange(len(starts))
        earlier, later = gaps - np.searchsorted(rows, rows), np.searchsorted(rows, rows, "right") - 1 - gaps
        inside: Mask = (earlier >= spaced.before) & (later >= spaced.after)
        if spaced.after:
            inside &= stops - starts == 1
        if not spaced.numbers:
            inside &= ~_among("0123456789-+.")[self.data[stops]]
        return inside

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

    def take(self, rows: Iterable[int]) -> list[TextLine]:
        """These rows, none of them blank. For a few only."""
        rows = [int(row) for row in rows]
        if not rows:
            return []
        written = [self.data[self.starts[row] : self.ends[row]].tobytes() for row in rows]
        tidy = Records(b"\n".join(written), self.dialect)
        tidy = tidy if tidy.clean else tidy.tidied()
        cuts, before = (part.tolist() for part in tidy._separators)
        text, encoding, lines = tidy.data.tobytes(), self.dialect.encoding or "utf-8", []
        for at, row in enumerate(rows[: len(tidy.ends)]):
            edges = [int(tidy.starts[at]) - 1, *cuts[before[at] : before[at + 1]], int(tidy.ends[at])]
            cells = [_unquoted(text[start + 1 : end], encoding) for start, end in pairwise(edges)]
            lines.append(
                TextLine(cells, written[at].rstrip(b"\r"), row, int(self.lines[row]), self._gap_above(row))
            )
        return lines

    def _gap_above(self, row: int) -> bool:
        """A ruled line is no gap."""
        if not row or not self.blank[row - 1]:
            return False
        return not re.search(rb"[-=]", self.data[self.starts[row - 1] : self.ends[row - 1]].tobytes())

    def starting_with(self, character: str) -> Indices:
        """The rows that do so, after any spaces."""
        return np.flatnonzero(self.data[self._skip(self.starts, " ")] == ord(character))

    def ending_with(self, text: bytes) -> Indices:
        ends = self.ends - (self.data[self.ends - 1] == RETURN)
        rows = np.flatnonzero(ends - self.starts >= len(text))
        for back, byte in enumerate(reversed(text[-32:]), 1):
            rows = rows[self.data[ends[rows] - back] == byte]
        return rows

    def lettered(self, field: int) -> Indices:
        """The rows in which this field starts with a letter and is no NA. Not for aligned columns."""
        found, before = self._separators
        rows = np.flatnonzero(self.fields > field)
        starts = self._skip(found[before[rows] + field - 1] + 1 if field else self.starts, ' "')
        first, second = self.data[starts], self.data.take(starts + 1, mode="clip")
        return rows.compress((first >= ord("A")) & ((first != ord("N")) | (second != ord("A"))))

    def fields_at(self, positions: Indices) -> set[int]:
        """Which fields hold these bytes."""
        found, before = self._separators
        return set(
            (np.searchsorted(found, positions) - before[np.searchsorted(self.ends, positions)]).tolist()
        )

    def _blank(self, text: bytes) -> Mask:
        """The rows of nothing but separators, and the rules drawn under a header or around a table."""
        filler = f'{self.separator} \t\r"\0\x1a\f'
        firsts = self._skip(self.starts, filler)
        blank: Mask = firsts == self.ends
        for row in np.flatnonzero(~blank & (self._skip(firsts, f"{filler}-+=:`") == self.ends)):
            blank[row] = bool(re.search(rb"[-=`]{3}|:-[-:]|--:", text[firsts[row] : self.ends[row]]))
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
        openers = self.quotes[::2]
        closers = np.append(self.quotes[1::2], len(self.data))[: len(openers)]  # the last may be unclosed
        return ~self._within(openers, closers)[positions]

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


@cache
def _among(characters: str) -> Mask:
    """A table of the 256 bytes."""
    table = np.zeros(256, bool)
    table[list(characters.encode())] = True
    return table


def _unquoted(field: bytes, encoding: str) -> str:
    text = field.decode(encoding, "replace").lstrip("\ufeff").strip()
    return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text
