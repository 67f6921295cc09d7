"""All that decides a model, and nothing else. Undo, pins, resume and lessons are lists of States."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Any, Self

from regtui.data.origin import Origin
from regtui.errors import listing
from regtui.session.settings import READER, SETTINGS, STATE, Setting


@dataclass(frozen=True)
class State:
    origin: Origin
    formula: str = ""
    where: str = ""
    weights: str = ""
    se: str = "classical"
    level: float = 0.95
    excluded: frozenset[int] = frozenset()  # row numbers, from 1
    stamp: str = ""  # of the data in which those rows were chosen
    by: str = ""  # what charts are coloured by
    contrast: str = ""  # hypotheses to test, parted by ';'
    let: tuple[tuple[str, str], ...] = ()  # named columns, as (name, expression); each may use those before
    counts: str = ""  # how many times each row was seen
    time: str = ""
    unit: str = ""
    each: str = ""  # fit each group of this column apart
    # (criterion, the whole formula, the formula chosen); it counts only while `formula` is the one chosen
    stepped: tuple[str, str, str] | None = None
    label: str = ""  # the model's heading in a table of several

    def toggle_row(self, row: int, stamp: str) -> Self:
        """Leave a row out of the fit, or put it back."""
        excluded = self.excluded ^ {row}
        return replace(self, excluded=excluded, stamp=stamp if excluded else "")

    @property
    def model(self) -> Self:
        """Without the choices that change only what is shown."""
        return replace(self, by="", contrast="", label="")

    def conditions(self) -> list[str]:
        """What was chosen about the rows, as sentences for a table's footer."""
        chosen = {
            "Filter": self.where,
            "Weights": self.weights,
            "Counts": self.counts,
            "Excluded rows": listing(map(str, sorted(self.excluded)), 20),
        }
        return [f"{name}: {text}." for name, text in chosen.items() if text]

    def with_option(self, option: str, text: str) -> Self:
        """As if `--option text` were added to the command line. The option "formula" replaces the formula."""
        if option == "formula":
            return replace(self, formula=text)
        setting = SETTINGS[option]
        holder = self.origin if setting in READER else self
        change: dict[str, Any] = {setting.field: setting.updated(getattr(holder, setting.field), text)}
        if setting in READER:
            return replace(self, origin=replace(self.origin, **change))
        if setting.field == "excluded":
            change["excluded"] |= self.excluded
        return replace(self, **change)

    def command(self, ascii_only: bool = False) -> str:
        """The shell command that repeats this."""
        # A leading '-' would be taken for an option.
        words = ["regtui", re.sub("^-(?=.)", "./-", self.origin.location)]
        if self.formula:
            words.append(re.sub("^-", " -", self.formula))
        words += _options(self, State(self.origin), STATE)
        words += _options(self.origin, Origin(self.origin.location), READER)
        return " ".join(_quoted(word, ascii_only) for word in words)


def _options(given: object, defaults: object, settings: tuple[Setting, ...]) -> list[str]:
    words = []
    for setting in settings:
        value, name = getattr(given, setting.field), f"--{setting.option}"
        if value != getattr(defaults, setting.field):
            for text in setting.write(value):
                words += [f"{name}={text}"] if text.startswith("-") else [name, text]
    return words


def _quoted(word: str, ascii_only: bool) -> str:
    """What a terminal cannot safely show is spelt in bytes, in the $'…' form of bash, zsh and ksh."""
    if word.isprintable() and (word.isascii() or not ascii_only):
        return shlex.quote(word)
    data = word.encode("utf-8", "surrogateescape")
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"'\\!" else f"\\x{b:02x}" for b in data) + "'"
