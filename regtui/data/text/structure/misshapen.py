"""Short lines that are rows of data after all, which would be lost if filled up or taken for notes."""

from collections.abc import Sequence
from dataclasses import replace

from regtui.data.columns import Indices
from regtui.data.reading import SEPARATORS
from regtui.data.text.structure.body import Body
from regtui.data.text.structure.records import Records, TextLine
from regtui.errors import UserError

MOST_EXAMINED = 200  # lines of one block


def refuse_misshapen(records: Records, short: Indices, numbers: Sequence[int], body: Body, name: str) -> None:
    """`short` are the rows with too few fields, and `numbers` the line of every row."""
    lines = records.take(short[:MOST_EXAMINED])
    refuse_other_separator(lines, [numbers[line.record] for line in lines], body, name)
    if len(short) % 2 or (short[1::2] != short[::2] + 1).any():
        return
    if all(_make_one_row(upper, lower, body) for upper, lower in zip(lines[::2], lines[1::2], strict=True)):
        raise UserError(
            f"Lines {numbers[short[0]]} and {numbers[short[1]]} of {name} make one row together, "
            "so a cell seems to hold a line break.",
            "Put quotes around that cell. If they are two rows, give each all its separators.",
        )


def refuse_other_separator(lines: Sequence[TextLine], numbers: Sequence[int], body: Body, name: str) -> None:
    """As where rows were added by another program, or pasted in."""
    for line, number in zip(lines, numbers, strict=True):
        for mark in "\t;|,":
            cells = [cell.strip(' "') for cell in line.written.decode(errors="replace").split(mark)]
            if len(line.cells) < len(cells) == body.width and _is_row(replace(line, cells=cells), body):
                raise UserError(
                    f"Line {number} of {name} is a row with another separator than the rest: "
                    f"{SEPARATORS[mark]}.",
                    "Write every row with the same one.",
                )


def _make_one_row(upper: TextLine, lower: TextLine, body: Body) -> bool:
    """Two rows that are merely short would each have their values in the right columns."""
    cells = [*upper.cells[:-1], f"{upper.cells[-1]} {lower.cells[0]}", *lower.cells[1:]]
    joined = replace(upper, cells=cells)
    both_rows = _is_row(upper, body) and _is_row(lower, body)
    return len(cells) == body.width and _is_row(joined, body) and not both_rows


def _is_row(line: TextLine, body: Body) -> bool:
    return body.values(line) > 0 and not body.misfits(line)
