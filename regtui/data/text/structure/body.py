"""The shape of a table's rows of data, by which every other line is known.

The body of a table is a run of rows of one width, with values (numbers or dates) in the same fields. A header
has words in those fields, a note has nothing in them, and a summary row has values under an unusual label.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from regtui.data.text.census import Kind, is_qualified, kind_of
from regtui.data.text.structure.records import TextLine

FIELDS = 60  # the first of a wide table are enough to judge its rows by
VOTERS = 40  # rows

_YEAR = re.compile(r"(1[89]|20)\d\d")
_FLAGGED_YEAR = re.compile(rf"{_YEAR.pattern} ?([*†]+|[a-zA-Z]|[(\[][a-zA-Z][)\]])?")
_PERIODS = {
    "year": _YEAR,
    "quarter": re.compile(rf"{_YEAR.pattern}[- ]?Q[1-4]"),
    "month": re.compile(rf"{_YEAR.pattern}([- ]?M\d\d?|[- ][A-Za-z]{{3}}|-(0\d|1[012]))"),
}
# What stands under a column's name: a unit, a type, a question, or a survey tool's identifier.
_CAPTION = re.compile(
    r"""[(\[{<].*[)\]}>] | .*[%°‰µ²³?$€£].* | \S+/\S+ | \S+\ \S+\ .+ | \d+[sdn] | [a-z]+\^?-\d
    | [kcmnud]?(m|g|l|s|v|a|w|pa|hz|j|n|mol|bar|wh|b)[23]? | deg(rees?)?[ _]?\w* | [cfkht] | pp[mbt]
    | (sec|second|min|minute|hr|hour|day|week|month|year|yr|volt|amp|met(er|re)|gram|unit|count)s?
    | points | ft | in | lbs? | oz | mph | rpm | bpm | psi | mmhg | kcal | usd | eur | gbp | percent
    | (u?int|float|[iuf])\d+ | int(eger)? | bigint | double | float | num(ber|eric)? | decimal.* | real
    | str(ing)? | text | varchar | bool(ean)? | date(time)? | timestamp | continuous | discrete
    | psu | ntu | celsius | utc""",
    re.I | re.X,
)


def is_value(kind: Kind) -> bool:
    return kind not in ("word", "missing")


def is_remark(line: TextLine) -> bool:
    """Plainly a comment, whatever the table looks like. `#1` and `# of rooms` may be cells."""
    return bool(re.match(rb"\s*#(#|\s*$| (?!of\b))", line.written))


def pattern_of(label: str) -> str:
    """S7 and S12 are labels of one pattern."""
    return re.sub(r"\d+", "9", label)


@dataclass(frozen=True)
class Body:
    width: int
    full: int  # the most cells that a row fills
    kinds: Mapping[int, Kind]  # of the fields that hold values
    labels: Mapping[int, Counter[str]]  # of the other fields, the rows that have each pattern
    rows: int  # that were looked at
    years: bool  # most values look like years

    @classmethod
    def of(cls, lines: Sequence[TextLine]) -> "Body":
        """From lines among which the rows of data carry the most values."""
        lines = [line for line in lines if not is_remark(line)] or lines
        if sum(line.filled > 1 for line in lines) > 1:
            lines = [line for line in lines if line.filled > 1]
        weights: Counter[int] = Counter()
        for line in reversed(lines):
            weights[len(line.cells)] += 1 + 2 * count_values(line)
        width = weights.most_common(1)[0][0]
        lines = [line for line in lines if len(line.cells) == width]
        lines = _without_prose(lines)
        kinds, labels, years = {}, {}, Counter[bool]()
        for field in range(min(width, FIELDS)):
            cells = [line.cells[field] for line in lines]
            voters = cells[:: 1 + len(cells) // VOTERS]
            votes = Counter(kind for kind in map(kind_of, voters) if kind != "missing")
            words = votes.pop("word", 0)
            if votes and votes.total() >= words:
                kinds[field] = max(votes, key=lambda kind: (votes[kind], kind == "number"))
                years.update(bool(_YEAR.fullmatch(cell)) for cell in voters)
            elif words:
                labels[field] = Counter(map(pattern_of, cells))
        full = max(line.filled for line in lines)
        return cls(width, full, kinds, labels, len(lines), years[True] > years[False])

    def values(self, line: TextLine) -> int:
        """How many cells hold the kind of value that their column does."""
        found = ((kind_of(line.cell(field)), usual) for field, usual in self.kinds.items())
        return sum(kind == usual or (kind, usual) == ("number", "measure") for kind, usual in found)

    def misfits(self, line: TextLine) -> list[str]:
        """The cells in columns of values that hold something else."""
        return [
            cell
            for field, usual in self.kinds.items()
            if (kind := kind_of(cell := line.cell(field))) not in (usual, "missing")
            and (kind, usual) != ("number", "measure")
            and not is_qualified(cell)
        ]

    def familiarity(self, line: TextLine) -> Literal["like", "new", "unlike", "none"]:
        """How a line's labels compare with the data's. Among names that all differ, any is just "new"."""
        verdicts = set()
        for field, patterns in self.labels.items():
            seen = patterns[pattern_of(line.cell(field))]
            usual = sum(rows for pattern, rows in patterns.items() if rows > 1 and pattern)
            if seen > 1 and line.cell(field):
                verdicts.add("like")
            elif usual >= 0.7 * (self.rows - 3) and usual > 2 and 5 * seen <= self.rows + 4:
                verdicts.add("unlike")
            else:
                verdicts.add("new")
        if "unlike" in verdicts:
            return "unlike"
        if "like" in verdicts:
            return "like"
        return "new" if verdicts else "none"

    def is_data(self, line: TextLine) -> bool:
        """A row that could be nothing else. Others may be data too, by standing among such rows."""
        if 2 * line.filled <= self.full and len(line.cells) < self.width:
            return False
        values = self.values(line)
        return values > 0 and values >= len(self.misfits(line)) and (line.filled > 1 or self.full == 1)

    def is_comment(self, line: TextLine) -> bool:
        if not line.written.lstrip().startswith(b"#") or kind_of(line.cells[0]) == "missing":
            return False
        return is_remark(line) or 0 in self.kinds or len(line.cells) != self.width or bool(self.misfits(line))

    def is_header(self, line: TextLine) -> bool:
        """Words, or a run of years, over the columns of values."""
        if line.filled < min(2, self.full):
            return False
        return (bool(self.misfits(line)) and not self.values(line)) or self.has_years(line)

    def has_years(self, line: TextLine) -> bool:
        cells = [cell for field in self.kinds if is_value(kind_of(cell := line.cell(field)))]
        if self.years or not cells or not all(map(_FLAGGED_YEAR.fullmatch, cells)):
            return False
        steps = {int(later[:4]) - int(earlier[:4]) for earlier, later in pairwise(cells)}
        return all(0 < step <= 50 for step in steps) or all(-50 <= step < 0 for step in steps)

    def starts_table(self, line: TextLine, set_off: bool) -> bool:
        """A header below rows of data. Unless a gap or a title sets it off, it might be a row of strays."""
        if not self.is_header(line) or (self.familiarity(line) == "like" and not set_off):
            return False
        words = self.misfits(line)
        if set_off:
            return bool(words) or (self.values(line) > 1 and self.familiarity(line) != "like")
        return len(set(words)) == len(words) == len(self.kinds) > 1 and line.filled >= self.full

    def is_caption(self, line: TextLine, share: float = 0.5) -> bool:
        """Units, types or questions, as opposed to names, and to a first row of stray cells."""
        words = self.misfits(line) if not self.values(line) else []
        return bool(words) and sum(bool(_CAPTION.fullmatch(word)) for word in words) >= share * len(words)

    def is_note(self, line: TextLine, set_off: bool) -> bool:
        """For a line at the end of the table, which is `set_off` if a gap or a note stands above it."""
        prose = bool(re.search(r":( |$)|^[*(†©]|\S +\S+ +\S", line.label)) and kind_of(line.label) == "word"
        if self.width == 1:
            return bool(self.kinds) and prose and (set_off or line.label.startswith("("))
        short = len(line.cells) < self.width
        familiar = 0 in self.labels and self.labels[0][pattern_of(line.cells[0])] > 1 and not prose
        if line.filled == 1:
            apart = set_off or prose or short or (0 in self.kinds and bool(line.cells[0]))
            return kind_of(line.label) in ("word", "measure") and apart and (short or not familiar)
        if len(line.cells) == self.width and self.values(line):
            odd = set_off or 0 in self.kinds or self.familiarity(line) == "unlike"
            return odd and not familiar and bool(re.match(r"[^\W\d][\w ]{0,20}: ", line.label))
        if len(line.cells) != self.width and (set_off or prose):
            return not (self.is_data(line) and (familiar or 0 in self.kinds) and not self.misfits(line))
        if not self.kinds or familiar:
            return False
        return (set_off and (prose or line.filled < self.full)) or (prose and ":" in line.label)


def _without_prose(lines: Sequence[TextLine]) -> Sequence[TextLine]:
    """Without a header above the lines that have values, and without sentences above or below them."""
    valued = [at for at, line in enumerate(lines) if count_values(line)]
    if not valued:
        return lines
    above, below = lines[: valued[0]], lines[valued[-1] + 1 :]
    is_prose = [2 * sum(line.label.count(" ") > 1 for line in part) > len(part) for part in (above, below)]
    start = valued[0] if len(above) < 10 or (is_prose[0] and len(valued) > 2) else 0
    ends = below and len(valued) > 2 and (below[0].after_gap or is_prose[1])
    return lines[start : valued[-1] + 1 if ends else None]


def count_values(line: TextLine) -> int:
    return sum(is_value(kind_of(cell)) for cell in line.cells[:FIELDS])


def period_of(row: TextLine) -> str:
    """What span of time its first cell names, if any."""
    return next((period for period, label in _PERIODS.items() if label.fullmatch(row.cells[0])), "")


def table_among(lines: Sequence[TextLine]) -> TextLine | None:
    """The header of a table in what would be surroundings. Details such as `NumberRows,24` make no table."""
    lines = [line for line in lines if not is_remark(line)]
    for at, header in enumerate(lines):
        if header.filled < 2 or 2 * count_values(header) > header.filled:
            continue
        rows = []
        for line in lines[at + 1 : at + 6]:
            if len(line.cells) != len(header.cells) or line.after_gap or not count_values(line):
                break
            rows.append(line)
        columns = [
            field
            for field, name in enumerate(header.cells[:FIELDS])
            if kind_of(name) == "word"
            and all(kind_of(row.cells[field]) in ("number", "date") for row in rows)
        ]
        if (len(rows) >= 2 and len(columns) >= 2) or (len(rows) == 5 and columns and ":" not in header.label):
            return header
    return None
