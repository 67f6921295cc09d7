"""What the words on screen mean, and how to read each chart."""

GLOSSARY = {
    "ΔAIC": "AIC with a variable, less AIC without it. Below −2 (✓) the variable helps, whether it is in"
    " the model now or not. It is blank where the two models would not use the same rows.",
    "AIC": "A score that rewards a close fit and charges for each coefficient. Lower is better. Only"
    " compare it between models of the same response on the same rows.",
    "R²": "The share of the response's variation that the model explains, from 0 to 1. It never falls"
    " when a predictor is added, even a useless one.",
    "adjusted R²": "R², charged for the number of coefficients, so that a useless predictor tends to"
    " lower it.",
    "σ (sigma)": "The residual standard error: the typical size of a residual, in the response's units.",
    "estimate": "How much higher the response is, on average, for one more unit of the term, or for this"
    " level against the reference level, with the other predictors held equal.",
    "standard error": "How much an estimate would vary from sample to sample. Shown as se.",
    "t": "The estimate divided by its standard error. Beyond about ±2, chance alone is an unlikely cause.",
    "p": "How often chance alone would give an estimate this far from zero, if the true value were zero."
    " It says nothing of how large or important an effect is.",
    "confidence interval": "The values that the data are compatible with. Of intervals made this way at"
    " the 95% level, 95 in 100 hold the true value.",
    "per SD": "An estimate for one standard deviation of its input, so that terms in different units can"
    " share a scale. A dummy goes from 0 to 1.",
    "F": "A test that several coefficients are all zero.",
    "fitted value": "What the model predicts for a row of the data.",
    "residual": "A row's response, less its fitted value.",
    "standardised residual": "A residual in units of its own standard error. About 1 in 20 lies beyond ±2.",
    "leverage": "How unusual a row's predictors are, from 0 to 1, and so how hard it can pull the fit.",
    "Cook's D": "How far all the fitted values would move without this row. Above 0.5 deserves a look.",
    "DFBETAS": "How far one row moves a coefficient, in standard errors.",
    "VIF": "Variance inflation: how many times larger an estimate's variance is because its predictor"
    " moves together with the others.",
    "robust errors": "Standard errors (HC0 to HC3) that stay right when the residuals' spread is unequal.",
    "clustered errors": "Standard errors that stay right when rows in one group, such as a firm, are alike.",
    "fixed effects": "A separate intercept for each level of a factor, absorbed and not listed. Each unit"
    " is then compared only with itself.",
    "held-out error": "The typical error in predicting rows that the model was not fitted to.",
}
# The names under which tables show some of those terms.
COLUMNS = {
    "r.squared": "R²", "adj.r.squared": "adjusted R²", "sigma": "σ (sigma)", "std.error": "standard error",
    "statistic": "t", "p.value": "p", "conf.low": "confidence interval", "conf.high": "confidence interval",
    ".fitted": "fitted value", ".resid": "residual", ".std.resid": "standardised residual",
    ".hat": "leverage", ".cooksd": "Cook's D", ".se.fit": "standard error", ".sigma": "σ (sigma)",
    "[statistic]": "F", "held.out": "held-out error",
}  # fmt: skip
READING = {
    "fit": "With other predictors in the model, each point is the line plus that row's residual, so the two"
    " can be compared. The inner band is for the mean, and the outer one for a new row.",
    "residuals": "Good is a flat, even band around zero. An arch means a curve is missing, and a funnel that"
    " the spread is unequal.",
    "check": "Each panel tests one assumption, and says what good looks like.",
    "qq": "Normal residuals follow the line, and 95% of normal samples stay wholly inside the envelope.",
    "scale-location": "Good is a level trend. A rising one means that larger predictions are less precise.",
    "cooks": GLOSSARY["Cook's D"],
    "leverage": "A row matters most when it is both far to the right and far from zero.",
    "order": "Long runs on one side of zero mean that neighbouring rows are not independent.",
    "residual-vs": "A pattern against a column means that the model has not captured its effect.",
    "added-variable": "Both axes have the other predictors removed. The slope is this predictor's estimate.",
    "component": "If the smooth curve bends away from the line, try transforming this predictor.",
    "coefficients": GLOSSARY["per SD"],
    "interaction": "Lines that are not parallel mean that one factor's effect depends on the other.",
    "event": "Estimates near zero before the reference period support the comparison after it.",
}


def meaning_of(name: str) -> str:
    """Of a term or a table's column; nothing if it is neither."""
    name = COLUMNS.get(name) or COLUMNS.get(name.strip("[]")) or name.strip("[]")
    return GLOSSARY.get(name, "")
