"""Columns that are worked out from others: named columns, and lags."""
