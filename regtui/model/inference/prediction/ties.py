"""Named columns that cannot be held fixed, because they are made from the model's other predictors.

With `--let "x2 = x^2"`, the model `y ~ x + x2` is one curve in x, just as `y ~ x + I(x^2)` is.
"""

from collections.abc import Iterable
from typing import NamedTuple

from regtui.formula.derived.columns import layers
from regtui.formula.derived.layers import Named
from regtui.model.fits.fit import Model


class Tie(NamedTuple):
    column: Named
    follows: list[str]  # the free predictors that settle its value


def ties(model: Model) -> dict[str, Tie]:
    return model.remember("ties", _ties)


def _ties(model: Model) -> dict[str, Tie]:
    found: dict[str, Tie] = {}
    in_terms = set(model.formula.predictors)
    for layer in layers(model.source):
        if not isinstance(layer, Named):
            continue
        name = layer.column_name
        if layer.replaces:  # whatever was made from the old column is not made from the new one
            stale = {name}
            for other, tie in found.items():
                if stale.intersection(tie.column.inputs(other)):
                    stale.add(other)
            found = {other: tie for other, tie in found.items() if other not in stale}
            continue
        inputs = layer.inputs(name)
        if inputs and all(each in found or each in in_terms for each in inputs):
            found[name] = Tie(layer, _untied(inputs, found))
    return found


def free_predictors(model: Model) -> list[str]:
    """Those that can each be set to any value."""
    return [name for name in model.predictors if name not in ties(model)]


def free_behind(model: Model, names: Iterable[str]) -> list[str]:
    """The names, with each tied one replaced by those that it follows."""
    return _untied(names, ties(model))


def _untied(names: Iterable[str], known: dict[str, Tie]) -> list[str]:
    found = (free for name in names for free in (known[name].follows if name in known else [name]))
    return list(dict.fromkeys(found))
