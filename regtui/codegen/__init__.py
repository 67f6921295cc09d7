"""Writing a model out as R or as Python. The text is only ever written, never run."""
