"""Which rows a model uses, and passes over them."""
