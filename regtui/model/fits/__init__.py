"""A solved model on its rows: residuals, predictions, and the regressions that follow from it."""
