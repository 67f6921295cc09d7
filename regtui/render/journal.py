"""Models side by side, in the manner of R's stargazer."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from regtui.figures import STAR_LEGEND, estimate_figure, figure, stars
from regtui.render.cells import extent, on_point
from regtui.render.terminal.lines import STYLES, Line, Span, Viewport, fold, pad, paragraph, wrap
from regtui.render.terminal.tables import GAP, HANG
from regtui.views.blocks import Journal

NAME_ROOM, MODEL_ROOM = 20, 18  # wider cells may wrap, so that three models fit in 80 columns
NARROWEST = 10


class Parts(NamedTuple):
    """Rows of a name and one cell a model. Numbers are padded so that their points align."""

    head: list[list[str]]
    body: list[list[str]]  # estimates and errors by turns
    foot: list[list[str]]
    notes: list[str]


def journal_parts(journal: Journal) -> Parts:
    models = []
    for model in range(len(journal.labels)):
        cells = [cell for term in range(len(journal.terms)) for cell in coefficient(journal, term, model)]
        values = [row[model] for row in journal.figures.values()]
        numbers = cells + [_figure(value) for value in values if not isinstance(value, str)]
        left, right = extent(numbers)
        models.append(
            [on_point(cell, left, right) for cell in cells]
            + [value if isinstance(value, str) else on_point(_figure(value), left, right) for value in values]
        )
    names = [name for term in journal.terms for name in (term, "")]
    rows = [list(row) for row in zip([*names, *journal.figures], *models, strict=True)]
    legend = [] if any(STAR_LEGEND in note for note in journal.footer) else [STAR_LEGEND]
    head = [["", *journal.labels], ["Response", *journal.responses]]
    return Parts(head, rows[: len(names)], rows[len(names) :], [*legend, *journal.footer])


def journal_lines(journal: Journal, viewport: Viewport) -> Iterator[Line]:
    parts = journal_parts(journal)
    head, body, foot = ([[viewport.spell(cell) for cell in row] for row in rows] for rows in parts[:3])
    natural = [max(map(cell_len, column)) for column in zip(*head, *body, *foot, strict=True)]
    least = [
        max(
            [
                NARROWEST,
                *(len(row[column]) for row in body),
                *(min(len(row[column]), MODEL_ROOM) for row in foot),
            ]
        )
        for column in range(len(natural))
    ]
    least[0] = max(2, min(natural[0], NAME_ROOM, viewport.width - max(least[1:], default=0) - GAP))
    yield from paragraph(journal.title, viewport, "heading")
    for number, columns in enumerate(_panels(least, viewport.width)):
        if number:
            yield []
        widths = _grown(columns, least, natural, viewport.width)
        rule = min(viewport.width, sum(widths.values()) + GAP * (len(widths) - 1))
        yield [Span("═" * rule, STYLES["rule"])]
        yield from _stack(head[:1], widths, viewport, STYLES["header"])
        yield from _stack(head[1:], widths, viewport)
        yield [Span("─" * rule, STYLES["rule"])]
        for estimates, errors in zip(body[::2], body[1::2], strict=True):
            yield from _stack([estimates, errors], widths, viewport)
        yield [Span("─" * rule, STYLES["rule"])]
        for row in foot:
            yield from _stack([row], widths, viewport)
        yield [Span("═" * rule, STYLES["rule"])]
    for note in parts.notes:
        yield from paragraph(note, viewport, "quiet")


def coefficient(
    journal: Journal, term: int, model: int, digits: int = 4, error_digits: int = 4
) -> tuple[str, str]:
    """An estimate with its stars, and its error. A folded factor has only its joint test."""
    if not journal.present[term, model]:
        return "", ""
    estimate, error, p = (
        float(cells[term, model]) for cells in (journal.estimates, journal.errors, journal.p_values)
    )
    if math.isnan(estimate):
        return "NA" if math.isnan(p) else f"yes{stars(p)}", ""
    return estimate_figure(estimate, digits) + stars(p), f"({figure(error, error_digits)})"


def _figure(value: float) -> str:
    return figure(value) if isinstance(value, float) else f"{value:,}"


def _panels(least: Sequence[int], width: int) -> list[list[int]]:
    """As few panels as will do, evenly filled, each led by the names."""
    models = range(1, len(least))
    most = max(1, (width - least[0]) // (max(least[1:], default=0) + GAP))
    each = math.ceil(len(models) / max(1, math.ceil(len(models) / most)))
    return [[0, *models[start : start + each]] for start in range(0, len(models), max(1, each))]


def _grown(columns: list[int], least: Sequence[int], natural: Sequence[int], width: int) -> dict[int, int]:
    """Spare room goes to the names, and then evenly to the models."""
    widths = {column: least[column] for column in columns}
    spare = max(0, width - sum(widths.values()) - GAP * (len(columns) - 1))
    widths[0] += min(spare, natural[0] - least[0])
    share = (spare - widths[0] + least[0]) // (len(columns) - 1)
    for column in columns[1:]:
        widths[column] = min(least[column] + share, max(natural[column], least[column]))
    return widths


def _stack(
    rows: list[list[str]], widths: dict[int, int], viewport: Viewport, style: str = ""
) -> Iterator[Line]:
    """Rows that belong together, so that a long name continues beside its own standard error."""
    stacks = [
        [part for row in rows if column or row[0] for part in wrap(row[column], width, 0 if column else HANG)]
        for column, width in widths.items()
    ]
    for parts in zip_longest(*stacks, fillvalue=""):
        cells = [
            pad(part, width, "^" if column else "<")
            for part, (column, width) in zip(parts, widths.items(), strict=True)
        ]
        yield from fold([Span((" " * GAP).join(cells), style)], viewport.width)
