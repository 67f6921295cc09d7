"""The top of a table: where its body starts, and the header that stands just above."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from regtui.data.text.cells import unescaped
from regtui.data.text.census import kind_of
from regtui.data.text.structure.body import VOTERS, Body, count_values, is_remark, table_among
from regtui.data.text.structure.labels import PLAIN_NAME
from regtui.data.text.structure.records import TextDialect, TextLine


@dataclass(frozen=True)
class TableTop:
    body: Body
    rows: Sequence[TextLine]  # the first rows under the header
    above: Sequence[TextLine]  # the lines before them: titles, the header and its captions
    header: TextLine | None
    names: list[str]  # one for each field
    row_names: bool  # the header has no name for the first field
    margin: bool  # the first field is no column: it is empty, or only counts the rows
    most_fields: int | None  # None where empty fields at the end of a row cannot hide a shifted cell

    @property
    def captions(self) -> Sequence[TextLine]:
        """The lines between the header and the rows."""
        return self.above[self.above.index(self.header) + 1 :] if self.header else ()


def find_layout(lines: Sequence[TextLine], dialect: TextDialect, header: TextLine | None = None) -> TableTop:
    """Of the first table in these lines. `header` is given where it is known."""
    if header:
        body = Body.of(_first_run(lines[lines.index(header) + 1 :] or lines))
    else:
        body, first = _find_body(lines)
        if table_among(lines[:first]) and len(lines[:first]) > 2:
            return find_layout(lines[: first - 1], dialect)
        header = _find_header(lines, first, body, dialect)
        if header is None:
            while (
                first and len(lines[first - 1].cells) == body.width and not _is_title(lines[first - 1], body)
            ):
                first -= 1
    if header:
        first = lines.index(header) + 1
        first += _count_details(lines[first:], body)
        while first < len(lines) - 1 and _belongs_to_header(lines[first], lines[first + 1 :], body):
            first += 1
    rows = [line for line in lines[first:] if not body.is_comment(line)]
    rows = [row for row in rows if not any(row.cells == line.cells for line in lines[:first][-5:])]
    written = [" ".join(unescaped(name).split()) for name in _names(header, body)] if header else []
    return _with_names(TableTop(body, rows, lines[:first], header, written, False, False, None), dialect)


def _first_run(lines: Sequence[TextLine]) -> Sequence[TextLine]:
    """Up to the first gap that a line without values follows."""
    ends = (at for at, line in enumerate(lines) if at > 1 and line.after_gap and not count_values(line))
    return lines[: next(ends, len(lines))]


def _find_body(lines: Sequence[TextLine]) -> tuple[Body, int]:
    """The longest run of data that no header breaks, and where it starts."""
    body = Body.of(lines)
    if not body.kinds:
        fitting = (
            at
            for at, line in enumerate(lines)
            if 2 * line.filled > body.full and not is_remark(line) and len(line.cells) >= body.width
        )
        return body, next(fitting, 0) + 1
    runs: list[list[int]] = [[]]
    headers: list[list[str]] = []
    for at, line in enumerate(lines):
        if body.is_comment(line):
            continue
        set_off = line.after_gap or not runs[-1] or runs[-1][-1] < at - 1
        # Under a few lines of details, a header needs no gap to show that it is one.
        set_off = set_off or (not headers and len(runs[0]) < 10)
        if body.starts_table(line, set_off) and not (at and _are_first_values(line, lines[at - 1], body)):
            if line.cells not in headers:
                runs.append([])
                headers.append(line.cells)
        elif body.is_data(line) and len(line.cells) >= body.width:
            runs[-1].append(at)
    longest = max(reversed(runs), key=len)
    if not longest:
        return body, len(lines)
    # A first run that only strays break off is data, and no list of details.
    for run in runs[: runs.index(longest)]:
        if run and run[0] and _continues(lines, run, body):
            longest = run
            break
    return Body.of([lines[at] for at in longest]), longest[0]


def _are_first_values(line: TextLine, above: TextLine, body: Body) -> bool:
    """Values that happen to look like years, straight under a full set of names."""
    named = len(set(above.cells) - {""}) >= body.full and len(body.misfits(above)) == len(body.kinds)
    return named and not line.after_gap and line.filled >= body.full and body.has_years(line)


def _continues(lines: Sequence[TextLine], run: Sequence[int], body: Body) -> bool:
    """Whether an earlier run, with a header of its own, is made of rows like the body's."""
    rows = [lines[at] for at in run]
    headed = any(body.is_header(line) and line.filled >= body.full for line in lines[: run[0]])
    regular = all(len(row.cells) == body.width and not body.misfits(row) for row in rows)
    if not headed or not regular or (len(rows) == 1 and lines[run[0] + 1].after_gap):
        return False
    return len(body.kinds) > 1 or all(body.familiarity(row) in ("like", "none") for row in rows)


