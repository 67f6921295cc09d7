"""From text to terms, and from expressions to columns. Nothing here runs text as Python."""
