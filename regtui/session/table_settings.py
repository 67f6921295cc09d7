"""How a table of models is to look. The command line, Python, the app and saved analyses all share this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

BELOW = {"se": "Standard errors", "ci": "confidence intervals", "t": "t statistics", "p": "p-values"}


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
    # Rows picked on screen, by their keys. Unlike a typed pattern, a key that no model has is passed over.
    hidden: tuple[str, ...] = ()
    order: tuple[str, ...] = ()  # other rows follow these
    names: tuple[tuple[str, str], ...] = ()  # (key, what to call it)

    def hiding(self, key: str) -> Self:
        return replace(self, hidden=(*self.hidden, key))

    def naming(self, key: str, name: str) -> Self:
        """An empty name gives the row its own back."""
        names = dict(self.names) | {key: name}
        return replace(self, names=tuple(pair for pair in names.items() if pair[1]))

    def moving(self, key: str, step: int, shown: Sequence[str]) -> Self:
        """Move a row down by `step`, or up, among the keys now `shown`."""
        order = [other for other in shown if other != key]
        order.insert(max(0, shown.index(key) + step), key)
        return replace(self, order=tuple(order))

    def with_every_row(self) -> Self:
        return replace(self, keep=(), drop=(), hidden=())
