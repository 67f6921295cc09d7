"""The error for a cell that does not hold what its column does, and the ways out of it."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Categories, Mask
from regtui.data.strings import picked
from regtui.data.suspects import MANY_VALUES, in_formula, quoted
from regtui.data.text.census import has_digit, is_qualified, is_wrapped
from regtui.data.text.dates import DateStyle
from regtui.data.text.numbers import NumberStyle, figure_of
from regtui.errors import Remedy, UserError
from regtui.figures import count

LONGEST_SHOWN = 60  # characters of a cell
MOST_SHOWN = 4  # distinct cells in a hint

Place = Callable[[int], str]  # where a row is, for a message: "on line 17"


@dataclass(frozen=True, eq=False)
class Complaint:
    """About some rows of one column. Called with the position of a stray cell, it gives the error."""

    name: str
    holds: str  # number, date, logical or duration
    style: NumberStyle | DateStyle | None
    strays: int  # in the whole column
    patterned: bool  # many strays hold digits, so they are data in another form
    written: Categories
    doubts: Mask
    unsure: Mask  # the doubtful rows that could mean two things
    place: Place
    rows_above: int | None  # these rows, as --max-rows counts them

    def __call__(self, position: int) -> UserError:
        cell = self.written.text(position)
        shown = cell if len(cell) <= LONGEST_SHOWN else f"{cell[: LONGEST_SHOWN - 3]}..."
        found = f"has '{shown}' {self.place(position)}"
        if self.style and self.unsure[position]:
            remedies = []
            if "--decimal ." in self.style.hint:
                remedies.append(Remedy("The decimal mark is a point", "decimal", "."))
                remedies.append(Remedy("The decimal mark is a comma", "decimal", ","))
            return UserError(
                f"Column '{self.name}' {found}, which {self.style.dilemma}.",
                self.style.hint.replace("{name}", in_formula(self.name)),
                remedies=remedies,
            )
        others = f" (and {count(self.strays - 1, 'more cell')} like it)" if self.strays > 1 else ""
        held = "lengths of time" if self.holds == "duration" else f"{self.holds}s"
        hint, may_be_missing = self._way_out(cell, position)
        remedies = [Remedy(f"Treat '{cell}' as missing", "na", cell)] if may_be_missing else []
        return UserError(f"Column '{self.name}' holds {held}, but {found}{others}.", hint, remedies=remedies)

    def _way_out(self, cell: str, position: int) -> tuple[str, bool]:
        """And whether the cell could be missing. Losing cells that hold data would bias the fit."""
        column = in_formula(self.name)
        option = f"--na={shlex.quote(cell)}" if cell[0] == "-" else f"--na {shlex.quote(cell)}"
        if isinstance(self.style, NumberStyle):
            figure = figure_of(cell)
            flagged = is_qualified(cell) and not any(self.style.units)
            if figure and not flagged:
                return "It is in another unit than the rest. Write them all in one.", False
            if is_wrapped(cell):
                return f"Leave only the number in each cell, or write factor({column}) for categories.", False
            if _is_limit(cell):
                return (
                    "Such cells are measurements beyond a limit, and leaving them out would bias the fit. "
                    f"Give each a value, as in {self._with_values()}, "
                    f"or {option} if they really are missing.",
                    True,
                )
            if is_qualified(cell) and cell.lower().endswith(("k", "m", "b", "bn")):
                return (
                    "If that means thousands, millions or the like, write the numbers in full. "
                    "If it is a flag, remove the flags, or move them to their own column.",
                    False,
                )
            if is_qualified(cell):
                return (
                    "These are values with a flag. Remove the flags, or move them to their own column.",
                    False,
                )
        if has_digit(cell) and (self.patterned or self.strays > MANY_VALUES):
            above = "N" if self.rows_above is None else self.rows_above + position
            cut = f" If another kind of row starts there, --max-rows {above} reads only the rows above it."
            return f"Write these cells like the others.{cut if above else ''}", False
        # as.numeric would also lose the other strays, which may hold data.
        if self.holds == "number" and not any(
            has_digit(text) or is_qualified(text) for text in self._texts()
        ):
            option = f"as.numeric({column}) or {option}"
        return (
            f"Use {option} to treat such cells as missing, factor({column}) for categories, "
            f"or the filter {column} != {quoted(cell)}.",
            True,
        )

    def _texts(self) -> list[str]:
        """The distinct strays, or the first hundred."""
        codes = np.unique(self.written.codes[self.doubts])
        return picked(self.written.levels, codes[codes >= 0][:100])

    def _with_values(self) -> str:
        """A formula that leaves out none of the cells beyond a limit."""
        column, limits = in_formula(self.name), list(filter(_is_limit, self._texts()))
        if len(limits) == 1:
            return f"ifelse({column} == {quoted(limits[0])}, VALUE, as.numeric({column}))"
        cases = [f"{column} == {quoted(limit)} ~ VALUE" for limit in limits[:MOST_SHOWN]]
        if len(limits) > MOST_SHOWN:
            cases.append("...")
        return f"case_when({', '.join(cases)}, TRUE ~ as.numeric({column}))"


def _is_limit(cell: str) -> bool:
    """<0.5 or ND, as opposed to a number with a flag."""
    return is_qualified(cell) and not (cell[0].isdigit() or cell[0] in "-.")
