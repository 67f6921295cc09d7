"""Rows that sum up others: totals, subtotals, and the mean, SD or count under a table.

A row is known by its label and its arithmetic together. The plainer the label, the less arithmetic it takes.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.data.text.body import FIELDS, Body, pattern_of
from regtui.data.text.census import kind_of
from regtui.data.text.numbers import figure_of
from regtui.data.text.records import Line

ROWS_ABOVE = 5  # that arithmetic alone needs
TAIL = 12  # rows at the end, among which a table's own summaries stand
WINDOW = 512  # rows searched at once for the next subtotal

_SUMS = (
    r"(?:grand |sub-? ?)?totals?|total[ei]|totaal|totalt|total g[ée]n[ée]ral|sous-total|sum|summa|suma"
    r"|soma|somme|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
    r"|razem|celkem|yhteensä|toplam|итого|всего|[合总總小][计計]|합계"
)
_MEANS = r"average|avg|mean|mittelwert|durchschnitt|moyenne|m[ée]dia|promedio|gemiddelde|среднее|平均"
_OTHERS = (
    r"s\.?d|s\.?e\.?m?|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)?|var(?:iance)?|cv|range|median"
    r"|min(?:imum)?|max(?:imum)?|count|n|(?:25|50|75)%|q[13]"
)
_PLAIN = re.compile(rf"(?:{_SUMS}|{_MEANS})[.:]?", re.I)
_ANY = re.compile(rf"(?:{_SUMS}|{_MEANS}|{_OTHERS})[.:]?", re.I)
_WITHIN = re.compile(rf"\b(?:{_SUMS}|{_MEANS}|all|overall)\b", re.I)
_SUBTOTAL = re.compile(r"(?:sub-? ?total|sous-total|zwischensumme|grand total)\b.*", re.I)


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a table."""

    numbers: Matrix  # of the `numeric_fields`; NaN where a cell holds none
    named: Sequence[int]  # the rows that may have a summary's name in them
    line: Callable[[int], Line]
    below: int  # the rows of the table that follow these


def numeric_fields(body: Body) -> list[int]:
    return [field for field, kind in body.kinds.items() if kind == "number"]


def names_among(lines: Sequence[Line]) -> set[str]:
    """The words by which these lines call themselves summaries."""
    return {word for line in lines for word in _WITHIN.findall(name_of(line))}


def name_of(line: Line) -> str:
    """The cell that calls this row a total or a mean, if any."""
    return next((cell for cell in line.cells[:FIELDS] if len(cell) < 60 and _WITHIN.search(cell)), "")


def _statistic_of(line: Line, body: Body) -> str:
    """The cell that is the name of any statistic, unless its column has it often, as `n` for no."""
    cells = enumerate(line.cells[:FIELDS])
    named = (
        cell
        for at, cell in cells
        if _ANY.fullmatch(cell) and (at == 0 or cell[-1] != "%") and _is_rare(cell, at, body)
    )
    return next(named, "")


def _is_rare(cell: str, at: int, body: Body) -> bool:
    """Subtotals repeat their label, but some five rows lie between them."""
    return at not in body.labels or 5 * body.labels[at][pattern_of(cell)] <= body.rows + 4


def oddity(line: Line, body: Body) -> int:
    """0 if a row is labelled like the data, 1 if its label is merely rare, 2 if it is blank or unlike."""
    for at, kind in body.kinds.items():
        cell = line.cell(at)
        if kind_of(cell) == "word" or (not cell and (at == 0 or kind != "number")):
            return 2
    if body.familiarity(line) == "unlike" or any(
        not line.cell(at) and _is_rare("", at, body) for at in body.labels
    ):
        return 2
    return 1 if any(_is_rare(line.cell(at), at, body) for at in body.labels) else 0


