"""Views made for lessons."""
