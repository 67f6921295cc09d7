"""A table of models as terminal lines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len

from regtui.render.cells import extent, on_point
from regtui.render.journal import coefficient_cells, figure_cells, journal_head, journal_notes, journal_parts
from regtui.render.lines import STYLES, Line, Span, Viewport, fold, pad, paragraph, shorten, wrap
from regtui.render.short_names import short_names
from regtui.render.terminal.tables import GAP, HANG
from regtui.views.blocks import Journal

NAME_ROOM = 18  # longer names may wrap, so that five models fit in 80 columns
NARROWEST = 9  # a model's column; headings wrap to this if they must

Rows = Sequence[Sequence[str]]


def journal_lines(journal: Journal, viewport: Viewport) -> list[Line]:
    """Models that do not fit side by side go on below."""
    return _whole(journal, viewport, None, None)[0]


def journal_page(
    journal: Journal, viewport: Viewport, row: int | None = None, model: int | None = None
) -> tuple[list[Line], list[int]]:
    """Lines with one of `journal.rows` and one model marked, and the line on which each row starts.

    Of models that do not fit side by side, those around the marked one are shown. Where the height is
    short, errors move up beside their estimates if there is room.
    """
    journal = replace(journal, advice="")  # it names an option, where the app offers the remedy itself
    lines, starts = _whole(journal, viewport, row, model or 0, marked=model)
    if starts and starts[-1] >= viewport.height:
        lines, starts = _compact(journal, viewport, row, model) or (lines, starts)
    return [viewport.finish(line) for line in lines], starts


def _whole(
    journal: Journal, viewport: Viewport, cursor: int | None, only: int | None, marked: int | None = None
) -> tuple[list[Line], list[int]]:
    """With `only`, just the panel that holds that model."""
    for narrow in (False, True):
        parts = journal_parts(journal, narrow)
        head, body, foot = (_spelt(rows, viewport) for rows in (parts.head, parts.body, parts.foot))
        natural = [max(map(cell_len, column)) for column in zip(*head, *body, *foot, strict=True)]
        if sum(natural) + GAP * len(journal.labels) <= viewport.width:
            break
    least = [_least_width([row[column] for row in (*body, *foot)]) for column in range(len(natural))]
    least[0] = max(2, min(natural[0], NAME_ROOM, viewport.width - max(least[1:]) - GAP))
    groups: list[Rows] = [*zip(body[::2], body[1::2], strict=True), *([row] for row in foot)]
    panels = _panels(least, viewport.width)
    shown = [panel for panel in panels if only is None or only + 1 in panel] or panels[:1]

    lines = paragraph(journal.title, viewport, "heading")
    starts = []
    for panel in shown:
        if panel is not shown[0]:
            lines.append([])
        widths = _grown(panel, least, natural, viewport.width)
        length = min(viewport.width, sum(widths.values()) + GAP * (len(widths) - 1))
        heavy, light = ([Span(char * length, STYLES["rule"])] for char in "━─")
        styles = {column: STYLES["marked" if column - 1 == marked else "header"] for column in panel[1:]}
        lines += [heavy, *_stack(head[:1], widths, viewport, styles), *_stack(head[1:], widths, viewport, {})]
        for number, group in enumerate(groups):
            if number in (0, len(journal.coefficients), len(groups) - len(journal.figures)):
                lines.append(light)
            starts.append(len(lines))
            lines += _stack(group, widths, viewport, {0: STYLES["cursor"]} if number == cursor else {})
        lines.append(heavy)
    if len(shown) < len(panels):
        first, last = shown[0][1], shown[0][-1]
        lines += paragraph(
            f"Models {first} to {last} of {len(journal.labels)} are in view.", viewport, "note"
        )
    return lines + _notes(journal, viewport), starts


def _compact(
    journal: Journal, viewport: Viewport, cursor: int | None, marked: int | None
) -> tuple[list[Line], list[int]] | None:
    """One line a row, and underlining for rules. None if the models leave too little room for the names."""
    head = _spelt(journal_head(journal), viewport)
    cells = [
        [" ".join(pair).strip() for pair in coefficient_cells(journal, row)] for row in journal.coefficients
    ]
    cells += [figure_cells(journal, row) for row in (*journal.effects, *journal.figures)]
    columns = []
    for model, column in enumerate(zip(*_spelt(cells, viewport), strict=True)):
        left, right = extent(cell for cell in column if any(map(str.isdigit, cell)))
        width = max(left + right, NARROWEST, *map(cell_len, column))
        headings = [pad(shorten(row[model + 1].rjust(left + 2), width), width) for row in head]
        columns.append(headings + [pad(on_point(cell, left, width - left), width) for cell in column])
    names = [row[0] for row in head] + [viewport.spell(row.name) for row in journal.rows]
    longest = max(map(cell_len, names))
    room = min(longest, viewport.width - sum(cell_len(column[0]) + GAP for column in columns))
    if room < max(min(longest, NAME_ROOM), longest * 2 // 3):
        return None
    lines = paragraph(journal.title, viewport, "heading")
    top = len(lines) + len(head)
    last_of_part = (len(head) - 1, len(head) + len(journal.coefficients) - 1, len(names) - 1)
    for number, name in enumerate(short_names(names, room)):
        name_style = STYLES["cursor"] if number - len(head) == cursor else ""
        line = [Span(pad(name, room), name_style)]
        for model, column_cells in enumerate(columns):
            style = STYLES["marked" if model == marked else "header"] if number == 0 else ""
            line += [Span(" " * GAP), Span(column_cells[number], style)]
        if number in last_of_part:
            line = [Span(text, f"underline {style}".strip()) for text, style in line]
        lines.append(line)
    return lines + _notes(journal, viewport), list(range(top, top + len(journal.rows)))


def _notes(journal: Journal, viewport: Viewport) -> list[Line]:
    lines = [line for note in journal_notes(journal) for line in paragraph(note, viewport, "quiet")]
    return lines + paragraph(journal.advice, viewport, "note")


def _spelt(rows: Rows, viewport: Viewport) -> list[list[str]]:
    return [[viewport.spell(cell) for cell in row] for row in rows]


def _least_width(cells: Sequence[str]) -> int:
    """Numbers and intervals stay whole, while words may wrap."""
    numbers = [cell for cell in cells if not cell[:1].isalpha()]
    return max([NARROWEST, *map(cell_len, numbers)])


def _panels(least: Sequence[int], width: int) -> list[list[int]]:
    """As few panels as will do, evenly filled, each led by the names."""
    models = range(1, len(least))
    for count in models:
        each = math.ceil(len(models) / count)
        panels = [[0, *models[start : start + each]] for start in range(0, len(models), each)]
        if all(sum(least[column] + GAP for column in panel) - GAP <= width for panel in panels):
            break
    return panels


def _grown(columns: list[int], least: Sequence[int], natural: Sequence[int], width: int) -> dict[int, int]:
    """Spare room goes to the names, and then evenly to the models."""
    widths = {column: least[column] for column in columns}
    spare = max(0, width - sum(widths.values()) - GAP * (len(columns) - 1))
    widths[0] += max(0, min(spare, natural[0] - least[0]))
    share = (spare - widths[0] + least[0]) // (len(columns) - 1)
    for column in columns[1:]:
        widths[column] = min(least[column] + share, max(natural[column], least[column]))
    return widths


def _stack(rows: Rows, widths: dict[int, int], viewport: Viewport, styles: dict[int, str]) -> Iterator[Line]:
    """Rows that belong together, so that a long name continues beside its own standard error."""
    names = [part for row in rows if row[0] for part in wrap(row[0], widths[0], HANG)]
    models = list(widths)[1:]
    stacks = [[part for row in rows for part in wrap(row[column], widths[column])] for column in models]
    for name, *cells in zip_longest(names, *stacks, fillvalue=""):
        line = [Span(pad(name, widths[0]), styles.get(0, "") if name else "")]
        for cell, column in zip(cells, models, strict=True):
            line += [Span(" " * GAP), Span(pad(cell, widths[column], "^"), styles.get(column, ""))]
        yield from fold(line, viewport.width)
