"""ANOVA, variance inflation and residual tests."""

from collections.abc import Iterator

import numpy as np

from regtui.errors import UserError, listing
from regtui.figures import figure
from regtui.formula.terms import label
from regtui.model.diagnostics.residual_tests import MOST_COLUMNS_FOR_CONDITION, Result, residual_tests
from regtui.model.inference.anova import TermTests, marginal, partial, sequential, variance_inflation
from regtui.model.inference.covariance import advised_errors
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.registry import Options
from regtui.views.tables.broom import footer

TITLES = {
    1: "ANOVA, type I: each term after those above it",
    2: "ANOVA, type II: each term after all that do not contain it",
    3: "ANOVA, type III: each term after all others",
}

UNREMARKABLE = {
    "durbin-watson": "no sign that neighbouring rows' residuals are related.",
    "breusch-pagan": "no sign that the spread changes with the predictors.",
    "jarque-bera": "no sign that the residuals are not normal.",
    "omnibus": "no sign that the residuals are not normal.",
    "skew": "near 0, so the residuals are about symmetric.",
    "kurtosis": "near a normal's 3, for this many rows.",
    "condition-number": "modest: the columns are on like scales and distinct.",
}


def anova(analysis: Analysis, options: Options) -> list[Block]:
    if options.type not in TITLES:
        raise UserError(f"There is no ANOVA of type {options.type!r}.", "Use type 1, 2 or 3.")
    model = analysis.model
    if options.type == 1:
        found = sequential(model)
    else:
        found = marginal(analysis.estimate) if options.type == 2 else partial(analysis.estimate)
    # As in R, type I has no line for a term that is wholly aliased.
    shown = np.flatnonzero((found.df > 0) | (options.type > 1))
    df, sumsq = np.append(found.df[shown], model.df), np.append(found.sumsq[shown], model.rss)
    columns: dict[str, Cells] = {
        "term": [*(label(model.formula.terms[index]) for index in shown), "Residuals"],
        "df": df,
        "sumsq": sumsq,
        "meansq": sumsq / np.where(df > 0, df, np.nan),
        "statistic": np.append(found.statistic[shown], np.nan),
        "p.value": np.append(found.p_value[shown], np.nan),
    }
    remarks = [*_anova_remarks(analysis, options.type, found), *footer(analysis, errors=options.type > 1)]
    return [Table(columns, TITLES[options.type], [" ".join(remarks)], stars=True, missing="")]


def _anova_remarks(analysis: Analysis, kind: int, found: TermTests) -> Iterator[str]:
    model = analysis.model
    if model.formula.effects:
        yield "The absorbed effects come before every term."
    if kind == 3:
        yield "Factors are coded to sum to zero."
        crossed = (node for term in model.formula.terms if len(term) > 1 for node in term)
        if numbers := dict.fromkeys(str(node) for node in crossed if node not in model.layout.levels):
            yield f"What interacts with a number is tested where that number is 0: {listing(numbers, 4)}."
    if kind == 1:
        yield "Standard errors: classical."
        if model.kind.robust:
            yield "Type I is always classical; types II and III follow the robust errors."
    elif model.kind.robust:
        yield f"The F tests are Wald tests on {analysis.estimate.df:,} denominator df."
        if np.isnan(found.statistic[found.df > 0]).any():
            yield "NA: the covariance of that term is singular, as it is with too few clusters."


def vif(analysis: Analysis, options: Options) -> list[Block]:
    formula = analysis.model.formula
    gvif, df = variance_inflation(analysis.model)
    remarks = [
        "1 means no overlap with other terms.",
        "Above 10 (10^df for a factor), a term is hard to tell from them.",
    ]
    if any(len(term) > 1 for term in formula.terms):
        remarks.append("Terms overlap with their own interactions and powers; centring lowers that.")
    if formula.effects:
        remarks.append("This is the overlap that is left within the absorbed effects.")
    elif not formula.intercept:
        remarks.append("With no intercept these are uncentred.")
    table: dict[str, Cells] = {"term": [*map(label, formula.terms)], "gvif": gvif, "df": df}
    return [Table(table, "Variance inflation", [" ".join(remarks), *footer(analysis, errors=False)])]


def tests(analysis: Analysis, options: Options) -> list[Block]:
    results, state = residual_tests(analysis.model), analysis.state
    statistics, p_values = np.array([(each.statistic, each.p_value) for each in results.values()]).T
    table = {"test": list(results), "statistic": statistics, "p.value": p_values}
    meanings = [f"{name}: {_meaning(name, result, analysis)}" for name, result in results.items()]
    remarks = footer(analysis, errors=False)
    if state.time:
        within = f", within each {state.unit}" if state.unit else ""
        usual = results["durbin-watson"].serial.usual
        lowered = f" Independent errors would give about {usual:.2f} here." if usual < 1.95 else ""
        remarks.insert(0, f"Durbin–Watson follows {state.time}{within}.{lowered}")
    return [
        Table(table, "Residual tests", remarks, missing=""),
        *(Prose(meaning, "note", tight=i > 0) for i, meaning in enumerate(meanings)),
    ]


def _meaning(name: str, result: Result, analysis: Analysis) -> str:
    model, value = analysis.model, result.statistic
    if np.isnan(value):
        if name == "condition-number":
            return f"not worked out beyond {MOST_COLUMNS_FOR_CONDITION:,} columns."
        return "needs more rows, predictors or residual variation than there is."
    if not result.notable:
        return UNREMARKABLE[name]
    match name:
        case "durbin-watson":
            kind = "alike" if result.serial.correlation > 0 else "opposite"
            cure = "fit the changes, with diff()" if result.serial.wanders else "use HAC errors"
            if analysis.state.time:
                in_panel = ", or cluster by unit" if analysis.state.unit else ""
                return f"residuals next to each other in time are {kind}: {cure}{in_panel}."
            remedy = f"If row order is time, {cure}; if groups, cluster."
            return f"neighbouring rows have {kind} residuals. {remedy}"
        case "breusch-pagan":
            errors = "The robust" if model.kind.robust else advised_errors(model)
            return f"the spread of the residuals changes with the predictors. {errors} errors allow for that."
        case "jarque-bera" | "omnibus":
            stake = (
                "prediction intervals more than coefficients" if model.df > 50 else "intervals and p-values"
            )
            return f"the residuals are not normal, which here affects {stake}."
        case "skew":
            return f"the residuals have a longer tail {'above' if value > 0 else 'below'} the fit."
        case "kurtosis":
            return f"the tails are {'heavier' if value > 3 else 'lighter'} than a normal's, which has 3."
    return f"{figure(value, 2)} is large, but depends on the columns' units. VIF tells whether they overlap."
