"""The cells of a table of models, as journals print them. Every format starts from these."""

import math
from typing import NamedTuple

from regtui.figures import figure, scientific, star_legend, stars
from regtui.render.cells import JOURNAL_DECIMALS, LARGEST_FIXED, MOST_DECIMALS, decimals_for, extent, on_point
from regtui.views.blocks import ALIASED, Entry, Journal, JournalRow, Statistic

WHOLE_FROM = 10_000  # an estimate this large, with an error in the thousands, is written without decimals


class Parts(NamedTuple):
    """Rows of a name and one cell a model. Numbers are padded so that their points align."""

    head: list[list[str]]
    body: list[list[str]]  # estimates, and what stands below them, by turns
    foot: list[list[str]]
    notes: list[str]


def journal_parts(journal: Journal, narrow: bool = False) -> Parts:
    """If `narrow`, a long figure such as N leaves the line of points rather than widen its column."""
    body = []
    for row in journal.coefficients:
        estimates, below = zip(*coefficient_cells(journal, row), strict=True)
        body += [[row.name, *estimates], ["", *below]]
    foot = [[row.name, *figure_cells(journal, row)] for row in (*journal.effects, *journal.figures)]
    for column in range(1, len(journal.labels) + 1):
        numbers = [row for row in (*body, *foot) if _is_number(row[column])]
        leaders = [row for row in body if _is_number(row[column])] if narrow else numbers
        left, right = extent(row[column] for row in leaders)
        left = max([left, *(len(row[column]) - right for row in numbers)])
        for cells in numbers:
            cells[column] = on_point(cells[column], left, right)
    return Parts(journal_head(journal), body, foot, journal_notes(journal))


def journal_head(journal: Journal) -> list[list[str]]:
    if len(set(journal.responses)) == 1:
        return [[f"Response: {journal.responses[0]}", *journal.labels]]
    return [["", *journal.labels], ["Response", *journal.responses]]


def journal_notes(journal: Journal) -> list[str]:
    legend = star_legend(journal.stars)
    return [legend, *journal.footer] if legend else list(journal.footer)


def coefficient_cells(journal: Journal, row: JournalRow) -> list[tuple[str, str]]:
    """For each model, the estimate with its stars, and what stands below it."""
    decimals = _row_decimals(row) if journal.digits is None else journal.digits
    fixed = JOURNAL_DECIMALS if journal.digits is None else journal.digits

    def number(value: float) -> str:
        if not math.isfinite(value):
            return figure(value)
        if journal.digits is None and value and (decimals > MOST_DECIMALS or abs(value) >= LARGEST_FIXED):
            return scientific(value, 3)
        return f"{value:z.{min(decimals, fixed) if value == 0 else decimals}f}"

    def below(entry: Entry) -> str:
        if math.isnan(entry.error):
            return "(NA)"
        if journal.below == "ci":
            return f"[{number(entry.low)}, {number(entry.high)}]"
        if journal.below == "t":
            return f"({entry.statistic:z.{2 if journal.digits is None else fixed}f})"
        if journal.below == "p":
            least = 10.0 ** -max(1, fixed)
            return f"({'<' if entry.p_value < least else ''}{max(entry.p_value, least):.{max(1, fixed)}f})"
        return f"({number(entry.error)})"

    cells = []
    for entry in row.cells:
        if not isinstance(entry, Entry):
            cells.append(("", ""))
        elif math.isnan(entry.estimate):
            cells.append((ALIASED, ""))
        else:
            cells.append((number(entry.estimate) + stars(entry.p_value, journal.stars), below(entry)))
    return cells


def figure_cells(journal: Journal, row: JournalRow) -> list[str]:
    """A row under the rule."""

    def text(cell: Entry | Statistic | str | None) -> str:
        if not isinstance(cell, Statistic):
            return cell if isinstance(cell, str) else ""
        if cell.decimals == 0:
            return f"{cell.value:,.0f}"
        decimals = cell.decimals if journal.digits is None else journal.digits
        number = figure(cell.value) if decimals is None else f"{cell.value:z.{decimals}f}"
        return number + stars(cell.p_value, journal.stars)

    return [text(cell) for cell in row.cells]


def _row_decimals(row: JournalRow) -> int:
    """The usual three, or more if it takes more to give every standard error in the row two digits."""
    entries = [cell for cell in row.cells if isinstance(cell, Entry) and math.isfinite(cell.estimate)]
    # A perfect fit has errors that are only rounding.
    sizes = [each.error if each.error > 1e-8 * abs(each.estimate) else abs(each.estimate) for each in entries]
    smallest = min((size for size in sizes if 0 < size < math.inf), default=1)
    if smallest >= 1000 and any(abs(each.estimate) >= WHOLE_FROM for each in entries):
        return 0
    return max(JOURNAL_DECIMALS, decimals_for(smallest, 2))


def _is_number(cell: str) -> bool:
    return cell.lstrip("(<-")[:1].isdigit()
