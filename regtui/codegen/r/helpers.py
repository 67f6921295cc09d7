"""The functions that an R script defines, if it calls them."""

HELPERS = {
    "days": r"""# Dates count days from 1970-01-01.
days <- function(x, ...) {
    if (is.character(x)) x <- sub("(:\\d\\d[.0-9]* ?[-+]\\d\\d):", "\\1", x)
    as.numeric(as.POSIXct(x, tz = "UTC", ...)) / 86400
}""",
    "calendar": """\
calendar <- function(days, part) {
    as.numeric(format(.POSIXct(round(days * 86400, 3), tz = "UTC"), part))
}""",
    "words": """\
words <- function(text, missing) {
    text <- trimws(text)
    replace(text, text %in% missing, NA)
}""",
    "number": r"""# Reads numbers with grouped digits, currency signs, units or accounting brackets.
number <- function(text, missing, decimal = ".") {
    text <- replace(text, trimws(text) %in% missing, NA)
    if (decimal == ",") text <- chartr(".,", ",.", text)
    text <- gsub("(?<=\\d)[^\\d.eE+-](?=\\d)", "", text, perl = TRUE)
    size <- sub("^.*?((?:(?<![a-z])\\.)?\\d[\\d.]*(?:[eE][-+]?\\d+)?).*$", "\\1", text, perl = TRUE)
    ifelse(grepl("(?<!\\d[eE])[-(\u2212\u2013]", text, perl = TRUE), -1, 1) * as.numeric(size)
}""",
    "digits": """\
digits <- function(x, format = "%.15g") {
    ifelse(is.na(x), NA, sprintf(format, x + 0))
}""",
    "group_means": """\
group_means <- function(x, ...) {
    means <- ave(as.numeric(x), ..., FUN = function(x) mean(x, na.rm = TRUE))
    replace(means, !complete.cases(...), NA)
}""",
    "lagged": """\
# The value of x in the same unit, k periods before.
lagged <- function(x, k, period, unit = 1) {
    rows <- match(paste(unit, period - k), paste(unit, period))
    x[replace(rows, is.na(period) | is.na(unit), NA)]
}""",
    "newey_west": """\
# Rows are paired by their distance in periods, and only within a unit.
newey_west <- function(fit, lags, df, period, unit = 1) {
    scores <- sandwich::estfun(fit)
    meat <- crossprod(scores)
    for (k in seq_len(lags)) {
        before <- lagged(seq_along(period), k, period, unit)
        pairs <- crossprod(scores[!is.na(before), , drop = FALSE], scores[na.omit(before), , drop = FALSE])
        meat <- meat + (1 - k / (lags + 1)) * (pairs + t(pairs))
    }
    bread <- sandwich::bread(fit) / nobs(fit)
    bread %*% meat %*% bread * nobs(fit) / df
}""",
}
