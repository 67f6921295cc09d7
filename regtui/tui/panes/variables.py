"""The list of variables, marked with their part in the model and with what Space would do to AIC."""

from contextlib import suppress

from rich.cells import cell_len

from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.formula.edits import mark
from regtui.formula.terms import Formula
from regtui.render.terminal.lines import STYLES, Line, Span, pad, shorten
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.context import Pending, job
from regtui.tui.desk import Desk
from regtui.tui.panes.pane import Pane, clamp, next_match, restyled, with_scrollbar
from regtui.views.explorer import aic_changes, kind_of

SLOT = "variables"
BESIDE_NAME = 15  # the cursor, the sign, the kind and ΔAIC
BATCH = 16  # columns are read a batch at a time, and only once they have scrolled into view


def kinds(workspace: Workspace, origin: Origin, names: tuple[str, ...]) -> dict[str, str]:
    source = workspace.store(origin).source
    source.load(names)
    return {name: kind_of(source.column(name)) for name in names}


def changes(workspace: Workspace, state: State, names: tuple[str, ...]) -> dict[str, float]:
    return aic_changes(workspace.analyse(state), names)


def best_width(names: tuple[str, ...], most: int) -> int:
    return min(most, BESIDE_NAME + max(8, *map(cell_len, names)))


class Variables(Pane):
    def subject(self) -> str:
        return self.ctx.names[self.place(len(self.ctx.names))]

    def move(self, lines: int) -> Desk:
        total = len(self.ctx.names)
        return self.desk.placed(self.slot, clamp(self.place(total) + lines, total))

    def click(self, column: int, line: int) -> Desk:
        return self.desk.placed(self.slot, self.ctx.memory.windows.get(self.slot, 0) + max(0, line - 1))

    def find(self, text: str) -> Desk:
        """A whole name comes before a name that starts so, and that before one that only contains it."""
        names, wanted = [name.casefold() for name in self.ctx.names], text.casefold()
        if text == self.desk.words.get("find") and wanted in names[self.place(len(names))]:
            return self.desk.placed(self.slot, next_match(names, text, self.place(len(names)) + 1))
        starting = (place for place, name in enumerate(names) if name.startswith(wanted))
        best = names.index(wanted) if wanted in names else next(starting, None)
        return self.desk.placed(self.slot, next_match(names, text, 0) if best is None else best)

    def draw(self, focused: bool) -> list[Line]:
        names, state = self.ctx.names, self.desk.state
        cursor = self.place(len(names))
        shown = self.ctx.window(self.slot, cursor, len(names), max(1, self.look.height - 1))
        formula = None
        known: dict[str, str] = {}
        gains: dict[str, float] = {}
        with suppress(Pending, UserError):
            formula = self.ctx.formula(state)
        for start in range(shown.start // BATCH * BATCH, shown.stop, BATCH):
            with suppress(Pending, UserError):
                known |= self.ctx.need(kinds, state.origin, names[start : start + BATCH])
            if state.formula and not self.ctx.fallback:
                gains |= self.ctx.when_idle(job(changes, state.model, names[start : start + BATCH])) or {}
        width = best_width(names, self.look.width) - BESIDE_NAME
        rows = []
        for place in shown:
            name = names[place]
            row = self._row(name, width, formula, known.get(name, ""), gains.get(name, float("nan")))
            lit = restyled(row, "cursor") if focused and place == cursor else row
            rows.append([Span(">" if place == cursor else " ", STYLES["key"]), *lit])
        title = "variable" if len(shown) == len(names) else f"variable {cursor + 1}/{len(names)}"
        gain = self.look.spell("ΔAIC") * bool(state.formula)
        header = [Span("   " + pad(title, width + 6) + pad(gain, 5, ">"), STYLES["quiet"])]
        return [header, *with_scrollbar(rows, shown, len(names), self.look.width)]

    def _row(self, name: str, width: int, formula: Formula | None, kind: str, gain: float) -> Line:
        sign, style = " ", ""
        if formula and name in (*formula.response.names, *formula.predictors):
            sign, style = "+" if name in formula.predictors else "y", STYLES["heading"]
            kind = mark(formula, name) or kind
        return [
            Span(("*" if name == self.desk.crossing else sign) + " ", STYLES["key"]),
            Span(pad(shorten(self.look.spell(name), width, middle=True), width), style),
            Span(pad(self.look.spell(kind), 5, ">"), STYLES["quiet"]),
            Span(pad(_signed(gain), 6, ">"), STYLES["good"] if gain < -2 else ""),
        ]


def _signed(gain: float) -> str:
    """In five characters at most."""
    if gain != gain or abs(gain) > 1e11:
        return ""
    if abs(gain) < 9_999:
        return f"{gain:+.{int(abs(gain) < 9.95)}f}"
    return f"{gain / 1e3:+.0f}k" if abs(gain) < 999_000 else f"{gain / 1e6:+.0f}M"
