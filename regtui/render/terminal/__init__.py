"""Blocks as terminal lines."""
