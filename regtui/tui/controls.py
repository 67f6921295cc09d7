"""The main screen with the table of commands behind it: its bindings, footer, palette and help."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import ActiveBinding, Binding, BindingType
from textual.command import CommandPalette, DiscoveryHit, Hit, Provider, SearchIcon
from textual.content import Content
from textual.widgets import Input

from regtui.errors import UserError
from regtui.render.lines import pad
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import jobs
from regtui.tui.actions import offers, opening
from regtui.tui.command import SHOWN
from regtui.tui.commands import ALIASES, COMMANDS, GROUPS, command_for
from regtui.tui.glossary import GLOSSARY
from regtui.tui.replies import Action, Item
from regtui.tui.screens.main import MainScreen
from regtui.tui.screens.menu import matching
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.notes import Notes
from regtui.tui.widgets.variables import Variables
from regtui.tui.worker import Worker, job
from regtui.views.blocks import Block
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.summary import note_blocks

if TYPE_CHECKING:
    from regtui.tui.app import Explorer
    from regtui.tui.launch import Launch

KEYS = [
    key for key in dict.fromkeys([*(key for command in COMMANDS for key in command.keys), *ALIASES]) if key
]
ARROWS = {"j": "↓", "l": "→"}  # the footer names these, as a newcomer would reach for them


def binding(key: str, hint: str = "") -> Binding:
    shown = ARROWS.get(key) or SHOWN.get(key, key)
    written = Binding(key, f"command({key!r})", hint, show=bool(hint), key_display=shown, priority=True)
    return next(iter(Binding.make_bindings([written])))  # with Textual's name for the key


def farewell(workspace: Workspace, state: State, folded: bool) -> list[Block]:
    analysis = workspace.analyse(state)
    notes = [] if state.each else analysis.notes
    return [*VIEWS["summary"](analysis, Options(folded=folded)), *note_blocks(notes)]


class ControlledScreen(MainScreen, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [binding(key) for key in KEYS]

    parting: Sequence[Block] = ()  # what is left in the scrollback

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command" or self.editor.question is None

    def action_command(self, key: str) -> None:
        if found := command_for(key, self):
            command, key = found
            self.ui.perform(partial(command.runs[command.keys.index(key)], self))

    def on_variables_picked(self, event: Variables.Picked) -> None:
        if self.editor.question is None:
            self.action_command("enter")

    def on_notes_clicked(self, event: Notes.Clicked) -> None:
        if self.editor.question is None:
            self.action_command("!")

    async def carry_out(self, action: Action) -> None:
        """A column that has just joined the model may raise a question of the reader's."""
        before = self.ui.state
        await super().carry_out(action)
        if self.is_active and self.editor.question is None and self.ui.state != before:
            if not (self.explorer.keyboard.typed_ahead or self.explorer.pacer.key_held):
                self.redraw()  # which need not wait for the answer
            await super().carry_out(partial(offers.readers_question, before, self))

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """For the footer: as many of the keys that suit the moment as there is room for."""
        if self.editor.question:
            return super().active_bindings
        keys = [*offers.hints(self), *self.tab.hints()]
        found = {key: command_for(key, self) for key in [*keys, "?", "q"]}
        hints = [binding(key, match[0].hinted(match[1], self)) for key, match in found.items() if match]
        while (
            len(hints) > 2
            and sum(len(f" {self.app.get_key_display(h)} {h.description} ") for h in hints) > self.size.width
        ):
            del hints[-3]
        return {hint.key: ActiveBinding(self, hint, True) for hint in hints}

    async def open_help(self, subject: tuple[str, str] | None = None) -> None:
        from regtui.tui.screens.help import HelpScreen  # Markdown is slow to import

        if subject is None and self.is_active:
            with suppress(UserError):
                subject = await self.pane.explanation()
        keys = {
            title: [(command.label or ":", command.described()) for command in commands]
            for title, commands in GROUPS.items()
        }
        await self.app.push_screen(HelpScreen(self.ui, subject, keys, self.explorer.keyboard.replay))

    async def open_palette(self) -> None:
        await self.app.push_screen(
            Palette([Finder], placeholder="Find a command, or a term such as leverage")
        )

    def palette_items(self) -> list[Item]:
        items = [
            Item(command.described(key), SHOWN.get(key, key), partial(run, self))
            for command in COMMANDS
            for key, run in zip(command.keys, command.runs, strict=True)
            if key != ":" and (command.when is None or command.when(self))
        ]
        return items + [
            Item(f"What is {entry[0]}?", "", partial(self.open_help, entry)) for entry in GLOSSARY.items()
        ]

    async def leave(self, patience: float = 2) -> None:
        """The summary stays in the scrollback, if it can be had in a moment."""
        ui, state = self.ui, self.ui.state.model
        self.painter.stop()
        self.save()
        with suppress(UserError, TimeoutError):
            async with asyncio.timeout(patience):
                fitted = ui.worker.has(job(jobs.check, state))
                if state.formula and (fitted or not await ui.quick(jobs.is_slow, state)):
                    self.parting = await ui.quick(farewell, state, ui.options.folded)
        self.app.exit()


class Finder(Provider):
    def _hits(self, query: str) -> list[tuple[Content, Action]]:
        main = self.screen
        assert isinstance(main, ControlledScreen)
        spell = main.ui.terminal.spell
        return [
            (
                Content.assemble((pad(spell(item.detail), 10), "bold $secondary"), spell(item.label)),
                partial(main.ui.perform, item.act),
            )
            for item in matching(main.palette_items(), query)
        ]

    async def discover(self) -> AsyncIterator[DiscoveryHit]:
        for shown, act in self._hits(""):
            yield DiscoveryHit(shown, act, text=shown.plain)

    async def search(self, query: str) -> AsyncIterator[Hit]:
        for place, (shown, act) in enumerate(self._hits(query)):
            yield Hit(1 / (1 + place), shown, act, text=shown.plain)


class Palette(CommandPalette):
    def on_mount(self) -> None:
        self.query_one(SearchIcon).icon = ":"
        self.query_one(Input).cursor_blink = False


def main_screen(launch: "Launch", workspace: Workspace, app: "Explorer") -> ControlledScreen:
    """With the opening of the data as its first action."""
    terminal = launch.terminal._replace(shade=app.shade or launch.terminal.shade)
    ui = UiState(opening.NO_DATA, Worker(workspace), terminal, app.keyboard.perform)
    ui.analysis_path = launch.analysis_path
    main = ControlledScreen(app, ui)
    ui.perform(partial(opening.begin, launch.saved, launch.message, main))
    return main
