"""Which rows of a text are the table's data: down to its end, and without its summary rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from regtui.data.text.parts import Parser
from regtui.data.text.structure.blocks import Block, Surveyor, unclosed_quote
from regtui.data.text.structure.body import period_of, table_among
from regtui.data.text.structure.labels import name_of, names_among, oddity
from regtui.data.text.structure.misshapen import refuse_other_separator
from regtui.data.text.structure.records import Records, TextLine
from regtui.data.text.structure.summaries import (
    TAIL,
    NumberRows,
    SummaryRow,
    ends_apart,
    find_summaries,
    may_end_in_summary,
    numeric_fields,
)
from regtui.errors import Remedy, UserError, listing
from regtui.figures import count

SHORT = 2**21  # bytes, up to which a table is searched for summary rows at the least suspicion
MOST_NAMED = 20  # summary rows in a note
MOST_PERIODS = 2000  # rows: more than the years and quarters of any series
MOST_NOTES = 5000  # lines under a table


@dataclass(frozen=True)
class Extent:
    blocks: list[Block]
    notes: tuple[str, ...] = ()
    footer: int = 0  # the lines left out at the end, not counting blank ones
    repair: str = ""


def find_extent(
    parser: Parser, start: int, line: int, head: Sequence[TextLine], max_rows: int | None
) -> Extent:
    """From byte `start`, which is on `line`. `head` are the first rows there."""
    surveyor = parser.surveyor
    blocks, stray_quote = _surveyed(surveyor, start, line, max_rows)
    blocks, below = _without_notes(surveyor, blocks)
    _refuse_second_table(parser, blocks, below, head)
    refuse_other_separator(below, [line.number for line in below], surveyor.body, parser.name)
    if stray_quote:
        raise stray_quote
    summaries = _summaries(parser, blocks, head)
    repair = "comments or repeated headers among the rows" if any(block.omitted for block in blocks) else ""
    if any(block.requoted for block in blocks):
        repair = "quotes or line ends that CSV does not have"
    if any(len(note.cells) > surveyor.body.width for note in below):
        repair = "notes under the table"
    if summaries and _end_the_table(summaries, blocks):
        blocks[-1] = surveyor.cut(blocks[-1], summaries[0].line.record)
    elif summaries:
        repair = "summary rows among the data"
        for index, found in groupby(summaries, key=lambda summary: summary.block):
            blocks[index] = blocks[index].without([summary.line.record for summary in found])
    footer = len(below) + (0 if repair else len(summaries))
    notes = tuple(_notes(parser.unit, summaries, below))
    return Extent([block for block in blocks if block.rows], notes, footer, repair)


def _end_the_table(summaries: Sequence[SummaryRow], blocks: Sequence[Block]) -> bool:
    first = summaries[0]
    return first.block == len(blocks) - 1 and first.row + len(summaries) == blocks[-1].rows


def _notes(unit: str, summaries: Sequence[SummaryRow], below: Sequence[TextLine]) -> Iterator[str]:
    if summaries:
        names = [f"{unit} {found.line.number} ({_called(found.line)})" for found in summaries]
        verb = "sums" if len(names) == 1 else "sum"
        yield f"Left out {listing(names, MOST_NAMED)}, which {verb} up other rows."
    if below:
        yield (
            f"The table is taken to end before {unit} {below[0].number} ({_called(below[0])}), "
            "which looks like a footnote."
        )


def _refuse_second_table(
    parser: Parser, blocks: Sequence[Block], below: Sequence[TextLine], head: Sequence[TextLine]
) -> None:
    """One may start among the rows, under them, or where years give way to months."""
    surveyor = parser.surveyor
    for index, block in enumerate(blocks):
        if block.second_table is not None:
            second = _numbered(surveyor.records(block).take([block.second_table]), block)[0]
            first, between = _without_notes(surveyor, [*blocks[:index], surveyor.cut(block, second.record)])
            if first:
                raise _stacked(parser, first, second, between)
    if header := table_among(below):
        raise _stacked(parser, blocks, header, below)
    if blocks and (change := _change_of_period(surveyor, blocks[0], head)):
        raise _stacked(parser, [surveyor.cut(blocks[0], change.record)], change, [])


def _change_of_period(surveyor: Surveyor, block: Block, head: Sequence[TextLine]) -> TextLine | None:
    """Where years give way to quarters, or those to months, as in the downloads of statistical offices."""
    if sum(bool(period_of(line)) for line in head) < 3:
        return None
    records = surveyor.records(block)
    kept = records.kept(block.omitted)
    periods = {period_of(line) for line in (*head, *records.take(kept[-3:]))}
    if len(periods - {""}) < 2:
        return None
    lines = _numbered(records.take(kept[:MOST_PERIODS]), block)
    runs = [list(run) for period, run in groupby(lines, period_of) if period]
    # Rows that alternate, such as each year above its quarters, cannot be cut apart.
    return runs[1][0] if 2 <= len(runs) <= 3 and min(map(len, runs)) >= 3 else None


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


def _without_notes(surveyor: Surveyor, blocks: Sequence[Block]) -> tuple[list[Block], list[TextLine]]:
    """The blocks down to the last row of data, and the lines below it."""
    body, blocks = surveyor.body, [block for block in blocks if block.rows]
    tail: list[tuple[int, TextLine]] = []  # upwards, to a row that is data whatever stands above it
    for index, line in _upwards(surveyor, blocks, at_once=1):  # mostly the last line is data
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


def _upwards(surveyor: Surveyor, blocks: Sequence[Block], at_once: int) -> Iterator[tuple[int, TextLine]]:
    """The lines from the last, each with its block's index. `at_once` is how many to take apart at first."""
    for index, block in reversed(list(enumerate(blocks))):
        records = surveyor.records(block)
        kept = records.kept(block.omitted)
        while len(kept):
            for line in reversed(_numbered(records.take(kept[-at_once:]), block)):
                yield index, line
            kept, at_once = kept[:-at_once], max(at_once, TAIL)


