"""How each format sets the cells of a row side by side."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class RowStyle(NamedTuple):
    joints: Sequence[str]  # before the first cell, between each two, and after the last
    cell: Callable[[str, int], str]  # a text in the column of this number, escaped and padded
    # What `cell` does to a plain number, so that a long column can do without it:
    widths: Sequence[int] = ()
    fixed: str = "%s"
    scientific: str = "%se%s"

    def row(self, texts: Sequence[str]) -> str:
        return line_of(self.joints, [self.cell(text, column) for column, text in enumerate(texts)])


def joints(start: str, between: str, end: str, columns: int) -> list[str]:
    return [start, *[between] * (columns - 1), end]


def line_of(joints: Sequence[str], cells: Sequence[str]) -> str:
    return "".join(joint + cell for joint, cell in zip(joints, cells, strict=False)) + joints[-1]
