"""Delimited text as a Table.

The first rows suggest which columns are plain numbers, and Arrow parses those straight into their arrays.
A column that proves otherwise, on whatever line, is read again as text, as all the others are.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from regtui.data.columns import Categories, Numbers, Vector
from regtui.data.content import MB, Content, encoding_of, ensure_room, in_utf8, misencoded, parsing
from regtui.data.reading import Reading, Spelling
from regtui.data.table import HEAD_ROWS, Table, Typed, text_head
from regtui.data.text.blocks import Block, blocks_of, survey, unclosed_quote
from regtui.data.text.cells import Arrow, Cells, nulls_of, values_of
from regtui.data.text.inference import habits_of, infer
from regtui.data.text.layout import Row, count_footer, find_layout, find_separator
from regtui.data.text.numbers import EXACT
from regtui.data.text.records import Records, delimiter_of, leading_zeros, parse
from regtui.errors import UserError
from regtui.figures import count
from regtui.work import spread

BOM = b"\xef\xbb\xbf"
TAIL_ROWS = 12
MOST_COLUMNS = 100_000


class Delimited(Table):
    def __init__(self, content: Content, reading: Reading, decimal: str):
        """`content` is UTF-8, or else starts as ASCII, and then `reading.encoding` is empty."""
        self._content, self._undecided = content, not reading.encoding
        self._line = "row" if reading.sheet else "line"
        start = len(BOM) * (content.read(0, len(BOM)) == BOM)
        head = _head(content, start)
        separator = reading.separator or find_separator(head)
        records = Records(head, separator)
        rows, kept = records.cells(), np.flatnonzero(~records.blank)
        if not rows:
            raise unclosed_quote(content.name, 1) if len(records.quotes) % 2 else empty(content.name)
        if (widest := max(map(len, rows))) > MOST_COLUMNS:
            raise UserError(f"{content.name} has {widest:,} columns; the limit is {MOST_COLUMNS:,}.")
        self._layout = layout = find_layout(rows, records.blank.cumsum()[kept].tolist(), separator)
        self.names, self._head = layout.names[layout.row_numbers :], rows[layout.first :]
        self._width = len(layout.names)
        top = kept[layout.first - layout.header]
        begins = int(records.ends[top]) + 1 if layout.header else int(records.starts[top])
        self._start = min(start + begins, content.size), int(np.searchsorted(records.breaks, begins)) + 1
        self._expected_rows = content.size * len(rows) / len(head)
        self._habits = habits_of(list(map(self._head_cells, range(self._width))), separator, decimal)
        written = head[records.starts[top] : records.ends[top]].decode(errors="replace").rstrip("\r")
        names = [field.strip('"') for field in written.split(separator)]
        named = names == layout.names and len(set(self.names) - {""}) == len(self.names)
        self.reading = replace(
            reading,
            untidy=not named,
            encoding=reading.encoding or "utf-8",
            separator=separator,
            decimal=self._habits.decimal or ".",
            skipped=int(records.lines[top]),
            header=layout.header,
            row_names=layout.row_names,
            row_numbers=layout.row_numbers,
        )
        if content.size < MB:
            self.count()

    def count(self) -> int:
        return self._firsts[-1]

    def head(self, position: int) -> Categories | None:
        position += self.reading.row_numbers
        cells = ["" if cell == "NA" else cell for cell in self._head_cells(position)]
        if not any(cells):
            return Cells.of(cells).categories() if len(cells) >= HEAD_ROWS // 2 else None
        if self._is_plain(position) and not any(re.match(r"0\d+$|\d{16}", cell) for cell in cells):
            return None
        return text_head(infer(Cells.of(cells), "", str, self._habits).column)

    def read(self, wanted: Mapping[int, str]) -> list[Typed]:
        wanted = {position + self.reading.row_numbers: name for position, name in wanted.items()}
        plain = [position for position in wanted if self._is_plain(position)]
        lengths = sum(max(map(len, self._head_cells(at)), default=0) for at in wanted if at not in plain)
        ensure_room(self._expected_rows * (8 * len(wanted) + 2 * lengths), self._content.name)
        try:
            with parsing(self._content.name, "text"):
                numbers, texts = self._read(set(wanted), {at: np.empty(self.count()) for at in plain})

                def typed(position: int) -> Typed:
                    if position in numbers:
                        return Typed(Numbers(numbers[position]), Spelling(self.reading.decimal))
                    return infer(
                        Cells.joined(texts.pop(position)), wanted[position], self._place, self._habits
                    )

                return spread(typed, list(wanted)) if len(self._blocks) > 1 else list(map(typed, wanted))
        finally:
            self.progress = None

    def _read(
        self, wanted: set[int], numbers: dict[int, Vector]
    ) -> tuple[dict[int, Vector], dict[int, list[Arrow]]]:
        """Fill `numbers`, dropping those that turn out to need a closer look, and give the rest as text."""
        texts: dict[int, dict[int, Arrow]] = {position: {} for position in wanted}
        whole = {at for at in numbers if not re.search("[.,eE]", "".join(self._head_cells(at)))}
        kinds = {position: self._text_type(position) for position in wanted}
        shorts: dict[int, list[int]] = {}

        def read_block(index: int, positions: set[int]) -> None:
            text = self._text(index)
            if whole & numbers.keys() and len(zeros := leading_zeros(text, self._delimiter)):
                for position in whole & Records(text, self._delimiter).fields_at(zeros):
                    numbers.pop(position, None)
            while True:
                targets = numbers.copy()
                types = {at: pa.float64() if at in targets else kinds[at] for at in positions}
                try:
                    arrays = parse(text, self._delimiter, self._width, types, self.reading.decimal)
                    break
                except pa.ArrowInvalid as error:
                    if found := re.match(r"In CSV column #(\d+)", str(error)):
                        if int(found[1]) not in targets:
                            raise misencoded(self._content.name, "UTF-8") from None
                        numbers.pop(int(found[1]), None)
                    elif (fitted := self._fitted(text, index, shorts)) != text:
                        text = fitted
                    else:
                        raise
            for position, array in zip(types, arrays, strict=True):
                if position not in targets:
                    texts[position][index] = array
                    continue
                part = targets[position][self._firsts[index] : self._firsts[index + 1]]
                part[:] = values_of(array, np.float64)
                if position in whole and (abs(part) >= EXACT).any():
                    numbers.pop(position, None)
                if array.null_count:
                    part[nulls_of(array)] = np.nan
            self.progress = max(self.progress or 0, (index + 1) / len(self._blocks))

        every = range(len(self._blocks))
        spread(lambda index: read_block(index, wanted), every)
        behind = {index: {at for at in wanted - numbers.keys() if index not in texts[at]} for index in every}
        spread(lambda index: read_block(index, behind[index]), [index for index in every if behind[index]])
        self._note_short_rows([line for index in sorted(shorts) for line in shorts[index]])
        return numbers, {at: [texts[at][index] for index in every] for at in wanted - numbers.keys()}

    def _text(self, index: int) -> bytes:
        block = self._blocks[index][1]
        text = self._content.read(block.start, block.stop)
        return text if block.clean else Records(text, self.reading.separator).tidied().data.tobytes()

    def _fitted(self, text: bytes, index: int, shorts: dict[int, list[int]]) -> bytes:
        """A block's rows with one field for each column, if that takes no guess."""
        records, width = Records(text, self._delimiter), self._width
        line, block = self._blocks[index]
        fields, aligned = records.fields, self._delimiter != self.reading.separator
        wrong = records.overfull(width) | (fields > (self._layout.most_fields or np.inf))
        # Among aligned columns nothing tells which cell a short row lacks.
        if (wrong := wrong | (aligned & (fields < width))).any():
            row = int(wrong.argmax())
            raise UserError(
                f"{self._line.title()} {line + block.lines[row]} of {self._content.name} has "
                f"{count(int(fields[row]), 'field')}, but the table has {count(width, 'column')}.",
                "Write NA in an empty cell and quotes around one with spaces, or give --sep."
                if aligned
                else "Put quotes around a cell that holds the separator, or give the separator with --sep.",
            )
        self.reading = replace(self.reading, untidy=True)
        shorts[index] = (line + np.asarray(block.lines)[fields < width]).tolist()
        return records.fitted(width)

    def _note_short_rows(self, lines: list[int]) -> None:
        if lines:
            verb, which = ("was", "") if len(lines) == 1 else ("were", ", the first")
            rows = count(len(lines), "short row")
            note = f"{rows} {verb} filled with missing values{which} on line {lines[0]}."
            self.notes = tuple(dict.fromkeys([*self.notes, note]))

    @cached_property
    def _blocks(self) -> list[tuple[int, Block]]:
        blocks = blocks_of(self._content, *self._start, self.reading.separator)
        accented = next((block for _, block in blocks if not block.ascii), None)
        if self._undecided and accented:
            encoding = encoding_of(self._content.read(accented.start, accented.stop), self._content.name)
            if (content := in_utf8(self._content, encoding)) is not self._content:
                blocks = blocks_of(content, *self._start, self.reading.separator)
                self._content, self.reading = content, replace(self.reading, encoding=encoding)
        if not blocks:
            raise UserError(f"{self._content.name} has a header but no rows of data.")
        if not all(block.clean for _, block in blocks):
            self.reading = replace(self.reading, untidy=True)
        return [*blocks[:-1], (blocks[-1][0], self._without_footer(*blocks[-1]))]

    def _without_footer(self, line: int, block: Block) -> Block:
        text, separator = self._content.read(block.start, block.stop), self.reading.separator
        records = Records(text, separator)
        last = np.flatnonzero(~records.blank)[-TAIL_ROWS:]
        tail = Records(text[records.starts[last[0]] :], separator).cells()
        footer = count_footer(tail, records.blank.cumsum()[last].tolist(), self._head, self._width)
        if not footer:
            return block
        label = next(filter(None, tail[-footer]))[:40]
        self.reading = replace(self.reading, footer=footer)
        self.notes += (
            f"The table is taken to end before {self._line} {line + block.lines[-footer]} ('{label}'), "
            "which looks like a total or a footnote.",
        )
        return survey(self._content, block.start, block.start + int(records.starts[last[-footer]]), separator)

    @cached_property
    def _firsts(self) -> list[int]:
        """The first row of each block, and then the number of rows."""
        return [0, *accumulate(len(block.lines) for _, block in self._blocks)]

    @property
    def _delimiter(self) -> str:
        return delimiter_of(self.reading.separator)

    def _place(self, row: int) -> str:
        index = bisect_right(self._firsts, row) - 1
        line, block = self._blocks[index]
        return f"on {self._line} {line + block.lines[row - self._firsts[index]]}"

    def _head_cells(self, position: int) -> Row:
        rows = self._head[: len(self._head) - self.reading.footer]
        return [row[position] if position < len(row) else "" for row in rows]

    def _is_plain(self, position: int) -> bool:
        number = rf"[-+]?[0-9{self.reading.decimal}]+([eE][-+]?[0-9]+)?|NA|NaN|nan|"
        return not self._habits.wary and all(map(re.compile(number).fullmatch, self._head_cells(position)))

    def _text_type(self, position: int) -> Arrow:
        cells = self._head_cells(position)
        repeats = len(set(cells)) < 0.9 * len(cells)
        return pa.dictionary(pa.int32(), pa.large_string()) if repeats else pa.large_string()


def empty(name: str) -> UserError:
    return UserError(f"{name} is empty.")


def _head(content: Content, start: int) -> bytes:
    """The first lines: fewer if they are long."""
    for size in (2**16, 2**19, 2**22, 2**25):
        text = content.read(start, start + size)
        lines = text.splitlines(keepends=True)[: -1 if len(text) == size else None]
        filled = [index for index, line in enumerate(lines) if line.strip(b",; \t\r\n")]
        if len(filled) >= 10 or len(text) < size:
            return b"".join(lines[: filled[:HEAD_ROWS][-1] + 1] if filled else [])
    raise UserError(f"{content.name} is not a table: its lines are megabytes long.")
