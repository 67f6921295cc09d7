"""What the terminal can show, and writing to it."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from regtui.cli.parsing import Invocation
from regtui.errors import UserError
from regtui.render.lines import (
    STYLES,
    Line,
    Span,
    Viewport,
    ascii_locale,
    has_braille,
    shade_of,
    to_string,
    wrap,
)

if TYPE_CHECKING:
    from regtui.views.blocks import Block


def is_dumb() -> bool:
    return os.environ.get("TERM") == "dumb"


def viewport_of(call: Invocation, stream: TextIO | None) -> Viewport:
    """For a stream, or with None for a file, which is written the same way whatever the terminal."""
    on_terminal = stream is not None and stream.isatty()
    size = _size_of(stream) if stream and on_terminal else os.terminal_size((80, 24))
    width = call.width or max(20, size.columns)
    return Viewport(
        width,
        call.height or max(10, min(size.lines - 2, width // 3)),
        ascii=call.ascii or (stream is not None and ascii_locale()),
        braille=has_braille() or not on_terminal,
        colour=on_terminal and not os.environ.get("NO_COLOR") and not is_dumb(),
        shade=shade_of(os.environ.get("COLORFGBG", "")),
    )


def _size_of(terminal: TextIO) -> os.terminal_size:
    """The terminal's own word comes first: an exported COLUMNS outlives a resize."""
    try:
        size = os.get_terminal_size(terminal.fileno())
    except (OSError, ValueError):
        return shutil.get_terminal_size()
    return size if size.columns else shutil.get_terminal_size()


def print_chunks(chunks: Iterable[str]) -> None:
    """As UTF-8 whatever the locale: what is meant for an ASCII terminal is ASCII already."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.writelines(chunks)


def remark(blocks: "Sequence[Block]", call: Invocation) -> None:
    from regtui.render.terminal.text import render

    if blocks:
        sys.stdout.flush()
        viewport = viewport_of(call, sys.stderr)
        print(to_string(render(blocks, viewport), viewport.colour), file=sys.stderr)


def complain(error: UserError, call: Invocation) -> None:
    """Lines are wrapped only for a person to read, so that a log keeps one line for each."""
    viewport = viewport_of(call, sys.stderr)

    def lines(text: str, meaning: str) -> list[Line]:
        if not text:
            return []
        rows = wrap(viewport.spell(text), viewport.width) if sys.stderr.isatty() else [viewport.spell(text)]
        return [[Span(row, STYLES[meaning])] for row in rows]

    pointer = [viewport.finish([Span(Viewport().spell(row))]) for row in error.pointer(viewport.width - 4)]
    everything = [*lines(error.message, "error"), *pointer, *lines(error.hint, "plain")]
    print(to_string(everything, viewport.colour), file=sys.stderr)
