"""The one tabular form that Markdown, HTML, LaTeX and Word are all written from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from regtui.render.cells import Format, format_of, heading, length_of
from regtui.render.journal import journal_parts
from regtui.render.lines import Viewport
from regtui.render.row_style import RowStyle
from regtui.render.rows import measurable, styled_rows
from regtui.render.terminal.arrays import array_cells, array_title
from regtui.render.terminal.tables import footnotes
from regtui.views.blocks import Array, Journal, Table
from regtui.views.pictures import Heatmap

Row = Sequence[str]

MATRIX_ROWS, MATRIX_COLUMNS = 20, 8
FIRST_ROWS = 200


class Tabular(NamedTuple):
    """Unescaped cells. Numbers keep the trailing spaces that align their points when set flush right."""

    title: str
    aligns: str  # `<`, `^` or `>` for each column
    head: Sequence[Row]
    body: Sequence[Row]  # of a `table`, only the first rows
    foot: Sequence[Row] = ()
    notes: Sequence[str] = ()
    table: Table | None = None
    formats: Mapping[str, Format] = {}

    def written_body(self, style: RowStyle) -> Iterator[str]:
        return styled_rows(self.table, self.formats, style) if self.table else map(style.row, self.body)

    def only(self, columns: Sequence[int]) -> "Tabular":
        def cut(rows: Sequence[Row]) -> list[Row]:
            return [[row[column] for column in columns] for row in rows]

        return self._replace(
            aligns="".join(self.aligns[column] for column in columns),
            head=cut(self.head),
            body=cut(self.body),
            foot=cut(self.foot),
            formats=dict(pair for column, pair in enumerate(self.formats.items()) if column in columns),
        )


def tabular_of(block: Table | Journal | Array | Heatmap) -> Tabular:
    match block:
        case Table():
            block, viewport = measurable(block), Viewport()
            formats = {name: format_of(block, name, viewport) for name in block.columns}
            head = [heading(block, name, form, viewport) for name, form in formats.items()]
            aligns = "".join(form.align for form in formats.values())
            first = range(min(length_of(block), FIRST_ROWS))
            body = [[form.cell(row) for form in formats.values()] for row in first]
            return Tabular(block.title, aligns, [head], body, (), footnotes(block), block, formats)
        case Journal():
            parts = journal_parts(block)
            aligns = "<" + "^" * len(block.labels)
            return Tabular(block.title, aligns, parts.head, parts.body, parts.foot, parts.notes)
        case Array():
            row_names, names, columns = array_cells(block, MATRIX_ROWS, MATRIX_COLUMNS)
            rows = list(zip(row_names, *columns, strict=True))
            return Tabular(
                array_title(block), "<" + ">" * len(names), [["", *names]] if any(names) else [], rows
            )
        case Heatmap():
            cells = [
                [name, *("NA" if value != value else f"{value:.2f}" for value in values)]
                for name, values in zip(block.names, block.values.tolist(), strict=True)
            ]
            notes = [block.caption] if block.caption else []
            return Tabular(block.title, "<" + ">" * len(cells), [["", *block.names]], cells, (), notes)


def margins(cell: str) -> tuple[int, str, int]:
    """The spaces before a cell's text, the text, and the spaces after it."""
    text = cell.strip(" ")
    if not text:
        return 0, "", 0
    return len(cell) - len(cell.lstrip(" ")), text, len(cell) - len(cell.rstrip(" "))
