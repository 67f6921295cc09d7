"""Blocks as terminal lines."""

from collections.abc import Iterable, Iterator, Sequence

from regtui.render.journal import journal_lines
from regtui.render.terminal.arrays import array_lines
from regtui.render.terminal.lines import STYLES, Line, Look, Span, wrap
from regtui.render.terminal.tables import whole_table
from regtui.views.blocks import Array, Block, Journal, Prose, Table

MARKERS = {"note": "• ", "warning": "! ", "equation": "    "}


def render(blocks: Sequence[Block], look: Look) -> list[Line]:
    """No line is wider than `look.width`."""
    return list(stream(blocks, look))


def stream(blocks: Sequence[Block], look: Look) -> Iterator[Line]:
    """Like `render`, a line at a time."""
    for number, block in enumerate(blocks):
        if number and not (isinstance(block, Prose) and block.tight):
            yield []
        lines = _lines(block, look)
        yield from map(look.finish, lines) if look.ascii else lines


def _lines(block: Block, look: Look) -> Iterable[Line]:
    match block:
        case Prose():
            return _prose(block, look)
        case Table():
            return whole_table(block, look)
        case Journal():
            return journal_lines(block, look)
        case Array():
            return array_lines(block, look)
    from regtui.render.terminal.charts.frame import draw

    return draw(block, look).lines


def _prose(prose: Prose, look: Look) -> Iterator[Line]:
    marker = MARKERS.get(prose.role, "") if look.width > 10 else ""
    style = STYLES[prose.role]
    text_style = "" if prose.role in ("note", "warning") else style
    hang = 4 if prose.role in ("code", "equation") else 0
    for source in prose.text.expandtabs(4).split("\n"):
        for row in wrap(look.spell(source), look.width - len(marker), hang):
            yield [Span(marker, style), Span(row, text_style)] if marker else [Span(row, text_style)]
            marker = " " * len(marker)
