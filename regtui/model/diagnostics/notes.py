"""What a careful colleague would say about a fit, most important first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regtui.errors import Remedy, listing
from regtui.figures import brief, count, figure
from regtui.model.design.layout import INTERCEPT
from regtui.model.diagnostics import symptoms
from regtui.model.diagnostics.influence import next_influential
from regtui.model.inference.covariance import advised_errors
from regtui.model.solve.fit import Model

MOST_ALIASED = 3


@dataclass(frozen=True)
class Note:
    """`text` says what was seen, and `advice` what to do about it. The app offers `remedies` as a menu."""

    kind: str
    text: str
    advice: str = ""
    warning: bool = False
    row: int | None = None  # the position in the data, from 0, of the row that it is about
    variable: str = ""  # the column that it is about
    remedies: tuple[Remedy, ...] = ()

    @property
    def keys(self) -> str:
        return self.advice


def notes(model: Model) -> list[Note]:
    found = [*plain_notes(model), *(() if model.solution.perfect else _residuals(model)), *_codes(model)]
    return sorted(found, key=lambda note: not note.warning)


def plain_notes(model: Model) -> list[Note]:
    """Those that need no look at the residuals."""
    return [*_rows(model), *_aliasing(model), *_perfection(model), *_formula(model), *_data(model)]


def dropped(model: Model) -> str:
    """'11 rows dropped: sex missing in 11, bill_len in 2', or nothing."""
    sample, reasons = model.sample, []
    if sample.gaps:
        gaps = sorted(sample.gaps.items(), key=lambda gap: -gap[1])
        reasons.append(
            listing((f"{node} {'missing ' * (i == 0)}in {rows:,}" for i, (node, rows) in enumerate(gaps)), 4)
        )
    if sample.weightless:
        reasons.append(f"weight zero in {sample.weightless:,}")
    rows = sample.incomplete + sample.weightless
    return f"{count(rows, 'row')} dropped: {'; '.join(reasons)}" if rows else ""


def most_influential(model: Model) -> Note | None:
    return None


def _rows(model: Model) -> Iterator[Note]:
    if text := dropped(model):
        many = model.sample.incomplete > model.n / 4
        yield Note(
            "dropped",
            f"{text}.",
            warning=many,
        )
    for remark in model.sample.selection.remarks:
        yield Note("filter", remark, warning=True)


def _aliasing(model: Model) -> Iterator[Note]:
    aliased, null = model.solution.aliasing
    for column, combination in zip(aliased[:MOST_ALIASED], null.T, strict=False):
        names = model.layout.names
        others = [
            names[j].replace(INTERCEPT, "the intercept") for j in np.flatnonzero(combination) if j != column
        ]
        reason = f"it repeats {listing(others, 4)}" if others else "it is zero in every row"
        if others == ["the intercept"]:
            reason = "it is constant here, so it repeats the intercept"
        yield Note(
            "aliased",
            f"{names[column]} is aliased (NA): {reason}.",
            warning=True,
        )
    if len(aliased) > MOST_ALIASED:
        more = count(len(aliased) - MOST_ALIASED, "more coefficient is", "more coefficients are")
        yield Note("aliased", f"{more} aliased.", warning=True)


def _perfection(model: Model) -> Iterator[Note]:
    if not model.df:
        text = "There are as many coefficients as rows, so the fit is perfect and no error can be estimated."
        yield Note("saturated", text, "Simplify the model.", True)
    elif model.solution.perfect:
        cause = "Is the response among the predictors?" if model.tss else "The response never varies."
        yield Note(
            "perfect",
            f"The fit is perfect, so its errors and tests are only rounding. {cause}",
            warning=True,
        )


def _residuals(model: Model) -> Iterator[Note]:
    yield from odd_rows(model)
    if bend := symptoms.curvature(model):
        text = f"The residuals curve along {bend.along or 'the fitted values'}."
        advice = "Try a log, a square, a spline or an interaction."
        yield Note("curvature", text, advice, warning=True, variable=bend.column)
    if not model.kind.robust and (fan := symptoms.unequal_variance(model)):
        text = f"The residual variance changes with {fan.along or 'the fitted values'}."
        kind = advised_errors(model)
        yield Note(
            "variance",
            text,
            f"{kind} errors allow for that.",
            warning=True,
            variable=fan.column,
            remedies=(Remedy(f"Use {kind} errors", "se", kind),),
        )
    if overlap := symptoms.collinear(model):
        names = listing((f"{found.along} (VIF {brief(found.size, 2)})" for found in overlap), 3)
        text = f"Nearly collinear with other predictors, and so imprecise: {names}."
        yield Note("collinear", text, warning=True, variable=overlap[0].column)


def odd_rows(model: Model) -> Iterator[Note]:
    def tell(kind: str, place: int, text: str) -> Note:
        position = int(model.sample.rows[place])
        return Note(
            kind,
            text.format(model.row_name(position)),
            "Check it, and compare the fit without it.",
            warning=True,
            row=position,
            remedies=(Remedy(f"Exclude {model.row_name(position)}", "drop-rows", str(position + 1)),),
        )

    if (exact := np.flatnonzero(model.leverage == 1)).size:
        rows = listing((model.row_name(int(row)) for row in model.sample.rows[exact[:2]]), 2)
        rows += f" and {len(exact) - 2:,} more" if len(exact) > 2 else ""
        text = f"Leverage 1 at {rows}: the fit must pass through, so there is no Cook's distance."
        yield Note("leverage-one", text, warning=True, row=int(model.sample.rows[exact[0]]))
    top, outlier = next_influential(model, None, 1), symptoms.outlier(model)
    if outlier:
        yield tell(
            "outlier", outlier[0], f"An outlier: {{}} has a studentised residual of {figure(outlier[1], 3)}."
        )
    if top is not None and not (outlier and outlier[0] == top) and symptoms.influential(model, top):
        yield tell(
            "influential",
            top,
            f"The fit leans hard on {{}}: Cook's D {figure(model.cooks_distance[top], 2)}.",
        )


def _formula(model: Model) -> Iterator[Note]:
    for remark in model.formula.remarks:
        yield Note("formula", remark, warning="^" in remark)
    for remark in dict.fromkeys(
        remark for found in model.sample.evaluated.values() for remark in found.remarks
    ):
        yield Note("formula", remark, warning=True)
    if not model.formula.intercept:
        text = "With no intercept, R² is uncentred and cannot be compared with the usual one."
        yield Note("uncentred", text)


def _data(model: Model) -> Iterator[Note]:
    names = [name for node in model.sample.evaluated for name in node.names]
    for text in model.source.notes(names):
        yield Note("data", text)


def _codes(model: Model) -> Iterator[Note]:
    for name, values in symptoms.code_like(model):
        text = f"{name} is only ever {listing(map(brief, values))}: are those category codes?"
        yield Note("codes", text, f"If so, write factor({name}).", variable=name)
