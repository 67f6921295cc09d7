"""What to say of related rows, and the ways out."""

from collections.abc import Iterator

from regtui.errors import Remedy
from regtui.formula.derived.columns import timeline_of
from regtui.formula.edits import absorbed, transformed
from regtui.formula.syntax import Name
from regtui.formula.terms import Term, group_label
from regtui.model.diagnostics.note import Note
from regtui.model.diagnostics.related.few_clusters import narrowest_coefficient
from regtui.model.diagnostics.related.fitted_units import understated_error
from regtui.model.diagnostics.related.neighbours import alike_in_time
from regtui.model.diagnostics.related.units import repeated_unit
from regtui.model.fits.fit import Model
from regtui.model.inference.covariance import usual_lags


def related_rows(model: Model) -> list[Note]:
    """Rows of one unit are also neighbours in time, so a note on units makes that on time needless."""
    if model.perfect:
        return []
    if model.clustering:
        return list(_few_clusters(model))
    return [*_fitted_units(model), *_repeated_units(model)] or list(_alike_in_time(model))


def _few_clusters(model: Model) -> Iterator[Note]:
    if (found := narrowest_coefficient(model)) is None:
        return
    text = (
        f"{found.coefficient} rests on about {found.in_effect:.0f} of the {found.clusters:,} clusters of "
        f"{group_label(found.way)}, so its standard error is likely too small."
    )
    advice = "Clustered errors need many clusters on each side of a comparison."
    yield Note("narrow", text, advice, warning=True)


def _fitted_units(model: Model) -> Iterator[Note]:
    if (found := understated_error(model)) is None:
        return
    cluster, unit = _clustering_by(found.unit), group_label(found.unit)
    text = (
        f"Rows of one {unit} are still related: clustered by {unit}, the standard error of "
        f"{found.coefficient} is {found.ratio:.1f} times as large."
    )
    advice, column = f"Use {cluster.value} errors.", found.unit[0].roots[0]
    yield Note("fitted-units", text, advice, warning=True, variable=column, remedies=(cluster,))


def _repeated_units(model: Model) -> Iterator[Note]:
    timeline = timeline_of(model.source)
    within_units = model.kind.lags and timeline and timeline.unit
    if within_units or (found := repeated_unit(model)) is None:
        return
    unit, cluster = found.name, _clustering_by((Name(found.name),))
    text = f"Rows of one {unit} have like residuals, so the standard errors are likely too small."
    advice, remedies = f"Use {cluster.value} errors.", [cluster]
    if not found.explains_a_predictor:  # which absorbing would make NA
        advice = f"Use {cluster.value} errors, or absorb it with | {Name(unit)}."
        formula = str(absorbed(model.formula, unit))
        remedies.append(Remedy(f"Absorb {unit}: compare each with itself", "formula", formula))
    yield Note("repeated-units", text, advice, warning=True, variable=unit, remedies=tuple(remedies))


def _clustering_by(unit: Term) -> Remedy:
    return Remedy(f"Cluster the errors by {group_label(unit)}", "se", f"cluster:{group_label(unit)}")


def _alike_in_time(model: Model) -> Iterator[Note]:
    if (alike := alike_in_time(model)) is None:
        return
    time, found = alike
    text = f"Residuals next to each other in {time} are alike (r = {found.correlation:.2f})"
    if found.wanders:
        text += ": even Newey–West errors are likely too small."
        advice = "Fit the changes, with diff(), or add the lag of the response."
        yield Note("serial", text, advice, warning=True, remedies=_against_wandering(model, time))
    elif not model.kind.lags:
        kind = f"HAC:{usual_lags(int(model.n))}"
        text += ", so the standard errors are likely too small."
        remedy = Remedy(f"Use {kind} errors", "se", kind)
        yield Note("serial", text, f"{kind} errors allow for that.", warning=True, remedies=(remedy,))


def _against_wandering(model: Model, time: str) -> tuple[Remedy, ...]:
    """Lags and changes need a declared time, so that comes first."""
    if timeline_of(model.source) is None:
        return (Remedy(f"Order the rows by {time}", "time", str(Name(time))),)
    formula = model.formula
    lagged = transformed(formula, formula.response.roots[0], "b")
    if lagged == formula or formula.effects:  # beside units' effects, that lag is biased (Nickell, 1981)
        return ()
    return (Remedy(f"Add lag({formula.response})", "formula", str(lagged)),)
