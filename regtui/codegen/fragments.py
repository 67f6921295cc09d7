"""A piece of code that knows how tightly it holds together, so that brackets go only where needed."""

from enum import IntEnum
from typing import NamedTuple

Binding = IntEnum("Binding", "LOOSE OR AND NOT COMPARISON SUM PRODUCT SPECIAL RANGE SIGN POWER ATOM")


class Code(NamedTuple):
    text: str
    binding: int = Binding.ATOM

    def __str__(self) -> str:
        return self.text

    def within(self, binding: int = Binding.ATOM) -> str:
        """In brackets, unless it holds together at least this tightly."""
        return self.text if self.binding >= binding else f"({self.text})"


def infix(left: Code, symbol: str, right: Code, binding: int) -> Code:
    return Code(f"{left.within(binding)} {symbol} {right.within(binding + 1)}", binding)