def may_end_in_summary(head: Sequence[Line], tail: Sequence[Line], body: Body, decimal: str) -> bool:
    """Spares a long table the pass over all its columns. One that has subtotals ends in one, too."""
    if any(
        _statistic_of(line, body) or name_of(line) for line in (*head[:1], *tail[-3:]) if oddity(line, body)
    ):
        return True
    suspects = [line for line in tail[-3:] if oddity(line, body)]
    if not suspects or len(fields := numeric_fields(body)) < 2:
        return False
    sample = np.ma.masked_invalid(
        [_Printed.of(line, fields, decimal).values for line in head[:-TAIL] or head[:1]]
    )
    for line in suspects:
        values = np.ma.masked_invalid(_Printed.of(line, fields, decimal).values)
        large = abs(values) > abs(sample).max(axis=0)
        central = abs(values - sample.mean(axis=0)) <= sample.std(axis=0) / 2
        if (large | central).filled(True).all() and (large.sum() or oddity(line, body) == 2):
            return True
    return False


@dataclass(frozen=True)
class Sums:
    """Of each numeric column, over some rows. The squares are about a fixed row, to keep their digits."""

    rows: int
    filled: Vector
    total: Vector
    squares: Vector
    nonzero: Vector

    @classmethod
    def of(cls, numbers: Matrix, centre: Vector) -> "Sums":
        known = np.isfinite(numbers)
        return cls(
            len(numbers),
            known.sum(axis=0),
            numbers.sum(axis=0, where=known),
            ((numbers - centre) ** 2).sum(axis=0, where=known),
            (known & (numbers != 0)).sum(axis=0),
        )

    def plus(self, other: "Sums", sign: int = 1) -> "Sums":
        return Sums(
            self.rows + sign * other.rows,
            self.filled + sign * other.filled,
            self.total + sign * other.total,
            self.squares + sign * other.squares,
            self.nonzero + sign * other.nonzero,
        )

    @property
    def mean(self) -> Vector:
        return self.total / self.filled

    def sd(self, centre: Vector) -> Vector:
        about_mean = self.squares - self.filled * (self.mean - centre) ** 2
        return np.sqrt(np.maximum(about_mean, 0) / (self.filled - 1))

    def spreads(self, centre: Vector) -> list[Vector]:
        """The SD, the variance, the standard error, and the SD over n."""
        sd = self.sd(centre)
        return [sd, sd**2, sd / np.sqrt(self.filled), sd * np.sqrt(1 - 1 / self.filled)]


def find_summaries(
    table: Callable[[], Iterator[Rows]], tail: Sequence[Line], body: Body, decimal: str
) -> list[tuple[int, int, Line]]:
    """For each summary row: which of the Rows it is in, its place there, and its Line."""
    search = _Search(body, tail, decimal, {})
    with np.errstate(all="ignore"):
        search.run(table())
        # A name that repeats is a summary's in every row or in none: `Average` is also a rating.
        verdicts = {
            name: search.agreed[name] > rows for name, rows in search.disagreed.items() if search.agreed[name]
        }
        if verdicts:
            search = _Search(body, tail, decimal, verdicts)
            search.run(table())
    return sorted(search.found, key=lambda found: found[:2])


