"""The top two lines: what data this is and all about the model that its formula does not say; the formula."""

import os

from regtui.figures import count
from regtui.render.lines import STYLES, Line, Span, Viewport, fit_line, line_width, shorten
from regtui.session.state import State
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView


class Heading(LinesView):
    def __init__(self, ui: UiState) -> None:
        super().__init__()
        self.ui = ui
        self.state = ui.state  # the one whose results are shown
        self.data_name = ""
        self.rows_used = ""
        self.progress = ""
        self.warning = ""

    def lines_in_view(self) -> list[Line]:
        viewport = self.ui.terminal._replace(width=self.room.width)
        return [self._facts(viewport), self._formula(viewport)]

    def _formula(self, viewport: Viewport) -> Line:
        if not self.ui.state.formula:
            text = " no model yet" if self.ui.state.origin.location else " Linear regression in the terminal"
            return [Span(text, STYLES["quiet"])]
        formula = shorten(viewport.spell(self.ui.state.formula), viewport.width - 2, middle=True)
        response, tilde, terms = formula.partition("~")
        return [Span(f" {response}", STYLES["key"]), Span(tilde), Span(terms, STYLES["heading"])]

    def _facts(self, viewport: Viewport) -> Line:
        """What is going on stands on the right, and the facts give way to it."""
        spell, width, right = viewport.spell, viewport.width, []
        for text, meaning in (self.warning, "warning"), (self.progress, "note"):
            if text:
                right.append(Span(shorten(spell(f" {text} "), width // 2), STYLES[meaning]))
        room = max(0, width - line_width(right))
        name = self.data_name or os.path.basename(self.state.origin.location) or "regtui"
        title = Span(" " + shorten(spell(name), width // 3, middle=True), STYLES["heading"])
        facts = "".join(
            f" · {fact}" for fact in (self.rows_used, *_settings(self.state), self._pins()) if fact
        )
        return [*fit_line([title, Span(shorten(spell(facts), room - line_width([title])))], room), *right]

    def _pins(self) -> str:
        return count(len(self.ui.pins), "pin") if self.ui.pins else ""


def _settings(state: State) -> list[str]:
    facts = [state.origin.sheet, state.origin.table]
    if state.excluded:
        facts.append(f"{len(state.excluded):,} excluded")
    if state.se != State.se:
        facts.append(state.se)
    facts.append(state.where)
    facts += [
        f"{name} {text}"
        for name in ("each", "weights", "counts", "time", "unit")
        if (text := getattr(state, name))
    ]
    if state.level != State.level:
        facts.append(f"{100 * state.level:.6g}% level")
    return facts
