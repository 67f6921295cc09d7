"""What the user has chosen (State), its edits and history, and the Analysis that answers for it."""
