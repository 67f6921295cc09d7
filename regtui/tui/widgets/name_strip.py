"""A line of names, one of them chosen: the charts, the parts of the Data tab, an editor's completions."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.cells import cell_len
from textual import events

from regtui.render.lines import STYLES, Line, Span
from regtui.tui.replies import Eventually
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView

GAP = 2
CHOSEN = "bold underline cyan"


def names_in_view(names: Sequence[str], chosen: int, width: int) -> range:
    """As many whole names as fit: from the first, or else ending just after the chosen one."""

    def fits(start: int, stop: int) -> bool:
        return sum(cell_len(name) + GAP for name in names[start:stop]) + 2 * GAP <= width

    start, stop = 0, min(len(names), chosen + 2)
    while start < chosen and not fits(start, stop):
        start += 1
    while stop < len(names) and fits(start, stop + 1):
        stop += 1
    return range(start, stop)


def name_line(names: Sequence[str], chosen: int | None, width: int) -> Line:
    shown = names_in_view(names, chosen or 0, width)
    line = [Span(" ‹ " if shown.start else " ", STYLES["key"])]
    for place in shown:
        line += [Span(names[place], CHOSEN if place == chosen else STYLES["quiet"]), Span(" " * GAP)]
    return [*line[:-1], Span(" ›" if shown.stop < len(names) else "", STYLES["key"])]


class NameStrip(LinesView):
    ALLOW_SELECT = False

    def __init__(self, ui: UiState, names: Sequence[str], pick: Callable[[int], Eventually]) -> None:
        super().__init__()
        self.ui, self._names, self._pick, self._chosen = ui, names, pick, 0

    def mark(self, place: int) -> None:
        self._chosen = place
        self.show([name_line(self._names, place, self.screen.size.width)])

    def on_click(self, event: events.Click) -> None:
        """An arrow at either end picks the next name beyond it."""
        shown = names_in_view(self._names, self._chosen, self.screen.size.width)
        place, edge = max(0, shown.start - 1), 2 if shown.start else 0
        for beyond in range(shown.start, min(len(self._names), shown.stop + 1)):
            if event.x >= edge:
                place = beyond
            edge += cell_len(self._names[beyond]) + GAP
        self.ui.perform(partial(self._pick, place))
