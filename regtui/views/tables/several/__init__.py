"""Tables of several fits: models side by side, or one model in each group."""
