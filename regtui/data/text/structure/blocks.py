"""A table cut into blocks, which threads can parse apart, and the lines in them that are no rows."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from regtui.data.content import Content
from regtui.data.text.structure.body import Body
from regtui.data.text.structure.records import Records, TextDialect, TextLine
from regtui.errors import UserError
from regtui.work import cached_property, in_order

BLOCK = 2**22  # bytes: smaller blocks keep the threads waiting for each other, and larger ones take memory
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
    requoted: bool = False  # some of its lines are not quoted as CSV is

    def without(self, records: Sequence[int]) -> "Block":
        omitted = (*self.omitted, *records)
        return replace(self, rows=self.rows - len(records), omitted=omitted, clean=self.clean and not records)


@dataclass(frozen=True)
class Surveyor:
    """Knows what the rows of one text look like, and what stood above them."""

    content: Content
    dialect: TextDialect
    body: Body
    header: TextLine | None
    above: Sequence[TextLine]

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
            records.requoted,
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
            requoted=block.requoted,
        )

    @cached_property
    def _repeatable(self) -> list[TextLine]:
        """What `cat` or paging would bring again: the header, with its titles and captions."""
        lines = [line for line in self.above if line is self.header or not self.body.is_comment(line)][-8:]
        return [line for line in lines if line is self.header or not self.body.is_data(line)]

    def _interruptions(self, records: Records) -> tuple[list[int], int | None]:
        """The comments and the repeats of the header; and where a header starts a table of its own."""
        comments = [line for line in records.take(records.starting_with("#")) if self.body.is_comment(line)]
        repeats = {
            line.record: line for original in self._repeatable for line in self._copies(original, records)
        }
        omitted = {line.record for line in comments} | repeats.keys()
        headers = [line for line in repeats.values() if self.header and line.cells == self.header.cells]
        second_tables = [line.record for line in comments if self._is_other_header(line)]
        for header in headers:
            top = header.record
            while top and (records.blank[top - 1] or top - 1 in omitted):
                top -= 1
            for above in records.take([top - 1] if top else []):
                if _PAGE_MARK.search(" ".join(above.cells)) and not self.body.is_data(above):
                    omitted.add(above.record)
                elif self._stands_apart(header, above, records, repeats.keys()):
                    second_tables.append(header.record)
        return sorted(omitted), min(second_tables, default=None)

    def _copies(self, original: TextLine, records: Records) -> list[TextLine]:
        if self.body.width == 1 and not self.body.kinds:
            return []  # in a lone column of words, a name may well be a level too
        ending = original.written.lstrip()
        if self.dialect.aligned:  # each page may have its own widths
            ending = ending[len(ending.rstrip()) - len(ending.split()[-1]) :]
        suspects = records.ending_with(ending)
        return [
            line for line in records.take(suspects[~records.blank[suspects]]) if line.cells == original.cells
        ]

    def _stands_apart(
        self, header: TextLine, above: TextLine, records: Records, repeats: Collection[int]
    ) -> bool:
        """Whether a copy of the header starts a second table, rather than a new file or page of the first."""
        if self.body.is_note(above, above.after_gap):
            return True
        between = range(above.record + 1, header.record)
        gap = any(
            line.after_gap
            for line in records.take(at for at in (*between, header.record) if not records.blank[at])
        )
        if not gap or header.written.startswith(b"\f") or any(at in repeats for at in between):
            return False
        if self.header and self.header.after_gap and any(not records.blank[at] for at in between):
            return False  # each file has comments and a gap above its header
        # Tools that align their columns leave a gap between pages. The rows then go on as before.
        below = records.take(
            at for at in range(header.record + 1, len(records.ends))[:3] if not records.blank[at]
        )
        rows = [line for line in below if self.body.is_data(line)]
        if not self.dialect.aligned or not rows:
            return bool(rows)
        return 0 in self.body.kinds and abs(len(rows[0].label) - len(above.label)) > 1

    def _is_other_header(self, comment: TextLine) -> bool:
        """Where the header is a comment, so is that of a second table. It shares some of the names."""
        header = self.header
        if not (header and comment.after_gap and header.written.lstrip().startswith(b"#")):
            return False
        names, others = ({cell.lstrip("# ") for cell in line.cells} - {""} for line in (header, comment))
        return len(names) == len(others) and 0 < len(names & others) < len(names)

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
            set_off = titled or (line.after_gap and not spaced)
            if place + 1 < len(kept) and self.body.starts_table(line, set_off):
                return line.record
            # A title in a column of values, with more rows under it and no header of their own.
            alone = line.filled == 1 < self.body.full and (line.after_gap or len(line.cells) == 1)
            below = records.take(kept[place + 1 : place + 2]) if alone and self.body.misfits(line) else []
            if below and self.body.is_data(below[0]) and not self.body.is_header(below[0]):
                return line.record
        return None


def unclosed_quote(name: str, line: int) -> UserError:
    return UserError(f"A quote on line {line} of {name} is never closed.", "Close it, or remove it.")
