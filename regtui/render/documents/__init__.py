"""Blocks as files to hand over."""
