"""The one menu: typing narrows it, and Enter or a click picks."""

from functools import partial
from typing import ClassVar

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widgets import Footer, Input, OptionList, Static

from regtui.render.lines import pad
from regtui.render.short_names import short_name
from regtui.tui.replies import Item, Menu, Reply, reply_of
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.editor import LineInput
from regtui.tui.widgets.pane import FAR, clamp

MOST_LISTED = 500  # typing reaches the rest
WIDEST = 100


class Choice(OptionList, can_focus=False):
    """The keys stay with the line that narrows it."""

    def render_line(self, y: int) -> Strip:
        """In reverse, which suits any background, and which the stylesheet cannot give an option."""
        strip = super().render_line(y)
        lit = self.scroll_offset.y + y == self.highlighted and not self.has_class("-resting")
        return strip.apply_style(Style(reverse=True)) if lit else strip


class Narrower(LineInput):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+u", "clear", show=False)]

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return bool(self.value) and super().check_consume_key(key, character)


def matching(items: list[Item], text: str) -> list[Item]:
    """Best match first: the whole label, its start, any part of it, and then the detail."""
    wanted = text.casefold()

    def rank(item: Item) -> tuple[bool, ...]:
        label = (item.also or item.label).casefold()
        return item.label != text, label != wanted, not label.startswith(wanted), wanted not in label

    found = [item for item in items if wanted in f"{item.label} {item.detail} {item.also}".casefold()]
    return sorted(found, key=rank) if text else found


class MenuScreen(ModalScreen[None], inherit_bindings=False):
    AUTO_FOCUS = "Narrower"
    aligned = WIDEST  # the details stand in a column after labels up to this long
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "pick", key_display="Enter", priority=True),
        Binding("down", "move(1)", "move", key_display="↓", priority=True),
        Binding("escape", "close", "cancel", key_display="Esc", priority=True),
        # A letter reaches these only until something has been typed.
        Binding("j,tab,ctrl+n", "move(1)", show=False, priority=True),
        Binding("up,k,shift+tab,ctrl+p", "move(-1)", show=False, priority=True),
        Binding("pagedown", "move(10)", show=False, priority=True),
        Binding("pageup", "move(-10)", show=False, priority=True),
        Binding("end", f"move({FAR})", show=False, priority=True),
        Binding("home", f"move({-FAR})", show=False, priority=True),
        # The key for the ways out, which may have opened by themselves.
        Binding("exclamation_mark", "move(0)", show=False, priority=True),
        Binding("q", "close_on_q", show=False, priority=True),
    ]

    def __init__(self, ui: UiState, menu: Menu) -> None:
        super().__init__()
        self.ui, self.menu = ui, menu
        self.offered = list(menu.items)
        self.choice, self.narrower = Choice(compact=True), Narrower("type to search")
        self._by_letter = {item.key: item for item in menu.items if item.key}

    def compose(self) -> ComposeResult:
        with Vertical(id="menu") as box:
            box.border_title = Content(self.ui.terminal.spell(self.menu.title))
            box.styles.width = min(
                self._room + 5, max(cell_len(self.menu.title) + 8, self._natural_width + 5)
            )
            if self.menu.preface:
                yield Static(Content(self.ui.terminal.spell(self.menu.preface)), id="preface")
            if not self._by_letter:
                yield self.narrower
            yield self.choice
        yield Footer()

    def on_mount(self) -> None:
        self.list_items(self.menu.cursor)

    @property
    def _room(self) -> int:
        return max(4, min(WIDEST, self.app.size.width - 7))

    @property
    def _natural_width(self) -> int:
        items = self.menu.items[:MOST_LISTED]
        labels = max((cell_len(item.label) for item in items), default=0)
        details = max((cell_len(item.detail) for item in items), default=0)
        return max(60 if self.menu.preface else 30, labels + details + 5)

    def list_items(self, cursor: int = 0) -> None:
        items, spell, room = self.offered[:MOST_LISTED], self.ui.terminal.spell, self._room
        beside_detail = room * 3 // 5  # the room for a label that has one
        longest = max((cell_len(spell(item.label)) for item in items if item.detail), default=0)
        labels = min(self.aligned, beside_detail, longest)
        rows, every = [], tuple(spell(item.label) for item in items)
        for item in items:
            key = f"{item.key}  " if item.key else ""
            label = short_name(spell(item.label), every, beside_detail if item.detail else room)
            rows.append(
                Content.assemble((key, "bold"), pad(f"{label}  ", labels + 2), (spell(item.detail), "dim"))
            )
        self.choice.set_options(rows)
        self.choice.highlighted = clamp(cursor, len(rows)) if rows else None

    def narrowed(self, text: str) -> list[Item]:
        return matching(list(self.menu.items), text)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.offered = self.narrowed(event.value)
        self.list_items()
        for box in self.query("#menu"):  # the start screen has none, and takes any path
            box.border_subtitle = "" if self.offered else "no match: Ctrl+U clears"

    def action_move(self, step: int) -> None:
        if self.offered:
            self.choice.highlighted = clamp((self.choice.highlighted or 0) + step, self.choice.option_count)

    def action_close(self) -> None:
        self.ui.perform(self.close)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Whoever types the name of an item such as qq must not close the menu, and then quit."""
        return action != "close_on_q" or not any(item.label.startswith("q") for item in self.menu.items)

    def action_close_on_q(self) -> None:
        self.action_close()

    async def close(self) -> None:
        if self.is_active:
            await self.dismiss()

    def action_pick(self) -> None:
        if self.choice.highlighted is not None:
            self.ui.perform(partial(self.pick, self.offered[self.choice.highlighted]))

    def on_option_list_option_selected(self) -> None:
        self.action_pick()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()

    async def pick(self, item: Item) -> Reply:
        reply = await reply_of(item.act)
        await self.close()
        return reply


class LetterMenu(MenuScreen):
    """The next letter always closes it, so that keys typed ahead are never taken for a search."""

    AUTO_FOCUS = ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "close_on_q"

    def on_key(self, event: events.Key) -> None:
        if event.character in self._by_letter:
            self.ui.perform(partial(self.pick, self._by_letter[event.character]))
        elif event.is_printable:
            self.action_close()

    async def pick(self, item: Item) -> Reply:
        await self.close()
        return await reply_of(item.act)
