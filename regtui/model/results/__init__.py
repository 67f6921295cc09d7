"""What is listed from a fit: figures for each row and each absorbed level, and the matrices behind it."""
