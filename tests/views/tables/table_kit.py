"""Short ways to fit a model and to read what a view says."""

import regtui


def said(output):
    return " ".join(str(output).split())


def cars(formula, **settings):
    return regtui.lm(formula, "mtcars", **settings)
