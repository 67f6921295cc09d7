"""The table of coefficients where room is short, and what one of its rows means."""

import re
from contextlib import suppress

import numpy as np

from regtui.data.columns import Vector
from regtui.errors import UserError
from regtui.figures import brief, p_phrase
from regtui.model.design.layout import INTERCEPT
from regtui.model.diagnostics.plotted.coefficients import input_scales
from regtui.session.analysis import Analysis
from regtui.views.naming import readable_names, variable_name
from regtui.views.tables.broom import percent
from regtui.views.tables.several import groups
from regtui.views.tables.summary import coefficient_places, coefficient_rows
from regtui.views.tables.words import sentences


def coefficient_table(analysis: Analysis, folded: bool, room: int) -> tuple[list[str], dict[str, Vector]]:
    """Readable names, if possible no longer than `room`, and tidy's numbers."""
    names, numbers = coefficient_rows(analysis, folded, readable=True)
    return _briefer(analysis, names, room), numbers


def group_table(analysis: Analysis, room: int) -> tuple[list[str], dict[str, Vector], str]:
    """The same for groups fitted apart: each slope in each group, and whether the groups differ."""
    rows = []
    for level, group in groups.fitted_groups(analysis).items():
        names, numbers = coefficient_table(group, True, room - len(level) - 2)
        for place, name in enumerate(names):
            if name != INTERCEPT or len(names) == 1:
                rows.append((name, level, {key: values[place] for key, values in numbers.items()}))
    order = {name: place for place, name in enumerate(dict.fromkeys(name for name, _, _ in rows))}
    rows.sort(key=lambda row: order[row[0]])
    verdict = ""
    with suppress(UserError):
        tests = groups.group_tests(analysis)
        p = p_phrase((tests.slopes or tests.everything).p_value)
        verdict = f"Same {'slopes' if tests.slopes else 'fit'} in every group? {p}"
    numbers = {key: np.array([row[2][key] for row in rows]) for key in numbers}
    return [f"{level}: {name}" for name, level, _ in rows], numbers, verdict


def coefficient_scales(analysis: Analysis, folded: bool) -> Vector:
    """What puts each row of that table on the scale of one standard deviation of its input."""
    return input_scales(analysis.model)[coefficient_places(analysis, folded)]


def _briefer(analysis: Analysis, names: list[str], room: int) -> list[str]:
    """The level matters most. So names that are too long lose the reference level, and then the factor."""
    factors = {variable_name(analysis, node): levels for node, levels in analysis.model.layout.levels.items()}
    references = "|".join(re.escape(levels[0]) for levels in factors.values())
    named = "|".join(map(re.escape, factors))
    cuts = {rf" vs (?:{references})(?=\)|$)": "", rf"(?:{named})(?:: (.*)|\s\((.*?)\)(?= ×|$))": r"\1\2"}
    for pattern, kept in cuts.items() if factors else ():
        shorter = [re.sub(pattern, kept, name) for name in names]
        if max(map(len, names)) > room and len(set(shorter)) == len(set(names)):
            names = shorter
    return names


def about_coefficient(analysis: Analysis, folded: bool, place: int) -> tuple[str, str]:
    names, numbers = coefficient_rows(analysis, folded, readable=True)
    name, (estimate, low, high, p) = (
        names[place],
        (numbers[key][place] for key in ("estimate", "conf.low", "conf.high", "p.value")),
    )
    if np.isnan(estimate) and not np.isnan(p):
        return f"{name}: {p_phrase(p)}", "One test that all of its coefficients are zero."
    words = dict(sentences(analysis.model, readable_names(analysis))).get(name, "")
    interval = (
        "" if np.isnan(low) else f"Its {percent(analysis)} interval runs from {brief(low)} to {brief(high)}."
    )
    return (
        f"{name} = {brief(estimate)}, {p_phrase(p)}",
        f"In words: {words} {interval}" if words else interval,
    )