def _find_header(lines: Sequence[TextLine], first: int, body: Body, dialect: TextDialect) -> TextLine | None:
    """Of the lines above the data, the one that names the most columns."""
    if not body.kinds:
        return lines[first - 1]
    scores = {}
    for line in lines[:first]:
        names = _names(line, body)
        short = len(names) == body.width - 1 > 1  # R and pandas give row names no name
        fitted = replace(line, cells=["", *names] if short else names)
        named = len(set(names) - {""})
        if not (body.misfits(fitted) or body.has_years(fitted)):
            continue
        filled = line.filled if line.cells[0] else line.filled + 1  # an index has no name
        commented = line.written.lstrip().startswith(b"#")
        if (commented and len(names) != body.width) or (2 * filled <= body.full and named < len(body.kinds)):
            continue
        if line.filled == 1 and len(names) < body.width:
            continue
        exact = len(names) == body.width or (not dialect.aligned and not any(names[body.width :]))
        over_values = sum(bool(fitted.cell(field)) for field in body.kinds)
        if not body.has_years(fitted):
            over_values -= body.values(fitted)
        unnamed_index = not fitted.cells[0] and not short
        scores[line] = (not is_remark(line) and (exact or short), exact, over_values, named + unnamed_index)
    if not scores:
        return _numbers_as_names(lines, first, body)
    best, *lower = [line for line, score in scores.items() if score == max(scores.values())]
    for line in lower:
        directly_below = all(
            not other.after_gap for other in lines[lines.index(best) + 1 : lines.index(line) + 1]
        )
        if not directly_below or _is_title_over(best, line, lines[first:], body, dialect):
            best = line
    return best


def _is_title_over(
    upper: TextLine, lower: TextLine, rows: Sequence[TextLine], body: Body, dialect: TextDialect
) -> bool:
    """Two lines that could each be the header are a title and names, or else names and their captions."""
    if upper.cells[0].endswith(":") or (
        b", " in upper.written and not any(b", " in row.written for row in rows)
    ):
        return True
    commented = upper.written.lstrip().startswith(b"#") and upper.cells[0] != "#"
    if not (commented or (dialect.aligned and len(body.kinds) > 1)) or body.familiarity(lower) == "like":
        return False
    names = replace(lower, cells=_names(lower, body))
    return not body.is_caption(
        names, share=0.5 if lower.written.startswith(b"#") and not is_remark(upper) else 1
    )


def _numbers_as_names(lines: Sequence[TextLine], first: int, body: Body) -> TextLine | None:
    """The first row of the run itself: pandas' 0, 1, 2, or numbers beside a word where values belong."""
    if first >= len(lines):
        return lines[0] if len(lines) == 1 else None
    line, below = lines[first], lines[first + 1 : first + 1 + VOTERS]
    # Only a header leaves the corner above a column of names empty.
    if not line.cells[0] and below and all(kind_of(row.cells[0]) == "word" for row in below):
        return line if len(set(line.cells)) == len(line.cells) else None
    cells = [line.cell(field) for field in body.kinds if line.cell(field)]
    if len(cells) > 1 and cells == list(map(str, range(len(cells)))):
        return None if all(row.cell(field).isdigit() for row in below for field in body.kinds) else line
    return line if body.misfits(line) or body.has_years(line) else None


def _is_title(line: TextLine, body: Body) -> bool:
    return body.is_comment(line) or (line.filled == 1 and kind_of(line.label) == "word") or line.filled < 2


def _count_details(lines: Sequence[TextLine], body: Body) -> int:
    """Statistical offices list a series' code, unit and dates under its name, each with its own label."""

    def is_detail(line: TextLine) -> bool:
        unlike = 0 in body.kinds or body.familiarity(line) == "unlike"
        return unlike and kind_of(line.cells[0]) == "word" and not body.values(line)

    details = list(takewhile(is_detail, lines[:-1])) if body.kinds else []
    worded = {tuple(line.cells[1:]) for line in details if body.misfits(line)}
    return len(details) if len(worded) >= 3 else 0


