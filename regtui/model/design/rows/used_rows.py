"""The rows of one batch that a model can use, and its variables on them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import (
    Categories,
    Column,
    Indices,
    Mask,
    MixedColumn,
    Numbers,
    Vector,
    code_type,
    same_type,
)
from regtui.engine.reducers import GOLDEN, priority
from regtui.errors import UserError
from regtui.formula.evaluate import Memory
from regtui.formula.syntax import Name, Node, String, is_level
from regtui.formula.values import Basis, as_categories, check_levels, in_order
from regtui.model.design.expressions import Variable
from regtui.model.design.groups import Grouping
from regtui.model.design.rows.selected_rows import BatchRows, RowFilter, SelectedRows
from regtui.model.design.windows import taken
from regtui.work import cached_property

LOGICAL_LEVELS = ("FALSE", "TRUE")
GLANCE = 20_000  # rows, which mostly show every level
MOST_SCORES = 7  # levels that a message lists, as on a scale of agreement


@dataclass(frozen=True, eq=False)
class RowRecipe:
    """All that it takes to find the rows in use in any batch. It is plain data, so it can go to a worker."""

    filter: RowFilter
    memory: Memory  # what the transforms have learned
    weighting: Node | None = None
    nodes: tuple[Node, ...] = ()  # a row is used only if it has a value for each
    levels: Mapping[Node, Sequence[str]] = field(default_factory=dict)
    alone: Mapping[Grouping, Mask] = field(default_factory=dict)  # the groups whose rows are singletons

    @property
    def counting(self) -> Node | None:
        return self.filter.counting

    def select(self, batch: Batch) -> SelectedRows | None:
        passing = self.filter.passing(batch)
        places = self.filter.narrowed(batch, passing.places)
        selected = SelectedRows(batch, passing, places, self.memory, self.counting)
        return selected if selected.size else None

    def __call__(self, batch: Batch) -> "UsedRows | None":
        selected = self.select(batch)
        return None if selected is None else UsedRows(selected, self)


class Offence(NamedTuple):
    """Rows that make the model an error. They are set aside until every batch has been heard."""

    kind: str  # undefined, weight or count
    node: Node
    rows: Mask


class UsedRows(BatchRows):
    """The selected rows that are complete, have a weight and a count above zero, and are no singletons."""

    def __init__(self, selected: SelectedRows, recipe: RowRecipe) -> None:
        super().__init__(selected.store)
        self.selected, self.recipe = selected, recipe
        self.evaluated = {node: selected.evaluate(node) for node in recipe.nodes}
        self.offences: list[Offence] = []
        self.losses: dict[str, int] = {}  # how many rows each reason took
        self._kept: Mask | None = None
        self._sift()
        self.dropped = np.empty(0, np.intp) if self._kept is None else np.flatnonzero(~self._kept)
        self.within = None if self._kept is None else np.flatnonzero(self._kept)
        self.size = selected.size - len(self.dropped)
        self.fingerprint = fingerprint(selected.positions_at(self.dropped))
        # Models with equal keys have the same rows and weights, and so share what is worked out on them.
        self.key = (selected.key, self.fingerprint, recipe.weighting)

    def _sift(self) -> None:
        recipe, selected = self.recipe, self.selected
        for found in self.evaluated.values():
            self._drop("incomplete", found.missing)
        if recipe.counting and (counts := selected.counts) is not None:
            self._refuse("count", recipe.counting, (counts < 0) | (counts != np.rint(counts)))
            self._drop("uncounted", counts == 0)
        if recipe.weighting:
            weights = selected.numbers(recipe.weighting, "weights")
            self._refuse("weight", recipe.weighting, weights < 0)
            self._drop("weightless", weights == 0)
        for node, found in self.evaluated.items():
            if found.broken is not None and (rows := self._still_kept(found.broken)).any():
                self._refuse("undefined", found.culprit(node, rows), rows)
        for grouping, alone in recipe.alone.items():
            self._drop("singletons", alone[selected.groups(grouping)])

    def _still_kept(self, rows: Mask) -> Mask:
        return rows if self._kept is None else rows & self._kept

    def _drop(self, reason: str, rows: Mask | None) -> None:
        if rows is not None and (lost := int(np.count_nonzero(self._still_kept(rows)))):
            self.losses[reason] = self.losses.get(reason, 0) + lost
            self._kept = self._still_kept(~rows)

    def _refuse(self, kind: str, node: Node, rows: Mask) -> None:
        if (rows := self._still_kept(rows)).any():
            self.offences.append(Offence(kind, node, rows))
            self._drop("refused", rows)

    @cached_property
    def rows(self) -> Indices:
        """Positions in the data, from 0."""
        return self.selected.rows if self.within is None else self.selected.positions_at(self.within)

    def places_in_batch(self, places: Indices) -> Indices:
        for chosen in (self.within, self.selected.places):
            if chosen is not None:
                places = chosen[places]
        return places

    def places_from(self, places: Indices) -> Indices:
        """For each place in the batch, the first of these rows that stands there or later."""
        for chosen in (self.selected.places, self.within):
            if chosen is not None:
                places = np.searchsorted(chosen, places)
        return places

    def has(self, name: str) -> bool:
        return self.selected.has(name)

    def column(self, name: str) -> Column:
        column: Column = self._used(("used column", name), self.selected.column(name))
        return column

    def plain_numbers(self, name: str) -> Numbers | None:
        """None for text, logicals and dates."""
        column = self.column(name)
        column = column.numbers if isinstance(column, MixedColumn) else column
        return column if isinstance(column, Numbers) and column.kind == "number" else None

    def value(self, node: Node) -> Variable:
        """Any expression. One that is not the model's may have missing values."""
        found = self.evaluated.get(node) or self.selected.evaluate(node)
        if self.within is None:
            return found.value
        # A plain column shares one copy of its rows, whether it is asked for by name or as an expression.
        plain = (
            isinstance(node, Name) and self.has(node.name) and found.value is self.selected.column(node.name)
        )
        value: Variable = self._used(
            ("used column", node.name) if plain and isinstance(node, Name) else ("used value", node),
            found.value,
        )
        return value

    def groups(self, grouping: Grouping) -> Indices:
        codes: Indices = self._used(("used groups", grouping), self.selected.groups(grouping))
        return codes

    def _used(self, what: Hashable, value: Any) -> Any:
        within = self.within
        if within is None:
            return value
        if isinstance(value, np.ndarray | Basis):
            return self.keep(what, lambda: value.take(within))
        if self.store is None:
            return self.keep(what, lambda: same_type(value, within))
        return self.keep(what, lambda: taken(value, within, lambda: self.dropped))

    def carried(self, names: Sequence[str]) -> Batch:
        return self.keep(("carried", *names), lambda: self.selected.carried(names, self.within))

    def some(self, names: Sequence[str], places: Indices) -> Batch:
        """These columns at a few places, without a copy of all the rows in use."""
        return self.selected.carried(names, places if self.within is None else self.within[places])

    def is_factor(self, node: Node) -> bool:
        """As a predictor, text and logicals are factors."""
        value = self.value(node)
        return isinstance(value, Categories) or (isinstance(value, Numbers) and value.kind == "logical")

    def variable(self, node: Node) -> Variable:
        return self.factor(node) if self.is_factor(node) else self.value(node)

    def factor(self, node: Node) -> Categories:
        """With the levels that have rows, in their final order."""
        levels = self.recipe.levels.get(node)
        if levels is None:
            (found,) = self.levels_seen([node])
            levels = found.levels()
        return self.factors({node: levels})[0]

    def factors(self, wanted: Mapping[Node, Sequence[str]]) -> list[Categories]:
        """Each coded by the levels given. Any other level is missing."""
        return self.keep_all(
            {
                ("factor", node, tuple(levels)): partial(_recoded, self._text(node), levels)
                for node, levels in wanted.items()
            }
        )

    def levels_seen(self, nodes: Sequence[Node]) -> list["LevelsSeen"]:
        return self.keep_all({("levels", node): partial(_seen, node, self._text(node)) for node in nodes})

    def _text(self, node: Node) -> Categories:
        value = self.value(node)
        if isinstance(value, Categories):
            return value
        if isinstance(value, Numbers) and value.kind == "logical" and value.finite:
            return self.keep(
                ("text", node), lambda: Categories(value.values.astype(np.int8), LOGICAL_LEVELS, True)
            )
        try:
            return self.keep(("text", node), lambda: as_categories(value))
        except UserError as error:
            raise node.blame(error) from None

    def response(self, node: Node) -> Numbers:
        value = self.value(node)
        if isinstance(value, Basis):
            raise node.error(f"The response must be one column, and {node} makes several.")
        if isinstance(value, Numbers):
            return value
        if value.numbers is None:
            raise _text_as_response(node, value)
        return Numbers(value.numbers[value.codes])

    @property
    def weights(self) -> Vector | None:
        return self.response(self.recipe.weighting).values if self.recipe.weighting else None

    @property
    def counts(self) -> Vector | None:
        """How many identical rows each stands for."""
        return self.response(self.recipe.counting).values if self.recipe.counting else None

    @property
    def masses(self) -> Vector | None:
        """What each row weighs in a sum of squares: its weight times its count."""
        weights, counts = self.weights, self.counts
        if weights is None or counts is None:
            return counts if weights is None else weights
        return self.keep("masses", lambda: weights * counts)

    @property
    def root_masses(self) -> Vector | None:
        masses = self.masses
        return None if masses is None else self.keep("root masses", lambda: np.sqrt(masses))

    @property
    def root_weights(self) -> Vector | None:
        weights = self.weights
        if weights is None or self.recipe.counting is None:
            return None if weights is None else self.root_masses
        return self.keep("root weights", lambda: np.sqrt(weights))


