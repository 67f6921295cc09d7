"""The panes and bars. Each owns its cursor, and asks the worker for what it shows."""
