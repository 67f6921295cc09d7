# fixest's side of panels.py. Reads a line "FILE|FORMULA", and answers with one line: its seconds, then
# pairs of a name and a number.
suppressMessages({library(data.table); library(fixest)})
setFixest_nthreads(as.integer(commandArgs(TRUE)[1]))
setFixest_notes(FALSE)

input <- file("stdin", "r")
loaded <- ""
while (length(job <- readLines(input, 1))) {
  file <- sub("\\|.*", "", job)
  if (file != loaded) data <- fread(loaded <- file)
  formula <- as.formula(sub("^[^|]*\\|", "", job))
  gc()
  start <- Sys.time()
  table <- coeftable(feols(formula, data, vcov = ~firm, lean = TRUE))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  names <- c(rownames(table), paste0("se.", rownames(table)))
  cat(seconds, paste(names, sprintf("%.17g", c(table[, 1], table[, 2]))), "\n")
  flush(stdout())
}
