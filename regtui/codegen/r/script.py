"""A model as R: lm() with the sandwich package, or fixest for absorbed effects and what only it can do."""

import re
from collections.abc import Sequence
from math import ceil, log10

from regtui.codegen.fragments import Binding
from regtui.codegen.intake import Intake
from regtui.codegen.page import call, called, comment, definitions
from regtui.codegen.plan import DELICATE, OVERLAP, Clock, Derivation, ScriptPlan
from regtui.codegen.r.expressions import R, identifier, quoted
from regtui.codegen.r.formula import RFormula
from regtui.codegen.r.helpers import HELPERS
from regtui.errors import listing
from regtui.formula.codings import event_of
from regtui.formula.naming import respelt
from regtui.formula.terms import Term

LM_TOLERANCE = 1e-7
HETERO = {"HC0": "hetero", "HC1": "hetero", "HC2": "hc2", "HC3": "hc3"}
LIBRARIES = {
    "splines": {"ns", "bs"},
    "fixest": {"feols"},
    "lmtest": {"coeftest"},
    "sandwich": {"vcovHC", "vcovCL", "NeweyWest"},
}


def preamble(code: str) -> list[list[str]]:
    used = called(code)
    lines = [f"library({name})" for name, functions in LIBRARIES.items() if functions & used]
    if not code.isascii() or "number" in used or "fileEncoding" in code:
        lines.append('if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))')
    if re.search('format = "[^"]*%[aAbBp]', code):
        lines.append('invisible(Sys.setlocale("LC_TIME", "C"))  # the dates are in English')
    return [lines, *([text] for text in definitions(HELPERS, code))]


def keep(title: str) -> str:
    return f"fits[[{quoted(title)}]] <- fit"


def model(plan: ScriptPlan, intake: Intake) -> list[list[str]]:
    fitted = plan.analysis.model
    formula = fitted.formula
    events = any(map(event_of, formula.variables))
    fixest = bool(formula.effects) or len(plan.clusters) > 1 or events
    r = R(plan.selected_rows(intake.fields))
    written = RFormula(r, fitted.layout, for_fixest=fixest, columns=plan.source.names)
    text = written.text(respelt(plan.analysis.state.formula, plan.source))
    derived = [_derived(step, R(plan.rows_for(step, intake.fields))) for step in plan.derivations]
    rows = _rows(plan, R(plan.all_rows(intake.fields)))
    fit = _feols(plan, written, text) if fixest else _lm(plan, r, text)
    return [derived, rows + written.preparation(), *fit]


def _derived(step: Derivation, r: R) -> str:
    code = r.cells(step.node).text
    if step.shift and step.clock:
        if step.shift.difference:
            code = r.parsed(step.node).text
        earlier = call("lagged", code, str(step.shift.periods), *_clock(step.clock, r))
        code = f"{code} - {earlier}" if step.shift.difference else earlier
    return f"data${identifier(step.name)} <- with(data, {code})"


def _clock(clock: Clock, r: R) -> list[str]:
    return [r.number(clock.period).text, *([r.code(clock.unit).text] if clock.unit else [])]


def _rows(plan: ScriptPlan, r: R) -> list[str]:
    """The filter sees every row, even those that are then excluded."""
    lines, excluded = [], sorted(plan.analysis.state.excluded)
    numbers = r.vector(map(float, excluded))
    if plan.where and excluded:
        lines.append(f"passing <- which(with(data, {r.truth(plan.where)}))")
        lines.append(f"data <- data[setdiff(passing, {numbers}), , drop = FALSE]")
    elif plan.where:
        lines.append(f"data <- subset(data, {r.truth(plan.where)})")
    elif excluded:
        lines.append(f"data <- data[-{numbers}, , drop = FALSE]")
    if plan.group:
        lines.append(f"data <- subset(data, {r.code(plan.group)})")
    if plan.counts:
        lines.append(f"counts <- pmax(with(data, {r.parsed(plan.counts)}), 0, na.rm = TRUE)")
        lines.append("data <- data[rep(seq_len(nrow(data)), counts), , drop = FALSE]")
    return lines


def _groups(term: Term, r: R) -> str:
    parts = [r.code(node).text for node in term]
    return parts[0] if len(parts) == 1 else call("interaction", *parts, "drop = TRUE")


def _presence(plan: ScriptPlan, r: R) -> list[str]:
    return [
        f"complete.cases({r.code(node)})" if r.kind(node) == "several" else f"!is.na({r.code(node)})"
        for node in plan.also_needed
    ]


def _lm(plan: ScriptPlan, r: R, formula: str) -> list[list[str]]:
    fitted, options, wanted = plan.analysis.model, [], []
    if weighting := fitted.sample.weighting:
        options.append(f"weights = {r.parsed(weighting)}")
        if fitted.sample.weightless:
            wanted.append(f"{r.parsed(weighting).within(Binding.SUM)} > 0")
    wanted += _presence(plan, r)
    if wanted:
        options.append(f"subset = {' & '.join(wanted)}")
    lines, tolerance = [], 10.0 ** -ceil(log10(plan.collinearity) + 1)
    strictness = f"tol = {tolerance:g}" if tolerance < LM_TOLERANCE else ""
    if strictness:
        lines += comment("The columns are nearly collinear, and by default lm() would drop one.")
    lines.append("fit <- " + call("lm", formula, "data = data", *options, strictness))
    if plan.clusters or plan.clock:
        lines.append("used <- rownames(data) %in% rownames(fit$model)")
    estimate = plan.analysis.estimate
    if (estimate.kept != estimate.as_written.kept).any():
        lines += _refit(plan, strictness)
    rank = f"fit$rank == {fitted.rank}" if strictness or plan.aliased else ""
    lines.append(call("stopifnot", f"nobs(fit) == {fitted.n}", rank) + "  # as in regtui")
    return [lines, _lm_report(plan, r)]


