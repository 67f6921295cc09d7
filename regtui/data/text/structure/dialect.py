"""How the lines of a text split into fields: by the separator that makes the best table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from regtui.data.reading import GAPS, SPACES
from regtui.data.text.census import kind_of
from regtui.data.text.structure.body import VOTERS, count_values, is_remark, is_value
from regtui.data.text.structure.quoting import wraps_every_line
from regtui.data.text.structure.records import Records, SpacedField, TextDialect, TextLine

_UNSPLIT = re.compile(r'[\t;|]|,(?! )|[\d%]\s+[-$]{0,2}\d|"\s+"')


def find_dialect(head: bytes, separator: str, encoding: str) -> TextDialect:
    """The one that makes the best table. Ties go to the rarer separator."""
    present = [mark for mark in ("\t", ";", "|", ",", SPACES, GAPS) if mark.encode() in head]
    wrapped = wraps_every_line(head)
    dialects = [
        TextDialect(mark, encoding, wrapped=wrapped) for mark in ([separator] if separator else present)
    ]
    dialects = [replace(dialect, padding=_padding(head, dialect)) for dialect in dialects]
    if len(dialects) == 1 and dialects[0].separator != SPACES:
        return dialects[0]
    # A few dozen lines from the top, the middle and the end are enough to vote.
    records = Records(head, TextDialect(dialects[0].separator if dialects else ","))
    if len(records.ends) > 3 * VOTERS and len(records.ends) == len(records.breaks):
        lines = head.splitlines(keepends=True)
        head = b"".join(lines[:VOTERS] + lines[VOTERS : -VOTERS : len(lines) // VOTERS] + lines[-VOTERS:])
    scores = {}
    for dialect in dialects:
        split = _lines(head, dialect)
        scores[dialect] = _score(split, dialect)
        for spaced in islice(_spaced_fields(split), 3) if dialect.separator == SPACES else ():
            ragged = replace(dialect, spaced=spaced)
            scores[ragged] = _score(_lines(head, ragged), ragged)
    if not separator and not any(scores.values()):
        return TextDialect(",", encoding)
    return max(scores, key=scores.__getitem__)


def _padding(head: bytes, dialect: TextDialect) -> str:
    """The comma or semicolon that ends the names, as in `x,y;;`, if it parts none of them."""
    names = head.lstrip().partition(b"\n")[0].rstrip()
    mark, before = names[-1:], names.rstrip(names[-1:])
    if mark not in (b",", b";") or dialect.aligned:
        return ""
    stray = dialect.wrapped or (mark not in before and dialect.separator.encode() in before)
    return mark.decode() if stray else ""


def _score(lines: Sequence[TextLine], dialect: TextDialect) -> float:
    widths = Counter(len(line.cells) for line in lines if len(line.cells) > 1)
    return max((_score_width(lines, width, dialect) for width, _ in widths.most_common(3)), default=0)


def _score_width(lines: Sequence[TextLine], width: int, dialect: TextDialect) -> float:
    """How much the lines of this width look like a table: unbroken, under a header, and fully split."""
    places = [at for at, line in enumerate(lines) if len(line.cells) == width]
    rows = [lines[at] for at in places]
    span = lines[places[0] : places[-1] + 1]
    evenness = (len(rows) + sum(len(line.cells) > 1 for line in span)) / (2 * len(span))
    cells = [cell for row in rows for cell in row.cells[:VOTERS]]
    words = [cell for cell in cells if kind_of(cell) == "word"]
    unsplit = sum(bool(_UNSPLIT.search(word)) or word.endswith(",") for word in words) / len(cells)
    headed = all(kind_of(cell) != "number" and not _UNSPLIT.search(cell) for cell in rows[0].cells)
    if not headed and places[0]:  # R leaves the header one name short
        above = lines[places[0] - 1]
        from_r = b'"' in above.written or (dialect.aligned and above.written.startswith(b" "))
        headed = from_r and len(above.cells) == width - 1 > 1 and not count_values(above)
    valued = sum(count_values(row) > 0 for row in rows) >= max(1, 0.8 * (len(rows) - 3))
    share = len(rows) / len(lines)
    if share < 0.3 and not (valued and len(rows) >= 3 and evenness > 0.9):
        return 0
    if dialect.aligned and (len(rows) < 0.6 * len(span) or (len(words) == len(cells) and len(lines) > 1)):
        return 0
    if dialect.aligned and headed and _stand_left_of(rows[0], rows[1:]):
        return 0
    if dialect.separator == GAPS and _starts_with_row_numbers(rows):
        return 0
    score = 2 + 2 * evenness + share - 2 * unsplit
    if valued:
        score += 1.2
    if headed:
        score += 1 if len(rows) > 2 or share > 0.5 else 0.3
    # Of two ways that make the same table, take the plainer.
    if dialect.aligned:
        score -= 0.11 if dialect.spaced and dialect.spaced.after else 0.1
    return score


def _lines(text: bytes, dialect: TextDialect) -> list[TextLine]:
    records = Records(text, dialect)
    return [line for line in records.take(records.kept()) if not is_remark(line)]


def _stand_left_of(header: TextLine, rows: Sequence[TextLine]) -> bool:
    """Whether the rows' first cells have no name above them. Some name with a space must then be split."""
    indent = len(header.written) - len(header.written.lstrip(b" "))
    ends = (len(row.cells[0].encode()) for row in rows)
    return bool(rows) and all(row.written[:1] != b" " for row in rows) and max(ends) < indent


