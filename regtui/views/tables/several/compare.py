"""Models side by side, as a journal prints them."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from regtui.errors import Remedy, UserError, suggestion
from regtui.figures import STARS, count
from regtui.formula.syntax import Node
from regtui.formula.terms import Term, label
from regtui.model.design.layout import INTERCEPT
from regtui.session.analysis import Analysis, common_rows
from regtui.session.table_settings import TableSettings
from regtui.views.blocks import Block, Cells, Entry, Journal, JournalRow, Statistic, Table
from regtui.views.naming import (
    SAME_GROUPS,
    Coefficient,
    coefficient_names,
    matching,
    term_name,
    uncoded,
    variable_name,
)
from regtui.views.registry import Options
from regtui.views.tables.broom import figures
from regtui.views.tables.several import compare_notes
from regtui.views.tables.summary import foldable
from regtui.views.tables.validation import held_out_error

HELD_OUT = "held.out"
MOST_REFITTED = 100_000  # rows times coefficients, over all the models
# By the names that `stats` takes: each row's heading, and its decimals.
FIGURES = {
    "nobs": ("N", 0),
    "r.squared": ("R²", 3),
    "adj.r.squared": ("Adjusted R²", 3),
    "within.r.squared": ("Within R²", 3),
    "sigma": ("σ", None),
    "statistic": ("F", 2),
    "AIC": ("AIC", 1),
    HELD_OUT: ("Held-out RMSE", None),
    "BIC": ("BIC", 1),
    "logLik": ("Log-likelihood", 1),
    "deviance": ("Residual sum of squares", None),
    "df": ("Model df", 0),
    "df.residual": ("Residual df", 0),
    "p.value": ("p-value of F", 4),
}
USUAL_FIGURES = tuple(FIGURES)[:8]
RECORDED_FIGURES = ("nobs", "r.squared", "adj.r.squared", "within.r.squared", "sigma", "statistic", "AIC")
ENTRY_COLUMNS = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
COMMON_ROWS = Remedy("Refit every model on the rows that they share", "common-rows", "yes")


def compare(analysis: Analysis, options: Options) -> list[Block]:
    analyses = [analysis, *options.others]
    labels = options.labels or model_labels(analyses)
    if len(labels) != len(analyses):
        raise UserError(
            f"There are {count(len(analyses), 'model')} but {count(len(labels), 'label')}.",
            "Give one label for each.",
        )
    if options.table.common_rows:
        analyses = common_rows(analyses)
    return [journal(analyses, labels, options.table, records_only=options.records)]


def model_labels(analyses: Sequence[Analysis]) -> list[str]:
    return [each.state.label or f"({number})" for number, each in enumerate(analyses, 1)]


def journal(
    analyses: Sequence[Analysis],
    labels: Sequence[str],
    settings: TableSettings,
    verdicts: Sequence[str] | None = None,
    records_only: bool = False,
) -> Journal:
    """A column for each model. `verdicts` take the place of the tests of one model against another."""
    coefficients, effects = _term_rows(analyses, settings)
    advice = ""
    if verdicts is None:
        verdicts, rows_differ = ([], False) if records_only else compare_notes.verdicts(analyses, labels)
        if rows_differ and not settings.common_rows:
            advice = "The models use different rows. --common-rows refits them on the rows that they share."
    coefficients = _arranged(coefficients, settings)
    figure_rows = [] if records_only else _arranged(_figure_rows(analyses, settings), settings)
    footer = [
        *compare_notes.conditions(analyses, labels, settings),
        *compare_notes.aliased(coefficients, labels),
    ]
    if any(each.formula.effects for each in analyses) and any(
        row.key == "[statistic]" for row in figure_rows
    ):
        footer.append("F tests the terms that are not absorbed.")
    return Journal(
        settings.title,
        labels,
        [variable_name(each, each.formula.response) for each in analyses],
        coefficients,
        _arranged(effects, settings),
        figure_rows,
        [*footer, *verdicts],
        _records(analyses, labels, settings),
        settings.digits,
        STARS if settings.stars is None else settings.stars,
        settings.below,
        advice,
        [COMMON_ROWS] if advice else [],
    )


def _term_rows(
    analyses: Sequence[Analysis], settings: TableSettings
) -> tuple[list[JournalRow], list[JournalRow]]:
    """The rows of coefficients, and those of Yes and No."""
    entries = _entries(analyses)
    effects = _effects(analyses)
    known = [*entries, *effects]
    kept = [known[place] for pattern in settings.keep for place in matching(pattern, known)]
    dropped = {known[place] for pattern in settings.drop for place in matching(pattern, known)}
    names = _names(known, settings)

    # Asking for the levels of a large factor writes them out.
    written = [each for each in dict.fromkeys(kept) if not each.whole_term]
    if not kept:
        folded = {term for each in analyses for term in foldable(each)}
        written = [each for each in entries if each.term not in folded]
        written.sort(key=lambda each: each.name == INTERCEPT)  # last, as in journals
    keys = _keys(list(entries))
    coefficients = []
    for each in written:
        if each not in dropped:
            own_name = each.readable if keys[each] == each.name else keys[each]
            coefficients.append(JournalRow(keys[each], names.get(each, own_name), entries[each]))
    # `state` absorbed in one model and factor(state) in another make one row, which either name finds.
    gone = {each.readable for each in dropped if each.whole_term}
    renamed = {each.readable: name for each, name in names.items() if each.whole_term}
    indicators = {each.readable: cells for each, cells in effects.items() if each.readable not in gone}
    return coefficients, [JournalRow(key, renamed.get(key, key), cells) for key, cells in indicators.items()]


def _entries(analyses: Sequence[Analysis]) -> dict[Coefficient, list[Entry | None]]:
    """Each quantity that any model estimates, with its entry in each. A shared name does not make two one."""
    first_seen: dict[frozenset[str], Coefficient] = {}
    entries: dict[Coefficient, list[Entry | None]] = {}
    for model, analysis in enumerate(analyses):
        table = analysis.estimate.table(analysis.state.level)
        numbers = zip(*(table[name].tolist() for name in ENTRY_COLUMNS), strict=True)
        for coefficient, values in zip(coefficient_names(analysis), numbers, strict=True):
            row = first_seen.setdefault(coefficient.meaning, coefficient)
            entries.setdefault(row, [None] * len(analyses))[model] = Entry(*values)
    return entries


def _effects(analyses: Sequence[Analysis]) -> dict[Coefficient, list[str]]:
    """Absorbed effects and factors of many levels, with whether each model has them in either form."""
    held = []
    for each in analyses:
        factors = [term for term in each.formula.terms if not set(term).isdisjoint(each.model.layout.levels)]
        held.append({_grouping(term) for term in (*factors, *each.formula.effects)})
    names: dict[frozenset[Node], str] = {}
    effects = {}
    for each in analyses:
        for term in (*foldable(each), *each.formula.effects):
            grouping = _grouping(term)
            if grouping not in names:
                name = f"{term_name(each, term)} effects"
                names[grouping] = f"{label(term)} effects" if name in names.values() else name
            row = Coefficient(label(term), names[grouping], term, whole_term=True)
            effects[row] = ["Yes" if grouping in groupings else "No" for groupings in held]
    return effects


def _grouping(term: Term) -> frozenset[Node]:
    """Equal for terms that part the rows alike, however their levels are coded."""
    return frozenset(uncoded(node, SAME_GROUPS) for node in term)


def _keys(coefficients: Sequence[Coefficient]) -> dict[Coefficient, str]:
    """R's name; where two share one, the readable name, and failing that a number too."""
    names, readables = (
        Counter(each.name for each in coefficients),
        Counter(each.readable for each in coefficients),
    )
    seen: Counter[str] = Counter()
    keys = {}
    for each in coefficients:
        seen[each.readable] += 1
        if names[each.name] == 1 and readables[each.readable] == 1:
            keys[each] = each.name
        elif readables[each.readable] == 1:
            keys[each] = each.readable
        else:
            keys[each] = f"{each.readable} [{seen[each.readable]}]"
    return keys


