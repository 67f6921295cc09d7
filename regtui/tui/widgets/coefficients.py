"""Tab 1's short table of coefficients, and the rule under it that carries the fit's figures."""

from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError
from regtui.figures import brief
from regtui.render.lines import STYLES, Line, Span, Viewport, line_width, pad, paragraph, to_string
from regtui.render.terminal.tables import table_lines
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.glossary import meaning_of
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView, restyled
from regtui.tui.widgets.pane import ListPane, clamp, next_match
from regtui.views.blocks import Cells, Table
from regtui.views.explorer.coefficients import (
    about_coefficient,
    coefficient_scales,
    coefficient_table,
    group_table,
)
from regtui.views.explorer.verdict import headline
from regtui.views.naming import equation
from regtui.views.tables.broom import percent
from regtui.views.tables.summary import blank_for

# From the most columns to the fewest, and whether names may be shortened to make room for them.
CHOICES = (
    (("estimate", "std.error", "conf.low", "conf.high", "statistic", "p.value"), False),
    (("estimate", "std.error", "conf.low", "conf.high", "p.value"), False),
    (("estimate", "std.error", "p.value"), True),
    (("estimate", "p.value"), True),
    (("estimate",), True),
)
HEADERS = {"std.error": "se", "statistic": "t", "p.value": "p", "conf.high": "to"}
WIDE = 70  # columns, from which there are stars and intervals
NUMBERS = 27  # columns that an estimate, its error and its p-value usually take
LEAST_BAR, MOST_BAR = 19, 41
FIRST_STEP = (
    "What do you want to explain?",
    "Move to it with the arrow keys and press Enter, or click its box.",
    "Or press f and type a formula: y ~ x + z.",
)
SECOND_STEP = (
    "What might explain it?",
    "Press Enter on a variable to add it, and again to remove it. Those marked ✓ would help.",
)


class CoefficientLines(NamedTuple):
    heading: Line
    rows: list[Line]
    below: list[Line]


def coefficient_lines(
    workspace: Workspace, state: State, folded: bool, viewport: Viewport
) -> CoefficientLines:
    analysis = jobs.analyse(workspace, state)
    if state.each:
        names, numbers, verdict = group_table(analysis, viewport.width - NUMBERS)
        heading, *rows = _table(names, numbers, percent(analysis), viewport)
        return CoefficientLines(heading, rows, paragraph(verdict, viewport, "note"))
    names, numbers = coefficient_table(analysis, folded, viewport.width - NUMBERS)
    lines = _table(names, numbers, percent(analysis), viewport)
    room = min(MOST_BAR, viewport.width - line_width(lines[0]) - 2)
    # On disk, each input's standard deviation would cost a pass.
    if (
        room >= LEAST_BAR
        and lines[1:]
        and len(analysis.formula.predictors) > 1
        and not analysis.source.streamed
    ):
        scales = coefficient_scales(analysis, folded)
        intervals = np.column_stack([numbers[key] * scales for key in ("conf.low", "estimate", "conf.high")])
        bars = _bars(intervals, room, viewport)
        lines = [[*line, Span("  "), *bar] for line, bar in zip(lines, bars, strict=True)]
    if not analysis.formula.terms:
        below = _hint(SECOND_STEP, viewport)
    elif len(analysis.formula.predictors) == 1 and (text := equation(analysis)):
        below = [[], *paragraph(text, viewport, "equation")]
    else:
        below = []
    return CoefficientLines(lines[0], lines[1:], below)


def _table(names: list[str], numbers: dict[str, Vector], level: str, viewport: Viewport) -> list[Line]:
    headers = {**HEADERS, "conf.low": f"{level} from"}
    wide = viewport.width >= WIDE
    for keys, shorten in CHOICES if wide else CHOICES[2:]:
        columns: dict[str, Cells] = {"term": names, **{key: numbers[key] for key in keys}}
        table = Table(columns, headers=headers, digits=3, stars=wide, missing=blank_for(numbers))
        if lines := table_lines(table, viewport, shorten):
            return lines
    return [[Span("No room")]]


def _hint(texts: tuple[str, ...], viewport: Viewport) -> list[Line]:
    question, *answers = texts
    return [
        [],
        *paragraph(question, viewport, "key"),
        *(row for t in answers for row in paragraph(t, viewport)),
    ]


