"""Stop a fit whose rows hold what looks like a code for missing, or a level spelt two ways."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from regtui.data.source import Source
from regtui.data.suspects import CodeCensus, check_codes, check_levels, may_hold_code
from regtui.formula.derived import layers
from regtui.formula.functions.catalogue import canonical
from regtui.formula.layers import Named
from regtui.formula.operators import COMPARISONS
from regtui.formula.syntax import Call, Chain, Name, Node
from regtui.model.design.passes import Reduction
from regtui.model.design.used_rows import UsedRows

if TYPE_CHECKING:
    from regtui.model.design.sample import Sample

AS_CATEGORIES = ("factor", "C", "relevel", "i", "interaction", "fct_lump_n")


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


def check_values(sample: "Sample") -> None:
    census, na = sample.census, sample.source.origin.na
    for node, found in census.level_counts.items():
        if isinstance(node, Name) and not found.ordered and not _made_a_factor(sample.source, node.name):
            check_levels(node.name, {level: int(rows) for level, rows in found.counts.items()})
    for name, ends in census.ranges.items():
        if may_hold_code(*ends):
            counting = partial(sample.run, [Reduction(partial(_codes, name), CodeCensus.merge)])
            check_codes(name, sample.store.keep(("codes", sample.key, name), counting, dear=True)[0], na)


def _made_a_factor(source: Source, name: str) -> bool:
    """Whether a named column is factor(…), which says to keep its levels apart."""
    made = [layer.node for layer in layers(source) if isinstance(layer, Named) and layer.column_name == name]
    return bool(made) and isinstance(made[-1], Call) and canonical(made[-1].function) in AS_CATEGORIES


def _codes(name: str, rows: UsedRows) -> CodeCensus:
    column, counts = rows.plain_numbers(name), rows.counts
    assert column is not None
    # All that matters of a count is whether the value is repeated.
    return CodeCensus.of(
        column.values if counts is None else np.append(column.values, column.values[counts > 1])
    )
