"""A line of names, one of them chosen: the tabs, the charts, the parts of the Data tab."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regtui.render.terminal.lines import STYLES, Line, Span
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import Pane


@dataclass
class Strip(Pane):
    names: Sequence[str]
    chosen: int | None
    choose: Callable[[int], Desk]
    gap: int = 2

    focusable = False

    def shown(self) -> range:
        """As many as fit, around the chosen one."""
        first = last = self.chosen or 0

        def fits(start: int, stop: int) -> bool:
            marks = 2 * (start > 0) + 2 * (stop < len(self.names))
            return (
                sum(len(name) + self.gap for name in self.names[start:stop]) - self.gap + marks
                < self.look.width
            )

        for _ in self.names:
            first -= first > 0 and fits(first - 1, last + 1)
            last += last + 1 < len(self.names) and fits(first, last + 2)
        return range(len(self.names)) if fits(0, len(self.names)) else range(first, last + 1)

    def draw(self, focused: bool) -> list[Line]:
        shown = self.shown()
        line = [Span(" < " if shown.start else " ", STYLES["key"])]
        for place in shown:
            line += [Span(self.names[place], STYLES["marked" if place == self.chosen else "quiet"])]
            line += [Span(" " * self.gap)]
        return [[*line[:-1], Span(" >" * (shown.stop < len(self.names)), STYLES["key"])]]

    def click(self, column: int, line: int) -> Desk:
        edge = 2 * bool(self.shown().start)
        for place in self.shown():
            edge += len(self.names[place]) + self.gap
            if column <= edge:
                return self.choose(place)
        return self.desk
