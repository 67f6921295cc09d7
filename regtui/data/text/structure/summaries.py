"""Rows that sum up others: totals, subtotals, and the mean, SD or count under a table.

A row is known by its label and its arithmetic together. The plainer the label, the less arithmetic it takes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.data.text.structure.body import Body
from regtui.data.text.structure.labels import (
    MEAN_NAME,
    PLAIN_NAME,
    SUBTOTAL_NAME,
    Oddity,
    name_of,
    oddity,
    statistic_of,
    words_of,
)
from regtui.data.text.structure.records import TextLine
from regtui.data.text.structure.sums import PrintedRow, Sums

ROWS_ABOVE = 5  # that arithmetic alone needs
TAIL = 12  # rows at the end, among which a table's own summaries stand
LAST = 3  # rows, by which a table is suspected of ending in summaries
MOST_SORTED = 100_000  # rows, up to which a median under them is known by its arithmetic
PATIENCE = 100  # named rows that prove to be data, after which the name is taken for a level
WINDOW = 512  # rows searched at once for the next subtotal


@dataclass(frozen=True)
class NumberRows:
    """Consecutive rows of a table."""

    numbers: Matrix  # of the `numeric_fields`; NaN where a cell holds none
    named: Sequence[int]  # the rows that may have a summary's name in them
    line: Callable[[int], TextLine]
    below: int  # the rows of the table that follow these


class SummaryRow(NamedTuple):
    block: int  # which of the NumberRows it is in
    row: int  # its place there
    line: TextLine


class _Heading(NamedTuple):
    """A row with a summary's name that the rows above do not bear out. Those below it might."""

    summary: SummaryRow
    above: Sums
    including: Sums


def numeric_fields(body: Body) -> list[int]:
    return [field for field, kind in body.kinds.items() if kind == "number"]


def may_end_in_summary(head: Sequence[TextLine], tail: Sequence[TextLine], body: Body, decimal: str) -> bool:
    """Spares a long table the pass over all its columns. One that has subtotals ends in one, too."""
    if any(
        statistic_of(line, body) or name_of(line) for line in (*head[:1], *tail[-LAST:]) if oddity(line, body)
    ):
        return True
    fields, labels = numeric_fields(body), [words_of(line) for line in tail]
    suspects = [line for line in tail[-LAST:] if oddity(line, body)]
    if not suspects or len(fields) < 2:
        return False
    # In a sorted table the last labels are unlike the first too, but they repeat.
    if any(
        oddity(line, body) == Oddity.UNLIKE and labels.count(words_of(line)) == 1 for line in suspects[-1:]
    ):
        return True
    first_rows = [PrintedRow.of(line, fields, decimal).values for line in head[:-TAIL] or head[:1]]
    sample = np.ma.masked_invalid(first_rows)
    for line in suspects:
        values = np.ma.masked_invalid(PrintedRow.of(line, fields, decimal).values)
        # A subtotal among the first rows would raise the maximum, but hardly the mean.
        large = abs(values) > np.minimum(abs(sample).max(axis=0), 3 * abs(sample).mean(axis=0))
        central = abs(values - sample.mean(axis=0)) <= sample.std(axis=0) / 2
        if (large | central).filled(True).all() and (large.sum() or oddity(line, body) == Oddity.UNLIKE):
            return True
    return False


def ends_apart(head: Sequence[TextLine], tail: Sequence[TextLine], body: Body, decimal: str) -> bool:
    """Numbers alone have no label to show a summary by, so a gap or a far value must raise the doubt."""
    fields, last = numeric_fields(body), tail[-LAST:]
    if len(fields) < 2 or body.labels or len(fields) < len(body.kinds):
        return False
    if any(line.after_gap for line in last):
        return True
    others = [line for line in (*head[:LAST], *tail[-3 * LAST : -LAST]) if line.written != last[-1].written]
    usual, ending = (
        [PrintedRow.of(line, fields, decimal).values for line in some] for some in (others, last)
    )
    if not usual:
        return False
    low, high = np.fmin.reduce(usual), np.fmax.reduce(usual)
    with np.errstate(all="ignore"):
        return bool(((ending < 2 * low - high) | (ending > 2 * high - low)).any())