def _belongs_to_header(line: TextLine, below: Sequence[TextLine], body: Body) -> bool:
    """A line between the names and the data, unless it could be a row with stray cells."""
    if body.is_comment(line):
        return True
    if _numbers_the_columns(line, below, body):
        return True
    words, filled = body.misfits(line), line.filled
    if body.has_years(line) and body.labels and not any(line.cell(field) for field in body.labels):
        return len(body.kinds) > 1
    if len(words) > 1:  # among units, 1 is that of a pure number
        line = replace(line, cells=["" if cell == "1" else cell for cell in line.cells])
    if body.values(line) or not body.kinds:
        return False
    unlabelled = not line.cells[0] and all(row.cells[0] for row in below[:VOTERS] if body.is_data(row))
    if words and unlabelled:
        return True
    if body.familiarity(line) == "like":
        return False
    # A word that turns up again among the values, such as `absent`, is no caption.
    if any(body.values(row) and set(words) & set(body.misfits(row)) for row in below[:VOTERS]):
        return False
    several = len(set(words)) == len(words) > 1 and line.filled == filled and body.familiarity(line) != "new"
    asks = bool(words) and any(cell.endswith("?") for cell in line.cells)
    return body.is_caption(line) or several or asks or (len(line.cells) < body.width and bool(words))


def _numbers_the_columns(line: TextLine, below: Sequence[TextLine], body: Body) -> bool:
    """Official tables put 1, 2, 3 under the names. Brackets, or a number where a word belongs, show it."""
    cells = [cell for cell in line.cells if cell]
    if len(cells) < 3 or [cell.strip("()[]") for cell in cells] != [str(at + 1) for at in range(len(cells))]:
        return False
    worded = (all(kind_of(row.cell(field)) == "word" for row in below[:VOTERS]) for field in body.labels)
    return not cells[0].isdigit() or any(worded)


def _names(line: TextLine, body: Body) -> list[str]:
    """Without the comment sign that numpy and others put before a header."""
    first, *rest = line.cells
    if not first.startswith("#") or not line.written.lstrip().startswith(b"#") or first.startswith("# of "):
        return line.cells
    if name := first.lstrip("# "):
        return [name, *rest]
    return rest if len(rest) == body.width else line.cells


def _with_names(layout: TableTop, dialect: TextDialect) -> TableTop:
    width, rows = layout.body.width, layout.rows
    written = layout.names or [""] * width
    if dialect.aligned and len(written) == width + 1 and written[-2].istitle() and written[-1].islower():
        written = [*written[:-2], " ".join(written[-2:])]  # df's "Mounted on"
    regular = [row.cells for row in rows if len(row.cells) == width]
    irregular = sum(len(row.cells) != width and layout.body.is_data(row) for row in rows)
    row_names = _has_row_names(written, regular, dialect.separator) and 9 * irregular < len(regular)
    names = ["", *written] if row_names else list(written)
    most = max(width, len(names))
    while len(names) > 1 and not names[-1] and not any(row.cell(len(names) - 1) for row in rows):
        names.pop()
    last_is_full = all(any(row[len(names) - 1 : len(names)]) for row in regular)
    bordered = dialect.separator == "|" and not any(row[0] for row in regular)
    numbered = [row.cells for row in rows if not layout.body.is_note(row, set_off=False)]
    numbered = [row for row in numbered if not PLAIN_NAME.fullmatch(row[0])]  # a total has no number
    counted = layout.header is not None and bool(numbered) and _counts_rows(numbered)
    margin = not names[0] and len(names) > 1 and (bordered or counted)
    most_fields = None if last_is_full else most
    return replace(layout, names=names, row_names=row_names, margin=margin, most_fields=most_fields)


def _has_row_names(header: list[str], rows: Sequence[list[str]], separator: str) -> bool:
    """The extra field could also come from a split cell in every row, so the first must look like names."""
    if not rows or len(rows[0]) != len(header) + 1 or len(header) < 2 or not any(row[-1] for row in rows):
        return False
    names = {row[0] for row in rows}
    if all(map(str.isdigit, names)):
        # Between commas, 10,1,5 is more likely a 10 and a 1,5.
        return len(names) == len(rows) and (separator != "," or _counts_rows(rows))
    return len(names) == len(rows) and not {"number", "date"}.issuperset(map(kind_of, names))


def _counts_rows(rows: Sequence[list[str]]) -> bool:
    firsts = [row[0] for row in rows]
    return any(firsts == [str(start + step) for step in range(len(rows))] for start in (0, 1))
