"""Stop a fit whose rows seem to hold a code for missing, a level spelt two ways, or unread numbers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from regtui.data.source import Source
from regtui.data.suspects import (
    CodeCensus,
    check_codes,
    check_levels,
    check_measured,
    look_measured,
    may_hold_code,
)
from regtui.errors import UserError
from regtui.formula.derived.columns import layers
from regtui.formula.derived.layers import Named
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Name
from regtui.model.design.facts import tally
from regtui.model.design.passes import Reduction
from regtui.model.design.rows.census import AS_CATEGORIES
from regtui.model.design.rows.sample import Sample
from regtui.model.design.rows.used_rows import UsedRows


def check_values(sample: Sample) -> None:
    census, na = sample.census, sample.source.origin.na
    for node, found in census.levels_seen.items():
        if isinstance(node, Name) and not found.ordered and not _made_a_factor(sample.source, node.name):
            _check_spelling(sample, node.name, levels := found.levels())
            if look_measured(levels):
                check_measured(node.name, _rows_by_level(sample, node.name, len(levels)))
    for name, ends in census.ranges.items():
        if may_hold_code(*ends):
            counting = partial(sample.run, [Reduction(partial(_codes, name), CodeCensus.merge)])
            check_codes(name, sample.store.keep(("codes", sample.key, name), counting, dear=True)[0], na)


def _check_spelling(sample: Sample, name: str, levels: Sequence[str]) -> None:
    """Counts can only clear a pair of levels, so the rows are counted only if some pair is in doubt."""
    try:
        check_levels(name, dict.fromkeys(levels, 1))
    except UserError:
        check_levels(name, _rows_by_level(sample, name, len(levels)))


def _rows_by_level(sample: Sample, name: str, levels: int) -> dict[str, int]:
    counted = tally(sample, name, most=levels)
    assert counted is not None
    return {counted[0].text(place): int(rows) for place, rows in enumerate(counted[1])}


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
