# Writes references.json, from emmeans, car, step and plain loops over lm. Run it from the project's root.
suppressMessages({library(emmeans); library(car); library(sandwich)})
emm_options(msg.interaction = FALSE, msg.nesting = FALSE)
bundled <- function(name) read.csv(sprintf("datasets/%s.csv", name), stringsAsFactors = TRUE)
penguins <- bundled("penguins"); cars <- bundled("mtcars"); swiss <- bundled("swiss")
sprays <- bundled("insectsprays"); gap <- bundled("gapminder")
cases <- list()

# `fit` holds the keywords of regtui.lm, and `with` those of the method.
case <- function(id, data, formula, method, expect, with = NULL, fit = NULL) {
  cases[[id]] <<- Filter(Negate(is.null), list(data = data, formula = formula, fit = fit, method = method,
    with = with, expect = lapply(expect, function(x) I(as.vector(x)))))
}
columns <- function(grid, adjust = "none", intervals = TRUE) {
  s <- summary(grid, infer = TRUE, adjust = adjust)
  found <- list(estimate = s[[attr(s, "estName")]], std.error = s$SE, p.value = s$p.value)
  if (intervals) c(found, list(conf.low = s$lower.CL)) else found
}
means_case <- function(id, data, formula, grid, with, fit = NULL, adjust = "none") {
  case(id, data, formula, "means", columns(grid, adjust, adjust != "holm"), with, fit)
}

f <- "body_mass ~ species * sex * factor(year) + bill_len"; m <- lm(f, penguins)
means_case("cells of two factors", "penguins", f, emmeans(m, ~ species | sex * year), list(factor = "species", by = "sex, year"))
means_case("tukey within groups", "penguins", f, pairs(emmeans(m, ~ species | sex)),
  list(factor = "species", by = "sex", pairs = TRUE, adjust = "tukey"), adjust = "tukey")
means_case("proportional over two factors", "penguins", f, emmeans(m, ~ species, weights = "proportional"),
  list(factor = "species", average = "proportional"))
means_case("a control within groups", "penguins", f, contrast(emmeans(m, ~ species | sex), "trt.vs.ctrl", ref = 2),
  list(factor = "species", by = "sex", versus = "Chinstrap"), adjust = "holm")
m <- lm(count ~ spray, sprays)
means_case("a control with tukey", "insectsprays", "count ~ spray", contrast(emmeans(m, ~ spray), "trt.vs.ctrl", ref = 6),
  list(factor = "spray", versus = "F", adjust = "tukey"), adjust = "sidak")
means_case("tukey with robust errors", "insectsprays", "count ~ spray", pairs(emmeans(m, ~ spray, vcov. = vcovHC(m))),
  list(factor = "spray", pairs = TRUE, adjust = "tukey"), list(se = "HC3"), "tukey")
f <- "mpg ~ factor(cyl) * am + vs + wt"; m <- lm(f, cars, weights = qsec)
means_case("proportional with weights", "mtcars", f, emmeans(m, ~ cyl, weights = "proportional"),
  list(factor = "cyl", average = "proportional"), list(weights = "qsec"))
f <- "mpg ~ factor(cyl) * wt"; m <- lm(f, cars)
means_case("by the quartiles of a number", "mtcars", f, emmeans(m, ~ cyl | wt, at = list(wt = quantile(cars$wt)[2:4])),
  list(factor = "cyl", by = "wt"))
f <- "mpg ~ factor(cyl) + hp + offset(log(wt))"
means_case("means with an offset", "mtcars", f, emmeans(lm(mpg ~ factor(cyl) + hp + offset(log(wt)), cars), ~ cyl), list(factor = "cyl"))
f <- "mpg ~ factor(cyl) * am + wt"; m <- lm(f, cars[rep(1:32, cars$carb), ])
means_case("means with counts", "mtcars", f, emmeans(m, ~ cyl, weights = "proportional"),
  list(factor = "cyl", average = "proportional"), list(counts = "carb"))
f <- "body_mass ~ species / island + sex"; m <- lm(f, penguins)
means_case("nested, as written", "penguins", f, emmeans(m, ~ species), list(factor = "species"))
g <- "body_mass ~ species / island + bill_len"
means_case("nested and proportional", "penguins", g, emmeans(lm(g, penguins), ~ species, weights = "proportional"),
  list(factor = "species", average = "proportional"))
