"""The lines under a tab's panes: on the selected row, and on the model."""

from contextlib import suppress

from textual.message import Message

from regtui.errors import UserError
from regtui.model.diagnostics.note import Note
from regtui.render.lines import STYLES, Line, Span, Viewport, line_width, shorten, wrap
from regtui.render.short_names import short_names
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.jobs import Analysed
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView
from regtui.views.explorer.rows import Facts, row_facts
from regtui.views.explorer.verdict import remarks

KEYS = {
    "--time": "T",
    "--unit": "T",
    "--where": "F",
    "--se": "v",
    "--let": "=",
    "--weights": "w",
    "--each": "E",
    "factor(x)": "t",
}


def said(text: str, meaning: str, viewport: Viewport, most: int, mark: str = "") -> list[Line]:
    """At most so many lines, the last cut short if it must be. With a mark, only that is coloured."""
    width = max(1, viewport.width - 1 - len(mark))
    rows = wrap(viewport.spell(text), width)
    if len(rows) > most:
        rows[most - 1 :] = [shorten(" ".join(rows[most - 1 :]), width)]
    style = STYLES["plain" if mark else meaning]
    lines = [[Span(" " * (1 + len(mark))), Span(row, style)] for row in rows]
    lines[0][0] = Span(f" {mark}", STYLES[meaning])
    return lines


def complaint(error: UserError, meaning: str, viewport: Viewport, most: int) -> list[Line]:
    lines, hint = said(error.message, meaning, viewport, most), hint_with_keys(error)
    if hint:
        lines += said(hint, "plain", viewport, most)
    return lines if len(lines) <= most else said(f"{error.message} {hint}", meaning, viewport, most)


def hint_with_keys(error: UserError) -> str:
    """An error's hint is written for the command line, so add the key that does what its option does."""
    keys = [key for option, key in KEYS.items() if option in f"{error.message} {error.hint}"]
    return f"{error.hint} Here, that is the key {keys[0]}." if keys else error.hint


def way_out(note: Note) -> str:
    """The key that answers a note."""
    if note.remedies:
        return "Press ! for a remedy."
    if note.kind in ("outlier", "influential"):
        return "n selects it."
    if note.kind == "curvature":
        return "t transforms a variable."
    return "6 shows the data." if note.kind == "reading" else ""


class Notes(LinesView):
    class Clicked(Message):
        pass

    def __init__(self, ui: UiState) -> None:
        super().__init__()
        self.ui = ui
        self.notes: list[Note] = []

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    async def load(self, state: State, most: int) -> None:
        ui, viewport = self.ui, self.ui.terminal._replace(width=self.screen.size.width)
        notes: list[Note] = []
        lines: list[Line] = []
        with suppress(UserError):  # the panes say what is wrong
            notes = await ui.need(Analysed(remarks), state.model)
            if state.formula and not isinstance(state, jobs.Sampled) and ui.inspecting and ui.row is not None:
                facts = await ui.need(Analysed(row_facts), state.model, ui.row)
                lines = [_whole_figures(each, viewport) for each in facts]
        self.notes, self.lines = notes, _with_notes(lines, notes, viewport, most)[:most]


def _whole_figures(facts: Facts, viewport: Viewport) -> Line:
    """One line, leaving out the figures that would be cut."""
    names = short_names((name for name, _ in facts.figures), viewport.width * 2 // 5)
    items = [f"{name} {figure}" for name, (_, figure) in zip(names, facts.figures, strict=True)]

    def text() -> str:
        return f"{facts.text} {', '.join(items)}".rstrip()

    while len(items) > 1 and len(said(text(), "plain", viewport, 2)) > 1:
        items.pop()
    return said(text(), "plain", viewport, 1)[0]


def _with_notes(lines: list[Line], notes: list[Note], viewport: Viewport, most: int) -> list[Line]:
    for place, note in enumerate(notes):
        room = most - len(lines)
        if room <= 0:
            break
        mark, meaning = ("! ", "warning") if note.warning else ("• ", "note")
        unseen = sum(later.warning for later in notes[place + 1 :])
        tail = Span(f" +{unseen} on tab 2" if unseen else "", STYLES["warning"])
        with_key = f"{note.text} {way_out(note)}".rstrip()
        fits = len(said(with_key + tail.text, meaning, viewport, room + 1, mark)) <= room
        lines += said(with_key if fits else note.text, meaning, viewport, room, mark)
        if unseen and len(lines) == most:
            sign, text = lines[-1]
            lines[-1] = [sign, Span(shorten(text.text, viewport.width - line_width([sign, tail]))), tail]
    return lines
