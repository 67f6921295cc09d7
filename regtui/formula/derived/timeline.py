"""The order of the rows in time, within units: what lags, Newey–West errors and Durbin–Watson follow."""

import re
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regtui.data.columns import Categories, Column, Indices, Mask, MixedColumn, Numbers, Vector, distinct
from regtui.data.source import Source
from regtui.data.text.dates import short_months
from regtui.data.text.numbers import parse_numbers
from regtui.errors import UserError
from regtui.figures import count
from regtui.formula.date_digits import time_meant
from regtui.formula.evaluate import Scope
from regtui.formula.naming import expression_in
from regtui.formula.syntax import Node
from regtui.formula.values import as_column

Periods: TypeAlias = NDArray[np.int64]

DAY = 86_400_000  # milliseconds
CLOCK_UNITS = {"day": DAY, "hour": 3_600_000, "minute": 60_000, "second": 1000, "millisecond": 1}
SHORTEST_MONTH = 25  # days, from one month's last working day to the next's

# Text such as 2024Q1, Q1 2024 and Stata's 2024m1: its unit, how many make a year, and its pattern.
PERIOD_NAMES = (
    ("quarters", 4, r"(?P<year>\d{4})[- :]?q(?P<part>[1-4])"),
    ("quarters", 4, r"q(?P<part>[1-4])[- /]?(?P<year>\d{4})"),
    ("months", 12, r"(?P<year>\d{4})[- :]?m(?P<part>0?[1-9]|1[0-2])"),
)


class Stride(NamedTuple):
    words: str  # "1 month"
    size: float
    measure: str = "as.numeric(t)"  # an expression of the time t, which rises by `size` in each period


@dataclass(frozen=True, eq=False)
class Timeline:
    """For each row of the data, its unit and its period, both from 0, if they are `known`."""

    time: Node
    unit: Node | None
    times: Column
    groups: Column | None
    units: Indices
    periods: Periods
    known: Mask
    stride: Stride

    @property
    def step(self) -> str:
        return self.stride.words

    @property
    def dated(self) -> bool:
        return isinstance(self.times, Numbers) and self.times.kind == "date"

    def __str__(self) -> str:
        within = f", within each {self.unit}" if self.unit else ""
        return f"Time follows {self.time}{within}, in steps of {self.step}."

    def order(self, rows: Indices | None = None) -> Indices:
        """The places that sort these rows by unit, and then by time. Those with no time come last."""
        keys = self._keys(rows, 0)
        return np.argsort(np.where(keys < 0, np.iinfo(np.int64).max, keys), kind="stable")

    def earlier(self, periods: int, rows: Indices | None = None) -> Indices:
        """For each of these rows, the place among them of its unit's row so many periods before, or -1."""
        keys = self._keys(rows, abs(periods))
        places = np.flatnonzero(keys >= 0)
        found, known = np.full(len(keys), -1), keys[places]
        room = int(known.max(initial=0)) + abs(periods) + 1
        if room <= 8 * len(known):  # a panel with few gaps needs no sorting
            table = np.full(room, -1)
            table[known] = places
            twins = np.flatnonzero(table[known] != places)[:1]
            repeated = [*places[twins], *table[known[twins]]]
            found[places] = table[known - periods]
        else:
            order = np.argsort(known, kind="stable")
            known, places = known[order], places[order]
            twins = np.flatnonzero(np.diff(known) == 0)[:1]
            repeated = [*places[twins], *places[twins + 1]]
            at = np.searchsorted(known, known - periods).clip(max=len(known) - 1)
            found[places] = np.where(known[at] == known - periods, places[at], -1)
        if repeated:
            raise self._repeated(*(int(place if rows is None else rows[place]) for place in repeated))
        return found

    def _keys(self, rows: Indices | None, margin: int) -> Periods:
        """One number for unit and period, with `margin` unused periods around each unit; -1 if not known."""
        chosen = slice(None) if rows is None else rows
        span = int(self.periods.max(initial=0)) + 1 + margin
        if span * (int(self.units.max(initial=0)) + 2) >= 2**63:
            raise UserError(f"{self.time} has too fine a step for so many units.", "Round it.")
        return np.where(self.known[chosen], self.units[chosen] * span + self.periods[chosen] + margin, -1)

    def _repeated(self, first: int, second: int) -> UserError:
        rows = f"Rows {first + 1:,} and {second + 1:,} both have {self.time} = {self.times.text(first)}"
        if self.groups is None:
            return UserError(
                f"{rows}, so the time gives no order.", "In a panel, name the units with --unit."
            )
        return UserError(
            f"{rows} and {self.unit} = {self.groups.text(first)}.",
            "--time and --unit must pick out one row. Give a finer --time or --unit, such as "
            "--unit 'interaction(a, b)', or remove the repeats from the data.",
        )