means_case("beside a nest", "penguins", f, emmeans(m, ~ sex), list(factor = "sex"))
means_case("the nested factor", "penguins", f, emmeans(m, ~ island), list(factor = "island"))
f <- "lifeExp ~ continent + country + year"; m <- lm(f, gap)
means_case("nested in the data", "gapminder", f, pairs(emmeans(m, ~ continent)), list(factor = "continent", pairs = TRUE), adjust = "holm")

slopes_case <- function(id, f, m, specs, of) case(id, "mtcars", f, "slopes",
  columns(emtrends(m, specs, var = of, delta.var = 1e-7))[1:2], list(of = of))
f <- "mpg ~ poly(wt, 2) * factor(am) + hp"; slopes_case("slopes of a curve", f, lm(f, cars), ~ am, "wt")

type_3 <- function(id, data, f, m, fit = NULL, ...) {
  a <- Anova(m, type = 3, ...)[-1, ]
  case(id, data, f, "anova", list(df = head(a$Df, -1), statistic = head(a$F, -1)), list(type = 3), fit)
}
old <- options(contrasts = c("contr.sum", "contr.poly"))
f <- "body_mass ~ species * sex * bill_len + island"; type_3("type 3 with a number", "penguins", f, lm(f, penguins))
m <- lm(mpg ~ factor(cyl) * factor(am), cars, weights = wt)
type_3("type 3 whatever the coding", "mtcars", "mpg ~ C(cyl, contr.helmert) * relevel(factor(am), '1')", m, list(weights = "wt"))
f <- "body_mass ~ species * sex"; type_3("type 3, robust", "penguins", f, lm(f, penguins), list(se = "HC3"), white.adjust = "hc3")
m <- lm(body_mass ~ sex * I(bill_len > 45) + island, penguins)
type_3("type 3, absorbed", "penguins", "body_mass ~ sex * I(bill_len > 45) | island", m)
cases[["type 3, absorbed"]]$expect <- lapply(cases[["type 3, absorbed"]]$expect, function(x) I(x[-3]))
for (f in c("body_mass ~ 0 + species * sex", "body_mass ~ species / sex + poly(year, 2) * sex * species")) {
  m <- lm(f, penguins); a <- drop1(m, attr(terms(m), "term.labels"), test = "F")[-1, ]
  case(paste("type 3:", f), "penguins", f, "anova", list(df = a$Df, statistic = a$F), list(type = 3))
}
f <- "body_mass ~ species / sex"; type_3("type 3, nested", "penguins", f, lm(f, penguins))
options(old)
f <- "mpg ~ cyl + factor(cyl) + wt"; a <- anova(lm(f, cars))
case("lack of fit", "mtcars", f, "anova", list(df = a$Df, sumsq = a$`Sum Sq`))

m <- lm(mpg ~ wt + hp + am, cars)
for (h in c("100 * am / Intercept", "exp(wt) - 1", "wt * hp^2", "log(-wt) + sqrt(am)", "2^wt / -hp")) {
  d <- deltaMethod(m, h, vcov. = vcovHC(m, "HC1"), parameterNames = c("Intercept", "wt", "hp", "am"))
  case(h, "mtcars", "mpg ~ wt + hp + am", "contrast", list(estimate = d$Estimate, std.error = d$SE), list(h), list(se = "HC1"))
}

step_case <- function(id, data, rows, f, criterion = "AIC", fit = NULL) {
  rows <- na.omit(rows[unique(c(all.vars(as.formula(f)), unlist(fit)))])
  if (!is.null(fit$counts)) rows <- rows[rep(seq_len(nrow(rows)), rows[[fit$counts]]), ]
  rows$w <- if (is.null(fit$weights)) 1 else rows[[fit$weights]]
  whole <- do.call(lm, list(as.formula(f), rows, weights = quote(w)))
  m <- step(whole, direction = "both", trace = 0, k = if (criterion == "AIC") 2 else log(nrow(rows)))
  case(id, data, f, "step", list(deviance = m$anova$`Resid. Dev`, df.residual = m$anova$`Resid. Df`), list(criterion = criterion), fit)
}
step_case("a term comes back", "mtcars", cars, "qsec ~ (am + cyl + gear + disp)^2", "BIC")
step_case("weighted selection", "mtcars", cars, "mpg ~ factor(cyl) + disp + poly(hp, 2) + drat + wt + qsec + vs + factor(gear)", fit = list(weights = "wt"))
step_case("counted selection", "mtcars", cars, "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am", "BIC", list(counts = "carb"))
step_case("an aliased term", "mtcars", cars, "mpg ~ wt + hp + I(wt + hp) + cyl + factor(cyl) + drat + disp")
step_case("empty cells", "penguins", penguins, "bill_dep ~ species * island * sex + factor(year) + bill_len")
step_case("no intercept", "mtcars", cars, "mpg ~ 0 + qsec + hp + wt + drat + disp")
step_case("a term without its margin", "mtcars", cars, "mpg ~ wt:factor(am) + wt:factor(vs) + drat + hp")

