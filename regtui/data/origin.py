"""Where data comes from. Light enough to import before the first paint."""

import glob
import os
from collections.abc import Callable
from dataclasses import dataclass

from regtui.data.datasets import DATASETS

STDIN = "-"
FRAME = "<DataFrame>"
SIMULATION = "sim:"
TALLY = "tally:"


@dataclass(frozen=True)
class Origin:
    """A path, a bundled dataset's name, STDIN or FRAME, with the user's overrides for reading it."""

    location: str
    sep: str = ""
    decimal: str = ""
    encoding: str = ""
    sheet: str = ""
    na: tuple[str, ...] = ()  # more values that mean missing; ("none",) says that a suspected code is real
    skip: int | None = None  # lines above the header; None finds them
    max_rows: int | None = None
    table: str = ""  # of a database
    query: str = ""
    stack: tuple[str, ...] = ()  # columns to turn into `name` and `value`


def is_path(location: str) -> bool:
    """Whether this names files on disk. A file comes before a bundled dataset of the same name."""
    if location in ("", STDIN, FRAME) or location.startswith((SIMULATION, TALLY)):
        return False
    return location not in DATASETS or os.path.isfile(location)


def is_pattern(location: str) -> bool:
    """Whether this is a glob, and not the name of a file that has such characters in it."""
    return any(mark in location for mark in "*?[") and not os.path.exists(os.path.expanduser(location))


def relocated(location: str, move: Callable[[str], str]) -> str:
    """The location with `move` applied to the path in it, if it has one."""
    if location.startswith(TALLY):
        return TALLY + relocated(location.removeprefix(TALLY), move)
    return move(os.path.expanduser(location)) if is_path(location) else location


def within(folder: str, path: str) -> str:
    """`path`, or a glob, taken from `folder` rather than from the current one."""
    joined = os.path.normpath(os.path.join(folder, path))
    if is_pattern(joined):
        return os.path.normpath(os.path.join(glob.escape(folder), path))
    return joined


def anywhere(location: str) -> str:
    """A name that means the same from any folder."""
    return relocated(location, lambda path: within(os.getcwd(), path))
