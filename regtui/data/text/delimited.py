"""Delimited text as a StoredTable. Its top is read at once, and its rows when they are first needed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from regtui.data.columns import Categories, Numbers, Vector
from regtui.data.content import MB, Content, Spool
from regtui.data.origin import Origin
from regtui.data.reading import Reading, Spelling
from regtui.data.suspects import without_codes
from regtui.data.table import HEAD_ROWS, Part, StoredTable, Typed, text_head
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.census import habits_of, shapes_of
from regtui.data.text.encoding import decode, recoded
from regtui.data.text.extent import Extent, find_extent
from regtui.data.text.inference import ShortRows, infer
from regtui.data.text.parts import Parsed, Parser, TextPart
from regtui.data.text.structure.blocks import Block, Surveyor, unclosed_quote
from regtui.data.text.structure.body import count_values
from regtui.data.text.structure.dialect import find_dialect
from regtui.data.text.structure.labels import name_of
from regtui.data.text.structure.layout import TableTop, find_layout
from regtui.data.text.structure.records import Records, TextDialect, TextLine
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.work import cached_property, in_order, report, spread

BOM = b"\xef\xbb\xbf"
MOST_COLUMNS = 100_000
BLOCKS_IN_PART = 2

_BOX = {code: "|" if chr(code) in "│┃┆┇┊┋║╎╏" else "-" for code in range(0x2500, 0x2580)}


class Delimited(StoredTable):
    def __init__(self, content: Content, reading: Reading, origin: Origin, like: "Delimited | None" = None):
        """`like` is another file of the same folder, which knows better how they are all written."""
        self._extent: Extent | None = None
        self._max_rows, self._in_folder = origin.max_rows, like is not None
        content, reading = _in_plain_bytes(content, reading, origin.encoding)
        start, skipped = _after_lines(content, origin.skip or 0)
        head = _head(content, start)
        separator = like.reading.separator if like else reading.separator or origin.sep
        dialect = find_dialect(
            head, separator, reading.encoding if reading.encoding in ("", "cp1252") else "utf-8"
        )
        records = Records(head, dialect)
        lines = records.take(records.kept())
        if not lines:
            raise (
                unclosed_quote(content.name, skipped + 1) if len(records.quotes) % 2 else empty(content.name)
            )
        if (widest := max(len(line.cells) for line in lines)) > MOST_COLUMNS:
            raise UserError(f"{content.name} has {widest:,} columns; the limit is {MOST_COLUMNS:,}.")
        self._layout = layout = find_layout(lines, dialect, _known_header(lines, origin, like))
        self._margin = int(layout.margin)
        self.names = layout.names[self._margin :]
        begins = int(records.ends[layout.above[-1].record]) + 1 if layout.above else 0
        self._start = min(start + begins, content.size)
        self._first_line = skipped + int(np.searchsorted(records.breaks, begins)) + 1
        self._rows = _rows_of_data(layout)[: self._max_rows]
        habits = like.habits if like else habits_of(self._columns, dialect.separator, origin)
        self._parser: Parser = self._parser_for(content, dialect, habits, "row" if reading.sheet else "line")
        top = layout.header or (layout.rows or lines)[0]
        self.reading = replace(
            reading,
            encoding=reading.encoding or "utf-8",
            separator=dialect.separator,
            decimal=habits.decimal or ".",
            skipped=skipped + top.number,
            header=layout.header is not None,
            row_names=layout.row_names,
            row_numbers=layout.margin and any(row.cells[0] for row in self._rows),
            untidy=not _is_plain_header(layout, dialect),
            repair=reading.repair or _repair_above(layout, dialect, self._rows),
        )
        if captions := [line for line in layout.captions if not layout.body.is_comment(line)]:
            places = listing(f"{self._parser.unit} {skipped + line.number + 1}" for line in captions)
            self.notes = (f"Left out {places}, taken for units or other captions under the names.",)
        if content.size < MB:
            self.count()

    @property
    def habits(self) -> Habits:
        return self._parser.habits

    def count(self) -> int:
        return sum(block.rows for block in self._blocks())

    def head(self, position: int) -> Categories | None:
        field = position + self._margin
        cells = ["" if cell == "NA" else cell for cell in self._columns[field]]
        if not any(cells):
            return Cells.of(cells).categories() if len(cells) >= HEAD_ROWS // 2 else None
        if field in self._parser.plain and not any(re.match(r"0\d+$|\d{16}", cell) for cell in cells):
            return None
        return text_head(infer(Cells.of(cells).unescaped(), "", str, self._parser.habits).column)

    def parts(self) -> Sequence[Part]:
        blocks = self._blocks()
        groups = [blocks[at : at + BLOCKS_IN_PART] for at in range(0, len(blocks), BLOCKS_IN_PART)]
        return [TextPart(self._parser, own, self._margin, sum(each.rows for each in own)) for own in groups]

    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        parser, blocks = self._parser, self._blocks()
        names = {position + self._margin: name for position, name in wanted.items()}
        numbers, texts = self._read(list(names))
        rows_above = None if self._in_folder or self.reading.repair else 0

        def typed(field: int) -> Typed:
            if field in numbers:
                return Typed(
                    without_codes(Numbers(numbers[field]), parser.habits.na), Spelling(parser.decimal)
                )
            cells = Cells.joined(texts.pop(field))
            return infer(cells, names[field], partial(parser.place, blocks), parser.habits, rows_above)

        return spread(typed, list(names)) if len(blocks) > 1 else list(map(typed, names))

    def _read(self, fields: list[int]) -> tuple[dict[int, Vector], dict[int, list[Cells]]]:
        """The fields that are plain numbers throughout, and the cells of the others, by block."""
        parser, blocks = self._parser, self._blocks()
        numbers = {field: np.empty(self.count()) for field in fields if field in parser.plain}
        texts: dict[int, dict[int, Cells]] = {field: {} for field in fields}
        firsts = [0, *accumulate(block.rows for block in blocks)]
        short_rows = ShortRows()

        def first_reading(index: int) -> Parsed:
            parsed = parser.read(blocks[index], fields, list(numbers))
            for field, found in parsed.fields.items():
                if isinstance(found, Cells):
                    texts[field][index] = found
                    numbers.pop(field, None)
                elif (column := numbers.get(field)) is not None:
                    column[firsts[index] : firsts[index + 1]] = found
            parsed.fields.clear()  # so that the next block can use the same memory
            return parsed

        for index, parsed in enumerate(in_order(first_reading, range(len(blocks)), ahead=len(blocks))):
            short_rows = short_rows.merge(parsed.short_rows)
            if parsed.refitted:
                self.reading = replace(self.reading, untidy=True)
            if parsed.encoding == "cp1252" and not parser.surveyor.dialect.encoding:
                self.reading = replace(self.reading, encoding="cp1252")
            report(index + 1, len(blocks))

        def read_again(index: int) -> None:
            """What was taken for numbers here, before a later block showed otherwise."""
            if behind := [field for field in fields if field not in numbers and index not in texts[field]]:
                for field, found in parser.read(blocks[index], behind, ()).fields.items():
                    assert isinstance(found, Cells)
                    texts[field][index] = found

        if any(len(texts[field]) < len(blocks) for field in fields if field not in numbers):
            spread(read_again, range(len(blocks)))
        self.notes = tuple(dict.fromkeys([*self.notes, *short_rows.notes]))
        by_block = {field: [cells for _, cells in sorted(found.items())] for field, found in texts.items()}
        return numbers, by_block

    def _blocks(self) -> list[Block]:
        """The first call makes a pass over the text, and adds what it finds to the Reading and the notes."""
        if self._extent is None:
            extent = find_extent(self._parser, self._start, self._first_line, self._rows, self._max_rows)
            if not extent.blocks and not self._in_folder:
                raise UserError(f"{self._parser.name} has a header but no rows of data.")
            self._extent, self.notes = extent, (*self.notes, *extent.notes)
            self.reading = replace(
                self.reading,
                footer=extent.footer,
                untidy=self.reading.untidy or not all(block.clean for block in extent.blocks),
                repair=self.reading.repair or extent.repair,
            )
        return self._extent.blocks

    @cached_property
    def _columns(self) -> list[list[str]]:
        """The first cells of each field."""
        return [[row.cell(field) for row in self._rows] for field in range(len(self._layout.names))]

    def _parser_for(self, content: Content, dialect: TextDialect, habits: Habits, unit: str) -> Parser:
        number = re.compile(rf"[-+]?[0-9{habits.decimal or '.'}]+([eE][-+]?[0-9]+)?|NA|NaN|nan|")
        plain, whole, repeating = set(), set(), set()
        for field, cells in enumerate(self._columns):
            distinct = set(cells)
            shapes = shapes_of(distinct)
            if len(distinct) < 0.9 * len(cells):
                repeating.add(field)
            if not all(map(number.fullmatch, shapes)):
                continue
            if not re.search("[.,eE]", "".join(shapes)):
                whole.add(field)
            # Until something proves the decimal mark, only a closer look can tell what 1.234 means.
            if not habits.wary and (habits.decimal or field in whole):
                plain.add(field)
        layout = self._layout
        surveyor = Surveyor(content, dialect, layout.body, layout.header, layout.above[-50:])
        fields = frozenset(plain), frozenset(whole), frozenset(repeating)
        return Parser(surveyor, len(layout.names), layout.most_fields, habits, *fields, unit, self._in_folder)


def empty(name: str) -> UserError:
    return UserError(f"{name} is empty.")


def _in_plain_bytes(content: Content, reading: Reading, given: str) -> tuple[Content, Reading]:
    """Text whose separators and line ends are single bytes. If its start is ASCII, it has no encoding yet."""
    start, encoding = decode(content.read(0, 2**16), content.name, given, whole=False)
    shown = {"ascii": given, "utf-8-sig": "utf-8"}.get(encoding, encoding)
    reading = replace(reading, encoding=shown, guessed_encoding=not given)
    if encoding not in ("ascii", "utf-8", "utf-8-sig", "cp1252"):
        content = Spool().keep(content.name, recoded(content.pieces(), content.name, encoding))
    if not reading.sheet and re.search("(?m)^[ \u2500-\u257f]*[─━═]{3}[ \u2500-\u257f]*\r?$", start):
        ruled = (
            text.decode().translate(_BOX).encode()
            for text in recoded(content.pieces(), content.name, "utf-8")
        )
        content = Spool().keep(content.name, ruled)
        reading = replace(reading, repair="box-drawing rules")
    return content, reading


def _after_lines(content: Content, lines: int) -> tuple[int, int]:
    """Where the text goes on after so many lines, and after a byte-order mark; and that many lines."""
    start, left = len(BOM) if content.read(0, len(BOM)) == BOM else 0, lines
    while left:
        text = content.read(start, start + 4 * MB)
        found = text.splitlines(keepends=True)
        if len(text) == 4 * MB and len(found) > 1:
            found.pop()  # it may be cut off
        start, left = start + sum(map(len, found[:left])), max(0, left - len(found))
        if start >= content.size:
            raise UserError(
                f"{content.name} has nothing after {count(lines, 'line')}.", "Give a smaller --skip."
            )
    return start, lines


def _head(content: Content, start: int) -> bytes:
    """The first lines, not counting comments: fewer if they are long."""
    for size in (2**16, 2**19, 2**22, 2**25):
        text = content.read(start, start + size)
        lines = text.splitlines(keepends=True)[: -1 if len(text) == size else None]
        filled = [index for index, line in enumerate(lines) if line.strip(b",; \t\r\n")]
        rows = [index for index in filled if not lines[index].startswith((b"# ", b"##"))]
        # A long preamble has few separators, and the table is still to come.
        split = [index for index in rows if re.search(rb"[\t;|]|,(?! )|\d\s+-?\d", lines[index])]
        counted = split if len(split) >= 10 else rows
        if len(counted) >= 10 or len(text) < size:
            last = counted[HEAD_ROWS - 1] if len(counted) >= HEAD_ROWS else (filled or [-1])[:2000][-1]
            # A quote in a comment above the table opens no cell.
            top = rows[0] if rows else 0
            return b"".join(lines[:top]).replace(b'"', b"'") + b"".join(lines[top : last + 1])
    raise UserError(f"{content.name} is not a table: its lines are megabytes long.")


def _known_header(lines: Sequence[TextLine], origin: Origin, like: Delimited | None) -> TextLine | None:
    """The line that has the names of the folder's other files, or the one that --skip points at."""
    if like and (model := like._layout.header):
        names = set(model.cells) - {""}
        return next((line for line in lines if 2 * len(names & set(line.cells)) > len(names)), None)
    first = lines[0]
    if origin.skip is None or len(lines) < 2 or first.filled < lines[1].filled - 1 or first.filled < 2:
        return None
    return None if count_values(first) else first


def _rows_of_data(layout: TableTop) -> list[TextLine]:
    """The first rows, without what ends a short table."""
    body, rows = layout.body, list(layout.rows)
    while len(rows) > 1 and (body.is_note(rows[-1], set_off=True) or name_of(rows[-1])):
        rows.pop()
    return rows


def _is_plain_header(layout: TableTop, dialect: TextDialect) -> bool:
    """Whether a strict reader would find the same names."""
    if layout.header is None:
        return False
    written = layout.header.written.decode(dialect.encoding or "utf-8", "replace").split(dialect.separator)
    named = layout.names[int(layout.margin) :]
    return [name.strip('"') for name in written] == layout.names and len(set(named) - {""}) == len(named)


def _repair_above(layout: TableTop, dialect: TextDialect, rows: Sequence[TextLine]) -> str:
    header = layout.header
    if layout.captions:
        return "lines between the names and the data"
    if header and header.written.lstrip().startswith(b"#") and "#" not in layout.names[0]:
        return "a comment sign before its header"
    if layout.margin and not any(row.cells[0] for row in rows):
        return "a border around the table"
    if header and b"\n" in header.written:
        return "a line break in its header"
    return "spaces in one of its aligned columns" if dialect.spaced else ""
