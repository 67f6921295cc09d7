"""Delimited text cut into blocks of whole rows, which threads can parse apart."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regtui.data.columns import Indices
from regtui.data.content import Content
from regtui.data.text.records import Records
from regtui.errors import UserError
from regtui.work import spread

BLOCK = 2**21  # bytes: the passes over a block find it still in the processor's cache


@dataclass(frozen=True)
class Block:
    start: int
    stop: int
    lines: Indices | range  # on which each of its rows starts, counted from its own first line
    length: int  # in lines
    clean: bool  # Arrow can take it as it is
    ascii: bool
    runaway: int | None  # the line of a stray quote


def survey(content: Content, start: int, stop: int, separator: str) -> Block:
    """The block of the rows that are finished by `stop`."""
    text = content.read(start, stop)
    records = Records(text, separator)
    lines, length = records.lines[~records.blank], int(np.searchsorted(records.breaks, records.size))
    return Block(
        start,
        min(stop, start + records.size),
        range(length) if len(lines) == length else lines,
        length,
        records.clean,
        text.isascii(),
        records.runaway(),
    )


def blocks_of(content: Content, start: int, line: int, separator: str) -> list[tuple[int, Block]]:
    """The blocks from byte `start`, which is on `line`, each with the number of its first line."""
    cuts = {start, content.size}
    for near in range(start + BLOCK, content.size - BLOCK // 2, BLOCK):
        if end := re.search(rb"\r*\n|\r[^\r\n]", content.read(near, near + 2**16)):
            cuts.add(near + end.end() - (not end[0].endswith(b"\n")))
    spans = list(pairwise(sorted(cuts)))
    # Guess that no cut falls inside quotes, and survey again after each one that did.
    guesses = spread(lambda span: survey(content, *span, separator), spans)
    blocks = []
    for (_, stop), guess in zip(spans, guesses, strict=True):
        block = guess if guess.start == start else survey(content, start, stop, separator)
        endless = block.stop < stop and (stop == content.size or stop - block.stop > 2 * BLOCK)
        if block.runaway is not None or endless:
            where = line + (block.length if block.runaway is None else block.runaway)
            raise unclosed_quote(content.name, where)
        if len(block.lines):
            blocks.append((line, block))
        start, line = block.stop, line + block.length
    return blocks


def unclosed_quote(name: str, line: int) -> UserError:
    return UserError(f"A quote on line {line} of {name} is never closed.", "Close it, or remove it.")