def _names(known: Sequence[Coefficient], settings: TableSettings) -> dict[Coefficient, str]:
    """What `rename` calls each. Renaming a factor or a curve keeps what tells its rows apart."""
    names = {}
    for pattern, name in settings.rename:
        for each in (known[place] for place in matching(pattern, known)):
            if each.whole_term or pattern in (each.name, each.readable) or not each.detail:
                names[each] = name
            else:
                names[each] = name + each.detail
    return names


def _figure_rows(analyses: Sequence[Analysis], settings: TableSettings) -> list[JournalRow]:
    rows = []
    kinds = [compare_notes.short_errors(each) for each in analyses]
    if len(set(kinds)) > 1:
        rows.append(JournalRow("[errors]", "Standard errors", kinds))
    wanted = _wanted_figures(settings)
    if _skips_held_out(analyses, settings):
        wanted.remove(HELD_OUT)
    glances = [_figures(each, wanted) for each in analyses]
    for key in wanted:
        name, decimals = FIGURES[key]
        cells = []
        for glance in glances:
            value = glance.get(key, math.nan)
            p_value = glance["p.value"] if key == "statistic" else math.nan
            cells.append(Statistic(value, decimals, p_value) if math.isfinite(value) else None)
        if any(cells) or settings.stats:
            rows.append(JournalRow(f"[{key}]", name, cells))
    return rows


