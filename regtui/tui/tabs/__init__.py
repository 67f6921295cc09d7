"""Which panes each tab has, and how they share its room."""
