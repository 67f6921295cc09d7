"""What the app shows around charts and tables: the variables, the fit's figures, the selected row."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from regtui.data.columns import Categories, Column, Indices, MixedColumn, Numbers, Vector
from regtui.data.simulations import is_simulation, truth
from regtui.engine.reducers import largest
from regtui.errors import UserError, listing
from regtui.figures import brief, count, figure, p_figure
from regtui.formula.derived import columns as derived
from regtui.formula.edits import absorbed, is_absorbed, is_used, toggled
from regtui.formula.terms import Formula
from regtui.model.design.layout import INTERCEPT
from regtui.model.diagnostics.influence import dfbetas, studentised
from regtui.model.diagnostics.notes import Note
from regtui.model.diagnostics.plotted.coefficients import input_scales
from regtui.model.inference.comparison import aic_change, mismatch
from regtui.model.solve.fit import Model
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.charts.plotting import excluded
from regtui.views.naming import readable_names, value_text, variable_name
from regtui.views.registry import VIEWS, Options
from regtui.views.tables import groups
from regtui.views.tables.broom import beside_data, diagnostics, footer, percent, variables
from regtui.views.tables.summary import coefficient_places, coefficient_rows
from regtui.views.tables.words import sentences
from regtui.work import checkpoint, report

MOST_BARS, FEW_VALUES = 15, 6
LEADING = (".fitted", ".resid", ".std.resid", ".cooksd", ".hat")
KINDS = {"number": "#", "logical": "T/F", "date": "date"}


def some_of(analysis: Analysis, names: Sequence[str]) -> dict[str, Column]:
    """These columns whole or, if the data stays on disk, in enough rows to show what they hold."""
    source = analysis.source
    if not source.streamed:
        source.load(names)
        return {name: source.column(name) for name in names}
    keys = {name: ("some of", analysis.selection.derived, name) for name in names}
    found = {name: analysis.store.find(key) for name, key in keys.items()}
    if unread := [name for name, column in found.items() if column is None]:
        batch = source.glimpse(unread)
        found |= {name: analysis.store.keep(keys[name], partial(batch.column, name)) for name in unread}
    return found


def kinds(analysis: Analysis, names: Sequence[str]) -> dict[str, str]:
    """In a few characters: # for numbers, or how many levels."""
    found = {}
    for name, column in some_of(analysis, names).items():
        made = name in dict(analysis.state.let)  # it may keep levels that no row has
        if not isinstance(column, Categories):
            found[name] = "?" if isinstance(column, MixedColumn) else KINDS[column.kind]
        elif analysis.source.streamed:
            found[name] = "text"
        else:
            levels = np.count_nonzero(np.bincount(column.codes + 1)[1:]) if made else len(column.levels)
            found[name] = str(levels) if levels < 1000 else "999+"
    return found


def roles(formula: Formula) -> dict[str, str]:
    """y for the response, + for a predictor, and | for an absorbed effect."""
    found = {name: "+" for variable in (*formula.variables, *formula.offsets) for name in variable.roots}
    found |= {name: "|" for variable in formula.absorbed for name in variable.roots if name not in found}
    return found | dict.fromkeys(formula.response.roots, "y")


def about_variable(analysis: Analysis, name: str) -> str:
    column, source = some_of(analysis, [name])[name], analysis.source
    parts = [f"{label}." for label in [source.variable_label(name)] if label]
    parts += [f"Made as {text}." for made, text in analysis.state.let if made == name]
    if isinstance(column, Categories):
        parts.append(f"Text, with the levels {listing(column.levels, 5)}.")
    elif isinstance(column, MixedColumn):
        parts.append("Numbers, with some stray text.")
    else:
        parts.append({"number": "Numbers.", "logical": "True or false.", "date": "Dates."}[column.kind])
    role = ""
    with suppress(UserError):
        role = roles(analysis.formula).get(name, "")
    places = {
        "y": "the response",
        "+": "a predictor",
        "|": "absorbed as fixed effects",
        "": "not in the model",
    }
    return " ".join([*parts, f"It is {places[role]}."])


def column_preview(analysis: Analysis, name: str, expression: str) -> str:
    column = derived.preview(analysis.source, name, expression)
    texts = [value_text(column, row) for row in range(len(column))]
    values = f"{', '.join(texts[:8])}, …"
    if len(times := Counter(texts)) <= FEW_VALUES:
        values = f"{', '.join(f'{text} ({n})' for text, n in times.items())} in the first {len(texts)} rows"
    replaced = " (in place of the column of that name)" if analysis.source.has(name) else ""
    return f"{name}{replaced}: {values}"


