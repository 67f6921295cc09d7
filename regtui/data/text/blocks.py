"""A table cut into blocks, which threads can parse apart, and the lines in them that are no rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from regtui.data.content import Content
from regtui.data.text.body import Body
from regtui.data.text.records import Dialect, Line, Records
from regtui.errors import UserError
from regtui.work import in_order

BLOCK = 2**20  # bytes: the passes over a block find it still in the processor's cache
LONGEST_QUOTE = 2**22  # bytes
MOST_SUSPECTS = 200  # lines of a block that are taken apart to see if they start another table

_PAGE_MARK = re.compile(r"\bpage \d|^\(\d+ rows?\)$", re.I)


@dataclass(frozen=True)
class Block:
    """It does not grow with its rows."""

    start: int
    stop: int
    line: int  # the number of its first line
    length: int  # in lines
    rows: int
    clean: bool  # Arrow can take it as it is
    omitted: tuple[int, ...] = ()  # the records that are not blank, and yet are no rows
    second_table: int | None = None  # the record at which another table starts
    runaway: int | None = None  # the line of a stray quote, from the block's first

    def without(self, records: Sequence[int]) -> "Block":
        omitted = (*self.omitted, *records)
        return replace(self, rows=self.rows - len(records), omitted=omitted, clean=self.clean and not records)


@dataclass(frozen=True)
class Surveyor:
    """Knows what the rows of one text look like, and what stood above them."""

    content: Content
    dialect: Dialect
    body: Body
    header: Line | None
    above: Sequence[Line]

    def records(self, block: Block) -> Records:
        return Records(self.content.read(block.start, block.stop), self.dialect)

    def blocks(self, start: int, line: int) -> Iterator[Block]:
        """From byte `start`, which is on `line`. They end with the first that has a stray quote."""
        size, cuts = self.content.size, {start, self.content.size}
        for near in range(start + BLOCK, size - BLOCK // 2, BLOCK):
            for reach in (2**10, 2**18):
                if end := re.search(rb"\r*\n|\r[^\r\n]", self.content.read(near, near + reach)):
                    cuts.add(near + end.end() - (0 if end[0].endswith(b"\n") else 1))
                    break
        spans, top = list(pairwise(sorted(cuts))), start

        def survey(span: tuple[int, int]) -> Block:
            return self.survey(*span, thorough=span[0] == top or span[1] == size)

        # Guess that no cut falls inside quotes, and survey again after each one that did.
        for (_, stop), guess in zip(spans, in_order(survey, spans), strict=True):
            block = replace(guess if guess.start == start else survey((start, stop)), line=line)
            endless = block.stop < stop and (stop == size or stop - block.stop > LONGEST_QUOTE)
            if endless and block.runaway is None:
                block = replace(block, runaway=block.length)
            yield block
            if block.runaway is not None:
                return
            start, line = block.stop, line + block.length

    def survey(self, start: int, stop: int, thorough: bool) -> Block:
        """The block of the rows that are finished by `stop`."""
        records = Records(self.content.read(start, stop), self.dialect)
        blanks = int(np.count_nonzero(records.blank))
        omitted, second_table = self._interruptions(records)
        if second_table is None and (thorough or blanks):
            second_table = self._second_header(records, omitted)
        return Block(
            start,
            min(stop, start + records.size),
            0,
            int(np.searchsorted(records.breaks, records.size)),
            len(records.ends) - blanks - len(omitted),
            records.clean and not omitted,
            tuple(omitted),
            second_table,
            records.runaway(),
        )

    def cut(self, block: Block, record: int) -> Block:
        """The part of a block above one of its records."""
        records = self.records(block)
        omitted = tuple(other for other in block.omitted if other < record)
        return Block(
            block.start,
            block.start + int(records.starts[record]),
            block.line,
            int(records.lines[record]),
            record - int(records.blank[:record].sum()) - len(omitted),
            block.clean or not (omitted or records.blank[:record].any() or records.needs_tidying),
            omitted,
        )

    @cached_property
    def _repeatable(self) -> list[Line]:
        """What `cat` or paging would bring again: the header, with its titles and captions."""
        lines = [line for line in self.above if not self.body.is_comment(line)][-8:]
        return [line for line in lines if line is self.header or not self.body.is_data(line)]

    def _interruptions(self, records: Records) -> tuple[list[int], int | None]:
        """The comments and repeated headers; and a header that comes again under a title of its own."""
        omitted = {
            line.record for line in records.take(records.starting_with("#")) if self.body.is_comment(line)
        }
        second_table = None
        for original in sorted(self._repeatable, key=lambda line: line is self.header):
            ending = original.written.lstrip()
            if self.dialect.aligned:  # each page may have its own widths
                ending = ending[len(ending.rstrip()) - len(ending.split()[-1]) :]
            suspects = records.ending_with(ending)
            for line in records.take(suspects[~records.blank[suspects]]):
                if line.cells != original.cells or (self.body.width == 1 and not self.body.kinds):
                    continue
                omitted.add(line.record)
                if original is self.header and (title := self._line_above(records, line.record, omitted)):
                    if _PAGE_MARK.search(" ".join(title.cells)) and not self.body.is_data(title):
                        omitted.add(title.record)
                    elif self.body.is_note(title, title.after_gap) and second_table is None:
                        second_table = line.record
        return sorted(omitted), second_table

    def _line_above(self, records: Records, record: int, omitted: set[int]) -> Line | None:
        above = (at for at in range(record - 1, -1, -1) if not records.blank[at] and at not in omitted)
        found = next(above, None)
        return None if found is None else records.take([found])[0]

    def _second_header(self, records: Records, omitted: Sequence[int]) -> int | None:
        """Looks at the lines after a gap, and those with a word in the first column of values."""
        if not self.body.kinds:
            return None
        kept = records.kept(omitted)
        gaps = np.flatnonzero(records.blank[np.maximum(kept - 1, 0)])
        spaced = 3 * len(gaps) > len(kept) > 10  # a gap after every row sets nothing off
        tidy = records if records.clean and not omitted else records.tidied(omitted)
        worded = tidy.lettered(min(self.body.kinds)) if len(tidy.ends) == len(kept) else gaps[:0]
        places = set() if spaced else {*gaps[:MOST_SUSPECTS], *(gaps[:MOST_SUSPECTS] + 1)}
        places = {place for place in places | {*worded[:MOST_SUSPECTS]} if place < len(kept)}
        nearby = sorted(places | {place - 1 for place in places if place})
        lines = dict(zip(nearby, records.take(kept[nearby]), strict=False))
        for place in sorted(places & lines.keys()):
            line, above = lines[place], lines.get(place - 1)
            titled = (
                above is not None and above.filled == 1 < self.body.full and self.body.is_note(above, True)
            )
            if self.body.starts_table(line, titled or (line.after_gap and not spaced)):
                return line.record
            # A title in a column of values, with more rows under it and no header of their own.
            alone = line.filled == 1 < self.body.full and (line.after_gap or len(line.cells) == 1)
            below = records.take(kept[place + 1 : place + 2]) if alone and self.body.misfits(line) else []
            if below and self.body.is_data(below[0]) and not self.body.is_header(below[0]):
                return line.record
        return None


def unclosed_quote(name: str, line: int) -> UserError:
    return UserError(f"A quote on line {line} of {name} is never closed.", "Close it, or remove it.")
