"""What-ifs for teaching: a fit on rows moved by hand or drawn again, and guesses at a line."""
