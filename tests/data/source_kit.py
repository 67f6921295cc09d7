"""Open files both ways, whole and in partitions, and see that the two agree."""

import pytest
from reader_kit import plain

from regtui.data.batches import Batch
from regtui.data.columns import MixedColumn
from regtui.data.opening import open_source
from regtui.data.origin import Origin
from regtui.engine.executors import Scan, Threads
from regtui.errors import UserError


def opened(path, memory=None, **options):
    return open_source(Origin(str(path), **options), memory=memory)


def streamed(source):
    """All its columns, from a pass that keeps none."""
    assert source.streamed
    whole = Batch.joined(list(Threads().stream(Scan(source, source.names), lambda batch: batch)))
    assert whole.positions.tolist() == list(range(source.rows))
    return whole


def cells(holder, names):
    columns = {name: holder.column(name) for name in names}
    return {
        name: plain(each.cells if isinstance(each, MixedColumn) else each) for name, each in columns.items()
    }


def contents(path, **options):
    """Each column as a list. A mixed one is given as it was written."""
    kept, on_disk = opened(path, **options), opened(path, 0, **options)
    found = cells(kept, kept.names)
    assert cells(streamed(on_disk), on_disk.names) == found
    assert on_disk.notes(on_disk.names) == kept.notes(kept.names)
    return found


def complaint(path, **options):
    with pytest.raises(UserError) as caught:
        source = opened(path, **options)
        for name in source.names:
            plain(source.column(name))
    return str(caught.value)
