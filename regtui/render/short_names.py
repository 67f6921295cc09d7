"""Long names that stand together, shortened so that each can still be told from the others.

A survey's questions often start and end alike, so a cut at the end or in the middle leaves them the same.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import TypeVar

from rich.cells import cell_len

from regtui.render.lines import shorten

Named = TypeVar("Named")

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


@lru_cache(maxsize=32)  # a screen asks again for every row, and after every key
def _told_apart(names: tuple[str, ...], width: int, middle: bool) -> dict[str, str]:
    short = {name: shorten(name, width, middle) for name in names}
    tail = width // 2 if middle else 0
    too_long = [name for name in short if cell_len(name) > width]
    for alike in _groups(too_long, lambda name: shorten(name, width - tail)):
        shared = cell_len(_shared(alike))
        if any(cell_len(name) - shared > tail for name in alike):  # the cut hides where they part
            short |= _from_where_they_part(alike, width)
    return short


def _from_where_they_part(names: list[str], width: int) -> dict[str, str]:
    """A little of the start that they share, and then the first word in which they differ."""
    shared = len(_shared(names))
    room = width - width // 3
    short = {}
    for name in names:
        words = [found.start() for found in _WORD_START.finditer(name, 0, shared + 1)]
        start = words[-1] if words and cell_len(name[words[-1] : shared]) < room - 3 else shared
        end = shorten(name[start:], room)
        head = width - cell_len(end)
        short[name] = shorten(name, head) + end if cell_len(name[:start]) >= head else shorten(name, width)
    for alike in _groups(names, short.__getitem__):
        if len(_shared(alike)) > shared:
            short |= _from_where_they_part(alike, width)
    return short


def _shared(names: list[str]) -> str:
    return commonprefix(names)  # noqa: RUF071 (they are not paths)


def _groups(names: Iterable[str], shown: Callable[[str], str]) -> list[list[str]]:
    """Of two or more names that are shown alike."""
    groups = defaultdict(list)
    for name in names:
        groups[shown(name)].append(name)
    return [group for group in groups.values() if len(group) > 1]
