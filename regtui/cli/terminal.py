"""What the terminal can show, and writing to it."""

import io
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from regtui.errors import UserError
from regtui.render.terminal.lines import STYLES, Line, Look, Span, ascii_locale, to_string, wrap

if TYPE_CHECKING:
    from regtui.views.blocks import Block


def look_of(call: Namespace, stream: TextIO | None = None) -> Look:
    size = shutil.get_terminal_size() if (stream or sys.stdout).isatty() else os.terminal_size((80, 24))
    width = getattr(call, "width", None) or max(20, size.columns)
    height = getattr(call, "height", None) or max(10, min(size.lines - 2, width // 3))
    return Look(width, height, getattr(call, "ascii", False) or ascii_locale())


def colourful(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write(chunks: Iterable[str]) -> None:
    """As UTF-8 whatever the locale: what is meant for an ASCII terminal is ASCII already."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.writelines(chunks)


def show(blocks: "Sequence[Block]", call: Namespace) -> None:
    from regtui.render.export import export

    format, look = call.format or "text", look_of(call)
    if format != "text":
        look = look._replace(ascii=call.ascii)
    write(export(blocks, format, look, colourful(sys.stdout)))


def remark(blocks: "Sequence[Block]", call: Namespace) -> None:
    from regtui.render.terminal.text import render

    if blocks:
        sys.stdout.flush()
        print(to_string(render(blocks, look_of(call, sys.stderr)), colourful(sys.stderr)), file=sys.stderr)


def complain(error: UserError, call: Namespace) -> None:
    """Lines are wrapped only for a person to read, so that a log keeps one line for each."""
    look = look_of(call, sys.stderr)

    def lines(text: str, meaning: str) -> list[Line]:
        rows = wrap(look.spell(text), look.width) if sys.stderr.isatty() else [look.spell(text)]
        return [[Span(row, STYLES[meaning])] for row in rows if text]

    pointer = [look.finish([Span(Look().spell(row))]) for row in error.pointer(look.width - 4)]
    text = to_string(
        [*lines(error.message, "error"), *pointer, *lines(error.hint, "plain")], colourful(sys.stderr)
    )
    print(text, file=sys.stderr)
