"""One remark about a fit."""

from dataclasses import dataclass

from regtui.errors import Remedy


@dataclass(frozen=True)
class Note:
    """`text` says what was seen, and `advice` what to do about it. The app offers `remedies` as a menu."""

    kind: str
    text: str
    advice: str = ""
    warning: bool = False
    row: int | None = None  # the position in the data, from 0, of the row that it is about
    variable: str = ""  # the column that it is about
    remedies: tuple[Remedy, ...] = ()
