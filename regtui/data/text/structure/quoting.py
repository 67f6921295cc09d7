"""Lines that are not written as CSV is, and the same lines as CSV, at the same length.

R's `write.table` and Spark put a backslash before a quote inside a cell, where CSV doubles the quote.
A spreadsheet that expects another separator takes a whole line for one cell, and saves it in quotes,
perhaps with its own separators after it.
"""

import re
from functools import cache

DOUBLING = rb'"(?:[^"]|"")*+"'  # a quoted cell, as CSV writes it
ESCAPING = rb'"(?:[^"\\]|\\.)*+"'


def with_quotes_doubled(text: bytes, separator: str) -> bytes:
    """Only lines that make sense in no other way are changed, so a path may still end in a backslash."""

    def rewritten(line: bytes) -> bytes:
        if b'\\"' not in line or _splits(line, DOUBLING, separator) or not _splits(line, ESCAPING, separator):
            return line
        return re.sub(rb"\\.", lambda pair: b'""' if pair[0] == b'\\"' else pair[0], line)

    return b"\n".join(map(rewritten, text.split(b"\n")))


def unwrapped(line: bytes, separator: str, every_line: bool) -> bytes:
    """The row inside a line that is one quoted cell, with spaces before it to keep its length.

    Unless `every_line` is so, a quoted cell of its own must show that it is a row and no title or footnote.
    """
    if b"\n" in line:
        return line
    row, mark = line[1:-1].replace(b'""', b'"'), separator.encode()
    has_quoted_cell = mark + b'"' in row or b'"' + mark in row
    if every_line or (has_quoted_cell and _splits(row, DOUBLING, separator, spaces=False)):
        return row.rjust(len(line))
    return line


def without_padding(text: bytes, mark: str) -> bytes:
    """With spaces in place of these marks at the ends of the lines."""
    return re.sub(rb"(?<!%s)%s++(?=\r?\n)" % ((mark.encode(),) * 2), lambda run: b" " * len(run[0]), text)


def wraps_every_line(head: bytes) -> bool:
    """Whether each line is one quoted cell, the first with several names and the last with a number."""
    lines = head.strip().splitlines()
    if len(lines) < 2 or not all(re.fullmatch(DOUBLING, line.rstrip(b",;")) for line in lines if line):
        return False
    return bool(re.search(rb'[\t;|,]"*[^\s\d"]', lines[0]) and re.search(rb'[\t;|,"][-.]?\d', lines[-1]))


def _splits(line: bytes, cell: bytes, separator: str, spaces: bool = True) -> bool:
    """Whether every quote in the line belongs to such a cell. `spaces` may stand around one."""
    return b'"' not in _between(cell, separator + (" \t\r" if spaces else "")).sub(b"", line)


@cache
def _between(cell: bytes, bounds: str) -> re.Pattern[bytes]:
    other = b"[^%s]" % re.escape(bounds.encode())
    return re.compile(b"(?<!%s)%s(?!%s)" % (other, cell, other))
