"""Where data comes from. Light enough to import before the first paint."""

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
