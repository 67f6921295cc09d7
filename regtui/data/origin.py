"""Where data comes from. Light enough to import before the first paint."""

import os
from dataclasses import dataclass

STDIN = "-"
FRAME = "<DataFrame>"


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


def anywhere(location: str) -> str:
    """A name that means the same from any folder."""
    path = os.path.expanduser(location)
    return os.path.abspath(path) if location != STDIN and os.path.isfile(path) else location
