"""All that decides a model, and nothing else. Undo, pins, resume and lessons are lists of States."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Self

from regtui.data.origin import Origin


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
    label: str = ""  # the model's heading in a table of several

    def toggle_row(self, row: int, stamp: str) -> Self:
        """Leave a row out of the fit, or put it back."""
        excluded = self.excluded ^ {row}
        return replace(self, excluded=excluded, stamp=stamp if excluded else "")

    @property
    def model(self) -> Self:
        """Without the choices that change only what is shown."""
        return replace(self, by="", contrast="", label="")

    def command(self, ascii_only: bool = False) -> str:
        """The shell command that repeats this."""
        origin = self.origin
        options = {
            "where": self.where,
            "weights": self.weights,
            "se": "" if self.se == "classical" else self.se,
            "level": "" if self.level == State.level else str(self.level),
            "drop-rows": ",".join(map(str, sorted(self.excluded))),
            "by": self.by,
            **{name: getattr(origin, name) for name in ("sep", "decimal", "encoding", "sheet")},
        }
        # A leading '-' would be taken for an option.
        words = [
            "regtui",
            re.sub("^-(?=.)", "./-", origin.location),
            *[re.sub("^-", " -", self.formula)] * bool(self.formula),
        ]
        for name, value in options.items():
            if value:
                words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
        return " ".join(_quoted(word, ascii_only) for word in words)


def _quoted(word: str, ascii_only: bool) -> str:
    """What a terminal cannot safely show is spelt in bytes, in the $'…' form of bash, zsh and ksh."""
    if word.isprintable() and (word.isascii() or not ascii_only):
        return shlex.quote(word)
    data = word.encode("utf-8", "surrogateescape")
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"'\\!" else f"\\x{b:02x}" for b in data) + "'"
