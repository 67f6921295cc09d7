"""Notes on data that is fitted as it stands, but may mean something else."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.data.suspects import MANY_VALUES
from regtui.data.text.dates import short_months
from regtui.errors import Remedy, listing
from regtui.figures import brief
from regtui.formula.date_digits import time_meant
from regtui.formula.edits import transformed, with_variable, without
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Call, Name, String
from regtui.formula.values import as_numbers
from regtui.model.design.facts import tally
from regtui.model.diagnostics.name_hints import sounds_like_codes
from regtui.model.diagnostics.note import Note
from regtui.model.diagnostics.symptoms import MOST_ROWS
from regtui.model.fits.fit import Model

# How programs write a missing value as text. NA and None are not here, since they are often real levels.
NO_VALUE = ("nan", "NaN", "null", "NULL", "N/A", "n/a", "<NA>", "?")
FEWEST_DISTINCT = 12  # rows. The chance that each occurs an even number of times is then slight


def data_notes(model: Model) -> Iterator[Note]:
    yield from _copies(model)
    for name, values in _plain_numbers(model):
        yield from _codes(model, name, values)
        yield from _identifiers(model, name, values)
        yield from _digits_of_dates(model, name, values)
        yield from _zeros_as_missing(name, values)
    for name, levels in _plain_text(model):
        yield from _missing_as_level(name, levels)
        yield from _months_as_levels(model, name, levels)


def _plain_numbers(model: Model) -> Iterator[tuple[Name, Vector]]:
    """Each predictor that is a column of numbers as it stands, with some of its values."""
    for node, kind in model.layout.variables.items():
        if isinstance(node, Name) and isinstance(kind, Numbers) and kind.kind == "number":
            yield node, as_numbers(model.sample.variable(node).take(slice(MOST_ROWS))).values


def _codes(model: Model, column: Name, some: Vector) -> Iterator[Note]:
    name = column.name
    if values := _few_small_values(model, column, some):
        text = f"{name} is only ever {listing(map(brief, values))}: are those category codes?"
    elif sounds_like_codes(name) and Numbers(some).whole and 3 <= len(np.unique(some)) <= len(some) // 2:
        text = f"{name} is fitted as an amount, with one slope: are its numbers category codes?"
    else:
        return
    remedy = Remedy(f"Make {name} a factor", "formula", str(transformed(model.formula, name, "f")))
    yield Note("codes", text, f"If so, write factor({Name(name)}).", variable=name, remedies=(remedy,))


def _identifiers(model: Model, column: Name, some: Vector) -> Iterator[Note]:
    name = column.name
    if sounds_like_codes(name) and Numbers(some).whole and len(np.unique(some)) == len(some) > 2:
        text = f"{name} is fitted as an amount, with one slope: does it only label the rows?"
        remedy = Remedy(f"Leave out {name}", "formula", str(without(model.formula, name)))
        yield Note("identifier", text, "If so, leave it out.", variable=name, remedies=(remedy,))


def _few_small_values(model: Model, column: Name, some: Vector) -> list[float]:
    if not _small_and_whole(some) or len(np.unique(some)) > 7 or not (few := tally(model.sample, column, 7)):
        return []
    values = as_numbers(few[0]).values
    return list(values) if _small_and_whole(values) and 3 <= len(values) <= model.n // 6 else []


def _small_and_whole(values: Vector) -> bool:
    return bool(values.min() >= 0 and np.ptp(values) < 10) and Numbers(values).whole


def _digits_of_dates(model: Model, column: Name, some: Vector) -> Iterator[Note]:
    if some[0] < 1800 or len(levels := np.unique(some)) < 6 or not (time := time_meant(levels)):
        return
    name, time = column.name, time.replace("COLUMN", str(Name(column.name)))
    variable = parse_expression(time if time.startswith("as.Date") else f"I({time})")
    text = f"{name} looks like the digits of a date, which leap where a month or a year ends."
    remedy = Remedy(f"Read {name} as a date", "formula", str(with_variable(model.formula, name, variable)))
    advice = f"For even steps in time, write {variable}."
    yield Note("date-digits", text, advice, warning=True, variable=name, remedies=(remedy,))


def _zeros_as_missing(column: Name, some: Vector) -> Iterator[Note]:
    """As with a blood pressure of 0. Its rows lie so far out that they all but settle the slope."""
    others = some[some != 0]
    if not 2 <= len(some) - len(others) <= len(some) / 4 or len(np.unique(others)) <= MANY_VALUES:
        return
    if others.min() > (spread := others.std()) and others.mean() > 3.5 * spread:
        name, test = column.name, f"{column} != 0"
        text = f"{name} is sometimes 0, far below its other values: does that mean missing?"
        remedy = Remedy(f"Leave out the rows where {name} is 0", "where", test)
        yield Note("zeros", text, f"If so, filter on {test}.", variable=name, remedies=(remedy,))


def _plain_text(model: Model) -> Iterator[tuple[Name, Sequence[str]]]:
    """Each predictor that is a column of categories as it stands, with its levels."""
    for node, levels in model.layout.levels.items():
        if isinstance(node, Name) and len(levels) <= MOST_ROWS:
            yield node, levels


def _missing_as_level(column: Name, levels: Sequence[str]) -> Iterator[Note]:
    for level in filter(NO_VALUE.__contains__, levels):
        text = f"'{level}' is fitted as a level of {column.name}."
        advice = f"If it means missing, give --na {shlex.quote(level)}."
        remedy = Remedy(f"Treat '{level}' as missing", "na", level)
        yield Note("missing-level", text, advice, variable=column.name, remedies=(remedy,))


def _months_as_levels(model: Model, column: Name, levels: Sequence[str]) -> Iterator[Note]:
    if len(levels) < 3 or not short_months(levels):
        return
    name, variable = column.name, Call("as.Date", (column, String("%b-%y")))
    text = f"{name} is fitted as {len(levels):,} categories, since {levels[0]} could be a month or a day."
    remedy = Remedy(f"Read {name} as months", "formula", str(with_variable(model.formula, name, variable)))
    advice = f"For a trend over months, write {variable}."
    yield Note("short-months", text, advice, variable=name, remedies=(remedy,))


def _copies(model: Model) -> Iterator[Note]:
    """As after a file was appended to itself, or a join that matched each row twice."""
    if not model.sample.whole or model.sample.counting or model.clustering or model.perfect:
        return
    # A look at a few rows mostly shows one that has no copy, and spares sorting them all.
    y, times = model.y, 0
    for value in y[:: len(y) // FEWEST_DISTINCT + 1]:
        if (times := int(np.gcd(times, np.count_nonzero(y == value)))) == 1:
            return
    residuals = np.round(model.residuals / model.sigma, 6)
    counts = np.unique(y + 1j * residuals, return_counts=True)[1]
    if len(counts) >= FEWEST_DISTINCT and (times := int(np.gcd.reduce(counts))) > 1:
        text = f"The same rows occur {times} times over. If they are copies, the errors are too small."
        yield Note("copies", text, "Look for a file that was added twice, or a faulty join.", warning=True)
