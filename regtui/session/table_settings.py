"""How a table of models is to look. The command line, Python, the app and saved analyses all share this."""

from dataclasses import dataclass

BELOW = ("se", "ci", "t", "p")


@dataclass(frozen=True)
class TableSettings:
    title: str = ""
    keep: tuple[str, ...] = ()  # terms or patterns, in the order to show them; none means all
    drop: tuple[str, ...] = ()
    rename: tuple[tuple[str, str], ...] = ()  # (term, what to call it)
    digits: int | None = None  # decimal places; None suits them to the numbers
    stars: tuple[float, ...] | None = None  # the p-values that earn a star; None for the usual ones
    stats: tuple[str, ...] | None = None  # the rows under the rule; None for the usual ones
    below: str = "se"  # what stands under each estimate
    common_rows: bool = False  # refit every model on the rows that all of them use
