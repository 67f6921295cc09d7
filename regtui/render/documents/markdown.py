"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from rich.cells import cell_len

from regtui.render.documents.tabular import Tabular, tabular_of
from regtui.render.lines import Viewport, pad, to_string
from regtui.render.row_style import RowStyle, joints, line_of
from regtui.render.terminal.text import render
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Chart, Grid

# Stars after a number, and < before one, cannot be taken for markup, so they stay readable in the source.
_NUMBER = re.compile(r"\(?[-<]?[\d.,]+(e-?\d+)?\)? *\**")
_SPECIAL = re.compile(r"[\\`*_\[\]|~$&#]|<(?![ \d=])|(?<=\w):(?=//)|(?<=www)\.|(?<=\w)@")
_BLOCK_START = re.compile(r"^(\d*)([-+>=]|(?<=\d)[.)](?= |$))")
_RULES = {"<": ":{}-", "^": ":{}:", ">": "-{}:"}
_FRAMES = {"heading": "## {}", "note": "- {}", "warning": "- **Warning:** {}"}


def markdown_chunks(blocks: Sequence[Block], viewport: Viewport) -> Iterator[str]:
    for number, block in enumerate(blocks):
        if number:
            yield "\n"
        if isinstance(block, Prose) and block.role in ("code", "equation"):
            yield _fenced("\n".join(map(viewport.spell, block.text.expandtabs(4).split("\n"))))
        elif isinstance(block, Prose):
            yield _FRAMES.get(block.role, "{}").format(_sentence(block.text, viewport)) + "\n"
        elif isinstance(block, Chart | Grid):
            yield _fenced(to_string(render([block], viewport)))
        else:
            yield from _table(tabular_of(block), viewport)


def _escaped(text: str, viewport: Viewport) -> str:
    text = viewport.spell(text).strip()
    return text if _NUMBER.fullmatch(text) else _SPECIAL.sub(r"\\\g<0>", text)


def _sentence(text: str, viewport: Viewport) -> str:
    return _BLOCK_START.sub(r"\1\\\2", _escaped(text, viewport))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}\n"


def _table(tabular: Tabular, viewport: Viewport) -> Iterator[str]:
    if tabular.title.strip():
        yield f"### {_escaped(tabular.title, viewport)}\n\n"
    head = tabular.head or [[""] * len(tabular.aligns)]
    measured = [[_escaped(cell, viewport) for cell in row] for row in (*head, *tabular.body, *tabular.foot)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*measured, strict=True)]

    def cell(text: str, column: int) -> str:
        return pad(_escaped(text, viewport), widths[column], tabular.aligns[column])

    style = RowStyle(joints("| ", " | ", " |\n", len(widths)), cell, widths)
    rule = [
        _RULES[align].format("-" * (width - 2)) for align, width in zip(tabular.aligns, widths, strict=True)
    ]
    if widths:
        yield style.row(head[0]) + line_of(style.joints, rule)
        yield from chain(map(style.row, head[1:]), tabular.written_body(style), map(style.row, tabular.foot))
    if tabular.notes:
        yield "\n" + "\\\n".join(_sentence(note, viewport) for note in tabular.notes if note.strip()) + "\n"