def glimpse(analysis: Analysis, options: Options) -> list[Block]:
    """One column, before there is a model: its histogram, or for text of many values, some of them."""
    column = some_of(analysis, [options.x])[options.x]
    if isinstance(column, Categories) and len(column.levels) > MOST_BARS:
        some = ", ".join(level[:30] for level in column.levels[: 4 * MOST_BARS])
        number = f"{'at least ' if analysis.source.streamed else ''}{len(column.levels):,}"
        heading = Prose(f"{options.x}: text with {number} different values", "heading")
        return [
            heading,
            Prose(some if len(column.levels) <= 4 * MOST_BARS else f"{some}, …", "quiet", tight=True),
        ]
    return VIEWS["histogram"](analysis, options)


def aic_gains(analysis: Analysis, names: Sequence[str]) -> dict[str, float]:
    """For each column, AIC with it less AIC without it: below zero it helps, whether it is in or out."""
    if analysis.state.each or analysis.model.perfect:  # a perfect fit has no AIC
        return {}
    if not analysis.source.streamed:
        analysis.source.load(names)  # in one pass, not one for each
    found = {}
    for done, name in enumerate(names):
        checkpoint()
        if name not in analysis.formula.response.roots:
            found[name] = analysis.model.remember(("AIC gain", name), partial(_aic_gain, name))
        report(done + 1, len(names), "Trying each")
    return found


def _aic_gain(name: str, model: Model) -> float:
    formula = model.formula
    if is_absorbed(formula, name) and not is_used(formula, name):
        return -aic_change(model, absorbed(formula, name))
    change = aic_change(model, toggled(formula, name))
    return -change if is_used(formula, name) else change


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
        p = p_figure((tests.slopes or tests.everything).p_value)
        relation = f"< {p[1:]}" if p.startswith("<") else f"= {p}"
        verdict = f"Same {'slopes' if tests.slopes else 'fit'} in every group? p {relation}"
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
        return f"{name}: p = {brief(p, 2)}", "One test that all of its coefficients are zero."
    words = dict(sentences(analysis.model, readable_names(analysis))).get(name, "")
    interval = (
        "" if np.isnan(low) else f"Its {percent(analysis)} interval runs from {brief(low)} to {brief(high)}."
    )
    return (
        f"{name} = {brief(estimate)}, p = {brief(p, 2)}",
        f"In words: {words} {interval}" if words else interval,
    )


def headline(analysis: Analysis, before: Analysis | None) -> list[tuple[str, str, str]]:
    """Each figure's name, its value, and how it moved where the earlier model is comparable."""
    model = analysis.model
    figures = {
        "R²": (f"{model.r_squared:.3f}", model.r_squared),
        "adj": (f"{model.adjusted_r_squared:.3f}", model.adjusted_r_squared),
        "σ": (figure(model.sigma, 3), model.sigma),
        "AIC": (f"{model.information():.1f}", model.information()),
    }
    if model.formula.effects:
        figures["within R²"] = (f"{model.within_r_squared:.3f}", model.within_r_squared)
    moves: dict[str, str] = {}
    with suppress(UserError):
        if before and before.formula != analysis.formula and not mismatch(before.model, model):
            moves = _moves(before.model, model)
    return [
        (name, text if np.isfinite(value) else figure(value), moves.get(name, ""))
        for name, (text, value) in figures.items()
    ]


def _moves(old: Model, new: Model) -> dict[str, str]:
    sigma = new.sigma - old.sigma
    if abs(sigma) < 1e-9 * new.sigma:  # only rounding
        sigma = 0.0
    moves = {"σ": (sigma, "+.2g"), "AIC": (new.information() - old.information(), "+.1f")}
    if old.formula.intercept == new.formula.intercept:  # without one, R² is measured from zero
        moves["R²"] = new.r_squared - old.r_squared, "+.3f"
        moves["adj"] = new.adjusted_r_squared - old.adjusted_r_squared, "+.3f"
    written = {name: format(move, spec) for name, (move, spec) in moves.items() if np.isfinite(move)}
    if "σ" in written:
        written["σ"] = f"+{brief(sigma, 2)}" if sigma >= 0 else brief(sigma, 2)
    return written


