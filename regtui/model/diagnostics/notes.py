"""What a careful colleague would say about a fit, most important first."""

from collections.abc import Iterator

import numpy as np

from regtui.data.columns import Categories, Indices, Numbers, as_key
from regtui.data.suspects import heads_groups
from regtui.errors import Remedy, listing
from regtui.figures import brief, count, figure
from regtui.formula.derived.columns import timeline_of
from regtui.formula.syntax import Call, Name, is_filled
from regtui.formula.terms import group_label, label
from regtui.model.design.layout import INTERCEPT
from regtui.model.diagnostics import symptoms
from regtui.model.diagnostics.data_notes import data_notes
from regtui.model.diagnostics.influence import next_influential
from regtui.model.diagnostics.note import Note
from regtui.model.diagnostics.related.notes import related_rows
from regtui.model.diagnostics.related.units import come_in_groups
from regtui.model.fits.fit import Model
from regtui.model.fits.fitted import FittedRows
from regtui.model.inference.covariance import advised_errors
from regtui.model.inference.estimate import estimate
from regtui.model.inference.prediction.predict import improbable, models_probability

MOST_ALIASED = 3
FEW_CLUSTERS = 30
SELECTED = "The terms were chosen by looking at these rows, so their p-values are too small."


def notes(model: Model) -> list[Note]:
    related = related_rows(model)
    found = [*related, *plain_notes(model), *_probability(model, advise=not related)]
    if not model.perfect:
        # The errors advised for related rows also allow for unequal variance.
        found += [*odd_rows(model), *_curve(model), *(() if related else _variance(model)), *_overlap(model)]
    found += [*data_notes(model), *_ranking(model)]
    # Wrong weights make outliers of ordinary rows, so they come first.
    return sorted(found, key=lambda note: (not note.warning, note.kind != "weights"))


def plain_notes(model: Model) -> list[Note]:
    """Those that need no look at the residuals."""
    parts = (_rows, _aliasing, _perfection, _errors, _formula, _data)
    return [note for part in parts for note in part(model)]


def selection_notes(formula: str, stepped: tuple[str, str, str] | None) -> list[Note]:
    """`stepped` is a State's: the criterion, the whole formula, and the one chosen."""
    if not stepped or stepped[2] != formula:
        return []
    return [Note("selected", SELECTED, "validate repeats the selection on rows held out.", warning=True)]


def dropped(model: Model) -> str:
    """'11 rows dropped: sex missing in 11, bill_len in 2', or nothing."""
    sample, reasons = model.sample, []
    if sample.gaps:
        (first, most), *rest = sorted(sample.gaps.items(), key=lambda gap: -gap[1])
        reasons.append(
            listing([f"{first} missing in {most:,}", *(f"{node} in {rows:,}" for node, rows in rest)], 4)
        )
    if sample.weightless:
        reasons.append(f"weight zero in {sample.weightless:,}")
    rows = sample.incomplete + sample.weightless
    return f"{count(rows, 'row')} dropped: {'; '.join(reasons)}" if rows else ""


def left_alone(model: Model) -> str:
    """'2 rows dropped as alone in a level of firm.', or nothing."""
    rows, effects = model.sample.singletons, (group_label(each.term) for each in model.sample.groupings)
    return f"{count(rows, 'row')} dropped as alone in a level of {' or '.join(effects)}." if rows else ""


def response_coding(model: Model) -> str:
    """'health is coded 1 = poor, 2 = fair.' for a labelled column in the response, or nothing."""
    for name in filter(model.source.has, model.formula.response.names):
        column = model.sample.selection.first_column(name)
        if isinstance(column, Categories) and column.numbers is not None and _takes_codes(model, name):
            pairs = sorted(zip(column.numbers.tolist(), column.levels, strict=True))
            return f"{Name(name)} is coded {listing(f'{code:g} = {label}' for code, label in pairs)}."
    return ""


def _takes_codes(model: Model, name: str) -> bool:
    response = model.formula.response
    return response == Name(name) or Call("as.numeric", (Name(name),)) in response.walk()


def _about_gaps(model: Model) -> str:
    """Advice for the emptiest column, if its empty cells seem to mean something."""
    node = max(model.sample.gaps, key=model.sample.gaps.__getitem__, default=None)
    if not isinstance(node, Name):
        return ""
    column = as_key(model.sample.selection.first_column(node.name))
    if heads_groups(column):  # as merged cells and pivot tables are saved
        return f"{node} seems to be written only in the first row of each group. Fill it down in the file."
    if isinstance(column, Numbers) and np.fmin.reduce(column.values) == np.fmax.reduce(column.values):
        return f"If an empty {node} means no, write {is_filled(node)}."
    return ""