def _skips_held_out(analyses: Sequence[Analysis], settings: TableSettings) -> bool:
    """Where it takes ten more fits of a large model, it is found only if it is asked for."""
    if settings.stats is not None:
        return False
    refitted = [
        each.model for each in analyses if each.model.kind.cluster or each.state.time or each.state.stepped
    ]
    return sum(model.sample.size * model.layout.width for model in refitted) > MOST_REFITTED


def _figures(analysis: Analysis, wanted: Sequence[str]) -> dict[str, float]:
    """The held-out error may take ten more fits, so it is found only if it is wanted."""
    if HELD_OUT in wanted:
        return figures(analysis) | {HELD_OUT: held_out_error(analysis)}
    return figures(analysis)


def _wanted_figures(settings: TableSettings) -> list[str]:
    """A figure may be asked for by its name in `glance`, or by its heading."""
    if settings.stats is None:
        return list(USUAL_FIGURES)
    spellings = {text.casefold(): key for key, (heading, _) in FIGURES.items() for text in (heading, key)}
    wanted = [text for text in settings.stats if text != "none"]
    for text in wanted:
        if text.casefold() not in spellings:
            raise UserError(f"There is no statistic named '{text}'.", suggestion(text, FIGURES, "Choices"))
    return list(dict.fromkeys(spellings[text.casefold()] for text in wanted))


def _arranged(rows: list[JournalRow], settings: TableSettings) -> list[JournalRow]:
    """After the changes made by hand."""
    names, places = dict(settings.names), {key: place for place, key in enumerate(settings.order)}
    shown = [
        row._replace(name=names.get(row.key, row.name)) for row in rows if row.key not in settings.hidden
    ]
    return sorted(shown, key=lambda row: places.get(row.key, len(places)))


def _records(analyses: Sequence[Analysis], labels: Sequence[str], settings: TableSettings) -> Table:
    """Every coefficient under R's name, with its model's figures repeated beside it."""
    tables = [each.estimate.table(each.state.level) for each in analyses]
    recorded = [*RECORDED_FIGURES, *_wanted_figures(settings)] if settings.stats else RECORDED_FIGURES
    glances = [_figures(each, recorded) for each in analyses]
    sizes = [len(each.estimate.names) for each in analyses]
    columns: dict[str, Cells] = {
        "model": [label for label, size in zip(labels, sizes, strict=True) for _ in range(size)],
        "term": [name for each in analyses for name in each.estimate.names],
    }
    columns |= {name: np.concatenate([table[name] for table in tables]) for name in ENTRY_COLUMNS}
    for key in recorded:
        if any(key in glance for glance in glances):
            name = {"statistic": "F", "p.value": "F.p.value"}.get(key, key)
            columns[name] = np.repeat([glance.get(key, math.nan) for glance in glances], sizes)
    return Table(columns)