def find_summaries(
    table: Callable[[], Iterator[NumberRows]], tail: Sequence[TextLine], body: Body, decimal: str, apart: bool
) -> list[SummaryRow]:
    """In order. `table` gives the rows afresh for each pass, and `tail` are the last of them."""
    search = _Search(body, tail, decimal, apart, {})
    with np.errstate(all="ignore"):
        search.run(table())
        # A name that repeats is a summary's in every row or in none: `Average` is also a rating.
        verdicts = {
            name: search.agreed[name] > rows for name, rows in search.disagreed.items() if search.agreed[name]
        }
        if verdicts:
            search = _Search(body, tail, decimal, apart, verdicts)
            search.run(table())
    return sorted(search.found, key=lambda found: (found.block, found.row))


@dataclass
class _Search:
    """One pass down the table, with the running sums of the rows that are data."""

    body: Body
    tail: Sequence[TextLine]
    decimal: str
    apart: bool  # see ends_apart
    verdicts: dict[str, bool]
    found: list[SummaryRow] = field(default_factory=list)
    headings: list[_Heading] = field(default_factory=list)
    agreed: Counter[str] = field(default_factory=Counter)
    disagreed: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.fields = numeric_fields(self.body)
        self.centre = np.zeros(len(self.fields))
        self.sums = Sums.of(np.empty((0, len(self.fields))), self.centre)
        self.starts = [self.sums]  # the running sums at the top, and at each summary so far
        self.low, self.high = self.centre + np.inf, self.centre - np.inf
        self.data: list[Matrix] = []  # the rows so far, unless they are too many
        self.after_summary = False
        self.patience = PATIENCE

    def run(self, table: Iterator[NumberRows]) -> None:
        for index, rows in enumerate(table):
            if index == 0:
                self.centre = np.nan_to_num(rows.numbers[0], posinf=0, neginf=0)
            self._search(index, rows)
        self.found += self._totals_above_their_rows()

    def _totals_above_their_rows(self) -> Iterator[SummaryRow]:
        """Only its name tells such a total from a large row. It covers its group, or all the groups below."""
        end = self.sums
        rest = end.plus(end, -1)
        for heading in reversed(self.headings):
            group = end.plus(heading.including, -1)
            rest, end = rest.plus(group), heading.above
            if self._is_headed(group, heading) or self._is_headed(rest, heading):
                yield heading.summary
            else:
                rest = rest.plus(heading.including.plus(heading.above, -1))

    def _is_headed(self, group: Sums, heading: _Heading) -> bool:
        row = PrintedRow.of(heading.summary.line, self.fields, self.decimal)
        agreeing = (row.adds_up(group) & (group.nonzero > 2)).sum()
        return bool(2 * agreeing >= max(1, row.known.sum()))

    def _search(self, index: int, rows: NumberRows) -> None:
        size = len(rows.numbers)
        end = size + rows.below
        tail, signed_off = range(max(0, end - TAIL), size), self._named_ending() if rows.below < TAIL else 0
        named = np.zeros(size, bool)
        named[list(rows.named)] = True
        row = 0
        while row < size:
            if not self.after_summary and row not in tail:
                stop = min(row + WINDOW, tail.start, size)
                if self.patience > 0 and named[row:stop].any():
                    stop = row + int(named[row:stop].argmax())
                row += self._pass_over(rows.numbers[row:stop])
                if row == size:
                    break
            line = rows.line(row)
            below = self.tail[len(self.tail) + row + 1 - end :] if row in tail else None
            if row >= end - signed_off or self._is_summary(line, below):
                self.found.append(SummaryRow(index, row, line))
                self.starts = [self.starts[0], *self.starts[1:][-30:], self.sums]
                self.after_summary = True
                self.patience += 2
            else:
                self._keep(SummaryRow(index, row, line), rows.numbers[row : row + 1])
            row += 1

    def _pass_over(self, numbers: Matrix) -> int:
        """Add the rows above the first that might be a subtotal, and count them."""
        near = self._near_sum(numbers)
        passed = int(near.argmax()) if near.any() else len(numbers)
        self._add(numbers[:passed])
        return passed

    def _keep(self, row: SummaryRow, numbers: Matrix) -> None:
        """Add a row that does not sum up those above it."""
        above = self.sums
        self._add(numbers)
        if not name_of(row.line):
            return
        self.patience -= 1
        if oddity(row.line, self.body):
            if self.headings and self._is_headed(
                above.plus(self.headings[-1].including, -1), self.headings[-1]
            ):
                self.patience += 2
            self.headings.append(_Heading(row, above, self.sums))

    def _add(self, numbers: Matrix) -> None:
        if len(numbers):
            self.sums = self.sums.plus(Sums.of(numbers, self.centre))
            if self.sums.rows <= MOST_SORTED:
                self.data.append(numbers)
            self.low = np.fmin(self.low, np.fmin.reduce(numbers))
            self.high = np.fmax(self.high, np.fmax.reduce(numbers))
            self.after_summary = False

    def _near_sum(self, numbers: Matrix) -> Mask:
        """The rows that come close, in two columns, to the sum of those since the last summary."""
        known = np.nan_to_num(numbers, posinf=0, neginf=0)
        above = known.cumsum(axis=0) - known + (self.sums.total - self.starts[-1].total)
        close = (abs(numbers - above) <= np.minimum(0.51, abs(above) / 20)) & (above != 0)
        near: Mask = close.sum(axis=1) >= 2
        return near

    def _named_ending(self) -> int:
        """How many last rows are a list such as Mean, Median, SD, in which the names vouch for each other."""
        names: list[str] = []
        for line in reversed(self.tail[2:]):
            name = statistic_of(line, self.body)
            if not name or name in names or self._is_level(name):
                break
            names.append(name)
        # Max, N and SD are also a person, a direction and a state, so no list starts with them unchecked.
        while names and len(names[-1]) <= 3 and not PLAIN_NAME.fullmatch(names[-1]):
            names.pop()
        return len(names) if len(names) > 1 else 0

    def _is_level(self, name: str) -> bool:
        return bool(self.disagreed[name]) or any(seen[name] > 1 for seen in self.body.labels.values())

    def _is_summary(self, line: TextLine, below: Sequence[TextLine] | None) -> bool:
        """`below` are the rows that follow, if this one is near the end."""
        odd, name, at_end = oddity(line, self.body), name_of(line), below is not None
        if name in self.verdicts:
            return self.verdicts[name]
        if self.apart and below is not None and len(below) < LAST:
            odd = odd or Oddity.RARE
        following = next((other for other in below or () if self.body.values(other)), None)
        listed = bool(
            statistic_of(line, self.body)
            and (self.after_summary or (following and statistic_of(following, self.body)))
        )
        if not self.sums.rows or not (odd or name or listed):
            return False
        if SUBTOTAL_NAME.fullmatch(name) or (
            at_end and self.after_summary and odd == Oddity.UNLIKE and self._closed()
        ):
            return True
        row = PrintedRow.of(line, self.fields, self.decimal)
        groups = [self.sums.plus(start, -1) for start in self.starts[::-1] if start.rows < self.sums.rows]
        if name:
            agrees = any(self._bears_out_name(row, group, name) for group in groups)
            if (
                not agrees
                and at_end
                and not following
                and PLAIN_NAME.fullmatch(name)
                and not self._is_level(name)
            ):
                agrees = self._could_sum_up(row.values)
            (self.agreed if agrees else self.disagreed)[name] += 1
            if agrees:
                return True
        beside_summary = listed or (at_end and self.after_summary and row.known.sum() > 1)
        if beside_summary and any(self._is_listed_statistic(row, group, at_end) for group in groups):
            return True
        if (at_end and self.after_summary) or statistic_of(line, self.body):
            odd = Oddity.UNLIKE
        again = any(line.label == other.line.label for other in self.found[-10:])
        groups = [group for group in groups if group.rows >= (2 if again else ROWS_ABOVE)]
        if any(self._is_total(row, group, odd) for group in groups):
            return True
        accompanied = following is not None and self._accompanies(following, line, groups)
        return at_end and any(self._is_lone_statistic(row, group, odd, accompanied) for group in groups)

    def _accompanies(self, following: TextLine, line: TextLine, groups: Sequence[Sums]) -> bool:
        """Whether the row under what might be a mean looks like a second statistic."""
        if words_of(following) == words_of(line):
            return False
        row = PrintedRow.of(following, self.fields, self.decimal)
        is_sd = row.known.sum() > 1 and any(row.is_all(group.sd(self.centre)) for group in groups)
        return is_sd or oddity(following, self.body) == Oddity.UNLIKE

    def _closed(self) -> bool:
        """Whether the rows so far were summed up as a whole, and never in groups."""
        return all(start.rows in (0, self.sums.rows) for start in self.starts)

    def _bears_out_name(self, row: PrintedRow, group: Sums, name: str) -> bool:
        """Half of the columns will do: rates do not add up, and the rows above may have been rounded."""
        sums = row.adds_up(group)
        # Among whole-number ratings, a level that is called Average often hits the mean by chance.
        means = row.equals(group.mean) & (
            group.sd(self.centre) > (2 * row.units if self._is_level(name) else 0)
        )
        if re.search(r"\b(over)?all\b", name, re.I):
            agreeing = int((sums | means).sum())
        else:
            agreeing = int((means if MEAN_NAME.search(name) else sums).sum())
        if group.rows == 1:  # a group of one row, among other groups
            return bool(self.found) and 0 < agreeing == row.known.sum()
        if agreeing == 1 and not PLAIN_NAME.fullmatch(name):
            return bool(row.known.sum() == 1)
        return bool(agreeing > 0 and 2 * agreeing >= row.known.sum())

    def _could_sum_up(self, values: Vector) -> bool:
        """A last row called Total may cover rows that are not shown, or be a weighted mean; or be a firm."""
        known = np.isfinite(values) & (self.sums.filled > 0)
        central = abs(values - self.sums.mean) <= self.sums.sd(self.centre) / 2
        large = (abs(values) > np.maximum(abs(self.low), abs(self.high)))[known]
        return bool(central[known].all() or large.any())

    def _is_total(self, row: PrintedRow, group: Sums, odd: Oddity) -> bool:
        """Every number agrees, and in two columns that can hardly be chance. A rate's total is its mean."""
        # Shares that were rounded seldom add up to exactly 100.
        sums = row.equals(group.total) | (row.adds_up(group) & (row.values == 100) & (row.units < 1))
        telling = (
            sums & (group.nonzero > 2) & (abs(row.values) >= (3 if odd == Oddity.UNLIKE else 10) * row.units)
        )
        return bool((sums | row.equals(group.mean))[row.known].all() and telling.sum() >= 2)

    def _is_lone_statistic(self, row: PrintedRow, group: Sums, odd: Oddity, accompanied: bool) -> bool:
        """A mean, spread or count with nothing but its arithmetic to show for it."""
        if row.known.sum() < 2:
            return False
        # Among names that all differ, a count must also be unlike the values, and no next row number.
        stands_out = (row.values < self.low - 1) | (row.values > self.high + 1)
        if row.is_all(group.filled) and (odd == Oddity.UNLIKE or (stands_out.any() and not self.apart)):
            return True
        sd = group.sd(self.centre)
        telling = row.known & (row.units < sd)
        if not accompanied:  # the centre point of a design lies midway between its settings, at their mean
            telling &= ~np.isclose(row.values, (self.low + self.high) / 2)
        chance = np.prod((row.units / sd)[telling])
        if telling.sum() < 2 or chance > (0.05 if odd == Oddity.UNLIKE else 1e-3):
            return False
        return any(map(row.is_all, (group.mean, *group.spreads(self.centre))))

    def _median(self, group: Sums) -> Iterator[Vector]:
        if self.sums.rows <= MOST_SORTED and self.fields:
            columns = np.concatenate(self.data)[-group.rows :].T
            known = (column[np.isfinite(column)] for column in columns)
            yield np.array([np.median(values) if len(values) else np.nan for values in known])

    def _is_listed_statistic(self, row: PrintedRow, group: Sums, at_end: bool) -> bool:
        """Beside another summary row, any of the usual statistics will do."""
        usual = [group.filled, self.low, self.high]
        if self.after_summary:
            usual += [group.mean, *group.spreads(self.centre)]
        if self.after_summary and at_end:
            usual += self._median(group)
        return bool(row.known.any()) and any(map(row.is_all, usual))
