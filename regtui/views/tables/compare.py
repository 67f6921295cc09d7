"""Models side by side, as a journal prints them."""

from collections.abc import Iterator, Sequence

import numpy as np

from regtui.errors import UserError
from regtui.figures import count, figure, p_figure, stars
from regtui.model.inference.comparison import mismatch, nested_test
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Journal, Table
from regtui.views.registry import Options
from regtui.views.tables.broom import figures
from regtui.views.tables.summary import coefficient_rows

ROWS = {
    "N": "nobs",
    "R²": "r.squared",
    "Adjusted R²": "adj.r.squared",
    "σ": "sigma",
    "F": "statistic",
    "AIC": "AIC",
}


def compare(analysis: Analysis, options: Options) -> list[Block]:
    analyses = [analysis, *options.others]
    labels = options.labels or tuple(f"({number})" for number in range(1, len(analyses) + 1))
    if len(labels) != len(analyses):
        raise UserError(
            f"There are {count(len(analyses), 'model')} but {count(len(labels), 'label')}.",
            "Give one label for each.",
        )
    tidies = [coefficient_rows(each, options.folded) for each in analyses]
    glances = [figures(each) for each in analyses]
    # The intercept goes last, as in journals.
    terms = sorted(
        dict.fromkeys(name for names, _ in tidies for name in names), key=lambda name: name == "(Intercept)"
    )
    places = {term: place for place, term in enumerate(terms)}
    cells = {
        key: np.full((len(terms), len(analyses)), np.nan) for key in ("estimate", "std.error", "p.value")
    }
    present = np.zeros((len(terms), len(analyses)))
    for model, (names, columns) in enumerate(tidies):
        rows = [places[name] for name in names]
        present[rows, model] = 1
        for key, matrix in cells.items():
            matrix[rows, model] = columns[key]
    below: dict[str, Sequence[float | int | str]] = {
        name: [glance[key] for glance in glances] for name, key in ROWS.items()
    }
    below["F"] = [
        figure(glance["statistic"]) + stars(glance["p.value"]) if glance["df"] > 0 else ""
        for glance in glances
    ]
    below["AIC"] = [f"{glance['AIC']:.1f}" for glance in glances]

    sizes = [len(names) for names, _ in tidies]
    records: dict[str, Cells] = {
        "model": [label for label, size in zip(labels, sizes, strict=True) for _ in range(size)],
        "term": [name for names, _ in tidies for name in names],
        **{key: np.concatenate([columns[key] for _, columns in tidies]) for key in tidies[0][1]},
        **{
            key.replace("statistic", "F"): np.repeat([glance[key] for glance in glances], sizes)
            for key in ROWS.values()
        },
    }
    responses = [str(each.formula.response) for each in analyses]
    footer = [*_conditions(analyses, labels), *_verdicts(analyses, labels)]
    b, se, p = cells.values()
    return [
        Journal(options.title, labels, responses, terms, b, se, p, present, below, footer, Table(records))
    ]


def _conditions(analyses: list[Analysis], labels: Sequence[str]) -> Iterator[str]:
    """Each fact once, headed by the models it concerns unless it concerns all."""
    holders: dict[str, list[str]] = {}
    several = len({each.source for each in analyses}) > 1
    for each, label in zip(analyses, labels, strict=True):
        data = [f"Data: {each.source.name}."] * several
        for fact in [f"Standard errors in brackets: {each.cov.description}.", *data, *each.conditions()]:
            holders.setdefault(fact, []).append(label)
    yield " ".join(fact for fact, who in holders.items() if len(who) == len(labels))
    yield from (f"{', '.join(who)}: {fact}" for fact, who in holders.items() if len(who) < len(labels))


def _verdicts(analyses: list[Analysis], labels: Sequence[str]) -> Iterator[str]:
    """Models fall into families that can be compared; each family gets its tests and its ranking."""
    families: list[list[int]] = []
    for index, each in enumerate(analyses):
        reasons = [mismatch(analyses[family[0]].model, each.model) for family in families]
        if "" in reasons:
            families[reasons.index("")].append(index)
            continue
        families.append([index])
        if reasons:
            pair = f"{labels[index]} and {labels[0]}"
            yield f"{pair} have different {reasons[0]}, so no AIC ranking or F test compares them."
    for family in families:
        for place, index in enumerate(family):
            for earlier in reversed(family[:place]):
                small, large = sorted((earlier, index), key=lambda i: analyses[i].model.solution.rank)
                cov = analyses[large].cov
                if test := nested_test(analyses[small].model, cov):
                    kind = "Wald F" if cov.model.kind.robust else "F"
                    name = f"{labels[large]} against {labels[small]}: {kind}({test.df}, {cov.df})"
                    if np.isnan(test.statistic):
                        yield f"{name} is NA: too few clusters or rows to test that many coefficients."
                    else:
                        yield f"{name} = {figure(test.statistic)}, p {_equals(p_figure(test.p_value))}."
                    break
        aic = {index: analyses[index].model.information() for index in family}
        if len(family) > 1 and np.isfinite(list(aic.values())).all():
            best, *rest = sorted(family, key=aic.__getitem__)
            behind = ", ".join(f"{labels[index]} +{aic[index] - aic[best]:.1f}" for index in rest)
            yield f"Lowest AIC: {labels[best]}; then {behind}."


def _equals(p: str) -> str:
    return f"< {p[1:]}" if p.startswith("<") else f"= {p}"
