"""What people try to add up by hand: adjusted means, slopes within groups, and contrasts."""

import numpy as np

from regtui.errors import UserError, listing
from regtui.figures import brief
from regtui.model.inference import margins
from regtui.model.inference.distributions import holm
from regtui.model.inference.grid import is_binary, is_factor, partners, typical
from regtui.model.inference.hypotheses import hypotheses
from regtui.model.inference.margins import Margins
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.charts.plotting import cell
from regtui.views.registry import Options
from regtui.views.tables.broom import footer
from regtui.views.tables.summary import FOLD_ABOVE

MOST_LEVELS_PAIRED = 200
UNDETERMINED = "NA: the data do not determine it, as where a combination of levels never occurs."


def _inference(analysis: Analysis, found: Margins) -> dict[str, Cells]:
    return {**analysis.cov.inference(*found.estimates(), analysis.state.level)}


def _footer(analysis: Analysis, columns: dict[str, Cells], varied: list[str], *remarks: str) -> list[str]:
    model = analysis.model
    rest = [name for name in model.predictors if name not in varied]
    averaged = [name for name in rest if is_factor(model, name) or is_binary(model, name)]
    held = [f"{name} = {cell(typical(model, name), 0)}" for name in rest if name not in averaged]
    facts = [f"Averaged equally over {listing(averaged, 6)}."] * bool(averaged)
    facts += [f"At the mean: {listing(held, 6)}."] * bool(held)
    facts += [UNDETERMINED] * bool(np.isnan(np.asarray(columns["estimate"])).any())
    return [" ".join([*remarks, *facts, *footer(analysis, intervals=True)])]


def means(analysis: Analysis, options: Options) -> list[Block]:
    """Of the factor in focus, or of each; a program gets the first's."""
    names = [options.x] if options.x else margins.factors(analysis.model)
    if not names:
        raise UserError(
            "The model has no factor to take means of.", "Add one; factor(x) makes one of numbers."
        )
    return [
        block for name in names[: 1 if options.records else None] for block in _means(analysis, name, options)
    ]


def _means(analysis: Analysis, name: str, options: Options) -> list[Block]:
    found = margins.means(analysis.cov, name)
    ((name, levels),) = found.at.items()
    if options.folded and len(levels) > FOLD_ABOVE:
        return []
    blocks: list[Block] = []
    if not options.pairs:
        columns = _inference(analysis, found)
        shown = {
            key: cells
            for key, cells in columns.items()
            if options.records or key not in ("statistic", "p.value")
        }
        title = f"Adjusted means of {analysis.formula.response} by {name}"
        first = f"{name}.level" if name in columns else name
        blocks.append(Table({first: levels, **shown}, title, _footer(analysis, columns, [name])))
    if options.pairs or (len(levels) <= FOLD_ABOVE and not options.records):
        if len(levels) > MOST_LEVELS_PAIRED:
            raise UserError(
                f"{name} has {len(levels):,} levels, and pairs are compared for up to {MOST_LEVELS_PAIRED}.",
                "Test the pairs you need with a contrast.",
            )
        pairs, differences = margins.differences(found)
        columns = _inference(analysis, differences)
        columns["p.value"] = holm(columns["p.value"])
        remark = "p-values carry Holm's correction; the intervals are for one pair at a time."
        blocks.append(
            Table(
                {"contrast": pairs, **columns},
                f"Differences by {name}",
                _footer(analysis, columns, analysis.model.predictors, remark),
            )
        )
    return blocks


def slopes(analysis: Analysis, options: Options) -> list[Block]:
    """Of the number in focus; else of each, on the scale on which the model is straight."""
    model = analysis.model
    names = margins.quantities(model)
    if options.folded:  # on screen, only what the coefficients do not already say
        names = [name for name in names if partners(model, name)]
    chosen = [options.x] if options.x else [margins.natural_scale(model, name) for name in names]
    if not chosen:
        raise UserError("The model has no number to take a slope in.", "For a factor, ask for its means.")
    found = {of: margins.slopes(analysis.cov, of) for of in chosen}
    if options.folded:
        found = {of: slope for of, slope in found.items() if len(slope.rows) <= 2 * FOLD_ABOVE}
    if options.records and not options.x:
        return [_all_slopes(analysis, found)]
    blocks: list[Block] = []
    for of, slope in found.items():
        columns = _inference(analysis, slope)
        at = {f"{name}.at" if name in columns else name: values for name, values in slope.at.items()}
        title = f"Slope of {analysis.formula.response} in {of}"
        blocks.append(
            Table({**(at or {"term": [of]}), **columns}, title, _footer(analysis, columns, list(slope.at)))
        )
    return blocks


def _all_slopes(analysis: Analysis, found: dict[str, Margins]) -> Table:
    terms = [of for of, slope in found.items() for _ in slope.rows]
    at = [
        ", ".join(f"{k} = {v.text(i)}" for k, v in s.at.items())
        for s in found.values()
        for i in range(len(s.rows))
    ]
    every = Margins(analysis.cov, {}, np.vstack([slope.rows for slope in found.values()]))
    return Table({"term": terms, "at": at, **_inference(analysis, every)})


def contrast(analysis: Analysis, options: Options) -> list[Block]:
    """Each hypothesis alone, and for several, a last row with their joint F test."""
    texts = [
        text.strip()
        for given in options.hypotheses or [analysis.state.contrast]
        for text in given.split(";")
        if text.strip()
    ]
    cov, found = analysis.cov, hypotheses(analysis.model, texts)
    columns = cov.inference(found.estimates, cov.errors(found.loadings), analysis.state.level)
    remarks = ["The estimate is the left side less the right."]
    if len(texts) > 1:
        estimates, loadings = found.independent()
        f, p = cov.f_test(estimates, loadings)
        joint = {"statistic": f, "p.value": p}
        texts, columns = (
            [*texts, "joint"],
            {k: np.append(v, joint.get(k, np.nan)) for k, v in columns.items()},
        )
        remarks.append(f"Jointly, F = {brief(f)} on {len(estimates)} and {cov.df:,} df.")
        remarks += ["Their covariance is singular, as it is with too few clusters."] * bool(np.isnan(f))
    return [
        Table(
            {"term": texts, **columns},
            "Contrasts",
            [" ".join([*remarks, *footer(analysis, True)])],
            missing="",
        )
    ]