def _rows(model: Model) -> Iterator[Note]:
    sample = model.sample
    if text := dropped(model):
        many = sample.incomplete > model.n / 4
        yield Note("dropped", f"{text}.", _about_gaps(model) if many else "", warning=many)
    if text := left_alone(model):
        yield Note("singletons", text, warning=sample.singletons > model.n / 4)
    for remark in sample.filter_remarks:
        yield Note("filter", remark, warning=True)


def _aliasing(model: Model) -> Iterator[Note]:
    aliased, null = model.solution.aliasing
    groups = _aliased_together(model)
    for name, columns in groups[:MOST_ALIASED]:
        variable = _column_behind(model, columns[0])
        if model.absorbed and model.absorbed.explained[columns].all():
            effects = " and ".join(map(group_label, model.formula.effects))
            text = f"{name} is NA: the effects of {effects} explain all of its variation."
            yield Note("explained", text, warning=True, variable=variable)
        else:
            combined = np.flatnonzero(null[:, np.isin(aliased, columns)].any(axis=1))
            text = f"{name} is aliased (NA): {_why_aliased(model, np.setdiff1d(combined, columns))}."
            yield Note("aliased", text, warning=True, variable=variable)
    if rest := sum(len(columns) for _, columns in groups[MOST_ALIASED:]):
        more = count(rest, "more coefficient is", "more coefficients are")
        yield Note("aliased", f"{more} aliased.", warning=True)


def _aliased_together(model: Model) -> list[tuple[str, Indices]]:
    """Each aliased column under its name. A term of several columns that are all aliased counts once."""
    layout, kept = model.layout, model.solution.kept
    groups = {column: (layout.names[column], np.array([column])) for column in np.flatnonzero(~kept).tolist()}
    for term, columns in layout.columns.items():
        if len(columns) > 1 and not kept[columns].any():
            for column in columns[1:].tolist():
                del groups[column]
            groups[int(columns[0])] = (label(term), columns)
    return list(groups.values())


def _column_behind(model: Model, column: int) -> str:
    names = (name for term, at in model.layout.columns.items() if column in at for name in term[0].roots)
    return next(names, "")


def _why_aliased(model: Model, others: Indices) -> str:
    """`others` are the columns that it can be made from."""
    layout = model.layout
    names = [layout.names[other].replace(INTERCEPT, "the intercept") for other in others]
    if not names:
        return "it is zero in every row"
    if model.absorbed:
        return f"within the absorbed effects it repeats {listing(names, 4)}"
    if names == ["the intercept"]:
        return "it is constant here, so it repeats the intercept"
    involved = set(others.tolist())
    terms = [term for term, at in layout.columns.items() if not involved.isdisjoint(at.tolist())]
    if len(terms) == 1 and len(names) > 4 and len(terms[0]) == 1 and terms[0][0] in layout.levels:
        return f"it never varies within a level of {terms[0][0]}"
    return f"it repeats {listing(names, 4)}"


def _perfection(model: Model) -> Iterator[Note]:
    if not model.df:
        text = "There are as many coefficients as rows, so the fit is perfect and no error can be estimated."
        yield Note("saturated", text, "Simplify the model.", warning=True)
    elif model.perfect:
        cause = "Is the response among the predictors?" if model.tss else "The response never varies."
        text = f"The fit is perfect, so its errors and tests are only rounding. {cause}"
        yield Note("perfect", text, warning=True)


def _errors(model: Model) -> Iterator[Note]:
    """What a reader must know about robust errors."""
    if not model.kind.robust:
        return
    fit = estimate(model)
    for remark in fit.remarks:
        yield Note(
            "repaired" if fit.repaired and remark == fit.remarks[0] else "zero-variance", remark, warning=True
        )
    if fit.clusters and min(fit.clusters) < FEW_CLUSTERS:
        fewest = group_label(model.clustering[int(np.argmin(fit.clusters))])
        text = f"{fewest} has only {min(fit.clusters)} clusters, so the standard errors may be too small."
        yield Note("few-clusters", text, f"They are reliable from about {FEW_CLUSTERS}.", warning=True)


def _formula(model: Model) -> Iterator[Note]:
    for remark in model.formula.remarks:
        yield Note("formula", remark)
    for remark in model.sample.remarks:
        yield Note("formula", remark, warning=True)
    if shared := model.layout.shared_names:
        advice = "Wrap a factor in factor(), or a number in I(), to tell them apart."
        yield Note("formula", f"Several coefficients are named {listing(shared, 3)}.", advice, warning=True)
    if not model.has_constant:
        yield Note(
            "uncentred", "With no intercept, R² is uncentred and cannot be compared with the usual one."
        )


