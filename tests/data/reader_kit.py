"""Short ways to read a table and to look at what came out."""

import pytest

from regtui.data.columns import Categories, MixedColumn
from regtui.data.opening import open_source
from regtui.data.origin import STDIN, Origin
from regtui.errors import UserError


def read(content, **overrides):
    return open_source(Origin(STDIN, **overrides), content.encode() if isinstance(content, str) else content)


def plain(column):
    """Numbers as floats, the rest as text, and None where missing."""
    if isinstance(column, MixedColumn):
        column = column.usable()
    as_text = isinstance(column, Categories) or column.kind != "number"
    return [
        None if missing else column.text(row) if as_text else float(column.values[row])
        for row, missing in enumerate(column.missing())
    ]


def table(source):
    source.load(source.names)
    return {name: plain(source.column(name)) for name in source.names}


def beside_a_counter(cells, sep="\t", **overrides):
    """A source whose column x holds these cells."""
    return read(f"n{sep}x\n" + "".join(f"{n}{sep}{cell}\n" for n, cell in enumerate(cells)), **overrides)


def refusal(content, **overrides):
    with pytest.raises(UserError) as caught:
        table(read(content, **overrides))
    return str(caught.value)
