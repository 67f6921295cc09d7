"""Matrices in brackets, elided to the room."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from regtui.figures import brief, figure
from regtui.render.cells import extent, on_point
from regtui.render.lines import STYLES, Line, Span, Viewport, fold, pad, paragraph
from regtui.render.short_names import short_names
from regtui.views.blocks import Array

GAP = 2


class ArrayCells(NamedTuple):
    row_names: list[str]
    column_names: list[str]
    columns: list[list[str]]  # of aligned numbers


def array_title(array: Array) -> str:
    rows, columns = array.shape or array.values.shape
    return f"{array.name}  ({rows:,} × {columns:,})".strip()


def array_cells(array: Array, most_rows: int, most_columns: int) -> ArrayCells:
    """With dots for what is left out."""
    (height, width), values = array.shape or array.values.shape, array.values
    rows, columns = _kept(values.shape[0], height, most_rows), _kept(values.shape[1], width, most_columns)
    shown = []
    for column in columns:
        if column is None:
            shown.append(["⋱" if row is None else "…" for row in rows])
            continue
        numbers = values[[row for row in rows if row is not None], column]
        # Dummies, counts and data read better without trailing zeros.
        short = all(float(f"{number:.4g}") == number or number.is_integer() for number in numbers.tolist())
        write = brief if short else figure
        texts = ["⋮" if row is None else write(float(values[row, column])) for row in rows]
        left, right = extent(texts)
        shown.append([on_point(text, left, right) for text in texts])
    return ArrayCells(_names(array.row_names, rows), _names(array.column_names, columns), shown)


def array_lines(array: Array, viewport: Viewport) -> Iterator[Line]:
    yield from paragraph(array_title(array), viewport, "heading")
    if not np.size(array.values):
        return
    most_rows = max(4, viewport.height - 1 - bool(len(array.column_names)))
    counts = range(2, min(array.values.shape[1] + 1, max(2, viewport.width // 3)) + 1)

    def is_too_wide(lines: list[Line]) -> bool:
        return sum(cell_len(span.text) for span in lines[-1]) > viewport.width

    def with_columns(most: int) -> list[Line]:
        """Names give way before columns do."""
        cells = array_cells(array, most_rows, most)
        for longest in (viewport.width // 3, 16, 12, 9):
            lines = _bracketed(cells, viewport, longest)
            if not is_too_wide(lines):
                break
        return lines

    lines = with_columns(counts[-1])
    if is_too_wide(lines):
        first_too_many = bisect_left(counts, True, key=lambda most: is_too_wide(with_columns(most)))
        lines = with_columns(counts[max(0, first_too_many - 1)])
    for line in lines:
        yield from fold(line, viewport.width)


def _bracketed(shown: ArrayCells, viewport: Viewport, longest: int) -> list[Line]:
    row_names, column_names, columns = shown
    row_names = short_names(map(viewport.spell, row_names), longest + 4)
    column_names = short_names(map(viewport.spell, column_names), longest)
    margin = max(map(cell_len, row_names)) + 1 if any(row_names) else 0
    widths = [max(cell_len(name), len(cells[0])) for name, cells in zip(column_names, columns, strict=True)]

    def joined(cells: Sequence[str]) -> str:
        return (" " * GAP).join(pad(cell, width, ">") for cell, width in zip(cells, widths, strict=True))

    quiet = STYLES["quiet"]
    lines = [[Span(" " * (margin + 2) + joined(column_names), quiet)]] if any(column_names) else []
    last = len(row_names) - 1
    for row, cells in enumerate(zip(*columns, strict=True)):
        left, right = (
            "[]" if viewport.ascii or not last else "⎡⎤" if row == 0 else "⎣⎦" if row == last else "⎢⎥"
        )
        lines.append([Span(pad(row_names[row], margin), quiet), Span(f"{left} {joined(cells)} {right}")])
    return lines


def _kept(known: int, true: int, most: int) -> list[int | None]:
    """At most `most` places, with None for those left out: the middle ones, or all beyond the `known`."""
    if true > known:
        return [*range(min(known, most - 1)), None]
    if known <= most:
        return [*range(known)]
    tail = (most - 1) // 3 or (most > 2)
    return [*range(most - 1 - tail), None, *range(known - tail, known)]


def _names(names: Sequence[str], places: Sequence[int | None]) -> list[str]:
    return [names[place] if place is not None and place < len(names) else "" for place in places]