def _data(model: Model) -> Iterator[Note]:
    texts = model.source.notes([name for node in model.sample.nodes for name in node.names])
    for text in texts:
        yield Note("data", text)
    if model.kind.lags and (timeline := timeline_of(model.source)) and str(timeline) not in texts:
        yield Note("time-step", str(timeline))
    if coding := response_coding(model):
        yield Note("coding", coding, variable=model.formula.response.names[0])


def _robust_remedy(model: Model) -> tuple[str, tuple[Remedy]]:
    kind = advised_errors(model)
    return f"{kind} errors allow for that.", (Remedy(f"Use {kind} errors", "se", kind),)


def _probability(model: Model, advise: bool) -> Iterator[Note]:
    if not models_probability(model):
        return
    text = f"{model.formula.response} is 0 or 1, so this is a linear probability model"
    if rows := round(model.reduce(_improbable_rows)):
        text += f"; its fit is outside 0 to 1 in {count(rows, 'row')}"
    if model.kind.robust or model.perfect or not advise:
        yield Note("probability", f"{text}.")
    else:
        advice, remedies = _robust_remedy(model)
        yield Note("probability", f"{text}.", f"Its variance is unequal: {advice}", True, remedies=remedies)


def _improbable_rows(rows: FittedRows) -> float:
    outside = improbable(rows.fitted)
    return float(outside.sum() if rows.counts is None else rows.counts @ outside)


def odd_rows(model: Model) -> Iterator[Note]:
    """Rows of leverage 1, an outlier, and a row that the fit leans on."""
    if not model.has_leverage:
        return
    if (exact := model.sample.rows[model.leverage == 1]).size:
        total = len(exact) if model.sample.whole else model.reduce(_rows_of_leverage_one)
        named = listing(model.row_name(int(row)) for row in exact[:2])
        more = f" and {total - 2:,} more" if total > 2 else ""
        text = f"Leverage 1 at {named}{more}: the fit must pass through, so there is no Cook's distance."
        yield Note("leverage-one", text, warning=True, row=int(exact[0]))

    def about(kind: str, place: int, before: str, after: str) -> Note:
        row = int(model.sample.rows[place])
        name = model.row_name(row)
        advice, exclude = (
            "Check it, and compare the fit without it.",
            Remedy(f"Exclude {name}", "drop-rows", str(row + 1)),
        )
        return Note(kind, f"{before} {name}{after}.", advice, warning=True, row=row, remedies=(exclude,))

    # A rare 1 among 0s always has a large residual, and is no mistake.
    outlier = None if models_probability(model) else symptoms.outlier(model)
    if outlier:
        yield about(
            "outlier", outlier[0], "An outlier:", f" has a studentised residual of {figure(outlier[1], 3)}"
        )
    top = next_influential(model, None, 1)
    if top is not None and not (outlier and outlier[0] == top) and symptoms.influential(model, top):
        yield about(
            "influential", top, "The fit leans hard on", f": Cook's D {figure(model.cooks_distance[top], 2)}"
        )


def _rows_of_leverage_one(rows: FittedRows) -> int:
    return int(np.count_nonzero(rows.leverage == 1))


def _curve(model: Model) -> Iterator[Note]:
    if bend := symptoms.curvature(model, come_in_groups(model)):
        text = f"The residuals curve along {bend.along or 'the fitted values'}."
        advice = "Try a log, a square, a spline or an interaction."
        yield Note("curvature", text, advice, warning=True, variable=bend.column)


def _variance(model: Model) -> Iterator[Note]:
    if model.kind.robust or models_probability(model) or not (fan := symptoms.unequal_variance(model)):
        return
    advice, remedies = _robust_remedy(model)
    if fan.along is not None and fan.along == model.sample.weighting:
        text = f"The weights {fan.along} are not the rows' precisions, so the errors are likely wrong."
        advice = f"For survey weights, use {remedies[0].value} errors. If they count rows, use --counts."
        yield Note("weights", text, advice, warning=True, variable=fan.column, remedies=remedies)
    else:
        text = f"The residual variance changes with {fan.along or 'the fitted values'}."
        yield Note("variance", text, advice, warning=True, variable=fan.column, remedies=remedies)


def _overlap(model: Model) -> Iterator[Note]:
    if overlap := symptoms.collinear(model):
        names = listing((f"{found.along} (VIF {brief(found.size, 2)})" for found in overlap), 3)
        text = f"Nearly collinear with other predictors, and so imprecise: {names}."
        yield Note("collinear", text, warning=True, variable=overlap[0].column)


def _ranking(model: Model) -> Iterator[Note]:
    if not model.has_leverage:
        yield Note("ranking", "With so many absorbed levels leverage is NA, so rows are ranked by residual.")
