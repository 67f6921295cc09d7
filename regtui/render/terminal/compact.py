from regtui.render.terminal.journal import journal_page
from regtui.render.terminal.lines import Line, Viewport
from regtui.views.blocks import Journal


def compact_lines(journal: Journal, viewport: Viewport) -> list[Line]:
    return journal_page(journal, viewport)[0]
