"""The one tabular form that Markdown, HTML and LaTeX are all written from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from regtui.render.cells import Figures, Format, format_of, heading, length_of
from regtui.render.journal import journal_parts
from regtui.render.terminal.arrays import array_cells, array_title
from regtui.render.terminal.lines import Viewport
from regtui.render.terminal.tables import batches, footnotes
from regtui.views.blocks import Array, Journal, Table
from regtui.views.pictures import Heatmap

Row = Sequence[str]

MATRIX_ROWS, MATRIX_COLUMNS = 20, 8


class Sheet(NamedTuple):
    """Unescaped cells. Numbers keep the trailing spaces that align their points when set flush right."""

    title: str
    aligns: str  # `<`, `^` or `>` for each column
    head: Sequence[Row]
    body: Iterable[Row]
    length: int
    foot: Sequence[Row] = ()
    notes: Sequence[str] = ()


def sheet_of(block: Table | Journal | Array | Heatmap) -> Sheet:
    match block:
        case Table():
            viewport, length = Viewport(), length_of(block)
            formats = {name: format_of(block, name, viewport, thorough=True) for name in block.columns}
            head = [heading(block, name, form, viewport) for name, form in formats.items()]
            aligns = "".join(form.align for form in formats.values())
            return Sheet(
                block.title, aligns, [head], _body([*formats.values()], length), length, (), footnotes(block)
            )
        case Journal():
            top, body, foot, notes = journal_parts(block)
            return Sheet(block.title, "<" + "^" * len(block.labels), top, body, len(body), foot, notes)
        case Array():
            row_names, names, columns = array_cells(block, MATRIX_ROWS, MATRIX_COLUMNS)
            rows = list(zip(row_names, *columns, strict=True))
            return Sheet(
                array_title(block), "<" + ">" * len(names), [["", *names]] * any(names), rows, len(rows)
            )
        case Heatmap():
            cells = [
                [name, *("NA" if value != value else f"{value:.2f}" for value in values)]
                for name, values in zip(block.names, block.values.tolist(), strict=True)
            ]
            aligns, notes = "<" + ">" * len(cells), [block.caption] * bool(block.caption)
            return Sheet(block.title, aligns, [["", *block.names]], cells, len(cells), (), notes)


def margins(cell: str) -> tuple[int, str, int]:
    """The spaces before a cell's text, the text, and the spaces after it."""
    text = cell.strip(" ")
    return (
        (len(cell) - len(cell.lstrip(" ")), text, len(cell) - len(cell.rstrip(" "))) if text else (0, "", 0)
    )


def _body(formats: Sequence[Format], length: int) -> Iterator[Row]:
    for rows in batches(length):
        columns = [
            [cell.lstrip() for cell in form.batch(rows)] if isinstance(form, Figures) else form.batch(rows)
            for form in formats
        ]
        yield from zip(*columns, strict=True)
