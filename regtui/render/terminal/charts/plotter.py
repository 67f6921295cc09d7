"""The one adapter to plotext, which draws the axes and everything inside them.

It is given places on the canvas, never data: a NaN or a far-away vertex would abort the process.
Places are in cells from the lower left corner, so (0.5, 0.5) is the middle of the first cell.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from rich.cells import cell_len, chop_cells

from regtui.data.columns import Vector
from regtui.render.lines import STYLES, Line, Span, Viewport, pad
from regtui.render.scales import Scale

# A symbol is one of these, or any one character.
BRAILLE = "braille"  # a dot, of which a cell holds two across and four up
LEVEL, UPRIGHT = "─", "│"  # ruled lines, which join where they cross
ACROSS, UP = 2, 4


class Dots(NamedTuple):
    x: Vector
    y: Vector
    symbol: str
    style: str


class Paths(NamedTuple):
    paths: Sequence[Vector]  # each is [x or y, vertex]
    symbol: str
    style: str


class Fill(NamedTuple):
    """Columns filled from `low` to `high`. With a style of "on <colour>", later shapes keep that ground."""

    x: Vector
    low: Vector
    high: Vector
    symbol: str
    style: str


class Text(NamedTuple):
    column: int
    row: int
    text: str
    style: str


Shape: TypeAlias = Dots | Paths | Fill | Text

# plotext has no way to say "the terminal's own blue, faint", so each style is lent a colour number.
FIRST_COLOUR = 16
_PIECE = re.compile("((?:\x1b\\[[0-9;]*m)*)([^\x1b]+)")
_COLOUR = re.compile("38;5;([0-9]+)m")
_ONE_AT_A_TIME = threading.Lock()  # plotext has a single figure


def plot(shapes: Sequence[Shape], x: Scale, y: Scale, margin: int, viewport: Viewport) -> list[Line]:
    """Later shapes cover earlier ones. With a `margin` for y's labels, there are axes and two more lines."""
    import plotext

    styles = list(dict.fromkeys([STYLES["rule"], *(shape.style for shape in shapes)]))
    with _ONE_AT_A_TIME:
        figure = plotext.figure
        plotext.terminal.limit(False, False)
        figure.clear()
        figure.plot_size(margin + x.cells, y.cells + 2 if margin else y.cells).theme("colorless")
        figure.axes(False)
        if margin:
            figure.axes(True, pixel=FIRST_COLOUR, axis="x", side="lower")
            figure.axes(True, pixel=FIRST_COLOUR, axis="y", side="left")
        _set_ruler(figure.ruler("x"), x, 0)
        _set_ruler(figure.ruler("y"), y, margin - 1)
        for shape in shapes:
            for signal in _signals(plotext, shape, FIRST_COLOUR + styles.index(shape.style)):
                figure.draw(signal)
        drawn = figure.build().string()
        figure.clear()
    lines = [_read_line(text, styles) for text in drawn.removesuffix("\n").split("\n")]
    _restore_grounds(lines, shapes, margin, y.cells)
    if viewport.ascii or not viewport.braille:
        return [[Span(text.translate(_without_braille()), style) for text, style in line] for line in lines]
    return lines


def _set_ruler(ruler: Any, scale: Scale, width: int) -> None:
    ruler.alignment(lim="edge").lim(0, scale.cells)
    if scale.ticks:
        places = [(scale.cell(value) or 0) + 0.5 for value, _ in scale.ticks]
        ruler.ticks(places, [pad(label if label.strip() else "·", width, ">") for _, label in scale.ticks])
    else:
        ruler.frequency(0)


def _signals(plotext: Any, shape: Shape, colour: int) -> Iterator[Any]:
    figure = plotext.figure
    if isinstance(shape, Text):
        label = plotext.colorize(shape.text, pixel=colour)
        yield figure.text(shape.column + 0.5, shape.row + 0.5, label, alignment="left")
        return
    if shape.symbol in (LEVEL, UPRIGHT):
        marker = plotext.line(int(shape.symbol == UPRIGHT), pixel=colour)
    else:
        marker = plotext.marker(shape.symbol, pixel=colour)

    def signal(x: Vector, y: Vector) -> Any:
        return figure.signal(x.tolist(), y.tolist(), marker=marker)

    if isinstance(shape, Paths):
        if len(shape.paths):
            joined = signal(*np.hstack(shape.paths)).lines()
            for start in np.cumsum([path.shape[1] for path in shape.paths]).tolist():
                joined.line(start, False)
            yield joined
    elif len(shape.x) and isinstance(shape, Fill):
        yield signal(shape.x, shape.high).fill(signal(shape.x, shape.low))
    elif len(shape.x) and isinstance(shape, Dots):
        yield signal(shape.x, shape.y)


def _read_line(text: str, styles: Sequence[str]) -> Line:
    line = []
    for escapes, piece in _PIECE.findall(text.removesuffix("\x1b[0m")):
        colour = _COLOUR.search(escapes)
        line.append(Span(piece, styles[int(colour[1]) - FIRST_COLOUR] if colour else ""))
    return line


def _restore_grounds(lines: list[Line], shapes: Sequence[Shape], margin: int, rows: int) -> None:
    """In plotext a mark replaces its cell whole, which would punch holes in a band."""
    grounds: list[dict[int, str]] = [{} for _ in range(rows)]
    for shape in shapes:
        if isinstance(shape, Fill) and shape.style.startswith("on "):
            for column, low, high in np.array([shape.x, shape.low, shape.high]).T.astype(int).tolist():
                for row in range(low, high + 1):
                    grounds[rows - 1 - row][margin + column] = shape.style
    for number, ground in enumerate(grounds):
        if ground:
            lines[number] = list(_on_ground(lines[number], ground))


def _on_ground(line: Line, ground: dict[int, str]) -> Iterator[Span]:
    column = 0
    for text, style in line:
        if not style or style.startswith("on ") or "reverse" in style:
            yield Span(text, style)
            column += cell_len(text)
            continue
        for char in text if cell_len(text) == len(text) else chop_cells(text, 2):
            yield Span(char, f"{style} {ground.get(column, '')}".rstrip())
            column += cell_len(char)


@cache
def _without_braille() -> dict[int, str]:
    """For each braille pattern, the ASCII character that looks most like it."""
    left_bits, right_bits = (0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08)  # from the bottom up
    table = {}
    for pattern in range(1, 256):
        left = [row for row, bit in enumerate(left_bits) if pattern & bit]
        right = [row for row, bit in enumerate(right_bits) if pattern & bit]
        lowest, highest = min(left + right), max(left + right)
        if len(left + right) == 1:
            char = "'" if lowest >= 2 else "."
        elif highest - lowest < 2:
            char = {0: "_", 6: "'"}.get(lowest + highest, "-")
        elif left and right and min(max(left), max(right)) > max(min(left), min(right)):
            char = "="  # two lines pass through the cell
        elif left and right:
            char = "/" if min(right) > min(left) else "\\"
        else:
            char = "|"
        table[0x2800 + pattern] = char
    return table
