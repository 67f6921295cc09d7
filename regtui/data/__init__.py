"""From a file or a DataFrame to a Source: all names at once, typed columns on demand."""
