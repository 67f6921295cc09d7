"""The Python script."""