def _bars(intervals: Matrix, room: int, viewport: Viewport) -> list[Line]:
    """A heading, then each interval. All share one scale, in the response's units, centred on zero."""
    half = (room - 1) // 2
    ends = np.abs(intervals)
    reach = ends[np.isfinite(ends)].max(initial=0)
    if not reach:
        return [[] for _ in range(len(intervals) + 1)]
    left, right = viewport.spell(brief(-reach, 2)), brief(reach, 2)
    title = pad("per SD", 2 * half + 1 - len(left) - len(right), "^")
    lines = [[Span(left, STYLES["quiet"]), Span(title, STYLES["header"]), Span(right, STYLES["quiet"])]]
    for interval in intervals:
        cells = [Span("│", STYLES["rule"]) if place == half else Span(" ") for place in range(2 * half + 1)]
        if np.isfinite(interval).all():
            # Rounded away from zero, so that a bar touches the zero line only if its interval does.
            first, middle, last = half + (
                np.sign(interval) * np.ceil(np.abs(interval) / reach * half)
            ).astype(int)
            style = STYLES["plain" if first <= half <= last else "accent"]
            for place in range(first, last + 1):
                cells[place] = Span("┼" if place == half else "─", style)
            cells[middle] = Span("●", style)
        lines.append(cells)
    return lines


class Coefficients(ListPane):
    needs_model = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.table = CoefficientLines([], [], [])
        self.fault: UserError | None = None

    @property
    def best_height(self) -> int:
        return 1 + self.count + len(self.table.below)

    async def load(self, state: State) -> None:
        if state.formula:
            viewport = self.viewport._replace(height=0)
            self.table = await self.ui.need(coefficient_lines, state.model, self.ui.options.folded, viewport)
        elif self.fault:  # with no good model to show, there is room to point at it
            pointer = self.fault.pointer(max(1, self.viewport.width - 2))
            self.table = CoefficientLines([], [], [[Span(self.viewport.spell(row))] for row in pointer])
        else:
            self.table = CoefficientLines([], [], _hint(FIRST_STEP, self.viewport)[1:])
        self.count = len(self.table.rows)
        self.cursor = clamp(self.cursor or 0, self.count)

    async def find(self, text: str, again: bool) -> Reply:
        await self.ready()
        start = (self.cursor or 0) + 1 if again else self.cursor or 0
        self.go_to(next_match(to_string(self.table.rows).split("\n"), text, start))
        return None

    async def explanation(self) -> tuple[str, str] | None:
        await self.ready()
        if not self.count or self.ui.state.each:
            return None
        heading, text = await self.ui.need(
            Analysed(about_coefficient), self.ui.state.model, self.ui.options.folded, self.cursor or 0
        )
        return heading, f"{text} p: {meaning_of('p')}"

    def contents_in_view(self) -> list[Line]:
        lines = [self.table.heading]
        for place in self.rows_in_view:
            row = self.table.rows[place]
            lines.append(restyled(row, "cursor") if self.has_focus and place == self.cursor else row)
        # Half an equation would mislead, so what stands below shows whole or not at all.
        fits = self.best_height <= self.room.height or self.count < 2
        return [*lines, *self.table.below] if fits else lines


def figures(workspace: Workspace, state: State, before: State | None) -> list[tuple[str, str, str]]:
    return headline(jobs.analyse(workspace, state), workspace.analyse(before) if before else None)


class FitFigures(LinesView):
    def __init__(self, ui: UiState) -> None:
        super().__init__()
        self.ui = ui
        self._fitted: set[State] = set()  # comparing with one of these costs no new fit

    async def _before(self, state: State) -> State | None:
        """The model to show changes from: the last one left or, while one is typed, the one in hand."""
        before = self.ui.history.before if state == self.ui.state else self.ui.state
        if not (before and before.formula and before.origin == state.origin):
            return None
        costly = before.model not in self._fitted and await self.ui.quick(jobs.is_slow, before.model)
        return None if costly else before.model

    async def draw(self, state: State, faint: bool) -> None:
        line = [Span("─", STYLES["rule"])]
        if state.formula:
            exact = not isinstance(state, jobs.Sampled)
            before = await self._before(state) if exact and not faint else None
            found = await self.ui.need(figures, state.model, before)
            self._fitted.add(state.model)
            if not exact or state.each:
                line.append(Span(" pooled:" if exact else " on a sample:", STYLES["warning"]))
            if sum(len(" ".join(figure)) + 2 for figure in found) + line_width(line) > self.screen.size.width:
                found = [figure for figure in found if figure[0] != "adj"]
            for name, value, change in found:
                line += [Span(f" {self.ui.terminal.spell(name)} "), Span(value, STYLES["heading"])]
                line.append(Span(f" {change} " if change else " ", STYLES["accent"]))
        line.append(Span("─" * max(0, self.screen.size.width - line_width(line)), STYLES["rule"]))
        self.faint = faint
        self.show([line])
