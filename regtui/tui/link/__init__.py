"""The terminal at the other end: taking it over, its keys, and what is sent to it."""
