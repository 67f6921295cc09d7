"""The R script."""