def _starts_with_row_numbers(rows: Sequence[TextLine]) -> bool:
    """R prints each row's number just one space before the first cell."""
    numbers = [int(found[1]) for row in rows if (found := re.match(r"([0-9]{1,9}) \S", row.cells[0]))]
    return len(numbers) > 2 and numbers[:3] == [1, 2, 3] and 2 * len(numbers) > len(rows)


def _spaced_fields(lines: Sequence[TextLine]) -> Iterator[SpacedField]:
    """The ways in which words with spaces, all in one field, could make rows longer than their header."""
    header = next((line for line in lines[:5] if len(line.cells) > 1 and not count_values(line)), None)
    if header is None or b"\t" in header.written:
        return
    rows = [row for row in lines[lines.index(header) + 1 :] if row.cells != header.cells]
    width, lengths = len(header.cells), {len(row.cells) for row in rows}
    if not rows or max(lengths) == width or min(lengths) < width:
        return
    if width > 2 and _last_field_is_spaced(header, rows):
        yield SpacedField(width - 1, 0, numbers=True)
    if len(lengths) == 1:
        return  # one more field in every row is a row name
    # R and pandas leave the corner above the row names empty.
    if header.written.startswith(b" ") and min(lengths) > width:
        width += 1
    for field in range(min(width, VOTERS) - 1):
        after = width - 1 - field
        others = [*range(field), *range(-after, 0)]
        if not (_are_words(rows, field) and all(_is_of_one_kind(rows, other) for other in others)):
            continue
        # Where the field begins and ends must show, by the values beside it or by its place on the line.
        starts, _ = _edges(rows, field)
        lined_up = any(len(places) == 1 for places in _edges(rows, -after))
        if (len(starts) == 1 or field == 0 or _are_values(rows, field - 1)) and (
            lined_up or _are_values(rows, -after)
        ):
            yield SpacedField(field, after, numbers=lined_up)


def _last_field_is_spaced(header: TextLine, rows: Sequence[TextLine]) -> bool:
    """As in the output of `ps`."""
    last = len(header.cells) - 1
    if not (_are_words(rows, last) and all(_is_of_one_kind(rows, field) for field in range(last))):
        return False
    start = header.written.rstrip().rfind(b" ")
    lined_up = [re.fullmatch(rb"\s*(\S+\s+){%d}" % last, row.written[: start + 1]) for row in rows]
    return _are_values(rows, last - 1) or 2 * sum(map(bool, lined_up)) > len(rows)


def _are_words(rows: Sequence[TextLine], field: int) -> bool:
    return 5 * sum(kind_of(row.cells[field]) == "word" for row in rows) >= 4 * len(rows)


def _are_values(rows: Sequence[TextLine], field: int) -> bool:
    kinds = {kind_of(row.cells[field]) for row in rows}
    return "word" not in kinds and any(map(is_value, kinds))


def _is_of_one_kind(rows: Sequence[TextLine], field: int) -> bool:
    """Spaces in some other field would shift words in among the numbers of this one."""
    return not {"word", "number"} <= {kind_of(row.cells[field]) for row in rows}


def _edges(rows: Sequence[TextLine], field: int) -> tuple[set[int], set[int]]:
    """The places on the line where its first word starts, and where it ends."""
    texts = (row.written.decode(errors="replace") for row in rows)
    words = [list(re.finditer(r"[^ \t]+", text))[field] for text in texts]
    return {word.start() for word in words}, {word.end() for word in words}
