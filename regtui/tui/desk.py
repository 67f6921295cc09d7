"""All that keys can change: the History of models, and around it the cursors and whatever is half typed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from regtui.errors import UserError
from regtui.session.history import History, Snapshot
from regtui.session.state import State

if TYPE_CHECKING:
    from regtui.lessons.files import Lesson
    from regtui.tui.context import Context

Action: TypeAlias = Callable[["Context"], "Desk"]


class Completion(NamedTuple):
    """Each choice could replace the text from `start` to the cursor."""

    start: int = 0
    choices: tuple[str, ...] = ()


class Field(NamedTuple):
    """What an editor is for. While a `live` one is open, the screen shows what Enter would do."""

    prompt: str
    help: str
    accept: Callable[["Context", str], "Desk"]
    complete: Callable[["Context", str], Completion] | None = None
    live: bool = False


@dataclass(frozen=True)
class Editor:
    field: Field
    text: str
    at: int
    cycle: Completion | None = None  # what Tab is stepping through


class Item(NamedTuple):
    label: str
    detail: str
    act: Action


@dataclass(frozen=True)
class Menu:
    title: str
    items: tuple[Item, ...]
    cursor: int = 0
    filter: str | None = None  # until there is one, j and k move and q closes
    other: Callable[[str], Item] | None = None  # an item for whatever was typed


@dataclass(frozen=True)
class Desk:
    history: History
    tab: str = "model"
    zoomed: bool = False
    folded: bool = True
    segments: bool = False
    bands: bool = True
    row: int | None = None  # the selected position in the data, from 0
    inspecting: bool = False  # the status lines are about that row
    places: Mapping[str, int] = field(default_factory=dict)  # each pane's cursor or scroll position
    words: Mapping[str, str] = field(
        default_factory=dict
    )  # each pane's choice by name, such as a sort column
    lesson: "Lesson | None" = None

    # At most one of these is open, and it takes the next key.
    editor: Editor | None = None
    menu: Menu | None = None
    helping: bool = False
    transforming: str | None = None  # the variable on which t was pressed
    crossing: str | None = None  # and *, which lets the cursor move on

    # These last until the next key.
    message: str = ""
    error: UserError | None = None
    clipboard: str = ""

    ended: bool = False
    serial: int = 0  # counts keys, so that a job with side effects is never answered from the cache

    @property
    def state(self) -> State:
        return self.history.now.state

    @property
    def pins(self) -> tuple[State, ...]:
        return self.history.now.pins

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def placed(self, slot: str, place: int) -> Self:
        return self.but(places={**self.places, slot: place})

    def worded(self, slot: str, word: str) -> Self:
        return self.but(words={**self.words, slot: word})

    def selecting(self, row: int | None) -> Self:
        return self.but(row=row, inspecting=row is not None)

    def editing(self, field: Field, text: str = "") -> Self:
        return self.but(editor=Editor(field, text, len(text)))

    def changed(self, state: State) -> Self:
        return self.travelled(self.history.record(Snapshot(state, self.pins)))

    def travelled(self, history: History) -> Self:
        """Cursors that pointed into other data start afresh."""
        desk = self.but(history=history, inspecting=False)
        if desk.state.origin == self.state.origin:
            return desk
        kept = {slot: place for slot, place in self.places.items() if slot.startswith(("lesson", "chart"))}
        return desk.but(row=None, crossing=None, places=kept, words={})