def timeline(source: Source, time: str, unit: str = "") -> Timeline:
    if not time.strip():
        raise UserError("The rows have no declared order.", "Name the time with --time COLUMN.")
    nodes = [expression_in(text, source) for text in (time, unit) if text.strip()]
    names = [name for node in nodes for name in node.names if source.has(name)]
    if not source.fits(names):
        raise too_large_to_sort(source)
    source.load(names)
    scope = Scope(source.has, source.column)
    times = as_column(scope.evaluate(nodes[0]))
    if times.missing().all():
        raise UserError(f"--time {nodes[0]}: no row has a time.", " ".join(scope.remarks))
    try:
        periods, known, step = _periods(times)
    except UserError as error:
        raise UserError(
            f"--time {nodes[0]}: {error.message}", error.hint.replace("COLUMN", str(nodes[0]))
        ) from None
    if len(nodes) == 1:
        return Timeline(nodes[0], None, times, None, np.zeros(len(periods), np.intp), periods, known, step)
    groups = as_column(scope.evaluate(nodes[1]))
    if isinstance(groups, MixedColumn):
        groups = groups.cells
    units = (distinct(groups.values)[1] if isinstance(groups, Numbers) else groups.codes).astype(np.intp)
    return Timeline(nodes[0], nodes[1], times, groups, units, periods, known & (units >= 0), step)


def too_large_to_sort(source: Source) -> UserError:
    return UserError(
        f"To follow --time, all {source.rows:,} rows must be sorted, which exceeds the memory budget.",
        "Raise --memory, or add the lagged columns to the data beforehand.",
    )


def _periods(column: Column) -> tuple[Periods, Mask, Stride]:
    times = as_times(column)
    known = np.isfinite(times.values)
    if not known.any():
        raise UserError("every time is infinite.")
    values = times.values
    if times.kind == "date":
        # Noon each day is daily, even when the clocks change. Anything finer is counted in UTC.
        clock = np.rint(times.local()[known] * DAY) % DAY
        days = np.floor(times.local() + 0.5 / DAY)
        if (clock == clock[0]).all() or _one_a_day(values[known], days[known]):
            values = days
    levels, codes = distinct(np.where(known, values, np.nan))
    counts, step = _calendar_steps(levels) if times.kind == "date" else _number_steps(levels, times.unit)
    return np.append(counts, 0)[codes], known, step


def _one_a_day(moments: Vector, days: Vector) -> bool:
    """As with closing prices, which are stamped earlier on a short day."""
    gaps = np.diff(distinct(moments)[0])
    daily = len(gaps) > 0 and gaps.min() > 0.5 and abs(np.median(gaps) - 1) < 0.1
    return bool(daily and len(distinct(days)[0]) == len(gaps) + 1)


def as_times(column: Column) -> Numbers:
    if isinstance(column, MixedColumn):
        return column.usable()
    if not isinstance(column, Categories):
        return column
    if (numbers := column.labelled_numbers()) is not None:
        return numbers
    numbers = parse_numbers(column)
    if np.array_equal(numbers.missing(), column.missing()):
        return numbers
    for unit, per_year, pattern in PERIOD_NAMES:
        names = [re.fullmatch(pattern, level, re.IGNORECASE) for level in column.levels]
        if all(names):
            counts = [per_year * int(name["year"]) + int(name["part"]) for name in names if name]
            return Numbers(np.array([*counts, np.nan])[column.codes], unit=unit)
    months = short_months(column.levels)
    # Read as days, an unbroken run of months would be the 14th of each month, and then the 15th.
    if len(months) > 2 and max(months) - min(months) < len(months):
        return Numbers(np.array([*months, np.nan])[column.codes], unit="months")
    format = "%b-%y" if months else "%d/%m/%Y"
    raise UserError(
        f"the time must be numbers or dates, not text such as '{column.levels[0]}'.",
        f"""Read it as dates, with --time 'as.Date(COLUMN, "{format}")', or number its levels, with """
        """--time 'factor(COLUMN, levels = c("before", "after"), labels = 1:2)'.""",
    )


