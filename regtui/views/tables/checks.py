"""ANOVA, variance inflation and residual tests."""

import numpy as np

from regtui.errors import UserError
from regtui.figures import figure
from regtui.formula.terms import label
from regtui.model.diagnostics.residual_tests import MOST_COLUMNS_FOR_CONDITION, Result, residual_tests
from regtui.model.inference.anova import marginal, sequential, variance_inflation
from regtui.model.inference.covariance import advised_errors
from regtui.model.inference.distributions import normal_quantile
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Prose, Table
from regtui.views.registry import Options
from regtui.views.tables.broom import footer


def anova(analysis: Analysis, options: Options) -> list[Block]:
    if options.type not in (1, 2):
        raise UserError(
            f"There is no ANOVA of type {options.type!r} here.", "Use type 1 (sequential) or 2 (marginal)."
        )
    model, robust = analysis.model, analysis.model.kind.robust
    found = sequential(model) if options.type == 1 else marginal(analysis.cov)
    df, sumsq = np.append(found.df, model.df), np.append(found.sumsq, model.solution.rss)
    with np.errstate(all="ignore"):
        meansq = sumsq / df
    # As in R, type I has no line for a term that is wholly aliased.
    shown = np.append((found.df > 0) | (options.type == 2), True)
    terms = [*map(label, model.formula.terms), "Residuals"]
    columns = {
        "df": df,
        "sumsq": sumsq,
        "meansq": meansq,
        "statistic": np.append(found.statistic, np.nan),
        "p.value": np.append(found.p_value, np.nan),
    }
    if options.type == 1:
        title, remarks = "ANOVA, type I: each term after those above it", ["Standard errors: classical."]
        remarks += ["Type I is always classical; type II follows the robust errors."] * robust
    else:
        title, remarks = "ANOVA, type II: each term after all that do not contain it", []
        remarks += [f"The F tests are Wald tests on {analysis.cov.df:,} denominator df."] * robust
        if robust and np.isnan(found.statistic[found.df > 0]).any():
            remarks.append("NA: the covariance of that term is singular, as it is with too few clusters.")
    table = {"term": [term for term, show in zip(terms, shown, strict=True) if show]} | {
        k: v[shown] for k, v in columns.items()
    }
    notes = [" ".join([*remarks, *footer(analysis, errors=options.type == 2)])]
    return [Table(table, title, notes, stars=True, missing="")]


def vif(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    gvif, df = variance_inflation(model) if model.formula.terms else (np.empty(0), np.empty(0, np.intp))
    remarks = [
        "1 means no overlap with other terms.",
        "Above 10 (10^df for a factor), a term is hard to tell from them.",
    ]
    remarks += ["Terms overlap with their own interactions and powers; centring lowers that."] * any(
        len(term) > 1 for term in model.formula.terms
    )
    remarks += ["With no intercept these are uncentred."] * (not model.formula.intercept)
    table: dict[str, Cells] = {"term": [*map(label, model.formula.terms)], "gvif": gvif, "df": df}
    return [Table(table, "Variance inflation", [" ".join(remarks), *footer(analysis, errors=False)])]


def tests(analysis: Analysis, options: Options) -> list[Block]:
    results = residual_tests(analysis.model)
    statistics, p_values = np.array(list(results.values())).T
    table = {"test": list(results), "statistic": statistics, "p.value": p_values}
    meanings = [f"{name}: {_meaning(name, result, analysis)}" for name, result in results.items()]
    return [
        Table(table, "Residual tests", footer(analysis, errors=False), missing=""),
        *(Prose(meaning, "note", tight=i > 0) for i, meaning in enumerate(meanings)),
    ]


def _meaning(name: str, result: Result, analysis: Analysis) -> str:
    model, (value, p) = analysis.model, result
    if np.isnan(value):
        if name == "condition-number":
            return f"not worked out beyond {MOST_COLUMNS_FOR_CONDITION:,} columns."
        return "needs more rows, predictors or residual variation than there is."
    # Remark only on what is beyond chance for normal, independent errors, and large enough to matter.
    z = float(normal_quantile(0.975)) / np.sqrt(model.n)
    match name:
        case "durbin-watson" if abs(value - 2) > max(2 * z, 0.1):
            kind = "alike" if value < 2 else "opposite"
            remedy = "If row order is time, use HAC errors; if groups, cluster."
            return f"neighbouring rows have {kind} residuals. {remedy}"
        case "durbin-watson":
            return "near 2, so neighbouring rows' residuals look unrelated."
        case "breusch-pagan" if p < 0.05:
            errors = "The robust" if model.kind.robust else advised_errors(model)
            return f"the spread of the residuals changes with the predictors. {errors} errors allow for that."
        case "breusch-pagan":
            return "no sign that the spread changes with the predictors."
        case "jarque-bera" | "omnibus" if p < 0.05:
            stake = (
                "prediction intervals more than coefficients" if model.df > 50 else "intervals and p-values"
            )
            return f"the residuals are not normal, which here affects {stake}."
        case "jarque-bera" | "omnibus":
            return "no sign that the residuals are not normal."
        case "skew" if abs(value) > max(np.sqrt(6) * z, 0.2):
            return f"the residuals have a longer tail {'above' if value > 0 else 'below'} the fit."
        case "skew":
            return "near 0, so the residuals are about symmetric."
        case "kurtosis" if abs(value - 3) > max(np.sqrt(24) * z, 0.5):
            return f"the tails are {'heavier' if value > 3 else 'lighter'} than a normal's, which has 3."
        case "kurtosis":
            return "near a normal's 3, for this many rows."
    if value > 1000:
        return (
            f"{figure(value, 2)} is large, but depends on the columns' units. VIF tells whether they overlap."
        )
    return "modest: the columns are on like scales and distinct."
