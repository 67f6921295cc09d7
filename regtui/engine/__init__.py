"""Passes over the data: reducers, the executors that run them, and the cache of what they found."""
