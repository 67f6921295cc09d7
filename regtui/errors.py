"""The one error that users are meant to see."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Remedy(NamedTuple):
    """A way out that the app can offer in a menu: an option of the command line, and the value to give it.

    `Remedy("Treat -999 as missing", "na", "-999")` stands for `--na -999`. `State.with_option` applies one.
    """

    label: str
    option: str
    value: str


class UserError(Exception):
    """Something the user can put right: what is wrong, where in which text, and what to try."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        *,
        text: str = "",
        span: tuple[int, int] | None = None,
        remedies: Iterable[Remedy] = (),
    ):
        super().__init__(message)
        self.message, self.hint, self.text, self.span = message, hint, text, span
        self.remedies = tuple(remedies)

    @staticmethod
    def of(fault: Exception) -> "UserError":
        """Any fault, in words fit to show. A traceback could spill the user's data."""
        if isinstance(fault, UserError):
            return fault
        if is_out_of_memory(fault):
            return out_of_memory("this")
        if isinstance(fault, OSError):
            return UserError(f"{fault.filename or 'The output'}: {fault.strerror or fault}.")
        return UserError(
            f"regtui has a bug here ({type(fault).__name__}: {fault}).", "REGTUI_DEBUG=1 shows where."
        )

    def at(self, text: str, span: tuple[int, int]) -> "UserError":
        """The same error pointing into `text`, unless it already points somewhere."""
        if self.span:
            return self
        return UserError(self.message, self.hint, text=text, span=span, remedies=self.remedies)

    def pointer(self, width: int = 76) -> list[str]:
        """The text around the fault, and a line of carets under it."""
        if self.span is None:
            return []
        from rich.cells import cell_len

        start, end = self.span
        first = max(0, min(start - width // 2, len(self.text) - width))
        shown = " ".join(self.text[first : first + width].split("\n"))
        indent, length = cell_len(shown[: start - first]), cell_len(shown[start - first : end - first])
        return [f"  {shown}", "  " + " " * indent + "^" * max(1, length)]

    def __str__(self) -> str:
        if self.span is None:
            return f"{self.message} {self.hint}".strip()
        return "\n".join([self.message, *self.pointer(), self.hint]).strip()


def is_out_of_memory(fault: BaseException) -> bool:
    """Under a limit, a new thread or a library that is loaded late may be what finds no room."""
    signs = "bad_alloc|alloc.* failed|cannot allocate|out of memory|failed to map"
    signs += "|(start new|launch worker) thread"
    return isinstance(fault, MemoryError) or bool(re.search(signs, str(fault), re.IGNORECASE))


def out_of_memory(name: str) -> UserError:
    return UserError(
        f"Memory ran out while working on {name}.",
        "Give --memory 0 to keep no rows in memory, or raise this process's limit (see ulimit -a).",
    )


def listing(names: Iterable[str], most: int = 12) -> str:
    """'a, b, c and 4 more'."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def suggestion(name: str, known: Iterable[str], plural: str) -> str:
    """A hint for a misspelt name: the nearest known one, or else a list headed by `plural`."""
    from difflib import get_close_matches

    every = list(dict.fromkeys(known))
    folded = {candidate.casefold(): candidate for candidate in reversed(every)}
    close = get_close_matches(name.casefold(), folded, n=1)
    return f"Did you mean '{folded[close[0]]}'?" if close else f"{plural}: {listing(every)}."
