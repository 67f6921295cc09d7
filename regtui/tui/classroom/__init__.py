"""Lessons, played inside the app."""
