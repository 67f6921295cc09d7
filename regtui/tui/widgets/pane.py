"""What every pane can be asked, and the answers of one that has nothing to say."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from textual import events
from textual.geometry import Size, Spacing
from textual.message import Message

from regtui.errors import UserError
from regtui.render.lines import Line, Span, Viewport, fit_line, paragraph
from regtui.session.state import State
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState, require_model
from regtui.tui.widgets.lines_view import LinesView, restyled
from regtui.tui.worker import Job, job, reported
from regtui.views.registry import VIEWS, Options

FAR = 10**12  # a move to the very top or bottom


class Pane(LinesView, can_focus=True):
    """A subclass gets what it shows in `load`, and either sets `lines` or writes them in `contents_in_view`.

    A key must act on the model in hand even if the screen has not caught up, so one that reads what was
    loaded calls `ready` first.
    """

    FOCUS_ON_CLICK = False  # the tab decides
    needs_model = True
    margin = 1  # blank columns on the left

    class Resized(Message):
        """It needs drawing again."""

    def __init__(self, ui: UiState, id: str | None = None) -> None:
        super().__init__(id)
        self.ui = ui
        self.marked = False  # it has the keys, and no cursor or border to show that
        self._notice: list[Line] | None = None

    @property
    def viewport(self) -> Viewport:
        """Less the margin on the left, and the scrollbar on the right."""
        width, height = self.room
        return self.ui.terminal._replace(width=max(1, width - self.margin - 1), height=max(1, height))

    @property
    def border_size(self) -> Spacing:
        """Unlike Textual's `gutter`, it does not change as a scrollbar comes and goes."""
        return self.styles.gutter

    def on_resize(self, event: events.Resize) -> None:
        if self.size.area and self.size != self.room:
            self.post_message(self.Resized())
        if self.show_vertical_scrollbar:  # it misses any scrolling that was done before it appeared
            self.vertical_scrollbar.position = self.scroll_y

    async def load(self, state: State) -> None:
        raise NotImplementedError

    async def draw(self, state: State, faint: bool = False) -> None:
        """Show the state, or why it cannot be shown here."""
        try:
            if self.needs_model:
                require_model(state)
            await self.load(state)
            self._notice = None
        except Exception as fault:
            self._notice = notice(reported(fault), self.viewport)
        self.faint = faint
        self.repaint()

    async def ready(self) -> None:
        if self.needs_model:
            require_model(self.ui.state)
        await self.load(self.ui.state)
        self._notice = None
        self.measure()

    def measure(self) -> None:
        """Tell the scrollbar the length. Any length that fits is the same to it, which spares a layout."""
        height = self.length if self.length > self.room.height else 0
        if height != self.virtual_size.height:
            self.virtual_size = Size(0, height)
            self.scroll_to_line(self.top)

    def scroll_to_line(self, line: int) -> None:
        self.scroll_to(y=max(0, min(line, self.length - self.room.height)), animate=False, force=True)

    def repaint(self) -> None:
        self.measure()
        super().repaint()

    def contents_in_view(self) -> list[Line]:
        return self.lines[self.top : self.top + self.room.height]

    def lines_in_view(self) -> list[Line]:
        lines = self.contents_in_view() if self._notice is None else self._notice
        if self.faint:
            lines = [restyled(line, "quiet") for line in lines]
        if self.marked and lines:
            lines = [restyled(fit_line(lines[0], self.viewport.width), "cursor"), *lines[1:]]
        return [[Span(" " * self.margin), *line] for line in lines]

    def on_click(self, event: events.Click) -> None:
        if (cell := event.get_content_offset(self)) and event.button == 1 and self._notice is None:
            self.ui.perform(partial(self.click, cell.x - self.margin, cell.y))

    def zoom(self) -> None:
        """Fill the tab with this pane, or stop doing so."""
        if self.is_maximized:
            self.screen.minimize()
        else:
            self.screen.maximize(self, container=False)

    async def content(self) -> Job:
        """The job that gives the blocks to export."""
        require_model(self.ui.state)
        return job(Analysed(VIEWS["summary"]), self.ui.state, Options(folded=self.ui.options.folded))

    async def subject(self) -> str | None:
        """The column of the data that the cursor is on."""
        return None

    async def explanation(self) -> tuple[str, str] | None:
        """A heading and a paragraph on what the cursor is on, for the help."""
        return None

    async def move(self, lines: int) -> Reply:
        await self.ready()
        self.scroll_to_line(self.top + lines)
        return None

    async def shift(self, step: int) -> Reply:
        return None

    async def click(self, column: int, line: int) -> Reply:
        return None

    async def enter(self) -> Reply:
        self.ui.show(folded=not self.ui.options.folded)
        return None

    async def find(self, text: str, again: bool) -> Reply:
        raise UserError("There is nothing to search here.", "Tab 4 has the rows.")

    async def sort(self) -> Reply:
        raise UserError("There is no table to sort here.", "Try tab 1, 3 or 4, or Rows on tab 6.")


class ListPane(Pane):
    """Rows under a heading that never scrolls, with a cursor that is kept in view."""

    def __init__(self, ui: UiState, id: str | None = None) -> None:
        super().__init__(ui, id)
        self.count = 0
        self.cursor: int | None = 0
        self.fixed_lines = 1  # the heading, and any notes underneath
        self._revealed: object = None

    @property
    def length(self) -> int:
        return self.count + self.fixed_lines

    @property
    def rows_in_view(self) -> range:
        return range(self.top, min(self.count, self.top + max(1, self.room.height - self.fixed_lines)))

    def measure(self) -> None:
        """The wheel may scroll the cursor out of view, until it next moves."""
        super().measure()
        now = self.cursor, self.length, self.container_size, self.room
        if self.cursor is not None and now != self._revealed:
            height = max(1, self.room.height - self.fixed_lines)
            far = not self.top - height <= self.cursor < self.top + 2 * height
            top = min(self.cursor, max(self.top, self.cursor - height + 1))
            self.scroll_to_line(self.cursor - height // 2 if far else top)
        self._revealed = now

    def go_to(self, place: int) -> None:
        self.cursor = clamp(place, self.count)

    async def move(self, lines: int) -> Reply:
        await self.ready()
        self.go_to((-1 if self.cursor is None else self.cursor) + lines)
        return None

    async def click(self, column: int, line: int) -> Reply:
        if line and self.top + line - 1 in self.rows_in_view:
            self.go_to(self.top + line - 1)
        return None


def notice(error: UserError, viewport: Viewport) -> list[Line]:
    inside = viewport._replace(width=max(1, viewport.width - 2))
    pointer = [[Span(viewport.spell(row))] for row in error.pointer(max(1, inside.width - 2))]
    rows = [*paragraph(error.message, inside), *pointer, *paragraph(error.hint, inside, "quiet")]
    return [[], *([Span(" "), *row] for row in rows)]


def clamp(place: int, length: int) -> int:
    return max(0, min(place, length - 1))


def next_match(texts: Sequence[str], wanted: str, start: int) -> int:
    """The first from `start` on, and round again, that contains `wanted` in any case."""
    for place in chain(range(start, len(texts)), range(min(start, len(texts)))):
        if wanted.casefold() in texts[place].casefold():
            return place
    raise no_match(wanted)


def no_match(wanted: str) -> UserError:
    return UserError(f"Nothing here contains '{wanted}'.")
