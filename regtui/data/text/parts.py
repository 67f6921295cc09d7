"""From blocks of rows to columns.

The first rows suggest which columns are plain numbers, and Arrow parses those straight into arrays. A column
that proves otherwise in some block is read there as text, as all the others are.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate

import numpy as np
import pyarrow as pa

from regtui.data.columns import Column, Matrix, Numbers, Vector
from regtui.data.content import parsing
from regtui.data.strings import Arrow, nulls_of, values_of
from regtui.data.suspects import without_codes
from regtui.data.table import ColumnRule, Part, Wanted
from regtui.data.text.arrow_csv import leading_zeros, parse
from regtui.data.text.cells import Cells, Habits
from regtui.data.text.census import Census
from regtui.data.text.inference import ShortRows, TextEvidence, TextRule, prepared
from regtui.data.text.numbers import EXACT, read_numbers
from regtui.data.text.structure.blocks import Block, Surveyor
from regtui.data.text.structure.misshapen import refuse_misshapen
from regtui.data.text.structure.records import Records, TextDialect
from regtui.errors import UserError
from regtui.figures import count
from regtui.work import checkpoint


@dataclass
class Parsed:
    """Some fields of one block, and what it took to read them."""

    fields: dict[int, Vector | Cells] = field(default_factory=dict)
    short_rows: ShortRows = field(default_factory=ShortRows)
    refitted: bool = False  # some rows had more or fewer fields than the table
    encoding: str = ""  # if anything was not ASCII


@dataclass(frozen=True)
class Parser:
    """All that it takes to read any block of one text. It holds no rows."""

    surveyor: Surveyor
    width: int
    most_fields: int | None
    habits: Habits
    plain: frozenset[int]  # the fields whose first cells are plain numbers
    whole: frozenset[int]  # those of them that are whole numbers, and so might yet be codes
    repeating: frozenset[int]  # the fields whose first cells repeat
    unit: str  # what a line is called: a sheet has rows
    in_folder: bool

    @property
    def name(self) -> str:
        return self.surveyor.content.name

    @property
    def decimal(self) -> str:
        return self.habits.decimal or "."

    def read(self, block: Block, fields: Collection[int], numeric: Collection[int]) -> Parsed:
        """The `numeric` fields that are plain numbers in this block come as such, the rest as text."""
        checkpoint()
        dialect, parsed = self.surveyor.dialect, Parsed()
        text = self.surveyor.content.read(block.start, block.stop)
        if not block.clean:
            text = Records(text, dialect).tidied(block.omitted).data.tobytes()
        numeric = {*numeric} & {*fields}
        if numeric & self.whole and len(zeros := leading_zeros(text, dialect.delimiter)):
            numeric -= self.whole & Records(text, TextDialect(dialect.delimiter)).fields_at(zeros)
        with parsing(self.name, "text"):
            arrays = self._parse(text, block, fields, numeric, parsed)
        for at, array in arrays.items():
            if not pa.types.is_floating(array.type):
                parsed.fields[at] = self._cells(at, array, parsed)
                continue
            values = values_of(array, np.float64)
            if array.null_count:
                values = np.where(nulls_of(array), np.nan, values)
            doubtful = at in self.whole and self._belie_whole_numbers(values)
            parsed.fields[at] = self.text(block, at) if doubtful else values
        return parsed

    def text(self, block: Block, at: int) -> Cells:
        cells = self.read(block, [at], ()).fields[at]
        assert isinstance(cells, Cells)
        return cells

    def rough_numbers(self, block: Block, fields: Sequence[int]) -> Matrix:
        """A column for each field, with NaN for whatever is no number."""
        numbers = np.full((block.rows, len(fields)), np.nan)
        present = [at for at in fields if at < self.width]
        for at, found in self.read(block, present, self.plain).fields.items() if present else ():
            values = read_numbers(found, self.habits) if isinstance(found, Cells) else found
            numbers[:, fields.index(at)] = values
        return numbers

    def place(self, blocks: Sequence[Block], row: int) -> str:
        """Where a row of these blocks is, for a message."""
        firsts = [0, *accumulate(block.rows for block in blocks)]
        index = bisect_right(firsts, row) - 1
        line = self._line_numbers(blocks[index])[row - firsts[index]]
        return f"on {self.unit} {line} of {self.name}" if self.in_folder else f"on {self.unit} {line}"

    def _line_numbers(self, block: Block) -> list[int]:
        records = self.surveyor.records(block)
        numbers: list[int] = (block.line + records.lines[records.kept(block.omitted)]).tolist()
        return numbers

    def _belie_whole_numbers(self, values: Vector) -> bool:
        """Too many digits make a code, and 1.015 after 115 and 240 may be a thousand and fifteen."""
        if (abs(values) >= EXACT).any():
            return True
        return not self.habits.decimal and bool((np.trunc(values) < values).any())

    def _parse(
        self, text: bytes, block: Block, fields: Collection[int], numeric: set[int], parsed: Parsed
    ) -> dict[int, Arrow]:
        coded = pa.dictionary(pa.int32(), pa.large_string())
        while True:
            types = {at: coded if at in self.repeating else pa.large_string() for at in fields}
            types |= dict.fromkeys(numeric, pa.float64())
            try:
                arrays = parse(text, self.surveyor.dialect.delimiter, self.width, types, self.decimal)
                return dict(zip(types, arrays, strict=True))
            except pa.ArrowInvalid as error:
                column = re.match(r"In CSV column #(\d+)", str(error))
                if column and int(column[1]) in numeric:
                    numeric.remove(int(column[1]))
                elif not parsed.refitted:
                    text = self._fitted(text, block, parsed)
                else:
                    raise

    def _cells(self, at: int, array: Arrow, parsed: Parsed) -> Cells:
        cells, encoding = Cells.from_arrow(array).decoded(self.name, self.surveyor.dialect.encoding)
        parsed.encoding = encoding or parsed.encoding
        return cells if self.unit == "row" else cells.unescaped()

    def _fitted(self, text: bytes, block: Block, parsed: Parsed) -> bytes:
        """A block's rows with one field for each column, if that takes no guess."""
        dialect, lines = self.surveyor.dialect, self._line_numbers(block)
        records = Records(text, TextDialect(dialect.delimiter))
        fields = records.fields
        wrong = records.overfull(self.width) | (fields > (self.most_fields or np.inf))
        if dialect.aligned:  # nothing tells which cell a short row lacks
            wrong |= fields < self.width
        if wrong.any():
            row = int(wrong.argmax())
            raise UserError(
                f"{self.unit.title()} {lines[row]} of {self.name} has "
                f"{count(int(fields[row]), 'field')}, but the table has {count(self.width, 'column')}.",
                "Write NA in an empty cell and quotes around one with spaces, or give --sep."
                if dialect.aligned
                else "Put quotes around a cell that holds the separator, or give the separator with --sep.",
            )
        parsed.refitted = True
        if len(short := np.flatnonzero(fields < self.width)):
            refuse_misshapen(records, short, lines, self.surveyor.body, self.name)
            parsed.short_rows = ShortRows(len(short), self.place([block], int(short[0])))
        return records.fitted(self.width)


