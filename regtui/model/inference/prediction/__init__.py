"""The model at rows that it has not seen."""
