"""Lengths of time, read as seconds: 1:02:03, 26:04, 850ms, 0m1.7s, 2 days 04:00:00."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regtui.data.columns import Vector
from regtui.data.text.cells import PADDING, Cells

_SECONDS = {
    spelling: seconds
    for seconds, spellings in {
        1e-9: "ns",
        1e-6: "us µs μs",
        1e-3: "ms msec",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86_400: "d day days",
    }.items()
    for spelling in spellings.split()
}
_AMOUNT = r"(?P<whole>[0-9]{1,15})(?:[.,](?P<fraction>[0-9]{1,15}))?"
_PART = re.compile(rf"{_AMOUNT} ?(?P<unit>[^\W\d_]+),? ?")
_CLOCK = re.compile(
    r"(?:(?P<days>[0-9]{1,9})(?: days?,? |-))?(?:(?P<hours>[0-9]{1,4}):)?(?P<minutes>[0-9]{1,3}):"
    r"(?P<whole>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,15}))?(?:[ \u202f]?(?P<half>[ap])m)?",
    re.I,
)


@dataclass(frozen=True)
class Digits:
    """One run of digits in a length of time."""

    span: tuple[int, int]
    seconds: float  # that each unit of it is worth
    limit: float = np.inf  # the minutes on a clock stay below 60
    wrap: float = np.inf  # 12 am is hour 0


@dataclass(frozen=True)
class Duration:
    parts: tuple[Digits, ...]
    negative: bool
    units: frozenset[float] = frozenset()  # those written out, in seconds
    short_clock: bool = False  # 26:04, which could also be hours and minutes
    added: float = 0  # twelve hours after noon


@lru_cache(maxsize=4096)
def duration_of(text: str) -> Duration | None:
    start, stop = len(text) - len(text.lstrip(PADDING)), len(text.rstrip(PADDING))
    negative = text[start : start + 1] == "-"
    if negative:
        start += 1
    if stop > 80 or not text[start : start + 1].isdigit():
        return None
    if clock := _CLOCK.fullmatch(text, start, stop):
        return _on_a_clock(clock, negative)
    parts: list[Digits] = []
    units: list[float] = []
    while start < stop:
        match = _PART.match(text, start, stop)
        seconds = _SECONDS.get(match["unit"]) if match else None
        if not match or not seconds or (units and seconds >= units[-1]):
            return None
        parts += [Digits(match.span("whole"), seconds), _fraction(match, seconds)]
        units.append(seconds)
        start = match.end()
    return Duration(tuple(parts), negative, frozenset(units))


def _on_a_clock(match: re.Match[str], negative: bool) -> Duration:
    if match["half"] and not match["hours"]:
        parts = [Digits(match.span("minutes"), 3600, 13, 12), Digits(match.span("whole"), 60, 60)]
    else:
        parts = [
            Digits(match.span("days"), 86_400),
            Digits(match.span("hours"), 3600, 13, 12) if match["half"] else Digits(match.span("hours"), 3600),
            Digits(match.span("minutes"), 60, 60 if match["hours"] else np.inf),
            Digits(match.span("whole"), 1, 60),
            _fraction(match, 1),
        ]
    short = not (match["hours"] or match["fraction"] or match["half"])
    afternoon = match["half"] in ("p", "P")
    return Duration(tuple(parts), negative, short_clock=short, added=43_200 if afternoon else 0)


def _fraction(match: re.Match[str], seconds: float) -> Digits:
    return Digits(match.span("fraction"), seconds / 10 ** len(match["fraction"] or ""))


def are_durations(shapes: Iterable[str]) -> bool:
    """One unit alone proves nothing: 100m is a distance, and 1990s a decade."""
    found = [duration for duration in map(duration_of, shapes) if duration]
    units = {unit for duration in found for unit in duration.units}
    return len(units) > 1 or any(not duration.units for duration in found) or min(units, default=1) < 1


def read_durations(cells: Cells) -> Vector:
    """Seconds for each text, or NaN."""
    shapes, values = cells.shapes, np.full(len(cells.texts), np.nan)
    for shape, text in enumerate(shapes.texts):
        if duration := duration_of(text):
            total = np.full(len(shapes.members(shape)), duration.added, float)
            for part in duration.parts:
                amounts = shapes.whole_numbers(shape, part.span)
                total += np.where(amounts < part.limit, amounts % part.wrap * part.seconds, np.nan)
            values[shapes.members(shape)] = (-total if duration.negative else total).round(12)
    return values
