"""Tab 7: the pinned models side by side, with a cursor on one row and one model."""

from dataclasses import replace
from functools import partial

from regtui.errors import UserError
from regtui.render.lines import Line, Viewport, paragraph
from regtui.render.terminal.journal import journal_page
from regtui.render.terminal.text import render
from regtui.session.settings import SETTINGS
from regtui.session.state import State
from regtui.session.table_settings import BELOW, TableSettings
from regtui.session.workspace import Workspace
from regtui.tui.glossary import meaning_of
from regtui.tui.replies import Item, Menu, Question, Reply
from regtui.tui.tabs.base import TabBody
from regtui.tui.ui_state import UiState, require_model
from regtui.tui.widgets.pane import Pane, clamp, next_match
from regtui.tui.worker import Job, job
from regtui.views.blocks import Block, Journal, JournalRow
from regtui.views.registry import VIEWS, Options

TYPED = ("title", "digits", "stars", "below", "stats")  # the table's settings that Enter offers


def comparison(workspace: Workspace, states: tuple[State, ...], options: Options) -> list[Block]:
    first, *others = map(workspace.analyse, states)
    return VIEWS["compare"](first, replace(options, others=tuple(others)))


class Comparison(Pane):
    needs_model = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.journal: Journal | None = None
        self.row = 0
        self.model = 0
        self._models: tuple[State, ...] = ()
        self._starts: list[int] = []  # the line on which each row begins

    def _content(self, state: State) -> Job:
        models = (state,) if state.each else self.ui.history.now._replace(state=state).models
        if not models:
            require_model(state)
        self._models = models
        return job(comparison, models, Options(table=self.ui.table))

    async def content(self) -> Job:
        return self._content(self.ui.state)

    def point_at_model_in_hand(self) -> None:
        models = [each.model for each in self.ui.history.now.models]
        self.model = models.index(self.ui.state.model) if self.ui.state.model in models else len(models) - 1

    async def load(self, state: State) -> None:
        blocks: list[Block] = await self.ui.worker.result(self._content(state))
        self.journal = journal = next(block for block in blocks if isinstance(block, Journal))
        self.row, self.model = clamp(self.row, len(journal.rows)), clamp(self.model, len(journal.labels))
        lines, self._starts = journal_page(journal, self.viewport, self.row, self.model)
        below = render([block for block in blocks if block is not journal], self.viewport)
        below += self._advice(journal, self.viewport)
        if len(lines) + len(below) > self.room.height:  # close up, so that the tests under it are in view
            lines, self._starts = journal_page(
                journal, self.viewport._replace(height=0), self.row, self.model
            )
        self.lines = [*lines, *below]

    def _advice(self, journal: Journal, viewport: Viewport) -> list[Line]:
        texts = []
        if len(self._models) > len(self.ui.pins) and not self._models[0].each:
            texts.append(f"{journal.labels[-1]} is the model in hand, and is not pinned: p pins it.")
        if journal.remedies:
            texts.append(f"Enter offers to {journal.remedies[0].label.lower()}.")
        return [line for text in texts for line in paragraph(text, viewport, "note")]

    async def _journal(self) -> Journal:
        await self.ready()
        assert self.journal
        return self.journal

    async def _row(self) -> JournalRow:
        if not (rows := (await self._journal()).rows):
            raise UserError("Every row is hidden.", "X shows them again.")
        return rows[self.row]

    async def move(self, lines: int) -> Reply:
        """Past the last row, the notes under the table scroll into view."""
        rows = len((await self._journal()).rows)
        at_end, self.row = self.row + lines >= rows, clamp(self.row + lines, rows)
        await self.ready()
        start = self._starts[self.row] if self._starts and self.row else 0
        least = self.top + lines if at_end else start + 2 - self.room.height
        self.scroll_to_line(least if at_end else min(start, max(self.top, least)))
        return None

    async def shift(self, step: int) -> Reply:
        self.model = clamp(self.model + step, len((await self._journal()).labels))
        return None

    async def click(self, column: int, line: int) -> Reply:
        self.row = max(0, sum(start <= self.top + line for start in self._starts) - 1)
        return None

    async def find(self, text: str, again: bool) -> Reply:
        names = [row.name for row in (await self._journal()).rows]
        return await self.move(next_match(names, text, self.row + 1 if again else self.row) - self.row)

    async def explanation(self) -> tuple[str, str] | None:
        row = await self._row()
        coefficient = f"The models' estimates, with their {BELOW[self.ui.table.below].lower()} in brackets."
        return row.name, meaning_of(row.key) or f"{coefficient} Stars mark a small p."

    async def hide_row(self) -> Reply:
        row = await self._row()
        self.ui.record(table=self.ui.table.hiding(row.key))
        return f"{row.name} is hidden. X shows every row again."

    def show_every_row(self) -> None:
        self.ui.record(table=self.ui.table.with_every_row())

    async def rename_row(self) -> Reply:
        row = await self._row()

        def accept(text: str) -> None:
            self.ui.record(table=self.ui.table.naming(row.key, text.strip()))

        return Question(
            "call it:", "The row's name in this table. Empty gives it its own back.", accept, row.name
        )

    async def move_row(self, step: int) -> Reply:
        key, shown = (await self._row()).key, [row.key for row in (await self._journal()).rows]
        self.ui.record(table=self.ui.table.moving(key, step, shown))
        return await self.move([row.key for row in (await self._journal()).rows].index(key) - self.row)

    def _pins(self) -> list[State]:
        """Every model shown, so that the one in hand is pinned by being labelled or moved."""
        if self.ui.state.each:
            raise UserError(
                "These columns are groups, not pinned models.", "E fits all the rows together again."
            )
        pins = [replace(each.model, label=each.label) for each in self.ui.history.now.models]
        if not pins:
            require_model(self.ui.state)
        self.model = clamp(self.model, len(pins))
        return pins

    def label_model(self) -> Reply:
        pins, place = self._pins(), self.model

        def accept(text: str) -> None:
            pins[place] = replace(pins[place], label=text.strip())
            self.ui.record(pins=tuple(pins))

        return Question(
            "heading:", f"Of {pins[place].formula}. Empty gives it a number.", accept, pins[place].label
        )

    def move_model(self, step: int) -> None:
        pins = self._pins()
        if (place := clamp(self.model + step, len(pins))) != self.model:
            pins.insert(place, pins.pop(self.model))
            self.model = place
            self.ui.record(pins=tuple(pins))

    def remove_model(self) -> Reply:
        pins = list(self.ui.pins)
        self.model = clamp(self.model, len(self._pins()))
        if self.model >= len(pins):
            return "That is the model in hand, which is not pinned."
        removed = pins.pop(self.model)
        self.ui.record(pins=tuple(pins))
        return f"Unpinned {removed.label or removed.formula}. u brings it back."

    async def enter(self) -> Reply:
        ui, journal = self.ui, await self._journal()
        items = [
            Item(
                f"{pin.label or f'({number})'} {pin.formula}", "go back to it", partial(ui.change, pin.model)
            )
            for number, pin in enumerate(ui.pins, 1)
        ]
        cursor = len(items) if journal.remedies else clamp(self.model, len(items))
        common = not ui.table.common_rows
        label = "Refit on the rows that all share" if common else "Give each model its own rows"
        items.append(
            Item(label, "common rows", partial(ui.record, table=replace(ui.table, common_rows=common)))
        )
        items += [Item(name, SETTINGS[name].help, partial(self._ask_for, name)) for name in TYPED]
        return Menu("The table and its models", items, cursor)

    def _ask_for(self, name: str) -> Question:
        setting = SETTINGS[name]

        async def accept(text: str) -> None:
            value = setting.read(text.strip()) if text.strip() else getattr(TableSettings(), setting.field)
            table = replace(self.ui.table, **{setting.field: value})
            await self.ui.need(comparison, self._models, Options(table=table))
            self.ui.record(table=table)

        now = getattr(self.ui.table, setting.field)
        text = ",".join(map(str, now)) if isinstance(now, tuple) else str("" if now is None else now)
        return Question(
            f"{name}:", f"{setting.help[0].upper()}{setting.help[1:]}. Empty for the usual.", accept, text
        )


class CompareTab(TabBody):
    heading = "The models side by side"
    file_name = "compare"
    keys = "enter l R r x J > P e"

    def __init__(self, ui: UiState) -> None:
        self.table = Comparison(ui)
        super().__init__(ui, self.table)

    def entered(self) -> None:
        self.table.point_at_model_in_hand()
