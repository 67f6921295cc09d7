"""How well a model predicts rows that it has not seen, and which of its terms to keep."""
