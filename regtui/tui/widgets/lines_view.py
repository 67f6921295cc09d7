"""Styled lines in a ScrollView. Only those in view are written, and only cells that changed are sent."""

from functools import cache
from itertools import takewhile, zip_longest

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from regtui.render.lines import STYLES, Line, Span, line_width, to_string


class LinesView(ScrollView, inherit_bindings=False, can_focus=False):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.room = Size(0, 0)  # inside the border, with the scrollbar; kept while the widget is hidden
        self.lines: list[Line] = []
        self.faint = False  # what it shows is of an earlier model
        self._in_view: list[Line] = []
        self._top_in_view = 0

    @property
    def top(self) -> int:
        return round(self.scroll_y)

    @property
    def length(self) -> int:
        return len(self.lines)

    def lines_in_view(self) -> list[Line]:
        return [restyled(line, "quiet") for line in self.lines] if self.faint else self.lines

    def show(self, lines: list[Line]) -> None:
        self.lines = lines
        self.repaint()

    def repaint(self) -> None:
        before, self._in_view, self._top_in_view = self._in_view, self.lines_in_view(), self.top
        for y, (old, new) in enumerate(zip_longest(before, self._in_view)):
            if old != new:
                start, stop = changed_cells(old or [], new or [])
                self.refresh(Region(start, y, stop - start, 1))

    def on_resize(self, event: events.Resize) -> None:
        if self.size.area:
            self.room = self.size
            self.repaint()

    def render_line(self, y: int) -> Strip:
        if self._top_in_view != self.top:  # the wheel or the scrollbar has moved it
            self._in_view, self._top_in_view = self.lines_in_view(), self.top
        line = self._in_view[y] if y < len(self._in_view) else []
        strip = Strip(Segment(text, _style(style)) for text, style in line).simplify()
        if self.ALLOW_SELECT:
            strip = self._with_selection(strip, y).apply_offsets(0, y)
        return strip.adjust_cell_length(self.size.width, _style(""))

    def _with_selection(self, strip: Strip, y: int) -> Strip:
        span = self.text_selection and self.text_selection.get_span(y)
        if not span:
            return strip
        start, end = (cell_len(strip.text if edge < 0 else strip.text[:edge]) for edge in span)
        marked = Strip([Segment(strip.crop(start, end).text, _style(STYLES["cursor"]))])
        return Strip.join([strip.crop(0, start), marked, strip.crop(end)])

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selection.extract(to_string(self._in_view)), "\n"


def changed_cells(old: Line, new: Line) -> tuple[int, int]:
    """From the first span that differs to the last."""

    def alike(first: Line, second: Line) -> int:
        same = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
        return line_width([span for span, _ in same])

    width = max(line_width(old), line_width(new))
    tail = alike(old[::-1], new[::-1]) if line_width(old) == line_width(new) else 0
    start = alike(old, new)
    return start, max(start + 1, width - tail)


def restyled(line: Line, meaning: str) -> Line:
    return [Span("".join(span.text for span in line), STYLES[meaning])]


@cache
def _style(words: str) -> Style:
    return Style.parse(words or "none")
