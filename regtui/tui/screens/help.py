"""The ? screen: the thing under the cursor, then the keys, then the glossary."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Markdown, Static

from regtui.render.lines import pad
from regtui.tui.glossary import GLOSSARY
from regtui.tui.ui_state import UiState

COLUMN = 39


class HelpText(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "scroll", key_display="↓"),
        Binding("k", "scroll_up", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("G", "scroll_end", "glossary"),
    ]


class HelpScreen(Screen[None], inherit_bindings=False):
    # For the footer: `on_key` does the work.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("colon", "search", "search", key_display=":"),
        Binding("escape", "close", "close", key_display="Esc"),
    ]

    def __init__(
        self,
        ui: UiState,
        subject: tuple[str, str] | None,
        keys: Mapping[str, Sequence[tuple[str, str]]],
        replay: Callable[[events.Key], None],
    ) -> None:
        """`keys` has each group's labels and meanings. `replay` takes a key that is not for this screen."""
        super().__init__()
        self.ui, self.subject, self.keys, self.replay = ui, subject, keys, replay

    def compose(self) -> ComposeResult:
        spell = self.ui.terminal.spell
        with HelpText():
            if self.subject:
                subject = Static(Content(spell(self.subject[1])), id="subject")
                subject.border_title = Content(spell(self.subject[0]))
                yield subject
            yield Horizontal(*map(Static, self._columns()), id="keys")
            entries = [f"**{term}** {meaning}" for term, meaning in GLOSSARY.items()]
            yield Markdown("\n\n".join(["## Glossary", *map(spell, entries)]))
        yield Footer()

    def _columns(self) -> list[Content]:
        """Each group goes to the column that is shortest so far."""
        spell = self.ui.terminal.spell
        columns: list[list[Content]] = [[] for _ in range(max(1, min(4, self.app.size.width // COLUMN)))]
        for title, keys in self.keys.items():
            column = min(columns, key=len)
            column.append(Content.styled(f" {title}", "bold"))
            for label, meaning in keys:
                column.append(
                    Content.assemble((pad(spell(label), 6, ">"), "bold $secondary"), " ", spell(meaning))
                )
            column.append(Content())
        return [Content("\n").join(column[:-1]) for column in columns]

    def on_key(self, event: events.Key) -> None:
        """Any key that does not scroll closes the help, and a command then runs."""
        if event.key in ("j", "k", "g", "G", "up", "down", "pageup", "pagedown", "home", "end"):
            return
        event.stop()
        if event.key not in ("question_mark", "q", "enter", "space", "escape", "f1"):
            self.replay(event)
        self.ui.perform(self._close)

    async def _close(self) -> None:
        await self.dismiss()
