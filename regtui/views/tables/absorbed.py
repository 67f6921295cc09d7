"""The absorbed effects, level by level."""

import numpy as np

from regtui.data.columns import Categories
from regtui.errors import UserError
from regtui.formula.terms import group_label
from regtui.model.results.effects import listed_effects
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.registry import Options
from regtui.views.tables.broom import footer


def effects(analysis: Analysis, options: Options) -> list[Block]:
    if not analysis.formula.effects:
        raise UserError(
            "This model has no absorbed effects.", "Name them after a '|', as in y ~ x | firm + year."
        )
    found = listed_effects(analysis.model)
    names = [group_label(effect.term) for effect in found]
    columns: dict[str, Cells] = {
        "effect": Categories(
            np.repeat(np.arange(len(found)), [len(effect.levels) for effect in found]), names
        ),
        "level": [level for effect in found for level in effect.levels],
        "estimate": np.concatenate([effect.values for effect in found]),
        "nobs": np.concatenate([effect.rows for effect in found]),
    }
    facts = [f"Each level of {names[0]} is its own intercept."]
    for name, effect in zip(names[1:], found[1:], strict=True):
        if effect.references == 1:
            facts.append(f"{name} is measured from {effect.levels[0]}.")
        else:
            facts.append(
                f"{name} is measured from the first level in each of {effect.references:,} groups that "
                "no row links, so compare levels only within a group."
            )
    return [Table(columns, footer=[" ".join(facts), *footer(analysis, errors=False)])]
