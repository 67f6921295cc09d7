"""Blocks as terminal lines."""

from collections.abc import Iterable, Iterator, Sequence

from regtui.render.lines import STYLES, Line, Span, Viewport, wrap
from regtui.render.terminal.arrays import array_lines
from regtui.render.terminal.journal import journal_lines
from regtui.render.terminal.tables import whole_table
from regtui.views.blocks import Array, Block, Journal, Prose, Table

MARKERS = {"note": "• ", "warning": "! ", "equation": "    "}


def render(blocks: Sequence[Block], viewport: Viewport) -> list[Line]:
    """No line is wider than `viewport.width`."""
    return list(stream(blocks, viewport))


def stream(blocks: Sequence[Block], viewport: Viewport) -> Iterator[Line]:
    """Like `render`, a line at a time."""
    for number, block in enumerate(blocks):
        if number and not (isinstance(block, Prose) and block.tight):
            yield []
        lines = _lines(block, viewport)
        yield from map(viewport.finish, lines) if viewport.ascii else lines


def _lines(block: Block, viewport: Viewport) -> Iterable[Line]:
    match block:
        case Prose():
            return _prose(block, viewport)
        case Table():
            return whole_table(block, viewport)
        case Journal():
            return journal_lines(block, viewport)
        case Array():
            return array_lines(block, viewport)
    from regtui.render.terminal.charts.drawing import draw

    return draw(block, viewport).lines


def _prose(prose: Prose, viewport: Viewport) -> Iterator[Line]:
    marker = MARKERS.get(prose.role, "") if viewport.width > 10 else ""
    style = STYLES[prose.role]
    text_style = "" if prose.role in ("note", "warning") else style
    hang = 4 if prose.role in ("code", "equation") else 0
    for source in prose.text.expandtabs(4).split("\n"):
        for row in wrap(viewport.spell(source), viewport.width - len(marker), hang):
            yield [Span(marker, style), Span(row, text_style)] if marker else [Span(row, text_style)]
            marker = " " * len(marker)
