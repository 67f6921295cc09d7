"""Find the groups that the selected rows fall into."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller

from regtui.data.columns import Column, Indices, Numbers
from regtui.engine.reducers import SumsByKey
from regtui.formula.dictionary import Dictionary
from regtui.formula.terms import Term
from regtui.model.design.groups import Grouping, paired
from regtui.model.design.rows.selected_rows import SelectedRows
from regtui.model.design.rows.selection import Selection


def groupings_of(selection: Selection, terms: Sequence[Term]) -> list[Grouping]:
    nodes = [node for term in terms for node in term]
    if selection.streams(nodes):
        keep = partial(selection.store.keep, dear=True)
        return [
            keep(("grouping", term, selection.key), partial(_gathered, selection, term)) for term in terms
        ]
    selected = selection.in_memory(nodes)
    makers: dict[Hashable, Callable[[], tuple[Grouping, Indices]]] = {
        ("grouping", term): partial(Grouping.of, term, [*map(selected.group_key, term)]) for term in terms
    }
    found = dict(zip(makers, selected.keep_all(makers), strict=True))
    for grouping, codes in found.values():
        selected.put(("groups", grouping), codes, 0)
    return [found["grouping", term][0] for term in terms]


def _gathered(selection: Selection, term: Term) -> Grouping:
    """One pass for the values of the variables, and one for each step in pairing them."""

    def dictionaries(keys: Iterable[Callable[[SelectedRows], Column]]) -> tuple[Dictionary, ...]:
        totals = selection.run(term, [SumsByKey(key) for key in keys])
        if totals[0] is None:
            raise selection.emptiness()
        return tuple(Dictionary(each.keys) for each in totals)

    grouping = Grouping(term, dictionaries(methodcaller("group_key", node) for node in term))
    for _ in term[1:]:
        grouping = replace(grouping, pairs=grouping.pairs + dictionaries([partial(_next_pairs, grouping)]))
    return grouping


def _next_pairs(grouping: Grouping, selected: SelectedRows) -> Numbers:
    columns = [selected.group_key(node) for node in grouping.term]
    step = len(grouping.pairs) + 1
    variable = grouping.variables[step]
    return paired(grouping.codes(columns), variable.find(columns[step]), len(variable))
