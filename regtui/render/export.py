"""Blocks in any format, as chunks, so that a table of any length streams."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import BinaryIO

from regtui.errors import UserError
from regtui.render.documents.html import html_chunks
from regtui.render.documents.html import page as page
from regtui.render.documents.latex import NEEDS_UNICODE, latex_chunks
from regtui.render.documents.markdown import markdown_chunks
from regtui.render.documents.records import csv_chunks, json_chunks
from regtui.render.lines import Viewport, to_string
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
    "docx": (".docx",),
    "svg": (".svg",),
}
FORMATS = tuple(SUFFIXES)

_NEEDS = {"csv": "table or chart", "json": "table or chart", "docx": "table", "svg": "chart"}


def formats_for(blocks: Sequence[Block]) -> list[str]:
    table = any(isinstance(block, Table | Journal) for block in blocks)
    chart = any(isinstance(block, Picture) for block in blocks)
    present = {"table": table, "chart": chart, "table or chart": table or chart}
    return [format for format in FORMATS if format not in _NEEDS or present[_NEEDS[format]]]


def format_for_file(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    for format, suffixes in SUFFIXES.items():
        if suffix in suffixes:
            return format
    endings = ", ".join(suffixes[0] for suffixes in SUFFIXES.values())
    raise UserError(
        f"The name '{name}' does not say which format to write.", f"End it with one of {endings}."
    )


def export(blocks: Sequence[Block], format: str, viewport: Viewport, colour: bool = False) -> Iterator[str]:
    """The chunks end with a newline. An unsuitable format is refused here, before any chunk is asked for."""
    _check_suits(blocks, format)
    match format:
        case "csv":
            return csv_chunks(records_of(blocks))
        case "json":
            return json_chunks(records_of(blocks), viewport.ascii)
        case "markdown":
            return markdown_chunks(blocks, viewport)
        case "html":
            return html_chunks(blocks)
        case "latex":
            return latex_chunks(blocks)
        case "docx":
            raise UserError("A Word document is not text.", "Write it to a file whose name ends in .docx.")
        case "svg":
            from regtui.render.documents.svg import svg

            return iter([svg(_first_picture(blocks))])
    return _text_chunks(blocks, viewport, colour)


def write(
    blocks: Sequence[Block], format: str, file: BinaryIO, viewport: Viewport, title: str = ""
) -> list[str]:
    """Write to a file, and return what its user should be told. With a `title`, HTML is a whole page."""
    _check_suits(blocks, format)
    advice = []
    if format in ("markdown", "html", "latex", "docx"):  # advice has no place in a table for a paper
        advice = [block.advice for block in blocks if isinstance(block, Journal) and block.advice]
    if format == "docx":
        from regtui.render.documents.word import write_word

        write_word(blocks, file)
        return advice
    if format == "html" and title:
        chunks = page(title, blocks)
    elif format == "csv":
        chunks = csv_chunks(records_of(blocks), to_file=file.seekable() and not file.isatty())
    else:
        chunks = export(blocks, format, viewport)
    for chunk in chunks:
        file.write(chunk.encode())
        if format == "latex" and not chunk.isascii() and NEEDS_UNICODE not in advice:
            advice.append(NEEDS_UNICODE)
    return advice


def records_of(blocks: Sequence[Block]) -> Table:
    """What a program gets: the first table, or else the numbers that the first chart plots."""
    for block in blocks:
        if isinstance(block, Table | Journal):
            return block.records if isinstance(block, Journal) else block
    from regtui.views.charts.records import picture_table

    return picture_table(_first_picture(blocks))


def _check_suits(blocks: Sequence[Block], format: str) -> None:
    suitable = formats_for(blocks)
    if format not in suitable:
        problem = f"There is no format named '{format}'."
        if format in FORMATS:
            problem = f"There is no {_NEEDS[format]} here to write as {format.upper()}."
        raise UserError(problem, f"Formats that suit this: {', '.join(suitable)}.")


def _text_chunks(blocks: Sequence[Block], viewport: Viewport, colour: bool) -> Iterator[str]:
    lines = stream(blocks, viewport)
    while chunk := list(islice(lines, 500)):
        yield to_string(chunk, colour) + "\n"


def _first_picture(blocks: Sequence[Block]) -> Picture:
    return next(block for block in blocks if isinstance(block, Picture))
