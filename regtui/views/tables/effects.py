"""What people try to add up by hand: adjusted means, slopes within groups, and contrasts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from regtui.data.columns import Column, Vector
from regtui.errors import UserError, listing
from regtui.figures import brief
from regtui.model.inference.hypotheses import hypotheses
from regtui.model.inference.marginal import margins
from regtui.model.inference.marginal.grid import column_behind, has_levels, landmarks, partners, typical
from regtui.model.inference.marginal.margins import Margins, Means
from regtui.model.inference.marginal.nesting import nests
from regtui.model.inference.marginal.slopes import SIDE, is_straight, natural_scale, quantities, slopes_in
from regtui.model.inference.prediction.ties import free_predictors
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.naming import MANY_LEVELS, column_name, value_text, variable_name
from regtui.views.registry import Options
from regtui.views.tables.broom import EFFECTS_AT_MEAN, footer

MOST_SIMPLE_EFFECTS = 40  # that are shown without being asked for
MOST_NAMED = 6
CORRECTIONS = {
    "holm": "p-values carry Holm's correction{}; the intervals are for one pair at a time.",
    "tukey": "p-values and intervals carry Tukey's correction{}.",
    "sidak": "Tukey's method is for all pairs, so p-values and intervals carry Šidák's correction{}.",
}


def _table(title: str, keys: Mapping[str, Cells], figures: Mapping[str, Vector], remarks: list[str]) -> Table:
    if np.isnan(figures["estimate"]).any():
        remarks = [
            *remarks,
            "NA: the data do not determine it, as where a combination of levels never occurs.",
        ]
    return Table({**keys, **figures}, title, [" ".join(remarks)] if remarks else [])


def _with_footer(analysis: Analysis, tables: Sequence[Table]) -> list[Block]:
    """What holds for all the tables is said once, under the last."""
    if not tables:
        return []
    *earlier, last = tables
    return [*earlier, replace(last, footer=[" ".join([*last.footer, *footer(analysis, intervals=True)])])]


def _keys(at: Mapping[str, Column], taken: Sequence[str], suffix: str) -> dict[str, Cells]:
    """A predictor may be called `estimate`, and must not overwrite that column."""
    return {name + suffix if name in taken else name: values for name, values in at.items()}


def _names(analysis: Analysis, columns: Sequence[str]) -> str:
    return " and ".join(column_name(analysis, name) for name in columns)


def means(analysis: Analysis, options: Options) -> list[Block]:
    """Of the factor in focus, or of each; a program gets the first's."""
    model = analysis.model
    names = [options.x] if options.x else margins.factors(model)
    if not options.x:
        names = [name for name in names if name != column_behind(model, options.by_factor)[0]] or names
    margins.check_adjustment(options.adjust)
    if not names:
        raise margins.no_factor(model)
    if options.records or (options.versus and not options.x):
        names = [_first_with_control(analysis, names, options.versus)]
    if options.folded:
        names = [name for name in names if _size(analysis, [name]) <= MANY_LEVELS]
    return _with_footer(analysis, [table for name in names for table in _means_of(analysis, name, options)])


def _first_with_control(analysis: Analysis, names: list[str], control: str) -> str:
    if control and len(names) > 1:
        for name in names:
            values = landmarks(analysis.model, name)
            if control in map(values.text, range(len(values))):
                return name
    return names[0]


def _size(analysis: Analysis, names: Sequence[str]) -> int:
    model = analysis.model
    return prod(len(landmarks(model, column_behind(model, name)[0])) for name in names)


def _means_of(analysis: Analysis, factor: str, options: Options) -> list[Table]:
    found = margins.means(analysis.estimate, factor, options.by_factor, options.average)
    if options.pairs or options.versus:
        tables = [_differences(analysis, found, options)]
    else:
        tables = [_levels(analysis, found, options)]
        if not options.records and np.bincount(found.groups).max() <= MANY_LEVELS:
            tables.append(_differences(analysis, found, options))
    others = _averaged_partners(analysis, found)
    if others and not found.by and not options.records:
        tables += _simple_effects(analysis, next(iter(found.at)), others, options)
    return tables


