"""From a Design to the coefficients."""
