"""Tables as people save them: where the table is, its separators, numbers and dates."""
