"""Where the app starts, and what o opens: analyses to resume, bundled data and lessons, and the folders."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text, TextType
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import DirectoryTree, Footer, Static

from regtui.render.lines import printable, shorten
from regtui.tui.completion import paths_from
from regtui.tui.replies import Browser, Item
from regtui.tui.screens.menu import MenuScreen
from regtui.tui.ui_state import UiState

SUFFIXES = (
    ".csv", ".tsv", ".txt", ".dat", ".gz", ".bz2", ".xz", ".zst", ".zip", ".xlsx", ".xls", ".ods", ".parquet",
    ".feather", ".json", ".jsonl", ".dta", ".sav", ".sas7bdat", ".xpt", ".rds", ".db", ".sqlite", ".sqlite3",
    ".regtui", ".toml",
)  # fmt: skip


class Folders(DirectoryTree):
    ICON_NODE, ICON_NODE_EXPANDED, ICON_FILE = "▸ ", "▾ ", "  "
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select_cursor", "open", key_display="Enter"),
        Binding("backspace", "go_up", "up", key_display="Backspace"),
        Binding("a", "screen.open_folder", "all files"),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    def on_mount(self) -> None:
        self.show_root, self.guide_depth = False, 2
        self._name_folder()

    def _name_folder(self) -> None:
        path = str(self.path).replace(str(Path.home()), "~", 1)
        self.border_title = Content(shorten(path, max(8, self.app.size.width // 3 - 6), middle=True))

    def filter_paths(self, paths: Iterable[Path]) -> Iterable[Path]:
        visible = (path for path in paths if not path.name.startswith((".", "__")))
        return [path for path in visible if path.name.lower().endswith(SUFFIXES) or os.path.isdir(path)]

    def process_label(self, label: TextType) -> Text:
        return Text(printable(str(label)))

    def action_go_up(self) -> None:
        self.path = Path(self.path).parent
        self._name_folder()


class StartScreen(MenuScreen):
    aligned = 13
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "switch", "folders/list", key_display="Tab", priority=True),
        Binding("shift+tab,left,right", "switch", show=False, priority=True),
        Binding("question_mark", "help", "help", key_display="?", priority=True),
    ]

    def __init__(self, ui: UiState, browser: Browser) -> None:
        super().__init__(ui, browser)
        self.browser = browser
        self.folders = Folders(os.getcwd())
        self.narrower.placeholder = "type to search, or a path"

    def compose(self) -> ComposeResult:
        yield Static(Content.assemble((" regtui", "bold"), (" · linear regression in the terminal", "dim")))
        with Horizontal(id="start"):
            with Vertical(id="offers") as box:
                box.border_title = self.menu.title
                if self.menu.preface:
                    yield Static(Content(self.ui.terminal.spell(self.menu.preface)), id="preface")
                yield self.narrower
                yield self.choice
            yield self.folders
        yield Footer()

    def narrowed(self, text: str) -> list[Item]:
        """A typed path offers the files that it could become."""
        if not text:
            return list(self.menu.items)
        start, names = paths_from(text)
        paths = dict.fromkeys([*(text[:start] + name for name in names), text])
        typed = [Item(path, "open this path", partial(self.browser.open_path, path)) for path in paths]
        if os.path.isfile(os.path.expanduser(text)):
            return [typed[list(paths).index(text)], *super().narrowed(text)]
        return [*super().narrowed(text), *typed]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The tree has its own keys."""
        return self.focused is not self.folders or action not in ("move", "pick")

    def action_switch(self) -> None:
        """While a path is being typed, Tab completes it instead."""
        text = self.narrower.value
        start, names = paths_from(text)
        if self.focused is self.folders:
            self.set_focus(self.narrower)
        elif text and names:
            self.narrower.value = text[:start] + os.path.commonprefix(names)  # noqa: RUF071 (as a shell does)
            self.narrower.action_end()
        else:
            self.folders.cursor_line = max(0, self.folders.cursor_line)
            self.set_focus(self.folders)

    def on_descendant_focus(self) -> None:
        self.choice.set_class(self.focused is self.folders, "-resting")
        self.choice.refresh()

    def action_help(self) -> None:
        self.ui.perform(self.browser.help)

    def action_close(self) -> None:
        """With no data open, there is nothing to go back to."""
        if self.ui.state.origin.location:
            super().action_close()
        else:
            self.app.exit()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # there is no outside to click on

    def on_directory_tree_file_selected(self, event: DirectoryTree.FileSelected) -> None:
        self._open(event.path)

    def action_open_folder(self) -> None:
        if (node := self.folders.cursor_node) and node.data:
            self._open(node.data.path if node.allow_expand else node.data.path.parent)

    def _open(self, path: Path) -> None:
        near = os.path.relpath(path) if path.is_relative_to(os.getcwd()) else str(path)
        self.ui.perform(partial(self.pick, Item(near, "", partial(self.browser.open_path, near))))
