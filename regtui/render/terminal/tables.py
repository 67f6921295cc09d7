"""Tables as terminal lines: scrolled a row at a time, squeezed into a pane, or printed whole."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest

from rich.cells import cell_len

from regtui.figures import STAR_LEGEND
from regtui.render import lines
from regtui.render.cells import Words, format_of, heading, length_of
from regtui.render.lines import STYLES, Line, Span, Viewport, fold, pad, paragraph, wrap
from regtui.render.row_style import RowStyle, joints
from regtui.render.rows import LONG, measurable, styled_rows
from regtui.render.short_names import near, short_name
from regtui.views.blocks import Table

GAP = 2
HANG = 2  # the indent of a name's continuation
LONGEST_TEXT = 28  # in a scrolling table, and the most that a wrapped one insists on
SHORTEST_NAME = 8
ROW_DIGITS = 8


# What a printed table gives up, in order: the longest word sure to stay whole (None if nothing wraps), the
# gap between columns, and digits.
CONCESSIONS: list[tuple[int | None, int, int]] = [
    (word, gap, fewer)
    for word, gap in [(None, GAP), (LONGEST_TEXT, GAP), (LONGEST_TEXT, 1)]
    for fewer in (0, 1, 2)
] + [(16, 1, 1)]


class TableLayout:
    """Fixed widths for a table of any length, so that any row can be written alone, `gap` apart."""

    def __init__(self, table: Table, viewport: Viewport, fewer: int = 0, whole: bool = False):
        """With `fewer` digits than the table asks for. If `whole`, measure every row and shorten no text."""
        self.viewport, self.gap, self.length, self.names = (
            viewport,
            GAP,
            length_of(table),
            list(table.columns),
        )
        self.table = table
        self.formats = [format_of(table, name, viewport, fewer, whole) for name in self.names]
        self.headings = [
            heading(table, *each, viewport) for each in zip(self.names, self.formats, strict=True)
        ]
        self.widths = [
            max(form.width, cell_len(text), 1) for form, text in zip(self.formats, self.headings, strict=True)
        ]
        if whole and table.batches and ".row" in self.names:  # later batches have longer numbers
            self.widths[self.names.index(".row")] = max(ROW_DIGITS, self.widths[self.names.index(".row")])
        if not whole:
            self.widths = [
                min(width, LONGEST_TEXT if isinstance(form, Words) else max(LONGEST_TEXT, form.width))
                for form, width in zip(self.formats, self.widths, strict=True)
            ]

    def span(self, columns: Sequence[int] | None = None) -> int:
        """The width of these columns together, or of all."""
        widths = self.widths if columns is None else [self.widths[column] for column in columns]
        return sum(widths) + self.gap * (len(widths) - 1)

    def header(self, columns: Sequence[int], marked: int | None = None) -> Line:
        line: Line = []
        for column in columns:
            style = STYLES["marked" if column == marked else "header"]
            text = short_name(self.headings[column], near(self.headings, column), self.widths[column])
            line += [Span(self._fitted(text, column), style), Span(" " * self.gap)]
        return self.viewport.finish(line[:-1])

    def row(self, index: int, columns: Sequence[int]) -> Line:
        """One row, with long text shortened."""
        cells = (self._fitted(self._short_cell(index, column), column) for column in columns)
        return self.viewport.finish([Span((" " * self.gap).join(cells))])

    def squeeze(self, floors: Sequence[int], columns: Sequence[int]) -> bool:
        """Narrow the widest of these columns, none below its floor, until they fit; else do nothing."""
        excess = self.span(columns) - self.viewport.width
        if excess > sum(max(0, self.widths[column] - floors[column]) for column in columns):
            return False
        for _ in range(excess):
            loose = (column for column in reversed(columns) if self.widths[column] > floors[column])
            self.widths[max(loose, key=self.widths.__getitem__)] -= 1
        return True

    def floors(self, word: int) -> list[int]:
        """The least widths at which text wraps well, with words up to this length left whole."""
        return [
            max(min(word, _least(form)) if isinstance(form, Words) else form.width, min(word, cell_len(text)))
            for form, text in zip(self.formats, self.headings, strict=True)
        ]

    def panel(self, columns: Sequence[int]) -> Iterator[Line]:
        """The header and every row of these columns, with long text continued beneath."""
        yield from self._wrapped([self.headings[column] for column in columns], columns, STYLES["header"])
        if self.is_long:
            yield from self._unwrapped(columns)
            return
        for row in range(self.length):
            yield from self._wrapped([self.formats[column].cell(row) for column in columns], columns)

    @property
    def is_long(self) -> bool:
        return self.length > LONG or self.table.batches is not None

    def _unwrapped(self, columns: Sequence[int]) -> Iterator[Line]:
        """One line a row. A cell too wide for its column pushes the rest along, and loses nothing."""
        formats = {self.names[column]: self.formats[column] for column in columns}
        widths = [self.widths[column] for column in columns]

        def cell(text: str, place: int) -> str:
            return pad(text, widths[place], self.formats[columns[place]].align)

        style = RowStyle(joints("", " " * self.gap, "\n", len(columns)), cell, widths)
        for chunk in styled_rows(self.table, formats, style):
            yield from ([Span(text)] for text in chunk.removesuffix("\n").split("\n"))

    def _short_cell(self, index: int, column: int) -> str:
        form, width = self.formats[column], self.widths[column]
        if isinstance(form, Words):
            return form.short_cell(index, width)
        return lines.shorten(form.cell(index), width, middle=True)

    def _fitted(self, text: str, column: int) -> str:
        width = self.widths[column]
        return pad(lines.shorten(text, width), width, self.formats[column].align)

    def _wrapped(self, cells: Sequence[str], columns: Sequence[int], style: str = "") -> Iterator[Line]:
        stacks = [
            wrap(text, self.widths[column], HANG if column == 0 else 0)
            for text, column in zip(cells, columns, strict=True)
        ]
        for parts in zip_longest(*stacks, fillvalue=""):
            padded = (self._fitted(text, column) for text, column in zip(parts, columns, strict=True))
            yield from fold([Span((" " * self.gap).join(padded), style)], self.viewport.width)


def footnotes(table: Table) -> list[str]:
    starred = table.stars and "p.value" in table.columns and STAR_LEGEND not in table.footer
    return [STAR_LEGEND, *table.footer] if starred else list(table.footer)


def table_lines(table: Table, viewport: Viewport, shorten: bool = True) -> list[Line] | None:
    """One header line and one line a row; None if the numbers leave too little room for the names."""
    layouts = cache(lambda fewer: TableLayout(table, viewport, fewer, whole=True))
    every = range(len(table.columns))
    for fewer, gap, least in (0, GAP, None), (1, GAP, None), (1, GAP, 20), (1, 1, SHORTEST_NAME):
        layout = layouts(fewer)
        layout.gap = gap
        floors = [
            least if least and shorten and isinstance(form, Words) else width
            for form, width in zip(layout.formats, layout.widths, strict=True)
        ]
        if layout.squeeze(floors, every):
            return [layout.header(every), *(layout.row(row, every) for row in range(layout.length))]
    return None


def whole_table(table: Table, viewport: Viewport) -> Iterator[Line]:
    """Title, rows and footer. What is too wide loses a digit, else wraps its names, else goes on below."""
    yield from paragraph(table.title, viewport, "heading")
    layout = _fitting(measurable(table), viewport)
    for number, columns in enumerate(_panels(layout) if table.columns else []):
        if number:
            yield []
        yield from layout.panel(columns)
    for note in footnotes(table):
        yield from paragraph(note, viewport, "quiet")


def _fitting(table: Table, viewport: Viewport) -> TableLayout:
    """The layout that gives up least in order to fit; failing that, the full one, which is too wide."""
    layouts = cache(lambda fewer: TableLayout(table, viewport, fewer, whole=True))
    full, every = layouts(0), range(len(table.columns))
    # Rows of a long table never wrap, so narrowing its text would lose some.
    if full.is_long:
        return full
    for word, gap, fewer in CONCESSIONS:
        layout = layouts(fewer)
        layout.gap = gap
        if layout.squeeze(layout.floors(word) if word else layout.widths, every):
            return layout
    full.gap = GAP
    return full


def _panels(layout: TableLayout) -> list[list[int]]:
    """Which columns go together. Text too wide for any panel is narrowed."""
    every, width = list(range(len(layout.names))), layout.viewport.width
    if layout.span() <= width:
        return [every]
    repeated = [0] if len(every) > 1 and (layout.length > 1 or isinstance(layout.formats[0], Words)) else []
    panels = [list(repeated)]
    for column in every:
        form = layout.formats[column]
        room = width // 2 - GAP if column in repeated else width - layout.span(repeated) - GAP
        layout.widths[column] = min(
            layout.widths[column], max(room, 2 if isinstance(form, Words) else form.width)
        )
        if column not in repeated:
            if panels[-1] != repeated and layout.span([*panels[-1], column]) > width:
                panels.append(list(repeated))
            panels[-1].append(column)
    return panels


def _least(form: Words) -> int:
    parts = (part for text in form.seen for part in re.findall("[^ :]+:?", text))
    # Sentences wrapped much narrower than this are hard to read.
    return max(LONGEST_TEXT // 2, max(map(cell_len, parts), default=0) + HANG)
