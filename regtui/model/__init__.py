"""From terms and a Source to a fitted model and its statistics."""
