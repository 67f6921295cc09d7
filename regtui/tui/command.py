"""What a command is. The table of them is in `commands`."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from regtui.tui.replies import Eventually
from regtui.tui.screens.main import MainScreen

Run = Callable[[MainScreen], Eventually]
SHOWN = {"space": "Space", "enter": "Enter", "tab": "Tab", "shift+tab": "Shift+Tab", "escape": "Esc"}
SHOWN |= {"pagedown": "PgDn", "pageup": "PgUp", "left": "←", "right": "→", "up": "↑", "down": "↓"}


class Command(NamedTuple):
    """One key, or a few that differ in direction. In `help`, {a|b} has a word for each.

    A command with a `when` takes its keys from the others while that is true. One whose key is "" is only in
    the palette.
    """

    keys: tuple[str, ...]
    runs: tuple[Run, ...]
    help: str
    hint: str | Callable[[MainScreen], str] = ""  # for the footer, where {a|b} works too
    when: Callable[[MainScreen], bool] | None = None

    @property
    def label(self) -> str:
        keys = [SHOWN.get(key, key) for key in self.keys if key not in ("shift+tab", "pageup")]
        if keys[0].isdecimal():
            return f"{keys[0]}-{keys[-1]}"
        return "".join(keys) if len(keys) > 3 else " ".join(keys[:2])

    def described(self, key: str | None = None) -> str:
        """For one of its keys, or for all together."""
        return self._worded(self.help, key)

    def hinted(self, key: str, main: MainScreen) -> str:
        return self._worded(self.hint if isinstance(self.hint, str) else self.hint(main), key)

    def _worded(self, text: str, key: str | None) -> str:
        def choice(match: re.Match[str]) -> str:
            words = match[1].split("|")
            if key is not None:
                return words[self.keys.index(key)]
            return "a" if self.keys[0].isdecimal() else ", ".join(words)

        return re.sub(r"\{(.*?\|.*?)\}", choice, text)


def one(key: str, run: Run, help: str, hint: str | Callable[[MainScreen], str] = "", **more: Any) -> Command:
    return Command((key,), (run,), help, hint, **more)


def each(
    keys: str,
    run: Callable[[Any, MainScreen], Eventually],
    values: tuple[Any, ...],
    help: str,
    hint: str | Callable[[MainScreen], str] = "",
    **more: Any,
) -> Command:
    """Each key runs the same function on its own value."""
    return Command(tuple(keys.split()), tuple(partial(run, value) for value in values), help, hint, **more)
