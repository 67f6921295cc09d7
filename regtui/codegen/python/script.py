"""A model as Python: statsmodels, or pyfixest for absorbed effects and multi-way clusters."""

from regtui.codegen.intake import Intake
from regtui.codegen.page import call, called, comment, definitions
from regtui.codegen.plan import DELICATE, OVERLAP, Clock, Derivation, ScriptPlan
from regtui.codegen.python.design import PythonDesign, python_name
from regtui.codegen.python.expressions import Python, quoted
from regtui.codegen.python.helpers import HELPERS
from regtui.errors import UserError, listing
from regtui.formula.terms import Term, group_label

# Above this, statsmodels' pseudo-inverse starts to lose digits, and then to miscount the rank.
ILL_CONDITIONED = 1e9
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "pa": "import pyarrow as pa",
    "pc": "import pyarrow.compute as pc",
    "pf": "import pyfixest as pf",
    "pyreadstat": "import pyreadstat",
    "sm": "import statsmodels.api as sm",
    "stats": "from scipy import stats",
    "BSpline": "from scipy.interpolate import BSpline",
}


def preamble(code: str) -> list[list[str]]:
    helpers = "\n\n\n".join(definitions(HELPERS, code))
    used = called(f"{helpers}\n{code}")
    imports = [line for name, line in IMPORTS.items() if name in used]
    return [imports, [f"\n{helpers}\n"] if helpers else []]


def keep(title: str) -> str:
    return f"fits[{quoted(title)}] = fit"


def model(plan: ScriptPlan, intake: Intake) -> list[list[str]]:
    fitted, python = plan.analysis.model, Python(plan.selected_rows(intake.fields))
    derived = [_derived(step, Python(plan.rows_for(step, intake.fields))) for step in plan.derivations]
    rows = _rows(plan, Python(plan.all_rows(intake.fields)))
    fit = _pyfixest(plan) if fitted.formula.effects or len(plan.clusters) > 1 else _statsmodels(plan, python)
    return [derived, rows, PythonDesign(fitted.layout, python).lines(), _sample(plan, python), fit]


def _derived(step: Derivation, python: Python) -> str:
    code = python.cells(step.node).text
    if step.shift and step.clock:
        logical = python.kind(step.node) == "logical"
        if step.shift.difference or logical:
            code = python.parsed(step.node).within()
        earlier = call("lagged", code, str(step.shift.periods), *_clock(step.clock, python))
        if step.shift.difference:
            code = f"{code} - {earlier}"
        else:
            code = f'{earlier}.astype("boolean")' if logical else earlier
    return f"{python.column(step.name)} = {code}"


def _clock(clock: Clock, python: Python) -> list[str]:
    return [python.number(clock.period).within(), *([python.code(clock.unit).within()] if clock.unit else [])]


def _rows(plan: ScriptPlan, python: Python) -> list[str]:
    lines = [f"data = data[{python.passing(plan.where)}]"] if plan.where else []
    if excluded := sorted(plan.analysis.state.excluded):
        lines.append(f"data = data[~(data.index + 1).isin({excluded})]  # rows count from 1")
    if plan.group:
        lines.append(f"data = data[{python.passing(plan.group)}]")
    if plan.counts:
        lines.append(f"counts = {python.parsed(plan.counts).within()}.fillna(0).clip(lower=0).astype(int)")
        lines.append("data = data.loc[data.index.repeat(counts)].reset_index(drop=True)")
    return lines


def _groupings(plan: ScriptPlan) -> dict[Term, str]:
    """A name for each absorbed effect and clustering."""
    names: dict[Term, str] = {}
    for term in dict.fromkeys([*plan.analysis.model.formula.effects, *plan.clusters]):
        names[term] = python_name(group_label(term), names.values())
    return names


def _sample(plan: ScriptPlan, python: Python) -> list[str]:
    fitted = plan.analysis.model
    formula = fitted.formula
    y = " - ".join(
        [python.parsed(formula.response).within(), *(python.code(each).within() for each in formula.offsets)]
    )
    lines, complete = [f"y = {y}"], ["y.notna()", "X.notna().all(axis=1)"]
    if weighting := fitted.sample.weighting:
        lines.append(f"weights = {python.parsed(weighting)}")
        complete.append("(weights > 0)")
    if groupings := _groupings(plan):
        lines.append("groups = pd.DataFrame()")
        for term, name in groupings.items():
            keys = ", ".join(python.code(node).text for node in term)
            lines.append(f"groups[{quoted(name)}] = data.groupby([{keys}]).ngroup()")
        complete.append("groups.notna().all(axis=1)")
    for node in plan.also_needed:
        code = python.code(node).within()
        if python.kind(node) == "several":
            code += ".iloc[:, 0].reindex(data.index)"
        complete.append(f"{code}.notna()")
    lines.append(f"used = {' & '.join(complete)}")
    lines.append(f"assert used.sum() == {fitted.n + fitted.sample.singletons}  # as in regtui")
    if plan.aliased:
        names = listing(fitted.layout.names[column] for column in plan.aliased)
        lines += comment(f"The rest of the model explains these, so they are left out: {names}.")
        lines.append(f"X = X.iloc[:, np.delete(range(X.shape[1]), {plan.aliased})]")
    return lines


