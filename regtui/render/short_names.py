"""Long names that stand together, shortened so that each can still be told from the others.

A survey's questions often start and end alike, so a cut at the end or in the middle leaves them the same.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import TypeVar

from rich.cells import cell_len

from regtui.render.lines import shorten

Named = TypeVar("Named")

NARROWEST = 6  # cells, for a name in two pieces
NEAR = 100  # names, at least, on each side

# The place before a word: after a space or a sign, or where a capital follows a small letter.
_WORD_START = re.compile(r"(?<=[\W_])(?=[^\W_])|(?<=[a-z])(?=[A-Z])")


def short_names(names: Iterable[str], width: int, middle: bool = True) -> list[str]:
    """At most `width` cells each, cut in the `middle` or at the end unless that hides how they differ."""
    every = tuple(names)
    short = _told_apart(every, width, middle)
    return [short[name] for name in every]


def short_name(name: str, among: Iterable[str], width: int) -> str:
    if cell_len(name) > width and (short := _told_apart(tuple(among), width, True).get(name)):
        return short
    return shorten(name, width, middle=True)


def near(names: Sequence[Named], place: int) -> Sequence[Named]:
    """Those to tell a name from, in a list of any length. They change seldom as the place moves."""
    first = place - place % NEAR
    return names[max(0, first - NEAR) : first + 2 * NEAR]


@lru_cache(maxsize=64)  # a screen asks again for every row, and after every key
def _told_apart(names: tuple[str, ...], width: int, middle: bool) -> dict[str, str]:
    short = {name: shorten(name, width, middle) for name in names}
    tail = width // 2 if middle else 0
    by_start = defaultdict(list)
    for name in short:
        if cell_len(name) > width >= NARROWEST:
            by_start[shorten(name, width - tail)].append(name)
    for alike in by_start.values():
        shared = _shared(alike)
        # A name that the others only add to, as interactions do to a term, keeps its plain cut.
        longer = [name for name in alike if name != shared]
        shared = _shared(longer) if len(longer) > 1 else shared
        if any(cell_len(name) - cell_len(shared) > tail for name in longer):  # the cut hides where they part
            short |= _from_where_they_part(longer, len(shared), width)
    return short


def _shared(names: list[str]) -> str:
    return commonprefix(names)  # noqa: RUF071 (they are not paths)


def _from_where_they_part(names: list[str], shared: int, width: int) -> dict[str, str]:
    """A little of the start, and then from the first word in which they differ."""
    room = width - width // 3
    words = [found.start() for found in _WORD_START.finditer(names[0], 0, shared + 1)]
    start = words[-1] if words and cell_len(names[0][words[-1] : shared]) < room - 3 else shared
    ends = short_names((name[start:] for name in names), room, middle=False)
    return {
        name: shorten(name[:start], width - cell_len(end)) + end
        for name, end in zip(names, ends, strict=True)
    }
