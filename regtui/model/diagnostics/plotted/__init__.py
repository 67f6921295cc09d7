"""The numbers that charts plot."""
