"""Lessons: files of steps, each a State, a view and a few sentences."""
