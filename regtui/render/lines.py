"""Styled lines measured in terminal cells. This loads before the first paint, so it imports little."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rich.cells import cell_len, chop_cells, set_cell_size

from regtui.render.spelling import printable as printable
from regtui.render.spelling import spell_out
from regtui.render.spelling import to_ascii as to_ascii

if TYPE_CHECKING:
    from rich.style import Style


class Span(NamedTuple):
    text: str
    style: str = ""


Line: TypeAlias = list[Span]

# Only the terminal's own colours, on its own background: these read on light and dark alike.
STYLES = {
    "plain": "",
    "heading": "bold",
    "header": "bold",
    "quiet": "dim",
    "rule": "dim",
    "note": "cyan",
    "warning": "bold magenta",
    "error": "bold red",
    "good": "green",
    "accent": "cyan",
    "key": "bold cyan",
    "code": "",
    "equation": "bold",
    "cursor": "reverse",
    "marked": "bold reverse",
}

# A word with the spaces after it; and, for a word too long for a line, the places where a name can break.
_WORD = re.compile(" *[^ ]+ *")
_PART = re.compile("[^:]+:*|:+")
_SYLLABLE = re.compile("[^_(]+[_(]*|[_(]+")


class Viewport(NamedTuple):
    """The room on offer, where `height` is that of one picture, and whether only ASCII will do."""

    width: int = 80
    height: int = 20
    ascii: bool = False
    braille: bool = True  # False where the font lacks it, as on the Linux console
    colour: bool = True
    shade: str = ""  # a colour slightly off the background, such as "color(236)", if that is known

    def spell(self, text: str) -> str:
        """Any text, ready to be measured and laid out."""
        return spell_out(printable(text)) if self.ascii else printable(text)

    def finish(self, line: Line) -> Line:
        """A line already laid out, in the characters this terminal has."""
        return [Span(to_ascii(text), style) for text, style in line] if self.ascii else line


def has_braille() -> bool:
    """Whether this kind of terminal has a font with braille patterns."""
    return os.environ.get("TERM") not in ("linux", "vt100", "vt102", "vt220", "dumb")


def ascii_locale() -> bool:
    """Whether the locale is not UTF-8. Asked of the environment, as Python swaps C for C.UTF-8."""
    swapped = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8")
    variables = ("LC_ALL", "LANG") if swapped else ("LC_ALL", "LC_CTYPE", "LANG")
    names = map(os.environ.get, variables)
    return os.name == "posix" and "utf" not in next(filter(None, names), "").lower()


def shade_of(colours: str) -> str:
    """A colour just off the background, where the terminal says which that is, as in COLORFGBG=15;0."""
    background = colours.rpartition(";")[2]
    if not background.isdecimal():
        return ""
    return "color(255)" if int(background) in (7, 15) else "color(235)"


def line_width(line: Line) -> int:
    return sum(cell_len(span.text) for span in line)


def pad(text: str, width: int, align: str = "<") -> str:
    """At least `width` cells, aligned by `<`, `^` or `>`."""
    spare = max(0, width - cell_len(text))
    before = {"<": 0, "^": spare // 2, ">": spare}[align]
    return " " * before + text + " " * (spare - before)


def shorten(text: str, width: int, middle: bool = False) -> str:
    """At most `width` cells, with … for what is cut from the end or the middle."""
    text = printable(text)
    if cell_len(text) <= width:
        return text
    if width <= 0:
        return ""
    tail = _cut(text, cell_len(text) - width // 2, width // 2).lstrip() if middle else ""
    return set_cell_size(text, width - 1 - cell_len(tail)).rstrip() + "…" + tail


def crop(line: Line, start: int, width: int) -> Line:
    """The cells from `start`, `width` at most. Half of a wide character becomes a space."""
    kept, position = [], 0
    for text, style in line:
        size = cell_len(text)
        first, last = max(0, start - position), min(size, start + width - position)
        if first < last:
            kept.append(Span(text if last - first == size else _cut(text, first, last - first), style))
        position += size
    return kept


def fit_line(line: Line, width: int) -> Line:
    """Exactly `width` cells."""
    spare = width - line_width(line)
    return crop(line, 0, width) if spare < 0 else [*line, Span(" " * spare)] if spare else line


def fold(line: Line, width: int) -> list[Line]:
    """A line cut into as many as it takes, losing nothing but trailing spaces."""
    if line_width(line) <= width:
        return [line]
    length = cell_len("".join(span.text for span in line).rstrip())
    return [crop(line, start, width) for start in range(0, length, max(1, width))] or [[]]


def wrap(text: str, width: int, indent: int = 0) -> list[str]:
    """Lines of at most `width` cells, the later ones indented."""
    text = printable(text)
    if cell_len(text) <= width:
        return [text]
    if width < 2:
        return [shorten(char, width) for char in text]
    indent = min(indent, width - 2)
    room = width - indent
    lines = [""]
    for word in _words(text, room):
        for piece in _pieces(word, room, width):
            if cell_len(lines[-1] + piece.rstrip()) > width:
                hang = min(indent, width - cell_len(piece.strip()))
                lines.append(" " * hang if any(map(str.strip, lines)) else "")
            lines[-1] += piece if lines == [""] or lines[-1].strip() else piece.lstrip()
    return [line.rstrip() for line in lines if line.strip()] or [""]


def _words(text: str, room: int) -> Iterator[str]:
    """What stands between wide gaps, such as a name and its figure, counts as one word if it fits."""
    for phrase in re.findall(".+?(?:  +|$)", text):
        yield from [phrase] if cell_len(phrase.rstrip()) <= room else _WORD.findall(phrase)


def _pieces(word: str, room: int, width: int) -> Iterator[str]:
    """A long word breaks after a colon if it can, else after an underscore or a bracket, else anywhere."""
    for part in _PART.findall(word) if cell_len(word.rstrip()) > room else [word]:
        for bit in _SYLLABLE.findall(part) if cell_len(part.rstrip()) > width else [part]:
            yield from chop_cells(bit, room) if cell_len(bit.rstrip()) > width else [bit]


def paragraph(text: str, viewport: Viewport, meaning: str = "plain") -> list[Line]:
    """Text wrapped to the width, in one of `STYLES`; no lines for no text."""
    return (
        [[Span(row, STYLES[meaning])] for row in wrap(viewport.spell(text), viewport.width)] if text else []
    )


def beside(columns: Sequence[Sequence[Line]], widths: Sequence[int], gap: int | str | Span = 2) -> list[Line]:
    """Columns of lines side by side, parted by so many spaces or by a divider."""
    divider = gap if isinstance(gap, Span) else Span(gap if isinstance(gap, str) else " " * gap)
    joined = []
    for parts in zip_longest(*columns):
        line: Line = []
        for part, width in zip(parts, widths, strict=True):
            line += [*fit_line(part or [], width), divider]
        joined.append(line[:-1])
    return joined


def to_string(lines: Iterable[Line], colour: bool = False) -> str:
    """The lines joined by newlines, with none at the end and no trailing spaces."""
    if colour:
        return "\n".join(map(_coloured, lines))
    return "\n".join("".join([span.text for span in line]).rstrip(" ") for line in lines)


def _coloured(line: Line) -> str:
    parts: list[str] = []
    for text, style in reversed(line):
        # Spaces at the end of a line show only if they have a background, as reversed ones do.
        shown = text if parts or {"on", "reverse"} & set(style.split()) else text.rstrip(" ")
        if shown:
            parts.append(_style(style).render(shown) if style else shown)
    return "".join(reversed(parts))


@cache
def _style(name: str) -> "Style":
    from rich.style import Style

    return Style.parse(name)


def _cut(text: str, start: int, width: int) -> str:
    if text.isascii():
        return text[start : start + width]
    kept, position = [], 0
    for char in text:
        size = cell_len(char)
        inside = min(position + size, start + width) - max(position, start)
        if size == 0 and start < position <= start + width:
            kept.append(char)
        elif inside > 0:
            kept.append(char if inside == size else " ")
        position += size
    return "".join(kept)
