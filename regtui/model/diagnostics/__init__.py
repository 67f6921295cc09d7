"""Influence, residual tests, the numbers that charts plot, and notes."""
