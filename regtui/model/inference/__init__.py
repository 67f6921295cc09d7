"""Covariance, tests, means, predictions and validation."""