@dataclass
class _Search:
    """One pass down the table, with the running sums of the rows that are data."""

    body: Body
    tail: Sequence[Line]
    decimal: str
    verdicts: dict[str, bool]
    found: list[tuple[int, int, Line]] = field(default_factory=list)
    agreed: Counter[str] = field(default_factory=Counter)
    disagreed: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.fields = numeric_fields(self.body)
        self.centre = np.zeros(len(self.fields))
        self.sums = Sums.of(np.empty((0, len(self.fields))), self.centre)
        self.starts = [self.sums]  # the running sums at the top, and at each summary so far
        self.low, self.high = self.centre + np.inf, self.centre - np.inf
        self.after_summary = False

    def run(self, table: Iterator[Rows]) -> None:
        top = None
        for index, rows in enumerate(table):
            if top is None:
                top, self.centre = rows.line(0), np.nan_to_num(rows.numbers[0], posinf=0, neginf=0)
            self._search(index, rows)
        # A total may also stand first, but only its name tells it from a large first row.
        if top and name_of(top) and oddity(top, self.body) and self.sums.rows > 2:
            row = _Printed.of(top, self.fields, self.decimal)
            close = abs(self.sums.total - 2 * row.values) <= row.units * np.sqrt(self.sums.rows) / 2
            if 2 * (close & (self.sums.nonzero > 2)).sum() >= max(1, row.known.sum()):
                self.found.append((0, 0, top))

    def _search(self, index: int, rows: Rows) -> None:
        size = len(rows.numbers)
        end = size + rows.below
        tail, signed_off = range(max(0, end - TAIL), size), self._named_ending() if rows.below < TAIL else 0
        marked = np.zeros(size, bool)
        marked[[*rows.named, *tail]] = True
        row = 0
        while row < size:
            if not (self.after_summary or marked[row]):
                ahead = rows.numbers[row : row + WINDOW]
                hits = np.flatnonzero(marked[row : row + WINDOW] | self._near_sum(ahead))
                passed = int(hits[0]) if len(hits) else len(ahead)
                self._add(ahead[:passed])
                row += passed
                if not len(hits):
                    continue
            line = rows.line(row)
            below = self.tail[len(self.tail) + row + 1 - end :] if row in tail else None
            if row >= end - signed_off or self._is_summary(line, below):
                self.found.append((index, row, line))
                self.starts = [self.starts[0], *self.starts[1:][-30:], self.sums]
                self.after_summary = True
            else:
                self._add(rows.numbers[row : row + 1])
            row += 1

    def _add(self, numbers: Matrix) -> None:
        if len(numbers):
            self.sums = self.sums.plus(Sums.of(numbers, self.centre))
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
            name = _statistic_of(line, self.body)
            if not name or name in names or self._is_level(name):
                break
            names.append(name)
        # Max, N and SD are also a person, a direction and a state, so no list starts with them unchecked.
        while names and len(names[-1]) <= 3 and not _PLAIN.fullmatch(names[-1]):
            names.pop()
        return len(names) if len(names) > 1 else 0

    def _is_level(self, name: str) -> bool:
        return bool(self.disagreed[name]) or any(seen[name] > 1 for seen in self.body.labels.values())

    def _is_summary(self, line: Line, below: Sequence[Line] | None) -> bool:
        """`below` are the rows that follow, if this one is near the end."""
        odd, name, at_end = oddity(line, self.body), name_of(line), below is not None
        if name in self.verdicts:
            return self.verdicts[name]
        following = next((other for other in below or () if self.body.values(other)), None)
        listed = bool(
            _statistic_of(line, self.body)
            and (self.after_summary or (following and _statistic_of(following, self.body)))
        )
        if not self.sums.rows or not (odd or name or listed):
            return False
        if _SUBTOTAL.fullmatch(name) or (at_end and self.after_summary and odd == 2 and self._closed()):
            return True
        row = _Printed.of(line, self.fields, self.decimal)
        groups = [self.sums.plus(start, -1) for start in self.starts if start.rows < self.sums.rows]
        if name:
            agrees = any(self._bears_out_name(row, group, name) for group in groups)
            if (
                not agrees
                and at_end
                and not following
                and _PLAIN.fullmatch(name)
                and not self._is_level(name)
            ):
                agrees = self._could_sum_up(row.values)
            (self.agreed if agrees else self.disagreed)[name] += 1
            if agrees:
                return True
        beside_summary = listed or (at_end and self.after_summary and row.known.sum() > 1)
        if beside_summary and any(self._is_listed_statistic(row, group) for group in groups):
            return True
        if (at_end and self.after_summary) or _statistic_of(line, self.body):
            odd = 2
        again = any(line.label == other.label for _, _, other in self.found[-10:])
        groups = [group for group in groups if group.rows >= (2 if again else ROWS_ABOVE)]
        if any(self._is_total(row, group, odd) for group in groups):
            return True
        accompanied = (
            following is not None
            and oddity(following, self.body) == 2
            and _labels(following) != _labels(line)
        )
        return at_end and any(self._is_lone_statistic(row, group, odd, accompanied) for group in groups)

    def _closed(self) -> bool:
        """Whether the rows so far were summed up as a whole, and never in groups."""
        return all(start.rows in (0, self.sums.rows) for start in self.starts)

    def _bears_out_name(self, row: "_Printed", group: Sums, name: str) -> bool:
        """Half of the columns will do: rates do not add up, and the rows above may have been rounded."""
        rounding = row.units * np.sqrt(group.rows) / 2 + 1e-9 * abs(row.values)
        sums = (abs(row.values - group.total) <= rounding) & (row.values != 0)
        # Among whole-number ratings, a level that is called Average often hits the mean by chance.
        means = row.equals(group.mean) & (
            group.sd(self.centre) > (2 * row.units if self._is_level(name) else 0)
        )
        if re.search(r"\b(over)?all\b", name, re.I):
            agreeing = int((sums | means).sum())
        else:
            agreeing = int((means if re.search(_MEANS, name, re.I) else sums).sum())
        if group.rows == 1:  # a group of one row, among other groups
            return bool(self.found) and 0 < agreeing == row.known.sum()
        if agreeing == 1 and not _PLAIN.fullmatch(name):
            return bool(row.known.sum() == 1)
        return bool(agreeing > 0 and 2 * agreeing >= row.known.sum())

    def _could_sum_up(self, values: Vector) -> bool:
        """A last row called Total may cover rows that are not shown, or be a weighted mean; or be a firm."""
        known = np.isfinite(values) & (self.sums.filled > 0)
        central = abs(values - self.sums.mean) <= self.sums.sd(self.centre) / 2
        large = (abs(values) > np.maximum(abs(self.low), abs(self.high)))[known]
        return bool(central[known].all() or large.any())

    def _is_total(self, row: "_Printed", group: Sums, odd: int) -> bool:
        """Every number agrees, and in two columns that can hardly be chance. A rate's total is its mean."""
        sums = row.equals(group.total)
        telling = sums & (group.nonzero > 2) & (abs(row.values) >= (3 if odd == 2 else 10) * row.units)
        return bool((sums | row.equals(group.mean))[row.known].all() and telling.sum() >= 2)

    def _is_lone_statistic(self, row: "_Printed", group: Sums, odd: int, accompanied: bool) -> bool:
        """A mean, spread or count with nothing but its arithmetic to show for it."""
        if row.known.sum() < 2:
            return False
        if odd == 2 and row.is_all(group.filled):
            return True
        sd = group.sd(self.centre)
        telling = row.known & (row.units < sd)
        if not accompanied:  # the centre point of a design lies midway between its settings, at their mean
            telling &= ~np.isclose(row.values, (self.low + self.high) / 2)
        chance = np.prod((row.units / sd)[telling])
        if telling.sum() < 2 or chance > (0.05 if odd == 2 else 1e-3):
            return False
        return any(map(row.is_all, (group.mean, *group.spreads(self.centre))))

    def _is_listed_statistic(self, row: "_Printed", group: Sums) -> bool:
        """Beside another summary row, any of the usual statistics will do."""
        usual = [group.filled, self.low, self.high]
        if self.after_summary:
            usual += [group.mean, *group.spreads(self.centre)]
        return bool(row.known.any()) and any(map(row.is_all, usual))


