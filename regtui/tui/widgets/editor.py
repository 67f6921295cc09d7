"""One line to type, over the formula's place. Under it stand its completions, or carets under its fault."""

from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.geometry import Region
from textual.widgets import Input, Label

from regtui.errors import UserError
from regtui.render.lines import STYLES, Line, Span, crop
from regtui.render.short_names import short_names
from regtui.tui.replies import Completion, Question, Reply, reply_of
from regtui.tui.ui_state import UiState
from regtui.tui.widgets.lines_view import LinesView
from regtui.tui.widgets.name_strip import name_line

MOST_LISTED = 200


class LineInput(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+u", "clear", "clear", key_display="Ctrl+U")]

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_resize(self) -> None:
        """Text that was put in while the line had no size has not scrolled to its cursor."""
        self.scroll_to_region(
            Region(cell_len(self.value[: self.cursor_position]), 0, 1, 1), animate=False, force=True
        )

    def action_clear(self) -> None:
        self.clear()


class Editor(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", "accept", key_display="Enter", priority=True),
        Binding("tab", "complete(1)", "complete", key_display="Tab"),
        Binding("shift+tab", "complete(-1)", show=False),
        Binding("escape", "close", "cancel", key_display="Esc"),
    ]

    def __init__(self, ui: UiState) -> None:
        super().__init__()
        self.ui = ui
        self.question: Question | None = None
        self.refusal: UserError | None = None  # of the text as it was when Enter was pressed
        self.input, self._prompt, self._under = LineInput(), Label(), LinesView()
        self._cycle: Completion | None = None  # what Tab is stepping through
        self._cycled = ""  # the text as Tab left it
        self._carets: Line = []  # those on show, as if the text had not scrolled
        self.display = False

    def compose(self) -> ComposeResult:
        yield Horizontal(self._prompt, self.input)
        yield self._under

    def on_mount(self) -> None:
        # The text may scroll after the carets are drawn, as when keys come before the first layout.
        self.watch(self.input, "scroll_x", self._show_carets, init=False)

    @property
    def text(self) -> str:
        return self.input.value

    def open(self, question: Question) -> None:
        self.question, self.refusal, self._cycle, self.display = question, None, None, True
        self._prompt.update(Text(f" {self.ui.terminal.spell(question.prompt)} "))
        self.input.value = question.text
        self.input.cursor_position = len(question.text)
        self._carets = []
        self._under.show([])

    def action_close(self) -> None:
        self.question, self.display = None, False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.question is not None and (action != "complete" or self.question.complete is not None)

    def action_accept(self) -> None:
        self.ui.perform(self._accept)

    async def _accept(self) -> Reply:
        assert self.question
        try:
            reply = await reply_of(partial(self.question.accept, self.text))
        except UserError as error:
            self.refusal = error
            return None
        self.action_close()
        return reply

    def action_complete(self, step: int) -> None:
        self.ui.perform(partial(self._complete, step))

    async def _completions(self) -> Completion:
        if self._cycle and self.text == self._cycled:
            return self._cycle
        self._cycle = None
        if self.question and self.question.complete:
            with suppress(UserError):
                return await self.question.complete(self.text[: self.input.cursor_position])
        return Completion()

    async def _complete(self, step: int) -> None:
        found = start, choices = await self._completions()
        if not choices:
            return
        end = self.input.cursor_position
        word = self.text[start:end]
        place = choices.index(word) + step if self._cycle and word in choices else min(0, step)
        self.input.replace(choices[place % len(choices)], start, end)
        self._cycle, self._cycled = found if len(choices) > 1 else None, self.text

    async def draw(self, fault: UserError | None) -> None:
        start, choices = await self._completions()
        word = self.text[start : self.input.cursor_position]
        carets = self._carets_under(fault)
        has_choices = choices not in ((), (word,))
        self._carets = carets if self.refusal or not has_choices else []
        if self._carets:
            self._show_carets()
        elif not has_choices:
            self._under.show([[]])
        else:
            names = short_names(map(self.ui.terminal.spell, choices[:MOST_LISTED]), 30, middle=False)
            chosen = choices.index(word) if self._cycle and word in choices[:MOST_LISTED] else None
            self._under.show([name_line(names, chosen, self.screen.size.width)])

    def _show_carets(self) -> None:
        if self._carets:
            self._under.show([crop(self._carets, self.input.scroll_offset.x, self.screen.size.width)])

    def _carets_under(self, fault: UserError | None) -> Line:
        if not (self.question and fault and fault.span and fault.text and fault.text in self.text):
            return []
        start, end = (self.text.rindex(fault.text) + edge for edge in fault.span)
        indent = cell_len(self.ui.terminal.spell(self.question.prompt)) + 2 + cell_len(self.text[:start])
        return [Span(" " * indent), Span("^" * max(1, cell_len(self.text[start:end])), STYLES["error"])]
