"""What stands under a table of models: how each was fitted, what is aliased, and which fits better."""

import math
from collections.abc import Iterator, Sequence

from regtui.errors import listing
from regtui.figures import figure, p_phrase
from regtui.model.inference.comparison import mismatch, nested_test
from regtui.session.analysis import Analysis
from regtui.session.table_settings import BELOW, TableSettings
from regtui.views.blocks import ALIASED, Entry, JournalRow
from regtui.views.tables.broom import percent


def short_errors(analysis: Analysis) -> str:
    """The kind of errors, in a word or two."""
    kind = analysis.model.kind
    if kind.cluster:
        return "by " + kind.cluster.replace("`", "").replace(" ", "").replace("+", ", ").replace("^", " × ")
    return analysis.state.se.strip() if kind.robust else "classical"


def conditions(analyses: Sequence[Analysis], labels: Sequence[str], settings: TableSettings) -> Iterator[str]:
    """Each fact once, headed by the models it concerns unless it concerns all."""
    holders: dict[str, list[int]] = {}
    several = len({each.state.origin for each in analyses}) > 1
    for model, each in enumerate(analyses):
        facts = _brackets(each, settings.below)
        if several:
            facts.append(f"Data: {each.source.name}.")
        if settings.common_rows:
            facts.append("Fitted on the rows that all the models share.")
        for fact in (*facts, *each.conditions(), *each.estimate.remarks):
            holders.setdefault(fact, []).append(model)
    by_models: dict[tuple[int, ...], list[str]] = {}
    for fact, models in holders.items():
        by_models.setdefault(tuple(models), []).append(fact)
    if shared := by_models.pop(tuple(range(len(analyses))), None):
        yield " ".join(shared)
    for some, facts in by_models.items():
        yield f"{', '.join(labels[model] for model in some)}: {' '.join(facts)}"


def _brackets(analysis: Analysis, below: str) -> list[str]:
    description = analysis.estimate.description
    if below == "se":
        return [f"Standard errors in brackets: {description}."]
    what = f"{percent(analysis)} {BELOW[below]}" if below == "ci" else BELOW[below]
    return [f"{what} in brackets.", f"Standard errors: {description}."]


def aliased(rows: Sequence[JournalRow], labels: Sequence[str]) -> Iterator[str]:
    by_models: dict[str, list[str]] = {}
    for row in rows:
        cells = zip(labels, row.cells, strict=True)
        models = [label for label, cell in cells if isinstance(cell, Entry) and math.isnan(cell.estimate)]
        if models:
            by_models.setdefault(", ".join(models), []).append(row.name)
    for where, names in by_models.items():
        yield (
            f"{ALIASED} marks what is aliased in {where}: the other terms or effects explain "
            f"{listing(names, 2)} fully, which leaves nothing to estimate."
        )


def verdicts(analyses: Sequence[Analysis], labels: Sequence[str]) -> tuple[list[str], bool]:
    """The sentences, and whether it is their rows that keep some models from being compared.

    Models fall into families that can be compared, and each family gets its tests and its ranking.
    """
    families: list[list[int]] = []
    apart: dict[str, list[str]] = {}  # by what differs from the first model
    rows_differ = False
    for index, each in enumerate(analyses):
        reasons = [mismatch(analyses[family[0]].model, each.model) for family in families]
        if "" in reasons:
            families[reasons.index("")].append(index)
        else:
            families.append([index])
        if reasons and reasons[0]:
            apart.setdefault(reasons[0], []).append(labels[index])
        rows_differ = rows_differ or "rows" in reasons
    sentences = []
    for reason, others in apart.items():
        subject = f"{others[0]} and {labels[0]} have different {reason}"
        if len(others) > 1:
            subject = f"{listing(others)} have different {reason} from {labels[0]}"
        sentences.append(f"{subject}, so no AIC ranking or F test compares them.")
    for family in families:
        sentences += _nested_tests(analyses, labels, family)
        aic = {index: analyses[index].model.information() for index in family}
        if len(family) > 1 and all(map(math.isfinite, aic.values())):
            best, *rest = sorted(family, key=aic.__getitem__)
            behind = ", ".join(f"{labels[index]} +{aic[index] - aic[best]:.1f}" for index in rest)
            among = "" if len(families) == 1 else f" of {listing(labels[index] for index in family)}"
            sentences.append(f"Lowest AIC{among}: {labels[best]}; then {behind}.")
    return sentences, rows_differ


def _nested_tests(analyses: Sequence[Analysis], labels: Sequence[str], family: list[int]) -> Iterator[str]:
    """Each model against the nearest before it that lies within it, or that it lies within."""
    for place, index in enumerate(family):
        for earlier in reversed(family[:place]):
            small, large = sorted((earlier, index), key=lambda model: -analyses[model].model.df)
            estimate = analyses[large].estimate
            test = nested_test(analyses[small].model, estimate)
            if test is None:
                continue
            if math.isfinite(test.statistic):
                kind = "Wald F" if estimate.model.kind.robust else "F"
                result = (
                    f"{kind}({test.df}, {estimate.df}) = {figure(test.statistic)}, {p_phrase(test.p_value)}"
                )
            else:
                result = f"too few clusters or rows to test {test.df:,} coefficients at once"
            yield f"{labels[large]} against {labels[small]}: {result}."
            break
