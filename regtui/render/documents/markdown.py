"""Blocks as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rich.cells import cell_len

from regtui.render.documents.sheets import Row, Sheet, sheet_of
from regtui.render.terminal.lines import Viewport, pad, to_string
from regtui.render.terminal.text import render
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Chart, Grid

# Stars after a number, and < before one, cannot be taken for markup, so they stay readable in the source.
_NUMBER = re.compile(r"[-<(]?[\d.,]+(e-?\d+)?\)? *\**")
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
            yield from _table(sheet_of(block), viewport)


def _escaped(text: str, viewport: Viewport) -> str:
    text = viewport.spell(text).strip()
    return text if _NUMBER.fullmatch(text) else _SPECIAL.sub(r"\\\g<0>", text)


def _sentence(text: str, viewport: Viewport) -> str:
    return _BLOCK_START.sub(r"\1\\\2", _escaped(text, viewport))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}\n"


def _table(sheet: Sheet, viewport: Viewport) -> Iterator[str]:
    if sheet.title.strip():
        yield f"### {_escaped(sheet.title, viewport)}\n\n"
    head = sheet.head or [[""] * len(sheet.aligns)]
    rows = ([_escaped(cell, viewport) for cell in row] for row in chain(head, sheet.body, sheet.foot))
    first = list(islice(rows, 200))
    widths = [max(3, *map(cell_len, column)) for column in zip(*first, strict=True)]

    def written(row: Row) -> str:
        return "| " + " | ".join(map(pad, row, widths, sheet.aligns)) + " |\n"

    rule = [
        _RULES[align].format("-" * (width - 2)) for align, width in zip(sheet.aligns, widths, strict=True)
    ]
    if widths:
        yield from map(written, chain([first[0], rule], first[1:], rows))
    if sheet.notes:
        yield "\n" + "\\\n".join(_sentence(note, viewport) for note in sheet.notes if note.strip()) + "\n"
