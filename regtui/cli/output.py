"""A command's result, to standard output or to the file that `--output` names."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from regtui.cli.parsing import Invocation
from regtui.cli.progress import progress_bar
from regtui.cli.terminal import print_chunks, remark, viewport_of
from regtui.errors import UserError
from regtui.render.export import export, write
from regtui.session.writing import replacing
from regtui.views.blocks import Block, Prose


def show(blocks: Sequence[Block], call: Invocation, title: str = "") -> None:
    """With a `title`, HTML is a whole page and not a fragment."""
    format = call.format or "text"
    # A long table is still being worked out while it is written.
    is_redirected = bool(call.output) or not sys.stdout.isatty()
    if format == "text" and not call.output:
        viewport = viewport_of(call, sys.stdout)
        with progress_bar(call, wanted=is_redirected):
            print_chunks(export(blocks, format, viewport, viewport.colour))
        return
    if format == "docx" and not is_redirected:
        raise UserError("A Word document cannot be shown in a terminal.", "Write --output table.docx.")
    with progress_bar(call, wanted=is_redirected), _destination(call) as file:
        advice = write(blocks, format, file, viewport_of(call, None), title)
    remark([Prose(text, "note") for text in advice], call)


def show_text(text: str, call: Invocation) -> None:
    with _destination(call) as file:
        file.write(text.encode("utf-8", "replace"))


@contextmanager
def _destination(call: Invocation) -> Iterator[BinaryIO]:
    if call.output:
        with replacing(call.output) as file:
            yield file
    elif call.format == "docx":
        yield sys.stdout.buffer
    else:
        yield cast(BinaryIO, _StandardOutput())


class _StandardOutput(io.RawIOBase):
    """Whatever `sys.stdout` is, as a stream of UTF-8 that may reach a terminal."""

    def write(self, chunk: Any) -> int:
        print_chunks([chunk.decode()])
        return len(chunk)
