"""Finding the table in a text: its separator, its header under titles, and its end above footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from regtui.data.reading import GAPS, SPACES
from regtui.data.text.inference import kind_of
from regtui.data.text.records import Records

Row: TypeAlias = list[str]

VOTERS = 40
_UNSPLIT = re.compile(r'[\t;|]|,(?! )|[\d%]\s+[-$]{0,2}\d|"\s+"')
_TOTAL = re.compile(r"((grand |sub)?totals?|totale|totaal|sum|summe|gesamt|average|mean):?", re.I)


@dataclass(frozen=True)
class Layout:
    first: int  # the first row of data, among those that are not blank
    names: list[str]
    header: bool
    row_names: bool
    row_numbers: bool
    most_fields: int | None  # None where empty fields at the end of a row cannot hide a shifted cell


def find_separator(head: bytes) -> str:
    """The one that splits most evenly, finds a header and leaves least unsplit. Ties go to the rarer."""
    present = [separator for separator in ("\t", ";", "|", ",", SPACES, GAPS) if separator.encode() in head]
    if len(present) == 1 and present != [SPACES]:
        return present[0]
    scores = {separator: _score(head, separator) for separator in present}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _score(head: bytes, separator: str) -> float:
    records = Records(head, separator)
    rows = records.cells()
    rows = [row for row in rows if not _is_comment(row)] or rows
    first, rows = rows[:10], rows[:: 1 + len(rows) // VOTERS]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or widths.total() < 0.3 * len(rows):
        return 0
    width, even = widths.most_common(1)[0]
    cells = [cell for row in rows if len(row) == width for cell in row[:VOTERS]]
    words = [cell for cell in cells if kind_of(cell) == "word"]
    if records.aligned and (even < 0.6 * len(rows) or (len(words) == len(cells) and len(rows) > 1)):
        return 0
    unsplit = sum(bool(_UNSPLIT.search(word)) or word.endswith(",") for word in words) / len(cells)
    top = [row for row in first if len(row) == width][:1]
    headed = any(all(kind_of(cell) != "number" and not _UNSPLIT.search(cell) for cell in row) for row in top)
    return 2 + (widths.total() + even) / len(rows) + headed - 2 * unsplit - 0.1 * records.aligned


def find_layout(rows: Sequence[Row], sections: Sequence[int], separator: str) -> Layout:
    """`sections` counts the blank lines above each row."""
    uncommented = [row for row in rows if not _is_comment(row)] or rows
    body = uncommented[len(uncommented) // 2 :]
    usual = Counter(map(len, reversed(body))).most_common(1)[0][0]
    at = _header_row(rows, sections, body, usual)
    if at is None:
        first = next(index for index, row in enumerate(rows) if 2 * _filled(row) > min(map(_filled, body)))
        written, data = [""] * usual, rows[first:]
    else:
        first = at + 1
        written, data = [" ".join(name.split()) for name in rows[at]], rows[first:]
    if written[0] == "#" and len(written) == usual + 1:
        written = written[1:]
    regular = [row for row in data if len(row) == usual]
    row_names = _has_row_names(written, regular, separator) and len(regular) > 0.9 * len(data)
    names = [""] * row_names + written
    most = max(usual, len(names))
    while len(names) > 1 and not names[-1] and not any(any(row[len(names) - 1 : len(names)]) for row in data):
        names.pop()
    last_is_full = all(any(row[len(names) - 1 : len(names)]) for row in regular)
    row_numbers = at is not None and not names[0] and len(names) > 1 and _counts_rows(data)
    return Layout(first, names, at is not None, row_names, row_numbers, None if last_is_full else most)


def _header_row(rows: Sequence[Row], sections: Sequence[int], body: Sequence[Row], usual: int) -> int | None:
    """Of the rows above the data, the one with the most words over columns of values."""
    kinds = {field: _usual_kind(body, field) for field in range(usual)}
    valued = {field: kind for field, kind in kinds.items() if kind != "word"}
    full = max(map(_filled, body))
    if not valued:
        return next(index for index, row in enumerate(rows) if 2 * _filled(row) > full or row in body)
    scores: dict[int, tuple[int, int, int]] = {}
    for index, row in enumerate(rows):
        joined = sections[min(index + 1, len(rows) - 1)] == sections[index]
        # R and pandas leave the column of row names without a name.
        short = len(row) == usual - 1 > 1 and joined
        cells = dict(enumerate([""] * short + row))
        labels = sum(kind_of(cells.get(field, "")) not in (kind, "missing") for field, kind in valued.items())
        if (
            not labels
            and not scores
            and _are_headings([cells.get(field, "") for field in valued], rows[index + 1 :])
        ):
            labels = len(valued)
        if labels and not (_is_comment(row) and len(row) < usual):
            named = len(set(row) - {""}) + (joined and not cells[0])
            if 2 * named > full or (len(row) >= usual and named > 1):
                scores[index] = (labels, named, sections[index])
        elif 2 * _filled(row) > full and any(
            kind_of(cells.get(field, "")) == kind for field, kind in valued.items()
        ):
            # Two cells may be a line of details such as "Rows,24", if a blank line sets them off.
            details = _filled(row) <= 2 and sections[min(index + 10, len(rows) - 1)] > sections[index]
            if not details or max(scores.values(), default=(0, 0))[1] >= full:
                break
    if not scores and not any(kind_of(cell) in valued.values() for cell in rows[0]) and _filled(rows[0]) > 1:
        return 0
    return max(scores, key=scores.__getitem__, default=None)


def _usual_kind(body: Sequence[Row], field: int) -> str:
    cells = (row[field] for row in body[:: 1 + len(body) // VOTERS] if field < len(row))
    kinds = Counter(kind for kind in map(kind_of, cells) if kind != "missing")
    return max(kinds, key=lambda kind: (kinds[kind], kind != "word"), default="word")


def _are_headings(cells: Row, below: Sequence[Row]) -> bool:
    """Numbers that name columns: years over other figures, or pandas' 0, 1, 2."""
    cells = [cell for cell in cells if cell]

    def years(row: Row) -> int:
        return sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in row)

    if len(cells) > 1 and cells == list(map(str, range(len(cells)))):
        return not all(cell.isdigit() for row in below[:VOTERS] for cell in row)
    distinct = 0 < len(set(cells)) == len(cells) == years(cells)
    return distinct and 2 * sum(map(years, below[:VOTERS])) < len(cells) * len(below[:VOTERS])


