"""One model, fitted to each group apart."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from regtui.data.columns import Categories
from regtui.errors import UserError, listing
from regtui.figures import figure, p_phrase
from regtui.model.diagnostics.notes import plain_notes
from regtui.model.inference.groups import GroupTests, WaldTest, groups_differ
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.naming import chosen_places, coefficient_names, readable_names
from regtui.views.registry import Options
from regtui.views.tables.broom import figures, percent
from regtui.views.tables.several.compare import journal

MOST_SIDE_BY_SIDE = 12  # a summary of more groups has a row for each
MOST_NAMED = 5


def fitted_groups(analysis: Analysis) -> dict[str, Analysis]:
    """By level, in order. One that cannot be fitted is left out, unless none can."""
    found = {level: group for level, group in analysis.groups if not isinstance(group, UserError)}
    if not found:
        raise next(group for _, group in analysis.groups if isinstance(group, UserError))
    return found


def _warnings(analysis: Analysis) -> list[Block]:
    """The groups that could not be fitted, then what is amiss with those that could. Each is said once."""
    levels: dict[str, list[str]] = {}
    for level, group in analysis.groups:
        if isinstance(group, UserError):
            levels.setdefault(f"Not fitted. {group.message}", []).append(level)
    for level, group in fitted_groups(analysis).items():
        for note in plain_notes(group.model):
            if note.warning:
                levels.setdefault(note.text, []).append(level)
    texts = [f"{analysis.state.each} {listing(named, MOST_NAMED)}: {text}" for text, named in levels.items()]
    if len(texts) > 2 * MOST_NAMED:
        texts[2 * MOST_NAMED :] = [f"There are {len(texts) - 2 * MOST_NAMED:,} more such warnings."]
    return [Prose(text, "warning", tight=i > 0) for i, text in enumerate(texts)]


def _stacked(
    analysis: Analysis, tables: dict[str, dict[str, Any]], remarks: Sequence[str], digits: int
) -> Table:
    """The groups' tables end to end, after a column for the group."""
    state, first = analysis.state, next(iter(tables.values()))
    sizes = [len(next(iter(table.values()))) for table in tables.values()]
    name = f"{state.each}.group" if state.each in first else state.each
    columns: dict[str, Cells] = {
        name: Categories(np.repeat(np.arange(len(sizes)), sizes), [*tables], ordered=True)
    }
    for key, cells in first.items():
        parts = [table[key] for table in tables.values()]
        columns[key] = (
            np.concatenate(parts) if isinstance(cells, np.ndarray) else [c for part in parts for c in part]
        )
    facts = [f"Each {state.each} is fitted apart.", f"Standard errors: {state.se}.", *remarks]
    return Table(columns, footer=[" ".join([*facts, *state.conditions()])], digits=digits)


def tidy(analysis: Analysis, options: Options) -> list[Block]:
    groups = fitted_groups(analysis)
    # A pattern need only match in some group.
    known = list(dict.fromkeys(each for group in groups.values() for each in coefficient_names(group)))
    ranks = {known[place]: rank for rank, place in enumerate(chosen_places(known, options.table))}
    tables = {}
    for level, group in groups.items():
        own = coefficient_names(group)
        places = [place for place, each in enumerate(own) if each in ranks]
        if options.table.keep:
            places.sort(key=lambda place: ranks[own[place]])
        numbers = group.estimate.table(analysis.state.level)
        tables[level] = {"term": [own[place].name for place in places]} | {
            k: v[places] for k, v in numbers.items()
        }
    return [_stacked(analysis, tables, [f"Intervals: {percent(analysis)}."], 4), *_warnings(analysis)]


def glance(analysis: Analysis, options: Options) -> list[Block]:
    tables = {
        level: {name: np.array([value]) for name, value in figures(group).items()}
        for level, group in fitted_groups(analysis).items()
    }
    return [_stacked(analysis, tables, [], 5), *_warnings(analysis)]


def group_tests(analysis: Analysis) -> GroupTests:
    return groups_differ({level: group.estimate for level, group in fitted_groups(analysis).items()})


def differ(analysis: Analysis, options: Options) -> list[Block]:
    """A test for each coefficient, then for the slopes together, and for everything."""
    found = group_tests(analysis)
    first = fitted_groups(analysis)[found.groups[0]]
    tests = list(found.each.items())
    if not options.records:
        readable = dict(zip(first.estimate.names, readable_names(first), strict=True))
        tests = [(readable[name], test) for name, test in tests if len(tests) <= 2 * MOST_SIDE_BY_SIDE]
    if found.slopes and len(found.each) > 2 and found.slopes.df < found.everything.df:
        tests.append(("all slopes", found.slopes))
    if len(found.each) > 1:
        tests.append(("all coefficients", found.everything))
    columns: dict[str, Cells] = {
        "term": [name for name, _ in tests],
        "statistic": np.array([test.statistic for _, test in tests]),
        "df": np.array([test.df for _, test in tests]),
        "p.value": np.array([test.p_value for _, test in tests]),
    }
    remarks = ["Wald χ² tests, from each group's own covariance. A small p says that the groups differ."]
    remarks += _not_compared(analysis, found)
    if np.isnan(found.everything.statistic):
        remarks.append("NA: a group's covariance is singular, as it is with too few clusters.")
    return [Table(columns, f"Does the fit differ by {analysis.state.each}?", [" ".join(remarks)], stars=True)]


def _not_compared(analysis: Analysis, found: GroupTests) -> Iterator[str]:
    if perfect := [level for level in fitted_groups(analysis) if level not in found.groups]:
        yield f"Not compared, for want of standard errors: {listing(perfect, MOST_NAMED)}."
    if found.left_out:
        yield f"Not compared, as their meaning varies by group: {listing(found.left_out, MOST_NAMED)}."


def _sentence(test: WaldTest) -> str:
    return f"χ²({test.df}) = {figure(test.statistic)}, {p_phrase(test.p_value)}"


def _journal(analysis: Analysis, options: Options, verdicts: list[str]) -> Block:
    groups = fitted_groups(analysis)
    return journal([*groups.values()], [*groups], options.table, verdicts, options.records)


def side_by_side(analysis: Analysis, options: Options) -> list[Block]:
    """One table, to hand over, with the test in its footer."""
    if options.others:
        raise UserError(
            "--each puts the groups of one model side by side.", "Give one formula, or leave out --each."
        )
    try:
        found = group_tests(analysis)
        verdicts = [f"Wald test that the groups share all coefficients: {_sentence(found.everything)}."]
        if found.slopes and found.slopes.df < found.everything.df:
            verdicts.append(f"That they share the slopes: {_sentence(found.slopes)}.")
        verdicts += _not_compared(analysis, found)
    except UserError as error:
        verdicts = [error.message]
    return [_journal(analysis, options, verdicts), *_warnings(analysis)]


def summary(analysis: Analysis, options: Options) -> list[Block]:
    if options.records or len(fitted_groups(analysis)) > MOST_SIDE_BY_SIDE:
        table, *warnings = tidy(analysis, options)
    else:
        table, warnings = _journal(analysis, options, []), _warnings(analysis)
    if options.records:
        return [table, *warnings]
    try:
        return [table, *differ(analysis, options), *warnings]
    except UserError as error:
        return [table, Prose(f"{error.message} {error.hint}".strip(), "note"), *warnings]
