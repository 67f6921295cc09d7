"""The points that stand out, and where their names go."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from regtui.data.columns import Mask
from regtui.render.lines import Viewport, shorten
from regtui.render.scales import Scale
from regtui.render.terminal.charts.palette import mark_style, symbols
from regtui.render.terminal.charts.plotter import Text
from regtui.views.pictures import Mark

LENGTHS = (24, 14, 8, 5)  # a label is shortened only if it fits nowhere at the length before


def marked(marks: Sequence[Mark], x: Scale, y: Scale, filled: Mask, viewport: Viewport) -> list[Text]:
    """Each mark's symbol, and its label where that hides the fewest of the `filled` cells."""
    placed = []
    taken = filled & False
    for mark in sorted(marks, key=lambda mark: mark.role != "cursor"):
        column, row = x.cell(mark.x), y.cell(mark.y)
        if column is not None and row is not None:
            placed.append((mark, column, row))
            taken[row, column] = True
    texts = [
        Text(column, row, symbols(mark.role, viewport), mark_style(mark)) for mark, column, row in placed
    ]
    texts.reverse()  # so that the first is drawn last, on top
    labelled = set()
    for mark, column, row in placed:
        name = viewport.spell(mark.label).strip()
        if name and (name, column, row) not in labelled:
            labelled.add((name, column, row))
            style = mark_style(mark) if mark.role in ("cursor", "outlier") else "default"
            if label := _label(Text(column, row, name, style), filled, taken):
                texts.append(label)
                taken[label.row, max(0, label.column - 1) : label.column + cell_len(label.text) + 1] = True
    return texts


def _label(wanted: Text, filled: Mask, taken: Mask) -> Text | None:
    rows, columns = filled.shape
    for longest in LENGTHS:
        text = shorten(wanted.text, min(longest, columns * 2 // 3))
        width = cell_len(text)
        free = [
            (penalty + int(filled[row, start : start + width].sum()), start, row)
            for penalty, start, row in _places(wanted.column, wanted.row, width, columns)
            if 0 <= start <= columns - width
            and 0 <= row < rows
            and not taken[row, start : start + width].any()
        ]
        if free and width:
            _, start, row = min(free)
            return Text(start, row, text, wanted.style)
    return None


def _places(column: int, row: int, width: int, columns: int) -> Iterator[tuple[float, int, int]]:
    """Where a label could start, each with a penalty in hidden points."""
    centred = min(max(0, column - width // 2), columns - width)
    yield from [(0.0, column + 2, row), (0.1, column - 1 - width, row)]
    yield from [(1.5, column + 1, row), (1.6, column - width, row)]
    yield from [(2.2, centred, row + 1), (2.3, centred, row - 1)]
