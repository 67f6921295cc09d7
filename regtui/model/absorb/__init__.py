"""Effects that are swept out of every column, rather than given columns of their own."""