# `training` gives the rows that each fold is predicted from.
held_out <- function(f, rows, folds, training = function(k) folds != k, prepare = function(rows, from) rows) {
  errors <- rep(NA, nrow(rows))
  for (k in unique(folds)) if (any(training(k))) {
    d <- prepare(rows, training(k)); m <- do.call(lm, list(as.formula(f), d[training(k), ], weights = quote(w)))
    for (i in which(folds == k))
      errors[i] <- tryCatch(model.response(model.frame(f, d[i, ])) - predict(m, d[i, ]), error = function(e) NA)
  }
  errors
}
folds_case <- function(id, data, f, rows, errors, folds, fit = NULL) {
  known <- !is.na(errors); w <- rows$w[known]; e <- errors[known]; y <- rows[[all.vars(as.formula(f))[1]]][known]
  case(id, data, f, "folds", list(nobs = sum(known), rmse = sqrt(weighted.mean(e^2, w)), mae = weighted.mean(abs(e), w),
    r.squared = 1 - sum(w * e^2) / sum(w * (y - weighted.mean(y, w))^2)), list(folds = folds), fit)
}
d <- transform(cars, w = 1); f <- "mpg ~ wt + factor(carb)"
folds_case("levels that a fold has not seen", "mtcars", f, d, held_out(f, d, d$gear), "gear")
folds_case("absorbed effects in folds", "mtcars", "mpg ~ wt | cyl", d, held_out("mpg ~ wt + factor(cyl)", d, d$gear), "gear")
f <- "mpg ~ wt + offset(-hp / 30)"; folds_case("folds with an offset", "mtcars", f, d, held_out(f, d, d$gear), "gear")
f <- "mpg ~ wt + hp"; folds_case("a fold for each row", "mtcars", f, d, held_out(f, d, 1:32), 32)
folds_case("whole clusters", "mtcars", f, d, held_out(f, d, d$carb), 10, list(se = "cluster:carb"))
target <- function(rows, from) transform(rows, m = tapply(mpg[from], cyl[from], mean)[as.character(cyl)])
folds_case("a named column is learned again", "mtcars", "mpg ~ m", d, held_out("mpg ~ m", d, d$gear, prepare = target), "gear",
  list(let = list(m = "ave(mpg, cyl)")))
d <- transform(cars, w = qsec); folds_case("weighted folds", "mtcars", f, d, held_out(f, d, d$gear), "gear", list(weights = "qsec"))
d <- transform(cars, w = 1)[rep(1:32, cars$carb), ]
folds_case("counted folds", "mtcars", f, d, held_out(f, d, d$gear), "gear", list(counts = "carb"))
d <- transform(gap, w = 1); f <- "lifeExp ~ log(gdpPercap) + continent"
errors <- held_out(f, d, d$year, function(k) d$year < k)
folds_case("from earlier years", "gapminder", f, d, errors, "year", list(time = "year", unit = "country"))
period <- (d$year - 1952) %/% 15; errors <- held_out(f, d, period, function(k) period < k)
folds_case("from earlier periods", "gapminder", f, d, errors, 4, list(time = "year", unit = "country"))

fits <- lapply(split(penguins, penguins$species), function(d) lm(body_mass ~ bill_len + sex, d))
b <- unlist(lapply(fits, coef)); v <- as.matrix(Matrix::bdiag(lapply(fits, vcovHC, "HC1")))
wald <- function(at) { l <- kronecker(cbind(1, -diag(2)), diag(3)[at, , drop = FALSE]); drop(t(l %*% b) %*% solve(l %*% v %*% t(l), l %*% b)) }
case("groups differ", "penguins", "body_mass ~ bill_len + sex", "each", list(statistic = sapply(list(1, 2, 3, 2:3, 1:3), wald),
  df = c(2, 2, 2, 4, 6)), list(column = "species"), list(se = "HC1"))

lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(10), na = "null")
writeLines(c("{", paste0('"', names(cases), '": ', lines, collapse = ",\n"), "}"), "tests/model/inference/references.json")
