"""What one pass tells of the rows in use: how many, why others were lost, and the levels of each factor."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Indices
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.formula.functions.catalogue import canonical
from regtui.formula.operators import COMPARISONS, common_remarks
from regtui.formula.syntax import Call, Chain, Node
from regtui.formula.values import check_levels
from regtui.model.design.expressions import ROWS_NAMED, Variable, undefined
from regtui.model.design.rows.used_rows import LevelsSeen, UsedRows
from regtui.work import cached_property

SPECIMENS = 101
AS_CATEGORIES = ("factor", "C", "relevel", "i", "interaction", "fct_lump_n")


class Offenders(NamedTuple):
    rows: int
    first: list[int]  # positions


@dataclass(frozen=True, eq=False)
class RowCensus:
    selected: int
    size: int
    total: float  # the rows in use, each as often as it is counted
    log_weights: float  # Σ log w
    fingerprint: int  # of the selected rows that are not in use
    losses: Counter[str]
    gaps: Counter[Node]  # the rows in which each expression is missing
    offences: Mapping[tuple[str, Node], Offenders]
    levels_seen: Mapping[Node, LevelsSeen]
    ranges: Mapping[str, tuple[float, float]]  # of the columns that are watched for codes
    remarks: Mapping[Node, tuple[str, ...]]
    filter_remarks: tuple[str, ...]
    specimen: Mapping[Node, Variable]  # a few rows spread through the fullest batch, to centre the columns by
    specimen_among: int

    @staticmethod
    def of(variables: Sequence[Node], watched: Sequence[str], rows: UsedRows) -> "RowCensus":
        """`variables` are those that a design is made of: the response first, and then the predictors."""
        factors = [node for node in variables[1:] if rows.is_factor(node)]
        weights, counts = rows.weights, rows.counts
        log_weights = 0.0
        if weights is not None:
            log_weights = rows.keep(
                "log weights", lambda: float(np.sum(np.log(weights) * (1 if counts is None else counts)))
            )
        offences = {}
        for kind, node, mask in rows.offences:
            first = rows.selected.positions_at(np.flatnonzero(mask)[:ROWS_NAMED])
            offences[kind, node] = Offenders(int(mask.sum()), first.tolist())
        gaps = {
            node: int(np.count_nonzero(found.missing))
            for node, found in rows.evaluated.items()
            if found.missing is not None
        }
        places = _spread_through(rows)
        specimen = {node: rows.value(node).take(places) for node in variables[1:]}
        if variables and rows.size:
            specimen[variables[0]] = rows.response(variables[0]).take(places)
        return RowCensus(
            rows.selected.size,
            rows.size,
            rows.size if counts is None else float(counts.sum()),
            log_weights,
            rows.fingerprint,
            Counter(rows.losses),
            +Counter(gaps),
            offences,
            dict(zip(factors, rows.levels_seen(factors), strict=True)),
            _ranges(rows, watched),
            {node: found.remarks for node, found in rows.evaluated.items() if found.remarks},
            rows.selected.passing.remarks,
            specimen,
            rows.size,
        )

    def merged(self, later: "RowCensus") -> "RowCensus":
        offences = dict(self.offences)
        for key, (rows, first) in later.offences.items():
            earlier = offences.get(key, Offenders(0, []))
            offences[key] = Offenders(earlier.rows + rows, (earlier.first + first)[:ROWS_NAMED])
        ranges = {**self.ranges, **later.ranges}
        for name in self.ranges.keys() & later.ranges.keys():
            ends = [*self.ranges[name], *later.ranges[name]]
            ranges[name] = min(ends), max(ends)
        fuller = self if self.specimen_among >= later.specimen_among else later
        return RowCensus(
            self.selected + later.selected,
            self.size + later.size,
            self.total + later.total,
            self.log_weights + later.log_weights,
            self.fingerprint + later.fingerprint,
            self.losses + later.losses,
            self.gaps + later.gaps,
            offences,
            {node: found.merged(later.levels_seen[node]) for node, found in self.levels_seen.items()},
            ranges,
            {node: common_remarks(own, later.remarks.get(node, ())) for node, own in self.remarks.items()},
            common_remarks(self.filter_remarks, later.filter_remarks),
            fuller.specimen,
            fuller.specimen_among,
        )

    @cached_property
    def levels(self) -> dict[Node, list[str]]:
        """Of each factor, in their final order."""
        levels = {}
        for node, found in self.levels_seen.items():
            levels[node] = found.levels()
            try:
                check_levels(len(levels[node]), str(node))
            except UserError as error:
                raise node.blame(error) from None
        return levels

    def worst_gaps(self) -> str:
        """'x lacks 20, z lacks 3'."""
        return listing((f"{node} lacks {rows:,}" for node, rows in self.gaps.most_common()), 4)

    def why_lost(self) -> str:
        """Sentences on the selected rows that are not in use."""
        reasons = {
            "incomplete": f"for missing values ({self.worst_gaps()})",
            "weightless": "for a weight of zero",
            "uncounted": "for a count of zero",
            "singletons": "for being alone in a level of an absorbed effect",
        }
        lost = [
            f"{count(self.losses[key], 'row')} {words}" for key, words in reasons.items() if self.losses[key]
        ]
        return f"Its other levels went when rows were dropped: {listing(lost)}."

    def way_back(self, factor: Node) -> str:
        """How to get a factor's other levels back, or do without them."""
        emptiest = [str(node) for node, _ in self.gaps.most_common() if node != factor]
        if not emptiest:
            return f"Leave {factor} out of the formula."
        return f"Leave out either {factor} or the columns that cost those rows: {listing(emptiest, 4)}."

    def check(self, weighting: Node | None, notes: Sequence[str] = ()) -> None:
        """Raise whatever keeps these rows from being fitted. `notes` may say why none is left."""
        for (kind, node), (rows, first) in self.offences.items():
            if kind == "undefined":
                raise undefined(node, rows, first)
            where = f"in {count(rows, 'row')}, first in row {first[0] + 1:,}"
            if kind == "weight":
                raise UserError(
                    f"The weight {node} is negative {where}.",
                    f"Correct the weights, or filter on {node} >= 0.",
                )
            raise UserError(
                f"The count {node} is negative or not a whole number {where}.",
                "--counts says how often each row was seen. For precisions or survey weights, use --weights.",
            )
        if self.size:
            return
        if self.losses["singletons"]:
            raise UserError(
                "No row is left: each is alone in its level of an absorbed effect, which fits it exactly.",
                "Absorb a column whose values repeat.",
            )
        if self.losses["weightless"]:
            raise UserError(
                f"Every complete row has a weight of zero in {weighting}.", "Choose other weights."
            )
        if self.losses["uncounted"]:
            raise UserError("Every complete row has a count of zero.", "Choose other counts.")
        causes = [*(remark for own in self.remarks.values() for remark in own), *notes]
        raise UserError(
            f"No row is complete: of {self.selected:,}, {self.worst_gaps()}.",
            " ".join(causes or ["Leave out the emptiest."]),
        )


