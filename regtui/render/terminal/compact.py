"""A journal table for a short screen: each error beside its estimate, and no rules."""

from regtui.figures import STAR_LEGEND, figure
from regtui.render.cells import extent, on_point
from regtui.render.journal import coefficient
from regtui.render.terminal.lines import STYLES, Line, Span, Viewport, line_width, pad, paragraph, shorten
from regtui.views.blocks import Journal

FIGURES = ("N", "R²", "σ", "AIC")
LEAST_NAME = 18


def compact_lines(journal: Journal, viewport: Viewport) -> list[Line] | None:
    """None if the models leave too little room for the names, or do not share a response."""
    names = [viewport.spell(name) for name in (journal.responses[0], *journal.terms, *FIGURES)]
    columns = [_column(journal, model, viewport) for model in range(len(journal.labels))]
    longest = max(line_width([Span(name)]) for name in names)
    room = min(longest, viewport.width - sum(len(column[-1]) + 1 for column in columns))
    if room < min(longest, LEAST_NAME) or len(set(journal.responses)) > 1:
        return None
    gap = " " * min(
        3, 1 + (viewport.width - room - sum(len(column[-1]) + 1 for column in columns)) // len(columns)
    )
    rows = (
        gap.join([pad(shorten(name, room, middle=True), room), *cells])
        for name, *cells in zip(names, *columns, strict=True)
    )
    lines = [[Span(next(rows), STYLES["header"])], *([Span(row)] for row in rows)]
    notes = [line for note in (STAR_LEGEND, *journal.footer) for line in paragraph(note, viewport, "quiet")]
    return [
        viewport.finish(line) for line in (*paragraph(journal.title, viewport, "heading"), *lines, *notes)
    ]


def _column(journal: Journal, model: int, viewport: Viewport) -> list[str]:
    """A label, then cells, all of one width."""
    cells = [" ".join(coefficient(journal, term, model, 3, 2)).strip() for term in range(len(journal.terms))]
    for value in (journal.figures[name][model] for name in FIGURES):
        cells.append(value if isinstance(value, str) else figure(value) if value % 1 else f"{value:,.0f}")
    left, right = extent(cells)
    label = shorten(viewport.spell(journal.labels[model]).rjust(left + 2), left + right)
    return [pad(label, left + right), *(on_point(cell, left, right) for cell in cells)]
