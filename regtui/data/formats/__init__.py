"""A module for each format that is not delimited text."""
