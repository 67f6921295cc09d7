"""Tab 1's short table of coefficients, and the rule under it that carries the fit's figures."""

from functools import partial

import numpy as np

from regtui.render.terminal.lines import STYLES, Line, Look, Span, crop, line_width, pad, paragraph, to_string
from regtui.render.terminal.tables import table_lines
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import Pane, clamp, next_match, with_scrollbar
from regtui.views.blocks import Cells, Table
from regtui.views.explorer import headline
from regtui.views.tables.broom import percent
from regtui.views.tables.summary import blank_for, coefficient_rows

HEADERS = {"std.error": "se", "statistic": "t", "p.value": "p", "conf.low": "low", "conf.high": "high"}
# From the most columns to the fewest.
CHOICES = (
    ("estimate", *HEADERS),
    ("estimate", "std.error", "p.value"),
    ("estimate", "p.value"),
    ("estimate",),
)
LEAST_BAR, MOST_BAR = 9, 25
FIRST_STEPS = (
    "Move to the variable you want to explain, with j and k, and press y.",
    "Then press Space on each predictor.",
    "Or press f and type a formula: y ~ x + z.",
)


def coefficient_lines(workspace: Workspace, state: State, folded: bool, look: Look) -> list[Line]:
    """A header, then a line for each coefficient."""
    analysis = workspace.analyse(state)
    names, numbers = coefficient_rows(analysis, folded)
    for keys in CHOICES[look.width < 90 :]:
        columns: dict[str, Cells] = {"term": names, **{key: numbers[key] for key in keys}}
        table = Table(columns, headers=HEADERS, digits=3, stars=look.width >= 70, missing=blank_for(numbers))
        if lines := table_lines(table, look):
            break
    else:
        return [[Span("No room")]]
    room = min(MOST_BAR, look.width - line_width(lines[0]) - 2)
    if room < LEAST_BAR:
        return lines
    half = (room - 1) // 2
    title = [Span(pad(f"{percent(analysis)} CI", 2 * half + 1, "^"), STYLES["header"])]
    bars = map(partial(_bar, half), numbers["conf.low"], numbers["estimate"], numbers["conf.high"])
    return [[*line, Span("  "), *bar] for line, bar in zip(lines, [title, *bars], strict=True)]


def _bar(half: int, low: float, estimate: float, high: float) -> Line:
    """An interval beside zero. Each has its own scale, since each has its own units."""
    reach = max(abs(low), abs(high))
    if not (np.isfinite(reach) and reach > 0):
        return []
    # Rounded away from zero, so that the bar touches the zero line only if the interval does.
    first, middle, last = (
        half + int(np.sign(v) * np.ceil(abs(v) / reach * half)) for v in (low, estimate, high)
    )
    cells = [Span("│", STYLES["rule"]) if place == half else Span(" ") for place in range(2 * half + 1)]
    style = "" if low <= 0 <= high else STYLES["accent"]
    for place in range(first, last + 1):
        cells[place] = Span("●" if place == middle else "┼" if place == half else "─", style)
    return cells


class Coefficients(Pane):
    def lines(self) -> list[Line]:
        state, folded = self.ctx.state.model, self.desk.folded
        return self.ctx.latest(self.slot, coefficient_lines, state, folded, self.inside)

    def tops(self, lines: list[Line]) -> int:
        return len(lines) - self.look.height + 1

    def draw(self, focused: bool) -> list[Line]:
        if not self.ctx.state.formula:
            if self.ctx.fallback:  # with no good model to show, the pane has room to point at the fault
                self.ctx.need(jobs.check, self.desk.state.model)
            inside = self.look._replace(width=max(1, self.look.width - 4))
            return [[], *([Span("  "), *row] for text in FIRST_STEPS for row in paragraph(text, inside))]
        header, *rows = lines = self.lines()
        shown = range(len(rows))[self.place(self.tops(lines)) :][: self.look.height - 1]
        if below := len(rows) - shown.stop:
            title = self.look.spell(f"term (+{below:,})")
            header = [Span(title, STYLES["header"]), *crop(header, len(title), self.look.width)]
        body = with_scrollbar([[Span(" "), *rows[row]] for row in shown], shown, len(rows), self.look.width)
        return [[Span(" "), *header], *body]

    def move(self, lines: int) -> Desk:
        tops = self.tops(self.lines())
        return self.desk.placed(self.slot, clamp(self.place(tops) + lines, tops))

    def find(self, text: str) -> Desk:
        lines = self.lines()
        start = self.place(self.tops(lines)) + (text == self.desk.words.get("find"))
        return self.desk.placed(self.slot, next_match(to_string(lines[1:]).split("\n"), text, start))


def figures(workspace: Workspace, state: State, before: State | None) -> list[tuple[str, str, str]]:
    comparable = before and before.formula and before.origin == state.origin
    return headline(workspace.analyse(state), workspace.analyse(before) if before and comparable else None)


class Figures(Pane):
    focusable = False

    def draw(self, focused: bool) -> list[Line]:
        rule, line = Span("─" * self.look.width, STYLES["rule"]), []
        if self.ctx.state.formula:
            before = None if self.ctx.fallback else self.desk.history.before
            for name, value, change in self.ctx.latest(self.slot, figures, self.ctx.state.model, before):
                line += [Span(f" {self.look.spell(name)} "), Span(value, STYLES["heading"])]
                line += [Span(f" {change}" * bool(change) + " ", STYLES["accent"])]
        return [[*crop([rule], 0, 1), *line, rule]]