def _numbered(lines: Sequence[TextLine], block: Block) -> list[TextLine]:
    """With their numbers in the whole text."""
    return [replace(line, number=block.line + line.number) for line in lines]


def _summaries(parser: Parser, blocks: Sequence[Block], head: Sequence[TextLine]) -> list[SummaryRow]:
    surveyor, body = parser.surveyor, parser.surveyor.body
    if not blocks or body.width < 2:
        return []
    tail = [line for _, line in islice(_upwards(surveyor, blocks, TAIL), TAIL)][::-1]
    apart = ends_apart(head, tail, body, parser.decimal)
    if blocks[-1].stop > SHORT:
        suspected = may_end_in_summary(head, tail, body, parser.decimal)
    else:
        suspected = any(oddity(line, body) or name_of(line) for line in (*tail, *head))
    if not (suspected or apart):
        return []

    words = names_among([*head, *tail]) | {"Total", "Subtotal"}

    def table() -> Iterator[NumberRows]:
        below = sum(block.rows for block in blocks)
        for block in blocks:
            below -= block.rows
            records = surveyor.records(block)
            kept = records.kept(block.omitted)
            numbers = parser.rough_numbers(block, numeric_fields(body))
            line = partial(_line_at, records, kept.tolist(), block)
            yield NumberRows(numbers, _rows_with(words, records, block), line, below)

    return find_summaries(table, tail, body, parser.decimal, apart)


def _line_at(records: Records, kept: Sequence[int], block: Block, row: int) -> TextLine:
    return _numbered(records.take([kept[row]]), block)[0]


def _rows_with(words: set[str], records: Records, block: Block) -> list[int]:
    text, encoding = records.data.tobytes(), records.dialect.encoding or "utf-8"
    found = [
        at.start() for word in words for at in re.finditer(re.escape(word.encode(encoding, "replace")), text)
    ]
    chosen = np.isin(records.kept(block.omitted), np.searchsorted(records.ends, found))
    rows: list[int] = np.flatnonzero(chosen).tolist()
    return rows


def _called(line: TextLine) -> str:
    words = (cell for cell in line.cells if any(map(str.isalpha, cell)))
    label = " ".join((name_of(line) or next(words, "")).split())
    return f"'{label[:40]}'" if label else "no label"


def _stacked(
    parser: Parser, first: Sequence[Block], header: TextLine, between: Sequence[TextLine]
) -> UserError:
    rows, unit = sum(block.rows for block in first), parser.unit
    titles = [line for line in between if line.number == header.number - 1]
    title = f", under the title on {unit} {titles[0].number}" if titles else ""
    hint = f"Add --max-rows {rows} to read the first, or give --skip {header.number - 1} to read the second."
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
