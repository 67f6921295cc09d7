# Writes answers_of_r.json, which test_model_against_r.py reads. Run it from the project's top folder:
#   Rscript tests/model/answers_of_r.R
suppressMessages(for (p in c("splines", "broom", "car", "sandwich", "lmtest", "emmeans")) library(p, character.only = TRUE))
cases <- list()

# Fits a model, and makes it the one that the following calls of `expect` describe.
model <- function(data, formula, where = "", weights = "", se = "classical") {
  rows <- read.csv(sprintf("datasets/%s.csv", data), stringsAsFactors = TRUE)
  if (nzchar(where)) rows <- droplevels(rows[which(eval(str2lang(where), rows)), ])
  rows$w <- if (nzchar(weights)) eval(str2lang(weights), rows) else 1
  d <<- rows
  m <<- eval(bquote(lm(.(as.formula(formula, env = globalenv())), d, weights = w, subset = w > 0)))
  detail <- sub(".*:", "", se)
  groups <- d[rownames(m$model), ][[detail]]
  V <<- switch(sub(":.*", "", se),
    classical = vcov(m, complete = FALSE),
    cluster = vcovCL(m, cluster = groups, type = "HC1"),
    HAC = NeweyWest(m, lag = as.integer(detail), prewhite = FALSE, adjust = TRUE),
    vcovHC(m, se))
  freedom <<- if (is.null(groups)) m$df.residual else length(unique(groups)) - 1
  current <<- list(data = data, formula = formula, settings = list(where = where, weights = weights, se = se))
}
expect <- function(method, table, ...) {
  columns <- lapply(as.list(table), function(column) I(unname(column)))
  cases[[length(cases) + 1]] <<- c(current, list(method = method, arguments = list(...), expect = columns))
}
inference <- function(b, se) {
  margin <- qt(0.975, freedom) * se
  list(estimate = b, std.error = se, p.value = 2 * pt(-abs(b / se), freedom), conf.low = b - margin)
}
coefficients <- function() {
  expect("tidy", c(list(term = names(coef(m))), inference(coef(m), sqrt(diag(V))[names(coef(m))])))
}
figures <- function() expect("glance", glance(m))
per_row <- function() {
  first <- 1:6
  expect("augment", lapply(list(.fitted = fitted(m), .se.fit = predict(m, se.fit = TRUE)$se.fit, .resid = resid(m),
    .hat = hatvalues(m), .sigma = influence(m)$sigma, .cooksd = cooks.distance(m), .std.resid = rstandard(m)), `[`, first))
}
anovas <- function() {
  expect("anova", tidy(anova(m)), type = 1)
  expect("anova", tidy(Anova(m))[c("term", "df", "sumsq", "statistic", "p.value")], type = 2)
}
predictions <- function(new, w = 1) for (interval in c("confidence", "prediction")) {
  p <- predict(m, new, interval = interval, weights = w, rankdeficient = "NA")
  expect("predict", list(.fitted = p[, 1], .lower = p[, 2], .upper = p[, 3]), new_rows = lapply(new, I), interval = interval)
}
wald <- function() {
  slopes <- rownames(V)[-1]
  f <- drop(coef(m)[slopes] %*% solve(V[slopes, slopes], coef(m)[slopes])) / length(slopes)
  expect("glance", list(statistic = f, p.value = pf(f, length(slopes), freedom, lower.tail = FALSE)))
  expect("anova", list(statistic = Anova(m, vcov. = V)$F), type = 2)
}
means <- function(factor) {
  found <- emmeans(m, factor, data = d[rownames(m$model), ], vcov. = V, nesting = NULL)
  expect("means", with(summary(found), inference(emmean, SE)), factor = factor)
  expect("means", with(summary(pairs(found), adjust = "holm"),
    list(estimate = estimate, std.error = SE, p.value = p.value)), factor = factor, pairs = TRUE)
}

model("cars", "dist ~ speed"); coefficients(); figures(); per_row(); predictions(data.frame(speed = c(3, 21)))
model("cars", "dist ~ speed - 1"); coefficients(); figures()
model("cars", "dist ~ ns(speed, 4)"); coefficients(); predictions(data.frame(speed = c(1, 12, 30)))
model("cars", "dist ~ bs(speed, knots = c(10, 18), degree = 2)"); coefficients(); predictions(data.frame(speed = c(5, 18)))
model("mtcars", "log(mpg) ~ poly(hp, 3) + scale(wt)"); coefficients(); predictions(data.frame(hp = c(90, 400), wt = c(2, 3)))
model("mtcars", "mpg ~ wt * hp + factor(cyl)"); anovas()
expect("vif", list(gvif = vif(m)[, 1], df = vif(m)[, 2]))
model("mtcars", "mpg ~ wt + hp", weights = "carb - 1"); coefficients(); figures(); per_row(); anovas()
predictions(data.frame(wt = c(2, 4), hp = c(100, 200), carb = c(2, 5)), c(1, 4))
model("penguins", "body_mass ~ species * island + sex"); coefficients(); figures(); per_row(); expect("anova", tidy(anova(m)))
predictions(data.frame(species = c("Adelie", "Gentoo"), island = "Dream", sex = "male")); means("island")
model("penguins", "body_mass ~ species * sex + species * bill_len"); anovas(); means("species")
model("penguins", "body_mass ~ species * log(bill_len) + sex", se = "HC3"); means("sex")
expect("slopes", with(summary(emtrends(m, "species", var = "log(bill_len)", vcov. = V, data = d[rownames(m$model), ], delta.var = 1e-6)),
  list(estimate = `log(bill_len).trend`, std.error = SE)), of = "log(bill_len)")
model("mtcars", "mpg ~ ns(pmax(hp, 110), 4)"); coefficients()  # a knot falls on the boundary
model("mtcars", "mpg ~ factor(cyl) + am + wt"); means("cyl")  # am has two values, and is averaged equally
model("mtcars", "mpg ~ wt * hp + I(wt^2)")
trends <- summary(emtrends(m, "hp", var = "wt", at = list(hp = quantile(d$hp, 1:3 / 4)), delta.var = 1e-8))
expect("slopes", list(hp = trends$hp, estimate = trends$wt.trend), of = "wt")
model("insectsprays", "count ~ spray"); means("spray")
joint <- linearHypothesis(m, c("sprayB = sprayF", "2*sprayC - sprayD = -15"))
expect("contrast", list(statistic = joint$F[2], p.value = joint$`Pr(>F)`[2]), hypotheses = c("sprayB = sprayF", "2*sprayC - sprayD = -15"))
for (se in c("HC0", "HC1", "HC2", "HC3", "HAC:3", "cluster:carb")) {
  model("mtcars", "mpg ~ wt + factor(cyl)", weights = "qsec", se = se); coefficients(); wald()
}
model("gapminder", "lifeExp ~ factor(year) + log(gdpPercap)", where = "year > 1975", se = "cluster:country"); coefficients(); wald()
model("gapminder", "lifeExp ~ factor(year) + log(pop)", where = "year > 1975", se = "HAC:4"); coefficients()

lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(12), na = "null")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "tests/model/answers_of_r.json")
