"""From the rows in use and the terms to a Design."""
