"""The Predict tab's predictors, each set by key."""

from dataclasses import replace

from rich.cells import cell_len

from regtui.errors import UserError, suggestion
from regtui.render.lines import STYLES, Line, Span, pad
from regtui.render.short_names import near, short_name
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Completion, Question, Reply
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.pane import ListPane, clamp, next_match
from regtui.tui.worker import Job, job
from regtui.views.dials import Dial, dials
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.predictions import given_values


def understood(workspace: Workspace, state: State, name: str, text: str) -> str:
    """A typed value in its usual spelling."""
    return given_values(workspace.analyse(state), ((name, text),))[name].text(0)


class Dials(ListPane):
    margin = 0

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.dials: list[Dial] = []
        self._chosen: dict[str, str] = {}

    async def load(self, state: State) -> None:
        self.dials = [self._as_chosen(dial) for dial in await self.ui.need(Analysed(dials), state.model)]
        self.count = len(self.dials)
        self.cursor = clamp(self.cursor or 0, self.count)

    def _as_chosen(self, dial: Dial) -> Dial:
        """Unless the model has since lost the level, or takes the column in another way."""
        value = self._chosen.get(dial.name)
        return replace(dial, value=value) if value is not None and dial.allows(value) else dial

    @property
    def settings(self) -> tuple[tuple[str, str], ...]:
        return tuple((dial.name, dial.value) for dial in self.dials)

    @property
    def current(self) -> Dial | None:
        return self.dials[self.cursor or 0] if self.dials else None

    async def _dial(self) -> Dial:
        await self.ready()
        if self.current is None:
            raise UserError("The model has no predictor to set.", "On tab 1, Enter adds one.")
        return self.current

    async def subject(self) -> str:
        return (await self._dial()).name

    async def explanation(self) -> tuple[str, str] | None:
        dial = await self._dial()
        advice = "The prediction beside it is for a row with these values. ← and → change this one."
        return f"{dial.name} = {dial.value}", f"In the data: {dial.span}. {advice}"

    async def content(self) -> Job:
        await self.ready()
        return job(Analysed(VIEWS["predict"]), self.ui.state, Options(at=self.settings))

    async def find(self, text: str, again: bool) -> Reply:
        await self.ready()
        self.go_to(next_match([dial.name for dial in self.dials], text, 0))
        return None

    async def shift(self, step: int) -> Reply:
        dial = await self._dial()
        self._chosen[dial.name] = dial.turned(step)
        return None

    async def enter(self) -> Reply:
        dial = await self._dial()

        async def accept(text: str) -> None:
            value = await self.ui.need(understood, self.ui.state.model, dial.name, text.strip() or dial.value)
            if dial.levels and value not in dial.levels:
                hint = suggestion(value, dial.levels, "Levels")
                raise UserError(f"{dial.name} has no level '{value}'.", hint)
            if not dial.allows(value):
                raise UserError(f"{dial.name} needs a value.")
            self._chosen[dial.name] = value

        async def complete(text: str) -> Completion:
            return Completion(0, tuple(v for v in dial.levels if v.casefold().startswith(text.casefold())))

        return Question(f"{dial.name} =", f"In the data: {dial.span}.", accept, complete=complete)

    def contents_in_view(self) -> list[Line]:
        spell, width = self.viewport.spell, self.viewport.width

        def widest(least: int, texts: list[str]) -> int:
            return min(width * 9 // 20, max([least, *(cell_len(spell(text)) for text in texts)]))

        names = widest(9, [dial.name for dial in self.dials])
        values = widest(7, [text for dial in self.dials for text in (dial.value, *dial.levels[:50])])

        def beside(text: str) -> str:
            """Whole or not at all, since half a number would mislead."""
            return f"  {spell(text)}" if cell_len(spell(text)) <= width - names - values - 5 else ""

        heading = f"  {pad('predictor', names + 1)}{pad('value', values, '>')}{beside('in the data')}"
        lines = [[Span(heading, STYLES["quiet"])]]
        for place in self.rows_in_view:
            dial, here = self.dials[place], place == self.cursor
            name = short_name(spell(dial.name), (spell(each.name) for each in near(self.dials, place)), names)
            value = pad(short_name(spell(dial.value), map(spell, dial.levels[:50]), values), values, ">")
            lines.append(
                [
                    Span("> " if here else "  ", STYLES["key"]),
                    Span(pad(name, names + 1)),
                    Span(value, STYLES["cursor" if here and self.has_focus else "heading"]),
                    Span(beside(dial.span), STYLES["quiet"]),
                ]
            )
        return lines