def remarks(analysis: Analysis) -> list[Note]:
    """A simulation's truth, and the notes. With no model, how the data was read."""
    if analysis.approximate:
        return [
            Note(
                "approximate",
                "This is from a sample of the rows, until the exact result is ready.",
                warning=True,
            )
        ]
    if analysis.state.each:
        return [
            Note(
                "each",
                f"Each {analysis.state.each} is fitted apart. Tabs 4, 5, 8 and 9 are of the pooled model.",
            )
        ]
    found = [Note("truth", known)] if (known := true_values(analysis)) else []
    if analysis.state.formula:
        return [*found, *analysis.notes]
    reading = analysis.source.reading.unusual()
    return [*found, Note("reading", reading)] if reading else found


def true_values(analysis: Analysis) -> str:
    """For a simulation, its equation, and the estimate of its chief coefficient."""
    if not is_simulation(analysis.state.origin):
        return ""
    equation, known = truth(analysis.state.origin)
    names = analysis.model.layout.names if analysis.state.formula else []
    term = next((name for name in known if name in names), None)
    if term is None:
        return f"Truth: {equation}."
    estimate = analysis.estimate.coefficients[names.index(term)]
    return f"Truth: {equation}. Estimate for {term}: {brief(estimate, 3)}."


def row_facts(analysis: Analysis, position: int) -> tuple[str, str]:
    """Two lines on one row: who it is, and what it does to the fit."""
    model, source = analysis.model, analysis.source
    names = [name for name in (*model.formula.response.names, *model.predictors) if source.has(name)][:12]
    place, who = model.sample.place(position), model.row_name(position)
    if place is not None:
        who += ": " + ", ".join(f"{name} {value_text(model.sample.column(name), place)}" for name in names)
    elif not source.streamed:
        who += ": " + ", ".join(f"{name} {value_text(source.column(name), position)}" for name in names)
    if position + 1 in analysis.state.excluded:
        gone = excluded(analysis)
        fitted = gone.fitted[(gone.positions == position) & np.isfinite(gone.fitted)] if gone else []
        return who, f"Excluded. The fit without it expects {brief(fitted[0])}." if len(
            fitted
        ) else "Excluded."
    if place is None:
        return (
            who,
            "Not among the rows on hand."
            if source.streamed
            else "Not in the fit: it is filtered out, or lacks a value.",
        )
    if model.leverage[place] == 1:
        return who, "Leverage 1: the fit must pass through it."
    if np.isnan(model.standardised[place]):
        return who, "The fit is perfect." if model.perfect else f"residual {brief(model.residuals[place])}"
    moves, readable = dfbetas(model, place), readable_names(analysis)
    moved = ", ".join(f"{readable[j]} {moves[j]:+.2f}" for j in largest(np.abs(moves), 3))
    t = studentised(model, np.array([place]))[0]
    return who, f"studentised {t:+.2f} · D {figure(model.cooks_distance[place], 2)} · DFBETAS {moved}"


def row_table(analysis: Analysis, options: Options) -> list[Block]:
    """The augment table with the diagnostics first, and the excluded rows in their places."""
    model, results = analysis.model, diagnostics(analysis)
    data = variables(analysis)
    results[".resid"] = np.where(model.leverage == 1, 0, model.residuals)  # zero, but for rounding
    rows, gone = model.sample.rows, excluded(analysis)
    if gone:
        places = np.searchsorted(rows, gone.positions)
        rows = np.insert(rows, places, gone.positions)
        known = {".fitted": gone.fitted, ".resid": gone.y - gone.fitted, str(model.formula.response): gone.y}
        results = {
            name: np.insert(np.asarray(cells), places, known.get(name, np.nan))
            for name, cells in results.items()
        }
        data = {
            name: _with_excluded(analysis, name, cells, rows, places, known) for name, cells in data.items()
        }
    columns = beside_data(data, results)
    lead = [
        name
        for name in (model.sample.label, str(model.formula.response).strip("`"), *LEADING)
        if name in columns
    ]
    ordered = {".row": rows + 1, **{name: columns[name] for name in lead}, **columns}
    notes = footer(analysis)
    if not model.sample.whole:
        notes = [
            f"A sample of {count(len(rows), 'row')}, with the most extreme. An export has them all.",
            *notes,
        ]
    return [Table(ordered, footer=notes, digits=3)]


def _with_excluded(
    analysis: Analysis, name: str, cells: Cells, rows: Indices, places: Indices, known: dict[str, np.ndarray]
) -> Cells:
    if name in analysis.source.names and not analysis.source.streamed:
        return analysis.source.column(name).take(rows)
    if isinstance(cells, Categories):
        return Categories(np.insert(cells.codes, places, -1), cells.levels)
    values = np.insert(np.asarray(getattr(cells, "values", cells)), places, known.get(name, np.nan))
    return Numbers(values, cells.kind) if isinstance(cells, Numbers) else values
