"""Means and slopes: the fit at typical values of the predictors, or averaged over them."""
