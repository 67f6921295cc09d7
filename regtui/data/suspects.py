"""Values that read cleanly but probably mean something else: codes for missing, levels spelt twice, and
measurements that were taken for text.

The checks take summaries that merge, so they give the same verdict however the rows are partitioned.
"""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regtui.data.columns import Categories, Column, Numbers, Vector
from regtui.errors import Remedy, UserError, listing
from regtui.figures import count

KEEP = "none"  # as a value of --na: what looks like a code is real
# More distinct values than this look like measurements, and fewer may be the settings of a design.
MANY_VALUES = 10
MOST_LEVELS_COMPARED = 20_000  # beyond this a column holds identifiers, in which letter case often counts

_ANSWERS = [{"yes", "no"}, {"male", "female"}, {"true", "false"}]  # which are also written as one letter
_NO_ANSWER = {"other", "unknown", "u", "?", "-"}

_MEASURED = re.compile(r"([^\w\s(\[#]{1,2}|[A-Z]{1,2}\$|Rs\.?|\w+=)? ?\d")
_CODE = re.compile(r"[0-9]+|(19|20)[0-9]{2}\D.*")  # as are 007 and 2020Q1

_WHOLE_NINES = [10**digits - 1 for digits in range(2, 13)]
_NINES = {nines / 10**places for nines in _WHOLE_NINES for places in range(4) if nines / 10**places >= 99}
_NINES |= {float(f"9.{'9' * places}e{power}") for places in range(2, 6) for power in range(9, 38)}
# Well logs and 16-bit instruments have codes of their own.
_NEGATIVE_CODES = {-nines for nines in _NINES} | {-9.99, -9.999, -999.25, -7777, -8888, -32767, -32768}
_ROUND = {-digit * 10.0**power for digit in range(1, 10) for power in range(10)}
_ROUND |= {-digits * 10.0**power for digits in range(15, 100, 10) for power in range(1, 9)}
# Surveys pair 99 with 98 for "don't know". These would hide the gap beside a code, but prove nothing alone.
_COMPANIONS = {
    sign * value
    for nines in _WHOLE_NINES
    for value in (nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)
    for sign in (1.0, -1.0)
}
_CODES = _NINES | _NEGATIVE_CODES | _ROUND
_CANDIDATES = _CODES | _COMPANIONS


def may_hold_code(low: float, high: float) -> bool:
    """Whether a column with this smallest and largest value is worth a `CodeCensus`. Few are."""
    return low < high and (
        _as_written(min(low, 0)) in _CANDIDATES or _as_written(max(high, 0)) in _CANDIDATES
    )


def _as_written(value: float) -> float:
    """-999.9 stored in single precision comes back as -999.900024."""
    if 1 < abs(value) < 1e38 and float(value) == float(np.float32(value)):
        return float(str(np.float32(value)))
    return float(value)


@dataclass(frozen=True)
class CodeCensus:
    """How often each value that could be a code occurs, and where the other values lie."""

    candidates: Counter[float] = field(default_factory=Counter)
    low: float = np.inf
    high: float = -np.inf
    distinct: frozenset[float] = frozenset()  # the smallest of the others: just enough to tell many from few

    @classmethod
    def of(cls, values: Vector) -> "CodeCensus":
        found, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        listed = np.array(list(_CANDIDATES))
        possible = np.isin(found, listed) | np.isin(found, listed.astype(np.float32))
        written = map(_as_written, found[possible].tolist())
        candidates = Counter(dict(zip(written, counts[possible].tolist(), strict=True)))
        others = found[~possible]
        if not len(others):
            return cls(candidates)
        return cls(candidates, others[0], others[-1], frozenset(others[: MANY_VALUES + 1].tolist()))

    def merge(self, other: "CodeCensus") -> "CodeCensus":
        return CodeCensus(
            self.candidates + other.candidates,
            min(self.low, other.low),
            max(self.high, other.high),
            frozenset(sorted(self.distinct | other.distinct)[: MANY_VALUES + 1]),
        )


def check_codes(name: str, census: CodeCensus, na: Sequence[str] = ()) -> None:
    """Refuse a column in which a repeated value stands far from the rest and looks like a code."""
    if KEEP in na or not census.distinct:
        return
    low, high, distinct = census.low, census.high, len(census.distinct)
    far = []
    # From the inside out: a candidate that is near the rest joins it.
    for value in sorted(census.candidates, key=lambda value: max(census.low - value, value - census.high)):
        if _is_far(value, low, high, distinct):
            far.append(value)
        else:
            low, high, distinct = min(low, value), max(high, value), distinct + 1
    far = [value for value in far if not low <= value <= high]
    if not any(value in _CODES and census.candidates[value] > 1 for value in far):
        return
    codes = [f"{value:.15g}" for value in sorted(far, key=lambda value: value not in _CODES)]
    rows = count(sum(census.candidates[value] for value in far), "row")
    options = " ".join(f"--na {code}" for code in codes)
    raise UserError(
        f"Column '{name}' has {listing(codes)} in {rows}, far from its other values ({low:.6g} to "
        f"{high:.6g}). That looks like a code for missing.",
        f"Give {options} to treat it as missing, or --na {KEEP} if it is real.",
        remedies=[
            *(Remedy(f"Treat {code} as missing", "na", code) for code in codes),
            Remedy(f"Keep {listing(codes)} as a real value", "na", KEEP),
        ],
    )


