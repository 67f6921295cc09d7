"""Which rows of a text are the table's data: down to its end, and without its summary rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from regtui.data.text.blocks import Block, Surveyor, unclosed_quote
from regtui.data.text.body import finer_period, table_among
from regtui.data.text.parts import Parser
from regtui.data.text.records import Line, Records
from regtui.data.text.summaries import (
    TAIL,
    Rows,
    find_summaries,
    may_end_in_summary,
    name_of,
    names_among,
    numeric_fields,
    oddity,
)
from regtui.errors import Remedy, UserError, listing
from regtui.figures import count

SHORT = 2**21  # bytes, up to which a table is searched for summary rows at the least suspicion
MOST_NOTES = 5000  # lines under a table


@dataclass(frozen=True)
class Extent:
    blocks: list[Block]
    notes: tuple[str, ...] = ()
    footer: int = 0  # the lines left out at the end, not counting blank ones
    repair: str = ""


def find_extent(parser: Parser, start: int, line: int, head: Sequence[Line], max_rows: int | None) -> Extent:
    """From byte `start`, which is on `line`. `head` are the first rows there."""
    surveyor = parser.surveyor
    blocks, fault = _surveyed(surveyor, start, line, max_rows)
    blocks, below = _without_notes(surveyor, blocks)
    if second := table_among(below):
        raise _stacked(parser, blocks, second, below)
    for index, block in enumerate(blocks):
        if block.second_table is not None:
            second = _numbered(surveyor.records(block).take([block.second_table]), block)[0]
            first, between = _without_notes(surveyor, [*blocks[:index], surveyor.cut(block, second.record)])
            if first:
                raise _stacked(parser, first, second, between)
    if fault:
        raise fault
    if (rows := finer_period(head)) is not None and rows < blocks[0].rows:
        records = surveyor.records(blocks[0])
        second = _numbered(records.take(records.kept(blocks[0].omitted)[rows : rows + 1]), blocks[0])[0]
        raise _stacked(parser, [surveyor.cut(blocks[0], second.record)], second, [])
    repair = "comments or repeated headers among the rows" if any(block.omitted for block in blocks) else ""
    if any(len(note.cells) > surveyor.body.width for note in below):
        repair = "notes under the table"
    summaries = _summaries(parser, blocks, head)
    notes = []
    if summaries:
        names = [f"{parser.unit} {found.number} ({_called(found)})" for _, _, found in summaries]
        verb = "sums" if len(names) == 1 else "sum"
        notes.append(f"Left out {listing(names, 20)}, which {verb} up other rows.")
    if below:
        notes.append(
            f"The table is taken to end before {parser.unit} {below[0].number} ({_called(below[0])}), "
            "which looks like a footnote."
        )
    last = len(blocks) - 1
    if any(
        place[:2] != (last, blocks[last].rows - back) for back, place in enumerate(reversed(summaries), 1)
    ):
        repair = "summary rows among the data"
        for index, found in groupby(summaries, key=lambda summary: summary[0]):
            blocks[index] = blocks[index].without([summary.record for _, _, summary in found])
    elif summaries:
        blocks[last] = surveyor.cut(blocks[last], summaries[0][2].record)
    footer = len(below) + (0 if repair else len(summaries))
    return Extent([block for block in blocks if block.rows], tuple(notes), footer, repair)


def _surveyed(
    surveyor: Surveyor, start: int, line: int, max_rows: int | None
) -> tuple[list[Block], UserError | None]:
    """The blocks that have rows, and the error for a stray quote among them."""
    blocks, rows = [], 0
    for block in surveyor.blocks(start, line):
        if max_rows is not None and rows + block.rows > max_rows:
            records = surveyor.records(block)
            record = int(records.kept(block.omitted)[max_rows - rows])
            if block.runaway is None or block.runaway >= records.lines[record]:
                second = block.second_table
                second = second if second is not None and second < record - len(block.omitted) else None
                blocks.append(replace(surveyor.cut(block, record), second_table=second))
                break
        blocks.append(block)
        rows += block.rows
        if block.runaway is not None and rows != max_rows:
            return blocks if rows else [], unclosed_quote(surveyor.content.name, block.line + block.runaway)
    return [block for block in blocks if block.rows], None


def _without_notes(surveyor: Surveyor, blocks: Sequence[Block]) -> tuple[list[Block], list[Line]]:
    """The blocks down to the last row of data, and the lines below it."""
    body, blocks = surveyor.body, [block for block in blocks if block.rows]
    tail: list[tuple[int, Line]] = []  # upwards, to a row that is data whatever stands above it
    for index, line in _upwards(surveyor, blocks):
        if not body.is_note(line, set_off=True) or len(tail) == MOST_NOTES:
            break
        tail.append((index, line))
    tail.reverse()
    if len(tail) == sum(block.rows for block in blocks):
        tail = tail[1:]
    while tail and not body.is_note(tail[0][1], tail[0][1].after_gap):
        # What a line alone would not show, the notes that follow it do.
        if (
            len(tail) > 1
            and tail[0][1].filled == 1
            and (tail[1][1].filled > 1 or body.is_note(tail[1][1], False))
        ):
            break
        del tail[0]
    if not tail:
        return blocks, []
    index, first = tail[0]
    second = blocks[index].second_table
    second = second if second is not None and second < first.record else None
    last = replace(surveyor.cut(blocks[index], first.record), second_table=second)
    return [block for block in (*blocks[:index], last) if block.rows], [line for _, line in tail]


def _upwards(surveyor: Surveyor, blocks: Sequence[Block]) -> Iterator[tuple[int, Line]]:
    for index, block in reversed(list(enumerate(blocks))):
        records = surveyor.records(block)
        kept = records.kept(block.omitted)
        for stop in range(len(kept), 0, -TAIL):
            for line in reversed(_numbered(records.take(kept[max(0, stop - TAIL) : stop]), block)):
                yield index, line


def _numbered(lines: Sequence[Line], block: Block) -> list[Line]:
    """With their numbers in the whole text."""
    return [replace(line, number=block.line + line.number) for line in lines]


def _summaries(parser: Parser, blocks: Sequence[Block], head: Sequence[Line]) -> list[tuple[int, int, Line]]:
    surveyor, body = parser.surveyor, parser.surveyor.body
    if not blocks or body.width < 2:
        return []
    tail = [line for _, (_, line) in zip(range(TAIL), _upwards(surveyor, blocks), strict=False)][::-1]
    if blocks[-1].stop > SHORT:
        if not may_end_in_summary(head, tail, body, parser.decimal):
            return []
    elif not any(oddity(line, body) or name_of(line) for line in (*tail, *head)):
        return []

    words = names_among([*head, *tail]) | {"Total", "Subtotal"}

    def table() -> Iterator[Rows]:
        below = sum(block.rows for block in blocks)
        for block in blocks:
            below -= block.rows
            records = surveyor.records(block)
            kept = records.kept(block.omitted)
            numbers = parser.rough_numbers(block, numeric_fields(body))
            line = partial(_line_at, records, kept.tolist(), block)
            yield Rows(numbers, _rows_with(words, records, block), line, below)

    return find_summaries(table, tail, body, parser.decimal)


def _line_at(records: Records, kept: Sequence[int], block: Block, row: int) -> Line:
    return _numbered(records.take([kept[row]]), block)[0]


def _rows_with(words: set[str], records: Records, block: Block) -> list[int]:
    text, encoding = records.data.tobytes(), records.dialect.encoding or "utf-8"
    found = [
        at.start() for word in words for at in re.finditer(re.escape(word.encode(encoding, "replace")), text)
    ]
    chosen = np.isin(records.kept(block.omitted), np.searchsorted(records.ends, found))
    rows: list[int] = np.flatnonzero(chosen).tolist()
    return rows


def _called(line: Line) -> str:
    words = (cell for cell in line.cells if any(map(str.isalpha, cell)))
    label = " ".join((name_of(line) or next(words, "")).split())
    return f"'{label[:40]}'" if label else "no label"


def _stacked(parser: Parser, first: Sequence[Block], header: Line, between: Sequence[Line]) -> UserError:
    rows, unit = sum(block.rows for block in first), parser.unit
    titles = [line for line in between if line.number == header.number - 1]
    title = f", under the title on {unit} {titles[0].number}" if titles else ""
    hint = f"Give --max-rows {rows} to read the first, or --skip {header.number - 1} to read the second."
    if parser.surveyor.header and header.cells == parser.surveyor.header.cells:
        hint += " If they are one table, delete the lines between them."
    return UserError(
        f"{parser.name} holds more than one table: another starts on {unit} {header.number} "
        f"({_called(header)}){title}.",
        hint,
        remedies=[
            Remedy(f"Read the first table ({count(rows, 'row')})", "max-rows", str(rows)),
            Remedy(f"Read the table on {unit} {header.number}", "skip", str(header.number - 1)),
        ],
    )
