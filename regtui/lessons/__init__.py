"""Lesson files, and the steps read from them."""
