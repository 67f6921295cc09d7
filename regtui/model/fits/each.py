"""The same model in each group of the rows. On disk, all the groups share every pass."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Key, Mask, MixedColumn, Numbers, as_key
from regtui.data.source import Source
from regtui.engine.cache import CachedSource
from regtui.engine.executors import Executor, Recipe, Reducers, Scan
from regtui.errors import UserError
from regtui.formula.dictionary import Dictionary
from regtui.formula.evaluate import Memory, Scope
from regtui.formula.syntax import Node
from regtui.formula.values import as_column
from regtui.model.design.facts import tally
from regtui.model.design.passes import one_of
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.selection import Selection
from regtui.work import Mapper, checkpoint, report

Result = TypeVar("Result")

MOST_GROUPS = 5_000


@dataclass(frozen=True, eq=False)
class Splitter:
    """Gives the group of each row of a batch."""

    node: Node
    names: Sequence[str]
    memory: Memory
    levels: Dictionary

    def key(self, batch: Batch) -> Key:
        column = as_column(Scope(batch.has, batch.column, dict(self.memory)).evaluate(self.node))
        return as_key(column)


@dataclass(frozen=True)
class InGroup:
    """The RowRule for one group."""

    splitter: Splitter
    place: int

    @property
    def names(self) -> Sequence[str]:
        return self.splitter.names

    def __call__(self, batch: Batch) -> Mask:
        key, own = self.splitter.key(batch), self.splitter.levels.values.take(np.array([self.place]))
        if isinstance(key, Numbers) and isinstance(own, Numbers):
            return np.asarray(key.values == own.values[0])
        if isinstance(key, Categories) and own.text(0) in key.levels:
            return np.asarray(key.codes == key.levels.index(own.text(0)))
        return Dictionary(own).find(key) >= 0


def fit_each(
    selection: Selection, node: Node, fit: Callable[[Selection], Result]
) -> list[tuple[str, Result | UserError]]:
    """`fit` of each level's rows, in the order of the levels. One that fails does not stop the rest."""
    splitter = selection.store.keep(("splitter", selection.key, node), lambda: _splitter(selection, node))
    selections = [replace(selection, rule=InGroup(splitter, place)) for place in range(len(splitter.levels))]
    if selection.streams([node]):
        found = _in_step(selections, splitter, fit)
    else:
        found = []
        for own in selections:
            checkpoint()
            report(len(found), len(selections), "Fitting")
            found.append(_tried(fit, own))
    return [(splitter.levels.values.text(place), result) for place, result in enumerate(found)]


def _splitter(selection: Selection, node: Node) -> Splitter:
    sample = Sample(selection, [node])
    found = tally(sample, node, MOST_GROUPS)
    if found is None:
        raise UserError(
            f"{node} has more than {MOST_GROUPS:,} different values, which is too many groups to fit apart.",
            "Choose a column of categories, or cut() it into some.",
        )
    assert not isinstance(found[0], MixedColumn)
    names = [name for name in node.names if selection.source.has(name)]
    return Splitter(node, names, sample.memory, Dictionary(found[0]))


def _tried(fit: Callable[[Selection], Result], selection: Selection) -> Result | UserError:
    try:
        return fit(selection)
    except UserError as error:
        return error


class WantedPass(NamedTuple):
    scan: Scan
    recipe: Recipe
    reducers: Reducers


@dataclass
class PassWanted(Exception):
    request: WantedPass


class Replay(Executor):
    """Answers a fit's passes from a record. At the first that it lacks, it stops the fit to ask for it."""

    def __init__(self, executor: Executor, answers: Sequence[list[Any] | UserError]) -> None:
        self._executor = executor
        self.answers: Iterator[list[Any] | UserError] | None = iter(answers)  # None once the fit is done

    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        return self._executor.map(task, items)

    def mapper(self, source: Source, bulky: bool = False) -> Mapper:
        return self._executor.mapper(source, bulky)

    def streams(self, scan: Scan) -> bool:
        return self._executor.streams(scan)

    def run(self, scan: Scan, recipe: Recipe, reducers: Reducers) -> list[Any]:
        if self.answers is None:
            return self._executor.run(scan, recipe, reducers)
        answer = next(self.answers, None)
        if answer is None:
            raise PassWanted(WantedPass(scan, recipe, reducers))
        if isinstance(answer, UserError):
            raise answer
        return answer


def _in_step(
    selections: Sequence[Selection], splitter: Splitter, fit: Callable[[Selection], Result]
) -> list[Result | UserError]:
    """Start every fit, make one pass for all that they ask, and start them again with the answers.

    So the fitting code knows nothing of groups, and there are only as many passes as one fit needs.
    """
    executor = selections[0].store.executor
    answers: list[list[list[Any] | UserError]] = [[] for _ in selections]
    found: dict[int, Result | UserError] = {}
    while len(found) < len(selections):
        requests = {}
        for place in (place for place in range(len(selections)) if place not in found):
            replay = Replay(executor, answers[place])
            own = selections[place].in_store(CachedSource(selections[place].store.source, replay))
            try:
                found[place] = _tried(fit, own)
                replay.answers = None
            except PassWanted as wanted:
                requests[place] = wanted.request
        if requests:
            scans = [request.scan for request in requests.values()]
            scan = replace(scans[0], names=[*{name: None for each in scans for name in each.names}])
            work = {place: (recipe, reducers) for place, (_, recipe, reducers) in requests.items()}
            summaries = one_of(executor.run(scan, _whole, [ByGroup(splitter, work)]))
            for place, request in requests.items():
                answers[place].append(summaries.get(place, [None] * len(request.reducers)))
    return [found[place] for place in range(len(selections))]


def _whole(batch: Batch) -> Batch:
    return batch


@dataclass(frozen=True)
class ByGroup:
    """Each group's own recipe and reducers, on its rows of the batch. An error stays that group's."""

    splitter: Splitter
    work: Mapping[int, tuple[Recipe, Reducers]]

    def map(self, batch: Batch) -> dict[Hashable, Any]:
        groups = self.splitter.levels.find(self.splitter.key(batch))
        order = np.argsort(groups.astype(np.int16), kind="stable")
        starts = np.searchsorted(groups[order], np.arange(len(self.splitter.levels) + 1))
        found: dict[Hashable, Any] = {}
        for place, (recipe, reducers) in self.work.items():
            places = order[starts[place] : starts[place + 1]]
            try:
                if len(places) and (item := recipe(batch.take(places))) is not None:
                    found[place] = [reducer.map(item) for reducer in reducers]
            except UserError as error:
                found[place] = error
        return found

    def merge(self, earlier: dict[Any, Any], later: dict[Any, Any]) -> dict[Any, Any]:
        found = later | earlier
        for place in earlier.keys() & later.keys():
            pair = earlier[place], later[place]
            errors = [each for each in pair if isinstance(each, UserError)]
            reducers = self.work[place][1]
            found[place] = (
                errors[0]
                if errors
                else [each.merge(a, b) for each, a, b in zip(reducers, *pair, strict=True)]
            )
        return found