def _is_far(value: float, low: float, high: float, distinct: int) -> bool:
    gap, span = max(low - value, value - high), high - low
    if gap <= 0 or distinct < 2:
        return gap > 0 and abs(value) >= 999 and value not in _ROUND
    if value > 0:
        # A series of doses or prices may well end in 99, a few times the one before.
        return gap > (span if value >= 777 or distinct > MANY_VALUES else 3 * span)
    if value > high:
        return False
    if value not in _ROUND:
        return low >= 0 or gap > span / 2
    if distinct <= MANY_VALUES:
        return gap > (2 if value == -9 and low >= 0 else 5) * span
    # Among measurements that are never negative, -200 stands out even if they run to thousands.
    if low >= 0:
        return gap > (span / 20 if value <= -100 or value == -9 else span / 2)
    return gap > span


def check_levels(name: str, rows: Mapping[str, int]) -> None:
    """Refuse text in which one level is spelt two ways. `rows` counts the rows in use of each level."""
    if len(rows) > MOST_LEVELS_COMPARED:
        return
    alike: dict[str, list[str]] = {}
    for level, number in rows.items():
        if number:
            plain = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".。").split())
            alike.setdefault(plain or level, []).append(level)
    for words in _ANSWERS:
        # Among other letters, N or F may well be a code of its own.
        if alike.keys() <= {*words, *(word[0] for word in words), *_NO_ANSWER}:
            for word in words & alike.keys():
                alike[word] += alike.pop(word[0], [])
    clashes = sorted(
        sorted(levels, key=lambda level: (-rows[level], level))
        for levels in alike.values()
        if len(levels) > 1 and not _are_short_codes(levels, rows)
    )
    if not clashes:
        return
    column = in_formula(name)
    cases = [f"{column} == {quoted(rare)} ~ {quoted(usual)}" for usual, *rest in clashes for rare in rest]
    merged = f"{column} = case_when({', '.join(cases)}, TRUE ~ {column})"
    if len(cases) > 1 and all(len(set(map(str.lower, levels))) == 1 for levels in clashes):
        shortest = f"{column} = tolower({column})"
    else:
        shortest = merged
    spellings = [" and ".join(f"'{level}'" for level in levels) for levels in clashes]
    raise UserError(
        f"Column '{name}' has levels that look like one spelt two ways: {listing(spellings, 3)}.",
        f"Merge them with --let {shlex.quote(shortest)}, or write factor({column}) to keep them apart.",
        remedies=[
            Remedy("Merge them under the commonest spelling", "let", merged),
            Remedy("Keep them apart", "let", f"{column} = factor({column})"),
        ],
    )


def _are_short_codes(levels: Sequence[str], rows: Mapping[str, int]) -> bool:
    """Letter case carries meaning in genotypes (Aa, AaBb), and in other short codes that are all common."""
    if len(set(map(len, levels))) > 1 or not all(level.isascii() and level.isalnum() for level in levels):
        return False
    if re.fullmatch(r"(?:([a-z])\1)+", levels[0].lower()):
        return True
    counts = [rows[level] for level in levels]
    short = sum(map(str.isalpha, levels[0])) <= 2 and levels[0].lower() not in ("no", "ok")
    return short and min(counts) >= max(2, max(counts) / 5)


def look_measured(levels: Sequence[str]) -> bool:
    """Whether these many levels start with numbers, as do 5'11" and $1.2M, and are no codes or periods."""
    if len(levels) <= 2 * MANY_VALUES:
        return False
    some = levels[:: len(levels) // 200 + 1]
    measured = [level for level in some if _MEASURED.match(level)]
    return len(measured) >= 0.9 * len(some) and 2 * sum(map(bool, map(_CODE.fullmatch, measured))) < len(some)


def check_measured(name: str, rows: Mapping[str, int]) -> None:
    """Refuse levels that `look_measured` if many have one row: real categories repeat."""
    lone = [level for level, number in rows.items() if number == 1]
    if 5 * len(lone) >= len(rows):
        column = in_formula(name)
        raise UserError(
            f"Column '{name}' has cells such as '{lone[0]}', which are no plain numbers. "
            f"Unless you rewrite them, it would be fitted as {len(rows):,} categories.",
            f"Write them as numbers in one unit, or write factor({column}) if they are categories.",
            remedies=[Remedy("Fit them as categories all the same", "let", f"{column} = factor({column})")],
        )


def heads_groups(column: Column) -> bool:
    """Whether it starts as names that each stand once, above a run of empty cells."""
    if not isinstance(column, Categories):
        return False
    codes = column.codes[:1000]
    names = codes[codes >= 0]
    return bool(codes[0] >= 0 and 1 < len(names) <= len(codes) / 2 and len(set(names.tolist())) == len(names))


def without_codes(column: Column, na: Sequence[str]) -> Column:
    """With the values that the user named as missing. A number matches however it is written: -99, -99.0."""
    marks = missing_marks(na)
    if marks and isinstance(column, Numbers) and column.kind == "number":
        codes = np.array(missing_numbers(marks), np.float32 if column.coarse else float)
        if (coded := np.isin(column.values, codes)).any():
            return replace(column, values=np.where(coded, np.nan, column.values))
    if marks and isinstance(column, Categories):
        kept = np.array([level not in marks for level in column.levels], bool)
        if not kept.all():
            renumbered = np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(column.codes.dtype)
            levels = [level for level in column.levels if level not in marks]
            numbers = None if column.numbers is None else column.numbers[kept]
            return replace(column, codes=renumbered[column.codes], levels=levels, numbers=numbers)
    return column


def missing_marks(na: Sequence[str]) -> frozenset[str]:
    """`None` with a capital is an ordinary mark: only `none` itself is the word for keeping codes."""
    return frozenset(mark.strip() for mark in na) - {KEEP}


def missing_numbers(marks: frozenset[str]) -> list[float]:
    plain = (mark.replace("−", "-").replace(",", ".") for mark in marks)
    return [float(mark) for mark in plain if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", mark)]


def in_formula(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def quoted(text: str) -> str:
    """As a formula spells a text."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