class LevelsSeen(NamedTuple):
    has_rows: dict[str, bool]  # ordered levels are all listed, so that their order survives a merge
    ordered: bool

    def levels(self) -> list[str]:
        """Those that have rows, in their final order."""
        if tuple(self.has_rows) == LOGICAL_LEVELS and self.ordered:
            # R keeps both levels of a logical, so one that never varies is aliased rather than refused.
            return list(LOGICAL_LEVELS)
        return in_order([level for level, seen in self.has_rows.items() if seen], self.ordered)

    def merged(self, later: "LevelsSeen") -> "LevelsSeen":
        added = {level: seen or self.has_rows.get(level, False) for level, seen in later.has_rows.items()}
        return LevelsSeen(self.has_rows | added, self.ordered or later.ordered)


def _seen(node: Node, column: Categories) -> LevelsSeen:
    seen = np.zeros(len(column.levels) + 1, dtype=bool)  # a missing code marks the entry at the end
    seen[column.codes[:GLANCE]] = True
    if not seen[:-1].all():
        seen[column.codes] = True
    seen = seen[:-1]
    try:
        check_levels(int(np.count_nonzero(seen)), str(node))
    except UserError as error:
        raise node.blame(error) from None
    listed = np.arange(len(seen)) if column.ordered else np.flatnonzero(seen)
    return LevelsSeen({column.levels[code]: bool(seen[code]) for code in listed.tolist()}, column.ordered)


