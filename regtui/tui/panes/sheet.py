"""A table of any length, with a cursor on one row and one column. Only the rows in view are ever written."""

from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Categories, Indices
from regtui.figures import count
from regtui.render.cells import Words
from regtui.render.terminal.lines import STYLES, Line, Look, Span, fit_line, paragraph
from regtui.render.terminal.tables import TableLayout, footnotes
from regtui.session.workspace import Workspace
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import Pane, clamp, no_match, restyled, with_scrollbar
from regtui.tui.worker import Job
from regtui.views.blocks import Table
from regtui.views.tables.browsing import matches, sorted_order

MARGINS = 3  # the cursor and a space on the left, and the scrollbar on the right


@dataclass(frozen=True)
class Sheet:
    """A table ready to scroll. A `place` counts in the order shown, and an `index` in the table's own."""

    table: Table
    layout: TableLayout
    order: Indices | None  # the index at each place
    places: Indices | None  # the place of each index
    notes: list[Line]

    bulky = True

    def index(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def row(self, place: int) -> int | None:
        """The position in the data, if this is a table of the data's rows."""
        numbers = self.table.columns.get(".row")
        return int(numbers[self.index(place)]) - 1 if isinstance(numbers, np.ndarray) else None

    def place_near(self, row: int) -> int:
        numbers = np.asarray(self.table.columns[".row"])
        index = clamp(int(numbers.searchsorted(row + 1)), len(numbers))
        return index if self.places is None else int(self.places[index])

    @property
    def frozen(self) -> list[int]:
        """The columns that say which row this is, and so never scroll away."""
        cells = list(self.table.columns.values())
        named = ".row" in self.table.columns and len(cells) > 2 and isinstance(cells[1], Categories)
        return [0, 1] if named and self.layout.span([0, 1]) < self.layout.look.width / 2 else [0]


def sheet(workspace: Workspace, content: Job, column: str, descending: bool, look: Look) -> Sheet:
    table = next(block for block in content(workspace) if isinstance(block, Table))
    order = places = None
    if column in table.columns:
        order = sorted_order(table.columns[column], descending)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
    layout = TableLayout(table, look)
    if layout.span() > look.width:  # to show every column, give up a digit and shorten long text
        tight = TableLayout(table, look, fewer=".row" not in table.columns)
        tight.gap = 1 + (".row" in table.columns)
        floors = [
            min(18, w) if isinstance(f, Words) else w
            for f, w in zip(tight.formats, tight.widths, strict=True)
        ]
        layout = tight if tight.squeeze(floors, range(len(floors))) else layout
        if layout is not tight and ".row" in table.columns:
            layout.widths[1] = min(layout.widths[1], floors[1])
    notes = [line for note in footnotes(table) for line in paragraph(note, look, "quiet")]
    return Sheet(table, layout, order, places, notes[:2])


def next_place(workspace: Workspace, shown: Job, text: str, start: int) -> int:
    found: Sheet = shown(workspace)
    hits = np.flatnonzero(matches(found.table, text))
    if not hits.size:
        raise no_match(text)
    places = hits if found.places is None else found.places[hits]
    return int(places[np.argmin((places - start) % found.layout.length)])


@dataclass
class Rows(Pane):
    shows: Job
    exports: Job

    def content(self) -> Job:
        return self.exports

    @property
    def arguments(self) -> tuple[Job, str, bool, Look]:
        inside = self.look._replace(width=max(1, self.look.width - MARGINS), height=0)
        descending = bool(self.desk.places.get(f"{self.slot}:descending"))
        return self.shows, self.desk.words.get(f"{self.slot}:sort", ""), descending, inside

    def sheet(self) -> Sheet:
        return self.ctx.latest(self.slot, sheet, *self.arguments)

    def cursor(self, found: Sheet) -> int | None:
        if ".row" not in found.table.columns:
            return self.place(found.layout.length)
        return None if self.desk.row is None or not found.layout.length else found.place_near(self.desk.row)

    def column(self, found: Sheet) -> int:
        return self.place(len(found.layout.names), ":column")

    def going_to(self, found: Sheet, place: int) -> Desk:
        place = clamp(place, found.layout.length)
        row = found.row(place)
        return self.desk.placed(self.slot, place) if row is None else self.desk.selecting(row)

    def subject(self) -> str | None:
        found = self.sheet()
        name = found.layout.names[self.column(found)]
        return name if ".row" in found.table.columns and name in self.ctx.names else None

    def move(self, lines: int) -> Desk:
        found = self.sheet()
        cursor = self.cursor(found)
        return self.going_to(found, (-1 if cursor is None else cursor) + lines)

    def shift(self, step: int) -> Desk:
        found = self.sheet()
        return self.desk.placed(
            f"{self.slot}:column", clamp(self.column(found) + step, len(found.layout.names))
        )

    def click(self, column: int, line: int) -> Desk:
        found = self.sheet()
        if line:
            return self.going_to(found, self.ctx.memory.windows.get(self.slot, 0) + line - 1)
        shown = self.columns(found)
        hit = next(
            (c for n, c in enumerate(shown, 1) if found.layout.span(shown[:n]) + 2 > column), shown[-1]
        )
        return self.desk.placed(f"{self.slot}:column", hit)

    def find(self, text: str) -> Desk:
        found = self.sheet()
        cursor = self.cursor(found)
        start = 0 if cursor is None else cursor + 1
        return self.going_to(found, self.ctx.need(next_place, Job(sheet, self.arguments), text, start))

    def sort(self) -> Desk:
        """Upwards, then downwards, then not at all. The cursor goes to the top."""
        _, column, descending, _ = self.arguments
        name = self.sheet().layout.names[self.column(self.sheet())]
        column, descending = ("", False) if name == column and descending else (name, name == column)
        desk = self.desk.worded(f"{self.slot}:sort", column).placed(f"{self.slot}:descending", descending)
        after = Rows(self.ctx.on(desk), self.look, self.slot, self.shows, self.exports)
        return after.going_to(after.sheet(), 0)

    def columns(self, found: Sheet) -> list[int]:
        """The frozen columns, and as many more as fit, among them the cursor's."""
        layout, frozen, cursor, slot = found.layout, found.frozen, self.column(found), f"{self.slot}:left"
        first = max(len(frozen), min(cursor, self.ctx.memory.windows.get(slot, 0)))
        while first < cursor and layout.span([*frozen, *range(first, cursor + 1)]) > layout.look.width:
            first += 1
        self.ctx.memory.windows[slot], shown = first, list(frozen)
        for column in range(first, len(layout.names)):
            if column > first and layout.span([*shown, column]) > layout.look.width:
                break
            shown.append(column)
        return shown

    def draw(self, focused: bool) -> list[Line]:
        found = self.sheet()
        layout, cursor, columns = found.layout, self.cursor(found), self.columns(found)
        notes = [*self._orientation(found, columns), *found.notes][: 1 + self.look.height // 6]
        shown = self.ctx.window(self.slot, cursor, layout.length, max(1, self.look.height - 1 - len(notes)))
        rows = []
        for place in shown:
            row, line = found.row(place), layout.row(found.index(place), columns, middle=True)
            out = row is not None and row + 1 in self.desk.state.excluded
            here = place == cursor and row in (None, self.desk.row)
            line = restyled(line, "cursor" if here else "quiet") if here or out else line
            rows.append(
                [
                    Span(">" if here else " ", STYLES["key"]),
                    Span("x" if out else " ", STYLES["warning"]),
                    *line,
                ]
            )
        header = fit_line([Span("  "), *layout.header(columns, self.column(found))], self.look.width)
        body = with_scrollbar(rows, shown, layout.length, self.look.width)
        return [header, *body, *([Span("  "), *note] for note in notes)]

    def _orientation(self, found: Sheet, columns: list[int]) -> list[Line]:
        _, name, descending, look = self.arguments
        facts = [f"Sorted by {name}, {'largest' if descending else 'smallest'} first."] * (
            found.order is not None
        )
        if (cursor := self.cursor(found)) is not None:
            whole = found.layout.formats[column := self.column(found)].cell(found.index(cursor))
            facts += [whole] * (len(whole) > found.layout.widths[column])
        if hidden := len(found.layout.names) - len(columns):
            facts.append(f"{count(hidden, 'more column')}: h and l reach them.")
        return paragraph(" ".join(facts), look, "note")[:1]
