"""A grid of styled characters with braille dots, two across and four up in each cell."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from regtui.data.columns import Indices, Mask
from regtui.render.terminal.lines import Line, Span

ACROSS, UP = 2, 4
BLANK_BRAILLE = 0x2800
# The bit of each dot, from the bottom row of a cell to the top.
BITS = np.array([[0x40, 0x80], [0x04, 0x20], [0x02, 0x10], [0x01, 0x08]])

Pen = Literal["line", "dotted", "point", "speck"]


def pack(dots: Mask) -> Indices:
    """A grid of dots as one braille pattern a cell."""
    cells = dots.reshape(dots.shape[0] // UP, UP, -1, ACROSS)
    patterns: Indices = np.einsum("rucx,ux->rc", cells, BITS)
    return patterns


def choices(options: Iterable[str]) -> NDArray[np.object_]:
    """Characters or styles, to be picked by an array of indices."""
    return np.array(list(options), object)


class Canvas:
    """Indexed [row from the bottom, column]. Later drawing covers earlier, except that dots add up."""

    def __init__(self, columns: int, rows: int, ascii: bool):
        self.columns, self.rows, self.ascii = columns, rows, ascii
        self.chars = np.full((rows, columns), " ", object)
        self.styles = np.full((rows, columns), "", object)
        self.patterns = np.zeros((rows, columns), np.intp)

    def put(self, where: Any, chars: Any, styles: Any) -> None:
        """Whole characters, in the cells that any numpy index picks."""
        self.chars[where], self.styles[where], self.patterns[where] = chars, styles, 0

    def dot(self, patterns: Indices, styles: Any, pen: Pen) -> None:
        """Braille patterns, in one style or a grid of them. The pen chooses their stand-ins in ASCII."""
        where = patterns > 0
        self.patterns |= patterns
        self.chars[where] = (
            _glyphs(pen)[patterns[where]] if self.ascii else _glyphs(None)[self.patterns[where]]
        )
        self.styles[where] = styles if isinstance(styles, str) else styles[where]

    def write(self, column: int, row: int, text: str, style: str) -> None:
        self.put((row, slice(column, column + cell_len(text))), "", style)
        self.chars[row, column] = text

    def lines(self) -> list[Line]:
        """From the top. A blank joins the run before it where that looks the same, to save escape codes."""
        lines = []
        for chars, styles in zip(self.chars[::-1].tolist(), self.styles[::-1].tolist(), strict=True):
            line, start, current = [], 0, ""
            for column, style in enumerate(styles):
                if style != current and (chars[column] != " " or "reverse" in current or "reverse" in style):
                    line.append(Span("".join(chars[start:column]), current))
                    start, current = column, style
            line.append(Span("".join(chars[start:]), current))
            lines.append([span for span in line if span.text])
        return lines


@cache
def _glyphs(pen: Pen | None) -> NDArray[np.object_]:
    """The character for each pattern: braille, or with a pen its likeness in ASCII."""
    return choices(_likeness(pattern, pen) if pen else chr(BLANK_BRAILLE + pattern) for pattern in range(256))


def _likeness(pattern: int, pen: Pen) -> str:
    left, right = ([row for row in range(UP) if pattern & int(BITS[row, side])] for side in range(ACROSS))
    rows = left + right
    if pen != "line" or not rows:
        return "o" if pen == "point" else "'" if min(rows, default=0) >= 2 else "."
    if max(rows) - min(rows) >= 2:
        return "|" if not (left and right) else "/" if min(right) > min(left) else "\\"
    return "_" if max(rows) == 0 else "'" if min(rows) == 3 else "-"