def _refit(plan: ScriptPlan, strictness: str) -> list[str]:
    layout = plan.analysis.model.layout
    names = listing(layout.names[column] for column in plan.aliased)
    left_out = ", ".join(str(column + 1) for column in ([0] if layout.intercept else []) + plan.aliased)
    options = ("weights = model.weights(frame)", "offset = model.offset(frame)", strictness)
    return [
        *comment(f"A factor explains {names}. lm() would keep that, and drop one of the factor's levels."),
        "frame <- model.frame(fit)",
        f"X <- model.matrix(fit)[, -c({left_out}), drop = FALSE]",
        "fit <- " + call("lm", f"model.response(frame) ~ {'X' if layout.intercept else '0 + X'}", *options),
    ]


def _lm_report(plan: ScriptPlan, r: R) -> list[str]:
    level = f"level = {plan.analysis.state.level}"
    if not plan.analysis.model.kind.robust:
        return ["print(summary(fit))", f"print(confint(fit, {level}))"]
    lines, inference = _about_errors(plan), ["fit", "vcov. = V"]
    if plan.clusters:
        lines.append(f"clusters <- factor(with(data, {_groups(plan.clusters[0], r)})[used])")
        inference.append("df = nlevels(clusters) - 1")
    if plan.collinearity < DELICATE:
        lines.append(f"V <- {_sandwich(plan, r, 'fit')}")
    else:
        lines += [
            *comment("A sandwich of nearly collinear columns loses its digits, so use orthonormal ones."),
            "X <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]",
            "back <- backsolve(qr.R(fit$qr), diag(fit$rank), k = fit$rank)",
            "rownames(back) <- colnames(X)",
            "refit <- lm(resid(fit) ~ 0 + I(X %*% back), weights = weights(fit))",
            f"V <- back %*% {_sandwich(plan, r, 'refit')} %*% t(back)",
        ]
    return [*lines, f"print({call('coeftest', *inference)})", f"print({call('coefci', *inference, level)})"]


def _about_errors(plan: ScriptPlan) -> list[str]:
    return comment(f"Standard errors: {plan.analysis.estimate.description.replace('–', '-')}.")


def _sandwich(plan: ScriptPlan, r: R, fit: str) -> str:
    kind = plan.analysis.model.kind
    if plan.clusters:
        return f'vcovCL({fit}, cluster = clusters, type = "HC1")'
    if plan.clock:
        return _newey_west(plan, r, fit)
    if kind.name == "HAC":
        return f"NeweyWest({fit}, lag = {kind.lags}, prewhite = FALSE, adjust = TRUE)"
    return f'vcovHC({fit}, type = "{kind.name}")'


def _newey_west(plan: ScriptPlan, r: R, fit: str) -> str:
    fitted = plan.analysis.model
    order = (
        [f"with(data, {code})[used]" for code in _clock(plan.clock, r)] if plan.clock else ["seq_along(used)"]
    )
    return call("newey_west", fit, str(fitted.kind.lags), str(fitted.df), *order)


def _feols(plan: ScriptPlan, written: RFormula, formula: str) -> list[list[str]]:
    fitted, r, kind = plan.analysis.model, written.r, plan.analysis.model.kind

    def groups(terms: Sequence[Term]) -> str:
        return " + ".join(
            "^".join(written.column_for(r.code(node).text, node) for node in term) for term in terms
        )

    if fitted.formula.effects:
        formula += f" | {groups(fitted.formula.effects)}"
    options = []
    weighting, present = fitted.sample.weighting, " & ".join(_presence(plan, r))
    weights = r.parsed(weighting).text if weighting else "1"
    # feols() would apply a subset before the transforms learn, so rows are left out by their weight.
    if present:
        weights = f"ifelse({present}, {weights}, NA)"
    if weighting or present:
        options.append(f"weights = ~{written.column_for(weights, 'weight')}")
    if plan.clusters:
        options.append(f"vcov = cluster ~ {groups(plan.clusters)}")
    else:
        options.append(f'vcov = "{HETERO.get(kind.name, "iid")}"')
    if kind.name == "HC0" or plan.small_sample_factor:
        options.append("ssc = ssc(K.adj = FALSE)")
    if fitted.formula.effects:
        options += ['fixef.rm = "singleton"', "fixef.tol = 1e-10"]
    if plan.has_small_numbers and not plan.aliased:
        options.append("collin.tol = 1e-30")
    lines = ["fit <- " + call("feols", formula, "data = data", *options)]
    estimated = int(plan.analysis.estimate.kept.sum())
    lines.append(f"stopifnot(nobs(fit) == {fitted.n}, length(coef(fit)) == {estimated})  # as in regtui")
    return [lines, _feols_report(plan, r)]


def _feols_report(plan: ScriptPlan, r: R) -> list[str]:
    lines, level = _about_errors(plan), f"level = {plan.analysis.state.level}"
    if plan.analysis.model.kind.name == "HAC":
        lines += ["used <- obs(fit)", f"V <- {_newey_west(plan, r, 'fit')}"]
    elif factor := plan.small_sample_factor:
        lines += [*comment(OVERLAP), f"V <- vcov(fit) * {factor}"]
    else:
        return [*lines, "print(fit)", f"print(confint(fit, {level}))"]
    inference = f"fit, vcov. = V, df = {plan.analysis.estimate.df}"
    return [*lines, f"print(coeftest({inference}))", f"print(coefci({inference}, {level}))"]
