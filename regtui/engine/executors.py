"""A statistic is a Reducer, and an Executor runs it over every batch: on threads here, or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from regtui.data.batches import Batch, Partition, Reader
from regtui.data.source import Source
from regtui.work import Mapper, in_order, report

Item = TypeVar("Item", contravariant=True)
Summary = TypeVar("Summary")


class Reducer(Protocol[Item, Summary]):
    """A statistic that can be worked out in pieces. It and its summaries are plain data, which pickles."""

    def map(self, item: Item, /) -> Summary:
        """The summary of what a Recipe made of one batch, which may have no rows left."""

    def merge(self, earlier: Summary, later: Summary, /) -> Summary:
        """The summary of two runs of rows, one after the other. How runs are grouped must not matter."""


Recipe: TypeAlias = Callable[[Batch], Any]  # what the reducers are to see of a batch; None passes it over
Reducers: TypeAlias = Sequence[Reducer[Any, Any]]
Run: TypeAlias = Callable[[Reducers], list[Any]]  # one pass over some rows, with a summary for each reducer


@dataclass(frozen=True)
class Scan:
    """The columns that a pass reads, and where."""

    source: Source
    names: Sequence[str]
    partitions: Sequence[Partition] | None = None  # if the others are known to hold no row of interest


class Executor(ABC):
    @abstractmethod
    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """`task` of each item, in order, with few results held at once."""

    def mapper(self, source: Source, bulky: bool = False) -> Mapper:
        """What runs tasks that read this data. They are `bulky` if they may give back whole partitions."""
        return self.map

    def streams(self, scan: Scan) -> bool:
        """Whether this pass reads the files, rather than columns kept in memory."""
        return scan.source.streamed or not scan.source.fits(scan.names)

    def run(self, scan: Scan, recipe: Recipe, reducers: Reducers) -> list[Any]:
        """One pass, shared by the reducers. Summaries are merged in the order of the rows.

        If the recipe passes over every batch, each summary is None.
        """
        task = _Reduce(recipe, reducers)
        return task.merged(self._results(scan, task)) or [None] * len(reducers)

    def stream(self, scan: Scan, recipe: Recipe) -> Iterator[Any]:
        """What `recipe` makes of each batch, in the order of the rows."""
        for results in self._results(scan, _Collect(recipe)):
            yield from results

    def _results(self, scan: Scan, task: Callable[[Iterable[Batch]], Any]) -> Iterator[Any]:
        source = scan.source
        if not self.streams(scan):
            yield task([source.whole(scan.names)])
            return
        # If all are ruled out, one is still read, so that the reducers have something to give.
        partitions = (
            source.partitions if scan.partitions is None else scan.partitions or source.partitions[:1]
        )
        if not partitions[-1].rows:  # a damaged file, whose error should not wait for the end of the pass
            partitions = [partitions[-1], *partitions[:-1]]
        mapper = self.mapper(source, bulky=isinstance(task, _Collect))
        reader = source.reader(scan.names, mapper)
        done, total = 0, sum(partition.part.rows for partition in partitions)
        report(done, total)
        for partition, result in zip(partitions, mapper(_Read(reader, task), partitions), strict=True):
            done += partition.part.rows
            report(done, total)
            yield result


class Threads(Executor):
    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        return in_order(task, items)


@dataclass(frozen=True)
class _Read:
    reader: Reader
    task: Callable[[Iterable[Batch]], Any]

    def __call__(self, partition: Partition) -> Any:
        return self.task(self.reader.batches(partition))


@dataclass(frozen=True)
class _Collect:
    recipe: Recipe

    def __call__(self, batches: Iterable[Batch]) -> list[Any]:
        return [item for item in map(self.recipe, batches) if item is not None]


@dataclass(frozen=True)
class _Reduce:
    recipe: Recipe
    reducers: Reducers

    def __call__(self, batches: Iterable[Batch]) -> list[Any]:
        items = (item for item in map(self.recipe, batches) if item is not None)
        return self.merged([each.map(item) for each in self.reducers] for item in items)

    def merged(self, summaries: Iterable[list[Any]]) -> list[Any]:
        """An empty list stands for no batches."""
        total: list[Any] = []
        for later in summaries:
            if total and later:
                total = [each.merge(a, b) for each, a, b in zip(self.reducers, total, later, strict=True)]
            elif later:
                total = later
        return total
