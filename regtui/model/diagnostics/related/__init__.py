"""Rows that are not independent: those of one unit, and neighbours in time."""