def _labels(line: Line) -> list[str]:
    return [cell for cell in line.cells[:FIELDS] if kind_of(cell) == "word"]


@dataclass(frozen=True)
class _Printed:
    """A line's numbers, and what the last digit of each is worth."""

    values: Vector
    units: Vector

    @classmethod
    def of(cls, line: Line, fields: Sequence[int], decimal: str) -> "_Printed":
        values, units = np.full(len(fields), np.nan), np.ones(len(fields))
        for at, cell in enumerate(map(line.cell, fields)):
            figure = figure_of(cell)
            if figure and figure.digits:
                mark = decimal if decimal in figure.thousands else figure.decimal
                whole, _, fraction = (re.sub(r"\D", "", part) for part in figure.digits.partition(mark))
                power = "e" + (figure.match["exponent"] or "e0")[1:]
                values[at] = float(f"{'-' if figure.negative else ''}0{whole}.{fraction}{power}")
                units[at] = float(f"1{power}") * 0.1 ** len(fraction)
        return cls(values, units)

    @property
    def known(self) -> Mask:
        return np.isfinite(self.values)

    def equals(self, statistic: Vector) -> Mask:
        equal: Mask = abs(self.values - statistic) <= self.units / 2 + 1e-9 * abs(self.values)
        return equal

    def is_all(self, statistic: Vector) -> bool:
        return bool(self.equals(statistic)[self.known].all())