def _has_row_names(header: Row, rows: Sequence[Row], separator: str) -> bool:
    """The extra field could also come from a split cell in every row, so the first must look like names."""
    if not rows or len(rows[0]) != len(header) + 1 or len(header) < 2 or not any(row[-1] for row in rows):
        return False
    names = {row[0] for row in rows}
    if all(map(str.isdigit, names)):
        # Between commas, 10,1,5 is more likely a 10 and a 1,5.
        return len(names) == len(rows) and (separator != "," or _counts_rows(rows))
    return len(names) == len(rows) and not {"number", "date"}.issuperset(map(kind_of, names))


def _counts_rows(rows: Sequence[Row]) -> bool:
    firsts = [row[0] for row in rows]
    return any(firsts == [str(start + step) for step in range(len(rows))] for start in (0, 1))


def count_footer(tail: Sequence[Row], sections: Sequence[int], head: Sequence[Row], width: int) -> int:
    """How many of the last rows are footnotes or totals rather than data."""
    end = len(tail)
    while width > 1 and end > 1:
        row = tail[end - 1]
        label = next(filter(None, row), "")
        section = [other for other, at in zip(tail, sections, strict=True) if at == sections[end - 1]]
        prose = all(other[0] and _filled(other) == 1 for other in section)
        apart = len(row) == 1 or (len(section) < len(tail) and prose)
        note = apart and label == row[0] and kind_of(label) in ("word", "measure")
        # Where Total is a level like any other, it has been seen before.
        seen = sum(label in other for other in head) > 1 or any(label in other for other in tail[: end - 1])
        if not (note or (_TOTAL.fullmatch(label) and not seen)):
            break
        end -= 1
    return len(tail) - end


def _is_comment(row: Row) -> bool:
    return row[0].partition(" ")[0].strip("#") == "" != row[0]


def _filled(row: Row) -> int:
    return sum(map(bool, row))