def _statsmodels(plan: ScriptPlan, python: Python) -> list[str]:
    fitted = plan.analysis.model
    kind, alpha = fitted.kind, f"alpha={1 - plan.analysis.state.level:.12g}"
    delicate = plan.collinearity > DELICATE or plan.condition > ILL_CONDITIONED
    lines, columns = [], "Q" if delicate else "X[used]"
    if delicate:
        lines += comment(
            "X is ill-conditioned, so fit orthonormal columns and take their coefficients back to X's."
        )
        lines.append("Q, R = np.linalg.qr(X[used])")
    setup = (
        f"sm.WLS(y[used], {columns}, weights[used])"
        if fitted.sample.weighting
        else f"sm.OLS(y[used], {columns})"
    )
    errors = [f'cov_type="{kind.name}"', "use_t=True"] if kind.robust and not plan.clock else []
    if plan.clusters:
        errors.append('cov_kwds={"groups": pd.factorize(groups[used].squeeze(axis=1))[0]}')
    elif kind.name == "HAC" and not plan.clock:
        errors.append(f'cov_kwds={{"maxlags": {kind.lags}, "use_correction": True}}')
    lines.append(f"fit = {setup}.{call('fit', *errors)}")
    if not delicate and not plan.clock:
        return [*lines, f"print(fit.summary(yname={quoted(str(fitted.formula.response))}, {alpha}))"]
    covariance = ""
    if plan.clock:
        order = (f"{code}[used]" for code in _clock(plan.clock, python))
        covariance = "cov_p=" + call("newey_west", "fit", str(kind.lags), *order)
    back = "np.linalg.inv(R)" if delicate else "np.eye(X.shape[1])"
    return [
        *lines,
        f"coefficients = {call('fit.t_test', back, covariance)}",
        f"print(coefficients.summary(xname=list(X), {alpha}))",
    ]


def _pyfixest(plan: ScriptPlan) -> list[str]:
    fitted, groupings = plan.analysis.model, _groupings(plan)
    kind, layout = fitted.kind, fitted.layout
    if kind.name not in ("classical", "HC0", "HC1", "cluster") or len(plan.clusters) > 2:
        raise UserError(
            f"pyfixest has no {plan.analysis.estimate.description} errors for this model.",
            "Ask for the R script.",
        )
    # pyfixest would run the names in its formula as Python, so they are made plain.
    taken = [*groupings.values()]
    names: list[str] = []
    for column, name in enumerate(layout.names):
        if column not in plan.aliased:
            names.append(python_name(name, [*taken, *names]))
    listed = ", ".join(map(quoted, names))
    right = '" + ".join(X)'
    formula = f'"y ~ 0 + " + {right}'
    if fitted.formula.effects:
        formula = f'"y ~ " + {right} + " | {" + ".join(groupings[term] for term in fitted.formula.effects)}"'
    options = ['vcov="iid"' if not kind.robust else 'vcov="hetero"']
    if plan.clusters:
        options = [f'vcov={{"CRV1": "{"+".join(groupings[term] for term in plan.clusters)}"}}']
    if kind.name == "HC0" or plan.small_sample_factor:
        options.append(f"ssc=pf.ssc(k_adj=False, G_adj={bool(plan.clusters)})")
    table = (
        "X.join(groups).assign(y=y, weights=weights)"
        if fitted.sample.weighting
        else "X.join(groups).assign(y=y)"
    )
    if fitted.sample.weighting:
        options.append('weights="weights"')
    if len(fitted.formula.effects) > 1:
        options.append("demeaner=pf.LsmrDemeaner(fixef_atol=1e-12, fixef_btol=1e-12)")
    elif fitted.formula.effects and plan.has_large_numbers:
        # One effect takes one exact step. But the tolerance is absolute, and rounding would exceed it.
        options.append("demeaner=pf.MapDemeaner(fixef_tol=0.5)")
    if plan.has_small_numbers:
        options.append("collin_tol=1e-30")
    return [
        f"X.columns = [{listed}]",
        f"fit = {call('pf.feols', formula, table + '[used]', *options)}",
        f"assert (len(fit.resid()), len(fit.coef())) == ({fitted.n}, {len(names)})  # as in regtui",
        *_pyfixest_report(plan),
    ]


def _pyfixest_report(plan: ScriptPlan) -> list[str]:
    level = plan.analysis.state.level
    if not plan.small_sample_factor:
        return [f"print(fit.tidy(alpha={1 - level:.12g}).to_string())"]
    return [
        *comment(OVERLAP),
        f"errors = fit.se() * np.sqrt({plan.small_sample_factor})",
        f"low, high = stats.t.interval({level}, {plan.analysis.estimate.df}, fit.coef(), errors)",
        'coefficients = pd.DataFrame({"estimate": fit.coef(), "error": errors, "low": low, "high": high})',
        "print(coefficients.to_string())",
    ]