def _averaged_partners(analysis: Analysis, found: Means) -> list[str]:
    """The predictors with which the differences change. Those nested in the factor are part of it."""
    name, within = next(iter(found.at)), nests(analysis.model)
    others = [other for other in partners(analysis.model, name) if other not in found.at]
    return [other for other in others if name not in within.get(other, [])]


def _simple_effects(analysis: Analysis, name: str, others: list[str], options: Options) -> list[Table]:
    """An average can hide a difference that is large at one level of a partner, and nil at the next."""
    size = _size(analysis, [name])
    pairs = size - 1 if options.versus else size * (size - 1) // 2
    if pairs * _size(analysis, others) > MOST_SIMPLE_EFFECTS:
        return []
    return [_differences(analysis, margins.means(analysis.estimate, name, others, options.average), options)]


def _levels(analysis: Analysis, found: Means, options: Options) -> Table:
    figures = found.table(analysis.state.level)
    keys = _keys(found.at, [*figures], ".level")
    if not options.records:  # nobody asks whether a mean is zero
        del figures["statistic"], figures["p.value"]
    response = variable_name(analysis, analysis.formula.response)
    title = f"Adjusted means of {response} by {_names(analysis, [*found.at])}"
    return _table(title, keys, figures, _held(analysis, found, options.average))


def _differences(analysis: Analysis, found: Means, options: Options) -> Table:
    compared = margins.differences(found, analysis.state.level, options.adjust, options.versus)
    name = next(iter(found.at))
    family = f", within each {_names(analysis, found.by)}" if found.by else ""
    title = f"Differences by {_names(analysis, [name])}{family}"
    remarks = []
    if compared.corrected:
        remarks.append(CORRECTIONS[compared.correction].format(family))
    if quartiles := [other for other in found.by if not has_levels(analysis.model, other)]:
        remarks.append(f"{_names(analysis, quartiles)}: at the quartiles.")
    if others := _averaged_partners(analysis, found):
        remarks.append(f"These are averages: the differences change with {listing(others, MOST_NAMED)}.")
    keys = {"contrast": compared.names, **_keys(compared.at, ["contrast", *compared.table], ".level")}
    figures = dict(compared.table)
    if not options.records:  # so that the table fits 80 columns
        del figures["statistic"]
    return _table(title, keys, figures, remarks)


def _held(analysis: Analysis, found: Means, average: str) -> list[str]:
    """What was done with the other predictors."""
    model = analysis.model
    rest = [name for name in free_predictors(model) if name not in found.at]
    averaged = [name for name in rest if has_levels(model, name)]
    held = [f"{name} = {value_text(typical(model, name), 0)}" for name in rest if not has_levels(model, name)]
    remarks = []
    if averaged:
        manner = "equally" if average == "equal" else "by their share of the rows"
        remarks.append(f"Averaged {manner} over {listing(averaged, MOST_NAMED)}.")
    for name, outer in nests(model).items():
        remarks.append(f"{name} is nested in {' and '.join(outer)}, and its levels are taken as fixed.")
    if held:
        remarks.append(f"At the mean: {listing(held, MOST_NAMED)}.")
    if model.formula.effects:
        remarks.append(EFFECTS_AT_MEAN)
    return remarks


def slopes(analysis: Analysis, options: Options) -> list[Block]:
    """Of the number in focus; else of each, on the scale on which the model is straight."""
    model = analysis.model
    names = quantities(model)
    if options.folded:  # on screen, only what the coefficients do not already say
        names = [name for name in names if partners(model, name)]
        names = [name for name in names if _size(analysis, partners(model, name)) <= 2 * MANY_LEVELS]
    chosen = [options.x] if options.x else [natural_scale(model, name) for name in names]
    if not chosen:
        raise UserError("The model has no number to take a slope in.", "For a factor, ask for its means.")
    found = {of: slopes_in(analysis.estimate, of) for of in chosen}
    if options.records and not options.x:
        return [_all_slopes(analysis, found)]
    single = {of: slope for of, slope in found.items() if not slope.at}
    tables = [_single_slopes(analysis, single)] if single else []
    tables += [_slopes_within(analysis, of, slope) for of, slope in found.items() if slope.at]
    return _with_footer(analysis, tables)


