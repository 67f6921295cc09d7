"""The list of variables, marked with their part in the model and with how much each helps it."""

from contextlib import suppress
from functools import lru_cache
from math import isnan, nan

from rich.cells import cell_len
from textual.message import Message

from regtui.data.simulations import family
from regtui.errors import UserError
from regtui.formula.edits import mark
from regtui.formula.terms import Formula
from regtui.render.lines import STYLES, Line, Span, pad
from regtui.render.short_names import near, short_name
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.glossary import meaning_of
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import restyled
from regtui.tui.widgets.pane import ListPane, clamp, next_match
from regtui.views.explorer.variables import about_variable, aic_gains, kinds, roles

BOX = 5  # columns for the cursor and the box before a name
KIND, GAIN = 5, 8  # columns after it
SCROLLBAR = 2  # columns, with the gap before it
BATCH = 16  # columns are read a batch at a time, and only once they have scrolled into view
HELPS = -2  # the ΔAIC below which a variable earns its place
ORDERS = ("as in the file", "by how much they help", "by name")


_mark = lru_cache(256)(mark)


class Variables(ListPane):
    ALLOW_SELECT = False
    needs_model = False
    margin = 0

    class Picked(Message):
        """The box of the variable under the cursor was clicked."""

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.names: tuple[str, ...] = ()  # in the order shown
        self._in_file: tuple[str, ...] = ()
        self._order = ORDERS[0]
        self._location = ""
        self._formula: Formula | None = None
        self._roles: dict[str, str] = {}
        self._derived: set[str] = set()
        self._kinds: dict[str, str] = {}
        self._gains: dict[str, float] = {}
        self._model: State | None = None
        self._gains_of: State | None = (
            None  # they stay a moment after the model changes, so as not to flicker
        )

    @property
    def best_width(self) -> int:
        return BOX + max([8, *map(cell_len, self.names)]) + KIND + GAIN + SCROLLBAR

    @property
    def current(self) -> str:
        return self.names[self.cursor or 0] if self.names else ""

    async def load(self, state: State) -> None:
        """Only what needs no fit, so that a key shows here at once."""
        names = await self.ui.names(state)
        if names != self._in_file or state.origin.location != self._location:
            here = self.current if state.origin.location == self._location or family(state.origin) else ""
            self._location = state.origin.location
            self.names, self._in_file, self._order, self.count = names, names, ORDERS[0], len(names)
            self.cursor = names.index(here) if here in names else 0
            self._kinds, self._gains = {}, {}
        formula = None
        with suppress(UserError):
            formula = await self.ui.formula(state)
        self._formula, self._roles = formula, roles(formula) if formula else {}
        self._model = state.model
        self._derived = {name for name, _ in state.let}

    def _batches(self) -> list[tuple[str, ...]]:
        starts = range(self.top // BATCH * BATCH, self.rows_in_view.stop, BATCH)
        return [self.names[start : start + BATCH] for start in starts]

    async def fill_in_kinds(self, state: State) -> None:
        for names in self._batches():
            with suppress(UserError):
                self._kinds |= await self.ui.need(Analysed(kinds), jobs.data_of(state), names)
        self.repaint()

    async def fill_in_gains(self, state: State) -> None:
        found: dict[str, float] = {}
        with suppress(UserError):
            for names in self._batches() if state.formula else []:
                found |= await self.ui.idle(Analysed(aic_gains), state.model, names)
        self._gains, self._gains_of = found, state.model
        self.repaint()

    def forget_old_gains(self) -> None:
        if self._gains_of != self._model:
            self._gains = {}
            self.repaint()

    async def subject(self) -> str:
        await self.ready()
        return self.current

    async def explanation(self) -> tuple[str, str] | None:
        name, state = await self.subject(), self.ui.state
        gain = self._gains.get(name, nan) if self._gains_of == state.model else nan
        if isnan(gain):
            return name, await self.ui.quick(Analysed(about_variable), state, name)
        verdict = "helps" if gain < HELPS else "does not clearly help"
        return (
            f"{name}: ΔAIC {_signed(gain)}, so it {verdict}",
            f"{await self.ui.quick(Analysed(about_variable), state, name)} ΔAIC: {meaning_of('ΔAIC')}",
        )

    async def click(self, column: int, line: int) -> Reply:
        if line == 0:
            return await self.sort()
        await super().click(column, line)
        if column < BOX and self.cursor == self.top + line - 1:
            self.post_message(self.Picked())
        return None

    async def find(self, text: str, again: bool) -> Reply:
        """A whole name comes before a name that starts so, and that before one that only contains it."""
        await self.ready()
        names, wanted = [name.casefold() for name in self.names], text.casefold()
        starting = [place for place, name in enumerate(names) if name.startswith(wanted)]
        if again and wanted in self.current.casefold():
            self.go_to(next_match(names, text, (self.cursor or 0) + 1))
        elif wanted in names:
            self.go_to(names.index(wanted))
        else:
            self.go_to(starting[0] if starting else next_match(names, text, 0))
        return None

    async def sort(self) -> Reply:
        """The order then stays as it is, so that no row jumps from under the cursor as the model changes."""
        await self.ready()
        orders = [order for order in ORDERS if self._formula or order != ORDERS[1] or order == self._order]
        order, names = orders[(orders.index(self._order) + 1) % len(orders)], self._in_file
        if order == ORDERS[1]:
            found = await self.ui.need(Analysed(aic_gains), self.ui.state.model, names)
            known = {name: gain for name, gain in found.items() if not isnan(gain)}
            names = tuple(
                sorted(names, key=lambda n: (self._roles.get(n) != "y", known.get(n, float("inf"))))
            )
        elif order == ORDERS[2]:
            names = tuple(sorted(names, key=str.casefold))
        self.names, self._order, self.cursor = names, order, 0
        return f"The variables are sorted {order}."

    def contents_in_view(self) -> list[Line]:
        width = max(1, min(self.viewport.width, self.best_width - SCROLLBAR) - BOX - KIND - GAIN)
        title = "variable"
        if len(self.rows_in_view) < self.count:
            title = f"{clamp(self.cursor or 0, self.count) + 1} of {self.count:,}"
        gain = self.viewport.spell("ΔAIC") if self._formula else ""
        lines = [[Span(" " * BOX + pad(title, width + KIND) + pad(gain, GAIN - 2, ">"), STYLES["quiet"])]]
        others = tuple(map(self.viewport.spell, near(self.names, self.rows_in_view.start)))
        for place in self.rows_in_view:
            row, here = self._row(self.names[place], others, width), place == self.cursor
            if here and self.has_focus:
                row = restyled(row, "cursor")
            lines.append([Span(">", STYLES["key"]) if here else Span(" "), *row])
        return lines

    def _row(self, name: str, others: tuple[str, ...], width: int) -> Line:
        role, spell = "*" if name == self.ui.crossing else self._roles.get(name, ""), self.viewport.spell
        kind = self._kinds.get(name, "")
        if name in self._derived:
            kind = f"={kind}"
        if role and self._formula:
            kind = _mark(self._formula, name) or kind
        gain = self._gains.get(name, nan)
        helps = gain < HELPS
        return [
            Span(f"[{role or ' '}] ", STYLES["key" if role else "quiet"]),
            Span(pad(short_name(spell(name), others, width), width), STYLES["heading" if role else "plain"]),
            Span(pad(spell(kind), KIND, ">"), STYLES["quiet"]),
            Span(
                pad(_signed(gain), GAIN - 2, ">") + (" ✓" if helps else "  "),
                STYLES["good" if helps else "quiet"],
            ),
        ]


def _signed(gain: float) -> str:
    """In five characters at most."""
    size = abs(gain)
    if isnan(gain) or size > 1e9:
        return ""
    if size < 9.95:
        return f"{gain:+z.1f}"
    if size < 9_999:
        return f"{gain:+.0f}"
    return f"{gain / 1e3:+.0f}k" if size < 999_000 else f"{gain / 1e6:+.0f}M"