def _recoded(column: Categories, levels: Sequence[str]) -> Categories:
    if list(column.levels[: len(levels) + 1]) == list(levels):
        return Categories(column.codes, levels, ordered=True)
    places = {level: place for place, level in enumerate(levels)}
    # A missing code reads the entry at the end.
    mapping = np.array([*(places.get(level, -1) for level in column.levels), -1], code_type(len(levels)))
    return Categories(mapping[column.codes], levels, ordered=True)


def fingerprint(positions: Indices) -> int:
    """Tells one set of rows from another. Those of disjoint sets add up to that of their union."""
    scattered = priority(positions)
    return int(((scattered ^ (scattered >> 31)) * GOLDEN >> 28).sum())


def _text_as_response(node: Node, column: Categories) -> UserError:
    level = next((level for level in column.levels if level.lower() in ("yes", "y")), column.text(0))
    hint = f"Choose a number column, or model one level's share: {is_level(node, level)}."
    if isinstance(node, Name) and 2 < len(column.levels) <= MOST_SCORES:
        levels = ", ".join(str(String(level)) for level in column.levels)
        hint += (
            " To score the levels, put them in order in "
            f"as.numeric(factor({node}, levels = c({levels}), labels = 1:{len(column.levels)}))."
        )
    return node.error(f"The response {node} is text, and least squares needs numbers.", hint)