def _stacked(analysis: Analysis, found: Mapping[str, Margins]) -> dict[str, Vector]:
    rows = np.vstack([slope.rows for slope in found.values()])
    offsets = np.concatenate([slope.offsets for slope in found.values()])
    return Margins(analysis.estimate, {}, rows, offsets).table(analysis.state.level)


def _where_taken(analysis: Analysis, chosen: Sequence[str]) -> list[str]:
    model = analysis.model
    curved = [column_behind(model, of)[0] for of in chosen if not is_straight(model, of)]
    places = [f"{name} = {value_text(typical(model, name), 0)}" for name in curved]
    if not places:
        return []
    return [f"At the mean, {listing(places, MOST_NAMED)}; a jump in the fit is no part of its slope."]


def _slope_title(analysis: Analysis, of: str) -> str:
    return f"Slope of {variable_name(analysis, analysis.formula.response)} in {column_name(analysis, of)}"


def _single_slopes(analysis: Analysis, found: Mapping[str, Margins]) -> Table:
    title = _slope_title(analysis, next(iter(found)) if len(found) == 1 else "each number")
    return _table(title, {"term": [*found]}, _stacked(analysis, found), _where_taken(analysis, [*found]))


def _slopes_within(analysis: Analysis, of: str, slope: Margins) -> Table:
    figures, remarks = slope.table(analysis.state.level), _where_taken(analysis, [of])
    if SIDE in slope.at:
        remarks.append("The fit turns a corner there, so it has one slope just below and another just above.")
    return _table(_slope_title(analysis, of), _keys(slope.at, [*figures], ".at"), figures, remarks)


def _all_slopes(analysis: Analysis, found: Mapping[str, Margins]) -> Table:
    terms, places = [], []
    for of, slope in found.items():
        for row in range(len(slope.rows)):
            terms.append(of)
            places.append(", ".join(f"{name} = {values.text(row)}" for name, values in slope.at.items()))
    return Table({"term": terms, "at": places, **_stacked(analysis, found)})


def contrast(analysis: Analysis, options: Options) -> list[Block]:
    """Each hypothesis alone, and for several, a last row with their joint F test."""
    given = ";".join(options.hypotheses or [analysis.state.contrast])
    texts = [text.strip() for text in given.split(";") if text.strip()]
    found = hypotheses(analysis.estimate, texts)
    figures = found.table(analysis.state.level)
    remarks = []
    if any("=" in text for text in texts):
        remarks.append("The estimate is the left side less the right.")
    if not found.linear:
        remarks.append("Where an estimate is not linear, its error is an approximation, by the delta method.")
    if len(texts) > 1:
        f, df, p = found.joint_test()
        joint = {"statistic": f, "p.value": p}
        texts.append("joint")
        figures = {name: np.append(values, joint.get(name, np.nan)) for name, values in figures.items()}
        remarks.append(f"Jointly, F = {brief(f)} on {df} and {analysis.estimate.df:,} df.")
        if np.isnan(f):
            remarks.append("Their covariance is singular, as it is with too few clusters.")
    notes = [" ".join([*remarks, *footer(analysis, intervals=True)])]
    blocks: list[Block] = [Table({"term": texts, **figures}, "Contrasts", notes, missing="")]
    if found.may_divide_by_zero(analysis.state.level):
        warning = (
            "A divisor cannot be told from zero, so its ratio is far less certain than the interval says."
        )
        blocks.append(Prose(warning, "warning"))
    return blocks
