"""A table of any length, with a cursor on one row and one column. Only the rows in view are ever written."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len

from regtui.data.columns import Categories, Indices
from regtui.figures import count
from regtui.render.cells import Words
from regtui.render.lines import STYLES, Line, Span, Viewport, paragraph
from regtui.render.terminal.tables import TableLayout, footnotes
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.glossary import meaning_of
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import restyled
from regtui.tui.widgets.page import Content
from regtui.tui.widgets.pane import ListPane, clamp, no_match
from regtui.tui.worker import Job
from regtui.views.blocks import Table
from regtui.views.explorer.browsing import matches, sorted_order

MARKS = 2  # columns on the left, for the cursor and the sign of an excluded row
SHORT_TEXT = 18


@dataclass(frozen=True)
class SortedTable:
    """A table ready to scroll. A `place` counts in the order shown, and an `index` in the table's own."""

    table: Table
    layout: TableLayout
    order: Indices | None  # the index at each place
    places: Indices | None  # the place of each index
    notes: list[Line]

    @property
    def of_rows(self) -> bool:
        """Whether its rows are the data's."""
        return ".row" in self.table.columns

    def index(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def row(self, place: int) -> int | None:
        """The position in the data, from 0."""
        return int(np.asarray(self.table.columns[".row"])[self.index(place)]) - 1 if self.of_rows else None

    def place_near(self, row: int) -> int:
        numbers = np.asarray(self.table.columns[".row"])
        index = clamp(int(numbers.searchsorted(row + 1)), len(numbers))
        return index if self.places is None else int(self.places[index])

    def frozen(self, width: int) -> list[int]:
        """The columns that say which row this is, and so never scroll away."""
        cells = list(self.table.columns.values())
        named = self.of_rows and len(cells) > 2 and isinstance(cells[1], Categories)
        return [0, 1] if named and self.layout.span([0, 1]) < width / 2 else [0]


def sheet(
    workspace: Workspace, content: Job, column: str, descending: bool, viewport: Viewport
) -> SortedTable:
    table = next(block for block in content(workspace) if isinstance(block, Table))
    order = places = None
    if column in table.columns:
        order = sorted_order(table.columns[column], descending)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
    notes = [line for note in footnotes(table) for line in paragraph(note, viewport, "quiet")]
    return SortedTable(table, _layout(table, viewport), order, places, notes[:2])


def _layout(table: Table, viewport: Viewport) -> TableLayout:
    """If it lets every column show, give up a digit and shorten long text."""
    layout = TableLayout(table, viewport)
    if layout.span() <= viewport.width:
        return layout
    of_rows = ".row" in table.columns
    tight = TableLayout(table, viewport, fewer=0 if of_rows else 1)
    tight.gap = 2 if of_rows else 1
    floors = [
        min(SHORT_TEXT, width) if isinstance(form, Words) else width
        for form, width in zip(tight.formats, tight.widths, strict=True)
    ]
    if tight.squeeze(floors, range(len(floors))):
        return tight
    if of_rows and len(floors) > 1:
        layout.widths[1] = min(layout.widths[1], floors[1])
    for column, form in enumerate(layout.formats):
        if cell_len(layout.headings[column]) > layout.widths[column]:  # it is cut in any case
            layout.widths[column] = min(layout.widths[column], max(form.width, SHORT_TEXT))
    return layout


def matching_indices(workspace: Workspace, content: Job, text: str) -> Indices:
    table = next(block for block in content(workspace) if isinstance(block, Table))
    return np.flatnonzero(matches(table, text))


class TablePane(ListPane):
    margin = 0

    def __init__(
        self, ui: UiState, shows: Content, exports: Content | None = None, id: str | None = None
    ) -> None:
        super().__init__(ui, id)
        self.shows, self.exports = shows, exports or shows
        self.sheet: SortedTable | None = None
        self.column = 0
        self.sorted_by, self.descending = "", False
        self._first_column = 0  # after the frozen ones
        self._excluded: frozenset[int] = frozenset()

    @property
    def _inside(self) -> Viewport:
        return self.viewport._replace(width=max(1, self.viewport.width - MARKS), height=0)

    async def load(self, state: State) -> None:
        found = await self.ui.need(sheet, self.shows(state), self.sorted_by, self.descending, self._inside)
        self.sheet, self.count, self._excluded = found, found.layout.length, state.excluded
        self.column = clamp(self.column, len(found.layout.names))
        if not found.of_rows:
            self.cursor = clamp(self.cursor or 0, self.count)
        elif self.ui.row is None or not self.count:
            self.cursor = None
        else:
            self.cursor = found.place_near(self.ui.row)
        self.fixed_lines = 1 + len(self._notes(found))

    async def _sheet(self) -> SortedTable:
        await self.ready()
        assert self.sheet
        return self.sheet

    def go_to(self, place: int) -> None:
        super().go_to(place)
        if self.sheet and self.sheet.of_rows and self.count:
            self.ui.select(self.sheet.row(self.cursor or 0))

    async def content(self) -> Job:
        return self.exports(self.ui.state)

    async def subject(self) -> str | None:
        found = await self._sheet()
        name = found.layout.names[self.column]
        return name if found.of_rows and name in await self.ui.names() else None

    async def explanation(self) -> tuple[str, str] | None:
        found = await self._sheet()
        name = found.layout.names[self.column]
        if self.cursor is None or not self.count:
            return name, meaning_of(name)
        index, formats = found.index(self.cursor), found.layout.formats
        value, label = formats[self.column].cell(index).strip(), formats[0].cell(index).strip()
        return f"{name} = {value}, for {'row ' if found.of_rows else ''}{label}", meaning_of(name)

    async def shift(self, step: int) -> Reply:
        self.column = clamp(self.column + step, len((await self._sheet()).layout.names))
        return None

    async def click(self, column: int, line: int) -> Reply:
        found = await self._sheet()
        shown = self._columns(found)
        edges = (found.layout.span(shown[: place + 1]) + MARKS for place in range(len(shown)))
        self.column = shown[min(sum(edge <= column for edge in edges), len(shown) - 1)]
        return await (super().click(column, line) if line else self.sort())

    async def find(self, text: str, again: bool) -> Reply:
        found = await self._sheet()
        hits = await self.ui.afresh(matching_indices, self.shows(self.ui.state), text)
        if not hits.size:
            raise no_match(text)
        places = hits if found.places is None else found.places[hits]
        start = 0 if self.cursor is None else self.cursor + 1
        self.go_to(int(places[np.argmin((places - start) % self.count)]))
        return None

    async def sort(self) -> Reply:
        """Upwards, then downwards, then not at all. The cursor goes to the top."""
        name = (await self._sheet()).layout.names[self.column]
        if name != self.sorted_by:
            self.sorted_by, self.descending = name, False
        elif not self.descending:
            self.descending = True
        else:
            self.sorted_by, self.descending = "", False
        await self.ready()
        self.go_to(0)
        return None

    def _columns(self, found: SortedTable) -> list[int]:
        """The frozen columns, and as many more as fit, among them the cursor's."""
        layout, width = found.layout, self._inside.width
        shown = found.frozen(width)
        first = max(len(shown), min(self.column, self._first_column))
        while first < self.column and layout.span([*shown, *range(first, self.column + 1)]) > width:
            first += 1
        self._first_column = first
        for column in range(first, len(layout.names)):
            if column > first and layout.span([*shown, column]) > width:
                break
            shown.append(column)
        return shown

    def _notes(self, found: SortedTable) -> list[Line]:
        facts = []
        if found.order is not None:
            facts.append(f"Sorted by {self.sorted_by}, {'largest' if self.descending else 'smallest'} first.")
        if self.cursor is not None and self.count:
            whole = found.layout.formats[self.column].cell(found.index(self.cursor))
            if len(whole) > found.layout.widths[self.column]:
                facts.append(whole)
        if hidden := len(found.layout.names) - len(self._columns(found)):
            facts.append(f"{count(hidden, 'more column')}: ← and → reach them.")
        while len(facts) > 1 and cell_len("  ".join(facts)) > self._inside.width:
            facts.pop()
        orientation = paragraph("  ".join(facts), self._inside, "note")[:1]
        return [*orientation, *found.notes][: 1 + self.room.height // 6]

    def contents_in_view(self) -> list[Line]:
        if (found := self.sheet) is None:
            return []
        columns = self._columns(found)
        lines = [[Span(" " * MARKS), *found.layout.header(columns, self.column)]]
        for place in self.rows_in_view:
            row, line = found.row(place), found.layout.row(found.index(place), columns)
            excluded = row is not None and row + 1 in self._excluded
            here = place == self.cursor and row in (None, self.ui.row)
            if here or excluded:
                line = restyled(line, "cursor" if here else "quiet")
            cursor = Span(">", STYLES["key"]) if here else Span(" ")
            lines.append([cursor, Span("x", STYLES["warning"]) if excluded else Span(" "), *line])
        return [*lines, *([Span(" " * MARKS), *note] for note in self._notes(found))]
