"""Blocks in any format, as chunks, so that a table of any length streams."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import BinaryIO

from regtui.errors import UserError
from regtui.render.documents.html import html_chunks
from regtui.render.documents.html import page as page
from regtui.render.documents.latex import latex_chunks
from regtui.render.documents.markdown import markdown_chunks
from regtui.render.documents.records import csv_chunks, json_chunks
from regtui.render.terminal.lines import Viewport, to_string
from regtui.render.terminal.text import stream
from regtui.views.blocks import Block, Journal, Table
from regtui.views.pictures import Picture

SUFFIXES = {
    "text": (".txt",),
    "csv": (".csv",),
    "json": (".json",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
    "latex": (".tex",),
    "svg": (".svg",),
}
FORMATS = tuple(SUFFIXES)
NEEDS_UNICODE = "This LaTeX has characters that need XeLaTeX or LuaLaTeX, and a font that has them."

_NEEDS = {"csv": "table", "json": "table", "svg": "chart"}


def formats_for(blocks: Sequence[Block]) -> list[str]:
    present = {None: True, "table": bool(_tables(blocks)), "chart": bool(_pictures(blocks))}
    return [format for format in FORMATS if present[_NEEDS.get(format)]]


def export(blocks: Sequence[Block], format: str, viewport: Viewport, colour: bool = False) -> Iterator[str]:
    """The chunks end with a newline. An unsuitable format is refused here, before any chunk is asked for."""
    suitable = formats_for(blocks)
    if format not in suitable:
        problem = f"There is no format named '{format}'."
        if format in FORMATS:
            problem = f"There is no {_NEEDS[format]} here to write as {format.upper()}."
        raise UserError(problem, f"Formats that suit this: {', '.join(suitable)}.")
    match format:
        case "csv":
            return csv_chunks(_tables(blocks)[0])
        case "json":
            return json_chunks(_tables(blocks)[0], viewport.ascii)
        case "markdown":
            return markdown_chunks(blocks, viewport)
        case "html":
            return html_chunks(blocks)
        case "latex":
            return latex_chunks(blocks)
        case "svg":
            from regtui.render.documents.svg import svg

            return iter([svg(_pictures(blocks)[0])])
    return _text_chunks(blocks, viewport, colour)


def write(
    blocks: Sequence[Block], format: str, file: BinaryIO, viewport: Viewport, title: str = ""
) -> list[str]:
    """Write to a file, and return what its user should be told. With a `title`, HTML is a whole page."""
    whole_page = format == "html" and title
    advice = []
    for chunk in page(title, blocks) if whole_page else export(blocks, format, viewport):
        file.write(chunk.encode())
        if format == "latex" and not chunk.isascii():
            advice = [NEEDS_UNICODE]
    return advice


def format_for_file(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    for format, suffixes in SUFFIXES.items():
        if suffix in suffixes:
            return format
    endings = ", ".join(suffixes[0] for suffixes in SUFFIXES.values())
    raise UserError(
        f"The name '{name}' does not say which format to write.", f"End it with one of {endings}."
    )


def _text_chunks(blocks: Sequence[Block], viewport: Viewport, colour: bool) -> Iterator[str]:
    lines = stream(blocks, viewport)
    while chunk := list(islice(lines, 500)):
        yield to_string(chunk, colour) + "\n"


def _tables(blocks: Sequence[Block]) -> list[Table]:
    tabular = (block for block in blocks if isinstance(block, Table | Journal))
    return [block.records if isinstance(block, Journal) else block for block in tabular]


def _pictures(blocks: Sequence[Block]) -> list[Picture]:
    return [block for block in blocks if isinstance(block, Picture)]