@dataclass(frozen=True)
class TextPart(Part):
    """A few blocks, which make one batch."""

    parser: Parser
    blocks: Sequence[Block]
    margin: int  # fields before the first column
    rows: int

    def examine(self, wanted: Wanted) -> Sequence[TextEvidence]:
        parser, fields = self.parser, [position + self.margin for position in wanted]
        censuses = dict.fromkeys(fields, Census())
        short_rows = ShortRows()
        for block in self.blocks:
            parsed = parser.read(block, fields, parser.plain)
            short_rows = short_rows.merge(parsed.short_rows)
            for at, found in parsed.fields.items():
                if isinstance(found, Cells):
                    census = Census.of(prepared(found, parser.habits.na))
                else:
                    census = Census.of_numbers(found, parser.decimal)
                censuses[at] = censuses[at].merge(census)
        evidence = (TextEvidence.in_file(censuses[at], parser.habits, parser.name) for at in fields)
        return [replace(each, short_rows=short_rows) for each in evidence]

    def batches(self, wanted: Wanted, rules: Sequence[ColumnRule]) -> Iterator[list[Column]]:
        # A ColumnRule that is not ours asks for the cells as they are written.
        by_field = {
            position + self.margin: rule
            if isinstance(rule, TextRule)
            else TextRule("text", na=self.parser.habits.na)
            for position, rule in zip(wanted, rules, strict=True)
        }
        numeric = [
            at
            for at, rule in by_field.items()
            if at in self.parser.plain and rule.reads_plainly(self.parser.decimal)
        ]
        by_block = [self.parser.read(block, by_field, numeric).fields for block in self.blocks]
        yield [self._column(at, [fields[at] for fields in by_block], rule) for at, rule in by_field.items()]

    def _column(self, at: int, pieces: Sequence[Vector | Cells], rule: TextRule) -> Column:
        numbers = [piece for piece in pieces if not isinstance(piece, Cells)]
        if len(numbers) == len(pieces):
            return without_codes(Numbers(np.concatenate(numbers)), rule.na)
        texts = [
            piece if isinstance(piece, Cells) else self.parser.text(block, at)
            for piece, block in zip(pieces, self.blocks, strict=True)
        ]
        return rule.convert(Cells.joined(texts), partial(self.parser.place, self.blocks))
