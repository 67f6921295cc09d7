"""The rectangles that tabs are made of. Each draws itself, and says what the keys that move mean inside it."""
