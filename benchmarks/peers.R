# The peers' side of peers.py. Reads a job's name from each line of standard input, and answers with one line:
# its seconds, then pairs of a name and a number.
suppressMessages({library(data.table); library(fixest); library(broom)})
arguments <- commandArgs(TRUE)
setDTthreads(as.integer(arguments[2]))
setFixest_nthreads(as.integer(arguments[2]))
data <- fread(arguments[1], stringsAsFactors = TRUE)
numeric <- arguments[3]
model <- arguments[4]

# lean spares fixest the results for each row, which tidy does not need.
table_of <- function(formula, vcov = "iid") coeftable(feols(as.formula(formula), data, vcov = vcov, lean = TRUE))
delayedAssign("fitted", lm(as.formula(model), data))
jobs <- list(
  fit = function() table_of(model),
  numeric = function() table_of(numeric),
  absorbed = function() table_of(paste(numeric, "| firm")),
  update = function() table_of(paste(model, "+ z")),
  cluster = function() table_of(model, ~site),
  augment = function() augment(fitted, se_fit = TRUE)
)

answers <- function(result) {
  if (is.data.frame(result) && ".hat" %in% names(result)) {
    return(sapply(result[startsWith(names(result), ".")], function(column) sum(column^2)))
  }
  c(setNames(result[, 1], rownames(result)), setNames(result[, 2], paste0("se.", rownames(result))))
}

input <- file("stdin", "r")
while (length(job <- readLines(input, 1))) {
  gc()
  start <- Sys.time()
  result <- jobs[[job]]()
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  found <- answers(result)
  cat(seconds, paste(names(found), sprintf("%.17g", found)), "\n")
  flush(stdout())
}