def _steps(counts: Periods) -> tuple[Periods, int]:
    """Rising whole numbers, in units of their greatest common step."""
    size = max(1, int(np.gcd.reduce(np.diff(counts))))
    return (counts - counts[0]) // size, size


def _number_steps(levels: Vector, unit: str) -> tuple[Periods, Stride]:
    def step(size: float) -> Stride:
        words = f"{size:.6g} {unit.removesuffix('s') if size == 1 else unit}"
        return Stride(words.strip(), size)

    if np.abs(levels).max() > 2**53:
        raise UserError("these numbers are too large to count in steps.", "Divide them first.")
    if time := time_meant(levels):
        example = Numbers(levels).text(0)
        raise UserError(
            f"numbers such as {example} look like dates, whose steps are not those of the digits.",
            f"Say so: --time '{time}'.",
        )
    if (levels == np.rint(levels)).all():
        counts, size = _steps(levels.astype(np.int64))
        return counts, step(size)
    gaps = np.diff(levels)
    if not gaps.size:
        return np.zeros(1, np.int64), step(1)
    # Months as 2000.083, 2000.167 are rounded, so the smallest gap is only near the step.
    smallest = gaps[gaps < 1.1 * gaps.min()].mean()
    counts = np.append(0, np.cumsum(np.rint(gaps / smallest)))
    even = (levels[-1] - levels[0]) / counts[-1]
    if counts[-1] < 2**53 and np.abs(levels - levels[0] - counts * even).max() < 0.07 * even:
        return counts.astype(np.int64), step(even)
    for decimals in range(1, 7):
        scaled = levels * 10**decimals
        if np.abs(scaled - np.rint(scaled)).max() < 1e-4 and np.abs(scaled).max() < 2**53:
            whole, size = _steps(np.rint(scaled).astype(np.int64))
            return whole, step(size / 10**decimals)
    raise UserError(
        "these numbers have no common step.", "Round them, or for one series use --time 'rank(COLUMN)'."
    )


def _calendar_steps(levels: Vector) -> tuple[Periods, Stride]:
    if (levels != np.floor(levels)).any():
        counts, size = _steps(np.rint(levels * DAY).astype(np.int64))
        name = next(name for name, length in CLOCK_UNITS.items() if size % length == 0)
        return counts, Stride(count(size // CLOCK_UNITS[name], name), size / DAY)
    days = levels.astype(np.int64)
    dates = days.astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    counts, size = _steps(days)
    weekly = size % 7 == 0
    same_day = len(np.unique(dates - months)) == 1 or ((dates + 1).astype(months.dtype) != months).all()
    one_a_month = (np.diff(days) >= SHORTEST_MONTH).all() and len(np.unique(months)) == len(months)
    # Four-weekly dates are one a month too, for a while. Last Fridays are four or five weeks apart.
    if len(days) > 1 and (same_day or (one_a_month and size < SHORTEST_MONTH)):
        counts, size = _steps(months.astype(np.int64))
        name, length = next(
            pair for pair in (("year", 12), ("quarter", 3), ("month", 1)) if size % pair[1] == 0
        )
        return counts, Stride(count(size // length, name), size, "12 * year(t) + month(t)")
    if weekly:
        return counts, Stride(count(size // 7, "week"), size, "as.Date(t)")
    weeks = (days + 3) // 7  # from Monday to Sunday
    if (
        size == 1 and len(days) > 2 and np.diff(weeks).all() and np.median(np.diff(days)) == 7
    ):  # a holiday has moved some
        return weeks - weeks[0], Stride("1 week", 1, "(as.numeric(as.Date(t)) + 3) %/% 7")
    if size == 1 and np.is_busday(dates).all():
        working = np.busday_count(dates[0], dates).astype(np.int64)
        if working[-1] < counts[-1]:
            return working, Stride("1 weekday", 1, "(as.numeric(as.Date(t)) + 3) %/% 7 * 5 + weekday(t)")
    return counts, Stride(count(size, "day"), size, "as.Date(t)")