def _spread_through(rows: UsedRows) -> Indices:
    """Chosen by their place in the batch, so that excluding a row seldom changes the choice."""
    if rows.size <= SPECIMENS:
        return np.arange(rows.size)
    first, last = rows.places_in_batch(np.array([0, rows.size - 1])).tolist()
    places = np.unique(rows.places_from(np.linspace(first, last, SPECIMENS).astype(np.intp)))
    return places if len(places) > SPECIMENS // 2 else np.arange(0, rows.size, rows.size // SPECIMENS)


def _ranges(rows: UsedRows, names: Sequence[str]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for name in names if rows.size else ():
        column = rows.plain_numbers(name)
        if column is not None:
            ranges[name] = (
                column.ends
                if column.finite
                else (np.fmin.reduce(column.values), np.fmax.reduce(column.values))
            )
    return {name: ends for name, ends in ranges.items() if ends[0] <= ends[1]}


def measured_columns(nodes: Sequence[Node]) -> list[str]:
    """The names whose values count as quantities. Whoever compares a column with a value knows its codes."""
    names = []
    for node in nodes:
        spared = {name for part in _not_measured(node) for name in part.names}
        names += [name for name in node.names if name not in spared]
    return list(dict.fromkeys(names))


def _not_measured(node: Node) -> Iterator[Node]:
    for part in node.walk():
        if isinstance(part, Call) and canonical(part.function) in AS_CATEGORIES:
            yield part
        if isinstance(part, Chain) and part.operators[0] in (*COMPARISONS, "%in%"):
            yield part
